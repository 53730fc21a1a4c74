//! Skills on Hercules agents, and their sandboxes.

use std::fs;

use anyhow::{Context, Result, ensure};
use clap::{Subcommand, ValueHint};
use plenum_protocol::{
    ConnectionId, OpenedSkill, SandboxEnd, SandboxRun, SkillAgentCommand, SkillEvaluation, SkillFile, SkillKey,
    SkillProblem, SkillStanding, SkillTestResult,
};
use serde_json::json;

use super::{naming, push, text};
use crate::{
    client::Client,
    commands::{agent::connections, hercules::request},
    input::{self, WrongUsage},
    output::{Output, aside, one_line, printable, table},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Check a skill, show what would change, and push it to Hercules agents
    Push(push::Arguments),
    /// Copy an agent's skill to Plenum's folder, or into another skill's draft
    Pull {
        #[arg(value_name = "AGENT/SKILL")]
        skill: String,
        /// Replace the prompt, triggers and long description in this skill's draft
        #[arg(long, value_name = "SKILL")]
        into: Option<String>,
    },
    /// Have an agent run the tests that it keeps with a skill. It fails unless all pass
    Evaluate {
        #[arg(value_name = "AGENT/SKILL")]
        skill: String,
    },
    /// Mark an agent's skill as deprecated, since agents delete none
    Deprecate {
        #[arg(value_name = "AGENT/SKILL")]
        skill: String,
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        /// Put it back in use
        #[arg(long, conflicts_with = "reason")]
        undo: bool,
    },
    /// Take an agent's skill back to its previous version
    Rollback {
        #[arg(value_name = "AGENT/SKILL")]
        skill: String,
    },
    /// Run code in an agent's sandbox, and print its output
    Sandbox {
        agent: String,
        /// `-` reads it from standard input
        #[arg(value_hint = ValueHint::FilePath)]
        file: String,
        /// By default the agent's own, which is csharp
        #[arg(long)]
        language: Option<String>,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    use SkillAgentCommand::*;
    match action {
        Action::Push(arguments) => push::perform(arguments, client, output),
        Action::Pull { skill, into } => {
            let (connection, id) = on_agent(&skill, client)?;
            let into = into.map(|name| naming::find(&name, client)).transpose()?;
            let opened: OpenedSkill = client.request(Pull { connection, id, into })?;
            let place = text::folder(&opened.key).unwrap_or(&skill);
            let sentence = match opened.draft {
                Some(_) => format!("Pulled {skill} into the draft of {place}. `plenum skill save` writes it"),
                None => format!("Pulled {skill} to {place}"),
            };
            let mut value = text::opened_json(&opened);
            value["draft"] = json!(opened.draft.is_some());
            output.confirm(&value, sentence)
        }
        Action::Evaluate { skill } => {
            let (connection, id) = on_agent(&skill, client)?;
            report_evaluation(&request(Evaluate { connection, id }, client)?, output)
        }
        Action::Deprecate { skill, reason, undo } => {
            let ((connection, id), reason) = (on_agent(&skill, client)?, reason.unwrap_or_default());
            let command = if undo { Undeprecate { connection, id } } else { Deprecate { connection, id, reason } };
            report_standing(&skill, &request(command, client)?, output)
        }
        Action::Rollback { skill } => {
            let (connection, id) = on_agent(&skill, client)?;
            report_standing(&skill, &request(RollBack { connection, id }, client)?, output)
        }
        Action::Sandbox { agent, file, language } => {
            let (connection, code) = (push::agent_id(&agent, &connections(client)?)?, code(file)?);
            report_run(&request(RunCode { key: None, connection, code, language }, client)?, output)
        }
    }
}

fn on_agent(name: &str, client: &mut Client) -> Result<(ConnectionId, String)> {
    match naming::find(name, client)? {
        SkillKey::Agent { connection, id } => Ok((connection, id)),
        SkillKey::Folder(_) => Err(WrongUsage::error(format!("“{name}” is no agent's skill. Write AGENT/SKILL"))),
    }
}

fn code(file: String) -> Result<String> {
    if file == "-" {
        return input::prompt(file);
    }
    let size = fs::metadata(&file).with_context(|| format!("{file} cannot be read"))?.len();
    let limit = plenum_skills::MAX_MEGABYTES;
    ensure!(size >> 20 < limit as u64, "{file} is larger than {limit} MB");
    let content = plenum_skills::decode(fs::read(&file).with_context(|| format!("{file} cannot be read"))?);
    let code = SkillFile { content, is_executable: false };
    Ok(code.as_text().ok_or(SkillProblem::SkillNotText { path: file })?.to_owned())
}

fn report_standing(name: &str, standing: &SkillStanding, output: &Output) -> Result<()> {
    let state = if standing.deprecated.is_some() { "deprecated" } else { "in use" };
    output.confirm(&json!(standing), format_args!("{name} is at version {}, and {state}", standing.version))
}

fn report_evaluation(evaluation: &SkillEvaluation, output: &Output) -> Result<()> {
    let SkillEvaluation { score, error, tests } = evaluation;
    let row = |SkillTestResult { name, output, has_passed, failure, .. }: &SkillTestResult| {
        let result = if *has_passed { "passed" } else { "failed" };
        [text::brief(name), result.to_owned(), text::brief(failure.as_ref().unwrap_or(output))]
    };
    output.report(&json!(evaluation), || match tests.is_empty() {
        true => String::new(),
        false => format!("{}Score: {score:.2}\n", table(["TEST", "RESULT", "DETAIL"], tests.iter().map(row))),
    })?;
    ensure!(error.is_none(), "the agent could not evaluate it: {}", one_line(error.as_deref().unwrap_or_default()));
    let failed = tests.iter().filter(|test| !test.has_passed).count();
    ensure!(failed == 0, "{failed} of {} tests failed", tests.len());
    Ok(())
}

fn report_run(run: &SandboxRun, output: &Output) -> Result<()> {
    let lines = |text: &str| String::from_iter(printable(text).lines().flat_map(|line| [line, "\n"]));
    output.report(&json!(run), || lines(&run.stdout))?;
    aside(&lines(&run.stderr));
    Err(anyhow::Error::msg(match (run.end, run.exit_code) {
        (SandboxEnd::Ok, _) => return Ok(()),
        (SandboxEnd::Rejected, _) => format!("the agent's scanner refuses it: {}", run.blocked_patterns.join(", ")),
        (SandboxEnd::Failed, Some(code)) => format!("it failed with exit code {code}"),
        (SandboxEnd::Failed, None) => "the agent could not run it".to_owned(),
        (SandboxEnd::Timeout, _) => "it ran out of time".to_owned(),
        (SandboxEnd::Killed, _) => "the sandbox ended it".to_owned(),
    }))
}
