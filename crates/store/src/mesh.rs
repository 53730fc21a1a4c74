//! What the mesh has measured: calls between agents, uptime and circuits.

use std::collections::HashMap;

use jiff::Timestamp;
use plenum_protocol::{AgentName, ConnectionId, Edge, LatencySample, NodeId, Problem, Relation};
use rusqlite::{Connection as Database, Row};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Outcome, Store,
    sql::{Json, Time, execute, json, rows},
};

const UPTIME_DAYS: i64 = 7;
const SECONDS_PER_DAY: i64 = 86_400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    pub passed: u32,
    pub total: u32,
}

fn today() -> i64 {
    Timestamp::now().as_second() / SECONDS_PER_DAY
}

impl Store {
    pub fn hold_call(&mut self, caller: NodeId, callee: NodeId) {
        *self.held.calls.entry((caller, callee)).or_default() += 1;
    }

    pub(crate) fn write_calls(&self, database: &Database) -> Outcome<()> {
        for ((caller, callee), count) in &self.held.calls {
            let sql = "INSERT INTO calls VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count";
            execute(database, sql, (&caller.0, &callee.0, count))?;
        }
        Ok(())
    }

    /// Either end may have been removed since.
    pub fn calls(&self) -> Result<Vec<Edge>, Problem> {
        let edge = |row: &Row| {
            let relation = Relation::Calls { count: row.get::<_, i64>(2)?.unsigned_abs() };
            Ok(Edge { from: NodeId(row.get(0)?), to: NodeId(row.get(1)?), relation })
        };
        self.read(|database| rows(database, "SELECT caller, callee, count FROM calls", [], edge))
    }

    /// Adds them to today's, and forgets what is too old or belongs to no connection.
    pub fn add_checks(&mut self, all: &HashMap<ConnectionId, Checks>) -> Result<(), Problem> {
        self.write(|_, database| {
            for (id, Checks { passed, total }) in all {
                let sql = "INSERT INTO uptime VALUES (?1, ?2, ?3, ?4)
                           ON CONFLICT DO UPDATE SET passed = passed + ?3, total = total + ?4";
                execute(database, sql, (id.0, today(), passed, total))?;
            }
            execute(database, "DELETE FROM uptime WHERE day <= ?", [today() - UPTIME_DAYS])?;
            execute(database, "DELETE FROM circuits WHERE connection NOT IN (SELECT id FROM connections)", []).map(drop)
        })
    }

    /// Those of the last seven days.
    pub fn checks(&self, id: ConnectionId) -> Result<Checks, Problem> {
        let sql =
            "SELECT coalesce(sum(passed), 0), coalesce(sum(total), 0) FROM uptime WHERE connection = ? AND day > ?";
        let checks = |row: &Row| Ok(Checks { passed: row.get(0)?, total: row.get(1)? });
        self.read(|database| Ok(database.prepare_cached(sql)?.query_one((id.0, today() - UPTIME_DAYS), checks)?))
    }

    /// The agent's latest waits for a first token, oldest first.
    pub fn waits(&self, agent: &AgentName, since: Timestamp, limit: u32) -> Result<Vec<LatencySample>, Problem> {
        let sql = "SELECT * FROM (SELECT booked_at, first_token_ms FROM usage
                                  WHERE booked_at >= ? AND agent = ? AND first_token_ms IS NOT NULL
                                  ORDER BY booked_at DESC LIMIT ?) ORDER BY booked_at";
        let sample =
            |row: &Row| Ok(LatencySample { at: row.get::<_, Time>(0)?.0, ms: row.get::<_, i64>(1)?.unsigned_abs() });
        self.read(|database| rows(database, sql, (Time(since), agent.as_str(), limit), sample))
    }

    /// The store does not look inside a circuit's state.
    pub fn circuits<State: DeserializeOwned>(&self) -> Result<HashMap<ConnectionId, State>, Problem> {
        let entry = |row: &Row| Ok((ConnectionId(row.get("connection")?), json(row, "state")?));
        self.read(|database| rows(database, "SELECT * FROM circuits", [], entry)).map(HashMap::from_iter)
    }

    /// If it `is_news`, other processes hear of it as a change to the connections.
    pub fn set_circuit(
        &mut self,
        id: ConnectionId,
        state: Option<&impl Serialize>,
        is_news: bool,
    ) -> Result<(), Problem> {
        self.write(|store, database| {
            match state {
                Some(state) => execute(database, "REPLACE INTO circuits VALUES (?, ?)", (id.0, Json(state)))?,
                None => execute(database, "DELETE FROM circuits WHERE connection = ?", [id.0])?,
            };
            if is_news { store.record(database, crate::Change::Connections) } else { Ok(()) }
        })
    }
}
