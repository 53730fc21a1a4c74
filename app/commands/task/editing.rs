//! Writing a task, reading it, and a person's word on its spec and its work.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand, ValueHint, value_parser};
use plenum_protocol::{AgentName, Task, TaskCommand, TaskDraft, TaskId, TaskIssue, TaskProblem};
use serde_json::json;

use super::{
    change, read,
    setup::{Revision, Setup},
    text,
};
use crate::{
    client::Client,
    input,
    output::{Output, printable},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Put a task in the backlog
    Add(Box<New>),
    /// Change a task. Another title or description voids its approval
    Edit(Box<Edit>),
    /// Show a task: why it waits, its plan, its checks and what the review found
    Show { id: TaskId },
    /// Print a task's spec, or replace it, which voids its approval
    Spec {
        id: TaskId,
        /// The new spec; `-` reads it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        set: Option<String>,
    },
    /// Approve a task's spec, and queue the task
    Approve { id: TaskId },
    /// Send a comment to the fixer with those that were held, and queue the task
    Comment(Comment),
}

#[derive(Args)]
pub struct New {
    #[arg(allow_hyphen_values = true, value_parser = input::not_a_flag)]
    title: String,
    /// A folder of the git repository
    #[arg(long, value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath, value_parser = input::folder)]
    project: String,
    /// Another coder, who gets the same task in a worktree of its own; repeat it for each
    #[arg(long, value_name = "AGENT")]
    rival: Vec<AgentName>,
    #[command(flatten)]
    wish: Wish,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Args)]
pub struct Edit {
    id: TaskId,
    #[arg(long)]
    title: Option<String>,
    /// Stop waiting for this task
    #[arg(long, value_name = "ID")]
    not_after: Vec<TaskId>,
    #[command(flatten)]
    wish: Wish,
    #[command(flatten)]
    revision: Revision,
}

#[derive(Args)]
struct Wish {
    /// What should change; `-` reads it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// Start only once this task is merged; repeat it for each
    #[arg(long, value_name = "ID")]
    after: Vec<TaskId>,
}

#[derive(Args)]
pub struct Comment {
    id: TaskId,
    /// `-` reads it from standard input. Without it, only the held comments are sent
    #[arg(allow_hyphen_values = true, value_parser = input::not_a_flag)]
    text: Option<String>,
    /// The file that it is about, as the diff names it
    #[arg(long, value_name = "PATH", requires = "text")]
    file: Option<String>,
    /// Its line in the new file
    #[arg(long, value_name = "N", requires = "file", value_parser = value_parser!(u32).range(1..))]
    line: Option<u32>,
    /// The line was removed, and is counted in the old file
    #[arg(long, requires = "line")]
    removed: bool,
    /// Keep it until a later comment is sent
    #[arg(long, requires = "text")]
    hold: bool,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let command = match action {
        Action::Add(new) => {
            let New { title, project, rival, wish, setup } = *new;
            let draft = TaskDraft { project, title, setup: setup.read(client)?, rivals: rival, ..Default::default() };
            TaskCommand::Add(wish.written_on(draft)?)
        }
        Action::Edit(edit) => {
            let Edit { id, title, not_after, wish, revision } = *edit;
            let old = read(id, client)?.draft();
            let mut draft =
                TaskDraft { title: title.unwrap_or(old.title), setup: revision.over(old.setup, client)?, ..old };
            draft.depends_on.retain(|other| !not_after.contains(other));
            TaskCommand::Edit { id, draft: wish.written_on(draft)? }
        }
        Action::Show { id } => {
            let task = read(id, client)?;
            return output.report(&text::task_json(&task), || text::task_text(&task));
        }
        Action::Spec { id, set: None } => {
            let detail = read(id, client)?.detail;
            ensure!(!detail.spec.is_empty(), TaskProblem::NoSpecYet { task: id.0 });
            let value = json!({"id": id.to_string(), "spec": detail.spec, "approved": detail.is_approved});
            return output.report(&value, || printable(detail.spec.trim_end()) + "\n");
        }
        Action::Spec { id, set: Some(spec) } => TaskCommand::SaveSpec { id, spec: input::prompt(spec)? },
        Action::Approve { id } => TaskCommand::Approve { id, seen: None },
        Action::Comment(comment) => comment.command(client)?,
    };
    change(command, client, output)
}

impl Wish {
    fn written_on(self, mut draft: TaskDraft) -> Result<Box<TaskDraft>> {
        if let Some(description) = self.description {
            draft.description = input::prompt(description)?.replace("\r\n", "\n");
        }
        draft.depends_on.extend(self.after);
        draft.depends_on.sort_unstable();
        draft.depends_on.dedup();
        Ok(Box::new(draft))
    }
}

impl Comment {
    fn command(self, client: &mut Client) -> Result<TaskCommand> {
        let Self { id, text, file, line, removed, hold } = self;
        let text = text.map(input::prompt).transpose()?.unwrap_or_default();
        if file.is_none() && !hold {
            return Ok(TaskCommand::RequestChanges { id, text });
        }
        ensure!(!text.trim().is_empty(), TaskProblem::NoComments);
        let mut comments = read(id, client)?.detail.comments;
        let comment = TaskIssue { path: file.unwrap_or_default(), line, is_removed_line: removed, text };
        // It is there already if sending it was refused before.
        if !comments.contains(&comment) {
            comments.push(comment);
        }
        let keep = TaskCommand::SetComments { id, comments };
        if hold {
            return Ok(keep);
        }
        client.request::<Task>(keep)?;
        Ok(TaskCommand::RequestChanges { id, text: String::new() })
    }
}
