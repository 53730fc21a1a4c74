//! Deleting conversations. One is hidden at once and purged in slices, so that other writes go on in between.

use std::time::{Duration, Instant};

use plenum_protocol::{ConversationId, Problem};
use rusqlite::Connection as Database;

use crate::{
    Change, Outcome, Store, conversations,
    search::erase,
    sql::{execute, exists, rows},
    votes,
};

/// About how long one transaction of a purge or an import takes.
pub const SLICE: Duration = Duration::from_millis(25);

const TO_PURGE: &str = "SELECT conversation FROM hidden WHERE reason = 'purge' AND process = ?";
/// How many messages one statement deletes.
const OVERWRITTEN_AT_ONCE: u32 = 4;
const MARKED_AT_ONCE: u32 = 128;

impl Store {
    /// In one transaction, for one that was only just made.
    pub fn delete_conversation(&mut self, id: ConversationId) -> Result<(), Problem> {
        self.write(|store, database| {
            delete_rows(database, id).and_then(|()| store.record(database, Change::Conversation(id)))
        })
    }

    /// Unless it is `undoable`, [`Self::purge_slice`] may take it from now on.
    pub fn hide_conversation(&mut self, id: ConversationId, undoable: bool) -> Result<(), Problem> {
        self.write(|store, database| {
            conversations::shown_outline(database, id)?;
            store.hide(database, id, if undoable { "undoable" } else { "purge" })?;
            votes::reconsider(database, id)?;
            store.record(database, Change::Conversation(id))
        })
    }

    pub fn undelete_conversation(&mut self, id: ConversationId) -> Result<(), Problem> {
        self.write(|store, database| {
            if execute(database, "DELETE FROM hidden WHERE conversation = ? AND reason = 'undoable'", [id.0])? == 0 {
                return Err(Problem::not_found(id).into());
            }
            votes::reconsider(database, id)?;
            store.record(database, Change::Conversation(id))
        })
    }

    pub fn end_undo(&mut self, id: ConversationId) -> Result<(), Problem> {
        let sql = "UPDATE hidden SET reason = 'purge' WHERE conversation = ? AND reason = 'undoable' AND process = ?";
        self.write(|store, database| execute(database, sql, (id.0, &store.process)).map(drop))
    }

    /// Gives up what this process has imported so far.
    pub fn abandon_import(&mut self) -> Result<(), Problem> {
        let sql = "UPDATE hidden SET reason = 'purge' WHERE reason = 'import' AND process = ?";
        self.write(|store, database| execute(database, sql, [&store.process]).map(drop))
    }

    /// Takes over what processes that died had hidden, and says whether anything is left to purge.
    pub fn adopt_hidden(&mut self) -> Result<bool, Problem> {
        let dead = self.read(|database| {
            let mut dead = Vec::new();
            for process in rows(database, "SELECT DISTINCT process FROM hidden", [], |row| row.get::<_, String>(0))? {
                if !self.presence.is_alive(&process)? {
                    dead.push(process);
                }
            }
            Ok(dead)
        })?;
        for process in &dead {
            let sql = "UPDATE hidden SET reason = 'purge', process = ? WHERE process = ?";
            self.write(|store, database| execute(database, sql, (&store.process, process)))?;
        }
        Ok(!dead.is_empty() || self.read(erase::is_sweep_due)?)
    }

    /// Overwrites some of what is to be purged, and returns whether that was all.
    /// If so, it also empties the log that held copies.
    pub fn purge_slice(&mut self) -> Result<bool, Problem> {
        let is_done = self.write(|store, database| {
            let began = Instant::now();
            let next = || {
                let sql = format!("{TO_PURGE} LIMIT 1");
                rows(database, &sql, [&store.process], |row| row.get(0).map(ConversationId)).map(|mut ids| ids.pop())
            };
            let delete = |batch: u32| {
                let sql = "DELETE FROM messages WHERE position IN
                           (SELECT position FROM messages WHERE conversation = ? ORDER BY position LIMIT ?)";
                while let Some(id) = next()?.filter(|_| began.elapsed() < SLICE) {
                    if execute(database, sql, (id.0, batch))? == 0 {
                        delete_rows(database, id)?;
                    }
                }
                Ok(())
            };
            if next()?.is_some() {
                if erase::is_sweep_due(database)? || erase::are_many(database, TO_PURGE, &store.process)? {
                    erase::marking(database, || delete(MARKED_AT_ONCE))?;
                } else {
                    delete(OVERWRITTEN_AT_ONCE)?;
                }
                return Ok(false);
            }
            while began.elapsed() < SLICE {
                if erase::sweep_step(database)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })?;
        if is_done {
            self.without_waiting(|store| {
                // Cached pages have gaps that are not blank, which would go to the log again.
                let emptied = store.database.execute_batch("PRAGMA shrink_memory; PRAGMA wal_checkpoint(TRUNCATE)");
                store.explain(emptied.map_err(Into::into))
            })?;
        }
        Ok(is_done)
    }

    pub(crate) fn hide(&self, database: &Database, id: ConversationId, reason: &str) -> Outcome<()> {
        execute(database, "INSERT INTO hidden VALUES (?, ?, ?)", (id.0, reason, &self.process)).map(drop)
    }
}

/// At once, but a long one leaves some work for [`Store::purge_slice`].
pub fn purge(database: &Database, id: ConversationId) -> Outcome<()> {
    let delete = || delete_rows(database, id);
    if erase::are_many(database, "?", id.0)? { erase::marking(database, delete) } else { delete() }
}

/// Its messages, runs, journals, terms and files go with it.
fn delete_rows(database: &Database, id: ConversationId) -> Outcome<()> {
    execute(database, "DELETE FROM conversations WHERE id = ?", [id.0]).map(drop)
}

pub fn is_hidden(database: &Database, id: ConversationId) -> Outcome<bool> {
    exists(database, "SELECT 1 FROM hidden WHERE conversation = ?", [id.0])
}
