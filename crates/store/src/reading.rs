//! Reading a store without writing to its folder, which may be read-only or on a full disk.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{PoisonError, RwLock, RwLockReadGuard},
    time::SystemTime,
};

use rusqlite::{Connection as Database, OpenFlags, config::DbConfig};

use crate::{Outcome, open::BUSY_LIMIT};

/// Held by each reader that does without SQLite's shared memory. A writer that opened beside one in the same process
/// would inherit its read-only view of that, or lose its locks when the reader closes.
pub static MAKESHIFT_READERS: RwLock<()> = RwLock::new(());

/// The ways to open a file, the safest first.
const SHARED: &str = "mode=ro";
/// The log's index is built in memory, since its file has no room to grow.
const OWN_INDEX: &str = "readonly_shm=1";
/// SQLite reads a log without an index file only where it takes itself to be alone.
const UNLOCKED: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };
/// There is no log, and none can be made.
const WITHOUT_LOG: &str = "immutable=1";

/// A way into a store of its own, for one read. It may be on another thread.
pub struct Reader {
    pub database: Database,
    /// The file and its last change, where no lock keeps writers from the pages that are read.
    unguarded: Option<(PathBuf, SystemTime)>,
    _turn: Option<RwLockReadGuard<'static, ()>>,
}

impl Reader {
    pub fn open(path: &Path) -> Outcome<Self> {
        let failure = match connect(path, SHARED) {
            Ok(database) => return Ok(Self { database, unguarded: None, _turn: None }),
            Err(failure) => failure,
        };
        // Only a store that is closed to writing is read in the other ways.
        if obstacle(&path.with_file_name("")).is_none() {
            return Err(failure.into());
        }
        let _turn = Some(MAKESHIFT_READERS.read().unwrap_or_else(PoisonError::into_inner));
        if let Ok(database) = connect(path, OWN_INDEX) {
            return Ok(Self { database, unguarded: None, _turn });
        }
        let unguarded = Some((path.to_owned(), fs::metadata(path)?.modified()?));
        let has_log = fs::metadata(path.with_extension("db-wal")).is_ok_and(|log| log.len() > 0);
        Ok(Self { database: connect(path, if has_log { UNLOCKED } else { WITHOUT_LOG })?, unguarded, _turn })
    }

    /// Passes on what was read, unless it may be a mixture of two moments.
    pub fn vouch_for<T>(&self, read: Outcome<T>) -> Outcome<T> {
        self.check_unchanged()?;
        read
    }

    pub fn check_unchanged(&self) -> io::Result<()> {
        match &self.unguarded {
            Some((path, changed_at)) if fs::metadata(path)?.modified()? != *changed_at => {
                Err(io::Error::other("another process wrote to it meanwhile"))
            }
            _ => Ok(()),
        }
    }
}

fn connect(path: &Path, way: &str) -> rusqlite::Result<Database> {
    let escaped = String::from_iter(path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    let database = Database::open_with_flags(format!("file:{escaped}?{way}"), flags)?;
    database.busy_timeout(BUSY_LIMIT)?;
    if way == UNLOCKED {
        // Taking itself to be alone, it would try to clear the log away.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        database.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    }
    // SQLite opens the log only for the first read.
    database.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA user_version")?;
    Ok(database)
}

/// Why the folder takes no new data, in the system's words. SQLite has only “disk I/O error” for a full disk.
pub fn obstacle(folder: &Path) -> Option<io::Error> {
    /// Twice what the log's index needs.
    const PROBE_BYTES: usize = 64 << 10;
    tempfile::tempfile_in(folder).and_then(|mut probe| io::Write::write_all(&mut probe, &vec![1; PROBE_BYTES])).err()
}
