//! Assistants: a model with instructions, tools, permissions and a budget.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{AgentName, Message, Need, NeedKind, Rule, Status, Wait};

/// It is an agent, which goes by its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assistant {
    pub name: String,
    /// The strong model, for [`Level::Clarify`] and [`Level::Plan`], and for all else without a fast one.
    pub model: AgentName,
    pub fast_model: Option<AgentName>,
    pub instructions: String,
    /// The names of the skills that it may load. Empty is all of them.
    pub skills: Vec<String>,
    pub tools: BTreeSet<Toolset>,
    /// The names of the MCP servers that it may use. Empty is all that are enabled.
    pub mcp_servers: Vec<String>,
    /// What is not here is asked for.
    pub permissions: BTreeMap<NeedKind, Rule>,
    pub budget: Budget,
    /// The full path of the folder that it works in, unless it is given another.
    pub project: Option<String>,
    /// `None` rates each request.
    pub level: Option<Level>,
}

impl Default for Assistant {
    fn default() -> Self {
        Self {
            name: String::new(),
            model: "".into(),
            fast_model: None,
            instructions: String::new(),
            skills: Vec::new(),
            tools: Toolset::VARIANTS.iter().copied().collect(),
            mcp_servers: Vec::new(),
            permissions: BTreeMap::new(),
            budget: Budget::default(),
            project: None,
            level: None,
        }
    }
}

impl Assistant {
    pub fn agent(&self) -> AgentName {
        self.name.as_str().into()
    }

    pub fn has(&self, tools: Toolset) -> bool {
        self.tools.contains(&tools)
    }

    /// A command outside the sandbox is never allowed by a rule.
    pub fn rule(&self, need: &Need) -> Rule {
        match self.permissions.get(&NeedKind::of(need)).copied().unwrap_or_default() {
            Rule::Allow if need.weakens_sandbox() => Rule::Ask,
            rule => rule,
        }
    }

    pub fn may_write(&self) -> bool {
        let may = |tools, kind| self.has(tools) && self.permissions.get(&kind) != Some(&Rule::Deny);
        may(Toolset::Write, NeedKind::Write) || may(Toolset::Shell, NeedKind::Shell)
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Toolset {
    /// Read, list, glob and grep.
    Read,
    /// Write and edit.
    Write,
    Shell,
    /// Fetch and search.
    Web,
    Browser,
    Lsp,
    Memory,
    Mcp,
    Todo,
    Question,
    SubAgents,
    Delegate,
    Skills,
}

impl Toolset {
    pub fn needs_project(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Shell | Self::Lsp | Self::Memory)
    }
}

/// For one answer, with its sub-agents. Time spent waiting for a person does not count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    /// Calls to the model.
    pub rounds: u32,
    pub seconds: u32,
    pub dollars: Option<f64>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { rounds: 100, seconds: 3600, dollars: Some(5.0) }
    }
}

/// How a request is rated, R0 to R3.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum Level {
    /// Without tools.
    #[serde(rename = "R0")]
    #[strum(serialize = "R0")]
    Answer,
    #[serde(rename = "R1")]
    #[strum(serialize = "R1")]
    Act,
    /// Nothing is changed until the person has answered a question.
    #[serde(rename = "R2")]
    #[strum(serialize = "R2")]
    Clarify,
    /// Nothing is changed until the person has approved a plan.
    #[serde(rename = "R3")]
    #[strum(serialize = "R3")]
    Plan,
}

/// What one seat sets over its assistant's definition. A project makes a plain model an assistant with every tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assignment {
    /// A full path, on the engine's side.
    pub project: Option<String>,
    pub level: Option<Level>,
    /// Grants what would be asked. It lifts neither the sandbox nor a denial.
    pub grants_all: bool,
    pub max_rounds: Option<u32>,
    /// Takes away every tool that could change the project. Commands see it read-only.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_read_only: bool,
}

impl Assignment {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What is set here goes before what is set in `base`.
    pub fn over(&self, base: &Self) -> Self {
        Self {
            project: self.project.clone().or_else(|| base.project.clone()),
            level: self.level.or(base.level),
            grants_all: self.grants_all || base.grants_all,
            max_rounds: self.max_rounds.or(base.max_rounds),
            is_read_only: self.is_read_only || base.is_read_only,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AssistantState {
    #[default]
    Idle,
    Running,
    CallingTool,
    WaitingForPerson,
    Retrying,
    Interrupted,
    Failed,
}

/// How far an assistant's answer has come. Clients read its state by [`Message::assistant_state`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssistantProgress {
    pub state: AssistantState,
    pub level: Level,
    /// The one that the level picked.
    pub model: AgentName,
    /// Calls to the model so far, and how many it may make.
    pub round: u32,
    pub max_rounds: u32,
    /// Where it works: the project, or a copy of it.
    pub folder: Option<String>,
    /// What the model is shown in place of the older turns.
    pub compaction: Option<Compaction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compaction {
    pub summary: String,
    /// How many of the conversation's first turns it stands for, a round of tool calls being two.
    pub turns: usize,
}

impl Message {
    /// `None` unless an assistant gives it. A loop that was stopped or killed cannot say so itself.
    pub fn assistant_state(&self) -> Option<AssistantState> {
        let answer = self.answer()?;
        let own = answer.progress.as_ref()?.state;
        Some(match (answer.status, &answer.wait) {
            (Status::Waiting, _) | (Status::Running, Some(Wait::Person)) => AssistantState::WaitingForPerson,
            (Status::Running, _) => own,
            (Status::Done, _) => AssistantState::Idle,
            (Status::Failed, _) => AssistantState::Failed,
            (Status::Interrupted | Status::Stopped, _) => AssistantState::Interrupted,
        })
    }
}
