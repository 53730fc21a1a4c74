//! The inbox in a chat: who is sent each question, and who may answer it.

mod wording;

use std::time::Duration;

use plenum_channels::Posting;
use plenum_protocol::{
    Answered, ChannelId, ChannelMember, Choice, Event, Form, InboxCommand, InboxItem, InboxProblem, InboxSource,
    Message, Problem, Reply, RunKind,
};
use plenum_store::PostedQuestion;

use super::{
    Chat, Line, chats_of_owners,
    hearing::{self, Remark, remark},
    orders::{Order, Response},
    relay, talking,
};
use crate::{
    core::{self, Core},
    inbox,
    workflows::agent::choices_asked,
};

/// Older ones are sent as these close, so that a long backlog does not flood a chat.
const NEWEST_SENT: u32 = 20;
const NEWEST_ANSWERABLE: u32 = 1000;
const RETRY: Duration = Duration::from_mins(2);

struct Question {
    /// With the choices of a workflow that asks as an agent.
    item: InboxItem,
    /// The chat whose own conversation ended by asking.
    home: Option<(ChannelId, String)>,
}

impl Question {
    fn of(core: &Core, mut item: InboxItem) -> Result<Self, Problem> {
        let (InboxSource::Input { answer }, Some(conversation)) = (&item.source, item.conversation) else {
            return Ok(Self { item, home: None });
        };
        let messages = item.run.map_or(Ok(Vec::new()), |run| core.store.run_detail(run).map(|run| run.messages))?;
        let choices = messages.iter().find(|message| message.id == *answer).map(choices_asked).unwrap_or_default();
        if !choices.is_empty() {
            item.question.form = Form::Choices(choices);
        }
        Ok(Self { item, home: core.store.chat_of_conversation(conversation)? })
    }

    fn is_approval(&self) -> bool {
        self.item.question.form.is_approval()
    }

    fn audience(&self, channel: ChannelId, owners: &[String]) -> Vec<String> {
        match &self.home {
            Some((own, chat)) if *own == channel && !self.is_approval() => vec![chat.clone()],
            Some(_) if !self.is_approval() => Vec::new(),
            _ => owners.to_vec(),
        }
    }
}

pub fn asks_for_approval(answer: &Message) -> bool {
    choices_asked(answer).iter().any(Choice::allows_or_denies)
}

/// Keeps the chats in step with the inbox, also across restarts. It ends only by being dropped.
pub async fn keep_posting(line: &Line) {
    let (_listening, changes) = relay::bell(&line.handle, |event| matches!(event, Event::Inbox(_) | Event::Channel(_)));
    loop {
        match catch_up(line).await {
            Ok(()) => changes.notified().await,
            Err(_) => drop(tokio::time::timeout(RETRY, changes.notified()).await),
        }
    }
}

async fn catch_up(line: &Line) -> Result<(), Problem> {
    let (channel, mut outcome) = (line.channel, Ok(()));
    let (closed, unsent) = line.handle.call(move |core| Ok((closed(core, channel)?, unsent(core, channel)?))).await?;
    for posted in closed {
        if !posted.message.is_empty() {
            // Buttons that stay do no harm, so this is tried only once.
            line.transport.edit(&posted.chat, &posted.message, &wording::closed(posted.item)).await.ok();
        }
        line.handle.call(move |core| core.store.remove_posted_question(channel, &posted)).await?;
    }
    for (question, chats) in unsent {
        for chat in chats {
            outcome = outcome.and(post(&line.chat(&chat), &question).await);
        }
    }
    outcome
}

fn closed(core: &Core, channel: ChannelId) -> Result<Vec<PostedQuestion>, Problem> {
    let mut closed = Vec::new();
    for posted in core.store.posted_questions(channel)? {
        if core.store.inbox_item(posted.item)?.is_none_or(|stored| stored.answer.is_some()) {
            closed.push(posted);
        }
    }
    Ok(closed)
}

/// Oldest first, each with the chats that still lack it.
fn unsent(core: &Core, channel: ChannelId) -> Result<Vec<(Question, Vec<String>)>, Problem> {
    let (posted, owners) = (core.store.posted_questions(channel)?, chats_of_owners(core, channel)?);
    let mut unsent = Vec::new();
    for item in core.store.inbox(None, NEWEST_SENT)?.items.into_iter().rev() {
        // A workflow that answers as an agent is about to ask this again, as its answer.
        if matches!(item.source, InboxSource::Workflow { run, .. } if core.workflow_runs.callers.contains_key(&run)) {
            continue;
        }
        let question = Question::of(core, item)?;
        let mut chats = question.audience(channel, &owners);
        chats.retain(|chat| !posted.iter().any(|posted| posted.item == question.item.id && posted.chat == *chat));
        unsent.push((question, chats));
    }
    Ok(unsent)
}

async fn post(chat: &Chat, question: &Question) -> Result<(), Problem> {
    let (item, channel) = (&question.item, chat.line.channel);
    // In its own chat it is the answer's text already, and the next message replies to it.
    let is_home = question.home == Some(chat.key());
    let (text, obstacle) = wording::body(chat, item);
    if !is_home {
        chat.show(&mut Posting::default(), &text).await?;
    }
    let message = match is_home && item.question.form == Form::Text {
        true => String::new(),
        false => {
            chat.line
                .transport
                .send(&chat.id, &wording::call(chat, item, obstacle), &wording::buttons(item, obstacle))
                .await?
        }
    };
    let posted = PostedQuestion { item: item.id, chat: chat.id.clone(), message };
    chat.line.handle.call(move |core| core.store.add_posted_question(channel, &posted)).await
}

pub fn answer(core: &mut Core, chat: &Chat, member: &ChannelMember, code: &str, response: Response) -> Remark {
    let open = core.store.inbox(None, NEWEST_ANSWERABLE)?.items;
    let item = open.into_iter().find(|item| wording::code(item.id).eq_ignore_ascii_case(code));
    let question = Question::of(core, item.ok_or(InboxProblem::QuestionClosed)?)?;
    if !member.is_owner && (question.is_approval() || question.home != Some(chat.key())) {
        return remark("Only an owner can answer that.");
    }
    let (item, options) = (&question.item, wording::options(&question.item.question.form));
    let named = if let Response::Text(text) = response { wording::button_saying(item, text) } else { None };
    let response = match named.as_ref().map(|button| Order::read(&button.command)) {
        Some(Order::Reply { response, .. }) => response,
        _ => response,
    };
    let given = match response {
        Response::Dismissal => None,
        Response::Text(text) => Some(item.question.form.check(text.into())?),
        Response::Button(number) => {
            let chosen = number.parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
            Some(chosen.ok_or_else(|| Problem::bad_request("the question has no such button"))?.answer.clone())
        }
    };
    let chosen = options.iter().find(|option| Some(&option.answer) == given.as_ref());
    if given.is_some()
        && !chosen.is_some_and(|option| option.denies)
        && let (_, Some(obstacle)) = wording::body(chat, item)
    {
        return remark(obstacle);
    }
    let (id, code) = (item.id, wording::code(item.id));
    let (command, receipt) = match (given, chosen) {
        (None, _) => (InboxCommand::Dismiss { id }, format!("Dismissed {code}.")),
        (Some(answer), None) => (InboxCommand::Answer { id, answer }, format!("Answered {code}.")),
        (Some(answer), Some(chosen)) => {
            (InboxCommand::Answer { id, answer }, format!("Answered {code}: {}.", chosen.label))
        }
    };
    match inbox::serve(core, command)? {
        core::Response::Now(reply) => conclude(core, chat, *reply, receipt),
        core::Response::Later(delivery) => {
            let chat = chat.clone();
            core.network.spawn(async move {
                let outcome = delivery.await;
                chat.line.handle.clone().post(move |core| {
                    let concluded = outcome.and_then(|reply| conclude(core, &chat, reply, receipt));
                    hearing::tell(core, &chat, concluded);
                });
            });
            Ok(None)
        }
    }
}

/// An agent that is asked again answers in its conversation's own chat, or else where the answer came from.
fn conclude(core: &mut Core, chat: &Chat, reply: Reply, receipt: String) -> Remark {
    if let Reply::Answered(Answered { run: Some(run) }) = reply
        && run.kind != RunKind::Workflow
    {
        let home = core.store.chat_of_conversation(run.conversation)?;
        let home = home.filter(|(channel, _)| *channel == chat.line.channel).map(|(_, home)| chat.line.chat(&home));
        talking::follow(core, home.as_ref().unwrap_or(chat), &run);
    }
    remark(receipt)
}
