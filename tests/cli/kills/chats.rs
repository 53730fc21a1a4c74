//! One long chat. No earlier turn changes, a prompt that was sent is kept, and so is all text that was shown.

use std::time::Duration;

use plenum_testing::{Reply, last_prompt};

use super::{Killer, counted_model, opened};
use crate::harness::{Plenum, text};

/// A prompt that got no answer is sent again, on a line before the next.
fn answer_to(prompt: &str) -> String {
    format!("{} ", prompt.lines().last().unwrap()).repeat(30) + "end"
}

pub fn play(killer: &mut Killer) {
    let plenum = Plenum::new();
    let (server, calls) =
        counted_model(&plenum, |request| Reply::text(&answer_to(last_prompt(request))).paced(Duration::from_millis(4)));
    let id = text(&plenum.json(&["ask", "a/m", "first"])["conversation"]).to_owned();
    let show = || plenum.json(&["chat", "show", &id])["turns"].as_array().unwrap().clone();
    let mut earlier = show();
    while killer.goes_on() {
        let (prompt, before) = (format!("turn-{}", earlier.len()), calls());
        let points = (1..=2, Duration::from_millis(200));
        let ended = killer.run(&plenum, &["chat", "send", &id, &prompt], points, || opened(&plenum) + calls() - before);
        server.settle();
        let turns = show();
        assert_eq!(turns[..earlier.len()], earlier);
        match &turns[earlier.len()..] {
            [] => assert!(ended.was_killed() && ended.stdout.is_empty() && calls() == before, "{prompt} is lost"),
            [turn] => {
                let (kept, whole) = (text(&turn["answer"]["text"]), answer_to(&prompt));
                assert_eq!(turn["prompt"], prompt);
                assert!(whole.starts_with(kept) && kept.starts_with(ended.stdout.trim_end()), "{}{turn}", ended.stdout);
                match text(&turn["answer"]["status"]) {
                    "done" => assert_eq!(kept, whole),
                    status => assert!(status == "interrupted" && ended.was_killed(), "{turn}"),
                }
            }
            more => panic!("one prompt made several turns: {more:?}"),
        }
        earlier = turns;
    }
    assert_eq!(plenum.json(&["run", "status"])["running"], serde_json::json!([]));
}
