//! Cron triggers. Only a process that stays, such as the studio, fires them, and it sleeps from one time to the next.

use jiff::Timestamp;
use plenum_platform::alarm::Alarm;
use plenum_protocol::{Problem, ScheduledTrigger, WorkflowEvent};
use plenum_store::StoredTrigger;
use plenum_workflow::{Schedule, Setup};

use super::{library, running, schedules};
use crate::{core::Core, saving};

/// How long a time that could not be claimed waits for the next try.
const RETRY: jiff::SignedDuration = jiff::SignedDuration::from_secs(15);
/// A clock that goes back by less repeats no time. One that goes back by more was wrong before.
const LONGEST_SETBACK: jiff::SignedDuration = jiff::SignedDuration::from_hours(3);

#[derive(Default)]
pub struct State {
    is_firing: bool,
    alarm: Option<(Timestamp, Alarm)>,
    pub schedules: schedules::State,
}

/// One that waits for messages has no next time, nor has one whose schedule cannot be read.
pub fn scheduled(core: &Core) -> Result<Vec<ScheduledTrigger>, Problem> {
    let now = Timestamp::now();
    let describe = |stored: StoredTrigger| ScheduledTrigger {
        next_at: Schedule::new(&stored.trigger).ok().and_then(|times| times.times_after(now).next()),
        workflow: stored.workflow,
        name: stored.name,
        trigger: stored.trigger,
        last_fired_at: stored.fired_at,
    };
    let mut all: Vec<_> = core.store.triggers()?.into_iter().map(describe).collect();
    all.sort_by_key(|scheduled| scheduled.next_at.unwrap_or(Timestamp::MAX));
    Ok(all)
}

pub fn take_on(core: &mut Core) {
    core.triggers.is_firing = true;
    look_again(core);
}

pub fn look_again(core: &mut Core) {
    if core.triggers.is_firing && core.workflow_runs.joined.is_some() {
        schedules::sync_soon(core);
    }
    if core.triggers.is_firing {
        let fired = fire_those_due(core);
        saving::report(core, fired);
    }
}

fn fire_those_due(core: &mut Core) -> Result<(), Problem> {
    let now = Timestamp::now();
    let next = claim_and_start(core, now);
    let wake_at = next.clone().unwrap_or_else(|_| now.checked_add(RETRY).ok());
    if wake_at != core.triggers.alarm.as_ref().map(|(time, _)| *time) {
        let handle = core.handle.clone();
        let ring = move || {
            handle.post(|core| {
                core.triggers.alarm = None;
                look_again(core);
            });
        };
        core.triggers.alarm = wake_at.and_then(|time| Some((time, Alarm::at(time.try_into().ok()?, ring))));
    }
    next.map(drop)
}

/// Returns the next time of any trigger. A time is claimed before its run starts, so that none fires twice.
fn claim_and_start(core: &mut Core, now: Timestamp) -> Result<Option<Timestamp>, Problem> {
    let mut next_times = Vec::new();
    for stored in
        core.store.triggers()?.into_iter().filter(|stored| !stored.is_on_cluster && stored.trigger.channel.is_none())
    {
        let Ok(schedule) = Schedule::new(&stored.trigger) else { continue };
        if stored.settled_at.duration_since(now) > LONGEST_SETBACK {
            core.store.rewind_trigger(&stored, now)?;
        }
        next_times.extend(schedule.times_after(now).next());
        if let Some(time) = schedule.due(stored.settled_at, now)
            && !setup_of(core, &stored).is_ok_and(|setup| running::submitted::is_for_cluster(core, &setup))
            && core.store.claim_trigger(&stored, time)?
            && let Err(problem) = start(core, &stored, time)
        {
            core.clients.emit(WorkflowEvent::TriggerFailed { id: stored.workflow, problem });
        }
    }
    Ok(next_times.into_iter().min())
}

pub fn setup_of(core: &mut Core, stored: &StoredTrigger) -> Result<Setup, Problem> {
    let workflow = *core.store.workflow(stored.workflow, None)?.workflow;
    let library = library::trusted_library(core, Some(stored.workflow), &workflow)?;
    Ok(Setup::new(workflow, library, stored.trigger.input.clone()))
}

pub fn start(core: &mut Core, stored: &StoredTrigger, time: Timestamp) -> Result<(), Problem> {
    let setup = setup_of(core, stored)?;
    let origin = running::Origin { workflow: Some(stored.workflow), triggered_for: Some(time) };
    running::start(core, setup, origin).map(drop)
}
