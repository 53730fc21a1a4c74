//! Reads what the window shows from an engine: at the start, after a switch and after a restore.

use plenum_protocol::{
    Connection, ConnectionCommand, Health, Preferences, RunCommand, RunKind, RunOverview, ScanCommand, SettingsCommand,
};

use super::{Phase, Studio};
use crate::{
    Opening,
    action::Action,
    link::Here,
    panels::{self, Tab},
    preferences::{self, Stored},
    remote,
    shared::Shared,
};

impl Studio {
    pub(crate) fn load_agents(shared: &mut Shared) {
        shared.link.ask(ConnectionCommand::List, |studio, listed: Result<Vec<(Connection, Health)>, _>| {
            // If the store cannot be opened, the next reply says why.
            let Ok(listed) = listed else { return };
            studio
                .shared
                .mirror
                .health
                .extend(listed.iter().map(|(connection, health)| (connection.id, health.clone())));
            studio.list_connections(listed.into_iter().map(|(connection, _)| connection).collect());
        });
        crate::downloads::load(shared);
    }

    pub(super) fn load(shared: &mut Shared) {
        Self::load_agents(shared);
        crate::desktop::load(shared);
        shared.link.ask(SettingsCommand::Preferences, |studio, result| match result {
            Ok(preferences) => studio.start(preferences),
            Err(problem) => studio.phase = Phase::Unusable(problem),
        });
    }

    /// On the engine that was last in use.
    fn start(&mut self, preferences: Preferences) {
        let shared = &mut self.shared;
        shared.stored = Stored::new(preferences, None);
        shared.appearance = shared.stored.get(preferences::APPEARANCE).unwrap_or_default();
        shared.hues = shared.stored.get(preferences::HUES).unwrap_or_default();
        // This computer's schedules and channels run whichever engine is in use.
        shared.link.tell(plenum_protocol::WorkflowCommand::AttendRuns);
        shared.link.tell(plenum_protocol::ChannelCommand::Attend);
        match (remote::last_used(shared), &self.phase) {
            (Some(gateway), Phase::Starting(opening)) => {
                self.phase = Phase::Joining(opening.clone());
                shared.engines.switch_to(Some(gateway));
            }
            _ => self.begin(),
        }
    }

    /// Drops all that came from the engine that was left, and reads the one now in use.
    pub(crate) fn enter_engine(&mut self) {
        let (terminals, section) = (std::mem::take(&mut self.panels.terminals), self.panels.settings.section);
        (self.panels, self.sidebar, self.shared.mirror, self.palette, self.dialog) = Default::default();
        (self.panels.terminals, self.panels.settings.section) = (terminals, section);
        self.shared.toasts.forget_deletions();
        self.phase = match &self.phase {
            Phase::Starting(opening) | Phase::Joining(opening) => Phase::Starting(opening.clone()),
            _ => Phase::Switching,
        };
        Self::load_agents(&mut self.shared);
        // Replies keep their order only within one engine, and the shell needs the agents first.
        self.shared.link.ask(ConnectionCommand::Watch, |studio, _: Result<(), _>| {
            let gateway = studio.shared.link.gateway().map(str::to_owned);
            studio.shared.link.load(Here(SettingsCommand::Preferences), move |studio, all| {
                if !studio.is_ready() && studio.shared.link.gateway() == gateway.as_deref() {
                    studio.shared.stored = Stored::new(all, gateway.as_deref());
                    studio.begin();
                }
            });
        });
    }

    /// Drops all that came from a store that has been replaced, and reads the new one.
    pub(crate) fn start_afresh(&mut self) {
        (self.dock, self.panels, self.sidebar, self.shared.mirror) = Default::default();
        (self.phase, self.palette, self.dialog) = (Phase::Starting(Opening::AsLeft), None, None);
        self.shared.toasts = Default::default();
        Self::load(&mut self.shared);
    }

    /// Asks for all that the shell shows, and for news of it.
    pub(crate) fn load_mirror(&mut self) {
        let shared = &mut self.shared;
        self.sidebar.history.reload(shared);
        shared.link.load(ScanCommand::Last, |studio, scan| {
            studio.shared.mirror.scan = scan;
            studio.scan();
        });
        shared.link.load(SettingsCommand::LineUps, |studio, line_ups| studio.shared.mirror.line_ups = line_ups);
        shared
            .link
            .load(plenum_protocol::DecideCommand::Councils, |studio, all| studio.shared.mirror.set_councils(all));
        shared.link.load(plenum_protocol::SettingsCommand::Pools, |studio, all| studio.shared.mirror.set_pools(all));
        shared.link.load(SettingsCommand::Prices, |studio, prices| studio.shared.mirror.prices = prices);
        shared.link.load(SettingsCommand::Prompts, |studio, prompts| studio.shared.mirror.prompts = prompts);
        shared
            .link
            .load(plenum_protocol::ChannelCommand::List, |studio, all| studio.shared.mirror.channels = Some(all));
        shared.link.tell(ConnectionCommand::Watch);
        panels::hercules::attendance::load(shared);
        panels::activity::load_spending(shared);
        panels::evaluation::Evaluations::load(shared, None);
        panels::inbox::Waiting::load(shared, None);
        crate::library::Library::load(shared);
        crate::assistants::load(shared);
        self.load_overview();
    }

    fn begin(&mut self) {
        let left = std::mem::take(&mut self.dock);
        self.kept_layout = self.shared.stored.get(preferences::LAYOUT);
        if let Some(layout) = &self.kept_layout {
            (self.dock, self.sidebar) = layout.restore();
        }
        if matches!(self.phase, Phase::Switching) {
            self.dock.take_terminals_of(&left);
        }
        panels::skill::unsent::send_again(&mut self.shared);
        self.load_mirror();
        self.recover_workflows();

        match std::mem::replace(&mut self.phase, Phase::Ready) {
            Phase::Starting(opening) if self.shared.desktop.lock.is_shut() => {
                self.open_at(Opening::AsLeft);
                self.hand_over(opening);
            }
            Phase::Starting(opening) => self.open_at(opening),
            Phase::Switching => self.open_at(Opening::AsLeft),
            Phase::Joining(_) | Phase::Ready | Phase::Unusable(_) => {}
        }
    }

    pub(crate) fn open_at(&mut self, opening: Opening) {
        match opening {
            Opening::Tab(Tab::Workflows) => self.go_to_workflows(),
            Opening::Tab(Tab::Skills) => self.go_to_skills(),
            Opening::Tab(Tab::Tasks) => self.perform_on_tasks(Action::GoToTasks),
            Opening::Tab(tab) => self.open(tab),
            Opening::Terminal { folder, command } => self.shared.later(|studio, ctx| {
                studio.open_terminal(ctx, plenum_terminal::Launch { folder, command });
            }),
            Opening::Compare { agents, prompt } => {
                self.open_after_pulls(agents, |studio, agents| studio.start_comparison(agents, prompt));
            }
            Opening::Chat { agent } => {
                self.open_after_pulls(Vec::from_iter(agent), |studio, agent| {
                    studio.new_conversation(RunKind::Chat, agent)
                });
            }
            Opening::AsLeft if self.kept_layout.is_none() => self.open(Tab::Welcome),
            Opening::AsLeft => self.dock.current().into_iter().for_each(|tab| self.open(tab)),
        }
    }

    pub(super) fn load_overview(&mut self) {
        self.shared.link.load(RunCommand::Overview, |studio, overview: RunOverview| {
            let mirror = &mut studio.shared.mirror;
            mirror.running.clear();
            overview.running.iter().flat_map(|run| &run.messages).for_each(|message| mirror.track(message));
        });
    }
}
