//! Hands each of the engine's events to the mirror and to the panels that follow it.

use egui::Context;
use plenum_protocol::{Connection, ConnectionEvent, ConversationEvent, Entry, Event, RunEvent, SettingsEvent};

use super::Studio;
use crate::{
    i18n,
    panels::{self, Tab},
};

/// Past this, the rest waits for the next frame, so that a flood cannot freeze the window.
const MAX_EVENTS_A_FRAME: usize = 2000;

impl Studio {
    /// Applies what the engine has sent. It runs while the window is hidden too.
    pub fn take_events(&mut self, ctx: &Context) {
        for taken in 1.. {
            let Some(event) = self.shared.link.next_event() else { break };
            self.apply(event);
            if taken == MAX_EVENTS_A_FRAME {
                ctx.request_repaint();
                break;
            }
        }
        self.go_on_quitting(ctx);
        self.attend_engines(ctx);
        if self.is_ready() {
            self.attend_desktop(ctx);
        }
        self.apply_appearance(ctx);
    }

    fn apply(&mut self, event: Event) {
        crate::desktop::News::follow(&mut self.shared, &event);
        let mirror = &mut self.shared.mirror;
        match event {
            Event::Reply { request, result } => {
                if let Some(then) = self.shared.link.take_awaited(request) {
                    then(self, result);
                }
            }
            Event::Scan(event) => mirror.follow_scan(event),
            Event::Connection(ConnectionEvent::Listed(connections)) => self.list_connections(connections),
            Event::Connection(ConnectionEvent::Health { connection, health }) => {
                mirror.health.insert(connection, health);
                mirror.agents_revision += 1;
            }
            Event::Conversation(ConversationEvent::Outlined(outline)) => {
                if let Some(talk) = self.panels.open_talk(outline.id) {
                    talk.set_outline(outline.clone());
                }
                self.panels.activity.remember(outline.id);
                self.panels.artifacts.outdate();
                self.sidebar.history.reload(&mut self.shared);
            }
            Event::Conversation(ConversationEvent::Deleted(id)) => {
                mirror.running.retain(|_, (conversation, _)| *conversation != id);
                mirror.evaluations.forget(id);
                mirror.inbox.forget(id);
                self.sidebar.history.remove(&mut self.shared, id);
                self.dock.close(Tab::Compare(id));
                self.dock.close(Tab::Chat(id));
                self.panels.activity.forget(id);
                self.panels.forget(&mut self.shared, id);
            }
            Event::Run(event) => self.follow_run(event),
            Event::Evaluation(plenum_protocol::EvaluationEvent::Changed(evaluation)) => {
                mirror.evaluations.put(*evaluation)
            }
            Event::Settings(SettingsEvent::LineUps(line_ups)) => mirror.line_ups = line_ups,
            Event::Settings(SettingsEvent::Councils(councils)) => mirror.set_councils(councils),
            Event::Settings(SettingsEvent::Pools(pools)) => mirror.set_pools(pools),
            Event::Settings(SettingsEvent::Tools(all)) => self.panels.settings.tools.saved = Some(all),
            Event::Settings(SettingsEvent::Prices(prices)) => mirror.prices = prices,
            Event::Settings(SettingsEvent::Prompts(prompts)) => mirror.prompts = prompts,
            Event::Settings(SettingsEvent::Desktop(settings)) => crate::desktop::follow(&mut self.shared, settings),
            Event::Model(event) => mirror.downloads.follow(event),
            Event::Activity(event) => panels::activity::follow_spending(&mut self.shared, event),
            Event::Mcp(event) => self.panels.mcp.follow(&mut self.shared, event),
            Event::Leaderboard(_) => self.panels.leaderboard.outdate(),
            Event::Memory(event) => self.panels.memory.follow(event),
            Event::Artifact(_) => self.panels.artifacts.outdate(),
            Event::Mesh(event) => self.panels.mesh.follow(&mut self.shared, event),
            Event::Workflow(event) => {
                crate::library::Library::follow(&mut self.shared, &event);
                self.panels.activity.steps.iter_mut().for_each(|steps| steps.follow(&event));
                self.panels.workflows.follow(&mut self.shared, &event);
            }
            Event::Skill(event) => {
                crate::skills::Skills::follow(&mut self.shared, &event);
                self.panels.skills.follow(&mut self.shared, &event);
            }
            Event::Task(event) => {
                crate::tasks::Tasks::follow(&mut self.shared, &event);
                self.panels.tasks.follow(&mut self.shared, &event);
            }
            Event::AdviceChanged => self.panels.roadmaps.outdate(),
            Event::TaskPreview(preview) => self.panels.tasks.follow_preview(preview),
            Event::Inbox(event) => mirror.inbox.follow(event),
            Event::Assistant(event) => mirror.follow_assistants(event),
            Event::Hercules(plenum_protocol::HerculesEvent::Attendance(now)) => {
                panels::hercules::attendance::follow(self, now)
            }
            Event::Link(event) => self.follow_link(event),
            Event::Key(plenum_protocol::KeyEvent::Listed(keys)) => mirror.keys = Some(keys),
            Event::Channel(plenum_protocol::ChannelEvent::Listed(channels)) => mirror.channels = Some(channels),
            Event::NotSaved(problem) => {
                if let Some(problem) = problem.as_ref().filter(|_| mirror.not_saved.is_none()) {
                    self.shared.toasts.error(i18n::cause(problem));
                }
                mirror.not_saved = problem;
            }
        }
    }

    pub(super) fn list_connections(&mut self, connections: Vec<Connection>) {
        let before = std::mem::replace(&mut self.shared.mirror.connections, connections);
        self.shared.mirror.agents_revision += 1;
        for old in before {
            let now = self.shared.mirror.connections.iter().find(|connection| connection.id == old.id);
            if now.is_none() {
                crate::panels::hercules::drafts::discard_all(&mut self.shared, old.id);
            } else if let Some(name) = now.map(|connection| connection.name.clone()).filter(|name| *name != old.name) {
                for talk in self.panels.open_talks() {
                    talk.follow_rename(&mut self.shared, &old.name, &name);
                }
            }
        }
    }

    fn follow_run(&mut self, event: RunEvent) {
        self.panels.activity.follow(&event);
        self.panels.assistants.follow(&event);
        match &event.entry {
            Entry::Message(message) => self.shared.mirror.track(message),
            Entry::Ended(_) => self.load_overview(),
            Entry::Started(_) | Entry::Delta(_) | Entry::Step(_) => {}
        }
        if let Some(talk) = self.panels.open_talk(event.conversation) {
            talk.follow(event.entry);
        }
    }
}
