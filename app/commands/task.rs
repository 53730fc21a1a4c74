//! The task board without a window.

mod board;
mod changes;
mod editing;
mod merging;
mod running;
mod setup;
pub mod text;

use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{Task, TaskCard, TaskCommand, TaskId};

pub use self::board::find_project;
use crate::{client::Client, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    #[command(flatten)]
    Editing(editing::Action),
    #[command(flatten)]
    Running(running::Action),
    #[command(flatten)]
    Changes(changes::Action),
    #[command(flatten)]
    Board(board::Action),
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Editing(action) => editing::perform(action, client, output),
        Action::Running(action) => running::perform(action, client, output),
        Action::Changes(action) => changes::perform(action, client, output),
        Action::Board(action) => board::perform(action, client, output),
    }
}

pub fn read(id: TaskId, client: &mut Client) -> Result<Task> {
    client.request(TaskCommand::Show { id })
}

/// In the board's order.
fn cards(client: &mut Client) -> Result<Vec<TaskCard>> {
    let mut cards: Vec<TaskCard> = client.list(None, |after, _| TaskCommand::List { after })?;
    cards.sort_by(|one, other| one.column.cmp(&other.column).then(one.rank.total_cmp(&other.rank)));
    Ok(cards)
}

/// Sends a command that replies with its task, and says where that now stands.
fn change(command: TaskCommand, client: &mut Client, output: &Output) -> Result<()> {
    text::confirm(&client.request(command)?, output)
}
