//! Backups: an SQLite file, followed by a checksum that SQLite ignores. Making and checking one needs no [`Store`].

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use flate2::CrcReader;
use jiff::Timestamp;
use plenum_platform::{files, presence::Presence};
use plenum_protocol::{HistoryProblem, Problem};
use rusqlite::Connection as Database;
use tempfile::{NamedTempFile, TempPath};
use uuid::Uuid;

use crate::{DATABASE_FILE, Failure, Outcome, Store, open, reading::Reader, sql::exists};

/// Stands before the CRC-32 of all that precedes it.
const MARK: &[u8; 12] = b"Plenum CRC32";
const SQLITE_MARK: &[u8; 16] = b"SQLite format 3\0";
const TRAILER_BYTES: u64 = MARK.len() as u64 + 4;
const COPY_PREFIX: &str = "restoring-";
/// The database comes last, so that it never meets another one's log.
const SUFFIXES: [&str; 3] = ["-wal", "-shm", ""];

impl From<HistoryProblem> for Failure {
    fn from(problem: HistoryProblem) -> Self {
        Self::Refused(problem.into())
    }
}

/// Where a file that the user names is to be written, with links followed. It is never one of the store's own.
pub fn target(folder: &Path, path: &Path) -> Result<PathBuf, Problem> {
    let unwritable = |error: io::Error| HistoryProblem::unwritable(path, error);
    let target = match (files::if_present(path.canonicalize()).map_err(unwritable)?, path.file_name()) {
        (Some(existing), _) if existing.is_file() => existing,
        (None, Some(name)) => {
            let parent = std::path::absolute(path).and_then(|path| path.with_file_name("").canonicalize());
            parent.map_err(unwritable)?.join(name)
        }
        _ => return Err(HistoryProblem::unwritable(path, "it is not an ordinary file").into()),
    };
    refuse_own_file(folder, &target).map(|()| target)
}

fn refuse_own_file(folder: &Path, path: &Path) -> Result<(), Problem> {
    let mut own = SUFFIXES.map(|suffix| format!("{DATABASE_FILE}{suffix}")).into_iter().chain(["secrets.json".into()]);
    if own.any(|name| folder.join(name) == path) {
        return Err(HistoryProblem::OwnFile { path: path.display().to_string() }.into());
    }
    Ok(())
}

/// Copies one moment of the store in `folder`, while others go on writing. The copy gets its name once it is whole.
pub fn write(folder: &Path, path: &Path) -> Result<(), Problem> {
    let (target, source) = (target(folder, path)?, folder.join(DATABASE_FILE));
    let copy = || -> Outcome<()> {
        let partial = NamedTempFile::new_in(target.with_file_name(""))?;
        let reader = Reader::open(&source)?;
        let copied = reader.database.execute("VACUUM INTO ?", [partial.path().to_string_lossy()]);
        reader.vouch_for(copied.map_err(Into::into))?;
        let copy = Database::open(partial.path())?;
        crate::blanking::blank_gaps(&copy)?;
        copy.execute_batch(
            "PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
             DELETE FROM conversations WHERE id IN (SELECT conversation FROM hidden); DELETE FROM changes;",
        )?;
        // A store that could not be migrated may be from before there were keys.
        if open::check_format(&copy, &source, open::FORMAT)? > 1 {
            copy.execute_batch("DELETE FROM gateway_keys")?;
        }
        drop(copy);
        let trailer = trailer(partial.as_file(), &mut io::sink())?;
        partial.as_file().write_all(&trailer)?;
        partial.as_file().sync_all()?;
        partial.persist(&target).map_err(io::Error::from)?;
        Ok(())
    };
    copy().map_err(|failure| match failure.into_problem(&source) {
        Problem::StorageFailed { detail, .. } => HistoryProblem::unwritable(path, detail).into(),
        problem => problem,
    })
}

/// Copies `content` to `sink`, and returns what belongs after it.
fn trailer(content: impl Read, sink: &mut impl Write) -> io::Result<Vec<u8>> {
    let mut content = CrcReader::new(content);
    io::copy(&mut content, sink)?;
    Ok([&MARK[..], &content.crc().sum().to_be_bytes()].concat())
}

/// A copy of a backup in the data folder, found sound. Dropping it deletes the copy.
pub struct Checked(TempPath);

/// A database without a checksum, such as one kept before a migration or a restore, is taken too.
pub fn check(folder: &Path, path: &Path) -> Result<Checked, Problem> {
    let name = path.display().to_string();
    let damaged = |detail: &str| HistoryProblem::BackupDamaged { path: name.clone(), detail: detail.to_owned() };
    let unreadable = |error: io::Error| HistoryProblem::unreadable(path, error);
    let source = path.canonicalize().map_err(unreadable)?;
    refuse_own_file(folder, &source)?;
    if !source.is_file() {
        return Err(damaged("it is not an ordinary file").into());
    }
    let mut source = File::open(source).map_err(unreadable)?;
    let mut copy = || -> Outcome<Checked> {
        let (length, mut head, mut tail) = (source.metadata()?.len(), [0; SQLITE_MARK.len()], Vec::new());
        // The wrong file may be huge, and would be copied whole before SQLite saw it.
        if source.read_exact(&mut head).is_err() || head != *SQLITE_MARK {
            return Err(damaged("it is not a Plenum database").into());
        }
        source.seek(SeekFrom::Start(length.saturating_sub(TRAILER_BYTES)))?;
        source.read_to_end(&mut tail)?;
        source.rewind()?;
        let has_checksum = tail.starts_with(MARK);
        let content = (&source).take(length - if has_checksum { tail.len() as u64 } else { 0 });
        let mut copy = NamedTempFile::with_prefix_in(COPY_PREFIX, folder)?;
        let is_unchanged = trailer(content, &mut copy)? == tail;
        copy.as_file().sync_all()?;
        let copy = copy.into_temp_path();
        let database = Database::open(&copy)?;
        if open::check_format(&database, path, open::FORMAT)? == 0
            || !exists(&database, "SELECT 1 FROM sqlite_schema WHERE name = 'journal'", [])?
        {
            return Err(damaged("it is not a Plenum database").into());
        }
        let page_bytes: u32 = database.query_one("PRAGMA page_size", [], |row| row.get(0))?;
        if has_checksum && !is_unchanged {
            return Err(damaged("it does not match its checksum").into());
        } else if !has_checksum && length % u64::from(page_bytes) != 0 {
            return Err(damaged("its end is cut off or changed").into());
        }
        open::check_soundness(&database, path, open::FORMAT)?;
        drop(database);
        Ok(Checked(copy))
    };
    copy().map_err(|failure| match failure.into_problem(folder) {
        Problem::DamagedData { detail, .. } => damaged(&detail).into(),
        Problem::NewerData { .. } => HistoryProblem::FromNewerPlenum { path: name.clone() }.into(),
        problem => problem,
    })
}

/// Puts `backup` in the place of a store that cannot be opened. Returns where that was moved.
pub fn restore_unopened(folder: &Path, backup: Checked) -> Result<PathBuf, Problem> {
    let restore = || {
        let process = Uuid::now_v7().to_string();
        let _turn = sole_use(folder, &Presence::announce(&folder.join("processes"), &process)?, &process)?;
        Ok(swap(folder, backup)?)
    };
    restore().map_err(|failure: Failure| failure.into_problem(folder))
}

impl Store {
    pub fn check_sole_use(&self) -> Result<(), Problem> {
        self.explain(sole_use(&self.folder, &self.presence, &self.process).map(drop))
    }

    /// Goes on with `backup` as its file, and returns where the old one was moved. What is still held is dropped.
    pub fn restore(&mut self, backup: Checked) -> Result<PathBuf, Problem> {
        let turn = self.explain(sole_use(&self.folder, &self.presence, &self.process))?;
        let keys = self.keys_to_carry();
        // Closing the file copies its log into it, unless it is damaged.
        self.database = self.explain(Database::open_in_memory().map_err(Into::into))?;
        let swapped = swap(&self.folder, backup);
        drop(turn);
        match Self::open(&self.folder) {
            Ok(reopened) => *self = reopened,
            Err(problem) => return Err(self.off_limits.get_or_init(|| problem).clone()),
        }
        let kept_at = self.explain(swapped.map_err(Into::into))?;
        self.carry_keys(&keys).map(|()| kept_at)
    }
}

/// No process can open the folder until the returned file is dropped.
fn sole_use(folder: &Path, presence: &Presence, own_process: &str) -> Outcome<File> {
    let turn = files::lock(&folder.join(open::LOCK_FILE))?;
    for entry in fs::read_dir(folder.join("processes"))? {
        let path = entry?.path();
        let process = path.file_stem().unwrap_or_default().to_string_lossy();
        if process != own_process && presence.is_alive(&process)? {
            return Err(HistoryProblem::FolderInUse { path: folder.display().to_string() }.into());
        }
    }
    Ok(turn)
}

fn swap(folder: &Path, Checked(copy): Checked) -> io::Result<PathBuf> {
    for left in fs::read_dir(folder)?.flatten() {
        // A restore that was killed has left its copy.
        if left.file_name().to_string_lossy().starts_with(COPY_PREFIX) && copy.file_name() != Some(&left.file_name()) {
            fs::remove_file(left.path()).ok();
        }
    }
    let kept = format!("replaced-{}.db", Timestamp::now().strftime("%Y%m%d-%H%M%S-%6f"));
    match move_store(folder, DATABASE_FILE, &kept).and_then(|()| Ok(copy.persist(folder.join(DATABASE_FILE))?)) {
        Ok(()) => Ok(folder.join(kept)),
        Err(error) => move_store(folder, &kept, DATABASE_FILE).and(Err(error)),
    }
}

fn move_store(folder: &Path, from: &str, to: &str) -> io::Result<()> {
    SUFFIXES.iter().try_for_each(|suffix| {
        let [from, to] = [from, to].map(|name| folder.join(format!("{name}{suffix}")));
        // A link leaves the database in place until the copy takes it. Without one, a crash would pass for a first start.
        let is_linked = suffix.is_empty() && fs::hard_link(&from, &to).is_ok();
        if is_linked { Ok(()) } else { files::if_present(fs::rename(from, to)).map(drop) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Section;

    /// That moment is too short for a real kill to find.
    #[test]
    fn a_restore_that_ends_just_before_the_copy_takes_its_place_leaves_the_old_store() {
        let folder = tempfile::tempdir().unwrap();
        Store::open(folder.path()).unwrap().set(Section::Prompts, "brief", Some(&"old")).unwrap();
        move_store(folder.path(), DATABASE_FILE, "replaced.db").unwrap();
        assert_eq!(Store::open(folder.path()).unwrap().values::<String>(Section::Prompts).unwrap(), ["old"]);
    }
}
