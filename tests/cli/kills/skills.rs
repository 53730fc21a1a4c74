//! A skill of many files is wholly old or wholly new once Plenum has started again, with nothing left lying about.

use std::{collections::BTreeMap, fs, path::Path, time::Duration};

use super::{Killer, opened};
use crate::harness::{Plenum, files_in};

type Files = BTreeMap<String, String>;

/// Each file differs from those of any other edition, and one has a name of its own.
fn edition(number: usize) -> Files {
    let main = format!("---\nname: logs\ndescription: Reads logs\n---\nEdition {number}\n");
    let names = (0..12).map(|part| format!("part-{part}")).chain([format!("only-{number}")]);
    let others = names.map(|name| (format!("logs/references/{name}.md"), format!("{name} of {number}\n")));
    others.chain([("logs/SKILL.md".into(), main)]).collect()
}

fn read(shelf: &Path) -> Files {
    let name = |file: &Path| file.strip_prefix(shelf).unwrap().display().to_string();
    files_in(shelf).iter().map(|file| (name(file), fs::read_to_string(file).unwrap())).collect()
}

pub fn play(killer: &mut Killer) {
    let plenum = Plenum::new();
    let (shelf, source) = (plenum.home().join("skills"), plenum.scratch.path().join("source"));
    for number in 0.. {
        // Now and then it is made anew.
        if number % 8 == 7 {
            fs::remove_dir_all(&shelf).ok();
        }
        let (old, new) = (read(&shelf), edition(number));
        fs::remove_dir_all(&source).ok();
        fs::create_dir_all(source.join("logs/references")).unwrap();
        new.iter().for_each(|(name, text)| fs::write(source.join(name), text).unwrap());
        let progress = || match fs::read_to_string(shelf.join("logs/SKILL.md")) {
            Ok(main) if main == new["logs/SKILL.md"] => 3,
            _ if files_in(&shelf).len() > old.len() => 2,
            _ => opened(&plenum),
        };
        let import = ["skill", "import", "source/logs", "--replace"];
        let ended = killer.run(&plenum, &import, (1..=3, Duration::from_millis(10)), progress);

        plenum.json(&["skill", "list"]);
        let found = read(&shelf);
        assert!(found == new || found == old && ended.was_killed(), "{found:#?}{}", ended.stderr);
        if !killer.goes_on() {
            break;
        }
    }
}
