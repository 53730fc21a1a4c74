//! Plenum's SQLite file and its secrets.
//!
//! - Only this crate speaks SQL, and no secret enters the database.
//! - Every write is one transaction, which also records what changed. Other processes are signalled after it.
//! - What cannot be asked for again (answers, prompts, drafts) is held until it is written, and reads include it.
//!   Any other write either happens or fails at once.
//! - A file that is newer or damaged is never written to. One that cannot be written is still read.

mod advice;
mod artifacts;
mod assistants;
pub mod audit;
pub mod backup;
mod blanking;
mod branch;
mod changes;
mod channels;
mod cluster;
mod connections;
mod conversations;
mod copies;
mod evaluations;
mod file_edits;
mod files;
mod gate;
mod gateway_calls;
mod held;
mod history;
mod hosted;
mod import;
mod inbox;
mod journal;
mod keys;
mod memories;
mod merges;
mod mesh;
mod messages;
mod open;
mod reading;
mod runs;
mod search;
mod settings;
mod skills;
mod sql;
mod tags;
mod tasks;
mod tracked_issues;
mod usage;
mod vault;
pub mod votes;
mod workflow_library;
mod workflow_runs;

use std::{cell::OnceCell, path::PathBuf};

use plenum_platform::{presence::Presence, signal::Signal};
use plenum_protocol::Problem;
use rusqlite::{Connection as Database, ErrorCode, Transaction, TransactionBehavior, config::DbConfig};

pub use assistants::{GrantHolder, NoteShelf};
pub use changes::Change;
pub use channels::{PostedQuestion, StoredChannel};
pub use connections::StoredConnection;
pub use hosted::Record;
pub use inbox::StoredItem;
pub use mesh::Checks;
pub use open::{DATABASE_FILE, examine};
use reading::Reader;
pub use settings::Section;
pub use skills::InstalledSkill;
pub use tasks::{StoredTask, TaskProgress};
pub use tracked_issues::TrackedIssue;
pub use usage::Booking;
pub use vault::{SecretsPlace, Vault};
pub use workflow_library::{Edit, StoredTrigger};
pub use workflow_runs::StoredRun;

/// One process's access to a data folder.
pub struct Store {
    database: Database,
    folder: PathBuf,
    /// The format that this process writes.
    format: u32,
    /// The name under which this process owns its runs.
    process: String,
    presence: Presence,
    signal: Signal,
    /// The position of the latest change that this process knows of.
    seen_change: i64,
    held: held::Held,
    /// Set once the file turns out damaged or newer, after which nothing is written.
    off_limits: OnceCell<Problem>,
    read_only: Option<open::ReadOnly>,
}

/// What goes wrong inside a transaction, before it is put into words.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Refused(#[from] Problem),
}

type Outcome<T> = Result<T, Failure>;

impl Failure {
    /// A stored value cannot be read, though SQLite finds the file sound.
    fn is_bad_value(&self) -> bool {
        matches!(self, Self::Sql(rusqlite::Error::FromSqlConversionFailure(..)))
    }

    fn into_problem(self, path: &std::path::Path) -> Problem {
        let (path, detail) = (path.display().to_string(), self.to_string());
        match self {
            Self::Refused(problem) => problem,
            Self::Sql(error)
                if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) =>
            {
                Problem::DamagedData { path, detail }
            }
            _ if self.is_bad_value() => Problem::DamagedData { path, detail },
            Self::Sql(_) | Self::Io(_) => Problem::StorageFailed { path, detail },
        }
    }
}

impl Store {
    pub fn folder(&self) -> &std::path::Path {
        &self.folder
    }

    fn path(&self) -> PathBuf {
        self.folder.join(DATABASE_FILE)
    }

    /// Runs `query` on one snapshot.
    fn read<T>(&self, query: impl FnOnce(&Database) -> Outcome<T>) -> Result<T, Problem> {
        self.explain(self.transact(TransactionBehavior::Deferred, query))
    }

    /// Runs `change` after all that is held, so that writes keep their order.
    fn write<T>(&mut self, change: impl FnOnce(&Self, &Database) -> Outcome<T>) -> Result<T, Problem> {
        if let Some(problem) = self.off_limits.get() {
            return Err(problem.clone());
        }
        self.become_writable()?;
        let value = self.explain(self.transact(TransactionBehavior::Immediate, |database| {
            // A newer Plenum may have migrated the file since it was opened.
            open::check_format(database, &self.path(), self.format)?;
            self.write_held(database)?;
            change(self, database)
        }))?;
        self.held = held::Held::default();
        // The data is safe either way, and the next signal that gets through covers this one.
        self.signal.raise().ok();
        Ok(value)
    }

    /// Like [`Self::write`], but if it `outlasts_power` it waits for the disk.
    fn write_synced<T>(
        &mut self,
        outlasts_power: bool,
        change: impl FnOnce(&Self, &Database) -> Outcome<T>,
    ) -> Result<T, Problem> {
        let sync = |store: &Self, level: &str| match outlasts_power {
            true => store.explain(store.database.pragma_update(None, "synchronous", level).map_err(Into::into)),
            false => Ok(()),
        };
        self.become_writable()?;
        sync(self, "FULL")?;
        let written = self.write(change);
        // If this fails, later writes are only slower.
        sync(self, "NORMAL").ok();
        written
    }

    fn explain<T>(&self, outcome: Outcome<T>) -> Result<T, Problem> {
        outcome.map_err(|failure| self.problem_of(failure))
    }

    fn problem_of(&self, failure: Failure) -> Problem {
        match (failure.is_bad_value(), failure.into_problem(&self.path())) {
            (false, problem @ (Problem::DamagedData { .. } | Problem::NewerData { .. })) => {
                // Closing would copy the log into the file. If this fails too, the first problem is the one to tell.
                self.database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).ok();
                self.off_limits.get_or_init(|| problem).clone()
            }
            (_, problem) => problem,
        }
    }

    fn transact<T>(&self, behavior: TransactionBehavior, work: impl FnOnce(&Database) -> Outcome<T>) -> Outcome<T> {
        let reader = self.reader()?;
        let database = reader.as_ref().map_or(&self.database, |reader| &reader.database);
        let transaction = Transaction::new_unchecked(database, behavior)?;
        let value = work(&transaction);
        reader.as_deref().map_or(Ok(()), Reader::check_unchanged)?;
        let value = value?;
        transaction.commit()?;
        Ok(value)
    }

    /// Without locks, a connection that lasted would not notice what other processes write.
    fn reader(&self) -> Outcome<Option<Box<Reader>>> {
        let is_needed = self.read_only.as_ref().is_some_and(|read_only| !read_only.is_copied);
        is_needed.then(|| Reader::open(&self.path()).map(Box::new)).transpose()
    }
}
