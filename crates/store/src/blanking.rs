//! Keeps old bytes out of the unused middle of a page.
//!
//! `secure_delete` overwrites a row where it lies. But when SQLite rearranges a page, it leaves earlier copies of the rows
//! between the page's directory and its content, and those outlive the deletion. So that gap is written as zeros.

#![allow(unsafe_code, reason = "SQLite lets a file's writes be seen only through its table of functions")]

use std::{
    ffi::{c_int, c_void},
    ops::Range,
    ptr, slice,
    sync::OnceLock,
};

use rusqlite::{
    Connection as Database,
    ffi::{self, sqlite3_file, sqlite3_io_methods},
};

/// A page that is in no tree begins with the number of another. In a file of no more pages, that never looks like a kind.
const MAX_PAGES: i64 = (2 << 24) - 1;
const PAGE_BYTES: usize = 4096;

/// The system's functions, and the same with [`write`].
static METHODS: OnceLock<[sqlite3_io_methods; 2]> = OnceLock::new();

/// From now on, for what this connection writes to the database's own file, which can then grow to 137 GB.
pub fn blank_gaps(database: &Database) -> rusqlite::Result<()> {
    let limit: i64 = database.pragma_update_and_check(None, "max_page_count", MAX_PAGES, |row| row.get(0))?;
    if limit == MAX_PAGES {
        replace_write(database);
    }
    Ok(())
}

fn replace_write(database: &Database) {
    let mut file: *mut sqlite3_file = ptr::null_mut();
    // SAFETY: the file lives as long as the connection, which no other thread uses now. Its new table is never freed, and
    // differs from the old only in a function that calls the one it replaces.
    unsafe {
        let asked = ffi::SQLITE_FCNTL_FILE_POINTER;
        ffi::sqlite3_file_control(database.handle(), c"main".as_ptr(), asked, (&raw mut file).cast());
        let Some(current) = file.as_ref().and_then(|file| file.pMethods.as_ref()) else { return };
        let [system, own] = METHODS.get_or_init(|| [*current, sqlite3_io_methods { xWrite: Some(write), ..*current }]);
        // A file that is locked in another way has another table, and keeps it.
        if system.xLock.zip(current.xLock).is_some_and(|(one, other)| ptr::fn_addr_eq(one, other)) {
            (*file).pMethods = own;
        }
    }
}

unsafe extern "C" fn write(file: *mut sqlite3_file, bytes: *const c_void, count: c_int, offset: i64) -> c_int {
    let Some(system_write) = METHODS.get().and_then(|[system, _]| system.xWrite) else {
        return ffi::SQLITE_IOERR_WRITE;
    };
    // SAFETY: SQLite gives `count` readable bytes.
    let given = unsafe { slice::from_raw_parts(bytes.cast::<u8>(), count as usize) };
    let blanked =
        <[u8; PAGE_BYTES]>::try_from(given).ok().filter(|_| offset % PAGE_BYTES as i64 == 0).map(|mut page| {
            gap(&page).and_then(|gap| page.get_mut(gap)).unwrap_or_default().fill(0);
            page
        });
    // SAFETY: the arguments are SQLite's own, but for a copy of the bytes that is as long.
    unsafe { system_write(file, blanked.as_ref().map_or(bytes, |page| page.as_ptr().cast()), count, offset) }
}

/// Between a page's two-byte pointers to its rows and the rows themselves.
fn gap(page: &[u8; PAGE_BYTES]) -> Option<Range<usize>> {
    let [rows, content] = [3, 5].map(|at| usize::from(u16::from_be_bytes([page[at], page[at + 1]])));
    let header_bytes = match page[0] {
        // The leaves of an index and of a table.
        10 | 13 => 8,
        // An index has rows in its branches too. A map of pointers, in a file that was set to vacuum itself, counts none.
        2 if rows > 0 => 12,
        _ => return None,
    };
    Some(header_bytes + 2 * rows..content)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Mixes secret rows with others, up to several pages long, deletes the secret ones, and tells whether a trace is left.
    fn leaves_a_trace(seed: u32, prepare: fn(&Database)) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        let database = Database::open(&path).unwrap();
        prepare(&database);
        let sql = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
             CREATE TABLE texts (id INTEGER PRIMARY KEY, text);
             CREATE VIEW all_texts (id, text) AS
             WITH RECURSIVE dice (id, roll) AS
                 (VALUES (1, {seed}) UNION ALL SELECT id + 1, roll * 48271 % 2147483647 FROM dice LIMIT 600)
             SELECT id, replace(hex(zeroblob(1 + roll % iif(id % 50, 60, 2000))), '00',
                                iif(roll % 7 < 5, lower('SECRET'), 'plain')) FROM dice;
             INSERT INTO texts SELECT * FROM all_texts;
             DELETE FROM texts WHERE text LIKE 'secret%';"
        );
        database.execute_batch(&sql).unwrap();
        drop(database);
        let sql = "SELECT integrity_check, (SELECT count(*) FROM
                       (SELECT * FROM all_texts WHERE text LIKE 'plain%' EXCEPT SELECT * FROM texts))
                   FROM pragma_integrity_check";
        let state: (String, i64) = Database::open(&path).unwrap().query_one(sql, [], |row| row.try_into()).unwrap();
        assert_eq!(state, ("ok".into(), 0));
        std::fs::read(path).unwrap().windows(6).any(|bytes| bytes == b"secret")
    }

    #[test]
    fn deleted_rows_leave_no_copy_and_the_others_stay_whole() {
        assert!((1..=20).any(|seed| leaves_a_trace(seed, |_| {})), "SQLite no longer needs this module");
        assert!(!(1..=20).any(|seed| leaves_a_trace(seed, |database| blank_gaps(database).unwrap())));
    }

    #[test]
    fn the_branches_of_an_index_keep_no_copy_either() {
        let leaves_a_trace = |prepare: fn(&Database)| {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("test.db");
            let database = Database::open(&path).unwrap();
            prepare(&database);
            let sql = "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
                       CREATE TABLE texts (text PRIMARY KEY) WITHOUT ROWID;
                       WITH RECURSIVE dice (roll) AS (VALUES (1) UNION ALL SELECT roll * 48271 % 2147483647 FROM dice LIMIT 30000)
                       INSERT INTO texts
                       SELECT roll || replace(hex(zeroblob(1 + roll % 101)), '00', iif(roll % 2, 'secret', 'plain')) FROM dice;
                       DELETE FROM texts WHERE text LIKE '%secret';";
            database.execute_batch(sql).unwrap();
            drop(database);
            let verdict = Database::open(&path).unwrap().query_one("PRAGMA integrity_check", [], |row| row.get(0));
            assert_eq!(verdict, Ok("ok".to_owned()));
            let file = std::fs::read(path).unwrap();
            file.chunks(PAGE_BYTES).any(|page| page[0] == 2 && page.windows(6).any(|bytes| bytes == b"secret"))
        };
        assert!(leaves_a_trace(|_| {}));
        assert!(!leaves_a_trace(|database| blank_gaps(database).unwrap()));
    }
}
