//! The one namespace that all agents share: who holds a name, and the agent behind it.

use std::sync::Arc;

use futures::{
    FutureExt, TryFutureExt,
    future::{self, BoxFuture},
};
use plenum_agents::Service;
use plenum_protocol::{Agent, AgentName, AgentProblem, Kind, LOCAL, Problem, Resolver};

use crate::{
    assistants, connections,
    core::{Core, Handle},
    councils, mesh, models, pools, workflows,
};

/// Whether a workflow of this name is out of reach, since every other kind of agent goes first.
pub fn is_shadowed(core: &Core, agent: &AgentName) -> Result<bool, Problem> {
    let host = agent.connection();
    Ok(host == LOCAL
        || pools::find(core, agent)?.is_some()
        || assistants::find(core, agent)?.is_some()
        || core.store.connection_named(host).is_ok()
        || councils::find(core, agent)?.is_some())
}

pub fn is_taken(core: &Core, name: &str) -> Result<bool, Problem> {
    Ok(name.eq_ignore_ascii_case(LOCAL)
        || is_shadowed(core, &name.into())?
        || core.store.workflow_named(name)?.is_some())
}

impl Resolver for Handle {
    fn resolve<'a>(&'a self, name: &'a AgentName) -> BoxFuture<'a, Result<Arc<dyn Agent>, Problem>> {
        let (name, observed) = (name.clone(), name.clone());
        let find = move |core: &mut Core| -> Result<_, Problem> {
            if let Some(assistant) = assistants::find(core, &name)? {
                let agent = assistants::AssistantAgent { handle: core.handle.clone(), assistant };
                return Ok(future::ok(Arc::new(agent) as Arc<dyn Agent>).boxed());
            }
            if let Some(council) = councils::find(core, &name)? {
                let agent: Arc<dyn Agent> = Arc::new(councils::CouncilAgent { handle: core.handle.clone(), council });
                return Ok(future::ok(agent).boxed());
            }
            if let Some(saved) = workflows::agent::find(core, &name)? {
                let agent = workflows::agent::WorkflowAgent { handle: core.handle.clone(), saved };
                return Ok(future::ok(Arc::new(agent) as Arc<dyn Agent>).boxed());
            }
            let (stored, model) = connections::find_model(core, &name)?;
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
        };
        let find_and_observe = move |core: &mut Core| {
            // The mesh sees the call to the member that answers.
            if let Some(pool) = pools::find(core, &observed)? {
                let agent = pools::PoolAgent { handle: core.handle.clone(), name: pool.name };
                return Ok(future::ok(Arc::new(agent) as Arc<dyn Agent>).boxed());
            }
            let (agent, observer) = (find(core)?, mesh::Observer::new(core, &observed)?);
            Ok(agent.map_ok(|agent| observer.observe(agent)).boxed())
        };
        self.call(find_and_observe).try_flatten().boxed()
    }
}
