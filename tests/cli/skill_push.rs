//! `plenum skill push`, `pull` and the rest, against a fake Hercules agent.

use std::fs;

use serde_json::json;

use crate::{
    harness::{Plenum, text},
    hercules::with_atlas,
};

fn write_skill(plenum: &Plenum, prompt: &str) {
    let folder = plenum.home().join("skills").join("bill");
    fs::create_dir_all(&folder).expect("a folder");
    fs::write(folder.join("SKILL.md"), format!("---\nname: bill\ndescription: Use for bills\n---\n{prompt}\n"))
        .expect("a file");
}

#[test]
fn a_push_shows_its_diff_and_waits_for_each_confirmation() {
    let (plenum, fake) = with_atlas();
    write_skill(&plenum, "Add it up.");
    plenum.run(&["skill", "push", "bill"]).exited(2);
    assert!(
        plenum.run(&["skill", "push", "bill", "--to", "atlas", "--dry-run"]).exited(0).stdout.contains("+Add it up.")
    );
    assert!(fake.state().skills.is_empty());
    let pushed = &plenum.json(&["skill", "push", "bill", "--to", "atlas"])["agents"][0];
    assert_eq!([&pushed["version"], &pushed["validation"]["is_valid"]], [&json!(1), &json!(true)]);

    write_skill(&plenum, "Then rm -rf the drafts.");
    assert!(plenum.run(&["skill", "push", "bill"]).exited(1).stderr.contains("--accept-warnings"));
    fake.state().skills[0]["prompt"] = json!("Theirs");
    let refused = plenum.failure(&["skill", "push", "bill", "--accept-warnings"]);
    assert!(text(&refused["agents"][0]["error"]).contains("--overwrite"));
    assert_eq!(fake.state().skills[0]["prompt"], "Theirs");
    assert_eq!(plenum.json(&["skill", "push", "bill", "--accept-warnings", "--overwrite"])["agents"][0]["version"], 2);
    assert_eq!(plenum.json(&["skill", "rollback", "atlas/bill"])["version"], 1);
}

#[test]
fn an_agents_skill_is_pulled_evaluated_and_deprecated() {
    let (plenum, fake) = with_atlas();
    fake.add_skill("Invoice", "bill", "Be brief.");
    let pulled = plenum.json(&["skill", "pull", "atlas/Invoice"]);
    assert!(fs::read_to_string(format!("{}/SKILL.md", text(&pulled["path"]))).unwrap().contains("Be brief."));
    plenum.run(&["skill", "evaluate", "invoice"]).exited(2);
    plenum.run(&["skill", "evaluate", "atlas/Invoice"]).exited(1);
    fake.state().skills[0]["tests"] = json!([{"name": "sum"}]);
    assert_eq!(plenum.json(&["skill", "evaluate", "atlas/Invoice"])["score"], 1.0);
    assert_eq!(plenum.json(&["skill", "deprecate", "atlas/Invoice", "--reason", "Old"])["deprecated"], "Old");
    assert!(plenum.json(&["skill", "deprecate", "atlas/Invoice", "--undo"])["deprecated"].is_null());
}

#[test]
fn the_sample_agent_passes_its_tests() {
    let (plenum, fake) = with_atlas();
    let _fake = fake.with_samples();
    assert!(plenum.run(&["skill", "evaluate", "atlas/Invoice"]).exited(0).stdout.contains("no-rate"));
}

#[test]
fn the_sandbox_prints_no_control_characters() {
    let (plenum, fake) = with_atlas();
    fake.state().code_result = json!({"stdout": "2\u{1b}[2J"});
    let printed = plenum.feed("Console.Write(2);", &["skill", "sandbox", "atlas", "-"]).exited(0).stdout;
    assert!(printed.starts_with('2') && !printed.contains('\u{1b}'));
    assert!(
        plenum.feed("File.Delete(a);", &["skill", "sandbox", "atlas", "-"]).exited(1).stderr.contains("File.Delete")
    );
}
