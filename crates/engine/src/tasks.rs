//! The task board. A task's pipeline is a workflow's run, which a process drives only while the task holds a place.
//!
//! Other modules add a card with [`add_to`], change one with [`change`], and are told of changes in [`changed`].

mod arena;
mod board;
mod briefs;
pub mod changes;
mod limits;
mod merging;
mod people;
mod plan;
mod preview;
mod proposals;
mod queue;
mod resting;
mod review;
mod sitting;
mod steps;
mod tampering;
mod worktrees;

use std::fs;

use plenum_protocol::{
    Problem, ProjectId, Task, TaskCommand, TaskEvent, TaskId, TaskProblem, TaskProject, workflow::RunState,
};
use plenum_store::StoredTask;
use plenum_tasks::Worktree;

use crate::{
    core::{Core, Response, later, now},
    saving,
};
pub use board::add_to;
pub use people::{answer_in_advance, deliver, show_waiting};
pub use preview::Previews;
pub use queue::{State, attend, look_around, may_drive, stop_run};
pub use resting::{rested, shown_state};
pub use review::leeway;
use sitting::log;
pub use sitting::{Sitting, log_problem};

pub fn serve(core: &mut Core, command: TaskCommand) -> Result<Response, Problem> {
    queue::recover(core)?;
    let id = match command {
        TaskCommand::Board => return now(core.store.task_board()?),
        TaskCommand::SetQueue { at_once, is_paused } => {
            queue::set(core, at_once, is_paused)?;
            return now(core.store.task_board()?);
        }
        TaskCommand::SaveProject { path, name, defaults } => {
            return later(board::save_project(core.handle.clone(), path, name, defaults));
        }
        TaskCommand::RemoveProject { id } => {
            board::remove_project(core, id)?;
            return now(core.store.task_board()?);
        }
        TaskCommand::List { after } => return now(core.store.task_cards(after.as_deref())?),
        TaskCommand::Log { id, after } => return now(core.store.task(id).and(core.store.task_lines(id, after))?),
        TaskCommand::Add(draft) => return later(board::add(core.handle.clone(), *draft)),
        TaskCommand::Remove { id } => return now(board::remove(core, id)?),
        TaskCommand::Show { id } => id,
        TaskCommand::Edit { id, draft } => board::edit(core, id, *draft).map(|()| id)?,
        TaskCommand::Move { id, column, before } => board::shift(core, id, column, before).map(|()| id)?,
        TaskCommand::Archive { id, is_archived } => board::archive(core, id, is_archived).map(|()| id)?,
        TaskCommand::Run { id, grants_all } => queue::run(core, id, grants_all).map(|()| id)?,
        TaskCommand::Pause { id } => queue::pause(core, id).map(|()| id)?,
        TaskCommand::Stop { id } => queue::stop(core, id).map(|()| id)?,
        TaskCommand::Restart { id, from } => people::restart(core, id, from).map(|()| id)?,
        TaskCommand::SaveSpec { id, spec } => people::save_spec(core, id, &spec).map(|()| id)?,
        TaskCommand::Approve { id, seen } => people::approve(core, id, seen.as_deref()).map(|()| id)?,
        TaskCommand::SetComments { id, comments } => people::set_comments(core, id, comments).map(|()| id)?,
        TaskCommand::RequestChanges { id, text } => people::request_changes(core, id, text).map(|()| id)?,
    };
    now(Task::from(core.store.task(id)?))
}

/// In one transaction, of which clients and other processes are told. A task is merged or discarded by moving its card
/// to the column Done, which ends its run and frees those that depend on it.
pub fn change(
    core: &mut Core,
    id: TaskId,
    edit: impl FnOnce(&mut StoredTask) -> Result<(), Problem>,
) -> Result<StoredTask, Problem> {
    let (before, task) = core.store.change_task(id, Box::new(edit))?;
    if before != task {
        changed(core, &before, &task);
    }
    Ok(task)
}

/// Runs once for each change, in the process that made it.
fn changed(core: &mut Core, before: &StoredTask, task: &StoredTask) {
    core.clients.emit(TaskEvent::Changed(Box::new(task.card.clone())));
    crate::trackers::status::follow(core, &task.card);
    if before.detail.plan != task.detail.plan {
        plan::write_file(core, task);
    }
    let mut followed = people::update_inbox(core, before, task);
    if before.card.column != task.card.column && check_unfinished(task).is_err() {
        followed = followed.and(queue::close_run(core, task.card.run, RunState::Done));
    }
    if (before.card.is_running, &before.card.reason) != (task.card.is_running, &task.card.reason) {
        queue::advance_soon(core);
    }
    saving::report(core, followed);
}

/// Another process has changed it.
pub fn announce(core: &mut Core, id: TaskId) -> Result<(), Problem> {
    let event = core.store.task_card(id)?.map_or(TaskEvent::Removed(id), |card| TaskEvent::Changed(Box::new(card)));
    core.clients.emit(event);
    Ok(())
}

pub fn announce_board(core: &mut Core) -> Result<(), Problem> {
    core.clients.emit(TaskEvent::Board(core.store.task_board()?));
    Ok(())
}

pub fn project(core: &Core, id: ProjectId) -> Result<TaskProject, Problem> {
    let mut projects = core.store.task_board()?.projects.into_iter();
    projects.find(|project| project.id == id).ok_or_else(|| Problem::not_found(id))
}

/// `None` until it has started.
pub fn worktree_of(core: &Core, task: &StoredTask) -> Result<Option<Worktree>, Problem> {
    let Some(own) = &task.detail.worktree else { return Ok(None) };
    let (project, branch) = (project(core, task.card.project)?.path.into(), task.detail.branch.clone());
    Ok(Some(Worktree { project, folder: own.path.clone().into(), branch, base: own.base.clone() }))
}

/// That of the task which this process runs `run` for.
pub fn worktree_of_run(core: &Core, run: plenum_protocol::RunId) -> Result<Option<Worktree>, Problem> {
    core.tasks.working.get(&run).map_or(Ok(None), |working| worktree_of(core, &core.store.task(working.task)?))
}

pub fn check_unfinished(task: &StoredTask) -> Result<(), Problem> {
    let is_finished = task.card.column == plenum_protocol::TaskColumn::Done;
    if is_finished { Err(TaskProblem::TaskFinished { task: task.card.id.0 }.into()) } else { Ok(()) }
}

/// It is neither at work nor finished.
pub fn check_idle(task: &StoredTask) -> Result<(), Problem> {
    if task.card.is_running {
        Err(TaskProblem::TaskAtWork { task: task.card.id.0 }.into())
    } else {
        check_unfinished(task)
    }
}

/// Holds the task's `implementation_plan.json`.
fn folder_of(core: &Core, id: TaskId) -> std::path::PathBuf {
    core.store.folder().join("tasks").join(id.to_string())
}

fn remove_folder(core: &Core, id: TaskId) {
    // Most tasks have none.
    fs::remove_dir_all(folder_of(core, id)).ok();
}
