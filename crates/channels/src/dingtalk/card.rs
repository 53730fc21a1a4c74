//! Cards on DingTalk's public templates, which any app may use without building one.

use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Value, json};

use crate::{
    Button, Inbound, Place, direct_chat,
    markup::{self, JOINER},
    text_of,
};

/// The one that DingTalk's channel SDKs stream into.
const STREAMED_TEMPLATE: &str = "02fcf2f4-5e02-4a85-b672-46d1f715543e.schema";
/// The one that its Python Stream SDK puts buttons on.
const WHOLE_TEMPLATE: &str = "382e4302-551d-4880-bf29-a30acfab2e71.schema";
const PREVIEW_CHARACTERS: usize = 60;
const STREAMED: &str = "streamed";
const IN_GROUP: &str = "group";

/// A card's `flowStatus`.
#[derive(Clone, Copy)]
pub enum Stage {
    Empty = 1,
    Growing = 2,
    Finished = 3,
}

/// Its id says all that an edit or a press needs to know, also after a restart.
pub struct Card(pub String);

impl Card {
    pub fn streamed() -> Self {
        Self(format!("{STREAMED}_{:x}", rand::random::<u64>()))
    }

    /// In a group, only the people of `organisation` can press its buttons.
    pub fn whole(chat: &str, organisation: &str) -> Self {
        Self(match Place::of(chat) {
            Place::Direct(_) => format!("direct_{:x}", rand::random::<u64>()),
            Place::Group { .. } => format!("{IN_GROUP}_{:x}_{organisation}", rand::random::<u64>()),
        })
    }

    pub fn is_streamed(&self) -> bool {
        self.0.starts_with(STREAMED)
    }

    /// It arrives empty. `text` is only for the list of chats.
    pub fn delivery(&self, robot: &str, chat: &str, text: &str) -> Value {
        let mut body = json!({
            "cardTemplateId": if self.is_streamed() { STREAMED_TEMPLATE } else { WHOLE_TEMPLATE },
            "outTrackId": self.0,
            "callbackType": "STREAM",
            "userIdType": 1,
            "cardData": {"cardParamMap": {"flowStatus": (Stage::Empty as u8).to_string()}},
        });
        let preview = preview(text);
        let space =
            json!({"supportForward": self.is_streamed(), "lastMessageI18n": {"ZH_CN": preview, "EN_US": preview}});
        match Place::of(chat) {
            Place::Direct(person) => {
                body["openSpaceId"] = format!("dtv1.card//IM_ROBOT.{person}").into();
                body["imRobotOpenSpaceModel"] = space;
                body["imRobotOpenDeliverModel"] = json!({"spaceType": "IM_ROBOT", "robotCode": robot});
            }
            Place::Group { .. } => {
                body["openSpaceId"] = format!("dtv1.card//IM_GROUP.{chat}").into();
                body["imGroupOpenSpaceModel"] = space;
                body["imGroupOpenDeliverModel"] = json!({"robotCode": robot});
            }
        }
        body
    }

    /// It replaces all of the card's data. Each value must be a string.
    pub fn update(&self, stage: Stage, text: &str, buttons: &[Button]) -> Value {
        let field = if self.is_streamed() { "msgContent" } else { "staticMsgContent" };
        let button = |Button { label, command }: &Button| json!({"text": label, "id": command, "color": "blue", "request": true});
        let layout = match buttons {
            [] => json!({"order": [field]}),
            _ => json!({"order": [field, "msgButtons"], "msgButtons": Value::from_iter(buttons.iter().map(button))}),
        };
        let mut data = json!({
            "flowStatus": (stage as u8).to_string(),
            "msgContent": "",
            "staticMsgContent": "",
            "sys_full_json_obj": layout.to_string(),
            "config": json!({"autoLayout": true}).to_string(),
        });
        data[field] = markdown(text, "<br>").into();
        json!({"outTrackId": self.0, "cardData": {"cardParamMap": data}})
    }

    /// Markdown is streamed as the whole text so far.
    pub fn frame(&self, text: &str, is_last: bool) -> Value {
        json!({
            "outTrackId": self.0,
            "guid": format!("{:x}", rand::random::<u128>()),
            "key": "msgContent",
            "content": markdown(text, "<br>"),
            "isFull": true,
            "isFinalize": is_last,
            "isError": false,
        })
    }
}

/// A press has no id of its own, and its frame gets a new one with each delivery. So a person's button counts once.
pub fn read_press(press: &Value) -> Option<Inbound> {
    let (card, sender) = (press["outTrackId"].as_str()?, text_of(&press["userId"]));
    let chat = match Vec::from_iter(card.splitn(3, '_')).as_slice() {
        [IN_GROUP, _, organisation] if press["corpId"] != *organisation => return None,
        [IN_GROUP, ..] if let Some(group) = press["spaceId"].as_str().filter(|id| !id.is_empty()) => group.to_owned(),
        _ => direct_chat(&sender),
    };
    // `actionIds` names the template's node, which is the same for all buttons.
    let content: Value = serde_json::from_str(press["content"].as_str()?).ok()?;
    let text = content["cardPrivateData"]["params"]["id"].as_str()?.to_owned();
    Some(Inbound { id: format!("{card} {sender} {text}"), chat, sender, text, ..Inbound::default() })
}

pub fn preview(text: &str) -> String {
    let line = text.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or("Plenum");
    line.chars().take(PREVIEW_CHARACTERS).collect()
}

/// DingTalk joins a paragraph's lines unless they end in `line_end`, and obeys tags, such as those of a mention.
pub fn markdown(text: &str, line_end: &str) -> String {
    let text = markup::without_pictures(text);
    let (mut written, mut at) = (String::new(), 0);
    for (event, place) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
        let (new, end) = match event {
            Event::SoftBreak => {
                let rest = text[place.end..].trim_start_matches([' ', '\t', '>']);
                (line_end.to_owned(), text.len() - rest.len())
            }
            Event::Html(_) | Event::InlineHtml(_) if &text[place.clone()] != "<br>" => {
                (text[place.clone()].replace('<', &format!("<{JOINER}")), place.end)
            }
            _ => continue,
        };
        if let Some(before) = text.get(at..place.start) {
            written.extend([before, &new]);
            at = end;
        }
    }
    written + &text[at..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lines_stay_lines_and_tags_become_text_except_in_code() {
        let kept = "\n\n|a|\n|-|\n|b<br>c|\n\n```\n<b>\nd\n```";
        let written = markdown(&format!("one\ntwo <a atId=1>\n\n> three\n> four{kept}"), "<br>");
        assert_eq!(written, format!("one<br>two <\u{2060}a atId=1>\n\n> three<br>four{kept}"));
    }

    #[test]
    fn a_press_in_a_group_counts_only_from_the_robots_own_organisation() {
        let content = json!({"cardPrivateData": {"actionIds": ["node"], "params": {"id": "/go"}}}).to_string();
        let heard = |chat: &str, organisation: &str| {
            let card = Card::whole(chat, "own").0;
            let press =
                json!({"outTrackId": card, "corpId": organisation, "userId": "1", "spaceId": "g", "content": content});
            read_press(&press).map(|press| [press.chat, press.text])
        };
        assert_eq!(heard("@1", "own").unwrap(), ["@1", "/go"]);
        assert_eq!(heard("g", "own").unwrap(), ["g", "/go"]);
        assert_eq!(heard("g", "other"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_letter_is_lost_or_doubled(text in "(\\*|`|```\n|> |- |\t|\r\n|\n|<p>|<p\n|\\||!\\[|\\]\\(x\\)|猫|a){0,30}") {
            let letters = |text: &str| text.matches(['a', '猫']).count();
            prop_assert_eq!(letters(&markdown(&text, "<br>")), letters(&text));
        }
    }
}
