//! A kill in every phase of a task. It goes on from there, and no call that was answered is made again.

use std::{
    fs,
    path::PathBuf,
    sync::{
        Mutex,
        mpsc::{self, Receiver},
    },
};

use plenum_testing::Reply;
use serde_json::Value;

use crate::{
    harness::{each, text},
    task_team::{ID, POLITE, RESOLVED, SPEC, Team},
};

const RUN: [&str; 3] = ["run", ID, "--yes"];
/// It hangs once for each `hang.mark` that is put in the worktree.
const CHECK: &str = "if [ -e hang.mark ]; then rm hang.mark; sleep 100; fi; grep -q hello greeting.txt";

/// Each call of these stages hangs the first time that it is made, and the receiver hears of that.
fn hanging_in(stages: &'static [&str]) -> (Team, Receiver<()>) {
    let ((hung, hangs), seen) = (mpsc::channel(), Mutex::new(Vec::new()));
    let team = Team::straying(move |call| {
        let mut seen = seen.lock().unwrap();
        (stages.contains(&&*call.stage) && !seen.contains(call)).then(|| {
            seen.push(call.clone());
            hung.send(()).unwrap();
            Reply::hang_after("Let me")
        })
    });
    (team, hangs)
}

/// Runs the command, and kills it once `hangs`. Gives the task as the next process finds it.
#[track_caller]
fn kill(team: &Team, arguments: &[&str], hangs: impl Fn() -> bool) -> Value {
    let mut running = team.start(&[&["task"], arguments].concat());
    assert!(running.lives_until(hangs), "it ended by itself: {}", running.finish().stdout);
    drop(running);
    team.task(0, &["show", ID])
}

#[track_caller]
fn kill_in_calls(team: &Team, hangs: &Receiver<()>, phase: &str, calls: usize) {
    for _ in 0..calls {
        let task = kill(team, &RUN, || hangs.try_recv().is_ok());
        assert_eq!((text(&task["cause"]), text(&task["phase"])), ("task-interrupted", phase));
    }
}

fn kill_in_check(team: &Team, arguments: &[&str], worktree: PathBuf) -> Value {
    let mark = worktree.join("hang.mark");
    fs::write(&mark, "").unwrap();
    kill(team, arguments, || !mark.exists())
}

fn approve_own_spec(team: &Team) {
    team.add(&["--size", "standard", "--check", CHECK]);
    team.task(0, &["spec", ID, "--set", SPEC]);
    team.task(0, &["approve", ID]);
}

#[track_caller]
fn assert_built_once(team: &Team) {
    let task = team.run_until("ready-for-review");
    assert_eq!(team.paid_stages(), "plan code code code code review fix fix review");
    assert_eq!(team.git(&["rev-list", "--count", &format!("main..{}", text(&task["branch"]))]), "3\n");
    assert_eq!((task["round"].as_u64(), task["checks_passed"].as_bool()), (Some(2), Some(true)));
}

#[test]
fn killed_in_each_step_of_the_spec() {
    let (team, hangs) = hanging_in(&["gather", "research", "write", "critique"]);
    team.add(&[]);
    kill_in_calls(&team, &hangs, "spec", 4);
    assert_eq!(each(&team.json(&["run", "list"]), "status"), ["interrupted"]);
    assert_eq!(team.run_until("needs-approval")["spec"], SPEC);
    assert_eq!(team.paid_stages(), "gather research write critique");
}

#[test]
fn killed_in_the_plan_and_in_each_round_of_coding() {
    let (team, hangs) = hanging_in(&["plan", "code"]);
    approve_own_spec(&team);
    kill_in_calls(&team, &hangs, "plan", 1);
    kill_in_calls(&team, &hangs, "build", 4);
    assert_built_once(&team);
}

#[test]
fn killed_in_each_review_and_fix() {
    let (team, hangs) = hanging_in(&["review", "fix"]);
    approve_own_spec(&team);
    kill_in_calls(&team, &hangs, "review", 4);
    assert_built_once(&team);
}

#[test]
fn killed_in_a_check() {
    let (team, hangs) = hanging_in(&["plan"]);
    approve_own_spec(&team);
    let worktree = text(&kill(&team, &RUN, || hangs.try_recv().is_ok())["worktree"]).into();
    let task = kill_in_check(&team, &RUN, worktree);
    assert_eq!((text(&task["cause"]), task["checks_passed"].as_bool()), ("task-interrupted", None));
    assert_built_once(&team);
}

#[test]
fn killed_in_the_resolution_and_the_checks_of_a_merge() {
    let (team, hangs) = hanging_in(&["resolve"]);
    approve_own_spec(&team);
    let worktree = text(&team.run_until("ready-for-review")["worktree"]).into();
    team.commit("notes.txt", "one, by a colleague\n");
    assert_eq!(kill(&team, &["merge", ID], || hangs.try_recv().is_ok())["column"], "human_review");
    team.task(3, &["merge", ID]);
    team.task(3, &["merge", ID]);
    assert_eq!(kill_in_check(&team, &["merge", ID, "--accept"], worktree)["column"], "human_review");
    assert_eq!(team.git(&["status", "--porcelain"]) + &team.content("notes.txt"), "one, by a colleague\n");
    assert_eq!(team.task(0, &["merge", ID, "--accept"])["column"], "done");
    assert_eq!([team.content("notes.txt"), team.content("greeting.txt")], [RESOLVED, POLITE]);
    assert_eq!(team.paid_stages().matches("resolve").count(), 1);
}
