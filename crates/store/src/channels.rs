//! Channels: their settings, who is admitted, each chat's conversation, and what was delivered either way.

use std::time::Duration;

use jiff::Timestamp;
use plenum_protocol::{
    AgentName, ChannelId, ChannelMember, ChannelProblem, ChannelSettings, ChannelState, ConversationId, InboxId,
    Problem, Secret,
};
use rusqlite::Connection as Database;

use crate::{
    Change, Outcome, SecretsPlace, Store,
    keys::hash,
    sql::{Json, Time, execute, exists, json, rows},
};

/// No platform tries again for longer than a day.
const DELIVERIES_KEPT: Duration = Duration::from_hours(72);

#[derive(Clone, Debug, PartialEq)]
pub struct StoredChannel {
    pub id: ChannelId,
    pub settings: ChannelSettings,
    pub secrets: SecretsPlace,
}

/// The message that holds an inbox item's buttons in one chat.
#[derive(Clone, Debug, PartialEq)]
pub struct PostedQuestion {
    pub item: InboxId,
    pub chat: String,
    pub message: String,
}

fn secrets_of(database: &Database, id: ChannelId) -> Outcome<Option<SecretsPlace>> {
    Ok(rows(database, "SELECT secrets FROM channels WHERE id = ?", [id.0], |row| json(row, "secrets"))?.pop())
}

impl Store {
    /// By name.
    pub fn channels(&self) -> Result<Vec<StoredChannel>, Problem> {
        let read = |row: &rusqlite::Row| {
            let id = ChannelId(row.get("id")?);
            Ok(StoredChannel { id, settings: json(row, "settings")?, secrets: json(row, "secrets")? })
        };
        self.read(|database| rows(database, "SELECT id, settings, secrets FROM channels ORDER BY name", [], read))
    }

    pub fn channel_named(&self, name: &str) -> Result<StoredChannel, Problem> {
        let found = self.channels()?.into_iter().find(|channel| channel.settings.name == name.trim());
        Ok(found.ok_or_else(|| ChannelProblem::NoSuchChannel { name: name.to_owned() })?)
    }

    /// Returns the place of the secrets that it no longer uses, and what else a rename changed.
    pub fn save_channel(&mut self, channel: &StoredChannel) -> Result<(Option<SecretsPlace>, Vec<Change>), Problem> {
        let StoredChannel { id, settings, secrets } = channel;
        self.write_synced(true, |store, database| {
            if exists(database, "SELECT 1 FROM channels WHERE name = ? AND id != ?", (&settings.name, id.0))? {
                return Err(Problem::NameTaken { name: settings.name.clone() }.into());
            }
            let sql = "SELECT name FROM channels WHERE id = ? AND name != ?";
            let changes = match rows(database, sql, (id.0, &settings.name), |row| row.get::<_, String>(0))?.pop() {
                Some(old) => store.rename_workflow_channel(database, &old, &settings.name)?,
                None => Vec::new(),
            };
            let discarded = secrets_of(database, *id)?.filter(|before| before != secrets);
            let sql = "INSERT INTO channels (id, name, settings, secrets) VALUES (?1, ?2, ?3, ?4)
                       ON CONFLICT (id) DO UPDATE SET name = ?2, settings = ?3, secrets = ?4";
            execute(database, sql, (id.0, &settings.name, Json(settings), Json(secrets)))?;
            store.discard_secrets(database, discarded.clone())?;
            store.record(database, Change::Channels).map(|()| (discarded, changes))
        })
    }

    /// Follows an agent's rename in every channel that asks it.
    pub(crate) fn rename_channel_agents(
        &self,
        database: &Database,
        rename: impl Fn(&mut AgentName) -> bool,
    ) -> Outcome<Option<Change>> {
        let read = |row: &rusqlite::Row| Ok((ChannelId(row.get("id")?), json::<ChannelSettings>(row, "settings")?));
        let mut change = None;
        for (id, mut settings) in rows(database, "SELECT id, settings FROM channels", [], read)? {
            if settings.compared.iter_mut().chain([&mut settings.agent]).fold(false, |any, agent| rename(agent) | any) {
                execute(database, "UPDATE channels SET settings = ? WHERE id = ?", (Json(&settings), id.0))?;
                self.record(database, Change::Channels)?;
                change = Some(Change::Channels);
            }
        }
        Ok(change)
    }

    pub fn remove_channel(&mut self, id: ChannelId) -> Result<(), Problem> {
        self.write_synced(true, |store, database| {
            store.discard_secrets(database, secrets_of(database, id)?)?;
            execute(database, "DELETE FROM channels WHERE id = ?", [id.0])?;
            store.record(database, Change::Channels)
        })
    }

    /// As the process that runs it last said, while that process lives.
    pub fn channel_state(&self, id: ChannelId) -> Result<ChannelState, Problem> {
        let sql = "SELECT state, process FROM channels WHERE id = ? AND state IS NOT NULL";
        self.read(|database| {
            let said: Option<(ChannelState, String)> =
                rows(database, sql, [id.0], |row| Ok((json(row, "state")?, row.get("process")?)))?.pop();
            Ok(match said {
                Some((state, process)) if process == self.process || self.presence.is_alive(&process)? => state,
                _ => ChannelState::Idle,
            })
        })
    }

    pub fn set_channel_state(&mut self, id: ChannelId, state: &ChannelState) -> Result<(), Problem> {
        self.write(|store, database| {
            let sql = "UPDATE channels SET state = ?, process = ? WHERE id = ?";
            execute(database, sql, (Json(state), &store.process, id.0))?;
            store.record(database, Change::Channels)
        })
    }

    pub fn channel_members(&self, channel: ChannelId) -> Result<Vec<ChannelMember>, Problem> {
        let sql = "SELECT id, name, is_owner FROM channel_members WHERE channel = ? ORDER BY is_owner DESC, id";
        let read =
            |row: &rusqlite::Row| Ok(ChannelMember { id: row.get(0)?, name: row.get(1)?, is_owner: row.get(2)? });
        self.read(|database| rows(database, sql, [channel.0], read))
    }

    pub fn admit(&mut self, channel: ChannelId, member: &ChannelMember) -> Result<(), Problem> {
        self.write_synced(true, |store, database| store.put_member(database, channel, member))
    }

    /// An empty name leaves the known one.
    fn put_member(&self, database: &Database, channel: ChannelId, member: &ChannelMember) -> Outcome<()> {
        let sql = "INSERT INTO channel_members VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET name = iif(?3 = '', name, ?3), is_owner = ?4";
        execute(database, sql, (channel.0, &member.id, &member.name, member.is_owner))?;
        self.record(database, Change::Channels)
    }

    pub fn expel(&mut self, channel: ChannelId, member: &str) -> Result<(), Problem> {
        self.write_synced(true, |store, database| {
            match execute(database, "DELETE FROM channel_members WHERE channel = ? AND id = ?", (channel.0, member))? {
                0 => Err(Problem::not_found(member).into()),
                _ => store.record(database, Change::Channels),
            }
        })
    }

    pub fn add_pairing_code(
        &mut self,
        channel: ChannelId,
        code: &Secret,
        is_owner: bool,
        expires_at: Timestamp,
    ) -> Result<(), Problem> {
        self.write(|_, database| {
            execute(database, "DELETE FROM channel_codes WHERE expires < ?", [Time(Timestamp::now())])?;
            let sql = "INSERT INTO channel_codes VALUES (?, ?, ?, ?)";
            execute(database, sql, (channel.0, hash(code), is_owner, Time(expires_at))).map(drop)
        })
    }

    /// Admits `person` if the code is good, and never takes an owner's role away. Returns them as they now stand.
    pub fn spend_pairing_code(
        &mut self,
        channel: ChannelId,
        code: &Secret,
        person: ChannelMember,
    ) -> Result<Option<ChannelMember>, Problem> {
        self.write_synced(true, |store, database| {
            let sql = "DELETE FROM channel_codes WHERE channel = ? AND digest = ? AND expires > ? RETURNING is_owner";
            let spent = rows(database, sql, (channel.0, hash(code), Time(Timestamp::now())), |row| row.get(0))?.pop();
            let Some::<bool>(makes_owner) = spent else { return Ok(None) };
            let member = ChannelMember { is_owner: person.is_owner || makes_owner, ..person };
            store.put_member(database, channel, &member).map(|()| Some(member))
        })
    }

    pub fn was_delivered(&self, channel: ChannelId, id: &str) -> Result<bool, Problem> {
        let sql = "SELECT 1 FROM channel_deliveries WHERE channel = ? AND id = ?";
        self.read(|database| exists(database, sql, (channel.0, id)))
    }

    /// Says whether the message is new.
    pub fn claim_delivery(&mut self, channel: ChannelId, id: &str) -> Result<bool, Problem> {
        let now = Timestamp::now();
        self.write(|_, database| {
            execute(database, "DELETE FROM channel_deliveries WHERE at < ?", [Time(now - DELIVERIES_KEPT)])?;
            let sql = "INSERT OR IGNORE INTO channel_deliveries VALUES (?, ?, ?)";
            Ok(execute(database, sql, (channel.0, id, Time(now)))? > 0)
        })
    }

    pub fn conversation_of_chat(&self, channel: ChannelId, chat: &str) -> Result<Option<ConversationId>, Problem> {
        let sql = "SELECT conversation FROM channel_chats WHERE channel = ? AND chat = ?";
        Ok(self.read(|database| rows(database, sql, (channel.0, chat), |row| row.get(0).map(ConversationId)))?.pop())
    }

    pub fn chat_of_conversation(&self, id: ConversationId) -> Result<Option<(ChannelId, String)>, Problem> {
        let sql = "SELECT channel, chat FROM channel_chats WHERE conversation = ?";
        Ok(self.read(|database| rows(database, sql, [id.0], |row| Ok((ChannelId(row.get(0)?), row.get(1)?))))?.pop())
    }

    /// With `None`, the chat's next message starts one.
    pub fn set_conversation_of_chat(
        &mut self,
        channel: ChannelId,
        chat: &str,
        conversation: Option<ConversationId>,
    ) -> Result<(), Problem> {
        self.write(|_, database| match conversation {
            Some(id) => execute(database, "REPLACE INTO channel_chats VALUES (?, ?, ?)", (channel.0, chat, id.0)),
            None => execute(database, "DELETE FROM channel_chats WHERE channel = ? AND chat = ?", (channel.0, chat)),
        })
        .map(drop)
    }

    pub fn posted_questions(&self, channel: ChannelId) -> Result<Vec<PostedQuestion>, Problem> {
        let sql = "SELECT item, chat, message FROM channel_questions WHERE channel = ?";
        let read = |row: &rusqlite::Row| {
            Ok(PostedQuestion { item: InboxId(row.get(0)?), chat: row.get(1)?, message: row.get(2)? })
        };
        self.read(|database| rows(database, sql, [channel.0], read))
    }

    pub fn add_posted_question(&mut self, channel: ChannelId, posted: &PostedQuestion) -> Result<(), Problem> {
        let sql = "REPLACE INTO channel_questions SELECT id, ?, ?, ? FROM channels WHERE id = ?";
        let parameters = (posted.item.0, &posted.chat, &posted.message, channel.0);
        self.write(|_, database| execute(database, sql, parameters).map(drop))
    }

    pub fn remove_posted_question(&mut self, channel: ChannelId, posted: &PostedQuestion) -> Result<(), Problem> {
        let sql = "DELETE FROM channel_questions WHERE channel = ? AND item = ? AND chat = ?";
        self.write(|_, database| execute(database, sql, (channel.0, posted.item.0, &posted.chat)).map(drop))
    }
}
