//! Stores that released versions wrote. They are never made anew.

use std::{fs, path::PathBuf};

use crate::{
    harness::{Plenum, each, files_in, text},
    store_copy::StoreCopy,
};

pub const FORMAT_1: &[u8] = include_bytes!("../stores/format-1.db");

pub fn with_store(bytes: &[u8]) -> Plenum {
    let plenum = Plenum::new();
    fs::create_dir(plenum.home()).unwrap();
    fs::write(plenum.home().join("plenum.db"), bytes).unwrap();
    plenum
}

/// Those made before a migration.
pub fn backups(plenum: &Plenum) -> Vec<PathBuf> {
    files_in(&plenum.home()).into_iter().filter(|file| file.to_string_lossy().contains("backup-format-")).collect()
}

#[test]
fn a_store_of_format_1_opens_whole_and_its_waiting_run_goes_on() {
    let plenum = with_store(FORMAT_1);
    assert_eq!(each(&plenum.json(&["agent", "list"]), "name"), ["one", "two"]);
    assert_eq!(each(&plenum.json(&["prompt", "list"]), "text"), ["Be brief."]);
    assert_eq!(each(&plenum.json(&["workflow", "list"]), "name"), ["Review"]);
    assert_eq!(each(&plenum.json(&["history", "search", "walruses"]), "snippet"), ["Where do walruses sleep?"; 4]);
    let runs = plenum.json(&["run", "list"]);
    assert_eq!(each(&runs, "status"), ["waiting", "done", "done"]);
    let comparison = plenum.json(&["run", "show", text(&runs[2]["id"])]);
    assert_eq!(each(&comparison["answers"], "text"), ["Where do walruses sleep?"; 2]);

    plenum.json(&["inbox", "answer", text(&plenum.json(&["inbox", "list"])[0]["id"]), "keep it"]);
    assert_eq!(plenum.json(&["workflow", "resume", text(&runs[0]["id"])])["output"], "keep it");
    assert_eq!(plenum.json(&["assistant", "list"]), serde_json::json!([]));
}

/// Every list, the field that names its items, and their names.
const IN_FORMAT_2: [(&str, &str, &str); 19] = [
    ("agent list", "name", "atlas, down, one, two"),
    ("prompt list", "text", "Be brief."),
    ("lineup list", "name", "pair"),
    ("council list", "name", "jury"),
    ("assistant list", "name", "helper"),
    ("assistant grants", "agent", "helper"),
    ("artifact list", "agent", "helper, one/m, two/m"),
    ("eval list", "title", "sums.csv"),
    ("workflow list", "name", "Review"),
    ("workflow trigger list", "cron", "0 0 1 1 *"),
    ("inbox list", "asker", "Review, atlas, atlas, helper"),
    ("task list", "title", "Count the walruses, Say more, Sign the notes, Sign the notes"),
    ("task project list", "name", "project"),
    ("specialist findings --project project", "title", "Say more"),
    ("tracker list --project project", "path", "acme/shop"),
    ("skill registry list", "url", "/home/ada/registry"),
    ("key list", "name", "admin, guest"),
    ("channel list", "name", "phone"),
    ("history search whiskers", "snippet", "And whiskers?, And whiskers?"),
];

#[test]
fn a_store_of_format_2_opens_whole_and_its_waiting_run_goes_on() {
    let plenum = with_store(include_bytes!("../stores/format-2.db"));
    let copy = || StoreCopy::of(&plenum.home().join("plenum.db"));
    let (old, runs, new) = (copy(), plenum.json(&["run", "list"]), copy());
    new.assert_sound();
    for table in ["conversations", "messages", "journal", "blobs", "usage", "memories", "skill_files", "gateway_calls"]
    {
        let count = format!("SELECT count(*) FROM {table}");
        assert_eq!(new.rows(&count), old.rows(&count), "{table}");
    }
    for (command, field, names) in IN_FORMAT_2 {
        let list = plenum.json(&Vec::from_iter(command.split(' ')));
        let mut found = each(&list, field);
        found.sort_unstable();
        assert_eq!(found.join(", "), names, "{command}");
    }
    for id in each(&runs, "id") {
        plenum.json(&["run", "show", id]);
    }
    assert_eq!(plenum.json(&["audit", "verify"])["entries"], 6);
    assert_eq!(each(&plenum.json(&["leaderboard"])["standings"], "agent"), ["one/m", "two/m"]);

    let question = plenum.json(&["inbox", "list"])[0].take();
    plenum.json(&["inbox", "answer", text(&question["id"]), "keep it"]);
    assert_eq!(plenum.json(&["workflow", "resume", text(&question["run"])])["output"], "A draft: keep it");
}
