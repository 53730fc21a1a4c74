use std::fs;

use egui::Key;
use plenum_protocol::{FromReply, Page, Run, RunCommand};
use plenum_store::Store;
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World, call};

#[test]
fn a_memory_is_added_found_with_the_code_shown_in_the_graph_edited_and_removed() {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("net.py"), "def retry(): pass").unwrap();
    let mut window = World::new().open(Opening::Tab(Tab::Memory));
    window
        .sees("Choose a project")
        .fill("Project folder", "nowhere")
        .key(Key::Enter)
        .sees("cannot be read as a project");
    window.fill("Project folder", &project.path().to_string_lossy()).key(Key::Enter).sees("Nothing is remembered yet");
    window.sees("needs a download of 91").click("Add a memory…").click("Save").sees("A memory needs 1 to");
    window.fill("What to remember", "Retries hide errors").fill("Files that it is about, one on each line", "net.py");
    window.click("Pitfall").click("Save").sees("Retries hide errors, Pitfall").assert_named().assert_idle();

    window.fill("Search memories and code", "retry").key(Key::Enter).sees("net.py · def retry(): pass, 1–1");
    window.fill("Search memories and code", "zebra").key(Key::Enter).sees("Nothing was found");
    window.click("Graph").sees("File: net.py").sees("Pitfall: Retries hide errors").assert_named();

    let mut window = window.restart();
    window.sees("Retries hide errors, Pitfall").click("Edit…").fill("What to remember", "Waits double").click("Save");
    window.sees("Waits double, Pitfall").click("Remove…").click("Remove").sees("Nothing is remembered yet");
}

#[test]
fn an_artifact_gains_versions_from_another_process_and_is_compared_and_removed() {
    let mut window = Window::answered();
    window.command("artifacts").sees("No artifacts yet");
    let runs = call(&window.engine, RunCommand::List { after: None, limit: 1 });
    let run = Page::<Run>::from_reply(runs).unwrap().items[0].id;
    let mut store = Store::open(window.world.home()).unwrap();
    let mut keep =
        |text: &str| store.keep_artifact(run, &"coder".into(), "notes.md", "text/plain", text.as_bytes()).unwrap();
    keep("early draft");
    window.sees("notes.md, coder · v1").sees("early draft");
    keep("final words");
    keep("final words");
    window.sees("notes.md, coder · v2").sees("final words").click("Changes").sees("early draft");
    window.assert_named().assert_idle().click("Remove…").click("Remove").sees("No artifacts yet");
}
