//! A gateway's keys and refresh tokens. They arrive whole, and only their digests are kept.

use jiff::{SignedDuration, Timestamp};
use plenum_protocol::{AccessProblem, AgentName, GatewayKey, KeyId, KeyLimits, LOCAL, Problem, Secret};
use ring::digest::{SHA256, digest};
use rusqlite::{Connection as Database, Params};

use crate::{
    Change, Outcome, Section, Store,
    sql::{Json, Time, execute, exists, json, rows},
};

const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_SESSIONS_OF_KEY: u32 = 1000;

pub fn hash(secret: &Secret) -> Vec<u8> {
    digest(&SHA256, secret.expose().as_bytes()).as_ref().to_vec()
}

fn select(database: &Database, condition: &str, parameters: impl Params) -> Outcome<Vec<GatewayKey>> {
    let sql = format!("SELECT key FROM gateway_keys WHERE {condition} ORDER BY id");
    rows(database, &sql, parameters, |row| json(row, "key"))
}

fn named(database: &Database, name: &str) -> Outcome<GatewayKey> {
    let missing = || Problem::from(AccessProblem::NoSuchKey { name: name.to_owned() }).into();
    select(database, "name = ?", [name])?.pop().ok_or_else(missing)
}

fn insert(database: &Database, key: &GatewayKey, digest: &[u8]) -> Outcome<()> {
    execute(database, "INSERT INTO gateway_keys VALUES (?, ?, ?, ?)", (key.id.0, &key.name, digest, Json(key)))
        .map(drop)
}

/// Whether the name is another agent's than a workflow's, or means something else in a key's lists.
fn is_shadowed(database: &Database, agent: &AgentName) -> Outcome<bool> {
    let host = agent.connection();
    let [assistants, councils, pools] = [Section::Assistants, Section::Councils, Section::Pools].map(<&str>::from);
    let sql = "SELECT 1 FROM connections WHERE name = ?
               UNION ALL SELECT 1 FROM settings WHERE name = ? AND section IN (?, ?, ?)";
    let values = (host, agent.as_str(), assistants, councils, pools);
    Ok(host == LOCAL || KeyLimits::reserves(host) || exists(database, sql, values)?)
}

fn as_removed(name: &str) -> String {
    [KeyLimits::REMOVED, name].concat()
}

fn keep_session(database: &Database, key: KeyId, session: &Secret, token: &Secret) -> Outcome<()> {
    let expires = Time(Timestamp::now() + SESSION_LIFE);
    execute(database, "REPLACE INTO gateway_sessions VALUES (?, ?, ?, ?)", (hash(session), key.0, hash(token), expires))
        .map(drop)
}

impl Store {
    pub fn gateway_keys(&self) -> Result<Vec<GatewayKey>, Problem> {
        self.read(|database| select(database, "true", []))
    }

    pub fn gateway_key_with(&self, secret: &Secret) -> Result<Option<GatewayKey>, Problem> {
        self.read(|database| Ok(select(database, "digest = ?", [hash(secret)])?.pop()))
    }

    pub fn add_gateway_key(&mut self, key: &GatewayKey, secret: &Secret) -> Result<(), Problem> {
        self.write_synced(true, |store, database| {
            if !select(database, "name = ?", [&key.name])?.is_empty() {
                return Err(Problem::NameTaken { name: key.name.clone() }.into());
            }
            insert(database, key, &hash(secret))?;
            store.record(database, Change::Keys)
        })
    }

    pub fn limit_gateway_key(&mut self, name: &str, limits: KeyLimits) -> Result<GatewayKey, Problem> {
        self.write_synced(true, |store, database| {
            let key = GatewayKey { limits, ..named(database, name)? };
            store.update_key(database, &key).map(|()| key)
        })
    }

    fn update_key(&self, database: &Database, key: &GatewayKey) -> Outcome<()> {
        execute(database, "UPDATE gateway_keys SET key = ? WHERE id = ?", (Json(key), key.id.0))?;
        self.record(database, Change::Keys)
    }

    /// Whether a workflow of this name is out of reach.
    pub fn is_shadowed(&self, agent: &AgentName) -> Result<bool, Problem> {
        self.read(|database| is_shadowed(database, agent))
    }

    /// Replaces each entry of the keys' lists for which `successor` gives a name.
    fn rewrite_keys(
        &self,
        database: &Database,
        successor: &dyn Fn(&AgentName) -> Outcome<Option<String>>,
    ) -> Outcome<Option<Change>> {
        let mut change = None;
        for mut key in select(database, "true", [])? {
            let mut is_listed = false;
            for agent in key.limits.agents.iter_mut().chain(&mut key.limits.grants) {
                if let Some(name) = successor(agent)? {
                    (*agent, is_listed) = (name.as_str().into(), true);
                }
            }
            if is_listed {
                self.update_key(database, &key)?;
                change = Some(Change::Keys);
            }
        }
        Ok(change)
    }

    /// Puts `new` in the place of the agent `old`, also before its models.
    pub(crate) fn rename_in_keys(&self, database: &Database, old: &str, new: &str) -> Outcome<Option<Change>> {
        // A workflow's name may have a slash too, and `a/b` is then no part of `a`.
        let has_models = exists(database, "SELECT 1 FROM connections WHERE name IN (?, ?)", (old, new))?;
        self.rewrite_keys(database, &|agent| {
            Ok(match agent.as_str().strip_prefix(old) {
                Some("") => Some(new.to_owned()),
                Some(model) if has_models && model.starts_with('/') => {
                    // Nor may the entry come to name a workflow that it was not given for.
                    let (renamed, sql) = ([new, model].concat(), "SELECT 1 FROM workflows WHERE sort_name = ?");
                    let is_workflows = exists(database, sql, [renamed.trim().to_lowercase()])?;
                    Some(if is_workflows { as_removed(agent.as_str()) } else { renamed })
                }
                _ => None,
            })
        })
    }

    /// Just before an agent is deleted, so that no key reaches whatever takes its name next.
    pub(crate) fn forget_in_keys(&self, database: &Database, name: &str) -> Outcome<()> {
        self.rename_in_keys(database, name, &as_removed(name)).map(drop)
    }

    /// Every spelling that reaches the workflow `old` follows it while it is an agent, and loses it once it is none.
    pub(crate) fn follow_workflow_in_keys(&self, database: &Database, old: &str, new: Option<&str>) -> Outcome<()> {
        let successor = match new {
            Some(new) if !is_shadowed(database, &new.into())? => new.to_owned(),
            _ => as_removed(old),
        };
        let old = old.to_lowercase();
        let rewritten = self.rewrite_keys(database, &|agent| {
            let reaches_it = agent.as_str().trim().to_lowercase() == old && !is_shadowed(database, agent)?;
            Ok(reaches_it.then(|| successor.clone()))
        });
        rewritten.map(drop)
    }

    /// Removes a council, a pool, or an assistant with what it was granted. Keys lose it.
    pub fn remove_agent(&mut self, section: Section, name: &str) -> Result<(), Problem> {
        self.write(|store, database| {
            store.forget_in_keys(database, name)?;
            if section == Section::Assistants {
                execute(database, "DELETE FROM grants WHERE agent = ?", [name])?;
            }
            store.put_setting(database, section, name, None::<&()>)
        })
    }

    pub fn revoke_gateway_key(&mut self, name: &str) -> Result<(), Problem> {
        self.write_synced(true, |store, database| {
            execute(database, "DELETE FROM gateway_keys WHERE id = ?", [named(database, name)?.id.0])?;
            store.record(database, Change::Keys)
        })
    }

    /// `None` if the key is gone. Past the limit, the key's longest unused session ends.
    pub fn open_session(
        &mut self,
        key: KeyId,
        session: &Secret,
        token: &Secret,
    ) -> Result<Option<GatewayKey>, Problem> {
        self.write(|_, database| {
            let Some(found) = select(database, "id = ?", [key.0])?.pop() else { return Ok(None) };
            keep_session(database, key, session, token)?;
            let sql = "DELETE FROM gateway_sessions WHERE expires < ? OR id IN
                       (SELECT id FROM gateway_sessions WHERE key = ? ORDER BY expires DESC LIMIT -1 OFFSET ?)";
            execute(database, sql, (Time(Timestamp::now()), key.0, MAX_SESSIONS_OF_KEY))?;
            Ok(Some(found))
        })
    }

    /// Puts `next` in the place of `spent`. A token that was spent before has been copied, so it ends the session.
    pub fn renew_session(
        &mut self,
        session: &Secret,
        spent: &Secret,
        next: &Secret,
    ) -> Result<Option<GatewayKey>, Problem> {
        self.write(|_, database| {
            let condition = "id = (SELECT key FROM gateway_sessions WHERE id = ? AND digest = ? AND expires > ?)";
            let key = select(database, condition, (hash(session), hash(spent), Time(Timestamp::now())))?.pop();
            match &key {
                Some(key) => keep_session(database, key.id, session, next)?,
                None => drop(execute(database, "DELETE FROM gateway_sessions WHERE id = ?", [hash(session)])?),
            }
            Ok(key)
        })
    }

    /// For a restore, which must neither lock anybody out nor bring back a revoked key.
    pub(crate) fn keys_to_carry(&self) -> Vec<(GatewayKey, Vec<u8>)> {
        let sql = "SELECT key, digest FROM gateway_keys";
        // Those of a damaged file are lost, and the restore goes on.
        let read = |row: &rusqlite::Row| Ok((json(row, "key")?, row.get("digest")?));
        self.read(|database| rows(database, sql, [], read)).unwrap_or_default()
    }

    pub(crate) fn carry_keys(&mut self, keys: &[(GatewayKey, Vec<u8>)]) -> Result<(), Problem> {
        self.write_synced(true, |_, database| {
            execute(database, "DELETE FROM gateway_keys", [])?;
            keys.iter().try_for_each(|(key, digest)| insert(database, key, digest))
        })
    }
}
