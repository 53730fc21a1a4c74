//! Stores that released versions wrote. They are never made anew.

use std::{fs, path::PathBuf};

use crate::harness::{Plenum, each, files_in, text};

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
