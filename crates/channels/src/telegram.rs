//! Telegram's Bot API, by long polling.

use std::time::Duration;

use async_trait::async_trait;
use frankenstein::{
    methods::{AnswerCallbackQueryParams, EditMessageTextParams, GetUpdatesParams, SendMessageParams},
    types::{
        AllowedUpdate, ChatId, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, MessageEntity,
        MessageEntityType, ReplyMarkup,
    },
};
use plenum_protocol::{ChannelProblem, ChannelState, Problem, Secret};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    Button, Ear, Inbound, Limits, Place, Transport,
    api::Api,
    direct_chat, items,
    markup::{self, JOINER, Style},
    text_of,
};

const POLL_SECONDS: u32 = 25;
const FILES: [&str; 7] = ["photo", "document", "voice", "audio", "video", "video_note", "sticker"];

pub struct Telegram {
    api: Api,
    token: Secret,
}

impl Telegram {
    pub fn new(api: Api, token: &Secret) -> Self {
        Self { api, token: token.clone() }
    }

    async fn call(&self, chat: Option<&str>, method: &str, parameters: Value) -> Result<Value, Problem> {
        let request = self.api.request(Method::POST, &format!("/bot{}/{method}", self.token.expose()));
        let mut answer = self.api.send(chat, request.json(&parameters)).await?;
        let detail = text_of(&answer.body["description"]);
        match answer.body["error_code"].as_u64() {
            _ if answer.body["ok"] == true => Ok(answer.body["result"].take()),
            // Two texts may differ only in their marks.
            Some(400) if detail.contains("message is not modified") => Ok(Value::Null),
            // A token of the wrong shape is not found, or misdirected.
            Some(401 | 404 | 421) => Err(self.api.refusal(&detail)),
            _ => Err(self.api.rejection(&answer, &detail)),
        }
    }
}

#[async_trait]
impl Transport for Telegram {
    fn limits(&self, chat: &str) -> Limits {
        // A message a second in any chat, and twenty a minute in a group.
        let pause = Duration::from_secs(if chat.starts_with('@') { 1 } else { 3 });
        Limits { length: 4096, cost: |letter| letter.len_utf16() + usize::from(letter == '@'), pause }
    }

    async fn identify(&self) -> Result<String, Problem> {
        Ok(format!("@{}", self.api.needed(&self.call(None, "getMe", json!({})).await?["username"])?))
    }

    async fn listen(&self, ear: &dyn Ear) -> Result<(), Problem> {
        let bot = self.identify().await?;
        // The first poll does not wait, and so shows at once whether a webhook is in the way.
        let wanted = vec![AllowedUpdate::Message, AllowedUpdate::CallbackQuery];
        let mut poll = GetUpdatesParams::builder().timeout(0).allowed_updates(wanted).build();
        loop {
            let updates = self.call(None, "getUpdates", json!(poll)).await?;
            if poll.timeout.replace(POLL_SECONDS) == Some(0) {
                ear.note(ChannelState::Connected { bot: bot.clone() });
            }
            // A poll with an offset acknowledges all before it. After a quiet week, ids start anew from anywhere.
            poll.offset = items(&updates).last().and_then(|last| last["update_id"].as_i64()?.checked_add(1));
            for update in items(&updates) {
                if let Some(message) = read(update, &bot) {
                    ear.hear(message).await?;
                }
                if let Some(press) = update["callback_query"]["id"].as_str() {
                    let receipt = AnswerCallbackQueryParams::builder().callback_query_id(press).build();
                    // It only stops the button's spinner, and is refused for an old press.
                    self.call(None, "answerCallbackQuery", json!(receipt)).await.ok();
                }
            }
        }
    }

    async fn send(&self, chat: &str, text: &str, buttons: &[Button]) -> Result<String, Problem> {
        let ((id, thread), (text, entities)) = (address(chat)?, styled(text));
        let row = |Button { label, command }: &Button| {
            vec![InlineKeyboardButton::builder().text(label.as_str()).callback_data(command.as_str()).build()]
        };
        let keyboard = InlineKeyboardMarkup::builder().inline_keyboard(buttons.iter().map(row).collect()).build();
        let message = SendMessageParams::builder()
            .chat_id(id)
            .maybe_message_thread_id(thread)
            .text(text)
            .entities(entities)
            .link_preview_options(no_preview())
            .maybe_reply_markup((!buttons.is_empty()).then_some(ReplyMarkup::InlineKeyboardMarkup(keyboard)))
            .build();
        self.api.needed(&self.call(Some(chat), "sendMessage", json!(message)).await?["message_id"])
    }

    async fn edit(&self, chat: &str, message: &str, text: &str) -> Result<(), Problem> {
        let (text, entities) = styled(text);
        let edit = EditMessageTextParams::builder()
            .chat_id(address(chat)?.0)
            .maybe_message_id(message.parse().ok())
            .text(text)
            .entities(entities)
            .link_preview_options(no_preview())
            .build();
        self.call(Some(chat), "editMessageText", json!(edit)).await.map(drop)
    }
}

fn no_preview() -> LinkPreviewOptions {
    LinkPreviewOptions::builder().is_disabled(true).build()
}

/// A private chat has its person's id.
fn address(chat: &str) -> Result<(ChatId, Option<i32>), ChannelProblem> {
    let (id, thread) = match Place::of(chat) {
        Place::Direct(person) => (person, None),
        Place::Group { id, thread } => (id, thread),
    };
    let bad = |_| ChannelProblem::ChannelBadId { id: chat.to_owned() };
    Ok((ChatId::Integer(id.parse().map_err(bad)?), thread.map(str::parse).transpose().map_err(bad)?))
}

/// Entities need no escaping, so no text can make Telegram refuse its markup.
fn styled(markdown: &str) -> (String, Vec<MessageEntity>) {
    let (mut text, mut entities, mut offset) = (String::new(), Vec::new(), 0u16);
    for (style, run) in markup::runs(markdown) {
        let is_code = matches!(style, Style::Code | Style::Block { .. });
        let run = if is_code { run } else { without_mentions(&run) };
        let length = u16::try_from(run.encode_utf16().count()).unwrap_or(u16::MAX);
        let (kind, language) = match style {
            Style::Plain => (None, None),
            Style::Bold => (Some(MessageEntityType::Bold), None),
            Style::Italic => (Some(MessageEntityType::Italic), None),
            Style::Code => (Some(MessageEntityType::Code), None),
            Style::Block { language } => (Some(MessageEntityType::Pre), Some(language).filter(|name| !name.is_empty())),
        };
        let entity = |kind| {
            MessageEntity::builder().type_field(kind).offset(offset).length(length).maybe_language(language).build()
        };
        entities.extend(kind.filter(|_| length > 0).map(entity));
        text.push_str(&run);
        offset = offset.saturating_add(length);
    }
    (text, entities)
}

/// Telegram finds `@name` by itself, unless it follows a letter as in an email address.
fn without_mentions(text: &str) -> String {
    let mut calm = String::new();
    for piece in text.split_inclusive('@') {
        calm.push_str(piece);
        if piece.strip_suffix('@').is_some_and(|before| !before.ends_with(|last: char| last.is_ascii_alphanumeric())) {
            calm.push(JOINER);
        }
    }
    calm
}

/// `bot` is its name with the `@`.
fn read(update: &Value, bot: &str) -> Option<Inbound> {
    let press = update.get("callback_query");
    let message = &press.unwrap_or(update)["message"];
    let from = &press.unwrap_or(message)["from"];
    let sender = from["id"].as_i64().filter(|_| from["is_bot"] != true)?.to_string();
    let said =
        text_of(press.map_or_else(|| message.get("text").unwrap_or(&message["caption"]), |press| &press["data"]));
    let is_name_part = |next: char| next.is_ascii_alphanumeric() || next == '_';
    let lowered = said.to_ascii_lowercase();
    let mut places =
        lowered.match_indices(&bot.to_ascii_lowercase()).map(|(at, _)| at..at + bot.len()).collect::<Vec<_>>();
    places.retain(|place| !said[place.end..].starts_with(is_name_part));
    let is_reply = message["reply_to_message"]["from"]["username"] == bot[1..];
    let chat = match text_of(&message["chat"]["id"]) {
        _ if message["chat"]["type"] == "private" => direct_chat(&sender),
        _ if places.is_empty() && press.is_none() && !is_reply => return None,
        group if message["is_topic_message"] == true => format!("{group}:{}", message["message_thread_id"]),
        group => group,
    };
    let mut text = said;
    places.into_iter().take(1).for_each(|place| text.replace_range(place, ""));
    let has_files = press.is_none() && FILES.iter().any(|kind| message.get(kind).is_some());
    // Not the update's id, which another bot's token on the same channel could repeat.
    let id = press.map_or_else(|| format!("{bot} {chat} {}", message["message_id"]), |press| text_of(&press["id"]));
    // Pins, joins and the like are messages too.
    let is_news = press.is_some() || has_files || message.get("text").is_some();
    is_news.then(|| Inbound { id, chat, sender, sender_name: text_of(&from["first_name"]), text, has_files })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entities_count_in_utf16_and_only_code_and_addresses_keep_their_at_sign() {
        let (text, entities) = styled("🦀 @all a@b.c\n```py\n@cache\n```");
        assert_eq!(text, "🦀 @\u{2060}all a@b.c\n@cache");
        assert_eq!(json!(entities), json!([{"type": "pre", "offset": 15, "length": 6, "language": "py"}]));
    }

    #[test]
    fn in_a_group_only_its_own_name_counts() {
        let heard = |text: &str| {
            let chat = json!({"id": -5, "type": "supergroup"});
            let message = json!({"message_id": 1, "from": {"id": 7}, "chat": chat, "text": text, "is_topic_message": true, "message_thread_id": 3});
            read(&json!({"message": message}), "@Plenum_bot").map(|message| (message.chat, message.text))
        };
        assert_eq!(heard("/new@plenum_BOT"), Some(("-5:3".into(), "/new".into())));
        assert_eq!([heard("/new"), heard("@plenum_bot2 hi"), heard("/new@other_bot")], [None, None, None]);
    }
}
