//! What becomes of a card when its run comes to rest.

use jiff::ZonedDateTime;
use plenum_protocol::{
    AcpProblem, AgentProblem, AssistantProblem, Problem, RunId, TaskColumn, TaskPhase, TaskProblem, TaskReason,
    WorkStatus, workflow::RunState,
};
use plenum_store::StoredTask;

use super::{change, limits, people, sitting};
use crate::{core::Core, saving};

/// A run that its own step has stopped waits for a person.
pub fn shown_state(core: &Core, run: RunId, state: RunState) -> RunState {
    let waits = core.tasks.working.get(&run).is_some_and(|working| working.halt.is_some());
    if waits && state == RunState::Stopped { RunState::Waiting } else { state }
}

/// A run has been let go of. It does nothing unless that is a task's.
pub fn rested(core: &mut Core, run: RunId, state: RunState, failure: Option<Problem>) {
    let Some(working) = core.tasks.working.remove(&run) else { return };
    if let Some(problem) = &failure {
        sitting::log_problem(core, working.task, None, problem);
    }
    let changed = change(core, working.task, |task| {
        let reason = match (working.halt, state, &failure) {
            (Some(reason), ..) => reason,
            (_, _, Some(problem)) => reason_for(task, problem),
            (_, RunState::Done, _) => TaskReason::ReadyForReview,
            (_, RunState::Waiting, _) => TaskReason::NeedsAnswer,
            (_, RunState::Stopped, _) if people::lacks_approval(task) => TaskReason::NeedsApproval,
            (_, RunState::Stopped, _) => TaskReason::TaskStopped,
            (_, RunState::Paused, _) => TaskReason::TaskPaused,
            _ => TaskReason::TaskInterrupted,
        };
        let limit = failure.as_ref().filter(|_| reason == TaskReason::UsageLimit);
        task.progress.next_try =
            limit.and_then(|limit| limits::next_try(limit, task.progress.tries_at_limit, &ZonedDateTime::now()));
        halt(task, reason, failure);
        Ok(())
    });
    saving::report(core, changed.map(drop));
}

/// Gives up the task's place.
pub fn halt(StoredTask { card, detail, progress }: &mut StoredTask, reason: TaskReason, problem: Option<Problem>) {
    if card.column == TaskColumn::Done {
        card.is_running = false;
        return;
    }
    if people::is_for_review(&reason) {
        (card.column, progress.is_handed_over) = (TaskColumn::HumanReview, true);
    } else if reason == TaskReason::NeedsApproval {
        card.column = TaskColumn::SpecReview;
    }
    (card.is_running, card.reason, card.problem, progress.grants_all) =
        (false, Some(reason), problem.map(Box::new), false);
    let subtasks = detail.plan.phases.iter_mut().flat_map(|phase| &mut phase.subtasks).map(|one| &mut one.status);
    let statuses = subtasks.chain(detail.checks.iter_mut().map(|check| &mut check.status));
    statuses.filter(|status| **status == WorkStatus::Running).for_each(|status| *status = WorkStatus::Pending);
}

fn reason_for(StoredTask { card, .. }: &StoredTask, problem: &Problem) -> TaskReason {
    use AgentProblem::{Acp, Busy, Refused, ServerError, UnknownHost, Unreachable};
    let names_limit =
        |text: &str| ["usage limit", "rate limit", "quota"].iter().any(|sign| text.to_lowercase().contains(sign));
    match (problem, &card.agent) {
        (Problem::Assistant(AssistantProblem::OutOfMoney { .. }), _) if sitting::is_spent(card) => {
            TaskReason::BudgetUsedUp
        }
        (Problem::Activity(_) | Problem::Agent(Busy { .. } | ServerError { status: 402 | 429, .. }), _) => {
            TaskReason::UsageLimit
        }
        (Problem::Agent(Acp(AcpProblem::ProgramFailed { message, .. })), _) if names_limit(message) => {
            TaskReason::UsageLimit
        }
        (Problem::Agent(Refused { .. } | UnknownHost { .. } | Unreachable { .. }), Some(agent)) => {
            TaskReason::AgentOffline { agent: agent.clone() }
        }
        (Problem::Task(TaskProblem::UnusableReply { .. }), _) if card.phase == Some(TaskPhase::Plan) => {
            TaskReason::PlanUnreadable
        }
        _ => TaskReason::StepFailed,
    }
}
