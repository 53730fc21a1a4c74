//! What each action does, and when it cannot.

use egui::{Context, ThemePreference};
use egui_dock::Split;
use plenum_protocol::{RunKind, ScanCommand};

use crate::{
    Studio,
    action::Action,
    arrange,
    dialogs::{self, ConnectionForm, Transfer},
    panels::{Tab, assistants, compare::ComparePanel, evaluation::EvaluationForm, settings::Section, talk::Talk},
    preferences::ZOOM_PERCENTS,
    shell::{palette::Palette, toasts},
};

impl Studio {
    /// Why `action` cannot be done now.
    pub(crate) fn obstacle(&self, action: Action) -> Option<String> {
        let comparison = self.current_comparison().and_then(|id| self.panels.comparisons.get(&id));
        let needs = |test: fn(&ComparePanel) -> bool, reason: fn() -> String| match comparison {
            None => Some(t!("obstacle-needs-comparison")),
            Some(panel) => (!test(panel)).then(reason),
        };
        match action {
            Action::SaveLineUp => needs(|panel| !panel.talk.columns().is_empty(), || t!("no-agents")),
            Action::PreviousQuestion => needs(|panel| panel.can_turn(-1), || t!("obstacle-no-other-question")),
            Action::NextQuestion => needs(|panel| panel.can_turn(1), || t!("obstacle-no-other-question")),
            Action::Judge | Action::Vote | Action::Merge | Action::Diff => {
                needs(ComparePanel::has_answers_to_weigh, || t!("obstacle-needs-two-answers"))
                    .or_else(|| needs(|panel| !panel.is_deciding(), || t!("verdict-deciding")))
            }
            Action::StopAll => (!self.current_talk().is_some_and(Talk::is_running)).then(|| t!("nothing-running")),
            Action::FindInChat if !matches!(self.dock.current(), Some(Tab::Chat(_))) => Some(t!("obstacle-needs-chat")),
            Action::Restore => self.shared.link.gateway().map(|_| t!("remote-no-restore")),
            Action::Lock => self.shared.desktop.settings.lock.is_none().then(|| t!("obstacle-no-passphrase")),
            _ if Action::ON_TERMINAL.contains(&action) => self.terminal_obstacle(action),
            _ if Action::ON_PROJECT.contains(&action) || Action::ON_BOARD.contains(&action) => {
                self.task_obstacle(action)
            }
            Action::UndoDelete => (!self.shared.toasts.can_undo()).then(|| t!("obstacle-nothing-deleted")),
            _ if action == Action::RunWorkflow || Action::ON_WORKFLOW.contains(&action) => {
                self.dock.current().and_then(Tab::workflow).is_none().then(|| t!("obstacle-no-workflow"))
            }
            _ if Action::ON_SKILL.contains(&action) => match self.dock.current().and_then(Tab::skill_key) {
                Some(key) => crate::skills::Skills::obstacle(key, action),
                None => Some(t!("obstacle-no-skill")),
            },
            _ if Action::ON_CONVERSATION.contains(&action) => match self.current_outline() {
                None => Some(t!("obstacle-nothing-asked")),
                Some(outline) => {
                    (!Action::on_conversation(outline).contains(&action)).then(|| t!("obstacle-already-so"))
                }
            },
            _ => self.dock.obstacle(self.dock.current(), action),
        }
    }

    pub(crate) fn perform(&mut self, ctx: &Context, action: Action) {
        if self.obstacle(action).is_some() {
            return;
        }
        let appearance = &mut self.shared.appearance;
        let zoom = appearance.zoom_percent;
        match action {
            Action::NewComparison => self.new_conversation(RunKind::Compare, Vec::new()),
            Action::NewBlindComparison => self.new_blind_comparison(),
            Action::AddToLineUp => self.pick_agents(""),
            Action::NewChat => self.new_conversation(RunKind::Chat, Vec::new()),
            Action::GoToChat => self.show_one(RunKind::Chat),
            Action::SaveLineUp
            | Action::StopAll
            | Action::FindInChat
            | Action::PreviousQuestion
            | Action::NextQuestion
            | Action::Judge
            | Action::Vote
            | Action::Merge
            | Action::Diff
            | Action::RenameConversation
            | Action::TagConversation
            | Action::Pin
            | Action::Unpin
            | Action::Archive
            | Action::Unarchive
            | Action::Export
            | Action::DeleteConversation => self.perform_on_conversation(action).unwrap_or_default(),
            Action::UndoDelete => self.shared.toasts.undo_latest(),
            Action::NewWorkflow => self.new_workflow(),
            Action::WorkflowTemplates => self.open(Tab::Workflows),
            Action::ImportWorkflow => self.shared.open_dialog(Transfer::import_workflow()),
            Action::LoadWorkflow => {
                self.dialog = Some(Box::new(crate::library::ServerForm::new(&mut self.shared, None)))
            }
            Action::RunWorkflow
            | Action::ChatWithWorkflow
            | Action::RenameWorkflow
            | Action::DuplicateWorkflow
            | Action::WorkflowVersions
            | Action::ExportWorkflow
            | Action::SendWorkflow
            | Action::ReviewWorkflow
            | Action::RemoveWorkflow => self
                .dock
                .current()
                .and_then(Tab::workflow)
                .into_iter()
                .for_each(|id| self.perform_on_workflow(id, action)),
            Action::GoToWorkflows => self.go_to_workflows(),
            Action::GoToSkills
            | Action::NewSkill
            | Action::SkillTemplates
            | Action::DraftSkill
            | Action::CopySpecialist
            | Action::InstallSkill
            | Action::UpdateSkills
            | Action::OpenProject
            | Action::RefreshSkills
            | Action::SaveSkill
            | Action::ExportSkill
            | Action::TestSkillInChat
            | Action::CompareSkill
            | Action::ImproveSkill
            | Action::PushSkill
            | Action::RunInSandbox
            | Action::DuplicateSkill
            | Action::RemoveSkill => self.perform_on_skills(action),
            Action::GoToTasks
            | Action::NewTask
            | Action::AddProject
            | Action::ProjectSettings
            | Action::ArchiveDone
            | Action::TaskWorktrees
            | Action::OpenRoadmap
            | Action::RunSpecialist
            | Action::WatchChecks
            | Action::ImportIssues
            | Action::ReviewPull
            | Action::PauseQueue
            | Action::ResumeQueue => self.perform_on_tasks(action),
            Action::GoToTerminal
            | Action::NewTerminal
            | Action::NewTerminalIn
            | Action::FindInTerminal
            | Action::SelectionToChat
            | Action::SelectionToComparison
            | Action::OutputToChat
            | Action::OutputToComparison => self.perform_on_terminals(ctx, action),
            Action::NewAssistant => self.edit_assistant(None),
            Action::GoToAssistants => self.open_assistants(assistants::View::Definitions),
            Action::GoToGrants => self.open_assistants(assistants::View::Grants),
            Action::GoToAuditLog => self.open_assistants(assistants::View::AuditLog),
            Action::GoToSecrets => self.open_settings(Section::Secrets),
            Action::Import => self.shared.open_dialog(Transfer::import()),
            Action::Backup => self.shared.open_dialog(Transfer::backup()),
            Action::Restore => self.shared.open_dialog(Transfer::restore()),
            Action::ToggleArchive => self.sidebar.toggle_archive(),
            Action::AddConnection => self.shared.open_dialog(ConnectionForm::new(None)),
            Action::ScanNetwork => {
                self.panels.welcome.network.open();
                self.open(Tab::Welcome);
            }
            Action::Scan => {
                self.scan();
                self.open(Tab::Welcome);
            }
            Action::SearchHistory => self.sidebar.focus_search(),
            Action::GoToCompare => self.show_one(RunKind::Compare),
            Action::GoToMesh => self.open(Tab::Mesh),
            Action::GoToWelcome => self.open(Tab::Welcome),
            Action::GoToInbox => self.open(Tab::Inbox),
            Action::GoToLeaderboard => self.open(Tab::Leaderboard),
            Action::GoToMemory => self.open_for_project(Tab::Memory),
            Action::GoToArtifacts => self.open(Tab::Artifacts),
            Action::GoToMcp => self.open_for_project(Tab::Mcp),
            Action::GoToEvaluations => self.open(Tab::Evaluations),
            Action::NewEvaluation => self.dialog = Some(Box::new(EvaluationForm::new(self, String::new()))),
            Action::GoToActivity => self.open(Tab::Activity),
            Action::GoToConnections => self.open_settings(Section::Connections),
            Action::GoToModels => self.open_settings(Section::Models),
            Action::GoToPools => self.open_settings(Section::Pools),
            Action::GoToToolSettings => self.open_settings(Section::Tools),
            Action::GoToPrices => self.open_settings(Section::Prices),
            Action::GoToShortcuts => self.open_settings(Section::Shortcuts),
            Action::GoToSettings => self.open(Tab::Settings),
            Action::OpenPalette => self.palette = self.palette.is_none().then(Palette::for_commands),
            Action::Notifications => egui::Popup::toggle_id(ctx, toasts::history_id()),
            Action::ToggleSidebar => self.sidebar.toggle(),
            Action::SwitchArea => self.wants_other_area = true,
            Action::NextTab => self.dock.cycle(1),
            Action::PreviousTab => self.dock.cycle(-1),
            Action::SplitRight => self.dock.split(Split::Right),
            Action::SplitDown => self.dock.split(Split::Below),
            Action::FloatTab => self.dock.float(ctx.content_rect()),
            Action::DockTab => self.dock.unfloat(),
            Action::CloseTab => self.dock.current().into_iter().for_each(|tab| self.close_tab(ctx, tab)),
            Action::CloseOtherTabs => self.dock.beside_current().into_iter().for_each(|tab| self.close_tab(ctx, tab)),
            Action::ResetLayout => {
                self.dock.reset();
                self.sidebar.reset(ctx);
            }
            Action::DarkTheme => appearance.theme = ThemePreference::Dark,
            Action::LightTheme => appearance.theme = ThemePreference::Light,
            Action::SystemTheme => appearance.theme = ThemePreference::System,
            Action::ZoomIn => {
                appearance.zoom_percent = ZOOM_PERCENTS.into_iter().find(|step| *step > zoom).unwrap_or(zoom)
            }
            Action::ZoomOut => {
                appearance.zoom_percent = ZOOM_PERCENTS.into_iter().rfind(|step| *step < zoom).unwrap_or(zoom)
            }
            Action::ZoomReset => appearance.zoom_percent = 100,
            Action::GoToEngines => self.open_settings(Section::Engine),
            Action::GoToChannels => self.open_settings(Section::Channels),
            Action::GoToGateway => self.open_settings(Section::Gateway),
            Action::GoToDesktop => self.open_settings(Section::Desktop),
            Action::GoToUpdates => self.open_settings(Section::Updates),
            Action::Lock => {
                self.shared.desktop.lock.set(true);
                ctx.request_repaint();
            }
            Action::Quit => self.begin_quitting(ctx),
        }
    }

    fn perform_on_conversation(&mut self, action: Action) -> Option<()> {
        let (id, shared) = (self.dock.current()?.conversation()?, &mut self.shared);
        match action {
            Action::FindInChat => self.panels.chats.get_mut(&id)?.open_find(),
            Action::PreviousQuestion => self.panels.comparisons.get_mut(&id)?.turn(-1),
            Action::NextQuestion => self.panels.comparisons.get_mut(&id)?.turn(1),
            Action::Judge | Action::Vote | Action::Merge | Action::Diff => {
                self.panels.comparisons.get_mut(&id)?.weigh(shared, action)?
            }
            Action::SaveLineUp => shared.open_dialog(dialogs::save_line_up(self.panels.open_talk(id)?.columns())),
            Action::StopAll => self.panels.open_talk(id)?.stop(shared),
            _ => arrange::perform(shared, action, self.panels.open_talk(id)?.outline()?),
        }
        Some(())
    }

    pub(crate) fn scan(&mut self) {
        if !std::mem::replace(&mut self.shared.mirror.scanning, true) {
            self.shared.link.ask(ScanCommand::Start { ports: None }, |studio, result| {
                studio.shared.mirror.scanning = false;
                match result {
                    Ok(scan) => studio.shared.mirror.scan = scan,
                    Err(problem) => studio.shared.report(&problem),
                }
            });
        }
    }
}
