use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use plenum_protocol::*;
use plenum_testing::{FakeHercules, FakeModels, Reply as FakeReply};
use serde_json::json;

use crate::client::{Client, ask, server};

fn hercules(id: &str) -> FakeHercules {
    let fake = FakeHercules::start().with_open_mesh();
    fake.state().agent_id = id.into();
    fake
}

fn connect(client: &mut Client, name: &str, fake: &FakeHercules) {
    let key = KeyDraft::Pasted(plenum_agents::clean_key(FakeHercules::KEY).expect("a key"));
    let draft =
        ConnectionDraft { name: name.into(), url: fake.url(), kind: Some(Kind::Hercules), key, ..Default::default() };
    client.save(draft).expect("the connection should be saved");
}

fn node<'a>(mesh: &'a Mesh, name: &str) -> &'a Node {
    mesh.nodes.iter().find(|node| node.name == name).expect("the node should be in the mesh")
}

fn links(mesh: &Mesh) -> Vec<String> {
    let name = |id: NodeId| &mesh.nodes.iter().find(|node| node.id == id).expect("an edge should end at a node").name;
    let link = |Edge { from, to, relation }: &'_ Edge| (from.clone(), to.clone(), json!(relation)["kind"].to_string());
    let links = mesh.edges.iter().map(link);
    links.map(|(from, to, kind)| format!("{} {} {}", name(from), kind.trim_matches('"'), name(to))).collect()
}

#[test]
fn lists_with_cycles_end_and_a_reported_address_is_left_alone() {
    let (mut client, atlas, forge, stranger) =
        (Client::new(), hercules("atlas"), hercules("forge"), hercules("stranger"));
    for fake in [&atlas, &forge] {
        fake.add_peer("atlas", &atlas.url().replace("127.0.0.1", "localhost"), &[]);
        fake.add_peer("forge", "", &[]);
        fake.add_peer("stranger", &stranger.url(), &["sql"]);
    }
    connect(&mut client, "a", &atlas);
    connect(&mut client, "f", &forge);
    let mesh: Mesh = client.get(MeshCommand::Refresh);
    assert_eq!(links(&mesh), ["a lists f", "a lists stranger", "f lists a", "f lists stranger"]);
    let peer = node(&mesh, "stranger");
    assert_eq!(
        (peer.kind, peer.address.clone(), &peer.capabilities[..]),
        (NodeKind::Peer, Some(stranger.url()), &["sql".to_owned()][..])
    );
    assert!(matches!(
        client.refusal(MeshCommand::Ping { node: peer.id.clone() }),
        Problem::Mesh(MeshProblem::PeerNotConnected { .. })
    ));
    assert_eq!(client.get::<NodeDetails>(MeshCommand::Details { node: peer.id.clone() }).reports.len(), 2);
    client.get::<Ranking>(MeshCommand::Route { need: "sql".into(), prefer: Prefer::Quality });
    assert!(stranger.requests().is_empty());

    connect(&mut client, "s", &stranger);
    assert_eq!(links(&client.get(MeshCommand::Show)), ["a lists f", "a lists s", "f lists a", "f lists s"]);
}

#[test]
fn an_older_agent_a_closed_gate_and_a_huge_list_each_give_a_clear_state() {
    let (mut client, older, gated, huge) =
        (Client::new(), FakeHercules::start_older().with_open_mesh(), FakeHercules::start(), hercules("huge"));
    older.add_peer("scribe\u{1b}", "", &[]);
    (0..510).for_each(|number| huge.add_peer(&format!("peer-{number}"), "", &[]));
    [("older", &older), ("gated", &gated), ("huge", &huge)]
        .into_iter()
        .for_each(|(name, fake)| connect(&mut client, name, fake));
    let mesh: Mesh = client.get(MeshCommand::Refresh);
    assert_eq!((mesh.nodes.len(), mesh.peers_left_out, node(&mesh, "scribe").kind), (504, 10, NodeKind::Peer));
    let details: NodeDetails = client.get(MeshCommand::Details { node: node(&mesh, "gated").id.clone() });
    assert!(matches!(details.peers_problem, Some(Problem::Hercules(HerculesProblem::PeerCheckRefused { .. }))));
    assert_eq!((details.node.health, details.uptime), (NodeHealth::Healthy, Some(1.0)));

    drop(older);
    let mesh: Mesh = client.get(MeshCommand::Refresh);
    assert_eq!((node(&mesh, "older").health, node(&mesh, "scribe").kind), (NodeHealth::Offline, NodeKind::Peer));
}

#[test]
fn operations_on_peers_show_at_once_in_a_watched_mesh() {
    let (mut client, atlas, forge) = (Client::new(), hercules("atlas").with_samples(), hercules("forge"));
    forge.add_capability("weld", "Joins metal");
    connect(&mut client, "a", &atlas);
    connect(&mut client, "f", &forge);
    let first: Mesh = client.get(MeshCommand::Watch { on: true });
    let seen = |client: &mut Client, holds: fn(&Mesh) -> bool| {
        client.wait_for(|event| matches!(event, Event::Mesh(MeshEvent::Changed(mesh)) if holds(&mesh)).then_some(()));
    };
    let has_peers = |mesh: &Mesh| mesh.nodes.iter().any(|node| node.circuit == Circuit::Open);
    // On a busy machine the first reply does not wait for them.
    if !has_peers(&first) {
        seen(&mut client, has_peers);
    }
    let at = || "a".to_owned();
    client.run(MeshCommand::ResetPeerCircuit { at: at(), peer: "courier".into() });
    seen(&mut client, |mesh| node(mesh, "courier").circuit == Circuit::Closed);
    client.run(MeshCommand::Register { at: at(), connection: "f".into() });
    seen(&mut client, |mesh| links(mesh).contains(&"a lists f".into()));
    let manifest = atlas.state().peers["forge"].manifest.to_string();
    assert!(manifest.contains("weld") && !manifest.contains(FakeHercules::KEY));

    client.run(MeshCommand::Remove { at: at(), peer: "auditor".into() });
    let again = client.refusal(MeshCommand::Remove { at: at(), peer: "auditor".into() });
    assert!(matches!(again, Problem::Mesh(MeshProblem::NotListed { .. })));
    atlas.advance(std::time::Duration::from_secs(2 * 86_400));
    client.run(MeshCommand::Touch { at: at(), peer: "scribe".into() });
    assert_eq!(client.get::<Affected>(MeshCommand::CleanUp { at: at() }).count, 2);
    seen(&mut client, |mesh| links(mesh) == ["a lists scribe"]);
}

#[test]
fn shared_memory_and_the_dashboard_are_never_stale() {
    let (mut client, atlas, at) = (Client::new(), hercules("atlas").with_samples(), || "a".to_owned());
    connect(&mut client, "a", &atlas);
    assert_eq!(client.get::<Vec<Fact>>(MeshCommand::Facts { at: at() }).len(), 1);
    let add = |content: &str| MeshCommand::AddFact {
        at: at(),
        category: "c".into(),
        content: content.into(),
        readers: vec!["scribe".into()],
    };
    assert!(matches!(client.refusal(add(" ")), Problem::Mesh(MeshProblem::BadFact { .. })));
    let facts: Vec<Fact> = client.get(add("two\nlines"));
    assert_eq!((facts.len(), facts[0].content.as_str(), facts[0].readers.len()), (2, "two\nlines", 1));
    assert_eq!(client.get::<Vec<Fact>>(MeshCommand::DeleteFact { at: at(), id: facts[0].id.clone() }), facts[1..]);
    assert_eq!(client.get::<Affected>(MeshCommand::SyncFacts { at: at() }).count, 0);
    let dashboard: Dashboard = client.get(MeshCommand::Dashboard { at: at() });
    assert_eq!((dashboard.peers, dashboard.unhealthy), (Some(3), Some(1)));
}

#[test]
fn the_router_hears_the_agents_own_and_says_why() {
    let (mut client, atlas, models) = (Client::new(), hercules("atlas").with_samples(), server(FakeReply::text("hi")));
    connect(&mut client, "a", &atlas);
    client.add("models", &models);
    client.get::<Mesh>(MeshCommand::Refresh);
    let route = |need: &str| MeshCommand::Route { need: need.into(), prefer: Prefer::Speed };
    let Ranking { candidates, .. } = client.get(route("Summarise and deliver"));
    let names = Vec::from_iter(candidates.iter().map(|candidate| candidate.name.as_str()));
    assert_eq!(names, ["scribe", "auditor", "a", "models/m", "courier"]);
    assert!(candidates[0].reasons.contains(&RouteReason::RouteRankedBy { agent: "a".into(), place: 1 }));
    assert_eq!((candidates[4].score, &candidates[4].reasons[0]), (None, &RouteReason::RouteCircuitOpen));
    assert!(matches!(client.refusal(route(" ")), Problem::Mesh(MeshProblem::BadNeed { .. })));
}

#[test]
fn an_open_circuit_keeps_a_council_away_but_not_a_person() {
    let is_down = Arc::new(AtomicBool::new(true));
    let state = is_down.clone();
    let flaky = FakeModels::start(&["shaky"], move |_| match state.load(Ordering::SeqCst) {
        true => FakeReply::error(500, "down"),
        false => FakeReply::text("yes"),
    });
    let (mut client, steady) = (Client::new(), server(FakeReply::text("yes")));
    client.add("flaky", &flaky);
    client.add("steady", &steady);
    let seats = ["flaky", "steady"].map(|agent| (agent.into(), AgentSettings::default())).to_vec();
    let method = Method { merger: Some("steady".into()), ..Default::default() };
    client.run(DecideCommand::SaveCouncil(Council { name: "board".into(), seats, method }));
    let fail_five_times = |client: &mut Client| (0..5).for_each(|_| drop(client.finish(ask("flaky", "hi"))));
    let circuit = |client: &mut Client| node(&client.get(MeshCommand::Show), "flaky").circuit;
    fail_five_times(&mut client);
    let mut client = client.restart();
    assert_eq!(circuit(&mut client), Circuit::Open);
    client.finish(ask("board", "hi"));
    assert_eq!(flaky.requests().len(), 5);
    let mesh: Mesh = client.get(MeshCommand::Show);
    assert_eq!(links(&mesh), ["flaky hosts shaky", "steady hosts m", "board calls m"]);

    client.get::<NodeDetails>(MeshCommand::Ping { node: node(&mesh, "flaky").id.clone() });
    assert_eq!(circuit(&mut client), Circuit::HalfOpen);
    client.run(MeshCommand::ResetCircuit { connection: "flaky".into() });
    assert_eq!(circuit(&mut client), Circuit::Closed);
    fail_five_times(&mut client);
    is_down.store(false, Ordering::SeqCst);
    assert_eq!(client.finish(ask("flaky", "hi")).run.status, Status::Done);
    assert_eq!(circuit(&mut client), Circuit::Closed);
    let details: NodeDetails = client.get(MeshCommand::Details { node: node(&mesh, "shaky").id.clone() });
    assert_eq!((details.calls, details.latency.len()), (11, 1));
}

#[test]
fn assistants_and_workflows_are_linked_to_whom_they_name() {
    let (mut client, models) = (Client::new(), server(FakeReply::text("yes")));
    client.add("lab", &models);
    let assistant = serde_json::from_value(json!({"name": "helper", "model": "lab/m", "fast_model": "lab/m"})).unwrap();
    client.run(AssistantCommand::Save { assistant, replaces: None });
    let nodes =
        ["helper", "helper", "nobody", "Flow"].map(|agent| json!({"id": agent, "type": "agent", "agent": agent}));
    let workflow = serde_json::from_value(json!({"name": "Flow", "nodes": nodes})).unwrap();
    let id = WorkflowId::generate();
    client.get::<WorkflowSummary>(WorkflowCommand::Save { id, based_on: None, workflow });
    for _first_and_remembered in 0..2 {
        assert_eq!(links(&client.get(MeshCommand::Show)), ["lab hosts m", "helper calls m", "Flow calls helper"]);
    }
    let edited = json!({"name": "Flow", "nodes": [{"id": "a", "type": "agent", "agent": "lab/m"}]});
    let workflow = serde_json::from_value(edited).unwrap();
    client.get::<WorkflowSummary>(WorkflowCommand::Save { id, based_on: None, workflow });
    assert_eq!(links(&client.get(MeshCommand::Show)), ["lab hosts m", "helper calls m", "Flow calls m"]);
}

#[test]
fn a_paused_connection_is_not_asked_until_it_is_resumed() {
    let (mut client, dear, cheap) = (Client::new(), server(FakeReply::text("yes")), server(FakeReply::text("yes")));
    client.add("dear", &dear);
    client.add("cheap", &cheap);
    let members = vec![AgentName::from("dear/m"), "cheap/m".into()];
    let seats = members.iter().map(|agent| (agent.clone(), AgentSettings::default())).collect();
    let method = Method { merger: Some("cheap".into()), ..Default::default() };
    client.run(DecideCommand::SaveCouncil(Council { name: "board".into(), seats, method }));
    client.run(SettingsCommand::SavePool { name: "both".into(), members });
    let pause = |connection: &str, on| MeshCommand::Pause { connection: connection.into(), on };
    client.run(pause("dear", true));
    let mut client = client.restart();
    for agent in ["board", "both", "both"] {
        assert_eq!(client.finish(ask(agent, "hi")).run.status, Status::Done);
    }
    assert_eq!(client.finish(ask("dear", "hi")).run.status, Status::Failed);
    assert_eq!(dear.requests().len(), 0);
    let Ranking { candidates, .. } = client.get(MeshCommand::Route { need: "chat".into(), prefer: Prefer::Speed });
    assert_eq!(candidates.last().unwrap().reasons[0], RouteReason::RoutePaused);
    client.run(pause("cheap", true));
    assert_eq!(client.finish(ask("both", "hi")).run.status, Status::Failed);
    client.run(pause("dear", false));
    assert_eq!(client.finish(ask("both", "hi")).run.status, Status::Done);
    assert_eq!(dear.requests().len(), 1);
}
