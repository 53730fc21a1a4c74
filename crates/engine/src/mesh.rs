//! The mesh: its graph, its router, and operations on agents' own meshes.

pub mod breaker;
mod calls;
mod checks;
mod details;
mod graph;
mod peers;
mod rank;
mod router;

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::{
    FutureExt,
    future::{self, BoxFuture, OptionFuture},
};
use jiff::Timestamp;
use plenum_protocol::{
    AgentName, ConnectionCommand, ConnectionId, Mesh, MeshCommand, MeshEvent, MeshProblem, NodeDetails, NodeId,
    NodeKind, Problem, WorkflowId, WorkflowSummary,
};
use plenum_store::StoredConnection;

use crate::{
    connections,
    core::{Core, Response, Timer, later, now},
    hercules::Need,
};
use breaker::Input;
pub use calls::Observer;
pub use checks::note_check;
use graph::Graph;
pub use graph::place;
pub use peers::check_fact;
use peers::{Depth, ask, change, change_facts};

const READING_INTERVAL: Duration = Duration::from_secs(30);
/// A graph is laid out best when it comes whole, but one slow agent must not keep it from being shown.
const FIRST_READING_WAIT: Duration = Duration::from_secs(1);
/// Changes that come together are published together.
const PUBLISH_DELAY: Duration = Duration::from_millis(250);
/// A client that has vanished never turns the watch off.
const WATCH_LIFETIME: Duration = Duration::from_mins(10);
const MAX_FOLLOWED_NODES: usize = 8;

#[derive(Default)]
pub struct State {
    lists: peers::Lists,
    records: checks::Records,
    /// Each call under way holds a clone.
    loads: HashMap<ConnectionId, Arc<()>>,
    /// Whom each workflow names, as of this revision, so that a rebuild need not parse it again.
    workflows: HashMap<WorkflowId, (WorkflowSummary, Vec<AgentName>)>,
    watch: Option<Watch>,
}

impl State {
    fn follows(&self, node: &NodeId) -> bool {
        self.watch.iter().flat_map(|watch| &watch.followed).any(|details| details.node.id == *node)
    }
}

/// What clients have been told.
struct Watch {
    /// `None` until the first reply.
    mesh: Option<Mesh>,
    /// The nodes last asked for, by any client, oldest first.
    followed: Vec<NodeDetails>,
    read_at: Instant,
    wanted_at: Instant,
}

pub fn serve(core: &mut Core, command: MeshCommand) -> Result<Response, Problem> {
    match command {
        MeshCommand::Show => now(Graph::new(core)?.mesh),
        MeshCommand::Watch { on: true } => watch(core),
        MeshCommand::Watch { on: false } => {
            end_watch(core);
            now(Graph::new(core)?.mesh)
        }
        MeshCommand::Refresh => refresh(core),
        MeshCommand::Details { node } => now(follow(core, node)?),
        MeshCommand::Ping { node } => ping(core, node),
        MeshCommand::Route { need, prefer } => router::route(core, &need, prefer),
        MeshCommand::ResetCircuit { connection } => switch(core, &connection, Input::Closed),
        MeshCommand::Pause { connection, on } => switch(core, &connection, Input::Paused(on)),
        MeshCommand::Register { at, connection } => peers::register(core, at, connection),
        MeshCommand::Remove { at, peer } => {
            change(core, at, Some(peer.clone()), |agent| async move { agent.remove_peer(&peer).await }.boxed())
        }
        MeshCommand::Touch { at, peer } => {
            change(core, at, Some(peer.clone()), |agent| async move { agent.touch_peer(&peer).await }.boxed())
        }
        MeshCommand::ResetPeerCircuit { at, peer } => {
            change(core, at, Some(peer.clone()), |agent| async move { agent.reset_circuit(&peer).await }.boxed())
        }
        MeshCommand::CleanUp { at } => {
            change(core, at, None, |agent| async move { agent.clean_up_peers().await }.boxed())
        }
        MeshCommand::Facts { at } => later(peers::facts(core, at)?),
        MeshCommand::AddFact { at, category, content, readers } => {
            peers::check_fact(&category, &content)?;
            change_facts(core, at, None, |agent| {
                async move { agent.add_fact(category.trim(), &content, &readers).await }.boxed()
            })
        }
        MeshCommand::DeleteFact { at, id } => {
            change_facts(core, at, Some(id.clone()), |agent| async move { agent.delete_fact(&id).await }.boxed())
        }
        MeshCommand::SyncFacts { at } => {
            later(ask(core, at, None, Need::Write, |agent| async move { agent.sync_facts().await }.boxed())?)
        }
        MeshCommand::Dashboard { at } => {
            later(ask(core, at, None, Need::Read, |agent| async move { agent.dashboard().await }.boxed())?)
        }
    }
}

fn switch(core: &mut Core, connection: &str, input: Input) -> Result<Response, Problem> {
    let id = core.store.connection_named(connection)?.connection.id;
    if id == ConnectionId::LOCAL && matches!(input, Input::Paused(_)) {
        return Err(Problem::BuiltInConnection);
    }
    now(calls::apply(core, id, input)?)
}

fn watch(core: &mut Core) -> Result<Response, Problem> {
    connections::serve(core, ConnectionCommand::Watch)?;
    let readings: Vec<_> =
        peers::reporters(core)?.iter().map(|stored| peers::read(core, stored, Depth::News)).collect();
    let wanted_at = Instant::now();
    let fresh = Watch { mesh: None, followed: Vec::new(), read_at: wanted_at, wanted_at };
    core.mesh.watch.get_or_insert(fresh).wanted_at = wanted_at;
    core.timers.set(Timer::Mesh, READING_INTERVAL);
    let handle = core.handle.clone();
    later(async move {
        tokio::time::timeout(FIRST_READING_WAIT, tokio::spawn(future::join_all(readings))).await.ok();
        let begin = |core: &mut Core| {
            let mesh = publish(core)?;
            core.mesh.watch.iter_mut().for_each(|watch| watch.mesh = Some(mesh.clone()));
            Ok(mesh)
        };
        handle.call(begin).await
    })
}

fn end_watch(core: &mut Core) {
    if core.mesh.watch.take().is_some() {
        core.clients.emit(MeshEvent::WatchEnded);
    }
}

/// Says that the graph, or a node that is followed, may have changed.
pub fn outdate(core: &mut Core) {
    if core.mesh.watch.is_some() {
        core.timers.set(Timer::Mesh, PUBLISH_DELAY);
    }
}

pub fn tick(core: &mut Core) {
    let Some(watch) = &mut core.mesh.watch else { return };
    if watch.wanted_at.elapsed() >= WATCH_LIFETIME {
        return end_watch(core);
    }
    let is_due = watch.read_at.elapsed() >= READING_INTERVAL;
    if is_due {
        watch.read_at = Instant::now();
    }
    core.timers.set(Timer::Mesh, READING_INTERVAL.saturating_sub(watch.read_at.elapsed()));
    // A failing store is reported where it matters, and the next tick tries again.
    for stored in peers::reporters(core).unwrap_or_default() {
        if is_due || core.mesh.lists.of(&stored.connection).is_none() {
            let reading = peers::read(core, &stored, Depth::News);
            core.network.spawn(reading);
        }
    }
    publish(core).ok();
}

fn publish(core: &mut Core) -> Result<Mesh, Problem> {
    let graph = Graph::new(core)?;
    let followed = core.mesh.watch.iter().flat_map(|watch| &watch.followed);
    let latest: Vec<_> = followed.map(|told| details::details(core, &graph, &told.node.id).ok()).collect();
    let Some(watch) = &mut core.mesh.watch else { return Ok(graph.mesh) };
    if let Some(at) = graph.changes_at {
        core.timers.set(Timer::Mesh, at.duration_since(Timestamp::now()).unsigned_abs());
    }
    if let Some(told) = watch.mesh.as_mut().filter(|told| **told != graph.mesh) {
        told.clone_from(&graph.mesh);
        core.clients.emit(MeshEvent::Changed(graph.mesh.clone()));
    }
    for (told, details) in watch.followed.iter_mut().zip(latest) {
        if let Some(details) = details.filter(|details| details != told) {
            told.clone_from(&details);
            core.clients.emit(MeshEvent::Details(Box::new(details)));
        }
    }
    Ok(graph.mesh)
}

fn follow(core: &mut Core, node: NodeId) -> Result<NodeDetails, Problem> {
    let graph = Graph::new(core)?;
    let details = details::details(core, &graph, &node)?;
    if let Some(Watch { followed, .. }) = &mut core.mesh.watch {
        // Other clients may not have heard of a change yet, so what they were told stays.
        let told = followed.extract_if(.., |told| told.node.id == node).next();
        followed.push(told.unwrap_or_else(|| details.clone()));
        followed.drain(..followed.len().saturating_sub(MAX_FOLLOWED_NODES));
    }
    Ok(details)
}

/// Checks it and reads its peers. Gives whether it is online.
fn examine(core: &mut Core, stored: &StoredConnection) -> BoxFuture<'static, bool> {
    let check = connections::check(core, stored);
    let reading = stored.connection.kind.has_mesh().then(|| peers::read(core, stored, Depth::Whole));
    future::join(check, OptionFuture::from(reading)).map(|(checked, _)| checked.is_ok()).boxed()
}

fn refresh(core: &mut Core) -> Result<Response, Problem> {
    let examinations: Vec<_> = core.store.connections()?.iter().map(|stored| examine(core, stored)).collect();
    let handle = core.handle.clone();
    later(async move {
        future::join_all(examinations).await;
        handle
            .call(|core| {
                checks::save_checks(core);
                publish(core)
            })
            .await
    })
}

fn ping(core: &mut Core, id: NodeId) -> Result<Response, Problem> {
    let graph = Graph::new(core)?;
    let node = graph.node(&id)?;
    if node.kind == NodeKind::Peer {
        return Err(MeshProblem::PeerNotConnected { name: node.name.clone() }.into());
    }
    let Some(connection) = graph.connection(node).map(|own| own.id).filter(|own| *own != ConnectionId::LOCAL) else {
        return now(follow(core, id)?);
    };
    let stored = core.store.connection(connection)?;
    let (examination, handle) = (examine(core, &stored), core.handle.clone());
    later(async move {
        let is_online = examination.await;
        let finish = move |core: &mut Core| {
            is_online.then(|| calls::apply(core, connection, Input::Revived)).transpose()?;
            checks::save_checks(core);
            let graph = Graph::new(core)?;
            details::details(core, &graph, &id)
        };
        handle.call(finish).await
    })
}
