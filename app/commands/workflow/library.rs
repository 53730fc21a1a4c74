//! Saved workflows and their versions.

use std::{
    fs::File,
    io::Read,
    path::{Path, is_separator},
};

use anyhow::{Context, Result};
use clap::{Subcommand, ValueHint};
use plenum_protocol::{
    SavedWorkflow, WorkflowCommand, WorkflowFormat, WorkflowId, WorkflowProblem, WorkflowSource, WorkflowSummary,
    WorkflowVersion,
    workflow::{Disclosure, Workflow},
};
use plenum_workflow::{MAX_FILE_BYTES, Starter, declared_inputs};
use serde_json::json;

use crate::{
    client::Client,
    input::one_of,
    output::{Output, local_time, notice, printable},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the saved workflows. Each is an AGENT too
    List,
    /// List the workflows to start from. Each runs as it is on the built-in models
    Templates,
    /// Save one of the templates as a workflow of your own
    New {
        /// Its number or name in `templates`
        template: String,
        /// Instead of the template's name
        #[arg(long)]
        name: Option<String>,
    },
    /// Print a saved workflow's definition
    Show {
        name: String,
        /// An earlier version
        #[arg(long, value_name = "N")]
        revision: Option<u64>,
    },
    /// Save a file of your own as it is, as a new version if its name is taken
    Save {
        #[arg(value_hint = ValueHint::FilePath)]
        file: String,
        /// Instead of the name in the file
        #[arg(long)]
        name: Option<String>,
    },
    /// Save somebody else's file, or Hercules Studio's. Its triggers are off, and it runs only after `trust`
    Import {
        #[arg(value_hint = ValueHint::FilePath)]
        file: String,
    },
    /// Write a saved workflow to a file
    Export {
        name: String,
        #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
        output: String,
        #[arg(long, default_value = "plenum")]
        #[arg(value_parser = one_of([WorkflowFormat::Plenum, WorkflowFormat::Hercules].into_iter()))]
        format: WorkflowFormat,
    },
    /// List a workflow's versions, newest first
    Versions { name: String },
    /// Make an earlier version the newest
    Restore { name: String, revision: u64 },
    /// Give a workflow another name
    Rename { name: String, new_name: String },
    /// Save a copy, with its triggers off
    Duplicate { name: String },
    /// Remove a workflow with all its versions
    Remove { name: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let row = |WorkflowSummary { id, name, revision, saved_at, is_trusted }: &WorkflowSummary| {
                let note = if *is_trusted { "" } else { " (not trusted yet)" };
                [id.to_string(), revision.to_string(), local_time(*saved_at), format!("{name}{note}")]
            };
            let hint = "No workflows yet. Start from one of `plenum workflow templates`";
            output.list(&all(client)?, |saved| json!(saved), (["ID", "VERSION", "SAVED", "NAME"], row), hint)
        }
        Action::Templates => {
            let inputs =
                |template: &Workflow| Vec::from_iter(declared_inputs(template).iter().map(|field| field.name.clone()));
            let value = |(number, template): &(usize, Workflow)| json!({"number": number, "name": template.name, "inputs": inputs(template)});
            let row = |(number, template): &(usize, Workflow)| {
                [number.to_string(), template.name.clone(), inputs(template).join(", ")]
            };
            output.list(&templates()?, value, (["NUMBER", "NAME", "INPUTS"], row), "")
        }
        Action::New { template, name } => {
            let is_meant = |(number, known): &(usize, Workflow)| {
                template.parse() == Ok(*number) || known.name.eq_ignore_ascii_case(&template)
            };
            let found = templates()?.into_iter().find(is_meant);
            let (_, mut workflow) =
                found.with_context(|| format!("“{template}” is not among `plenum workflow templates`"))?;
            workflow.name = name.unwrap_or(workflow.name);
            confirm_saved(&save(None, workflow, client)?, output)
        }
        Action::Show { name, revision } => {
            let SavedWorkflow { workflow, .. } = open(&name, revision, client)?;
            output.report(&json!(workflow), || printable(&plenum_workflow::write(&workflow)))
        }
        Action::Save { file, name } => {
            let mut workflow = read(&file)?;
            let stem = || Path::new(&file).file_stem().map(|stem| stem.to_string_lossy().into_owned());
            let own = Some(workflow.name.trim().to_owned()).filter(|own| !own.is_empty());
            workflow.name = name.or(own).or_else(stem).unwrap_or_default();
            let earlier = all(client)?.into_iter().find(|saved| is_named(saved, &workflow.name));
            confirm_saved(&save(earlier.as_ref(), workflow, client)?, output)
        }
        Action::Import { file } => confirm_import(&client.request(WorkflowCommand::Import { path: file })?, output),
        Action::Export { name, output: path, format } => {
            let id = find(&name, client)?.id;
            client.request::<()>(WorkflowCommand::Export { id, format, path: path.clone() })?;
            output.confirm(&json!({"id": id, "format": format, "path": path}), format_args!("Exported to {path}"))
        }
        Action::Versions { name } => {
            let id = find(&name, client)?.id;
            let versions = client.list(None, |after, _| WorkflowCommand::Versions { id, after })?;
            let row = |WorkflowVersion { revision, saved_at, nodes }: &WorkflowVersion| {
                [revision.to_string(), local_time(*saved_at), nodes.to_string()]
            };
            output.list(&versions, |version| json!(version), (["VERSION", "SAVED", "NODES"], row), "No versions")
        }
        Action::Restore { name, revision } => {
            let id = find(&name, client)?.id;
            confirm_saved(&client.request::<SavedWorkflow>(WorkflowCommand::Restore { id, revision })?.summary, output)
        }
        Action::Rename { name, new_name } => {
            let id = find(&name, client)?.id;
            confirm_saved(&client.request(WorkflowCommand::Rename { id, name: new_name })?, output)
        }
        Action::Duplicate { name } => {
            let id = find(&name, client)?.id;
            confirm_saved(&client.request::<SavedWorkflow>(WorkflowCommand::Duplicate { id })?.summary, output)
        }
        Action::Remove { name } => {
            let WorkflowSummary { id, name, .. } = find(&name, client)?;
            client.request::<()>(WorkflowCommand::Remove { id })?;
            output.confirm(&json!({"id": id}), format_args!("Removed {name}"))
        }
    }
}

fn templates() -> Result<Vec<(usize, Workflow)>> {
    (1..).zip(Starter::ALL).map(|(number, starter)| Ok((number, starter.workflow()?))).collect()
}

pub fn all(client: &mut Client) -> Result<Vec<WorkflowSummary>> {
    client.list(None, |after, _| WorkflowCommand::List { after })
}

/// By its name in any case of letters, or by its id.
pub fn is_named(saved: &WorkflowSummary, name: &str) -> bool {
    saved.name.to_lowercase() == name.trim().to_lowercase() || name.parse() == Ok(saved.id)
}

pub fn find(name: &str, client: &mut Client) -> Result<WorkflowSummary> {
    let found = all(client)?.into_iter().find(|saved| is_named(saved, name));
    Ok(found.ok_or_else(|| WorkflowProblem::NoSuchWorkflow { name: name.to_owned() })?)
}

pub fn open(name: &str, revision: Option<u64>, client: &mut Client) -> Result<SavedWorkflow> {
    let id = find(name, client)?.id;
    client.request(WorkflowCommand::Open { id, revision })
}

/// A file that exists goes before a saved workflow of that name.
pub fn source(name: String, client: &mut Client) -> Result<WorkflowSource> {
    let path = Path::new(&name);
    if path.exists() && !path.is_dir() {
        return Ok(WorkflowSource::File { path: name });
    }
    match find(&name, client) {
        Ok(saved) => Ok(WorkflowSource::Saved(saved.id)),
        // The engine says best what is wrong with a path.
        Err(_) if name.contains(is_separator) || name.ends_with(".json") => Ok(WorkflowSource::File { path: name }),
        Err(error) => Err(error),
    }
}

/// The imported workflow that keeps `source` from running: itself, or one that it calls.
pub fn untrusted(source: &WorkflowSource, uses: &Disclosure, client: &mut Client) -> Result<Option<WorkflowSummary>> {
    let is_used = |saved: &WorkflowSummary| {
        *source == WorkflowSource::Saved(saved.id) || uses.workflows.iter().any(|name| is_named(saved, name))
    };
    Ok(all(client)?.into_iter().find(|saved| !saved.is_trusted && is_used(saved)))
}

pub fn save(earlier: Option<&WorkflowSummary>, workflow: Workflow, client: &mut Client) -> Result<WorkflowSummary> {
    let id = earlier.map_or_else(WorkflowId::generate, |earlier| earlier.id);
    let based_on = earlier.map(|earlier| earlier.revision);
    client.request(WorkflowCommand::Save { id, based_on, workflow: Box::new(workflow) })
}

fn read(path: &str) -> Result<Workflow> {
    let mut bytes = Vec::new();
    let reading = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    reading.with_context(|| format!("{path} could not be read"))?;
    Ok(plenum_workflow::read(&bytes)?)
}

fn confirm_saved(saved: &WorkflowSummary, output: &Output) -> Result<()> {
    output.confirm(&json!(saved), format_args!("Saved {}, version {}", saved.name, saved.revision))
}

pub fn confirm_import(SavedWorkflow { summary, .. }: &SavedWorkflow, output: &Output) -> Result<()> {
    let id = summary.id;
    notice(format_args!("See what it does with `plenum workflow check {id}`, then `plenum workflow trust {id}`"));
    output.confirm(&json!(summary), format_args!("Imported {}", summary.name))
}
