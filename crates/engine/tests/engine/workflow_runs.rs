//! Running workflows: their steps, their questions, and what outlives a process.

mod in_channels;
mod on_temporal;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use plenum_protocol::{workflow::*, *};
use plenum_testing::{A2aReply, FakeA2a, FakeHercules, FakeModels, Reply as FakeReply, last_prompt};
use serde_json::{Value, json};

use crate::{
    client::{Client, holders, server},
    cluster,
    storage::{FILL_THE_DISK, next_not_saved, tamper},
};

/// `nodes` one after the other, between a start and an end that gives `output`.
fn chain(nodes: &[Value], output: &str) -> Value {
    let ends = [json!({"id": "start", "type": "start"}), json!({"id": "end", "type": "end", "output": output})];
    let nodes = [&ends[..1], nodes, &ends[1..]].concat();
    let edges = Vec::from_iter(nodes.windows(2).map(|pair| json!({"from": pair[0]["id"], "to": pair[1]["id"]})));
    json!({"name": "Flow", "nodes": nodes, "edges": edges})
}

/// `step` so many times, counted in `n`.
fn looping(step: Value, turns: usize, output: &str) -> Value {
    let count = json!({"id": "n", "type": "set", "value": "(n | default(0)) + 1"});
    let mut workflow =
        chain(&[count, step, json!({"id": "more", "type": "condition", "when": format!("n < {turns}")})], output);
    workflow["edges"][3]["label"] = json!("false");
    workflow["edges"].as_array_mut().unwrap().push(json!({"from": "more", "to": "n", "label": "true"}));
    workflow
}

fn agent(id: &str) -> Value {
    json!({"id": id, "type": "agent", "agent": format!("{id}/m"), "prompt": "hi"})
}

fn question(id: &str) -> Value {
    json!({"id": id, "type": "ask", "question": "Ship?"})
}

/// Its first answer never ends.
fn hangs_once(then: &'static str) -> FakeModels {
    let calls = AtomicUsize::new(0);
    FakeModels::start(&["m"], move |_| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => FakeReply::hang_after("so"),
        _ => FakeReply::text(then),
    })
}

#[track_caller]
fn until(mut is_so: impl FnMut() -> bool) {
    let pauses = std::iter::repeat_with(|| std::thread::sleep(std::time::Duration::from_millis(10)));
    assert!(pauses.take(6000).any(|()| is_so()));
}

impl Client {
    fn launch_part(&mut self, workflow: &Value, part: WorkflowPart) -> RunId {
        let workflow = serde_json::from_value(workflow.clone()).expect("a workflow");
        let source = WorkflowSource::Draft { id: WorkflowId::generate(), workflow };
        self.get::<WorkflowRun>(WorkflowCommand::Run { source, input: json!({}), part, use_pins: false }).summary.run
    }

    fn launch(&mut self, workflow: &Value) -> RunId {
        self.launch_part(workflow, WorkflowPart::Whole)
    }

    fn seen(&mut self, id: RunId, is_wanted: impl Fn(&RunView) -> bool) -> Arc<RunView> {
        self.wait_for(|event| match event {
            Event::Workflow(WorkflowEvent::RunChanged { run, view }) if run == id && is_wanted(&view) => Some(view),
            _ => None,
        })
    }

    fn rested(&mut self, id: RunId) -> Arc<RunView> {
        self.seen(id, |view| view.state != RunState::Running)
    }

    #[track_caller]
    fn output(&mut self, id: RunId) -> Value {
        let view = self.rested(id);
        assert_eq!(view.state, RunState::Done, "{:?}", view.failure);
        json!(view.output)
    }

    #[track_caller]
    fn output_of(&mut self, workflow: &Value) -> Value {
        let id = self.launch(workflow);
        self.output(id)
    }

    fn failure_of(&mut self, workflow: &Value) -> Problem {
        let id = self.launch(workflow);
        self.rested(id).failure.clone().expect("the run should fail").problem
    }

    fn state_of(&mut self, run: RunId) -> RunState {
        self.get::<WorkflowRun>(WorkflowCommand::OpenRun { run }).view.state
    }

    fn resume_run(&mut self, run: RunId) {
        self.get::<WorkflowRun>(WorkflowCommand::Resume { run });
    }

    fn open_questions(&mut self) -> Vec<InboxItem> {
        self.get::<Page<InboxItem>>(InboxCommand::List { after: None, limit: 2000 }).items
    }

    fn answer_with(&mut self, answer: Value) -> Option<Run> {
        let id = self.open_questions()[0].id;
        self.get::<Answered>(InboxCommand::Answer { id, answer }).run
    }

    fn next_question(&mut self) -> Box<InboxItem> {
        self.wait_for(|event| if let Event::Inbox(InboxEvent::Asked(item)) = event { Some(item) } else { None })
    }
}

#[test]
fn an_agent_step_has_its_json_time_and_cost_and_the_run_is_listed() {
    let (mut client, model) = (Client::new(), server(FakeReply::text(r#"{"score": 7}"#)));
    client.add("a", &model);
    let price = Price { model: "a/m".into(), input_dollars: 1e6, output_dollars: 0.0, edited: true };
    client.run(SettingsCommand::SetPrice(price));
    let mut step = agent("a");
    step["schema"] = json!({"type": "object", "required": ["score"]});
    let id = client.launch(&chain(&[step], "{{ a.json.score }}"));
    let view = client.rested(id);
    assert_eq!((json!(view.output), view.dollars, view.nodes["a"].dollars), (json!(7), 7.0, Some(7.0)));
    assert!(view.nodes["a"].ended_at > Some(view.nodes["a"].started_at));
    // A worker books it with its next batch, which may follow the result.
    until(|| client.get::<Spending>(ActivityCommand::Spending).today_dollars == 7.0);

    let mut client = client.restart();
    let runs = client.get::<Page<Run>>(RunCommand::List { after: None, limit: 10 }).items;
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| (run.id, run.kind, run.status))),
        [(id, RunKind::Workflow, Status::Done)]
    );
    assert_eq!(client.get::<WorkflowRun>(WorkflowCommand::OpenRun { run: id }).view, view);
    let listed: Page<RunSummary> = client.get(ActivityCommand::Runs { after: None, limit: 1 });
    assert_eq!(listed.items[0].steps_dollars, 7.0);
    assert_eq!(client.history(), []);
}

#[test]
fn a_form_outlives_the_process_and_its_answer_goes_on_with_the_run() {
    let mut client = Client::new();
    let form = json!({"id": "q", "type": "ask", "question": "How many?", "fields": [{"name": "n", "type": "number"}]});
    let id = client.launch(&chain(&[form], "{{ q.answer.n + 1 }}"));
    assert_eq!(client.rested(id).state, RunState::Waiting);

    let mut client = client.restart();
    client.resume_run(id);
    assert_eq!((client.rested(id).state, client.open_questions().len()), (RunState::Waiting, 1));
    assert_eq!(client.answer_with(json!({"n": "2"})).map(|run| run.id), Some(id));
    assert_eq!(client.output(id), json!(3));
    assert_eq!(client.open_questions(), []);
}

#[test]
fn a_question_fails_when_it_is_dismissed_or_runs_out() {
    let mut client = Client::new();
    let id = client.launch(&chain(&[question("q")], "x"));
    let item = client.next_question();
    client.rested(id);
    client.get::<Answered>(InboxCommand::Dismiss { id: item.id });
    assert_eq!(client.rested(id).failure.clone().unwrap().problem, InboxProblem::QuestionDismissed.into());

    let id = client.launch(&chain(&[json!({"id": "q", "type": "ask", "question": "Ship?", "timeout_secs": 0.1})], "x"));
    let failure = client.seen(id, |view| view.state == RunState::Failed).failure.clone().unwrap();
    assert_eq!(failure.problem, WorkflowProblem::StepTimedOut { seconds: 0.1 }.into());
    assert_eq!(client.open_questions(), []);
}

#[test]
fn another_process_watches_answers_pauses_and_stops_but_does_not_drive() {
    let (mut client, model) = (Client::new(), server(FakeReply::hang_after("so")));
    client.add("a", &model);
    let mut workflow = chain(&[agent("a")], "x");
    workflow["nodes"].as_array_mut().unwrap().push(question("q"));
    workflow["edges"].as_array_mut().unwrap().push(json!({"from": "start", "to": "q"}));
    let id = client.launch(&workflow);
    client.next_question();
    until(|| model.requests().len() == 1);

    let mut other = client.another(Role::System);
    other.resume_run(id);
    assert_eq!(other.answer_with(json!("yes")), None);
    other.seen(id, |view| view.nodes["q"].state == NodeState::Done);
    other.run(WorkflowCommand::Pause { run: id });
    other.run(RunCommand::Stop { id, answer: None });
    assert_eq!([other.rested(id).state, client.rested(id).state], [RunState::Stopped; 2]);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_process_that_attends_takes_up_an_interrupted_run_and_repeats_no_finished_step() {
    let (mut client, first, second) = (Client::new(), server(FakeReply::text("one")), hangs_once("two"));
    client.add("a", &first);
    client.add("b", &second);
    let id = client.launch(&chain(&[agent("a"), agent("b")], "{{ a.text }} {{ b.text }}"));
    until(|| second.requests().len() == 1);

    let mut client = client.restart();
    assert!(client.state_of(id) == RunState::Interrupted || cluster::is_used());
    client.run(WorkflowCommand::AttendRuns);
    assert_eq!(client.output(id), json!("one two"));
    assert_eq!((first.requests().len(), second.requests().len()), (1, 2));
}

#[test]
fn a_pause_lets_the_step_finish_and_a_stop_withdraws_the_question() {
    let mut client = Client::new();
    let id = client.launch(&chain(&[question("q"), question("r")], "{{ q.answer }} {{ r.answer }}"));
    client.rested(id);
    client.run(WorkflowCommand::Pause { run: id });
    assert_eq!(client.rested(id).state, RunState::Paused);
    client.answer_with(json!("one"));
    assert_eq!((client.rested(id).state, client.open_questions().len()), (RunState::Paused, 0));
    client.resume_run(id);
    assert_eq!(client.rested(id).state, RunState::Waiting);
    client.run(WorkflowCommand::Stop { run: id });
    assert_eq!((client.rested(id).state, client.open_questions().len()), (RunState::Stopped, 0));
    client.resume_run(id);
    client.rested(id);
    client.answer_with(json!("two"));
    assert_eq!(client.output(id), json!("one two"));
}

#[test]
fn an_endless_loop_can_be_stopped_and_a_delay_ends() {
    let mut client = Client::new();
    let mut endless =
        chain(&[json!({"id": "n", "type": "set", "value": "1"}), json!({"id": "m", "type": "set", "value": "1"})], "x");
    endless["edges"][2] = json!({"from": "m", "to": "n"});
    endless["max_steps"] = json!(10_000_000);
    let id = client.launch(&endless);
    assert_eq!(client.output_of(&chain(&[json!({"id": "d", "type": "delay", "seconds": 0.05})], "x")), json!("x"));
    client.run(WorkflowCommand::Stop { run: id });
    assert_eq!(client.rested(id).state, RunState::Stopped);
}

#[test]
fn a_long_loop_keeps_its_values_and_takes_each_step_once() {
    let (mut client, model) =
        (Client::new(), FakeModels::start(&["m"], |request| FakeReply::text(last_prompt(request))));
    client.add("a", &model);
    let step = json!({"id": "a", "type": "agent", "agent": "a/m", "prompt": "{{ n }}"});
    assert_eq!(client.output_of(&looping(step, 100, "at {{ a.text }}")), json!("at 100"));
    assert_eq!(model.requests().len(), 100);
}

#[test]
fn a_step_that_times_out_is_tried_again_and_a_failed_run_resumes_there() {
    let (mut client, first, late) =
        (Client::new(), server(FakeReply::text("one")), server(FakeReply::hang_after("so")));
    client.add("a", &first);
    client.add("b", &late);
    let step = json!({"id": "b", "type": "agent", "agent": "b/m", "prompt": "hi", "timeout_secs": 0.2, "retries": 1, "backoff_secs": 0.01});
    let id = client.launch(&chain(&[agent("a"), step], "x"));
    for tries in [vec![1, 2], vec![1, 2, 1, 2]] {
        let view = client.rested(id);
        assert_eq!(view.failure.clone().unwrap().problem, WorkflowProblem::StepTimedOut { seconds: 0.2 }.into());
        assert_eq!(
            Vec::from_iter(view.timeline.iter().filter(|step| &*step.node == "b").map(|step| step.attempt)),
            tries
        );
        client.resume_run(id);
    }
    assert_eq!(first.requests().len(), 1);
}

#[test]
fn a_rerun_keeps_earlier_results() {
    let (mut client, model) = (Client::new(), server(FakeReply::text("one")));
    client.add("a", &model);
    let earlier = client.launch(&chain(&[agent("a")], "{{ a.text }}"));
    client.output(earlier);
    let id =
        client.launch_part(&chain(&[agent("a")], "{{ a.text }}!"), WorkflowPart::From { node: "end".into(), earlier });
    assert_eq!((client.output(id), model.requests().len()), (json!("one!"), 1));
}

#[test]
fn a_comparison_is_decided_and_can_be_opened() {
    let (mut client, right, wrong) = (Client::new(), server(FakeReply::text("4")), server(FakeReply::text("5")));
    for (name, model) in [("a", &wrong), ("b", &right), ("c", &right)] {
        client.add(name, model);
    }
    let step = json!({"id": "all", "type": "compare", "agents": ["a/m", "b/m", "c/m"], "prompt": "2+2?", "method": {"vote": true}});
    let result = client.output_of(&chain(&[step], "{{ all }}"));
    assert_eq!([&result["text"], &result["winner"], &result["answers"][0]["text"]], ["4", "b/m", "5"]);
    let id = serde_json::from_value(result["comparison"].clone()).unwrap();
    let comparison: Conversation = client.get(ConversationCommand::Open { id });
    assert!(comparison.verdict_on(comparison.messages[0].id).is_some());
}

#[test]
fn a_request_carries_its_secret_which_is_stored_nowhere() {
    let mut client = Client::new();
    let model = FakeModels::start(&["m"], |request| FakeReply::error(200, last_prompt(request)));
    model.require_key("hunter-two");
    client.get::<KeySource>(WorkflowCommand::SetSecret { name: "KEY".into(), value: Secret::new("hunter-two") });
    let mut step = json!({
        "id": "h", "type": "http", "method": "POST", "url": format!("{}/v1/chat/completions", model.url()),
        "headers": {"Authorization": "Bearer {{ secret.KEY }}", "X-Title": "Café"}, "body": {"messages": [{"content": "is {{ secret.KEY }}"}]},
    });
    assert_eq!(
        client.output_of(&chain(&[step.clone()], "{{ h.status }} {{ h.json.error.message }}")),
        json!("200 is •••")
    );
    assert!(holders(&client.home(), "hunter-two").iter().all(|file| !file.starts_with("plenum.db")));

    step["headers"] = json!({});
    let refused = client.failure_of(&chain(&[step], "x"));
    assert!(matches!(refused, Problem::Workflow(WorkflowProblem::RequestRefused { status: 401, .. })), "{refused}");
}

#[cfg(unix)]
#[test]
fn a_command_gets_its_input_and_is_held_to_the_limits() {
    let mut client = Client::new();
    let command = |args: Value| [json!({"id": "c", "type": "command", "args": args, "stdin": "in", "env": {"A": "b"}})];
    let script = command(json!(["sh", "-c", "cat; sleep 600 & printf $A >&2; exit 3"]));
    assert_eq!(client.output_of(&chain(&script, "{{ c }}")), json!({"stdout": "in", "stderr": "b", "code": 3}));
    let flood = client.failure_of(&chain(&command(json!(["yes"])), "x"));
    assert!(matches!(flood, Problem::Workflow(WorkflowProblem::ValueTooLarge { .. })), "{flood}");
    let missing = client.failure_of(&chain(&command(json!(["./no-such-program"])), "x"));
    assert!(matches!(missing, Problem::Workflow(WorkflowProblem::CommandNotStarted { .. })), "{missing}");
}

#[cfg(unix)]
#[test]
fn a_command_that_was_cut_short_runs_again_only_if_a_person_says_so() {
    let (mut client, folder) = (Client::new(), tempfile::tempdir().unwrap());
    let mark = folder.path().join("mark");
    let args = json!(["sh", "-c", "[ -e \"$0\" ] && printf again || { touch \"$0\"; sleep 600; }", mark]);
    let id = client.launch(&chain(&[json!({"id": "c", "type": "command", "args": args})], "{{ c.stdout }}"));
    until(|| mark.exists());

    let mut client = client.restart();
    client.resume_run(id);
    assert_eq!(client.rested(id).state, RunState::Waiting);
    let mut client = client.restart();
    assert_eq!((client.answer_with(json!("yes")), client.state_of(id)), (None, RunState::Waiting));
    client.run(WorkflowCommand::AttendRuns);
    assert_eq!(client.output(id), json!("again"));
}

#[test]
fn a_thousand_runs_wait_and_any_of_them_goes_on() {
    let (mut client, workflow) = (Client::new(), chain(&[question("q")], "{{ q.answer }}"));
    for _ in 0..1000 {
        let id = client.launch(&workflow);
        client.rested(id);
    }
    assert_eq!(client.get::<RunOverview>(RunCommand::Overview).running, []);
    assert_eq!(client.open_questions().len(), 1000);
    let newest = client.open_questions().remove(0);
    let reads = [InboxCommand::OfRun { run: newest.run.unwrap() }, InboxCommand::Find { id: newest.id }];
    let read = |client: &mut Client| reads.clone().map(|read| client.get::<Page<InboxItem>>(read).items);
    assert_eq!(read(&mut client), [[newest.clone()], [newest]]);
    let run = client.answer_with(json!("yes")).unwrap();
    assert_eq!(client.output(run.id), json!("yes"));
    assert!(read(&mut client).iter().all(Vec::is_empty));
}

#[test]
fn hercules_takes_an_intent_and_its_task_record_is_waited_for() {
    let (mut client, fake) = (Client::new(), FakeHercules::start().with_open_mesh());
    let key = KeyDraft::Pasted(Secret::new(FakeHercules::KEY));
    client.save(ConnectionDraft { name: "atlas".into(), url: fake.url(), key, ..Default::default() }).unwrap();
    fake.answer_with(|payload| match payload {
        "bad" => json!({"status": "rejected", "error": "no"}),
        payload => json!({"answer": format!("billed {payload}")}),
    });
    let intent =
        |payload| [json!({"id": "i", "type": "agent", "agent": "atlas", "intent": "invoice", "prompt": payload})];
    assert_eq!(client.output_of(&chain(&intent("Acme"), "{{ i.text }}")), json!("billed Acme"));
    let rejected = WorkflowProblem::IntentFailed { status: "rejected".into(), detail: "no".into() };
    assert_eq!(client.failure_of(&chain(&intent("bad"), "x")), rejected.into());

    fake.state().tasks.push(json!({"taskId": "t1", "state": "Working"}));
    let id =
        client.launch(&chain(&[json!({"id": "t", "type": "agent", "agent": "atlas", "task": "t1"})], "{{ t.text }}"));
    until(|| !fake.requests_to("GET", "/api/mesh/tasks/t1").is_empty());
    fake.state().tasks[0] = json!({"taskId": "t1", "state": "Completed", "result": "paid"});
    assert_eq!(client.output(id), json!("paid"));
}

#[test]
fn an_agent_that_asks_back_is_answered_from_the_inbox_after_a_restart() {
    let fake = FakeA2a::start(json!({}), |request| {
        let (state, text) = match request.json()["params"]["message"]["taskId"].as_str() {
            None => ("TASK_STATE_INPUT_REQUIRED", "Which city?"),
            Some(_) => ("TASK_STATE_COMPLETED", "Sunny"),
        };
        let message = json!({"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": text}]});
        A2aReply::Stream(vec![
            json!({"task": {"id": "t", "contextId": "c", "status": {"state": state, "message": message}}}),
        ])
    });
    let mut client = Client::new();
    client.save(ConnectionDraft { name: "sky".into(), url: fake.url(), ..Default::default() }).unwrap();
    let id = client
        .launch(&chain(&[json!({"id": "a", "type": "agent", "agent": "sky", "prompt": "Weather?"})], "{{ a.text }}"));
    assert_eq!(client.next_question().question.text, "Which city?");
    assert_eq!(client.rested(id).state, RunState::Waiting);
    let mut client = client.restart();
    assert!(matches!(client.open_questions()[0].source, InboxSource::Workflow { .. }));
    client.answer_with(json!("Oslo"));
    client.resume_run(id);
    assert_eq!(client.output(id), json!("Sunny"));
}

#[test]
fn no_step_begins_while_the_one_before_cannot_be_stored() {
    let (gate, second) = (Arc::new(std::sync::Barrier::new(2)), server(FakeReply::text("two")));
    let (mut client, opened) = (Client::new(), gate.clone());
    let first = FakeModels::start(&["m"], move |_| {
        opened.wait();
        FakeReply::text("one")
    });
    client.add("a", &first);
    client.add("b", &second);
    let id = client.launch(&chain(&[agent("a"), agent("b")], "{{ a.text }} {{ b.text }}"));
    until(|| first.requests().len() == 1);
    tamper(&client, FILL_THE_DISK);
    gate.wait();
    assert!(next_not_saved(&mut client).is_some());
    while client.get::<WorkflowRun>(WorkflowCommand::OpenRun { run: id }).view.nodes["a"].state != NodeState::Done {}
    assert_eq!(second.requests().len(), 0);
    tamper(&client, "DROP TRIGGER no_room");
    assert_eq!((client.output(id), first.requests().len()), (json!("one two"), 1));
}

#[test]
fn an_answer_that_waits_for_its_run_outlasts_a_stop_and_is_taken_by_whoever_attends() {
    let mut client = Client::new();
    let id = client.launch(&chain(&[question("q"), question("r")], "{{ q.answer }} {{ r.answer }}"));
    client.rested(id);
    let mut client = client.restart();
    client.answer_with(json!("one"));
    client.run(WorkflowCommand::Stop { run: id });
    assert_eq!(client.rested(id).nodes["q"].state, NodeState::Done);
    client.resume_run(id);
    client.rested(id);

    let mut client = client.restart();
    client.run(WorkflowCommand::AttendRuns);
    client.another(Role::System).answer_with(json!("two"));
    assert_eq!(json!(client.seen(id, |view| view.state == RunState::Done).output), "one two");
}

#[test]
fn what_a_step_used_before_it_was_cut_short_is_in_the_cost_of_its_run() {
    let compare = json!({"id": "a", "type": "compare", "agents": ["a/m", "b/m"], "prompt": "hi"});
    for (step, calls) in [(agent("a"), 1), (compare, 2)] {
        let (mut client, model) = (Client::new(), server(FakeReply::hang_after("so")));
        client.add("a", &model);
        client.add("b", &model);
        let price = Price { model: "a/m".into(), input_dollars: 1e6, output_dollars: 0.0, edited: true };
        client.run(SettingsCommand::SetPrice(price));
        let booked = |client: &mut Client| client.get::<Spending>(ActivityCommand::Spending).today_dollars;
        let id = client.launch(&chain(&[step], "x"));
        until(|| model.requests().len() == calls);
        while booked(&mut client) == 0.0 {}
        client.run(WorkflowCommand::Stop { run: id });
        let (view, once) = (client.rested(id), booked(&mut client));
        assert_eq!((view.dollars, view.nodes["a"].dollars), (once, Some(once)));

        client.resume_run(id);
        until(|| model.requests().len() == 2 * calls);
        while booked(&mut client) == once {}
        let mut client = client.restart();
        let cost = |client: &mut Client| client.get::<WorkflowRun>(WorkflowCommand::OpenRun { run: id }).view.dollars;
        if cluster::is_used() {
            // The step runs again at once, maybe first on the worker that is ending.
            until(|| cost(&mut client) >= 2.0 * once);
            // Left open, it would go to the next case's worker and ask that one's model.
            client.run(WorkflowCommand::Stop { run: id });
            client.seen(id, |view| view.state == RunState::Stopped);
        } else {
            assert_eq!(cost(&mut client), 2.0 * once);
        }
    }
}
