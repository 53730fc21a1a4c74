use egui::Key;
use plenum_studio::{Opening, Tab};
use plenum_testing::FakeWorkflowServer;
use serde_json::json;

use crate::window::{Window, World};

fn workflows() -> Window {
    World::new().open(Opening::Tab(Tab::Workflows))
}

fn choose<'a>(window: &'a mut Window, item: &str) -> &'a mut Window {
    window.click("Workflow menu").click(item)
}

#[test]
fn workflows_are_made_renamed_copied_found_and_removed() {
    let mut window = workflows();
    window.sees("No workflows yet").assert_named().click("Use: Make a glossary").sees("Not run yet");
    choose(&mut window, "Rename workflow…").write("Terms").key(Key::Enter);
    choose(&mut window, "Duplicate workflow");
    assert_eq!(window.titles(), ["Terms", "Terms 2"]);
    choose(&mut window, "Rename workflow…").write("terms").key(Key::Enter).sees("is taken").key(Key::Escape);
    choose(&mut window, "Remove workflow…").click("Remove").assert_named().assert_idle();

    let mut window = window.restart();
    assert!(!window.shows("Terms 2"));
    window.command("new workflow").fill("Search workflows", "zz").sees("No workflow matches");
    window.fill("Search workflows", "untitled").key(Key::Enter);
    assert_eq!(window.titles(), ["Terms", "Untitled workflow"]);
}

#[test]
fn a_version_says_what_it_would_change_and_is_restored() {
    let mut window = workflows();
    window.click("New workflow").click("Delay");
    choose(&mut window, "Workflow versions…");
    let first = window.words().into_iter().find(|words| words.starts_with("Version 1 ·")).unwrap();
    window.click(&first).sees("Removes: delay").assert_named().click("Restore this version");
    choose(&mut window, "Workflow versions…").sees("Version 3 ·");
}

#[test]
fn an_imported_workflow_shows_its_commands_before_it_runs() {
    let (mut window, folder) = (workflows(), tempfile::tempdir().unwrap());
    let [path, copy] = ["gift.json", "copy.json"].map(|name| folder.path().join(name).display().to_string());
    let nodes =
        json!([{"id": "start", "type": "start"}, {"id": "list", "type": "command", "args": ["ls", "a\u{202e}b"]}]);
    std::fs::write(&path, json!({"nodes": nodes, "edges": [{"from": "start", "to": "list"}]}).to_string()).unwrap();
    window.click("Import a workflow…").write(&copy).key(Key::Enter).sees("copy.json");
    window.fill("Path of the file", &path).key(Key::Enter).sees("Imported, not reviewed");
    window.click("Run the workflow").sees(r#"["ls","a\u{202e}b"]"#).key(Key::Escape);
    choose(&mut window, "Review what it runs…").assert_named().click("Allow").sees("Not run yet");
    choose(&mut window, "Export workflow…").click("Hercules Studio").fill("Path of the file", &copy).key(Key::Enter);
    assert!(std::fs::read_to_string(copy).unwrap().contains("StartNode"));
}

#[test]
fn a_run_shows_in_the_list_and_among_earlier_runs() {
    let mut window = workflows();
    window.click("New workflow").click("Run the workflow").sees("Done · Today").sees("Earlier runs");
    window.restart().sees("Done · Today");
}

#[test]
fn a_workflow_is_saved_to_a_server_and_loaded_from_it() {
    let (mut window, fake) = (workflows(), FakeWorkflowServer::on_port(0));
    window.click("Use: Digest a text");
    choose(&mut window, "Save to a workflow server…").write(&fake.url());
    window.fill("Client id", FakeWorkflowServer::CLIENT_ID).fill("Client secret", "wrong").key(Key::Enter);
    window.sees("does not take that client id").fill("Client secret", FakeWorkflowServer::CLIENT_SECRET);
    window.click("Connect").sees("A new definition").assert_named().click("Save").sees("is saved on the server");
    choose(&mut window, "Save to a workflow server…").click("Replace");
    assert_eq!(Vec::from_iter(fake.state().definitions.iter().map(|one| one["version"].clone())), [2]);
    window.command("load from a workflow server").click("Digest a text").click("Load").sees("Imported, not reviewed");
}

#[test]
fn a_secret_is_added_replaced_and_removed_without_being_shown() {
    let mut window = workflows();
    window.command("secrets").fill("Secret's name", "my key").fill("Value", "hunter22").key(Key::Enter);
    window.sees("name takes up to 64").fill("Secret's name", "TOKEN").click("Add secret").sees("{{ secret.TOKEN }}");
    window.click("Replace: TOKEN").write("hunter23").key(Key::Enter).assert_named();
    assert!(!window.shows("hunter2"));
    window.click("Remove…: TOKEN").click("Remove").sees("No secrets yet");
}
