//! Opening a data folder: checks first, then a backup, then migrations.

use std::{
    cell::OnceCell,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use plenum_platform::{files, presence::Presence, signal::Signal};
use plenum_protocol::Problem;
use rusqlite::{Connection as Database, backup::Backup, config::DbConfig};
use rusqlite_migration::{M, Migrations};
use uuid::Uuid;

use crate::{
    Failure, Outcome, Store, changes,
    reading::{self, MAKESHIFT_READERS, Reader},
};

pub const DATABASE_FILE: &str = "plenum.db";

/// A file's format version is the number of these that it has been through. Released ones never change.
const MIGRATIONS: &[&str] = &[
    concat!(
        include_str!("migrations/01_first.sql"),
        include_str!("migrations/01_files.sql"),
        include_str!("migrations/01_search.sql"),
        include_str!("migrations/01_usage.sql"),
        include_str!("migrations/01_votes.sql"),
        include_str!("migrations/01_mesh.sql"),
        include_str!("migrations/01_evaluations.sql"),
        include_str!("migrations/01_inbox.sql"),
        include_str!("migrations/01_workflow_library.sql"),
        include_str!("migrations/01_workflow_runs.sql"),
        include_str!("migrations/01_skills.sql"),
    ),
    concat!(
        include_str!("migrations/02_assistants.sql"),
        include_str!("migrations/02_keys.sql"),
        include_str!("migrations/02_calls.sql"),
        include_str!("migrations/02_memory.sql"),
        include_str!("migrations/02_safety.sql"),
        include_str!("migrations/02_hosted.sql"),
        include_str!("migrations/02_gate.sql"),
        include_str!("migrations/02_channels.sql"),
        include_str!("migrations/02_tasks.sql"),
        include_str!("migrations/02_merges.sql"),
        include_str!("migrations/02_trackers.sql"),
        include_str!("migrations/02_cluster.sql"),
    ),
];

pub const FORMAT: u32 = MIGRATIONS.len() as u32;

/// Held while a process opens the folder or restores into it.
pub const LOCK_FILE: &str = "open.lock";

/// The smallest page. SQLite takes an empty file for a new one, and deletes its log.
const MIN_DATABASE_BYTES: u64 = 512;

/// How long a write waits for another process's.
pub const BUSY_LIMIT: Duration = Duration::from_secs(5);

/// Checking reads every page, so a larger file is checked only before a migration and as it is read.
const CHECK_AT_OPEN_BYTES: u64 = 1 << 20;

/// An older store that cannot be migrated in its folder is read from a copy in memory, up to this size.
const MAX_COPY_BYTES: u64 = 256 << 20;

/// Why a store is only read.
pub struct ReadOnly {
    pub problem: Problem,
    /// The store's `database` is a migrated copy. Otherwise it is empty, and each read opens the file anew.
    pub is_copied: bool,
}

impl Store {
    /// Makes the folder and the file if they are missing. A store that cannot be written is opened for reading.
    pub fn open(folder: &Path) -> Result<Self, Problem> {
        Self::open_with(folder, MIGRATIONS)
    }

    fn open_with(folder: &Path, migrations: &[&str]) -> Result<Self, Problem> {
        let folder = prepare_folder(folder).map_err(|error| unusable(folder, error))?;
        let (path, process) = (folder.join(DATABASE_FILE), Uuid::now_v7().to_string());
        let (database, presence, read_only) = match open_to_write(&folder, migrations, &process) {
            Ok((database, presence)) => (database, presence, None),
            Err(problem @ (Problem::FolderUnusable { .. } | Problem::StorageFailed { .. })) if path.is_file() => {
                let copy = open_to_read(&path, migrations).map_err(|failure| match failure {
                    Failure::Refused(plainer) => plainer,
                    _ => problem.clone(),
                })?;
                let read_only = ReadOnly { problem: only_read(&folder, problem), is_copied: copy.is_some() };
                let database = copy.map_or_else(Database::open_in_memory, Ok);
                let database = database.map_err(|error| Failure::from(error).into_problem(&path))?;
                (database, Presence::unannounced(&folder.join("processes")), Some(read_only))
            }
            Err(problem) => return Err(problem),
        };
        let mut store = Self {
            seen_change: 0,
            database,
            format: migrations.len() as u32,
            presence,
            process,
            signal: Signal::at(&folder.join("signal")),
            held: Default::default(),
            off_limits: OnceCell::new(),
            read_only,
            folder,
        };
        store.seen_change = store.read(changes::latest)?;
        Ok(store)
    }

    /// Why nothing could be written since the store was opened.
    pub fn read_only_cause(&self) -> Option<&Problem> {
        self.read_only.as_ref().map(|read_only| &read_only.problem)
    }

    /// If the store is only read, tries again to open it for writing.
    pub(crate) fn become_writable(&mut self) -> Result<(), Problem> {
        let Some(ReadOnly { problem, .. }) = &self.read_only else { return Ok(()) };
        let _alone = MAKESHIFT_READERS.try_write().map_err(|_| problem.clone())?;
        let opened = open_to_write(&self.folder, MIGRATIONS, &self.process);
        (self.database, self.presence) = opened.map_err(|problem| only_read(&self.folder, problem))?;
        self.read_only = None;
        Ok(())
    }
}

fn unusable(folder: &Path, error: io::Error) -> Problem {
    Problem::FolderUnusable { path: folder.display().to_string(), detail: error.to_string() }
}

fn only_read(folder: &Path, problem: Problem) -> Problem {
    let (Problem::FolderUnusable { detail, .. } | Problem::StorageFailed { detail, .. }) = problem else {
        return problem;
    };
    let detail = reading::obstacle(folder).map_or(detail, |error| error.kind().to_string());
    Problem::ReadOnlyData { path: folder.display().to_string(), detail }
}

fn open_to_write(folder: &Path, migrations: &[&str], process: &str) -> Result<(Database, Presence), Problem> {
    let (path, unusable) = (folder.join(DATABASE_FILE), |error| unusable(folder, error));
    // One process at a time, so that only one of many creates, backs up or migrates.
    let _turn = files::lock(&folder.join(LOCK_FILE)).map_err(unusable)?;
    // SQLite would make it readable by all. One that exists is not opened: closing it drops SQLite's locks.
    let bytes = files::if_present(fs::metadata(&path)).map_err(unusable)?.map(|metadata| metadata.len());
    if bytes.is_none() {
        files::open_private(&path).map_err(unusable)?;
    } else if bytes < Some(MIN_DATABASE_BYTES) && folder.join("processes").exists() {
        // That folder is made after the first migration, so this is no first start that was cut short.
        return Err(Problem::DamagedData {
            path: path.display().to_string(),
            detail: "it has lost its content".into(),
        });
    }
    mend_permissions(&path);
    let database = open_database(&path, migrations).or_else(|failure| {
        // An empty file that is left here would pass for a damaged one.
        let removed = bytes.map_or_else(|| files::remove_if_present(&path), |_| Ok(()));
        removed.map_err(unusable).and(Err(failure.into_problem(&path)))
    })?;
    Ok((database, Presence::announce(&folder.join("processes"), process).map_err(unusable)?))
}

/// Checks that the file can be read. If it is of an older format, returns a migrated copy.
fn open_to_read(path: &Path, migrations: &[&str]) -> Outcome<Option<Database>> {
    if fs::metadata(path)?.len() < MIN_DATABASE_BYTES {
        return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
    }
    migrated_copy(&Reader::open(path)?, path, migrations)
}

/// A reader that finds every table, even in an older file that could not be migrated.
pub fn read_as_current(path: &Path) -> Outcome<Reader> {
    let mut reader = Reader::open(path)?;
    if let Some(copy) = migrated_copy(&reader, path, MIGRATIONS)? {
        reader.database = copy;
    }
    Ok(reader)
}

/// `None` if the file needs no migration.
fn migrated_copy(reader: &Reader, path: &Path, migrations: &[&str]) -> Outcome<Option<Database>> {
    let (bytes, supported) = (fs::metadata(path)?.len(), migrations.len() as u32);
    match check_format(&reader.database, path, supported)? {
        found if found == supported => Ok(None),
        1.. if bytes <= MAX_COPY_BYTES => {
            let mut copy = Database::open_in_memory()?;
            Backup::new(&reader.database, &mut copy)?.step(-1)?;
            let migrated = migrate(&mut copy, migrations);
            reader.vouch_for(migrated).map(|()| Some(copy))
        }
        _ => Err(io::Error::from(io::ErrorKind::Unsupported).into()),
    }
}

/// Returns the folder's one true path, which names its keyring entries.
fn prepare_folder(folder: &Path) -> io::Result<PathBuf> {
    files::create_private_folder(folder)?;
    folder.canonicalize()
}

/// SQLite gives its other files the database's permissions. Those that it made while that was read-only stay so.
fn mend_permissions(path: &Path) {
    for other in ["db-shm", "db-wal"].map(|ending| path.with_extension(ending)) {
        if fs::metadata(&other).is_ok_and(|facts| facts.permissions().readonly()) {
            // If this fails, so will the first write, which says why.
            fs::metadata(path).and_then(|facts| fs::set_permissions(other, facts.permissions())).ok();
        }
    }
}

fn open_database(path: &Path, migrations: &[&str]) -> Outcome<Database> {
    let mut database = Database::open(path)?;
    // Until the file is known to be good, not even closing may write to it.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    database.busy_timeout(BUSY_LIMIT)?;
    let supported = migrations.len() as u32;
    let found = check_format(&database, path, supported)?;
    if found < supported || fs::metadata(path)?.len() <= CHECK_AT_OPEN_BYTES {
        check_soundness(&database, path, found)?;
    }
    crate::blanking::blank_gaps(&database)?;
    let backup = (1..supported).contains(&found).then(|| back_up(&database, path, found)).transpose()?;
    let migrated = migrate(&mut database, migrations);
    if let Some(backup) = backup.filter(|_| migrated.is_err() && check_format(&database, path, found).is_ok()) {
        // Nothing was changed, and every try would leave another copy on a disk that may be full already.
        fs::remove_file(backup).ok();
    }
    migrated?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    database.set_prepared_statement_cache_capacity(128);
    Ok(database)
}

fn migrate(database: &mut Database, migrations: &[&str]) -> Outcome<()> {
    database.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;
         PRAGMA journal_size_limit = 8388608; PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF;",
    )?;
    // With foreign keys on, a migration that rebuilds a table would delete all that refers to it.
    let steps = Migrations::new(migrations.iter().map(|sql| M::up(sql).foreign_key_check()).collect());
    steps.to_latest(database).map_err(|error| match error {
        // Its own words hold all of the migration's SQL.
        rusqlite_migration::Error::RusqliteError { err, .. } => Failure::Sql(err),
        error => io::Error::other(error).into(),
    })?;
    Ok(database.pragma_update(None, "foreign_keys", true)?)
}

/// Reads every page of the folder's store, and returns its format version.
pub fn examine(folder: &Path) -> Result<u32, Problem> {
    let path = folder.join(DATABASE_FILE);
    let checked = Reader::open(&path).and_then(|reader| {
        let format = check_format(&reader.database, &path, FORMAT)?;
        reader.vouch_for(check_soundness(&reader.database, &path, format)).map(|()| format)
    });
    checked.map_err(|failure| failure.into_problem(&path))
}

/// Returns the file's format version, unless it is newer than `supported`.
pub fn check_format(database: &Database, path: &Path, supported: u32) -> Outcome<u32> {
    let found = database.prepare_cached("PRAGMA user_version")?.query_one([], |row| row.get(0))?;
    if found > supported {
        return Err(Problem::NewerData { path: path.display().to_string(), found, supported }.into());
    }
    Ok(found)
}

pub fn check_soundness(database: &Database, path: &Path, format: u32) -> Outcome<()> {
    // Table by table, since a check of the whole file would also build the search index anew to compare it.
    let sql = "SELECT quick_check FROM sqlite_schema, pragma_quick_check(name)
               WHERE type = 'table' AND rootpage > 0 AND quick_check != 'ok' LIMIT 1";
    let verdict: Option<String> = crate::sql::rows(database, sql, [], |row| row.get(0))?.pop();
    let detail = if let Some(verdict) = &verdict {
        verdict.lines().last().unwrap_or_default()
    } else if format == 0 && crate::sql::exists(database, "SELECT 1 FROM sqlite_schema", [])? {
        "it is not a Plenum database"
    } else {
        return Ok(());
    };
    Err(Problem::DamagedData { path: path.display().to_string(), detail: detail.to_owned() }.into())
}

/// The copy gets its name only once it is whole.
fn back_up(database: &Database, path: &Path, format: u32) -> Outcome<PathBuf> {
    let partial = path.with_file_name("backup.partial");
    files::remove_if_present(&partial)?;
    files::open_private(&partial)?;
    let copied = database.backup(rusqlite::MAIN_DB, &partial, None::<fn(rusqlite::backup::Progress)>);
    copied.inspect_err(|_| drop(fs::remove_file(&partial)))?;
    let name = format!("backup-format-{format}-{}.db", Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let backup = path.with_file_name(name);
    Ok(fs::rename(partial, &backup).map(|()| backup)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Section;

    fn with_a_preference() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        Store::open(folder.path()).unwrap().set(Section::Preferences, "theme", Some(&"dark")).unwrap();
        folder
    }

    fn format_and_theme(path: &Path) -> (u32, String) {
        let sql = "SELECT user_version, value FROM pragma_user_version, settings";
        Database::open(path).unwrap().query_one(sql, [], |row| row.try_into()).unwrap()
    }

    #[test]
    fn a_migration_backs_up_first() {
        let folder = with_a_preference();
        drop(Store::open_with(folder.path(), &[MIGRATIONS, &["UPDATE settings SET value = '1'"]].concat()).unwrap());

        let files = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let backups: Vec<_> = files.filter(|path| path.to_string_lossy().contains("backup")).collect();
        let format = MIGRATIONS.len() as u32;
        assert_eq!(backups.len(), 1, "{backups:?}");
        assert_eq!(format_and_theme(&backups[0]), (format, "\"dark\"".into()));
        assert_eq!(format_and_theme(&folder.path().join(DATABASE_FILE)), (format + 1, "1".into()));
    }

    #[test]
    fn a_migration_that_fails_changes_nothing() {
        let folder = with_a_preference();
        let migrations = [MIGRATIONS, &["DELETE FROM settings; DROP TABLE missing"]].concat();
        assert!(matches!(Store::open_with(folder.path(), &migrations), Err(Problem::StorageFailed { .. })));
        assert_eq!(format_and_theme(&folder.path().join(DATABASE_FILE)), (MIGRATIONS.len() as u32, "\"dark\"".into()));
    }

    #[test]
    fn an_older_process_stops_writing_once_a_newer_one_has_migrated() {
        let folder = with_a_preference();
        let mut older = Store::open(folder.path()).unwrap();
        let _newer = Store::open_with(folder.path(), &[MIGRATIONS, &["CREATE TABLE more (x)"]].concat()).unwrap();
        assert!(matches!(older.set(Section::Preferences, "theme", Some(&"light")), Err(Problem::NewerData { .. })));
    }
}
