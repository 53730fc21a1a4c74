//! The one way in which a gateway's protocols ask an agent for a key.
//!
//! - A call runs on its caller's tokio runtime, and advances only while it is polled. Dropping it cancels it.
//! - Once a plain model has been asked, later calls to it neither read the store nor wait for its thread.
//! - Every call is journaled, refused ones too, in batches and after it has ended.

mod books;
mod grants;
mod hosted;
mod journal;
mod reply;
mod workflows;

use std::{collections::HashMap, sync::Arc};

use futures::stream::BoxStream;
use parking_lot::Mutex;
use plenum_protocol::{
    Agent, AgentEvent, AgentName, AgentSettings, Answer, AssistantProblem, Call, CallContext, CallProblem, GatewayKey,
    Message, Problem, Resolver, RunId, ToolSpec, Turn,
};

use self::{books::Books, grants::Nature, reply::Tab};
pub use self::{
    books::recount,
    grants::Offered,
    journal::{end, serve, tick},
    reply::AnswerStream,
};
use crate::{
    checks,
    core::{Core, Handle},
    namespace::{self, Composite},
    prices::{self, Tariff},
    runs,
};

const MAX_GATEWAYS: usize = 8;
const MAX_VIA_BYTES: usize = 1024;
/// A client may name any number of models that a server does not list.
const MAX_KNOWN_AGENTS: usize = 1024;

/// What a client asks.
#[derive(Clone, Debug)]
pub struct Ask {
    /// For the journal, such as `openai`.
    pub protocol: &'static str,
    pub agent: AgentName,
    /// Oldest first. An agent that takes no history or no system prompt gets them as text.
    pub turns: Vec<Turn>,
    /// A folder, a project, a level and a skill are dropped, since they are not a client's to choose.
    pub settings: AgentSettings,
    /// The client's own, which it runs itself.
    pub tools: Vec<ToolSpec>,
    /// From an earlier answer to the same key. It can resume a workflow's run, so it never comes from the client.
    pub session: Option<String>,
    /// The request's [`crate::VIA_HEADER`].
    pub via: Option<String>,
}

impl Ask {
    pub fn new(protocol: &'static str, agent: AgentName, turns: Vec<Turn>) -> Self {
        Self { protocol, agent, turns, settings: AgentSettings::default(), tools: Vec::new(), session: None, via: None }
    }
}

#[derive(Default)]
pub struct State {
    /// `None` until a gateway wants it.
    shared: Option<Arc<Shared>>,
    pruning: journal::Pruning,
}

/// What the store thread shares with the threads that calls run on.
struct Shared {
    handle: Handle,
    /// What this gateway goes by in a chain of them.
    id: String,
    known: Mutex<Known>,
    books: Mutex<Books>,
}

/// Plain models, by the name that they were asked for.
#[derive(Default)]
struct Known {
    agents: HashMap<AgentName, Found>,
    /// Rises when they are forgotten, so that one found before a change is not kept after it.
    edition: u64,
}

#[derive(Clone)]
struct Found {
    name: AgentName,
    tariff: Tariff,
    nature: Nature,
    /// See [`hosted`]. A workflow has a run of its own already.
    is_hosted: bool,
    agent: Arc<dyn Agent>,
}

/// Cheap to clone. It comes from [`crate::Engine::calls`].
#[derive(Clone)]
pub struct Calls(Arc<Shared>);

impl Calls {
    pub(crate) fn new(handle: Handle) -> Self {
        let (id, known, books) = (RunId::generate().to_string(), Mutex::default(), Mutex::default());
        let shared = Arc::new(Shared { handle, id, known, books });
        let own = shared.clone();
        shared.handle.post(move |core| {
            core.calls.shared = Some(own);
            journal::prune_soon(core);
        });
        Self(shared)
    }

    /// An error means that nobody was asked.
    pub async fn ask(&self, key: &GatewayKey, ask: Ask) -> Result<AnswerStream, Problem> {
        let mut tab = Tab::open(self.0.clone(), key, ask.protocol, ask.agent.clone(), ask.turns.last());
        match self.prepare(key, ask).await {
            Ok((found, events)) => {
                tab.charge_for(found.name, found.tariff, found.is_hosted);
                Ok(AnswerStream::new(tab, events))
            }
            Err(problem) => {
                tab.refuse(problem.clone());
                Err(problem)
            }
        }
    }

    /// Journals `events` as the answer to `ask`, for a peer that is no agent here. Check the key's limits first.
    pub fn relay(
        &self,
        key: &GatewayKey,
        ask: Ask,
        events: futures::stream::BoxStream<'static, plenum_protocol::AgentEvent>,
    ) -> Result<AnswerStream, Problem> {
        let events = plenum_agents::via::passing_through(self.onward(ask.via.as_deref())?, events);
        let mut tab = Tab::open(self.0.clone(), key, ask.protocol, ask.agent.clone(), ask.turns.last());
        tab.charge_for(ask.agent, Tariff::Unknown, false);
        Ok(AnswerStream::new(tab, events))
    }

    /// For work that is started by a command instead: whether the key may have `agent` asked now.
    pub async fn permit(&self, key: &GatewayKey, agent: &AgentName) -> Result<(), Problem> {
        self.admit(key, agent).await.map(drop)
    }

    /// Journals an answer that a command brought about, once it has ended, and counts its cost against the key.
    pub fn record(&self, key: &GatewayKey, protocol: &'static str, question: Option<&Turn>, message: &Message) {
        if let Some(answer @ Answer { agent, .. }) = message.answer() {
            Tab::open(self.0.clone(), key, protocol, agent.clone(), question).adopt(answer, &message.text());
        }
    }

    /// Every agent that the key may ask, by name.
    pub async fn agents(&self, key: &GatewayKey) -> Result<Vec<Offered>, Problem> {
        let key = key.clone();
        self.0.handle.call(move |core| grants::offered(core, &key)).await
    }

    /// The [`crate::VIA_HEADER`] to send on, given the one that came in. It refuses a chain that has been here.
    pub fn onward(&self, via: Option<&str>) -> Result<Arc<str>, Problem> {
        let own = &self.0.id;
        let Some(via) = via.map(str::trim).filter(|via| !via.is_empty()) else { return Ok(own.as_str().into()) };
        if via.len() > MAX_VIA_BYTES || via.split(',').count() >= MAX_GATEWAYS || via.contains(own) {
            return Err(CallProblem::CallGoesRound { limit: MAX_GATEWAYS }.into());
        }
        Ok(format!("{via},{own}").into())
    }

    async fn prepare(&self, key: &GatewayKey, ask: Ask) -> Result<(Found, BoxStream<'static, AgentEvent>), Problem> {
        let Ask { agent, turns, settings, tools, session, via, .. } = ask;
        let via = self.onward(via.as_deref())?;
        if turns.is_empty() {
            return Err(Problem::EmptyPrompt);
        }
        let settings = AgentSettings { folder: None, skill: None, assignment: Default::default(), ..settings };
        checks::text_size(settings.system_prompt.len())?;
        let found = self.admit(key, &agent).await?;
        let abilities = found.agent.abilities();
        if !tools.is_empty() && !abilities.tools {
            return Err(AssistantProblem::TakesNoTools { agent }.into());
        }
        if !abilities.images && turns.iter().flat_map(|turn| &turn.parts).any(|part| part.loaded_image().is_some()) {
            return Err(Problem::bad_request(format!("{agent} takes no images")));
        }
        let mut context = CallContext::root(RunId::generate(), found.name.clone());
        context.via = Some(via);
        let mut call = Call { context, turns, settings, session, tools };
        runs::fit(&mut call, abilities);
        let events = match found.is_hosted {
            true => Box::pin(hosted::answer(&self.0.handle, found.name.clone(), found.agent.clone(), call)).await?,
            false => found.agent.answer(call),
        };
        Ok((found, events))
    }

    async fn admit(&self, key: &GatewayKey, agent: &AgentName) -> Result<Found, Problem> {
        let known = self.0.known.lock().agents.get(agent).cloned();
        let found = match known {
            Some(found) => grants::check(key, &found.name, found.nature, false).map(|()| found)?,
            None => self.find(key, agent).await?,
        };
        self.afford(key, found.tariff.is_paid(), found.nature).await?;
        Ok(found)
    }

    async fn afford(&self, key: &GatewayKey, is_paid: bool, nature: Nature) -> Result<(), Problem> {
        if !self.0.books.lock().are_of_today() {
            self.0.handle.call(recount).await?;
        }
        self.0.books.lock().admit(key, is_paid, nature)
    }

    async fn find(&self, key: &GatewayKey, agent: &AgentName) -> Result<Found, Problem> {
        let (shared, asked, key) = (self.0.clone(), agent.clone(), key.clone());
        let look_up = move |core: &mut Core| {
            let (name, tariff) = runs::price(core, &prices::table(&core.store)?, &asked);
            let nature = grants::nature(core, &name)?;
            let is_workflow = matches!(namespace::composite(core, &name)?, Some(Composite::Workflow(_)));
            grants::check(&key, &name, nature, is_workflow)?;
            let is_hosted = nature == Nature::UsesTools && !is_workflow;
            Ok((name, tariff, nature, is_hosted, shared.known.lock().edition))
        };
        let (name, tariff, nature, is_hosted, edition) = self.0.handle.call(look_up).await?;
        let found = Found { agent: self.0.handle.resolve(&name).await?, name, tariff, nature, is_hosted };
        let mut known = self.0.known.lock();
        if nature == Nature::Server && known.edition == edition {
            if known.agents.len() >= MAX_KNOWN_AGENTS {
                known.agents.clear();
            }
            known.agents.insert(agent.clone(), found.clone());
        }
        Ok(found)
    }
}

/// A name may stand for something else now, or have another price.
pub fn forget_agents(core: &Core) {
    if let Some(shared) = &core.calls.shared {
        let mut known = shared.known.lock();
        known.agents.clear();
        known.edition += 1;
    }
}
