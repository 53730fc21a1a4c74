use std::{
    fs,
    sync::{
        Arc, Barrier,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use plenum_testing::{FakeModels, Reply, delta_event, last_prompt};
use serde_json::{Value, json};

use crate::{
    harness::{Plenum, each, echo, listener, text, wait_for},
    peers::{peer, serve},
};

/// Writes `p.csv`, whose prompts are the numbers from 1, each expected back.
pub fn numbers(plenum: &Plenum, count: usize) {
    let rows: String = (1..=count).map(|number| format!("{number},{number}\n")).collect();
    fs::write(plenum.scratch.path().join("p.csv"), format!("prompt,expected\n{rows}")).unwrap();
}

/// The results of the agent in this `column`.
pub fn results(report: &Value, column: usize) -> Vec<&str> {
    report["rows"].as_array().unwrap().iter().map(|row| text(&row["answers"][column]["result"])).collect()
}

fn asked(server: &FakeModels) -> Vec<String> {
    server.requests().iter().map(|request| last_prompt(request).to_owned()).collect()
}

/// Echoes, but leaves the answer to `3` open for as long as the flag is set.
fn stalling(plenum: &Plenum) -> (FakeModels, Arc<AtomicBool>) {
    let stalls = Arc::new(AtomicBool::new(true));
    let flag = stalls.clone();
    let reply = move |request: &Value| match last_prompt(request) {
        "3" if flag.load(SeqCst) => Reply::hang_after("3"),
        _ => echo(request),
    };
    (plenum.model("a", reply), stalls)
}

#[test]
fn it_is_one_run_that_sets_the_exit_status_exports_and_opens_a_row_without_asking_again() {
    let plenum = Plenum::new();
    let good = plenum.model("a", echo);
    let _mixed = plenum.model("b", |request| match last_prompt(request) {
        "1" => Reply::text("wrong"),
        "2" => Reply::error(400, "no credit"),
        _ => echo(request),
    });
    numbers(&plenum, 4);
    let eval = ["eval", "p.csv", "--to", "a", "--to", "b/m", "--output", "r.csv", "--output", "r.html"];
    let report = plenum.json(&[&eval[..], &["--min-pass", "50%"]].concat());
    assert_eq!(
        (results(&report, 0), results(&report, 1)),
        (vec!["passed"; 4], vec!["failed", "error", "passed", "passed"])
    );
    assert_eq!(fs::read_to_string(plenum.scratch.path().join("r.csv")).unwrap().lines().count(), 9);
    assert_eq!(each(&plenum.json(&["run", "list"]), "kind"), ["evaluation"]);
    assert_eq!(plenum.json(&["history", "list"]), json!([]));
    assert_eq!(plenum.json(&["activity", "usage", "--total"])[0]["answers"], 4);

    let id = text(&report["id"]);
    assert_eq!(plenum.json(&["run", "show", id]), report);
    assert!(plenum.json(&["eval", "show", id, "1"])["answers"][0]["steps"].to_string().contains("/chat/completions"));
    let opened = plenum.json(&["eval", "compare", id, "1"]);
    assert_eq!(plenum.json(&["eval", "compare", id, "1"]), opened);
    assert!(plenum.run(&["history", "show", text(&opened["conversation"])]).exited(0).stdout.contains("wrong"));
    plenum.json(&["eval", "resume", id, "--retry-failed"]);
    assert_eq!(good.requests().len(), 4);

    let short = plenum.run(&["eval", "resume", id, "--min-pass", "0.51"]).exited(1);
    assert!(short.stderr.contains("below --min-pass: b/m (50 %, 2 of 4)"), "{}", short.stderr);
    plenum.json(&["eval", "delete", id]);
    assert_eq!(
        (plenum.json(&["eval", "list"]), each(&plenum.json(&["history", "list"]), "title")),
        (json!([]), vec!["1"])
    );
}

#[test]
fn what_cannot_work_is_refused_before_any_call() {
    let plenum = Plenum::new();
    let server = plenum.model("a", echo);
    fs::write(plenum.scratch.path().join("p.csv"), "prompt\nhi\n").unwrap();
    for (flags, code, words) in [
        (&["--min-pass", "1"][..], 2, "needs a check"),
        (&["--output", "p.csv"], 2, "would replace the prompts"),
        (&["--output", "none/r.csv"], 2, "does not exist"),
        (&["--budget", "1"], 1, "no known price"),
        (&["--check", "rubric", "--expect", "x"], 1, "needs a judge"),
        (&["--to", "nobody"], 1, "nobody"),
    ] {
        let refused = plenum.run(&[&["eval", "p.csv", "--to", "a"], flags].concat()).exited(code);
        assert!(refused.stderr.contains(words), "{}", refused.stderr);
    }
    assert_eq!((server.requests().len(), plenum.json(&["run", "list"])), (0, json!([])));
}

#[test]
fn after_a_crash_it_resumes_from_the_stored_prompts_and_repeats_no_finished_call() {
    let plenum = Plenum::new();
    let (server, stalls) = stalling(&plenum);
    numbers(&plenum, 5);
    let running = plenum.start(&["eval", "p.csv", "--to", "a", "--concurrency", "1"]);
    wait_for("the third call", || (server.requests().len() == 3).then_some(()));
    drop(running);
    fs::remove_file(plenum.scratch.path().join("p.csv")).unwrap();
    stalls.store(false, SeqCst);

    let listed = plenum.json(&["eval", "list"]);
    assert_eq!(each(&listed, "status"), ["interrupted"]);
    assert_eq!(results(&plenum.json(&["eval", "resume", text(&listed[0]["id"])]), 0), ["passed"; 5]);
    assert_eq!(asked(&server), ["1", "2", "3", "3", "4", "5"]);
}

#[test]
fn another_process_stops_it_but_cannot_resume_it_while_it_runs() {
    let plenum = Plenum::new();
    let (server, _) = stalling(&plenum);
    numbers(&plenum, 4);
    let running = plenum.start(&["eval", "p.csv", "--to", "a", "--concurrency", "1", "--json"]);
    wait_for("the third call", || (server.requests().len() == 3).then_some(()));
    let id = text(&plenum.json(&["eval", "list"])[0]["id"]).to_owned();
    assert!(text(&plenum.failure(&["eval", "resume", &id])["error"]).contains("running already"));
    plenum.json(&["run", "stop", &id]);
    assert_eq!(results(&running.finish().exited(1).json(), 0), ["passed", "passed", "stopped", "not_asked"]);
}

#[test]
fn a_budget_and_the_daily_limit_each_stop_it() {
    let plenum = Plenum::new();
    let server = plenum.model("a", echo);
    plenum.json(&["price", "set", "a/m", "--input", "0", "--output", "1000000"]);
    numbers(&plenum, 40);
    let stopped = plenum.failure(&["eval", "p.csv", "--to", "a", "--budget", "10", "--concurrency", "32"]);
    assert!(text(&stopped["error"]).contains("budget of $10"), "{stopped}");
    assert_eq!((server.requests().len(), &stopped["spent_dollars"]), (10, &json!(10.0)));

    let id = text(&stopped["id"]);
    plenum.failure(&["eval", "resume", id]);
    plenum.json(&["activity", "limit", "15"]);
    let limited = plenum.failure(&["eval", "resume", id, "--budget", "100", "--concurrency", "1"]);
    assert!(text(&limited["error"]).contains("daily spending limit"), "{limited}");
    assert_eq!(server.requests().len(), 15);
    plenum.json(&["activity", "limit", "--clear"]);
    assert_eq!(results(&plenum.json(&["eval", "resume", id]), 0), ["passed"; 40]);
}

#[test]
fn a_connection_gets_as_many_calls_at_once_as_it_may_and_no_more() {
    let plenum = Plenum::new();
    let (three, open) = (Barrier::new(3), AtomicUsize::new(0));
    let _server = plenum.model("a", move |request| {
        let is_over_limit = open.fetch_add(1, SeqCst) >= 3;
        three.wait();
        open.fetch_sub(1, SeqCst);
        if is_over_limit { Reply::text("too many") } else { echo(request) }
    });
    numbers(&plenum, 9);
    plenum.json(&["eval", "p.csv", "--to", "a/m", "--to", "a/other", "--concurrency", "3", "--min-pass", "1"]);
}

#[test]
fn a_judge_that_fails_or_rambles_gives_no_result_and_is_retried_alone() {
    let plenum = Plenum::new();
    let server = plenum.model("a", echo);
    let judge =
        plenum.model("j", |request| match last_prompt(request).split("Answer:\n> ").nth(1).unwrap().as_bytes()[0] {
            b'1' => Reply::text(r#"{"reason": "odd", "pass": true}"#),
            b'2' => Reply::text(r#"{"reason": "even", "pass": false}"#),
            b'3' => Reply::text("It passes, I suppose"),
            _ => Reply::error(402, "no credit"),
        });
    numbers(&plenum, 4);
    let report = plenum.json(&["eval", "p.csv", "--to", "a", "--judge", "j", "--rubric", "Is odd"]);
    assert_eq!(results(&report, 0), ["passed", "failed", "unjudged", "unjudged"]);
    assert!(text(&report["rows"][3]["answers"][0]["error"]).contains("no credit"));
    let again = plenum.json(&["eval", "resume", text(&report["id"]), "--retry-failed"]);
    assert_eq!((server.requests().len(), judge.requests().len(), &again["agents"]), (4, 6, &report["agents"]));
}

#[test]
fn a_council_is_evaluated_like_any_agent_and_held_to_the_budget() {
    let plenum = Plenum::new();
    let server = plenum.model("a", echo);
    plenum.json(&["price", "set", "a/m", "--input", "0", "--output", "1000000"]);
    plenum.json(&["council", "add", "pair", "--to", "a/m", "--to", "a/m", "--vote"]);
    numbers(&plenum, 6);
    let stopped = plenum.failure(&["eval", "p.csv", "--to", "pair", "--budget", "4"]);
    assert_eq!((server.requests().len(), results(&stopped, 0)[0]), (4, "passed"), "{stopped}");
    plenum.json(&["eval", "resume", text(&stopped["id"]), "--budget", "100", "--min-pass", "1"]);
}

#[test]
#[ignore = "needs peers"]
fn twenty_prompts_are_evaluated_on_two_ollama_models() {
    let (plenum, (_, port)) = (Plenum::new(), listener());
    let _ollama = serve(peer("ollama", &plenum), port, "/");
    plenum.json(&["agent", "add", "ollama", &format!("localhost:{port}")]);
    let rows: String = (1..=20).map(|number| format!("{number},{}\n", number + 1)).collect();
    fs::write(plenum.scratch.path().join("p.csv"), format!("n,expected\n{rows}")).unwrap();
    let agents = ["--to", "ollama/smollm2:135m", "--to", "ollama/smollm2:360m"];
    let asking = ["eval", "p.csv", "--template", "What is {{ n }} + 1? Give only the number.", "--check", "contains"];
    let report = plenum.json(&[&asking[..], &agents, &["--max-tokens", "16", "--temperature", "0"]].concat());
    for column in 0..2 {
        assert_eq!(report["agents"][column]["finished"], 20, "{report}");
        assert!(results(&report, column).iter().all(|result| ["passed", "failed", "cut"].contains(result)), "{report}");
    }
    for answer in report["rows"].as_array().unwrap().iter().flat_map(|row| row["answers"].as_array().unwrap()) {
        assert!((1..=16).contains(&answer["output_tokens"].as_u64().unwrap()), "{answer}");
        assert_eq!(answer["cost_dollars"], 0.0);
    }
}

#[test]
fn an_evaluation_resumes_after_its_agents_rename() {
    let (plenum, calls) = (Plenum::new(), AtomicUsize::new(0));
    let _server = plenum.model("a", move |request| match calls.fetch_add(1, SeqCst) {
        0 => Reply::stream([delta_event("content", "cut")]),
        _ => echo(request),
    });
    numbers(&plenum, 1);
    let report = plenum.run(&["eval", "p.csv", "--to", "a/m", "--json"]).json();
    assert_eq!(results(&report, 0), ["error"]);
    plenum.json(&["agent", "rename", "a", "b"]);
    assert_eq!(results(&plenum.json(&["eval", "resume", text(&report["id"]), "--retry-failed"]), 0), ["passed"]);
}
