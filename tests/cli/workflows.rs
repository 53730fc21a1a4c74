//! `plenum workflow` and `plenum secret`, and saved workflows as agents.

use std::fs;

use plenum_testing::{FakeWorkflowServer, Reply, program::FakeProgram};
use serde_json::{Value, json};

use crate::harness::*;

/// Writes `NAME.json`: a start, then `steps` in a row, then an end with `output`.
pub fn chain(plenum: &Plenum, name: &str, steps: &[Value], output: &str) -> String {
    let ends = [json!({"id": "start", "type": "start"}), json!({"id": "end", "type": "end", "output": output})];
    let nodes = [&ends[..1], steps, &ends[1..]].concat();
    let edges: Value = nodes.windows(2).map(|pair| json!({"from": pair[0]["id"], "to": pair[1]["id"]})).collect();
    let (file, workflow) = (format!("{name}.json"), json!({"name": name, "nodes": nodes, "edges": edges}));
    fs::write(plenum.scratch.path().join(&file), workflow.to_string()).unwrap();
    file
}

pub fn asking(id: &str, agent: &str, prompt: &str) -> Value {
    json!({"id": id, "type": "agent", "agent": agent, "prompt": prompt})
}

pub fn saved(plenum: &Plenum, name: &str, steps: &[Value], output: &str) {
    plenum.json(&["workflow", "save", &chain(plenum, name, steps, output)]);
}

fn only_question(plenum: &Plenum) -> String {
    let open = plenum.json(&["inbox", "list"]);
    let [id] = each(&open, "id")[..] else { panic!("not one question: {open}") };
    id.to_owned()
}

#[test]
fn a_run_prints_its_output_and_keeps_its_steps() {
    let plenum = Plenum::new();
    let _model = plenum.model("echo", echo);
    let file = chain(&plenum, "Greet", &[asking("a", "echo/m", "{{ input.a }} {{ input.b }}")], "{{ a.text }}\u{1b}");
    let run = ["workflow", "run", &file, "--input", r#"{"a": 1}"#, "--set", "b=x=y"];
    assert_eq!(plenum.run(&run).exited(0).stdout, "1 x=y\u{fffd}\n");
    let runs = plenum.json(&["workflow", "runs"]);
    let shown = plenum.json(&["run", "show", text(&runs[0]["id"])]);
    assert_eq!(each(&shown["steps"], "node"), ["start", "a", "end"]);
    assert_eq!((text(&shown["kind"]), text(&shown["nodes"]["a"]["input"]["prompt"])), ("workflow", "1 x=y"));
    plenum.run(&["workflow", "run", &file, "--input", "{a: 1}"]).exited(2);
    assert!(text(&plenum.failure(&["workflow", "run", "gone.json"])["error"]).contains("gone.json"));
}

#[test]
fn a_mistake_names_its_node_and_nothing_runs() {
    let plenum = Plenum::new();
    let touch = json!({"id": "touch", "type": "command", "args": ["touch", "ran"]});
    let file = chain(&plenum, "Broken", &[touch, json!({"id": "sum", "type": "set", "value": "1 +"})], "x");
    let found = &plenum.failure(&["workflow", "check", &file])["diagnostics"][0];
    assert_eq!([&found["severity"], &found["node"]], ["error", "sum"]);
    assert!(text(&plenum.failure(&["workflow", "run", &file])["error"]).contains("sum"));
    assert!(!plenum.scratch.path().join("ran").exists());
}

#[test]
fn questions_outlive_their_process_and_resuming_goes_on_after_an_answer() {
    let plenum = Plenum::new();
    let first = json!({"id": "a", "type": "ask", "question": "Which?", "choices": ["red", "blue"]});
    let file = chain(
        &plenum,
        "Ask",
        &[first, json!({"id": "b", "type": "ask", "question": "Why?"})],
        "{{ a.answer }} {{ b.answer }}",
    );
    let run = plenum.run(&["workflow", "run", &file, "--json"]).exited(3).json();
    let resume = ["workflow", "resume", text(&run["id"])];
    plenum.failure(&["inbox", "answer", &only_question(&plenum), "green"]);
    assert_eq!(plenum.json(&["inbox", "answer", &only_question(&plenum), "BLUE"])["run"], run["id"]);
    assert_eq!(plenum.json(&["inbox", "list"]), json!([]));
    plenum.run(&resume).exited(3);
    let waiting = plenum.start(&[&resume[..], &["--wait"]].concat());
    plenum.json(&["inbox", "answer", &only_question(&plenum), "sky"]);
    assert_eq!(waiting.finish().exited(0).stdout, "blue sky\n");
}

#[test]
fn ctrl_c_stops_a_run_that_can_be_resumed() {
    let plenum = Plenum::new();
    let (first, gate) = (plenum.model("echo", echo), plenum.scratch.path().join("open"));
    let is_open = gate.clone();
    let second =
        plenum.model("gate", move |_| if is_open.exists() { Reply::text("two") } else { Reply::hang_after("") });
    let file = chain(
        &plenum,
        "Slow",
        &[asking("a", "echo/m", "one"), asking("b", "gate/m", "go")],
        "{{ a.text }} {{ b.text }}",
    );
    let mut running = plenum.start(&["workflow", "run", &file, "--json"]);
    wait_for("the second step", || second.requests().pop());
    running.signal("INT");
    let stopped = running.finish().exited(1).json();
    assert_eq!(stopped["status"], "stopped");
    fs::write(gate, "").unwrap();
    assert_eq!(plenum.json(&["workflow", "resume", text(&stopped["id"])])["output"], "one two");
    assert_eq!(first.requests().len(), 1);
}

#[test]
fn a_rerun_keeps_what_came_before_its_node() {
    let plenum = Plenum::new();
    let model = plenum.model("echo", echo);
    let write =
        |last| chain(&plenum, "Two", &[asking("a", "echo/m", "one"), asking("b", "echo/m", last)], "{{ b.text }}");
    let earlier = plenum.json(&["workflow", "run", &write("{{ a.text }} two")]);
    let (file, id) = (write("{{ a.text }} three"), text(&earlier["id"]));
    assert_eq!(plenum.json(&["workflow", "run", &file, "--from", "b", "--earlier", id])["output"], "one three");
    assert_eq!(plenum.json(&["workflow", "run", &file, "--only", "b", "--earlier", id])["output"]["text"], "one three");
    assert_eq!(model.requests().len(), 4);
    plenum.run(&["workflow", "run", &file, "--from", "b"]).exited(2);
}

#[test]
fn a_secret_reaches_its_command_and_is_shown_nowhere() {
    let plenum = Plenum::new();
    assert!(plenum.feed("hunter2-hunter2\r\n", &["secret", "set", "TOKEN"]).exited(0).stderr.contains("secrets.json"));
    plenum.feed("", &["secret", "set", "EMPTY"]).exited(1);
    assert_eq!(each(&plenum.json(&["secret", "list"]), "name"), ["TOKEN"]);
    let args = ["sh", "-c", r#"printf '%s %s' "$1" "${#1}""#, "sh", "{{ secret.TOKEN }}"];
    let file = chain(&plenum, "Tell", &[json!({"id": "c", "type": "command", "args": args})], "{{ c.stdout }}");
    assert_eq!(plenum.json(&["workflow", "run", &file])["output"], "••• 15");
    let write = json!({"id": "w", "type": "command", "args": ["tee", "kept"], "stdin": "{{ secret.TOKEN }}"});
    let read = json!({"id": "r", "type": "command", "args": ["sh", "-c", "cat kept; rm kept"]});
    assert_eq!(
        plenum.json(&["workflow", "run", &chain(&plenum, "Pass", &[write, read], "{{ r.stdout }}")])["output"],
        "•••"
    );
    plenum.json(&["secret", "remove", "TOKEN"]);
    assert_eq!(plenum.files_holding("hunter2"), Vec::<std::path::PathBuf>::new());
    assert!(plenum.failure(&["workflow", "run", &file])["error"].to_string().contains("TOKEN"));
}

#[test]
fn versions_can_be_restored_and_an_import_waits_for_trust() {
    let plenum = Plenum::new();
    saved(&plenum, "Word", &[], "one");
    saved(&plenum, "Word", &[], "two");
    assert_eq!(plenum.json(&["workflow", "versions", "word"]).as_array().unwrap().len(), 2);
    plenum.json(&["workflow", "restore", "Word", "1"]);
    plenum.failure(&["workflow", "trigger", "add", "Word", "61 * * * *"]);
    let added = plenum.json(&["workflow", "trigger", "add", "Word", "30 2 * * *", "--time-zone", "UTC"]);
    assert!(text(&added[0]["next"][0]).ends_with("T02:30:00Z"));
    plenum.json(&["workflow", "export", "Word", "--output", "out.json"]);
    plenum.json(&["workflow", "remove", "Word"]);

    plenum.json(&["workflow", "import", "out.json"]);
    assert_eq!(plenum.json(&["workflow", "trigger", "list", "Word"])[0]["enabled"], false);
    assert!(text(&plenum.failure(&["workflow", "run", "Word"])["error"]).contains("workflow trust"));
    assert_eq!(plenum.failure(&["ask", "Word", "hi"])["status"], "failed");
    plenum.json(&["workflow", "trust", "Word"]);
    assert_eq!(plenum.json(&["workflow", "run", "Word"])["output"], "one");
    plenum.json(&["workflow", "trigger", "on", "Word"]);
    assert_eq!(each(&plenum.json(&["workflow", "trigger", "list"]), "name"), ["Word"]);
}

#[test]
fn a_template_goes_to_a_server_and_comes_back() {
    let (plenum, server) = (Plenum::new(), FakeWorkflowServer::on_port(0));
    let url = &server.url();
    plenum.json(&["workflow", "new", "1", "--name", "Mine"]);
    let add = ["workflow", "server", "add", url, "--client-id", FakeWorkflowServer::CLIENT_ID];
    plenum.feed(FakeWorkflowServer::CLIENT_SECRET, &add).exited(0);
    let stored = [(); 2].map(|()| plenum.json(&["workflow", "server", "save", url, "Mine"]));
    assert_eq!(each(&plenum.json(&["workflow", "server", "list", url]), "id"), [text(&stored[1]["id"])]);
    let loaded = plenum.json(&["workflow", "server", "load", url, text(&stored[1]["id"])]);
    let [back, own] = [text(&loaded["id"]), "Mine"].map(|name| plenum.json(&["workflow", "show", name]));
    assert_eq!(back["nodes"], own["nodes"]);
}

#[test]
fn a_saved_workflow_is_asked_and_compared_like_any_agent() {
    let plenum = Plenum::new();
    let _model = plenum.model("echo", echo);
    saved(&plenum, "Shout", &[asking("a", "echo/m", "{{ input.words }}")], "{{ a.text | upper }}");
    assert_eq!(plenum.json(&["ask", "Shout", r#"{"words": "by name"}"#])["text"], "BY NAME");
    let compared = plenum.json(&["compare", "--to", "Shout", "--to", "echo/m", "hi"]);
    assert_eq!(each(&compared["answers"], "text"), ["HI", "hi"]);

    saved(&plenum, "Loop", &[asking("a", "Loop", "again")], "{{ a.text }}");
    assert!(text(&plenum.failure(&["ask", "Loop", "go"])["error"]).contains("calling itself"));
}

#[test]
fn a_workflow_in_a_chat_asks_back_and_repeats_nothing() {
    let plenum = Plenum::new();
    let model = plenum.model("echo", echo);
    let question = json!({"id": "q", "type": "ask", "question": "Send it?", "choices": ["send", "hold"]});
    saved(&plenum, "Post", &[asking("a", "echo/m", "{{ input.text }}"), question], "{{ q.answer }} {{ a.text }}");
    assert_eq!(plenum.run(&["ask", "Post", "news", "--json"]).exited(3).json()["text"], "Send it?\n\nsend / hold");
    let unfit = plenum.run(&["inbox", "answer", &only_question(&plenum), "maybe", "--json"]).exited(3).json();
    assert!(text(&unfit["text"]).contains("not one of the choices"));
    assert_eq!(plenum.json(&["inbox", "answer", &only_question(&plenum), "send"])["text"], "send news");
    assert_eq!((model.requests().len(), plenum.json(&["inbox", "list"])), (1, json!([])));
}

/// It asks for permission, and then says `Done`.
fn with_a_coder() -> (Plenum, FakeProgram) {
    let plenum = Plenum::new();
    let options = [json!({"optionId": "once", "name": "Once", "kind": "allow_once"})];
    let wish = json!({"toolCall": {"toolCallId": "t", "title": "make"}, "options": options});
    let program = FakeProgram::new(plenum.scratch.path()).request("t", "session/request_permission", wish).say("Done");
    let [shell, script] = program.command();
    plenum.run(&["agent", "add", "coder", "--kind", "acp", "--", &shell, &script]).exited(0);
    (plenum, program)
}

#[test]
fn a_permission_that_a_compare_step_left_behind_says_so_and_does_not_change_the_run() {
    let (plenum, _program) = with_a_coder();
    let _model = plenum.model("other", |_| Reply::text("mine"));
    let step = json!({"id": "c", "type": "compare", "agents": ["coder", "other/m"], "prompt": "go"});
    saved(&plenum, "Both", &[step], "{{ c.text }}");
    for (action, said) in [(&["answer", "once"][..], "Done\n"), (&["dismiss"], "Dismissed\n")] {
        let run = plenum.run(&["workflow", "run", "Both", "--json"]).exited(0).json();
        let ended = plenum.run(&[&["inbox", action[0], &only_question(&plenum)], &action[1..]].concat()).exited(0);
        assert!(ended.stderr.contains("did not wait for this agent"), "{}", ended.stderr);
        assert_eq!((ended.stdout.as_str(), plenum.json(&["inbox", "list"])), (said, json!([])));
        let after = plenum.json(&["run", "show", text(&run["id"])]);
        assert_eq!([&after["status"], &after["output"]], ["done", "mine"]);
    }
}

#[test]
fn a_permission_within_a_step_waits_in_the_inbox() {
    let (plenum, program) = with_a_coder();
    saved(&plenum, "Build", &[asking("a", "coder", "go")], "{{ a.text }}");
    let allowed = || program.heard().iter().filter(|reply| reply["result"]["outcome"]["optionId"] == "once").count();
    for command in [["workflow", "run", "Build"], ["ask", "Build", "go"]] {
        let before = allowed();
        let left = plenum.run(&[&command[..], &["--json"]].concat()).exited(3).json();
        assert_eq!(allowed(), before);
        let mut ended = plenum.run(&["inbox", "answer", &only_question(&plenum), "once"]).exited(0);
        if command[0] == "workflow" {
            ended = plenum.run(&["workflow", "resume", text(&left["id"])]).exited(0);
        }
        assert_eq!((ended.stdout.as_str(), allowed()), ("Done\n", before + 1));

        let waiting = plenum.start(&[&command[..], &["--wait"]].concat());
        let id = wait_for("a question", || plenum.json(&["inbox", "list"])[0]["id"].as_str().map(str::to_owned));
        plenum.json(&["inbox", "answer", &id, "once"]);
        assert_eq!((waiting.finish().exited(0).stdout.as_str(), allowed()), ("Done\n", before + 2));
    }
}

#[test]
fn what_asks_a_workflow_follows_its_rename() {
    let plenum = Plenum::new();
    saved(&plenum, "Inner", &[], "deep");
    let call = json!({"id": "w", "type": "workflow", "workflow": "inner"});
    saved(&plenum, "Outer", &[asking("a", "inner", "go"), call], "{{ a.text }} {{ w }}");
    plenum.json(&["ask", "Inner", "go"]);
    let asked = plenum.json(&["run", "list"]);
    plenum.json(&["workflow", "rename", "Inner", "Core"]);
    assert_eq!(plenum.json(&["workflow", "run", "Outer"])["output"], "deep deep");
    assert_eq!(each(&plenum.json(&["mesh"])["nodes"], "name").iter().filter(|name| **name == "Core").count(), 1);
    let chat = asked.as_array().unwrap().iter().find(|run| run["kind"] == "chat").unwrap();
    assert_eq!(plenum.json(&["run", "show", text(&chat["id"])])["answers"][0]["agent"], "Core");
}

#[test]
fn sub_workflows_wait_side_by_side_and_keep_the_definition_that_they_began_with() {
    let plenum = Plenum::new();
    let question = json!({"id": "q", "type": "ask", "question": "{{ input.x }}"});
    saved(&plenum, "Inner", &[question], "{{ input.x }}{{ q.answer }}");
    let nodes = json!([
        {"id": "start", "type": "start"},
        {"id": "all", "type": "for_each", "items": "['a', 'b']", "concurrency": 2},
        {"id": "w", "type": "workflow", "workflow": "Inner", "input": {"x": "{{ item }}"}},
        {"id": "end", "type": "end", "output": "{{ all }}"},
    ]);
    let edges = json!([{"from": "start", "to": "all"}, {"from": "all", "to": "w", "label": "each"}, {"from": "all", "to": "end"}]);
    fs::write(plenum.scratch.path().join("outer.json"), json!({"nodes": nodes, "edges": edges}).to_string()).unwrap();
    let run = plenum.run(&["workflow", "run", "outer.json", "--json"]).exited(3).json();
    saved(&plenum, "Inner", &[], "edited");
    for item in plenum.json(&["inbox", "list"]).as_array().unwrap() {
        plenum.json(&["inbox", "answer", text(&item["id"]), &text(&item["question"]).to_uppercase()]);
    }
    assert_eq!(plenum.json(&["workflow", "resume", text(&run["id"])])["output"], json!(["aA", "bB"]));
}
