//! Takes this process's runs further: each entry is stored, and only then are its effects carried out.

use std::{
    collections::{HashMap, HashSet},
    mem,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use plenum_protocol::{
    CallContext, MessageId, Problem, RunEvent, RunId, WorkflowEvent, WorkflowRun,
    workflow::{RunState, StepId},
};
use plenum_store::StoredRun;
use plenum_workflow::{Effect, Entry, Event, Task};

use super::{
    following::{self, Replay},
    lent, questions,
    submitted::{self, Outbox},
    tasks,
};
use crate::{
    core::{Core, Timer, Timers},
    decide, saving,
};

/// How long a run that needs nothing from outside keeps the thread, and so how much of it one transaction holds.
const TURN: Duration = Duration::from_millis(10);
const SHOW_INTERVAL: Duration = Duration::from_millis(50);
const RETRY_SAVING: Duration = Duration::from_secs(2);
/// Timers stand still while the machine sleeps, so the clock is looked at this often while a run has a deadline.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);

/// A run's own time. It follows the clock forward, as over a suspend, and keeps its pace when that is set back.
struct Clock {
    at: Timestamp,
    read: Instant,
}

impl Clock {
    fn at(at: Timestamp) -> Self {
        Self { at, read: Instant::now() }
    }

    fn now(&self) -> Timestamp {
        self.at.checked_add(self.read.elapsed()).unwrap_or(self.at).max(Timestamp::now())
    }
}

pub struct Live {
    pub stored: StoredRun,
    pub replay: Replay,
    pub context: CallContext,
    /// For a run that a cluster drives.
    pub outbox: Option<Outbox>,
    /// Dropping one cancels it.
    pub tasks: HashMap<StepId, tasks::Underway>,
    pub questions: HashMap<StepId, plenum_protocol::InboxId>,
    /// They wait for `unsaved` to be stored.
    pub effects: Vec<Effect>,
    unsaved: Vec<Entry>,
    clock: Clock,
    /// By its own clock.
    wake: Option<Timestamp>,
    is_queued: bool,
    /// Why `unsaved` could not be stored.
    pub stuck_on: Option<Problem>,
}

impl Live {
    pub fn new(stored: StoredRun, replay: Replay, caller: Option<CallContext>) -> Self {
        let mut context = caller.unwrap_or_else(|| decide::outermost(stored.run.id));
        (context.run, context.answer) = (stored.run.id, None);
        Self {
            outbox: stored.address.as_ref().map(|_| Outbox::default()),
            stored,
            replay,
            context,
            tasks: HashMap::new(),
            questions: HashMap::new(),
            effects: Vec::new(),
            unsaved: Vec::new(),
            clock: Clock::at(Timestamp::now()),
            wake: None,
            is_queued: false,
            stuck_on: None,
        }
    }

    pub fn opened(&self) -> WorkflowRun {
        self.replay.opened(&self.stored)
    }

    pub fn apply(&mut self, event: Event) {
        if let Some(outbox) = &mut self.outbox {
            return outbox.add(event, self.replay.machine.state());
        }
        self.clock = Clock::at(self.clock.now());
        self.enter(Entry { at: self.clock.at, event });
    }

    pub fn enter(&mut self, entry: Entry) {
        if let Event::Finished { step, .. } = entry.event {
            self.effects.push(Effect::Cancel(step));
        }
        if let Some(outbox) = &mut self.outbox {
            outbox.tick_off(&entry.event);
        }
        self.unsaved.push(entry.clone());
        self.effects.extend(self.replay.machine.apply(entry));
        self.stored.dollars = self.replay.machine.dollars();
    }

    pub fn entries(&self) -> usize {
        self.replay.entries + self.unsaved.len()
    }

    fn state(&self) -> RunState {
        match self.replay.machine.state() {
            state if state == RunState::Done || self.outbox.as_ref().is_none_or(Outbox::is_empty) => state,
            _ => RunState::Running,
        }
    }

    /// A cluster keeps its own timers.
    fn next_wake(&self) -> Option<Timestamp> {
        self.replay.machine.next_wake().filter(|_| self.outbox.is_none())
    }

    fn is_due(&self) -> bool {
        self.next_wake().is_some_and(|wake| wake <= self.clock.now())
    }
}

/// Returns whether this process drives the run.
pub fn feed(core: &mut Core, id: RunId, event: Event) -> bool {
    let Some(live) = core.workflow_runs.live.get_mut(&id) else { return false };
    live.apply(event);
    advance(core, id);
    true
}

/// After the jobs that are queued already.
pub fn advance_soon(core: &mut Core, id: RunId) {
    if core.workflow_runs.live.get_mut(&id).is_some_and(|live| !mem::replace(&mut live.is_queued, true)) {
        core.handle.post(move |core| {
            core.workflow_runs.live.get_mut(&id).into_iter().for_each(|live| live.is_queued = false);
            advance(core, id);
        });
    }
}

pub fn advance(core: &mut Core, id: RunId) {
    let Some(mut live) = core.workflow_runs.live.remove(&id) else { return };
    let outcome = take_turn(core, &mut live).and_then(|()| {
        let (state, wake) = (live.state(), live.next_wake());
        let rests = state != RunState::Running && live.unsaved.is_empty() && !live.is_due();
        rests.then(|| release(core, live.stored.clone(), state, wake)).transpose()
    });
    live.stuck_on = outcome.as_ref().err().cloned();
    live.wake = match outcome {
        Ok(Some(ended)) => return rest(core, live, ended),
        Ok(None) => live.next_wake(),
        Err(problem) => {
            saving::report(core, Err(problem));
            live.clock.now().checked_add(RETRY_SAVING).ok()
        }
    };
    let goes_on = live.stuck_on.is_none() && (live.is_due() || !live.unsaved.is_empty());
    live.wake.into_iter().filter(|_| !goes_on).for_each(|wake| sleep(&mut core.timers, live.clock.now(), wake));
    live.outbox.iter().for_each(|outbox| submitted::send_soon(core, id, outbox));
    core.workflow_runs.live.insert(id, live);
    if core.workflow_runs.unshown.insert(id) {
        core.timers.set(Timer::WorkflowRuns, SHOW_INTERVAL);
    }
    if goes_on {
        advance_soon(core, id);
    }
}

fn take_turn(core: &mut Core, live: &mut Live) -> Result<(), Problem> {
    let began = Instant::now();
    loop {
        while live.stuck_on.is_none() && live.effects.is_empty() && live.is_due() && began.elapsed() < TURN {
            live.apply(Event::Tick);
        }
        if live.unsaved.is_empty() {
            return Ok(());
        }
        save(core, live)?;
        let effects = mem::take(&mut live.effects);
        let cancelled: HashSet<_> = effects
            .iter()
            .filter_map(|effect| if let Effect::Cancel(step) = effect { Some(*step) } else { None })
            .collect();
        for effect in effects {
            match effect {
                Effect::Cancel(step) => {
                    cancel(core, live, step);
                    questions::withdraw(core, live, step);
                }
                Effect::Perform { step, .. } if cancelled.contains(&step) => {}
                Effect::Perform { step, task, .. } => match *task {
                    Task::Ask(question) => questions::ask(core, live, step, question),
                    _ if live.outbox.is_some() => {}
                    _ => launch(core, live, step),
                },
            }
        }
        if began.elapsed() >= TURN {
            return Ok(());
        }
    }
}

fn launch(core: &mut Core, live: &mut Live, step: StepId) {
    let Some(order) = live.replay.machine.order(step) else { return };
    let (run, folder) = (live.stored.run.id, live.stored.run.working_folder.clone().into());
    let tell = move |core: &mut Core, event| {
        feed(core, run, event);
    };
    live.tasks.insert(step, tasks::launch(core, order, live.context.clone(), MessageId::generate(), folder, tell));
}

/// What it had used by then goes into the run's cost.
fn cancel(core: &mut Core, live: &mut Live, step: StepId) {
    if let Some(dollars) = live.tasks.remove(&step).and_then(|task| task.cancel(core)) {
        live.apply(Event::Spent { step, dollars });
    }
}

fn save(core: &mut Core, live: &mut Live) -> Result<(), Problem> {
    // Were these entries lost with the power, nothing would say that the command may have run.
    let is_risky = |effect: &Effect| matches!(effect, Effect::Perform { task, .. } if task.changes_the_world());
    let (id, known) = (live.stored.run.id, live.replay.entries);
    // Nor does a cluster send them again.
    let must_last = live.outbox.is_some() || live.effects.iter().any(is_risky);
    core.store.add_workflow_entries(id, known, &live.unsaved, must_last)?;
    live.replay.entries += mem::take(&mut live.unsaved).len();
    Ok(())
}

pub fn release(
    core: &mut Core,
    mut stored: StoredRun,
    state: RunState,
    wake: Option<Timestamp>,
) -> Result<RunEvent, Problem> {
    let state = crate::tasks::shown_state(core, stored.run.id, state);
    (stored.state, stored.wake_at) = (state, wake.filter(|_| state == RunState::Waiting));
    (stored.run.status, stored.run.ended_at) = (state.status(), Some(Timestamp::now()));
    let ended = core.store.release_workflow_run(&stored)?;
    stored.wake_at.into_iter().for_each(|wake| wake_at(core, stored.run.id, wake));
    Ok(ended)
}

fn rest(core: &mut Core, live: Live, ended: RunEvent) {
    let id = ended.run;
    core.workflow_runs.unshown.remove(&id);
    core.workflow_runs.following.watch(id);
    // Whoever answered just before the release found the run taken, and left the answer to this process.
    if questions::has_answer(core, &live) {
        core.clients.emit(ended);
        let taken = super::take_up(core, id, [Event::Recovered]);
        return saving::report(core, taken.map(drop));
    }
    let view = live.replay.machine.view();
    let (state, failure) = (view.state, view.failure.clone().map(|failure| failure.problem));
    core.clients.emit(WorkflowEvent::RunChanged { run: id, view: view.into() });
    core.clients.emit(ended);
    crate::tasks::rested(core, id, state, failure);
}

pub fn wake_at(core: &mut Core, id: RunId, wake: Timestamp) {
    core.workflow_runs.wakes.insert((wake, id));
    sleep(&mut core.timers, Timestamp::now(), wake);
}

fn sleep(timers: &mut Timers, now: Timestamp, wake: Timestamp) {
    let wait = Duration::try_from(now.duration_until(wake)).unwrap_or_default();
    timers.set(Timer::WorkflowRuns, wait.min(LONGEST_SLEEP));
}

pub fn tick(core: &mut Core) {
    let now = Timestamp::now();
    while let Some(&(_, id)) = core.workflow_runs.wakes.first().filter(|(wake, _)| *wake <= now) {
        core.workflow_runs.wakes.pop_first();
        if core.workflow_runs.live.contains_key(&id) {
            advance_soon(core, id);
        } else {
            let woken = following::end_wait(core, id, now);
            saving::report(core, woken);
        }
    }
    if let Some(&(wake, _)) = core.workflow_runs.wakes.first() {
        sleep(&mut core.timers, now, wake);
    }
    let mut due = Vec::new();
    for (id, live) in &mut core.workflow_runs.live {
        let now = live.clock.now();
        due.extend(live.wake.take_if(|wake| *wake <= now).map(|_| *id));
        live.wake.into_iter().for_each(|wake| sleep(&mut core.timers, now, wake));
    }
    due.into_iter().for_each(|id| advance_soon(core, id));
    for id in mem::take(&mut core.workflow_runs.unshown) {
        // What is not stored yet could still be lost.
        if let Some(live) = core.workflow_runs.live.get(&id).filter(|live| live.stuck_on.is_none()) {
            core.clients.emit(WorkflowEvent::RunChanged { run: id, view: live.opened().view });
        }
    }
}

/// Leaves this process's runs as interrupted, for another to take up.
pub fn end(core: &mut Core) -> Result<(), Problem> {
    lent::end(core);
    let leave = |core: &mut Core, mut live: Live| {
        for step in Vec::from_iter(live.tasks.keys().copied()) {
            cancel(core, &mut live, step);
        }
        if !live.unsaved.is_empty() {
            save(core, &mut live)?;
        }
        let id = live.stored.run.id;
        let left = release(core, live.stored, RunState::Interrupted, None).map(|ended| core.clients.emit(ended));
        crate::tasks::rested(core, id, RunState::Interrupted, None);
        left
    };
    let left: Vec<_> = mem::take(&mut core.workflow_runs.live).into_values().map(|live| leave(core, live)).collect();
    left.into_iter().collect()
}
