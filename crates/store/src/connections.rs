//! Connections, and all that follows when one is renamed.

use std::collections::BTreeSet;

use plenum_protocol::{
    AgentName, Assistant, Connection, ConnectionId, ConversationId, Council, LineUp, Model, Pool, Price, Problem,
    Profile,
};
use rusqlite::{Connection as Database, Row};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use strum::VariantArray;

use crate::{
    Change, Outcome, SecretsPlace, Section, Store, conversations, settings,
    sql::{Json, execute, exists, json, rows},
    votes,
};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredConnection {
    pub connection: Connection,
    /// `None` for a connection with nothing to hide.
    pub secrets: Option<SecretsPlace>,
    /// What its server was found to refuse. The store does not look inside.
    pub quirks: Value,
}

/// Gives an agent its new name, and says whether it has one.
pub(crate) type Rename<'a> = &'a dyn Fn(&mut AgentName) -> bool;

impl Store {
    /// By name.
    pub fn connections(&self) -> Result<Vec<StoredConnection>, Problem> {
        self.read(|database| rows(database, "SELECT * FROM connections ORDER BY name", [], from_row))
    }

    pub fn connection_named(&self, name: &str) -> Result<StoredConnection, Problem> {
        let mut found =
            self.read(|database| rows(database, "SELECT * FROM connections WHERE name = ?", [name], from_row))?;
        found.pop().ok_or_else(|| Problem::NoSuchConnection { name: name.to_owned() })
    }

    pub fn connection(&self, id: ConnectionId) -> Result<StoredConnection, Problem> {
        self.read(|database| Ok(find(database, id)?.ok_or_else(|| Problem::not_found(id))?))
    }

    /// Adds or replaces it. Returns what else a rename changed.
    pub fn save_connection(&mut self, stored: &StoredConnection) -> Result<Vec<Change>, Problem> {
        let Connection { id, name, .. } = &stored.connection;
        self.write(|store, database| {
            if exists(database, "SELECT 1 FROM connections WHERE name = ? AND id != ?", (name, id.0))? {
                return Err(Problem::NameTaken { name: name.clone() }.into());
            }
            let previous = find(database, *id)?;
            store.put_connection(database, stored)?;
            let Some(previous) = previous else { return Ok(Vec::new()) };
            if previous.secrets != stored.secrets {
                store.discard_secrets(database, previous.secrets)?;
            }
            store.follow_rename(database, &previous.connection.name, name)
        })
    }

    pub fn set_offer(&mut self, id: ConnectionId, models: Vec<Model>, profile: Option<Profile>) -> Result<(), Problem> {
        self.write(|store, database| {
            let mut stored = find(database, id)?.ok_or_else(|| Problem::not_found(id))?;
            (stored.connection.models, stored.connection.profile) = (models, profile);
            store.put_connection(database, &stored)
        })
    }

    pub fn set_quirks(&mut self, id: ConnectionId, quirks: &Value) -> Result<(), Problem> {
        let sql = "UPDATE connections SET quirks = ? WHERE id = ?";
        self.write(|_, database| execute(database, sql, (Json(quirks), id.0)).map(drop))
    }

    /// Its secrets are listed under [`Section::DiscardedSecrets`], for the caller to delete.
    pub fn remove_connection(&mut self, id: ConnectionId) -> Result<(), Problem> {
        self.write(|store, database| {
            let stored = find(database, id)?.ok_or_else(|| Problem::not_found(id))?;
            store.forget_in_keys(database, &stored.connection.name)?;
            execute(database, "DELETE FROM connections WHERE id = ?", [id.0])?;
            store.discard_secrets(database, stored.secrets)?;
            store.record(database, Change::Connections)
        })
    }

    pub(crate) fn discard_secrets(&self, database: &Database, place: Option<SecretsPlace>) -> Outcome<()> {
        place.map_or(Ok(()), |place| self.put_setting(database, Section::DiscardedSecrets, place.entry(), Some(&place)))
    }

    fn put_connection(&self, database: &Database, stored: &StoredConnection) -> Outcome<()> {
        let StoredConnection { connection, secrets, quirks } = stored;
        let values = (connection.id.0, &connection.name, Json(connection), Json(secrets), Json(quirks));
        execute(database, "REPLACE INTO connections VALUES (?, ?, ?, ?, ?)", values)?;
        self.record(database, Change::Connections)
    }

    pub(crate) fn follow_rename(&self, database: &Database, old: &str, new: &str) -> Outcome<Vec<Change>> {
        if old == new {
            return Ok(Vec::new());
        }
        let rename = |agent: &mut AgentName| {
            let follows = agent.connection() == old;
            if follows {
                *agent = AgentName::from(agent.as_str().replacen(old, new, 1).as_str());
            }
            follows
        };
        let mut changes = Vec::new();
        for &section in Section::VARIANTS {
            changes.extend(self.rename_in_section(database, section, &rename)?);
        }
        votes::follow_rename(database, old, new)?;
        let sql = "UPDATE messages
                   SET origin = json_set(origin, '$.agent.agent', ?2 || substr(origin ->> '$.agent.agent', length(?1) + 1))
                   WHERE instr((origin ->> '$.agent.agent') || '/', ?1 || '/') = 1 RETURNING conversation";
        let answered = BTreeSet::from_iter(rows(database, sql, (old, new), |row| row.get(0).map(ConversationId))?);
        self.rename_in_grants(database, old, new)?;
        changes.extend(self.rename_in_keys(database, old, new)?);
        changes.extend(self.rename_workflow_agents(database, rename)?);
        changes.extend(self.rename_channel_agents(database, rename)?);
        changes.extend(self.rename_task_agents(database, &rename)?);
        changes.extend(self.rename_evaluation_agents(database, &rename)?);
        changes.extend(self.rename_embedder(database, &rename)?);
        for mut outline in conversations::read_outlines(database, "SELECT * FROM conversations", [])? {
            let columns = outline.columns.iter_mut();
            if columns.fold(answered.contains(&outline.id), |any, column| rename(&mut column.agent) | any) {
                self.put_outline(database, &outline)?;
                changes.push(Change::Conversation(outline.id));
            }
        }
        Ok(changes)
    }

    /// `None` for a section that names no agents. Each is listed, so that a new one must say whether it does.
    fn rename_in_section(&self, database: &Database, section: Section, rename: Rename) -> Outcome<Option<Change>> {
        let any = |agents: &mut dyn Iterator<Item = &mut AgentName>| agents.fold(false, |any, one| rename(one) | any);
        match section {
            Section::LineUps => self.rewrite_section(database, section, |line_up: &mut LineUp| {
                any(&mut line_up.seats.iter_mut().map(|(agent, _)| agent))
            })?,
            Section::Councils => {
                self.rewrite_section(database, section, |council: &mut Council| any(&mut council.agents_mut()))?
            }
            Section::Pools => self.rewrite_section(database, section, |pool: &mut Pool| {
                any(&mut pool.members.iter_mut().map(|member| &mut member.agent))
            })?,
            Section::Assistants => self.rewrite_section(database, section, |assistant: &mut Assistant| {
                any(&mut assistant.fast_model.iter_mut().chain([&mut assistant.model]))
            })?,
            Section::Prices => {
                for (name, price) in settings::section::<Price>(database, section)? {
                    let mut agent = AgentName::from(name.as_str());
                    if agent.model().is_some() && rename(&mut agent) {
                        self.put_setting(database, section, &name, None::<&Price>)?;
                        let price = Price { model: agent.to_string(), ..price };
                        self.put_setting(database, section, agent.as_str(), Some(&price))?;
                    }
                }
            }
            Section::Preferences
            | Section::Tools
            | Section::Prompts
            | Section::Limits
            | Section::Calls
            | Section::Scan
            | Section::SystemKeys
            | Section::NamedSecrets
            | Section::WorkflowServers
            | Section::Trackers
            | Section::McpServers
            | Section::McpSignIns
            | Section::McpTrust
            | Section::Lock
            | Section::UpdateFeed
            | Section::KnownGateways
            | Section::StudioId
            | Section::DiscardedSecrets => return Ok(None),
        }
        Ok(Some(Change::Settings(section)))
    }

    /// `rewrite` says whether it changed the value.
    fn rewrite_section<T: Serialize + DeserializeOwned>(
        &self,
        database: &Database,
        section: Section,
        rewrite: impl Fn(&mut T) -> bool,
    ) -> Outcome<()> {
        for (name, mut value) in settings::section(database, section)? {
            if rewrite(&mut value) {
                self.put_setting(database, section, &name, Some(&value))?;
            }
        }
        Ok(())
    }
}

fn find(database: &Database, id: ConnectionId) -> Outcome<Option<StoredConnection>> {
    Ok(rows(database, "SELECT * FROM connections WHERE id = ?", [id.0], from_row)?.pop())
}

fn from_row(row: &Row) -> rusqlite::Result<StoredConnection> {
    Ok(StoredConnection {
        connection: json(row, "connection")?,
        secrets: json(row, "secrets")?,
        quirks: json(row, "quirks")?,
    })
}
