use std::{fs, path::PathBuf};

use plenum_testing::{FakeModels, program::FakeProgram};
use serde_json::{Value, json};

use crate::{
    harness::*,
    task_team::{ID, Team},
};

fn project(plenum: &Plenum) -> PathBuf {
    let project = plenum.scratch.path().join("project");
    fs::create_dir(&project).unwrap();
    fs::write(project.join("notes.txt"), "one\ntwo\nthree\n").unwrap();
    project
}

fn worker(plenum: &Plenum, name: &str, steps: &[(&'static str, Value)]) -> FakeModels {
    let server = FakeModels::calling(steps);
    plenum.json(&["agent", "add", name, &server.url()]);
    server
}

fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write", json!({"path": path, "content": content}))
}

#[test]
fn a_turn_is_audited_and_can_be_undone() {
    let plenum = Plenum::new();
    let (project, peek) = (project(&plenum), ("shell", json!({"command": "cat ../data/plenum.db"})));
    let server = worker(
        &plenum,
        "a",
        &[write("notes.txt", "ONE\ntwo\nthree\n"), write("new.txt", "x"), write("../out", "x"), peek],
    );
    plenum.json(&["ask", "a/m", "Go.", "--project", project.to_str().unwrap(), "--yes"]);
    assert!(server.tool_results()[3].contains("Permission denied"), "{:?}", server.tool_results());

    let entries = plenum.json(&["audit", "list"]);
    let grounds: Vec<_> =
        entries.as_array().unwrap().iter().map(|entry| text(&entry["record"]["ruling"]["ground"])).collect();
    assert_eq!(grounds, ["allowed_in_advance", "refused_by_tool", "allowed_in_advance", "allowed_in_advance"]);
    let file = plenum.scratch.path().join("log.jsonl");
    let path = file.to_str().unwrap();
    assert_eq!(plenum.json(&["audit", "export", path]), plenum.json(&["audit", "verify"]));
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("new.txt", "old.txt")).unwrap();
    assert!(text(&plenum.failure(&["audit", "verify", path])["error"]).contains("entry 2"));

    let run = text(&entries[0]["record"]["run"]);
    fs::write(project.join("notes.txt"), "ONE\ntwo\nmine\n").unwrap();
    assert_eq!(each(&plenum.json(&["undo", run])["files"], "effect"), ["delete", "write"]);
    assert!(project.join("new.txt").exists());
    plenum.json(&["undo", run, "--yes"]);
    assert_eq!(fs::read_to_string(project.join("notes.txt")).unwrap(), "one\ntwo\nmine\n");
    assert_eq!((project.join("new.txt").exists(), &plenum.json(&["undo", run])["files"]), (false, &json!([])));
}

#[test]
fn compared_assistants_work_in_their_own_copies() {
    let plenum = Plenum::new();
    let project = project(&plenum);
    let _first = worker(&plenum, "a", &[write("notes.txt", "from a\n")]);
    let _second = worker(&plenum, "b", &[("shell", json!({"command": "echo from b >> notes.txt"}))]);
    let compared =
        plenum.json(&["compare", "--to", "a/m", "--to", "b/m", "Go.", "--project", project.to_str().unwrap(), "--yes"]);
    let (run, notes) = (text(&compared["id"]), || fs::read_to_string(project.join("notes.txt")).unwrap());
    assert_eq!(notes(), "one\ntwo\nthree\n");

    plenum.run(&["apply", run]).exited(2);
    plenum.json(&["apply", run, "b/m", "--yes"]);
    assert!(text(&plenum.failure(&["apply", run, "1", "--yes"])["error"]).contains("nothing was applied"));
    assert_eq!(notes(), "one\ntwo\nthree\nfrom b\n");

    plenum.json(&["history", "delete", text(&plenum.json(&["history", "list"])[0]["id"])]);
    assert!(files_in(&plenum.home().join("copies")).is_empty());
}

#[test]
fn each_cell_of_an_evaluation_works_in_its_own_copy() {
    let plenum = Plenum::new();
    let project = project(&plenum);
    let server = worker(&plenum, "a", &[("shell", json!({"command": "echo more >> notes.txt; cat notes.txt"}))]);
    let flags = ["--model", "a/m", "--level", "R1", "--allow", "shell", "--project", project.to_str().unwrap()];
    plenum.json(&[&["assistant", "add", "coder"], &flags[..]].concat());
    fs::write(plenum.scratch.path().join("p.csv"), "prompt\nFirst\nSecond\nThird\n").unwrap();
    plenum.json(&["eval", "p.csv", "--to", "coder"]);
    assert_eq!(server.tool_results(), ["one\ntwo\nthree\nmore\n"]);
    assert_eq!(fs::read_to_string(project.join("notes.txt")).unwrap(), "one\ntwo\nthree\n");
    assert!(files_in(&plenum.home().join("trials")).is_empty());
}

#[test]
fn a_language_server_starts_unasked_only_in_a_trusted_project() {
    let plenum = Plenum::new();
    let (project, server) = (project(&plenum), worker(&plenum, "a", &[write("a.zig", "x")]));
    let path = project.to_str().unwrap();
    plenum.run(&["tools", "lsp", "zig", "--", "/bin/sh", "-c", "echo started >&2"]).exited(0);
    plenum.json(&[
        "assistant",
        "add",
        "coder",
        "--model",
        "a/m",
        "--level",
        "R1",
        "--allow",
        "write",
        "--project",
        path,
    ]);
    plenum.json(&["ask", "coder", "Go."]);
    assert!(server.tool_results()[0].contains("not granted"), "{:?}", server.tool_results());
    plenum.json(&["assistant", "trust", path]);
    plenum.json(&["ask", "coder", "Go."]);
    assert!(server.tool_results()[0].contains("started"), "{:?}", server.tool_results());
}

#[test]
fn a_councils_members_do_not_write_over_each_other() {
    let plenum = Plenum::new();
    let project = project(&plenum);
    let steps = [write("notes.txt", "mine\n"), ("shell", json!({"command": "echo mine >> notes.txt"}))];
    let _servers = ["a", "b"].map(|name| worker(&plenum, name, &steps));
    plenum.json(&["council", "add", "pair", "--to", "a/m", "--to", "b/m", "--vote"]);
    assert_eq!(
        plenum.json(&["ask", "pair", "Go.", "--project", project.to_str().unwrap(), "--yes"])["text"],
        "Finished."
    );
    assert_eq!(fs::read_to_string(project.join("notes.txt")).unwrap(), "one\ntwo\nthree\n");
}

#[test]
fn a_check_script_that_the_coder_rewrote_is_pointed_out() {
    let team = Team::straying(|call| Some(call.write("check.sh", "exit 0\n")));
    team.commit("check.sh", "exit 1\n");
    team.finish_fast(&["--check", "sh check.sh"]);
    assert!(team.run(&["task", "show", ID]).stdout.contains("a pass may mean less: check.sh"));
}

#[test]
fn a_tasks_grant_covers_only_a_programs_edits_in_the_worktree() {
    let team = Team::new();
    let options = json!([{"optionId": "yes", "name": "Yes", "kind": "allow_once"}]);
    let asking = |call: Value| json!({"toolCall": call, "options": options});
    let program = FakeProgram::new(team.scratch.path())
        .propose_edit()
        .request("edit", "session/request_permission", asking(json!({"toolCallId": "e"})))
        .request(
            "run",
            "session/request_permission",
            asking(json!({"toolCallId": "r", "title": "Run make", "kind": "execute"})),
        );
    let [shell, script] = program.command();
    team.run(&["agent", "add", "tool", "--kind", "acp", "--", &shell, &script]).exited(0);
    team.add(&["--fast", "--role", "coder=tool"]);
    team.task(3, &["run", ID, "--yes"]);
    assert_eq!(program.reply("edit")["result"]["outcome"]["optionId"], "yes");
    assert_eq!(each(&team.json(&["inbox", "list"]), "question"), ["Run make"]);
}
