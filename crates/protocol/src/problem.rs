//! Why a command or an answer failed. The rules of [`crate::AgentProblem`] hold here too.

mod activity;
mod agent;
mod evaluation;
mod file;
mod history;
mod model;
mod skill;
mod workflow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;

pub use self::{activity::*, agent::*, evaluation::*, file::*, history::*, model::*, skill::*, workflow::*};
use crate::AgentName;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(remote = "Self", tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Problem {
    #[error("there is no connection named “{name}”. Add it, or correct the name")]
    NoSuchConnection { name: String },
    #[error("“{name}” lists {count} chat models. Say which one to ask, as {name}/MODEL")]
    ModelNeeded { name: String, count: usize },
    #[error("a name needs 1 to {limit} characters and no control characters. A connection's may not hold “/”")]
    BadName { limit: usize },
    #[error("the name “{name}” is taken or reserved. Choose another")]
    NameTaken { name: String },
    #[error("the saved key and headers go only to {url}. Enter them again for the new address")]
    SecretForOtherOrigin { url: String },
    #[error("no key or header value is saved for “{name}”. Edit the connection and enter it again")]
    SecretMissing { name: String },
    #[error("the keyring is locked or does not answer ({detail}). Unlock it and try again")]
    KeyringUnavailable { detail: String },
    #[error("the connection is removed, but its key could not be deleted ({detail}). Delete it by hand")]
    SecretLeftBehind { detail: String },
    #[error("the variable {variable}, which should hold the key, is not set. Set it and start Plenum again")]
    VariableNotSet { variable: String },
    #[error("that is not the name of a variable. Give a name such as OPENAI_API_KEY, not the key itself")]
    BadVariableName,
    #[error("“local” holds the built-in models, and cannot be edited or removed. Remove its models instead")]
    BuiltInConnection,
    #[error("“{name}” is not an Ollama, so Plenum cannot pull or delete its models")]
    CannotPull { name: String },
    #[error("no model is named. Write it as {name}/MODEL")]
    ModelUnnamed { name: String },
    #[error("the download of {model} was cancelled. The next one resumes where it stopped")]
    PullCancelled { model: AgentName },
    #[error("the prompt is empty. Write something to ask")]
    EmptyPrompt,
    #[error("the text is larger than {limit_megabytes} MB. Shorten it")]
    TextTooLarge { limit_megabytes: usize },
    #[error("the answer was cut off, as it grew past {limit_megabytes} MB or {limit_parts} parts")]
    AnswerTooLarge { limit_megabytes: usize, limit_parts: usize },
    #[error("a comparison takes {minimum} to {maximum} agents")]
    ColumnCount { minimum: usize, maximum: usize },
    #[error("an answer is still running. Wait for it, or stop it")]
    StillRunning,
    #[error("that is a chat, not a comparison. Go on with it as a chat, or compare from one of its answers")]
    NotComparison,
    #[error("that is a comparison, not a chat. Go on with it as a comparison")]
    NotChat,
    #[error("no answer to the last prompt is marked best. Mark one first")]
    NoBestAnswer,
    #[error("nothing has the id {id}. It may have been deleted")]
    NotFound { id: String },
    #[error("a price must be a number of dollars, zero or more")]
    BadPrice,
    /// A client's mistake, which no user can make.
    #[error("the request is not valid: {detail}")]
    BadRequest { detail: String },
    #[error("this client's role does not allow that")]
    NotAllowed,
    #[error("Plenum is already doing {limit} such things at once. Try again when some have finished")]
    TooBusy { limit: usize },
    #[error("Plenum ended before this was finished")]
    Ended,
    #[error(
        "{path} was written by a newer Plenum (format {found}; this one reads up to {supported}). It was left untouched. Update Plenum"
    )]
    NewerData { path: String, found: u32, supported: u32 },
    #[error(
        "{path} is damaged ({detail}). It was left untouched. Put a backup in its place, or move it away to start afresh"
    )]
    DamagedData { path: String, detail: String },
    #[error("the data folder {path} cannot be used ({detail}). Make it writable, or name another in PLENUM_HOME")]
    FolderUnusable { path: String, detail: String },
    #[error("{path} could not be read or written ({detail}). Check the disk's free space and the file's permissions")]
    StorageFailed { path: String, detail: String },
    #[error(
        "the data folder {path} can only be read ({detail}). Check the disk's free space and the folder's permissions"
    )]
    ReadOnlyData { path: String, detail: String },
    #[error("{agent} would end up calling itself")]
    CallCycle { agent: AgentName },
    #[error("agents may call agents only {limit} deep")]
    CallTooDeep { limit: usize },
    #[error(transparent)]
    #[serde(untagged)]
    Agent(#[from] AgentProblem),
    #[error(transparent)]
    #[serde(untagged)]
    File(#[from] FileProblem),
    #[error(transparent)]
    #[serde(untagged)]
    History(#[from] HistoryProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Activity(#[from] ActivityProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Evaluation(#[from] EvaluationProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Verdict(#[from] crate::VerdictProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Leaderboard(#[from] crate::LeaderboardProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Mesh(#[from] crate::MeshProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Hercules(#[from] crate::HerculesProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Workflow(#[from] WorkflowProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Inbox(#[from] crate::InboxProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Skill(#[from] SkillProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Memory(#[from] crate::MemoryProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Mcp(#[from] crate::McpProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Pool(#[from] crate::PoolProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Call(#[from] crate::CallProblem),
    #[error(transparent)]
    #[serde(untagged)]
    ToolSetting(#[from] crate::ToolSettingProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Desktop(#[from] crate::DesktopProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Access(#[from] crate::AccessProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Safety(#[from] crate::SafetyProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Assistant(#[from] crate::AssistantProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Remote(#[from] crate::RemoteProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Channel(#[from] crate::ChannelProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Task(#[from] crate::TaskProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Tracker(#[from] crate::TrackerProblem),
    #[error(transparent)]
    #[serde(untagged)]
    Git(#[from] crate::GitProblem),
}

impl Problem {
    pub fn not_found(id: impl ToString) -> Self {
        Self::NotFound { id: id.to_string() }
    }

    pub fn bad_request(detail: impl ToString) -> Self {
        Self::BadRequest { detail: detail.to_string() }
    }

    /// The one reader, since the code that serde derives is over a megabyte for each kind of input.
    #[inline(never)]
    fn from_json(json: Value) -> serde_json::Result<Self> {
        Self::deserialize(json)
    }
}

impl<'de> Deserialize<'de> for Problem {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_json(Value::deserialize(input)?).map_err(D::Error::custom)
    }
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, output)
    }
}
