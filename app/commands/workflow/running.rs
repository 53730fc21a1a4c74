//! Starting a run, and following it to its end or to a question.

use std::{
    collections::BTreeSet,
    io::{self, IsTerminal},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand, ValueHint};
use plenum_protocol::{
    Event, InboxEvent, InboxItem, InboxSource, Inquiry, Problem, RunId, WorkflowCommand, WorkflowEvent, WorkflowPart,
    WorkflowProblem, WorkflowReview, WorkflowRun, WorkflowRunSummary,
    workflow::{NodeState, RunState, RunView, StepId, StepReport},
};
use serde_json::{Map, Value, json};

use super::{
    library::{find, source, untrusted},
    models,
    review::diagnostic_line,
};
use crate::{
    client::{Client, Signal},
    family::Family,
    input::{self, WrongUsage},
    output::{Output, local_time, notice, printable, table},
    questions::{self, Keyboard, Prompted, WaitsForPerson},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Run a workflow, and print its output
    Run(Start),
    /// Go on with a waiting, paused, stopped, failed or interrupted run. No finished step is repeated
    Resume {
        id: RunId,
        #[command(flatten)]
        patience: Patience,
    },
    /// Let a run's steps in flight finish, and start no more
    Pause { id: RunId },
    /// End a run's steps in flight. It can be resumed
    Stop { id: RunId },
    /// List runs, newest first. `plenum run show ID` shows one with its steps
    Runs {
        /// Only those of this saved workflow
        name: Option<String>,
        /// List only this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
}

#[derive(Args)]
pub struct Start {
    /// A file, or a saved workflow's name
    #[arg(value_hint = ValueHint::FilePath)]
    file: String,
    /// The input; `-` reads it from standard input
    #[arg(long, value_name = "JSON", conflicts_with = "earlier", allow_negative_numbers = true)]
    input: Option<String>,
    /// One field of the input; repeat it for each
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "earlier")]
    set: Vec<String>,
    /// Run this node and what follows it or was edited. The other results are those of --earlier
    #[arg(long, value_name = "NODE", requires = "earlier", group = "part")]
    from: Option<String>,
    /// Run this node alone
    #[arg(long, value_name = "NODE", group = "part")]
    only: Option<String>,
    /// The run whose input and results are kept
    #[arg(long, value_name = "ID", requires = "part")]
    earlier: Option<RunId>,
    /// Take pinned outputs in place of running their nodes
    #[arg(long)]
    pins: bool,
    #[command(flatten)]
    patience: Patience,
}

#[derive(Args)]
pub struct Patience {
    /// With no terminal, wait until questions are answered elsewhere, instead of exiting with status 3
    #[arg(long)]
    wait: bool,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Run(Start { file, input, set, from, only, earlier, pins, patience }) => {
            let (input, source) = (read_input(input, &set)?, source(file, client)?);
            let part = match (from.zip(earlier), only) {
                (Some((node, earlier)), _) => WorkflowPart::From { node, earlier },
                (None, Some(node)) => WorkflowPart::Only { node, earlier },
                (None, None) => WorkflowPart::Whole,
            };
            let review: WorkflowReview = client.request(WorkflowCommand::Check(source.clone()))?;
            review.diagnostics.iter().map(diagnostic_line).for_each(notice);
            if let Some(imported) = untrusted(&source, &review.disclosure, client)? {
                let (refusal, id) = (WorkflowProblem::WorkflowNotTrusted { name: imported.name }, imported.id);
                bail!("{refusal}: `plenum workflow check {id}`, then `plenum workflow trust {id}`");
            }
            models::make_ready(&review, client)?;
            follow(WorkflowCommand::Run { source, input, part, use_pins: pins }, &patience, client, output)
        }
        Action::Resume { id, patience } => follow(WorkflowCommand::Resume { run: id }, &patience, client, output),
        Action::Pause { id } => {
            client.request::<()>(WorkflowCommand::Pause { run: id })?;
            output.confirm(&json!({"id": id}), "Asked to pause")
        }
        Action::Stop { id } => {
            client.request::<()>(WorkflowCommand::Stop { run: id })?;
            output.confirm(&json!({"id": id}), "Asked to stop")
        }
        Action::Runs { name, limit } => {
            let id = name.map(|name| find(&name, client)).transpose()?.map(|saved| saved.id);
            let mut runs = client.list(limit, |after, _| WorkflowCommand::Runs { id, after })?;
            runs.truncate(limit.unwrap_or(usize::MAX));
            let row = |WorkflowRunSummary { run, name, state, started_at, .. }: &WorkflowRunSummary| {
                [run.to_string(), state.to_string(), local_time(*started_at), name.clone()]
            };
            output.list(&runs, summary_json, (["ID", "STATUS", "STARTED", "WORKFLOW"], row), "No runs yet")
        }
    }
}

pub fn read_input(json: Option<String>, fields: &[String]) -> Result<Value> {
    let not_json = |error| WrongUsage::error(format!("--input is not JSON ({error}). Write it as {{\"text\": \"…\"}}"));
    let mut input = match json.map(input::prompt).transpose()? {
        Some(text) => serde_json::from_str(&text).map_err(not_json)?,
        None => Value::Object(Map::new()),
    };
    for field in fields {
        let (name, value) = field.split_once('=').ok_or_else(|| WrongUsage::error("--set takes NAME=VALUE"))?;
        let given = input.as_object_mut().ok_or_else(|| WrongUsage::error("--set needs --input to be an object"))?;
        given.insert(name.to_owned(), value.into());
    }
    Ok(input)
}

fn follow(command: WorkflowCommand, patience: &Patience, client: &mut Client, output: &Output) -> Result<()> {
    client.waits_for_people = patience.wait;
    client.catch_interrupts()?;
    let WorkflowRun { summary, view, .. } = client.request(command)?;
    let id = summary.run;
    let view = Follower::of(id).until_rest(view, client)?;
    output.report(&outcome_json(id, &view), || output_text(&view))?;
    let again = format!("`plenum workflow resume {id}` goes on");
    let error = error_text(&view).unwrap_or_default();
    match (view.state, view.failure.as_ref().map(|failure| &failure.problem)) {
        (RunState::Done, _) => Ok(()),
        (RunState::Waiting, _) => Err(WaitsForPerson::in_run(id, client)?.into()),
        // A run keeps its limit, so resuming would not help.
        (RunState::Failed, Some(Problem::Workflow(WorkflowProblem::TooManySteps { .. }))) => bail!("{error}"),
        (RunState::Failed, _) => bail!("{error}\n{again}"),
        (RunState::Running, _) => bail!("the run was interrupted. {again}"),
        (state, _) => bail!("the run was {state}. {again}"),
    }
}

struct Follower {
    run: RunId,
    /// It, and the comparisons and workflows that its steps have started.
    family: Family,
    /// Permissions that were put to the keyboard. One that was left there comes back as the run's own question.
    offered: Vec<Inquiry>,
    told: BTreeSet<StepId>,
}

impl Follower {
    fn of(run: RunId) -> Self {
        Self { run, family: Family::of(run), offered: Vec::new(), told: BTreeSet::new() }
    }

    /// Ctrl+C stops the run, and a second one leaves without waiting for that.
    fn until_rest(&mut self, mut view: Arc<RunView>, client: &mut Client) -> Result<Arc<RunView>> {
        let run = self.run;
        loop {
            self.tell(&view);
            match view.state {
                RunState::Running => {}
                RunState::Waiting => {
                    let mut was_answered = false;
                    for item in WaitsForPerson::in_run(run, client)?.0.iter().rev() {
                        was_answered |= self.attend(item, client)?;
                    }
                    // An event that was queued behind a prompt may tell of a wait that is over.
                    view = client.request::<WorkflowRun>(WorkflowCommand::OpenRun { run })?.view;
                    if was_answered || view.state != RunState::Waiting {
                        continue;
                    }
                    if !client.waits_for_people {
                        return Ok(view);
                    }
                }
                _ => return Ok(view),
            }
            loop {
                let is_second = client.was_interrupted;
                match client.next(Duration::MAX)?.context("the engine ended")? {
                    Signal::Interrupt if is_second || view.state == RunState::Waiting => return Ok(view),
                    Signal::Interrupt => client.request::<()>(WorkflowCommand::Stop { run })?,
                    Signal::Event(event) => match *event {
                        Event::Workflow(WorkflowEvent::RunChanged { run, view: next }) if run == self.run => {
                            break view = next;
                        }
                        Event::Inbox(InboxEvent::Asked(item)) if item.run == Some(run) => {
                            self.attend(&item, client)?;
                        }
                        event => {
                            if let Some((item, asking)) = self.family.follow(&event) {
                                questions::attend(item, asking, client)?;
                            }
                        }
                    },
                }
            }
        }
    }

    /// Returns whether it was answered.
    fn attend(&mut self, item: &InboxItem, client: &mut Client) -> Result<bool> {
        if !self.family.asked.insert(item.id) {
            return Ok(false);
        }
        if matches!(item.source, InboxSource::Permission { .. }) {
            self.offered.push(item.question.clone());
            return questions::attend(item, self.run, client).map(|()| false);
        }
        if Keyboard::is_there() && !self.offered.contains(&item.question) {
            return Ok(matches!(questions::prompt(item, client)?, Prompted::Answered(_) | Prompted::ClosedElsewhere));
        }
        if client.waits_for_people {
            notice(WaitsForPerson(vec![item.clone()]));
        }
        Ok(false)
    }

    /// Says on a terminal how each step that took a while ended.
    fn tell(&mut self, view: &RunView) {
        let is_news =
            |step: &&StepReport| step.state == NodeState::Failed || seconds(step).is_some_and(|took| took > 0.0);
        for step in view.timeline.iter().filter(|_| io::stderr().is_terminal()).filter(is_news) {
            if self.told.insert(step.step) {
                let [node, state, took, problem] = step_row(step);
                notice(format!("{node}: {state}, {took}  {problem}").trim_end());
            }
        }
    }
}

/// A run with its steps, for `plenum run show`. `value` has what all runs share.
pub fn show(run: RunId, mut value: Value, client: &mut Client, output: &Output) -> Result<()> {
    let WorkflowRun { view, .. } = client.request(WorkflowCommand::OpenRun { run })?;
    value["output"] = json!(view.output);
    value["error"] = json!(error_text(&view));
    value["cost_dollars"] = json!(view.dollars);
    value["nodes"] = view.nodes.iter().map(|(id, step)| (id.clone(), step_json(step))).collect();
    value["steps"] = view.timeline.iter().map(step_json).collect();
    output.report(&value, || {
        table(["STEP", "STATUS", "TIME", "ERROR"], view.timeline.iter().map(step_row)) + &output_text(&view)
    })
}

fn seconds(step: &StepReport) -> Option<f64> {
    Some(step.ended_at?.duration_since(step.started_at).as_millis() as f64 / 1000.0)
}

fn step_row(step: &StepReport) -> [String; 4] {
    let within = step.workflow.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
    let item = step.item.map(|index| format!("[{index}]")).unwrap_or_default();
    let took = seconds(step).map(|seconds| format!("{seconds:.1} s")).unwrap_or_default();
    let problem = step.problem.as_ref().map(ToString::to_string).unwrap_or_default();
    [format!("{within}{}{item}", step.node), step.state.to_string(), took, problem]
}

fn step_json(step: &StepReport) -> Value {
    json!({
        "node": step.node,
        "workflow": step.workflow,
        "item": step.item,
        "status": step.state,
        "attempt": step.attempt,
        "seconds": seconds(step),
        "cost_dollars": step.dollars,
        "input": step.input,
        "output": step.output,
        "error": step.problem.as_ref().map(ToString::to_string),
    })
}

fn summary_json(summary: &WorkflowRunSummary) -> Value {
    let WorkflowRunSummary { run, workflow, number, name, state, started_at, ended_at, triggered_for } = summary;
    json!({
        "id": run,
        "workflow": workflow,
        "number": number,
        "name": name,
        "status": state,
        "started_at": started_at,
        "ended_at": ended_at,
        "triggered_for": triggered_for,
    })
}

fn outcome_json(run: RunId, view: &RunView) -> Value {
    json!({
        "id": run,
        "status": if view.state == RunState::Running { RunState::Interrupted } else { view.state },
        "output": view.output,
        "error": error_text(view),
        "steps": view.steps,
        "cost_dollars": view.dollars,
    })
}

fn error_text(view: &RunView) -> Option<String> {
    view.failure.as_ref().map(|failure| format!("at “{}”: {}", failure.node, failure.problem))
}

fn output_text(view: &RunView) -> String {
    let text = match view.output.as_deref() {
        None | Some(Value::Null) => return String::new(),
        Some(Value::String(text)) => printable(text),
        Some(value) => printable(&format!("{value:#}")),
    };
    if text.ends_with('\n') { text } else { text + "\n" }
}
