//! What a task has changed since it left its base.

use plenum_protocol::{FileDiff, Problem};

use crate::{
    Repository, Worktree,
    git::{Git, text},
    repository::head_ref,
};

const MAX_PATCH_BYTES: usize = 12 << 20;
/// A larger file is shown as binary, so that it leaves room for the others.
const MAX_FILE_SIZE: &str = "4m";
const ABSENT: &str = "000000";

impl Worktree {
    /// Committed or not. Once the worktree is removed, it is what the branch or the rescue ref holds.
    pub fn diff(&self) -> Result<Vec<FileDiff>, Problem> {
        let repository = Repository::open(&self.project)?;
        let git = &repository.git;
        let Some(start) = git.resolve(&self.start_ref())? else { return Ok(Vec::new()) };
        let (tip, files) = match self.present(&repository)? {
            Some(open) => {
                let index = open.index()?;
                (open.tip.clone(), if index.is_clean()? { open.tip } else { index.snapshot()? })
            }
            None => {
                let kept = git.resolve(&head_ref(&self.branch))?.unwrap_or_else(|| self.rescue_ref());
                (kept.clone(), kept)
            }
        };
        if git.loose_ref(&head_ref(&self.base)).as_ref() == Some(&start) {
            return between(git, &start, &files);
        }
        // A person may have merged the base in, or rebased on it.
        let shared = git.run(&["merge-base", &head_ref(&self.base), &tip], b"")?.into_output().unwrap_or_default();
        let shared = text(shared.trim_ascii());
        let is_later = !shared.is_empty()
            && shared != start
            && git.is_ancestor(&start, &shared)?
            && git.tree_of(&shared)? != git.tree_of(&tip)?;
        between(git, if is_later { &shared } else { &start }, &files)
    }
}

/// `git` is the user's checkout, so that no attribute of an agent's can hide a change.
fn between(git: &Git, from: &str, to: &str) -> Result<Vec<FileDiff>, Problem> {
    let mut git = git.clone();
    git.set("core.bigFileThreshold", MAX_FILE_SIZE);
    let common = ["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", from, to];
    let listing = text(&git.bytes(&[&common[..], &["-z", "--raw", "--numstat"]].concat(), b"")?);
    let ended = git.run_within(&[&common[..], &["-p"]].concat(), b"", MAX_PATCH_BYTES)?;
    let is_cut = ended.output.len() == MAX_PATCH_BYTES;
    let patches = text(&if is_cut { ended.output } else { ended.into_output()? });
    let mut sections = Vec::from_iter(patches.split("\ndiff --git "));
    sections.truncate(sections.len() - usize::from(is_cut));
    Ok(parse(&listing, &sections))
}

/// The listing has an entry for each file, and then their counts. The sections are in the same order.
fn parse(listing: &str, sections: &[&str]) -> Vec<FileDiff> {
    let (mut fields, mut sections, mut files) = (listing.split('\0').peekable(), sections.iter(), Vec::new());
    while let Some(entry) = fields.next_if(|field| field.starts_with(':')) {
        let [old_mode, new_mode, _, _, status] = *Vec::from_iter(entry[1..].split(' ')) else { break };
        let old_path = fields.next();
        let new_path = if status.starts_with('R') { fields.next() } else { old_path };
        // A file that became a link is shown as deleted and then added.
        let own = sections.by_ref().take(if status == "T" { 2 } else { 1 });
        let hunks = own.filter_map(|section| Some(&section[section.find("\n@@ ")? + 1..]));
        let is_changed_mode = old_mode != new_mode && ![old_mode, new_mode].contains(&ABSENT);
        files.push(FileDiff {
            old_path: old_path.filter(|_| old_mode != ABSENT).map(String::from),
            new_path: new_path.filter(|_| new_mode != ABSENT).map(String::from),
            patch: hunks.map(|hunks| format!("{}\n", hunks.trim_end_matches('\n'))).collect(),
            mode_change: is_changed_mode.then(|| format!("{old_mode} → {new_mode}")),
            ..FileDiff::default()
        });
    }
    for file in &mut files {
        let [added, removed, path] = *Vec::from_iter(fields.next().unwrap_or_default().splitn(3, '\t')) else { break };
        // A rename's two paths follow as fields of their own.
        if path.is_empty() {
            fields.nth(1);
        }
        file.is_binary = added == "-";
        (file.added, file.removed) = (added.parse().unwrap_or_default(), removed.parse().unwrap_or_default());
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_listings_and_conflicts_are_read() {
        let listing = ":100644 100755 a b R90\0old\0new\0:000000 100644 a b A\0f\x001\t2\t\0old\0new\0-\t-\tf\0";
        let marked = "a\n<<<<<<< base\nb\n||||||| old\nc\n=======\nd\n>>>>>>> task\ne\n";
        plenum_testing::fuzz_text(&[listing, marked], |text| {
            parse(text, &["a\n@@ -1 +1 @@\n-a\n+b", text]);
            for conflict in crate::conflicts::Hunks::parse("f", text, 7).conflicts().take(3) {
                crate::conflicts::fitted(conflict, text).ok();
            }
        });
    }
}
