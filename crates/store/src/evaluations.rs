//! Evaluations: their prompts as they were at the start, and their cells.

use std::collections::BTreeMap;

use plenum_protocol::{
    Case, Cell, CellBrief, ConversationId, Entry, Evaluation, EvaluationProblem, EvaluationProgress, EvaluationRow,
    EvaluationSetup, Outline, Page, Place, Problem, PromptBrief, Run, RunEvent, RunId, Status,
};
use rusqlite::Connection as Database;

use crate::{
    Change, Outcome, Store,
    connections::Rename,
    conversations, history, journal,
    sql::{Json, Window, execute, json, rows},
};

const PAGE_BRIEFS: u32 = 5000;

/// What evaluations have produced, until it is written.
#[derive(Default)]
pub struct Held {
    cells: Vec<(RunId, CellBrief, Cell)>,
    progress: BTreeMap<RunId, Box<EvaluationProgress>>,
}

impl Held {
    pub fn count(&self) -> usize {
        self.cells.len() + self.progress.len()
    }
}

impl Store {
    /// Returns the first event of its run.
    pub fn add_evaluation<'a>(
        &mut self,
        evaluation: &Evaluation,
        prompts: impl Iterator<Item = (PromptBrief, &'a Case)>,
    ) -> Result<RunEvent, Problem> {
        let Run { id, kind, conversation, title, .. } = &evaluation.run;
        self.write(|store, database| {
            conversations::put_row(database, &Outline::new(*conversation, *kind, title.clone(), Vec::new()))?;
            let started = store.begin_evaluating(database, evaluation)?;
            for (row, (PromptBrief(start), case)) in (0_i64..).zip(prompts) {
                let sql = "INSERT INTO evaluation_prompts VALUES (?, ?, ?, ?)";
                execute(database, sql, (id.0, row, start, Json(case)))?;
            }
            Ok(started)
        })
    }

    /// Takes over one that is not running, as `restart` changes it. Of several processes that try, one succeeds.
    pub fn claim_evaluation(
        &mut self,
        id: RunId,
        restart: impl FnOnce(&mut Evaluation),
    ) -> Result<(Evaluation, RunEvent), Problem> {
        self.write(|store, database| {
            let mut evaluation = store.find_evaluation(database, id)?;
            if evaluation.is_running() {
                return Err(Problem::from(EvaluationProblem::EvaluationRunning).into());
            }
            (evaluation.run.status, evaluation.run.ended_at) = (Status::Running, None);
            restart(&mut evaluation);
            execute(database, "UPDATE runs SET process = ? WHERE id = ?", (&store.process, id.0))?;
            let started = store.begin_evaluating(database, &evaluation)?;
            Ok((evaluation, started))
        })
    }

    /// Follows an agent's rename, so that an evaluation can still be resumed.
    pub(crate) fn rename_evaluation_agents(&self, database: &Database, rename: Rename) -> Outcome<Vec<Change>> {
        let read = |row: &rusqlite::Row| Ok((RunId(row.get("id")?), json::<EvaluationSetup>(row, "setup")?));
        let mut changes = Vec::new();
        for (id, mut setup) in rows(database, "SELECT id, setup FROM evaluations", [], read)? {
            let agents = setup.columns.iter_mut().map(|column| &mut column.agent).chain(&mut setup.judge);
            if agents.fold(false, |any, agent| rename(agent) | any) {
                execute(database, "UPDATE evaluations SET setup = ? WHERE id = ?", (Json(&setup), id.0))?;
                self.record(database, Change::Evaluation(id))?;
                changes.push(Change::Evaluation(id));
            }
        }
        Ok(changes)
    }

    fn begin_evaluating(&self, database: &Database, evaluation: &Evaluation) -> Outcome<RunEvent> {
        let Evaluation { run, setup, progress } = evaluation;
        let sql = "INSERT INTO evaluations VALUES (?1, ?2) ON CONFLICT DO UPDATE SET setup = ?2";
        execute(database, sql, (run.id.0, Json(setup)))?;
        self.put_progress(database, run.id, progress)?;
        let (sequence, entry) = (journal::last_sequence(database, run.id)? + 1, Entry::Started(run.clone()));
        let started = RunEvent { run: run.id, conversation: run.conversation, sequence, entry };
        self.append(database, std::slice::from_ref(&started)).map(|()| started)
    }

    pub fn hold_cell(&mut self, id: RunId, brief: CellBrief, cell: Cell) {
        self.held.evaluations.cells.push((id, brief, cell));
    }

    pub fn hold_progress(&mut self, id: RunId, progress: Box<EvaluationProgress>) {
        self.held.evaluations.progress.insert(id, progress);
    }

    pub(crate) fn write_evaluations(&self, database: &Database) -> Outcome<()> {
        let Held { cells, progress } = &self.held.evaluations;
        for (id, brief @ CellBrief { place, revision, .. }, cell) in cells {
            // Another process may have deleted it a moment ago.
            let sql = "REPLACE INTO evaluation_cells SELECT id, ?, ?, ?, ?, ? FROM evaluations WHERE id = ?";
            let (row, seat) = (place.row as i64, place.column as i64);
            execute(database, sql, (row, seat, *revision as i64, Json(brief), Json(cell), id.0))?;
        }
        progress.iter().try_for_each(|(id, progress)| self.put_progress(database, *id, progress))
    }

    fn put_progress(&self, database: &Database, id: RunId, progress: &EvaluationProgress) -> Outcome<()> {
        let sql = "REPLACE INTO evaluation_progress SELECT id, ? FROM evaluations WHERE id = ?";
        execute(database, sql, (Json(progress), id.0))?;
        self.record(database, Change::Evaluation(id))
    }

    pub fn evaluation(&self, id: RunId) -> Result<Evaluation, Problem> {
        self.read(|database| self.find_evaluation(database, id))
    }

    fn find_evaluation(&self, database: &Database, id: RunId) -> Outcome<Evaluation> {
        let sql = "SELECT setup, progress FROM evaluations JOIN evaluation_progress ON evaluation = id
                   WHERE id = ? AND id NOT IN (SELECT conversation FROM hidden)";
        let found = rows(database, sql, [id.0], |row| Ok((json(row, "setup")?, json(row, "progress")?)))?.pop();
        let (setup, stored) = found.ok_or_else(|| Problem::not_found(id))?;
        let progress = self.held.evaluations.progress.get(&id).cloned().unwrap_or(stored);
        Ok(Evaluation { run: self.find_run(database, id)?, setup, progress })
    }

    pub fn evaluations(&self, after: Option<&str>, limit: u32) -> Result<Page<Evaluation>, Problem> {
        let sql = "SELECT id FROM evaluations CROSS JOIN runs USING (id) WHERE (started_at, id) < (?, ?)
                   AND id NOT IN (SELECT conversation FROM hidden) ORDER BY started_at DESC, id DESC LIMIT ?";
        let window = Window::new(after, limit)?;
        let all = self.read(|database| {
            let ids = rows(database, sql, (window.before_time, window.before_id, window.rows), |row| row.get(0))?;
            ids.into_iter().map(|id| self.find_evaluation(database, RunId(id))).collect()
        })?;
        Ok(window.page(all, |evaluation: &Evaluation| (evaluation.run.started_at, evaluation.run.id.0)))
    }

    pub fn cases(&self, id: RunId) -> Result<Vec<Case>, Problem> {
        let sql = "SELECT detail FROM evaluation_prompts WHERE evaluation = ? ORDER BY row";
        self.read(|database| rows(database, sql, [id.0], |row| json(row, "detail")))
    }

    pub fn prompt_briefs(&self, id: RunId, from: usize) -> Result<Vec<PromptBrief>, Problem> {
        let sql = "SELECT start FROM evaluation_prompts WHERE evaluation = ? AND row >= ? ORDER BY row LIMIT ?";
        self.read(|database| rows(database, sql, (id.0, from as i64, PAGE_BRIEFS), |row| row.get(0).map(PromptBrief)))
    }

    /// A page of those written after the revision `after`.
    pub fn cell_briefs(&self, id: RunId, after: u64) -> Result<Vec<CellBrief>, Problem> {
        let sql = "SELECT brief FROM evaluation_cells WHERE evaluation = ? AND revision > ? ORDER BY revision LIMIT ?";
        let mut briefs: Vec<CellBrief> =
            self.read(|database| rows(database, sql, (id.0, after as i64, PAGE_BRIEFS), |row| json(row, "brief")))?;
        if briefs.len() < PAGE_BRIEFS as usize {
            briefs.extend(self.held_cells(id).map(|(brief, _)| brief).filter(|brief| brief.revision > after).cloned());
        }
        Ok(briefs)
    }

    fn held_cells(&self, id: RunId) -> impl Iterator<Item = (&CellBrief, &Cell)> {
        self.held.evaluations.cells.iter().filter(move |(of, ..)| *of == id).map(|(_, brief, cell)| (brief, cell))
    }

    pub fn cell(&self, id: RunId, place: Place) -> Result<Option<Cell>, Problem> {
        self.read(|database| self.find_cell(database, id, place))
    }

    fn find_cell(&self, database: &Database, id: RunId, place: Place) -> Outcome<Option<Cell>> {
        if let Some((_, held)) = self.held_cells(id).filter(|(brief, _)| brief.place == place).last() {
            return Ok(Some(held.clone()));
        }
        let sql = "SELECT detail FROM evaluation_cells WHERE evaluation = ? AND row = ? AND seat = ?";
        Ok(rows(database, sql, (id.0, place.row as i64, place.column as i64), |row| json(row, "detail"))?.pop())
    }

    pub fn evaluation_row(&self, id: RunId, row: usize, columns: usize) -> Result<EvaluationRow, Problem> {
        self.read(|database| {
            let sql = "SELECT detail FROM evaluation_prompts WHERE evaluation = ? AND row = ?";
            let case = rows(database, sql, (id.0, row as i64), |row| json(row, "detail"))?.pop();
            let case = case.ok_or_else(|| Problem::not_found(id))?;
            let cells = (0..columns).map(|column| self.find_cell(database, id, Place { row, column }));
            Ok(EvaluationRow { case, cells: cells.collect::<Outcome<_>>()? })
        })
    }

    /// Whether it was deleted and is not purged yet, so that its id is still taken.
    pub fn is_hidden(&self, id: ConversationId) -> Result<bool, Problem> {
        self.read(|database| history::is_hidden(database, id))
    }
}
