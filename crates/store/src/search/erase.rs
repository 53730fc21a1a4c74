//! Taking texts out of the index for good.
//!
//! FTS5 overwrites a text's terms in place, at some milliseconds a text. Many texts are only marked as deleted instead,
//! and then swept out by rewriting the index in slices. `search_sweep` has a row until that is done.

use rusqlite::Connection as Database;

use crate::{
    Outcome,
    sql::{execute, exists, rows},
};

/// Rewriting the index for this many texts costs about as much as overwriting one.
const SWEPT_PER_OVERWRITTEN: i64 = 1000;
const MIN_MARKED_TEXTS: i64 = 100;
/// An index of no more texts is built anew in one step.
const MAX_REBUILT_TEXTS: i64 = 2000;
const STEP_PAGES: i64 = 256;
/// The marks spell out their terms, and FTS5 drops them for sure only in a merge that spans its levels.
/// The first pass leaves one segment on a high level, so the second always does.
const PASSES: i64 = 2;

pub fn is_sweep_due(database: &Database) -> Outcome<bool> {
    exists(database, "SELECT 1 FROM search_sweep", [])
}

/// Whether the messages of the conversations that `conversations`, a query, gives are better marked than overwritten.
pub fn are_many(database: &Database, conversations: &str, parameter: impl rusqlite::ToSql) -> Outcome<bool> {
    let sql = format!(
        "SELECT 1 FROM messages WHERE conversation IN ({conversations}) LIMIT 1
         OFFSET max({MIN_MARKED_TEXTS}, (SELECT coalesce(max(position), 0) FROM messages) / {SWEPT_PER_OVERWRITTEN})"
    );
    exists(database, &sql, [parameter])
}

/// What `delete` takes out of the index is only marked, and a sweep is due.
pub fn marking<T>(database: &Database, delete: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    execute(database, "REPLACE INTO search_sweep VALUES (1, ?, FALSE)", [PASSES])?;
    command(database, "secure-delete", 0)?;
    let outcome = delete()?;
    command(database, "secure-delete", 1).map(|()| outcome)
}

/// Does a little of the sweep. Returns whether none is due.
pub fn sweep_step(database: &Database) -> Outcome<bool> {
    let state = rows(database, "SELECT passes_left, is_merging FROM search_sweep", [], |row| row.try_into())?.pop();
    let Some::<(i64, bool)>((passes_left, is_merging)) = state else { return Ok(true) };
    if is_merging {
        let before = database.total_changes();
        command(database, "merge", STEP_PAGES)?;
        // The command itself counts as one change.
        if database.total_changes() - before < 2 {
            execute(database, "UPDATE search_sweep SET passes_left = passes_left - 1, is_merging = FALSE", [])?;
        }
    } else if passes_left == 0 {
        execute(database, "DELETE FROM search_sweep", [])?;
    } else if exists(database, "SELECT 1 FROM messages LIMIT 1 OFFSET ?", [MAX_REBUILT_TEXTS])? {
        // The row makes a segment on the lowest level, and a negative merge takes in all levels.
        database.execute_batch(
            "INSERT INTO search (search, rank) VALUES ('automerge', 0);
             INSERT INTO search (rowid, terms) VALUES (-1, 'a');
             INSERT INTO search (search, rank) VALUES ('merge', -1);
             INSERT INTO search (search, rank) VALUES ('automerge', 4);
             DELETE FROM search WHERE rowid = -1;
             UPDATE search_sweep SET is_merging = TRUE;",
        )?;
    } else {
        database.execute_batch("INSERT INTO search (search) VALUES ('rebuild'); DELETE FROM search_sweep;")?;
    }
    Ok(false)
}

fn command(database: &Database, name: &str, value: i64) -> Outcome<()> {
    execute(database, "INSERT INTO search (search, rank) VALUES (?, ?)", (name, value)).map(drop)
}
