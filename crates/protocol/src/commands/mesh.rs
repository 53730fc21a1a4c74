use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Mesh, NodeDetails, NodeId, Prefer};

/// `at` is always the name of a Hercules connection, and `peer` an id in that agent's list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeshCommand {
    /// Replies with the [`Mesh`] as it is known. It touches no network.
    Show,
    /// Replies like `Show`. While it is on, peers are read at once and every 30 s, and changes come as [`MeshEvent`]s.
    Watch {
        on: bool,
    },
    /// Checks every connection and reads every agent's peers, then replies with the [`Mesh`].
    Refresh,
    /// Replies with [`NodeDetails`], from what is known. While watching, the nodes last asked for are followed.
    Details {
        node: NodeId,
    },
    /// Checks the node's connection now, and replies with [`NodeDetails`]. A reported peer is refused.
    Ping {
        node: NodeId,
    },
    /// Replies with the [`crate::Ranking`] of those who could do what `need` says.
    Route {
        need: String,
        prefer: Prefer,
    },
    /// Tells `at` of the agent behind the connection `connection`. No key is passed on.
    Register {
        at: String,
        connection: String,
    },
    Remove {
        at: String,
        peer: String,
    },
    /// Marks the peer as seen now, so that it does not expire.
    Touch {
        at: String,
        peer: String,
    },
    /// Removes expired peers. Replies with [`Affected`].
    CleanUp {
        at: String,
    },
    /// Closes the agent's circuit to its peer.
    ResetPeerCircuit {
        at: String,
        peer: String,
    },
    /// Closes Plenum's own circuit to a connection.
    ResetCircuit {
        connection: String,
    },
    /// While it is on, every call to the connection is refused.
    Pause {
        connection: String,
        on: bool,
    },
    /// Replies with the agent's shared [`Fact`]s, newest first.
    Facts {
        at: String,
    },
    /// The agent passes it on to its peers. An empty `readers` means all of them. Replies like `Facts`.
    AddFact {
        at: String,
        category: String,
        content: String,
        readers: Vec<String>,
    },
    /// Peers keep their copies. Replies like `Facts`.
    DeleteFact {
        at: String,
        id: String,
    },
    /// Has the agent fetch its peers' facts. Replies with [`Affected`].
    SyncFacts {
        at: String,
    },
    /// Replies with the agent's [`Dashboard`].
    Dashboard {
        at: String,
    },
}

/// Sent only while watching, and only when the value differs from the last one sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeshEvent {
    Changed(Mesh),
    Details(Box<NodeDetails>),
    /// A client turned the watch off, or nobody has turned it on for ten minutes. Whoever still wants it asks again.
    WatchEnded,
}

/// The rules of [`crate::AgentProblem`] hold here too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MeshProblem {
    #[error(
        "the last {failures} calls to “{name}” failed, so its circuit is open. It is tried again in {seconds} s, or at once if you ping it or reset the circuit. The last failure: {detail}"
    )]
    CircuitOpen { name: String, failures: u32, seconds: u64, detail: String },
    #[error("“{name}” is paused. Resume it in the mesh, or with `plenum mesh resume`")]
    ConnectionPaused { name: String },
    #[error("“{name}” is only reported by an agent, so Plenum does not contact it. Connect to it first")]
    PeerNotConnected { name: String },
    #[error("“{name}” cannot be a peer. Choose another Hercules or A2A agent")]
    CannotBePeer { name: String },
    #[error("“{name}” does not list “{id}”. It may have been removed")]
    NotListed { name: String, id: String },
    #[error("“{name}” has no such mesh function. It may be an older agent")]
    MeshRouteMissing { name: String },
    #[error("say what is needed, in 1 to {limit} characters")]
    BadNeed { limit: usize },
    #[error("a fact needs a category and a text, of at most {limit} characters together")]
    BadFact { limit: usize },
}

/// How many things an operation removed or received.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affected {
    pub count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub id: String,
    pub category: String,
    /// It may have several lines.
    pub content: String,
    pub source: String,
    /// Empty means everyone.
    pub readers: Vec<String>,
    pub updated_at: Option<Timestamp>,
}

/// An agent's own figures. Those that it does not give are `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dashboard {
    pub peers: Option<u64>,
    pub healthy: Option<u64>,
    pub degraded: Option<u64>,
    pub unhealthy: Option<u64>,
    pub requests: Option<u64>,
    pub delegations: Option<u64>,
    pub circuit_rejections: Option<u64>,
    pub denials: Option<u64>,
    pub skills: Option<u64>,
    pub evaluations: Option<u64>,
    pub evaluations_passed: Option<u64>,
    /// The most used first, with the number of uses.
    pub top_skills: Vec<(String, u64)>,
}
