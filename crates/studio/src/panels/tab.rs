//! What a tab stands for. It is stored with the layout.

use plenum_protocol::{ConversationId, RunKind};
use plenum_widgets::icons;
use serde::{Deserialize, Serialize};

use super::{skill, terminal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    Welcome,
    Compare(ConversationId),
    Chat(ConversationId),
    Agent(plenum_protocol::ConnectionId),
    Workflows,
    Workflow(plenum_protocol::WorkflowId),
    Skill(skill::SkillTab),
    Skills,
    /// Lists across projects, or the way to the first project.
    Tasks,
    Board(plenum_protocol::ProjectId),
    Roadmap(plenum_protocol::ProjectId),
    Task(plenum_protocol::TaskId),
    Assistants,
    Terminal(terminal::TerminalId),
    Activity,
    Inbox,
    Leaderboard,
    Mcp,
    Memory,
    Artifacts,
    Mesh,
    Evaluations,
    Settings,
}

impl Tab {
    /// The tab that shows a conversation of this kind.
    pub fn of(kind: RunKind, id: ConversationId) -> Self {
        match kind {
            RunKind::Chat => Self::Chat(id),
            RunKind::Compare => Self::Compare(id),
            RunKind::Evaluation => Self::Evaluations,
            RunKind::Workflow | RunKind::Task => Self::Activity,
        }
    }

    pub fn icon(self) -> &'static str {
        match self {
            Self::Welcome => icons::HAND_WAVING,
            Self::Compare(_) => icons::COLUMNS,
            Self::Chat(_) => icons::CHAT_CIRCLE,
            Self::Agent(_) => icons::ROBOT,
            Self::Workflows | Self::Workflow(_) => icons::FLOW_ARROW,
            Self::Skills | Self::Skill(_) => icons::PUZZLE_PIECE,
            Self::Tasks | Self::Board(_) => icons::KANBAN,
            Self::Roadmap(_) => icons::MAP_TRIFOLD,
            Self::Task(_) => icons::CHECK_SQUARE,
            Self::Terminal(_) => icons::TERMINAL_WINDOW,
            Self::Mcp => icons::PLUGS_CONNECTED,
            Self::Assistants => icons::SPARKLE,
            Self::Mesh => icons::GRAPH,
            Self::Inbox => icons::TRAY,
            Self::Leaderboard => icons::TROPHY,
            Self::Memory => icons::BRAIN,
            Self::Artifacts => icons::FILES,
            Self::Evaluations => icons::TABLE,
            Self::Activity => icons::PULSE,
            Self::Settings => icons::GEAR_SIX,
        }
    }

    pub fn is_about_workflows(self) -> bool {
        matches!(self, Self::Workflows | Self::Workflow(_))
    }

    pub fn workflow(self) -> Option<plenum_protocol::WorkflowId> {
        if let Self::Workflow(id) = self { Some(id) } else { None }
    }

    pub fn conversation(self) -> Option<ConversationId> {
        if let Self::Compare(id) | Self::Chat(id) = self { Some(id) } else { None }
    }
}
