use anyhow::{Context, Result};
use clap::Subcommand;
use plenum_protocol::{SavedPrompt, SettingsCommand};
use serde_json::json;

use crate::{
    client::Client,
    input,
    output::{Output, printable},
};

const LISTED_CHARACTERS: usize = 72;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the saved prompts
    List,
    /// Print a saved prompt
    Show { name: String },
    /// Save a prompt, replacing any of that name. Send it with --saved NAME
    Save {
        name: String,
        /// Kept as typed; `-` reads it from standard input
        #[arg(allow_hyphen_values = true, value_parser = input::not_a_flag)]
        text: String,
    },
    /// Remove a saved prompt
    Remove { name: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let prompts: Vec<SavedPrompt> = client.request(SettingsCommand::Prompts)?;
            let row = |saved: &SavedPrompt| [saved.name.clone(), saved.text.chars().take(LISTED_CHARACTERS).collect()];
            let hint = "No saved prompts yet. Save one with `plenum prompt save NAME TEXT`";
            output.list(&prompts, |saved| json!(saved), (["NAME", "TEXT"], row), hint)
        }
        Action::Show { name } => {
            let saved = find(&name, client)?;
            output.report(&json!(saved), || printable(saved.text.trim_end()) + "\n")
        }
        Action::Save { name, text } => {
            let saved = SavedPrompt { name: name.trim().to_owned(), text: input::prompt(text)? };
            client.request::<()>(SettingsCommand::SavePrompt(saved.clone()))?;
            output.confirm(&json!(saved), format_args!("Saved {}", saved.name))
        }
        Action::Remove { name } => {
            let saved = find(&name, client)?;
            client.request::<()>(SettingsCommand::RemovePrompt { name })?;
            output.confirm(&json!(saved), format_args!("Removed {}", saved.name))
        }
    }
}

pub fn find(name: &str, client: &mut Client) -> Result<SavedPrompt> {
    let prompts: Vec<SavedPrompt> = client.request(SettingsCommand::Prompts)?;
    let found = prompts.into_iter().find(|saved| saved.name == name.trim());
    found.with_context(|| format!("there is no saved prompt named “{name}”. See `plenum prompt list`"))
}
