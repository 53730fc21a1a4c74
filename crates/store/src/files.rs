//! The bytes of attachments. Triggers purge them with the last message that refers to them.

use jiff::{SignedDuration, Timestamp};
use plenum_protocol::{Problem, hexadecimal};
use ring::digest::{SHA256, digest};
use rusqlite::Connection as Database;

use crate::{
    Outcome, Store,
    sql::{Time, execute, exists, rows},
};

/// How long a file that was attached waits to be sent, unless a draft names it.
const GRACE: SignedDuration = SignedDuration::from_hours(24);

pub fn hash(bytes: &[u8]) -> String {
    hexadecimal(digest(&SHA256, bytes))
}

/// Returns its hash. The messages that refer to it may be added before or after.
pub fn put(database: &Database, bytes: &[u8]) -> Outcome<String> {
    let hash = hash(bytes);
    execute(database, "INSERT OR IGNORE INTO blobs VALUES (?, ?)", (&hash, bytes))?;
    if !exists(database, "SELECT 1 FROM blob_uses WHERE hash = ?", [&hash])? {
        loosen(database, &hash)?;
    }
    Ok(hash)
}

fn loosen(database: &Database, hash: &str) -> Outcome<usize> {
    execute(database, "REPLACE INTO loose_blobs VALUES (?, ?)", (hash, Time(Timestamp::now())))
}

impl Store {
    pub fn blob(&self, hash: &str) -> Result<Option<Vec<u8>>, Problem> {
        let sql = "SELECT bytes FROM blobs WHERE hash = ?";
        Ok(self.read(|database| rows(database, sql, [hash], |row| row.get(0)))?.pop())
    }

    pub fn has_blob(&self, hash: &str) -> Result<bool, Problem> {
        self.read(|database| exists(database, "SELECT 1 FROM blobs WHERE hash = ?", [hash]))
    }

    /// Keeps it for a prompt to come, even if the conversations that hold it already are deleted first.
    pub fn attach_blob(&mut self, bytes: &[u8]) -> Result<String, Problem> {
        self.write(|_, database| {
            let hash = put(database, bytes)?;
            loosen(database, &hash)?;
            Ok(hash)
        })
    }

    /// Purges those that no message or draft names and that were attached over a day ago.
    pub fn sweep_blobs(&mut self) -> Result<(), Problem> {
        let overdue = "SELECT hash FROM unwanted_blobs WHERE attached_at < ?";
        let before = Timestamp::now() - GRACE;
        if self.read(|database| exists(database, overdue, [Time(before)]))? {
            let sql = format!("DELETE FROM blobs WHERE hash IN ({overdue})");
            self.write(|_, database| execute(database, &sql, [Time(before)]))?;
        }
        Ok(())
    }
}
