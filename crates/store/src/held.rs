//! What waits in memory to be written, for as long as writing fails.

use std::{collections::BTreeMap, time::Duration};

use plenum_protocol::{Conversation, Entry, MessageId, NodeId, Outline, Preferences, Problem, Run, RunEvent, RunId};
use rusqlite::Connection as Database;
use serde_json::Value;

use crate::{Booking, Outcome, Section, Store, open::BUSY_LIMIT};

/// A retry waits only briefly for another writer, since streams wait for it in turn.
const RETRY_BUSY_LIMIT: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Held {
    pub new_conversations: Vec<Outline>,
    pub events: Vec<RunEvent>,
    pub bookings: BTreeMap<MessageId, Booking>,
    pub calls: BTreeMap<(NodeId, NodeId), u32>,
    /// Each with the time that its cost counts for.
    pub gateway_calls: Vec<(jiff::Timestamp, plenum_protocol::JournaledCall)>,
    pub notes: Vec<crate::assistants::HeldNote>,
    pub audit: Vec<plenum_protocol::AuditRecord>,
    pub evaluations: crate::evaluations::Held,
    /// `None` stands for a removal.
    pub skill_drafts: BTreeMap<plenum_protocol::SkillKey, Option<plenum_protocol::SkillDraft>>,
    /// `null` stands for a removal.
    pub preferences: Preferences,
}

impl Held {
    pub fn run(&self, id: RunId) -> Option<&Run> {
        self.events.iter().rev().filter(|event| event.run == id).find_map(|event| match &event.entry {
            Entry::Started(run) | Entry::Ended(run) => Some(run),
            Entry::Message(_) | Entry::Delta(_) | Entry::Step(_) => None,
        })
    }

    pub fn bring_up_to_date(&self, conversation: &mut Conversation) {
        let id = conversation.outline.id;
        for event in self.events.iter().filter(|event| event.conversation == id) {
            match &event.entry {
                Entry::Started(run) => conversation.outline.updated_at = run.started_at,
                Entry::Message(message) => conversation.put(message.clone()),
                Entry::Delta(delta) => drop(conversation.extend(delta)),
                Entry::Step(_) | Entry::Ended(_) => {}
            }
        }
    }
}

impl Store {
    pub fn hold_new_conversation(&mut self, outline: Outline) {
        self.held.new_conversations.push(outline);
    }

    pub fn hold_events(&mut self, events: &[RunEvent]) {
        self.held.events.extend_from_slice(events);
    }

    /// `null` removes the key.
    pub fn hold_preference(&mut self, key: String, value: Value) {
        self.held.preferences.insert(key, value);
    }

    pub fn held_count(&self) -> usize {
        let Held {
            new_conversations,
            events,
            bookings,
            calls,
            gateway_calls,
            notes,
            audit,
            evaluations,
            skill_drafts,
            preferences,
        } = &self.held;
        let of_runs = new_conversations.len() + events.len() + bookings.len() + calls.len() + evaluations.count();
        of_runs + gateway_calls.len() + notes.len() + audit.len() + skill_drafts.len() + preferences.len()
    }

    /// Writes all that is held, or else goes on holding all of it.
    pub fn save(&mut self) -> Result<(), Problem> {
        if self.held_count() == 0 { Ok(()) } else { self.write(|_, _| Ok(())) }
    }

    /// Like [`Self::save`], but gives up quickly if another process is writing.
    pub fn save_without_waiting(&mut self) -> Result<(), Problem> {
        self.become_writable()?;
        self.without_waiting(Self::save)
    }

    pub(crate) fn without_waiting(&mut self, work: fn(&mut Self) -> Result<(), Problem>) -> Result<(), Problem> {
        self.explain(self.database.busy_timeout(RETRY_BUSY_LIMIT).map_err(Into::into))?;
        let done = work(self);
        self.explain(self.database.busy_timeout(BUSY_LIMIT).map_err(Into::into)).and(done)
    }

    pub(crate) fn write_held(&self, database: &Database) -> Outcome<()> {
        for outline in &self.held.new_conversations {
            self.put_outline(database, outline)?;
        }
        self.append(database, &self.held.events)?;
        self.write_bookings(database)?;
        self.write_calls(database)?;
        self.write_gateway_calls(database)?;
        self.write_notes(database)?;
        self.held.audit.iter().try_for_each(|record| crate::audit::append(database, record))?;
        self.write_evaluations(database)?;
        self.write_skill_drafts(database)?;
        for (key, value) in &self.held.preferences {
            self.put_setting(database, Section::Preferences, key, Some(value).filter(|value| !value.is_null()))?;
        }
        Ok(())
    }
}
