//! What the mesh learns from calls: who calls whom, the load, and which connections keep failing.

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use futures::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use jiff::Timestamp;
use parking_lot::Mutex;
use plenum_protocol::{Abilities, Agent, AgentEvent, AgentName, AgentProblem, Call, ConnectionId, NodeId, Problem};

use super::breaker::{Breaker, Input};
use crate::{
    connections,
    core::{Core, Handle},
    namespace::{self, Composite},
    saving,
};

/// An agent that answers thousands of calls a second tells the store thread of its success only so often.
const SUCCESS_INTERVAL: Duration = Duration::from_millis(100);

/// An agent's place in the mesh.
#[derive(Clone)]
pub struct Observer {
    handle: Handle,
    node: NodeId,
    name: AgentName,
    connection: Option<ConnectionId>,
    load: Weak<()>,
    /// When a success was last told, unless a failure has been since.
    succeeded_at: Arc<Mutex<Option<Instant>>>,
}

impl Observer {
    pub fn new(core: &mut Core, name: &AgentName) -> Result<Self, Problem> {
        let (node, connection) = locate(core, name)?;
        let load = connection.map(|id| Arc::downgrade(core.mesh.loads.entry(id).or_default())).unwrap_or_default();
        let connection = connection.filter(|id| *id != ConnectionId::LOCAL);
        if let Some(id) = connection {
            breaker(core, id)?.check_unpaused(name.connection())?;
        }
        Ok(Self {
            handle: core.handle.clone(),
            node,
            name: name.clone(),
            connection,
            load,
            succeeded_at: Arc::default(),
        })
    }

    pub fn observe(self, agent: Arc<dyn Agent>) -> Arc<dyn Agent> {
        Arc::new(Observed { observer: self, agent })
    }

    fn admit(self, core: &mut Core, caller: &AgentName) -> Result<(), Problem> {
        // A decision that a person asked for calls its judges under a name that is no agent's.
        let Ok((caller, _)) = locate(core, caller) else { return Ok(()) };
        if let Some(id) = self.connection {
            breaker(core, id)?.admit(self.name.connection(), Timestamp::now())?;
        }
        core.store.hold_call(caller, self.node);
        Ok(())
    }

    fn learn(&self, event: &AgentEvent) {
        let input = match event {
            AgentEvent::End(Ok(())) => Some(Input::Closed),
            AgentEvent::End(Err(problem)) => is_servers_fault(problem).then(|| Input::Failed(problem.to_string())),
            _ => return,
        };
        let (mut succeeded_at, has_succeeded) = (self.succeeded_at.lock(), matches!(input, Some(Input::Closed)));
        if has_succeeded && succeeded_at.is_some_and(|told| told.elapsed() < SUCCESS_INTERVAL) {
            return;
        }
        *succeeded_at = has_succeeded.then(Instant::now);
        let change = self.connection.zip(input);
        self.handle.post(move |core| {
            if let Some((id, input)) = change {
                apply_or_report(core, id, input);
            }
            super::outdate(core);
        });
    }
}

struct Observed {
    observer: Observer,
    agent: Arc<dyn Agent>,
}

impl Agent for Observed {
    fn abilities(&self) -> Abilities {
        self.agent.abilities()
    }

    fn answer(&self, call: Call) -> BoxStream<'static, AgentEvent> {
        let (observer, agent) = (self.observer.clone(), self.agent.clone());
        let admitted = async move {
            // A person's own call always goes through, and is the circuit's trial.
            if let Some(caller) = call.context.caller().cloned() {
                let asked = observer.clone();
                if let Err(refusal) = observer.handle.call(move |core| asked.admit(core, &caller)).await {
                    return stream::iter([AgentEvent::GaveUp(refusal)]).boxed();
                }
            }
            let load = observer.load.upgrade();
            let learn = move |event: &AgentEvent| {
                let _held_while_streaming = &load;
                observer.learn(event);
            };
            let (via, events) = (call.context.via.clone(), agent.answer(call).inspect(learn).boxed());
            via.into_iter().fold(events, |events, via| plenum_agents::via::passing_through(via, events))
        };
        admitted.flatten_stream().boxed()
    }
}

fn locate(core: &Core, name: &AgentName) -> Result<(NodeId, Option<ConnectionId>), Problem> {
    match namespace::composite(core, name)? {
        Some(Composite::Assistant(assistant)) => return Ok((NodeId::assistant(&assistant.name), None)),
        Some(Composite::Council(council)) => return Ok((NodeId::council(&council.name), None)),
        Some(Composite::Workflow(saved)) => return Ok((NodeId::workflow(saved.summary.id), None)),
        // A pool has no node.
        Some(Composite::Pool(_)) | None => {}
    }
    let (stored, model) = connections::find_model(core, name)?;
    let (id, models) = (stored.connection.id, stored.connection.models);
    // Ollama lists as `NAME:latest` what is asked for as `NAME`.
    let listed = models.iter().find(|listed| listed.name.strip_suffix(":latest") == Some(&model));
    let model = listed.map_or(&model, |listed| &listed.name);
    Ok((if model.is_empty() { NodeId::connection(id) } else { NodeId::model(id, model) }, Some(id)))
}

/// As opposed to the fault of one request, such as a wrong model or too long a prompt.
fn is_servers_fault(problem: &AgentProblem) -> bool {
    use AgentProblem::{ServerError, TimedOut};
    problem.is_interruption()
        || matches!(problem, TimedOut { .. } | ServerError { status: 500.., .. })
        || connections::is_about_the_connection(&problem.clone().into())
}

pub fn breaker(core: &Core, id: ConnectionId) -> Result<Breaker, Problem> {
    Ok(core.store.circuits()?.remove(&id).unwrap_or_default())
}

/// Circuits are in the store, so that all processes share them.
pub fn apply(core: &mut Core, id: ConnectionId, input: Input) -> Result<(), Problem> {
    let before = breaker(core, id)?;
    let after = before.after(input, Timestamp::now());
    if after == before {
        return Ok(());
    }
    super::outdate(core);
    let is_news = after.is_paused != before.is_paused;
    core.store.set_circuit(id, (after != Breaker::default()).then_some(&after), is_news)?;
    // A gateway, in this process or another, must let go of the agents that it has resolved.
    if is_news { connections::announce(core) } else { Ok(()) }
}

pub fn apply_or_report(core: &mut Core, id: ConnectionId, input: Input) {
    if let Err(problem) = apply(core, id, input) {
        saving::report(core, Err(problem));
    }
}
