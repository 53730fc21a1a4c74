//! Steps that ask a person. An answer stays in the inbox's row until the journal has it, so no crash loses one.

use plenum_protocol::{
    ConversationId, InboxId, InboxItem, InboxProblem, InboxSource, Inquiry, MessageId, Problem, Run, RunId, RunKind,
    workflow::StepId,
};
use plenum_workflow::{AskedBack, Effect, Event, Secrets, Task};
use serde_json::Value;

use super::driver::{self, Live};
use crate::{core::Core, inbox, saving};

pub fn ask(core: &mut Core, live: &mut Live, step: StepId, question: Inquiry) {
    let Run { id: run, conversation, title, kind, .. } = &live.stored.run;
    // A task's run is titled with its number and then a whole sentence, which is too long for a name.
    let asker = title.split(' ').next().filter(|_| *kind == RunKind::Task).unwrap_or(title);
    let source = InboxSource::Workflow { run: *run, step };
    let item = InboxItem {
        run: Some(*run),
        conversation: Some(*conversation),
        ..inbox::item(asker, source.clone(), question)
    };
    // It may be there from before the run was taken up.
    let asked = inbox::put(core, item).and_then(|()| core.store.inbox_items_from(&source));
    match asked.and_then(|items| Ok(items.first().ok_or(InboxProblem::QuestionClosed)?.id)) {
        Ok(id) => {
            live.questions.insert(step, id);
            answer_to(core, id).into_iter().for_each(|answer| live.apply(finished(step, answer)));
        }
        Err(problem) => live.apply(Event::finished(step, Err(problem), None, &Secrets::default())),
    }
}

/// For a run that is taken up without a recovery, which would ask them.
pub fn ask_again(core: &mut Core, live: &mut Live) {
    for effect in live.replay.machine.questions() {
        if let Effect::Perform { step, task, .. } = effect
            && let Task::Ask(question) = *task
        {
            ask(core, live, step, question);
        }
    }
}

pub fn withdraw(core: &mut Core, live: &mut Live, step: StepId) {
    if let Some(id) = live.questions.remove(&step) {
        let removed = inbox::remove(core, id);
        saving::report(core, removed);
    }
}

/// For a run that is just being taken up: all that it asked, and is not about to ask again.
pub fn withdraw_stale(core: &mut Core, live: &Live) -> Result<(), Problem> {
    let is_asked = |item: &InboxItem| {
        let InboxSource::Workflow { step: asked, .. } = item.source else { return false };
        live.questions.contains_key(&asked)
            || live.effects.iter().any(|effect| matches!(effect, Effect::Perform { step, .. } if *step == asked))
    };
    let items = core.store.inbox_items_in(live.stored.run.conversation)?;
    items.iter().filter(|item| !is_asked(item)).try_for_each(|item| inbox::remove(core, item.id))
}

/// A row that cannot be read now is read again when the run is next taken up.
fn answer_to(core: &Core, id: InboxId) -> Option<Value> {
    core.store.inbox_item(id).ok()??.answer
}

/// The answers that wait for the run to be taken up.
pub fn unclaimed(core: &Core, run: RunId) -> Result<Vec<Event>, Problem> {
    let event = |item: InboxItem| match item.source {
        InboxSource::Workflow { step, .. } => Some(finished(step, answer_to(core, item.id)?)),
        _ => None,
    };
    Ok(core.store.inbox_items_in(ConversationId(run.0))?.into_iter().filter_map(event).collect())
}

/// Nobody is here to answer what the step of `call` asks permission for, so that becomes the run's own question.
/// Returns whether `call` is a step's.
pub fn leave_permission(core: &mut Core, run: RunId, call: MessageId, question: Inquiry) -> bool {
    let tasks = core.workflow_runs.live.get(&run).into_iter().flat_map(|live| &live.tasks);
    let Some(step) = tasks.filter(|(_, task)| task.call == call).map(|(step, _)| *step).next() else { return false };
    driver::feed(core, run, permission(step, question, None))
}

pub fn permission(step: StepId, question: Inquiry, dollars: Option<f64>) -> Event {
    Event::AskedBack { step, asked: Box::new(AskedBack { question, is_permission: true, session: None }), dollars }
}

pub fn has_answer(core: &Core, live: &Live) -> bool {
    live.questions.values().any(|id| answer_to(core, *id).is_some())
}

fn finished(step: StepId, answer: Value) -> Event {
    let result = if answer.is_null() { Err(InboxProblem::QuestionDismissed.into()) } else { Ok(answer) };
    Event::finished(step, result, None, &Secrets::default())
}

/// Gives the step its answer if this process drives the run, and returns the run if so.
fn take_answer(core: &mut Core, run: RunId, step: StepId) -> Option<Run> {
    let live = core.workflow_runs.live.get(&run)?;
    let (driven, answer) = (live.stored.run.clone(), live.questions.get(&step).and_then(|id| answer_to(core, *id)));
    if let Some(answer) = answer {
        driver::feed(core, run, finished(step, answer));
    }
    Some(driven)
}

/// The run goes on here only if this process drives it or looks after it. Any other finds the answer in the inbox.
pub fn deliver(core: &mut Core, run: RunId, step: StepId) -> Result<Option<Run>, Problem> {
    match take_answer(core, run, step) {
        None if core.workflow_runs.following.looks_after(run) => super::take_up(core, run, [Event::Recovered]),
        driven => Ok(driven),
    }
}
