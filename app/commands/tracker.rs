//! Issues and pull requests on GitHub, GitLab and Linear.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use plenum_protocol::{
    AgentName, Issue, KeyDraft, KeySource, ProjectId, PullReview, Task, TaskId, Tracker, TrackerCommand, TrackerDraft,
    TrackerKind,
};
use serde_json::json;
use strum::VariantArray;

use super::task::text::task_json;
use crate::{
    client::Client,
    consulting::{InProject, consult, report_cards},
    download,
    input::{self, WrongUsage, one_of},
    output::{Output, notice, printable},
};

pub type Arguments = InProject<Action>;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Connect a project to a tracker, in place of any of that kind. The saved key stays unless another is given
    Connect(Connection),
    /// List the project's trackers
    List,
    /// Forget a tracker and its key
    Disconnect {
        #[arg(value_parser = one_of(TrackerKind::VARIANTS.iter().copied()))]
        kind: TrackerKind,
    },
    /// List the open issues
    Issues(Selection),
    /// Put open issues in the backlog. One that has a card is left alone
    Import {
        /// Such as 12 or ENG-7
        #[arg(value_name = "ISSUE", required_unless_present_any = ["all", "label"], conflicts_with = "all")]
        keys: Vec<String>,
        /// Every open issue
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        selection: Selection,
    },
    /// Tell a task's issue where the task stands, now
    Post { task: TaskId },
    /// Push a task's branch, and open a pull or merge request for it
    Propose {
        task: TaskId,
        /// Open it as a draft
        #[arg(long)]
        draft: bool,
    },
    /// Have an agent review a pull or merge request
    Review {
        number: u64,
        #[arg(long)]
        agent: AgentName,
        /// Post the review there, as comments
        #[arg(long)]
        post: bool,
    },
}

#[derive(Args)]
pub struct Connection {
    /// The repository's or the team's web address. With --kind also owner/name, or a team's key [default: the remote origin]
    address: Option<String>,
    /// Needed where the address does not say
    #[arg(long, value_parser = one_of(TrackerKind::VARIANTS.iter().copied()))]
    kind: Option<TrackerKind>,
    /// The API's address, where it is not in the usual place
    #[arg(long, value_name = "URL")]
    api: Option<String>,
    /// Read the key from standard input
    #[arg(long, group = "key")]
    key_stdin: bool,
    /// Read the key from this environment variable whenever it is needed
    #[arg(long, group = "key", value_name = "VAR")]
    key_env: Option<String>,
    /// Forget the saved key
    #[arg(long, group = "key")]
    no_key: bool,
    /// Keep a comment on each imported issue that says where its task stands
    #[arg(long)]
    post_status: bool,
}

#[derive(Args)]
pub struct Selection {
    /// Which tracker, if the project has several
    #[arg(long, value_parser = one_of(TrackerKind::VARIANTS.iter().copied()))]
    kind: Option<TrackerKind>,
    /// Only the issues that have this label
    #[arg(long)]
    label: Option<String>,
}

pub fn perform(InProject { project, action }: Arguments, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Connect(connection) => {
            let (draft, project) = (connection.draft()?, project.find_or_add(client)?);
            let tracker: Tracker = client.request(TrackerCommand::Connect { project: project.id, draft })?;
            if let KeySource::File(path) = &tracker.key {
                notice(format_args!("warning: no keyring answered, so the key is in {path}, which only you can read"));
            }
            output.confirm(&json!(tracker), format_args!("Connected {} to {}", project.name, tracker.path))
        }
        Action::List => {
            let project = project.find(client)?.id;
            let trackers: Vec<Tracker> = client.request(TrackerCommand::List { project })?;
            let row = |it: &Tracker| {
                [
                    it.kind.to_string(),
                    it.path.clone(),
                    it.api.clone(),
                    if it.posts_status { "yes" } else { "no" }.into(),
                ]
            };
            let hint = "No trackers yet. Add one with `plenum tracker connect`";
            output.list(&trackers, |it| json!(it), (["KIND", "NAME", "API", "POSTS STATUS"], row), hint)
        }
        Action::Disconnect { kind } => {
            let project = project.find(client)?.id;
            client.request::<()>(TrackerCommand::Disconnect { project, kind })?;
            output.confirm(&json!({"kind": kind}), format_args!("Disconnected {}", kind.title()))
        }
        Action::Issues(selection) => {
            let (_, issues) = selection.issues(project.find(client)?.id, client)?;
            let row = |it: &Issue| {
                [it.key.clone(), it.title.clone(), it.labels.join(", "), if it.is_imported { "yes" } else { "" }.into()]
            };
            output.list(&issues, |it| json!(it), (["ISSUE", "TITLE", "LABELS", "IMPORTED"], row), "No open issues")
        }
        Action::Import { keys, selection, .. } => {
            let project = project.find(client)?.id;
            let (kind, mut issues) = selection.issues(project, client)?;
            let names = |key: &String, issue: &Issue| {
                key.trim_start_matches('#').eq_ignore_ascii_case(issue.key.trim_start_matches('#'))
            };
            if let Some(key) = keys.iter().find(|key| !issues.iter().any(|issue| names(key, issue))) {
                bail!("“{key}” is not among the open issues, so none was imported. See `plenum tracker issues`");
            }
            issues.retain(|issue| keys.is_empty() || keys.iter().any(|key| names(key, issue)));
            report_cards(&client.request::<Vec<TaskId>>(TrackerCommand::Import { project, kind, issues })?, output)
        }
        Action::Post { task } => {
            let task: Task = client.request(TrackerCommand::PostStatus { task })?;
            output.confirm(&task_json(&task), format_args!("Posted where {} stands", task.card.id))
        }
        Action::Propose { task, draft } => {
            let task: Task = client.request(TrackerCommand::Propose { task, is_draft: draft })?;
            output.confirm(&task_json(&task), task.card.origin.as_ref().map_or("", |origin| &origin.request_url))
        }
        Action::Review { number, mut agent, post } => {
            let project = project.find(client)?.id;
            download::make_ready(&mut agent, client)?;
            let review = consult(client, |chat| TrackerCommand::Review { project, number, agent, chat }.into())?;
            // It is paid for, so it is shown even if posting fails.
            output.report(&json!(review), || review_text(&review))?;
            if post {
                client.request::<()>(TrackerCommand::PostReview { project, review: Box::new(review) })?;
                notice("Posted");
            }
            Ok(())
        }
    }
}

impl Connection {
    fn draft(self) -> Result<TrackerDraft> {
        let key = match self.key_env {
            Some(variable) => KeyDraft::Variable(variable),
            None if self.key_stdin => KeyDraft::Pasted(input::key()?),
            None if self.no_key => KeyDraft::None,
            None => KeyDraft::Keep,
        };
        let (address, api) = (self.address.unwrap_or_default(), self.api.unwrap_or_default());
        Ok(TrackerDraft { kind: self.kind, address, api, key, posts_status: self.post_status })
    }
}

impl Selection {
    fn issues(self, project: ProjectId, client: &mut Client) -> Result<(TrackerKind, Vec<Issue>)> {
        let trackers: Vec<Tracker> = client.request(TrackerCommand::List { project })?;
        let kind = match (self.kind, trackers.as_slice()) {
            (Some(kind), _) | (None, &[Tracker { kind, .. }]) => kind,
            (None, []) => bail!("this project has no tracker. Add one with `plenum tracker connect`"),
            (None, _) => return Err(WrongUsage::error("this project has several trackers. Choose one with --kind")),
        };
        Ok((kind, client.request(TrackerCommand::Issues { project, kind, label: self.label.unwrap_or_default() })?))
    }
}

fn review_text(PullReview { title, url, summary, remarks, left_out, .. }: &PullReview) -> String {
    let mut parts = vec![format!("{title}\n{url}"), summary.clone()];
    parts.extend(remarks.iter().map(|remark| format!("{}\n{}", remark.place(), remark.text)));
    parts.extend((!left_out.is_empty()).then(|| format!("Not read: {}", left_out.join(", "))));
    printable(&parts.join("\n\n")) + "\n"
}
