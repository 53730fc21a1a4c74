//! The trackers' dialogs, and the roadmap that specialists fill.

use egui::Key;
use plenum_protocol::*;
use plenum_studio::{Opening, Tab};
use plenum_testing::{FakeModels, FakeTracker, Reply, Repository};
use serde_json::{Value, json};

use crate::window::{Window, World, call};

/// A board whose project has an agent that always gives `reply`.
fn board(reply: Value) -> (Window, Repository, FakeModels) {
    let (mut window, repository) = (World::connected().open(Opening::Tab(Tab::Tasks)), Repository::new());
    let model = FakeModels::start(&["m"], move |_| Reply::text(&reply.to_string()));
    let draft = ConnectionDraft { name: "own".into(), url: model.url(), ..Default::default() };
    call(&window.engine, ConnectionCommand::Save(Box::new(draft)));
    let defaults = Some(Box::new(TaskSetup { checks: vec!["true".into()], ..TaskSetup::with_coder("own/m".into()) }));
    call(&window.engine, TaskCommand::SaveProject { path: repository.name(), name: Some("shop".into()), defaults });
    window.settle().shortcut(Key::Num7).sees("Pause queue");
    (window, repository, model)
}

#[test]
fn a_tracker_is_connected_its_issues_imported_and_a_review_edited_before_it_is_posted() {
    let remarks = [2, 3].map(|line| json!({"path": "notes.txt", "line": line, "text": "Why?"}));
    let (mut window, _repository, _model) = board(json!({"summary": "Mostly right", "remarks": remarks}));
    let tracker = FakeTracker::start(&["A bug", "A wish", "Another bug"]);
    window.command("Import issues").sees("Connect a tracker").assert_named();
    window
        .fill("Repository", &tracker.address("github"))
        .fill("Key", "wrong-key")
        .click("Connect")
        .sees("refused the key");
    window.fill("Key", FakeTracker::KEY).key(Key::Enter).sees("#2 A wish").assert_named();
    window.fill("Label", "bug").key(Key::Enter).sees("#3 Another bug").click("Choose all").click("Import (2)");
    window.sees("T-2 Another bug").command("Import issues").sees("#1 A bug, On the board").key(Key::Escape);

    window.command("Review a pull request").write("#7").key(Key::Enter).sees("Post as comments").assert_named();
    assert!(tracker.state().reviews.is_empty());
    window
        .click("Drop the remark on notes.txt:2")
        .fill("notes.txt:3", "Count on")
        .click("Post as comments")
        .sees("Posted");
    let comments = tracker.state().reviews[0]["comments"].clone();
    assert_eq!(comments, json!([{"path": "notes.txt", "line": 3, "side": "RIGHT", "body": "Count on"}]));
}

#[test]
fn a_specialist_fills_the_roadmap_whose_items_become_cards() {
    let item = |title: &str, horizon: &str| json!({"title": title, "detail": "It pays", "priority": "low", "effort": "small", "horizon": horizon, "done_when": "Done"});
    let findings = [item("Export invoices", "now"), item("Dark theme", "later")];
    let (mut window, _repository, _model) = board(json!({"summary": "Two steps", "findings": findings}));
    window.command("Roadmap and findings").sees("Nothing is planned yet").click("Ask a specialist…").assert_named();
    window.click("Run").sees("Dark theme, Low priority").assert_named();
    window.click("Dark theme, Low priority · Small effort · roadmap").click("Plan for").click("Next");
    window.click("Make a card").sees("T-1").click("Reports").sees("Make cards (1)").click("Roadmap");
    window.click("Dismiss the finding…").click("Remove").until("it is gone", |window| !window.shows("Dark theme, Low"));
    let mut window = window.restart();
    window.sees("Export invoices, Low priority").assert_idle().click("Watch the checks").sees("Watch shop");
}
