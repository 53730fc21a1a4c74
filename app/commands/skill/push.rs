//! `plenum skill push`: the plan, what it needs confirmed, and each agent's result.

use anyhow::{Result, ensure};
use clap::Args;
use plenum_protocol::{
    AgentPlan, Connection, ConnectionId, HerculesProblem, OpenedSkill, Problem, PushPlan, PushResult,
    SkillAgentCommand, SkillKey, SkillProblem, SkillValidation,
};
use serde_json::{Value, json};

use super::{naming, text};
use crate::{
    client::Client,
    commands::agent::connections,
    input::WrongUsage,
    output::{Output, one_line},
};

#[derive(Args)]
pub struct Arguments {
    /// Its draft is pushed, if it has one
    skill: String,
    /// By default, the agents that already hold it
    #[arg(long, value_name = "AGENT", value_delimiter = ',')]
    to: Vec<String>,
    /// Only show what would happen
    #[arg(long)]
    dry_run: bool,
    /// Push in spite of the checks' and the scanners' warnings
    #[arg(long)]
    accept_warnings: bool,
    /// Replace a copy that has changed on its agent, or that only shares the name
    #[arg(long)]
    overwrite: bool,
}

pub fn agent_id(name: &str, agents: &[Connection]) -> Result<ConnectionId, Problem> {
    let named = agents.iter().find(|agent| agent.name.to_lowercase() == name.to_lowercase());
    named.map(|agent| agent.id).ok_or_else(|| Problem::NoSuchConnection { name: name.to_owned() })
}

pub fn perform(arguments: Arguments, client: &mut Client, output: &Output) -> Result<()> {
    let (opened, known) = (naming::open(&arguments.skill, client)?, connections(client)?);
    let (agents, key) = (chosen(&arguments.to, &opened, &known)?, opened.key);
    let plan: PushPlan = client.request(SkillAgentCommand::PlanPush { key: key.clone(), agents })?;
    let losses = text::tell_losses(&plan.losses);
    let refusal = match plan.has_warnings() && !arguments.accept_warnings && !arguments.dry_run {
        _ if plan.has_errors() => Some(SkillProblem::SkillHasErrors.to_string()),
        true => Some("nothing was pushed, since there are warnings. Read them, then add --accept-warnings".into()),
        false => None,
    };
    let is_held_back = |agent: &AgentPlan| agent.overwrites_unseen() && !arguments.overwrite;
    let mut results: Vec<PushResult> = Vec::new();
    if refusal.is_none() && !arguments.dry_run {
        let targets = plan.reached().filter(|agent| !is_held_back(agent)).map(|agent| agent.target.clone()).collect();
        let (planned, accepts_warnings) = (plan.stamp.clone(), arguments.accept_warnings);
        results = client.request(SkillAgentCommand::Push { key, planned, targets, accepts_warnings })?;
    }
    let outcomes = Vec::from_iter(plan.agents.iter().map(|(id, plan)| {
        let result = results.iter().find(|result| result.connection == *id);
        Outcome {
            name: text::agent_name(*id, &known),
            plan,
            result,
            is_held_back: plan.as_ref().is_ok_and(is_held_back),
        }
    }));
    let agents = Value::from_iter(outcomes.iter().map(Outcome::json));
    let value = json!({"diagnostics": text::diagnostics_json(&plan.diagnostics), "losses": losses, "agents": agents});
    output.report(&value, || {
        text::diagnostics_text(&plan.diagnostics) + &String::from_iter(outcomes.iter().map(Outcome::text))
    })?;
    refusal.map_or(Ok(()), |refusal| Err(anyhow::Error::msg(refusal)))?;
    let failed = Vec::from_iter(outcomes.iter().filter(|one| one.error().is_some()).map(|one| one.name.as_str()));
    ensure!(failed.is_empty(), "the push does not go through on {}", failed.join(", "));
    Ok(())
}

fn chosen(names: &[String], opened: &OpenedSkill, known: &[Connection]) -> Result<Vec<ConnectionId>> {
    let mut agents = names.iter().map(|name| agent_id(name, known)).collect::<Result<Vec<_>, _>>()?;
    if agents.is_empty() {
        agents.extend(opened.pushes.iter().map(|push| push.connection));
        if let SkillKey::Agent { connection, .. } = opened.key {
            agents.push(connection);
        }
    }
    agents.sort_by_key(|id| text::agent_name(*id, known));
    agents.dedup();
    ensure!(!agents.is_empty(), WrongUsage::error("no agent holds this skill yet. Name one with --to AGENT"));
    Ok(agents)
}

struct Outcome<'a> {
    name: String,
    plan: &'a Result<AgentPlan, Problem>,
    result: Option<&'a PushResult>,
    is_held_back: bool,
}

impl Outcome<'_> {
    fn validation(&self) -> Option<&Result<SkillValidation, Problem>> {
        self.result?.validation.as_ref()
    }

    fn error(&self) -> Option<String> {
        let advice = "Pull it first, or add --overwrite";
        match (self.plan, self.result.map(|result| &result.pushed)) {
            (Err(problem), _) | (_, Some(Err(problem))) => Some(match problem {
                Problem::Hercules(HerculesProblem::SystemKeyNeeded { name }) => {
                    format!("this needs the agent's system key. Give it with `plenum hercules system-key {name}`")
                }
                problem => problem.to_string(),
            }),
            (Ok(plan), _) if self.is_held_back => Some(match plan.is_namesake {
                true => format!("it has a skill of this name that was not pushed from here. {advice}"),
                false => format!("its copy has changed since it was last pushed or pulled. {advice}"),
            }),
            _ => {
                let is_invalid = matches!(self.validation(), Some(Ok(SkillValidation { is_valid: false, .. })));
                is_invalid.then(|| "it has the skill now, but finds it invalid".to_owned())
            }
        }
    }

    fn json(&self) -> Value {
        let (plan, push) = (self.plan.as_ref().ok(), self.result.and_then(|result| result.pushed.as_ref().ok()));
        let validation = self.validation().map(|validation| match validation {
            Ok(validation) => json!(validation),
            Err(problem) => json!({"error": problem.to_string()}),
        });
        json!({
            "agent": self.name, "pushed": push.is_some(), "id": push.map(|push| &push.id),
            "version": push.map(|push| push.version), "error": self.error(), "validation": validation,
            "diagnostics": plan.map(|plan| text::diagnostics_json(&plan.diagnostics)),
            "changes": plan.map(|plan| text::changes_json(&plan.changes)),
            "losses": plan.map(|plan| Vec::from_iter(plan.losses.iter().map(ToString::to_string))),
        })
    }

    fn text(&self) -> String {
        let (mut shown, mut lines) = (String::new(), Vec::new());
        if let Ok(plan) = self.plan {
            shown = text::changes_text(&plan.changes) + &text::diagnostics_text(&plan.diagnostics);
            lines.extend(plan.losses.iter().map(ToString::to_string));
            lines.extend((!plan.has_scanner).then(|| "it has no scanner, so only Plenum scanned the code".to_owned()));
            lines.push(match (self.result.map(|result| &result.pushed), &plan.target.replaces) {
                (_, Some(copy)) if plan.changes.is_empty() => format!("version {} is already the same", copy.version),
                (Some(Ok(push)), _) => format!("pushed as {}, version {}", push.id, push.version),
                (_, Some(copy)) => format!("not pushed; it would replace version {}", copy.version),
                (_, None) => "not pushed; it would be a new skill".to_owned(),
            });
        }
        match self.validation() {
            Some(Ok(SkillValidation { is_valid, errors, warnings, missing_tools })) => {
                lines.extend(is_valid.then(|| "it finds the skill valid".to_owned()));
                lines.extend(errors.iter().chain(warnings).cloned());
                lines.extend(missing_tools.iter().map(|tool| format!("it lacks the tool {tool}")));
            }
            Some(Err(problem)) => lines.push(format!("it could not validate the skill: {problem}")),
            None => {}
        }
        lines.extend(self.error());
        shown + &String::from_iter(lines.iter().map(|line| one_line(&format!("{}: {line}", self.name)) + "\n"))
    }
}
