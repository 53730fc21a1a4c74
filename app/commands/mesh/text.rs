//! The mesh as tables and as DOT.

use std::collections::HashMap;

use plenum_protocol::{
    Capability, Circuit, Dashboard, Edge, Mesh, Node, NodeDetails, NodeHealth, NodeKind, PeerReport, Relation,
};

use crate::output::{local_time, one_line, padded_row, table};

const LABEL_WIDTH: usize = 18;
const MOST_CELL_WIDTH: usize = 80;

/// So that one long name does not stretch every row of a table. JSON has it whole.
pub fn cell(text: String) -> String {
    console::truncate_str(&one_line(&text), MOST_CELL_WIDTH, "…").into_owned()
}

pub fn some(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn milliseconds(ms: Option<u64>) -> String {
    some(ms.map(|ms| format!("{ms} ms")))
}

pub fn dollars(dollars: Option<f64>) -> String {
    some(dollars.map(|dollars| if dollars > 0.0 { format!("${dollars:.4}") } else { "free".to_owned() }))
}

pub fn whole_name(node: &Node) -> String {
    match (&node.connection, node.kind) {
        (Some(connection), NodeKind::Model) => format!("{connection}/{}", node.name),
        _ => node.name.clone(),
    }
}

fn relation(relation: &Relation) -> String {
    match relation {
        Relation::Hosts => "hosts".to_owned(),
        Relation::Calls { count: 0 } => "calls".to_owned(),
        Relation::Calls { count } => format!("calls ({count})"),
        Relation::Lists { peer, trust, circuit } => {
            let circuit = if *circuit == Circuit::Closed { String::new() } else { format!("circuit {circuit}") };
            let remarks =
                Vec::from_iter([peer.as_str(), trust, &circuit].into_iter().filter(|remark| !remark.is_empty()));
            format!("lists ({})", remarks.join(", "))
        }
    }
}

/// A model's name says who hosts it, so those links are left out.
pub fn graph(mesh: &Mesh) -> String {
    if mesh.nodes.is_empty() {
        return String::new();
    }
    let node = |node: &Node| {
        let address = some(node.address.as_ref().filter(|_| node.kind != NodeKind::Model));
        let Node { kind, health, circuit, capabilities, .. } = node;
        [whole_name(node), kind.to_string(), health.to_string(), circuit.to_string(), address, capabilities.join(", ")]
            .map(cell)
    };
    let nodes = table(["NAME", "KIND", "HEALTH", "CIRCUIT", "ADDRESS", "CAPABILITIES"], mesh.nodes.iter().map(node));
    let names: HashMap<_, _> = mesh.nodes.iter().map(|node| (&node.id, whole_name(node))).collect();
    let link =
        |edge: &Edge| [some(names.get(&edge.from)), some(names.get(&edge.to)), relation(&edge.relation)].map(cell);
    let links: Vec<_> = mesh.edges.iter().filter(|edge| edge.relation != Relation::Hosts).map(link).collect();
    if links.is_empty() { nodes } else { format!("{nodes}\n{}", table(["FROM", "TO", "LINK"], links.into_iter())) }
}

/// Graphviz reads escapes and entities within a string.
fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

pub fn dot(mesh: &Mesh) -> String {
    let node = |node: &Node| {
        let shape = match node.kind {
            NodeKind::Agent => "ellipse",
            NodeKind::Peer => "ellipse, style=dashed",
            NodeKind::Server => "box",
            NodeKind::Model => "hexagon",
            NodeKind::Assistant | NodeKind::Council => "diamond",
            NodeKind::Workflow => "cds",
        };
        let color = match node.health {
            NodeHealth::Unknown => "gray",
            NodeHealth::Healthy => "darkgreen",
            NodeHealth::Slow => "orange",
            NodeHealth::Offline => "red",
        };
        format!(
            "  {} [label={}, shape={shape}, color={color}];\n",
            quoted(&node.id.0),
            quoted(&cell(node.name.clone()))
        )
    };
    let edge = |edge: &Edge| {
        let style = if matches!(edge.relation, Relation::Lists { .. }) { "dashed" } else { "solid" };
        let [from, to, label] = [&edge.from.0, &edge.to.0, &cell(relation(&edge.relation))].map(|text| quoted(text));
        format!("  {from} -> {to} [label={label}, style={style}];\n")
    };
    format!(
        "digraph mesh {{\n{}}}\n",
        String::from_iter(mesh.nodes.iter().map(node).chain(mesh.edges.iter().map(edge)))
    )
}

/// Leaves out those without a value.
fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let line = |(label, value): (&str, String)| {
        padded_row([(label, LABEL_WIDTH), (&one_line(&value), 0)].into_iter(), " ") + "\n"
    };
    fields.into_iter().filter(|(_, value)| !value.is_empty()).map(line).collect()
}

pub fn details(details: &NodeDetails) -> String {
    let NodeDetails { node, failures, failure_limit, .. } = details;
    let names = |all: &[Capability]| Vec::from_iter(all.iter().map(|one| one.name.as_str())).join(", ");
    let is_connected = node.connection.is_some();
    let report = |PeerReport { at, peer }: &PeerReport| {
        let seen = some(peer.last_seen.map(|time| format!(", seen {}", local_time(time))));
        let trust = if peer.trust.is_empty() { "unknown" } else { &peer.trust };
        ("Listed by", format!("{at} as {}: trust {trust}, circuit {}{seen}", peer.id, peer.circuit))
    };
    let own = [
        ("Name", whole_name(node)),
        ("Kind", format!("{}{}", node.kind, some(node.protocol.map(|protocol| format!(" ({protocol})"))))),
        ("Address", some(node.address.as_ref())),
        ("Description", details.description.clone()),
        ("Version", details.version.clone()),
        ("Health", node.health.to_string()),
        ("Problem", some(details.problem.as_ref())),
        ("Peers unread", some(details.peers_problem.as_ref())),
        (
            "Circuit",
            format!(
                "{}{}",
                node.circuit,
                some(is_connected.then(|| format!(", {failures} of {failure_limit} failures")))
            ),
        ),
        ("Median latency", milliseconds(details.median_ms)),
        ("Uptime this week", some(details.uptime.map(|share| format!("{:.1} %", 100.0 * share)))),
        ("Calls this week", some((node.kind != NodeKind::Peer).then_some(details.calls))),
        ("Cost this week", dollars(details.dollars)),
        ("Capabilities", names(&details.capabilities)),
        ("Skills", names(&details.skills)),
    ];
    fields(own.into_iter().chain(details.reports.iter().map(report)))
}

pub fn dashboard(dashboard: &Dashboard) -> String {
    let figures = [
        ("Peers", dashboard.peers),
        ("Healthy", dashboard.healthy),
        ("Degraded", dashboard.degraded),
        ("Unhealthy", dashboard.unhealthy),
        ("Requests", dashboard.requests),
        ("Delegations", dashboard.delegations),
        ("Circuit rejections", dashboard.circuit_rejections),
        ("Denials", dashboard.denials),
        ("Skills", dashboard.skills),
        ("Evaluations", dashboard.evaluations),
        ("Of them passed", dashboard.evaluations_passed),
    ];
    let used = Vec::from_iter(dashboard.top_skills.iter().map(|(name, uses)| format!("{name} ({uses})"))).join(", ");
    fields(figures.into_iter().map(|(label, figure)| (label, some(figure))).chain([("Most used", used)]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_leave_its_string_in_dot() {
        assert_eq!(super::quoted("a\"]; b\n&lt;\\"), r#""a\"]; b &amp;lt;\\""#);
    }
}
