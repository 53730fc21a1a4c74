//! The task board. A task is read and written whole in one transaction, so no process undoes another's change.

use jiff::Timestamp;
use plenum_protocol::{
    AgentName, Page, Problem, ProjectId, RunId, Task, TaskBoard, TaskCard, TaskColumn, TaskDetail, TaskId, TaskLine,
    TaskLineKind, TaskProblem, TaskProject, TaskReason, TaskSetup, workflow::Stage,
};
use rusqlite::{Connection as Database, Params};
use serde::{Deserialize, Serialize};

use crate::{
    Change, Outcome, Store,
    connections::Rename,
    sql::{Json, Time, Word, execute, json, rows},
};

const PAGE_CARDS: usize = 1000;
const PAGE_LINES: u32 = 2000;

type Edit<'a> = Box<dyn FnOnce(&mut StoredTask) -> Result<(), Problem> + 'a>;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredTask {
    pub card: TaskCard,
    pub detail: TaskDetail,
    pub progress: TaskProgress,
}

impl From<StoredTask> for Task {
    fn from(StoredTask { card, detail, .. }: StoredTask) -> Self {
        Self { card, detail }
    }
}

/// What the pipeline keeps so that no step is done twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskProgress {
    /// What the steps of the spec that are done have written.
    pub spec_notes: Vec<(Stage, String)>,
    /// The spec that the plan was made for.
    pub planned_spec: String,
    /// The fingerprint of the question that the step at work has asked, and the reply.
    pub reply: Option<(String, String)>,
    /// How many of that step's replies could not be used, and what was wrong with the last.
    pub misread: Option<(u32, String)>,
    /// Why the latest round goes to a person and not to the fixer.
    pub escalation: Option<TaskReason>,
    /// Those that a person has let run on a system without a sandbox.
    pub unconfined_commands: Vec<String>,
    /// The latest round that has its verdict.
    pub judged_round: u32,
    /// The round in which a person last had the task, from which the limit on rounds counts.
    pub handed_round: u32,
    /// The commit that the reviewer passed.
    pub passed_commit: String,
    /// Each issue since a person last had the task, with the number of rounds that it came up in.
    pub sightings: Vec<(String, u32)>,
    /// The files that its agents' file tools have written since a person last had the task.
    pub written_files: Vec<String>,
    /// It is with a person, and goes through another round when it is run.
    pub is_handed_over: bool,
    /// Until the task next comes to rest.
    pub grants_all: bool,
    /// Its run is past a step that has to be done again.
    pub needs_new_run: bool,
    /// When it goes on by itself, if a usage limit has halted it.
    pub next_try: Option<Timestamp>,
    /// How often it has done so since an agent last finished a step.
    pub tries_at_limit: u8,
}

impl Store {
    pub fn task_board(&self) -> Result<TaskBoard, Problem> {
        self.read(|database| {
            let mut projects = projects(database)?;
            projects.sort_by_cached_key(|project| project.name.to_lowercase());
            Ok(TaskBoard { projects, ..queue(database)? })
        })
    }

    pub fn set_task_queue(&mut self, at_once: u8, is_paused: bool) -> Result<(), Problem> {
        self.write(|store, database| {
            execute(database, "REPLACE INTO task_queue VALUES (1, ?, ?)", (at_once, is_paused))?;
            store.record(database, Change::TaskBoard)
        })
    }

    /// `edit` gets the project that has this path, or else `new`.
    pub fn save_task_project(
        &mut self,
        new: TaskProject,
        edit: &dyn Fn(&mut TaskProject),
    ) -> Result<TaskProject, Problem> {
        self.write(|store, database| {
            let sql = "SELECT project FROM task_projects WHERE path = ?";
            let mut project = rows(database, sql, [&new.path], |row| json(row, "project"))?.pop().unwrap_or(new);
            edit(&mut project);
            let sql = "INSERT INTO task_projects VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET project = ?3";
            execute(database, sql, (project.id.0, &project.path, Json(&project)))?;
            store.record(database, Change::TaskBoard).map(|()| project)
        })
    }

    pub fn remove_task_project(&mut self, id: ProjectId) -> Result<(), Problem> {
        self.write(|store, database| {
            execute(database, "DELETE FROM task_projects WHERE id = ?", [id.0])?;
            store.record(database, Change::TaskBoard)
        })
    }

    /// It gets its id here, and goes last in its column.
    pub fn add_task(&mut self, mut task: StoredTask) -> Result<StoredTask, Problem> {
        self.write(|store, database| {
            task.card.rank = last_rank(database, task.card.column)? + 1.0;
            let sql = "INSERT INTO tasks VALUES (NULL, ?, '', 0, NULL, NULL, '', '', '') RETURNING id";
            task.card.id = TaskId(database.query_one(sql, [task.card.project.0], |row| row.get(0))?);
            store.put_task(database, &task).map(|()| task)
        })
    }

    pub fn task(&self, id: TaskId) -> Result<StoredTask, Problem> {
        self.read(|database| find(database, id))
    }

    /// Gives the task as it was and as it is. A card that changes its column but not its rank goes last.
    ///
    /// One that starts running is this process's, or is refused as [`Problem::TooBusy`] if no place is free.
    pub fn change_task(&mut self, id: TaskId, edit: Edit<'_>) -> Result<(StoredTask, StoredTask), Problem> {
        self.write(|store, database| {
            let before = find(database, id)?;
            let mut task = before.clone();
            edit(&mut task)?;
            if task == before {
                return Ok((before, task));
            }
            if task.card.column != before.card.column && task.card.rank == before.card.rank {
                task.card.rank = last_rank(database, task.card.column)? + 1.0;
            }
            if task.card.is_running != before.card.is_running {
                let (at_once, sql) = (queue(database)?.at_once, "SELECT count(*) FROM tasks WHERE process IS NOT NULL");
                if task.card.is_running && database.query_one(sql, [], |row| row.get::<_, u32>(0))? >= at_once.into() {
                    return Err(Problem::TooBusy { limit: at_once.into() }.into());
                }
                let process = task.card.is_running.then_some(&store.process);
                execute(database, "UPDATE tasks SET process = ? WHERE id = ?", (process, id.0))?;
            }
            task.card.changed_at = Timestamp::now();
            store.put_task(database, &task).map(|()| (before, task))
        })
    }

    fn put_task(&self, database: &Database, StoredTask { card, detail, progress }: &StoredTask) -> Outcome<()> {
        let sql = "UPDATE tasks SET lane = ?, rank = ?, run = ?, card = ?, detail = ?, progress = ? WHERE id = ?";
        let (lane, run) = (card.column.to_string(), card.run.map(|run| run.0));
        execute(database, sql, (lane, card.rank, run, Json(card), Json(detail), Json(progress), card.id.0))?;
        self.record(database, Change::Task(card.id))
    }

    /// Follows an agent's rename in every task, and in what the projects give to new ones.
    pub(crate) fn rename_task_agents(&self, database: &Database, rename: Rename) -> Outcome<Vec<Change>> {
        let follows = |setup: &mut TaskSetup| {
            setup.seats.values_mut().flat_map(|seat| &mut seat.agent).fold(false, |any, agent| rename(agent) | any)
        };
        let mut changes = Vec::new();
        for mut project in projects(database)? {
            if follows(&mut project.defaults) {
                execute(database, "UPDATE task_projects SET project = ? WHERE id = ?", (Json(&project), project.id.0))?;
                self.record(database, Change::TaskBoard)?;
                changes.push(Change::TaskBoard);
            }
        }
        for id in rows(database, "SELECT id FROM tasks", [], |row| row.get(0).map(TaskId))? {
            let mut task = find(database, id)?;
            if follows(&mut task.detail.setup) | task.card.agent.as_mut().is_some_and(rename) {
                self.put_task(database, &task)?;
                changes.push(Change::Task(id));
            }
        }
        Ok(changes)
    }

    pub fn remove_task(&mut self, id: TaskId) -> Result<(), Problem> {
        self.write(|store, database| {
            execute(database, "DELETE FROM tasks WHERE id = ?", [id.0])?;
            store.record(database, Change::Task(id))
        })
    }

    /// `None` once it is removed.
    pub fn task_card(&self, id: TaskId) -> Result<Option<TaskCard>, Problem> {
        Ok(self.cards("id = ?", [id.0])?.pop())
    }

    pub fn task_of_run(&self, run: RunId) -> Result<Option<TaskCard>, Problem> {
        Ok(self.cards("run = ?", [run.0])?.pop())
    }

    /// By rank.
    pub fn tasks_in(&self, column: TaskColumn) -> Result<Vec<TaskCard>, Problem> {
        self.cards("lane = ? ORDER BY rank, id", [column.to_string()])
    }

    /// The oldest first.
    pub fn tasks_of(&self, project: ProjectId) -> Result<Vec<TaskCard>, Problem> {
        self.cards("project = ? ORDER BY id", [project.0])
    }

    /// The oldest first, which is `first`.
    pub fn task_rivals(&self, first: TaskId) -> Result<Vec<TaskCard>, Problem> {
        self.cards("id >= ?1 AND card ->> 'arena' = ?1 ORDER BY id", [first.0])
    }

    pub fn task_cards(&self, after: Option<&str>) -> Result<Page<TaskCard>, Problem> {
        let below =
            after.map_or(Ok(u32::MAX), str::parse).map_err(|_| Problem::bad_request("`after` is not from a page"))?;
        let items = self.cards("id < ? ORDER BY id DESC LIMIT ?", (below, PAGE_CARDS as u32))?;
        Ok(Page { next: items.get(PAGE_CARDS - 1).map(|last| last.id.0.to_string()), items })
    }

    fn cards(&self, condition: &str, parameters: impl Params) -> Result<Vec<TaskCard>, Problem> {
        let sql = format!("SELECT card FROM tasks WHERE {condition}");
        self.read(|database| rows(database, &sql, parameters, |row| json(row, "card")))
    }

    /// Those whose process ended while it worked on them.
    pub fn orphaned_tasks(&self) -> Result<Vec<TaskId>, Problem> {
        self.read(|database| {
            let sql = "SELECT id, process FROM tasks WHERE process IS NOT NULL AND process != ?";
            let mut orphans = Vec::new();
            for (id, process) in
                rows(database, sql, [&self.process], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?
            {
                orphans.extend((!self.presence.is_alive(&process)?).then_some(TaskId(id)));
            }
            Ok(orphans)
        })
    }

    /// Like [`Self::change_task`], for one of [`Self::orphaned_tasks`]. `None` if another process has seen to it.
    pub fn interrupt_task(
        &mut self,
        id: TaskId,
        edit: &dyn Fn(&mut StoredTask),
    ) -> Result<Option<(StoredTask, StoredTask)>, Problem> {
        self.write(|store, database| {
            let sql = "SELECT process FROM tasks WHERE id = ? AND process IS NOT NULL";
            let Some(process) = rows(database, sql, [id.0], |row| row.get::<_, String>(0))?.pop() else {
                return Ok(None);
            };
            if process == store.process || store.presence.is_alive(&process)? {
                return Ok(None);
            }
            let before = find(database, id)?;
            let mut task = before.clone();
            edit(&mut task);
            execute(database, "UPDATE tasks SET process = NULL WHERE id = ?", [id.0])?;
            store.put_task(database, &task).map(|()| Some((before, task)))
        })
    }

    pub fn add_task_line(
        &mut self,
        id: TaskId,
        kind: TaskLineKind,
        agent: Option<&AgentName>,
        text: &str,
    ) -> Result<(), Problem> {
        self.write(|store, database| {
            let sql = "INSERT INTO task_lines SELECT NULL, id, ?, ?, ?, ? FROM tasks WHERE id = ?";
            execute(
                database,
                sql,
                (Time(Timestamp::now()), kind.to_string(), agent.map(AgentName::as_str), text, id.0),
            )?;
            store.record(database, Change::TaskLog(id))
        })
    }

    pub fn task_lines(&self, id: TaskId, after: u64) -> Result<Vec<TaskLine>, Problem> {
        let sql = "SELECT * FROM task_lines WHERE task = ? AND number > ? ORDER BY number DESC LIMIT ?";
        let mut lines = self.read(|database| {
            rows(database, sql, (id.0, i64::try_from(after).unwrap_or(i64::MAX), PAGE_LINES), |row| {
                Ok(TaskLine {
                    number: row.get::<_, i64>("number")?.unsigned_abs(),
                    at: row.get::<_, Time>("at")?.0,
                    kind: row.get::<_, Word<_>>("kind")?.0,
                    agent: row.get::<_, Option<String>>("agent")?.as_deref().map(AgentName::from),
                    text: row.get("text")?,
                })
            })
        })?;
        lines.reverse();
        Ok(lines)
    }
}

fn projects(database: &Database) -> Outcome<Vec<TaskProject>> {
    rows(database, "SELECT project FROM task_projects", [], |row| json(row, "project"))
}

/// Without its projects.
fn queue(database: &Database) -> Outcome<TaskBoard> {
    let read =
        |row: &rusqlite::Row| Ok(TaskBoard { projects: Vec::new(), at_once: row.get(0)?, is_paused: row.get(1)? });
    Ok(rows(database, "SELECT at_once, is_paused FROM task_queue", [], read)?.pop().unwrap_or_default())
}

fn last_rank(database: &Database, column: TaskColumn) -> Outcome<f64> {
    let sql = "SELECT coalesce(max(rank), 0.0) FROM tasks WHERE lane = ?";
    Ok(database.query_one(sql, [column.to_string()], |row| row.get(0))?)
}

fn find(database: &Database, id: TaskId) -> Outcome<StoredTask> {
    let mut found = rows(database, "SELECT * FROM tasks WHERE id = ?", [id.0], |row| {
        Ok(StoredTask { card: json(row, "card")?, detail: json(row, "detail")?, progress: json(row, "progress")? })
    })?;
    Ok(found.pop().ok_or_else(|| Problem::from(TaskProblem::NoSuchTask { task: id.to_string() }))?)
}
