//! The conflicts of a merge, one at a time. Nothing is chosen for the person, not even a model's proposal.

use std::collections::BTreeMap;

use egui::Ui;
use plenum_protocol::{Conflict, MergeSide, Resolution, Task, TaskId};
use plenum_widgets::{
    controls::{Button, Mark, Type, icon_text, line, sides, text},
    diff::{Arrangement, LineDiff},
    editor::{Editor, Options, Shape},
    icons,
    theme::{Palette, height},
};
use serde::{Deserialize, Serialize};

use super::{CHOICES_DRAFT, draft_key, footer, scrolled};
use crate::{controls::working_ui, format, shared::Shared};

const LEAST_DIFF_HEIGHT: f32 = 200.0;
const LEAST_COLUMN_WIDTH: f32 = 300.0;

#[derive(Default)]
pub struct Conflicts {
    all: Vec<Conflict>,
    choices: Choices,
    /// Until then no merge takes them, since a line may be half written.
    is_confirmed: bool,
    current: usize,
    view: Option<View>,
}

/// By the conflict's id. They outlast a merge that finds further conflicts, and the studio.
#[derive(Default, Serialize, Deserialize)]
struct Choices {
    chosen: BTreeMap<String, Resolution>,
    /// Lines of the person's own are kept while they try another choice.
    written: BTreeMap<String, String>,
}

/// Of the current conflict.
struct View {
    /// What each version makes of the lines that both began with.
    versions: Vec<(Resolution, LineDiff)>,
    editor: Editor,
    /// It has just come up, under the versions.
    reveals_editor: bool,
}

impl View {
    fn new(conflict: &Conflict) -> Self {
        let whole = |lines: &str| [&conflict.before, lines, &conflict.after].concat();
        let sides =
            [(Resolution::Take(MergeSide::Base), &conflict.base), (Resolution::Take(MergeSide::Task), &conflict.task)];
        let proposed = conflict.proposal.iter().map(|lines| (Resolution::Text(lines.clone()), lines));
        let version =
            |(choice, lines): (_, &String)| (choice, LineDiff::new(&whole(&conflict.ancestor), &whole(lines)));
        let versions = sides.into_iter().chain(proposed).map(version).collect();
        Self { versions, editor: Editor::default(), reveals_editor: false }
    }
}

impl Conflicts {
    pub fn new(shared: &Shared, id: TaskId) -> Self {
        Self { choices: shared.stored.get(&draft_key(CHOICES_DRAFT, id)).unwrap_or_default(), ..Self::default() }
    }

    pub fn forget(&mut self, shared: &mut Shared, id: TaskId) {
        *self = Self::default();
        shared.keep(&draft_key(CHOICES_DRAFT, id), &None::<Choices>);
    }

    pub fn follow(&mut self, found: Vec<Conflict>) {
        self.current = found.iter().position(|conflict| !self.choices.chosen.contains_key(&conflict.id)).unwrap_or(0);
        (self.all, self.view) = (found, None);
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn resolutions(&self) -> Vec<(String, Resolution)> {
        self.choices.chosen.clone().into_iter().filter(|_| self.is_confirmed).collect()
    }

    /// Returns whether the merge should go on.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task, is_merging: bool) -> bool {
        let (room, mut strip) = footer(ui, height::ROW);
        scrolled(ui, &t!("task-conflict-page"), room, |ui| {
            drop(ui.push_id(self.current, |ui| self.conflict_ui(ui, shared, task)))
        });
        let (count, mut current, mut merges) = (self.all.len(), self.current, false);
        let is_open = |index: &usize| !self.choices.chosen.contains_key(&self.all[*index].id);
        let open: Vec<_> = (0..count).filter(is_open).collect();
        let rest = &mut sides(&mut strip, height::ROW, |ui| {
            let label = t!("task-merge-resolved");
            merges = Button::primary(&label).icon(icons::GIT_MERGE).enabled(open.is_empty() && !is_merging).clicked(ui);
            if is_merging {
                working_ui(ui);
            } else if !open.is_empty() {
                line(ui, Type::Faint, t!("task-conflicts-left", count = open.len()));
            }
        });
        if Button::icon_only(icons::CARET_LEFT, &t!("task-previous-conflict")).enabled(current > 0).clicked(rest) {
            current -= 1;
        }
        line(rest, Type::Muted, t!("match-of", number = self.current + 1, count = count));
        if Button::icon_only(icons::CARET_RIGHT, &t!("task-next-conflict")).enabled(current + 1 < count).clicked(rest) {
            current += 1;
        }
        if current != self.current {
            (self.current, self.view) = (current, None);
        }
        self.is_confirmed |= merges;
        merges
    }

    fn conflict_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let Some(conflict) = self.all.get(self.current) else { return };
        let (palette, chosen, mut picked) = (Palette::of(ui), self.choices.chosen.get(&conflict.id), None);
        let view = self.view.get_or_insert_with(|| View::new(conflict));
        let place = conflict.line.map_or_else(|| conflict.path.clone(), |line| format!("{}:{line}", conflict.path));
        let mut writes = conflict.line.is_some() && !self.choices.written.contains_key(&conflict.id);
        let row = &mut sides(ui, height::ROW, |ui| {
            writes = writes && Button::plain(&t!("task-write-lines")).icon(icons::PENCIL_SIMPLE).clicked(ui);
        });
        icon_text(row, Mark::Icon(icons::GIT_MERGE, palette.warning), Type::Strong, palette.text, place);
        conflict.line.is_none().then(|| text(ui, Type::Muted, t!("task-conflict-whole-file")));

        let base = task.detail.worktree.as_ref().map_or_else(|| t!("task-base"), |worktree| worktree.base.clone());
        let across = ((ui.available_width() / LEAST_COLUMN_WIDTH) as usize).clamp(1, view.versions.len());
        for row in view.versions.chunks_mut(across) {
            ui.columns(across, |columns| {
                for (ui, (choice, diff)) in columns.iter_mut().zip(row) {
                    let name = match choice {
                        Resolution::Take(MergeSide::Base) => base.clone(),
                        Resolution::Take(MergeSide::Task) => task.card.id.to_string(),
                        Resolution::Text(_) => {
                            t!("task-proposal", agent = conflict.proposed_by.as_ref().map_or("", format::agent_title))
                        }
                    };
                    let is_chosen = chosen == Some(&*choice);
                    if choice_ui(ui, &name, is_chosen) {
                        picked = Some(choice.clone());
                    }
                    if conflict.deleted_by.is_some_and(|side| *choice == Resolution::Take(side)) {
                        text(ui, Type::Faint, t!("task-file-deleted"));
                    }
                    let max_height = (ui.clip_rect().height() * 0.6).max(LEAST_DIFF_HEIGHT);
                    ui.push_id(&name, |ui| diff.show(ui, &name, Arrangement::Unified, max_height));
                }
            });
        }
        if let Some(lines) = self.choices.written.get_mut(&conflict.id) {
            let (name, is_chosen) =
                (t!("task-own-lines"), matches!(chosen, Some(Resolution::Text(text)) if text == lines));
            let is_pressed = choice_ui(ui, &name, is_chosen);
            let language = conflict.path.rsplit(['.', '/']).next().unwrap_or_default();
            let options = Options { language, ..crate::editor::options(&name, Shape::Code) };
            let editor = view.editor.show(ui, lines, options);
            std::mem::take(&mut view.reveals_editor).then(|| ui.scroll_to_cursor(None));
            if editor.changed() || is_pressed {
                picked = Some(Resolution::Text(lines.clone()));
            }
        } else if writes {
            let lines = match chosen {
                Some(Resolution::Take(MergeSide::Base)) => conflict.base.clone(),
                Some(Resolution::Take(MergeSide::Task)) => conflict.task.clone(),
                _ => conflict.proposal.clone().unwrap_or_else(|| [&*conflict.base, &conflict.task].concat()),
            };
            self.choices.written.insert(conflict.id.clone(), lines);
            view.editor.go_to_line(0);
            view.reveals_editor = true;
        }
        if let Some(picked) = picked {
            self.choices.chosen.insert(conflict.id.clone(), picked);
            self.is_confirmed = false;
            shared.keep(&draft_key(CHOICES_DRAFT, task.card.id), &self.choices);
        }
    }
}

/// A version's name, as the button that chooses it. Returns whether it was pressed.
fn choice_ui(ui: &mut Ui, name: &str, is_chosen: bool) -> bool {
    let (label, icon) = (t!("task-choose", name = name), if is_chosen { icons::CHECK_CIRCLE } else { icons::CIRCLE });
    ui.horizontal(|ui| Button::outlined(name).named(&label).icon(icon).selected(is_chosen).clicked(ui)).inner
}
