//! How the graph, the list and the details word and mark a node alike.

use plenum_protocol::{AgentName, Circuit, Node, NodeHealth, NodeKind};
use plenum_widgets::{
    controls::Mark,
    graph::{Condition, Face, Form},
    icons,
    theme::Palette,
};

use crate::{format, shared::Shared};

pub fn kind(kind: NodeKind) -> String {
    match kind {
        NodeKind::Agent => t!("explorer-agent"),
        NodeKind::Server => t!("explorer-server"),
        NodeKind::Model => t!("model"),
        NodeKind::Assistant => t!("mesh-kind-assistant"),
        NodeKind::Council => t!("council"),
        NodeKind::Workflow => t!("inspector-workflow"),
        NodeKind::Peer => t!("explorer-peer"),
    }
}

pub fn form(kind: NodeKind) -> Form {
    match kind {
        NodeKind::Agent | NodeKind::Assistant | NodeKind::Council | NodeKind::Workflow | NodeKind::Peer => Form::Circle,
        NodeKind::Server => Form::Square,
        NodeKind::Model => Form::Hexagon,
    }
}

pub fn health(health: NodeHealth) -> (Condition, String) {
    match health {
        NodeHealth::Healthy => (Condition::Good, t!("explorer-healthy")),
        NodeHealth::Slow => (Condition::Poor, t!("explorer-slow")),
        NodeHealth::Offline => (Condition::Down, t!("explorer-offline")),
        NodeHealth::Unknown => (Condition::Unknown, t!("explorer-unknown")),
    }
}

pub fn circuit(circuit: Circuit) -> String {
    match circuit {
        Circuit::Closed => t!("explorer-circuit-closed"),
        Circuit::HalfOpen => t!("explorer-circuit-half-open"),
        Circuit::Open => t!("explorer-circuit-open"),
        Circuit::Paused => t!("explorer-circuit-paused"),
    }
}

/// What is wrong with it, in a word or two.
pub fn trouble(node: &Node) -> Option<String> {
    match node.health {
        _ if node.circuit == Circuit::Paused => Some(t!("explorer-note-paused")),
        NodeHealth::Offline => Some(t!("offline")),
        _ if node.circuit == Circuit::Open => Some(t!("explorer-note-circuit")),
        _ if node.circuit == Circuit::HalfOpen => Some(t!("explorer-note-trial")),
        NodeHealth::Slow => Some(t!("explorer-note-slow")),
        _ => node.has_unread_peers.then(|| t!("explorer-note-peers")),
    }
}

/// A node that answers its checks but needs attention does not pass for a good one.
pub fn condition(node: &Node) -> Condition {
    match health(node.health).0 {
        Condition::Good | Condition::Unknown if node.needs_attention() => Condition::Poor,
        condition => condition,
    }
}

/// Its kind, and what it speaks or who hosts it.
pub fn nature(node: &Node) -> String {
    match (node.kind, node.protocol, &node.connection) {
        (NodeKind::Agent, Some(protocol), _) => format::kind(protocol),
        (NodeKind::Server, Some(protocol), _) => format!("{} · {}", kind(node.kind), format::kind(protocol)),
        (NodeKind::Model, _, Some(host)) => format!("{} · {host}", kind(node.kind)),
        _ => kind(node.kind),
    }
}

pub fn face(shared: &mut Shared, node: &Node) -> Face {
    match node.kind {
        NodeKind::Agent => Face::Avatar(shared.avatar(&AgentName::from(node.name.as_str()))),
        NodeKind::Server => Face::Icon(icons::HARD_DRIVES),
        NodeKind::Model => Face::Icon(icons::CUBE),
        NodeKind::Assistant => Face::Icon(icons::ROBOT),
        NodeKind::Council => Face::Icon(icons::USERS_THREE),
        NodeKind::Workflow => Face::Icon(icons::FLOW_ARROW),
        NodeKind::Peer => Face::Icon(icons::BROADCAST),
    }
}

pub fn sign(shared: &mut Shared, palette: &Palette, node: &Node) -> Mark {
    match face(shared, node) {
        Face::Avatar(avatar) => Mark::Avatar(avatar),
        Face::Icon(icon) => Mark::Icon(icon, palette.text_muted),
    }
}

pub fn milliseconds(value: u64) -> String {
    if value < 1000 { t!("explorer-milliseconds", value = value) } else { format::seconds(value) }
}
