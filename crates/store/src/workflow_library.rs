//! Saved workflows, each with its earlier versions.

mod thinning;
mod triggers;

use jiff::Timestamp;
use plenum_protocol::{
    AgentName, Page, Problem, SavedWorkflow, WorkflowId, WorkflowProblem, WorkflowSummary, WorkflowVersion,
    workflow::{Action, Workflow},
};
use rusqlite::{Connection as Database, Row};

use crate::{
    Change, Outcome, Store,
    sql::{Json, Time, execute, exists, json, rows},
};
pub use triggers::StoredTrigger;

const PAGE_ITEMS: u32 = 1000;

/// Why a workflow is written.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Made or changed by a person, who saw the revision `based_on`.
    Own { based_on: Option<u64> },
    /// An earlier version takes the place of this revision.
    Restored { based_on: u64 },
    /// A new one that nobody has reviewed.
    Foreign { remote: Option<(String, String)> },
}

impl Store {
    /// By name.
    pub fn workflows(&self, after: Option<&str>) -> Result<Page<WorkflowSummary>, Problem> {
        let sql = "SELECT * FROM workflows WHERE sort_name > ? ORDER BY sort_name LIMIT ?";
        let items = self.read(|database| rows(database, sql, (after.unwrap_or_default(), PAGE_ITEMS), summary_of))?;
        let last = items.last().filter(|_| items.len() == PAGE_ITEMS as usize);
        Ok(Page { next: last.map(|last| last.name.to_lowercase()), items })
    }

    pub fn workflow_ids(&self) -> Result<Vec<WorkflowId>, Problem> {
        self.read(ids)
    }

    pub fn workflow_summary(&self, id: WorkflowId) -> Result<Option<WorkflowSummary>, Problem> {
        self.read(|database| summary(database, id))
    }

    /// The summary is always that of the newest revision.
    pub fn workflow(&self, id: WorkflowId, revision: Option<u64>) -> Result<SavedWorkflow, Problem> {
        self.read(|database| find(database, id, revision))
    }

    /// In any case of letters.
    pub fn workflow_named(&self, name: &str) -> Result<Option<SavedWorkflow>, Problem> {
        self.read(|database| {
            let sql = "SELECT id FROM workflows WHERE sort_name = ?";
            let id = rows(database, sql, [name.trim().to_lowercase()], |row| row.get(0).map(WorkflowId))?.pop();
            id.map(|id| find(database, id, None)).transpose()
        })
    }

    /// The newest first. Thinning keeps them to one page.
    pub fn workflow_versions(&self, id: WorkflowId) -> Result<Vec<WorkflowVersion>, Problem> {
        Ok(self.read(|database| versions(database, id))?.into_iter().map(|(version, _)| version).collect())
    }

    /// A name that another workflow has gets a number. A save that changes nothing adds no revision.
    pub fn save_workflow(&mut self, id: WorkflowId, workflow: Workflow, edit: Edit) -> Result<SavedWorkflow, Problem> {
        self.write(|store, database| store.put_workflow(database, id, workflow, edit))
    }

    /// The workflows that call it follow, and if it `is_agent` under both names, all that ask it. Returns what changed.
    pub fn rename_workflow(&mut self, id: WorkflowId, name: &str, is_agent: bool) -> Result<Vec<Change>, Problem> {
        self.write(|store, database| {
            if free_name(database, id, name)? != name {
                return Err(Problem::NameTaken { name: name.to_owned() }.into());
            }
            let spelled = find(database, id, None)?.summary.name;
            let old = spelled.to_lowercase();
            let mut changes = store.rewrite_workflows(database, |workflow| {
                let calls = workflow.nodes.iter_mut().filter_map(|node| match &mut node.action {
                    Action::Workflow(call) => Some(&mut call.workflow),
                    Action::Agent(task) if is_agent => Some(&mut task.agent),
                    _ => None,
                });
                let mentions = calls.chain([&mut workflow.name]).filter(|used| used.trim().to_lowercase() == old);
                mentions.for_each(|used| name.clone_into(used));
            })?;
            if is_agent {
                changes.extend(store.follow_rename(database, &spelled, name)?);
            }
            Ok(changes)
        })
    }

    /// Follows a connection's rename in every workflow.
    pub(crate) fn rename_workflow_agents(
        &self,
        database: &Database,
        rename: impl Fn(&mut AgentName) -> bool,
    ) -> Outcome<Vec<Change>> {
        self.rewrite_workflows(database, |workflow| workflow.visit_agents(&mut |agent| _ = rename(agent)))
    }

    /// Follows a channel's rename in the nodes that send to it and the triggers that listen to it.
    pub(crate) fn rename_workflow_channel(&self, database: &Database, old: &str, new: &str) -> Outcome<Vec<Change>> {
        self.rewrite_workflows(database, |workflow| {
            let sent_to = workflow.nodes.iter_mut().filter_map(|node| match &mut node.action {
                Action::Send(message) => Some(&mut message.channel),
                _ => None,
            });
            let heard = workflow.triggers.iter_mut().filter_map(|trigger| trigger.channel.as_mut());
            sent_to.chain(heard).filter(|name| name.trim() == old).for_each(|name| new.clone_into(name));
        })
    }

    fn rewrite_workflows(&self, database: &Database, rewrite: impl Fn(&mut Workflow)) -> Outcome<Vec<Change>> {
        let mut changes = Vec::new();
        for id in ids(database)? {
            let SavedWorkflow { summary, mut workflow, .. } = find(database, id, None)?;
            rewrite(&mut workflow);
            let saved = self.put_workflow(database, id, *workflow, Edit::Own { based_on: None })?;
            changes.extend((saved.summary != summary).then_some(Change::Workflow(id)));
        }
        Ok(changes)
    }

    fn put_workflow(
        &self,
        database: &Database,
        id: WorkflowId,
        mut workflow: Workflow,
        edit: Edit,
    ) -> Outcome<SavedWorkflow> {
        let now = Timestamp::now();
        workflow.name = free_name(database, id, &workflow.name)?;
        let previous = summary(database, id)?.map(|_| find(database, id, None)).transpose()?;
        let (based_on, is_restored) = match edit {
            Edit::Own { based_on } => (based_on, false),
            Edit::Restored { based_on } => (Some(based_on), true),
            Edit::Foreign { .. } => (None, false),
        };
        let (revision, is_trusted, remote) = match (previous, edit) {
            (Some(previous), _) if *previous.workflow == workflow => return Ok(previous),
            (Some(SavedWorkflow { summary, workflow: before, remote }), _) => {
                if based_on.is_some_and(|seen| seen != summary.revision) {
                    return Err(Problem::from(WorkflowProblem::WorkflowChangedElsewhere).into());
                }
                if is_restored || workflow.nodes.len() < before.nodes.len() {
                    let sql = "UPDATE workflow_versions SET is_landmark = 1 WHERE workflow = ? AND revision = ?";
                    execute(database, sql, (id.0, summary.revision as i64))?;
                }
                if summary.name != workflow.name {
                    self.follow_workflow_in_keys(database, &summary.name, Some(&workflow.name))?;
                }
                (summary.revision + 1, summary.is_trusted, remote)
            }
            (None, _) if based_on.is_some() => return Err(Problem::not_found(id).into()),
            (None, Edit::Foreign { remote }) => (1, false, remote),
            (None, _) => (1, true, None),
        };
        let name = &workflow.name;
        let sql = "INSERT INTO workflows VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
                       ON CONFLICT (id) DO UPDATE SET name = ?2, sort_name = ?3, revision = ?4, saved_at = ?5";
        let number = revision as i64;
        execute(database, sql, (id.0, name, name.to_lowercase(), number, Time(now), is_trusted, Json(&remote)))?;
        let version = (id.0, number, Time(now), workflow.nodes.len() as i64, Json(&workflow));
        execute(database, "INSERT INTO workflow_versions VALUES (?, ?, ?, ?, 0, ?)", version)?;
        for outlived in thinning::outlived(&versions(database, id)?) {
            let sql = "DELETE FROM workflow_versions WHERE workflow = ? AND revision = ?";
            execute(database, sql, (id.0, outlived as i64))?;
        }
        triggers::follow(database, id, &workflow.triggers, now)?;
        self.record(database, Change::Workflow(id))?;
        let summary = WorkflowSummary { id, name: name.clone(), revision, saved_at: now, is_trusted };
        Ok(SavedWorkflow { summary, workflow: Box::new(workflow), remote })
    }

    /// All of them or none, each only at the revision that was reviewed.
    pub fn trust_workflows(&mut self, reviewed: &[(WorkflowId, u64)]) -> Result<(), Problem> {
        self.write(|store, database| {
            for &(id, revision) in reviewed {
                let sql = "UPDATE workflows SET is_trusted = 1 WHERE id = ? AND revision = ?";
                if execute(database, sql, (id.0, revision as i64))? == 0 {
                    return Err(Problem::from(WorkflowProblem::WorkflowChangedElsewhere).into());
                }
                store.record(database, Change::Workflow(id))?;
            }
            Ok(())
        })
    }

    pub fn set_workflow_remote(&mut self, id: WorkflowId, url: &str, remote_id: &str) -> Result<(), Problem> {
        let sql = "UPDATE workflows SET remote = ? WHERE id = ?";
        self.write(|_, database| execute(database, sql, (Json((url, remote_id)), id.0)).map(drop))
    }

    pub fn remove_workflow(&mut self, id: WorkflowId) -> Result<(), Problem> {
        self.write(|store, database| {
            let name = summary(database, id)?.ok_or_else(|| Problem::not_found(id))?.name;
            store.follow_workflow_in_keys(database, &name, None)?;
            execute(database, "DELETE FROM workflows WHERE id = ?", [id.0])?;
            store.record(database, Change::Workflow(id))
        })
    }
}

fn ids(database: &Database) -> Outcome<Vec<WorkflowId>> {
    rows(database, "SELECT id FROM workflows", [], |row| row.get(0).map(WorkflowId))
}

fn free_name(database: &Database, id: WorkflowId, wish: &str) -> Outcome<String> {
    let (mut name, mut number) = (wish.to_owned(), 1);
    while exists(database, "SELECT 1 FROM workflows WHERE sort_name = ? AND id != ?", (name.to_lowercase(), id.0))? {
        number += 1;
        name = format!("{wish} {number}");
    }
    Ok(name)
}

fn summary(database: &Database, id: WorkflowId) -> Outcome<Option<WorkflowSummary>> {
    Ok(rows(database, "SELECT * FROM workflows WHERE id = ?", [id.0], summary_of)?.pop())
}

fn find(database: &Database, id: WorkflowId, revision: Option<u64>) -> Outcome<SavedWorkflow> {
    let sql = "SELECT workflows.*, definition FROM workflows JOIN workflow_versions AS versions ON workflow = id
               WHERE id = ? AND versions.revision = coalesce(?, workflows.revision)";
    let mut found = rows(database, sql, (id.0, revision.map(|revision| revision as i64)), |row| {
        Ok(SavedWorkflow {
            summary: summary_of(row)?,
            workflow: json(row, "definition")?,
            remote: json(row, "remote")?,
        })
    })?;
    Ok(found.pop().ok_or_else(|| Problem::not_found(id))?)
}

/// Each with whether it is a landmark.
fn versions(database: &Database, id: WorkflowId) -> Outcome<Vec<(WorkflowVersion, bool)>> {
    let sql = "SELECT revision, saved_at, nodes, is_landmark FROM workflow_versions WHERE workflow = ?
               ORDER BY revision DESC";
    rows(database, sql, [id.0], |row| {
        let (revision, saved_at, nodes): (i64, Time, i64) = (row.get(0)?, row.get(1)?, row.get(2)?);
        Ok((WorkflowVersion { revision: revision as u64, saved_at: saved_at.0, nodes: nodes as usize }, row.get(3)?))
    })
}

fn summary_of(row: &Row) -> rusqlite::Result<WorkflowSummary> {
    Ok(WorkflowSummary {
        id: WorkflowId(row.get("id")?),
        name: row.get("name")?,
        revision: row.get::<_, i64>("revision")? as u64,
        saved_at: row.get::<_, Time>("saved_at")?.0,
        is_trusted: row.get("is_trusted")?,
    })
}
