//! The clock jumps while Plenum works. libfaketime moves it for that process alone.

use std::{fs, path::PathBuf};

use plenum_testing::last_prompt;
use serde_json::json;

use crate::{
    harness::{Plenum, each, echo, text},
    peers::peer,
};

/// Its clock is off by what the file says, such as `-2h`.
fn with_clock() -> (Plenum, PathBuf) {
    let mut plenum = Plenum::new();
    let library = String::from_utf8(peer("faketime", &plenum).output().unwrap().stdout).unwrap();
    assert!(library.contains("libfaketime"), "try `scripts/peer install faketime`");
    let offset = plenum.scratch.path().join("offset");
    fs::write(&offset, "+0").unwrap();
    plenum.set("LD_PRELOAD", library.trim());
    plenum.set("FAKETIME_TIMESTAMP_FILE", offset.to_str().unwrap());
    ["FAKETIME_NO_CACHE", "FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"]
        .into_iter()
        .for_each(|it| plenum.set(it, "1"));
    (plenum, offset)
}

/// The model `a/m` sets the clock to the offset that it is asked.
fn with_clock_setter() -> (Plenum, plenum_testing::FakeModels) {
    let (plenum, offset) = with_clock();
    let server = plenum.model("a", move |request| {
        let next = offset.with_extension("next");
        let wanted = last_prompt(request).trim_start_matches("to ");
        fs::write(&next, wanted).and_then(|()| fs::rename(&next, &offset)).unwrap();
        echo(request)
    });
    (plenum, server)
}

#[test]
#[ignore = "needs peers"]
fn a_chat_keeps_its_order_and_its_figures_across_jumps() {
    let (plenum, _server) = with_clock_setter();
    let prompts = ["to +400d", "to -400d", "to +0"];
    let first = plenum.json(&["ask", "a/m", prompts[0]]);
    let id = text(&first["conversation"]);
    for prompt in &prompts[1..] {
        assert!(plenum.json(&["chat", "send", id, prompt])["total_ms"].as_u64().unwrap() < 3_600_000);
    }
    assert_eq!(each(&plenum.json(&["chat", "show", id])["turns"], "prompt"), prompts);
    let runs = plenum.json(&["run", "list"]);
    let mut years = Vec::from_iter(each(&runs, "started_at").into_iter().map(|time| &time[..4]));
    years.dedup();
    assert_eq!(years.len(), 3, "the clock did not move");
}

#[test]
#[ignore = "needs peers"]
fn a_workflows_delays_keep_their_length_across_jumps() {
    let (plenum, server) = with_clock_setter();
    let set = |offset| json!({"type": "agent", "agent": "a/m", "prompt": offset});
    let wait = json!({"type": "delay", "seconds": 0.2});
    plenum.write_chain(&[set("to -2h"), wait.clone(), set("to +400d"), wait.clone(), set("to +0"), wait]);
    let mut running = plenum.start(&["workflow", "run", "flow.json", "--json"]);
    running.lives_until(|| false);
    assert_eq!((text(&running.finish().json()["status"]), server.requests().len()), ("done", 3));
}
