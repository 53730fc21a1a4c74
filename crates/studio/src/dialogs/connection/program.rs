//! The connection form, for a command-line agent.

use egui::Ui;
use plenum_protocol::{ConnectionDraft, ConnectionOptions, FoundProgram, Kind};
use plenum_widgets::controls::{Type, text};

use super::ConnectionForm;
use crate::dialogs::labelled_field;

impl ConnectionForm {
    pub fn for_program(found: &FoundProgram) -> Self {
        Self { url: found.command.clone(), kind: Some(Kind::Acp), ..Self::default() }
    }

    pub(super) fn program_draft(&self) -> Result<Box<ConnectionDraft>, String> {
        Ok(Box::new(ConnectionDraft {
            replaces: self.replaces,
            name: self.name.trim().into(),
            url: self.url.clone(),
            kind: self.kind,
            options: ConnectionOptions { folder: self.folder.read()?, ..self.network.options()? },
            ..Default::default()
        }))
    }

    /// Returns whether Enter was pressed in a field.
    pub(super) fn program_ui(&mut self, ui: &mut Ui) -> bool {
        let command = labelled_field(ui, &mut self.url, &t!("program-command"), "opencode acp");
        if self.focus.is_due(ui) {
            command.response.request_focus();
        }
        text(ui, Type::Caption, t!("program-command-detail"));
        let name = self.name_and_kind_ui(ui);
        let folder = self.folder.show(ui, &t!("default-folder"), &t!("default-folder-hint"));
        self.outcome_ui(ui);
        command.submitted || name.submitted || folder.submitted
    }
}
