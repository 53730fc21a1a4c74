use egui::Ui;
use plenum_widgets::controls::Button;

use super::desktop::setting_ui;
use crate::{action::Action, controls::list_card, shared::Shared};

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    let rows = [
        (Action::Import, t!("import-title"), t!("import-detail"), t!("import")),
        (Action::Backup, t!("backup-title"), t!("backup-detail"), t!("back-up")),
        (Action::Restore, t!("restore-title"), t!("restore-detail"), t!("restore-verb")),
    ];
    list_card(ui, rows, |ui, (action, title, detail, verb)| {
        if action == Action::Restore && shared.link.gateway().is_some() {
            return setting_ui(ui, &title, &t!("remote-no-restore"), |_| {});
        }
        setting_ui(ui, &title, &detail, |ui| {
            if Button::outlined(&format!("{verb}…")).icon(action.icon()).clicked(ui) {
                shared.act(action);
            }
        });
    });
}
