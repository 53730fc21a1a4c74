//! The form that adds a task or changes one.

use egui::{Context, Response, Ui};
use plenum_protocol::{
    ProjectId, Task, TaskColumn, TaskCommand, TaskDraft, TaskId, TaskReason, TaskRole, TaskSetup, WorkflowId,
};
use plenum_widgets::{
    controls::{Button, Edit, Field, Type, dialog, dropdown, text},
    icons,
};

use super::{setup::SetupFields, words};
use crate::{
    controls::{pick_agent, pick_text},
    dialogs::{Dialog, Flow, FolderField, arrived, error_ui, labelled, labelled_field},
    format,
    link::Pending,
    shared::Shared,
};

pub const WIDTH: f32 = 560.0;
const CHIP_CHARACTERS: usize = 32;

#[derive(Default)]
pub struct TaskForm {
    /// `None` for a new one.
    id: Option<TaskId>,
    /// `None` for the repository in `folder`.
    project: Option<ProjectId>,
    folder: FolderField,
    draft: TaskDraft,
    setup: SetupFields,
    search: String,
    shows_more: bool,
    has_focused: bool,
    saving: Pending<()>,
    error: Option<String>,
}

impl TaskForm {
    pub fn new(shared: &Shared, project: Option<ProjectId>) -> Self {
        let defaults = project.and_then(|id| shared.mirror.tasks.project(id)).map(|project| &project.defaults);
        let coder = super::likely_agent(shared)
            .filter(|_| defaults.and_then(|defaults| defaults.agent(TaskRole::Coder)).is_none());
        Self {
            project,
            setup: SetupFields::new(coder.map(TaskSetup::with_coder).unwrap_or_default()),
            ..Self::default()
        }
    }

    /// It opens at what the task has halted for.
    pub fn editing(task: &Task) -> Self {
        let (card, draft, mut setup) = (&task.card, task.draft(), SetupFields::new(task.detail.setup.clone()));
        setup.begins_at_budget = card.reason == Some(TaskReason::BudgetUsedUp);
        let shows_more = match card.reason {
            Some(TaskReason::UsageLimit | TaskReason::AgentOffline { .. }) => task.detail.setup.seats.len() > 1,
            _ => card.reason == Some(TaskReason::PlanUnreadable),
        };
        let (id, project, has_focused) = (Some(card.id), Some(card.project), setup.begins_at_budget);
        Self { id, project, draft, setup, shows_more, has_focused, ..Self::default() }
    }

    /// One that was dismissed. If it named no repository, it is for `project`.
    pub fn reopened(self, project: Option<ProjectId>) -> Self {
        let project = self.project.or(project.filter(|_| matches!(self.folder.read(), Ok(None))));
        Self { project, has_focused: false, error: None, ..self }
    }

    pub fn with_pipeline(mut self, pipeline: WorkflowId) -> Self {
        self.setup.choose_pipeline(pipeline);
        Self { shows_more: true, ..self }
    }

    fn command(&self, shared: &Shared, starts: bool) -> Result<TaskCommand, String> {
        let known = self.project.and_then(|id| shared.mirror.tasks.project(id));
        let project = match known {
            Some(project) => project.path.clone(),
            None => self.folder.read()?.ok_or_else(|| t!("board-needs-folder"))?,
        };
        let draft = Box::new(TaskDraft { project, setup: self.setup.read()?, ..self.draft.clone() });
        let has_coder = |setup: &TaskSetup| setup.agent(TaskRole::Coder).is_some();
        if starts && !has_coder(&draft.setup) && !known.is_some_and(|project| has_coder(&project.defaults)) {
            return Err(t!("board-needs-coder"));
        }
        Ok(match self.id {
            Some(id) => TaskCommand::Edit { id, draft },
            None => TaskCommand::Add(draft),
        })
    }

    /// Returns whether Enter was pressed.
    fn body_ui(&mut self, ui: &mut Ui, shared: &Shared) -> bool {
        error_ui(ui, self.error.as_ref());
        let title = labelled_field(ui, &mut self.draft.title, &t!("board-task-title"), &t!("board-task-title-hint"));
        let (label, hint) = (t!("board-description"), t!("board-description-hint"));
        labelled(ui, &label, |ui| Field::new(&mut self.draft.description, &label).hint(&hint).show_lines(ui, 4, 200.0));
        let mut submitted = title.submitted;
        let project = self.project.and_then(|id| shared.mirror.tasks.project(id)).filter(|_| self.id.is_none());
        let inherited = project.map(|project| project.defaults.clone()).unwrap_or_default();
        self.id.is_some().then(|| text(ui, Type::Caption, t!("board-edit-voids")));
        let folder = self.id.is_none().then(|| self.project_ui(ui, shared)).flatten();
        submitted |= folder.as_ref().is_some_and(|folder| folder.submitted);
        submitted |= self.setup.main_ui(ui, shared, &inherited);
        let caret = if self.shows_more { icons::CARET_DOWN } else { icons::CARET_RIGHT };
        self.shows_more ^= Button::plain(&t!("board-more")).icon(caret).clicked(ui);
        if self.shows_more {
            self.dependencies_ui(ui, shared);
            self.id.is_none().then(|| self.rivals_ui(ui, shared));
            submitted |= self.setup.more_ui(ui, shared, &inherited);
        }
        // With a title given, a new repository is what is most likely wrong.
        let suspect = folder.filter(|_| self.error.is_some() && !self.draft.title.trim().is_empty());
        begin_at(ui, &suspect.unwrap_or(title).response, &mut self.has_focused);
        submitted
    }

    /// Returns the field of a repository that is no project yet.
    fn project_ui(&mut self, ui: &mut Ui, shared: &Shared) -> Option<Edit> {
        let (label, projects) = (t!("board-project"), &shared.mirror.tasks.board.projects);
        let choices = projects.iter().map(|project| (Some(project.id), project.name.clone()));
        let choices = Vec::from_iter(choices.chain([(None, t!("board-other-repository"))]));
        if !projects.is_empty() && labelled(ui, &label, |ui| dropdown(ui, &label, &mut self.project, &choices)) {
            self.draft.depends_on.clear();
        }
        self.project.is_none().then(|| self.folder.path_ui(ui, &t!("board-repository"), &t!("board-repository-hint")))
    }

    fn dependencies_ui(&mut self, ui: &mut Ui, shared: &Shared) {
        let (cards, chosen) = (&shared.mirror.tasks.cards, &mut self.draft.depends_on);
        let names = Vec::from_iter(chosen.iter().map(|id| cards.get(id).map_or_else(|| id.to_string(), words::name)));
        let (removed, add) = chips_ui(ui, &t!("board-depends-on"), &names, &t!("board-add-dependency"));
        removed.map(|index| chosen.remove(index));
        let offered = cards.values().rev().filter(|card| {
            let is_open = card.column != TaskColumn::Done && !card.is_archived;
            is_open && Some(card.project) == self.project && Some(card.id) != self.id && !chosen.contains(&card.id)
        });
        let picked = pick_text(&add, &t!("board-search"), &mut offered.map(words::name), &mut self.search, &[]);
        chosen.extend(picked.and_then(|name| name.split(' ').next()?.parse::<TaskId>().ok()));
    }

    fn rivals_ui(&mut self, ui: &mut Ui, shared: &Shared) {
        let rivals = &mut self.draft.rivals;
        let names = Vec::from_iter(rivals.iter().map(ToString::to_string));
        let (removed, add) = chips_ui(ui, &t!("board-rivals"), &names, &t!("board-add-rival"));
        removed.map(|index| rivals.remove(index));
        let picked = pick_agent(&add, shared, &mut self.search, rivals).filter(|agent| !rivals.contains(agent));
        rivals.extend(picked);
    }

    fn save(&mut self, shared: &mut Shared, starts: bool) {
        let command = match self.command(shared, starts) {
            Ok(command) => command,
            Err(error) => return (self.error, self.has_focused) = (Some(error), false),
        };
        let (is_new, is_first) = (self.id.is_none(), shared.mirror.tasks.board.projects.is_empty());
        self.saving = shared.link.change(command, move |studio, Task { card, .. }| {
            if starts {
                studio.shared.link.tell(TaskCommand::Move { id: card.id, column: TaskColumn::Queue, before: None });
            }
            if is_new {
                studio.open_board(Some(card.project));
                is_first.then(|| studio.dock.close(crate::panels::Tab::Tasks));
                studio.panels.boards.of(Some(card.project)).lanes.select(card.id);
            }
        });
    }
}

/// Once, gives a form's `first` field the keyboard and scrolls to the top, where a refusal stands.
pub fn begin_at(ui: &Ui, first: &Response, is_done: &mut bool) {
    if !ui.is_sizing_pass() && !std::mem::replace(is_done, true) {
        first.request_focus();
        ui.scroll_to_rect(egui::Rect::from_pos(ui.min_rect().min), Some(egui::Align::TOP));
    }
}

/// Returns the place of the one that was taken off, and the button that adds one.
fn chips_ui(ui: &mut Ui, label: &str, names: &[String], add: &str) -> (Option<usize>, Response) {
    let chips = |ui: &mut Ui| {
        let mut removed = None;
        for (index, name) in names.iter().enumerate() {
            let chip = Button::outlined(format::head(name, CHIP_CHARACTERS)).trailing_icon(icons::X);
            chip.named(&t!("remove-named", name = name)).clicked(ui).then(|| removed = Some(index));
        }
        // Its id stays as names are added, so the keyboard does not pass to a button that removes one.
        ui.skip_ahead_auto_ids(usize::from(u16::MAX).saturating_sub(names.len()));
        (removed, Button::plain(add).icon(icons::PLUS).show(ui))
    };
    labelled(ui, label, |ui| ui.horizontal_wrapped(chips).inner)
}

impl Dialog for TaskForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let was_waiting = self.saving.is_waiting();
        if arrived(&mut self.saving, &mut self.error).is_some() {
            return Flow::Close;
        }
        self.has_focused &= was_waiting == self.saving.is_waiting();
        let (is_new, mut entered, mut saves, mut starts, mut cancelled) =
            (self.id.is_none(), false, false, false, false);
        let title = self.id.map_or_else(|| t!("board-new-title"), |id| t!("board-edit-title", task = id.to_string()));
        let body = |ui: &mut Ui, form: &mut Self| entered = form.body_ui(ui, shared);
        let dismissed = dialog(ctx, &title, WIDTH, self, body, |ui, _| {
            saves = Button::primary(&if is_new { t!("board-add-to-backlog") } else { t!("save") }).clicked(ui);
            starts = is_new && Button::outlined(&t!("board-add-and-queue")).clicked(ui);
            cancelled = Button::outlined(&t!("cancel")).clicked(ui);
        });
        if (entered || saves || starts) && !self.saving.is_waiting() {
            self.save(shared, starts);
        }
        let has_text = !self.draft.title.is_empty() || !self.draft.description.is_empty();
        if dismissed && is_new && has_text && !self.saving.is_waiting() {
            let unsent = std::mem::take(self);
            shared.later(|studio, _| studio.panels.boards.unsent = Some(unsent));
        }
        Flow::close_if(cancelled || dismissed)
    }
}
