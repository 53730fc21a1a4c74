//! What an assistant may do, and on whose word.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{AgentName, ConversationId, Need};

/// The needs that one rule covers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NeedKind {
    Write,
    Shell,
    Program,
    Network,
    Web,
    PrivateAddress,
    Tool,
}

impl NeedKind {
    pub fn of(need: &Need) -> Self {
        match need {
            Need::Write => Self::Write,
            Need::Shell | Need::Unconfined { .. } | Need::UnlockedGit => Self::Shell,
            Need::Program { .. } => Self::Program,
            Need::Network => Self::Network,
            Need::Web { .. } => Self::Web,
            Need::PrivateAddress { .. } => Self::PrivateAddress,
            Need::Tool { .. } => Self::Tool,
        }
    }
}

impl std::fmt::Display for Need {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Write => write!(formatter, "change files of the project"),
            Self::Shell => write!(formatter, "run commands in the sandbox"),
            Self::Program { name } => write!(formatter, "run the program {name} in the sandbox"),
            Self::Unconfined { command } => write!(formatter, "run without a sandbox: {command}"),
            Self::UnlockedGit => {
                write!(formatter, "let commands write where git's settings and hooks can only be put back, not locked")
            }
            Self::Network => write!(formatter, "let commands use the network"),
            Self::Web { host } => write!(formatter, "reach {host}"),
            Self::PrivateAddress { address } => write!(formatter, "reach the private address {address}"),
            Self::Tool { name } => write!(formatter, "use {name}"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    #[default]
    Ask,
    Allow,
    /// Neither a grant nor [`crate::Assignment::grants_all`] lifts it.
    Deny,
}

/// A lasting permission, for one assistant in one project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub id: i64,
    pub agent: AgentName,
    /// Empty for work outside any project.
    pub project: String,
    pub need: Need,
    /// The conversation that it is limited to. `None` is always.
    pub session: Option<ConversationId>,
    pub granted_at: Timestamp,
}

/// Whether one tool call may run, and on whose word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub tool: String,
    pub title: String,
    pub needs: Vec<Need>,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ground {
    NothingNeeded,
    AllowedByRule,
    AllowedByGrant,
    /// By [`crate::Assignment::grants_all`].
    AllowedInAdvance,
    AllowedOnce,
    AllowedForSession,
    AllowedAlways,
    DeniedByRule,
    /// Or dismissed, or nobody could be asked.
    DeniedByPerson,
    /// A question or a plan has to come first.
    DeniedByLevel,
    /// The tool would not plan it, as for a path outside the project. The title holds its reason.
    RefusedByTool,
}

impl Ground {
    pub fn allows(self) -> bool {
        !matches!(self, Self::DeniedByRule | Self::DeniedByPerson | Self::DeniedByLevel | Self::RefusedByTool)
    }
}
