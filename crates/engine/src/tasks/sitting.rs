//! One step at work: its task, its worktree, its agent and its log.

use std::{collections::HashSet, mem, sync::Arc};

use parking_lot::Mutex;
use plenum_assistant::fingerprint;
use plenum_protocol::{
    AgentEvent, AgentName, AgentProblem, AgentSettings, Assignment, CallContext, Channel, Figures, Inquiry, Level,
    Part, Problem, Speaker, Status, TaskCard, TaskEvent, TaskId, TaskLineKind, TaskProblem, TaskReason, TaskRole,
    TaskWorktree, Turn, WorkKind, WorkStatus,
};
use plenum_store::StoredTask;
use plenum_tasks::{Worktree, Worktrees};
use plenum_workflow::{AskedBack, StepTask};

use super::{briefs, change};
use crate::{
    core::{Core, Handle},
    network::blocking,
    runs::{Delegate, Purpose},
    saving,
    workflows::running,
};

const MAX_LINE_BYTES: usize = 8 << 10;
/// Of replies that cannot be used, before a person is asked.
const TRIES: u32 = 3;

pub struct Sitting {
    pub delegate: Arc<Delegate>,
    /// Set where the step has ended with its agent's question.
    pub asked_back: Option<AskedBack>,
    pub(super) handle: Handle,
    pub(super) context: CallContext,
    pub(super) step: StepTask,
    /// As of its last change by this step.
    pub(super) task: StoredTask,
    listener: Mutex<Listener>,
}

/// What of an answer has not reached the log and the card yet.
#[derive(Default)]
struct Listener {
    text: String,
    logged_work: HashSet<String>,
    booked_dollars: f64,
}

pub fn is_spent(card: &TaskCard) -> bool {
    // Sums of the same prices differ in their last digits.
    card.budget_dollars.is_some_and(|budget| card.dollars >= budget * (1.0 - 1e-9))
}

pub fn log(core: &mut Core, id: TaskId, kind: TaskLineKind, agent: Option<&AgentName>, text: &str) {
    let logged = core.store.add_task_line(id, kind, agent, &text[..text.floor_char_boundary(MAX_LINE_BYTES)]);
    saving::report(core, logged);
    core.clients.emit(TaskEvent::Logged(id));
}

/// As data, so that the studio words it. One too long for a line is cut as text.
pub fn log_problem(core: &mut Core, id: TaskId, agent: Option<&AgentName>, problem: &Problem) {
    match serde_json::to_string(problem) {
        Ok(json) if json.len() <= MAX_LINE_BYTES => log(core, id, TaskLineKind::Problem, agent, &json),
        _ => log(core, id, TaskLineKind::Failure, agent, &problem.to_string()),
    }
}

impl Sitting {
    pub async fn open(handle: Handle, mut context: CallContext, step: StepTask) -> Result<Self, Problem> {
        let (run, is_reading) = (context.run, briefs::only_reads(step.stage));
        let find = move |core: &mut Core| {
            let working = core.tasks.working.get_mut(&run).ok_or(TaskProblem::StepNeedsTask)?;
            working.is_reading = is_reading;
            core.store.task(working.task)
        };
        let task = handle.call(find).await?;
        context.budget_dollars = task.card.budget_dollars.map(|budget| budget - task.card.dollars);
        let delegate = Arc::new(Delegate::unheard(handle.clone(), context.clone()));
        Ok(Self { delegate, asked_back: None, handle, context, step, task, listener: Mutex::default() })
    }

    pub(super) async fn change(&mut self, edit: impl FnOnce(&mut StoredTask) + Send + 'static) -> Result<(), Problem> {
        self.change_by(Box::new(edit)).await
    }

    async fn change_by(&mut self, edit: Box<dyn FnOnce(&mut StoredTask) + Send>) -> Result<(), Problem> {
        let (id, run) = (self.task.card.id, self.context.run);
        let apply = move |core: &mut Core| {
            // A step that was stopped a moment ago has no more say.
            core.tasks.working.get(&run).ok_or(Problem::Ended)?;
            change(core, id, |task| {
                edit(task);
                super::plan::count(task);
                Ok(())
            })
        };
        self.task = self.handle.call(apply).await?;
        Ok(())
    }

    pub(super) fn log(&self, kind: TaskLineKind, text: String) {
        let (id, agent) =
            (self.task.card.id, self.task.card.agent.clone().filter(|_| self.step.stage.role().is_some()));
        self.handle.post(move |core| log(core, id, kind, agent.as_ref(), &text));
    }

    /// Stops the run, which takes this step again when it goes on. It returns only if that fails.
    pub(super) async fn halt(&self, reason: TaskReason) -> Problem {
        let run = self.context.run;
        let stop = move |core: &mut Core| {
            core.tasks.working.get_mut(&run).ok_or(Problem::Ended)?.halt = Some(reason);
            running::stop_own(core, run);
            Ok(())
        };
        match self.handle.call(stop).await {
            Ok(()) => std::future::pending().await,
            Err(problem) => problem,
        }
    }

    /// Makes it if need be, or says what is wrong with it.
    pub(super) async fn worktree(&mut self) -> Result<Worktree, Problem> {
        let task = self.task.clone();
        let look_up = move |core: &mut Core| {
            let project = super::project(core, task.card.project)?.path;
            Ok((super::worktree_of(core, &task)?, project, core.store.folder().to_owned()))
        };
        let worktree = match self.handle.call(look_up).await? {
            (Some(worktree), ..) => worktree,
            (None, project, data) => {
                let (card, base) = (self.task.card.clone(), self.task.detail.setup.base.clone());
                let planned =
                    blocking(move || Worktrees::beside(&data).plan(project.as_ref(), card.id.0, &card.title, &base))
                        .await?;
                let (branch, path, base) =
                    (planned.branch.clone(), planned.folder.display().to_string(), planned.base.clone());
                self.change(|task| {
                    (task.detail.branch, task.detail.worktree) = (branch, Some(TaskWorktree { path, base }))
                })
                .await?;
                planned
            }
        };
        blocking(move || worktree.take_up().map(|()| worktree)).await
    }

    /// Gives the commit, which is empty if nothing had changed.
    pub(super) async fn commit(&self, worktree: &Worktree, subject: &str) -> Result<String, Problem> {
        let (worktree, subject) = (worktree.clone(), crate::checks::title_of(subject));
        let message = format!("{subject}\n\nTask {}: {}", self.task.card.id, self.task.card.title);
        let commit = blocking(move || worktree.commit(&message)).await?;
        commit.iter().for_each(|commit| self.log(TaskLineKind::Commit, format!("{commit:.10} {subject}")));
        Ok(commit.unwrap_or_default())
    }

    /// Before work that must leave no trace, since [`Self::tidy`] could not tell a person's edits from that work's.
    pub(super) async fn keep_edits(&self, worktree: &Worktree) -> Result<(), Problem> {
        self.commit(worktree, "Keep what was edited in the worktree").await.map(drop)
    }

    pub(super) async fn tidy(&self, worktree: &Worktree) -> Result<(), Problem> {
        let worktree = worktree.clone();
        blocking(move || worktree.reset()).await
    }

    /// Asks until `read` takes the reply. The caller's next change must end with [`conclude`].
    pub(super) async fn ask_for<T>(
        &mut self,
        worktree: &Worktree,
        matter: &str,
        read: &(dyn Fn(&str) -> Result<T, String> + Sync),
    ) -> Result<T, Problem> {
        loop {
            let detail = match read(&self.ask(worktree, matter).await?) {
                Ok(value) => return Ok(value),
                Err(detail) => detail,
            };
            let tries = self.task.progress.misread.as_ref().map_or(1, |(tries, _)| tries + 1);
            let misread = Some((tries, detail.clone()));
            self.change(|task| task.progress.misread = misread).await?;
            let problem = TaskProblem::UnusableReply { agent: self.agent()?.clone(), detail };
            if tries.is_multiple_of(TRIES) {
                return Err(problem.into());
            }
            let (id, agent) = (self.task.card.id, self.agent()?.clone());
            self.handle.post(move |core| log_problem(core, id, Some(&agent), &problem.into()));
        }
    }

    fn role(&self) -> TaskRole {
        self.step.stage.role().unwrap_or(TaskRole::Coder)
    }

    pub(super) fn agent(&self) -> Result<&AgentName, Problem> {
        Ok(self
            .task
            .detail
            .setup
            .agent(self.role())
            .ok_or(TaskProblem::TaskNeedsCoder { task: self.task.card.id.0 })?)
    }

    /// The reply is stored at once, so a step that is cut short after it does not pay for it again.
    pub(super) async fn ask(&mut self, worktree: &Worktree, matter: &str) -> Result<String, Problem> {
        let prompt = briefs::brief(self.step.stage, &self.step.prompt, &self.task, matter);
        let (question, is_reading) = (fingerprint(&prompt, &[]), briefs::only_reads(self.step.stage));
        let reply = match self.task.progress.reply.clone().filter(|(asked, _)| *asked == question) {
            Some((_, reply)) => Ok(reply),
            None if is_spent(&self.task.card) => return Err(self.halt(TaskReason::BudgetUsedUp).await),
            None => {
                if is_reading {
                    self.keep_edits(worktree).await?;
                }
                self.call(worktree, prompt).await
            }
        };
        if let Ok(reply) = reply.clone() {
            self.change(|task| task.progress.reply = Some((question, reply))).await?;
        }
        // A command-line agent has its own tools, whatever it is told.
        let tidied = if is_reading { self.tidy(worktree).await } else { Ok(()) };
        reply.and_then(|reply| tidied.map(|()| reply))
    }

    async fn call(&mut self, worktree: &Worktree, mut prompt: String) -> Result<String, Problem> {
        let (setup, mut session) = (&self.task.detail.setup, None);
        let assignment = Assignment {
            project: Some(worktree.folder.display().to_string()),
            level: Some(Level::Act),
            grants_all: setup.grants_all || self.task.progress.grants_all,
            is_read_only: briefs::only_reads(self.step.stage),
            max_rounds: None,
        };
        let reasoning_effort = setup.seats.get(&self.role()).and_then(|seat| seat.thinking);
        let settings = AgentSettings { reasoning_effort, assignment, ..AgentSettings::default() };
        if let Some((asked, answer)) =
            self.step.answered.take().map(|given| *given).filter(|(asked, _)| !asked.is_permission)
        {
            let answer = answer.as_str().unwrap_or_default();
            let exchange = plenum_consensus::quote("You asked", &asked.question.text)
                + &plenum_consensus::quote("The answer", answer);
            session = asked.session;
            prompt = if session.is_some() { answer.to_owned() } else { prompt + &exchange };
        }
        let (agent, turns) = (self.agent()?, vec![Turn { speaker: Speaker::Person, parts: vec![Part::text(prompt)] }]);
        let reply = self
            .delegate
            .ask_watched(session, agent, settings, turns, Purpose::Answer, &|event| self.hear(event))
            .await;
        self.catch_up();
        match reply.answer() {
            Some(answer) if answer.status == Status::Done => Ok(reply.text()),
            Some(answer) if answer.status == Status::Waiting => {
                let question = Inquiry { text: reply.text(), ..Inquiry::default() };
                self.asked_back = Some(AskedBack { question, is_permission: false, session: answer.session.clone() });
                Err(Problem::Ended)
            }
            answer => Err(answer.and_then(|answer| answer.problem.clone()).unwrap_or(AgentProblem::StreamCut.into())),
        }
    }

    fn hear(&self, event: &AgentEvent) {
        match event {
            AgentEvent::Delta(Channel::Text, text) => {
                let mut listener = self.listener.lock();
                listener.text += text;
                let is_due = listener.text.len() > MAX_LINE_BYTES / 2 || listener.text.ends_with("\n\n");
                drop(listener);
                if is_due {
                    self.catch_up();
                }
            }
            AgentEvent::TextWasReasoning => self.listener.lock().text.clear(),
            AgentEvent::Work(work) if work.kind != WorkKind::Plan => {
                self.catch_up();
                let kind = match work.status {
                    WorkStatus::Pending | WorkStatus::Running => return,
                    WorkStatus::Done => TaskLineKind::Tool,
                    WorkStatus::Failed => TaskLineKind::Failure,
                };
                if self.listener.lock().logged_work.insert(work.id.clone()) {
                    self.log(kind, format!("{}: {}", work.kind, work.title));
                    if work.status == WorkStatus::Done {
                        self.note_written(work.changes.iter().map(|change| change.path.clone()).collect());
                    }
                }
            }
            _ => {}
        }
    }

    fn note_written(&self, mut files: Vec<String>) {
        if !files.is_empty() {
            self.change_soon(move |StoredTask { progress, .. }| {
                files.retain(|file| !progress.written_files.contains(file));
                progress.written_files.append(&mut files);
            });
        }
    }

    /// For what holds even if the step has been stopped.
    fn change_soon(&self, edit: impl FnOnce(&mut StoredTask) + Send + 'static) {
        let id = self.task.card.id;
        self.handle.post(move |core| {
            let changed = change(core, id, |task| {
                edit(task);
                Ok(())
            });
            saving::report(core, changed.map(drop));
        });
    }

    /// Logs what was said, and books what was spent.
    fn catch_up(&self) {
        let dollars: f64 = self.delegate.figures().iter().filter_map(Figures::dollars).sum();
        let mut listener = self.listener.lock();
        let (text, more) =
            (mem::take(&mut listener.text), dollars - mem::replace(&mut listener.booked_dollars, dollars));
        if !text.trim().is_empty() {
            self.log(TaskLineKind::Said, text.trim().to_owned());
        }
        if more != 0.0 && more.is_finite() {
            self.change_soon(move |task| task.card.dollars += more);
        }
    }
}

/// A step that is stopped has still cost something.
impl Drop for Sitting {
    fn drop(&mut self) {
        self.catch_up();
    }
}

/// The step has what it wanted of its agent.
pub fn conclude(task: &mut StoredTask) {
    (task.progress.reply, task.progress.misread, task.progress.tries_at_limit) = (None, None, 0);
}
