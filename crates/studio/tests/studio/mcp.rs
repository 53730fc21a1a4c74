#![cfg(unix)]

use std::fs;

use egui::Key;
use plenum_studio::{Opening, Tab};
use plenum_testing::fake_mcp_server;
use serde_json::json;

use crate::window::World;

#[test]
fn a_pasted_server_is_tried_logged_edited_and_removed() {
    let (mut window, folder) = (World::new().open(Opening::Tab(Tab::Mcp)), tempfile::tempdir().unwrap());
    let mut entry = fake_mcp_server(folder.path());
    entry["env"] = json!({"API_TOKEN": "sk-mcp-test-4821"});
    window.sees("No servers yet").assert_named().assert_idle().click("Add server…");
    window.click("Fill in: files").click("Save").sees("needs a folder").assert_named();
    window.fill("Servers as JSON", &json!({"mcpServers": {"fake": entry}}).to_string()).click("Save");

    window.sees("Not running").click("fake").sees("Choose one to try it").click("echo");
    window.fill("word", "river").click("Try it").sees("heard river").assert_named();
    window.click("Resources").click("fake://note").click("Try it").sees("A note");
    window.click("Log").sees("listening with ••••••••").assert_named().assert_idle();
    window.click("Stop").sees("Not running").click("Edit…");
    assert!(window.value("Servers as JSON").contains(r#""API_TOKEN": "••••••••""#));
    window.click("Save").sees("Choose one to try it").click("environment").click("Try it").sees("16 ••••••••");
    window.click("Remove…").click("Remove").sees("No servers yet");
}

#[test]
fn a_projects_server_is_shown_whole_before_it_is_trusted() {
    let (mut window, folder) = (World::new().open(Opening::Tab(Tab::Mcp)), tempfile::tempdir().unwrap());
    fs::write(folder.path().join(".mcp.json"), json!({"own": fake_mcp_server(folder.path())}).to_string()).unwrap();
    window.sees("No servers yet").fill("Project folder", folder.path().to_str().unwrap()).key(Key::Enter);
    window.sees("Not trusted").sees(r#""command": "sh""#).click("Trust the project").sees("Not running");
    window.click("own").sees("Choose one to try it");
}
