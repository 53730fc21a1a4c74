//! Feishu's and Lark's open API, and its long connection. Every message is a card, since only cards can be edited freely.

mod frame;

use std::time::{Duration, Instant};

use async_trait::async_trait;
use plenum_protocol::{ChannelState, Problem, Secret};
use prost::Message as _;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    Button, Ear, Inbound, Limits, Place, Transport,
    api::{Answer, Api},
    direct_chat, items,
    markup::{self, JOINER},
    socket::{Socket, dropped},
    text_of,
    token::Token,
};
use frame::{DATA, Frame, Pieces};

const USUAL_PING_SECONDS: u64 = 120;
const STALE_TOKEN: [u64; 4] = [99_991_661, 99_991_663, 99_991_664, 99_991_671];
/// Such as for more tables than a card may have.
const CARD_REFUSED: u64 = 230_099;
const FILES: [&str; 5] = ["image", "file", "audio", "media", "sticker"];

pub struct Feishu {
    api: Api,
    id: Secret,
    secret: Secret,
    token: Token,
}

impl Feishu {
    pub fn new(api: Api, id: &Secret, secret: &Secret) -> Self {
        Self { api, id: id.clone(), secret: secret.clone(), token: Token::default() }
    }

    async fn fetch_token(&self, chat: Option<&str>) -> Result<(String, Option<u64>), Problem> {
        let request = self.api.request(Method::POST, "/open-apis/auth/v3/tenant_access_token/internal");
        let answer = self.api.send(chat, request.json(&json!({"app_id": self.id, "app_secret": self.secret}))).await?;
        // These codes are all about the app or its secret.
        if let Some(10_003 | 10_005 | 10_014 | 10_015 | 99_991_543) = answer.body["code"].as_u64() {
            return Err(self.api.refusal(&text_of(&answer.body["msg"])));
        }
        let granted = self.body_of(answer)?;
        Ok((self.api.needed(&granted["tenant_access_token"])?, granted["expire"].as_u64()))
    }

    async fn call(&self, chat: Option<&str>, method: Method, path: &str, body: &Value) -> Result<Answer, Problem> {
        let mut is_retry = false;
        loop {
            let token = self.token.get(self.fetch_token(chat)).await?;
            let request = self.api.request(method.clone(), &format!("/open-apis{path}")).bearer_auth(&token);
            let request = request.header("content-type", "application/json; charset=utf-8");
            let answer =
                self.api.send(chat, if body.is_null() { request } else { request.body(body.to_string()) }).await?;
            if std::mem::replace(&mut is_retry, true) || !STALE_TOKEN.iter().any(|code| answer.body["code"] == *code) {
                return Ok(answer);
            }
            self.token.forget(&token).await;
        }
    }

    /// The status says little, since most failures come with 200 or 400.
    fn body_of(&self, answer: Answer) -> Result<Value, Problem> {
        match &answer.body["code"] {
            code if *code == 0 => Ok(answer.body),
            code => Err(self.api.rejection(&answer, &format!("{code} {}", text_of(&answer.body["msg"])))),
        }
    }

    async fn bot(&self) -> Result<Value, Problem> {
        Ok(self.body_of(self.call(None, Method::GET, "/bot/v3/info", &Value::Null).await?)?["bot"].take())
    }

    /// Adds the card to `body`. Markdown that Feishu will not have goes as plain text.
    async fn show(
        &self,
        (method, path, mut body): (Method, &str, Value),
        chat: &str,
        text: &str,
        buttons: &[Button],
    ) -> Result<Value, Problem> {
        let text = without_mentions(&markup::without_pictures(text));
        body["content"] = card(json!({"tag": "markdown", "content": text}), chat, buttons);
        let mut answer = self.call(Some(chat), method.clone(), path, &body).await?;
        if answer.body["code"] == CARD_REFUSED {
            body["content"] =
                card(json!({"tag": "div", "text": {"tag": "plain_text", "content": text}}), chat, buttons);
            answer = self.call(Some(chat), method, path, &body).await?;
        }
        self.body_of(answer)
    }
}

#[async_trait]
impl Transport for Feishu {
    fn limits(&self, _chat: &str) -> Limits {
        // A request takes 30 KB, and escaping twice makes up to seven bytes of a character.
        Limits { length: 4000, cost: |_| 1, pause: Duration::from_secs(1) }
    }

    async fn identify(&self) -> Result<String, Problem> {
        self.api.needed(&self.bot().await?["app_name"])
    }

    async fn listen(&self, ear: &dyn Ear) -> Result<(), Problem> {
        let bot = self.bot().await?;
        let request = self.api.request(Method::POST, "/callback/ws/endpoint").header("locale", "en");
        let endpoint = self.api.send(None, request.json(&json!({"AppID": self.id, "AppSecret": self.secret}))).await?;
        let endpoint = self.body_of(endpoint)?["data"].take();
        let url = self.api.needed(&endpoint["URL"])?;
        let query = url::Url::parse(&url).map_err(dropped)?;
        let service = query.query_pairs().find(|(key, _)| key == "service_id").and_then(|(_, id)| id.parse().ok());
        let ping = Frame { service: service.unwrap_or_default(), ..Frame::default() }.with_header("type", "ping");
        let seconds = endpoint["ClientConfig"]["PingInterval"].as_u64().unwrap_or(USUAL_PING_SECONDS).clamp(1, 3600);
        let (mut socket, mut pieces) = (Socket::open(&self.api, &url).await?, Pieces::default());
        ear.note(ChannelState::Connected { bot: text_of(&bot["app_name"]) });
        let mut pings = tokio::time::interval(Duration::from_secs(seconds));
        pings.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let bytes = tokio::select! {
                _ = pings.tick() => None,
                bytes = socket.next() => Some(bytes?),
            };
            let Some(bytes) = bytes else {
                socket.send(ping.encode_to_vec()).await?;
                continue;
            };
            let (frame, began) = (Frame::decode(bytes).map_err(dropped)?, Instant::now());
            let Some(payload) = Some(&frame).filter(|frame| frame.method == DATA).and_then(|frame| pieces.add(frame))
            else {
                continue;
            };
            if let Some(message) = read(&serde_json::from_slice(&payload).unwrap_or_default(), &bot["open_id"]) {
                ear.hear(message).await?;
            }
            let receipt = Frame { payload: json!({"code": 200}).to_string().into(), ..frame };
            socket.send(receipt.with_header("biz_rt", began.elapsed().as_millis()).encode_to_vec()).await?;
        }
    }

    async fn send(&self, chat: &str, text: &str, buttons: &[Button]) -> Result<String, Problem> {
        let (kind, receiver) = match Place::of(chat) {
            Place::Direct(person) => ("open_id", person),
            Place::Group { id, .. } => ("chat_id", id),
        };
        // With `uuid`, a second try makes no second message.
        let body =
            json!({"receive_id": receiver, "msg_type": "interactive", "uuid": rand::random::<u128>().to_string()});
        let path = format!("/im/v1/messages?receive_id_type={kind}");
        self.api.needed(&self.show((Method::POST, &path, body), chat, text, buttons).await?["data"]["message_id"])
    }

    async fn edit(&self, chat: &str, message: &str, text: &str) -> Result<(), Problem> {
        self.show((Method::PATCH, &format!("/im/v1/messages/{message}"), json!({})), chat, text, &[]).await.map(drop)
    }
}

/// As the string that the API takes. A press does not say whether its chat is a direct one, so the button does.
fn card(text: Value, chat: &str, buttons: &[Button]) -> Value {
    let button = |Button { label, command }: &Button| {
        let callback = json!({"type": "callback", "value": {"command": command, "chat": chat}});
        json!({"tag": "button", "text": {"tag": "plain_text", "content": label}, "behaviors": [callback]})
    };
    let elements = Value::from_iter([text].into_iter().chain(buttons.iter().map(button)));
    let config = json!({"update_multi": true, "enable_forward": buttons.is_empty()});
    json!({"schema": "2.0", "config": config, "body": {"elements": elements}}).to_string().into()
}

/// Breaks the tag `<at …>`, in code too, since Feishu may not agree on where code is.
fn without_mentions(text: &str) -> String {
    let mut calm = String::new();
    for piece in text.split_inclusive('<') {
        let name = piece.trim_start().split(|letter: char| !letter.is_ascii_alphabetic()).next();
        if calm.ends_with('<') && name.is_some_and(|name| name.eq_ignore_ascii_case("at")) {
            calm.push(JOINER);
        }
        calm.push_str(piece);
    }
    calm
}

fn read(payload: &Value, bot: &Value) -> Option<Inbound> {
    let event = &payload["event"];
    match payload["header"]["event_type"].as_str()? {
        "im.message.receive_v1" if event["sender"]["sender_type"] == "user" => read_message(event, bot),
        "card.action.trigger" => Some(Inbound {
            id: text_of(&payload["header"]["event_id"]),
            chat: event["action"]["value"]["chat"].as_str()?.to_owned(),
            sender: text_of(&event["operator"]["open_id"]),
            text: text_of(&event["action"]["value"]["command"]),
            ..Inbound::default()
        }),
        _ => None,
    }
}

/// A link's address is kept, unless it is what the link says.
fn written_as(piece: &Value) -> String {
    match (text_of(&piece["text"]), text_of(&piece["href"])) {
        (text, address) if address.is_empty() || address == text => text,
        (text, address) => format!("{text} ({address})"),
    }
}

fn read_message(event: &Value, bot: &Value) -> Option<Inbound> {
    let (message, sender) = (&event["message"], text_of(&event["sender"]["sender_id"]["open_id"]));
    let (mentions, is_bot) = (items(&message["mentions"]), |mention: &Value| mention["id"]["open_id"] == *bot);
    let chat = match message["chat_type"] == "p2p" {
        true => direct_chat(&sender),
        false => mentions.iter().any(is_bot).then(|| text_of(&message["chat_id"]))?,
    };
    let content: Value = serde_json::from_str(message["content"].as_str()?).ok()?;
    // A rich text is lines of pieces.
    let lines = items(&content["content"]).iter().map(items);
    let written = lines.clone().map(|line| String::from_iter(line.iter().map(written_as)) + "\n");
    let mut text = text_of(&content["text"]) + &text_of(&content["title"]) + "\n" + &written.collect::<String>();
    // Backwards, since `@_user_1` begins `@_user_10`.
    for mention in mentions.iter().rev().filter(|mention| mention["key"].as_str().is_some_and(|key| !key.is_empty())) {
        let name = if is_bot(mention) { String::new() } else { format!("@{}", text_of(&mention["name"])) };
        text = text.replace(&text_of(&mention["key"]), &name);
    }
    let has_files =
        FILES.iter().any(|kind| message["message_type"] == *kind) || lines.flatten().any(|piece| piece["tag"] == "img");
    // The event's own id may differ between deliveries.
    Some(Inbound { id: text_of(&message["message_id"]), chat, sender, sender_name: String::new(), text, has_files })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rich_text_keeps_its_lines_and_the_addresses_of_its_links() {
        let link = json!({"tag": "a", "text": "this", "href": "https://a.test"});
        let content = json!({"title": "Read", "content": [[link], [{"tag": "text", "text": "please"}]]});
        let message = json!({"chat_type": "p2p", "message_type": "post", "content": content.to_string()});
        let heard = read_message(&json!({"message": message}), &json!("bot")).unwrap();
        assert_eq!(heard.text, "Read\nthis (https://a.test)\nplease\n");
    }
}
