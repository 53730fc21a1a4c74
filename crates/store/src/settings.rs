//! Small named values, in sections.

use plenum_protocol::{Preferences, Problem};
use rusqlite::Connection as Database;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Change, Outcome, SecretsPlace, Store,
    sql::{Json, execute, json, rows},
};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    Preferences,
    LineUps,
    Councils,
    /// A change to grants is announced as one of this section.
    Assistants,
    Pools,
    Tools,
    Prices,
    Prompts,
    Limits,
    /// How long the gateway's calls are kept.
    Calls,
    Scan,
    /// Where each Hercules connection's system key is kept.
    SystemKeys,
    /// Where each secret that workflows name is kept.
    NamedSecrets,
    WorkflowServers,
    /// Each project's trackers, and where their keys are kept.
    Trackers,
    McpServers,
    /// Where each MCP server's OAuth tokens are kept.
    McpSignIns,
    /// The stamps of the servers that each project had when it was trusted.
    McpTrust,
    /// The hash of the window's passphrase.
    Lock,
    UpdateFeed,
    /// The gateways that the window can switch to, and where their keys are kept.
    KnownGateways,
    /// What Hercules agents know this data folder's studio by.
    StudioId,
    /// The places of secrets that no connection uses any more, until they have been deleted.
    DiscardedSecrets,
}

pub fn section<T: DeserializeOwned>(database: &Database, section: Section) -> Outcome<Vec<(String, T)>> {
    let sql = "SELECT name, value FROM settings WHERE section = ? ORDER BY name";
    rows(database, sql, [<&str>::from(section)], |row| Ok((row.get("name")?, json(row, "value")?)))
}

impl Store {
    /// By name.
    pub fn values<T: DeserializeOwned>(&self, of: Section) -> Result<Vec<T>, Problem> {
        Ok(self.read(|database| section(database, of))?.into_iter().map(|(_, value)| value).collect())
    }

    /// `None` removes the name.
    pub fn set<T: Serialize>(&mut self, section: Section, name: &str, value: Option<&T>) -> Result<(), Problem> {
        self.write(|store, database| store.put_setting(database, section, name, value))
    }

    /// For values whose `place` says where their secret is. Returns the place that was discarded, if one was.
    pub fn set_with_secret<T: Serialize>(
        &mut self,
        section: Section,
        name: &str,
        value: Option<&T>,
    ) -> Result<Option<SecretsPlace>, Problem> {
        self.write(|store, database| {
            let place = || -> Outcome<Option<SecretsPlace>> {
                let sql = "SELECT value -> 'place' AS place FROM settings WHERE section = ? AND name = ?";
                Ok(rows(database, sql, (<&str>::from(section), name), |row| json::<Option<_>>(row, "place"))?
                    .pop()
                    .flatten())
            };
            let before = place()?;
            store.put_setting(database, section, name, value)?;
            let discarded = if before == place()? { None } else { before };
            store.discard_secrets(database, discarded.clone()).map(|()| discarded)
        })
    }

    pub fn preferences(&self) -> Result<Preferences, Problem> {
        let mut all = Preferences::from_iter(self.read(|database| section(database, Section::Preferences))?);
        all.extend(self.held.preferences.clone());
        all.retain(|_, value| !value.is_null());
        Ok(all)
    }

    pub(crate) fn put_setting<T: Serialize>(
        &self,
        database: &Database,
        section: Section,
        name: &str,
        value: Option<&T>,
    ) -> Outcome<()> {
        let word = <&str>::from(section);
        match value {
            Some(value) => execute(database, "REPLACE INTO settings VALUES (?, ?, ?)", (word, name, Json(value)))?,
            None => execute(database, "DELETE FROM settings WHERE section = ? AND name = ?", (word, name))?,
        };
        self.record(database, Change::Settings(section))
    }
}
