//! The triggers that are switched on. Of all processes that see a time come, exactly one claims it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use plenum_protocol::{Problem, WorkflowId, workflow::Trigger};
use rusqlite::Connection as Database;

use crate::{
    Outcome, Store,
    sql::{Json, Time, execute, json, rows},
};

#[derive(Clone, Debug)]
pub struct StoredTrigger {
    pub workflow: WorkflowId,
    pub name: String,
    pub trigger: Trigger,
    /// All times up to here have been dealt with.
    pub settled_at: Timestamp,
    pub fired_at: Option<Timestamp>,
    /// Names it across saves.
    pub schedule: String,
    /// A cluster fires it.
    pub is_on_cluster: bool,
}

impl Store {
    pub fn triggers(&self) -> Result<Vec<StoredTrigger>, Problem> {
        let sql = "SELECT own.*, name, EXISTS (
                       SELECT * FROM cluster_schedules WHERE (workflow, schedule) = (own.workflow, own.schedule)
                   ) AS is_on_cluster FROM workflow_triggers AS own JOIN workflows ON id = workflow";
        self.read(|database| {
            rows(database, sql, [], |row| {
                Ok(StoredTrigger {
                    workflow: WorkflowId(row.get("workflow")?),
                    name: row.get("name")?,
                    trigger: json(row, "definition")?,
                    settled_at: row.get::<_, Time>("settled_at")?.0,
                    fired_at: row.get::<_, Option<Time>>("fired_at")?.map(|time| time.0),
                    schedule: row.get("schedule")?,
                    is_on_cluster: row.get("is_on_cluster")?,
                })
            })
        })
    }

    /// Has it count from `now` again, after a clock that was far ahead has been put right.
    pub fn rewind_trigger(&mut self, stored: &StoredTrigger, now: Timestamp) -> Result<(), Problem> {
        let sql = "UPDATE workflow_triggers SET settled_at = ? WHERE workflow = ? AND schedule = ? AND settled_at = ?";
        let values = (Time(now), stored.workflow.0, &stored.schedule, Time(stored.settled_at));
        self.write(|_, database| execute(database, sql, values).map(drop))
    }

    /// False if another process was first, or the trigger is off by now.
    pub fn claim_trigger(&mut self, stored: &StoredTrigger, time: Timestamp) -> Result<bool, Problem> {
        let sql = "UPDATE workflow_triggers SET settled_at = ?1, fired_at = ?1
                   WHERE workflow = ?2 AND schedule = ?3 AND settled_at < ?1";
        self.write(|_, database| Ok(execute(database, sql, (Time(time), stored.workflow.0, &stored.schedule))? > 0))
    }
}

/// One that is new, or has a new schedule, counts from `now`. The others go on where they were.
pub fn follow(database: &Database, id: WorkflowId, triggers: &[Trigger], now: Timestamp) -> Outcome<()> {
    let (mut twins, mut schedules) = (BTreeMap::new(), Vec::new());
    for trigger in triggers {
        let times = (trigger.cron.trim(), trigger.time_zone.trim());
        let twin = twins.entry(times).and_modify(|twin| *twin += 1).or_insert(0);
        if trigger.enabled {
            let schedule = schedules.push_mut(format!("{twin} {} {}", times.0, times.1));
            let sql = "INSERT INTO workflow_triggers VALUES (?1, ?2, ?3, ?4, NULL)
                       ON CONFLICT DO UPDATE SET definition = ?3";
            execute(database, sql, (id.0, &*schedule, Json(trigger), Time(now)))?;
        }
    }
    let sql = "DELETE FROM workflow_triggers WHERE workflow = ? AND schedule NOT IN (SELECT value FROM json_each(?))";
    execute(database, sql, (id.0, Json(schedules))).map(drop)
}
