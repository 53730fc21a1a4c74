use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use plenum_protocol::{
    AgentName, ChatCommand, Column, Conversation, ConversationId, Message, MessageId, Problem, RunCommand, RunDetail,
    RunKind,
};
use serde_json::{Value, json};

use super::{ask, compare, history};
use crate::{
    client::Client,
    input::{self, Draft, Settings},
    output::{Output, local_time, printable},
    report::{Said, answers},
};

const LISTED_CHARACTERS: usize = 60;

#[derive(Subcommand)]
#[command(defer = true)]
#[command(after_help = "A chat begins with `plenum ask`. Its ID is its own, or that of one of its runs.")]
pub enum Action {
    /// Show the current branch, with its turns numbered
    Show { id: ConversationId },
    /// Add a prompt to the current branch
    Send {
        id: ConversationId,
        #[command(flatten)]
        draft: Draft,
        #[command(flatten)]
        who: Who,
    },
    /// Send another prompt in the place of an earlier one, on a new branch. It keeps its files unless others are given
    Edit {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        draft: Draft,
        #[command(flatten)]
        who: Who,
    },
    /// Have a prompt answered again, on a new branch
    Regenerate {
        #[command(flatten)]
        place: Place,
    },
    /// List the branches, oldest first
    Branches { id: ConversationId },
    /// Make a branch current, by its number
    Switch { id: ConversationId, branch: usize },
    /// Change who answers next, or its settings
    Agent {
        id: ConversationId,
        agent: Option<AgentName>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Make a comparison from the branch, in which more agents answer one of its prompts
    Compare {
        #[command(flatten)]
        place: Place,
        /// An agent to ask; repeat it for each
        #[arg(long, value_name = "AGENT", required = true)]
        to: Vec<AgentName>,
        #[command(flatten)]
        settings: Settings,
    },
}

#[derive(Args)]
pub struct Place {
    id: ConversationId,
    /// The turn, as `chat show` numbers them [default: the last]
    #[arg(long, value_name = "N")]
    turn: Option<usize>,
}

#[derive(Args)]
pub struct Who {
    /// Who answers, from now on [default: the chat's agent]
    #[arg(long)]
    agent: Option<AgentName>,
    #[command(flatten)]
    settings: Settings,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let command = match action {
        Action::Send { id, draft, who } => {
            let chat = Chat::open(id, client)?;
            let (column, prompt) = (chat.column(who)?, draft.finish(client)?);
            ChatCommand::Send { id: chat.id(), column, parent: chat.leaf(), prompt }
        }
        Action::Edit { place, draft, who } => {
            let chat = Chat::open(place.id, client)?;
            let (earlier, mut prompt) = (chat.turn(place.turn)?.0, draft.finish(client)?);
            if prompt.files.is_empty() {
                prompt.files.extend(earlier.files().cloned());
            }
            ChatCommand::Send { id: chat.id(), column: chat.column(who)?, parent: earlier.parent, prompt }
        }
        Action::Regenerate { place } => {
            let chat = Chat::open(place.id, client)?;
            ChatCommand::Regenerate { id: chat.id(), prompt: chat.turn(place.turn)?.0.id }
        }
        Action::Show { id } => return Chat::open(id, client)?.show(output),
        Action::Branches { id } => return Chat::open(id, client)?.list_branches(output),
        Action::Switch { id, branch } => {
            let chat = Chat::open(id, client)?;
            let message = numbered(&chat.leaves(), branch, "branch")?.id;
            client.request::<()>(ChatCommand::SwitchBranch { id: chat.id(), message })?;
            return output.confirm(&json!({"id": chat.id(), "branch": branch}), format_args!("On branch {branch}"));
        }
        Action::Agent { id, agent, settings } => {
            let chat = Chat::open(id, client)?;
            let column = chat.column(Who { agent, settings })?;
            client.request::<()>(ChatCommand::SetAgent { id: chat.id(), column: column.clone() })?;
            let value = json!({"id": chat.id(), "agent": column.agent, "settings": column.settings});
            return output.confirm(&value, format_args!("{} answers next", column.agent));
        }
        Action::Compare { place, to, settings } => return compare_from(&place, to, &settings, client, output),
    };
    ask::show(&client.start_run(command)?, client, output)
}

fn compare_from(
    place: &Place,
    to: Vec<AgentName>,
    settings: &Settings,
    client: &mut Client,
    output: &Output,
) -> Result<()> {
    input::check_agent_count(1 + to.len())?;
    let chat = Chat::open(place.id, client)?;
    let (_, first) = chat.turn(place.turn)?;
    let usual = chat.0.outline.columns.first().map(|column| column.settings.clone()).unwrap_or_default();
    let others = to.into_iter().map(|agent| Column::new(agent, settings.over(usual.clone()))).collect();
    let comparison = ConversationId::generate();
    client.catch_interrupts()?;
    let made: Conversation =
        client.request(ChatCommand::CompareFrom { id: chat.id(), answer: first.message.id, comparison, others })?;
    let id = made.messages.last().and_then(Message::answer).context("the comparison has no answer")?.run;
    let RunDetail { run, .. } = client.request(RunCommand::Show { id })?;
    compare::show(&run, Some(first), client, output)
}

fn numbered<T: Copy>(items: &[T], number: usize, noun: &str) -> Result<T> {
    let item = number.checked_sub(1).and_then(|index| items.get(index)).copied();
    item.with_context(|| format!("there is no {noun} {number}. Give a number from 1 to {}", items.len()))
}

struct Chat(Conversation);

impl Chat {
    fn open(id: ConversationId, client: &mut Client) -> Result<Self> {
        let (conversation, _) = history::find(id, client)?;
        ensure!(conversation.outline.kind == RunKind::Chat, Problem::NotChat);
        Ok(Self(conversation))
    }

    fn id(&self) -> ConversationId {
        self.0.outline.id
    }

    fn leaf(&self) -> Option<MessageId> {
        self.turns().last().map(|(_, said)| said.message.id)
    }

    fn column(&self, Who { agent, settings }: Who) -> Result<Column> {
        let known = self.0.outline.columns.first().cloned();
        let column = known.or_else(|| Some(Column::new(agent.clone()?, Default::default())));
        let column = column.context("the chat has no agent yet. Name one")?;
        Ok(Column { id: column.id, agent: agent.unwrap_or(column.agent), settings: settings.over(column.settings) })
    }

    /// The answers on the current branch, each with its prompt.
    fn turns(&self) -> Vec<(&Message, Said<'_>)> {
        let branch = self.0.outline.leaf.map(|leaf| self.0.branch_to(leaf)).unwrap_or_default();
        branch.windows(2).filter_map(|pair| Some((pair[0], answers([pair[1]]).pop()?))).collect()
    }

    fn turn(&self, number: Option<usize>) -> Result<(&Message, Said<'_>)> {
        let turns = self.turns();
        numbered(&turns, number.unwrap_or(turns.len()), "turn")
    }

    fn leaves(&self) -> Vec<&Message> {
        let parents: HashSet<_> = self.0.messages.iter().filter_map(|message| message.parent).collect();
        self.0.messages.iter().filter(|message| !parents.contains(&message.id)).collect()
    }

    fn show(&self, output: &Output) -> Result<()> {
        let turns = self.turns();
        let turn_json = |(prompt, said): &(&Message, Said)| json!({"prompt": prompt.text(), "files": Vec::from_iter(prompt.files()), "answer": said.json()});
        let turn_text = |(number, (prompt, said)): (usize, &(&Message, Said))| {
            let files: String = prompt.files().map(|file| format!("[{}]\n", file.name)).collect();
            let quoted: String =
                printable(&(files + &prompt.text())).lines().map(|line| format!("> {line}\n")).collect();
            format!("## {}\n{quoted}\n{}\n", said.heading(number), said.body())
        };
        let value = json!({"id": self.id(), "title": self.0.outline.title, "turns": Value::from_iter(turns.iter().map(turn_json))});
        output.report(&value, || (1..).zip(&turns).map(turn_text).collect::<Vec<_>>().join("\n"))
    }

    fn list_branches(&self, output: &Output) -> Result<()> {
        let branches: Vec<(usize, &Message)> = (1..).zip(self.leaves()).collect();
        let is_current = |leaf: &Message| self.0.outline.leaf == Some(leaf.id);
        let agent = |leaf: &Message| leaf.answer().map(|answer| answer.agent.to_string());
        let value = |&(number, leaf): &(usize, &Message)| json!({"branch": number, "current": is_current(leaf), "agent": agent(leaf), "text": leaf.text()});
        let row = |&(number, leaf): &(usize, &Message)| {
            let number = format!("{number}{}", if is_current(leaf) { " *" } else { "" });
            let opening = leaf.text().chars().take(LISTED_CHARACTERS).collect();
            [number, local_time(leaf.created_at), agent(leaf).unwrap_or_default(), opening]
        };
        output.list(&branches, value, (["BRANCH", "WRITTEN", "AGENT", "LAST MESSAGE"], row), "No branches")
    }
}
