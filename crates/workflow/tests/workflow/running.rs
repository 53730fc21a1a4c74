use plenum_protocol::{
    Inquiry,
    workflow::{Library, NodeState, RunState},
};
use plenum_workflow::{AskedBack, Event, Setup, Task};
use serde_json::{Value, json};

use crate::driver::*;

fn each(items: &str) -> Value {
    json!({"id": "all", "type": "for_each", "items": items, "concurrency": 2})
}

#[test]
fn branches_run_at_once_and_the_step_after_a_condition_once() {
    let nodes = json!([
        when("c", "true"),
        agent("a", "1"),
        agent("b", "2"),
        agent("no", "x"),
        agent("m", "{{ a.text }}{{ b.text }}"),
        end("{{ m.text }} {{ no.text | default('-') }}")
    ]);
    let mut driver = Driver::new(flow(nodes, "start>c c>a:true c>b:true c>no:false c>m:false a>m b>m no>m m>end"));
    assert_eq!(driver.open.len(), 2);
    assert_eq!(driver.output(), "12 -");
    assert_eq!(driver.finished, ["a", "b", "m"]);
    assert_eq!(driver.run.view().nodes["no"].state, NodeState::Skipped);
}

#[test]
fn a_join_waits_for_the_last_turn_and_a_side_branch_runs_in_each() {
    let nodes = json!([
        set("n", "(n | default(0)) + 1"),
        when("more", "n < 3"),
        agent("body", "x"),
        agent("log", "x"),
        agent("side", "x"),
        agent("join", "{{ n }}"),
        end("{{ join.text }}")
    ]);
    let edges = "start>side side>join start>n n>more n>log more>body:true body>n more>join:false join>end";
    let mut driver = Driver::new(flow(nodes, edges));
    assert_eq!(driver.output(), "3");
    driver.finished.sort();
    assert_eq!(driver.finished, ["body", "body", "join", "log", "log", "log", "side"]);
}

#[test]
fn an_endless_loop_gives_way_and_ends_at_the_limit() {
    let mut driver = Driver::new(flow(json!([set("n", "1")]), "start>n n>n"));
    assert!(driver.run.view().steps < 1000);
    assert_eq!(driver.cause(), "too-many-steps");
    assert_eq!(driver.run.view().steps, 10_000);
}

#[test]
fn the_log_keeps_the_latest_thousand_steps_and_no_large_value() {
    let nodes = json!([each("range(1200) | list"), agent("a", "{{ item }}"), agent("long", &"x".repeat(17 << 10))]);
    let view = Driver::new(flow(nodes, "start>all all>a:each a>all all>long")).finish();
    assert_eq!((view.state, view.timeline.len()), (RunState::Done, 1000));
    assert!(view.timeline.array_windows().all(|[one, next]| one.step.0 + 1 == next.step.0));
    let [.., small, large] = &view.timeline[..] else { panic!("two steps") };
    assert_eq!(small.output.as_deref(), Some(&json!({"text": "1199"})));
    assert_eq!((&*large.node, &large.input, &large.output), ("long", &None, &None));
    // The node's own view still has all of it.
    assert!(view.nodes["long"].input.is_some() && view.nodes["long"].output.is_some());
}

#[test]
fn for_each_keeps_to_its_limit_and_to_the_order() {
    let nodes = json!([
        set("mark", "'!'"),
        each("['a', 'b', 'c']"),
        agent("a", "{{ index }}{{ item }}{{ mark }}"),
        end("{{ all | map(attribute='text') | join }}")
    ]);
    let mut driver = Driver::new(flow(nodes, "start>mark mark>all all>a:each a>all all>end"));
    assert_eq!(driver.open.len(), 2);
    driver.end_task(1, echo);
    assert_eq!(driver.open.len(), 2);
    assert_eq!(driver.output(), "0a!1b!2c!");
}

#[test]
fn resuming_a_failed_item_repeats_no_other() {
    let mut driver = Driver::new(flow(
        json!([each("['a', 'fail']"), agent("a", "{{ item }}"), end("{{ all | length }}")]),
        "start>all all>a:each all>end",
    ));
    assert_eq!(driver.finish().failure.expect("a failure").node, "all");
    driver.crash();
    driver.send(Event::Resume);
    driver.end_task(0, |_| Ok(json!({"text": "mended"})));
    assert_eq!((driver.output(), driver.finished.len()), (json!(2), 3));
}

#[test]
fn a_sub_workflow_has_its_own_input_and_a_limit_on_depth() {
    let call =
        |input: Value| json!([{"id": "sub", "type": "workflow", "workflow": "w", "input": input}, end("{{ sub }}")]);
    let outer = flow(call(json!({"n": "{{ 20 + 1 }}"})), "start>sub sub>end");
    let run = |called| Driver::start(Setup::new(outer.clone(), Library::from([("w".into(), called)]), Value::Null));
    assert_eq!(run(flow(json!([end("{{ input.n * 2 }}")]), "start>end")).output(), 42);
    assert_eq!(run(outer.clone()).cause(), "workflow-too-deep");
}

#[test]
fn a_timeout_is_retried_with_backoff_and_then_takes_the_error_edge() {
    let slow = with(with(agent("a", "x"), "timeout_secs", 10), "retries", 2);
    let mut driver =
        Driver::new(flow(json!([slow, agent("ok", "x"), end("{{ a.cause }}")]), "start>a a>ok a>end:error ok>end"));
    while driver.wake() {}
    assert_eq!((driver.now.as_second(), driver.output()), (10 + 1 + 10 + 2 + 10, json!("step-timed-out")));
}

#[test]
fn a_failure_inside_takes_the_error_edge_around_it() {
    let nodes = json!([each("['fail', 'b']"), agent("a", "{{ item }}"), end("{{ all.cause }}")]);
    let mut driver = Driver::new(flow(nodes, "start>all all>a:each all>end:error"));
    assert_eq!((driver.output(), driver.finished.len()), (json!("empty-prompt"), 1));
}

#[test]
fn after_a_crash_a_command_asks_unless_it_is_safe() {
    let command = json!({"id": "c", "type": "command", "args": ["deploy"]});
    for is_safe in [true, false] {
        let mut driver = Driver::new(flow(json!([with(command.clone(), "safe_to_repeat", is_safe)]), "start>c"));
        driver.crash();
        driver.crash();
        assert_eq!(matches!(driver.first_task(), Task::Command(_)), is_safe);
        if !is_safe {
            assert_eq!((driver.run.state(), driver.run.next_wake()), (RunState::Waiting, None));
            driver.end_task(0, |_| Ok(json!("no")));
            assert_eq!(driver.cause(), "step-not-repeated");
        }
    }
}

#[test]
fn a_pause_lets_the_step_finish_and_a_stop_does_not() {
    let mut driver =
        Driver::new(flow(json!([agent("a", "1"), agent("b", "2"), end("{{ b.text }}")]), "start>a a>b b>end"));
    driver.send(Event::Pause);
    assert_eq!((driver.finish().state, driver.finished.len()), (RunState::Paused, 1));
    driver.send(Event::Resume);
    driver.send(Event::Stop);
    assert_eq!((driver.finish().state, driver.finished.len()), (RunState::Stopped, 1));
    driver.send(Event::Resume);
    assert_eq!(driver.output(), "2");
}

#[test]
fn pins_reruns_and_single_nodes_ask_only_what_they_must() {
    let nodes = json!([
        with(agent("a", "1"), "pinned", json!({"text": "p"})),
        agent("b", "{{ a.text }}2"),
        end("{{ b.text }}")
    ]);
    let workflow = flow(nodes, "start>a a>b b>end");
    let setup = Setup::new(workflow.clone(), Library::new(), Value::Null);
    let earlier = Driver::start(setup.clone()).finish();
    for (setup, output) in [
        (Setup { use_pins: true, ..setup.clone() }, json!("p2")),
        (setup.clone().rerun_from("b", &workflow, &earlier), json!("12")),
        (setup.run_only("b", Some(&earlier)), json!({"text": "12"})),
    ] {
        let mut driver = Driver::start(setup);
        assert_eq!((driver.output(), driver.finished), (output, vec!["b".to_owned()]));
    }
}

#[test]
fn a_branch_may_join_a_loop_in_its_middle_whatever_the_order_of_the_edges() {
    let nodes = json!([
        set("side", "7"),
        set("n", "(n | default(0)) + 1"),
        set("sum", "(sum | default(0)) + side + n"),
        when("more", "n < 3"),
        end("{{ sum }}")
    ]);
    let mut edges = Vec::from_iter("start>side start>n side>sum n>sum sum>more more>n:true more>end:false".split(' '));
    for _ in 0..edges.len() {
        assert_eq!(Driver::new(flow(nodes.clone(), &edges.join(" "))).output(), 27, "{edges:?}");
        edges.rotate_left(1);
    }
}

#[test]
fn an_agents_question_outlasts_a_crash_and_its_answer_waits_out_a_pause() {
    let mut driver = Driver::new(flow(json!([agent("a", "Weather?"), end("{{ a.text }}")]), "start>a a>end"));
    let (step, question) =
        (*driver.open.keys().next().unwrap(), Inquiry { text: "Where?".into(), ..Inquiry::default() });
    let asked = Box::new(AskedBack { question, is_permission: false, session: Some("s".into()) });
    driver.send(Event::AskedBack { step, asked, dollars: Some(2.0) });
    driver.crash();
    assert_eq!(driver.run.state(), RunState::Waiting);
    driver.send(Event::Pause);
    driver.end_task(0, |_| Ok("Oslo".into()));
    assert!(driver.open.is_empty());
    driver.send(Event::Resume);
    assert!(matches!(driver.first_task(), Task::Agent { session: Some(session), .. } if session == "s"));
    assert_eq!((driver.output(), driver.run.dollars()), (json!("Oslo"), 2.0));
}
