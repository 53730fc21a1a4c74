//! The audit log. An entry's hash is the SHA-256 of the hash before it and its own record, as JSON with sorted keys.
//!
//! Exporting and verifying read the whole log, so they open the file themselves and need no [`Store`].

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
};

use plenum_protocol::{AuditEntry, AuditRecord, AuditSummary, HistoryProblem, Page, Problem, SafetyProblem};
use rusqlite::Connection as Database;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::{
    DATABASE_FILE, Outcome, Store, backup, files, open,
    reading::Reader,
    sql::{Json, execute, exists, json, rows},
};

const MAX_PAGE_ITEMS: u32 = 1000;
const MAX_LINE_BYTES: u64 = 16 << 20;

/// A line of an export. The last is an `End`, so that one cut short is told from a short one.
#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Line {
    Entry { number: u64, record: Value, hash: String },
    End { entries: u64, head: String },
}

#[derive(Default)]
struct Chain {
    entries: u64,
    head: String,
    has_ended: bool,
}

fn link(previous: &str, record: &Value) -> String {
    let mut record = record.clone();
    record.sort_all_objects();
    files::hash(format!("{previous}{record}").as_bytes())
}

impl Chain {
    fn broken(&self) -> Problem {
        SafetyProblem::AuditBroken { entry: self.entries + 1 }.into()
    }

    fn follow(&mut self, line: Line) -> Result<(), Problem> {
        match line {
            _ if self.has_ended => return Err(self.broken()),
            Line::Entry { number, record, hash } if number == self.entries + 1 && hash == link(&self.head, &record) => {
                (self.entries, self.head) = (number, hash);
            }
            Line::End { entries, head } if entries == self.entries && head == self.head => self.has_ended = true,
            _ => return Err(self.broken()),
        }
        Ok(())
    }

    fn summary(self, database: &Database) -> Outcome<AuditSummary> {
        if !self.has_ended {
            return Err(self.broken().into());
        }
        let sql = "SELECT 1 FROM audit WHERE number = ? AND hash = ?";
        let matches_store = self.entries == 0 || exists(database, sql, (self.entries.cast_signed(), &self.head))?;
        Ok(AuditSummary { entries: self.entries, head: self.head, matches_store })
    }
}

pub(crate) fn append(database: &Database, record: &AuditRecord) -> Outcome<()> {
    let (record, previous) = (json!(record), head(database)?);
    execute(database, "INSERT INTO audit VALUES (NULL, ?, ?)", (Json(&record), link(&previous, &record))).map(drop)
}

impl Store {
    pub fn add_to_audit(&mut self, record: &AuditRecord) -> Result<(), Problem> {
        self.write(|_, database| append(database, record))
    }

    pub fn hold_for_audit(&mut self, record: AuditRecord) {
        self.held.audit.push(record);
    }

    pub fn audit(&self, after: Option<&str>, limit: u32) -> Result<Page<AuditEntry>, Problem> {
        let before = after.map_or(Ok(i64::MAX), str::parse).map_err(Problem::bad_request)?;
        let sql = "SELECT * FROM audit WHERE number < ? ORDER BY number DESC LIMIT ?";
        let items = self.read(|database| {
            rows(database, sql, (before, limit.clamp(1, MAX_PAGE_ITEMS)), |row| {
                let number = row.get::<_, i64>("number")?.cast_unsigned();
                Ok(AuditEntry { number, record: json(row, "record")?, hash: row.get("hash")? })
            })
        })?;
        let next = items.last().filter(|last| last.number > 1).map(|last| last.number.to_string());
        Ok(Page { items, next })
    }
}

fn head(database: &Database) -> Outcome<String> {
    let mut last = rows(database, "SELECT hash FROM audit ORDER BY number DESC LIMIT 1", [], |row| row.get(0))?;
    Ok(last.pop().unwrap_or_default())
}

fn stored_lines(database: &Database, mut visit: impl FnMut(Line) -> Outcome<()>) -> Outcome<()> {
    let mut statement = database.prepare("SELECT number, record, hash FROM audit ORDER BY number")?;
    let mut found = statement.query([])?;
    while let Some(row) = found.next()? {
        let (number, text): (i64, String) = (row.get(0)?, row.get(1)?);
        let record = serde_json::from_str(&text).unwrap_or(text.into());
        visit(Line::Entry { number: number.cast_unsigned(), record, hash: row.get(2)? })?;
    }
    let highest = rows(database, "SELECT seq FROM sqlite_sequence WHERE name = 'audit'", [], |row| row.get(0))?.pop();
    visit(Line::End { entries: highest.map_or(0, i64::cast_unsigned), head: head(database)? })
}

fn on_snapshot<T>(folder: &Path, work: impl FnOnce(&Database) -> Outcome<T>) -> Result<T, Problem> {
    let path = folder.join(DATABASE_FILE);
    let read = |reader: Reader| reader.vouch_for(work(&*reader.database.unchecked_transaction()?));
    open::read_as_current(&path).and_then(read).map_err(|failure| failure.into_problem(&path))
}

/// A log that is broken is written all the same, as evidence, before that is said.
pub fn export(folder: &Path, path: &Path) -> Result<AuditSummary, Problem> {
    let (target, unwritable) =
        (backup::target(folder, path)?, |error: io::Error| HistoryProblem::unwritable(path, error));
    let partial = NamedTempFile::new_in(target.with_file_name("")).map_err(unwritable)?;
    let mut writer = BufWriter::new(partial.as_file());
    on_snapshot(folder, |database| {
        stored_lines(database, |line| Ok(writeln!(writer, "{}", json!(line)).map_err(unwritable)?))
    })?;
    writer.into_inner().map_err(io::Error::from).and_then(File::sync_all).map_err(unwritable)?;
    partial.persist(&target).map_err(|error| unwritable(error.into()))?;
    verify(folder, Some(&target))
}

/// Checks the export at `path`, or else the stored log.
pub fn verify(folder: &Path, path: Option<&Path>) -> Result<AuditSummary, Problem> {
    let mut chain = path.map(follow_export).transpose()?.unwrap_or_default();
    on_snapshot(folder, |database| {
        if path.is_none() {
            stored_lines(database, |line| Ok(chain.follow(line)?))?;
        }
        chain.summary(database)
    })
}

fn follow_export(path: &Path) -> Result<Chain, Problem> {
    let unreadable = |error| HistoryProblem::unreadable(path, error);
    let other_file = || SafetyProblem::NotAuditLog { path: path.display().to_string() }.into();
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(other_file());
    }
    let (mut reader, mut chain, mut bytes) =
        (BufReader::new(File::open(path).map_err(unreadable)?), Chain::default(), Vec::new());
    while reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        match serde_json::from_slice(text) {
            Ok(line) => chain.follow(line)?,
            Err(_) if text.is_empty() => {}
            Err(_) if chain.entries == 0 => return Err(other_file()),
            Err(_) => return Err(chain.broken()),
        }
        bytes.clear();
    }
    if chain.entries == 0 && !chain.has_ended { Err(other_file()) } else { Ok(chain) }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use plenum_protocol::{Ground, Ruling};

    use super::*;

    fn log_of_three(folder: &Path) -> Store {
        let mut store = Store::open(folder).unwrap();
        for title in ["one", "two", "猫\n"] {
            let ruling =
                Ruling { tool: "shell".into(), title: title.into(), needs: vec![], ground: Ground::AllowedOnce };
            let at = jiff::Timestamp::UNIX_EPOCH;
            store.add_to_audit(&AuditRecord { at, run: None, agent: "a".into(), project: "p".into(), ruling }).unwrap();
        }
        store
    }

    fn broken_at(entry: u64) -> Result<AuditSummary, Problem> {
        Err(SafetyProblem::AuditBroken { entry }.into())
    }

    #[test]
    fn a_change_to_the_stored_log_is_found() {
        let changes = [
            ("UPDATE audit SET record = replace(record, 'two', 'too')", 2),
            ("DELETE FROM audit WHERE number = 1", 1),
            ("DELETE FROM audit WHERE number = 3", 3),
        ];
        for (sql, entry) in changes {
            let folder = tempfile::tempdir().unwrap();
            let store = log_of_three(folder.path());
            assert_eq!(verify(folder.path(), None).unwrap().entries, 3);
            store.database.execute(sql, []).unwrap();
            assert_eq!(verify(folder.path(), None), broken_at(entry), "{sql}");
        }
    }

    #[test]
    fn an_export_is_checked_whole_and_against_the_store() {
        let (folder, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (store, _other_store) = (log_of_three(folder.path()), Store::open(other.path()).unwrap());
        let page = store.audit(None, 2).unwrap();
        assert_eq!(store.audit(page.next.as_deref(), 2).unwrap().items[0].record.ruling.title, "one");
        let path = other.path().join("log.jsonl");
        let summary = export(folder.path(), &path).unwrap();
        assert_eq!((summary.matches_store, &summary.head), (true, &page.items[0].hash));
        assert!(!verify(other.path(), Some(&path)).unwrap().matches_store);

        let text = fs::read_to_string(&path).unwrap();
        let verified = |text: String| fs::write(&path, text).map(|()| verify(folder.path(), Some(&path))).unwrap();
        let picked =
            |numbers: &[usize]| numbers.iter().filter_map(|number| text.split_inclusive('\n').nth(*number)).collect();
        assert_eq!(verified(format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))), Ok(summary));
        assert_eq!(verified(text.replace("two", "too")), broken_at(2));
        assert_eq!(verified(picked(&[0, 1])), broken_at(3));
        assert_eq!(verified(picked(&[1, 0, 2, 3])), broken_at(1));
        assert!(matches!(verified("{}".into()), Err(Problem::Safety(SafetyProblem::NotAuditLog { .. }))));
    }
}
