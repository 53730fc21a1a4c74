//! One skill on disk.

use std::{
    fs::{self, File, Metadata},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use plenum_protocol::{Converted, Skill, SkillFile, SkillProblem, SkillStamp};
use tempfile::{Builder, NamedTempFile};
use walkdir::WalkDir;

use crate::{
    MAX_MEGABYTES, check_path, decode, encode,
    files::{Allowance, TEMPORARY, is_clutter},
    landing, package, stamp,
};

/// For `SKILL.md` alone.
pub const MAX_MAIN_MEGABYTES: usize = 4;

/// What a path that a user named holds.
#[derive(Debug)]
pub struct Found {
    pub skill: Skill,
    /// The name of its folder, for [`crate::check`]. A package has none.
    pub folder: Option<String>,
    pub losses: Vec<SkillProblem>,
}

/// Reads a skill's folder, its `SKILL.md` or a package, from anywhere. A link in it is refused.
pub fn inspect(path: &Path) -> Result<Found, SkillProblem> {
    let is_folder = fs::metadata(path).map_err(|error| unreadable(path, error))?.is_dir();
    let is_markdown = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    if !is_folder && !is_markdown {
        let Converted { skill, losses } = package::unpack(&read_file(path, MAX_MEGABYTES)?, &shown(path))?;
        return Ok(Found { skill, folder: None, losses });
    }
    if !is_folder && !path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(Skill::MAIN)) {
        // A file by itself, such as a download, whose neighbours are no part of it.
        let file = SkillFile { content: decode(read_file(path, MAX_MAIN_MEGABYTES)?), is_executable: false };
        return Ok(Found {
            skill: Skill { files: [(Skill::MAIN.into(), file)].into() },
            folder: None,
            losses: Vec::new(),
        });
    }
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let folder = if is_folder { path } else { parent };
    let real = folder.canonicalize().map_err(|error| unreadable(folder, error))?;
    let name = folder.file_name().or(real.file_name()).map(|name| name.to_string_lossy().into_owned());
    let (skill, links) = read_with_links(folder)?;
    match links.first() {
        Some(link) => Err(SkillProblem::SkillHoldsLink { path: shown(link) }),
        None => Ok(Found { skill, folder: name, losses: Vec::new() }),
    }
}

/// Reads a skill of the library. Its folder and its `SKILL.md` may be links, as dotfile managers make them.
/// Other links are no part of the skill, and saving leaves them alone.
pub fn read(folder: &Path) -> Result<Skill, SkillProblem> {
    Ok(read_with_links(folder)?.0)
}

/// Writes the files that differ, each at once, and removes those that `skill` no longer has.
/// Refused if the folder is no longer `base`. Without one it is overwritten. It gives the new stamp.
pub fn save(folder: &Path, skill: &Skill, base: Option<&SkillStamp>) -> Result<SkillStamp, SkillProblem> {
    save_noting(folder, skill, base, |_| Ok(()))
}

/// `note` gets the steps once all is staged, and before the first is taken.
pub(crate) fn save_noting(
    folder: &Path,
    skill: &Skill,
    base: Option<&SkillStamp>,
    note: impl FnOnce(&[landing::Step]) -> Result<(), SkillProblem>,
) -> Result<SkillStamp, SkillProblem> {
    let unchanged = || {
        let current = match read(folder) {
            Err(SkillProblem::SkillFileMissing { .. }) => Skill::default(),
            current => current?,
        };
        let is_safe = current == *skill || base.is_none_or(|base| *base == stamp(&current));
        if is_safe { Ok(current) } else { Err(SkillProblem::SkillChangedOnDisk { path: shown(folder) }) }
    };
    let current = unchanged()?;
    check_size(folder, skill)?;
    let mut staged = Vec::new();
    for (path, file) in skill.files.iter().filter(|(path, file)| current.files.get(*path) != Some(*file)) {
        if !current.files.contains_key(path) {
            check_path(path)?;
        }
        let target = place_of(folder, path)?;
        staged.push((stage(&target, file).map_err(|error| unwritable(&target, error))?.into_temp_path(), target));
    }
    // Flushing to the disk takes long enough for somebody else to have saved.
    unchanged()?;
    let gone: Vec<_> = current.files.keys().filter(|path| !skill.files.contains_key(*path)).collect();
    // Where case does not tell names apart, removing afterwards would take the renamed file too.
    let is_recased = |old: &&String| skill.files.keys().any(|new| new.to_lowercase() == old.to_lowercase());
    let (recased, gone): (Vec<_>, Vec<_>) = gone.into_iter().partition(is_recased);
    let remove = |path: &String| landing::step(folder.join(path), None);
    let moves = staged.iter().map(|(file, target)| landing::step(target.clone(), Some(file)));
    let steps = Vec::from_iter(recased.into_iter().map(remove).chain(moves).chain(gone.into_iter().map(remove)));
    note(&steps)?;
    steps.iter().try_for_each(|step| landing::take(folder, step))?;
    Ok(stamp(&read(folder)?))
}

/// Makes `folder`, which appears whole or not at all.
pub fn create(folder: &Path, skill: &Skill) -> Result<SkillStamp, SkillProblem> {
    if folder.symlink_metadata().is_ok() {
        return Err(SkillProblem::SkillExists { path: shown(folder) });
    }
    check_size(folder, skill)?;
    let parent = folder.parent().unwrap_or(folder);
    let scratch = fs::create_dir_all(parent).and_then(|()| Builder::new().prefix(TEMPORARY).tempdir_in(parent));
    let scratch = scratch.map_err(|error| unwritable(parent, error))?;
    let whole = scratch.path().join("skill");
    let stamp = save(&whole, skill, None)?;
    fs::rename(whole, folder).map_err(|error| unwritable(folder, error))?;
    Ok(stamp)
}

/// Writes a package, in place of any file there. It gives what did not carry over.
pub fn write_package(skill: &Skill, output: &Path, now: jiff::Timestamp) -> Result<Vec<SkillProblem>, SkillProblem> {
    let Converted { skill, losses } = package::contents(skill)?;
    let content = plenum_protocol::SkillContent::Bytes(package::pack(&skill, now)?);
    let staged =
        std::path::absolute(output).and_then(|path| stage(&path, &SkillFile { content, is_executable: false }));
    staged.and_then(|file| Ok(file.persist(output)?)).map_err(|error| unwritable(output, error))?;
    Ok(losses)
}

/// In the spellings that people use where case does not matter.
pub(crate) fn main_file(folder: &Path) -> Option<PathBuf> {
    [Skill::MAIN, "skill.md", "Skill.md", "SKILL.MD"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|path| path.symlink_metadata().is_ok())
}

pub(crate) fn read_file(path: &Path, limit_megabytes: usize) -> Result<Vec<u8>, SkillProblem> {
    let limit = (limit_megabytes as u64) << 20;
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, error))?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(unreadable(path, "it is not an ordinary file"));
    }
    if metadata.len() > limit {
        return Err(SkillProblem::SkillFileTooLarge { path: shown(path), limit_megabytes });
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(|it| unreadable(path, it))?;
    Ok(bytes)
}

fn read_with_links(folder: &Path) -> Result<(Skill, Vec<PathBuf>), SkillProblem> {
    let main = main_file(folder).ok_or_else(|| SkillProblem::SkillFileMissing { path: shown(folder) })?;
    let (mut skill, mut links, mut allowance) = (Skill::default(), Vec::new(), Allowance::new(folder.display()));
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
        let entry = entry.map_err(|error| unreadable(error.path().unwrap_or(folder), &error))?;
        let is_main = entry.path() == main
            || (entry.depth() == 1
                && entry.file_name().eq_ignore_ascii_case(Skill::MAIN)
                && is_same_place(entry.path(), &main));
        if entry.path_is_symlink() {
            links.push(entry.path().to_owned());
        }
        if !entry.file_type().is_file() && !is_main {
            continue;
        }
        let inner = entry.path().strip_prefix(folder).ok().and_then(Path::to_str);
        let inner = inner.ok_or_else(|| SkillProblem::SkillBadPath { path: shown(entry.path()) })?;
        let path = if is_main { Skill::MAIN.into() } else { inner.replace(std::path::MAIN_SEPARATOR, "/") };
        let place = if is_main { place_of(folder, &path)? } else { entry.into_path() };
        let metadata = fs::metadata(&place).map_err(|error| unreadable(&place, error))?;
        allowance.spend(metadata.len())?;
        let bytes = read_file(&place, if is_main { MAX_MAIN_MEGABYTES } else { MAX_MEGABYTES })?;
        skill.files.insert(path, SkillFile { content: decode(bytes), is_executable: is_executable(&metadata) });
    }
    Ok((skill, links))
}

fn is_same_place(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// What could be saved but not read again is refused.
fn check_size(folder: &Path, skill: &Skill) -> Result<(), SkillProblem> {
    let main = skill.files.get(Skill::MAIN).ok_or_else(|| SkillProblem::SkillFileMissing { path: shown(folder) })?;
    if encode(&main.content).len() > MAX_MAIN_MEGABYTES << 20 {
        return Err(SkillProblem::SkillFileTooLarge { path: Skill::MAIN.into(), limit_megabytes: MAX_MAIN_MEGABYTES });
    }
    let mut allowance = Allowance::new(folder.display());
    skill.files.values().try_for_each(|file| allowance.spend(encode(&file.content).len() as u64))
}

/// Where a skill's file is. No link is passed through, but a `SKILL.md` that leads to other Markdown.
fn place_of(folder: &Path, path: &str) -> Result<PathBuf, SkillProblem> {
    let main = (path == Skill::MAIN).then(|| main_file(folder)).flatten();
    let place = main.clone().unwrap_or_else(|| folder.join(path));
    let Some(link) = place.ancestors().take_while(|part| *part != folder).find(|part| part.is_symlink()) else {
        return Ok(place);
    };
    let real = main.and_then(|main| main.canonicalize().ok());
    real.filter(|real| real.extension().is_some_and(|extension| extension == "md"))
        .ok_or_else(|| SkillProblem::SkillHoldsLink { path: shown(link) })
}

/// Writes the file beside its target, under another name.
fn stage(target: &Path, file: &SkillFile) -> io::Result<NamedTempFile> {
    let parent = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    let old = fs::metadata(target).ok();
    if old.as_ref().is_some_and(Metadata::is_dir) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut staged = Builder::new().prefix(TEMPORARY).make_in(parent, |path| File::create_new(path))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let old = old.map_or_else(|| staged.as_file().metadata(), Ok)?;
        let mode = match old.permissions().mode() {
            mode if is_executable(&old) == file.is_executable => mode,
            mode if file.is_executable => mode | ((mode & 0o444) >> 2),
            mode => mode & !0o111,
        };
        staged.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
    }
    staged.write_all(&encode(&file.content))?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

fn is_executable(metadata: &Metadata) -> bool {
    cfg_select! {
        unix => std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0,
        _ => { let _ = metadata; false }
    }
}

pub(crate) fn shown(path: &Path) -> String {
    path.display().to_string()
}

pub(crate) fn unreadable(path: &Path, detail: impl ToString) -> SkillProblem {
    SkillProblem::SkillUnreadable { path: shown(path), detail: detail.to_string() }
}

pub(crate) fn unwritable(path: &Path, error: io::Error) -> SkillProblem {
    SkillProblem::SkillUnwritable { path: shown(path), detail: error.to_string() }
}
