//! The nodes that pass the filter, by kind, for the sidebar.

use egui::{Id, ScrollArea, Ui};
use plenum_protocol::{Kind, Node, NodeKind};
use plenum_widgets::{
    controls::{Mark, Row, Type, context_popup, menu},
    icons,
    theme::{Palette, height},
};

use super::{explorer::Explorer, offers, words};
use crate::{shared::Shared, shell::sidebar::words_ui};

type Words = fn() -> String;

enum Line {
    Gap,
    Heading(Words, usize),
    Node(usize),
}

/// It is made anew when the mesh or the filter changes.
#[derive(Default)]
pub struct Listing {
    lines: Vec<Line>,
    troubled: usize,
}

impl Listing {
    pub fn new(nodes: &[Node], passing: &[usize]) -> Self {
        let mut lines = Vec::new();
        let groups: [(&[NodeKind], Words); 4] = [
            (&[NodeKind::Agent, NodeKind::Assistant, NodeKind::Council, NodeKind::Workflow], || t!("agents")),
            (&[NodeKind::Peer], || t!("explorer-peers")),
            (&[NodeKind::Server], || t!("explorer-servers")),
            (&[NodeKind::Model], || t!("models")),
        ];
        for (kinds, heading) in groups {
            let group = passing.iter().copied().filter(|index| kinds.contains(&nodes[*index].kind));
            if let count @ 1.. = group.clone().count() {
                lines.extend([Line::Gap, Line::Heading(heading, count)]);
                lines.extend(group.map(Line::Node));
            }
        }
        Self { lines, troubled: nodes.iter().filter(|node| node.needs_attention()).count() }
    }
}

pub fn show(ui: &mut Ui, shared: &mut Shared, explorer: &mut Explorer) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for (needs_attention, icon, label, count) in [
        (false, icons::GRAPH, t!("explorer-everything"), explorer.mesh.nodes.len()),
        (true, icons::WARNING, t!("explorer-attention"), explorer.listing.troubled),
    ] {
        let (count, is_chosen) = (count.to_string(), explorer.filter.needs_attention == needs_attention);
        if Row::new(&label).icon(ui, icon).detail(&count).selected(is_chosen).show(ui).clicked() {
            explorer.filter.needs_attention = needs_attention;
        }
    }
    explorer.apply_filter();
    let (lines, mut chosen) = (&explorer.listing.lines, None);
    let area = ScrollArea::vertical().id_salt("mesh list").auto_shrink(false);
    area.show_rows(ui, height::ROW, lines.len(), |ui, visible| {
        for line in &lines[visible] {
            match line {
                Line::Gap => ui.add_space(height::ROW),
                Line::Heading(words, count) => words_ui(ui, Type::Section, words(), Some(count.to_string())),
                Line::Node(index) => {
                    let node = &explorer.mesh.nodes[*index];
                    if node_ui(ui, shared, explorer, node) {
                        chosen = Some(node.id.clone());
                    }
                }
            }
        }
    });
    if chosen.is_some() {
        explorer.select(chosen.as_ref());
    }
}

/// Returns whether it was chosen.
fn node_ui(ui: &mut Ui, shared: &mut Shared, explorer: &Explorer, node: &Node) -> bool {
    let (palette, host) = (Palette::of(ui), node.connection.as_deref().unwrap_or_default());
    let detail = words::trouble(node).unwrap_or_else(|| match (node.kind, shared.mirror.connection(host)) {
        (NodeKind::Server, Some(server)) => t!("model-count", count = server.models.len()),
        (NodeKind::Model, _) => host.to_owned(),
        (NodeKind::Assistant | NodeKind::Council | NodeKind::Workflow, _) => words::kind(node.kind),
        // The names of protocols are the same in every language.
        (NodeKind::Agent, Some(agent)) => match agent.kind {
            Kind::Hercules => "Hercules".to_owned(),
            other => other.to_string().to_uppercase(),
        },
        _ => String::new(),
    });
    let response = Row::new(&node.name)
        .id(Id::new(("mesh list", &node.id)))
        .leading(words::sign(shared, palette, node))
        .detail(&detail)
        .trailing(Some(Mark::Dot(words::condition(node).color(palette))))
        .selected(explorer.selected().is_some_and(|selected| selected.id == node.id))
        .show(ui);
    menu(context_popup(&response), |ui| offers::menu_ui(ui, shared, &explorer.mesh, node, None));
    response.clicked()
}
