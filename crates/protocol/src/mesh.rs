//! The mesh: one graph of connections, models, councils and the peers that agents report.
//!
//! All text of a reported peer is another program's. It is bounded and has no control characters.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{AgentName, Capability, ConnectionId, Kind, Problem};

/// The same across refreshes, restarts and renames of connections.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NodeId(pub String);

impl NodeId {
    pub fn connection(id: ConnectionId) -> Self {
        Self(format!("connection:{id}"))
    }

    pub fn model(connection: ConnectionId, model: &str) -> Self {
        Self(format!("model:{connection}/{model}"))
    }

    pub fn council(name: &str) -> Self {
        Self(format!("council:{name}"))
    }

    pub fn assistant(name: &str) -> Self {
        Self(format!("assistant:{name}"))
    }

    pub fn workflow(id: crate::WorkflowId) -> Self {
        Self(format!("workflow:{id}"))
    }

    pub fn peer(agent_id: &str) -> Self {
        Self(format!("peer:{agent_id}"))
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// It holds nothing that changes with each check, such as a latency or a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// Each connection, by name, and its models; then councils; then reported peers.
    pub nodes: Vec<Node>,
    /// Between two different nodes of `nodes`. There is one of each kind at most from one node to another.
    pub edges: Vec<Edge>,
    /// Reported peers beyond the limits.
    pub peers_left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub id: NodeId,
    /// A connection's or council's name, a model's without its connection, or what a peer is reported as.
    pub name: String,
    pub kind: NodeKind,
    pub health: NodeHealth,
    /// Plenum's own circuit to it. For a reported peer, the worst that any agent has.
    pub circuit: Circuit,
    /// The name of the connection that it is, or that hosts it.
    pub connection: Option<String>,
    pub protocol: Option<Kind>,
    /// What to chat with, if it can be asked.
    pub agent: Option<AgentName>,
    /// For a peer, an HTTP address to offer for connecting, which nothing has contacted.
    pub address: Option<String>,
    /// The names of its capabilities and skills.
    pub capabilities: Vec<String>,
    /// It is an agent whose list of peers could not be read. Its details say why.
    pub has_unread_peers: bool,
}

impl Node {
    pub fn needs_attention(&self) -> bool {
        let is_unwell = matches!(self.health, NodeHealth::Slow | NodeHealth::Offline);
        is_unwell || self.circuit != Circuit::Closed || self.has_unread_peers
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NodeKind {
    /// A connection that is itself an agent.
    Agent,
    /// A connection that hosts models.
    Server,
    Model,
    Assistant,
    Council,
    Workflow,
    /// An agent that others report, and that is no connection.
    Peer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NodeHealth {
    #[default]
    Unknown,
    Healthy,
    Slow,
    Offline,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum Circuit {
    /// Calls go through.
    #[default]
    Closed,
    /// A call is let through as a trial.
    HalfOpen,
    /// Calls are refused.
    Open,
    /// A person holds it open.
    Paused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    #[serde(flatten)]
    pub relation: Relation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Relation {
    Hosts,
    /// `from` lists `to` under the id `peer`. Older agents give an empty `trust`.
    Lists {
        peer: String,
        trust: String,
        circuit: Circuit,
    },
    Calls {
        count: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeDetails {
    pub node: Node,
    pub description: String,
    pub version: String,
    pub capabilities: Vec<Capability>,
    pub skills: Vec<Capability>,
    /// Why it is offline.
    pub problem: Option<Problem>,
    /// Why its peers could not be read.
    pub peers_problem: Option<Problem>,
    pub checked_at: Option<Timestamp>,
    /// Of the last hour, oldest first: a connection's checks, or the waits for a model's first token.
    pub latency: Vec<LatencySample>,
    pub median_ms: Option<u64>,
    pub p95_ms: Option<u64>,
    /// The share of checks that passed in the last seven days, from 0 to 1.
    pub uptime: Option<f64>,
    /// Calls in the last seven days, and what those with a price cost in all.
    pub calls: u64,
    pub dollars: Option<f64>,
    /// Failed calls in a row, and how many open the circuit.
    pub failures: u32,
    pub failure_limit: u32,
    /// When an open circuit next lets a call through.
    pub retry_at: Option<Timestamp>,
    /// What each agent that lists it says of it.
    pub reports: Vec<PeerReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LatencySample {
    pub at: Timestamp,
    pub ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeerReport {
    /// The name of the reporting connection.
    pub at: String,
    pub peer: ReportedPeer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReportedPeer {
    pub id: String,
    pub title: String,
    pub description: String,
    pub address: Option<String>,
    pub health: NodeHealth,
    pub trust: String,
    pub circuit: Circuit,
    pub last_seen: Option<Timestamp>,
    pub latency_ms: Option<u64>,
    /// For one call.
    pub dollars: Option<f64>,
    pub capabilities: Vec<Capability>,
}
