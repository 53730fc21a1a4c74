//! All of a task: what was asked for, and what each phase has made of it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{AgentName, ReasoningEffort, TaskCard, TaskId, TaskOrigin, WorkStatus, WorkflowId};

/// What a person says of a task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskDraft {
    /// The full path of a folder in the repository, on the engine's side.
    pub project: String,
    pub title: String,
    pub description: String,
    pub setup: TaskSetup,
    pub depends_on: Vec<TaskId>,
    /// Further coders, who make it an arena. Each gets a card and a worktree, and they share one spec.
    pub rivals: Vec<AgentName>,
    pub origin: Option<TaskOrigin>,
}

/// How a task is worked on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskSetup {
    /// A role without an agent is the coder's. A task needs a coder before it is queued.
    pub seats: BTreeMap<TaskRole, TaskSeat>,
    pub budget_dollars: Option<f64>,
    /// Shell commands, which Plenum runs in the sandbox. Each must exit with 0.
    pub checks: Vec<String>,
    /// A shell command that shows the result to a person.
    pub preview: String,
    /// `None` lets the spec's writer judge.
    pub size: Option<TaskSize>,
    /// The branch to start from and to merge into. Empty is the one that is checked out when the task starts.
    pub base: String,
    /// A changed copy of the built-in pipeline.
    pub workflow: Option<WorkflowId>,
    /// Grants what agents would ask. It lifts neither the sandbox nor a denial.
    pub grants_all: bool,
    /// Checks and the preview may use the network.
    pub allows_network: bool,
}

impl TaskSetup {
    pub fn with_coder(agent: AgentName) -> Self {
        Self { seats: [(TaskRole::Coder, TaskSeat { agent: Some(agent), thinking: None })].into(), ..Self::default() }
    }

    pub fn agent(&self, role: TaskRole) -> Option<&AgentName> {
        [role, TaskRole::Coder].iter().find_map(|role| self.seats.get(role)?.agent.as_ref())
    }

    /// What is set here goes before what is set in `base`.
    pub fn over(mut self, base: &Self) -> Self {
        for (role, seat) in &base.seats {
            let own = self.seats.entry(*role).or_default();
            (own.agent, own.thinking) =
                (own.agent.take().or_else(|| seat.agent.clone()), own.thinking.or(seat.thinking));
        }
        let or_base = |own: String, base: &String| if own.is_empty() { base.clone() } else { own };
        Self {
            seats: self.seats,
            budget_dollars: self.budget_dollars.or(base.budget_dollars),
            checks: if self.checks.is_empty() { base.checks.clone() } else { self.checks },
            preview: or_base(self.preview, &base.preview),
            size: self.size.or(base.size),
            base: or_base(self.base, &base.base),
            workflow: self.workflow.or(base.workflow),
            grants_all: self.grants_all || base.grants_all,
            allows_network: self.allows_network || base.allows_network,
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskRole {
    /// Of the spec.
    Writer,
    Planner,
    Coder,
    Reviewer,
    /// It also resolves conflicts.
    Fixer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskSeat {
    /// A model, an assistant or a command-line agent.
    pub agent: Option<AgentName>,
    pub thinking: Option<ReasoningEffort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskSize {
    /// Straight to coding and checks, with no spec, plan or model's review.
    Fast,
    /// A short spec from one call, and no plan.
    Small,
    Standard,
    /// With research and a critique of the spec.
    Complex,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub card: TaskCard,
    pub detail: TaskDetail,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskDetail {
    pub description: String,
    pub setup: TaskSetup,
    /// As set, or as judged.
    pub size: Option<TaskSize>,
    /// Markdown.
    pub spec: String,
    pub is_approved: bool,
    pub plan: TaskPlan,
    /// Of the latest round. Those that are not here have not run yet.
    pub checks: Vec<TaskCheck>,
    /// Files that the checks run and that the task has changed, as of that round.
    pub changed_scripts: Vec<String>,
    /// What the fixer has to answer: the reviewer's findings, and comments that were sent.
    pub issues: Vec<TaskIssue>,
    /// The reviewer's last word on each criterion.
    pub review: String,
    /// A person's, not yet sent.
    pub comments: Vec<TaskIssue>,
    /// From when it starts until it is cleaned up.
    pub worktree: Option<TaskWorktree>,
    /// It stays once the worktree is gone. Empty until the task starts.
    pub branch: String,
}

impl Task {
    /// What [`crate::TaskCommand::Edit`] takes to change nothing.
    pub fn draft(&self) -> TaskDraft {
        TaskDraft {
            title: self.card.title.clone(),
            description: self.detail.description.clone(),
            setup: self.detail.setup.clone(),
            depends_on: self.card.depends_on.clone(),
            origin: self.card.origin.as_deref().cloned(),
            ..TaskDraft::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskWorktree {
    /// On the engine's side.
    pub path: String,
    /// The branch that it started from.
    pub base: String,
}

/// As in `implementation_plan.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskPlan {
    /// In an order that keeps to their dependencies.
    pub phases: Vec<PlanPhase>,
}

impl TaskPlan {
    pub fn subtasks(&self) -> impl Iterator<Item = &Subtask> {
        self.phases.iter().flat_map(|phase| &phase.subtasks)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanPhase {
    pub phase: u32,
    pub name: String,
    pub depends_on: Vec<u32>,
    pub subtasks: Vec<Subtask>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subtask {
    pub id: String,
    pub description: String,
    /// The ids of subtasks that come before it.
    pub depends_on: Vec<String>,
    pub files: Vec<String>,
    /// How to tell that it is done.
    pub verification: String,
    pub status: WorkStatus,
    /// Empty until it is done, and where it changed nothing.
    pub commit: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskCheck {
    pub command: String,
    pub status: WorkStatus,
    /// Its end.
    pub output: String,
    pub duration_ms: u64,
}

/// A reviewer's finding, or a person's comment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskIssue {
    /// Within the repository. Empty where it is about the whole change.
    pub path: String,
    /// From 1, in the new file, or in the old one for a line that was removed.
    pub line: Option<u32>,
    pub is_removed_line: bool,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskLine {
    /// Rises, with gaps.
    pub number: u64,
    pub at: Timestamp,
    pub kind: TaskLineKind,
    pub agent: Option<AgentName>,
    /// Another party's, and so plain text. It may have many lines.
    pub text: String,
}

impl TaskLine {
    pub fn problem(&self) -> Option<crate::Problem> {
        (self.kind == TaskLineKind::Problem).then(|| serde_json::from_str(&self.text).ok())?
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskLineKind {
    /// A step begins. The text is the name of its [`crate::workflow::Stage`].
    Step,
    Said,
    /// A tool's call has ended well.
    Tool,
    /// A check has passed.
    Check,
    /// The text is the commit's id and subject.
    Commit,
    /// A tool's call, a check or a step has failed.
    Failure,
    /// A failure in Plenum's own words. The text is the [`crate::Problem`] as JSON, for clients to word.
    Problem,
}
