use std::sync::Arc;

use futures::{future::BoxFuture, stream::BoxStream};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{AgentName, AgentProblem, Channel, Notice, Part, Problem, RunId, Usage, Wait};

/// How deep agents may call other agents.
pub const MAX_CALL_DEPTH: usize = 8;

/// Anything that answers: a conversation in, a stream of events out.
pub trait Agent: Send + Sync {
    fn abilities(&self) -> Abilities;

    /// The last event is always [`AgentEvent::End`], [`AgentEvent::NeedsInput`] or [`AgentEvent::GaveUp`].
    /// Dropping the stream cancels the work.
    fn answer(&self, call: Call) -> BoxStream<'static, AgentEvent>;
}

/// The one namespace that all agents share.
pub trait Resolver: Send + Sync {
    fn resolve<'a>(&'a self, name: &'a AgentName) -> BoxFuture<'a, Result<Arc<dyn Agent>, Problem>>;
}

/// What an agent can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Abilities {
    pub system_prompt: bool,
    pub images: bool,
    pub tools: bool,
    /// False for an agent that keeps its own session and takes only the last message.
    pub history: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub context: CallContext,
    /// Oldest first, ending with the turn to answer.
    pub turns: Vec<Turn>,
    pub settings: AgentSettings,
    /// The handle from [`AgentEvent::Session`], if that session has seen exactly the earlier turns.
    pub session: Option<String>,
    /// What the model may call. It calls by parts of its turn, and the results are parts of the person's next.
    pub tools: Vec<crate::ToolSpec>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub speaker: Speaker,
    pub parts: Vec<Part>,
}

impl Turn {
    /// What was said, without reasoning, files and tool calls.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(|part| part.on(Channel::Text)).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Person,
    Agent,
}

/// Who asks, on whose behalf and within what means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallContext {
    pub run: RunId,
    /// The message that the call is made for.
    pub answer: Option<crate::MessageId>,
    pub budget_dollars: Option<f64>,
    /// The gateways that the call has come through, with commas between. `None` for the owner's own.
    pub via: Option<Arc<str>>,
    /// The agents that this call passes through, outermost first and ending with the one asked.
    chain: Vec<AgentName>,
}

impl CallContext {
    /// The context of a person's own call to `agent`.
    pub fn root(run: RunId, agent: AgentName) -> Self {
        Self { run, answer: None, budget_dollars: None, via: None, chain: vec![agent] }
    }

    /// The context in which this call's agent may call `agent` in turn.
    pub fn descend(&self, agent: AgentName) -> Result<Self, Problem> {
        if self.chain.contains(&agent) {
            return Err(Problem::CallCycle { agent });
        }
        if self.chain.len() >= MAX_CALL_DEPTH {
            return Err(Problem::CallTooDeep { limit: MAX_CALL_DEPTH });
        }
        Ok(Self { chain: [self.chain.as_slice(), &[agent]].concat(), via: self.via.clone(), ..*self })
    }

    /// The agent that is asked.
    pub fn callee(&self) -> Option<&AgentName> {
        self.chain.last()
    }

    /// Outermost first, and ending with the one asked.
    pub fn chain(&self) -> &[AgentName] {
        &self.chain
    }

    /// `None` when a person asks.
    pub fn caller(&self) -> Option<&AgentName> {
        self.chain.iter().rev().nth(1)
    }
}

/// Only what is set is sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentSettings {
    pub system_prompt: String,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub max_tokens: Option<u32>,
    pub reasoning_effort: Option<ReasoningEffort>,
    /// The context window to ask a local server for. Unset, it is sized to the prompt.
    pub context_tokens: Option<u32>,
    /// A JSON schema for the reply. A server that cannot keep to one is asked without, so the prompt must say it too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_schema: Option<Value>,
    /// The full path of the folder that a command-line agent works in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The engine adds its instructions to the system prompt, so no agent needs to know of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<Box<crate::AppliedSkill>>,
    #[serde(skip_serializing_if = "crate::Assignment::is_empty")]
    pub assignment: crate::Assignment,
}

impl AgentSettings {
    /// The choices that are set here go before those in `base`. The prompt, the schema and the skill are this one's.
    pub fn over(&self, base: &Self) -> Self {
        Self {
            temperature: self.temperature.or(base.temperature),
            top_p: self.top_p.or(base.top_p),
            max_tokens: self.max_tokens.or(base.max_tokens),
            reasoning_effort: self.reasoning_effort.or(base.reasoning_effort),
            context_tokens: self.context_tokens.or(base.context_tokens),
            folder: self.folder.clone().or_else(|| base.folder.clone()),
            assignment: self.assignment.over(&base.assignment),
            ..self.clone()
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReasoningEffort {
    Off,
    Low,
    Medium,
    High,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AgentEvent {
    /// Time from a wait other than [`Wait::Server`] to the next event is not held against the agent.
    Waiting(Wait),
    Delta(Channel, String),
    /// A lone `</think>` showed that the text so far was reasoning.
    TextWasReasoning,
    /// Stands in place of all the text so far.
    TextReplaced(String),
    /// Provider data for the part streamed last.
    Opaque(Value),
    /// A whole part, such as a tool call.
    Part(Part),
    /// It replaces the one with its id.
    Work(Box<crate::Work>),
    Usage(Usage),
    /// The server's own figure for loading the model. It replaces the time seen under [`Wait::Loading`].
    Loaded {
        load_ms: u64,
    },
    Notice(Notice),
    Session(String),
    /// For the journal only: it does not end a wait. A request is told of before it goes out.
    Journal(crate::Happening),
    /// The tokens and cost so far of the calls that this agent makes to others. They are booked already.
    Charged(crate::Figures),
    Verdict(Box<crate::Verdict>),
    Progress(Box<crate::AssistantProgress>),
    /// Ends the answer by asking this, which is added to its text unless that ends with it. The question goes to the
    /// inbox, and the person's reply is the next turn, in the same session.
    NeedsInput(String),
    /// Ends an answer whose problem is not between Plenum and a server.
    GaveUp(Problem),
    End(Result<(), AgentProblem>),
}
