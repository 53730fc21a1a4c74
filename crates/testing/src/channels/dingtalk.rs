//! DingTalk's robot API, its cards on the public templates, and Stream mode.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::{FakeChannel, Post, Protocol, Response, Said, State, frame, inner, items, text_of};
use crate::Received;

const APP: [&str; 2] = ["dingfakeapp", "fake-dingtalk-secret"];
const MESSAGES: &str = "/v1.0/im/bot/messages/get";
const PRESSES: &str = "/v1.0/card/instances/callback";
const TEMPLATES: [&str; 2] =
    ["02fcf2f4-5e02-4a85-b672-46d1f715543e.schema", "382e4302-551d-4880-bf29-a30acfab2e71.schema"];
const MAX_MESSAGE_BYTES: usize = 15_000;

pub struct Dingtalk;

fn delivered(body: &Value) -> Option<Post> {
    let (model, chat) = match body["openSpaceId"].as_str()?.strip_prefix("dtv1.card//")?.split_once('.')? {
        ("IM_ROBOT", person) if body["imRobotOpenDeliverModel"]["spaceType"] == "IM_ROBOT" => {
            ("imRobot", format!("@{person}"))
        }
        ("IM_GROUP", group) => ("imGroup", group.to_owned()),
        _ => return None,
    };
    let (space, delivery) = (&body[format!("{model}OpenSpaceModel")], &body[format!("{model}OpenDeliverModel")]);
    let is_known = TEMPLATES.iter().any(|template| body["cardTemplateId"] == *template);
    let is_whole = space["supportForward"].is_boolean() && delivery["robotCode"] == APP[0];
    let pings = delivery.get("atUserIds").or(body.get("cardAtUserIds")).is_some();
    let post = Post { id: text_of(&body["outTrackId"]), chat, pings, is_unfinished: true, ..Post::default() };
    (is_known && is_whole && body["callbackType"] == "STREAM").then_some(post)
}

/// A card shows only the parts that its layout names.
fn updated(body: &Value) -> Option<Post> {
    let data = &body["cardData"]["cardParamMap"];
    data.as_object().filter(|data| data.values().all(Value::is_string))?;
    let layout = inner(&data["sys_full_json_obj"]);
    let text = String::from_iter(items(&layout["order"]).filter_map(|part| data[text_of(part)].as_str()));
    let has_buttons = items(&layout["order"]).any(|part| part == "msgButtons");
    let buttons = items(&layout["msgButtons"]).filter(|button| has_buttons && button["request"] == true);
    Some(Post {
        versions: vec![text],
        buttons: buttons.map(|button| (text_of(&button["text"]), button["id"].clone())).collect(),
        is_unfinished: data["flowStatus"] != "3",
        ..Post::default()
    })
}

/// Only an update finishes a card here, since that is the last that is sent for one.
fn streamed(body: &Value) -> Option<Post> {
    let is_whole = body["guid"].is_string() && body["key"] == "msgContent" && body["isFull"] == true;
    let post = Post { is_unfinished: true, ..Post::new(String::new(), &body["content"], false) };
    is_whole.then_some(post)
}

fn plain_message(body: &Value) -> Option<Post> {
    let person = body["userIds"][0].as_str().map(|person| format!("@{person}"));
    let chat = person.unwrap_or_else(|| text_of(&body["openConversationId"]));
    let is_valid = body["msgKey"] == "sampleMarkdown" && body["msgParam"].as_str()?.len() <= MAX_MESSAGE_BYTES;
    is_valid.then(|| Post::new(chat, &inner(&body["msgParam"])["text"], false))
}

impl Protocol for Dingtalk {
    fn credentials(&self) -> &'static [&'static str] {
        &APP
    }

    fn serve(&self, request: &Received, state: &mut State) -> Option<Response> {
        let (body, is_own) = (request.json(), request.json()["robotCode"] == APP[0]);
        let result = match (request.method.as_str(), request.path.as_str()) {
            ("POST", "/v1.0/oauth2/accessToken") => match body == json!({"appKey": APP[0], "appSecret": APP[1]}) {
                true => Ok(json!({"accessToken": state.new_token(), "expireIn": 7200})),
                false => Err("invalidClientIdOrSecret"),
            },
            ("POST", "/v1.0/gateway/connections/open")
                if json!([body["clientId"], body["clientSecret"]]) == json!(APP)
                    && items(&body["subscriptions"]).map(|one| text_of(&one["topic"])).eq([MESSAGES, PRESSES]) =>
            {
                Ok(json!({"endpoint": state.socket_url, "ticket": "a ticket"}))
            }
            _ if request.header("x-acs-dingtalk-access-token") != Some(&state.token()) => Err("InvalidAuthentication"),
            (_, path) if state.is_restricted && path.starts_with("/v1.0/card/") => {
                return Some((403, json!({"code": "Forbidden.AccessDenied.AccessTokenPermissionDenied"})));
            }
            ("POST", "/v1.0/card/instances/createAndDeliver") => delivered(&body)
                .map(|post| json!({"outTrackId": state.post(post), "deliverResults": [{"success": true}]}))
                .map(|result| json!({"success": true, "result": result}))
                .ok_or("param.invalid"),
            ("PUT", path @ ("/v1.0/card/instances" | "/v1.0/card/streaming")) => {
                let new = if path.ends_with("streaming") { streamed(&body) } else { updated(&body) };
                let edited = new.and_then(|new| state.edit(&text_of(&body["outTrackId"]), new));
                edited.map(|()| json!({"success": true, "result": true})).ok_or("param.invalid")
            }
            ("POST", "/v1.0/robot/oToMessages/batchSend" | "/v1.0/robot/groupMessages/send") if is_own => {
                plain_message(&body).map(|post| json!({"processQueryKey": state.post(post)})).ok_or("invalidParameter")
            }
            _ => Err("invalidParameter"),
        };
        Some(result.map_or_else(|code| (400, json!({"code": code, "message": "refused"})), |reply| (200, reply)))
    }

    fn too_fast(&self) -> (&'static str, Value) {
        ("Retry-After", json!({"code": "Forbidden.AccessDenied.QpsLimitForApi", "message": "too many calls"}))
    }

    fn message(&self, Said { number, person, is_in_group, mentions_bot, text }: Said) -> Value {
        json!({
            "msgId": format!("msg{number}=="), "msgtype": "text", "text": {"content": format!(" {text}")},
            "conversationType": if is_in_group { "2" } else { "1" },
            "conversationId": if is_in_group { FakeChannel::GROUP } else { "cidDirect==" },
            "isInAtList": mentions_bot,
            "senderStaffId": person, "senderNick": "Ann", "senderCorpId": "corp", "chatbotCorpId": "corp",
        })
    }

    fn press(&self, _number: usize, person: &str, post: &Post, button: &Value) -> Value {
        let content = json!({"cardPrivateData": {"actionIds": ["single_button_node"], "params": {"id": button}}});
        json!({
            "type": "actionCallback", "outTrackId": post.id, "corpId": "corp", "userId": person, "userIdType": 1,
            "spaceType": "im", "spaceId": if post.chat.starts_with('@') { "cidDirect==" } else { &post.chat },
            "content": content.to_string(),
        })
    }

    fn frames(&self, index: usize, event: &Value) -> Vec<Message> {
        let topic = if event["type"] == "actionCallback" { PRESSES } else { MESSAGES };
        let headers = json!({"topic": topic, "messageId": index.to_string(), "contentType": "application/json"});
        vec![frame(json!({"specVersion": "1.0", "type": "CALLBACK", "headers": headers, "data": event.to_string()}))]
    }

    fn receive(&self, bytes: &[u8], state: &mut State) -> Option<Message> {
        let receipt = serde_json::from_slice::<Value>(bytes).ok().filter(|receipt| receipt["code"] == 200)?;
        state.acknowledge(receipt["headers"]["messageId"].as_str()?);
        None
    }
}
