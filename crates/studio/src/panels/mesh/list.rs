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

enum Line {
    Gap,
    Heading(String, usize),
    Node(usize),
}

pub fn show(ui: &mut Ui, shared: &mut Shared, explorer: &mut Explorer) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let all = &explorer.mesh.nodes;
    let troubled = all.iter().filter(|node| node.needs_attention()).count();
    for (needs_attention, icon, label, count) in [
        (false, icons::GRAPH, t!("explorer-everything"), all.len()),
        (true, icons::WARNING, t!("explorer-attention"), troubled),
    ] {
        let (count, is_chosen) = (count.to_string(), explorer.filter.needs_attention == needs_attention);
        if Row::new(&label).icon(ui, icon).detail(&count).selected(is_chosen).show(ui).clicked() {
            explorer.filter.needs_attention = needs_attention;
        }
    }
    explorer.apply_filter();
    let (lines, mut chosen) = (lines(explorer), None);
    let area = ScrollArea::vertical().id_salt("mesh list").auto_shrink(false);
    area.show_rows(ui, height::ROW, lines.len(), |ui, visible| {
        for line in &lines[visible] {
            match line {
                Line::Gap => ui.add_space(height::ROW),
                Line::Heading(words, count) => words_ui(ui, Type::Section, words.clone(), Some(count.to_string())),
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

fn lines(explorer: &Explorer) -> Vec<Line> {
    let mut lines = Vec::new();
    for (kinds, heading) in [
        (&[NodeKind::Agent, NodeKind::Assistant, NodeKind::Council, NodeKind::Workflow][..], t!("agents")),
        (&[NodeKind::Peer][..], t!("explorer-peers")),
        (&[NodeKind::Server][..], t!("explorer-servers")),
        (&[NodeKind::Model][..], t!("models")),
    ] {
        let nodes = explorer.passing.iter().copied().filter(|index| kinds.contains(&explorer.mesh.nodes[*index].kind));
        if let count @ 1.. = nodes.clone().count() {
            lines.extend([Line::Gap, Line::Heading(heading, count)]);
            lines.extend(nodes.map(Line::Node));
        }
    }
    lines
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
