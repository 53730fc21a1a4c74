//! Looking after worktrees: their sizes, their repair and their removal.

use std::path::{Path, PathBuf};

use plenum_protocol::{GitProblem, Problem, Remedy, TaskColumn, TaskId, TaskProblem, TaskReason, WorktreeUsage};
use plenum_store::StoredTask;
use plenum_tasks::{Repository, Worktrees};

use super::{
    change,
    changes::{Turn, check_no_turn},
    check_idle, log_problem, preview, queue,
};
use crate::{
    core::{Core, Handle},
    network::blocking,
};

/// A worktree's name starts with its task's number.
fn owner_of(core: &Core, folder: &Path) -> Result<Option<StoredTask>, Problem> {
    let number = folder.file_name().and_then(|name| name.to_str()?.split('-').next()?.parse().ok());
    let is_owner = |task: &StoredTask| task.detail.worktree.as_ref().is_some_and(|own| Path::new(&own.path) == folder);
    match number.map(|number| core.store.task(TaskId(number))).transpose() {
        Err(Problem::Task(TaskProblem::NoSuchTask { .. })) => Ok(None),
        found => Ok(found?.filter(is_owner)),
    }
}

fn usage(core: &Core, folder: PathBuf, project: PathBuf, bytes: u64) -> Result<WorktreeUsage, Problem> {
    let card = owner_of(core, &folder)?.map(|task| task.card);
    let is_in_use = card.as_ref().is_some_and(|card| {
        card.is_running
            || queue::is_in_line(card)
            || core.previews.runs(card.id)
            || check_no_turn(core, card.id).is_err()
    });
    let (task, is_stale) =
        (card.as_ref().map(|card| card.id), card.as_ref().is_none_or(|card| card.column == TaskColumn::Done));
    let title = card.map_or_else(|| folder.file_name().unwrap_or_default().display().to_string(), |card| card.title);
    Ok(WorktreeUsage { folder, project, task, title, bytes, is_in_use, is_stale })
}

pub async fn list(handle: Handle, worktrees: Worktrees) -> Result<Vec<WorktreeUsage>, Problem> {
    let measure = |(folder, project): (PathBuf, PathBuf)| (plenum_tasks::size_of_folder(&folder), folder, project);
    let mut measured = blocking(move || Ok(Vec::from_iter(worktrees.all().into_iter().map(measure)))).await?;
    measured.sort();
    let largest_first = measured.into_iter().rev();
    handle
        .call(|core| largest_first.map(|(bytes, folder, project)| usage(core, folder, project, bytes)).collect())
        .await
}

pub fn clean_up(core: &Core, folder: &Path) -> Result<impl Future<Output = Result<(), Problem>> + use<>, Problem> {
    let found = Worktrees::beside(core.store.folder()).of_folder(folder);
    let unowned = found.ok_or_else(|| GitProblem::WorktreeMissing { path: folder.display().to_string() })?;
    let usage = usage(core, unowned.folder.clone(), unowned.project.clone(), 0)?;
    if usage.is_in_use {
        return Err(GitProblem::WorktreeInUse.into());
    }
    let (handle, turn) = (core.handle.clone(), usage.task.map(|id| Turn::take(core, id)).transpose()?);
    Ok(async move {
        match turn {
            Some(turn) if usage.is_stale => remove(&handle, turn).await,
            turn => {
                let worktree = turn.as_ref().and_then(|turn| turn.worktree.clone()).unwrap_or(unowned);
                blocking(move || worktree.clean_up()).await
            }
        }
    })
}

pub async fn discard(handle: Handle, turn: Turn) -> Result<(), Problem> {
    finish(&handle, turn, Some(TaskReason::Discarded)).await?
}

/// Moves the card to Done, and then gives how the removal of its worktree went.
pub async fn finish(handle: &Handle, turn: Turn, reason: Option<TaskReason>) -> Result<Result<(), Problem>, Problem> {
    let id = turn.task.card.id;
    let finish = |task: &mut StoredTask| {
        check_idle(task)?;
        (task.card.column, task.card.reason, task.card.problem) = (TaskColumn::Done, reason, None);
        Ok(())
    };
    handle.call(move |core| change(core, id, finish).map(|_| preview::stop(core, id))).await?;
    let removed = remove(handle, turn).await;
    if let Err(problem) = removed.clone() {
        handle.post(move |core| log_problem(core, id, None, &problem));
    }
    Ok(removed)
}

async fn remove(handle: &Handle, turn: Turn) -> Result<(), Problem> {
    let (id, Some(worktree)) = (turn.task.card.id, turn.worktree.clone()) else { return Ok(()) };
    blocking(move || worktree.discard()).await?;
    let forget = |task: &mut StoredTask| {
        task.detail.worktree = None;
        Ok(())
    };
    handle.call(move |core| change(core, id, forget).map(drop)).await
}

pub async fn repair(handle: Handle, turn: Turn, remedy: Remedy) -> Result<(), Problem> {
    let (id, project, worktree) = (turn.task.card.id, turn.task.card.project, turn.worktree.clone());
    let project = handle.call(move |core| super::project(core, project)).await?.path;
    let base = blocking(move || match (remedy, worktree) {
        (Remedy::Base(base), _) => Repository::open(project.as_ref())?.base_commit(&base).map(|_| Some(base)),
        (Remedy::Restore, Some(worktree)) => worktree.restore().map(|()| None),
        (Remedy::Adopt, Some(worktree)) => worktree.adopt().map(|()| None),
        (_, None) => Err(TaskProblem::NothingToReview { task: id.0 }.into()),
    })
    .await?;
    let note = |StoredTask { card, detail, .. }: &mut StoredTask| {
        if let Some(base) = base {
            detail.worktree.iter_mut().for_each(|own| own.base.clone_from(&base));
            detail.setup.base = base;
        }
        if card.problem.take_if(|problem| matches!(**problem, Problem::Git(_))).is_some() {
            let was_merging = card.reason == Some(TaskReason::MergeHalted);
            card.reason = Some(if was_merging { TaskReason::ReadyForReview } else { TaskReason::TaskPaused });
        }
        Ok(())
    };
    handle.call(move |core| change(core, id, note).map(drop)).await
}
