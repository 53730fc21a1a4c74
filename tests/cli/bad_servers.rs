//! Servers that stall, flap or flood. Each harms only its own answer.

use std::{
    io::{self, Write},
    net::TcpStream,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
};

use plenum_testing::{Listener, Reply, delta_event};
use serde_json::json;

use crate::{
    evaluating::{numbers, results},
    harness::{Plenum, each, echo, text, wait_for},
};

const HEAD: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n";

/// Connects `name/m`, whose server does as it likes with each question's socket.
fn raw(plenum: &Plenum, name: &str, serve: impl Fn(&TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Listener {
    let server = Listener::start(0, move |request, client| match &*request.method {
        "POST" => serve(client),
        _ => Ok(()),
    });
    plenum.json(&["agent", "add", name, &format!("{}/v1", server.url()), "--kind", "openai"]);
    server
}

fn flood(mut client: &TcpStream, event: impl Fn(usize) -> String) -> io::Result<()> {
    client.write_all(HEAD)?;
    (0..).try_for_each(|number| client.write_all(event(number).as_bytes()))
}

#[test]
fn beside_servers_that_stall_or_flood_an_answer_is_stored_and_ctrl_c_ends_the_rest() {
    let plenum = Plenum::new();
    let _silent = raw(&plenum, "silent", |mut client| io::copy(&mut client, &mut io::sink()).map(drop));
    let _stalling = plenum.model("stalling", |_| Reply::hang_after("begun"));
    let _flooding = raw(&plenum, "flooding", |client| flood(client, |_| delta_event("content", "more ")));
    let _good = plenum.model("good", echo);
    let agents = ["silent/m", "stalling/m", "good/m", "flooding/m"].map(|agent| ["--to", agent]);
    let mut comparing = plenum.start(&[&["compare", "hi", "--json"], agents.as_flattened()].concat());
    let id = plenum.wait_for_stored("begun");
    wait_for("the good answer", || {
        (plenum.json(&["run", "show", &id])["answers"][2]["status"] == "done").then_some(())
    });

    comparing.signal("INT");
    let answers = comparing.finish().json()["answers"].take();
    assert_eq!(each(&answers, "status")[..3], ["stopped", "stopped", "done"]);
    assert_eq!(each(&answers, "text")[..3], ["", "begun", "hi"]);
    assert!(plenum.json(&["run", "show", &id])["answers"][3]["text"] == answers[3]["text"]);
}

#[test]
fn a_flood_of_tool_calls_is_cut_off_at_the_limit_on_parts() {
    let plenum = Plenum::new();
    let call = |index| json!({"choices": [{"delta": {"tool_calls": [{"index": index, "function": {"name": "f"}}]}}]});
    let _server = raw(&plenum, "a", move |client| flood(client, |index| format!("data: {}\n\n", call(index))));
    assert!(text(&plenum.failure(&["ask", "a/m", "hi"])["error"]).contains("10000 parts"));
}

#[test]
fn a_server_that_hangs_up_before_it_answers_is_asked_again_but_not_once_it_has_begun() {
    let (plenum, calls) = (Plenum::new(), AtomicUsize::new(0));
    let _server = raw(&plenum, "a", move |mut client| match calls.fetch_add(1, SeqCst) {
        0 => Ok(()),
        1 => client.write_all(b"HTTP/1.1 503 Busy\r\nRetry-After: 0\r\nConnection: close\r\n\r\n"),
        call => client.write_all(&[HEAD, delta_event("content", &format!("call {call}")).as_bytes()].concat()),
    });
    let answer = plenum.failure(&["ask", "a/m", "hi"]);
    assert_eq!((text(&answer["status"]), text(&answer["text"])), ("interrupted", "call 2"));
}

#[test]
fn an_evaluation_against_a_flapping_server_is_completed_by_retries() {
    let (plenum, calls) = (Plenum::new(), AtomicUsize::new(0));
    let server = plenum.model("a", move |request| match calls.fetch_add(1, SeqCst) {
        0 | 2 | 4 => Reply::stream([delta_event("content", "cut")]),
        _ => echo(request),
    });
    numbers(&plenum, 6);
    let report = plenum.run(&["eval", "p.csv", "--to", "a", "--concurrency", "1", "--json"]).json();
    assert_eq!(results(&report, 0), ["error", "passed"].repeat(3));
    let again = plenum.json(&["eval", "resume", text(&report["id"]), "--retry-failed"]);
    assert_eq!((results(&again, 0), server.requests().len()), (vec!["passed"; 6], 9));
}
