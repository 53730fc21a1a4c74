//! Putting a save's files in place, so that a crash between two of them leaves no mix of old and new.
//!
//! A [`Note`] says what is under way. It lies in Plenum's own folder: one among the skill's files could come with a
//! cloned repository, and have anything replaced.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use plenum_protocol::{Skill, SkillProblem, SkillStamp};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::{
    files::{TEMPORARY, is_clutter},
    folder::{self, unwritable},
};

/// A file, the staged one that takes its place or else `None` to remove it, and when the old one was last changed.
pub(crate) type Step = (PathBuf, Option<PathBuf>, Option<SystemTime>);

pub(crate) fn step(place: PathBuf, staged: Option<&Path>) -> Step {
    let changed_at = changed_at(&place);
    (place, staged.map(Path::to_owned), changed_at)
}

fn changed_at(place: &Path) -> Option<SystemTime> {
    fs::metadata(place).and_then(|facts| facts.modified()).ok()
}

pub(crate) fn take(folder: &Path, (place, staged, _): &Step) -> Result<(), SkillProblem> {
    if let Some(staged) = staged {
        return fs::rename(staged, place).map_err(|error| unwritable(place, error));
    }
    fs::remove_file(place).map_err(|error| unwritable(place, error))?;
    // Only folders that are now empty go.
    place.ancestors().skip(1).take_while(|part| *part != folder).try_for_each(fs::remove_dir).ok();
    Ok(())
}

/// For one writer at a time, which begins with [`Self::finish`].
pub struct Note(PathBuf);

impl Note {
    pub fn of(data_folder: &Path) -> Self {
        Self(data_folder.join("skill-save.json"))
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    /// As [`folder::save`].
    pub fn save(&self, folder: &Path, skill: &Skill, base: &SkillStamp) -> Result<SkillStamp, SkillProblem> {
        self.during(folder, || folder::save_noting(folder, skill, Some(base), |steps| self.write(folder, steps)))
    }

    /// As [`folder::create`].
    pub fn create(&self, folder: &Path, skill: &Skill) -> Result<SkillStamp, SkillProblem> {
        self.during(folder.parent().unwrap_or(folder), || folder::create(folder, skill))
    }

    /// Completes a save whose files were all staged, and clears away one that had not come so far.
    /// A file that somebody has changed since stays.
    pub fn finish(&self) {
        let Ok(bytes) = fs::read(&self.0) else { return };
        if let Ok((folder, steps)) = serde_json::from_slice::<(PathBuf, Vec<Step>)>(&bytes) {
            let is_untouched = |(place, _, then): &&Step| changed_at(place).is_none_or(|now| Some(now) == *then);
            // Those that were taken already fail.
            steps.iter().filter(is_untouched).for_each(|step| drop(take(&folder, step)));
            sweep(&folder);
        }
        fs::remove_file(&self.0).ok();
    }

    fn during<T>(&self, folder: &Path, work: impl FnOnce() -> Result<T, SkillProblem>) -> Result<T, SkillProblem> {
        let done = self.write(folder, &[]).and_then(|()| work());
        fs::remove_file(&self.0).ok();
        done
    }

    fn write(&self, folder: &Path, steps: &[Step]) -> Result<(), SkillProblem> {
        let writing = || -> io::Result<_> {
            let mut file = NamedTempFile::new_in(self.0.with_file_name(""))?;
            file.write_all(&serde_json::to_vec(&(folder, steps))?)?;
            file.as_file().sync_all()?;
            Ok(file.persist(&self.0)?)
        };
        writing().map(drop).map_err(|error| unwritable(&self.0, error))
    }
}

fn sweep(folder: &Path) {
    let is_staged = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().starts_with(TEMPORARY);
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    let walk = walk.filter_entry(|entry| is_staged(entry) || !is_clutter(&entry.file_name().to_string_lossy()));
    for entry in Vec::from_iter(walk.flatten().filter(is_staged)) {
        fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path())).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_that_was_cut_short_is_finished_but_spares_a_later_edit() {
        let root = tempfile::tempdir().unwrap();
        let (note, folder) = (Note::of(root.path()), root.path().join("logs"));
        fs::create_dir(&folder).unwrap();
        let replace = |name: &str| {
            let staged = folder.join(format!("{TEMPORARY}{name}"));
            fs::write(folder.join(name), "old").and_then(|()| fs::write(&staged, "new")).unwrap();
            step(folder.join(name), Some(&staged))
        };
        fs::write(folder.join("gone"), "old").unwrap();
        let steps = [replace("a"), replace("b"), replace("edited"), step(folder.join("gone"), None)];
        note.write(&folder, &steps).and_then(|()| take(&folder, &steps[0])).unwrap();
        let mut edited = fs::File::create(folder.join("edited")).unwrap();
        edited.write_all(b"mine").and_then(|()| edited.set_modified(SystemTime::UNIX_EPOCH)).unwrap();

        note.finish();
        let texts = ["a", "b", "edited"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
        assert_eq!(texts, ["new", "new", "mine"]);
        assert_eq!((fs::read_dir(&folder).unwrap().count(), note.exists()), (3, false));
    }
}
