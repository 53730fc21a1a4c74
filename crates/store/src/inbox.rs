//! What waits for a person. Of all who answer a question, in whichever process, exactly one claims it.

use jiff::Timestamp;
use plenum_protocol::{
    ConversationId, Entry, InboxId, InboxItem, InboxProblem, InboxSource, MessageId, Page, Problem, Run, RunEvent,
    RunId, Status,
};
use rusqlite::{Connection as Database, Params};
use serde_json::Value;

use crate::{
    Change, Outcome, Store, journal,
    sql::{Json, Time, Window, execute, exists, json, rows},
};

const OF_RUN: &str = "SELECT item FROM inbox INDEXED BY inbox_by_conversation
                      WHERE conversation = (SELECT conversation FROM runs WHERE id = ?) AND answer IS NULL
                      ORDER BY asked_at DESC, id DESC";
/// The index finds them by how their JSON begins.
const REQUEST_SOURCES: &str = r#"SELECT source FROM inbox WHERE source GLOB '{"type":"approval"*'
                                 UNION SELECT source FROM inbox WHERE source GLOB '{"type":"escalation"*'"#;

pub struct StoredItem {
    pub item: InboxItem,
    /// Null if it was dismissed.
    pub answer: Option<Value>,
    process: Option<String>,
}

impl Store {
    /// The open questions.
    pub fn inbox(&self, after: Option<&str>, limit: u32) -> Result<Page<InboxItem>, Problem> {
        let sql = "SELECT item FROM inbox WHERE answer IS NULL AND (asked_at, id) < (?, ?)
                   ORDER BY asked_at DESC, id DESC LIMIT ?";
        let window = Window::new(after, limit)?;
        let items = self.items(sql, (window.before_time, window.before_id, window.rows))?;
        Ok(window.page(items, |item| (item.asked_at, item.id.0)))
    }

    /// The open questions, newest first. It reads only those of the run's conversation.
    pub fn inbox_of_run(&self, run: RunId) -> Result<Vec<InboxItem>, Problem> {
        let mut items = self.items(OF_RUN, [run.0])?;
        items.retain(|item| item.run == Some(run));
        Ok(items)
    }

    pub fn inbox_item(&self, id: InboxId) -> Result<Option<StoredItem>, Problem> {
        self.read(|database| find(database, id))
    }

    /// Open or not.
    pub fn inbox_items_from(&self, source: &InboxSource) -> Result<Vec<InboxItem>, Problem> {
        self.items("SELECT item FROM inbox WHERE source = ?", [Json(source)])
    }

    /// Of every approval and escalation, open or not.
    pub fn inbox_request_sources(&self) -> Result<Vec<InboxSource>, Problem> {
        self.read(|database| rows(database, REQUEST_SOURCES, [], |row| json(row, "source")))
    }

    pub fn inbox_items_in(&self, conversation: ConversationId) -> Result<Vec<InboxItem>, Problem> {
        self.items("SELECT item FROM inbox WHERE conversation = ?", [conversation.0])
    }

    fn items(&self, sql: &str, parameters: impl Params) -> Result<Vec<InboxItem>, Problem> {
        self.read(|database| rows(database, sql, parameters, |row| json(row, "item")))
    }

    /// This process waits for the answer to a permission. Any other source asks once: false if it has already.
    pub fn add_to_inbox(&mut self, item: &InboxItem) -> Result<bool, Problem> {
        let (is_awaited, source) = (matches!(item.source, InboxSource::Permission { .. }), Json(&item.source));
        let is_known = |database: &Database| {
            Ok(!is_awaited && exists(database, "SELECT 1 FROM inbox WHERE source = ?", [&source])?)
        };
        if self.read(is_known)? {
            return Ok(false);
        }
        self.write(|store, database| {
            if is_known(database)? {
                return Ok(false);
            }
            let (conversation, process) = (item.conversation.map(|id| id.0), is_awaited.then_some(&store.process));
            let values = (item.id.0, Time(item.asked_at), conversation, &source, Json(item), process);
            execute(database, "INSERT INTO inbox VALUES (?, ?, ?, ?, ?, NULL, ?)", values)?;
            store.record(database, Change::Inbox(item.id)).map(|()| true)
        })
    }

    /// Closes an open question. True if another process waits for the answer, and else this one must pass it on.
    pub fn claim_inbox_item(&mut self, id: InboxId, answer: &Value) -> Result<bool, Problem> {
        self.write(|store, database| {
            let open = find(database, id)?.filter(|stored| stored.answer.is_none());
            let waiting = open.ok_or(Problem::from(InboxProblem::QuestionClosed))?.process;
            let taker = match waiting {
                Some(other) if other != store.process && store.presence.is_alive(&other)? => other,
                _ => store.process.clone(),
            };
            execute(database, "UPDATE inbox SET answer = ?, process = ? WHERE id = ?", (Json(answer), &taker, id.0))?;
            store.record(database, Change::Inbox(id)).map(|()| taker != store.process)
        })
    }

    /// It is open, and no process waits for it.
    pub fn reopen_inbox_item(&mut self, id: InboxId) -> Result<(), Problem> {
        self.change_item("UPDATE inbox SET answer = NULL, process = NULL WHERE id = ?", id)
    }

    /// It stays closed, so that its source cannot ask it again.
    pub fn retire_inbox_item(&mut self, id: InboxId) -> Result<(), Problem> {
        self.change_item("UPDATE inbox SET process = NULL WHERE id = ?", id)
    }

    pub fn remove_inbox_item(&mut self, id: InboxId) -> Result<(), Problem> {
        self.change_item("DELETE FROM inbox WHERE id = ?", id)
    }

    fn change_item(&mut self, sql: &str, id: InboxId) -> Result<(), Problem> {
        self.write(|store, database| {
            execute(database, sql, [id.0])?;
            store.record(database, Change::Inbox(id))
        })
    }

    /// Opens again the questions whose process died with their answer in hand.
    pub fn reopen_undelivered(&mut self) -> Result<Vec<InboxId>, Problem> {
        let undelivered = |store: &Self, database: &Database| -> Outcome<Vec<InboxId>> {
            let sql = "SELECT id, process FROM inbox WHERE answer IS NOT NULL AND process IS NOT NULL AND process != ?";
            let passing: Vec<(_, String)> =
                rows(database, sql, [&store.process], |row| Ok((row.get(0)?, row.get(1)?)))?;
            let mut lost = Vec::new();
            for (id, process) in passing {
                lost.extend((!store.presence.is_alive(&process)?).then_some(InboxId(id)));
            }
            Ok(lost)
        };
        if self.read(|database| undelivered(self, database))?.is_empty() {
            return Ok(Vec::new());
        }
        self.write(|store, database| {
            let lost = undelivered(store, database)?;
            for id in &lost {
                execute(database, "UPDATE inbox SET answer = NULL, process = NULL WHERE id = ?", [id.0])?;
                store.record(database, Change::Inbox(*id))?;
            }
            Ok(lost)
        })
    }

    /// Gives an answer that waited its last status, and its run too once that has ended and nothing in it waits.
    pub fn end_waiting(&mut self, run: RunId, answer: MessageId, status: Status) -> Result<Vec<RunEvent>, Problem> {
        self.write(|store, database| {
            let mut detail = store.detail_of(database, store.find_run(database, run)?)?;
            let mut entries = Vec::new();
            for message in detail.messages.iter_mut().filter(|message| message.id == answer) {
                if let Some(answer) = message.answer_mut().filter(|answer| answer.status == Status::Waiting) {
                    answer.status = status;
                    entries.push(Entry::Message(message.clone()));
                }
            }
            // A live run's entries are numbered by its own process.
            if entries.is_empty() || detail.run.status == Status::Running {
                return Ok(Vec::new());
            }
            let statuses: Vec<_> = detail.messages.iter().filter_map(|one| Some(one.answer()?.status)).collect();
            let (conversation, ended_at) = (detail.run.conversation, detail.run.ended_at.or(Some(Timestamp::now())));
            entries.push(Entry::Ended(Run { status: Status::of_run(&statuses), ended_at, ..detail.run }));
            let numbered = entries.into_iter().zip(journal::last_sequence(database, run)? + 1..);
            let events: Vec<_> =
                numbered.map(|(entry, sequence)| RunEvent { run, conversation, sequence, entry }).collect();
            store.append(database, &events).map(|()| events)
        })
    }
}

fn find(database: &Database, id: InboxId) -> Outcome<Option<StoredItem>> {
    let found = rows(database, "SELECT item, answer, process FROM inbox WHERE id = ?", [id.0], |row| {
        let answer = row.get::<_, Option<Json<Value>>>("answer")?.map(|answer| answer.0);
        Ok(StoredItem { item: json(row, "item")?, answer, process: row.get("process")? })
    });
    Ok(found?.pop())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_every_run_and_every_poll_reads_scans_no_table() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        for sql in [OF_RUN, REQUEST_SOURCES] {
            let sql = format!("EXPLAIN QUERY PLAN {}", sql.replace('?', "x'00'"));
            let plan: Vec<String> = rows(&store.database, &sql, [], |row| row.get("detail")).unwrap();
            assert!(plan.iter().all(|step| !step.starts_with("SCAN")), "{plan:?}");
        }
    }
}
