//! Which agents a key may ask.

use std::collections::HashSet;

use plenum_protocol::{
    AgentName, CallProblem, GatewayKey, KeyLimits, Kind, Problem, SavedWorkflow, WorkflowId,
    workflow::{Action, Workflow},
};

use crate::{
    connections,
    core::Core,
    models,
    namespace::{self, Composite},
    workflows::library,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Offered {
    pub name: AgentName,
    /// `model`, `agent`, `pool`, `council`, `assistant` or `workflow`.
    pub kind: &'static str,
    /// A workflow's own, or else empty.
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// A model or a remote agent.
    Server,
    /// It asks others, none of which uses tools.
    Composite,
    UsesTools,
}

/// `agent` is the whole name. Whom it asks in turn is the owner's choice, so the key's lists apply to it alone.
pub fn check(key: &GatewayKey, agent: &AgentName, nature: Nature, is_workflow: bool) -> Result<(), CallProblem> {
    // A workflow may have a reserved name, and be run by its id. And `team` is no server of the workflow `team/deploy`.
    let lacks = |list: &[AgentName]| KeyLimits::reserves(agent.connection()) || is_workflow && !list.contains(agent);
    if !key.limits.allows(agent) || !key.limits.agents.is_empty() && lacks(&key.limits.agents) {
        Err(CallProblem::CallOffLimits { agent: agent.clone() })
    } else if nature == Nature::UsesTools && (lacks(&key.limits.grants) || !key.limits.grants_tools(agent)) {
        Err(CallProblem::CallNeedsGrant { agent: agent.clone() })
    } else {
        Ok(())
    }
}

/// It follows every agent that `agent` may ask.
pub fn nature(core: &Core, agent: &AgentName) -> Result<Nature, Problem> {
    let (mut open, mut seen) = (vec![agent.clone()], HashSet::new());
    let mut nature = Nature::Server;
    while let Some(agent) = open.pop() {
        if !seen.insert(agent.clone()) {
            continue;
        }
        let asked = match namespace::composite(core, &agent)? {
            Some(Composite::Pool(pool)) => Some(pool.member_names()),
            Some(Composite::Assistant(_)) => None,
            Some(Composite::Council(council)) => {
                // A seat with a project makes an assistant of a plain model.
                let is_plain = council.seats.iter().all(|(_, settings)| settings.assignment.project.is_none());
                let seated = council.seats.iter().map(|(member, _)| member);
                is_plain.then(|| seated.chain(council.method.agents()).cloned().collect())
            }
            Some(Composite::Workflow(SavedWorkflow { workflow, .. })) => {
                let called = library::trusted_library(core, None, &workflow).ok();
                called.and_then(|called| asked_by(called.values().chain([&*workflow])))
            }
            None => match connections::find_model(core, &agent) {
                Ok((stored, _)) if stored.connection.kind == Kind::Acp => None,
                _ => continue,
            },
        };
        let Some(asked): Option<Vec<AgentName>> = asked else { return Ok(Nature::UsesTools) };
        open.extend(asked);
        nature = Nature::Composite;
    }
    Ok(nature)
}

pub fn nature_of_workflow(core: &Core, id: WorkflowId, workflow: &Workflow) -> Result<Nature, Problem> {
    let called = library::trusted_library(core, Some(id), workflow)?;
    let Some(asked) = asked_by(called.values().chain([workflow])) else { return Ok(Nature::UsesTools) };
    for agent in &asked {
        if nature(core, agent)? == Nature::UsesTools {
            return Ok(Nature::UsesTools);
        }
    }
    Ok(Nature::Composite)
}

/// `None` if a step does more than ask agents, or if a template chooses whom to ask.
fn asked_by<'a>(workflows: impl Iterator<Item = &'a Workflow>) -> Option<Vec<AgentName>> {
    let mut asked = Vec::new();
    for node in workflows.flat_map(|workflow| &workflow.nodes) {
        match &node.action {
            Action::Agent(task) if task.intent.is_empty() && task.task.is_empty() => asked.push(task.agent.as_str()),
            Action::Compare(compare) => {
                asked.extend(compare.agents.iter().chain(compare.method.agents()).map(AgentName::as_str));
            }
            Action::Agent(_)
            | Action::Http(_)
            | Action::Command(_)
            | Action::Send(_)
            | Action::Step(_)
            | Action::Unreadable(_) => {
                return None;
            }
            Action::Start(_)
            | Action::Condition(_)
            | Action::Ask(_)
            | Action::Set(_)
            | Action::ForEach(_)
            | Action::Delay(_)
            | Action::Workflow(_)
            | Action::End(_) => {}
        }
    }
    let both_spellings = |name: &&str| [AgentName::from(*name), name.trim().into()];
    asked.iter().all(|name| !name.contains('{')).then(|| asked.iter().flat_map(both_spellings).collect())
}

pub fn offered(core: &Core, key: &GatewayKey) -> Result<Vec<Offered>, Problem> {
    let offer = |kind, name: AgentName| Offered { name, kind, description: String::new() };
    let mut composites = namespace::name_holders(core)?;
    for id in core.store.workflow_ids()? {
        let saved = core.store.workflow(id, None)?;
        if saved.summary.is_trusted && !core.store.is_shadowed(&saved.summary.name.as_str().into())? {
            composites.push(Composite::Workflow(saved));
        }
    }
    let mut all = Vec::from_iter(composites.into_iter().map(|composite| {
        let name = composite.name().into();
        match composite {
            Composite::Assistant(_) => offer("assistant", name),
            Composite::Council(_) => offer("council", name),
            Composite::Pool(_) => offer("pool", name),
            Composite::Workflow(saved) => Offered { name, kind: "workflow", description: saved.workflow.description },
        }
    }));
    for connection in core.store.connections()?.into_iter().chain(models::connection(core)).map(|one| one.connection) {
        all.extend(connection.kind.is_agent().then(|| offer("agent", connection.name.as_str().into())));
        // Gateways that are connected to each other would list each other's lists, which would grow at every check.
        let is_own = connection.kind != Kind::Plenum;
        let models = connection.models.iter().filter(|model| is_own && connection.offers_for_chat(model));
        all.extend(models.map(|model| offer("model", AgentName::new(&connection.name, &model.name))));
    }
    let mut allowed = Vec::new();
    for offered in all {
        let nature = if offered.kind == "model" { Nature::Server } else { nature(core, &offered.name)? };
        allowed.extend(check(key, &offered.name, nature, offered.kind == "workflow").is_ok().then_some(offered));
    }
    allowed.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(allowed)
}
