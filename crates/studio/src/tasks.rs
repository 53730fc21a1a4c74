//! The task board: what the studio knows of projects and cards, and the ways to their tabs.

mod actions;
mod face;
mod filter;
mod form;
mod lanes;
pub mod menu;
mod panel;
mod project;
mod rows;
mod setup;
mod shown;
mod sidebar;
mod tally;
pub mod words;
mod worktrees;

use std::collections::BTreeMap;

use plenum_protocol::{
    AgentName, Page, Problem, ProjectId, TaskBoard, TaskCard, TaskCommand, TaskEvent, TaskId, TaskProject,
};

pub use self::{filter::matching, panel::Boards, rows::at_work_ui, sidebar::TaskList};
use crate::{action::Action, panels::Tab, shared::Shared};

/// After more changes than this, sorting all cards anew is as quick as placing each.
const MOST_RECENT_CHANGES: usize = 64;

#[derive(Default)]
pub struct Tasks {
    pub board: TaskBoard,
    /// Of all projects, archived ones too.
    pub cards: BTreeMap<TaskId, TaskCard>,
    /// Moves with every change, so that what is derived can be kept.
    pub revision: u64,
    tally: tally::Tally,
    /// The card that each of the latest revisions changed.
    recent: Vec<TaskId>,
    pub loading: Loading,
    /// It was asked for before the projects were known.
    put_off: Option<Action>,
}

#[derive(Default, PartialEq)]
pub enum Loading {
    #[default]
    Unwanted,
    Underway,
    Failed(Problem),
    Done,
}

/// The latest task's, or else the first on offer.
pub fn likely_agent(Shared { mirror, .. }: &Shared) -> Option<AgentName> {
    let last_used = mirror.tasks.cards.values().rev().filter_map(|card| card.agent.clone()).take(1);
    let known = last_used.filter(|agent| mirror.agents().any(|known| known == *agent));
    let mut offered = known.chain(mirror.assistants().iter().map(|assistant| assistant.agent()));
    offered.next().or_else(|| mirror.suggest_agents(1).pop())
}

impl Tasks {
    /// Whoever shows a task calls it. Nothing is read before that, or before a task changes.
    pub fn want(shared: &mut Shared) {
        if shared.mirror.tasks.loading == Loading::Unwanted {
            shared.mirror.tasks.loading = Loading::Underway;
            shared.link.ask(TaskCommand::Board, |studio, board| match board {
                Ok(board) => {
                    Self::follow(&mut studio.shared, &TaskEvent::Board(board));
                    load_page(&mut studio.shared, None);
                }
                Err(problem) => studio.shared.mirror.tasks.loading = Loading::Failed(problem),
            });
        }
    }

    /// Has it all read again when it is next wanted.
    pub fn outdate(&mut self) {
        self.loading = Loading::Unwanted;
    }

    pub fn project(&self, id: ProjectId) -> Option<&TaskProject> {
        self.board.projects.iter().find(|project| project.id == id)
    }

    /// The task whose latest run this is.
    pub fn of_run(&self, run: plenum_protocol::RunId) -> Option<&TaskCard> {
        self.cards.get(&self.tally.task_of(run)?)
    }

    fn project_of(&self, tab: Tab) -> Option<ProjectId> {
        if let Tab::Roadmap(id) = tab {
            return Some(id);
        }
        tab.board().or_else(|| Some(self.cards.get(&tab.task()?)?.project))
    }

    /// For the status bar: its words, and whether any task is at work. `None` while none works or waits.
    pub fn status(&self) -> Option<(String, bool)> {
        Some(match (self.tally.of(filter::Scope::Running), self.tally.of(filter::Scope::Waiting)) {
            (0, 0) => return None,
            (0, count) => (t!("board-status-waiting", count = count), false),
            (count, 0) => (t!("board-status-running", count = count), true),
            (running, waiting) => (t!("board-status-both", running = running, waiting = waiting), true),
        })
    }

    pub fn title_of(shared: &mut Shared, id: ProjectId) -> String {
        Self::want(shared);
        shared.mirror.tasks.project(id).map_or_else(|| t!("board-title"), |project| project.name.clone())
    }

    pub fn follow(shared: &mut Shared, event: &TaskEvent) {
        Self::want(shared);
        let tasks = &mut shared.mirror.tasks;
        match event {
            TaskEvent::Board(board) => {
                let is_kept = |id| board.projects.iter().any(|project| project.id == id);
                let has_lost_any = tasks.board.projects.iter().any(|project| !is_kept(project.id));
                tasks.board.clone_from(board);
                tasks.keep_only(|card| is_kept(card.project));
                // An errand holds typing back for a moment, so there is none without need.
                has_lost_any.then(|| shared.later(|studio, _| studio.close_tabs_of_lost_tasks()));
            }
            TaskEvent::Changed(card) => tasks.put(card.id, Some((**card).clone())),
            TaskEvent::Removed(id) => {
                tasks.put(*id, None);
                shared.later(|studio, _| studio.close_tabs_of_lost_tasks());
            }
            TaskEvent::Logged(_) => {}
        }
    }

    fn put(&mut self, id: TaskId, card: Option<TaskCard>) {
        self.cards.remove(&id).inspect(|old| self.tally.remove(old));
        self.cards.extend(card.inspect(|card| self.tally.add(card)).map(|card| (id, card)));
        self.recent.drain(..self.recent.len().saturating_sub(MOST_RECENT_CHANGES - 1));
        self.recent.push(id);
        self.revision += 1;
    }

    fn keep_only(&mut self, is_kept: impl Fn(&TaskCard) -> bool) {
        self.cards.extract_if(.., |_, card| !is_kept(card)).for_each(|(_, card)| self.tally.remove(&card));
        self.recent.clear();
        self.revision += 1;
    }

    /// `None` if that is no longer known.
    fn changed_since(&self, revision: u64) -> Option<&[TaskId]> {
        Some(&self.recent[self.recent.len().checked_sub(self.revision.checked_sub(revision)? as usize)?..])
    }
}

fn load_page(shared: &mut Shared, after: Option<String>) {
    let is_first = after.is_none();
    shared.link.ask(TaskCommand::List { after }, move |studio, page: Result<Page<TaskCard>, _>| {
        let tasks = &mut studio.shared.mirror.tasks;
        let Page { items, next } = match page {
            Ok(page) => page,
            Err(problem) => return tasks.loading = Loading::Failed(problem),
        };
        is_first.then(|| tasks.keep_only(|_| false));
        items.into_iter().for_each(|card| tasks.put(card.id, Some(card)));
        if next.is_some() {
            return load_page(&mut studio.shared, next);
        }
        tasks.loading = Loading::Done;
        studio.follow_loaded_tasks();
    });
}

impl Tab {
    pub fn is_about_tasks(self) -> bool {
        matches!(self, Self::Tasks | Self::Board(_) | Self::Roadmap(_) | Self::Task(_))
    }

    pub fn board(self) -> Option<ProjectId> {
        if let Self::Board(id) = self { Some(id) } else { None }
    }

    pub fn task(self) -> Option<TaskId> {
        if let Self::Task(id) = self { Some(id) } else { None }
    }
}
