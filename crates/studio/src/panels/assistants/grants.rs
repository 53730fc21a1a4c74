//! What assistants were allowed for a session or for always, each of which can be taken back.

use egui::{Align, Layout, ScrollArea, Ui, vec2};
use plenum_protocol::{AssistantCommand, AssistantEvent, Grant};
use plenum_widgets::{
    controls::{Button, Mark, Type, divider, line, mark, sides, tag, text},
    icons,
    theme::space,
};

use crate::{assistants::words, format::moment, panels::notice_page, shared::Shared};

const ROW_HEIGHT: f32 = 52.0;

#[derive(Default)]
pub struct Grants {
    is_asked_for: bool,
}

impl Grants {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if !std::mem::replace(&mut self.is_asked_for, true) {
            shared.link.load(AssistantCommand::Grants, |studio, all| {
                studio.shared.mirror.follow_assistants(AssistantEvent::Grants(all));
            });
        }
        let Some(count) = shared.mirror.grants.as_ref().map(Vec::len) else { return };
        if count == 0 {
            return notice_page(ui, icons::SHIELD_CHECK, &t!("grants-empty"), &t!("grants-detail"), |_| {});
        }
        text(ui, Type::Muted, t!("grants-detail"));
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("grants").auto_shrink(false).min_scrolled_height(0.0);
        area.show_rows(ui, ROW_HEIGHT + 1.0, count, |ui, visible| {
            let shown = shared.mirror.grants.iter().flat_map(|all| &all[visible.clone()]);
            for grant in Vec::from_iter(shown.cloned()) {
                ui.push_id(grant.id, |ui| grant_ui(ui, shared, &grant));
            }
        });
    }
}

fn grant_ui(ui: &mut Ui, shared: &mut Shared, grant: &Grant) {
    let need = words::need(&grant.need);
    divider(ui);
    let row = &mut sides(ui, ROW_HEIGHT, |ui| {
        let (verb, whose) = (t!("grant-revoke"), format!("{} · {need}", grant.agent));
        // The second click of a pair would land on the next grant.
        let button = Button::outlined(&verb).named(&t!("control-of", control = &verb, name = whose)).show(ui);
        if button.clicked() && !button.double_clicked() {
            shared.link.tell(AssistantCommand::Revoke { id: grant.id });
        }
        tag(ui, &if grant.session.is_some() { t!("grant-session") } else { t!("grant-always") });
    });
    mark(row, Mark::Avatar(shared.avatar(&grant.agent)));
    row.allocate_ui_with_layout(vec2(row.available_width(), 36.0), Layout::top_down(Align::Min), |ui| {
        ui.spacing_mut().item_spacing.y = space::XS / 2.0;
        line(ui, Type::Strong, need);
        let project = if grant.project.is_empty() { t!("project-none") } else { grant.project.clone() };
        line(ui, Type::Muted, format!("{} · {project} · {}", grant.agent, moment(grant.granted_at)));
    });
}
