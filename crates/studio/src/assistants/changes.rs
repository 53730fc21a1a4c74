//! The preview before an answer's edits are taken back, or its copy is brought into the project.

use egui::{Context, Ui};
use plenum_protocol::{ChangeSet, ChangedFile, FileEffect, MessageId, UndoCommand};
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, banner, text},
    diff::{Arrangement, LineDiff},
    icons,
    theme::Palette,
};

use crate::{
    controls::working_ui,
    dialogs::{Dialog, Flow, arrived, error_ui, form},
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 720.0;
const MAX_DIFF_HEIGHT: f32 = 280.0;
/// The others unfold on a click.
const UNFOLDED_FILES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Undo,
    ApplyCopy,
}

pub struct ChangesForm {
    aim: Aim,
    answer: MessageId,
    previewing: Pending<ChangeSet>,
    preview: Option<ChangeSet>,
    /// For each file, while it is unfolded.
    diffs: Vec<Option<LineDiff>>,
    changing: Pending<()>,
    error: Option<String>,
}

fn conflicts(changes: &ChangeSet) -> usize {
    changes.files.iter().filter(|file| file.effect == FileEffect::Conflict).count()
}

fn diff_of(file: &ChangedFile) -> LineDiff {
    LineDiff::new(file.change.old.as_deref().unwrap_or(""), &file.change.new)
}

impl ChangesForm {
    pub fn open(shared: &mut Shared, aim: Aim, answer: MessageId) {
        let previewing = shared.link.fetch(match aim {
            Aim::Undo => UndoCommand::Preview { answer },
            Aim::ApplyCopy => UndoCommand::PreviewCopy { answer },
        });
        let (diffs, changing) = Default::default();
        shared.open_dialog(Self { aim, answer, previewing, preview: None, diffs, changing, error: None });
    }

    fn body_ui(&mut self, ui: &mut Ui, _: &mut Shared) {
        error_ui(ui, self.error.as_ref());
        let Some(preview) = &self.preview else {
            if self.previewing.is_waiting() {
                working_ui(ui);
            }
            return;
        };
        let count = conflicts(preview);
        let (detail, nothing, conflict) = match self.aim {
            Aim::Undo => (t!("undo-detail"), t!("undo-nothing"), t!("undo-conflicts", count = count)),
            Aim::ApplyCopy => (t!("copy-apply-detail"), t!("copy-nothing"), t!("copy-conflicts", count = count)),
        };
        if preview.files.is_empty() {
            return drop(text(ui, Type::Muted, nothing));
        }
        text(ui, Type::Muted, detail);
        text(ui, Type::Code, preview.folder.display().to_string());
        if count > 0 {
            banner(ui, icons::WARNING, Palette::of(ui).warning, conflict);
        }
        for (place, (file, diff)) in preview.files.iter().zip(&mut self.diffs).enumerate() {
            ui.push_id(place, |ui| file_ui(ui, file, diff));
        }
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (aim, answer) = (self.aim, self.answer);
        let can_change = self.preview.as_ref().is_some_and(|preview| match aim {
            Aim::Undo => conflicts(preview) < preview.files.len(),
            Aim::ApplyCopy => conflicts(preview) == 0 && !preview.files.is_empty(),
        });
        let (verb, command) = match aim {
            Aim::Undo => (t!("undo-verb"), UndoCommand::Undo { answer }),
            Aim::ApplyCopy => (t!("copy-apply-verb"), UndoCommand::ApplyCopy { answer }),
        };
        if Button::primary(&verb).enabled(can_change && !self.changing.is_waiting()).clicked(ui) {
            self.changing = shared.link.change(command, move |studio, changed: ChangeSet| {
                let (left, toasts) = (conflicts(&changed), &mut studio.shared.toasts);
                let count = changed.files.len() - left;
                toasts.success(match aim {
                    Aim::Undo => t!("undo-done", count = count),
                    Aim::ApplyCopy => t!("copy-applied", count = count),
                });
                (left > 0).then(|| toasts.warning(t!("undo-conflicts", count = left)));
            });
        }
    }
}

fn file_ui(ui: &mut Ui, file: &ChangedFile, diff: &mut Option<LineDiff>) {
    let (palette, path) = (Palette::of(ui), &file.change.path);
    let (icon, color, effect) = match file.effect {
        FileEffect::Write if file.change.old.is_none() => (icons::FILE_PLUS, palette.success, t!("file-will-appear")),
        FileEffect::Write => (icons::PENCIL_SIMPLE, palette.text_muted, t!("file-will-change")),
        FileEffect::Delete => (icons::TRASH, palette.danger, t!("file-will-go")),
        FileEffect::Conflict => (icons::WARNING, palette.warning, t!("file-in-conflict")),
    };
    let caret = Mark::Icon(if diff.is_some() { icons::CARET_DOWN } else { icons::CARET_RIGHT }, palette.text_faint);
    if Row::new(path).leading(Mark::Icon(icon, color)).detail(&effect).trailing(Some(caret)).show(ui).clicked() {
        *diff = diff.is_none().then(|| diff_of(file));
    }
    match diff {
        Some(diff) if diff.is_empty() => drop(text(ui, Type::Faint, t!("file-has-no-text"))),
        Some(diff) => diff.show(ui, &t!("inbox-changes", path = path), Arrangement::Unified, MAX_DIFF_HEIGHT),
        None => {}
    }
}

impl Dialog for ChangesForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.changing, &mut self.error).is_some() {
            return Flow::Close;
        }
        if let Some(preview) = arrived(&mut self.previewing, &mut self.error) {
            let files = preview.files.iter().enumerate();
            self.diffs = files.map(|(place, file)| (place < UNFOLDED_FILES).then(|| diff_of(file))).collect();
            self.preview = Some(preview);
        }
        let title = if self.aim == Aim::Undo { t!("undo-title") } else { t!("copy-apply-title") };
        form(ctx, &title, WIDTH, self, shared, Self::body_ui, Self::buttons_ui)
    }
}
