use egui::{Event, Key};
use plenum_protocol::SettingsCommand;
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World, call};

const KEY: &str = "test-key-4711";

fn locked() -> Window {
    let world = World::new();
    world.models.require_key(KEY);
    world.open(Opening::AsLeft)
}

fn name_starting(window: &Window, start: &str) -> String {
    window.words().into_iter().find(|words| words.starts_with(start)).expect(start)
}

#[test]
fn what_the_scan_found_is_compared_in_one_click() {
    let mut window = Window::fresh();
    window.sees("6 models").click("Connect 1 and start comparing").sees("Send to 3");
    assert!(window.world.models.requests().is_empty());
    window.settle().write("Why").key(Key::Enter).sees("ant heard Why");
}

#[test]
fn a_found_server_takes_its_key_in_place() {
    let mut window = locked();
    let field = name_starting(window.sees("Needs a key"), "Key for");
    window.fill(&field, "wrong").key(Key::Enter).sees("refused the key");
    window.fill(&field, KEY).key(Key::Enter).sees("Connected").sees("No keyring answered");
}

#[test]
fn a_key_cannot_be_copied_undone_or_found_in_what_the_window_keeps() {
    let (mut window, field) = (locked(), "Key, if it needs one");
    let url = window.world.models.url();
    window.fill("Server address", &url).fill(field, KEY).shortcut(Key::A).input(vec![Event::Copy]);
    assert!(!window.shows(KEY));
    window.click("Show the key").fill(field, KEY).sees(KEY).shortcut(Key::A).input(vec![Event::Copy]);
    assert_eq!(window.clipboard, None);
    window.click("Connect to this address").sees("Connected").click(field).shortcut(Key::Z);
    assert_eq!(window.value(field), "");
    assert!(!format!("{:?}", call(&window.engine, SettingsCommand::Preferences)).contains(KEY));
}

#[test]
fn the_form_tests_adds_renames_and_removes() {
    let mut window = locked();
    let url = window.world.models.url();
    window.command("new connection").write(&url).sees("Requests go to").click("Test").sees("needs a key");
    window.fill("Key", KEY).click("Test").sees("Reached").fill("Name", "first").click("Connect");
    window.command("connections").click("Edit…: first");
    assert_eq!(window.value("Key"), "");
    window.fill("Name", "second").click("Proxy, certificates, headers and limits").fill("Requests at once", "none");
    window.click("Save").sees("must be a whole number").fill("Requests at once", "1").click("Save");
    window.click("Check now: second").sees("second is online, with 6 models");
    window.click("Remove…: second").click("Remove").sees("Nothing is connected yet");
}

#[test]
fn a_key_typed_for_one_provider_does_not_go_to_the_next() {
    let mut window = Window::fresh();
    window.click("Groq").write(KEY).click("Mistral").click("Key").shortcut(Key::Z);
    assert_eq!([window.value("Address"), window.value("Key")], ["https://api.mistral.ai/v1", ""]);
}

#[test]
fn a_model_is_found_and_kept_out_of_the_pickers() {
    let mut window = World::connected().open(Opening::Tab(Tab::Settings));
    window.click("Connections").click("6 models: fake").fill("Search models", "OWL");
    assert!(!window.shows("Offer ant for chat"));
    window.click("Offer owl for chat").shortcut(Key::L).sees("fake/ant");
    assert!(!window.shows("fake/owl"));
}

#[test]
fn an_offline_connection_says_why_and_draws_no_frames() {
    let world = World::connected();
    world.models.require_key(KEY);
    world
        .open(Opening::Tab(Tab::Settings))
        .click("Connections")
        .sees("needs a key")
        .sees("No agents online")
        .assert_idle();
}

#[test]
fn a_column_warns_of_an_offline_agent_and_its_failure_leads_to_the_connection() {
    let world = World::connected();
    world.models.require_key(KEY);
    let mut window = world.open(Opening::Compare { agents: vec!["fake/ant".into(), "fake/bee".into()], prompt: None });
    window.sees("needs a key").ask("Why").sees("Failed").sees("Nothing running").settle();
    assert_eq!(window.click("Edit connection…: fake/ant").value("Name"), "fake");
}
