use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use plenum_protocol::{
    Affected, Dashboard, Fact, Mesh, MeshCommand, Node, NodeDetails, NodeId, NodeKind, Prefer, Ranking, RouteCandidate,
};
use serde_json::json;

use super::hercules::request;
use crate::{
    client::Client,
    output::{Output, local_time, notice, table},
};

mod text;

#[derive(Args)]
pub struct Arguments {
    /// Print the graph for Graphviz
    #[arg(long, conflicts_with = "json")]
    dot: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

// AT is a connection to a Hercules agent, and PEER an id in that agent's list.
#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Check one node now, and show all that is known of it
    Show {
        /// A connection, a council, NAME/MODEL, or a reported peer's id
        node: String,
    },
    /// Rank those who could do something, with reasons
    Route {
        #[arg(required = true)]
        need: Vec<String>,
        /// quality, speed or cost
        #[arg(long, default_value_t)]
        prefer: Prefer,
    },
    /// Tell the Hercules agent AT of another connected agent. No key is passed on
    Register { at: String, connection: String },
    /// Take a peer off the list of the Hercules agent AT
    Remove { at: String, peer: String },
    /// Mark a peer as seen now, so that it does not expire
    Touch { at: String, peer: String },
    /// Remove expired peers from the list of the Hercules agent AT
    Cleanup { at: String },
    /// Close Plenum's circuit to a connection, or with PEER that agent's circuit to its peer
    Reset { connection: String, peer: Option<String> },
    /// Refuse every call to a connection. Councils, pools and the router go on without it
    Pause { connection: String },
    /// End a connection's pause
    Resume { connection: String },
    /// List, add, remove and fetch the facts that a Hercules agent shares
    #[command(subcommand)]
    Memory(Memory),
    /// Show a Hercules agent's own figures about its mesh
    Dashboard { at: String },
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Memory {
    /// List the facts, newest first
    List { at: String },
    /// Add a fact, which the agent passes on to its peers
    Add {
        at: String,
        category: String,
        content: String,
        /// A peer that may read it; repeat it for each. Without any, all may
        #[arg(long, value_name = "PEER")]
        reader: Vec<String>,
    },
    /// Remove a fact. Peers keep their copies
    Remove { at: String, id: String },
    /// Have the agent fetch its peers' facts
    Sync { at: String },
}

pub fn perform(Arguments { dot, action }: Arguments, client: &mut Client, output: &Output) -> Result<()> {
    let (sentence, command) = match action {
        None => return print_graph(dot, client, output),
        Some(_) if dot => {
            return Err(crate::input::WrongUsage::error("--dot prints the whole graph, and takes no command"));
        }
        Some(Action::Show { node }) => return show(&node, client, output),
        Some(Action::Route { need, prefer }) => return route(need.join(" "), prefer, client, output),
        Some(Action::Memory(action)) => return memory(action, client, output),
        Some(Action::Dashboard { at }) => {
            let dashboard: Dashboard = client.request(MeshCommand::Dashboard { at })?;
            return output.report(&json!(dashboard), || text::dashboard(&dashboard));
        }
        Some(Action::Cleanup { at }) => {
            let Affected { count } = request(MeshCommand::CleanUp { at }, client)?;
            return output.confirm(&json!({"removed": count}), format_args!("Expired peers removed: {count}"));
        }
        Some(Action::Register { at, connection }) => {
            (format!("{at} now lists {connection}"), MeshCommand::Register { at, connection })
        }
        Some(Action::Remove { at, peer }) => (format!("{at} no longer lists {peer}"), MeshCommand::Remove { at, peer }),
        Some(Action::Touch { at, peer }) => {
            (format!("{at} has marked {peer} as seen"), MeshCommand::Touch { at, peer })
        }
        Some(Action::Reset { connection: at, peer: Some(peer) }) => {
            (format!("The circuit from {at} to {peer} is closed"), MeshCommand::ResetPeerCircuit { at, peer })
        }
        Some(Action::Pause { connection }) => {
            (format!("{connection} is paused"), MeshCommand::Pause { connection, on: true })
        }
        Some(Action::Resume { connection }) => {
            (format!("{connection} is resumed"), MeshCommand::Pause { connection, on: false })
        }
        Some(Action::Reset { connection, peer: None }) => {
            (format!("The circuit to {connection} is closed"), MeshCommand::ResetCircuit { connection })
        }
    };
    request::<()>(command.clone(), client)?;
    output.confirm(&json!(command), sentence)
}

fn print_graph(dot: bool, client: &mut Client, output: &Output) -> Result<()> {
    let mesh: Mesh = client.request(MeshCommand::Refresh)?;
    output.report(&json!(mesh), || if dot { text::dot(&mesh) } else { text::graph(&mesh) })?;
    if mesh.nodes.is_empty() {
        notice("The mesh is empty. Find agents with `plenum scan`, or add one with `plenum agent add`");
    }
    for node in mesh.nodes.iter().filter(|node| node.has_unread_peers) {
        let details: NodeDetails = client.request(MeshCommand::Details { node: node.id.clone() })?;
        details
            .peers_problem
            .iter()
            .for_each(|problem| notice(format_args!("The peers of {} are not shown: {problem}", node.name)));
    }
    if mesh.peers_left_out > 0 {
        notice(format_args!("Peers beyond the limits, and not shown: {}", mesh.peers_left_out));
    }
    Ok(())
}

fn show(name: &str, client: &mut Client, output: &Output) -> Result<()> {
    // Who lists it is known only from the others.
    let mesh: Mesh = client.request(MeshCommand::Refresh)?;
    let is_named = |node: &&Node| text::whole_name(node) == name || node.id == NodeId::peer(name) || node.id.0 == name;
    let Some(Node { id, kind, .. }) = mesh.nodes.iter().find(is_named) else {
        bail!("nothing in the mesh is named “{name}”. `plenum mesh` lists it all")
    };
    let node = id.clone();
    let command = if *kind == NodeKind::Peer { MeshCommand::Details { node } } else { MeshCommand::Ping { node } };
    let details: NodeDetails = client.request(command)?;
    output.report(&json!(details), || text::details(&details))
}

fn route(need: String, prefer: Prefer, client: &mut Client, output: &Output) -> Result<()> {
    client.request::<Mesh>(MeshCommand::Refresh)?;
    let ranking: Ranking = client.request(MeshCommand::Route { need, prefer })?;
    let row = |(candidate, place): (&RouteCandidate, usize)| {
        [
            text::some(candidate.score.map(|_| place)),
            text::cell(candidate.name.clone()),
            text::some(candidate.score.map(|score| format!("{score:.2}"))),
            format!("{} of {}", candidate.matched, ranking.terms.len()),
            text::milliseconds(candidate.latency_ms),
            text::dollars(candidate.dollars),
            Vec::from_iter(candidate.reasons.iter().map(ToString::to_string)).join("; "),
        ]
    };
    let headings = ["#", "CANDIDATE", "SCORE", "MATCH", "LATENCY", "COST", "WHY"];
    output.report(&json!(ranking), || {
        if ranking.candidates.is_empty() {
            notice("Nobody in the mesh claims that. Try other words");
            return String::new();
        }
        table(headings, ranking.candidates.iter().zip(1..).map(row))
    })?;
    ranking
        .unasked
        .iter()
        .for_each(|(name, problem)| notice(format_args!("The router of {name} was not heard: {problem}")));
    Ok(())
}

fn memory(action: Memory, client: &mut Client, output: &Output) -> Result<()> {
    let command = match action {
        Memory::List { at } => MeshCommand::Facts { at },
        Memory::Add { at, category, content, reader } => {
            MeshCommand::AddFact { at, category, content, readers: reader }
        }
        Memory::Remove { at, id } => MeshCommand::DeleteFact { at, id },
        Memory::Sync { at } => {
            let Affected { count } = request(MeshCommand::SyncFacts { at }, client)?;
            return output.confirm(&json!({"received": count}), format_args!("Facts received: {count}"));
        }
    };
    let facts: Vec<Fact> = request(command, client)?;
    let row = |fact: &Fact| {
        let Fact { id, category, content, source, readers, updated_at } = fact.clone();
        let readers = if readers.is_empty() { "everyone".to_owned() } else { readers.join(", ") };
        [id, category, source, readers, text::some(updated_at.map(local_time)), content]
    };
    let headings = ["ID", "CATEGORY", "FROM", "READERS", "UPDATED", "FACT"];
    output.list(&facts, |fact| json!(fact), (headings, row), "The agent shares no facts")
}
