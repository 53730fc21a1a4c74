use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::{AgentName, Assistant, ConversationId, Grant, MessageId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AssistantCommand {
    /// Replies with every [`Assistant`], by name.
    List,
    /// `replaces` is the name that it had. Without one, a name that is in use is refused.
    Save {
        assistant: Box<Assistant>,
        replaces: Option<String>,
    },
    /// Its grants go with it.
    Remove {
        name: String,
    },
    /// Replies with every [`Grant`], newest first.
    Grants,
    Revoke {
        id: i64,
    },
    /// Takes an answer that did not finish on from where it was, as a new try. Replies with the [`crate::Run`].
    Resume {
        conversation: ConversationId,
        answer: MessageId,
    },
    /// Makes the chat `fork` from the branch that ends in `answer`. Replies with the [`crate::Conversation`].
    Fork {
        conversation: ConversationId,
        answer: MessageId,
        fork: ConversationId,
    },
}

/// Each gives the whole list, after a change by any process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AssistantEvent {
    Listed(Vec<Assistant>),
    Grants(Vec<Grant>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AssistantProblem {
    #[error("there is no assistant named “{name}”")]
    NoSuchAssistant { name: String },
    #[error("{agent} cannot call tools. Choose a model on a server that can")]
    TakesNoTools { agent: AgentName },
    #[error("the project {path} cannot be used ({detail}). Name a folder by its full path")]
    ProjectUnusable { path: String, detail: String },
    #[error("a budget needs at least one round, one second and more than zero dollars")]
    BadBudget,
    #[error("the answer needs more than {limit} calls to the model. Resume it, or allow more rounds")]
    OutOfRounds { limit: u32 },
    #[error("the answer needs more than {seconds} s. Resume it, or allow more time")]
    OutOfTime { seconds: u32 },
    #[error("the answer has used its budget of ${limit_dollars}. Resume it, or raise the budget")]
    OutOfMoney { limit_dollars: f64 },
    #[error("the model kept calling {tool} in the same way with the same result, so it was stopped")]
    GoingInCircles { tool: String },
    #[error("that answer has nothing left to resume")]
    NothingToResume,
}
