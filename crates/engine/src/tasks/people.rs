//! What a person does for a task: approving its spec, sending it back, and answering in the inbox.

use std::path::{Component, Path};

use plenum_protocol::{
    Choice, ConversationId, Form, InboxItem, InboxSource, Inquiry, Need, Problem, RunId, Stance, TaskColumn, TaskId,
    TaskIssue, TaskPhase, TaskProblem, TaskReason, WorkStatus, workflow::RunState,
};
use plenum_store::{StoredTask, TaskProgress};
use serde_json::Value;

use super::{board, change, check_unfinished, plan, queue, resting};
use crate::{checks, core::Core, inbox, saving};

pub fn lacks_approval(task: &StoredTask) -> bool {
    !task.detail.spec.is_empty() && !task.detail.is_approved
}

/// The work is with a person, who may merge it or send it back.
pub fn is_for_review(reason: &TaskReason) -> bool {
    use TaskReason::{IssueRecurs, NothingChanged, ReadyForReview, RoundsUsedUp};
    matches!(reason, ReadyForReview | IssueRecurs | RoundsUsedUp { .. } | NothingChanged)
}

/// The task and its unfinished rivals, which share its spec.
fn sharing_spec(core: &Core, id: TaskId) -> Result<Vec<TaskId>, Problem> {
    let task = core.store.task(id)?;
    check_unfinished(&task)?;
    let Some(first) = task.card.arena else { return Ok(vec![id]) };
    let rivals = core.store.task_rivals(first)?;
    Ok(rivals.iter().filter(|card| card.column != TaskColumn::Done && !card.is_archived).map(|card| card.id).collect())
}

pub fn save_spec(core: &mut Core, id: TaskId, spec: &str) -> Result<(), Problem> {
    checks::prompt(spec)?;
    for one in sharing_spec(core, id)? {
        let own = core.store.task(one)?.detail.spec;
        if own != spec && (one == id || !own.is_empty()) {
            void_approval(core, one, spec)?;
        }
    }
    Ok(())
}

pub fn void_approval(core: &mut Core, id: TaskId, spec: &str) -> Result<(), Problem> {
    let task = change(core, id, |task| {
        (task.detail.spec, task.detail.is_approved) = (spec.to_owned(), false);
        if !task.card.is_running && task.card.column != TaskColumn::Backlog {
            resting::halt(task, TaskReason::NeedsApproval, None);
        }
        Ok(())
    })?;
    if task.card.is_running { queue::stop(core, id) } else { queue::close_run(core, task.card.run, RunState::Waiting) }
}

pub fn approve(core: &mut Core, id: TaskId, seen: Option<&str>) -> Result<(), Problem> {
    let (ids, approved) = (sharing_spec(core, id)?, core.store.task(id)?.detail);
    if approved.spec.is_empty() {
        return Err(TaskProblem::NoSpecYet { task: id.0 }.into());
    }
    let seen = seen.unwrap_or(&approved.spec);
    let approve = |task: &mut StoredTask| {
        if task.card.id == id && task.detail.spec != seen {
            return Err(TaskProblem::SpecChanged.into());
        }
        if task.detail.plan.subtasks().next().is_some() && task.progress.planned_spec != seen {
            forget(task, TaskPhase::Plan);
        }
        (task.detail.spec, task.detail.is_approved, task.detail.size) = (seen.to_owned(), true, approved.size);
        Ok(())
    };
    for one in [id].into_iter().chain(ids.into_iter().filter(|one| *one != id)) {
        let detail = core.store.task(one)?.detail;
        if !detail.is_approved || detail.spec != seen {
            queue::enqueue_with(core, one, &approve)?;
        }
    }
    queue::advance(core)
}

/// The results of this phase and of those after it.
fn forget(task: &mut StoredTask, from: TaskPhase) {
    let StoredTask { card, detail, progress } = task;
    if from == TaskPhase::Spec {
        (detail.spec, detail.is_approved, detail.size) = (String::new(), false, detail.setup.size);
        progress.spec_notes.clear();
    }
    if from <= TaskPhase::Plan {
        detail.plan = Default::default();
    }
    if from <= TaskPhase::Build {
        detail
            .plan
            .phases
            .iter_mut()
            .flat_map(|phase| &mut phase.subtasks)
            .for_each(|one| one.status = WorkStatus::Pending);
    }
    (detail.checks, detail.issues, detail.review, card.checks_passed) = Default::default();
    card.phase = card.phase.min(Some(from));
    *progress = TaskProgress {
        spec_notes: std::mem::take(&mut progress.spec_notes),
        planned_spec: std::mem::take(&mut progress.planned_spec),
        judged_round: card.round,
        handed_round: card.round,
        needs_new_run: true,
        ..TaskProgress::default()
    };
    plan::count(task);
}

pub fn restart(core: &mut Core, id: TaskId, from: TaskPhase) -> Result<(), Problem> {
    queue::enqueue_with(core, id, &|task| {
        forget(task, from);
        Ok(())
    })
}

pub fn set_comments(core: &mut Core, id: TaskId, mut comments: Vec<TaskIssue>) -> Result<(), Problem> {
    comments.retain(|comment| !comment.text.trim().is_empty());
    board::check_count(comments.len(), None)?;
    checks::text_size(comments.iter().map(|comment| comment.path.len() + comment.text.len()).sum())?;
    change(core, id, |task| check_unfinished(task).map(|()| task.detail.comments = comments)).map(drop)
}

pub fn request_changes(core: &mut Core, id: TaskId, text: String) -> Result<(), Problem> {
    checks::text_size(text.len())?;
    queue::enqueue_with(core, id, &|StoredTask { card, detail, progress }| {
        if card.phase != Some(TaskPhase::Review) && !progress.is_handed_over {
            return Err(TaskProblem::NothingToReview { task: id.0 }.into());
        }
        detail
            .comments
            .extend((!text.trim().is_empty()).then(|| TaskIssue { text: text.clone(), ..TaskIssue::default() }));
        if detail.comments.is_empty() {
            return Err(TaskProblem::NoComments.into());
        }
        detail.issues.append(&mut detail.comments);
        progress.passed_commit.clear();
        Ok(())
    })
}

fn source(task: &StoredTask) -> Option<InboxSource> {
    let has_own_place = |reason: &TaskReason| matches!(reason, TaskReason::NeedsAnswer | TaskReason::MergeHalted);
    let reason = task.card.reason.clone().filter(|reason| reason.needs_person() && !has_own_place(reason))?;
    Some(InboxSource::Task { task: task.card.id, reason })
}

/// A task has one question in the inbox for as long as it waits for a person.
pub fn update_inbox(core: &mut Core, before: &StoredTask, task: &StoredTask) -> Result<(), Problem> {
    let (old, new) = (source(before), source(task));
    if old == new && before.detail.spec == task.detail.spec {
        return Ok(());
    }
    if let Some(old) = old {
        core.store.inbox_items_from(&old)?.iter().try_for_each(|item| inbox::remove(core, item.id))?;
    }
    let (Some(source), Some(reason)) = (new, &task.card.reason) else { return Ok(()) };
    let yes = Form::Choices(vec![Choice { id: "yes".into(), label: String::new(), stance: Stance::Allow }]);
    let (text, detail, form) = match reason {
        TaskReason::NeedsApproval => ("Approve this spec?", task.detail.spec.clone(), yes),
        _ if is_for_review(reason) => {
            ("Merge it on the board, or say here what should change.", String::new(), Form::Text)
        }
        _ => ("Run it again?", task.card.problem.as_ref().map(ToString::to_string).unwrap_or_default(), yes),
    };
    let text =
        if *reason == TaskReason::NeedsApproval { text.into() } else { format!("The task halted: {reason}. {text}") };
    let asker = format!("{} {}", task.card.id, task.card.title);
    inbox::put(core, inbox::item(&asker, source, Inquiry { text, detail, form, ..Inquiry::default() }))
}

pub fn deliver(core: &mut Core, item: &InboxItem, answer: &Value) -> Result<(), Problem> {
    let InboxSource::Task { task, reason } = &item.source else { return Ok(()) };
    match reason {
        TaskReason::NeedsApproval => approve(core, *task, Some(&item.question.detail)),
        _ if is_for_review(reason) => request_changes(core, *task, answer.as_str().unwrap_or_default().to_owned()),
        _ => queue::enqueue(core, *task),
    }
}

fn choice_of(question: &Inquiry, stance: Stance) -> Option<Value> {
    let Form::Choices(choices) = &question.form else { return None };
    choices.iter().find(|choice| choice.stance == stance).map(|choice| choice.id.as_str().into())
}

/// A command-line agent knows neither that its step only reads nor what was granted. Nor does an assistant know of a
/// grant that came after its step began.
pub fn answer_in_advance(core: &Core, run: RunId, question: &Inquiry) -> Option<Value> {
    let working = core.tasks.working.get(&run).filter(|_| !question.needs.iter().any(Need::weakens_sandbox))?;
    if working.is_reading && !question.changes.is_empty() {
        return choice_of(question, Stance::Deny);
    }
    let task = core.store.task(working.task).ok()?;
    let is_granted = task.detail.setup.grants_all || task.progress.grants_all;
    choice_of(question, Stance::Allow)
        .filter(|_| is_granted && (!is_of_program(question) || only_edits(question, &task)))
}

/// A command-line agent names no needs. It labels its choices, as Plenum does not when it asks to repeat a step.
fn is_of_program(question: &Inquiry) -> bool {
    matches!(&question.form, Form::Choices(all) if all.iter().all(|one| !one.label.is_empty()))
}

/// All else that a command-line agent does happens outside the sandbox and the task's diff, so a person decides it.
fn only_edits(question: &Inquiry, task: &StoredTask) -> bool {
    let Some(worktree) = task.detail.worktree.as_ref().map(|worktree| Path::new(&worktree.path)) else { return false };
    let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    let is_inside = |path: &Path| path.strip_prefix(worktree).unwrap_or(path).components().all(is_plain);
    !question.changes.is_empty() && question.changes.iter().all(|change| is_inside(change.path.as_ref()))
}

/// Allows what the run's agents had asked before it was told to grant all.
pub fn grant_waiting(core: &mut Core, id: TaskId, run: RunId) -> Result<(), Problem> {
    let task = &core.store.task(id)?;
    for InboxItem { id, question, .. } in core.store.inbox_items_in(ConversationId(run.0))? {
        let is_grantable = match is_of_program(&question) {
            true => only_edits(&question, task),
            false => !question.needs.is_empty() && !question.needs.iter().any(Need::weakens_sandbox),
        };
        if let Some(answer) = choice_of(&question, Stance::Allow).filter(|_| is_grantable) {
            // Somebody may have answered it already.
            if core.store.claim_inbox_item(id, &answer).is_ok() {
                inbox::announce(core, id)?;
            }
        }
    }
    Ok(())
}

/// An agent of this run has begun or ceased to wait for a person.
pub fn show_waiting(core: &mut Core, run: RunId, is_waiting: bool) {
    let Some(id) = core.tasks.working.get(&run).map(|working| working.task) else { return };
    let shown = change(core, id, |task| {
        task.card.reason = is_waiting.then_some(TaskReason::NeedsAnswer);
        Ok(())
    });
    saving::report(core, shown.map(drop));
}
