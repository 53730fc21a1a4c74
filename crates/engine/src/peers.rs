//! Other processes in the same data folder: their changes, their requests to stop, and their deaths.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use plenum_platform::signal::Listener;
use plenum_protocol::{ConversationEvent, Problem, RunId};
use plenum_store::Change;

use crate::{
    connections,
    core::{Core, Timer},
    runs, saving, settings,
    workflows::running,
};

/// A command that is over by then never pays for a watcher. Changes made meanwhile are caught up with.
const LISTEN_AFTER: Duration = Duration::from_millis(250);

/// How often to look where the system has no watcher to give, such as past its limit on them.
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Peers {
    listener: Option<Listener>,
    /// The last sequence number passed on, for each run of another process.
    passed_on: HashMap<RunId, u64>,
    /// The processes whose end is being waited for.
    awaited: HashSet<String>,
}

pub fn start(core: &mut Core) {
    core.timers.set(Timer::ListenToPeers, LISTEN_AFTER);
    crate::skills::recover(core.store.folder());
    if let Some(problem) = core.store.read_only_cause().cloned() {
        // The retry that finds the folder writable catches up with the rest.
        return saving::report(core, Err(problem));
    }
    let interrupted = core.store.interrupt_orphans();
    let recovered = interrupted.and_then(|_| crate::inbox::reopen_undelivered(core));
    saving::report(core, recovered);
}

pub fn listen(core: &mut Core) {
    let (handle, queued) = (core.handle.clone(), Arc::new(AtomicBool::new(false)));
    let on_signal = move || {
        if !queued.swap(true, Ordering::AcqRel) {
            let queued = queued.clone();
            handle.post(move |core| {
                queued.store(false, Ordering::Release);
                catch_up_or_report(core);
            });
        }
    };
    match core.store.listen(on_signal) {
        Ok(listener) => core.peers.listener = Some(listener),
        Err(_) => core.timers.set(Timer::ListenToPeers, UNWATCHED_INTERVAL),
    }
    catch_up_or_report(core);
}

fn catch_up_or_report(core: &mut Core) {
    let caught_up = catch_up(core);
    saving::report(core, caught_up);
}

pub fn catch_up(core: &mut Core) -> Result<(), Problem> {
    // One change that cannot be read does not hold back the rest.
    let announced: Vec<_> = core.store.changes_by_others()?.into_iter().map(|change| announce(core, change)).collect();
    for run in core.store.interrupt_orphans()? {
        pass_on(core, run)?;
        crate::evaluation::announce(core, run)?;
    }
    crate::inbox::reopen_undelivered(core)?;
    crate::tasks::look_around(core);
    for (_, process) in core.store.running_elsewhere()? {
        if core.peers.awaited.insert(process.clone()) {
            await_end(core, process);
        }
    }
    announced.into_iter().collect()
}

fn await_end(core: &Core, process: String) {
    let handle = core.handle.clone();
    core.store.presence().when_ended(&process.clone(), move |waited| {
        // After a failed wait the process stays listed, or it would be waited for over and over.
        if waited.is_ok() {
            handle.post(move |core| {
                core.peers.awaited.remove(&process);
                catch_up_or_report(core);
            });
        }
    });
}

/// Tells clients of a change, whichever process made it.
pub fn announce(core: &mut Core, change: Change) -> Result<(), Problem> {
    match change {
        Change::Connections => connections::announce(core)?,
        Change::Settings(section) => settings::announce(core, section)?,
        Change::Conversation(id) => match core.store.outline(id)? {
            Some(outline) => core.clients.emit(ConversationEvent::Outlined(outline)),
            None => {
                runs::stop_conversation(core, id);
                core.clients.emit(ConversationEvent::Deleted(id));
            }
        },
        Change::Keys => crate::keys::announce(core)?,
        Change::Channels => crate::channels::announce(core)?,
        Change::Models => crate::models::announce(core)?,
        Change::Spending => crate::activity::announce(core)?,
        Change::Votes => core.clients.emit(plenum_protocol::LeaderboardEvent::Outdated),
        Change::Memories => core.clients.emit(plenum_protocol::MemoryEvent::Changed),
        Change::Advice => crate::specialists::announce(core),
        Change::Artifacts => core.clients.emit(plenum_protocol::ArtifactEvent::Changed),
        Change::Skills => {
            crate::skills::announce(core);
            crate::mcp::review(core)?;
        }
        Change::TaskBoard => crate::tasks::announce_board(core)?,
        Change::Task(id) => crate::tasks::announce(core, id)?,
        Change::TaskLog(id) => core.clients.emit(plenum_protocol::TaskEvent::Logged(id)),
        Change::Inbox(id) => crate::inbox::announce(core, id)?,
        Change::Workflow(id) => crate::workflows::library::announce(core, id)?,
        Change::Run(id) => pass_on(core, id)?,
        Change::Evaluation(id) => crate::evaluation::announce(core, id)?,
        Change::WorkflowStarted(id) => running::announce_start(core, id)?,
        Change::PauseAsked(id) => running::pause_own(core, id),
        Change::StopAsked { run, answer } => runs::stop_own(core, run, answer),
    }
    Ok(())
}

fn pass_on(core: &mut Core, run: RunId) -> Result<(), Problem> {
    let last = core.peers.passed_on.entry(run).or_default();
    let events = match core.store.journal(run, *last) {
        // Its conversation was deleted, which is a change of its own.
        Err(Problem::NotFound { .. }) => Vec::new(),
        events => events?,
    };
    for event in events {
        *last = event.sequence;
        core.clients.emit(event);
    }
    running::refresh(core, run)
}
