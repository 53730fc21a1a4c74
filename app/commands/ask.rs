use anyhow::{Context, Result, bail};
use clap::Args;
use console::{style, user_attended_stderr};
use plenum_protocol::{AgentName, Channel, ConversationCommand, Run, Status, Wait, Work};
use serde_json::json;

use crate::{
    client::Client,
    follow::follow,
    input::{Draft, Settings},
    output::{Output, aside, notice, printable},
    questions::{self, WaitsForPerson},
    report::{Said, answers},
};

#[derive(Args)]
pub struct Arguments {
    /// NAME or NAME/MODEL
    agent: AgentName,
    #[command(flatten)]
    draft: Draft,
    #[command(flatten)]
    settings: Settings,
}

pub fn perform(Arguments { agent, draft, settings }: Arguments, client: &mut Client, output: &Output) -> Result<()> {
    let start = ConversationCommand::Ask { agent, settings: settings.alone(), prompt: draft.finish(client)? };
    show(&client.start_run(start)?, client, output)
}

/// Prints the one answer of `run` as it comes.
pub fn show(run: &Run, client: &mut Client, output: &Output) -> Result<()> {
    let mut printed = Printed::default();
    let messages =
        follow(client, output, run, |answers| answers.first().map_or(Ok(()), |said| printed.catch_up(said, output)))?;
    let said = answers(&messages).pop().context("the run ended without an answer")?;

    printed.end_reasoning();
    let is_waiting = said.answer.status == Status::Waiting;
    let waits = if is_waiting { WaitsForPerson::in_run(run.id, client)? } else { WaitsForPerson(Vec::new()) };
    if is_waiting && std::mem::take(&mut printed.line_is_open) {
        output.write("\n")?;
    }
    if let Some(next) = questions::next_turn(run, &waits, client)? {
        return show(&next, client, output);
    }
    let mut value = said.json();
    value["conversation"] = json!(run.conversation);
    value["questions"] = waits.0.iter().map(super::inbox::item_json).collect();
    output.report(&value, || if printed.line_is_open { "\n" } else { "" }.to_owned())?;
    said.notices().for_each(notice);
    if !output.json && user_attended_stderr() && said.answer.figures.has_begun() {
        let hint = format!("{}\nGo on with: plenum chat send {} PROMPT", said.summary(), run.conversation);
        aside(&format!("{}\n", style(hint).for_stderr().dim()));
    }
    match (said.answer.status, &said.answer.problem) {
        (Status::Done, _) => Ok(()),
        (Status::Waiting, _) => Err(waits.into()),
        (_, Some(problem)) => Err(problem.clone().into()),
        (status, None) => bail!("the answer was {status}"),
    }
}

/// How much of the answer has been printed.
#[derive(Default)]
struct Printed {
    /// How the text began, to notice when it is taken back.
    opening: String,
    text_bytes: usize,
    reasoning_bytes: usize,
    line_is_open: bool,
    reasoning_is_open: bool,
    wait: Option<Wait>,
    work: Vec<Work>,
}

impl Printed {
    fn catch_up(&mut self, said: &Said, output: &Output) -> Result<()> {
        if self.wait != said.answer.wait {
            self.wait = said.answer.wait.clone();
            self.wait.iter().filter(|wait| !matches!(wait, Wait::Server | Wait::Person)).for_each(notice);
        }
        if output.json {
            return Ok(());
        }
        self.tell_of_work(said);
        // A lone `</think>` turns the text so far into reasoning, and an A2A agent may replace an artifact.
        let first_piece = said.message.pieces(Channel::Text).next().unwrap_or_default();
        if !first_piece.starts_with(&self.opening) {
            output.write("\n")?;
            notice("note: the text so far was reasoning or a draft; the answer follows");
            *self = Self { reasoning_bytes: said.message.len(Channel::Reasoning), ..Self::default() };
        }
        self.opening.push_str(&first_piece[self.opening.len()..]);

        let reasoning = unprinted(said, Channel::Reasoning, &mut self.reasoning_bytes);
        if !reasoning.is_empty() && user_attended_stderr() {
            aside(&style(reasoning).for_stderr().dim().to_string());
            self.reasoning_is_open = true;
        }
        let text = unprinted(said, Channel::Text, &mut self.text_bytes);
        if !text.is_empty() {
            self.end_reasoning();
            self.line_is_open = !text.ends_with('\n');
            output.write(&text)?;
        }
        Ok(())
    }

    /// On standard error, so that standard output is the answer alone.
    fn tell_of_work(&mut self, said: &Said) {
        for (index, work) in said.message.work().enumerate() {
            let known = self.work.get(index);
            if known == Some(work) {
                continue;
            }
            let has_new_changes = known.is_none_or(|known| known.changes != work.changes);
            if has_new_changes || known.is_some_and(|known| known.outline() != work.outline()) {
                let diffs = if has_new_changes { work.diffs() } else { String::new() };
                let gap = if self.line_is_open || self.reasoning_is_open { "\n" } else { "" };
                aside(&printable(&format!("{gap}{}\n{diffs}", work.outline())));
            }
            self.work.splice(index..self.work.len().min(index + 1), [work.clone()]);
        }
    }

    fn end_reasoning(&mut self) {
        if std::mem::take(&mut self.reasoning_is_open) {
            aside("\n\n");
        }
    }
}

/// What `channel` holds after `printed_bytes`, which moves to its end.
fn unprinted(said: &Said, channel: Channel, printed_bytes: &mut usize) -> String {
    let mut skip = std::mem::replace(printed_bytes, said.message.len(channel));
    let fresh = said.message.pieces(channel).map(|piece| {
        let rest = &piece[piece.floor_char_boundary(skip)..];
        skip = skip.saturating_sub(piece.len());
        printable(rest)
    });
    fresh.collect()
}
