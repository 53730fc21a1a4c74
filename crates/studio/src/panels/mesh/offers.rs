//! What can be done to a node, for its menus and its buttons.

use std::collections::HashSet;

use egui::{Id, Ui};
use plenum_protocol::{
    Affected, AgentName, Circuit, Connection, Edge, Kind, Mesh, MeshCommand, Node, NodeDetails, NodeId, NodeKind,
    Relation, RunKind, WorkflowId,
};
use plenum_widgets::{
    controls::{Row, divider, menu_item, submenu},
    icons,
};

use crate::{
    dialogs::{self, Confirm, ConnectionForm},
    panels::{Tab, agent},
    shared::Shared,
};

pub enum Offer {
    Chat(AgentName),
    Compare(AgentName),
    /// Only fills the form in: the address is another program's, and the user sees it before it is contacted.
    Connect(String),
    Page(Box<Connection>),
    Workflow(WorkflowId),
    Assistant(String),
    Ping(NodeId),
    ResetCircuit(String),
    CleanUp(String),
    Edit(Box<Connection>),
    /// With `false`, it resumes.
    Pause(String, bool),
    Disconnect(Box<Connection>),
}

impl Offer {
    /// The likeliest first.
    pub fn all(shared: &Shared, node: &Node) -> Vec<Self> {
        let own = own_connection(shared, node);
        let editable = own.filter(|connection| is_editable(connection)).cloned().map(Box::new);
        let mut workflows = shared.mirror.library.workflows.iter().filter(|_| node.kind == NodeKind::Workflow);
        let offers = [
            node.agent.clone().map(Self::Chat),
            node.agent.clone().map(Self::Compare),
            node.address.clone().filter(|_| node.kind == NodeKind::Peer).map(Self::Connect),
            editable.clone().filter(|_| node.kind == NodeKind::Agent).map(Self::Page),
            workflows.find(|saved| saved.name == node.name).map(|saved| Self::Workflow(saved.id)),
            (node.kind == NodeKind::Assistant).then(|| Self::Assistant(node.name.clone())),
            node.connection.as_ref().map(|_| Self::Ping(node.id.clone())),
            node.connection
                .clone()
                .filter(|_| matches!(node.circuit, Circuit::Open | Circuit::HalfOpen))
                .map(Self::ResetCircuit),
            keeps_peers(node).then(|| Self::CleanUp(node.name.clone())),
            editable.clone().map(Self::Edit),
            editable.as_ref().map(|own| Self::Pause(own.name.clone(), node.circuit != Circuit::Paused)),
            editable.map(Self::Disconnect),
        ];
        offers.into_iter().flatten().collect()
    }

    pub fn describe(&self) -> (&'static str, String) {
        match self {
            Self::Chat(_) => (icons::CHAT_CIRCLE, t!("chat")),
            Self::Compare(_) => (icons::COLUMNS, t!("explorer-add-to-comparison")),
            Self::Connect(_) => (icons::LINK, t!("explorer-connect")),
            Self::Page(_) => (icons::ROBOT, t!("explorer-page")),
            Self::Workflow(_) => (icons::FLOW_ARROW, t!("flow-open-workflow")),
            Self::Assistant(_) => (icons::SPARKLE, t!("explorer-open-assistant")),
            Self::Ping(_) => (icons::PULSE, t!("explorer-ping")),
            Self::ResetCircuit(_) => (icons::ARROW_COUNTER_CLOCKWISE, t!("explorer-reset-circuit")),
            Self::CleanUp(_) => (icons::BROOM, t!("explorer-clean-up")),
            Self::Edit(_) => (icons::PENCIL_SIMPLE, t!("edit")),
            Self::Pause(_, true) => (icons::PAUSE, t!("flow-pause")),
            Self::Pause(_, false) => (icons::PLAY, t!("resume")),
            Self::Disconnect(_) => (icons::PLUGS, t!("explorer-disconnect")),
        }
    }

    pub fn accept(self, shared: &mut Shared) {
        match self {
            Self::Chat(agent) => shared.later(|studio, _| studio.new_conversation(RunKind::Chat, vec![agent])),
            Self::Compare(agent) => shared.later(|studio, _| {
                let comparison = studio.dock.tabs().filter(|tab| matches!(tab, Tab::Compare(_))).last();
                studio.open(comparison.unwrap_or(Tab::Mesh));
                studio.add_to_line_up(agent);
            }),
            Self::Connect(address) => shared.open_dialog(ConnectionForm::at(address)),
            Self::Page(connection) => agent::open(shared, &connection),
            Self::Workflow(id) => shared.later(move |studio, _| studio.open_workflow(id)),
            Self::Assistant(name) => shared.later(|studio, _| studio.edit_assistant(Some(name))),
            Self::Ping(node) => shared.link.load(MeshCommand::Ping { node }, |studio, details: NodeDetails| {
                match &details.problem {
                    Some(problem) => studio.shared.report(problem),
                    None => studio.shared.toasts.success(t!("explorer-pinged", name = &details.node.name)),
                }
                studio.panels.mesh.details.take(details);
            }),
            Self::ResetCircuit(connection) => shared.link.tell(MeshCommand::ResetCircuit { connection }),
            Self::CleanUp(at) => shared.link.load(MeshCommand::CleanUp { at }, |studio, Affected { count }| {
                studio.shared.toasts.success(t!("explorer-cleaned-up", count = count));
            }),
            Self::Edit(connection) => shared.open_dialog(ConnectionForm::editing(&connection)),
            Self::Pause(connection, on) => shared.link.tell(MeshCommand::Pause { connection, on }),
            Self::Disconnect(connection) => shared.open_dialog(dialogs::remove_connection(&connection)),
        }
    }
}

/// The connection that `node` is, and not one that only hosts it.
pub fn own_connection<'a>(shared: &'a Shared, node: &Node) -> Option<&'a Connection> {
    shared.mirror.connection(node.connection.as_ref().filter(|_| node.kind != NodeKind::Model)?)
}

pub fn is_editable(connection: &Connection) -> bool {
    connection.kind != Kind::Local
}

fn keeps_peers(node: &Node) -> bool {
    node.kind != NodeKind::Model && node.protocol.is_some_and(Kind::has_mesh)
}

/// What a double click does.
pub fn open(shared: &mut Shared, node: &Node) {
    if let Some(offer @ (Offer::Chat(_) | Offer::Connect(_))) = Offer::all(shared, node).into_iter().next() {
        offer.accept(shared);
    }
}

/// The first line takes the id `first`, so that it can be given the keyboard.
pub fn menu_ui(ui: &mut Ui, shared: &mut Shared, mesh: &Mesh, node: &Node, mut first: Option<Id>) {
    let mut item = |ui: &mut Ui, icon, label: String| {
        let row = Row::new(&label).icon(ui, icon);
        menu_item(ui, if let Some(id) = first.take() { row.id(id) } else { row })
    };
    let is_last = |offer: &Offer| matches!(offer, Offer::Edit(_) | Offer::Pause(..) | Offer::Disconnect(_));
    let (last, offers): (Vec<_>, Vec<_>) = Offer::all(shared, node).into_iter().partition(is_last);
    let mut needs_divider = !offers.is_empty();
    for offer in offers {
        let (icon, label) = offer.describe();
        if item(ui, icon, label) {
            offer.accept(shared);
        }
    }
    register_ui(ui, shared, mesh, node);
    for edge in mesh.edges.iter().filter(|edge| edge.to == node.id) {
        let Relation::Lists { peer, circuit, .. } = &edge.relation else { continue };
        let Some(lister) = mesh.nodes.iter().find(|other| other.id == edge.from) else { continue };
        if std::mem::replace(&mut needs_divider, true) {
            divider(ui);
        }
        let (name, at, peer) = (&lister.name, || lister.name.clone(), || peer.clone());
        if item(ui, icons::HAND_TAP, t!("explorer-touch", agent = name)) {
            let done = t!("explorer-touched", name = &node.name);
            tell(shared, MeshCommand::Touch { at: at(), peer: peer() }, done);
        }
        if *circuit != Circuit::Closed
            && item(ui, icons::ARROW_COUNTER_CLOCKWISE, t!("explorer-reset-at", agent = name))
        {
            shared.link.tell(MeshCommand::ResetPeerCircuit { at: at(), peer: peer() });
        }
        if item(ui, icons::TRASH, t!("explorer-remove-from", agent = name)) {
            let (detail, command) =
                (t!("explorer-remove-detail", agent = name), MeshCommand::Remove { at: at(), peer: peer() });
            shared.open_dialog(Confirm::removal(&node.name, detail, command));
        }
    }
    if !last.is_empty() {
        divider(ui);
    }
    for offer in last {
        let (icon, label) = offer.describe();
        if item(ui, icon, label) {
            offer.accept(shared);
        }
    }
}

/// Offers the agents that `node` could list, and those that could list it.
fn register_ui(ui: &mut Ui, shared: &mut Shared, mesh: &Mesh, node: &Node) {
    let is_own = |edge: &&Edge| edge.from == node.id || edge.to == node.id;
    let listings = mesh.edges.iter().filter(is_own).filter(|edge| matches!(edge.relation, Relation::Lists { .. }));
    let listed: HashSet<_> = listings.map(|edge| (&edge.from, &edge.to)).collect();
    let could_list = |at: &Node, peer: &Node| {
        keeps_peers(at)
            && at.id != peer.id
            && (keeps_peers(peer) || peer.protocol == Some(Kind::A2a))
            && !listed.contains(&(&at.id, &peer.id))
    };
    for (node_lists, label) in [(true, t!("explorer-register")), (false, t!("explorer-register-with"))] {
        let pairs = mesh.nodes.iter().map(|other| if node_lists { (node, other, other) } else { (other, node, other) });
        let mut pairs = pairs.filter(|(at, peer, _)| could_list(at, peer)).peekable();
        if pairs.peek().is_none() {
            continue;
        }
        submenu(ui, icons::USER_PLUS, &label, |ui| {
            for (at, peer, other) in pairs {
                if menu_item(ui, Row::new(&other.name)) {
                    let done = t!("explorer-registered", agent = &at.name, name = &peer.name);
                    tell(shared, MeshCommand::Register { at: at.name.clone(), connection: peer.name.clone() }, done);
                }
            }
        });
    }
}

fn tell(shared: &mut Shared, command: MeshCommand, done: String) {
    shared.link.load(command, |studio, ()| studio.shared.toasts.success(done));
}
