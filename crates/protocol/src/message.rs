use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Answer, ConversationId, MessageId};

/// A node in a conversation's tree. In a comparison, a prompt's children are its answers and the next prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub conversation: ConversationId,
    pub parent: Option<MessageId>,
    pub created_at: Timestamp,
    pub parts: Vec<Part>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A person's prompt, with what its answers were shown of earlier ones.
    Person {
        sees: FollowUp,
    },
    Agent(Box<Answer>),
}

/// Which earlier answers an agent is shown with a follow-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FollowUp {
    #[default]
    Own,
    Winner,
    All,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub content: Content,
    /// What a provider attached and wants back on this same part, such as a thought signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content {
    Text { text: String },
    Reasoning { text: String },
    File(crate::Attachment),
    ToolCall { id: String, name: String, arguments: String },
    ToolResult { call_id: String, text: String },
    Work(Box<crate::Work>),
}

/// A file before and after an edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: String,
    /// `None` for a new file.
    pub old: Option<String>,
    pub new: String,
}

/// The two kinds of part that stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Text,
    Reasoning,
}

impl Part {
    pub fn streamed(channel: Channel, text: impl Into<String>) -> Self {
        let text = text.into();
        match channel {
            Channel::Text => Content::Text { text }.into(),
            Channel::Reasoning => Content::Reasoning { text }.into(),
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::streamed(Channel::Text, text)
    }

    pub fn on(&self, channel: Channel) -> Option<&str> {
        match (&self.content, channel) {
            (Content::Text { text }, Channel::Text) | (Content::Reasoning { text }, Channel::Reasoning) => Some(text),
            _ => None,
        }
    }
}

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self { content, opaque: None }
    }
}

impl Message {
    pub fn answer(&self) -> Option<&Answer> {
        match &self.origin {
            Origin::Agent(answer) => Some(answer),
            Origin::Person { .. } => None,
        }
    }

    pub fn answer_mut(&mut self) -> Option<&mut Answer> {
        match &mut self.origin {
            Origin::Agent(answer) => Some(answer),
            Origin::Person { .. } => None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.answer().is_some_and(|answer| answer.status == crate::Status::Running)
    }

    /// Whether it is a verdict with no merged text, and so nothing to read as an answer.
    pub fn is_bare_verdict(&self) -> bool {
        self.answer().is_some_and(|answer| answer.verdict.is_some() && !answer.is_merge())
    }

    /// The parts on `channel`, in order, without copying them.
    pub fn pieces(&self, channel: Channel) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(move |part| part.on(channel))
    }

    pub fn len(&self, channel: Channel) -> usize {
        self.pieces(channel).map(str::len).sum()
    }

    pub fn text(&self) -> String {
        self.pieces(Channel::Text).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &crate::Attachment> {
        self.parts.iter().filter_map(Part::file)
    }

    pub fn reasoning(&self) -> String {
        self.pieces(Channel::Reasoning).collect()
    }

    /// Adds streamed text. A part with opaque data is closed, since that data may sign its exact text.
    pub fn append(&mut self, channel: Channel, more: &str) {
        match (self.parts.last_mut(), channel) {
            _ if more.is_empty() => {}
            (Some(Part { content: Content::Text { text }, opaque: None }), Channel::Text)
            | (Some(Part { content: Content::Reasoning { text }, opaque: None }), Channel::Reasoning) => {
                text.push_str(more);
            }
            _ => self.parts.push(Part::streamed(channel, more)),
        }
    }
}
