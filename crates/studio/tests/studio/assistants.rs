use std::{fs, path::PathBuf};

use egui::Key;
use plenum_protocol::*;
use plenum_studio::{Opening, Tab};
use plenum_testing::FakeModels;
use serde_json::json;
use tempfile::TempDir;

use crate::window::{Window, World, call};

/// An empty project, and a model `box/m` that writes a file in it.
struct Workshop {
    folder: TempDir,
    model: FakeModels,
}

impl Workshop {
    fn new() -> Self {
        let model = FakeModels::calling(&[("write", json!({"path": "new.txt", "content": "walrus\n"}))]);
        Self { folder: TempDir::new().unwrap(), model }
    }

    fn project(&self) -> String {
        self.folder.path().canonicalize().unwrap().display().to_string()
    }

    fn written(&self) -> PathBuf {
        self.folder.path().join("new.txt")
    }

    /// With an assistant of each name, which works in the project.
    fn world(&self, names: &[&str], change: impl Fn(&mut Assistant)) -> World {
        let world = World::new();
        let engine = world.engine();
        let draft = ConnectionDraft { name: "box".into(), url: self.model.url(), ..Default::default() };
        call(&engine, ConnectionCommand::Save(Box::new(draft)));
        for name in names {
            let (name, project, level) = (name.to_string(), Some(self.project()), Some(Level::Act));
            let mut assistant =
                Box::new(Assistant { name, model: "box/m".into(), project, level, ..Default::default() });
            change(&mut assistant);
            call(&engine, AssistantCommand::Save { assistant, replaces: None });
        }
        world
    }

    fn chat(&self, change: impl Fn(&mut Assistant)) -> Window {
        let mut window = self.world(&["coder"], change).open(Opening::Chat { agent: Some("coder".into()) });
        window.fill("Message", "Write the file").key(Key::Enter);
        window
    }
}

fn allow_writing(assistant: &mut Assistant) {
    assistant.permissions.insert(NeedKind::Write, Rule::Allow);
}

fn saved(window: &Window) -> Vec<Assistant> {
    FromReply::from_reply(call(&window.engine, AssistantCommand::List)).unwrap()
}

#[test]
fn an_assistant_is_made_from_a_draft_that_outlasts_a_restart() {
    let mut window = World::connected().open(Opening::Tab(Tab::Assistants));
    window.sees("No assistants yet").click("Make an assistant").click("Save").sees("Give the assistant a name");
    window.fill("Name", "coder").fill("Instructions", "Be brief").click("Shell");
    let mut window = window.restart();
    window.resize(1440.0, 1800.0).assert_named().click("Change files of the project").click("Allow");
    window.fill("Rounds", "many").click("Save").sees("Rounds must be a whole number");
    window.fill("Rounds", "7").click("Save").sees("Start a chat").assert_idle();
    let [coder] = &saved(&window)[..] else { panic!("one assistant") };
    assert_eq!((coder.instructions.as_str(), coder.budget.rounds), ("Be brief", 7));
    assert!(!coder.has(Toolset::Shell) && coder.rule(&Need::Write) == Rule::Allow);

    window.fill("Name", "writer").click("Save").sees("Saved the assistant writer");
    window.command("New comparison").shortcut(Key::L).write("writ").key(Key::Enter).key(Key::Escape).sees(": writer");
    window.click("Assistants").resize(640.0, 700.0).assert_named().click("Remove…").click("Remove");
    window.sees("No assistants yet");
}

#[test]
fn a_request_is_granted_for_always_then_undone_revoked_and_audited() {
    let workshop = Workshop::new();
    let mut window = workshop.chat(|_| {});
    window.sees("Creates new.txt").sees("Change files of the project").sees("Waits for you").sees("R1 · Act");
    assert!(!workshop.written().exists());
    window.assert_named().click("Always allow: coder").sees("Finished.").sees("Idle").assert_idle();
    assert_eq!(fs::read_to_string(workshop.written()).unwrap(), "walrus\n");

    window.click("Undo this turn…: coder").sees("takes back the assistant’s own edits").assert_named();
    assert!(workshop.written().exists());
    window.click("Undo the edits").sees("Files restored: 1");
    assert!(!workshop.written().exists());

    window
        .command("Assistants’ grants")
        .click("Revoke: coder · Change files of the project")
        .sees("Nothing is granted");
    window.click("Audit log").sees("Allowed always · coder · write").click("Verify").sees("The chain is whole");
    let log = window.world.home().join("audit.jsonl").display().to_string();
    window.assert_named().click("Export…").fill("Path of the file", &log).key(Key::Enter).sees("Saved to");
    fs::write(&log, fs::read_to_string(&log).unwrap().replace("new.txt", "old.txt")).unwrap();
    window.click("Verify a file…").fill("Path of the file", &log).key(Key::Enter).sees("was changed");
}

#[test]
fn tool_calls_stand_between_the_words_that_came_before_and_after_them() {
    let model = FakeModels::start(&["m"], |request| {
        if request["messages"].as_array().is_some_and(|turns| turns.iter().any(|turn| turn["role"] == "tool")) {
            return plenum_testing::Reply::text("The walrus is written.");
        }
        let call = json!({"index": 0, "id": "call", "function": {
            "name": "write", "arguments": json!({"path": "new.txt", "content": "tusks"}).to_string(),
        }});
        let deltas = [json!({"content": "First a walrus."}), json!({"tool_calls": [call]})];
        let chunks = deltas.map(|delta| format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta}]})));
        plenum_testing::Reply::stream([chunks.concat() + "data: [DONE]\n\n"])
    });
    let workshop = Workshop { model, ..Workshop::new() };
    let assert_in_order = |window: &mut Window| {
        let words = window.sees("is written").sees("Idle").settle().words();
        let places = ["First a walrus", "new.txt", "is written"]
            .map(|part| words.iter().position(|words| words.contains(part)).expect(part));
        assert!(places.is_sorted(), "{words:?}");
    };
    let mut window = workshop.chat(allow_writing);
    assert_in_order(&mut window);
    let mut window = window.restart();
    assert_in_order(&mut window);
    window.shortcut(Key::F).write("walrus").sees("1 of 2").key(Key::Enter).sees("2 of 2");
}

#[test]
fn a_request_that_waits_draws_no_frames_and_leads_to_the_inbox_and_back() {
    let workshop = Workshop::new();
    let mut window = workshop.chat(|_| {});
    window.sees("Creates new.txt").sees("Waits for you").sees("1 waiting for you").assert_idle();
    assert!(!window.shows("streaming"));
    window.click("1 waiting for you").click("Open the conversation").sees("Waits for you");
    assert!(!window.shows("Text to find"));
}

#[test]
fn a_request_waits_in_the_inbox_in_the_studios_language_and_a_denial_writes_nothing() {
    let workshop = Workshop::new();
    let mut window = workshop.chat(|_| {});
    window.sees("Creates new.txt").click("Settings").click("Language").click("Français");
    window.command("Boîte").sees("Modifier les fichiers du projet").click("Refuser\u{a0}: coder");
    window.until("the model to be told", |_| !workshop.model.tool_results().is_empty());
    assert!(!workshop.written().exists());
}

#[test]
fn a_model_is_given_a_project_and_a_level() {
    let workshop = Workshop::new();
    let mut window = workshop.world(&[], |_| {}).open(Opening::Chat { agent: Some("box/m".into()) });
    window.click("Work in a project").click("Choose a folder…").write(&workshop.project()).key(Key::Enter);
    window.sees("Do you trust this project?").click("Don’t trust").click("Trust the project…").click("Trust");
    window.until("it is trusted", |window| !window.shows("Trust the project…"));
    assert_eq!(window.value("Project"), workshop.project());
    window.click("Level").click("R0 · Answer").fill("Message", "Write the file").key(Key::Enter).sees("Finished.");
    assert!(workshop.model.tool_results().is_empty());
    window.sees("Idle").click("Project").click("No project").sees("Work in a project");
}

#[test]
fn an_answer_that_ran_out_of_rounds_is_resumed_and_forked() {
    let workshop = Workshop::new();
    let mut window = workshop.chat(|assistant| {
        allow_writing(assistant);
        assistant.budget.rounds = 1;
    });
    window.sees("Resume: coder").click("Resume: coder").sees("Finished.").sees("Idle");
    assert_eq!(window.click("Fork into a new chat").sees("Finished.").titles().len(), 2);
}

#[test]
fn compared_assistants_write_to_copies_until_one_is_applied() {
    let workshop = Workshop::new();
    let (agents, prompt) = (vec!["one".into(), "two".into()], Some("Write the file".into()));
    let mut window = workshop.world(&["one", "two"], allow_writing).open(Opening::Compare { agents, prompt });
    window.sees("Apply to the project…: one").sees("Apply to the project…: two").sees("its own copy");
    assert!(!workshop.written().exists());
    window.click("Apply to the project…: two").sees("new.txt").click("Apply").sees("Files changed in the project: 1");
    assert_eq!(fs::read_to_string(workshop.written()).unwrap(), "walrus\n");
}
