//! Each run's numbered events. Runs and messages live in their own tables, and the journal refers to them.

use std::collections::BTreeMap;

use plenum_protocol::{Entry, MessageId, Problem, Run, RunEvent, RunId, Status};
use rusqlite::{Connection as Database, Row, ToSql};

use crate::{
    Change, Outcome, Store, conversations, messages,
    sql::{Json, Time, execute, json},
};

impl Store {
    /// The events numbered above `after`. An entry for a message gives it as it was last written whole.
    pub fn journal(&self, id: RunId, after: u64) -> Result<Vec<RunEvent>, Problem> {
        let mut events = self.read(|database| {
            let run = self.find_run(database, id)?;
            let sql = "SELECT sequence, kind, message, detail FROM journal WHERE run = ? AND sequence > ?
                       ORDER BY sequence";
            let mut statement = database.prepare_cached(sql)?;
            let event = |row: &Row| {
                let entry = match row.get::<_, String>("kind")?.as_str() {
                    "started" => Entry::Started(Run { status: Status::Running, ended_at: None, ..run.clone() }),
                    "message" => Entry::Message(messages::without_deltas(database, MessageId(row.get("message")?))?),
                    "delta" => Entry::Delta(json(row, "detail")?),
                    "step" => Entry::Step(json(row, "detail")?),
                    "ended" => Entry::Ended(run.clone()),
                    kind => return Err(std::io::Error::other(format!("a journal holds an unknown “{kind}”")).into()),
                };
                let sequence = row.get::<_, i64>("sequence")? as u64;
                Ok(RunEvent { run: id, conversation: run.conversation, sequence, entry })
            };
            let after = i64::try_from(after).unwrap_or(i64::MAX);
            statement.query_and_then((id.0, after), event)?.collect::<Outcome<Vec<_>>>()
        })?;
        events.extend(self.held.events.iter().filter(|event| event.run == id && event.sequence > after).cloned());
        Ok(events)
    }

    pub(crate) fn append(&self, database: &Database, events: &[RunEvent]) -> Outcome<()> {
        // After a full disk, deltas that a later entry deletes again would need a hundred times the room of their text.
        let mut whole_at = BTreeMap::new();
        for event in events {
            if let Entry::Message(message) = &event.entry {
                whole_at.insert(message.id, event.sequence);
            }
        }
        let is_needed = |event: &&RunEvent| match &event.entry {
            Entry::Delta(delta) => whole_at.get(&delta.message).is_none_or(|whole| *whole < event.sequence),
            _ => true,
        };
        for of_run in events.chunk_by(|one, next| one.run == next.run) {
            // Another process may have deleted it a moment ago.
            if conversations::is_stored(database, of_run[0].conversation)? {
                of_run.iter().filter(is_needed).try_for_each(|event| self.append_one(database, event))?;
                self.record(database, Change::Run(of_run[0].run))?;
            }
        }
        Ok(())
    }

    fn append_one(&self, database: &Database, event: &RunEvent) -> Outcome<()> {
        let (kind, message, detail): (_, _, Option<&dyn ToSql>) = match &event.entry {
            Entry::Started(run) => {
                self.put_run(database, run)?;
                let sql = "UPDATE conversations SET updated_at = ? WHERE id = ?";
                execute(database, sql, (Time(run.started_at), run.conversation.0))?;
                self.record(database, Change::Conversation(run.conversation))?;
                ("started", None, None)
            }
            Entry::Message(message) => {
                messages::put(database, message)?;
                ("message", Some(message.id.0), None)
            }
            Entry::Delta(delta) => ("delta", Some(delta.message.0), Some(&Json(delta))),
            Entry::Step(step) => ("step", Some(step.answer.0), Some(&Json(step))),
            Entry::Ended(run) => {
                self.put_run(database, run)?;
                ("ended", None, None)
            }
        };
        let sql = "REPLACE INTO journal (run, sequence, kind, message, detail) VALUES (?, ?, ?, ?, ?)";
        execute(database, sql, (event.run.0, event.sequence as i64, kind, message, detail))?;
        Ok(())
    }
}

pub fn last_sequence(database: &Database, run: RunId) -> Outcome<u64> {
    let sql = "SELECT coalesce(max(sequence), 0) FROM journal WHERE run = ?";
    Ok(database.query_one(sql, [run.0], |row| row.get::<_, i64>(0))? as u64)
}
