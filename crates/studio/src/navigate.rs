//! Opening tabs and conversations.

use plenum_protocol::{AgentName, Column, ConversationId, MessageId, Outline, RunKind};

use crate::{
    Studio,
    panels::{
        Tab,
        settings::Section,
        talk::{self, Talk, Target},
    },
    shell::palette::Palette,
};

impl Studio {
    pub(crate) fn open(&mut self, tab: Tab) {
        self.leave_task_pane_for(tab);
        self.dock.open(tab);
        self.panels.terminals.refocus();
        if tab == Tab::Evaluations {
            self.panels.evaluations.focus();
        }
        if let Some(panel) = tab.workflow().and_then(|id| self.panels.workflows.get_mut(id)) {
            panel.canvas.focus();
        }
        if matches!(tab, Tab::Tasks | Tab::Board(_)) {
            self.panels.boards.of(tab.board()).focus();
        }
        if tab == Tab::Mesh {
            self.panels.mesh.focus();
        }
        if tab == Tab::Activity {
            self.panels.activity.focus();
        }
        self.panels.talk(&mut self.shared, tab).into_iter().for_each(Talk::focus_composer);
    }

    /// Opens `tab` at `message`, with `needle` marked in it.
    pub(crate) fn reveal(&mut self, tab: Tab, message: MessageId, needle: String) {
        self.open(tab);
        if let Some(talk) = self.panels.talk(&mut self.shared, tab) {
            talk.target = Some(Target { message, needle });
        }
    }

    pub(crate) fn open_settings(&mut self, section: Section) {
        self.panels.settings.turn_to(section);
        self.open(Tab::Settings);
    }

    pub(crate) fn current_comparison(&self) -> Option<ConversationId> {
        if let Some(Tab::Compare(id)) = self.dock.current() { Some(id) } else { None }
    }

    pub(crate) fn current_talk(&self) -> Option<&Talk> {
        match self.dock.current()? {
            Tab::Compare(id) => Some(&self.panels.comparisons.get(&id)?.talk),
            Tab::Chat(id) => Some(&self.panels.chats.get(&id)?.talk),
            _ => None,
        }
    }

    pub(crate) fn current_outline(&self) -> Option<&Outline> {
        self.current_talk()?.outline()
    }

    /// Those of the latest conversation of this kind that can still be asked. A skill's trial does not count.
    pub(crate) fn last_columns(&self, kind: RunKind) -> impl Iterator<Item = &Column> {
        let (mirror, outlines) = (&self.shared.mirror, self.sidebar.history.listed.items.iter());
        let is_plain = |outline: &Outline| outline.columns.iter().all(|column| column.settings.skill.is_none());
        let alike = outlines.filter(|outline| outline.kind == kind && is_plain(outline));
        let latest = alike.max_by_key(|outline| outline.updated_at);
        latest.into_iter().flat_map(|outline| &outline.columns).filter(move |Column { agent, .. }| {
            mirror.connection(agent.connection()).is_some() || mirror.agents().any(|known| known == *agent)
        })
    }

    /// With no `agents`, an unsent draft whose tab was closed comes back, or else the last one's agents do.
    pub(crate) fn new_conversation(&mut self, kind: RunKind, agents: Vec<AgentName>) {
        let abandoned = talk::unsent(&self.shared).find(|tab| is_of(kind, *tab) && !self.dock.holds(*tab));
        if let Some(tab) = abandoned.filter(|_| agents.is_empty()) {
            return self.open(tab);
        }
        let mut seats: Vec<_> = agents.into_iter().map(|agent| (agent, Default::default())).collect();
        if seats.is_empty() {
            // A chat's system prompt belongs to that chat, while a line-up is used again as it is.
            let settings = |column: &Column| {
                if kind == RunKind::Chat {
                    Default::default()
                } else {
                    let mut settings = column.settings.clone();
                    settings.assignment.grants_all = false;
                    settings
                }
            };
            seats = self.last_columns(kind).map(|column| (column.agent.clone(), settings(column))).collect();
        }
        if seats.is_empty() && kind == RunKind::Chat {
            seats.extend(self.shared.mirror.suggest_agents(1).pop().map(|agent| (agent, Default::default())));
        }
        let tab = Tab::of(kind, ConversationId::generate());
        let columns = seats.into_iter().map(|(agent, settings)| Column::new(agent, settings)).collect();
        self.panels.make(&mut self.shared, tab, Some(columns));
        self.open(tab);
    }

    pub(crate) fn new_blind_comparison(&mut self) {
        self.new_conversation(RunKind::Compare, Vec::new());
        if let Some(panel) = self.current_comparison().and_then(|id| self.panels.comparisons.get_mut(&id)) {
            panel.talk.draft.blind = true;
            panel.talk.keep_draft(&mut self.shared);
        }
    }

    /// Opens a comparison of `agents`, and asks them at once if there is a `prompt`.
    pub(crate) fn start_comparison(&mut self, agents: Vec<AgentName>, prompt: Option<String>) {
        self.new_conversation(RunKind::Compare, agents);
        let panel = self.current_comparison().and_then(|id| self.panels.comparisons.get_mut(&id));
        if let Some((panel, prompt)) = panel.zip(prompt) {
            panel.talk.draft.prompt = prompt.into();
            panel.send(&mut self.shared);
        }
    }

    /// Brings a conversation of this kind to the front, making one if none is open.
    pub(crate) fn show_one(&mut self, kind: RunKind) {
        match self.dock.tabs().chain(self.dock.current()).filter(|tab| is_of(kind, *tab)).last() {
            Some(tab) => self.open(tab),
            None => self.new_conversation(kind, Vec::new()),
        }
    }

    pub(crate) fn pick_agents(&mut self, query: &str) {
        if !matches!(self.dock.current(), Some(Tab::Chat(_))) {
            self.show_one(RunKind::Compare);
        }
        self.palette = Some(Palette::for_agents(query));
    }

    /// In a chat it takes over, and elsewhere it joins a comparison.
    pub(crate) fn add_to_line_up(&mut self, agent: AgentName) {
        let (id, shared) = (self.dock.current().and_then(Tab::conversation), &mut self.shared);
        if let Some(chat) = id.and_then(|id| self.panels.chats.get_mut(&id)) {
            chat.set_agent(shared, agent);
        } else if let Some(comparison) = id.and_then(|id| self.panels.comparisons.get_mut(&id)) {
            comparison.add_agent(shared, agent);
        } else {
            self.start_comparison(vec![agent], None);
        }
    }
}

fn is_of(kind: RunKind, tab: Tab) -> bool {
    tab.conversation().is_some_and(|id| Tab::of(kind, id) == tab)
}
