//! Waiting for a specialist or a reviewer, and what their commands share.

use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use plenum_protocol::{
    Command, ConversationId, Event, Form, FromReply, InboxCommand, InboxEvent, InboxItem, SpecialistCommand, Stance,
    TaskCommand, TaskId, TaskProject,
};
use serde_json::json;

use crate::{
    client::{Client, Signal, expected},
    commands::task,
    input,
    output::{Output, notice, one_line},
    questions::{self, Keyboard, Prompted},
};

#[derive(Args)]
pub struct InProject<Action: Subcommand> {
    #[command(flatten)]
    pub project: Project,
    #[command(subcommand)]
    pub action: Action,
}

#[derive(Args)]
pub struct Project {
    /// A project's name, or a folder in its repository
    #[arg(long, value_name = "PROJECT", default_value = ".", global = true)]
    project: String,
}

impl Project {
    pub fn find(&self, client: &mut Client) -> Result<TaskProject> {
        task::find_project(&self.project, client)
    }

    /// A repository that is not on the board yet is put there.
    pub fn find_or_add(&self, client: &mut Client) -> Result<TaskProject> {
        self.find(client).or_else(|unknown| {
            let path = input::folder(&self.project).map_err(|_| unknown)?;
            client.request(TaskCommand::SaveProject { path, name: None, defaults: None })
        })
    }
}

/// Sends the command that opens a chat, and waits for its reply. Ctrl+C stops the agent.
pub fn consult<T: FromReply>(client: &mut Client, command: impl FnOnce(ConversationId) -> Command) -> Result<T> {
    let chat = ConversationId::generate();
    client.catch_interrupts()?;
    let (id, mut is_stopping) = (client.send(command(chat)), false);
    loop {
        match client.next(Duration::MAX)? {
            Some(Signal::Interrupt) if is_stopping => bail!("interrupted"),
            Some(Signal::Interrupt) => {
                is_stopping = true;
                client.send(SpecialistCommand::Stop { chat });
            }
            Some(Signal::Event(event)) => match *event {
                Event::Inbox(InboxEvent::Asked(item)) if item.conversation == Some(chat) => attend(&item, client)?,
                Event::Reply { request, result } if request == id => {
                    return expected(result?);
                }
                _ => {}
            },
            None => {}
        }
    }
}

/// What nobody answers is refused, and the agent goes on without it.
fn attend(item: &InboxItem, client: &mut Client) -> Result<()> {
    if Keyboard::is_there() && !matches!(questions::prompt(item, client)?, Prompted::Left) {
        return Ok(());
    }
    notice(one_line(&format!("refused, as nobody answered: {}", item.question.text)));
    let choices = if let Form::Choices(choices) = &item.question.form { choices.as_slice() } else { &[] };
    client.send(match choices.iter().find(|choice| choice.stance == Stance::Deny) {
        Some(denial) => InboxCommand::Answer { id: item.id, answer: json!(denial.id) },
        None => InboxCommand::Dismiss { id: item.id },
    });
    Ok(())
}

pub fn report_cards(made: &[TaskId], output: &Output) -> Result<()> {
    let names = Vec::from_iter(made.iter().map(TaskId::to_string));
    let sentence =
        if made.is_empty() { "No new cards".into() } else { format!("Added to the backlog: {}", names.join(", ")) };
    output.confirm(&json!({"tasks": names}), sentence)
}
