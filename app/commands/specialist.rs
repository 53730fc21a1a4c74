//! Running specialists on a project, its findings and its roadmap.

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use plenum_protocol::{
    Advice, AgentName, KeptFinding, ProjectId, SavedWorkflow, SpecialistCommand, TaskId, TaskProject, TaskRole,
    WorkflowCommand, WorkflowSummary, findings::Horizon,
};
use serde_json::{Value, json};

use crate::{
    client::Client,
    consulting::{InProject, consult, report_cards},
    download,
    input::{WrongUsage, one_of},
    output::{Output, notice, printable, table},
};

const HEADINGS: [&str; 7] = ["ID", "WHEN", "PRIORITY", "EFFORT", "TITLE", "FROM", "CARD"];

pub type Arguments = InProject<Action>;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Have an agent examine the project, which it cannot change. `skill list --built-in` has the names
    Run(Commission),
    /// List what specialists have found
    Findings { specialist: Option<String> },
    /// List the findings that are planned for now, next or later
    Roadmap,
    /// Print one finding
    Show { finding: u32 },
    /// Put findings in the backlog. One that has a card is left alone
    Card {
        #[arg(value_name = "FINDING", required = true)]
        findings: Vec<u32>,
    },
    /// Put a finding on the roadmap, or move it there
    Plan {
        finding: u32,
        #[arg(value_parser = one_of([Horizon::Now, Horizon::Next, Horizon::Later].into_iter()))]
        horizon: Horizon,
    },
    /// Drop a finding, so that no later run brings it back
    Dismiss { finding: u32 },
    /// Save a workflow that runs the project's checks on a schedule, and files a repair task when one fails
    Watch {
        /// Minute, hour, day, month and weekday [default: each hour]
        #[arg(long)]
        cron: Option<String>,
        /// Remove that workflow
        #[arg(long, conflicts_with = "cron")]
        off: bool,
    },
}

#[derive(Args)]
pub struct Commission {
    /// A built-in specialist, or any skill of the library
    specialist: String,
    /// What to look at [default: the whole project]
    request: Option<String>,
    /// [default: the project's reviewer]
    #[arg(long)]
    agent: Option<AgentName>,
    /// Let it run commands and read the web unasked. The project stays read-only
    #[arg(long)]
    yes: bool,
    /// Make a card of each finding
    #[arg(long)]
    cards: bool,
}

pub fn perform(InProject { project, action }: Arguments, client: &mut Client, output: &Output) -> Result<()> {
    let is_first_use = matches!(action, Action::Run(_));
    let whole = if is_first_use { project.find_or_add(client)? } else { project.find(client)? };
    let project = whole.id;
    match action {
        Action::Run(commission) => run(commission, &whole, client, output),
        Action::Findings { specialist } => {
            let mut found = findings(project, client)?;
            found.retain(|kept| specialist.as_ref().is_none_or(|name| kept.specialist == *name));
            output.list(&found, value, (HEADINGS, row), "No findings. See `plenum specialist run`")
        }
        Action::Roadmap => {
            let mut found = findings(project, client)?;
            found.retain(|kept| kept.finding.horizon.is_some());
            found.sort_by_key(|kept| kept.finding.horizon);
            output.list(&found, value, (HEADINGS, row), "Nothing is planned. Try `plenum specialist run roadmap`")
        }
        Action::Show { finding } => {
            let found = findings(project, client)?.into_iter().find(|kept| kept.id == finding);
            let kept = found.with_context(|| format!("this project has no finding {finding}"))?;
            output.report(&value(&kept), || {
                printable(&format!("{}\n\n{}\n", kept.finding.title, kept.finding.description()))
            })
        }
        Action::Card { findings } => {
            report_cards(&client.request::<Vec<TaskId>>(SpecialistCommand::MakeCards { project, findings })?, output)
        }
        Action::Plan { finding, horizon } => {
            client.request::<()>(SpecialistCommand::Plan { project, finding, horizon })?;
            output.confirm(&json!({"id": finding, "horizon": horizon}), format_args!("Planned {finding} for {horizon}"))
        }
        Action::Dismiss { finding } => {
            client.request::<()>(SpecialistCommand::Dismiss { project, finding })?;
            output.confirm(&json!({"id": finding}), format_args!("Dismissed {finding}"))
        }
        Action::Watch { off: true, .. } => {
            let id = plenum_workflow::watcher_id(&whole);
            client.request::<()>(WorkflowCommand::Remove { id })?;
            output.confirm(&json!({"workflow": id}), format_args!("No longer watching {}", whole.name))
        }
        Action::Watch { cron, .. } => watch(&whole, cron.as_deref(), client, output),
    }
}

fn findings(project: ProjectId, client: &mut Client) -> Result<Vec<KeptFinding>> {
    Ok(client.request::<Advice>(SpecialistCommand::Advice { project })?.findings)
}

fn run(commission: Commission, whole: &TaskProject, client: &mut Client, output: &Output) -> Result<()> {
    let (Commission { specialist: name, request, agent, yes: grants_all, cards }, project) = (commission, whole.id);
    let agent = agent.or_else(|| whole.defaults.agent(TaskRole::Reviewer).cloned());
    let mut agent =
        agent.ok_or_else(|| WrongUsage::error("the project has no agent of its own. Name one with --agent"))?;
    download::make_ready(&mut agent, client)?;
    let (specialist, request) = (name.clone(), request.unwrap_or_default());
    let command = |chat| SpecialistCommand::Run { project, specialist, agent, request, grants_all, chat }.into();
    let Advice { reports, findings: mut found } = consult(client, command)?;
    let report = reports.into_iter().find(|report| report.specialist == name).context("the report was not kept")?;
    if cards {
        let own = found.iter().filter(|kept| kept.specialist == name).map(|kept| kept.id).collect();
        client.request::<Vec<TaskId>>(SpecialistCommand::MakeCards { project, findings: own })?;
        found = findings(project, client)?;
    }
    found.retain(|kept| kept.specialist == name);
    report.faults.iter().for_each(|fault| notice(format_args!("warning: left out: {fault}")));
    let mut whole = json!(report);
    whole["findings"] = found.iter().map(value).collect();
    output.report(&whole, || {
        let list = if found.is_empty() { "No findings\n".into() } else { table(HEADINGS, found.iter().map(row)) };
        format!("{}\n\n{list}", printable(&report.summary))
    })
}

fn watch(project: &TaskProject, cron: Option<&str>, client: &mut Client, output: &Output) -> Result<()> {
    anyhow::ensure!(!project.defaults.checks.is_empty(), plenum_protocol::TrackerProblem::NothingToWatch);
    let (id, mut workflow) = (plenum_workflow::watcher_id(project), plenum_workflow::watcher(project, cron)?);
    let earlier = client.request::<SavedWorkflow>(WorkflowCommand::Open { id, revision: None }).ok();
    let based_on = earlier.as_ref().map(|earlier| earlier.summary.revision);
    // Steps that were added in the designer stay.
    if let Some(earlier) = earlier {
        workflow = plenum_protocol::workflow::Workflow { triggers: workflow.triggers, ..*earlier.workflow };
    }
    let saved: WorkflowSummary =
        client.request(WorkflowCommand::Save { id, based_on, workflow: Box::new(workflow) })?;
    let sentence = format!("Saved the workflow “{}”. It fires while the studio or `plenum serve` runs", saved.name);
    output.confirm(&json!({"workflow": id, "name": saved.name}), sentence)
}

fn value(KeptFinding { id, specialist, finding, task }: &KeptFinding) -> Value {
    let mut value = json!(finding);
    (value["id"], value["specialist"]) = (json!(id), json!(specialist));
    value["task"] = json!(task.map(|task| task.to_string()));
    value
}

fn row(KeptFinding { id, specialist, finding, task }: &KeptFinding) -> [String; 7] {
    let (horizon, task) = (finding.horizon.map(|it| it.to_string()), task.map(|it| it.to_string()));
    let (priority, effort) = (finding.priority.to_string(), finding.effort.to_string());
    [
        id.to_string(),
        horizon.unwrap_or_default(),
        priority,
        effort,
        finding.title.clone(),
        specialist.clone(),
        task.unwrap_or_default(),
    ]
}
