//! The board's actions, and the ways to its tabs.

use plenum_protocol::{ProjectId, TaskColumn, TaskCommand, TaskId, WorkflowId};

use super::{
    Loading, Tasks,
    filter::Scope,
    form::TaskForm,
    project::{self, ProjectForm},
    worktrees::Worktrees,
};
use crate::{Studio, action::Action, panels::Tab};

impl Studio {
    fn current_project(&self) -> Option<ProjectId> {
        self.shared.mirror.tasks.project_of(self.dock.current()?)
    }

    /// The one in front, or else the one that was last seen, or else the one that was last worked on.
    fn likely_project(&self) -> Option<ProjectId> {
        let tasks = &self.shared.mirror.tasks;
        let latest = || tasks.cards.values().max_by_key(|card| card.changed_at).map(|card| card.project);
        let seen = self.current_project().or(self.panels.boards.last_shown).filter(|id| tasks.project(*id).is_some());
        seen.or_else(latest).or_else(|| Some(tasks.board.projects.first()?.id))
    }

    pub(crate) fn task_obstacle(&self, action: Action) -> Option<String> {
        let tasks = &self.shared.mirror.tasks;
        let is_done =
            |id| tasks.cards.values().any(|card| Scope::Project(id).holds(card) && card.column == TaskColumn::Done);
        match (action, self.current_project()) {
            (Action::ProjectSettings | Action::ArchiveDone, None) => Some(t!("board-needs-board")),
            (_, None) if crate::roadmap::ACTIONS.contains(&action) => Some(t!("board-needs-board")),
            (Action::ArchiveDone, Some(id)) => (!is_done(id)).then(|| t!("board-nothing-done")),
            (Action::PauseQueue | Action::ResumeQueue, _) if tasks.loading == Loading::Done => {
                (tasks.board.is_paused == (action == Action::PauseQueue)).then(|| t!("obstacle-already-so"))
            }
            _ => None,
        }
    }

    pub(crate) fn perform_on_tasks(&mut self, action: Action) {
        let (project, shared) = (self.likely_project(), &mut self.shared);
        Tasks::want(shared);
        let tasks = &mut shared.mirror.tasks;
        match action {
            Action::GoToTasks => {
                self.panels.boards.is_on_the_way = tasks.loading == Loading::Underway;
                self.open_board(project.filter(|_| !self.panels.boards.is_on_the_way));
            }
            Action::AddProject => shared.open_dialog(ProjectForm::default()),
            Action::TaskWorktrees => self.dialog = Some(Box::new(Worktrees::new(shared))),
            _ if tasks.loading == Loading::Underway => tasks.put_off = Some(action),
            Action::NewTask => {
                let unsent = self.panels.boards.unsent.take().map(|form| form.reopened(project));
                let form = unsent.unwrap_or_else(|| TaskForm::new(shared, project));
                let form = self.panels.boards.wanted_pipeline.take().into_iter().fold(form, TaskForm::with_pipeline);
                shared.open_dialog(form);
            }
            Action::ProjectSettings if let Some(project) = project.and_then(|id| tasks.project(id)).cloned() => {
                shared.open_dialog(ProjectForm::editing(project));
            }
            _ if let Some(id) = project.filter(|_| crate::roadmap::ACTIONS.contains(&action)) => {
                self.consult_on(id, action)
            }
            Action::ArchiveDone if let Some(id) = project => project::archive_done(shared, id),
            Action::PauseQueue | Action::ResumeQueue => {
                let (at_once, is_paused) = (tasks.board.at_once, action == Action::PauseQueue);
                shared.link.tell(TaskCommand::SetQueue { at_once, is_paused });
            }
            _ => {}
        }
    }

    /// A pipeline runs only for a task, so running one begins with that.
    pub(crate) fn add_task_with(&mut self, pipeline: WorkflowId) {
        self.panels.boards.wanted_pipeline = Some(pipeline);
        self.perform_on_tasks(Action::NewTask);
    }

    /// Memory or the MCP servers, of the project in front if there is one.
    pub(crate) fn open_for_project(&mut self, tab: Tab) {
        let project = self.current_project().and_then(|id| self.shared.mirror.tasks.project(id));
        match (tab, project.map(|project| project.path.clone())) {
            (Tab::Memory, Some(path)) => self.panels.memory.open_project(&mut self.shared, path),
            (Tab::Mcp, Some(path)) => self.panels.mcp.open_project(path),
            _ => {}
        }
        self.open(tab);
    }

    /// The pane under a board is kept for its tasks and their terminals, since it is too low for much else.
    pub(crate) fn leave_task_pane_for(&mut self, tab: Tab) {
        let is_other = tab.task().is_none() && tab.terminal().is_none() && !self.dock.holds(tab);
        let board = self.dock.tabs().find(|tab| tab.board().is_some());
        if let Some(board) = board.filter(|_| is_other && self.dock.current().and_then(Tab::task).is_some()) {
            self.dock.open(board);
        }
    }

    /// Goes on with what had to wait for the projects.
    pub(super) fn follow_loaded_tasks(&mut self) {
        self.close_tabs_of_lost_tasks();
        if std::mem::take(&mut self.panels.boards.is_on_the_way)
            && self.dock.current() == Some(Tab::Tasks)
            && let Some(project) = self.likely_project()
        {
            self.open_board(Some(project));
            self.dock.close(Tab::Tasks);
        }
        self.shared.mirror.tasks.put_off.take().into_iter().for_each(|action| self.shared.act(action));
    }

    pub(super) fn open_scope(&mut self, scope: Scope) {
        self.panels.boards.of(scope.project()).filter.scope = scope;
        self.open_board(scope.project());
    }

    /// Without a project, the lists across them. It opens beside another board, not among the tasks under that.
    pub(crate) fn open_board(&mut self, project: Option<ProjectId>) {
        let is_first = project.is_some() && self.shared.mirror.tasks.board.projects.len() == 1;
        let leaves_start_page = is_first && self.shared.mirror.tasks.cards.is_empty();
        self.open_beside_board(project.map_or(Tab::Tasks, Tab::Board));
        leaves_start_page.then(|| self.dock.close(Tab::Tasks));
    }

    /// Under the board, or beside the tasks that are open already.
    pub(crate) fn open_task(&mut self, id: TaskId) {
        let (tab, from) = (Tab::Task(id), self.dock.current());
        let is_first = self.dock.tabs().all(|tab| tab.task().is_none());
        self.open_beside(tab, |tab| tab.task().is_some());
        self.panels.tasks.focus(&self.shared, id);
        let has_room = !self.panels.boards.is_window_low && self.dock.obstacle(Some(tab), Action::SplitDown).is_none();
        if let Some(board) = from.filter(|from| from.is_about_tasks() && is_first && has_room) {
            self.dock.split(egui_dock::Split::Below);
            self.dock.open(board);
            self.dock.open(tab);
        }
    }

    pub(crate) fn open_beside_board(&mut self, tab: Tab) {
        self.open_beside(tab, |tab| tab.is_about_tasks() && tab.task().is_none());
    }

    fn open_beside(&mut self, tab: Tab, is_alike: fn(Tab) -> bool) {
        let neighbour = self.dock.tabs().find(|other| is_alike(*other)).filter(|_| !self.dock.holds(tab));
        neighbour.into_iter().for_each(|neighbour| self.dock.open(neighbour));
        self.open(tab);
    }

    pub(super) fn close_tabs_of_lost_tasks(&mut self) {
        let tasks = &self.shared.mirror.tasks;
        let is_lost = |tab: &Tab| match *tab {
            Tab::Board(id) | Tab::Roadmap(id) => tasks.project(id).is_none(),
            Tab::Task(id) => !tasks.cards.contains_key(&id),
            _ => false,
        };
        if tasks.loading == Loading::Done {
            Vec::from_iter(self.dock.tabs().filter(is_lost)).into_iter().for_each(|tab| self.dock.close(tab));
        }
    }
}
