//! The one namespace that all agents share: who holds a name, and the agent behind it.

use std::sync::Arc;

use futures::{
    FutureExt, TryFutureExt,
    future::{self, BoxFuture},
};
use plenum_agents::Service;
use plenum_protocol::{
    Agent, AgentName, AgentProblem, Assistant, Council, Kind, LOCAL, Pool, Problem, Resolver, SavedWorkflow,
};

use crate::{
    assistants, connections,
    core::{Core, Handle},
    councils, mesh, models, pools, workflows,
};

/// An agent that answers through others, and so has no server, model or price of its own.
pub enum Composite {
    Assistant(Box<Assistant>),
    Council(Council),
    Pool(Pool),
    Workflow(SavedWorkflow),
}

impl Composite {
    pub fn name(&self) -> &str {
        match self {
            Self::Assistant(assistant) => &assistant.name,
            Self::Council(council) => &council.name,
            Self::Pool(pool) => &pool.name,
            Self::Workflow(saved) => &saved.summary.name,
        }
    }

    fn into_agent(self, handle: Handle) -> Arc<dyn Agent> {
        match self {
            Self::Assistant(assistant) => Arc::new(assistants::AssistantAgent { handle, assistant: *assistant }),
            Self::Council(council) => Arc::new(councils::CouncilAgent { handle, council }),
            Self::Pool(pool) => Arc::new(pools::PoolAgent { handle, name: pool.name }),
            Self::Workflow(saved) => Arc::new(workflows::agent::WorkflowAgent { handle, saved }),
        }
    }
}

/// All but the workflows, which may have any name, and so yield theirs to every other agent.
pub fn name_holders(core: &Core) -> Result<Vec<Composite>, Problem> {
    let mut all = Vec::from_iter(assistants::all(core)?.into_iter().map(Box::new).map(Composite::Assistant));
    all.extend(councils::all(core)?.into_iter().map(Composite::Council));
    all.extend(pools::all(core)?.into_iter().map(Composite::Pool));
    Ok(all)
}

fn holder_of(core: &Core, agent: &AgentName) -> Result<Option<Composite>, Problem> {
    if agent.model().is_some() {
        return Ok(None);
    }
    Ok(name_holders(core)?.into_iter().find(|holder| holder.name() == agent.as_str()))
}

pub fn composite(core: &Core, agent: &AgentName) -> Result<Option<Composite>, Problem> {
    match holder_of(core, agent)? {
        None if !core.store.is_shadowed(agent)? => {
            Ok(core.store.workflow_named(agent.as_str())?.map(Composite::Workflow))
        }
        holder => Ok(holder),
    }
}

pub fn is_composite(core: &Core, agent: &AgentName) -> Result<bool, Problem> {
    Ok(composite(core, agent)?.is_some())
}

pub fn is_taken(core: &Core, name: &str) -> Result<bool, Problem> {
    Ok(name.eq_ignore_ascii_case(LOCAL)
        || core.store.is_shadowed(&name.into())?
        || core.store.workflow_named(name)?.is_some())
}

type Pending = BoxFuture<'static, Result<Arc<dyn Agent>, Problem>>;

fn served(core: &mut Core, name: &AgentName) -> Result<Pending, Problem> {
    let (stored, model) = connections::find_model(core, name)?;
    if name.connection() == LOCAL {
        return Ok(future::ok(models::library(core).agent(&model).map_err(AgentProblem::from)?).boxed());
    }
    if stored.connection.kind == Kind::Acp {
        crate::gate::unconfined::check(core, &stored.connection.name)?;
    }
    let (handle, key_variables) =
        (core.handle.clone(), connections::key_variables_for(core, Some(stored.connection.kind))?);
    let agent = move |service: Service| match service {
        Service::Acp(program) => program.keeping_back(key_variables).agent(Arc::new(handle)),
        Service::A2a(agent) => crate::files::keeping_those_of(agent, handle),
        other => other.agent(&model, Arc::new(handle)),
    };
    Ok(connections::service(core, &stored).map_ok(agent).boxed())
}

impl Resolver for Handle {
    fn resolve<'a>(&'a self, name: &'a AgentName) -> BoxFuture<'a, Result<Arc<dyn Agent>, Problem>> {
        let name = name.clone();
        let find_and_observe = move |core: &mut Core| -> Result<Pending, Problem> {
            let agent = match composite(core, &name)? {
                // The mesh sees the call to the member that answers.
                Some(pool @ Composite::Pool(_)) => return Ok(future::ok(pool.into_agent(core.handle.clone())).boxed()),
                Some(other) => future::ok(other.into_agent(core.handle.clone())).boxed(),
                None => served(core, &name)?,
            };
            let observer = mesh::Observer::new(core, &name)?;
            Ok(agent.map_ok(|agent| observer.observe(agent)).boxed())
        };
        self.call(find_and_observe).try_flatten().boxed()
    }
}
