//! What can be said of a workflow before it runs.

use anyhow::{Result, ensure};
use clap::{Subcommand, ValueHint};
use plenum_protocol::{
    WorkflowCommand, WorkflowReview, WorkflowSource,
    workflow::{Diagnostic, Disclosure, Severity},
};
use serde_json::{Value, json};

use super::library::{find, source};
use crate::{
    client::Client,
    output::{Output, one_line},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Find a workflow's mistakes without running it, and list what it would run and contact
    Check {
        /// A file, or a saved workflow's name
        #[arg(value_hint = ValueHint::FilePath)]
        file: String,
    },
    /// Let an imported workflow run. `check` shows what it would do
    Trust { name: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Check { file } => {
            let source = source(file, client)?;
            let WorkflowReview { diagnostics, disclosure } = client.request(WorkflowCommand::Check(source))?;
            let found: Value = diagnostics.iter().map(diagnostic_json).collect();
            output.report(&json!({"diagnostics": found, "uses": disclosure}), || {
                let found: String = diagnostics.iter().map(|found| diagnostic_line(found) + "\n").collect();
                disclosure_text(&disclosure) + if found.is_empty() { "No mistakes found\n" } else { &found }
            })?;
            let can_run = diagnostics.iter().all(|found| found.severity != Severity::Error);
            ensure!(can_run, "the workflow cannot run until its errors are mended");
            Ok(())
        }
        Action::Trust { name } => {
            let saved = find(&name, client)?;
            let review: WorkflowReview = client.request(WorkflowCommand::Check(WorkflowSource::Saved(saved.id)))?;
            client.request::<()>(WorkflowCommand::Trust { id: saved.id, revision: saved.revision })?;
            output.report(&json!({"id": saved.id, "uses": review.disclosure}), || {
                format!("{}{} may run now\n", disclosure_text(&review.disclosure), one_line(&saved.name))
            })
        }
    }
}

fn diagnostic_json(Diagnostic { severity, node, field, problem }: &Diagnostic) -> Value {
    json!({"severity": severity, "node": node, "field": field, "message": problem.to_string()})
}

pub fn diagnostic_line(Diagnostic { severity, node, field, problem }: &Diagnostic) -> String {
    let place = Vec::from_iter(node.iter().chain(field).map(String::as_str)).join(".");
    one_line(&format!("{severity}{}{place}: {problem}", if place.is_empty() { "" } else { " at " }))
}

fn disclosure_text(Disclosure { commands, requests, channels, agents, secrets, workflows }: &Disclosure) -> String {
    let commands = commands.iter().map(|words| format!("runs      {}", json!(words)));
    let requests = requests.iter().map(|(method, url)| format!("requests  {method} {url}"));
    let named =
        [("sends to  ", channels), ("asks      ", agents), ("reads     secret.", secrets), ("calls     ", workflows)];
    let named = named.into_iter().flat_map(|(verb, names)| names.iter().map(move |name| format!("{verb}{name}")));
    commands.chain(requests).chain(named).map(|line| one_line(&line) + "\n").collect()
}
