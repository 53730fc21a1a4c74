//! Issues and pull requests on GitHub, GitLab and Linear.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{AgentName, ConversationId, KeyDraft, KeySource, ProjectId, TaskId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrackerCommand {
    /// Replies with the project's [`Tracker`]s, of which it has at most one of a kind.
    List {
        project: ProjectId,
    },
    /// It is kept only once the tracker has answered. Replies with the [`Tracker`].
    Connect {
        project: ProjectId,
        draft: TrackerDraft,
    },
    Disconnect {
        project: ProjectId,
        kind: TrackerKind,
    },
    /// Replies with the open [`Issue`]s, or with those that have the `label`.
    Issues {
        project: ProjectId,
        kind: TrackerKind,
        label: String,
    },
    /// Puts those that have no card yet in the backlog. Replies with the new cards' [`TaskId`]s.
    Import {
        project: ProjectId,
        kind: TrackerKind,
        issues: Vec<Issue>,
    },
    /// Tells the task's issue where it stands, now. Replies with the [`crate::Task`].
    PostStatus {
        task: TaskId,
    },
    /// Pushes the task's branch and opens a pull or merge request for it. Replies with the [`crate::Task`].
    Propose {
        task: TaskId,
        is_draft: bool,
    },
    /// Has `agent` read a pull request, in a new `chat`. It posts nothing. Replies with the [`PullReview`].
    Review {
        project: ProjectId,
        number: u64,
        agent: AgentName,
        chat: ConversationId,
    },
    PostReview {
        project: ProjectId,
        review: Box<PullReview>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TrackerKind {
    Github,
    Gitlab,
    Linear,
}

impl TrackerKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Github => "GitHub",
            Self::Gitlab => "GitLab",
            Self::Linear => "Linear",
        }
    }

    pub fn hosts_code(self) -> bool {
        self != Self::Linear
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackerDraft {
    /// `None` goes by the address.
    pub kind: Option<TrackerKind>,
    /// A web address, a git remote, `owner/name` or a team's key. Empty is the project's remote `origin`.
    pub address: String,
    /// Empty is where that kind of tracker usually has it.
    pub api: String,
    pub key: KeyDraft,
    pub posts_status: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tracker {
    pub kind: TrackerKind,
    pub api: String,
    /// The repository, or the team.
    pub path: String,
    pub key: KeySource,
    /// An imported issue is told whenever its task starts, awaits review or ends.
    pub posts_status: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Issue {
    /// `#12`, or `ENG-7`.
    pub key: String,
    pub title: String,
    pub text: String,
    pub url: String,
    pub labels: Vec<String>,
    pub is_imported: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PullReview {
    pub number: u64,
    pub title: String,
    pub url: String,
    /// The commit that was read.
    pub head: String,
    pub agent: AgentName,
    pub summary: String,
    pub remarks: Vec<Remark>,
    /// The files that the agent was not shown, as they are binary or too large.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub path: String,
    /// In the new file, from 1. It is 0 for the whole file.
    pub line: u32,
    pub text: String,
}

impl Remark {
    pub fn place(&self) -> String {
        if self.line == 0 { self.path.clone() } else { format!("{}:{}", self.path, self.line) }
    }
}

/// The rules of [`crate::AgentProblem`] hold here too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TrackerProblem {
    #[error("that names no repository or team. Give its web address, such as https://github.com/owner/name")]
    BadRepository,
    #[error("the address does not say whether it is GitHub, GitLab or Linear. Choose the kind")]
    TrackerKindNeeded,
    #[error("a tracker's API needs an https address without a password or a query. Only a local one may use http")]
    BadTrackerApi,
    #[error("this project is not connected to {tracker}. Connect it first")]
    NotConnected { tracker: String },
    #[error("the status was not posted to {issue}")]
    StatusNotPosted { issue: String },
    #[error("pull requests need GitHub or GitLab. Connect the project to one of them")]
    NoCodeHost,
    #[error("no remote of the project leads to {repository}. Add one with git remote add")]
    NoRemoteFor { repository: String },
    #[error("{url} was not found. Check the name, and that the key may see it")]
    TrackerNotFound { url: String },
    #[error("the rate limit of {url} is reached. Try again in {minutes} min")]
    TrackerLimited { url: String, minutes: u64 },
    #[error("{url} replies, but not as that kind of tracker. Check the address and the kind")]
    TrackerUnreadable { url: String },
    #[error("the tracker lists more than {limit} items. Narrow issues down by a label")]
    TrackerListTooLong { limit: usize },
    #[error("T-{task} was not imported from a tracker, so there is no issue to tell")]
    NoIssueToTell { task: u32 },
    #[error("T-{task} is not ready for a pull request. Run it until it awaits your review")]
    NotReadyToPropose { task: u32 },
    #[error("request {number} has no changes that can be read as text")]
    PullHasNoText { number: u64 },
    #[error("request {number} has new commits since it was reviewed. Review it again")]
    PullMoved { number: u64 },
    #[error("there is no specialist or skill named “{name}”")]
    NoSuchSpecialist { name: String },
    #[error("it was stopped before the agent had finished")]
    ConsultationStopped,
    #[error("the project has no checks. Give it some in its settings")]
    NothingToWatch,
    #[error("“{name}” does not name one project of the task board. Give its name or its folder")]
    NoSuchProject { name: String },
}
