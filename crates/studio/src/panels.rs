//! What a tab can hold.

pub mod activity;
pub mod agent;
pub mod artifacts;
pub mod assistants;
pub mod chat;
pub mod compare;
pub mod evaluation;
pub mod form;
pub mod hercules;
pub mod inbox;
pub mod leaderboard;
pub mod mcp;
pub mod memory;
pub mod mesh;
mod pages;
pub mod settings;
pub mod skill;
pub mod start_page;
mod tab;
pub mod talk;
pub mod task;
pub mod terminal;
pub mod welcome;
pub mod workflow;

use std::collections::HashMap;

use egui::Ui;
use plenum_protocol::{Column, ConversationId, RunKind};
use plenum_widgets::canvas::ZoomWords;

use self::{chat::ChatPanel, compare::ComparePanel, settings::SettingsPanel, talk::Talk, welcome::WelcomePanel};
pub use self::{
    pages::{filling, loading_page, notice_page, page, retry_page},
    tab::Tab,
};
use crate::{shared::Shared, shell::dock::Dock};

#[derive(Default)]
pub struct Panels {
    pub welcome: WelcomePanel,
    pub activity: activity::ActivityPanel,
    pub assistants: assistants::AssistantsPanel,
    pub boards: crate::tasks::Boards,
    pub inbox: inbox::InboxPanel,
    pub leaderboard: leaderboard::LeaderboardPanel,
    pub memory: memory::MemoryPanel,
    pub artifacts: artifacts::ArtifactsPanel,
    pub evaluations: evaluation::EvaluationPanel,
    pub mcp: mcp::McpPanel,
    pub mesh: mesh::MeshPanel,
    pub workflows: workflow::Designers,
    pub skills: skill::SkillEditors,
    pub tasks: task::TaskPanels,
    pub roadmaps: crate::roadmap::Roadmaps,
    pub terminals: terminal::Terminals,
    pub settings: SettingsPanel,
    pub agents: HashMap<plenum_protocol::ConnectionId, agent::AgentPanel>,
    pub comparisons: HashMap<ConversationId, ComparePanel>,
    pub chats: HashMap<ConversationId, ChatPanel>,
}

impl Panels {
    /// Makes the panel of a conversation's `tab` if there is none: a new one with `columns`, and else a loaded one.
    pub fn make(&mut self, shared: &mut Shared, tab: Tab, columns: Option<Vec<Column>>) {
        match tab {
            Tab::Compare(id) => {
                self.comparisons
                    .entry(id)
                    .or_insert_with(|| ComparePanel::new(Talk::new(shared, RunKind::Compare, id, columns)));
            }
            Tab::Chat(id) => {
                self.chats.entry(id).or_insert_with(|| ChatPanel::new(Talk::new(shared, RunKind::Chat, id, columns)));
            }
            _ => {}
        }
    }

    /// The conversation that `tab` shows, loading it if need be.
    pub fn talk(&mut self, shared: &mut Shared, tab: Tab) -> Option<&mut Talk> {
        self.make(shared, tab, None);
        self.open_talk(tab.conversation()?)
    }

    pub fn open_talk(&mut self, id: ConversationId) -> Option<&mut Talk> {
        self.open_talks().find(|talk| talk.id == id)
    }

    pub fn open_talks(&mut self) -> impl Iterator<Item = &mut Talk> {
        let comparisons = self.comparisons.values_mut().map(|panel| &mut panel.talk);
        comparisons.chain(self.chats.values_mut().map(|panel| &mut panel.talk))
    }

    pub fn title(&mut self, shared: &mut Shared, tab: Tab) -> String {
        match tab {
            Tab::Welcome => t!("welcome"),
            Tab::Agent(id) => agent::title(shared, id),
            Tab::Workflow(id) => self.workflows.title(shared, id),
            Tab::Workflows => t!("library-title"),
            Tab::Skill(tab) => self.skills.title(shared, tab),
            Tab::Skills => t!("skills-title"),
            Tab::Terminal(id) => self.terminals.title(shared, id),
            Tab::Tasks => t!("board-title"),
            Tab::Roadmap(id) => crate::roadmap::Roadmaps::title(shared, id),
            Tab::Board(id) => crate::tasks::Tasks::title_of(shared, id),
            Tab::Task(id) => id.to_string(),
            Tab::Mcp => t!("mcp-title"),
            Tab::Assistants => t!("assistants"),
            Tab::Mesh => t!("explorer-title"),
            Tab::Inbox => t!("inbox"),
            Tab::Leaderboard => t!("leaderboard"),
            Tab::Memory => t!("memory-title"),
            Tab::Artifacts => t!("artifacts-title"),
            Tab::Evaluations => t!("evaluations"),
            Tab::Activity => t!("activity"),
            Tab::Settings => t!("settings"),
            Tab::Compare(_) | Tab::Chat(_) => self.talk(shared, tab).map(|talk| talk.title()).unwrap_or_default(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, tab: Tab) {
        self.make(shared, tab, None);
        match tab {
            Tab::Welcome => self.welcome.show(ui, shared),
            Tab::Agent(id) => self.agents.entry(id).or_default().show(ui, shared, id),
            Tab::Workflow(id) => self.workflows.show(ui, shared, id),
            Tab::Workflows => crate::library::start_page::show(ui, shared),
            Tab::Skill(tab) => self.skills.show(ui, shared, tab),
            Tab::Skills => crate::skills::start_page::show(ui, shared),
            Tab::Terminal(id) => self.terminals.show(ui, shared, id),
            Tab::Roadmap(id) => self.roadmaps.show(ui, shared, id),
            Tab::Tasks | Tab::Board(_) => self.boards.show(ui, shared, tab.board()),
            Tab::Task(id) => self.tasks.show(ui, shared, id),
            Tab::Mcp => self.mcp.show(ui, shared),
            Tab::Assistants => self.assistants.show(ui, shared),
            Tab::Mesh => self.mesh.show(ui, shared),
            Tab::Inbox => self.inbox.show(ui, shared),
            Tab::Leaderboard => self.leaderboard.show(ui, shared),
            Tab::Memory => self.memory.show(ui, shared),
            Tab::Artifacts => self.artifacts.show(ui, shared),
            Tab::Evaluations => self.evaluations.show(ui, shared),
            Tab::Activity => self.activity.show(ui, shared),
            Tab::Settings => self.settings.show(ui, shared),
            Tab::Compare(id) => self.comparisons.get_mut(&id).into_iter().for_each(|panel| panel.show(ui, shared)),
            Tab::Chat(id) => self.chats.get_mut(&id).into_iter().for_each(|panel| panel.show(ui, shared)),
        }
    }

    /// Frees the panels whose tabs were closed. Their unsent text stays stored.
    pub fn close_all_but(&mut self, shared: &mut Shared, dock: &Dock) {
        let comparisons =
            self.comparisons.extract_if(|id, _| !dock.holds(Tab::Compare(*id))).map(|(_, panel)| panel.talk);
        let chats = self.chats.extract_if(|id, _| !dock.holds(Tab::Chat(*id))).map(|(_, panel)| panel.talk);
        comparisons.chain(chats).for_each(|talk| talk.close(shared));
        self.agents.retain(|id, panel| dock.holds(Tab::Agent(*id)) || panel.hercules.has_unsaved_text());
        self.tasks.close_all_but(dock);
        if !dock.holds(Tab::Mesh) {
            self.mesh.close(shared);
        }
        if !dock.holds(Tab::Memory) {
            self.memory.close(shared);
        }
        if !dock.holds(Tab::Artifacts) {
            self.artifacts = Default::default();
        }
        if !dock.holds(Tab::Mcp) {
            self.mcp = Default::default();
        }
        if !dock.holds(Tab::Assistants) {
            self.assistants = Default::default();
        }
        if !dock.holds(Tab::Leaderboard) {
            self.leaderboard = Default::default();
        }
        if !dock.holds(Tab::Evaluations) {
            self.evaluations = Default::default();
        }
        if !dock.holds(Tab::Activity) {
            self.activity = Default::default();
        }
    }

    /// Drops all that is kept of a deleted conversation.
    pub fn forget(&mut self, shared: &mut Shared, id: ConversationId) {
        self.comparisons.remove(&id);
        self.chats.remove(&id);
        self.memory.outdate();
        self.artifacts.outdate();
        talk::discard_draft(shared, id);
    }
}

pub fn zoom_words() -> ZoomWords {
    ZoomWords {
        zoom_out: t!("action-zoom-out"),
        zoom_in: t!("action-zoom-in"),
        actual_size: t!("action-zoom-reset"),
        fit: t!("explorer-fit"),
    }
}

/// Too low for one part under another, and wide enough for two side by side.
fn is_low(room: egui::Rect) -> bool {
    room.width() >= 600.0 && room.height() < 620.0
}
