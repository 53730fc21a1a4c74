//! Which tasks are at work: the queue and its places.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use plenum_protocol::{
    ConversationId, MAX_TASKS_AT_ONCE, Problem, RunId, TaskCard, TaskColumn, TaskId, TaskPhase, TaskProblem,
    TaskReason, TaskRole, TaskSize, workflow::RunState,
};
use plenum_store::StoredTask;
use plenum_workflow::{Event, Setup, Starter};
use serde_json::json;

use super::{announce_board, change, check_idle, limits, people, resting::halt};
use crate::{
    core::Core,
    inbox, saving,
    workflows::{library, running},
};

#[derive(Default)]
pub struct State {
    /// This process works on every queued task.
    pub attends: bool,
    /// Those that it was told to run.
    adopted: HashSet<TaskId>,
    is_used: bool,
    is_due: bool,
    pub(super) working: HashMap<RunId, Working>,
}

/// A task whose place this process holds.
pub(super) struct Working {
    pub task: TaskId,
    /// Why one of its steps has stopped the run.
    pub halt: Option<TaskReason>,
    pub is_reading: bool,
}

/// For a process that stays.
pub fn attend(core: &mut Core) {
    (core.tasks.attends, core.tasks.is_used) = (true, true);
    look_around(core);
}

/// Another process has changed something or ended, which may have freed a place.
pub fn look_around(core: &mut Core) {
    if core.tasks.is_used {
        let recovered = recover(core);
        saving::report(core, recovered);
    }
    if core.tasks.attends || !core.tasks.adopted.is_empty() {
        advance_soon(core);
    }
}

pub fn recover(core: &mut Core) -> Result<(), Problem> {
    core.tasks.is_used = true;
    for id in core.store.orphaned_tasks()? {
        let task = core.store.interrupt_task(id, &|task| halt(task, TaskReason::TaskInterrupted, None))?;
        if let Some((before, task)) = task {
            super::changed(core, &before, &task);
            withdraw_questions(core, task.card.run)?;
        }
    }
    Ok(())
}

pub fn set(core: &mut Core, at_once: u8, is_paused: bool) -> Result<(), Problem> {
    if !(1..=MAX_TASKS_AT_ONCE).contains(&at_once) {
        return Err(TaskProblem::BadTaskCount { limit: MAX_TASKS_AT_ONCE }.into());
    }
    let was_paused = core.store.task_board()?.is_paused;
    core.store.set_task_queue(at_once, is_paused)?;
    announce_board(core)?;
    for card in core.store.tasks_in(TaskColumn::Queue)? {
        if is_paused && !was_paused && card.reason == Some(TaskReason::Queued) {
            replace_reason(core, &card, TaskReason::QueuePaused)?;
        }
    }
    advance(core)
}

/// Unless another process has changed it since.
fn replace_reason(core: &mut Core, card: &TaskCard, reason: TaskReason) -> Result<(), Problem> {
    let replace = |task: &mut StoredTask| {
        if task.card.reason == card.reason {
            task.card.reason = Some(reason);
        }
        Ok(())
    };
    change(core, card.id, replace).map(drop)
}

/// The task, and those of its rivals that have never left the backlog.
pub fn with_rivals(core: &Core, id: TaskId) -> Result<Vec<TaskId>, Problem> {
    let Some(first) = core.store.task(id)?.card.arena else { return Ok(vec![id]) };
    let goes_along = |card: &TaskCard| card.column == TaskColumn::Backlog && card.phase.is_none() && !card.is_archived;
    Ok(core
        .store
        .task_rivals(first)?
        .iter()
        .filter(|card| card.id == id || goes_along(card))
        .map(|card| card.id)
        .collect())
}

/// The first task that must get further before this one can.
fn awaited(core: &Core, card: &TaskCard) -> Result<Option<TaskId>, Problem> {
    for id in card.depends_on.iter().filter(|_| card.phase.is_none()) {
        let Some(needed) = core.store.task_card(*id)? else { continue };
        let rivals = needed.arena.map(|first| core.store.task_rivals(first)).transpose()?.unwrap_or_default();
        if !rivals.iter().chain([&needed]).any(TaskCard::is_merged) {
            return Ok(Some(*id));
        }
    }
    // The first of an arena writes the spec for all.
    let Some(first) = card.arena.filter(|first| *first != card.id) else { return Ok(None) };
    let detail = core.store.task(card.id)?.detail;
    let is_writing = core.store.task_card(first)?.is_some_and(|first| first.column != TaskColumn::Done);
    Ok((is_writing && detail.spec.is_empty() && detail.size != Some(TaskSize::Fast)).then_some(first))
}

fn reason_to_wait(core: &Core, card: &TaskCard, is_paused: bool) -> Result<TaskReason, Problem> {
    Ok(match awaited(core, card)? {
        Some(task) => TaskReason::WaitsForTask { task: task.0 },
        None if is_paused && !core.tasks.adopted.contains(&card.id) => TaskReason::QueuePaused,
        None => TaskReason::Queued,
    })
}

pub fn enqueue(core: &mut Core, id: TaskId) -> Result<(), Problem> {
    enqueue_with(core, id, &|_| Ok(()))
}

/// `edit` is part of the same change, and is given a task that is idle.
pub fn enqueue_with(
    core: &mut Core,
    id: TaskId,
    edit: &dyn Fn(&mut StoredTask) -> Result<(), Problem>,
) -> Result<(), Problem> {
    super::changes::check_no_turn(core, id)?;
    let reason = reason_to_wait(core, &core.store.task(id)?.card, core.store.task_board()?.is_paused)?;
    let enqueue = |task: &mut StoredTask| {
        check_idle(task)?;
        task.detail.setup.agent(TaskRole::Coder).ok_or(TaskProblem::TaskNeedsCoder { task: id.0 })?;
        let issues = task.detail.issues.clone();
        task.progress.tries_at_limit = 0;
        edit(task)?;
        // A person who asks for nothing may have put them right, which the next round will show.
        if task.card.column == TaskColumn::HumanReview && task.detail.issues == issues {
            task.detail.issues.clear();
        }
        let card = &mut task.card;
        (card.column, card.reason, card.problem, card.is_archived) = (TaskColumn::Queue, Some(reason), None, false);
        Ok(())
    };
    change(core, id, enqueue).map(drop)
}

pub fn run(core: &mut Core, id: TaskId, grants_all: bool) -> Result<(), Problem> {
    let card = core.store.task(id)?.card;
    let mut ids = with_rivals(core, id)?;
    // Rivals that are queued already are this process's too.
    let rivals = card.arena.map(|first| core.store.task_rivals(first)).transpose()?.unwrap_or_default();
    ids.extend(rivals.iter().filter(|rival| rival.id != id && is_in_line(rival)).map(|rival| rival.id));
    ids.retain(|one| *one != id || !card.is_running);
    for id in ids {
        core.tasks.adopted.insert(id);
        let grant = |task: &mut StoredTask| {
            task.progress.grants_all = grants_all;
            Ok(())
        };
        enqueue_with(core, id, &grant).inspect_err(|_| _ = core.tasks.adopted.remove(&id))?;
    }
    // The studio or a gateway may have started it a moment ago.
    if grants_all && card.is_running {
        change(core, id, |task| {
            task.progress.grants_all = task.card.is_running;
            Ok(())
        })?;
    }
    if let Some(run) = card.run.filter(|_| grants_all) {
        people::grant_waiting(core, id, run)?;
    }
    advance(core)
}

pub fn is_in_line(card: &TaskCard) -> bool {
    matches!(card.reason, Some(TaskReason::Queued | TaskReason::QueuePaused | TaskReason::WaitsForTask { .. }))
}

pub fn pause(core: &mut Core, id: TaskId) -> Result<(), Problem> {
    hold_back(core, id, TaskReason::TaskPaused, running::pause)
}

pub fn stop(core: &mut Core, id: TaskId) -> Result<(), Problem> {
    hold_back(core, id, TaskReason::TaskStopped, running::stop)
}

pub fn stop_run(core: &mut Core, run: RunId) -> Result<(), Problem> {
    core.store.task_of_run(run)?.map_or(Ok(()), |card| stop(core, card.id))
}

fn hold_back(
    core: &mut Core,
    id: TaskId,
    reason: TaskReason,
    halt_run: fn(&mut Core, RunId) -> Result<(), Problem>,
) -> Result<(), Problem> {
    core.tasks.adopted.remove(&id);
    let card = core.store.task(id)?.card;
    match card.run {
        Some(run) if card.is_running => halt_run(core, run),
        _ if is_in_line(&card) || matches!(card.reason, Some(TaskReason::NeedsAnswer | TaskReason::UsageLimit)) => {
            replace_reason(core, &card, reason)?;
            close_run(core, card.run, RunState::Stopped)
        }
        _ => Ok(()),
    }
}

/// After the jobs that are queued already.
pub fn advance_soon(core: &mut Core) {
    if !mem::replace(&mut core.tasks.is_due, true) {
        core.handle.post(|core| {
            core.tasks.is_due = false;
            let advanced = advance(core);
            saving::report(core, advanced);
        });
    }
}

/// Brings each queued card's reason up to date, and starts those that this process may, in their order.
pub fn advance(core: &mut Core) -> Result<(), Problem> {
    if core.tasks.attends {
        limits::queue_those_due(core)?;
    }
    let (is_paused, mut has_room) = (core.store.task_board()?.is_paused, true);
    for card in core.store.tasks_in(TaskColumn::Queue)?.into_iter().filter(is_in_line) {
        // One that is queued while the queue is paused was told to run.
        let reason = reason_to_wait(core, &card, is_paused && card.reason != Some(TaskReason::Queued))?;
        let is_ready = reason == TaskReason::Queued;
        if card.reason.as_ref() != Some(&reason) {
            replace_reason(core, &card, reason)?;
        }
        if is_ready && has_room && (core.tasks.attends || core.tasks.adopted.contains(&card.id)) {
            match start(core, card.id) {
                Err(Problem::TooBusy { .. }) => has_room = false,
                started => started?,
            }
        }
    }
    Ok(())
}

pub fn column_at(phase: Option<TaskPhase>) -> TaskColumn {
    if phase == Some(TaskPhase::Review) { TaskColumn::AiReview } else { TaskColumn::InProgress }
}

fn start(core: &mut Core, id: TaskId) -> Result<(), Problem> {
    let mut is_claimed = false;
    let task = change(core, id, |StoredTask { card, .. }| {
        is_claimed = card.reason == Some(TaskReason::Queued);
        if is_claimed {
            (card.is_running, card.reason, card.column) = (true, None, column_at(card.phase));
        }
        Ok(())
    })?;
    core.tasks.adopted.remove(&id);
    if is_claimed && let Err(problem) = drive(core, &task) {
        core.tasks.working.retain(|_, working| working.task != id);
        change(core, id, |task| {
            halt(task, TaskReason::StepFailed, Some(problem));
            Ok(())
        })?;
    }
    Ok(())
}

fn drive(core: &mut Core, task: &StoredTask) -> Result<(), Problem> {
    let working = Working { task: task.card.id, halt: None, is_reading: false };
    let earlier = task.card.run.and_then(|run| core.store.workflow_run(run).ok());
    if let Some(earlier) = earlier.filter(|earlier| earlier.state != RunState::Done && !task.progress.needs_new_run) {
        let run = earlier.run.id;
        core.tasks.working.insert(run, working);
        running::resume(core, run)?;
        let is_lost = core.tasks.working.contains_key(&run) && !running::drives(core, run);
        return if is_lost { Err(Problem::StillRunning) } else { Ok(()) };
    }
    close_run(core, task.card.run, RunState::Stopped)?;
    let (own, project) = (task.detail.setup.workflow, super::project(core, task.card.project)?.path);
    let workflow = match own {
        Some(id) => *core.store.workflow(id, None)?.workflow,
        None => Starter::Pipeline.workflow()?,
    };
    let library = library::trusted_library(core, own, &workflow)?;
    let (id, title) = (task.card.id, &task.card.title);
    let input =
        json!({"task": id.to_string(), "title": title, "description": task.detail.description, "project": project});
    let run = running::start_task(core, Setup::new(workflow, library, input), own, format!("{id} {title}"), project)?;
    core.tasks.working.insert(run, working);
    let name_run = |task: &mut StoredTask| {
        (task.card.run, task.progress.needs_new_run) = (Some(run), false);
        Ok(())
    };
    change(core, id, name_run).map(drop).inspect_err(|_| running::stop_own(core, run))
}

/// Ends a run that no process drives. One that is stopped can still be taken up.
pub fn close_run(core: &mut Core, run: Option<RunId>, state: RunState) -> Result<(), Problem> {
    withdraw_questions(core, run)?;
    match run.map_or(Ok(()), |run| running::close(core, run, state)) {
        Err(Problem::NotFound { .. }) => Ok(()),
        closed => closed,
    }
}

/// The run asks them again when it is taken up.
fn withdraw_questions(core: &mut Core, run: Option<RunId>) -> Result<(), Problem> {
    let Some(run) = run else { return Ok(()) };
    core.store.inbox_items_in(ConversationId(run.0))?.iter().try_for_each(|item| inbox::remove(core, item.id))
}

/// A task's run is taken up only through the queue. What would have taken it further queues its task instead.
pub fn may_drive(core: &mut Core, run: RunId, events: &[Event]) -> Result<bool, Problem> {
    if core.tasks.working.contains_key(&run) {
        return Ok(true);
    }
    if let Some(card) = core.store.task_of_run(run)?.filter(|card| !card.is_running)
        && (events.contains(&Event::Resume)
            || events == [Event::Recovered] && card.reason == Some(TaskReason::NeedsAnswer))
    {
        enqueue(core, card.id)?;
    }
    Ok(false)
}
