//! `plenum mesh`, against a fake Hercules agent.

use plenum_testing::FakeHercules;

use crate::harness::{Plenum, each, echo, text};

fn with_mesh() -> (Plenum, FakeHercules) {
    let (plenum, fake) = (Plenum::new(), FakeHercules::start().with_samples().with_open_mesh());
    plenum.feed(FakeHercules::KEY, &["agent", "add", "atlas", &fake.url(), "--key-stdin"]).exited(0);
    (plenum, fake)
}

#[test]
fn the_graph_is_printed_in_three_forms() {
    let (plenum, fake) = with_mesh();
    let _models = plenum.model("models", echo);
    let mesh = plenum.json(&["mesh"]);
    assert_eq!(each(&mesh["nodes"], "kind"), ["agent", "server", "model", "peer", "peer", "peer"]);
    assert_eq!(each(&mesh["edges"], "kind"), ["hosts", "lists", "lists", "lists"]);
    assert!(plenum.run(&["mesh"]).stdout.contains("lists (scribe, verified)"));
    assert_eq!(plenum.run(&["mesh", "--dot"]).stdout.matches(" -> ").count(), 4);
    assert!(plenum.run(&["mesh", "show", "courier"]).stdout.contains("circuit open"));

    fake.state().peer_check = true;
    assert!(plenum.run(&["mesh"]).exited(0).stderr.contains("The peers of atlas are not shown"));
}

#[test]
fn odd_names_neither_stretch_a_table_nor_reach_the_terminal() {
    let (plenum, fake) = with_mesh();
    for id in [&"x".repeat(5000), "\u{202E}turned\u{1b}[31m", "a\"]; b -> c [label=\"", "\u{7}"] {
        fake.add_peer(id, "", &[]);
    }
    let table = plenum.run(&["mesh"]).stdout;
    assert!(table.lines().all(|line| line.chars().count() < 200) && !table.contains(['\u{202E}', '\u{1b}']));
    assert!(plenum.run(&["mesh", "--dot"]).stdout.contains(r#"[label="a\"]; b -> c [label=\"", shape"#));
    assert_eq!(each(&plenum.json(&["mesh"])["edges"], "kind").len(), 6);
}

#[test]
fn peers_are_ranked_and_managed() {
    let (plenum, _fake) = with_mesh();
    let best = || text(&plenum.json(&["mesh", "route", "summarise"])["candidates"][0]["name"]).to_owned();
    assert_eq!(best(), "scribe");
    plenum.json(&["mesh", "remove", "atlas", "scribe"]);
    assert_eq!(best(), "auditor");
    assert!(text(&plenum.failure(&["mesh", "touch", "atlas", "scribe"])["error"]).contains("does not list"));
    assert_eq!(
        each(&plenum.json(&["mesh", "memory", "add", "atlas", "hours", "9 to 5"]), "category"),
        ["hours", "billing"]
    );
    assert_eq!(plenum.json(&["mesh", "dashboard", "atlas"])["peers"], 2);
}

#[test]
fn more_connections_than_the_process_may_open_files_are_all_reached() {
    let plenum = Plenum::new();
    let server = plenum.model("c", echo);
    for number in 0..24 {
        plenum.json(&["agent", "add", &format!("c{number}"), &server.url(), "--kind", "openai"]);
    }
    let mesh = plenum.start_in_shell(r#"ulimit -S -n 24; exec "$@""#, &["mesh", "--json"]).finish().exited(0).json();
    let healths = each(&mesh["nodes"], "health");
    assert!(healths.len() == 50 && !healths.contains(&"offline"), "{healths:?}");
}
