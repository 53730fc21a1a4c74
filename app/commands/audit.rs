use std::path::{PathBuf, absolute};

use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{AuditCommand, AuditEntry, AuditSummary, SandboxStatus};
use serde_json::json;

use crate::{
    client::Client,
    output::{Output, local_time},
};

const TITLE_CHARACTERS: usize = 80;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List what assistants were allowed and refused, newest first
    List {
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// Write the whole log as JSON lines
    Export { file: PathBuf },
    /// Check that the stored log, or an exported one, has not been changed
    Verify { file: Option<PathBuf> },
    /// Say which sandbox commands run in
    Sandbox,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let command = match action {
        Action::List { limit } => {
            let entries = client.list(Some(limit), |after, limit| AuditCommand::List { after, limit })?;
            let row = |AuditEntry { number, record, .. }: &AuditEntry| {
                let (ruling, at) = (&record.ruling, local_time(record.at));
                let title = ruling.title.chars().take(TITLE_CHARACTERS).collect();
                [number.to_string(), at, record.agent.clone(), ruling.ground.to_string(), ruling.tool.clone(), title]
            };
            let headings = ["ENTRY", "TIME", "AGENT", "DECISION", "TOOL", "CALL"];
            return output.list(&entries, |entry| json!(entry), (headings, row), "No assistant has called a tool yet");
        }
        Action::Sandbox => {
            let status: SandboxStatus = client.request(AuditCommand::Sandbox)?;
            let sentence = match &status.name {
                None => "There is no sandbox here, so every command asks".into(),
                Some(name) if status.locks_git => format!("Commands run under {name}"),
                Some(name) => format!(
                    "Commands run under {name}. Git's settings and hooks cannot be locked here, so commands that may write in a repository ask"
                ),
            };
            return output.confirm(&json!(status), sentence);
        }
        Action::Export { file } => AuditCommand::Export { path: absolute(file)? },
        Action::Verify { file } => AuditCommand::Verify { path: file.map(absolute).transpose()? },
    };
    let summary: AuditSummary = client.request(command)?;
    let foreign = if summary.matches_store { "" } else { ". This store's own log does not hold that entry" };
    let sentence = match summary.entries {
        0 => "The log is empty".into(),
        entries => format!("The log is intact up to entry {entries}, whose hash is {}{foreign}", summary.head),
    };
    output.confirm(&json!(summary), sentence)
}
