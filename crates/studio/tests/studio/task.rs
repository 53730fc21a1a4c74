//! A task's own tab, on a real repository.

use std::{fs, path::PathBuf};

use egui::Key;
use plenum_protocol::*;
use plenum_studio::{Opening, Tab};
use plenum_testing::{FakeModels, Reply, Repository, tool_results};
use serde_json::{Value, json};

use crate::window::{Window, World, call};

const TASK: TaskId = TaskId(1);

/// Each model writes its own name into `notes.txt`, or “polite” when it is asked to. It approves all, and resolves with “both”.
fn code(request: &Value) -> Reply {
    let word = if request["messages"].to_string().contains("Be polite") {
        "polite"
    } else {
        request["model"].as_str().unwrap()
    };
    match tool_results(request).len() {
        _ if request["messages"].to_string().contains("Step: review") => Reply::text(r#"{"approved": true}"#),
        _ if request["messages"].to_string().contains("Refuse this") => Reply::error(400, "no credit"),
        _ if !request["tools"].is_array() => Reply::text("```\nboth\n```"),
        0 => Reply::calls(&[("read", json!({"path": "notes.txt"}))]),
        1 => Reply::calls(&[("write", json!({"path": "notes.txt", "content": format!("top\n{word}\nbottom\n")}))]),
        _ => Reply::text("Finished."),
    }
}

struct Workshop {
    window: Window,
    project: Repository,
    _models: FakeModels,
}

impl Workshop {
    /// With the tab of one fast task in the backlog.
    fn new(change: impl FnOnce(&mut TaskDraft)) -> Self {
        let (world, project, models) = (World::new(), Repository::new(), FakeModels::start(&["ant", "bee"], code));
        commit(&project, "middle");
        let engine = world.engine();
        let connection = ConnectionDraft { name: "box".into(), url: models.url(), ..Default::default() };
        call(&engine, ConnectionCommand::Save(Box::new(connection)));
        let setup =
            TaskSetup { size: Some(TaskSize::Fast), grants_all: true, ..TaskSetup::with_coder("box/ant".into()) };
        let path = project.name();
        let mut draft = TaskDraft { project: path, title: "Sign the notes".into(), setup, ..Default::default() };
        change(&mut draft);
        call(&engine, TaskCommand::Add(Box::new(draft)));
        drop(engine);
        let mut window = world.open(Opening::Tab(Tab::Tasks));
        window.command("T-1").command("Reset layout").sees("More for this task");
        Self { window, project, _models: models }
    }

    fn reviewed(change: impl FnOnce(&mut TaskDraft)) -> Self {
        let mut workshop = Self::new(change);
        workshop.window.click("Run now").sees("Request changes").sees("+ ant");
        workshop
    }

    fn task(&self) -> Task {
        Task::from_reply(call(&self.window.engine, TaskCommand::Show { id: TASK })).unwrap()
    }

    fn worktree(&self) -> PathBuf {
        self.task().detail.worktree.unwrap().path.into()
    }

    fn landed(&self) -> String {
        fs::read_to_string(self.project.path().join("notes.txt")).unwrap()
    }
}

fn commit(project: &Repository, word: &str) {
    project.commit("notes.txt", &format!("top\n{word}\nbottom\n"));
}

#[test]
fn a_comment_on_a_line_reaches_the_fixer_and_the_fix_is_merged() {
    let mut workshop = Workshop::reviewed(|_| {});
    let window = &mut workshop.window;
    window.assert_named().assert_idle().control("Changes of T-1").focus();
    window.input(Vec::new()).key(Key::End).key(Key::ArrowUp).key(Key::Enter).write("Be polite").key(Key::Enter);
    window.sees("Remove comment: notes.txt:2").click("Request changes").sees("+ polite").sees("Merging reruns");
    window.click("Log").sees("Finished.").click("Merge").sees("Its commits are on the base branch");
    assert_eq!(workshop.landed(), "top\npolite\nbottom\n");
}

#[test]
fn a_conflict_is_merged_only_with_what_a_person_chose() {
    let mut workshop = Workshop::reviewed(|_| {});
    commit(&workshop.project, "theirs");
    let window = &mut workshop.window;
    window.click("Merge").sees("+ theirs").sees("+ both").assert_named().click("Merge with these choices");
    assert_eq!(workshop.landed(), "top\ntheirs\nbottom\n");
    let window = &mut workshop.window;
    window
        .click("Choose: Proposed by ant")
        .click("Merge with these choices")
        .sees("Its commits are on the base branch");
    assert_eq!(workshop.landed(), "top\nboth\nbottom\n");
}

#[test]
fn lines_written_for_a_conflict_are_kept_and_land_only_when_confirmed() {
    let mut workshop = Workshop::reviewed(|_| {});
    commit(&workshop.project, "theirs");
    workshop.window.click("Merge").sees("+ both").click("Write the lines yourself").write("mine, ");
    workshop.window.command("Close tab").command("T-1").click("Resolve conflicts").sees("Choose: Your own lines");
    assert_eq!(workshop.landed(), "top\ntheirs\nbottom\n");
    workshop.window.click("Merge with these choices").sees("Its commits are on the base branch");
    assert_eq!(workshop.landed(), "top\nmine, both\nbottom\n");
}

#[test]
fn a_spec_is_kept_while_it_is_edited_and_an_edit_voids_its_approval() {
    let mut workshop = Workshop::new(|draft| draft.setup.size = Some(TaskSize::Small));
    workshop.window.click("Write spec").write("Sign them").command("Close tab").command("T-1");
    workshop.window.click("Save").click("Approve").sees("Approved").sees("Request changes");
    assert_eq!(workshop.task().detail.spec.trim(), "Sign them");
    workshop.window.click("Spec").click("Edit spec").write("Do ").sees("Saving voids the approval").click("Save");
    assert!(!workshop.task().detail.is_approved);
}

#[test]
fn a_switched_worktree_is_restored_and_work_is_discarded_only_when_confirmed() {
    let mut workshop = Workshop::reviewed(|_| {});
    workshop.project.git(&["-C", workshop.worktree().to_str().unwrap(), "switch", "-c", "other"]);
    let window = &mut workshop.window;
    // The diff may be read again at any moment, and the remedies that it brings up take the place of Merge.
    window.click("Read the changes again").sees("Adopt what it holds").settle();
    window.click("Merge").sees("The merge needs you").settle().click("Restore worktree").sees("+ ant");
    window.until("the fault to go", |window| !window.shows("Adopt what it holds"));
    window.resize(640.0, 700.0).assert_named().click("Discard…").click("Cancel").click("Discard…").click("Discard");
    window.sees("The repository keeps its work");
    assert_eq!(workshop.landed(), "top\nmiddle\nbottom\n");
}

#[test]
fn a_permission_is_asked_beside_the_work() {
    let mut workshop = Workshop::new(|draft| draft.setup.grants_all = false);
    workshop.window.click("Run now").sees("ant wants to change files").assert_named();
    workshop.window.command("Inbox").click("Open T-1").sees("More for this task");
    workshop.window.click("Allow once: box/ant").sees("Request changes").sees("+ ant");
}

#[test]
fn rivals_stand_side_by_side_and_the_winner_lands() {
    let mut workshop = Workshop::reviewed(|draft| draft.rivals = vec!["box/bee".into()]);
    let window = &mut workshop.window;
    window.click("Arena").sees("+ ant").sees("+ bee").assert_named();
    window.until("the rival to finish", |window| {
        !egui_kittest::kittest::NodeT::accesskit_node(&window.control("Merge: T-2")).is_disabled()
    });
    window.click("Merge: T-2").sees("Its commits are on the base branch");
    assert_eq!(workshop.landed(), "top\nbee\nbottom\n");
}

#[test]
fn a_failure_in_the_log_follows_the_language() {
    let mut workshop = Workshop::new(|draft| draft.description = "Refuse this".into());
    let window = &mut workshop.window;
    window.click("Run now").sees("no credit").click("Log").sees("Log of the task").settle();
    window.click("Settings").click("Language").click("Français").command("T-1").sees("Journal de la tâche");
    assert!(!window.sees("a répondu par une erreur").shows("replied with an error"));
}
