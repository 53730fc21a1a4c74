//! Changes to the graph of a workflow.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use plenum_protocol::workflow::{Action, Edge, Node, Port, Position, Workflow};
use plenum_widgets::flow::{CARD_SIZE, snapped};

use crate::panels::workflow::words;

const PITCH: Vec2 = vec2(plenum_workflow::PITCH.x, plenum_workflow::PITCH.y);

/// How a new node is wired.
#[derive(Clone, Debug)]
pub enum Site {
    Alone,
    After(String, Port),
    Before(String),
    /// The edge at this index.
    Within(usize),
}

pub fn place_of(node: &Node) -> Pos2 {
    node.position.map_or(Pos2::ZERO, |position| pos2(position.x, position.y))
}

fn position(Pos2 { x, y }: Pos2) -> Option<Position> {
    Some(Position { x, y })
}

/// A start and an end are pills, as wide as their titles need.
pub fn pill_width(node: &Node) -> Option<f32> {
    let width = |character: char| if character >= '\u{2E80}' { 13.0 } else { 7.5 };
    let title = || words::title(node).chars().map(width).sum::<f32>();
    matches!(node.action, Action::Start(_) | Action::End(_)).then(|| (44.0 + title()).clamp(72.0, CARD_SIZE.x).ceil())
}

/// A start stands at the right of its column.
fn indent(node: &Node) -> Vec2 {
    let spare = pill_width(node).filter(|_| !has_inlet(&node.action)).map_or(0.0, |width| CARD_SIZE.x - width);
    snapped(pos2(spare, 0.0)).to_vec2()
}

/// The room that a node takes.
fn slot(node: &Node) -> Rect {
    Rect::from_min_size(place_of(node) - indent(node), CARD_SIZE)
}

pub fn has_inlet(action: &Action) -> bool {
    !matches!(action, Action::Start(_))
}

pub fn port_at(workflow: &Workflow, node: &str, outlet: usize) -> Option<Port> {
    workflow.node(node)?.action.ports().get(outlet).copied()
}

pub fn port_of(workflow: &Workflow, edge: &Edge) -> Option<Port> {
    edge.port(&workflow.node(&edge.from)?.action)
}

/// The index of the edge with the same ends and port.
pub fn find(workflow: &Workflow, wanted: &Edge) -> Option<usize> {
    let is_same = |edge: &Edge| {
        (&edge.from, &edge.to) == (&wanted.from, &wanted.to) && port_of(workflow, edge) == port_of(workflow, wanted)
    };
    workflow.edges.iter().position(is_same)
}

pub fn connect(workflow: &mut Workflow, from: &str, port: Port, to: &str) {
    let edge = Edge::new(from, port, to);
    if workflow.node(to).is_some_and(|node| has_inlet(&node.action)) && find(workflow, &edge).is_none() {
        workflow.edges.push(edge);
    }
}

pub fn toggle(workflow: &mut Workflow, edge: Edge) {
    match find(workflow, &edge) {
        Some(index) => drop(workflow.edges.remove(index)),
        None => workflow.edges.push(edge),
    }
}

pub fn shift(workflow: &mut Workflow, is_moved: impl Fn(&Node) -> bool, by: Vec2) {
    for node in workflow.nodes.iter_mut().filter(|node| is_moved(node)) {
        node.position = position(place_of(node) + by);
    }
}

pub fn remove(workflow: &mut Workflow, ids: &BTreeSet<String>) {
    workflow.nodes.retain(|node| !ids.contains(&node.id));
    workflow.edges.retain(|edge| !ids.contains(&edge.from) && !ids.contains(&edge.to));
}

pub fn arrange(workflow: &mut Workflow) {
    let positions = plenum_workflow::lay_out(workflow, plenum_workflow::PITCH);
    for (node, Position { x, y }) in workflow.nodes.iter_mut().zip(positions) {
        node.position = position(snapped(pos2(x, y)) + indent(node));
    }
}

/// At the node's first free port. A flow grows before its end, and not beside it.
pub fn site_beside(workflow: &Workflow, node: &Node) -> Site {
    let leaving = |port: Port| {
        let edges = workflow.edges.iter().enumerate();
        edges.filter(move |(_, edge)| edge.from == node.id && edge.port(&node.action) == Some(port))
    };
    let mut ports = node.action.ports().iter().copied().filter(|port| *port != Port::Error);
    let Some(port) = ports.clone().find(|port| leaving(*port).next().is_none()).or_else(|| ports.next()) else {
        let entering = workflow.edges.iter().position(|edge| edge.to == node.id);
        return entering.map_or_else(|| Site::Before(node.id.clone()), Site::Within);
    };
    let ends = |edge: &Edge| workflow.node(&edge.to).is_some_and(|next| next.action.ports().is_empty());
    let ending = leaving(port).find(|(_, edge)| ends(edge));
    ending.map_or_else(|| Site::After(node.id.clone(), port), |(index, _)| Site::Within(index))
}

fn unused_id(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = wanted.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok());
    let stem = numbered.map_or(wanted, |(stem, _)| stem);
    let mut ids = std::iter::once(wanted.to_owned()).chain((2u64..).map(|number| format!("{stem}_{number}")));
    ids.find(|id| !is_taken(id)).unwrap_or_default()
}

/// The first place from `block` downwards where it covers no node.
fn free_place(workflow: &Workflow, block: Rect) -> Pos2 {
    let is_free = |block: &Rect| !workflow.nodes.iter().any(|node| slot(node).shrink(1.0).intersects(*block));
    let mut rows = (0..=u16::MAX).map(|row| block.translate(vec2(0.0, f32::from(row) * PITCH.y)));
    rows.find(is_free).unwrap_or(block).min
}

/// `at` is where the person pointed: at a loose wire's end, or else the middle. Returns the new node's id.
pub fn add(workflow: &mut Workflow, action: Action, site: &Site, at: Pos2) -> String {
    let kind = action.kind().map(|kind| kind.to_string()).unwrap_or_default();
    // In a template, `set` is a keyword.
    let id =
        unused_id(if matches!(action, Action::Set(_)) { "value" } else { &kind }, |id| workflow.node(id).is_some());
    let (first_port, is_enterable) = (action.ports().first().copied(), has_inlet(&action));
    let (mut before, mut after) = (None, None);
    let place_of_id = |workflow: &Workflow, id: &str| workflow.node(id).map_or(at, |node| slot(node).min);
    // Pointing at the node itself, or at its port, means the usual distance from it.
    let beside = |workflow: &Workflow, id: &str, side: f32, pointed: Pos2| {
        let place = place_of_id(workflow, id);
        let is_on_it = Rect::from_min_size(place, CARD_SIZE).expand(12.0).contains(at);
        if is_on_it { place + vec2(side * PITCH.x, 0.0) } else { snapped(pointed) }
    };
    let place = match site {
        Site::After(node, port) => {
            before = Some((node.clone(), *port));
            beside(workflow, node, 1.0, at - vec2(0.0, CARD_SIZE.y / 2.0))
        }
        Site::Before(node) => {
            after = Some(node.clone());
            beside(workflow, node, -1.0, at - vec2(CARD_SIZE.x, CARD_SIZE.y / 2.0))
        }
        Site::Within(index) if let Some(edge) = workflow.edges.get(*index).cloned() => {
            before = port_of(workflow, &edge).map(|port| (edge.from.clone(), port));
            if is_enterable && first_port.is_some() {
                workflow.edges.remove(*index);
            }
            let (from, to) = (place_of_id(workflow, &edge.from), place_of_id(workflow, &edge.to));
            let lack = from.x + 2.0 * PITCH.x - to.x;
            if lack > 0.0 && to.x > from.x {
                shift(workflow, |node| place_of(node).x >= to.x, vec2(lack, 0.0));
            }
            after = Some(edge.to);
            let x = (at.x - CARD_SIZE.x / 2.0).min(to.x - PITCH.x);
            pos2(snapped(pos2(x, 0.0)).x.max(from.x + PITCH.x), to.y)
        }
        Site::Alone | Site::Within(_) => snapped(at - CARD_SIZE / 2.0),
    };
    let position = position(free_place(workflow, Rect::from_min_size(place, CARD_SIZE)));
    // What followed a for-each's place runs after all the items, not for each.
    let onward = if matches!(action, Action::ForEach(_)) { Some(Port::Next) } else { first_port };
    workflow.nodes.push(Node { position, ..Node::new(&id, action) });
    before.into_iter().for_each(|(from, port)| connect(workflow, &from, port, &id));
    after.zip(onward).into_iter().for_each(|(to, port)| connect(workflow, &id, port, &to));
    id
}

/// These nodes and the edges among them, as a workflow of their own.
pub fn excerpt(workflow: &Workflow, ids: &BTreeSet<String>) -> Workflow {
    let nodes = workflow.nodes.iter().filter(|node| ids.contains(&node.id)).cloned().collect();
    let edges = workflow.edges.iter().filter(|edge| ids.contains(&edge.from) && ids.contains(&edge.to));
    Workflow { nodes, edges: edges.cloned().collect(), ..Workflow::default() }
}

/// Takes in the nodes and edges of `part`, about `middle` or else below where they were. Returns their ids.
pub fn insert(workflow: &mut Workflow, mut part: Workflow, middle: Option<Pos2>) -> BTreeSet<String> {
    plenum_workflow::place_missing(&mut part);
    let own: BTreeSet<_> = workflow.nodes.iter().map(|node| node.id.clone()).collect();
    let mut taken: BTreeSet<_> = own.iter().chain(part.nodes.iter().map(|node| &node.id)).cloned().collect();
    let mut renamed = BTreeMap::new();
    for node in part.nodes.iter().filter(|node| own.contains(&node.id)) {
        let id = unused_id(&node.id, |id| taken.contains(id));
        taken.insert(id.clone());
        renamed.insert(node.id.clone(), id);
    }
    for (old, new) in &renamed {
        // An id that cannot be renamed stays, and is then reported as used twice.
        _ = plenum_workflow::rename_node(&mut part, old, new);
    }
    let cards = part.nodes.iter().map(|node| Rect::from_min_size(place_of(node), CARD_SIZE));
    let block = cards.fold(Rect::NOTHING, Rect::union);
    let corner = middle.map_or(block.min, |middle| snapped(middle - block.size() / 2.0));
    shift(&mut part, |_| true, free_place(workflow, Rect::from_min_size(corner, block.size())) - block.min);
    let ids = part.nodes.iter().map(|node| node.id.clone()).collect();
    workflow.nodes.append(&mut part.nodes);
    workflow.edges.append(&mut part.edges);
    ids
}

#[cfg(test)]
mod tests {
    use plenum_protocol::workflow::ActionKind;
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
    use strum::VariantArray;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_edits_repeat_an_id_or_an_edge_or_leave_one_dangling(steps in prop::collection::vec((0..6, any::<[Index; 2]>()), 1..24)) {
            let mut workflow = Workflow::default();
            for (step, [one, other]) in steps {
                let action = Action::blank(*one.get(ActionKind::VARIANTS));
                if workflow.nodes.is_empty() {
                    add(&mut workflow, action, &Site::Alone, Pos2::ZERO);
                    continue;
                }
                let (first, second) = (one.get(&workflow.nodes).clone(), other.get(&workflow.nodes).clone());
                let both = BTreeSet::from([first.id.clone(), second.id.clone()]);
                let (beside, part) = (site_beside(&workflow, &second), excerpt(&workflow, &both));
                match step {
                    0 => _ = add(&mut workflow, action, &beside, place_of(&second)),
                    1 => _ = add(&mut workflow, action, &Site::Within(other.index(4)), Pos2::ZERO),
                    2 => first.action.ports().iter().for_each(|port| connect(&mut workflow, &first.id, *port, &second.id)),
                    3 => _ = insert(&mut workflow, part, None),
                    4 => remove(&mut workflow, &both),
                    _ => arrange(&mut workflow),
                }
            }
            prop_assert_eq!(BTreeSet::from_iter(workflow.nodes.iter().map(|node| &node.id)).len(), workflow.nodes.len());
            for (index, edge) in workflow.edges.iter().enumerate() {
                prop_assert!(port_of(&workflow, edge).is_some() && workflow.node(&edge.to).is_some());
                prop_assert_eq!(find(&workflow, edge), Some(index));
            }
        }
    }
}
