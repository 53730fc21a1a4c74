use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{KeySource, Secret, SecretNames, WorkflowCommand};
use serde_json::json;

use crate::{
    client::Client,
    input,
    output::{Output, notice},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Save a value from standard input, hidden on a terminal. A workflow writes it as {{ secret.NAME }}
    Set { name: String },
    /// List the names. A value is never shown
    List,
    /// Delete a secret
    Remove { name: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Set { name } => {
            plenum_workflow::check_secret_name(&name)?;
            if let KeySource::File(path) =
                client.request(WorkflowCommand::SetSecret { name: name.clone(), value: read()? })?
            {
                notice(format_args!("note: no keyring answered, so the secret is in {path}, which only you can read"));
            }
            output.confirm(&json!({"name": name}), format_args!("Saved {name}"))
        }
        Action::List => {
            let SecretNames(names) = client.request(WorkflowCommand::Secrets)?;
            let (names, hint) = (Vec::from_iter(names), "No secrets yet. Add one with `plenum secret set NAME`");
            output.list(&names, |name| json!({"name": name}), (["NAME"], |name: &String| [name.clone()]), hint)
        }
        Action::Remove { name } => {
            client.request::<()>(WorkflowCommand::RemoveSecret { name: name.clone() })?;
            output.confirm(&json!({"name": name}), format_args!("Removed {name}"))
        }
    }
}

/// The line end that `echo` or an editor adds is no part of it.
pub fn read() -> Result<Secret> {
    Ok(Secret::new(input::hidden("Secret")?.trim_end_matches(['\r', '\n'])))
}
