//! What is remembered about projects, and the cache of vectors.

use std::collections::HashSet;

use jiff::Timestamp;
use plenum_protocol::{
    ConversationId, Embedder, Memory, MemoryDraft, MemoryId, MemoryProblem, Problem, RunId, RunLink,
};
use rusqlite::{Connection as Database, Params, Row};

use crate::{
    Change, Outcome, Store,
    connections::Rename,
    sql::{Json, Time, Word, execute, json, rows},
};

const MAX_MEMORIES: usize = 1000;
const MAX_FILES: usize = 20;
/// The newest are shown.
const MAX_RUN_LINKS: u32 = 10;

/// From a row of `run_links`.
pub fn run_link(row: &Row) -> rusqlite::Result<RunLink> {
    Ok(RunLink {
        id: RunId(row.get("run")?),
        kind: row.get::<_, Word<_>>("run_kind")?.0,
        conversation: ConversationId(row.get("conversation")?),
        title: row.get("run_title")?,
    })
}

fn select(database: &Database, condition: &str, parameters: impl Params) -> Outcome<Vec<Memory>> {
    let sql = format!("SELECT * FROM memories WHERE {condition} ORDER BY updated_at DESC");
    let mut memories = rows(database, &sql, parameters, |row| {
        Ok(Memory {
            id: MemoryId(row.get("id")?),
            project: row.get("project")?,
            kind: row.get::<_, Word<_>>("kind")?.0,
            text: row.get("text")?,
            files: json(row, "files")?,
            runs: Vec::new(),
            updated_at: row.get::<_, Time>("updated_at")?.0,
        })
    })?;
    let links = "SELECT * FROM memory_runs JOIN run_links USING (run) WHERE memory = ? ORDER BY run DESC LIMIT ?";
    for memory in &mut memories {
        memory.runs = rows(database, links, (memory.id.0, MAX_RUN_LINKS), run_link)?;
    }
    Ok(memories)
}

fn find(database: &Database, id: MemoryId) -> Outcome<Memory> {
    Ok(select(database, "id = ?", [id.0])?.pop().ok_or_else(|| Problem::not_found(id))?)
}

impl Store {
    /// Newest first.
    pub fn memories(&self, project: &str) -> Result<Vec<Memory>, Problem> {
        self.read(|database| select(database, "project = ?", [project]))
    }

    pub fn memory(&self, id: MemoryId) -> Result<Memory, Problem> {
        self.read(|database| find(database, id))
    }

    /// Those with memories, then the board's, then the folders of recent runs.
    pub fn memory_projects(&self) -> Result<Vec<String>, Problem> {
        let sql = "SELECT project FROM (
                       SELECT project, 2 AS weight, updated_at AS time FROM memories UNION ALL
                       SELECT path, 1, 0 FROM task_projects UNION ALL
                       SELECT * FROM (SELECT working_folder, 0, started_at FROM runs ORDER BY started_at DESC LIMIT 200)
                   ) WHERE project != '' GROUP BY project ORDER BY max(weight) DESC, max(time) DESC LIMIT 100";
        self.read(|database| rows(database, sql, [], |row| row.get(0)))
    }

    /// `run` is the one that it came from.
    pub fn save_memory(&mut self, draft: MemoryDraft, run: Option<RunId>) -> Result<Memory, Problem> {
        let MemoryDraft { id, project, kind, text, mut files } = draft;
        self.write(|store, database| {
            let known = match id {
                Some(id) => Some(Memory { files: Vec::new(), ..find(database, id)? }),
                None => select(database, "project = ? AND text = ?", (&project, &text))?.pop(),
            };
            let count = "SELECT count(*) FROM memories WHERE project = ?";
            if known.is_none()
                && database.query_one(count, [&project], |row| row.get::<_, u32>(0))? as usize >= MAX_MEMORIES
            {
                return Err(Problem::from(MemoryProblem::MemoryFull { limit: MAX_MEMORIES }).into());
            }
            let id = known.as_ref().map_or_else(MemoryId::generate, |known| known.id);
            files.extend(known.into_iter().flat_map(|known| known.files));
            files.sort();
            files.dedup();
            if files.len() > MAX_FILES {
                return Err(Problem::from(MemoryProblem::MemoryTooManyFiles { limit: MAX_FILES }).into());
            }
            let sql = "INSERT INTO memories VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                       ON CONFLICT DO UPDATE SET kind = ?3, text = ?4, files = ?5, updated_at = ?6";
            execute(database, sql, (id.0, &project, kind.to_string(), &text, Json(&files), Time(Timestamp::now())))?;
            let link = "INSERT OR IGNORE INTO memory_runs SELECT ?, id FROM runs WHERE id = ?";
            execute(database, link, (id.0, run.map(|run| run.0)))?;
            store.record(database, Change::Memories)?;
            find(database, id)
        })
    }

    pub fn remove_memory(&mut self, id: MemoryId) -> Result<(), Problem> {
        self.write(|store, database| {
            find(database, id)?;
            execute(database, "DELETE FROM memories WHERE id = ?", [id.0])?;
            store.record(database, Change::Memories)
        })
    }

    pub fn embedder(&self) -> Result<Embedder, Problem> {
        self.read(embedder)
    }

    /// Follows a connection's rename. The vectors do too, or else all of them would be paid for again.
    pub(crate) fn rename_embedder(&self, database: &Database, rename: Rename) -> Outcome<Option<Change>> {
        let Embedder::Connection(old) = embedder(database)? else { return Ok(None) };
        let mut new = old.clone();
        if !rename(&mut new) {
            return Ok(None);
        }
        execute(database, "UPDATE vectors SET model = ? WHERE model = ?", (new.as_str(), old.as_str()))?;
        execute(database, "UPDATE embedder SET choice = ?", [Json(&Embedder::Connection(new))])?;
        self.record(database, Change::Memories).map(|()| Some(Change::Memories))
    }

    /// Turning it off deletes every vector.
    pub fn set_embedder(&mut self, embedder: &Embedder) -> Result<(), Problem> {
        self.write(|store, database| {
            execute(database, "REPLACE INTO embedder VALUES (0, ?)", [Json(embedder)])?;
            if *embedder == Embedder::Off {
                execute(database, "DELETE FROM vectors", [])?;
            }
            store.record(database, Change::Memories)
        })
    }

    /// One for each of `passages`, where `model` has made it.
    pub fn vectors(&self, project: &str, model: &str, passages: &[u64]) -> Result<Vec<Option<Vec<u8>>>, Problem> {
        let sql = "SELECT vector FROM vectors WHERE project = ? AND passage = ? AND model = ?";
        self.read(|database| {
            let find =
                |key: &u64| Ok(rows(database, sql, (project, key.cast_signed(), model), |row| row.get(0))?.pop());
            passages.iter().map(find).collect()
        })
    }

    pub fn keep_vectors(&mut self, project: &str, model: &str, vectors: &[(u64, Vec<u8>)]) -> Result<(), Problem> {
        self.write(|_, database| {
            let sql = "REPLACE INTO vectors VALUES (?, ?, ?, ?)";
            vectors.iter().try_for_each(|(key, vector)| {
                execute(database, sql, (project, key.cast_signed(), model, vector)).map(drop)
            })
        })
    }

    /// Deletes the project's vectors, but for those of `passages`.
    pub fn prune_vectors(&mut self, project: &str, passages: &HashSet<u64>) -> Result<(), Problem> {
        let sql = "SELECT passage FROM vectors WHERE project = ?";
        let mut stale: Vec<i64> = self.read(|database| rows(database, sql, [project], |row| row.get(0)))?;
        stale.retain(|key| !passages.contains(&key.cast_unsigned()));
        if !stale.is_empty() {
            let sql = "DELETE FROM vectors WHERE project = ? AND passage IN (SELECT value FROM json_each(?))";
            self.write(|_, database| execute(database, sql, (project, Json(stale))))?;
        }
        Ok(())
    }
}

fn embedder(database: &Database) -> Outcome<Embedder> {
    Ok(rows(database, "SELECT choice FROM embedder", [], |row| json(row, "choice"))?.pop().unwrap_or_default())
}
