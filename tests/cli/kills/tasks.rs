//! A task is killed again and again from its spec to its merge. It lands once, and no answered call is made twice.

use std::time::Duration;

use plenum_testing::Reply;

use super::{Killer, opened};
use crate::task_team::{Call, ID, POLITE, Team};

/// As a model would, it writes again when it is told that a write may not have happened.
fn write_again(call: &Call) -> Option<Reply> {
    call.results.last()?.contains("interrupted").then(|| Call { results: Vec::new(), ..call.clone() }.usual_reply())
}

pub fn play(killer: &mut Killer) {
    while killer.goes_on() {
        let team = Team::straying(write_again);
        let (mut task, mut kills) = (team.add(&["--check", "grep -q hello greeting.txt"]), 0);
        let calls = || team.paid.lock().unwrap().len();
        while task["column"] != "done" {
            if task["cause"] == "needs-approval" {
                team.task(0, &["approve", ID]);
            }
            let (before, within) = (calls(), Duration::from_millis(150));
            let (arguments, steps) = if task["column"] == "human_review" {
                if !team.file("other.txt").exists() {
                    team.commit("other.txt", "by a colleague\n");
                }
                // It has no fourth step, so now and then it is left to end.
                (&["task", "merge", ID][..], 1..=4)
            } else {
                (&["task", "run", ID, "--yes"][..], 1..=3)
            };
            let merged = || [".git/refs/plenum/rescue", "greeting.txt"].map(|it| usize::from(team.file(it).exists()));
            let progress = || opened(&team) + calls() - before + merged().iter().sum::<usize>();
            let ended = killer.run(&team, arguments, (steps, within), progress);
            team.server.settle();
            kills += usize::from(ended.was_killed());
            task = team.task(0, &["show", ID]);
            let rests = task["column"] == "done"
                || ["needs-approval", "ready-for-review"].contains(&task["cause"].as_str().unwrap_or_default());
            assert!(task["running"] == false && (rests || ended.was_killed()), "{task:#}{}", ended.stderr);
            assert!(ended.was_killed() || ended.code != Some(1), "{}", ended.stderr);
        }
        assert_landed_once(&team, kills);
    }
}

fn assert_landed_once(team: &Team, kills: usize) {
    assert_eq!([team.content("greeting.txt"), team.content("notes.txt")], [POLITE, "one, by the task\n"]);
    assert_eq!(team.git(&["status", "--porcelain"]), "");
    team.git(&["fsck"]);
    let subjects = team.git(&["log", "--format=%s"]);
    for subject in ["Greet\n", "Note it\n", "Answer the review", "Change other.txt"] {
        assert_eq!(subjects.matches(subject).count(), 1, "{subjects}");
    }
    // A call that a kill cut short comes again at once.
    let mut paid = team.paid.lock().unwrap();
    let made = paid.len();
    paid.dedup();
    assert!(made - paid.len() <= kills);
    drop(paid);
    assert_eq!(team.paid_stages(), "gather research write critique plan code code code code review fix fix review");
}
