//! Assistants, what they have been granted, and the notes of their unfinished answers.

use std::collections::HashMap;

use jiff::Timestamp;
use plenum_protocol::{AgentName, Assistant, ConversationId, Grant, MessageId, Need, Problem};
use rusqlite::Connection as Database;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Change, Outcome, Section, Store,
    sql::{Json, Time, execute, exists, json, rows},
};

const CHANGED: Change = Change::Settings(Section::Assistants);

pub struct GrantHolder {
    pub agent: AgentName,
    pub project: String,
    pub session: Option<ConversationId>,
}

/// Where a set of notes is kept, and the answer that they serve.
#[derive(Clone)]
pub struct NoteShelf {
    pub conversation: ConversationId,
    pub thread: String,
    pub answer: Option<MessageId>,
}

pub enum HeldNote {
    Put(NoteShelf, String, Value),
    End(MessageId),
}

impl Store {
    /// Returns all that it changed, which a new name makes more.
    pub fn save_assistant(&mut self, assistant: &Assistant, replaces: Option<&str>) -> Result<Vec<Change>, Problem> {
        self.write(|store, database| {
            let old = replaces.unwrap_or(&assistant.name);
            store.put_setting(database, Section::Assistants, old, None::<&Assistant>)?;
            store.put_setting(database, Section::Assistants, &assistant.name, Some(assistant))?;
            let renamed = store.follow_rename(database, old, &assistant.name)?;
            Ok(if renamed.is_empty() { vec![CHANGED] } else { renamed })
        })
    }

    /// And in the notes of unfinished answers.
    pub(crate) fn rename_in_grants(&self, database: &Database, old: &str, new: &str) -> Outcome<()> {
        for (table, name) in [("grants", "agent"), ("assistant_notes", "thread")] {
            let renamed = format!("{name} = ?2 || substr({name}, length(?1) + 1)");
            let sql = format!("UPDATE OR REPLACE {table} SET {renamed} WHERE instr({name} || '/', ?1 || '/') = 1");
            execute(database, &sql, (old, new))?;
        }
        self.record(database, CHANGED)
    }

    pub fn grants(&self) -> Result<Vec<Grant>, Problem> {
        self.read(|database| {
            rows(database, "SELECT * FROM grants ORDER BY id DESC", [], |row| {
                Ok(Grant {
                    id: row.get("id")?,
                    agent: row.get::<_, String>("agent")?.as_str().into(),
                    project: row.get("project")?,
                    need: json(row, "need")?,
                    session: row.get::<_, Option<_>>("conversation")?.map(ConversationId),
                    granted_at: row.get::<_, Time>("granted_at")?.0,
                })
            })
        })
    }

    pub fn needs_granted(&self, holder: &GrantHolder) -> Result<Vec<Need>, Problem> {
        let sql =
            "SELECT need FROM grants WHERE agent = ? AND project = ? AND (conversation IS NULL OR conversation = ?)";
        let values = (holder.agent.as_str(), &holder.project, holder.session.map(|id| id.0));
        self.read(|database| rows(database, sql, values, |row| json(row, "need")))
    }

    /// Without a session it is for always.
    pub fn grant(&mut self, holder: &GrantHolder, needs: &[Need]) -> Result<(), Problem> {
        self.write(|store, database| {
            let (agent, session) = (holder.agent.as_str(), holder.session.map(|id| id.0));
            for need in needs {
                let values = (agent, &holder.project, Json(need), session, Time(Timestamp::now()));
                execute(database, "INSERT INTO grants VALUES (NULL, ?, ?, ?, ?, ?)", values)?;
            }
            store.record(database, CHANGED)
        })
    }

    /// With any that say the same, as after two answers asked at once.
    pub fn revoke(&mut self, id: i64) -> Result<(), Problem> {
        let sql = "DELETE FROM grants WHERE (agent, project, need, conversation)
                   IS (SELECT agent, project, need, conversation FROM grants WHERE id = ?)";
        self.write(|store, database| match execute(database, sql, [id])? {
            0 => Err(Problem::not_found(id).into()),
            _ => store.record(database, CHANGED),
        })
    }

    pub fn hold_note(&mut self, shelf: NoteShelf, step: String, note: Value) {
        self.held.notes.push(HeldNote::Put(shelf, step, note));
    }

    pub fn hold_end_of_notes(&mut self, answer: MessageId) {
        self.held.notes.push(HeldNote::End(answer));
    }

    pub fn add_note(
        &mut self,
        shelf: &NoteShelf,
        step: &str,
        note: &Value,
        outlasts_power: bool,
    ) -> Result<(), Problem> {
        self.write_synced(outlasts_power, |_, database| put_note(database, shelf, step, note))
    }

    pub fn has_notes(&mut self, answer: MessageId) -> Result<bool, Problem> {
        self.save()?;
        self.read(|database| exists(database, "SELECT 1 FROM assistant_notes WHERE answer = ?", [answer.0]))
    }

    /// The notes by step, and the answer that they served until now.
    pub fn take_over_notes<T: DeserializeOwned>(
        &mut self,
        shelf: &NoteShelf,
    ) -> Result<(HashMap<String, T>, Option<MessageId>), Problem> {
        if !self.held.notes.is_empty() {
            self.save()?;
        }
        let (mut earlier, place) = (None, (shelf.conversation.0, &shelf.thread));
        let notes = self.read(|database| {
            rows(database, "SELECT * FROM assistant_notes WHERE conversation = ? AND thread = ?", place, |row| {
                earlier = row.get::<_, Option<_>>("answer")?.map(MessageId);
                Ok((row.get("step")?, json(row, "note")?))
            })
        })?;
        if earlier.is_some() {
            let sql = "UPDATE assistant_notes SET answer = ? WHERE conversation = ? AND thread = ?";
            self.write(|_, database| execute(database, sql, (shelf.answer.map(|id| id.0), place.0, place.1)))?;
        }
        Ok((notes.into_iter().collect(), earlier))
    }

    pub(crate) fn write_notes(&self, database: &Database) -> Outcome<()> {
        self.held.notes.iter().try_for_each(|held| match held {
            HeldNote::Put(shelf, step, note) => put_note(database, shelf, step, note),
            HeldNote::End(answer) => {
                execute(database, "DELETE FROM assistant_notes WHERE answer = ?", [answer.0]).map(drop)
            }
        })
    }
}

fn put_note(database: &Database, shelf: &NoteShelf, step: &str, note: &Value) -> Outcome<()> {
    // Its conversation may have been deleted a moment ago.
    let sql = "REPLACE INTO assistant_notes SELECT id, ?, ?, ?, ? FROM conversations WHERE id = ?";
    let values = (&shelf.thread, step, shelf.answer.map(|id| id.0), Json(note), shelf.conversation.0);
    execute(database, sql, values).map(drop)
}
