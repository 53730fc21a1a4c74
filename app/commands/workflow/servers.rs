//! Hercules workflow servers, which store definitions and run nothing.

use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{RemoteWorkflow, SavedWorkflow, WorkflowCommand, WorkflowServer, address::without_scheme};
use serde_json::json;

use super::library::{confirm_import, open};
use crate::{
    client::Client,
    commands::secret,
    output::{Output, local_time},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the servers, or the definitions on one
    List { url: Option<String> },
    /// Save a server. Its client secret is read from standard input, hidden on a terminal
    Add {
        url: String,
        #[arg(long, value_name = "ID")]
        client_id: String,
    },
    /// Forget a server and its secret
    Remove { url: String },
    /// Import a definition
    Load { url: String, remote_id: String },
    /// Store a saved workflow there, replacing the definition that it came from or last went to
    Save {
        url: String,
        name: String,
        /// Make a new definition all the same
        #[arg(long)]
        new: bool,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List { url: None } => {
            let servers: Vec<WorkflowServer> = client.request(WorkflowCommand::Servers)?;
            let row = |server: &WorkflowServer| [server.url.clone(), server.client_id.clone()];
            let hint = "No servers yet. Add one with `plenum workflow server add`";
            output.list(&servers, |server| json!(server), (["URL", "CLIENT"], row), hint)
        }
        Action::List { url: Some(url) } => {
            let stored = client.list(None, |after, _| WorkflowCommand::ListRemote { url: url.clone(), after })?;
            let row = |RemoteWorkflow { id, name, version, updated_at, .. }: &RemoteWorkflow| {
                [id.clone(), version.to_string(), updated_at.map(local_time).unwrap_or_default(), name.clone()]
            };
            let headings = ["ID", "VERSION", "CHANGED", "NAME"];
            output.list(&stored, |remote| json!(remote), (headings, row), "The server has no definitions")
        }
        Action::Add { url, client_id } => {
            let server = WorkflowServer { url, client_id };
            client
                .request::<()>(WorkflowCommand::SaveServer { server: server.clone(), secret: Some(secret::read()?) })?;
            output.confirm(&json!(server), format_args!("Saved {}", server.url))
        }
        Action::Remove { url } => {
            client.request::<()>(WorkflowCommand::RemoveServer { url: url.clone() })?;
            output.confirm(&json!({"url": url}), format_args!("Removed {url}"))
        }
        Action::Load { url, remote_id } => {
            confirm_import(&client.request(WorkflowCommand::LoadRemote { url, remote_id })?, output)
        }
        Action::Save { url, name, new } => {
            let SavedWorkflow { summary, remote, .. } = open(&name, None, client)?;
            let is_there = |(at, _): &(String, String)| !new && without_scheme(at) == without_scheme(&url);
            let remote_id = remote.filter(is_there).map(|(_, id)| id);
            let stored: RemoteWorkflow =
                client.request(WorkflowCommand::SaveRemote { url, id: summary.id, remote_id })?;
            output.confirm(&json!(stored), format_args!("Stored as {}, version {}", stored.id, stored.version))
        }
    }
}
