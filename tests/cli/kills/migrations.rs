//! A migration is all or nothing, never comes before its backup is whole, and is taken up by the next start.

use std::{fs, path::Path, time::Duration};

use rusqlite::types::Value;

use super::Killer;
use crate::{
    old_stores::{FORMAT_1, backups, with_store},
    store_copy::StoreCopy,
};

/// Its format, its tables, and rows that a start leaves alone.
fn contents(path: &Path) -> (u32, [Vec<Vec<Value>>; 5]) {
    let copy = StoreCopy::of(path);
    let tables = ["sqlite_schema", "connections", "messages", "journal", "workflow_entries"];
    (copy.format(), tables.map(|table| copy.rows(&format!("SELECT * FROM {table}"))))
}

pub fn play(killer: &mut Killer) {
    let undisturbed = with_store(FORMAT_1);
    let old = contents(&undisturbed.home().join("plenum.db"));
    let connections = undisturbed.json(&["agent", "list"]);
    let new = contents(&undisturbed.home().join("plenum.db"));
    while killer.goes_on() {
        let plenum = with_store(FORMAT_1);
        let file = |name| plenum.home().join(name);
        let progress = || match () {
            () if fs::metadata(file("plenum.db-wal")).is_ok_and(|log| log.len() > 0) => 4,
            () if !backups(&plenum).is_empty() => 3,
            () if file("backup.partial").exists() => 2,
            () => file("open.lock").exists().into(),
        };
        killer.run(&plenum, &["agent", "list"], (1..=4, Duration::from_millis(30)), progress);
        let left = contents(&file("plenum.db"));
        assert!(left == old || left == new && !backups(&plenum).is_empty(), "format {} is not whole", left.0);

        assert_eq!(plenum.json(&["agent", "list"]), connections);
        assert!(contents(&file("plenum.db")) == new && !file("backup.partial").exists());
        let backups = backups(&plenum);
        assert!(!backups.is_empty() && backups.iter().all(|backup| contents(backup) == old), "{backups:?}");
    }
}
