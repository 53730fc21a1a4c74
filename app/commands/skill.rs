//! `plenum skill`.

mod agents;
mod editing;
mod files;
mod install;
mod library;
mod naming;
mod push;
mod text;

use anyhow::Result;
use clap::Subcommand;

use crate::{client::Client, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
#[command(
    after_help = "A SKILL is a name from `list`, a skill's folder or its SKILL.md, or AGENT/NAME for an agent's."
)]
pub enum Action {
    #[command(flatten)]
    Library(library::Action),
    #[command(flatten)]
    Files(files::Action),
    #[command(flatten)]
    Install(install::Action),
    #[command(flatten)]
    Editing(editing::Action),
    #[command(flatten)]
    Agents(agents::Action),
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Library(action) => library::perform(action, client, output),
        Action::Files(action) => files::perform(action, client, output),
        Action::Install(action) => install::perform(action, client, output),
        Action::Agents(action) => agents::perform(action, client, output),
        Action::Editing(action) => editing::perform(action, client, output),
    }
}
