//! An assistant as an agent: what is gathered before its loop starts.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::stream::BoxStream;
use plenum_assistant::{Brief, Peer, fingerprint, model_for, rate, request_in};
use plenum_platform::folder::Folder;
use plenum_protocol::{
    Abilities, Agent, AgentEvent, AgentName, AgentSettings, Assistant, AssistantProblem, Call, CallContext,
    Confinement, Kind, Level, Model, Problem, Resolver, Rule, ToolPlace, Toolset,
};

use super::{find, host::EngineHost, knowledge, notes, toolbox};
use crate::{
    connections,
    core::{Core, Handle},
    namespace::{self, Composite},
    network::blocking,
    runs::{self, Delegate},
    undo::copies,
};

pub struct AssistantAgent {
    pub handle: Handle,
    pub assistant: Assistant,
}

impl Agent for AssistantAgent {
    fn abilities(&self) -> Abilities {
        // It calls its own tools, and no caller's.
        Abilities { system_prompt: true, images: true, tools: false, history: true }
    }

    fn answer(&self, call: Call) -> BoxStream<'static, AgentEvent> {
        let (assistant, payer) = (self.assistant.clone(), Some(self.assistant.agent()));
        Delegate::stream(self.handle.clone(), call.context.clone(), payer, |delegate| assist(delegate, assistant, call))
    }
}

/// Whether the loop answers for `agent` with these settings, and so wants every turn with its tool calls.
pub fn is_looping(core: &Core, agent: &AgentName, settings: &AgentSettings) -> Result<bool, Problem> {
    Ok(find(core, agent)?.is_some() || settings.assignment.project.is_some() && !passes_project_on(core, agent)?)
}

fn passes_project_on(core: &Core, agent: &AgentName) -> Result<bool, Problem> {
    Ok(match namespace::composite(core, agent)? {
        Some(Composite::Assistant(_) | Composite::Council(_)) => true,
        Some(Composite::Pool(_) | Composite::Workflow(_)) => false,
        None => connections::find_model(core, agent).is_ok_and(|(stored, _)| stored.connection.kind == Kind::Acp),
    })
}

/// The agent of that name. A plain model that is given a project becomes an assistant with every tool.
pub async fn resolve(handle: &Handle, name: &AgentName, settings: &AgentSettings) -> Result<Arc<dyn Agent>, Problem> {
    let asked = name.clone();
    if settings.assignment.project.is_none() || handle.call(move |core| passes_project_on(core, &asked)).await? {
        return handle.resolve(name).await;
    }
    let assistant =
        Assistant { name: name.to_string(), model: name.clone(), level: Some(Level::Act), ..Default::default() };
    Ok(Arc::new(AssistantAgent { handle: handle.clone(), assistant }))
}

/// Its canonical path.
pub fn open_project(path: &Path) -> Result<PathBuf, Problem> {
    let unusable = |error: std::io::Error| AssistantProblem::ProjectUnusable {
        path: path.display().to_string(),
        detail: error.to_string(),
    };
    Ok(Folder::open(path).map_err(unusable)?.path().to_owned())
}

async fn assist(delegate: Delegate, mut assistant: Assistant, call: Call) -> Result<(), Problem> {
    let (Call { context, turns, mut settings, .. }, handle) = (call, delegate.handle.clone());
    let assignment = settings.assignment.clone();
    let project = assignment.project.or(assistant.project.take());
    assistant.tools.retain(|tools| project.is_some() || !tools.needs_project());
    if assignment.is_read_only {
        assistant.tools.retain(|tools| !matches!(tools, Toolset::Write | Toolset::Mcp | Toolset::Delegate));
        assistant.permissions.insert(plenum_protocol::NeedKind::Write, Rule::Deny);
    }
    assistant.budget.rounds = assignment.max_rounds.unwrap_or(assistant.budget.rounds);
    let level = assignment.level.or(assistant.level).unwrap_or_else(|| rate(&turns, project.is_some()));
    let level = if assistant.tools.is_empty() { Level::Answer } else { level };
    let model = model_for(&assistant, level).clone();
    if level != Level::Answer && !handle.resolve(&model).await?.abilities().tools {
        return Err(AssistantProblem::TakesNoTools { agent: model }.into());
    }

    let place = place_for(&handle, &assistant, context, project).await?;
    let (asked, own_place, own_settings) = (model.clone(), place.clone(), settings.clone());
    let (question, may_delegate) = (fingerprint("", &turns), assistant.has(Toolset::Delegate));
    let look_up = move |core: &mut Core| {
        let peers = if may_delegate { peers_of(core, &own_place.context)? } else { Vec::new() };
        Ok((runs::model_of(core, &asked)?, peers, notes::open(core, &own_place, &own_settings, &question)?))
    };
    let (Model { context_tokens, takes_images, .. }, peers, recalled) = handle.call(look_up).await?;
    let known = knowledge::gather(&handle, &assistant, &place.project, request_in(&turns)).await?;
    known.notices.into_iter().for_each(|notice| delegate.tell(AgentEvent::Notice(notice)));
    let mut tools = Vec::new();
    if level != Level::Answer {
        tools = toolbox::gather(&handle, &assistant, &place).await?;
        tools.extend(known.tool);
    }
    let instructions = [assistant.instructions.clone(), settings.system_prompt].into_iter().chain(known.instructions);
    settings.system_prompt = Vec::from_iter(instructions.filter(|text| !text.trim().is_empty())).join("\n\n");

    let host = EngineHost {
        delegate,
        model: model.clone(),
        takes_images: takes_images != Some(false),
        // Another assistant would otherwise do, unasked, what this one is denied.
        grants_all: assignment.grants_all && assistant.permissions.values().all(|rule| *rule != Rule::Deny),
        place: place.clone(),
        notebook: recalled.notebook,
    };
    let (window_tokens, notes, summaries) =
        (settings.context_tokens.or(context_tokens), recalled.notes, recalled.summaries);
    let brief =
        Brief { assistant, level, model, window_tokens, settings, turns, place, tools, peers, notes, summaries };
    plenum_assistant::work(&host, brief).await
}

/// What commands in the sandbox may not see.
pub fn confinement(core: &Core) -> Result<Confinement, Problem> {
    let hidden_variables = connections::key_variables(core)?;
    Ok(Confinement { hidden_folders: vec![core.store.folder().to_owned()], hidden_variables })
}

async fn place_for(
    handle: &Handle,
    assistant: &Assistant,
    context: CallContext,
    project: Option<String>,
) -> Result<ToolPlace, Problem> {
    let confinement = Arc::new(handle.call(|core| confinement(core)).await?);
    let Some(project) = project else {
        return Ok(ToolPlace { context, folder: std::env::temp_dir(), project: PathBuf::new(), confinement });
    };
    let project = blocking(move || open_project(Path::new(&project))).await?;
    // A task's agents, and those that they ask, work in its worktree with the repository's memories and grants.
    let run = context.run;
    let worktree = handle.call(move |core| crate::tasks::worktree_of_run(core, run)).await?;
    if let Some(own) = worktree.filter(|own| [&own.folder, &own.project].contains(&&project)) {
        return Ok(ToolPlace { context, folder: own.folder, project: own.project, confinement });
    }
    let folder = copies::folder_for(handle, assistant, &context, &project).await?;
    Ok(ToolPlace { context, folder, project, confinement })
}

/// Every agent that this call has not come through, those with names of their own first.
fn peers_of(core: &Core, context: &CallContext) -> Result<Vec<Peer>, Problem> {
    let peer = |holder: Composite| Peer {
        name: holder.name().into(),
        is_assistant: matches!(holder, Composite::Assistant(_)),
    };
    let (holders, mut others) = (namespace::name_holders(core)?.into_iter().map(peer), Vec::<AgentName>::new());
    let mut stored = core.store.connections()?;
    stored.extend(crate::models::connection(core));
    stored.sort_by_key(|stored| !stored.connection.kind.is_agent());
    for connection in stored.iter().map(|stored| &stored.connection) {
        others.extend(connection.kind.is_agent().then(|| connection.name.as_str().into()));
        let models = connection.models.iter().filter(|model| connection.offers_for_chat(model));
        others.extend(models.map(|model| AgentName::new(&connection.name, &model.name)));
    }
    let peers = holders.chain(others.into_iter().map(|name| Peer { name, is_assistant: false }));
    Ok(peers.filter(|peer| !context.chain().contains(&peer.name)).collect())
}
