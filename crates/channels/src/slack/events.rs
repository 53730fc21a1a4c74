//! Messages and presses, out of what Socket Mode delivers.
//!
//! slack-morphism's type for a whole event fails on any part that it cannot parse, such as the `team` that is null in
//! some presses. So each part that a bot needs is read by itself, and blocks and profiles are never parsed.

use serde_json::{Value, from_value};
use slack_morphism::{
    SlackBasicChannelInfo, SlackBasicUserInfo, SlackMessageOrigin, SlackMessageSender,
    events::{SlackInteractionActionInfo, SlackMessageEventType},
};

use super::ESCAPES;
use crate::{Inbound, direct_chat, items, text_of};

fn only(object: &Value, fields: &[&str]) -> Value {
    fields.iter().map(|field| (*field, object[*field].clone())).collect()
}

pub fn origin_of(message: &Value) -> Option<SlackMessageOrigin> {
    from_value(only(message, &["ts", "channel", "channel_type", "thread_ts"])).ok()
}

/// In a channel, each thread is a chat, and a mention outside one starts one.
fn chat_of(channel: &str, person: &str, message: &SlackMessageOrigin) -> String {
    let thread = message.thread_ts.as_ref().unwrap_or(&message.ts);
    if channel.starts_with('D') { direct_chat(person) } else { format!("{channel}:{thread}") }
}

pub fn read_message(event: &Value, bot: &str) -> Option<Inbound> {
    use SlackMessageEventType::{FileShare, MeMessage, ThreadBroadcast};

    let origin = origin_of(event)?;
    let sender: SlackMessageSender = from_value(only(event, &["user", "bot_id"])).ok()?;
    let subtype: Option<SlackMessageEventType> = from_value(event["subtype"].clone()).ok()?;
    let is_direct = origin.channel_type.as_ref().is_some_and(|kind| kind.0 == "im");
    let is_for_bot = event["type"] == "app_mention" || event["type"] == "message" && is_direct;
    // The other subtypes are edits, joins and the like.
    let is_said = matches!(subtype, None | Some(FileShare | MeMessage | ThreadBroadcast));
    if !is_for_bot || !is_said || sender.bot_id.is_some() {
        return None;
    }
    let (channel, sender) = (origin.channel.as_ref()?, sender.user?.0);
    let text = without_links(&text_of(&event["text"]).replace(&format!("<@{bot}>"), ""));
    Some(Inbound {
        id: format!("{channel} {}", origin.ts),
        chat: chat_of(&channel.0, &sender, &origin),
        sender,
        sender_name: text_of(&event["user_profile"]["name"]),
        text: ESCAPES.iter().rfold(text, |text, (sign, escape)| text.replace(escape, sign)),
        has_files: !items(&event["files"]).is_empty(),
    })
}

/// Slack wraps each address that a person types, even in code, and puts what they typed after a bar if it added a scheme.
fn without_links(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, after) = piece.split_once('>').unwrap_or((piece, ""));
        plain += &match inside.split_once('|') {
            Some((target, label)) if target.ends_with(label) => format!("{label}{after}"),
            Some((target, label)) => format!("{label} ({target}){after}"),
            None => format!("{inside}{after}"),
        };
    }
    plain
}

pub fn read_press(press: &Value) -> Option<Inbound> {
    let action = only(&press["actions"][0], &["type", "action_id", "value", "action_ts"]);
    let action: SlackInteractionActionInfo = from_value(action).ok().filter(|_| press["type"] == "block_actions")?;
    let user: SlackBasicUserInfo = from_value(only(&press["user"], &["id", "username"])).ok()?;
    let channel: SlackBasicChannelInfo = from_value(only(&press["channel"], &["id"])).ok()?;
    Some(Inbound {
        id: format!("{} {}", user.id, action.action_ts?),
        chat: chat_of(&channel.id.0, &user.id.0, &origin_of(&press["message"])?),
        sender: user.id.0,
        sender_name: user.username.unwrap_or_default(),
        text: action.value?,
        has_files: false,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn mention() -> Value {
        let text = "<@B> is <http://a.test|a.test> &lt; &amp;lt; <https://b.test>?";
        json!({"type": "app_mention", "user": "U", "channel": "C", "ts": "2.0", "thread_ts": "1.0", "text": text})
    }

    #[test]
    fn text_is_read_as_typed() {
        let heard = read_message(&mention(), "B").unwrap();
        assert_eq!([heard.chat, heard.text], ["C:1.0", " is a.test < &lt; https://b.test?"]);
    }

    #[test]
    fn bots_and_edits_are_not_heard() {
        for (field, value) in [("bot_id", "B2"), ("subtype", "message_changed"), ("subtype", "not_yet_invented")] {
            let mut event = mention();
            event[field] = value.into();
            assert_eq!(read_message(&event, "B"), None);
        }
    }

    #[test]
    fn a_press_needs_no_team_and_no_readable_blocks() {
        let press = json!({
            "type": "block_actions", "team": null, "user": {"id": "U"}, "channel": {"id": "C"},
            "message": {"ts": "2.0", "thread_ts": "1.0", "blocks": 7},
            "actions": [{"type": "button", "action_id": "a", "value": "/go", "action_ts": "3.0", "text": 7}],
        });
        let heard = read_press(&press).unwrap();
        assert_eq!([heard.id, heard.chat, heard.text], ["U 3.0", "C:1.0", "/go"]);
    }

    #[test]
    fn fuzzed_events_are_read_or_dropped() {
        plenum_testing::fuzz_json(&[mention()], |event| drop((read_message(event, "B"), read_press(event))));
        plenum_testing::fuzz_text(&["<@U1> <https://a.test|a> &lt;b&gt; <#C1|c>"], |text| drop(without_links(text)));
    }
}
