//! A gateway's keys and refresh tokens. They arrive whole, and only their digests are kept.

use jiff::{SignedDuration, Timestamp};
use plenum_protocol::{AccessProblem, GatewayKey, KeyId, KeyLimits, Problem, Secret};
use ring::digest::{SHA256, digest};
use rusqlite::{Connection as Database, Params};

use crate::{
    Change, Outcome, Store,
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

/// The keys that list the agent `old` or one of its models, as they are once it is called `new`.
fn renamed_in(database: &Database, old: &str, new: &str) -> Outcome<Vec<GatewayKey>> {
    let mut keys = select(database, "true", [])?;
    // A workflow's name may have a slash too, and `a/b` is then no part of `a`.
    let has_models = exists(database, "SELECT 1 FROM connections WHERE name IN (?, ?)", (old, new))?;
    keys.retain_mut(|GatewayKey { limits, .. }| {
        let mut is_listed = false;
        for agent in limits.agents.iter_mut().chain(&mut limits.grants) {
            let rest =
                agent.as_str().strip_prefix(old).filter(|rest| rest.is_empty() || has_models && rest.starts_with('/'));
            if let Some(renamed) = rest.map(|rest| format!("{new}{rest}")) {
                (*agent, is_listed) = (renamed.as_str().into(), true);
            }
        }
        is_listed
    });
    Ok(keys)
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

    /// Puts `new` in the place of the agent `old` in every key's lists. It writes only if one has it.
    pub fn rename_for_keys(&mut self, old: &str, new: &str) -> Result<Option<Change>, Problem> {
        if self.read(|database| renamed_in(database, old, new))?.is_empty() {
            return Ok(None);
        }
        self.write_synced(true, |store, database| store.rename_in_keys(database, old, new))
    }

    pub(crate) fn rename_in_keys(&self, database: &Database, old: &str, new: &str) -> Outcome<Option<Change>> {
        let keys = renamed_in(database, old, new)?;
        keys.iter().try_for_each(|key| self.update_key(database, key))?;
        Ok((!keys.is_empty()).then_some(Change::Keys))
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
