//! The board as a whole: its cards' places, the queue and the projects.

use anyhow::{Context, Result};
use clap::{Subcommand, ValueHint, value_parser};
use plenum_protocol::{MAX_TASKS_AT_ONCE, TaskBoard, TaskCard, TaskColumn, TaskCommand, TaskId, TaskProject};
use serde_json::{Value, json};
use strum::VariantArray;

use super::{cards, change, setup::Revision, text};
use crate::{client::Client, input, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the tasks, column by column
    List {
        /// Only those of this project, by its name or folder
        #[arg(long)]
        project: Option<String>,
        #[arg(long, value_parser = input::one_of(TaskColumn::VARIANTS.iter().copied()))]
        column: Option<TaskColumn>,
        /// List the archived ones instead
        #[arg(long)]
        archived: bool,
    },
    /// Move a card to the backlog or the queue, or within its column
    Move {
        id: TaskId,
        #[arg(value_parser = input::one_of(TaskColumn::VARIANTS.iter().copied()))]
        column: TaskColumn,
        /// Put it before this card [default: last]
        #[arg(long, value_name = "ID")]
        before: Option<TaskId>,
    },
    /// Take a card off the board
    Archive {
        id: TaskId,
        /// Bring it back
        #[arg(long)]
        undo: bool,
    },
    /// Delete a task that has no worktree
    Remove { id: TaskId },
    /// Show or change how many tasks run at once, and whether the queue starts any
    Queue {
        #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=i64::from(MAX_TASKS_AT_ONCE)))]
        at_once: Option<u8>,
        #[arg(long)]
        pause: bool,
        #[arg(long, conflicts_with = "pause")]
        resume: bool,
    },
    /// List the projects, and set what their new tasks start with
    #[command(subcommand)]
    Project(ProjectAction),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ProjectAction {
    /// List the repositories on the board
    List,
    /// Add a repository, or change its name and defaults
    Set {
        #[arg(default_value = ".", value_hint = ValueHint::DirPath, value_parser = input::folder)]
        folder: String,
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        revision: Box<Revision>,
    },
    /// Take a project and its cards off the board, by its name or folder. Its files stay
    Remove { project: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List { project, column, archived } => {
            let project = project.map(|name| find_project(&name, client)).transpose()?.map(|project| project.id);
            let mut cards = cards(client)?;
            cards.retain(|card| {
                card.is_archived == archived
                    && column.is_none_or(|column| column == card.column)
                    && project.is_none_or(|project| project == card.project)
            });
            let row = |card: &TaskCard| {
                [card.id.to_string(), card.column.to_string(), card.title.clone(), text::cost(card), text::state(card)]
            };
            let hint = "No such tasks. `plenum task add TITLE --agent AGENT` adds one";
            output.list(&cards, text::card_json, (["ID", "COLUMN", "TITLE", "COST", "STATE"], row), hint)
        }
        Action::Move { id, column, before } => change(TaskCommand::Move { id, column, before }, client, output),
        Action::Archive { id, undo } => change(TaskCommand::Archive { id, is_archived: !undo }, client, output),
        Action::Remove { id } => {
            client.request::<()>(TaskCommand::Remove { id })?;
            output.confirm(&json!({"id": id.to_string()}), format_args!("Removed {id}"))
        }
        Action::Queue { at_once, pause, resume } => {
            let mut board: TaskBoard = client.request(TaskCommand::Board)?;
            if at_once.is_some() || pause || resume {
                let (at_once, is_paused) = (at_once.unwrap_or(board.at_once), pause || board.is_paused && !resume);
                board = client.request(TaskCommand::SetQueue { at_once, is_paused })?;
            }
            let TaskBoard { at_once, is_paused, .. } = board;
            let sentence = format!("{at_once} at once{}", if is_paused { ", paused" } else { "" });
            output.confirm(&json!({"at_once": at_once, "paused": is_paused}), sentence)
        }
        Action::Project(action) => project(action, client, output),
    }
}

fn project(action: ProjectAction, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        ProjectAction::List => {
            let TaskBoard { projects, .. } = client.request(TaskCommand::Board)?;
            let row = |it: &TaskProject| [it.name.clone(), it.path.clone(), it.defaults.checks.join("; ")];
            output.list(&projects, project_json, (["NAME", "FOLDER", "CHECKS"], row), "No projects yet")
        }
        ProjectAction::Set { folder: path, name, revision } => {
            // Only the engine knows which repository a folder belongs to.
            let TaskProject { path, defaults, .. } =
                client.request(TaskCommand::SaveProject { path, name: None, defaults: None })?;
            let defaults = Some(Box::new(revision.over(defaults, client)?));
            let saved: TaskProject = client.request(TaskCommand::SaveProject { path, name, defaults })?;
            output.confirm(&project_json(&saved), format_args!("Saved {}, at {}", saved.name, saved.path))
        }
        ProjectAction::Remove { project } => {
            let project = find_project(&project, client)?;
            client.request::<TaskBoard>(TaskCommand::RemoveProject { id: project.id })?;
            output.confirm(&project_json(&project), format_args!("Removed {}", project.name))
        }
    }
}

/// By its folder, one inside that, or a name that it alone has.
pub fn find_project(name: &str, client: &mut Client) -> Result<TaskProject> {
    let TaskBoard { projects, .. } = client.request(TaskCommand::Board)?;
    let named = Vec::from_iter(projects.iter().filter(|project| project.name == name || project.path == name));
    let around = || {
        let folder = plenum_platform::folder::Folder::open(&std::path::absolute(name).ok()?).ok()?;
        projects.iter().filter(|it| folder.path().starts_with(&it.path)).max_by_key(|it| it.path.len())
    };
    let found = if let [only] = named[..] { Some(only) } else { around() };
    found.cloned().with_context(|| format!("“{name}” does not name one project. `plenum task project list` has them"))
}

fn project_json(TaskProject { id, name, path, defaults }: &TaskProject) -> Value {
    json!({"id": id, "name": name, "path": path, "defaults": defaults})
}
