//! Tasks from a title to a merge, with a scripted model.

use std::{
    fs,
    sync::atomic::{AtomicU8, Ordering},
};

use plenum_testing::{Reply, program::FakeProgram};
use serde_json::json;

use crate::{
    acp::install_opencode,
    harness::{each, text, wait_for},
    task_team::{Call, ID, POLITE, RESOLVED, SPEC, Team},
};

#[test]
fn the_whole_pipeline_passes_a_rejection_and_a_conflict() {
    let team = Team::new();
    team.add(&["--check", "grep -q hello greeting.txt"]);
    let task = team.run_until("needs-approval");
    assert_eq!((text(&task["column"]), text(&task["spec"])), ("spec_review", SPEC));
    team.task(0, &["approve", ID]);
    assert_eq!(team.paid_stages(), "gather research write critique");

    let task = team.run_until("ready-for-review");
    assert_eq!(
        (text(&task["column"]), &task["checks_passed"], &task["round"]),
        ("human_review", &json!(true), &json!(2))
    );
    let subjects = team.git(&["log", "--reverse", "--format=%s", &format!("main..{}", text(&task["branch"]))]);
    assert_eq!(subjects, "Greet\nNote it\nAnswer the review of round 1\n");
    assert_eq!(each(&team.task(0, &["diff", ID]), "path"), ["greeting.txt", "notes.txt"]);
    assert_eq!(team.git(&["status", "--porcelain"]) + &team.content("greeting.txt"), "");

    team.commit("notes.txt", "one, by a colleague\n");
    let halted = team.task(3, &["merge", ID]);
    assert_eq!(each(&halted["conflicts"], "proposal"), [RESOLVED]);
    assert_eq!(team.content("notes.txt"), "one, by a colleague\n");
    assert!(
        team.run(&["task", "conflicts", ID]).exited(0).stdout.contains(&format!("Proposed by a/m\n  | {RESOLVED}"))
    );

    let merged = team.task(0, &["merge", ID, "--accept"]);
    assert_eq!((text(&merged["column"]), &merged["worktree"]), ("done", &json!(null)));
    assert_eq!([team.content("notes.txt"), team.content("greeting.txt")], [RESOLVED, POLITE]);
    team.git(&["merge-base", "--is-ancestor", text(&merged["commit"]), "main"]);
    team.git(&["rev-parse", "--verify", text(&merged["rescue_ref"])]);
    assert_eq!(
        team.paid_stages(),
        "gather research write critique plan code code code code review fix fix review resolve"
    );
    assert_eq!(team.json(&["inbox", "list"]), json!([]));
    let run = team.json(&["run", "show", text(&merged["run"])]);
    assert_eq!((text(&run["kind"]), text(&run["status"])), ("task", "done"));
}

#[test]
fn an_edit_of_the_spec_voids_its_approval() {
    let team = Team::new();
    team.add(&["--size", "small"]);
    team.run_until("needs-approval");
    assert_eq!(team.task(0, &["approve", ID])["approved"], true);
    team.feed("\u{feff}Greet twice\r\n", &["task", "spec", ID, "--set", "-"]).exited(0);
    assert_eq!(team.run_until("needs-approval")["approved"], false);
    assert_eq!(team.run(&["task", "spec", ID]).exited(0).stdout, "Greet twice\n");
    assert_eq!(team.paid_stages(), "gather");
}

#[test]
fn comments_reach_the_fixer_with_their_lines() {
    let team = Team::new();
    team.finish_fast(&[]);
    let held = team.task(0, &["comment", ID, "Say please", "--file", "greeting.txt", "--line", "1", "--hold"]);
    assert_eq!(held["column"], "human_review");
    assert_eq!(team.task(0, &["comment", ID, "And mean it"])["column"], "queue");
    team.run_until("ready-for-review");
    let brief = team.paid.lock().unwrap().pop().unwrap().brief;
    assert!(["greeting.txt:1", "Say please", "And mean it"].iter().all(|part| brief.contains(part)), "{brief}");
    assert!(
        team.run(&["task", "diff", ID])
            .exited(0)
            .stdout
            .contains(&format!("+++ b/greeting.txt\n@@ -0,0 +1 @@\n+{POLITE}"))
    );
    assert!(each(&team.task(0, &["log", ID, "--follow"]), "kind").contains(&"commit"));
}

#[test]
fn without_yes_a_write_waits_in_the_inbox() {
    let team = Team::new();
    team.add(&["--fast"]);
    assert_eq!(team.task(3, &["run", ID])["cause"], "needs-answer");
    let questions = team.json(&["inbox", "list"]);
    assert_eq!(questions.as_array().unwrap().len(), 1, "{questions}");
    team.json(&["inbox", "answer", text(&questions[0]["id"]), "once"]);
    assert_eq!(team.task(3, &["run", ID])["cause"], "ready-for-review");
    assert_eq!(team.paid_stages(), "code code");
}

#[test]
fn a_task_waits_until_the_one_before_it_is_merged() {
    let team = Team::straying(|call| call.brief.contains("Second").then(|| call.write("second.txt", "2\n")));
    team.add(&["--fast"]);
    team.add(&["--fast", "--after", ID, "--description", "Second"]);
    assert!(text(&team.task(1, &["edit", ID, "--after", "2"])["error"]).contains("itself"));
    team.task(0, &["move", ID, "queue"]);
    assert_eq!(team.task(3, &["run", "T-2", "--yes"])["cause"], "waits-for-task");
    assert_eq!(each(&team.task(3, &["run", "1", "2", "--yes"]), "cause"), ["ready-for-review", "waits-for-task"]);
    team.task(0, &["merge", ID]);
    let second = &team.task(3, &["run", "--queue", "--yes"])[0];
    assert_eq!(team.git(&["show", &format!("{}:greeting.txt", text(&second["branch"]))]), "hello\n");
}

#[test]
fn twelve_tasks_are_at_work_at_once() {
    let all_asked = AtomicU8::new(0);
    let team = Team::straying(move |call| {
        all_asked.fetch_add(call.results.is_empty().into(), Ordering::SeqCst);
        wait_for("all twelve", || (all_asked.load(Ordering::SeqCst) == 12).then_some(()));
        None
    });
    team.task(0, &["queue", "--at-once", "12"]);
    let ids = Vec::from_iter((0..12).map(|_| text(&team.add(&["--fast"])["id"]).to_owned()));
    let arguments = Vec::from_iter(["run", "--yes"].into_iter().chain(ids.iter().map(String::as_str)));
    assert_eq!(each(&team.task(3, &arguments), "cause"), ["ready-for-review"; 12]);
}

#[test]
fn the_winner_of_an_arena_is_merged_and_gets_the_vote() {
    let team = Team::new();
    let _rival = team.model("b", |request| Call::of(request).write("greeting.txt", "hi\n"));
    team.finish_fast(&["--rival", "b/m"]);
    let rivals = team.task(0, &["arena", ID]);
    assert_eq!(each(&rivals, "cause"), ["ready-for-review"; 2]);
    assert!(text(&rivals[1]["files"][0]["patch"]).contains("+hi"));
    team.task(0, &["merge", "T-2"]);
    assert_eq!(team.content("greeting.txt"), "hi\n");
    assert_eq!(team.task(0, &["show", ID])["cause"], "discarded");
    assert_eq!(each(&team.json(&["leaderboard"])["standings"], "agent"), ["b/m", "a/m"]);
}

#[test]
fn ctrl_c_and_another_process_stop_a_task_that_then_goes_on() {
    let calls = AtomicU8::new(0);
    let team = Team::straying(move |_| (calls.fetch_add(1, Ordering::SeqCst) < 2).then(|| Reply::hang_after("Let me")));
    team.add(&["--fast"]);
    for (calls, is_ctrl_c) in [(1, true), (2, false)] {
        let mut running = team.start(&["task", "run", ID, "--yes", "--json"]);
        wait_for("the call", || (team.server.requests().len() == calls).then_some(()));
        if is_ctrl_c {
            running.signal("INT")
        } else {
            drop(team.task(0, &["stop", ID]))
        }
        assert_eq!(running.finish().exited(1).json()["cause"], "task-stopped");
    }
    team.run_until("ready-for-review");
}

#[test]
fn a_preview_runs_in_the_worktree_and_a_discarded_task_leaves_only_its_rescue_ref() {
    let team = Team::new();
    let worktree = team.finish_fast(&["--preview", "cat greeting.txt"]);
    assert!(!worktree.starts_with(team.home()) && !worktree.starts_with(team.file("")));
    assert_eq!(team.task(1, &["preview", ID, "cat absent"])["failed"], true);
    assert!(team.run(&["task", "preview", ID]).exited(0).stdout.starts_with("hello\n"));
    assert!(team.task(0, &["worktrees"])[0]["bytes"].as_u64() > Some(0));
    assert_eq!(team.task(0, &["worktrees", "--clean"]), json!([]));
    assert!(text(&team.task(1, &["remove", ID])["error"]).contains("worktree"));

    fs::write(worktree.join("mine.txt"), "not committed\n").unwrap();
    assert_eq!(team.task(0, &["discard", ID])["cause"], "discarded");
    assert!(!worktree.exists());
    assert_eq!(team.git(&["branch", "--format=%(refname:short)"]), "main\n");
    assert_eq!(each(&team.task(0, &["diff", ID]), "path"), ["greeting.txt", "mine.txt"]);
}

#[test]
fn the_board_is_arranged_and_a_project_gives_its_defaults() {
    let team = Team::new();
    team.task(0, &["project", "set", "project", "--name", "Site", "--check", "true", "--role", "reviewer=a/strict"]);
    let first = team.add(&["--thinking", "coder=high", "--budget", "2"]);
    assert_eq!(first["setup"]["checks"], json!(["true"]));
    assert_eq!(first["setup"]["seats"]["reviewer"]["agent"], "a/strict");
    let edited = team.task(0, &["edit", "1", "--title", "Wave", "--unset", "check,budget"]);
    assert_eq!((&edited["setup"]["checks"], &edited["budget_dollars"]), (&json!([]), &json!(null)));
    assert_eq!(edited["setup"]["seats"]["coder"], json!({"agent": "a/m", "thinking": "high"}));
    team.add(&[]);
    team.task(0, &["move", "2", "backlog", "--before", "1"]);
    assert_eq!(each(&team.task(0, &["list", "--project", "Site"]), "id"), ["T-2", "T-1"]);
    team.task(0, &["archive", "2"]);
    assert_eq!(each(&team.task(0, &["list", "--project", "project"]), "title"), ["Wave"]);
    for (code, line, cause) in [
        (1, "show 9", "no task"),
        (2, "show nine", "T-12"),
        (2, "queue --at-once 13", "12"),
        (2, "edit 1 --role boss=a/m", "reviewer"),
        (1, "move 1 done", "backlog or the queue"),
        (1, "approve 1", "no spec"),
        (1, "add Lost --agent a/m", "not in a git repository"),
    ] {
        let refused = team.task(code, &Vec::from_iter(line.split(' ')));
        assert!(text(&refused["error"]).contains(cause), "{line}: {refused}");
    }
    assert!(team.server.requests().is_empty());
}

#[test]
fn a_command_line_agent_codes_in_the_worktree() {
    let team = Team::new();
    let [shell, script] = FakeProgram::new(team.scratch.path()).shell("echo hi >greeting.txt").say("Done").command();
    team.run(&["agent", "add", "tool", "--kind", "acp", "--", &shell, &script]).exited(0);
    team.finish_fast(&["--role", "coder=tool", "--check", "grep -q hi greeting.txt"]);
    assert_eq!(each(&team.task(0, &["diff", ID]), "path"), ["greeting.txt"]);
    assert!(!team.file("greeting.txt").exists());
}

/// The model behind opencode is scripted, since the small real ones cannot follow a task's brief.
#[test]
#[ignore = "needs the peer opencode"]
fn opencode_completes_a_task_as_the_coder() {
    let mut team = Team::new();
    let upstream = plenum_testing::FakeModels::start(&["smollm2:135m"], |request| {
        let (call, all) = (Call::of(request), request["messages"].to_string());
        let folder = all.split_once("Working directory: ").unwrap().1.split_once("\\n").unwrap().0;
        let content = if call.stage == "fix" { POLITE } else { "hello\n" };
        match call.results.is_empty() {
            true => {
                Reply::calls(&[("write", json!({"filePath": format!("{folder}/greeting.txt"), "content": content}))])
            }
            false => Reply::text("Written."),
        }
    });
    install_opencode(&mut team.plenum, upstream.port());
    team.run(&["agent", "add", "opencode", "--", "opencode", "acp"]).exited(0);
    let roles = ["--role", "coder=opencode", "--role", "writer=a/m", "--role", "reviewer=a/m"];
    team.add(&[&roles[..], &["--size", "small", "--check", "grep -q hello greeting.txt"]].concat());
    team.run_until("needs-approval");
    team.task(0, &["approve", ID]);
    assert_eq!(team.run_until("ready-for-review")["checks_passed"], true);
    team.task(0, &["merge", ID]);
    assert_eq!((team.content("greeting.txt"), team.paid_stages()), (POLITE.into(), "gather review review".into()));
}

#[test]
fn a_task_and_its_projects_defaults_follow_an_agents_rename() {
    let team = Team::new();
    team.task(0, &["project", "set", "project", "--agent", "a/m"]);
    team.add(&["--fast"]);
    team.json(&["agent", "rename", "a", "b"]);
    assert_eq!(team.task(0, &["project", "list"])[0]["defaults"]["seats"]["coder"]["agent"], "b/m");
    team.run_until("ready-for-review");
}
