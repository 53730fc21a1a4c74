//! What a folder, a package or a repository offers.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use plenum_protocol::{
    Problem, Skill, SkillDiagnostic, SkillFile, SkillFix, SkillKey, SkillPreview, SkillProblem, SkillSeverity,
    SkillShelf, SkillSource,
};
use plenum_skills::{
    Allowance, Document, check, check_path, decode, fix,
    folder::{self, Found},
    is_clutter, library, scan, stamp,
};

use super::{
    git::{Entry, EntryKind, Repository},
    shelves::{text, unreadable},
};

/// A skill that cannot be read is shown with the reason, so that it does not hide the others.
fn preview(source: SkillSource, name: &str, found: Result<Found, SkillProblem>) -> SkillPreview {
    let (skill, diagnostics, losses) = match found {
        Ok(Found { skill, folder, losses }) => {
            let diagnostics = [check(&skill, folder.as_deref()), scan(&skill)].concat();
            (skill, diagnostics, losses)
        }
        Err(problem) => (Skill::default(), vec![finding(SkillSeverity::Error, problem)], Vec::new()),
    };
    let mut fields = Document::read(skill.main()).fields;
    if skill.files.is_empty() {
        name.clone_into(&mut fields.name);
    }
    SkillPreview { source, stamp: stamp(&skill), skill, fields, diagnostics, losses }
}

/// What would be installed. Other programs refuse a `SKILL.md` with a byte order mark, so the copy has none.
fn offer(source: SkillSource, name: &str, found: Result<Found, SkillProblem>) -> SkillPreview {
    let unmarked = |mut found: Found| fix(&mut found.skill, &SkillFix::SaveAsUtf8).map(|()| found);
    preview(source, name, found.and_then(unmarked))
}

fn finding(severity: SkillSeverity, problem: SkillProblem) -> SkillDiagnostic {
    SkillDiagnostic { severity, file: Skill::MAIN.into(), line: 1, problem, fix: None }
}

fn name_of(path: &Path) -> String {
    text(Path::new(path.file_name().unwrap_or_default()))
}

fn full(path: &str) -> Result<PathBuf, SkillProblem> {
    std::path::absolute(path).map_err(|error| unreadable(Path::new(path), &error))
}

/// For checking a skill where it is. A link is only a warning then, since nothing is copied.
pub fn inspect(path: &str) -> Result<SkillPreview, Problem> {
    let path = full(path)?;
    let source = SkillSource::Path(text(&path));
    match folder::inspect(&path) {
        Err(link @ SkillProblem::SkillHoldsLink { .. }) if path.is_dir() || path.ends_with(Skill::MAIN) => {
            let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
            let found = Found { skill: folder::read(folder)?, folder: Some(name_of(folder)), losses: Vec::new() };
            let mut preview = preview(source, "", Ok(found));
            preview.diagnostics.push(finding(SkillSeverity::Warning, link));
            Ok(preview)
        }
        found => Ok(preview(source, "", Ok(found?))),
    }
}

/// The skill that `path` is, or else all that it holds.
pub fn at_path(path: &str) -> Result<Vec<SkillPreview>, Problem> {
    let path = full(path)?;
    let missing = match folder::inspect(&path) {
        Err(missing @ SkillProblem::SkillFileMissing { .. }) if path.is_dir() => missing,
        found => return Ok(vec![offer(SkillSource::Path(text(&path)), "", Ok(found?))]),
    };
    let mut all = Vec::new();
    for skill in library::list(&[path], &SkillShelf::Own).skills {
        if let SkillKey::Folder(folder) = skill.key {
            let found = folder::inspect(Path::new(&folder));
            all.push(offer(SkillSource::Path(folder), &skill.name, found));
        }
    }
    if all.is_empty() { Err(missing.into()) } else { Ok(all) }
}

/// The folders around a path in a repository, outermost first. The repository's own is empty.
fn folders_around(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(index, _)| &path[..index]))
}

fn inner<'a>(path: &'a str, folder: &str) -> &'a str {
    path[folder.len()..].trim_start_matches('/')
}

fn is_main(path: &str) -> bool {
    path == Skill::MAIN || path == "skill.md"
}

/// Refuses from the listing alone, before anything is unpacked.
fn vet(folder: &str, entries: &[&Entry], name: &str) -> Result<(), SkillProblem> {
    let mut allowance = Allowance::new(name);
    entries.iter().try_for_each(|entry| {
        if entry.kind == EntryKind::Link {
            return Err(SkillProblem::SkillHoldsLink { path: entry.path.clone() });
        }
        check_path(inner(&entry.path, folder)).and_then(|()| allowance.spend(entry.bytes as u64))
    })
}

/// Every skill of the repository, or the one in the folder `only`.
pub fn in_repository(repository: &Repository, only: Option<&str>) -> Result<Vec<SkillPreview>, Problem> {
    let mut entries = repository.entries()?;
    entries.retain(|entry| !entry.path.split('/').any(is_clutter));
    let mains = entries
        .iter()
        .filter_map(|entry| folders_around(&entry.path).last().filter(|folder| is_main(inner(&entry.path, folder))));
    let mut skills: BTreeMap<&str, Vec<&Entry>> = mains.map(|folder| (folder, Vec::new())).collect();
    for entry in &entries {
        if let Some(folder) = folders_around(&entry.path).find(|folder| skills.contains_key(folder)) {
            skills.entry(folder).or_default().push(entry);
        }
    }
    // A skill inside another is a part of that one.
    skills.retain(|folder, entries| !entries.is_empty() && only.is_none_or(|only| only == *folder));
    if skills.is_empty() {
        let path = [repository.url.as_str(), only.unwrap_or_default()].join(" ").trim_end().to_owned();
        return Err(SkillProblem::SkillFileMissing { path }.into());
    }
    let name = |folder: &str| if folder.is_empty() { repository.url.clone() } else { name_of(Path::new(folder)) };
    let vetted =
        skills.into_iter().map(|(folder, entries)| (folder, vet(folder, &entries, &name(folder)).map(|()| entries)));
    let vetted: Vec<_> = vetted.collect();
    let wanted: Vec<&Entry> =
        vetted.iter().filter_map(|(_, entries)| entries.as_ref().ok()).flatten().copied().collect();
    let mut contents = repository.contents(&wanted)?.into_iter();
    let mut all = Vec::new();
    for (folder, entries) in vetted {
        let file = |(entry, bytes): (&Entry, Vec<u8>)| {
            let path = Some(inner(&entry.path, folder)).filter(|path| !is_main(path)).unwrap_or(Skill::MAIN);
            (path.to_owned(), SkillFile { content: decode(bytes), is_executable: entry.kind == EntryKind::Executable })
        };
        let found = entries.map(|entries| {
            let skill = Skill { files: entries.into_iter().zip(&mut contents).map(file).collect() };
            // It is installed under its own name, whatever its folder's is.
            Found { skill, folder: None, losses: Vec::new() }
        });
        let source = SkillSource::Git { url: repository.url.clone(), folder: Some(folder.to_owned()) };
        all.push(offer(source, &name(folder), found));
    }
    Ok(all)
}
