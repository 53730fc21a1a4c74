//! An evaluation is killed again as it resumes, until it is whole. No finished call is made twice.

use std::{collections::BTreeSet, time::Duration};

use plenum_testing::last_prompt;

use super::{Killer, counted_model};
use crate::{
    evaluating::{numbers, results},
    harness::{Plenum, echo, text},
};

const PROMPTS: usize = 16;
const AT_ONCE: usize = 3;

pub fn play(killer: &mut Killer) {
    let plenum = Plenum::new();
    let (server, calls) = counted_model(&plenum, echo);
    numbers(&plenum, PROMPTS);
    let at_once = AT_ONCE.to_string();
    while killer.goes_on() {
        let (mut id, mut finished) = (None::<String>, BTreeSet::new());
        loop {
            let start = id.as_deref().map_or(vec!["p.csv", "--to", "a"], |id| vec!["resume", id]);
            let arguments = [&["eval"], &start[..], &["--concurrency", &at_once]].concat();
            let (before, points) = (calls(), (1..=PROMPTS / 2, Duration::from_millis(30)));
            let ended = killer.run(&plenum, &arguments, points, || calls() - before);
            server.settle();
            let listed = plenum.json(&["eval", "list"])[0].take();
            let report = plenum.json(&["run", "show", id.insert(text(&listed["id"]).into())]);
            let passed = (1..=PROMPTS).zip(results(&report, 0)).filter(|(_, result)| *result == "passed");
            let passed = BTreeSet::from_iter(passed.map(|(number, _)| number.to_string()));
            let asked = Vec::from_iter(server.requests()[before..].iter().map(|body| last_prompt(body).to_owned()));

            assert!(passed.is_superset(&finished), "{finished:?} had passed: {report}");
            assert!(asked.iter().all(|prompt| !finished.contains(prompt)), "{asked:?} after {finished:?}");
            assert!(asked.len() <= passed.len() - finished.len() + AT_ONCE, "{asked:?} gave only {passed:?}");
            if listed["status"] == "done" {
                assert_eq!(passed.len(), PROMPTS, "{report}");
                break;
            }
            assert!(listed["status"] == "interrupted" && ended.was_killed(), "{listed}{}", ended.stderr);
            finished = passed;
        }
    }
}
