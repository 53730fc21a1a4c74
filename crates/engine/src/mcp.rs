//! MCP servers: which may run, and those that this process has started.

mod keeper;
mod project;
mod saved;

use std::{collections::HashMap, path::Path, sync::Arc, time::Duration};

use futures::future::join_all;
use plenum_mcp::{Definition, Server};
use plenum_protocol::{
    Inbox, KeyLimits, McpCommand, McpEvent, McpProblem, Problem, ServerKey, ServerState, Tool, ToolServer, ToolServers,
};
use plenum_store::SecretsPlace;

use crate::{
    core::{Core, Handle, Response, later, now},
    gate::unconfined,
};

/// How long an answer waits for a server, which goes on starting for the next.
const GATHER_LIMIT: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct State(HashMap<ServerKey, (Entry, Arc<Server>)>);

/// A server as the store or a project's file has it.
#[derive(Clone, PartialEq)]
struct Entry {
    key: ServerKey,
    definition: Definition,
    place: Option<SecretsPlace>,
    is_trusted: bool,
}

impl Entry {
    fn check(&self) -> Result<(), McpProblem> {
        let server = self.key.name.clone();
        match &self.key.project {
            _ if self.definition.disabled => Err(McpProblem::McpDisabled { server }),
            Some(path) if !self.is_trusted => Err(McpProblem::McpUntrusted { server, path: path.clone() }),
            _ => Ok(()),
        }
    }

    fn check_grant(&self, core: &Core) -> Result<(), Problem> {
        let is_program = !self.definition.command.is_empty();
        if is_program { unconfined::check(core, &[KeyLimits::MCP_GRANT, &self.key.name].concat()) } else { Ok(()) }
    }
}

pub fn serve(core: &mut Core, command: McpCommand) -> Result<Response, Problem> {
    let handle = core.handle.clone();
    match command {
        McpCommand::List { project } => later(list(handle, project)),
        McpCommand::Save { json, may_replace } => saved::save(core, &json, may_replace),
        McpCommand::Remove { name } => saved::remove(core, &name),
        McpCommand::Enable { name, is_enabled } => saved::enable(core, &name, is_enabled),
        McpCommand::Trust { project, stamps } => later(project::trust(handle, project, stamps)),
        McpCommand::Inspect(key) => later(async move { find(&handle, key).await?.offer().await }),
        McpCommand::Use { server, request, answer } => {
            later(async move { find(&handle, server).await?.try_out(request, answer).await })
        }
        McpCommand::Log(key) => now(started(core, &key).map(|server| server.log()).unwrap_or_default()),
        McpCommand::Stop(key) => later(stop(started(core, &key))),
        McpCommand::SignIn(key) => later(async move {
            let server = find(&handle, key.clone()).await?;
            let show = |url| handle.post(|core| core.clients.emit(McpEvent::SignInAt { server: key, url }));
            server.sign_in(show).await
        }),
        McpCommand::SignOut(key) => {
            let server = started(core, &key);
            later(async move {
                stop(server).await?;
                keeper::keep_sign_in(handle, &key, None).await
            })
        }
    }
}

/// The tools of the servers that are `wanted`, or else of all that may run. Of two with one name, the user's is taken.
pub async fn tools(handle: &Handle, wanted: &[String], project: &Path) -> Result<Vec<Arc<dyn Tool>>, Problem> {
    let project = project.to_str().filter(|path| !path.is_empty()).map(str::to_owned);
    let (mut entries, _) = entries(handle, project).await?;
    let mut names = std::collections::HashSet::new();
    entries.retain(|Entry { key, .. }| wanted.is_empty() || wanted.contains(&key.name));
    entries.retain(|entry| entry.check().is_ok() && names.insert(entry.key.name.clone()));
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let admit = |core: &mut Core, entry: Entry| (entry.check_grant(core), keep(core, entry));
    let servers =
        handle.call(move |core| Ok(Vec::from_iter(entries.into_iter().map(|entry| admit(core, entry))))).await?;
    let offer = |(granted, server): (Result<(), Problem>, Arc<Server>)| async move {
        if let Err(refusal) = granted {
            return (server, Err(refusal));
        }
        let (starting, name) = (server.clone(), server.key.name.clone());
        let offer = tokio::time::timeout(GATHER_LIMIT, tokio::spawn(async move { starting.offer().await })).await;
        let late = McpProblem::McpSilent { server: name, seconds: GATHER_LIMIT.as_secs() };
        (server, offer.ok().and_then(Result::ok).unwrap_or(Err(late.into())))
    };
    let inbox: Arc<dyn Inbox> = Arc::new(handle.clone());
    Ok(plenum_mcp::tools(join_all(servers.into_iter().map(offer)).await, &inbox))
}

/// Those of the servers in `json` that would not run just as one of the same name does now.
pub fn unsaved(core: &Core, json: &plenum_protocol::Secret) -> Result<Vec<Definition>, Problem> {
    crate::checks::text_size(json.expose().len())?;
    let (mut servers, saved) = (plenum_mcp::parse(json.expose())?, saved::entries(core)?);
    servers
        .retain(|(name, new)| !saved.iter().any(|old| old.key.name == *name && old.definition.stamp() == new.stamp()));
    Ok(servers.into_iter().map(|(_, definition)| definition).collect())
}

pub fn are_trusted(core: &Core, project: &str, stamps: &[String]) -> Result<bool, Problem> {
    let trusted = project::trusted_stamps(core, project)?;
    Ok(stamps.iter().all(|stamp| trusted.contains(stamp)))
}

/// Ends the servers that were changed, removed or distrusted, here or by another process.
pub fn review(core: &mut Core) -> Result<(), Problem> {
    for (entry, _) in core.mcp.0.values().cloned().collect::<Vec<_>>() {
        let stands = match &entry.key.project {
            Some(path) => project::trusted_stamps(core, path)?.contains(&entry.definition.stamp()),
            None => saved::entries(core)?.contains(&entry),
        };
        if !stands && let Some((_, server)) = core.mcp.0.remove(&entry.key) {
            server.retire();
        }
    }
    core.clients.emit(McpEvent::Changed);
    Ok(())
}

/// The user's and the project's, with what is wrong with the project's file.
async fn entries(handle: &Handle, project: Option<String>) -> Result<(Vec<Entry>, Option<Problem>), Problem> {
    let mut all = handle.call(|core| saved::entries(core)).await?;
    let Some(path) = project else { return Ok((all, None)) };
    let problem = project::entries(handle, path).await.map(|more| all.extend(more)).err();
    Ok((all, problem))
}

async fn list(handle: Handle, project: Option<String>) -> Result<ToolServers, Problem> {
    let (entries, problem) = entries(&handle, project).await?;
    let describe = |core: &Core, entry: Entry| {
        let state = match entry.check() {
            Err(McpProblem::McpDisabled { .. }) => ServerState::Disabled,
            Err(_) => ServerState::Untrusted,
            Ok(()) => started(core, &entry.key).map(|server| server.state()).unwrap_or_default(),
        };
        let Entry { key, definition, .. } = entry;
        let is_signed_in = keeper::sign_in_place(core, &key)?.is_some();
        let (target, stamp, definition) = (definition.target(), definition.stamp(), serde_json::json!(definition));
        Ok(ToolServer { key, target, definition, stamp, is_signed_in, state })
    };
    let servers = handle.call(move |core| entries.into_iter().map(|entry| describe(core, entry)).collect()).await?;
    Ok(ToolServers { servers, problem })
}

async fn find(handle: &Handle, key: ServerKey) -> Result<Arc<Server>, Problem> {
    let all = match key.project {
        Some(path) => project::entries(handle, path).await?,
        None => handle.call(|core| saved::entries(core)).await?,
    };
    let entry = all.into_iter().find(|entry| entry.key.name == key.name);
    let entry = entry.ok_or(McpProblem::McpUnknown { server: key.name })?;
    entry.check()?;
    handle.call(|core| entry.check_grant(core).map(|()| keep(core, entry))).await
}

fn keep(core: &mut Core, entry: Entry) -> Arc<Server> {
    match core.mcp.0.get(&entry.key) {
        Some((kept, server)) if *kept == entry => return server.clone(),
        Some((_, outdated)) => outdated.retire(),
        None => {}
    }
    let keeper = Arc::new(keeper::Vaulted::new(core, &entry));
    let server = Arc::new(Server::new(entry.key.clone(), entry.definition.clone(), keeper));
    core.mcp.0.insert(entry.key.clone(), (entry, server.clone()));
    server
}

fn started(core: &Core, key: &ServerKey) -> Option<Arc<Server>> {
    core.mcp.0.get(key).map(|(_, server)| server.clone())
}

async fn stop(server: Option<Arc<Server>>) -> Result<(), Problem> {
    if let Some(server) = server {
        server.stop().await;
    }
    Ok(())
}
