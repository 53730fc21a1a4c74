//! Agents' approvals and escalations, mirrored in the inbox and answered from there.

use std::{collections::HashSet, time::Duration};

use futures::{StreamExt, stream};
use plenum_agents::hercules::{Request, RequestKind};
use plenum_protocol::{
    Affected, AgentProblem, Choice, ConnectionId, Form, HerculesProblem, InboxItem, InboxSource, Inquiry, Kind,
    Problem, Stance, Unreached,
};
use serde_json::Value;

use super::{Need, life::studio_name, with_least_key};
use crate::{
    core::{Core, Response, later},
    inbox,
};

const APPROVE: &str = "approve";
const DENY: &str = "deny";
/// An agent that is silent must not keep a person from the others' questions.
const COLLECT_LIMIT: Duration = Duration::from_secs(3);
const AGENTS_AT_ONCE: usize = 64;

fn request_of(source: &InboxSource) -> Option<(ConnectionId, RequestKind, &str)> {
    match source {
        InboxSource::Approval { connection, id } => Some((*connection, RequestKind::Approval, id)),
        InboxSource::Escalation { connection, id } => Some((*connection, RequestKind::Escalation, id)),
        _ => None,
    }
}

/// Makes the inbox hold exactly these `pending` requests of one agent.
pub(super) fn mirror(core: &mut Core, connection: ConnectionId, pending: Vec<Request>) -> Result<(), Problem> {
    let asker = core.store.connection(connection)?.connection.name;
    inbox::withdraw(core, |source| {
        request_of(source).is_some_and(|(of, kind, id)| {
            of == connection && !pending.iter().any(|request| request.kind == kind && request.id == id)
        })
    })?;
    let choices = [(APPROVE, Stance::Allow), (DENY, Stance::Deny)];
    let form = Form::Choices(choices.map(|(id, stance)| Choice { id: id.into(), label: String::new(), stance }).into());
    pending.into_iter().try_for_each(|Request { kind, id, text, detail, asked_at }| {
        let source = match kind {
            RequestKind::Approval => InboxSource::Approval { connection, id },
            RequestKind::Escalation => InboxSource::Escalation { connection, id },
        };
        let item = inbox::item(&asker, source, Inquiry { text, detail, form: form.clone(), ..Default::default() });
        inbox::put(core, InboxItem { asked_at: asked_at.unwrap_or(item.asked_at), ..item })
    })
}

/// Nobody could take the answers to a removed agent's questions.
pub(super) fn withdraw_all_but(core: &mut Core, connections: &HashSet<ConnectionId>) -> Result<(), Problem> {
    inbox::withdraw(core, |source| request_of(source).is_some_and(|(of, ..)| !connections.contains(&of)))
}

/// Asks every agent once.
pub(super) fn collect(core: &mut Core) -> Result<Response, Problem> {
    let mut visits = Vec::new();
    for stored in core.store.connections()?.into_iter().filter(|stored| stored.connection.kind == Kind::Hercules) {
        let (client, handle, connection) = (super::client(core, &stored), core.handle.clone(), stored.connection);
        visits.push(async move {
            let visit = async {
                let late = |_| AgentProblem::TimedOut { url: connection.url, seconds: COLLECT_LIMIT.as_secs() };
                let pending = tokio::time::timeout(COLLECT_LIMIT, client.await?.requests()).await.map_err(late)??;
                handle.call(move |core| mirror(core, connection.id, pending)).await
            };
            visit.await.err().map(|problem| Unreached { name: connection.name, problem })
        });
    }
    later(async move {
        let outcomes: Vec<_> = stream::iter(visits).buffered(AGENTS_AT_ONCE).collect().await;
        Ok(Vec::from_iter(outcomes.into_iter().flatten()))
    })
}

/// The agent is asked first, so that nothing comes back which was decided meanwhile.
pub(super) fn recall(core: &mut Core, name: &str) -> Result<Response, Problem> {
    let stored = core.store.connection_named(name)?;
    let (client, handle, connection) = (super::client(core, &stored), core.handle.clone(), stored.connection.id);
    later(async move {
        let pending = client.await?.requests().await?;
        handle
            .call(move |core| mirror(core, connection, pending).and_then(|()| reopen_dismissed(core, connection)))
            .await
    })
}

fn reopen_dismissed(core: &mut Core, connection: ConnectionId) -> Result<Affected, Problem> {
    let (sources, mut count) = (core.store.inbox_request_sources()?, 0);
    for source in sources.iter().filter(|source| request_of(source).is_some_and(|(of, ..)| of == connection)) {
        for InboxItem { id, .. } in core.store.inbox_items_from(source)? {
            if core.store.inbox_item(id)?.is_some_and(|stored| stored.answer == Some(Value::Null)) {
                core.store.reopen_inbox_item(id)?;
                inbox::announce(core, id)?;
                count += 1;
            }
        }
    }
    Ok(Affected { count })
}

pub fn deliver(
    core: &mut Core,
    source: &InboxSource,
    answer: &Value,
) -> Result<impl Future<Output = Result<(), Problem>> + Send + use<>, Problem> {
    let (connection, kind, id) = request_of(source).ok_or(Problem::NotAllowed)?;
    let (stored, handle) = (core.store.connection(connection)?, core.handle.clone());
    let (id, allows, source) = (id.to_owned(), answer == APPROVE, source.clone());
    let decided = with_least_key(core, &stored, Need::Write, move |client| {
        let id = id.clone();
        async move { client.decide(kind, &id, allows, &studio_name()).await }
    })?;
    Ok(async move {
        if decided.await? {
            return Ok(());
        }
        handle.call(move |core| inbox::withdraw(core, |other| *other == source)).await?;
        Err(HerculesProblem::DecidedElsewhere.into())
    })
}
