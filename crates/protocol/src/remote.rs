//! What passes between a gateway and a client on another computer.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::*;

pub const SOCKET_ROUTE: &str = "/plenum/v1/socket";
/// The largest file that travels with a command, in either direction.
pub const MAX_CARRIED_MEGABYTES: u64 = 32;
/// Holds such a file in Base64, and its command.
pub const MAX_COMMAND_BYTES: usize = 48 << 20;
/// In the JSON of one request to a gateway. The largest workflow has about half as many.
pub const MAX_REQUEST_VALUES: usize = 250_000;

/// What a remote link says of itself. A local one says nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkEvent {
    /// At first, and after each `Lost`.
    Connected(Greeting),
    /// The link tries again by itself. Requests wait meanwhile.
    Lost(Problem),
    /// Events were missed, as when the gateway has restarted. The client reads everything again, and watches again.
    Outdated,
    /// For good: the gateway was never reached, refuses the key, or has another version. Every request fails with this.
    Closed(Problem),
}

/// The first thing that a gateway says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Greeting {
    pub version: String,
    /// The name of the client's key.
    pub key_name: String,
    pub role: Role,
    /// Differs at each start of the gateway.
    pub instance: String,
    /// The id of the event that this stream follows.
    pub after: String,
}

/// A request on its way to a gateway.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandFrame<C = Command> {
    pub id: RequestId,
    pub command: C,
    /// In Base64, the file that the command reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// An event on its way from a gateway.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventFrame {
    pub id: String,
    pub event: Event,
    /// With a reply: in Base64, the file that its command wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// The path of the one file that a command reads or writes. It is the client's, and a remote link carries the bytes.
pub struct CarriedFile<'a> {
    pub is_written: bool,
    place: Place<'a>,
}

enum Place<'a> {
    Text(&'a mut String),
    Path(&'a mut PathBuf),
}

impl CarriedFile<'_> {
    pub fn path(&self) -> PathBuf {
        match &self.place {
            Place::Text(text) => PathBuf::from(text.as_str()),
            Place::Path(path) => path.to_path_buf(),
        }
    }

    pub fn move_to(&mut self, other: PathBuf) {
        match &mut self.place {
            Place::Text(text) => **text = other.to_string_lossy().into_owned(),
            Place::Path(path) => **path = other,
        }
    }
}

impl Command {
    pub fn carried_file(&mut self) -> Option<CarriedFile<'_>> {
        let (is_written, place) = match self {
            Self::Audit(AuditCommand::Verify { path: Some(path) }) => (false, Place::Path(path)),
            Self::Audit(AuditCommand::Export { path }) => (true, Place::Path(path)),
            Self::File(FileCommand::Attach(FileSource::Path(path)))
            | Self::History(HistoryCommand::Import { path })
            | Self::Evaluation(
                EvaluationCommand::Preview { source: PromptSource { path, .. }, .. }
                | EvaluationCommand::Start { source: PromptSource { path, .. }, .. },
            )
            | Self::Workflow(
                WorkflowCommand::Import { path }
                | WorkflowCommand::Check(WorkflowSource::File { path })
                | WorkflowCommand::Run { source: WorkflowSource::File { path }, .. },
            ) => (false, Place::Text(path)),
            Self::File(FileCommand::Save { path, .. })
            | Self::History(HistoryCommand::Export { path: Some(path), .. } | HistoryCommand::Backup { path })
            | Self::Evaluation(EvaluationCommand::Export { path: Some(path), .. })
            | Self::Workflow(WorkflowCommand::Export { path, .. })
            | Self::Skill(SkillCommand::Pack { output: path, .. }) => (true, Place::Text(path)),
            _ => return None,
        };
        Some(CarriedFile { is_written, place })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RemoteProblem {
    #[error("{url} is not a Plenum gateway. Check the address")]
    RemoteNotGateway { url: String },
    #[error("the gateway runs Plenum {theirs}, and this is Plenum {ours}. Update the older one")]
    RemoteVersion { theirs: String, ours: String },
    #[error("the link to the gateway dropped ({detail})")]
    RemoteDropped { detail: String },
    #[error("the gateway restarted before it replied. Check whether the work was done before you ask again")]
    RemoteRestarted,
    #[error("a request with this id has already run, and its reply is no longer kept")]
    RemoteReplyGone,
    #[error("this request id was used for a different request. Give each request its own")]
    RemoteIdReused,
    #[error("{path} could not be read or written ({detail})")]
    RemoteFileFailed { path: String, detail: String },
    #[error("a gateway takes and gives at most {limit_megabytes} MB at once. Do this on its own computer")]
    RemoteTooLarge { limit_megabytes: u64 },
    #[error("that could reveal the gateway's secrets, so no key may do it. Do it on the gateway's own computer")]
    RemoteGuardsSecrets,
    #[error(
        "this key may not set up what runs a program outside the sandbox or names a secret. Do it on the gateway's own computer, or make a key there with --whole-account"
    )]
    RemoteGuardsPrograms,
    #[error(
        "{path} may hold the gateway's secrets, settings or programs, so this key may not use it. Choose a project's own folder"
    )]
    RemoteGuardsFolder { path: String },
    #[error(
        "“{name}” could read secrets, and the system key “{key}” has no grant for it, so it does not run while the gateway listens. On the gateway's own computer, grant it to that key or revoke the key"
    )]
    RemoteGuardsUngranted { name: String, key: String },
}
