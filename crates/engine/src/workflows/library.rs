//! Saved workflows: their versions, their files, and whether they may run.

use std::path::Path;

use plenum_protocol::{
    Page, Problem, SavedWorkflow, WorkflowCommand, WorkflowEvent, WorkflowFormat, WorkflowId, WorkflowProblem,
    WorkflowReview, WorkflowSource,
    workflow::{Action, Diagnostic, Library, Severity, Workflow},
};
use plenum_store::Edit;
use plenum_workflow::{MAX_FILE_BYTES, Surroundings};

use super::{secrets, servers, triggers};
use crate::{
    checks,
    core::{Core, Response, later, now},
    history, keys, namespace,
    network::blocking,
    peers,
};

/// For a workflow that has no name of its own, nor a file to take one from.
const UNNAMED: &str = "Workflow";

pub fn serve(core: &mut Core, command: WorkflowCommand) -> Result<Response, Problem> {
    let handle = core.handle.clone();
    match command {
        WorkflowCommand::List { after } => now(core.store.workflows(after.as_deref())?),
        WorkflowCommand::Open { id, revision } => now(core.store.workflow(id, revision)?),
        WorkflowCommand::Save { id, based_on, workflow } => {
            now(save(core, id, *workflow, Edit::Own { based_on })?.summary)
        }
        WorkflowCommand::Rename { id, name } => now(rename(core, id, &name)?.summary),
        WorkflowCommand::Duplicate { id } => {
            let SavedWorkflow { summary, workflow, .. } = core.store.workflow(id, None)?;
            let edit = if summary.is_trusted { Edit::Own { based_on: None } } else { Edit::Foreign { remote: None } };
            now(save(core, WorkflowId::generate(), plenum_workflow::import(*workflow), edit)?)
        }
        WorkflowCommand::Remove { id } => {
            core.store.remove_workflow(id)?;
            keys::announce(core)?;
            now(announce(core, id)?)
        }
        WorkflowCommand::Versions { id, .. } => now(Page { items: core.store.workflow_versions(id)?, next: None }),
        WorkflowCommand::Restore { id, revision } => {
            let SavedWorkflow { summary, workflow, .. } = core.store.workflow(id, Some(revision))?;
            // Other workflows call it by the name that it has now.
            let workflow = Workflow { name: summary.name, ..*workflow };
            now(save(core, id, workflow, Edit::Restored { based_on: summary.revision })?)
        }
        WorkflowCommand::Import { path } => later(async move {
            let workflow = read_file(path).await?;
            handle.call(|core| adopt(core, workflow, None)).await
        }),
        WorkflowCommand::Export { id, format, path } => {
            let (workflow, folder) = (core.store.workflow(id, None)?.workflow, core.store.folder().to_owned());
            later(blocking(move || {
                let text = match format {
                    WorkflowFormat::Plenum => plenum_workflow::write(&workflow),
                    WorkflowFormat::Hercules => format!("{:#}\n", plenum_workflow::to_hercules(&workflow)),
                };
                history::write_export(&folder, &path, &text)
            }))
        }
        WorkflowCommand::Check(WorkflowSource::Saved(id)) => {
            now(review(core, &core.store.workflow(id, None)?.workflow)?)
        }
        WorkflowCommand::Check(WorkflowSource::Draft { workflow, .. }) => now(review(core, &workflow)?),
        WorkflowCommand::Check(WorkflowSource::File { path }) => later(async move {
            let workflow = read_file(path).await?;
            handle.call(move |core| review(core, &workflow)).await
        }),
        WorkflowCommand::Trust { id, revision } => now(trust(core, id, revision)?),
        WorkflowCommand::Triggers => now(triggers::scheduled(core)?),
        WorkflowCommand::Secrets => now(secrets::names(core)?),
        WorkflowCommand::SetSecret { name, value } => secrets::set(core, &name, value),
        WorkflowCommand::RemoveSecret { name } => secrets::remove(core, &name),
        WorkflowCommand::Servers => now(servers::list(core)?),
        WorkflowCommand::SaveServer { server, secret } => servers::save(core, server, secret),
        WorkflowCommand::RemoveServer { url } => servers::remove(core, &url),
        WorkflowCommand::ListRemote { url, after } => servers::list_remote(core, &url, after),
        WorkflowCommand::LoadRemote { url, remote_id } => servers::load(core, &url, remote_id),
        WorkflowCommand::SaveRemote { url, id, remote_id } => servers::send(core, &url, id, remote_id),
        _ => Err(Problem::bad_request("that command is about a run")),
    }
}

/// Reads it off the store's thread.
pub async fn read_file(path: String) -> Result<Workflow, Problem> {
    blocking(move || read_file_now(&path)).await
}

/// One without a name goes by its file's.
pub fn read_file_now(path: &str) -> Result<Workflow, Problem> {
    let too_large = WorkflowProblem::WorkflowFileTooLarge { limit_megabytes: MAX_FILE_BYTES >> 20 };
    let bytes = plenum_attachments::read(path, path).map_err(|problem| match problem {
        plenum_protocol::FileProblem::FileTooLarge { .. } => Problem::from(too_large),
        other => other.into(),
    })?;
    let mut workflow = plenum_workflow::read(&bytes)?;
    if workflow.name.trim().is_empty() {
        workflow.name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    Ok(workflow)
}

/// The saved workflows that `workflow` calls, however indirectly, by the names that it calls them.
pub fn callees(core: &Core, workflow: &Workflow) -> Result<Vec<(String, SavedWorkflow)>, Problem> {
    let mut found = Vec::new();
    plenum_workflow::gather(workflow, |name| {
        let saved = core.store.workflow_named(name).transpose()?;
        let called = saved.as_ref().ok().map(|saved| Workflow::clone(&saved.workflow));
        found.push(saved.map(|saved| (name.to_owned(), saved)));
        called
    });
    found.into_iter().collect()
}

/// All that `workflow` calls. It is refused while one of those, or the saved workflow `id`, awaits its review.
pub fn trusted_library(core: &Core, id: Option<WorkflowId>, workflow: &Workflow) -> Result<Library, Problem> {
    let (own, called) = (id.map(|id| core.store.workflow_summary(id)).transpose()?.flatten(), callees(core, workflow)?);
    match own.iter().chain(called.iter().map(|(_, saved)| &saved.summary)).find(|summary| !summary.is_trusted) {
        Some(summary) => Err(WorkflowProblem::WorkflowNotTrusted { name: summary.name.clone() }.into()),
        None => Ok(library_of(called)),
    }
}

fn library_of(called: Vec<(String, SavedWorkflow)>) -> Library {
    called.into_iter().map(|(name, saved)| (name, *saved.workflow)).collect()
}

fn review(core: &Core, workflow: &Workflow) -> Result<WorkflowReview, Problem> {
    let (library, names) = (library_of(callees(core, workflow)?), secrets::names(core)?);
    let mut diagnostics =
        plenum_workflow::check(workflow, &Surroundings { library: Some(&library), secrets: Some(&names.0) });
    diagnostics.extend(unknown_agents(core, workflow)?);
    diagnostics.extend(unknown_channels(core, workflow));
    Ok(WorkflowReview { diagnostics, disclosure: plenum_workflow::disclose(workflow, &library) })
}

/// Only warnings, since the file itself is sound, and the agent may be added before it runs.
fn unknown_agents(core: &Core, workflow: &Workflow) -> Result<Vec<Diagnostic>, Problem> {
    let mut known = vec![plenum_protocol::LOCAL.to_owned()];
    known.extend(core.store.connections()?.into_iter().map(|stored| stored.connection.name));
    known.extend(namespace::name_holders(core)?.iter().map(|holder| holder.name().to_owned()));
    let mut found = Vec::new();
    for node in &workflow.nodes {
        let (field, agents) = match &node.action {
            Action::Agent(task) => ("agent", vec![task.agent.trim().into()]),
            Action::Compare(compare) => {
                ("agents", compare.agents.iter().chain(compare.method.agents()).cloned().collect())
            }
            _ => continue,
        };
        for agent in agents {
            let name = agent.connection();
            let is_known = name.is_empty() || name.contains('{') || known.iter().any(|known| known == name);
            if !is_known && core.store.workflow_named(agent.as_str())?.is_none() {
                let problem = WorkflowProblem::UnknownAgent { name: name.to_owned() };
                let (node, field) = (Some(node.id.clone()), Some(field.to_owned()));
                found.push(Diagnostic { severity: Severity::Warning, node, field, problem });
            }
        }
    }
    found.dedup();
    Ok(found)
}

fn unknown_channels(core: &Core, workflow: &Workflow) -> Vec<Diagnostic> {
    let of_triggers = workflow.triggers.iter().filter_map(|one| Some((None, "triggers", one.channel.as_ref()?.trim())));
    let of_nodes = workflow.nodes.iter().filter_map(|node| match &node.action {
        Action::Send(message) => Some((Some(node.id.clone()), "channel", message.channel.trim())),
        _ => None,
    });
    let named = of_triggers.chain(of_nodes);
    let unknown = named.filter(|(_, _, name)| !name.is_empty() && core.store.channel_named(name).is_err());
    Vec::from_iter(unknown.map(|(node, field, name)| {
        let problem = WorkflowProblem::UnknownChannel { name: name.to_owned() };
        Diagnostic { severity: Severity::Warning, node, field: Some(field.to_owned()), problem }
    }))
}

/// What it calls was part of what the person read, and so is trusted with it.
fn trust(core: &mut Core, id: WorkflowId, revision: u64) -> Result<(), Problem> {
    let called = callees(core, &core.store.workflow(id, None)?.workflow)?;
    let called = called.iter().map(|(_, saved)| (saved.summary.id, saved.summary.revision));
    let reviewed: Vec<_> = called.chain([(id, revision)]).collect();
    core.store.trust_workflows(&reviewed)?;
    reviewed.into_iter().try_for_each(|(id, _)| announce(core, id))
}

fn rename(core: &mut Core, id: WorkflowId, name: &str) -> Result<SavedWorkflow, Problem> {
    let (name, old) = (checks::name(name)?, core.store.workflow(id, None)?.summary.name);
    let is_agent = !core.store.is_shadowed(&old.as_str().into())? && !core.store.is_shadowed(&name.into())?;
    for change in core.store.rename_workflow(id, name, is_agent)? {
        peers::announce(core, change)?;
    }
    keys::announce(core)?;
    core.store.workflow(id, None)
}

/// Keeps somebody else's workflow.
pub(super) fn adopt(
    core: &mut Core,
    workflow: Workflow,
    remote: Option<(String, String)>,
) -> Result<SavedWorkflow, Problem> {
    save(core, WorkflowId::generate(), plenum_workflow::import(workflow), Edit::Foreign { remote })
}

/// A name that will not do is mended, since an autosave must not fail over one that is half typed.
fn save(core: &mut Core, id: WorkflowId, mut workflow: Workflow, edit: Edit) -> Result<SavedWorkflow, Problem> {
    plenum_workflow::check_size(&workflow)?;
    checks::text_size(serde_json::to_vec(&workflow).map_err(Problem::bad_request)?.len())?;
    let name = checks::name(&workflow.name).map_or_else(|_| checks::title_of(&workflow.name), str::to_owned);
    workflow.name = if name.is_empty() { UNNAMED.into() } else { name };
    let before = core.store.workflow_summary(id)?;
    let saved = core.store.save_workflow(id, workflow, edit)?;
    if before.is_some_and(|before| before.name != saved.summary.name) {
        keys::announce(core)?;
    }
    announce(core, id).map(|()| saved)
}

/// Tells clients how it stands, whichever process changed it.
pub fn announce(core: &mut Core, id: WorkflowId) -> Result<(), Problem> {
    let summary = core.store.workflow_summary(id)?;
    core.clients.emit(summary.map_or(WorkflowEvent::Removed { id }, WorkflowEvent::Saved));
    triggers::look_again(core);
    crate::mesh::outdate(core);
    Ok(())
}
