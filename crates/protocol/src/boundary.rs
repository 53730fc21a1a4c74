//! The line between an engine and its clients: requests in, events out.

use serde::{Deserialize, Serialize};

use crate::*;

/// A client's way to an engine. Sending never blocks, and a client's requests start in the order sent.
pub trait Link: Send {
    fn send(&self, request: Request);
}

/// Where an engine puts a client's events, in order. It must not block.
pub type EventSink = Box<dyn Fn(Event) + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Contribute,
    System,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: RequestId,
    pub command: Command,
}

/// An enum that each of its variants' values converts into, but for those after `and`.
macro_rules! grouped {
    ($(#[$mark:meta])* pub enum $whole:ident { $($variant:ident($part:ty),)* } $(and { $($other:tt)* })?) => {
        $(#[$mark])*
        pub enum $whole {
            $($variant($part),)*
            $($($other)*)?
        }

        $(impl From<$part> for $whole {
            fn from(part: $part) -> Self {
                Self::$variant(part)
            }
        })*
    };
}

grouped! {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Command {
        Scan(ScanCommand),
        Connection(ConnectionCommand),
        Conversation(ConversationCommand),
        Compare(CompareCommand),
        Decide(DecideCommand),
        Run(RunCommand),
        Settings(SettingsCommand),
        Chat(ChatCommand),
        File(FileCommand),
        History(HistoryCommand),
        Model(ModelCommand),
        Activity(ActivityCommand),
        Evaluation(EvaluationCommand),
        Leaderboard(LeaderboardCommand),
        Mesh(MeshCommand),
        Hercules(HerculesCommand),
        Inbox(InboxCommand),
        Workflow(WorkflowCommand),
        Skill(SkillCommand),
        Audit(AuditCommand),
        Calls(CallsCommand),
        Undo(UndoCommand),
        Memory(MemoryCommand),
        Artifact(ArtifactCommand),
        Mcp(McpCommand),
        Desktop(DesktopCommand),
        Key(KeyCommand),
        Channel(ChannelCommand),
        Assistant(AssistantCommand),
        Task(TaskCommand),
        Tracker(TrackerCommand),
        Specialist(SpecialistCommand),
        Change(ChangeCommand),
    }
}

impl Command {
    pub fn required_role(&self) -> Role {
        match self {
            Self::Conversation(ConversationCommand::Ask { settings, .. }) if settings.assignment.is_empty() => {
                Role::Contribute
            }
            _ => Role::System,
        }
    }
}

grouped! {
    /// Every request gets exactly one reply, after the events that it caused at once. Other events go to all clients.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    #[allow(clippy::large_enum_variant, reason = "an event is moved once, and clients take them in small batches")]
    pub enum Event {
        Scan(ScanEvent),
        Connection(ConnectionEvent),
        Conversation(ConversationEvent),
        Run(RunEvent),
        Settings(SettingsEvent),
        Model(ModelEvent),
        Activity(ActivityEvent),
        Evaluation(EvaluationEvent),
        Leaderboard(LeaderboardEvent),
        Mesh(MeshEvent),
        Hercules(HerculesEvent),
        Inbox(InboxEvent),
        Workflow(WorkflowEvent),
        Skill(SkillEvent),
        Memory(MemoryEvent),
        Artifact(ArtifactEvent),
        Mcp(McpEvent),
        Key(KeyEvent),
        Channel(ChannelEvent),
        Assistant(AssistantEvent),
        Task(TaskEvent),
        TaskPreview(TaskPreview),
        Link(LinkEvent),
    } and {
        Reply {
            request: RequestId,
            result: Result<Reply, Problem>,
        },
        /// Some project's [`Advice`] is no longer what it was.
        AdviceChanged,
        /// Writing failed, and what is unsaved is held to be tried again. `None` once all is saved.
        NotSaved(Option<Problem>),
    }
}

/// One page of a list, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `after` for the next page.
    pub next: Option<String>,
}

macro_rules! replies {
    ($($variant:ident($value:ty)),* $(,)?) => {
        grouped! {
            /// Each command says which value it replies with.
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            #[serde(rename_all = "snake_case")]
            #[allow(clippy::large_enum_variant, reason = "a reply is moved once")]
            pub enum Reply { $($variant($value),)* }
        }

        $(impl FromReply for $value {
            fn from_reply(reply: Reply) -> Option<Self> {
                if let Reply::$variant(value) = reply { Some(value) } else { None }
            }
        })*
    };
}

impl Reply {
    /// Reads a command's result. It stands here so that all crates share one copy of the code that serde derives.
    #[inline(never)]
    pub fn from_json(json: &str) -> serde_json::Result<Result<Self, Problem>> {
        serde_json::from_str(json)
    }
}

pub trait FromReply: Sized {
    fn from_reply(reply: Reply) -> Option<Self>;
}

replies! {
    Done(()),
    ChannelStatus(ChannelStatus),
    ChannelStatuses(Vec<ChannelStatus>),
    PairingCode(PairingCode),
    BotName(BotName),
    GatewayKey(GatewayKey),
    GatewayKeys(Vec<GatewayKey>),
    KeyWithSecret(KeyWithSecret),
    DesktopSettings(DesktopSettings),
    UpdateCheck(UpdateCheck),
    Scan(Scan),
    Server(Server),
    AgentCard(AgentCard),
    Connection(Connection),
    Connections(Vec<(Connection, Health)>),
    Conversation(Conversation),
    Outlines(Page<Outline>),
    Run(Run),
    Runs(Page<Run>),
    RunDetail(RunDetail),
    RunOverview(RunOverview),
    Journal(Vec<RunEvent>),
    LineUps(Vec<LineUp>),
    Councils(Vec<Council>),
    Pools(Vec<Pool>),
    ToolSettings(ToolSettings),
    Assistants(Vec<Assistant>),
    Grants(Vec<Grant>),
    Forecast(Forecast),
    Diff(Vec<DiffSpan>),
    Prices(Vec<Price>),
    Preferences(Preferences),
    SavedPrompts(Vec<SavedPrompt>),
    Attachment(Attachment),
    FilePreview(FilePreview),
    Hits(Page<Hit>),
    Exported(Exported),
    Imported(Imported),
    Restored(Restored),
    LocalModels(Vec<LocalModel>),
    AgentName(AgentName),
    Spending(Spending),
    JournaledCalls(Page<JournaledCall>),
    Retention(Retention),
    RunSummaries(Page<RunSummary>),
    UsageByDay(Vec<DayUsage>),
    Preview(Preview),
    Evaluation(Evaluation),
    Evaluations(Page<Evaluation>),
    CellBriefs(Vec<CellBrief>),
    PromptBriefs(Vec<PromptBrief>),
    EvaluationRow(EvaluationRow),
    Leaderboard(Leaderboard),
    InboxItems(Page<InboxItem>),
    Answered(Answered),
    Mesh(Mesh),
    NodeDetails(NodeDetails),
    Ranking(Ranking),
    Affected(Affected),
    Facts(Vec<Fact>),
    Dashboard(Dashboard),
    Attendances(Vec<Attendance>),
    Unreached(Vec<Unreached>),
    Hold(Hold),
    AuditEntries(Page<AuditEntry>),
    AuditSummary(AuditSummary),
    SandboxStatus(SandboxStatus),
    ChangeSet(ChangeSet),
    HerculesStats(HerculesStats),
    HerculesTools(Vec<HerculesTool>),
    McpServers(Vec<McpServer>),
    MemoryProfile(MemoryProfile),
    HerculesConfig(HerculesConfig),
    RestartState(RestartState),
    WorkflowSummary(WorkflowSummary),
    WorkflowSummaries(Page<WorkflowSummary>),
    SavedWorkflow(SavedWorkflow),
    WorkflowVersions(Page<WorkflowVersion>),
    WorkflowReview(WorkflowReview),
    WorkflowRun(WorkflowRun),
    WorkflowRuns(Page<WorkflowRunSummary>),
    ScheduledTriggers(Vec<ScheduledTrigger>),
    SecretNames(SecretNames),
    KeySource(crate::KeySource),
    WorkflowServers(Vec<WorkflowServer>),
    RemoteWorkflow(RemoteWorkflow),
    RemoteWorkflows(Page<RemoteWorkflow>),
    Skill(Skill),
    SkillLibrary(SkillLibrary),
    SkillProject(SkillProject),
    OpenedSkill(OpenedSkill),
    SkillPreview(SkillPreview),
    SkillLosses(SkillLosses),
    AppliedSkill(AppliedSkill),
    PushPlan(PushPlan),
    SkillEvaluation(SkillEvaluation),
    SandboxRun(SandboxRun),
    SkillStanding(SkillStanding),
    SkillPreviews(Vec<SkillPreview>),
    SkillVersions(Vec<SkillVersion>),
    SkillRegistries(Vec<SkillRegistry>),
    SkillUpdates(Vec<SkillUpdate>),
    PushResults(Vec<PushResult>),
    MemorySetup(MemorySetup),
    ProjectMemory(ProjectMemory),
    Memory(Memory),
    SearchResults(SearchResults),
    Coverage(Coverage),
    Artifacts(Page<Artifact>),
    ArtifactVersions(Vec<ArtifactVersion>),
    ToolServers(ToolServers),
    SavedServers(SavedServers),
    ServerOffer(ServerOffer),
    ServerOutput(ServerOutput),
    ServerLog(ServerLog),
    TaskBoard(TaskBoard),
    TaskProject(TaskProject),
    TaskCards(Page<TaskCard>),
    Task(Task),
    TaskIds(Vec<TaskId>),
    Tracker(Tracker),
    Trackers(Vec<Tracker>),
    Issues(Vec<Issue>),
    PullReview(PullReview),
    Advice(Advice),
    FileDiffs(Vec<FileDiff>),
    MergeOutcome(MergeOutcome),
    WorktreeUsages(Vec<WorktreeUsage>),
    TaskPreview(TaskPreview),
    TaskLines(Vec<TaskLine>),
}
