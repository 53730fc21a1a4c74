//! Slack's Web API, and Socket Mode for what comes in, in slack-morphism's types.
//!
//! The crate does not export its types for Socket Mode's envelope, so the envelope's kind and id are read here.

mod events;

use std::{collections::HashMap, time::Duration};

use async_trait::async_trait;
use parking_lot::Mutex;
use plenum_protocol::{ChannelState, Problem, Secret};
use reqwest::Method;
use serde_json::{Value, from_value, json};
use slack_morphism::{
    SlackBasicChannelInfo, SlackChannelId, SlackMessageContent,
    api::{
        SlackApiAppsConnectionOpenRequest, SlackApiAppsConnectionOpenResponse, SlackApiAuthTestResponse,
        SlackApiChatPostMessageRequest, SlackApiChatUpdateRequest, SlackApiConversationsOpenResponse,
    },
    blocks::{
        SlackActionBlockElement, SlackActionsBlock, SlackBlock, SlackBlockButtonElement, SlackBlockMarkDownText,
        SlackSectionBlock,
    },
};

use crate::{
    Button, Ear, Limits, Place, Transport,
    api::Api,
    markup::{self, Style},
    socket::{Socket, dropped},
    text_of,
};
use events::{origin_of, read_message, read_press};

const REFUSALS: [&str; 6] =
    ["invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired", "not_allowed_token_type"];
/// The ampersand goes first on the way out, and last on the way in.
const ESCAPES: [(&str, &str); 3] = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")];
/// Only what is in angle brackets can then be a mention, and those are escaped.
const PARSE_NOTHING: &str = "none";

pub struct Slack {
    api: Api,
    bot_token: Secret,
    app_token: Secret,
    /// The channel of each person's direct messages.
    direct: Mutex<HashMap<String, SlackChannelId>>,
}

impl Slack {
    pub fn new(api: Api, bot_token: &Secret, app_token: &Secret) -> Self {
        Self { api, bot_token: bot_token.clone(), app_token: app_token.clone(), direct: Mutex::default() }
    }

    async fn call(&self, chat: Option<&str>, token: &Secret, method: &str, body: Value) -> Result<Value, Problem> {
        let request = self.api.request(Method::POST, &format!("/api/{method}")).bearer_auth(token.expose());
        let request = request.header("content-type", "application/json; charset=utf-8").body(body.to_string());
        let answer = self.api.send(chat, request).await?;
        let (error, scope) = (text_of(&answer.body["error"]), text_of(&answer.body["needed"]));
        match answer.body["ok"].as_bool() {
            Some(true) => Ok(answer.body),
            _ if REFUSALS.contains(&error.as_str()) => Err(self.api.refusal(&format!("{method}: {error}"))),
            _ => Err(self.api.rejection(&answer, &format!("{error} {scope}"))),
        }
    }

    /// The bot, and the address of a socket that is good for one connection.
    async fn sign_in(&self) -> Result<(SlackApiAuthTestResponse, String), Problem> {
        let bot = self.call(None, &self.bot_token, "auth.test", json!({})).await?;
        let bot = from_value(bot).map_err(|_| self.api.unrecognised())?;
        let request = json!(SlackApiAppsConnectionOpenRequest::new());
        let socket = self.call(None, &self.app_token, "apps.connections.open", request).await?;
        let socket: SlackApiAppsConnectionOpenResponse = from_value(socket).map_err(|_| self.api.unrecognised())?;
        Ok((bot, socket.url.0.into()))
    }

    async fn channel_of(&self, chat: &str) -> Result<SlackChannelId, Problem> {
        let person = match Place::of(chat) {
            Place::Group { id, .. } => return Ok(SlackChannelId(id.to_owned())),
            Place::Direct(person) => person,
        };
        let known = self.direct.lock().get(person).cloned();
        let Some(id) = known else {
            // Slack documents `users` as a string, where the crate's request has a list.
            let opened = self.call(Some(chat), &self.bot_token, "conversations.open", json!({"users": person})).await?;
            let opened: SlackApiConversationsOpenResponse<SlackBasicChannelInfo> =
                from_value(opened).map_err(|_| self.api.unrecognised())?;
            return Ok(self.direct.lock().entry(person.to_owned()).or_insert(opened.channel.id).clone());
        };
        Ok(id)
    }
}

#[async_trait]
impl Transport for Slack {
    fn limits(&self, _chat: &str) -> Limits {
        let cost = |letter: char| if "&<>".contains(letter) { "&amp;".len() } else { letter.len_utf8() };
        // An edit takes 4,000, and fifty are allowed a minute. The rest is room for the fences of indented code.
        Limits { length: 3500, cost, pause: Duration::from_millis(1200) }
    }

    /// The app sends nothing that starts with a slash.
    fn command_sign(&self) -> char {
        '!'
    }

    async fn identify(&self) -> Result<String, Problem> {
        Ok(name_of(&self.sign_in().await?.0))
    }

    async fn listen(&self, ear: &dyn Ear) -> Result<(), Problem> {
        let (bot, url) = self.sign_in().await?;
        let mut socket = Socket::open(&self.api, &url).await?;
        loop {
            let envelope: Value = serde_json::from_slice(&socket.next().await?).unwrap_or_default();
            let message = match envelope["type"].as_str().unwrap_or_default() {
                "hello" => {
                    ear.note(ChannelState::Connected { bot: name_of(&bot) });
                    None
                }
                "disconnect" if envelope["reason"] == "link_disabled" => return Err(dropped("Socket Mode is off")),
                "disconnect" => return Ok(()),
                "events_api" => read_message(&envelope["payload"]["event"], &bot.user_id.0),
                "interactive" => read_press(&envelope["payload"]),
                _ => None,
            };
            if let Some(message) = message {
                ear.hear(message).await?;
            }
            if let Some(id) = envelope.get("envelope_id") {
                socket.send(json!({"envelope_id": id}).to_string()).await?;
            }
        }
    }

    async fn send(&self, chat: &str, text: &str, buttons: &[Button]) -> Result<String, Problem> {
        let thread = match Place::of(chat) {
            Place::Group { thread, .. } => thread,
            Place::Direct(_) => None,
        };
        let text = mrkdwn(text);
        let blocks = (!buttons.is_empty()).then(|| with_buttons(&text, buttons));
        let content = SlackMessageContent::new().with_text(text).opt_blocks(blocks);
        let message = SlackApiChatPostMessageRequest::new(self.channel_of(chat).await?, content)
            .opt_thread_ts(thread.map(|thread| thread.to_owned().into()))
            .with_parse(PARSE_NOTHING.into())
            .with_link_names(false)
            .with_unfurl_links(false)
            .with_unfurl_media(false);
        let posted = self.call(Some(chat), &self.bot_token, "chat.postMessage", json!(message)).await?;
        // The reply repeats the message, which has been sent whether or not the crate could parse that.
        Ok(origin_of(&posted).ok_or_else(|| self.api.unrecognised())?.ts.0)
    }

    async fn edit(&self, chat: &str, message: &str, text: &str) -> Result<(), Problem> {
        let content = SlackMessageContent::new().with_text(mrkdwn(text)).with_blocks(Vec::new());
        let edit = SlackApiChatUpdateRequest::new(self.channel_of(chat).await?, content, message.to_owned().into())
            .with_parse(PARSE_NOTHING.into())
            .with_link_names(false);
        self.call(Some(chat), &self.bot_token, "chat.update", json!(edit)).await.map(drop)
    }
}

fn name_of(bot: &SlackApiAuthTestResponse) -> String {
    bot.user.as_ref().unwrap_or(&bot.user_id.0).clone()
}

fn with_buttons(text: &str, buttons: &[Button]) -> Vec<SlackBlock> {
    let button = |Button { label, command }: &Button| {
        let button = SlackBlockButtonElement::new(label.as_str().into());
        SlackActionBlockElement::from(button.with_action_id(command.clone().into()).with_value(command.clone()))
    };
    // A block that is not verbatim has `@here` turned into a mention.
    let text = SlackBlockMarkDownText::new(text.to_owned()).with_verbatim(true);
    let actions = SlackActionsBlock::new(buttons.iter().map(button).collect());
    vec![SlackSectionBlock::new().with_text(text.into()).into(), actions.into()]
}

fn mrkdwn(markdown: &str) -> String {
    let marked = markup::runs(markdown).into_iter().map(|(style, run)| match style {
        Style::Plain => run,
        Style::Bold => format!("*{run}*"),
        Style::Italic => format!("_{run}_"),
        Style::Code => format!("`{run}`"),
        // Slack has no longer fence, so one inside the code must not count.
        Style::Block { .. } => format!("```\n{}\n```", run.replace("```", "`\u{2060}`\u{2060}`")),
    });
    ESCAPES.iter().fold(marked.collect(), |text: String, (sign, escape)| text.replace(sign, escape))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_on_the_way_out() {
        assert_eq!(mrkdwn("**a** <!here>\n```c\na && b\n```"), "*a* &lt;!here&gt;\n```\na &amp;&amp; b\n```");
    }
}
