//! Which of the files that say what a check does were changed by the work that it checks.

use plenum_protocol::{FileDiff, split_command};

const INTERPRETERS: [&str; 12] =
    ["sh", "bash", "dash", "zsh", "source", ".", "python", "python3", "node", "ruby", "perl", "pwsh"];
/// Programs that take their commands from a file of a fixed name.
const RUNNERS: [(&[&str], &[&str]); 4] = [
    (&["make"], &["Makefile", "makefile", "GNUmakefile"]),
    (&["just"], &["justfile", "Justfile"]),
    (&["npm", "pnpm", "yarn", "bun"], &["package.json"]),
    (&["tox"], &["tox.ini"]),
];

/// A new file does not count, since a task may be told to write its own check.
pub fn changed_scripts(checks: &[String], change: &[FileDiff]) -> Vec<String> {
    let scripts = Vec::from_iter(checks.iter().flat_map(|check| check.split([';', '&', '|', '\n'])).flat_map(run_by));
    // A check may change its folder first.
    let is_run = |path: &&String| scripts.iter().any(|script| format!("/{path}").ends_with(&format!("/{script}")));
    change.iter().filter_map(|file| file.old_path.as_ref()).filter(is_run).cloned().collect()
}

fn run_by(command: &str) -> Vec<String> {
    let words = split_command(command).unwrap_or_default();
    let mut words = words.iter().map(String::as_str).filter(|word| !word.starts_with('-') && !word.contains('='));
    let program = words.next().unwrap_or_default();
    let files = match RUNNERS.iter().find(|(runners, _)| runners.contains(&program)) {
        Some((_, files)) => files.to_vec(),
        None if INTERPRETERS.contains(&program) => words.take(1).collect(),
        None => Vec::from_iter(program.contains('/').then_some(program)),
    };
    files.into_iter().map(|file| file.trim_start_matches("./").to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_check_runs_counts() {
        let edited = |path: &str| FileDiff { old_path: Some(path.into()), ..FileDiff::default() };
        let added = FileDiff { new_path: Some("new.sh".into()), ..FileDiff::default() };
        let change = [edited("ci/check.sh"), edited("web/package.json"), edited("notes.txt"), added];
        for (check, expected) in [
            ("CI=1 ./ci/check.sh --all", &["ci/check.sh"][..]),
            ("cd ci && bash -e 'check.sh'; cd ../web && npm test", &["ci/check.sh", "web/package.json"]),
            ("grep -q hello notes.txt | sh new.sh", &[]),
        ] {
            assert_eq!(changed_scripts(&[check.into()], &change), expected, "{check}");
        }
    }
}
