//! Finding the skills in a folder.

use std::{
    collections::{HashSet, VecDeque},
    fs, io,
    path::{Path, PathBuf},
};

use plenum_protocol::{SkillContent, SkillFields, SkillKey, SkillProblem, SkillShelf, SkillSummary};

use crate::{
    Document, decode,
    files::is_clutter,
    folder::{MAX_MAIN_MEGABYTES, main_file, read_file, shown, unreadable},
};

pub const MAX_DEPTH: usize = 5;
pub const MAX_FOLDERS: usize = 20_000;

#[derive(Debug, Default)]
pub struct Listing {
    /// By name. Those that cannot be used say why.
    pub skills: Vec<SkillSummary>,
    /// Folders that could not be searched.
    pub failures: Vec<SkillProblem>,
}

/// Where skills are kept under a user's home or a project's folder. The first wins over the second.
pub fn usual_folders(base: &Path) -> [PathBuf; 2] {
    [".agents", ".claude"].map(|client| base.join(client).join("skills"))
}

/// Every skill in `roots`, or that is one of them. A missing root is empty. Links are followed, to each place once.
pub fn list(roots: &[PathBuf], shelf: &SkillShelf) -> Listing {
    let (mut listing, mut seen) = (Listing::default(), HashSet::new());
    for root in roots {
        match root.canonicalize() {
            Ok(real) => search(root, real, shelf, &mut seen, &mut listing),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => listing.failures.push(unreadable(root, error)),
        }
    }
    listing.skills.sort_by_cached_key(|skill| skill.name.to_lowercase());
    listing
}

/// Marks each skill in a folder whose name an earlier one has, so the order must be that of precedence.
pub fn mark_shadowed(skills: &mut [SkillSummary]) {
    let mut first = std::collections::HashMap::new();
    for skill in skills.iter_mut().filter(|it| it.unreadable.is_none() && matches!(it.key, SkillKey::Folder(_))) {
        let winner = first.entry(skill.name.clone()).or_insert_with(|| skill.key.clone());
        skill.shadowed_by = (*winner != skill.key).then(|| winner.clone());
    }
}

fn search(root: &Path, real: PathBuf, shelf: &SkillShelf, seen: &mut HashSet<PathBuf>, listing: &mut Listing) {
    let (mut queue, mut left) = (VecDeque::from([(root.to_owned(), real, 0)]), MAX_FOLDERS);
    while let Some((folder, real, depth)) = queue.pop_front() {
        if !seen.insert(real.clone()) {
            continue;
        }
        if left == 0 {
            return listing.failures.push(SkillProblem::SkillSearchCut { path: shown(root), limit: MAX_FOLDERS });
        }
        left -= 1;
        if let Some(main) = main_file(&folder) {
            listing.skills.push(summarize(&folder, shelf, read_head(&main)));
            continue;
        }
        let entries = match fs::read_dir(&folder) {
            Ok(_) if depth == MAX_DEPTH => continue,
            Ok(entries) => entries.flatten().filter(|entry| !is_clutter(&entry.file_name().to_string_lossy())),
            Err(error) if depth == 0 => return listing.failures.push(unreadable(&folder, error)),
            Err(error) => {
                listing.skills.push(summarize(&folder, shelf, Err(unreadable(&folder, error))));
                continue;
            }
        };
        let kinds = entries.filter_map(|entry| entry.file_type().ok().map(|kind| (kind, entry.file_name())));
        let mut inner: Vec<_> =
            kinds.filter(|it| !it.0.is_file()).map(|(kind, name)| (kind.is_symlink(), name)).collect();
        // A folder is listed under its own name rather than a link's.
        inner.sort_unstable();
        for (is_link, name) in inner {
            let path = folder.join(&name);
            match if is_link { path.canonicalize() } else { Ok(real.join(name)) } {
                Ok(real) if is_link && !real.is_dir() => {}
                Ok(real) => queue.push_back((path, real, depth + 1)),
                Err(error) => listing.skills.push(summarize(&path, shelf, Err(unreadable(&path, error)))),
            }
        }
    }
}

/// The fields, and why it cannot be used.
type Head = (SkillFields, Option<SkillProblem>);

fn read_head(main: &Path) -> Result<Head, SkillProblem> {
    let SkillContent::Text { text, .. } = decode(read_file(main, MAX_MAIN_MEGABYTES)?) else {
        return Err(SkillProblem::SkillNotText { path: shown(main) });
    };
    let document = Document::read(&text);
    let obstacle = document.obstacle();
    Ok((document.fields, obstacle))
}

fn summarize(folder: &Path, shelf: &SkillShelf, head: Result<Head, SkillProblem>) -> SkillSummary {
    let (fields, unreadable) = head.unwrap_or_else(|it| (SkillFields::default(), Some(it)));
    let SkillFields { mut name, description, mut metadata, .. } = fields;
    if name.is_empty() {
        name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    }
    SkillSummary {
        key: SkillKey::Folder(shown(folder)),
        shelf: shelf.clone(),
        name,
        title: metadata.remove(crate::TITLE).filter(|title| !title.trim().is_empty()),
        description,
        unreadable,
        has_draft: false,
        shadowed_by: None,
        on_agent: None,
        is_changed_on_agent: false,
    }
}
