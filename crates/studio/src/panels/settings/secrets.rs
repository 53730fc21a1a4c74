//! The secrets that workflows name. A value goes in, and never comes back out.

use egui::Ui;
use plenum_protocol::{KeySource, Secret, WorkflowCommand};
use plenum_widgets::{
    controls::{Button, Field, Type, chip, line, sides, text},
    icons,
    theme::{height, space},
};

use crate::{
    controls::list_card,
    dialogs::{Confirm, arrived, error_ui},
    link::Pending,
    shared::Shared,
};

const NAME_WIDTH: f32 = 200.0;

#[derive(Default)]
pub struct Secrets {
    name: String,
    value: String,
    wants_value_focus: bool,
    saving: Pending<()>,
    error: Option<String>,
}

impl Secrets {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            shared.toasts.success(t!("named-secret-saved", name = self.name.trim()));
            *self = Self::default();
        }
        text(ui, Type::Muted, t!("named-secrets-detail"));
        self.editor_ui(ui, shared);
        error_ui(ui, self.error.as_ref());
        let names = shared.mirror.library.secrets.clone();
        if names.is_empty() {
            text(ui, Type::Faint, t!("named-secrets-empty"));
        } else {
            list_card(ui, names, |ui, name| self.row_ui(ui, shared, name));
        }
    }

    fn editor_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let replaces = shared.mirror.library.secrets.contains(self.name.trim());
        let is_ready = !self.name.trim().is_empty() && !self.value.trim().is_empty() && !self.saving.is_waiting();
        let row = ui.horizontal_wrapped(|ui| {
            let beside = ui.available_width() - NAME_WIDTH - 130.0;
            let width = if beside < NAME_WIDTH { ui.available_width() } else { beside };
            let name = Field::new(&mut self.name, &t!("named-secret-name")).width(NAME_WIDTH.min(width)).show(ui);
            let value = Field::new(&mut self.value, &t!("named-secret-value")).secret().width(width).show(ui);
            if std::mem::take(&mut self.wants_value_focus) || name.submitted {
                value.response.request_focus();
            }
            let verb = if replaces { t!("server-replace") } else { t!("named-secret-add") };
            Button::primary(&verb).enabled(is_ready).clicked(ui) || value.submitted
        });
        if row.inner && is_ready {
            let command = WorkflowCommand::SetSecret { name: self.name.clone(), value: Secret::new(&self.value) };
            self.saving = shared.link.change(command, |studio, place| {
                if let KeySource::File(path) = place {
                    studio.shared.toasts.warning(t!("key-in-file", path = path));
                }
            });
        }
    }

    fn row_ui(&mut self, ui: &mut Ui, shared: &mut Shared, name: String) {
        let named = |control: String| t!("control-of", control = control, name = &name);
        let ui = &mut sides(ui, height::TAB + space::S, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if Button::icon_only(icons::TRASH, &named(t!("remove-ellipsis"))).clicked(ui) {
                let command = WorkflowCommand::RemoveSecret { name: name.clone() };
                shared.open_dialog(Confirm::removal(&name, t!("named-secret-remove-detail"), command));
            }
            if Button::icon_only(icons::PENCIL_SIMPLE, &named(t!("server-replace"))).clicked(ui) {
                *self = Self { name: name.clone(), wants_value_focus: true, ..Self::default() };
            }
        });
        line(ui, Type::Body, &name);
        chip(ui, &format!("{{{{ secret.{name} }}}}"));
    }
}
