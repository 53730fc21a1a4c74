use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::*;

/// Skills on Hercules agents. `id` is the agent's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillAgentCommand {
    /// Checks and scans the draft, and compares it with each agent's copy. Replies with the [`PushPlan`].
    PlanPush {
        key: SkillKey,
        agents: Vec<ConnectionId>,
    },
    /// Pushes the draft, unless it is no longer `planned`. Replies with a [`PushResult`] for each target.
    Push {
        key: SkillKey,
        planned: SkillStamp,
        targets: Vec<PushTarget>,
        accepts_warnings: bool,
    },
    /// Makes the agent's copy the draft of `into`, or else a new skill in Plenum's folder.
    /// Replies with the [`OpenedSkill`].
    Pull {
        connection: ConnectionId,
        id: String,
        into: Option<SkillKey>,
    },
    /// Replies with the [`SkillEvaluation`].
    Evaluate {
        connection: ConnectionId,
        id: String,
    },
    /// This and the next two reply with the [`SkillStanding`].
    Deprecate {
        connection: ConnectionId,
        id: String,
        reason: String,
    },
    Undeprecate {
        connection: ConnectionId,
        id: String,
    },
    RollBack {
        connection: ConnectionId,
        id: String,
    },
    /// Replies with the [`SandboxRun`] once it has ended.
    RunCode {
        /// The skill that the code is of, which must be trusted.
        key: Option<SkillKey>,
        connection: ConnectionId,
        code: String,
        language: Option<String>,
    },
}

/// The last push of a skill to one agent, or pull from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkillPush {
    pub connection: ConnectionId,
    pub id: String,
    pub version: u32,
    /// Of the skill on this side.
    pub stamp: SkillStamp,
    /// Of the agent's copy, as it was left.
    pub copy_stamp: SkillStamp,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PushPlan {
    /// Of the draft.
    pub stamp: SkillStamp,
    /// Of the checks and of Plenum's scanner.
    pub diagnostics: Vec<SkillDiagnostic>,
    pub losses: Vec<SkillProblem>,
    pub agents: Vec<(ConnectionId, Result<AgentPlan, Problem>)>,
}

impl PushPlan {
    pub fn reached(&self) -> impl Iterator<Item = &AgentPlan> {
        self.agents.iter().filter_map(|(_, plan)| plan.as_ref().ok())
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == SkillSeverity::Error)
    }

    pub fn has_warnings(&self) -> bool {
        let mut all = self.diagnostics.iter().chain(self.reached().flat_map(|plan| &plan.diagnostics));
        all.any(|diagnostic| diagnostic.severity == SkillSeverity::Warning)
    }
}

impl AgentPlan {
    /// Pushing would replace something that this side has never had.
    pub fn overwrites_unseen(&self) -> bool {
        (self.is_changed_there || self.is_namesake) && !self.changes.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentPlan {
    pub target: PushTarget,
    /// Of the agent's scanner.
    pub diagnostics: Vec<SkillDiagnostic>,
    pub has_scanner: bool,
    /// From the agent's copy to the draft.
    pub changes: Vec<SkillChange>,
    /// The agent's copy has changed since it was opened, pulled or pushed.
    pub is_changed_there: bool,
    /// The copy was found by its name alone, so it may be somebody else's skill.
    pub is_namesake: bool,
    /// What this agent will not take, beyond the plan's own losses.
    pub losses: Vec<SkillProblem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PushTarget {
    pub connection: ConnectionId,
    /// The copy to update. The push is refused if it is no longer that. `None` creates one.
    pub replaces: Option<AgentCopy>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentCopy {
    pub id: String,
    pub version: u32,
    /// A version alone does not tell, since rolling back frees its number.
    pub stamp: SkillStamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PushResult {
    pub connection: ConnectionId,
    pub pushed: Result<SkillPush, Problem>,
    /// `None` if nothing was pushed, or the agent is too old to validate.
    pub validation: Option<Result<SkillValidation, Problem>>,
}

/// In the agent's own words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillValidation {
    pub is_valid: bool,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub missing_tools: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillEvaluation {
    pub score: f64,
    /// Such as that the skill has no tests.
    pub error: Option<String>,
    pub tests: Vec<SkillTestResult>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkillTestResult {
    pub name: String,
    pub input: String,
    pub output: String,
    pub has_passed: bool,
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SandboxRun {
    pub end: SandboxEnd,
    pub exit_code: Option<i64>,
    pub milliseconds: u64,
    pub stdout: String,
    pub stderr: String,
    pub blocked_patterns: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SandboxEnd {
    Ok,
    Rejected,
    Failed,
    Timeout,
    Killed,
}
