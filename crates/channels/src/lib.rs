//! Bots on Telegram, Discord, Slack, Feishu and DingTalk, behind one trait. None needs a public address.
//!
//! - A message is acknowledged only after the [`Ear`] has taken it. It may come twice, with the same id.
//! - What is sent notifies nobody by a mention, and makes the platform fetch no picture.
//! - No credential enters a problem.
//! - Nothing is stored here, and nothing here decides who is admitted.

mod api;
mod dingtalk;
mod discord;
mod feishu;
mod listening;
mod markup;
mod posting;
mod slack;
mod socket;
mod split;
mod telegram;
mod token;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use plenum_protocol::{ChannelKind, ChannelProblem, ChannelState, Problem, Secret};

pub use crate::{listening::keep_listening, posting::Posting};

const MAX_ID_BYTES: usize = 200;

/// A chat is named by `@` and a person's id, or by a group's id, to which `:` may add a thread.
#[async_trait]
pub trait Transport: Send + Sync {
    fn limits(&self, chat: &str) -> Limits;

    /// What people type before a command.
    fn command_sign(&self) -> char {
        '/'
    }

    /// Tries every credential, and gives the bot's name.
    async fn identify(&self) -> Result<String, Problem>;

    /// One connection's life. It ends well if the platform asks for a new one.
    async fn listen(&self, ear: &dyn Ear) -> Result<(), Problem>;

    /// One message of Markdown within the limits. Returns what [`Self::edit`] knows it by.
    async fn send(&self, chat: &str, text: &str, buttons: &[Button]) -> Result<String, Problem>;

    /// Sends the beginning of a text that will grow, unless the message could not be edited.
    async fn begin(&self, chat: &str, text: &str) -> Result<Option<String>, Problem> {
        self.send(chat, text, &[]).await.map(Some)
    }

    /// Replaces the text of a message that was begun, and that will grow further.
    async fn grow(&self, chat: &str, message: &str, text: &str) -> Result<(), Problem> {
        self.edit(chat, message, text).await
    }

    /// Whether a message that was begun looks unfinished until it is edited.
    fn marks_growth(&self) -> bool {
        false
    }

    /// It takes the message's buttons away too.
    async fn edit(&self, chat: &str, message: &str, text: &str) -> Result<(), Problem>;
}

#[async_trait]
pub trait Ear: Send + Sync {
    fn note(&self, state: ChannelState);

    /// After a failure the message is not acknowledged, so that the platform delivers it again.
    async fn hear(&self, message: Inbound) -> Result<(), Problem>;
}

/// What a person wrote to the bot, directly or by mentioning it. A press of a button is that button's command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inbound {
    /// The same each time that it is delivered.
    pub id: String,
    pub chat: String,
    pub sender: String,
    pub sender_name: String,
    /// Without the bot's name.
    pub text: String,
    pub has_files: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    /// Plain text of at most [`Self::MAX_LABEL_CHARACTERS`].
    pub label: String,
    /// At most 64 bytes.
    pub command: String,
}

impl Button {
    pub const MAX_LABEL_CHARACTERS: usize = 36;
    /// In one message.
    pub const MAX_COUNT: usize = 25;
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of one message, as the sum of each character's `cost`.
    pub length: usize,
    pub cost: fn(char) -> usize,
    /// Between two edits of a message.
    pub pause: Duration,
}

/// It contacts nobody yet. `credentials` are those of [`ChannelKind::credentials`].
pub fn transport(kind: ChannelKind, url: &str, credentials: &[Secret]) -> Result<Arc<dyn Transport>, Problem> {
    let api = api::Api::new(url, credentials)?;
    let is_slack_pair =
        |bot: &Secret, app: &Secret| bot.expose().contains("xoxb-") && app.expose().starts_with("xapp-");
    Ok(match (kind, credentials) {
        (ChannelKind::Telegram, [token]) if is_id(token.expose()) => Arc::new(telegram::Telegram::new(api, token)),
        (ChannelKind::Discord, [token]) => Arc::new(discord::Discord::new(api, token)),
        (ChannelKind::Slack, [bot, app]) if is_slack_pair(bot, app) => Arc::new(slack::Slack::new(api, bot, app)),
        (ChannelKind::Feishu, [id, secret]) => Arc::new(feishu::Feishu::new(api, id, secret)),
        (ChannelKind::Dingtalk, [id, secret]) => Arc::new(dingtalk::Dingtalk::new(api, id, secret)),
        _ => return Err(ChannelProblem::ChannelCredentialsNeeded { needed: kind.credentials().join(", ") }.into()),
    })
}

/// The name of the bot's own chat with somebody.
pub fn direct_chat(person: &str) -> String {
    format!("@{person}")
}

/// Whether it could be an id on any of the platforms. DingTalk's are in Base64.
pub fn is_id(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-:.+/=$".contains(&byte);
    (1..=MAX_ID_BYTES).contains(&text.len()) && text.bytes().all(is_plain) && !text.contains("..")
}

enum Place<'a> {
    Direct(&'a str),
    Group { id: &'a str, thread: Option<&'a str> },
}

impl<'a> Place<'a> {
    fn of(chat: &'a str) -> Self {
        match (chat.strip_prefix('@'), chat.split_once(':')) {
            (Some(person), _) => Self::Direct(person),
            (None, Some((id, thread))) => Self::Group { id, thread: Some(thread) },
            (None, None) => Self::Group { id: chat, thread: None },
        }
    }
}

/// A string or a number of a platform's JSON as text, and anything else as none.
fn text_of(value: &serde_json::Value) -> String {
    value.as_number().map_or_else(|| value.as_str().unwrap_or_default().to_owned(), ToString::to_string)
}

fn items(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, cases: 64, ..Default::default() }
}
