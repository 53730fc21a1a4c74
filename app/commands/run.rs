use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use plenum_protocol::{
    ActivityCommand, CompareCommand, DecideCommand, DiffSpan, FileCommand, Message, MessageId, Run, RunCommand,
    RunDetail, RunEvent, RunId, RunKind, RunOverview, Spending,
};
use serde_json::{Value, json};

use crate::{
    client::Client,
    input, journal,
    output::{Output, local_time, one_line},
    report::{answers, answers_json, round_text, run_json, spending_text},
    verdict::Decided,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List runs, newest first
    List {
        /// List only this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Show a run with all that it has produced so far
    Show { id: RunId },
    /// Show the steps of a run: waits, the requests sent (without secrets), retries and ends
    Journal { id: RunId },
    /// Stop a run, in whichever process it lives, and keep its text
    Stop {
        id: RunId,
        /// Stop only this agent, by name or number
        agent: Option<String>,
    },
    /// Mark the best answer of a comparison
    Best {
        id: RunId,
        /// The agent that gave it, by name or number
        #[arg(required_unless_present = "clear")]
        agent: Option<String>,
        /// Take the mark away
        #[arg(long, conflicts_with = "agent")]
        clear: bool,
    },
    /// Show how one answer of a comparison differs from another, word by word
    Diff {
        id: RunId,
        /// The agent that gave it, by name or number
        #[arg(default_value = "1")]
        from: String,
        /// Likewise
        #[arg(default_value = "2")]
        to: String,
    },
    /// Save the files that agents sent in a run. No file is replaced
    Save {
        id: RunId,
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// Say what is running, and what was spent today
    Status,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List { limit } => {
            let runs = client.list(limit, |after, limit| RunCommand::List { after, limit })?;
            let row = |Run { id, kind, status, started_at, title, .. }: &Run| {
                [id.to_string(), kind.to_string(), status.to_string(), local_time(*started_at), title.clone()]
            };
            output.list(&runs, run_json, (["ID", "KIND", "STATUS", "STARTED", "TITLE"], row), "No runs yet")
        }
        Action::Show { id } => {
            let detail: RunDetail = client.request(RunCommand::Show { id })?;
            if detail.run.kind == RunKind::Evaluation {
                return super::eval::show(id, client, output);
            }
            if matches!(detail.run.kind, RunKind::Workflow | RunKind::Task) {
                return super::workflow::running::show(id, run_json(&detail.run), client, output);
            }
            let decided = Decided::of_run(&detail, client)?;
            let shown = decided.as_ref().and_then(|decided| decided.answers_in_place_of(&detail));
            let (prompt, answers) = (prompt_of(&detail)?.text(), shown.unwrap_or_else(|| answers(&detail.messages)));
            let mut value = run_json(&detail.run);
            value["prompt"] = prompt.as_str().into();
            value["answers"] = answers_json(&answers);
            value["verdict"] = decided.as_ref().map_or(Value::Null, Decided::json);
            let verdict = decided.as_ref().map(|decided| format!("\n{}", decided.text())).unwrap_or_default();
            output.report(&value, || round_text(&prompt, &answers, output) + &verdict)
        }
        Action::Journal { id } => {
            let events: Vec<RunEvent> = client.request(RunCommand::Journal { id, after: 0 })?;
            let detail: RunDetail = client.request(RunCommand::Show { id })?;
            if matches!(detail.run.kind, RunKind::Workflow | RunKind::Task) {
                return perform(Action::Show { id }, client, output);
            }
            let lines = journal::lines(&detail, &events);
            let mut value = run_json(&detail.run);
            value["steps"] = lines.iter().map(journal::Line::json).collect();
            output.report(&value, || journal::text(&detail.run, &lines))
        }
        Action::Stop { id, agent } => {
            let answer = answer_by(agent, &client.request(RunCommand::Show { id })?)?;
            client.request::<()>(RunCommand::Stop { id, answer })?;
            let RunOverview { running } = client.request(RunCommand::Overview)?;
            for child in running.iter().filter(|child| answer.is_none() && child.run.parent == Some(id)) {
                client.request::<()>(RunCommand::Stop { id: child.run.id, answer: None })?;
            }
            output.confirm(&json!({"id": id}), "Asked to stop")
        }
        Action::Best { id, agent, clear } => {
            let detail: RunDetail = client.request(RunCommand::Show { id })?;
            let (prompt, answer) = (prompt_of(&detail)?.id, answer_by(agent, &detail)?);
            client.request::<()>(CompareCommand::MarkBest { id: detail.run.conversation, prompt, answer })?;
            output.confirm(&json!({"id": id}), if clear { "Took the mark away" } else { "Marked as best" })
        }
        Action::Diff { id, from, to } => {
            let detail: RunDetail = client.request(RunCommand::Show { id })?;
            let ends = answer_by(Some(from), &detail)?.zip(answer_by(Some(to), &detail)?);
            let (from, to) = ends.context("the run has no such answers")?;
            let spans: Vec<DiffSpan> = client.request(DecideCommand::Diff { id: detail.run.conversation, from, to })?;
            output.report(&json!(spans), || crate::verdict::diff_text(&spans))
        }
        Action::Save { id, folder } => {
            let detail: RunDetail = client.request(RunCommand::Show { id })?;
            let mut paths = Vec::new();
            for file in detail.messages.iter().flat_map(Message::files).filter(|file| file.is_from_agent()) {
                let path = free_path(&folder, &file.name);
                client.request::<()>(FileCommand::Save { blob: file.blob.clone(), path: path.clone() })?;
                paths.push(path);
            }
            ensure!(!paths.is_empty(), "no agent sent a file in this run");
            output.report(&json!(paths), || paths.iter().map(|path| one_line(path) + "\n").collect())
        }
        Action::Status => {
            let RunOverview { running } = client.request(RunCommand::Overview)?;
            let spending: Spending = client.request(ActivityCommand::Spending)?;
            let runs = || running.iter().map(|detail| &detail.run);
            let value = json!({"running": runs().map(run_json).collect::<Value>(), "spent_today_dollars": spending.today_dollars});
            output.report(&value, || {
                let lines: String = runs().map(|run| format!("{}  {}\n", run.id, one_line(&run.title))).collect();
                format!("{} running · {}\n{lines}", running.len(), spending_text(&spending))
            })
        }
    }
}

/// The name is an agent's, so it is made one that is neither a path, hidden nor taken.
fn free_path(folder: &Path, name: &str) -> String {
    const MAX_NAME_BYTES: usize = 200;
    let name = name.replace(|sign: char| !sign.is_alphanumeric() && !".-".contains(sign), "_");
    let name =
        name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..].trim_start_matches(['.', '-']);
    let mut paths =
        std::iter::once(folder.join(name)).chain((2..).map(|number| folder.join(format!("{number}-{name}"))));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default().display().to_string()
}

pub fn prompt_of(detail: &RunDetail) -> Result<&Message> {
    detail.messages.iter().find(|message| message.answer().is_none()).context("the run has no prompt")
}

fn answer_by(choice: Option<String>, detail: &RunDetail) -> Result<Option<MessageId>> {
    let Some(choice) = choice else { return Ok(None) };
    let answers = answers(&detail.messages);
    Ok(Some(answers[input::choose(&choice, answers.iter().map(|said| &said.answer.agent))?].message.id))
}
