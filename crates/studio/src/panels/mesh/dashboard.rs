//! A Hercules agent's own figures about its mesh.

use egui::{Align, Id, Layout, Ui, vec2};
use plenum_protocol::{Dashboard, MeshCommand};
use plenum_widgets::{
    controls::{Type, line, region},
    theme::{Palette, space},
};

use super::{drawer::Reading, router::bar_ui};
use crate::{controls::scrolling_page, panels::activity::words::count, shared::Shared};

const TILE: egui::Vec2 = vec2(124.0, 48.0);

#[derive(Default)]
pub struct DashboardView {
    pub figures: Reading<Dashboard>,
}

impl DashboardView {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, agent: &str) {
        let Some(dashboard) = self.figures.show(ui, shared, agent, |at| MeshCommand::Dashboard { at }) else { return };
        scrolling_page(ui, &t!("mesh-figures"), Id::new("mesh dashboard"), false, |ui| {
            figures_ui(ui, dashboard);
            skills_ui(ui, &dashboard.top_skills);
        });
    }
}

fn figures_ui(ui: &mut Ui, dashboard: &Dashboard) {
    let figures = [
        (t!("mesh-peers"), dashboard.peers),
        (t!("mesh-healthy"), dashboard.healthy),
        (t!("mesh-degraded"), dashboard.degraded),
        (t!("mesh-unhealthy"), dashboard.unhealthy),
        (t!("mesh-requests"), dashboard.requests),
        (t!("mesh-delegations"), dashboard.delegations),
        (t!("mesh-rejections"), dashboard.circuit_rejections),
        (t!("mesh-denials"), dashboard.denials),
        (t!("explorer-skills"), dashboard.skills),
        (t!("mesh-evaluations"), dashboard.evaluations),
        (t!("mesh-evaluations-passed"), dashboard.evaluations_passed),
    ];
    ui.horizontal_wrapped(|ui| {
        for (label, figure) in figures {
            let (_, rect) = ui.allocate_space(TILE);
            let tile = &mut region(ui, rect, Layout::top_down(Align::Min));
            tile.spacing_mut().item_spacing.y = 0.0;
            line(tile, Type::Caption, label);
            line(tile, Type::Page, figure.map_or("–".to_owned(), |figure| count(figure as f64)));
        }
    });
}

fn skills_ui(ui: &mut Ui, skills: &[(String, u64)]) {
    let Some((_, most)) = skills.first() else { return };
    ui.add_space(space::XS);
    line(ui, Type::Section, t!("mesh-top-skills"));
    for (name, uses) in skills {
        ui.horizontal(|ui| {
            bar_ui(ui, *uses as f32 / (*most).max(1) as f32, Palette::of(ui).accent);
            line(ui, Type::Muted, count(*uses as f64));
            line(ui, Type::Body, name);
        });
    }
}
