use egui::Key;
use plenum_protocol::{ConnectionCommand, ConnectionDraft, WorkflowCommand, WorkflowId};
use plenum_studio::{Opening, Tab};
use plenum_testing::{A2aReply, FakeA2a};
use serde_json::{Value, json};

use crate::window::{Window, World, call};

const RUN: &str = "Run the workflow";

/// `steps` in a row, between a start with `inputs` and an end that gives the last one's result.
fn definition(inputs: Value, steps: &[Value]) -> Value {
    let start = json!({"id": "start", "type": "start", "inputs": inputs});
    let nodes = [&[start], steps, &[json!({"id": "end", "type": "end", "output": "Ends with {{ result }}"})]].concat();
    let edges: Value = nodes.windows(2).map(|pair| json!({"from": pair[0]["id"], "to": pair[1]["id"]})).collect();
    json!({"name": "Sample", "nodes": nodes, "edges": edges})
}

fn open(world: World) -> Window {
    let mut window = world.open(Opening::AsLeft);
    window.click("Workflows").sees("Sample").click("Sample").sees("Not run yet");
    window
}

fn designing(inputs: Value, steps: &[Value]) -> Window {
    let (world, workflow) = (World::connected(), serde_json::from_value(definition(inputs, steps)).unwrap());
    call(&world.engine(), WorkflowCommand::Save { id: WorkflowId::generate(), based_on: None, workflow });
    open(world)
}

fn asking(id: &str, model: &str, prompt: &str) -> Value {
    json!({"id": id, "type": "agent", "agent": format!("fake/{model}"), "prompt": prompt})
}

fn calls(window: &Window) -> usize {
    window.world.models.requests().len()
}

#[test]
fn a_run_takes_typed_inputs_and_shows_each_step() {
    let inputs = json!([{"name": "count", "type": "number", "required": true}]);
    let mut window = designing(inputs, &[asking("draft", "ant", "{{ input.count + 1 }} owls")]);
    window.key(Key::F5).write("many").key(Key::Enter).sees("must be a number");
    window.fill("count", "2").click("Start the run").sees("3 of 3 done").sees("Ends with");
    window
        .click("Log")
        .until("the log", |window| window.words().iter().filter(|words| words.contains("3 owls")).count() > 1);
    window.click("Run timeline").click("Step draft: Done").sees("ant heard 3 owls").click("Copy: Input");
    assert!(window.clipboard.as_ref().is_some_and(|copied| copied.contains("3 owls")));
    window.assert_named().assert_idle().click(RUN);
    assert_eq!(window.value("count"), "2");
}

#[test]
fn a_question_is_answered_from_the_bar_after_a_restart() {
    let mut window =
        designing(json!([]), &[json!({"id": "q", "type": "ask", "question": "Ship?", "choices": ["now"]})]);
    window.click(RUN).sees("Waiting for you").sees("1 waiting for you").assert_idle();
    let mut window = window.restart();
    window.sees("Answer…").click("Answer…").sees("Ship?").click("now: Sample").sees("3 of 3 done");
    assert!(window.shows("Ends with") && !window.shows("Ship?"));
}

#[test]
fn a_run_is_paused_stopped_and_resumed() {
    let mut window = designing(json!([]), &[json!({"id": "nap", "type": "delay", "seconds": 3600})]);
    window.click(RUN).sees("Step nap: Waiting").click("Pause").sees("Paused").assert_idle();
    window.click("Resume").sees("1 workflow running").click("Stop").sees("Stopped").assert_idle();
}

#[test]
fn a_failure_leads_to_its_node_and_a_mistake_stops_a_run_from_starting() {
    let mut window = designing(json!([]), &[asking("draft", "broken", "hi")]);
    window.click(RUN).sees("Failed at “draft”").click("Show the node").sees("no credit").sees("Run this node");
    let mut window = designing(json!([]), &[asking("draft", "ant", "{{ nobody }}")]);
    window.click(RUN).sees("cannot run yet").sees("Not run yet");
}

#[test]
fn pins_and_reruns_spare_the_steps_before() {
    let mut window = designing(json!([]), &[asking("a", "ant", "one"), asking("b", "bee", "{{ a.text }}")]);
    window.click(RUN).sees("4 of 4 done").click("Step b: Done").click("Rerun from here");
    window.until("b runs again", |window| calls(window) == 3).sees("4 of 4 done").click("Run this node");
    window.until("b runs alone", |window| calls(window) == 4).sees("Step b: Done");
    assert!(!window.shows("Step End"));

    assert_eq!(window.value("Choose a run"), "Run 3");
    window.click("Run 1").sees("Step End: Done").click("Step a: Done").click("Pin this output").sees("3 stale");
    window.click(RUN).sees("Use pinned outputs (1)").key(Key::Enter);
    window.until("only b runs", |window| calls(window) == 5).sees("4 of 4 done").sees("It did not run");
    assert!(!window.shows("stale") && calls(&window) == 5);
}

#[test]
fn a_compare_step_opens_its_comparison() {
    let step = json!({"id": "both", "type": "compare", "agents": ["fake/ant", "fake/bee"], "prompt": "Which bird?"});
    let mut window = designing(json!([]), &[step]);
    window.click(RUN).sees("Step both: Done").click("Step both: Done").click("Open comparison");
    window.until("its tab", |window| window.titles().contains(&"Which bird?".to_owned()));
}

#[test]
fn an_imported_workflow_shows_its_commands_before_it_runs() {
    let (world, step) = (World::connected(), json!({"id": "c", "type": "command", "args": ["git", "--version"]}));
    let path = world.home().join("theirs.json");
    std::fs::write(&path, definition(json!([]), &[step]).to_string()).unwrap();
    call(&world.engine(), WorkflowCommand::Import { path: path.display().to_string() });
    let mut window = open(world);
    window.click(RUN).sees(r#"["git","--version"]"#).key(Key::Escape).sees("Not run yet");
    window.click(RUN).sees("Trust and run").click("Trust and run").sees("Step c:");
}

#[test]
fn a_workflow_is_chatted_with_and_offered_for_comparisons() {
    let mut window = designing(json!([]), &[json!({"id": "loud", "type": "set", "value": "input.text | upper"})]);
    window.command("Chat with the workflow").write("hello").key(Key::Enter).sees("Ends with HELLO");
    window.command("New comparison").shortcut(Key::L).write("Sampl").key(Key::Enter).sees(": Sample");
}

#[test]
fn a_chat_offers_the_built_in_models_that_its_workflow_names() {
    let step = json!({"id": "draft", "type": "agent", "agent": "local/smollm2-135m", "prompt": "hi"});
    let mut window = designing(json!([]), &[step]);
    window.command("Chat with the workflow").sees("not downloaded yet: smollm2-135m").assert_idle();
    assert!(window.held_pulls.try_recv().is_err());
    assert!(window.click("Download").held_pulls.try_recv().is_ok());
}

#[test]
fn each_try_of_a_node_can_be_looked_at() {
    let mut step = asking("draft", "broken", "hi");
    (step["retries"], step["backoff_secs"]) = (json!(1), json!(0.01));
    let mut window = designing(json!([]), &[step]);
    let tells_of_retry = |window: &Window| {
        window.words().iter().any(|words| words.starts_with("Agent task · ") && words.ends_with("try 2"))
    };
    window.click(RUN).sees("Failed at").click("Show the node").until("the last try", tells_of_retry);
    assert!(!tells_of_retry(window.click("Step draft: Failed")));
}

#[test]
fn a_pasted_input_keeps_its_lines_and_an_answer_is_typed_at_once() {
    let step = json!({"id": "q", "type": "ask", "question": "{{ input.text | lines | length }} lines?"});
    let mut window = designing(json!([{"name": "text"}]), &[step]);
    window.key(Key::F5).sees("text (optional)").input(vec![egui::Event::Paste("one\ntwo".into())]).key(Key::Enter);
    window.sees("Answer…").click("Answer…").sees("2 lines?").write("both").key(Key::Enter).sees("3 of 3 done");
}

#[test]
fn a_question_that_a_compare_step_left_behind_says_so() {
    let message = json!({"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": "Which city?"}]});
    let task =
        json!({"id": "t", "contextId": "c", "status": {"state": "TASK_STATE_INPUT_REQUIRED", "message": message}});
    let fake = FakeA2a::start(json!({}), move |_| A2aReply::Stream(vec![json!({"task": task})]));
    let mut window =
        designing(json!([]), &[json!({"id": "c", "type": "compare", "agents": ["sky", "fake/ant"], "prompt": "hi"})]);
    let draft = ConnectionDraft { name: "sky".into(), url: fake.url(), ..Default::default() };
    call(&window.engine, ConnectionCommand::Save(draft.into()));
    window.key(Key::F5).sees("3 of 3 done").click("Inbox, 1 waiting").sees("did not wait for this agent");
}

#[test]
fn the_first_input_has_the_keyboard_wherever_that_was() {
    let inputs = json!([{"name": "text", "required": true, "default": "owls and bats ".repeat(12)}]);
    let mut window = designing(inputs, &[]);
    window.key(Key::F5).sees("Start the run").key(Key::Escape).click("Search workflows");
    window.key(Key::F5).sees("Start the run").key(Key::Enter).sees("2 of 2 done");
}

#[test]
fn a_run_says_what_it_would_download_before_it_does() {
    let step = json!({"id": "draft", "type": "agent", "agent": "local/smollm2-135m", "prompt": "hi"});
    let mut window = designing(json!([]), &[step]);
    window.click(RUN).sees("first downloads smollm2-135m (");
    assert!(window.held_pulls.try_recv().is_err());
    assert!(window.click("Start the run").held_pulls.try_recv().is_ok());
}

#[test]
fn a_template_runs_on_connected_models_with_no_download() {
    let mut window = World::connected().open(Opening::Tab(Tab::Workflows));
    window.click("Use: Get a second opinion").sees("Not run yet").click(RUN).sees("Start the run");
    window.click("Start the run").sees("3 of 3 done");
    assert!(window.held_pulls.try_recv().is_err());
}
