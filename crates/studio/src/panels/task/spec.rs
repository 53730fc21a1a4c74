//! What was asked for and its spec, which a person edits and approves.

use egui::{Ui, vec2};
use plenum_protocol::{Task, TaskColumn, TaskCommand, TaskSize};
use plenum_widgets::{
    controls::{Button, Mark, Type, icon_text, line, sides, text},
    editor::{Editor, Options, Shape},
    icons,
    markdown::{Look, Markdown},
    theme::{Palette, height, space},
};

use super::{Page, SPEC_DRAFT, TaskPanel, footer, keep_draft, part, scrolled};
use crate::shared::Shared;

/// A text that is laid out again only when it changes.
#[derive(Default)]
pub struct Prose {
    given: String,
    view: Markdown,
}

impl Prose {
    pub fn show(&mut self, ui: &mut Ui, name: String, text: &str, read: fn(&str) -> Markdown) {
        if self.given != text {
            *self = Self { given: text.to_owned(), view: read(text) };
        }
        let look = Look { copy_code: &t!("copy-code"), copied: &t!("copied"), streaming: false, muted: false };
        let shown = self.view.show(ui, &look);
        ui.ctx().accesskit_node_builder(shown.id, |node| node.set_label(name));
    }
}

#[derive(Default)]
pub struct Spec {
    description: Prose,
    saved: Prose,
    draft: Option<String>,
    /// The spec as it was when the draft was begun, or first shown.
    drafted_from: Option<String>,
    editor: Editor,
}

impl Spec {
    pub fn new(draft: Option<String>) -> Self {
        Self { draft, ..Self::default() }
    }

    pub fn is_edited(&self) -> bool {
        self.draft.is_some()
    }
}

impl TaskPanel {
    pub(super) fn edit_spec(&mut self, task: &Task) {
        self.spec.draft.get_or_insert_with(|| task.detail.spec.clone());
        self.spec.editor.go_to_line(0);
        self.page = Some(Page::Spec);
    }

    /// Of the text that is shown, and of no other.
    pub(super) fn approve_button(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task, name: &str) {
        let is_free = !self.is_busy() && !self.spec.is_edited();
        let button = Button::primary(name).icon(icons::CHECK).enabled(is_free).show(ui);
        if button.on_disabled_hover_text(t!("task-spec-unsaved")).clicked() {
            self.act(shared, TaskCommand::Approve { id: task.card.id, seen: Some(task.detail.spec.clone()) });
            self.page = None;
        }
    }

    pub(super) fn spec_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let Task { card, detail } = task;
        let is_fast = detail.size.or(detail.setup.size) == Some(TaskSize::Fast);
        let can_edit = card.column != TaskColumn::Done && !(is_fast && detail.spec.is_empty());
        let (room, mut strip) = footer(ui, height::ROW);
        if let Some(draft) = &mut self.spec.draft {
            let (page, name) = (&mut part(ui, "editor", room.shrink(space::S)), t!("task-spec-text"));
            let options = Options { language: "md", wraps: true, ..crate::editor::options(&name, Shape::Code) };
            if self.spec.editor.show(page, draft, options.height(page.available_height())).changed() {
                keep_draft(shared, SPEC_DRAFT, card.id, Some(draft));
            }
            return self.saving_ui(&mut strip, shared, task);
        }
        scrolled(ui, &t!("task-spec-page"), room.shrink2(vec2(space::XS, 0.0)), |ui| {
            if !detail.spec.is_empty() {
                self.spec.saved.show(ui, t!("task-spec-text"), &detail.spec, Markdown::new);
            } else {
                text(ui, Type::Faint, if is_fast { t!("task-spec-skipped") } else { t!("task-no-spec") });
            }
            if !detail.description.is_empty() {
                ui.add_space(space::S);
                line(ui, Type::Section, t!("task-description"));
                self.spec.description.show(ui, t!("task-description"), &detail.description, Markdown::new);
            }
        });
        let rest = &mut sides(&mut strip, height::ROW, |ui| {
            if can_edit && !detail.is_approved && !detail.spec.is_empty() && !card.is_running {
                self.approve_button(ui, shared, task, &t!("inbox-approve"));
            }
            let label = if detail.spec.is_empty() { t!("task-write-spec") } else { t!("task-edit-spec") };
            if can_edit && Button::outlined(&label).icon(icons::PENCIL_SIMPLE).clicked(ui) {
                self.edit_spec(task);
            }
        });
        let palette = Palette::of(rest);
        if detail.is_approved {
            let sign = Mark::Icon(icons::CHECK_CIRCLE, palette.success);
            icon_text(rest, sign, Type::Muted, palette.text_muted, t!("task-spec-approved"));
        }
    }

    fn saving_ui(&mut self, ui: &mut Ui, shared: &mut Shared, Task { card, detail }: &Task) {
        let (id, is_free) = (card.id, !self.is_busy());
        let Some(draft) = &self.spec.draft else { return };
        let (mut saves, mut is_dropped) = (false, false);
        let rest = &mut sides(ui, height::ROW, |ui| {
            saves = Button::primary(&t!("save")).enabled(is_free && *draft != detail.spec).clicked(ui);
            is_dropped = Button::outlined(&t!("cancel")).clicked(ui);
        });
        let is_overtaken = *self.spec.drafted_from.get_or_insert_with(|| detail.spec.clone()) != detail.spec;
        let warning = match () {
            () if is_overtaken && is_free => Some(t!("task-spec-overtaken")),
            () => detail.is_approved.then(|| t!("task-spec-voids")),
        };
        let color = Palette::of(ui).warning;
        warning.map(|words| icon_text(rest, Mark::Icon(icons::WARNING, color), Type::Body, color, words));
        if saves {
            let sent = draft.clone();
            self.refusal = None;
            self.acting =
                shared.link.change(TaskCommand::SaveSpec { id, spec: sent.clone() }, move |studio, saved: Task| {
                    let panel = studio.panels.tasks.of(&studio.shared, id);
                    panel.spec.drafted_from = None;
                    panel.watched.task = Some(saved.into());
                    // What was typed since is still to be saved.
                    if panel.spec.draft.take_if(|draft| *draft == sent).is_some() {
                        keep_draft(&mut studio.shared, SPEC_DRAFT, id, None);
                    }
                });
        } else if is_dropped {
            self.spec = Spec::default();
            keep_draft(shared, SPEC_DRAFT, id, None);
        }
    }
}
