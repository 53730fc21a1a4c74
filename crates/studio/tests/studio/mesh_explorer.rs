use egui::{Event as Input, Key, Modifiers, PointerButton, Pos2, vec2};
use plenum_protocol::{ConnectionCommand, ConnectionDraft, KeyDraft, Secret};
use plenum_studio::{Opening, Tab};
use plenum_testing::FakeHercules;

use crate::window::{Window, World, call};

const ANT: &str = "ant · Model · fake · Healthy";
const BEE: &str = "bee · Model · fake · Healthy";
const SCRIBE: &str = "scribe · Reported peer · Healthy";
const ATLAS: &str = "atlas · Hercules agent · Healthy";

pub fn with_agents(agents: &[(&str, &FakeHercules)]) -> Window {
    let world = World::connected();
    for (name, agent) in agents {
        let key = KeyDraft::Pasted(Secret::new(FakeHercules::KEY));
        let draft = ConnectionDraft { name: (*name).into(), url: agent.url(), key, ..Default::default() };
        call(&world.engine(), ConnectionCommand::Save(Box::new(draft)));
    }
    let mut window = world.open(Opening::Tab(Tab::Mesh));
    window.sees(ANT);
    window
}

fn place(window: &Window, node: &str) -> Pos2 {
    window.control(node).rect().center()
}

fn open_menu<'a>(window: &'a mut Window, node: &str) -> &'a mut Window {
    window.sees(node).control(node).click_secondary();
    window.input(Vec::new())
}

#[test]
fn an_empty_mesh_leads_to_finding_agents() {
    let mut window = World::new().open(Opening::Tab(Tab::Mesh));
    window.sees("Nothing is connected yet").assert_named().assert_idle().click("Find agents").sees("Welcome");
}

#[test]
fn a_model_is_searched_for_shown_and_added_to_a_comparison() {
    let mut window = with_agents(&[]);
    window.assert_named().assert_idle().write("nobody").sees("Nothing matches");
    window.fill("Search by name or capability", "BEE").key(Key::Enter).sees("Hosted by fake").sees("0 of ");
    assert_eq!(window.value("Graph of the mesh"), BEE);
    window.assert_named().assert_idle().click("Add to comparison").sees("fake/bee");
    window.click("Mesh").fill("Search by name or capability", " ").click("Servers");
    assert!(!window.words().contains(&"ant".to_owned()), "the sidebar should list servers only");
    window.click("Needs attention").sees("Nothing matches").resize(640.0, 400.0).assert_named();
}

#[test]
fn the_keyboard_selects_a_node_and_opens_its_menu() {
    let mut window = with_agents(&[]);
    window.control("Graph of the mesh").focus();
    window.input(Vec::new()).key(Key::ArrowRight).key(Key::ArrowRight).sees("Hosted by fake");
    window.press(Modifiers::SHIFT, Key::F10).key(Key::Enter).sees("Chat with");
}

#[test]
fn a_dragged_node_keeps_its_place_through_a_refresh_and_a_restart() {
    let mut window = with_agents(&[]);
    let apart = |window: &Window| place(window, ANT) - place(window, BEE);
    let (before, from, by) = (apart(&window), place(&window, ANT), vec2(60.0, 45.0));
    let button = |pos, pressed| Input::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.input(vec![Input::PointerMoved(from)]).input(vec![button(from, true)]);
    window.input(vec![Input::PointerMoved(from + by)]).input(vec![button(from + by, false)]).click("Refresh");
    assert!((apart(&window) - before - by).length() < 2.0);

    let mut window = window.restart();
    assert!((apart(window.sees(ANT)) - before - by).length() < 2.0);
    assert!((apart(window.click("Arrange")) - before).length() < 2.0);
}

#[test]
fn a_reported_peer_is_touched_offered_for_connecting_and_removed() {
    let atlas = FakeHercules::start().with_samples().with_open_mesh();
    let mut window = with_agents(&[("atlas", &atlas)]);
    open_menu(&mut window, SCRIBE).sees("As atlas reports it").sees("verified").sees("translate").assert_named();
    window.click("Touch at atlas").sees("scribe is marked as seen now");
    window.click("Connect…").sees("http://scribe.invalid:8421").click("Cancel");

    atlas.set_circuit("scribe", 1);
    open_menu(window.click("Refresh"), "scribe · Reported peer · circuit open").click("Reset circuit at atlas");
    open_menu(&mut window, SCRIBE).click("Remove from atlas…").click("Remove");
    window.until("the peer's going", |window| !window.shows(SCRIBE));
}

#[test]
fn an_agent_registers_a_peer_cleans_up_and_has_a_page() {
    let [atlas, forge] = [(); 2].map(|()| FakeHercules::start().with_open_mesh());
    forge.state().agent_id = "forge".into();
    let mut window = with_agents(&[("atlas", &atlas), ("forge", &forge)]);
    open_menu(&mut window, ATLAS).click("Register a peer").click("forge").sees("atlas now lists forge");
    open_menu(&mut window, ATLAS).click("Clean up expired peers").sees("Expired peers removed: 0");
    window.click("Ping").sees("atlas answers").sees("Latency, last hour");
    open_menu(&mut window, ATLAS).click("Open the agent’s page");
    assert!(window.titles().contains(&"atlas".to_owned()));
}

#[test]
fn the_mesh_an_agents_page_and_its_skills_lead_to_each_other() {
    let atlas = FakeHercules::start().with_samples();
    let mut window = with_agents(&[("atlas", &atlas)]);
    window.sees("atlas · Hercules agent").fill("Search by name or capability", "atlas").key(Key::Enter);
    window.click("Open the agent’s page").click("Mesh").shortcut(Key::W).click("Show in the mesh");
    window.sees("Open the agent’s page").click("Open the agent’s page").click("Skills: atlas");
    window.sees("Refund").click("Refund").sees("Push to atlas");
}

#[test]
fn a_workflows_node_leads_to_its_designer() {
    let mut window = with_agents(&[]);
    window.click("Workflows").click("Use: Digest a text").sees("Not run yet").click("Mesh").sees("Digest a text · ");
    window.fill("Search by name or capability", "digest").key(Key::Enter).sees("Calls ant");
    window.click("Open the workflow").sees("Most steps in a run");
}

#[test]
fn a_connection_is_paused_and_resumed_from_its_details() {
    let mut window = with_agents(&[]);
    window.fill("Search by name or capability", "BEE").key(Key::Enter).sees("Hosted by fake").click("Hosted by fake");
    window.sees("Disconnect").click("Pause").sees("It is asked nothing").assert_named().click("Resume");
    window.sees("Closed · 0 of ");
}
