//! From a reviewed task to its base branch: catch up, check again, land, and only then clean up.

use plenum_protocol::{
    Conflict, GitProblem, MergeOutcome, Problem, Resolution, TaskCheck, TaskColumn, TaskId, TaskLineKind, TaskReason,
    WorkStatus,
};
use plenum_store::StoredTask;
use plenum_tasks::{Merging, Worktree, checks};

use super::{arena, change, changes::Turn, leeway, log, log_problem, preview, proposals, review, worktrees};
use crate::{
    core::{Core, Handle},
    network::blocking,
};

/// Of a base that moves while the checks run.
const TRIES: u32 = 3;

pub async fn merge(
    handle: Handle,
    turn: Turn,
    resolutions: Vec<(String, Resolution)>,
    skips_checks: bool,
) -> Result<MergeOutcome, Problem> {
    let (id, worktree) = (turn.task.card.id, turn.worktree.clone().ok_or(GitProblem::NothingToMerge)?);
    let merge = Merge { handle: handle.clone(), task: turn.task.clone(), worktree, resolutions, skips_checks };
    handle.post(move |core| preview::stop(core, id));
    let mut outcome = merge.attempt().await;
    for _ in 1..TRIES {
        if matches!(outcome, Err(Problem::Git(GitProblem::BaseMoved { .. }))) {
            outcome = merge.attempt().await;
        }
    }
    match &outcome {
        Ok(MergeOutcome::Merged { commit, .. }) => {
            let line = format!("{commit:.10} → {}", merge.worktree.base);
            handle.post(move |core| log(core, id, TaskLineKind::Commit, None, &line));
            // Before the card is done, so that a merge that is asked for again after a kill still gets here.
            arena::crown(&handle, id).await?;
            // What cannot be removed is in the task's log, and in the list of worktrees.
            worktrees::finish(&handle, turn, None).await?.ok();
        }
        Err(Problem::Git(GitProblem::NothingToMerge)) => {}
        halted => {
            let problem = halted.clone().err();
            handle.call(move |core| halt(core, id, problem)).await?;
        }
    }
    outcome
}

fn halt(core: &mut Core, id: TaskId, problem: Option<Problem>) -> Result<(), Problem> {
    problem.iter().for_each(|problem| log_problem(core, id, None, problem));
    let halt = |StoredTask { card, .. }: &mut StoredTask| {
        // Elsewhere its own reason says how its work goes on.
        if card.column == TaskColumn::HumanReview {
            (card.reason, card.problem) = (Some(TaskReason::MergeHalted), problem.map(Box::new));
        }
        Ok(())
    };
    change(core, id, halt).map(drop)
}

pub async fn with_proposals(handle: &Handle, id: TaskId, mut found: Vec<Conflict>) -> Result<Vec<Conflict>, Problem> {
    handle.call(move |core| core.store.recall_proposals(id, &mut found).map(|()| found)).await
}

struct Merge {
    handle: Handle,
    task: StoredTask,
    worktree: Worktree,
    resolutions: Vec<(String, Resolution)>,
    skips_checks: bool,
}

impl Merge {
    async fn attempt(&self) -> Result<MergeOutcome, Problem> {
        let (card, worktree, resolutions) = (&self.task.card, self.worktree.clone(), self.resolutions.clone());
        let message = format!("Merge {}: {}", card.id, card.title);
        let commit = match blocking(move || worktree.take_up().and_then(|()| worktree.catch_up(&message, &resolutions)))
            .await?
        {
            Merging::Conflicts(found) => {
                let mut conflicts = with_proposals(&self.handle, card.id, found).await?;
                let is_open = |conflict: &&mut Conflict| self.resolutions.iter().all(|(id, _)| *id != conflict.id);
                let open = conflicts.iter_mut().filter(is_open).collect();
                proposals::ask(&self.handle, &self.task, &self.worktree, open).await?;
                return Ok(MergeOutcome::Conflicts(conflicts));
            }
            Merging::Ready(commit) if !self.skips_checks => self.check().await.map(|()| commit)?,
            Merging::Ready(commit) | Merging::Landed(commit) => commit,
        };
        let worktree = self.worktree.clone();
        blocking(move || {
            worktree.land(&commit)?;
            Ok(MergeOutcome::Merged { commit, rescue_ref: worktree.rescue_ref() })
        })
        .await
    }

    async fn check(&self) -> Result<(), Problem> {
        if self.task.detail.setup.checks.is_empty() {
            return Ok(());
        }
        let (id, results, worktree) = (self.task.card.id, self.run_checks().await, self.worktree.clone());
        blocking(move || worktree.reset()).await?;
        let results = results?;
        let failed = results.iter().find(|check| check.status == WorkStatus::Failed).map(|check| check.command.clone());
        let has_passed = failed.is_none();
        let keep = move |task: &mut StoredTask| {
            (task.detail.checks, task.card.checks_passed) = (results, Some(has_passed));
            Ok(())
        };
        self.handle.call(move |core| change(core, id, keep)).await?;
        failed.map_or(Ok(()), |command| Err(GitProblem::MergeCheckFailed { command }.into()))
    }

    async fn run_checks(&self) -> Result<Vec<TaskCheck>, Problem> {
        let (id, mut results) = (self.task.card.id, Vec::new());
        for command in &self.task.detail.setup.checks {
            let (task, own) = (self.task.clone(), command.clone());
            let leeway = self.handle.call(move |core| leeway(core, &task, &own)).await?;
            let outcome = checks::run(&self.worktree, leeway, command).await?;
            let (kind, check) = review::checked(command.clone(), outcome);
            let line = command.clone();
            self.handle.post(move |core| log(core, id, kind, None, &line));
            results.push(check);
        }
        Ok(results)
    }
}
