//! DingTalk's robot API, and Stream mode for what comes in.
//!
//! A message is a card, which can stream and have buttons. Where DingTalk refuses one, as it does to an app without the
//! permission, the text goes as a plain message, which cannot be edited.

mod card;

use std::{sync::OnceLock, time::Duration};

use async_trait::async_trait;
use plenum_protocol::{ChannelState, Problem, Secret};
use reqwest::Method;
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use crate::{
    Button, Ear, Inbound, Limits, Place, Transport,
    api::{Answer, Api},
    direct_chat, items,
    socket::Socket,
    text_of,
    token::Token,
};
use card::{Card, Stage};

const MESSAGES: &str = "/v1.0/im/bot/messages/get";
const PRESSES: &str = "/v1.0/card/instances/callback";
const AGENT: &str = concat!("plenum/", env!("CARGO_PKG_VERSION"));
/// A reply of success lists here those who got nothing.
const UNREACHED: [&str; 3] = ["invalidStaffIdList", "filteredStaffIdList", "flowControlledStaffIdList"];
/// Stands in for the id of a plain message.
const PLAIN: &str = "plain";
/// The app may fail to load a streamed card that changes again sooner.
const FRAME_GAP: Duration = Duration::from_millis(500);

pub struct Dingtalk {
    api: Api,
    id: Secret,
    secret: Secret,
    token: Token,
    /// Known from the first message on.
    organisation: OnceLock<String>,
}

impl Dingtalk {
    pub fn new(api: Api, id: &Secret, secret: &Secret) -> Self {
        Self { api, id: id.clone(), secret: secret.clone(), token: Token::default(), organisation: OnceLock::new() }
    }

    /// A request whose body holds the credentials.
    async fn sign_in(&self, chat: Option<&str>, path: &str, body: Value) -> Result<Value, Problem> {
        let request = self.api.request(Method::POST, path).header("accept", "application/json");
        match self.api.send(chat, request.json(&body)).await? {
            answer if [400, 401].contains(&answer.status) && answer.body.is_object() && !answer.is_too_fast() => {
                Err(self.api.refusal(&text_of(&answer.body["code"])))
            }
            answer => self.body_of(answer),
        }
    }

    async fn fetch_token(&self, chat: Option<&str>) -> Result<(String, Option<u64>), Problem> {
        let credentials = json!({"appKey": self.id, "appSecret": self.secret});
        let granted = self.sign_in(chat, "/v1.0/oauth2/accessToken", credentials).await?;
        Ok((self.api.needed(&granted["accessToken"])?, granted["expireIn"].as_u64()))
    }

    async fn call(&self, chat: &str, method: Method, path: &str, body: Value) -> Result<Answer, Problem> {
        let mut is_retry = false;
        loop {
            let token = self.token.get(self.fetch_token(Some(chat))).await?;
            let request = self.api.request(method.clone(), path).header("x-acs-dingtalk-access-token", &token);
            let answer = self.api.send(Some(chat), request.json(&body)).await?;
            let is_stale = answer.status == 401 || answer.body["code"] == "InvalidAuthentication";
            if std::mem::replace(&mut is_retry, true) || !is_stale {
                return Ok(answer);
            }
            self.token.forget(&token).await;
        }
    }

    fn body_of(&self, answer: Answer) -> Result<Value, Problem> {
        let detail = format!("{} {}", text_of(&answer.body["code"]), text_of(&answer.body["message"]));
        match UNREACHED.into_iter().find(|list| !items(&answer.body[*list]).is_empty()) {
            Some(list) => Err(self.api.rejection(&answer, &format!("the person is in {list}"))),
            None if answer.status == 200 => Ok(answer.body),
            None => Err(self.api.rejection(&answer, &detail)),
        }
    }

    /// False if DingTalk will not take the card, which a second try would not change.
    async fn offer(&self, chat: &str, method: Method, path: &str, body: Value) -> Result<bool, Problem> {
        let answer = self.call(chat, method, path, body).await?;
        if answer.status >= 500 || answer.is_too_fast() {
            return self.body_of(answer).map(|_| true);
        }
        let mut outcomes = items(&answer.body["result"]["deliverResults"]).iter().chain([&answer.body]);
        let is_taken = answer.status == 200 && outcomes.all(|outcome| outcome["success"] != false);
        // An earlier try got through.
        Ok(is_taken || answer.body["code"] == "param.cardAlreadyExist")
    }

    async fn deliver(&self, chat: &str, card: &Card, text: &str) -> Result<bool, Problem> {
        let body = card.delivery(self.id.expose(), chat, text);
        self.offer(chat, Method::POST, "/v1.0/card/instances/createAndDeliver", body).await
    }

    async fn update(&self, chat: &str, body: Value) -> Result<bool, Problem> {
        self.offer(chat, Method::PUT, "/v1.0/card/instances", body).await
    }

    async fn stream(&self, chat: &str, frame: Value) -> Result<(), Problem> {
        self.body_of(self.call(chat, Method::PUT, "/v1.0/card/streaming", frame).await?).map(drop)
    }

    async fn finish(&self, chat: &str, card: &Card, text: &str, buttons: &[Button]) -> Result<(), Problem> {
        if self.update(chat, card.update(Stage::Finished, text, buttons)).await? {
            return Ok(());
        }
        self.update(chat, card.update(Stage::Finished, "…", &[])).await.ok();
        self.send_plain(chat, text, buttons).await
    }

    /// Each button becomes the command to type.
    async fn send_plain(&self, chat: &str, text: &str, buttons: &[Button]) -> Result<(), Problem> {
        let (path, mut body) = match Place::of(chat) {
            Place::Direct(person) => ("/v1.0/robot/oToMessages/batchSend", json!({"userIds": [person]})),
            Place::Group { .. } => ("/v1.0/robot/groupMessages/send", json!({"openConversationId": chat})),
        };
        let commands = buttons.iter().map(|Button { label, command }| format!("\n\n`{command}` {label}"));
        let whole = text.to_owned() + &String::from_iter(commands);
        let message = json!({"title": card::preview(text), "text": card::markdown(&whole, "  \n")});
        (body["robotCode"], body["msgKey"], body["msgParam"]) =
            (json!(self.id), "sampleMarkdown".into(), message.to_string().into());
        self.body_of(self.call(chat, Method::POST, path, body).await?).map(drop)
    }
}

#[async_trait]
impl Transport for Dingtalk {
    fn limits(&self, _chat: &str) -> Limits {
        // Each edit counts against the organisation's monthly quota of calls.
        Limits { length: 3000, cost: char::len_utf16, pause: Duration::from_secs(3) }
    }

    /// The API does not tell a robot its name.
    async fn identify(&self) -> Result<String, Problem> {
        self.token.get(self.fetch_token(None)).await.map(|_| "DingTalk robot".into())
    }

    async fn listen(&self, ear: &dyn Ear) -> Result<(), Problem> {
        let bot = self.identify().await?;
        let wanted = [MESSAGES, PRESSES].map(|topic| json!({"type": "CALLBACK", "topic": topic}));
        let body = json!({"clientId": self.id, "clientSecret": self.secret, "subscriptions": wanted, "ua": AGENT});
        let opened = self.sign_in(None, "/v1.0/gateway/connections/open", body).await?;
        let ticket = String::from_iter(byte_serialize(text_of(&opened["ticket"]).as_bytes()));
        let url = format!("{}?ticket={ticket}", self.api.needed(&opened["endpoint"])?);
        let mut socket = Socket::open(&self.api, &url).await?;
        ear.note(ChannelState::Connected { bot });
        loop {
            let frame: Value = serde_json::from_slice(&socket.next().await?).unwrap_or_default();
            let event: Value = serde_json::from_str(&text_of(&frame["data"])).unwrap_or_default();
            let data = match frame["headers"]["topic"].as_str().unwrap_or_default() {
                "disconnect" => return Ok(()),
                "ping" => frame["data"].clone(),
                MESSAGES => {
                    if let Some(message) = read(&event) {
                        self.organisation.get_or_init(|| text_of(&event["chatbotCorpId"]));
                        ear.hear(message).await?;
                    }
                    json!({"response": null}).to_string().into()
                }
                topic => {
                    if let Some(press) = card::read_press(&event).filter(|_| topic == PRESSES) {
                        ear.hear(press).await?;
                    }
                    json!({"response": {}}).to_string().into()
                }
            };
            let headers = json!({"contentType": "application/json", "messageId": frame["headers"]["messageId"]});
            socket.send(json!({"code": 200, "headers": headers, "message": "OK", "data": data}).to_string()).await?;
        }
    }

    async fn send(&self, chat: &str, text: &str, buttons: &[Button]) -> Result<String, Problem> {
        let card = Card::whole(chat, self.organisation.get().map_or("", String::as_str));
        // A card takes two calls of the quota, and one line gains nothing by it.
        if (text.contains('\n') || !buttons.is_empty()) && self.deliver(chat, &card, text).await? {
            return self.finish(chat, &card, text, buttons).await.map(|()| card.0);
        }
        self.send_plain(chat, text, buttons).await.map(|()| PLAIN.into())
    }

    async fn begin(&self, chat: &str, text: &str) -> Result<Option<String>, Problem> {
        let card = Card::streamed();
        if !self.deliver(chat, &card, text).await? {
            return Ok(None);
        }
        self.api.hold(chat, FRAME_GAP);
        // The card is there now, and its last edit makes up for whatever fails here.
        self.update(chat, card.update(Stage::Growing, text, &[])).await.ok();
        self.grow(chat, &card.0, text).await.ok();
        Ok(Some(card.0))
    }

    async fn grow(&self, chat: &str, message: &str, text: &str) -> Result<(), Problem> {
        let streamed = self.stream(chat, Card(message.to_owned()).frame(text, false)).await;
        self.api.hold(chat, FRAME_GAP);
        streamed
    }

    fn marks_growth(&self) -> bool {
        true
    }

    async fn edit(&self, chat: &str, message: &str, text: &str) -> Result<(), Problem> {
        if message == PLAIN {
            return Ok(());
        }
        let card = Card(message.to_owned());
        if card.is_streamed() {
            // Streaming has a permission of its own, and the card can be finished without it.
            self.stream(chat, card.frame(text, true)).await.ok();
        }
        self.finish(chat, &card, text, &[]).await
    }
}

/// Somebody from outside the organisation has no staff id, and cannot be sent to.
fn read(message: &Value) -> Option<Inbound> {
    let sender = message["senderStaffId"].as_str().filter(|id| !id.is_empty())?.to_owned();
    // Staff ids are unique only within an organisation, and a group may hold several.
    if message["senderCorpId"] != message["chatbotCorpId"] {
        return None;
    }
    let chat = match text_of(&message["conversationType"]).as_str() {
        "1" => direct_chat(&sender),
        _ => (message["isInAtList"] == true).then(|| text_of(&message["conversationId"]))?,
    };
    let pieces = items(&message["content"]["richText"]);
    let text =
        text_of(&message["text"]["content"]) + &String::from_iter(pieces.iter().map(|piece| text_of(&piece["text"])));
    let has_files = pieces.iter().chain([&message["content"]]).any(|piece| piece.get("downloadCode").is_some());
    Some(Inbound {
        id: text_of(&message["msgId"]),
        chat,
        sender,
        sender_name: text_of(&message["senderNick"]),
        text,
        has_files,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_success_that_reached_nobody_is_a_failure_and_rate_limits_come_with_any_status() {
        let secret = Secret::new("secret");
        let robot = Dingtalk::new(Api::new("http://127.0.0.1:1", &[]).unwrap(), &secret, &secret);
        let listing = |list: &str, people: &[&str]| Answer { status: 200, body: json!({list: people}) };
        for list in UNREACHED {
            assert!(robot.body_of(listing(list, &["1"])).is_err() && robot.body_of(listing(list, &[])).is_ok());
        }
        assert!(listing("flowControlledStaffIdList", &["1"]).is_too_fast());
        for code in ["send.too.fast", "send.byToken.tooFast", "too.many.group", "too.many.people"] {
            assert!(Answer { status: 400, body: json!({"code": code}) }.is_too_fast());
        }
    }
}
