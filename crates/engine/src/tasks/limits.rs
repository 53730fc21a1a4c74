//! Taking a task up again once the usage limit that halted it may have been lifted.

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use plenum_protocol::{ActivityProblem, AgentProblem, Problem, TaskColumn, TaskReason};
use plenum_store::StoredTask;

use super::queue;
use crate::{
    activity,
    core::{Core, Timer},
};

/// In a row, with no step finished between them. With waits that double, they span some 32 hours.
const MAX_TRIES: u8 = 7;
const FIRST_WAIT: Duration = Duration::from_mins(15);
const LEAST_WAIT: Duration = Duration::from_mins(1);

/// `None` once only a person may take it up.
pub fn next_try(problem: &Problem, tries: u8, now: &ZonedDateTime) -> Option<Timestamp> {
    let wait = match problem {
        _ if tries >= MAX_TRIES => return None,
        Problem::Activity(_) => return Some(activity::day_of(now).ok()?.end),
        Problem::Agent(AgentProblem::Busy { seconds, .. }) => Duration::from_secs(*seconds).max(LEAST_WAIT),
        _ => FIRST_WAIT * (1 << tries),
    };
    now.timestamp().checked_add(wait).ok()
}

fn is_raised(problem: Option<&Problem>, daily_limit: Option<f64>) -> bool {
    use ActivityProblem::{LimitReached, PromptOverLimit};
    matches!(problem, Some(Problem::Activity(LimitReached { limit_dollars } | PromptOverLimit { limit_dollars }))
        if daily_limit.is_none_or(|limit| limit > *limit_dollars))
}

/// Queues those whose time has come, and sets the timer for the rest.
pub fn queue_those_due(core: &mut Core) -> Result<(), Problem> {
    let begun = [core.store.tasks_in(TaskColumn::InProgress)?, core.store.tasks_in(TaskColumn::AiReview)?].concat();
    for card in begun.iter().filter(|card| card.reason == Some(TaskReason::UsageLimit) && !card.is_archived) {
        let progress = core.store.task(card.id)?.progress;
        let Some(due) = progress.next_try else { continue };
        let wait = Duration::try_from(Timestamp::now().duration_until(due)).unwrap_or_default();
        if !wait.is_zero() && !is_raised(card.problem.as_deref(), activity::limit(&core.store)?) {
            core.timers.set(Timer::Tasks, wait.min(activity::LONGEST_TIMER));
            continue;
        }
        let count = |task: &mut StoredTask| {
            task.progress.tries_at_limit = progress.tries_at_limit + 1;
            // A person or another process may have come first.
            if task.card.reason == card.reason { Ok(()) } else { Err(Problem::Ended) }
        };
        if let Err(problem) = queue::enqueue_with(core, card.id, &count) {
            tracing::debug!(task = %card.id, %problem, "a task was not taken up after its limit");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn waits_double_and_end_unless_the_limit_names_its_time() {
        let now = "2027-03-02T22:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::UTC);
        let minutes = |problem: Problem, tries| {
            next_try(&problem, tries, &now).map(|due| now.timestamp().duration_until(due).as_mins())
        };
        let refused = || AgentProblem::ServerError { url: String::new(), status: 429, message: String::new() }.into();
        assert_eq!([0, 1, 6, 7].map(|tries| minutes(refused(), tries)), [Some(15), Some(30), Some(960), None]);
        let busy = |seconds| AgentProblem::Busy { url: String::new(), seconds, message: String::new() }.into();
        assert_eq!([0, 3600, u64::MAX].map(|seconds| minutes(busy(seconds), 0)), [Some(1), Some(60), None]);
        assert_eq!(minutes(ActivityProblem::LimitReached { limit_dollars: 1.0 }.into(), 0), Some(120));
    }
}
