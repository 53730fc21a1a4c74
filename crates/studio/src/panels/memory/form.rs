//! Adding or editing a memory.

use egui::{Context, Ui};
use plenum_protocol::{MemoryCommand, MemoryDraft, MemoryKind};
use plenum_widgets::controls::{Button, Field, segmented};

use crate::{
    dialogs::{Dialog, Flow, arrived, ask, error_ui, labelled},
    link::Pending,
    shared::Shared,
};

pub struct MemoryForm {
    draft: MemoryDraft,
    /// One on each line.
    files: String,
    saving: Pending<()>,
    error: Option<String>,
    is_fresh: bool,
}

impl MemoryForm {
    pub fn new(draft: MemoryDraft) -> Self {
        Self { files: draft.files.join("\n"), draft, saving: Pending::default(), error: None, is_fresh: true }
    }

    fn body_ui(&mut self, ui: &mut Ui) {
        let kinds = [MemoryKind::Fact, MemoryKind::Pitfall].map(|kind| (kind, super::kind(kind).1));
        segmented(ui, &mut self.draft.kind, &kinds);
        let (text, files) = (t!("memory-text"), t!("memory-files-field"));
        let edit = labelled(ui, &text, |ui| Field::new(&mut self.draft.text, &text).hint("").show_lines(ui, 4, 220.0));
        if std::mem::take(&mut self.is_fresh) {
            edit.response.request_focus();
        }
        labelled(ui, &files, |ui| {
            Field::new(&mut self.files, &files).hint("src/main.rs").code().show_lines(ui, 2, 120.0)
        });
        error_ui(ui, self.error.as_ref());
    }
}

impl Dialog for MemoryForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            return Flow::Close;
        }
        let title = if self.draft.id.is_some() { t!("memory-edit-title") } else { t!("memory-add-title") };
        let (save, flow) =
            ask(ctx, &title, 520.0, Button::primary(&t!("save")).enabled(!self.saving.is_waiting()), |ui| {
                self.body_ui(ui);
                false
            });
        if save {
            let draft = MemoryDraft { files: self.files.lines().map(str::to_owned).collect(), ..self.draft.clone() };
            self.saving = shared.link.attempt(MemoryCommand::Save(draft).into());
        }
        flow
    }
}
