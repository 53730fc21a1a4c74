use std::{
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::{Context, Result};
use clap::{Subcommand, ValueHint};
use console::style;
use plenum_protocol::{
    Conversation, ConversationCommand, ConversationId, ExportFormat, Exported, HistoryCommand, Hit, Imported, Message,
    MessageId, Outline, Problem, RunCommand, RunDetail, RunId,
};
use serde_json::{Value, json};
use strum::VariantArray;

use super::run::prompt_of;
use crate::{
    client::Client,
    input::one_of,
    output::{Output, local_time, notice, one_line, printable},
    report::{answers, answers_json, round_text},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List conversations: the pinned ones, then the newest
    List {
        /// List the archived ones instead
        #[arg(long)]
        archived: bool,
        /// List only this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Find titles, prompts and answers that hold all these words, or words that start so
    Search {
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        /// List only this many
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
    },
    /// Show a conversation, by its id or that of one of its runs, with every round and try
    Show { id: ConversationId },
    /// Give a conversation a title
    Rename { id: ConversationId, title: String },
    /// Keep a conversation at the top of the list
    Pin { id: ConversationId },
    /// Let a conversation take its place by time again
    Unpin { id: ConversationId },
    /// Take a conversation off the list. Search still finds it
    Archive { id: ConversationId },
    /// Put an archived conversation back on the list
    Unarchive { id: ConversationId },
    /// Write a conversation as Markdown, JSON or one HTML page
    Export {
        id: ConversationId,
        /// [default: as the file's name ends, or else markdown]
        #[arg(long, value_parser = one_of(ExportFormat::VARIANTS.iter().copied()))]
        format: Option<ExportFormat>,
        /// Write to this file, and not to standard output
        #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
        output: Option<String>,
    },
    /// Read Plenum's JSON, or ChatGPT's conversations.json or the ZIP file that holds it
    Import {
        #[arg(value_hint = ValueHint::FilePath)]
        file: String,
    },
    /// Delete a conversation and its runs for good
    Delete { id: ConversationId },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let mut change = |id, done, command: &dyn Fn(ConversationId) -> HistoryCommand| {
        let id = conversation_of(id, client)?;
        client.request::<()>(command(id))?;
        output.confirm(&json!({"id": id}), done)
    };
    match action {
        Action::Rename { id, title } => {
            change(id, "Renamed", &|id| HistoryCommand::Rename { id, title: title.clone() })
        }
        Action::Pin { id } => change(id, "Pinned", &|id| HistoryCommand::Pin { id, pinned: true }),
        Action::Unpin { id } => change(id, "Unpinned", &|id| HistoryCommand::Pin { id, pinned: false }),
        Action::Archive { id } => change(id, "Archived", &|id| HistoryCommand::Archive { id, archived: true }),
        Action::Unarchive { id } => change(id, "Unarchived", &|id| HistoryCommand::Archive { id, archived: false }),
        Action::List { archived, limit } => {
            let outlines = client.list(limit, |after, limit| HistoryCommand::List { archived, after, limit })?;
            let row = |Outline { id, kind, updated_at, title, pinned, .. }: &Outline| {
                let pin = if *pinned { "[pinned] " } else { "" };
                [id.to_string(), kind.to_string(), local_time(*updated_at), format!("{pin}{title}")]
            };
            output.list(&outlines, outline_json, (["ID", "KIND", "UPDATED", "TITLE"], row), "No conversations found")
        }
        Action::Search { words, limit } => {
            let page = |after, limit| HistoryCommand::Search { text: words.join(" "), after, limit };
            report_hits(&client.list(Some(limit), page)?, output)
        }
        Action::Show { id } => show(&find(id, client)?.0, output),
        Action::Export { id, format, output: path } => {
            export(conversation_of(id, client)?, format, path, client, output)
        }
        Action::Import { file } => {
            let imported: Imported = client.request(HistoryCommand::Import { path: file })?;
            let Imported { conversations, messages, skipped } = imported;
            let counts =
                format!("Conversations imported: {conversations}. Messages: {messages}. Here already: {skipped}");
            output.confirm(&json!(imported), counts)
        }
        Action::Delete { id } => {
            // A run's id is not taken here, since more than that run would go.
            client.request::<()>(HistoryCommand::Delete { id, undoable: false })?;
            output.confirm(&json!({"id": id}), "Deleted")
        }
    }
}

fn report_hits(hits: &[Hit], output: &Output) -> Result<()> {
    let value = |Hit { outline, message, snippet, matches }: &Hit| {
        let mut value = outline_json(outline);
        (value["message"], value["snippet"], value["matches"]) = (json!(message), json!(snippet), json!(matches));
        value
    };
    let lines = |Hit { outline, message, snippet, matches }: &Hit| {
        let (mut marked, mut done) = (String::new(), 0);
        for range in matches {
            marked += &format!("{}{}", &snippet[done..range.start], style(&snippet[range.clone()]).bold().underlined());
            done = range.end;
        }
        marked += &snippet[done..];
        let start = style(format!("{}  {}", outline.id, local_time(outline.updated_at))).dim();
        match message {
            Some(_) => format!("{start}  {}\n    {marked}\n", one_line(&outline.title)),
            None => format!("{start}  {marked}\n"),
        }
    };
    output.report(&hits.iter().map(value).collect(), || {
        if hits.is_empty() {
            notice("Nothing matches");
        }
        // A snippet holds no control characters.
        hits.iter().map(lines).collect()
    })
}

fn export(
    id: ConversationId,
    format: Option<ExportFormat>,
    path: Option<String>,
    client: &mut Client,
    output: &Output,
) -> Result<()> {
    let ending = path.as_deref().and_then(|path| Path::new(path).extension());
    let mut formats = ExportFormat::VARIANTS.iter().copied();
    let named = formats.find(|format| ending.is_some_and(|ending| ending.eq_ignore_ascii_case(format.extension())));
    let format = format.or(named).unwrap_or(ExportFormat::Markdown);
    let Exported(text) = client.request(HistoryCommand::Export { id, format, path: path.clone() })?;
    match path {
        Some(path) => output.confirm(&json!({"id": id, "format": format, "path": path}), format!("Exported to {path}")),
        // A pipe gets the same bytes as a file would.
        None => output.report(&json!({"id": id, "format": format, "text": text}), || {
            if io::stdout().is_terminal() { printable(&text) } else { text.clone() }
        }),
    }
}

/// `id`, or the conversation of the run that has it.
pub fn conversation_of(id: ConversationId, client: &mut Client) -> Result<ConversationId> {
    Ok(run_with(id, client)?.map_or(id, |detail| detail.run.conversation))
}

fn run_with(id: ConversationId, client: &mut Client) -> Result<Option<RunDetail>> {
    match client.request(RunCommand::Show { id: RunId(id.0) }) {
        Err(error) if matches!(error.downcast_ref(), Some(Problem::NotFound { .. })) => Ok(None),
        detail => detail.map(Some),
    }
}

/// The conversation with this id and its last prompt, or else that of the run with this id and the run's prompt.
pub fn find(id: ConversationId, client: &mut Client) -> Result<(Conversation, MessageId)> {
    if let Some(detail) = run_with(id, client)? {
        return Ok((
            client.request(ConversationCommand::Open { id: detail.run.conversation })?,
            prompt_of(&detail)?.id,
        ));
    }
    let conversation: Conversation = client.request(ConversationCommand::Open { id })?;
    let prompt = conversation.prompts().next_back().context("the conversation has no prompt")?.id;
    Ok((conversation, prompt))
}

fn show(conversation: &Conversation, output: &Output) -> Result<()> {
    let round = |prompt: &Message| {
        let answers = answers(conversation.answers_to(prompt.id));
        let best = conversation.outline.best.get(&prompt.id);
        let best_number = answers.iter().position(|said| Some(&said.message.id) == best).map(|index| index + 1);
        (prompt.text(), answers, best_number)
    };
    let rounds: Vec<_> = conversation.prompts().map(round).collect();
    let mut value = outline_json(&conversation.outline);
    value["rounds"] = Value::from_iter(
        rounds
            .iter()
            .map(|(prompt, answers, best)| json!({"prompt": prompt, "answers": answers_json(answers), "best": best})),
    );
    output.report(&value, || {
        let texts = rounds.iter().map(|(prompt, answers, best)| {
            round_text(prompt, answers, output) + &best.map(|number| format!("\nBest: {number}\n")).unwrap_or_default()
        });
        texts.collect::<Vec<_>>().join("\n")
    })
}

fn outline_json(
    Outline { id, kind, title, updated_at, columns, winner, pinned, archived, tags, .. }: &Outline,
) -> Value {
    let agents: Vec<_> = columns.iter().map(|column| &column.agent).collect();
    json!({
        "id": id, "kind": kind, "title": title, "updated_at": updated_at, "agents": agents, "winner": winner,
        "pinned": pinned, "archived": archived, "tags": tags,
    })
}
