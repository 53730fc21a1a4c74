pub mod library;
pub mod models;
mod review;
pub mod running;
mod servers;
mod triggers;

use anyhow::Result;
use clap::Subcommand;

use crate::{client::Client, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    #[command(flatten)]
    Review(review::Action),
    #[command(flatten)]
    Running(running::Action),
    #[command(flatten)]
    Library(library::Action),
    /// Start saved workflows at set times, while the studio runs
    #[command(subcommand)]
    Trigger(triggers::Action),
    /// Load and save definitions on a Hercules workflow server
    #[command(subcommand)]
    Server(servers::Action),
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Review(action) => review::perform(action, client, output),
        Action::Running(action) => running::perform(action, client, output),
        Action::Library(action) => library::perform(action, client, output),
        Action::Trigger(action) => triggers::perform(action, client, output),
        Action::Server(action) => servers::perform(action, client, output),
    }
}
