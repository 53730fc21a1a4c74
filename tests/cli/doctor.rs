use serde_json::Value;

use crate::harness::{Plenum, echo, listener, text};

pub fn finding<'a>(findings: &'a Value, check: &str) -> (&'a str, &'a str) {
    let found = findings.as_array().unwrap().iter().find(|one| one["check"] == check).unwrap();
    (text(&found["status"]), text(&found["detail"]))
}

#[test]
fn it_tells_what_answers_from_what_does_not() {
    let plenum = Plenum::new();
    let _server = plenum.model("up", echo);
    let (listener, port) = listener();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    plenum.json(&["agent", "add", "down", &format!("127.0.0.1:{port}"), "--kind", "openai"]);

    let findings = plenum.json(&["doctor"]);
    let statuses = ["data", "connection up", "connection down"].map(|check| finding(&findings, check).0);
    assert_eq!(statuses, ["ok", "ok", "warning"], "{findings}");
}

#[test]
fn it_fails_on_a_damaged_store_and_leaves_it_alone() {
    let plenum = Plenum::new();
    plenum.json(&["agent", "list"]);
    let (file, garbage) = (plenum.home().join("plenum.db"), "not a database ".repeat(500));
    std::fs::write(&file, &garbage).unwrap();

    let findings = plenum.failure(&["doctor"]);
    assert!(matches!(finding(&findings, "data"), ("failed", detail) if detail.contains("plenum.db")), "{findings}");
    assert_eq!(std::fs::read_to_string(file).unwrap(), garbage);
}

#[test]
fn the_log_names_a_failure_and_nothing_that_was_typed() {
    let plenum = Plenum::new();
    plenum.failure(&["agent", "remove", "walrus"]);

    let log = std::fs::read_to_string(plenum.home().join("logs/plenum.log")).unwrap();
    let line: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!(line["cause"], "no-such-connection");
    assert!(!log.contains("walrus"), "{log}");
}
