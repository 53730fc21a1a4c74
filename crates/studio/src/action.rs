//! The one list of actions that menus, shortcuts and the palette read.

mod shortcuts;

use egui::Ui;
use plenum_widgets::{
    controls::{Button, Row, menu_item},
    icons,
};
use strum::VariantArray;

use crate::shared::Shared;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Action {
    NewComparison,
    NewBlindComparison,
    NewChat,
    NewEvaluation,
    NewAssistant,
    FindInChat,
    AddToLineUp,
    SaveLineUp,
    StopAll,
    PreviousQuestion,
    NextQuestion,
    Judge,
    Vote,
    Merge,
    Diff,
    RenameConversation,
    TagConversation,
    Pin,
    Unpin,
    Archive,
    Unarchive,
    Export,
    DeleteConversation,
    UndoDelete,
    NewWorkflow,
    WorkflowTemplates,
    ImportWorkflow,
    LoadWorkflow,
    RunWorkflow,
    ChatWithWorkflow,
    RenameWorkflow,
    DuplicateWorkflow,
    WorkflowVersions,
    ExportWorkflow,
    SendWorkflow,
    ReviewWorkflow,
    RemoveWorkflow,
    NewSkill,
    SkillTemplates,
    DraftSkill,
    CopySpecialist,
    InstallSkill,
    UpdateSkills,
    OpenProject,
    RefreshSkills,
    SaveSkill,
    ExportSkill,
    TestSkillInChat,
    CompareSkill,
    ImproveSkill,
    PushSkill,
    RunInSandbox,
    DuplicateSkill,
    RemoveSkill,
    NewTask,
    AddProject,
    ProjectSettings,
    ArchiveDone,
    TaskWorktrees,
    OpenRoadmap,
    RunSpecialist,
    WatchChecks,
    ImportIssues,
    ReviewPull,
    PauseQueue,
    ResumeQueue,
    NewTerminal,
    NewTerminalIn,
    FindInTerminal,
    SelectionToChat,
    SelectionToComparison,
    OutputToChat,
    OutputToComparison,
    Import,
    Backup,
    Restore,
    AddConnection,
    Scan,
    ScanNetwork,
    SearchHistory,
    ToggleArchive,
    GoToCompare,
    GoToChat,
    GoToMesh,
    GoToWorkflows,
    GoToSkills,
    GoToTasks,
    GoToAssistants,
    GoToGrants,
    GoToAuditLog,
    GoToTerminal,
    GoToWelcome,
    GoToInbox,
    GoToLeaderboard,
    GoToMcp,
    GoToMemory,
    GoToArtifacts,
    GoToEvaluations,
    GoToActivity,
    GoToConnections,
    GoToModels,
    GoToPrices,
    GoToPools,
    GoToToolSettings,
    GoToSecrets,
    GoToChannels,
    GoToEngines,
    GoToGateway,
    GoToDesktop,
    GoToUpdates,
    GoToShortcuts,
    GoToSettings,
    OpenPalette,
    Notifications,
    ToggleSidebar,
    SwitchArea,
    NextTab,
    PreviousTab,
    SplitRight,
    SplitDown,
    FloatTab,
    DockTab,
    CloseTab,
    CloseOtherTabs,
    ResetLayout,
    DarkTheme,
    LightTheme,
    SystemTheme,
    ZoomIn,
    ZoomOut,
    ZoomReset,
    Lock,
    Quit,
}

/// The headings of the palette and the main menu.
#[derive(Clone, Copy, PartialEq, Eq, VariantArray)]
pub enum Group {
    Commands,
    GoTo,
    Configure,
    View,
}

impl Group {
    pub fn label(self) -> String {
        match self {
            Self::Commands => t!("group-commands"),
            Self::GoTo => t!("group-go-to"),
            Self::Configure => t!("group-configure"),
            Self::View => t!("group-view"),
        }
    }

    pub fn actions(self) -> impl Iterator<Item = Action> {
        Action::VARIANTS.iter().copied().filter(move |action| action.describe().0 == self)
    }
}

impl Action {
    /// The menu of an open chat or comparison.
    pub const ON_CONVERSATION: &[Self] = &[
        Self::RenameConversation,
        Self::TagConversation,
        Self::Pin,
        Self::Unpin,
        Self::Archive,
        Self::Unarchive,
        Self::Export,
        Self::DeleteConversation,
    ];

    pub const ADD_WORKFLOW: &[Self] =
        &[Self::NewWorkflow, Self::WorkflowTemplates, Self::ImportWorkflow, Self::LoadWorkflow];

    pub const ON_WORKFLOW: &[Self] = &[
        Self::ChatWithWorkflow,
        Self::RenameWorkflow,
        Self::DuplicateWorkflow,
        Self::WorkflowVersions,
        Self::ExportWorkflow,
        Self::SendWorkflow,
        Self::ReviewWorkflow,
        Self::RemoveWorkflow,
    ];

    pub const ON_SKILL_LIBRARY: &[Self] = &[
        Self::NewSkill,
        Self::SkillTemplates,
        Self::DraftSkill,
        Self::CopySpecialist,
        Self::InstallSkill,
        Self::UpdateSkills,
        Self::OpenProject,
        Self::RefreshSkills,
    ];

    pub const ON_SKILL: &[Self] = &[
        Self::SaveSkill,
        Self::ExportSkill,
        Self::TestSkillInChat,
        Self::CompareSkill,
        Self::ImproveSkill,
        Self::PushSkill,
        Self::RunInSandbox,
        Self::DuplicateSkill,
        Self::RemoveSkill,
    ];

    pub const ON_PROJECT: &[Self] = &[
        Self::NewTask,
        Self::ProjectSettings,
        Self::ImportIssues,
        Self::ReviewPull,
        Self::OpenRoadmap,
        Self::RunSpecialist,
        Self::WatchChecks,
        Self::ArchiveDone,
        Self::TaskWorktrees,
    ];

    pub const ON_BOARD: &[Self] = &[Self::AddProject, Self::PauseQueue, Self::ResumeQueue];

    pub const ON_TERMINAL: &[Self] = &[
        Self::FindInTerminal,
        Self::SelectionToChat,
        Self::SelectionToComparison,
        Self::OutputToChat,
        Self::OutputToComparison,
    ];

    /// Whether the conversation or toast that it acts on offers it, so that the main menu need not.
    pub fn has_own_control(self) -> bool {
        use Action::{Diff, Judge, Merge, NextQuestion, PreviousQuestion, UndoDelete, Vote};
        let others = [Judge, Vote, Merge, Diff, PreviousQuestion, NextQuestion, UndoDelete, Self::RunWorkflow];
        [
            Self::ON_CONVERSATION,
            Self::ON_WORKFLOW,
            &Self::ADD_WORKFLOW[1..],
            Self::ON_SKILL,
            Self::ON_TERMINAL,
            Self::ON_BOARD,
            &Self::ON_PROJECT[1..],
            &Self::ON_SKILL_LIBRARY[1..],
            &others,
        ]
        .iter()
        .any(|list| list.contains(&self))
    }

    fn describe(self) -> (Group, &'static str, fn() -> String) {
        use Group::{Commands, Configure, GoTo, View};
        match self {
            Self::NewComparison => (Commands, icons::PLUS_CIRCLE, || t!("action-new-comparison")),
            Self::NewBlindComparison => (Commands, icons::EYE_SLASH, || t!("action-new-blind-comparison")),
            Self::NewChat => (Commands, icons::CHAT_CIRCLE_DOTS, || t!("action-new-chat")),
            Self::NewEvaluation => (Commands, icons::TABLE, || t!("action-new-evaluation")),
            Self::FindInChat => (Commands, icons::MAGNIFYING_GLASS, || t!("action-find-in-chat")),
            Self::GoToChat => (GoTo, icons::CHAT_CIRCLE, || t!("chat")),
            Self::AddToLineUp => (Commands, icons::USER_PLUS, || t!("action-add-to-line-up")),
            Self::SaveLineUp => (Commands, icons::BOOKMARK_SIMPLE, || t!("action-save-line-up")),
            Self::StopAll => (Commands, icons::STOP_CIRCLE, || t!("action-stop-all")),
            Self::PreviousQuestion => (Commands, icons::CARET_LEFT, || t!("action-previous-question")),
            Self::NextQuestion => (Commands, icons::CARET_RIGHT, || t!("action-next-question")),
            Self::Judge => (Commands, icons::GAVEL, || t!("action-judge")),
            Self::Vote => (Commands, icons::THUMBS_UP, || t!("action-vote")),
            Self::Merge => (Commands, icons::GIT_MERGE, || t!("action-merge")),
            Self::Diff => (Commands, icons::GIT_DIFF, || t!("action-diff")),
            Self::RenameConversation => (Commands, icons::PENCIL_SIMPLE, || t!("action-rename-conversation")),
            Self::TagConversation => (Commands, icons::TAG, || t!("action-tag-conversation")),
            Self::Pin => (Commands, icons::PUSH_PIN, || t!("action-pin")),
            Self::Unpin => (Commands, icons::PUSH_PIN_SLASH, || t!("action-unpin")),
            Self::Archive => (Commands, icons::ARCHIVE, || t!("action-archive")),
            Self::Unarchive => (Commands, icons::TRAY_ARROW_UP, || t!("action-unarchive")),
            Self::Export => (Commands, icons::EXPORT, || t!("action-export")),
            Self::DeleteConversation => (Commands, icons::TRASH, || t!("action-delete-conversation")),
            Self::UndoDelete => (Commands, icons::ARROW_COUNTER_CLOCKWISE, || t!("action-undo-delete")),
            Self::NewWorkflow => (Commands, icons::FLOW_ARROW, || t!("action-new-workflow")),
            Self::WorkflowTemplates => (Commands, icons::SQUARES_FOUR, || t!("action-workflow-templates")),
            Self::ImportWorkflow => (Commands, icons::DOWNLOAD_SIMPLE, || t!("action-import-workflow")),
            Self::LoadWorkflow => (Commands, icons::CLOUD_ARROW_DOWN, || t!("action-load-workflow")),
            Self::RunWorkflow => (Commands, icons::PLAY, || t!("flow-run-workflow")),
            Self::ChatWithWorkflow => (Commands, icons::CHAT_CIRCLE, || t!("flow-chat")),
            Self::RenameWorkflow => (Commands, icons::PENCIL_SIMPLE, || t!("action-rename-workflow")),
            Self::DuplicateWorkflow => (Commands, icons::COPY, || t!("action-duplicate-workflow")),
            Self::WorkflowVersions => (Commands, icons::CLOCK_COUNTER_CLOCKWISE, || t!("action-workflow-versions")),
            Self::ExportWorkflow => (Commands, icons::EXPORT, || t!("action-export-workflow")),
            Self::SendWorkflow => (Commands, icons::CLOUD_ARROW_UP, || t!("action-send-workflow")),
            Self::ReviewWorkflow => (Commands, icons::SHIELD_CHECK, || t!("action-review-workflow")),
            Self::RemoveWorkflow => (Commands, icons::TRASH, || t!("action-remove-workflow")),
            Self::GoToWorkflows => (GoTo, icons::FLOW_ARROW, || t!("library-title")),
            Self::NewSkill => (Commands, icons::PUZZLE_PIECE, || t!("action-new-skill")),
            Self::SkillTemplates => (Commands, icons::SQUARES_FOUR, || t!("action-skill-templates")),
            Self::DraftSkill => (Commands, icons::SPARKLE, || t!("action-draft-skill")),
            Self::CopySpecialist => (Commands, icons::COPY, || t!("action-copy-specialist")),
            Self::InstallSkill => (Commands, icons::DOWNLOAD_SIMPLE, || t!("action-install-skill")),
            Self::UpdateSkills => (Commands, icons::ARROW_CIRCLE_UP, || t!("action-update-skills")),
            Self::OpenProject => (Commands, icons::FOLDER_OPEN, || t!("action-open-project")),
            Self::RefreshSkills => (Commands, icons::ARROW_CLOCKWISE, || t!("action-refresh-skills")),
            Self::SaveSkill => (Commands, icons::FLOPPY_DISK, || t!("skill-editor-save")),
            Self::ExportSkill => (Commands, icons::PACKAGE, || t!("skill-editor-export")),
            Self::TestSkillInChat => (Commands, icons::CHAT_CIRCLE, || t!("action-test-skill")),
            Self::CompareSkill => (Commands, icons::COLUMNS, || t!("action-compare-skill")),
            Self::ImproveSkill => (Commands, icons::SPARKLE, || t!("action-improve-skill")),
            Self::PushSkill => (Commands, icons::EXPORT, || t!("push-action")),
            Self::RunInSandbox => (Commands, icons::TERMINAL_WINDOW, || t!("sandbox-item")),
            Self::DuplicateSkill => (Commands, icons::COPY, || t!("action-duplicate-skill")),
            Self::RemoveSkill => (Commands, icons::TRASH, || t!("action-remove-skill")),
            Self::GoToSkills => (GoTo, icons::PUZZLE_PIECE, || t!("skills-title")),
            Self::NewTask => (Commands, icons::CHECK_SQUARE, || t!("action-new-task")),
            Self::AddProject => (Commands, icons::FOLDER_PLUS, || t!("action-add-project")),
            Self::ProjectSettings => (Commands, icons::SLIDERS_HORIZONTAL, || t!("action-project-settings")),
            Self::ArchiveDone => (Commands, icons::ARCHIVE, || t!("action-archive-done")),
            Self::OpenRoadmap => (Commands, icons::MAP_TRIFOLD, || t!("action-open-roadmap")),
            Self::RunSpecialist => (Commands, icons::DETECTIVE, || t!("action-run-specialist")),
            Self::WatchChecks => (Commands, icons::ALARM, || t!("action-watch-checks")),
            Self::ImportIssues => (Commands, icons::TICKET, || t!("action-import-issues")),
            Self::ReviewPull => (Commands, icons::GIT_PULL_REQUEST, || t!("action-review-pull")),
            Self::TaskWorktrees => (Commands, icons::HARD_DRIVE, || t!("action-task-worktrees")),
            Self::PauseQueue => (Commands, icons::PAUSE, || t!("action-pause-queue")),
            Self::ResumeQueue => (Commands, icons::PLAY, || t!("action-resume-queue")),
            Self::GoToTasks => (GoTo, icons::KANBAN, || t!("board-title")),
            Self::NewTerminal => (Commands, icons::PLUS_SQUARE, || t!("action-new-terminal")),
            Self::NewTerminalIn => (Commands, icons::FOLDER_OPEN, || t!("action-new-terminal-in")),
            Self::FindInTerminal => (Commands, icons::MAGNIFYING_GLASS, || t!("action-find-in-terminal")),
            Self::SelectionToChat => (Commands, icons::CHAT_CIRCLE, || t!("action-selection-to-chat")),
            Self::SelectionToComparison => (Commands, icons::COLUMNS, || t!("action-selection-to-comparison")),
            Self::OutputToChat => (Commands, icons::CHAT_CIRCLE, || t!("action-output-to-chat")),
            Self::OutputToComparison => (Commands, icons::COLUMNS, || t!("action-output-to-comparison")),
            Self::GoToTerminal => (GoTo, icons::TERMINAL_WINDOW, || t!("terminal")),
            Self::NewAssistant => (Commands, icons::SPARKLE, || t!("action-new-assistant")),
            Self::GoToAssistants => (GoTo, icons::SPARKLE, || t!("assistants")),
            Self::GoToGrants => (GoTo, icons::SHIELD_CHECK, || t!("action-grants")),
            Self::GoToAuditLog => (GoTo, icons::SCROLL, || t!("audit-log")),
            Self::GoToSecrets => (Configure, icons::KEY, || t!("named-secrets")),
            Self::Import => (Commands, icons::DOWNLOAD_SIMPLE, || t!("action-import")),
            Self::Backup => (Commands, icons::FLOPPY_DISK, || t!("action-backup")),
            Self::Restore => (Commands, icons::CLOCK_COUNTER_CLOCKWISE, || t!("action-restore")),
            Self::AddConnection => (Commands, icons::LINK, || t!("action-add-connection")),
            Self::Scan => (Commands, icons::ARROW_CLOCKWISE, || t!("action-scan")),
            Self::ScanNetwork => (Commands, icons::BROADCAST, || t!("action-scan-network")),
            Self::OpenPalette => (Commands, icons::COMMAND, || t!("action-palette")),
            Self::Lock => (Commands, icons::LOCK_SIMPLE, || t!("action-lock")),
            Self::GoToChannels => (Configure, icons::CHATS_CIRCLE, || t!("channels")),
            Self::GoToEngines => (Configure, icons::HARD_DRIVES, || t!("remote-engines")),
            Self::GoToGateway => (Configure, icons::BROADCAST, || t!("hosting-and-keys")),
            Self::GoToDesktop => (Configure, icons::APP_WINDOW, || t!("desktop-section")),
            Self::GoToUpdates => (Configure, icons::ARROW_CIRCLE_UP, || t!("updates-section")),
            Self::Quit => (Commands, icons::SIGN_OUT, || t!("action-quit")),
            Self::SearchHistory => (GoTo, icons::MAGNIFYING_GLASS, || t!("action-search-history")),
            Self::ToggleArchive => (GoTo, icons::ARCHIVE, || t!("action-toggle-archive")),
            Self::GoToCompare => (GoTo, icons::COLUMNS, || t!("compare")),
            Self::GoToMesh => (GoTo, icons::GRAPH, || t!("explorer-title")),
            Self::GoToWelcome => (GoTo, icons::BINOCULARS, || t!("action-find-agents")),
            Self::GoToInbox => (GoTo, icons::TRAY, || t!("inbox")),
            Self::GoToLeaderboard => (GoTo, icons::TROPHY, || t!("leaderboard")),
            Self::GoToMemory => (GoTo, icons::BRAIN, || t!("memory-title")),
            Self::GoToArtifacts => (GoTo, icons::FILES, || t!("artifacts-title")),
            Self::GoToMcp => (GoTo, icons::PLUGS_CONNECTED, || t!("mcp-title")),
            Self::GoToEvaluations => (GoTo, icons::TABLE, || t!("evaluations")),
            Self::GoToActivity => (GoTo, icons::PULSE, || t!("activity")),
            Self::GoToConnections => (Configure, icons::PLUGS, || t!("connections")),
            Self::GoToModels => (Configure, icons::CUBE, || t!("models")),
            Self::GoToPools => (Configure, icons::STACK, || t!("pools")),
            Self::GoToToolSettings => (Configure, icons::GLOBE, || t!("tools-settings")),
            Self::GoToPrices => (Configure, icons::COINS, || t!("prices")),
            Self::GoToShortcuts => (Configure, icons::KEYBOARD, || t!("shortcuts")),
            Self::GoToSettings => (GoTo, icons::GEAR_SIX, || t!("settings")),
            Self::Notifications => (GoTo, icons::BELL, || t!("notifications")),
            Self::SwitchArea => (View, icons::KEYBOARD, || t!("action-switch-area")),
            Self::ToggleSidebar => (View, icons::SIDEBAR_SIMPLE, || t!("action-toggle-sidebar")),
            Self::NextTab => (View, icons::ARROW_RIGHT, || t!("action-next-tab")),
            Self::PreviousTab => (View, icons::ARROW_LEFT, || t!("action-previous-tab")),
            Self::SplitRight => (View, icons::SQUARE_SPLIT_HORIZONTAL, || t!("action-split-right")),
            Self::SplitDown => (View, icons::SQUARE_SPLIT_VERTICAL, || t!("action-split-down")),
            Self::FloatTab => (View, icons::PICTURE_IN_PICTURE, || t!("action-float-tab")),
            Self::DockTab => (View, icons::TABS, || t!("action-dock-tab")),
            Self::CloseTab => (View, icons::X, || t!("action-close-tab")),
            Self::CloseOtherTabs => (View, icons::X_SQUARE, || t!("action-close-other-tabs")),
            Self::ResetLayout => (View, icons::LAYOUT, || t!("action-reset-layout")),
            Self::DarkTheme => (View, icons::MOON, || t!("action-dark-theme")),
            Self::LightTheme => (View, icons::SUN, || t!("action-light-theme")),
            Self::SystemTheme => (View, icons::DESKTOP, || t!("action-system-theme")),
            Self::ZoomIn => (View, icons::MAGNIFYING_GLASS_PLUS, || t!("action-zoom-in")),
            Self::ZoomOut => (View, icons::MAGNIFYING_GLASS_MINUS, || t!("action-zoom-out")),
            Self::ZoomReset => (View, icons::FRAME_CORNERS, || t!("action-zoom-reset")),
        }
    }

    pub fn icon(self) -> &'static str {
        self.describe().1
    }

    pub fn label(self) -> String {
        self.describe().2()
    }

    pub fn icon_button(self, ui: &mut Ui, shared: &mut Shared) {
        if Button::icon_only(self.icon(), &self.label()).clicked(ui) {
            shared.act(self);
        }
    }

    /// Shows it as a line of a menu, and returns whether it was chosen.
    pub fn menu_item(self, ui: &mut Ui, enabled: bool) -> bool {
        let (label, keys) = (self.label(), self.keys(ui.ctx()));
        menu_item(ui, Row::new(&label).icon(ui, self.icon()).detail(&keys).enabled(enabled))
    }
}
