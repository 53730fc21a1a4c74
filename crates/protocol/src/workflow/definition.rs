//! The file format. What this version does not know is kept, so that saving loses nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{AgentName, Field, Method, TaskRole};

pub const FORMAT_VERSION: u32 = 1;
pub const DEFAULT_MAX_STEPS: u64 = 10_000;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A struct whose fields may all be left out, and are when they are empty.
macro_rules! sparse {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$about])* #[serde(skip_serializing_if = "is_default")] pub $field: $kind,)*
            #[serde(flatten)]
            pub unknown: Map<String, Value>,
        }
    };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workflow {
    pub version: u32,
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    #[serde(skip_serializing_if = "is_default")]
    pub max_steps: Option<u64>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    #[serde(skip_serializing_if = "is_default")]
    pub triggers: Vec<Trigger>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

impl Default for Workflow {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            name: String::new(),
            description: String::new(),
            max_steps: None,
            nodes: Vec::new(),
            edges: Vec::new(),
            triggers: Vec::new(),
            unknown: Map::new(),
        }
    }
}

impl Workflow {
    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    /// The names of the workflows that its own nodes call.
    pub fn called(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| match &node.action {
            Action::Workflow(call) => Some(call.workflow.as_str()),
            _ => None,
        })
    }

    /// Shows `visit` each agent that its own nodes name, and keeps what it makes of the name.
    pub fn visit_agents(&mut self, visit: &mut dyn FnMut(&mut AgentName)) {
        for node in &mut self.nodes {
            match &mut node.action {
                Action::Agent(task) => {
                    let mut agent = AgentName::from(task.agent.as_str());
                    visit(&mut agent);
                    task.agent = agent.to_string();
                }
                Action::Compare(compare) => {
                    compare.agents.iter_mut().chain(compare.method.agents_mut()).for_each(&mut *visit);
                }
                _ => {}
            }
        }
    }
}

/// The workflows that another may call, by the names that it calls them.
pub type Library = BTreeMap<String, Workflow>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub id: String,
    #[serde(flatten)]
    pub action: Action,
    #[serde(skip_serializing_if = "is_default")]
    pub label: String,
    /// Of each try.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout_secs: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub retries: u32,
    /// The wait before the first retry, which doubles for each further one.
    #[serde(skip_serializing_if = "is_default")]
    pub backoff_secs: Option<f64>,
    /// A command, a message or an HTTP write that was cut short runs again without asking.
    #[serde(skip_serializing_if = "is_default")]
    pub safe_to_repeat: bool,
    /// Stands for its result in runs that use pins.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: Option<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub position: Option<Position>,
}

impl Node {
    pub fn new(id: impl Into<String>, action: Action) -> Self {
        Self { id: id.into(), action, ..Self::default() }
    }
}

/// Of a node's top left corner, in points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

macro_rules! actions {
    ($($variant:ident($options:ty)),* $(,)?) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "type", rename_all = "snake_case")]
        pub enum Action {
            $($variant($options),)*
            /// An unknown type, or options of the wrong form, as they were written.
            #[serde(untagged)]
            Unreadable(Map<String, Value>),
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantArray)]
        #[strum(serialize_all = "snake_case")]
        pub enum ActionKind {
            $($variant),*
        }

        impl Action {
            pub fn blank(kind: ActionKind) -> Self {
                match kind {
                    $(ActionKind::$variant => Self::$variant(Default::default())),*
                }
            }

            pub fn kind(&self) -> Option<ActionKind> {
                match self {
                    $(Self::$variant(_) => Some(ActionKind::$variant),)*
                    Self::Unreadable(_) => None,
                }
            }

            pub fn unknown_keys(&self) -> Vec<&str> {
                match self {
                    $(Self::$variant(options) => options.unknown.keys().map(String::as_str).collect(),)*
                    Self::Unreadable(_) => Vec::new(),
                }
            }
        }

        impl ActionKind {
            /// Reads the options as this kind's, to learn what is wrong with them.
            pub fn read<'de, D: serde::Deserializer<'de>>(self, options: D) -> Result<Action, D::Error> {
                match self {
                    $(Self::$variant => Deserialize::deserialize(options).map(Action::$variant)),*
                }
            }
        }
    };
}

actions! {
    Start(Start),
    Agent(AgentTask),
    Compare(Compare),
    Condition(Condition),
    Ask(Ask),
    Set(Set),
    ForEach(ForEach),
    Http(Http),
    Command(Command),
    Send(SendMessage),
    Delay(Delay),
    Workflow(SubWorkflow),
    Step(TaskStep),
    End(End),
}

impl Default for Action {
    fn default() -> Self {
        Self::Unreadable(Map::new())
    }
}

sparse!(Start { inputs: Vec<Field> });

sparse!(AgentTask {
    agent: String,
    /// With an `intent`, its payload.
    prompt: String,
    system: String,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    /// The reply must be JSON that fits this.
    schema: Option<Value>,
    /// Sent through a Hercules agent's mesh.
    intent: String,
    /// The id of a Hercules agent's task record to wait for, instead of asking.
    task: String,
});

sparse!(Compare { agents: Vec<AgentName>, prompt: String, method: Method });

sparse!(Condition { when: String });

sparse!(Ask { question: String, choices: Vec<String>, fields: Vec<Field> });

sparse!(Set { value: String });

sparse!(ForEach {
    items: String,
    /// How many items are worked on at once. One unless set.
    concurrency: Option<usize>,
});

sparse!(Http {
    /// `GET` when empty.
    method: String,
    url: String,
    headers: BTreeMap<String, String>,
    /// Text, or JSON whose strings are templates.
    body: Value,
    /// A status from 400 up is a result, not a failure.
    allow_errors: bool,
});

sparse!(Command {
    args: Vec<String>,
    stdin: String,
    env: BTreeMap<String, String>,
    /// An exit code other than 0 is a failure, not a result.
    check: bool,
});

sparse!(SendMessage {
    /// A channel's name, and no template, so that a review shows where it goes.
    channel: String,
    /// A group's id, or `@` and a person's. Each owner's direct chat when empty.
    chat: String,
    text: String,
});

sparse!(Delay { seconds: f64 });

sparse!(SubWorkflow { workflow: String, input: Value });

/// One step of a task's pipeline. Its stage is always written, since a file is read by people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskStep {
    pub stage: Stage,
    /// For the agent of the stage's role. The task, and the form of the reply, are added to it.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt: String,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// One that is done already, or that the task's size does not call for, passes at once.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Prepare,
    Gather,
    Research,
    Write,
    Critique,
    Approve,
    Plan,
    /// One subtask.
    Code,
    Check,
    Review,
    Fix,
    HandOver,
    /// Needs no task. It runs the checks of the project that its prompt names, and files a repair task if one fails.
    Watch,
    /// The coder follows the prompt, and what it changes is committed.
    #[default]
    Custom,
}

impl Stage {
    /// `None` where Plenum does the work itself.
    pub fn role(self) -> Option<TaskRole> {
        match self {
            Self::Prepare | Self::Approve | Self::Check | Self::HandOver | Self::Watch => None,
            Self::Gather | Self::Research | Self::Write | Self::Critique => Some(TaskRole::Writer),
            Self::Plan => Some(TaskRole::Planner),
            Self::Code | Self::Custom => Some(TaskRole::Coder),
            Self::Review => Some(TaskRole::Reviewer),
            Self::Fix => Some(TaskRole::Fixer),
        }
    }
}

sparse!(End { output: Value });

sparse!(Edge {
    from: String,
    to: String,
    /// A [`Port`]'s name. Any other text is a caption.
    label: String,
});

impl Edge {
    pub fn new(from: impl Into<String>, port: Port, to: impl Into<String>) -> Self {
        let label = if port == Port::Next { String::new() } else { port.to_string() };
        Self { from: from.into(), to: to.into(), label, unknown: Map::new() }
    }

    /// The port that it leaves `source` by. `None` for an edge of a condition that names no side.
    pub fn port(&self, source: &Action) -> Option<Port> {
        let ports = source.ports();
        let named = self.label.trim().parse().ok().filter(|port| ports.contains(port));
        named.or(ports.contains(&Port::Next).then_some(Port::Next))
    }
}

/// A way out of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Port {
    Next,
    True,
    False,
    /// Into the nodes that run for each item.
    Each,
    Error,
}

impl Action {
    pub fn ports(&self) -> &'static [Port] {
        match self {
            Self::Start(_) => &[Port::Next],
            Self::End(_) => &[],
            Self::Condition(_) => &[Port::True, Port::False, Port::Error],
            Self::ForEach(_) => &[Port::Each, Port::Next, Port::Error],
            _ => &[Port::Next, Port::Error],
        }
    }
}

sparse!(Trigger {
    /// Minute, hour, day, month and weekday.
    cron: String,
    /// An IANA name. The machine's own when empty.
    time_zone: String,
    /// Instead of `cron`: the channel whose messages start it.
    channel: Option<String>,
    /// The words that such a message opens with. Any message when empty.
    starts_with: String,
    /// Not only an owner's message starts it.
    for_members: bool,
    enabled: bool,
    missed: Missed,
    input: Value,
});

/// What becomes of times that passed while Plenum was not running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Missed {
    #[default]
    Skip,
    /// One run stands for them all.
    RunOnce,
}
