//! `plenum eval`: a file's prompts, each put to several agents and checked.

mod progress;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::{Args, Subcommand, ValueHint, value_parser};
use plenum_protocol::{
    AgentName, AgentScore, Case, Check, Column, Conversation, ConversationId, DEFAULT_CALLS_AT_ONCE, Evaluation,
    EvaluationCommand, EvaluationLimits, EvaluationRow, Exported, HistoryCommand, MAX_CALLS_AT_ONCE, MAX_COLUMNS,
    Preview, PromptSource, ReportFormat, RunId, Status,
};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::{
    client::Client,
    input::{self, Settings, WrongUsage},
    output::{Output, local_time, notice, printable, table},
    report::{answers, round_text, run_json},
};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// The prompts: CSV, TSV, .xlsx, JSON Lines, or one on each line
    #[arg(required = true, value_hint = ValueHint::FilePath)]
    file: Option<String>,
    /// An agent to ask; repeat it for each
    #[arg(long, value_name = "AGENT", required_unless_present = "dry_run")]
    to: Vec<AgentName>,
    /// For rows that name none [default: rubric if there is one, else equals if an answer is expected]
    #[arg(long, value_parser = input::one_of(Check::VARIANTS.iter().copied()))]
    check: Option<Check>,
    /// The expected answer or pattern, for rows that have none
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect: Option<String>,
    /// What the judge looks for, for rows that have no rubric
    #[arg(long, value_name = "TEXT", requires = "judge")]
    rubric: Option<String>,
    /// The agent that applies rubrics
    #[arg(long, value_name = "AGENT")]
    judge: Option<AgentName>,
    /// Make each prompt from its row's columns, as in "Translate {{ text }}"
    #[arg(long, value_name = "TEXT")]
    template: Option<String>,
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Print the prompts as they would be sent, and ask nobody
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
struct Running {
    /// Calls at once on each connection [default: 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_CALLS_AT_ONCE)))]
    concurrency: Option<u32>,
    /// Stop once answers and judgements have cost this much in all
    #[arg(long, value_name = "DOLLARS", value_parser = |text: &str| input::amount(text.trim_start_matches('$')))]
    budget: Option<f64>,
    /// Exit with 1 unless every agent passes this share of the checked prompts, as in 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_pass: Option<f64>,
    /// Write the results to a .csv, .json or .html file; repeat it for each
    #[arg(long, value_name = "FILE", value_parser = target, value_hint = ValueHint::FilePath)]
    output: Vec<(String, ReportFormat)>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// List evaluations, newest first
    List,
    /// Show the pass rates, or one row's answers
    Show {
        id: RunId,
        /// Counted from 1
        #[arg(value_parser = value_parser!(u32).range(1..))]
        row: Option<u32>,
    },
    /// Go on with one that was stopped or interrupted. No finished answer is asked for again
    Resume {
        id: RunId,
        /// Also repeat the calls that failed, and the judgements that could not be read
        #[arg(long)]
        retry_failed: bool,
        #[command(flatten)]
        running: Running,
    },
    /// Copy one row into a comparison, asking nobody
    Compare {
        id: RunId,
        /// Counted from 1
        #[arg(value_parser = value_parser!(u32).range(1..))]
        row: u32,
    },
    /// Write the results to a .csv, .json or .html file
    Export {
        id: RunId,
        #[arg(value_name = "FILE", value_parser = target, value_hint = ValueHint::FilePath)]
        target: (String, ReportFormat),
    },
    /// Delete an evaluation with all its answers
    Delete { id: RunId },
}

fn share(text: &str) -> Result<f64, &'static str> {
    let number = input::amount(text.trim_end_matches('%').trim());
    let share = number.map(|number| if text.ends_with('%') || number > 1.0 { number / 100.0 } else { number });
    share.ok().filter(|share| *share <= 1.0).ok_or("give a share like 0.9 or 90%")
}

/// Its folder is looked for now, not after the answers are paid for.
fn target(path: &str) -> Result<(String, ReportFormat), &'static str> {
    let extension = Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let format = extension.parse().map_err(|_| "end its name in .csv, .json or .html")?;
    let has_folder = Path::new(path).with_file_name(".").is_dir();
    has_folder.then(|| (path.to_owned(), format)).ok_or("its folder does not exist")
}

pub fn perform(arguments: Arguments, client: &mut Client, output: &Output) -> Result<()> {
    match arguments.action {
        None => start(arguments, client, output),
        Some(Action::List) => {
            let all = client.list(None, |after, limit| EvaluationCommand::List { after, limit })?;
            let row = |evaluation @ Evaluation { run, .. }: &Evaluation| {
                let (id, status) = (run.id.to_string(), run.status.to_string());
                [id, status, progress::finished(evaluation), local_time(run.started_at), run.title.clone()]
            };
            let headings = ["ID", "STATUS", "ANSWERS", "STARTED", "FILE"];
            output.list(&all, |evaluation| run_json(&evaluation.run), (headings, row), "No evaluations yet")
        }
        Some(Action::Show { id, row: None }) => show(id, client, output),
        Some(Action::Show { id, row: Some(row) }) => show_row(id, row, client, output),
        Some(Action::Resume { id, retry_failed, running }) => {
            let Evaluation { setup, .. } = client.request(EvaluationCommand::Show { id })?;
            running.check(setup.checked_prompts)?;
            let limits = running.limits_over(setup.limits);
            running.follow(EvaluationCommand::Resume { id, limits, retry_failed }, client, output)
        }
        Some(Action::Compare { id, row }) => {
            let row = row_index(id, row, client)?;
            let Conversation { outline, .. } = client.request(EvaluationCommand::Compare { id, row })?;
            let hint = format!("Follow up with: plenum compare --from {} PROMPT", outline.id);
            output.confirm(&json!({"conversation": outline.id}), hint)
        }
        Some(Action::Export { id, target }) => {
            export(id, &target, client)?;
            output.confirm(&json!({"id": id, "path": target.0}), format_args!("Wrote {}", target.0))
        }
        Some(Action::Delete { id }) => {
            client.request::<Evaluation>(EvaluationCommand::Show { id })?;
            client.request::<()>(HistoryCommand::Delete { id: ConversationId(id.0), undoable: false })?;
            output.confirm(&json!({"id": id}), "Deleted")
        }
    }
}

fn start(arguments: Arguments, client: &mut Client, output: &Output) -> Result<()> {
    let Arguments { file, to, check, expect, rubric, judge, template, sheet, dry_run, running, settings, .. } =
        arguments;
    let [path, sheet, template, expected, rubric] =
        [file, sheet, template, expect, rubric].map(Option::unwrap_or_default);
    let source = PromptSource { path, sheet, template, check, expected, rubric };
    if to.len() > MAX_COLUMNS {
        return Err(WrongUsage::error(format!("an evaluation takes 1 to {MAX_COLUMNS} agents, not {}", to.len())));
    }
    let same_file = |(path, _): &(String, _)| {
        Path::new(path)
            .canonicalize()
            .is_ok_and(|path| Path::new(&source.path).canonicalize().is_ok_and(|own| own == path))
    };
    if running.output.iter().any(same_file) {
        return Err(WrongUsage::error("--output would replace the prompts. Name another file"));
    }
    // Before any model is downloaded.
    let limit = if dry_run { usize::MAX } else { 0 };
    let preview: Preview = client.request(EvaluationCommand::Preview { source: source.clone(), limit })?;
    running.check(preview.checked_prompts)?;
    if dry_run {
        let row = |case @ Case { prompt, check, .. }: &Case| {
            let check = check.map(|check| check.to_string()).unwrap_or_default();
            [prompt.clone(), check, case.criteria()]
        };
        return output.list(&preview.first, |case| json!(case), (["PROMPT", "CHECK", "EXPECTED"], row), "");
    }
    let columns = to.into_iter().map(|agent| Column::new(agent, settings.alone())).collect();
    let limits = running.limits_over(EvaluationLimits { calls_at_once: DEFAULT_CALLS_AT_ONCE, budget_dollars: None });
    running.follow(EvaluationCommand::Start { source, columns, judge, limits }, client, output)
}

impl Running {
    fn check(&self, checked_prompts: usize) -> Result<()> {
        if self.min_pass.is_some() && checked_prompts == 0 {
            let advice =
                "--min-pass needs a check, and no prompt has one. Add an “expected” column, --check or --rubric";
            return Err(WrongUsage::error(advice));
        }
        Ok(())
    }

    fn limits_over(&self, base: EvaluationLimits) -> EvaluationLimits {
        EvaluationLimits {
            calls_at_once: self.concurrency.unwrap_or(base.calls_at_once),
            budget_dollars: self.budget.or(base.budget_dollars),
        }
    }

    fn follow(&self, start: EvaluationCommand, client: &mut Client, output: &Output) -> Result<()> {
        client.catch_interrupts()?;
        let Evaluation { run, setup, progress } = progress::follow(client.request(start)?, client)?;
        show(run.id, client, output)?;
        self.output.iter().try_for_each(|target| export(run.id, target, client))?;
        match (run.status, progress.problem) {
            (Status::Done, _) => {}
            (Status::Failed, None) => bail!("no agent finished an answer. `plenum eval show {} 1` says why", run.id),
            (_, None) => bail!("stopped. Go on with: plenum eval resume {}", run.id),
            (_, Some(problem)) => bail!("{problem}: plenum eval resume {}", run.id),
        }
        let Some(least) = self.min_pass else { return Ok(()) };
        // The margin is far below one prompt in the largest file, and covers the rounding of a percentage.
        let is_short = |score: &AgentScore| score.pass_rate().unwrap_or_default() + 1e-9 < least;
        let short = setup.columns.iter().zip(&progress.scores).filter(|(_, score)| is_short(score));
        let short = Vec::from_iter(short.map(|(column, score)| format!("{} ({})", column.agent, passed(score))));
        ensure!(short.is_empty(), "below --min-pass: {}", short.join(", "));
        Ok(())
    }
}

fn export(id: RunId, (path, format): &(String, ReportFormat), client: &mut Client) -> Result<()> {
    client.request::<Exported>(EvaluationCommand::Export { id, format: *format, path: Some(path.clone()) }).map(drop)
}

fn passed(score: &AgentScore) -> String {
    score
        .pass_percent()
        .map_or("–".to_owned(), |percent| format!("{percent} %, {} of {}", score.passed, score.checked))
}

pub fn show(id: RunId, client: &mut Client, output: &Output) -> Result<()> {
    let evaluation: Evaluation = client.request(EvaluationCommand::Show { id })?;
    if output.json {
        let Exported(text) =
            client.request(EvaluationCommand::Export { id, format: ReportFormat::Json, path: None })?;
        return output.report(&serde_json::from_str(&text)?, String::new);
    }
    let rows = evaluation.setup.columns.iter().zip(&evaluation.progress.scores).map(|(column, score)| {
        let counts = [score.finished, score.failed, score.cut, score.errors, score.unjudged];
        let [finished, failed, cut, errors, unjudged] = counts.map(|count| count.to_string());
        [column.agent.to_string(), finished, passed(score), failed, cut, errors, unjudged]
    });
    let scores = table(["AGENT", "FINISHED", "PASSED", "FAILED", "CUT", "ERRORS", "UNJUDGED"], rows);
    output.report(&Value::Null, || format!("{scores}{} · {}\n", evaluation.run.status, progress::line(&evaluation)))?;
    if evaluation.count(|score| score.errors + score.unjudged) > 0 {
        notice(format_args!("Repeat the calls that failed with: plenum eval resume {id} --retry-failed"));
    }
    Ok(())
}

fn row_index(id: RunId, row: u32, client: &mut Client) -> Result<usize> {
    let Evaluation { setup, .. } = client.request(EvaluationCommand::Show { id })?;
    ensure!(row as usize <= setup.prompts, "there is no row {row}. The last is {}", setup.prompts);
    Ok(row as usize - 1)
}

fn show_row(id: RunId, row: u32, client: &mut Client, output: &Output) -> Result<()> {
    let row = row_index(id, row, client)?;
    let EvaluationRow { case, cells } = client.request(EvaluationCommand::Row { id, row })?;
    let cells = Vec::from_iter(cells.into_iter().flatten());
    let said = answers(cells.iter().map(|cell| &cell.answer));
    let mut value = json!(case);
    value["answers"] = Value::from_iter(cells.iter().zip(&said).map(|(cell, said)| {
        let mut value = said.json();
        (value["result"], value["reason"], value["steps"]) = (json!(cell.grade), json!(cell.reason), json!(cell.steps));
        value["judgement"] = json!(answers(&cell.judgement).first().map(|judgement| judgement.json()));
        value
    }));
    let grades = cells.iter().zip(&said).map(|(cell, said)| {
        let judged = answers(&cell.judgement).first().map(|judgement| judgement.body());
        let remark = judged.filter(|_| cell.reason.is_empty()).unwrap_or_else(|| cell.reason.clone());
        [said.answer.agent.to_string(), cell.grade.to_string(), remark]
    });
    let check = case.check.map(|check| printable(&format!("{check}: {}\n", case.criteria())));
    let grades = check.unwrap_or_default() + &table(["AGENT", "RESULT", "JUDGE"], grades);
    output.report(&value, || format!("{}\n{grades}", round_text(&case.prompt, &said, output)))
}
