use futures::future::BoxFuture;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CallContext, ConnectionId, ConversationId, FileChange, InboxId, MessageId, Problem, Run, RunId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InboxCommand {
    /// Replies with a page of the open [`InboxItem`]s.
    List { after: Option<String>, limit: u32 },
    /// Replies with one page that has all of the run's open [`InboxItem`]s.
    OfRun { run: RunId },
    /// Replies with a page that has this [`InboxItem`], or none if it is not open.
    Find { id: InboxId },
    /// Of all who answer or dismiss one question, one succeeds. Replies with [`Answered`].
    Answer { id: InboxId, answer: Value },
    /// Closes the question and allows nothing. Replies with [`Answered`].
    Dismiss { id: InboxId },
    /// Ends the run's answers that wait for a person, as [`crate::Status::Waiting`]. Their questions stay.
    Leave { run: RunId },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    /// The run that the answer started or took further in this process.
    pub run: Option<Run>,
}

/// Either may come more than once. Deleting a conversation closes its questions without one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InboxEvent {
    Asked(Box<InboxItem>),
    Closed(InboxId),
}

/// How an agent at work asks a person.
pub trait Inbox: Send + Sync {
    /// Ends with the person's answer, or a problem if it is dismissed. Dropping the future withdraws the question.
    fn ask(&self, context: &CallContext, question: Inquiry) -> BoxFuture<'static, Result<Value, Problem>>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InboxItem {
    pub id: InboxId,
    /// The name of the agent or workflow that asks.
    pub asker: String,
    pub run: Option<RunId>,
    pub conversation: Option<ConversationId>,
    pub asked_at: Timestamp,
    pub source: InboxSource,
    pub question: Inquiry,
}

/// Where the answer goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum InboxSource {
    /// To an agent that waits in [`Inbox::ask`].
    Permission {
        answer: Option<MessageId>,
    },
    /// To the conversation, as the turn after this answer.
    Input {
        answer: MessageId,
    },
    Approval {
        connection: ConnectionId,
        id: String,
    },
    Escalation {
        connection: ConnectionId,
        id: String,
    },
    /// To a step of a workflow's run, which then goes on.
    Workflow {
        run: RunId,
        step: crate::workflow::StepId,
    },
    /// To a task that has halted for `reason`. Yes approves its spec or runs it again, and a text goes to its fixer.
    Task {
        task: crate::TaskId,
        reason: crate::TaskReason,
    },
}

impl InboxSource {
    /// The answer that asks, where the question is part of a conversation.
    pub fn answer(&self) -> Option<MessageId> {
        match self {
            Self::Permission { answer } => *answer,
            Self::Input { answer } => Some(*answer),
            _ => None,
        }
    }
}

/// All of its text is another party's, and is shown as plain text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inquiry {
    pub text: String,
    /// Such as a tool's arguments.
    pub detail: String,
    pub changes: Vec<FileChange>,
    pub form: Form,
    /// What an assistant asks to be granted. Clients word these in their own language.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<crate::Need>,
    /// What else the call needs, and is allowed already.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub granted: Vec<crate::Need>,
    /// Where the call works, if it works on files.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub folder: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// Answered with a string.
    #[default]
    Text,
    /// Answered with a [`Choice::id`].
    Choices(Vec<Choice>),
    /// Answered with an object, by [`Field::name`].
    Fields(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub id: String,
    /// Empty where `stance` says it all, so that a client words it in its own language.
    pub label: String,
    pub stance: Stance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    Neutral,
    Allow,
    /// For the rest of the conversation.
    AllowSession,
    AllowAlways,
    Deny,
    DenyAlways,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(rename = "type")]
    pub kind: FieldKind,
    /// For [`FieldKind::Choice`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FieldKind {
    #[default]
    Text,
    Number,
    Boolean,
    Choice,
    Json,
}
