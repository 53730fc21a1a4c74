//! All that waits for a person: putting questions in, taking them out, and passing each answer on once.

mod permission;
mod turn;

use futures::{
    FutureExt,
    future::{self, BoxFuture},
};
use jiff::Timestamp;
use plenum_protocol::{
    Answered, InboxCommand, InboxEvent, InboxId, InboxItem, InboxProblem, InboxSource, Inquiry, Page, Problem, Run,
};
use serde_json::Value;

use crate::{
    checks::{self, MEGABYTE},
    core::{Core, Response, later, now},
    workflows::running,
};
pub use permission::{State, grant, leave};
pub use turn::{answer_ended, ask_anew, supersede};

const MAX_QUESTION_MEGABYTES: usize = 8;

pub fn serve(core: &mut Core, command: InboxCommand) -> Result<Response, Problem> {
    match command {
        InboxCommand::List { .. } | InboxCommand::OfRun { .. } | InboxCommand::Find { .. } => {
            now(listed(core, &command)?)
        }
        InboxCommand::Answer { id, answer } => {
            checks::text_size(answer.to_string().len())?;
            let item = open_item(core, id)?;
            let answer = item.question.form.check(answer)?;
            close(core, item, answer)
        }
        InboxCommand::Dismiss { id } => {
            let item = open_item(core, id)?;
            close(core, item, Value::Null)
        }
        InboxCommand::Leave { run } => {
            leave(core, Some(run));
            now(())
        }
    }
}

/// The open questions that `command` reads. One that reads none is not allowed.
pub fn listed(core: &Core, command: &InboxCommand) -> Result<Page<InboxItem>, Problem> {
    let items = match command {
        InboxCommand::List { after, limit } => return core.store.inbox(after.as_deref(), *limit),
        InboxCommand::OfRun { run } => core.store.inbox_of_run(*run)?,
        InboxCommand::Find { id } => Vec::from_iter(find_open(core, *id)?),
        InboxCommand::Answer { .. } | InboxCommand::Dismiss { .. } | InboxCommand::Leave { .. } => {
            return Err(Problem::NotAllowed);
        }
    };
    Ok(Page { items, next: None })
}

/// A question that belongs to no run.
pub fn item(asker: &str, source: InboxSource, question: Inquiry) -> InboxItem {
    let (id, asked_at) = (InboxId::generate(), Timestamp::now());
    InboxItem { id, asker: asker.to_owned(), run: None, conversation: None, asked_at, source, question }
}

/// Does nothing if its source has asked already and has not withdrawn, so whoever polls may put all that it sees.
pub fn put(core: &mut Core, item: InboxItem) -> Result<(), Problem> {
    if serde_json::to_vec(&item).map_or(0, |bytes| bytes.len()) > MAX_QUESTION_MEGABYTES * MEGABYTE {
        return Err(InboxProblem::QuestionTooLarge { limit_megabytes: MAX_QUESTION_MEGABYTES }.into());
    }
    if core.store.add_to_inbox(&item)? {
        core.clients.emit(InboxEvent::Asked(Box::new(item)));
    }
    Ok(())
}

/// Takes out the questions, open or not, of every approval and escalation that `is_over` picks.
pub fn withdraw(core: &mut Core, is_over: impl Fn(&InboxSource) -> bool) -> Result<(), Problem> {
    for source in core.store.inbox_request_sources()?.iter().filter(|source| is_over(source)) {
        core.store.inbox_items_from(source)?.iter().try_for_each(|item| remove(core, item.id))?;
    }
    Ok(())
}

/// The run that an answer starts, if any. A failure opens the question again.
type Delivery = BoxFuture<'static, Result<Option<Run>, Problem>>;

/// Passes on an answer that fits the item's form.
fn deliver(core: &mut Core, item: &InboxItem, answer: Value) -> Result<Delivery, Problem> {
    let run = match &item.source {
        InboxSource::Permission { .. } => permission::deliver(core, item, answer)?,
        InboxSource::Input { .. } => Some(turn::reply(core, item, answer.as_str().unwrap_or_default())?),
        InboxSource::Workflow { run, step } => running::deliver(core, *run, *step)?,
        InboxSource::Task { .. } => crate::tasks::deliver(core, item, &answer).map(|()| None)?,
        InboxSource::Approval { .. } | InboxSource::Escalation { .. } => {
            return Ok(crate::hercules::deliver(core, &item.source, &answer)?.map(|sent| sent.map(|()| None)).boxed());
        }
    };
    Ok(future::ok(run).boxed())
}

/// A null `answer` dismisses it.
fn close(core: &mut Core, item: InboxItem, answer: Value) -> Result<Response, Problem> {
    let is_taken_elsewhere = core.store.claim_inbox_item(item.id, &answer)?;
    core.clients.emit(InboxEvent::Closed(item.id));
    if is_taken_elsewhere {
        return now(Answered { run: None });
    }
    let mut delivery = if answer.is_null() && !matches!(item.source, InboxSource::Workflow { .. }) {
        permission::hand_over(core, item.id, answer);
        future::ready(turn::end_waiting(core, &item, false).map(|()| None)).boxed()
    } else {
        deliver(core, &item, answer).unwrap_or_else(|problem| future::err(problem).boxed())
    };
    if item.source.answer().is_some()
        && let Some(outcome) = (&mut delivery).now_or_never()
    {
        return now(finish(core, &item, outcome)?);
    }
    let handle = core.handle.clone();
    later(async move {
        let outcome = delivery.await;
        handle.call(move |core| finish(core, &item, outcome)).await
    })
}

fn finish(core: &mut Core, item: &InboxItem, outcome: Result<Option<Run>, Problem>) -> Result<Answered, Problem> {
    match (&outcome, &item.source) {
        (Err(_), _) => {
            core.store.reopen_inbox_item(item.id)?;
            announce(core, item.id)?;
        }
        (Ok(_), InboxSource::Permission { .. } | InboxSource::Input { .. }) => remove(core, item.id)?,
        (Ok(_), _) => core.store.retire_inbox_item(item.id)?,
    }
    outcome.map(|run| Answered { run })
}

fn find_open(core: &Core, id: InboxId) -> Result<Option<InboxItem>, Problem> {
    Ok(core.store.inbox_item(id)?.filter(|stored| stored.answer.is_none()).map(|stored| stored.item))
}

fn open_item(core: &Core, id: InboxId) -> Result<InboxItem, Problem> {
    Ok(find_open(core, id)?.ok_or(InboxProblem::QuestionClosed)?)
}

pub fn remove(core: &mut Core, id: InboxId) -> Result<(), Problem> {
    core.store.remove_inbox_item(id)?;
    core.clients.emit(InboxEvent::Closed(id));
    Ok(())
}

/// Tells clients how a question stands, and takes its answer if an agent here waits for it.
pub fn announce(core: &mut Core, id: InboxId) -> Result<(), Problem> {
    let answer = match core.store.inbox_item(id)? {
        Some(stored) if stored.answer.is_none() => {
            core.clients.emit(InboxEvent::Asked(Box::new(stored.item)));
            return Ok(());
        }
        Some(plenum_store::StoredItem {
            item: InboxItem { source: InboxSource::Workflow { run, step }, .. }, ..
        }) => {
            running::deliver(core, run, step)?;
            Value::Null
        }
        stored => stored.and_then(|stored| stored.answer).unwrap_or_default(),
    };
    // It goes before the agent acts, so that no crash can have it answered a second time.
    if core.inbox.awaits(id) {
        core.store.remove_inbox_item(id)?;
        permission::hand_over(core, id, answer);
    }
    core.clients.emit(InboxEvent::Closed(id));
    Ok(())
}

pub fn reopen_undelivered(core: &mut Core) -> Result<(), Problem> {
    core.store.reopen_undelivered()?.into_iter().try_for_each(|id| announce(core, id))
}
