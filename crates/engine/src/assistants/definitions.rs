//! Saving, finding and removing assistants.

use std::path::Path;

use plenum_protocol::{AgentName, Assistant, AssistantProblem, Budget, Problem};
use plenum_store::Section;

use crate::{checks, connections, core::Core, keys, namespace, peers, pools};

pub fn all(core: &Core) -> Result<Vec<Assistant>, Problem> {
    core.store.values(Section::Assistants)
}

pub fn find(core: &Core, agent: &AgentName) -> Result<Option<Assistant>, Problem> {
    if agent.model().is_some() {
        return Ok(None);
    }
    Ok(all(core)?.into_iter().find(|assistant| assistant.name == agent.as_str()))
}

fn named(core: &Core, name: &str) -> Result<Assistant, Problem> {
    Ok(find(core, &name.into())?.ok_or_else(|| AssistantProblem::NoSuchAssistant { name: name.into() })?)
}

pub fn save(core: &mut Core, mut assistant: Assistant, replaces: Option<String>) -> Result<(), Problem> {
    assistant.name = checks::agent_name(&assistant.name)?.to_owned();
    let before = replaces.as_deref().map(|name| named(core, name)).transpose()?;
    if namespace::is_taken(core, &assistant.name)? && replaces.as_ref() != Some(&assistant.name) {
        return Err(Problem::NameTaken { name: assistant.name });
    }
    checks::text_size(assistant.instructions.len())?;
    let Budget { rounds, seconds, dollars } = assistant.budget;
    if rounds == 0 || seconds == 0 || dollars.is_some_and(|dollars| !dollars.is_finite() || dollars <= 0.0) {
        return Err(AssistantProblem::BadBudget.into());
    }
    for model in [&assistant.model].into_iter().chain(&assistant.fast_model) {
        check_model(core, model)?;
    }
    // A project that has gone since is no reason to refuse other edits.
    if let Some(path) = assistant.project.as_ref().filter(|_| before.is_none_or(|old| old.project != assistant.project))
    {
        super::open_project(Path::new(path))?;
    }
    core.store
        .save_assistant(&assistant, replaces.as_deref())?
        .into_iter()
        .try_for_each(|change| peers::announce(core, change))
}

/// It is a model or a pool of them, and no agent that does its own work.
fn check_model(core: &Core, model: &AgentName) -> Result<(), Problem> {
    let is_model = pools::find(core, model)?.is_some()
        || !namespace::is_composite(core, model)? && !connections::find_model(core, model)?.1.is_empty();
    if is_model { Ok(()) } else { Err(AssistantProblem::TakesNoTools { agent: model.clone() }.into()) }
}

pub fn remove(core: &mut Core, name: &str) -> Result<(), Problem> {
    let assistant = named(core, name)?;
    keys::remove_agent(core, Section::Assistants, &assistant.name)
}
