//! Puts the graph together from what is known. It touches no network, and never follows a reported peer.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use plenum_protocol::{
    AgentName, Circuit, Connection, Edge, Mesh, Model, Node, NodeHealth, NodeId, NodeKind, PeerReport, Problem,
    Relation, ReportedPeer, address, workflow::Workflow,
};
use url::Url;

use super::breaker::Breaker;
use crate::{
    connections,
    core::Core,
    namespace::{self, Composite},
};

const MAX_PEER_NODES: usize = 2000;

#[derive(Default)]
pub struct Graph {
    pub mesh: Mesh,
    connections: HashMap<String, Connection>,
    places: HashMap<NodeId, usize>,
    reports: HashMap<NodeId, Vec<PeerReport>>,
    /// When the first open circuit becomes half-open.
    pub changes_at: Option<Timestamp>,
}

impl Graph {
    pub fn new(core: &mut Core) -> Result<Self, Problem> {
        let (all, now) = (connections::track_all(core)?, Timestamp::now());
        let breakers = core.store.circuits::<Breaker>()?;
        let changes_at = breakers.values().filter_map(|breaker| breaker.retry_at(now)).min();
        let mut graph = Self { changes_at, ..Self::default() };
        for connection in &all {
            let id = connection.id;
            graph.add_connection(
                connection,
                Node {
                    health: core.mesh.records.grade(id, &core.connections.health(id)),
                    circuit: breakers.get(&id).map(|breaker| breaker.circuit(now)).unwrap_or_default(),
                    has_unread_peers: core.mesh.lists.of(connection).is_some_and(|list| list.problem.is_some()),
                    ..node_of(connection)
                },
            );
        }
        let mut named = Vec::new();
        for holder in namespace::name_holders(core)? {
            let name = holder.name();
            let (node, members, spare) = match &holder {
                Composite::Assistant(assistant) => {
                    let node = blank(NodeId::assistant(name), name, NodeKind::Assistant);
                    (node, vec![&assistant.model], assistant.fast_model.as_ref())
                }
                Composite::Council(council) => {
                    let seated = council.seats.iter().map(|(agent, _)| agent).collect();
                    (blank(NodeId::council(name), name, NodeKind::Council), seated, None)
                }
                Composite::Pool(_) | Composite::Workflow(_) => continue,
            };
            let health = graph.health_of_members(members.iter().copied());
            named.extend(spare.into_iter().chain(members).map(|agent| (node.id.clone(), agent.clone())));
            graph.add(Node { agent: Some(name.into()), health, ..node });
        }
        let mut read_before = std::mem::take(&mut core.mesh.workflows);
        for saved in core.store.workflows(None)?.items {
            let agent = AgentName::from(saved.name.as_str());
            if saved.is_trusted && !core.store.is_shadowed(&agent)? {
                let node = blank(NodeId::workflow(saved.id), &saved.name, NodeKind::Workflow);
                let asked = match read_before.remove(&saved.id).filter(|(read, _)| *read == saved) {
                    Some((_, asked)) => asked,
                    None => asked_by(*core.store.workflow(saved.id, None)?.workflow),
                };
                named.extend(asked.iter().map(|agent| (node.id.clone(), agent.clone())));
                core.mesh.workflows.insert(saved.id, (saved, asked));
                graph.add(Node { agent: Some(agent), ..node });
            }
        }
        let known = Known::new(&all);
        for (connection, list) in
            all.iter().filter_map(|connection| Some((connection, core.mesh.lists.of(connection)?)))
        {
            graph.mesh.peers_left_out += list.peers.left_out;
            graph.add_peers(connection, &list.peers.listed, &known);
        }
        let is_present =
            |edge: &Edge| edge.from != edge.to && [&edge.from, &edge.to].iter().all(|id| graph.places.contains_key(id));
        let calls: Vec<_> = core.store.calls()?.into_iter().filter(is_present).collect();
        graph.add_calls(calls, named);
        graph.connections = all.into_iter().map(|connection| (connection.name.clone(), connection)).collect();
        Ok(graph)
    }

    pub fn node(&self, id: &NodeId) -> Result<&Node, Problem> {
        self.places.get(id).map(|place| &self.mesh.nodes[*place]).ok_or_else(|| Problem::not_found(id))
    }

    /// The connection that the node is, or that hosts it.
    pub fn connection(&self, node: &Node) -> Option<&Connection> {
        self.connections.get(node.connection.as_ref()?)
    }

    pub fn reports(&self, node: &Node) -> &[PeerReport] {
        self.reports.get(&node.id).map_or(&[], Vec::as_slice)
    }

    /// Returns whether it is new.
    fn add(&mut self, node: Node) -> bool {
        let is_new = !self.places.contains_key(&node.id);
        if is_new {
            self.places.insert(node.id.clone(), self.mesh.nodes.len());
            self.mesh.nodes.push(node);
        }
        is_new
    }

    fn add_connection(&mut self, connection: &Connection, host: Node) {
        self.add(host.clone());
        for model in &connection.models {
            let (id, chats) = (NodeId::model(connection.id, &model.name), connection.offers_for_chat(model));
            let node = Node {
                id: id.clone(),
                name: model.name.clone(),
                kind: NodeKind::Model,
                agent: chats.then(|| AgentName::new(&connection.name, &model.name)),
                capabilities: abilities_of(model, chats),
                has_unread_peers: false,
                ..host.clone()
            };
            if self.add(node) {
                self.mesh.edges.push(Edge { from: host.id.clone(), to: id, relation: Relation::Hosts });
            }
        }
    }

    /// Those that were `counted`, and with a count of 0 those that a definition only names.
    fn add_calls(&mut self, counted: Vec<Edge>, named: Vec<(NodeId, AgentName)>) {
        let Mesh { nodes, edges, .. } = &mut self.mesh;
        let mut linked: HashSet<_> = counted.iter().map(|edge| (edge.from.clone(), edge.to.clone())).collect();
        edges.extend(counted);
        let ids: HashMap<_, _> =
            nodes.iter().filter_map(|node| Some((node.agent.as_ref()?.as_str(), &node.id))).collect();
        for (from, agent) in named {
            if let Some(&to) = ids.get(agent.as_str().trim())
                && from != *to
                && linked.insert((from.clone(), to.clone()))
            {
                edges.push(Edge { from, to: to.clone(), relation: Relation::Calls { count: 0 } });
            }
        }
    }

    /// A council answers as long as one member does.
    fn health_of_members<'a>(&self, members: impl Iterator<Item = &'a AgentName>) -> NodeHealth {
        let hosts = || self.mesh.nodes.iter().filter(|node| node.kind != NodeKind::Model);
        let health = |member: &AgentName| hosts().find(|node| node.name == member.connection()).map(|node| node.health);
        let all: HashSet<_> = members.map(|member| health(member).unwrap_or_default()).collect();
        let best_first = [NodeHealth::Healthy, NodeHealth::Slow, NodeHealth::Unknown];
        best_first.into_iter().find(|health| all.contains(health)).unwrap_or(NodeHealth::Offline)
    }

    fn add_peers(&mut self, reporter: &Connection, peers: &[ReportedPeer], known: &Known) {
        let from = NodeId::connection(reporter.id);
        let mut listed = HashSet::from([from.clone()]);
        for peer in peers {
            let to = known.node_of(peer);
            if !listed.insert(to.clone()) {
                continue;
            }
            if !self.places.contains_key(&to) && self.reports.len() >= MAX_PEER_NODES {
                self.mesh.peers_left_out += 1;
                continue;
            }
            self.add(Node {
                address: peer.address.clone(),
                ..blank(to.clone(), if peer.title.is_empty() { &peer.id } else { &peer.title }, NodeKind::Peer)
            });
            let node = &mut self.mesh.nodes[self.places[&to]];
            if node.kind == NodeKind::Peer {
                (node.health, node.circuit) = (node.health.max(peer.health), node.circuit.max(peer.circuit));
                if node.capabilities.is_empty() {
                    node.capabilities = peer.capabilities.iter().map(|capability| capability.name.clone()).collect();
                }
            }
            let relation = Relation::Lists { peer: peer.id.clone(), trust: peer.trust.clone(), circuit: peer.circuit };
            self.mesh.edges.push(Edge { from: from.clone(), to: to.clone(), relation });
            self.reports.entry(to).or_default().push(PeerReport { at: reporter.name.clone(), peer: peer.clone() });
        }
    }
}

fn asked_by(mut workflow: Workflow) -> Vec<AgentName> {
    let mut asked = Vec::from_iter(workflow.called().map(AgentName::from));
    workflow.visit_agents(&mut |agent| asked.push(agent.clone()));
    asked
}

fn blank(id: NodeId, name: &str, kind: NodeKind) -> Node {
    Node {
        id,
        name: name.to_owned(),
        kind,
        health: NodeHealth::Unknown,
        circuit: Circuit::Closed,
        connection: None,
        protocol: None,
        agent: None,
        address: None,
        capabilities: Vec::new(),
        has_unread_peers: false,
    }
}

fn node_of(connection: &Connection) -> Node {
    let (is_agent, mut seen) = (connection.kind.is_agent(), HashSet::new());
    let claims = connection.profile.iter().flat_map(|profile| profile.capabilities.iter().chain(&profile.skills));
    Node {
        connection: Some(connection.name.clone()),
        protocol: Some(connection.kind),
        agent: is_agent.then(|| connection.name.as_str().into()),
        address: Some(connection.url.clone()).filter(|url| !url.is_empty()),
        capabilities: claims
            .filter(|claim| seen.insert(claim.name.to_lowercase()))
            .map(|claim| claim.name.clone())
            .collect(),
        ..blank(
            NodeId::connection(connection.id),
            &connection.name,
            if is_agent { NodeKind::Agent } else { NodeKind::Server },
        )
    }
}

fn abilities_of(model: &Model, chats: bool) -> Vec<String> {
    let all = [("chat", chats), ("images", model.takes_images == Some(true)), ("local", model.runs_locally)];
    all.into_iter().filter(|(_, has)| *has).map(|(name, _)| name.to_owned()).collect()
}

/// The connections that a reported peer may turn out to be.
#[derive(Default)]
struct Known {
    by_address: HashMap<String, NodeId>,
    /// `None` for an id that several claim.
    by_id: HashMap<String, Option<NodeId>>,
}

impl Known {
    fn new(all: &[Connection]) -> Self {
        let mut known = Self::default();
        for connection in all.iter().filter(|connection| connection.kind.is_agent() || connection.kind.has_mesh()) {
            let node = NodeId::connection(connection.id);
            if let Some(place) = place(&connection.url) {
                known.by_address.entry(place).or_insert(node.clone());
            }
            if let Some(profile) = &connection.profile {
                known.by_id.entry(profile.id.clone()).and_modify(|claimed| *claimed = None).or_insert(Some(node));
            }
        }
        known
    }

    fn node_of(&self, peer: &ReportedPeer) -> NodeId {
        let at_address = peer.address.as_deref().and_then(place).and_then(|place| self.by_address.get(&place));
        at_address.or_else(|| self.by_id.get(&peer.id)?.as_ref()).cloned().unwrap_or_else(|| NodeId::peer(&peer.id))
    }
}

/// The same for all spellings of this machine.
pub fn place(text: &str) -> Option<String> {
    let url = Url::parse(&address::without_version(text)).ok()?;
    let host = if address::is_loopback(&url) { "localhost" } else { url.host_str()? };
    Some(format!("{host}:{}{}", url.port_or_known_default()?, url.path().trim_end_matches('/')))
}
