use anyhow::{Context, Result};
use clap::Subcommand;
use plenum_protocol::{
    Answered, Choice, Field, FileChange, Form, InboxCommand, InboxId, InboxItem, InboxProblem, InboxSource, Page,
    RunCommand, RunKind, Stance,
};
use serde_json::{Value, json};

use super::ask;
use crate::{
    client::Client,
    input::{self, WrongUsage},
    output::{Output, local_time, notice, one_line, printable},
    questions::{self, Keyboard, Prompted, WaitsForPerson},
};

const ROW_CHARACTERS: usize = 80;
const LEFT_BEHIND: &str = "The workflow's step did not wait for this agent. An answer goes on with the agent in that \
    step's comparison. Neither answering nor dismissing changes the workflow's run";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List what waits for you, newest first
    List,
    /// Show a question whole, with its changes and the answers that it takes
    Show { id: InboxId },
    /// Answer a question. If its agent no longer waits, it is asked again and its answer is printed
    Answer {
        id: InboxId,
        /// Text, a choice, or a form as a JSON object; `-` reads it from standard input. A terminal asks if it is left out
        #[arg(allow_hyphen_values = true, allow_negative_numbers = true)]
        text: Option<String>,
        /// With no terminal, wait until further questions are answered elsewhere
        #[arg(long)]
        wait: bool,
    },
    /// Close a question without answering it. Nothing is allowed
    Dismiss { id: InboxId },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            super::hercules::collect_requests(client)?;
            let row = |InboxItem { id, asked_at, asker, question, .. }: &InboxItem| {
                let start = question.text.chars().take(ROW_CHARACTERS).collect();
                [id.to_string(), local_time(*asked_at), asker.clone(), start]
            };
            let items = client.list(None, |after, limit| InboxCommand::List { after, limit })?;
            output.list(&items, item_json, (["ID", "ASKED", "BY", "QUESTION"], row), "Nothing waits")
        }
        Action::Show { id } => {
            let item = find(id, client)?;
            let mut value = item_json(&item);
            value["changes"] = json!(item.question.changes);
            output.report(&value, || item_text(&item))
        }
        Action::Answer { id, text, wait } => {
            client.waits_for_people = wait;
            let text = text.map(input::prompt).transpose()?;
            client.catch_interrupts()?;
            let item = find(id, client)?;
            let run = match text {
                Some(text) => client.request::<Answered>(InboxCommand::Answer { id, answer: text.into() })?.run,
                None if Keyboard::is_there() => match questions::prompt(&item, client)? {
                    Prompted::Answered(run) => run.map(|run| *run),
                    Prompted::ClosedElsewhere => return Err(InboxProblem::QuestionClosed.into()),
                    Prompted::Left | Prompted::Interrupted => return Err(WaitsForPerson(vec![item]).into()),
                },
                None => return Err(WrongUsage::error("with no terminal to ask at, give the answer as TEXT")),
            };
            match run {
                // A gateway takes the run further by itself.
                Some(run) if run.kind == RunKind::Workflow => {
                    output.confirm(&json!({"id": id, "run": run.id}), "Answered. The run goes on")
                }
                Some(run) => ask::show(&run, client, output),
                None => confirm(&item, "Answered", output),
            }
        }
        Action::Dismiss { id } => {
            let item = find(id, client)?;
            client.request::<Answered>(InboxCommand::Dismiss { id })?;
            confirm(&item, "Dismissed", output)
        }
    }
}

fn confirm(item: &InboxItem, done: &str, output: &Output) -> Result<()> {
    match item.source {
        InboxSource::Workflow { run, .. } => output.confirm(
            &json!({"id": item.id, "run": run}),
            format_args!("{done}. `plenum workflow resume {run}` goes on"),
        ),
        _ => output.confirm(&json!({"id": item.id}), done),
    }
}

/// Also warns if an answer comes too late for its workflow.
fn find(id: InboxId, client: &mut Client) -> Result<InboxItem> {
    let item = client
        .request::<Page<InboxItem>>(InboxCommand::Find { id })?
        .items
        .pop()
        .context(InboxProblem::QuestionClosed)?;
    if let Some(id) = item.source.answer().and(item.run)
        && client.request(RunCommand::Show { id }).is_ok_and(|detail| plenum_workflow::is_left_behind(&item, &detail))
    {
        notice(LEFT_BEHIND);
    }
    Ok(item)
}

pub fn item_json(item: &InboxItem) -> Value {
    let (choices, fields) = match &item.question.form {
        Form::Text => (None, None),
        Form::Choices(choices) => (Some(choices), None),
        Form::Fields(fields) => (None, Some(fields)),
    };
    json!({
        "id": item.id,
        "run": item.run,
        "question": item.question.text,
        "detail": item.question.detail,
        "kind": json!(item.source)["type"],
        "asker": item.asker,
        "asked_at": item.asked_at,
        "conversation": item.conversation,
        "needs": item.question.needs,
        "choices": choices,
        "fields": fields,
    })
}

/// The asker's own lines are set off by a bar, so that they cannot pass for the choices below them.
pub fn item_text(item: &InboxItem) -> String {
    let question = &item.question;
    let can_allow = question.form.is_approval();
    let verb =
        if can_allow && matches!(item.source, InboxSource::Permission { .. }) { "asks for permission" } else { "asks" };
    let said = [question.text.clone(), question.detail.clone()]
        .into_iter()
        .chain(question.changes.iter().map(FileChange::diff));
    let said = printable(&said.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"));
    let form: Vec<_> = match &question.form {
        Form::Text => Vec::new(),
        Form::Choices(choices) => choices.iter().map(choice_line).collect(),
        Form::Fields(fields) => fields.iter().map(field_line).collect(),
    };
    let needs = Vec::from_iter(question.needs.iter().map(|need| format!(" to {need}"))).join(", and");
    let heading = one_line(&format!("{} {verb}{needs}:", item.asker));
    let said = said.lines().map(|line| format!("│ {line}"));
    let lines = [heading].into_iter().chain(said).chain(form.iter().map(|line| format!("  {}", one_line(line))));
    lines.map(|line| line + "\n").collect()
}

fn choice_line(Choice { id, label, stance }: &Choice) -> String {
    let meaning = match stance {
        Stance::Neutral => return if label.is_empty() || label == id { id.clone() } else { format!("{id}: {label}") },
        Stance::Allow => "allow once (or y)",
        Stance::AllowSession => "allow in this conversation",
        Stance::AllowAlways => "always allow",
        Stance::Deny => "deny (or n)",
        Stance::DenyAlways => "always deny",
    };
    format!("{id}: {meaning}{}", if label.is_empty() { String::new() } else { format!(", “{label}”") })
}

fn field_line(field: &Field) -> String {
    let kind = if field.choices.is_empty() { field.kind.to_string() } else { field.choices.join(" | ") };
    let need = match &field.default {
        Some(default) => format!("{default} unless given"),
        None => if field.required { "required" } else { "optional" }.to_owned(),
    };
    format!("{} ({kind}; {need}) {}", field.name, field.label).trim_end().to_owned()
}
