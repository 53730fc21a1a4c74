use egui::Key;
use plenum_testing::FakeHercules;

use crate::mesh_explorer::with_agents;

#[test]
fn the_router_ranks_with_reasons_and_leads_to_a_node() {
    let atlas = FakeHercules::start().with_samples().with_open_mesh();
    let mut window = with_agents(&[("atlas", &atlas)]);
    window.sees("courier · Reported peer").fill("What needs doing?", "translate or deliver").key(Key::Enter);
    window.sees("Ranked 1 by atlas").assert_named().assert_idle();
    let row = window.words().into_iter().find(|name| name.starts_with("scribe · 0.")).expect("a row for scribe");
    window.click(&row).sees("Peer of atlas").resize(640.0, 400.0).assert_named();
}

#[test]
fn a_recent_route_outlasts_a_restart_and_is_ranked_again() {
    let atlas = FakeHercules::start().with_samples().with_open_mesh();
    let mut window = with_agents(&[("atlas", &atlas)]);
    window.sees("courier · Reported peer").fill("What needs doing?", "translate").key(Key::Enter).sees("Matches");
    window.settle();
    let mut window = window.restart();
    window.click("Recent routes").sees("translate · ").assert_named();
    let row = window.words().into_iter().find(|name| name.starts_with("translate · ")).expect("the route");
    assert_eq!(window.click(&row).sees("Matches").value("What needs doing?"), "translate");
    window.click("Recent routes").click("Forget these routes").sees("appears here");
}

#[test]
fn a_fact_is_shared_and_removed_and_the_dashboard_is_read() {
    let atlas = FakeHercules::start().with_samples().with_open_mesh();
    let mut window = with_agents(&[("atlas", &atlas)]);
    window.click("Shared memory").sees("billing: Acme pays").fill("Category", "hours");
    window.fill("A fact to share", "Closed on Sundays").key(Key::Enter).sees("hours: Closed on Sundays");
    assert_eq!(window.assert_named().assert_idle().value("A fact to share"), "");
    window.click("Remove this fact").click("Remove").until("it is gone", |window| !window.shows("Sundays"));
    window.click("Fetch the peers’ facts").sees("Facts received: 0").click("Dashboard").sees("Unhealthy peers");
    assert_eq!(atlas.state().facts.len(), 1);
}

#[test]
fn a_fact_that_is_refused_stays_in_its_field() {
    let atlas = FakeHercules::start();
    let mut window = with_agents(&[("atlas", &atlas)]);
    window.click("Shared memory").fill("Category", "hours").fill("A fact to share", "Kept").key(Key::Enter);
    window.until("it was sent", |_| !atlas.requests_to("POST", "/api/mesh/shared-memory").is_empty());
    assert_eq!(window.settle().value("A fact to share"), "Kept");
}

#[test]
fn a_ranking_leads_to_a_chat_that_holds_the_need() {
    let atlas = FakeHercules::start().with_samples().with_open_mesh();
    let mut window = with_agents(&[("atlas", &atlas)]);
    window.sees("courier · Reported peer").fill("What needs doing?", "refund an invoice").key(Key::Enter);
    window.sees("Ask atlas").click("Ask atlas").sees("Chat with");
    assert!(window.nodes().any(|node| node.value().as_deref() == Some("refund an invoice")));
}
