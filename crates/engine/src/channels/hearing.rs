//! A message's way in: whether its sender is admitted, whether it is new, and what it asks for.

use plenum_channels::{Inbound, is_id};
use plenum_protocol::{ChannelMember, Problem};

use super::{
    Chat, attending,
    orders::{HELP, Order},
    pairing, questions, talking, triggering,
};
use crate::core::Core;

/// A message is claimed before anything is done, so a crash may lose one but never repeats it.
pub fn hear(core: &mut Core, chat: &Chat, message: Inbound) -> Result<(), Problem> {
    // Unacknowledged, it waits for whoever runs the channel next.
    attending::settings(core, chat.line.channel).ok_or(Problem::Ended)?;
    if !is_id(&message.sender) {
        return Ok(());
    }
    let member = member(core, chat, &message.sender)?;
    match (Order::read(&message.text), member) {
        (Order::Pair(code), member) => {
            pairing::try_code(core, chat, &message, code, member.is_some_and(|one| one.is_owner))?
        }
        (_, None) => pairing::turn_away(core, chat, &message.sender),
        (order, Some(member)) if core.store.claim_delivery(chat.line.channel, &message.id)? => {
            if message.has_files {
                chat.say(core, "I read only text here, and no pictures or files.");
            }
            let is_taken = match order {
                Order::Ask("") => Ok(message.has_files),
                Order::Ask(prompt) => triggering::fire(core, chat, &member, prompt),
                _ => Ok(false),
            };
            match is_taken {
                Ok(true) => {}
                Ok(false) => obey(core, chat, &member, &message.text),
                Err(problem) => tell(core, chat, Err(problem)),
            }
        }
        _ => {}
    }
    Ok(())
}

pub fn member(core: &Core, chat: &Chat, id: &str) -> Result<Option<ChannelMember>, Problem> {
    Ok(core.store.channel_members(chat.line.channel)?.into_iter().find(|member| member.id == id))
}

pub fn obey(core: &mut Core, chat: &Chat, member: &ChannelMember, text: &str) {
    let outcome = match Order::read(text) {
        Order::Help | Order::Pair(_) | Order::Ask("") => help(chat),
        Order::Ask(_) | Order::Compare(_) if talking::is_busy(core, chat) => talking::put_off(core, chat, member, text),
        Order::Ask(prompt) => talking::ask(core, chat, member, prompt),
        Order::Compare(prompt) => talking::compare(core, chat, prompt),
        Order::New => talking::start_afresh(core, chat),
        Order::Status => talking::status(core, chat, member),
        Order::Stop => talking::stop(core, chat),
        Order::Reply { code, response } => questions::answer(core, chat, member, code, response),
    };
    tell(core, chat, outcome);
}

fn help(chat: &Chat) -> Remark {
    let commands = HELP.map(|(command, effect)| format!("{} {effect}", chat.typed(command)));
    remark(format!("Write to me, and the agent answers. In a group, mention me.\n\n{}", commands.join("\n")))
}

pub fn tell(core: &mut Core, chat: &Chat, outcome: Remark) {
    if let Some(remark) = outcome.unwrap_or_else(|problem| Some(failure(&problem))) {
        chat.say(core, remark);
    }
}

/// What there is to tell the chat at once.
pub type Remark = Result<Option<String>, Problem>;

pub fn remark(text: impl Into<String>) -> Remark {
    Ok(Some(text.into()))
}

pub fn failure(problem: &Problem) -> String {
    format!("That failed: {problem}.")
}
