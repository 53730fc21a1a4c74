//! A restore leaves the old store or the backup's, never none, and the old one stays within reach.

use std::{fs, time::Duration};

use super::{Killer, opened};
use crate::{
    harness::{Plenum, each, files_in},
    store_copy::StoreCopy,
};

pub fn play(killer: &mut Killer) {
    let source = Plenum::new();
    source.json(&["prompt", "save", "new", "New."]);
    let backup = source.scratch.path().join("backup.db").display().to_string();
    source.json(&["backup", &backup]);
    while killer.goes_on() {
        let plenum = Plenum::new();
        plenum.json(&["prompt", "save", "old", "Old."]);
        let named = |start: &str| {
            let files = fs::read_dir(plenum.home()).unwrap().flatten();
            Vec::from_iter(files.filter(|file| file.file_name().to_string_lossy().starts_with(start)))
        };
        let progress = || match () {
            () if !named("replaced-").is_empty() => 3,
            () if !named("restoring-").is_empty() => 2,
            () => opened(&plenum),
        };
        killer.run(&plenum, &["restore", &backup], (1..=3, Duration::from_millis(20)), progress);
        let left = plenum.json(&["prompt", "list"]);
        if each(&left, "text") != ["Old."] {
            assert_eq!(each(&left, "text"), ["New."]);
            let kept = StoreCopy::of(&named("replaced-")[0].path());
            assert_eq!(kept.rows("SELECT 1 FROM settings WHERE value LIKE '%Old.%'").len(), 1);
        }

        plenum.json(&["restore", &backup]);
        assert_eq!(each(&plenum.json(&["prompt", "list"]), "text"), ["New."]);
        assert!(named("restoring-").is_empty(), "{:?}", files_in(&plenum.home()));
    }
}
