//! Each chat's lasting conversation. It takes one prompt at a time, and later ones wait their turn.

use std::collections::{HashMap, VecDeque};

use plenum_protocol::{
    AgentSettings, Assignment, ChannelId, ChannelMember, ChannelSettings, Column, CompareCommand, ConversationId,
    Message, Outline, Problem, Run, RunId,
};

use super::{
    Chat, attending,
    hearing::{self, Remark, remark},
    questions, relay,
};
use crate::{chat, compare, core::Core, runs};

const MAX_WAITING_PROMPTS: usize = 10;

pub type BusyChats = HashMap<(ChannelId, String), Busy>;

#[derive(Default)]
pub struct Busy {
    /// Those whose answers are being relayed.
    runs: Vec<RunId>,
    /// Each with its sender.
    waiting: VecDeque<(String, String)>,
}

fn settings(core: &Core, chat: &Chat) -> Result<ChannelSettings, Problem> {
    attending::settings(core, chat.line.channel).cloned().ok_or(Problem::Ended)
}

/// `None` too once it has been deleted.
fn outline(core: &Core, chat: &Chat) -> Result<Option<Outline>, Problem> {
    core.store.conversation_of_chat(chat.line.channel, &chat.id)?.map_or(Ok(None), |id| core.store.outline(id))
}

/// The last prompt and its answer, and maybe more before them.
fn last_turn(core: &Core, outline: Option<&Outline>) -> Result<Vec<Message>, Problem> {
    outline.map_or(Ok(Vec::new()), |outline| Ok(core.store.branch_end(outline.id, outline.leaf, 0)?.messages))
}

pub fn ask(core: &mut Core, chat: &Chat, member: &ChannelMember, prompt: &str) -> Remark {
    let (agent, outline) = (settings(core, chat)?.agent, outline(core, chat)?);
    // A workflow takes the next message for the answer to its question.
    if !member.is_owner && last_turn(core, outline.as_ref())?.last().is_some_and(questions::asks_for_approval) {
        return remark(format!(
            "This conversation waits for an owner's approval. {} starts another.",
            chat.typed("new")
        ));
    }
    let seated = outline.as_ref().and_then(|outline| outline.columns.first()).filter(|column| column.agent == agent);
    let mut column = seated.cloned().unwrap_or_else(|| Column::new(agent, AgentSettings::default()));
    // Tools that were given to this conversation in the studio are not for everybody in the chat.
    column.settings.assignment = Assignment::default();
    let id = outline.as_ref().map_or_else(ConversationId::generate, |outline| outline.id);
    let run = chat::send(core, id, column, outline.as_ref().and_then(|outline| outline.leaf), prompt.into())?;
    follow(core, chat, &run);
    if outline.is_none() {
        core.store.set_conversation_of_chat(chat.line.channel, &chat.id, Some(id))?;
    }
    Ok(None)
}

/// Only the channel's settings name agents, since some have tools or cost money.
pub fn compare(core: &mut Core, chat: &Chat, prompt: &str) -> Remark {
    let ChannelSettings { agent, compared, .. } = settings(core, chat)?;
    if compared.is_empty() {
        return remark("My owner has not chosen any agents to compare with.");
    }
    let last = last_turn(core, outline(core, chat)?.as_ref())?.into_iter().rfind(|message| message.answer().is_none());
    let Some(prompt) = Some(prompt.to_owned()).filter(|given| !given.is_empty()).or(last.map(|last| last.text()))
    else {
        return remark(format!("Say what to ask, as {}.", chat.typed("compare PROMPT")));
    };
    let columns =
        [agent].into_iter().chain(compared).map(|agent| Column::new(agent, AgentSettings::default())).collect();
    let start = CompareCommand::Start { id: ConversationId::generate(), columns, prompt: prompt.as_str().into() };
    if let crate::core::Response::Now(reply) = compare::serve(core, start)?
        && let plenum_protocol::Reply::Run(run) = *reply
    {
        follow(core, chat, &run);
    }
    Ok(None)
}

pub fn start_afresh(core: &mut Core, chat: &Chat) -> Remark {
    stop(core, chat)?;
    core.store.set_conversation_of_chat(chat.line.channel, &chat.id, None)?;
    remark("The next message starts a new conversation.")
}

/// The answer itself says that it was stopped.
pub fn stop(core: &mut Core, chat: &Chat) -> Remark {
    let Some(busy) = core.channels.busy.get_mut(&chat.key()) else { return remark("Nothing is running.") };
    busy.waiting.clear();
    busy.runs.clone().into_iter().for_each(|run| runs::stop_own(core, run, None));
    Ok(None)
}

pub fn status(core: &Core, chat: &Chat, member: &ChannelMember) -> Remark {
    let outline = outline(core, chat)?;
    let last = last_turn(core, outline.as_ref())?.pop();
    let state = match (core.channels.busy.get(&chat.key()), last.as_ref().and_then(Message::answer)) {
        (Some(busy), _) => format!("answering, and {} more to come", busy.waiting.len()),
        (None, Some(answer)) => format!("idle, and the last answer is {}", answer.status),
        (None, None) => "idle".to_owned(),
    };
    let lines = [
        format!("Agent: {}", settings(core, chat)?.agent),
        format!("Conversation: {}", outline.map_or("none yet".to_owned(), |outline| outline.title)),
        format!("State: {state}"),
        format!("You: {} `{}`", if member.is_owner { "owner" } else { "member" }, member.id),
        format!("This chat: `{}`", chat.id),
    ];
    remark(lines.join("\n"))
}

pub fn is_busy(core: &Core, chat: &Chat) -> bool {
    core.channels.busy.get(&chat.key()).is_some_and(|busy| !busy.runs.is_empty())
}

pub fn put_off(core: &mut Core, chat: &Chat, member: &ChannelMember, text: &str) -> Remark {
    let waiting = &mut core.channels.busy.entry(chat.key()).or_default().waiting;
    if waiting.len() >= MAX_WAITING_PROMPTS {
        return Err(Problem::TooBusy { limit: MAX_WAITING_PROMPTS });
    }
    waiting.push_back((member.id.clone(), text.to_owned()));
    Ok(None)
}

/// Relays the run's answers to the chat, and then goes on with what has waited.
pub fn follow(core: &mut Core, chat: &Chat, run: &Run) {
    let (chat, run) = (chat.clone(), run.id);
    core.channels.busy.entry(chat.key()).or_default().runs.push(run);
    let ended = runs::when_ended(core, run);
    core.network.spawn(async move {
        relay::relay(&chat, run, ended).await;
        chat.line.handle.clone().post(move |core| go_on(core, &chat, run));
    });
}

fn go_on(core: &mut Core, chat: &Chat, finished: RunId) {
    core.channels.busy.entry(chat.key()).or_default().runs.retain(|run| *run != finished);
    while !is_busy(core, chat) {
        let Some((sender, text)) = core.channels.busy.get_mut(&chat.key()).and_then(|busy| busy.waiting.pop_front())
        else {
            core.channels.busy.remove(&chat.key());
            return;
        };
        // They may have been expelled meanwhile.
        if let Ok(Some(member)) = hearing::member(core, chat, &sender) {
            hearing::obey(core, chat, &member, &text);
        }
    }
}
