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
mod sidebar;
pub mod words;
mod worktrees;

use std::{cell::Cell, collections::BTreeMap};

use plenum_protocol::{
    AgentName, Page, Problem, ProjectId, TaskBoard, TaskCard, TaskCommand, TaskEvent, TaskId, TaskProject,
};

pub use self::{filter::matching, panel::Boards, rows::at_work_ui, sidebar::TaskList};
use crate::{action::Action, panels::Tab, shared::Shared};

#[derive(Default)]
pub struct Tasks {
    pub board: TaskBoard,
    /// Of all projects, archived ones too.
    pub cards: BTreeMap<TaskId, TaskCard>,
    /// Moves with every change, so that what is derived can be kept.
    pub revision: u64,
    /// How many work and how many wait, which the status bar shows in every frame, and as of which revision.
    counted: Cell<(u64, [usize; 2])>,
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
        self.cards.values().find(|card| card.run == Some(run))
    }

    fn project_of(&self, tab: Tab) -> Option<ProjectId> {
        if let Tab::Roadmap(id) = tab {
            return Some(id);
        }
        tab.board().or_else(|| Some(self.cards.get(&tab.task()?)?.project))
    }

    /// For the status bar: its words, and whether any task is at work. `None` while none works or waits.
    pub fn status(&self) -> Option<(String, bool)> {
        let count = |scope: filter::Scope| self.cards.values().filter(|card| scope.holds(card)).count();
        if self.counted.get().0 != self.revision {
            self.counted.set((self.revision, [filter::Scope::Running, filter::Scope::Waiting].map(count)));
        }
        Some(match self.counted.get().1.into() {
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
                tasks.cards.retain(|_, card| is_kept(card.project));
                // An errand holds typing back for a moment, so there is none without need.
                has_lost_any.then(|| shared.later(|studio, _| studio.close_tabs_of_lost_tasks()));
            }
            TaskEvent::Changed(card) => drop(tasks.cards.insert(card.id, (**card).clone())),
            TaskEvent::Removed(id) => {
                tasks.cards.remove(id);
                shared.later(|studio, _| studio.close_tabs_of_lost_tasks());
            }
            TaskEvent::Logged(_) => return,
        }
        shared.mirror.tasks.revision += 1;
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
        is_first.then(|| tasks.cards.clear());
        tasks.cards.extend(items.into_iter().map(|card| (card.id, card)));
        tasks.revision += 1;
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
