//! Managing Hercules agents.

mod config;
mod life;
mod mcp;

use anyhow::{Context, Result};
use clap::Subcommand;
use plenum_protocol::{
    Affected, Attendance, Command, FromReply, HerculesCommand, HerculesDay, HerculesProblem, HerculesStats,
    HerculesTool, MemoryProfile, Problem, RestartState, Unreached,
};
use serde_json::json;

use crate::{
    client::Client,
    input,
    output::{Output, local_time, notice, printable, table},
    questions::Keyboard,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Show an agent's account of itself, who holds it, and whether its system key is kept
    Status { name: String },
    /// Check in with every Hercules agent, and print their life cycle until Ctrl+C checks out
    Watch,
    /// End another studio's hold on an agent. It needs the system key
    Force { name: String },
    /// Read an agent's system key from standard input, and keep it for system operations only
    SystemKey {
        name: String,
        /// Delete the kept key instead
        #[arg(long)]
        forget: bool,
    },
    /// Bring an agent's dismissed approvals and escalations back to the inbox, if it still waits on them
    Recall { name: String },
    /// Show an agent's statistics
    Stats { name: String },
    /// List an agent's tools, and turn them on and off
    Tools {
        name: String,
        /// Turn this tool on
        #[arg(long, value_name = "TOOL", conflicts_with = "disable")]
        enable: Option<String>,
        /// Turn this tool off
        #[arg(long, value_name = "TOOL")]
        disable: Option<String>,
    },
    /// List, add, edit, remove and reload an agent's MCP servers
    #[command(subcommand)]
    Mcp(mcp::Action),
    /// Show or change what an agent remembers of its user
    Memory {
        name: String,
        /// Replace the profile with this Markdown; `-` reads it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "reset")]
        set: Option<String>,
        /// Have the agent forget. This cannot be undone
        #[arg(long)]
        reset: bool,
    },
    /// Show an agent's config, or change it. Only what differs is sent
    Config(config::Arguments),
    /// Ask an agent's supervisor to restart it. It needs the system key
    Restart {
        name: String,
        /// Why, for the agent's log
        #[arg(long, value_name = "TEXT", group = "what")]
        reason: Option<String>,
        /// Only show whether a restart is pending
        #[arg(long, group = "what")]
        status: bool,
        /// Take a pending restart back
        #[arg(long, group = "what")]
        cancel: bool,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Status { name } => life::status(name, client, output),
        Action::Watch => life::watch(client, output),
        Action::Force { name } => {
            request::<()>(HerculesCommand::Force { name: name.clone() }, client)?;
            output.confirm(&json!({"name": name}), format_args!("{name} is free"))
        }
        Action::SystemKey { name, forget } => {
            match forget {
                true => client.request(HerculesCommand::SetSystemKey { name: name.clone(), key: None })?,
                false => keep_system_key(&name, client)?,
            }
            let verb = if forget { "Forgot" } else { "Kept" };
            output.confirm(
                &json!({"name": name, "system_mode": !forget}),
                format_args!("{verb} the system key of {name}"),
            )
        }
        Action::Recall { name } => {
            let Affected { count } = client.request(HerculesCommand::RecallRequests { name })?;
            output.confirm(&json!({"recalled": count}), format_args!("Requests back in the inbox: {count}"))
        }
        Action::Stats { name } => {
            let stats: HerculesStats = client.request(HerculesCommand::Stats { name })?;
            output.report(&json!(stats), || stats_text(&stats))
        }
        Action::Tools { name, enable, disable } => {
            let enabled = enable.is_some();
            let command = match enable.or(disable) {
                Some(tool) => HerculesCommand::SwitchTool { name, tool, enabled },
                None => HerculesCommand::Tools { name },
            };
            let tools: Vec<HerculesTool> = request(command, client)?;
            let headings = ["TOOL", "STATE", "HEALTH", "CATEGORY", "DESCRIPTION"];
            output.list(&tools, |tool| json!(tool), (headings, tool_row), "The agent has no tools")
        }
        Action::Mcp(action) => mcp::perform(action, client, output),
        Action::Memory { name, set, reset } => {
            let command = match set.map(input::prompt).transpose()? {
                Some(content) => HerculesCommand::SetMemory { name, content },
                None if reset => HerculesCommand::ResetMemory { name },
                None => HerculesCommand::Memory { name },
            };
            let memory: MemoryProfile = request(command, client)?;
            if memory.content.trim().is_empty() {
                notice("The memory profile is empty");
            }
            output.report(&json!(memory), || printable(&memory.content).lines().flat_map(|line| [line, "\n"]).collect())
        }
        Action::Config(arguments) => config::perform(arguments, client, output),
        Action::Restart { name, reason, status, cancel } => {
            let command = match (status, cancel) {
                (true, _) => HerculesCommand::RestartState { name },
                (_, true) => HerculesCommand::CancelRestart { name },
                _ => HerculesCommand::Restart { name, reason: reason.unwrap_or_default() },
            };
            let state: RestartState = request(command, client)?;
            output.confirm(&json!(state), restart_text(&state))
        }
    }
}

/// At a terminal, a system operation asks for the key that it lacks.
pub fn request<T: FromReply>(command: impl Into<Command>, client: &mut Client) -> Result<T> {
    let command: Command = command.into();
    let error = match client.request(command.clone()) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let Some(Problem::Hercules(HerculesProblem::SystemKeyNeeded { name })) = error.downcast_ref() else {
        return Err(error);
    };
    Keyboard::is_there().then_some(()).with_context(|| {
        format!("this needs the system key of “{name}”. Give it with `plenum hercules system-key {name}`")
    })?;
    notice(format_args!("This needs the system key of {name}. It is kept, and used for system operations only."));
    keep_system_key(name, client)?;
    client.request(command)
}

fn keep_system_key(name: &str, client: &mut Client) -> Result<()> {
    client.request::<()>(HerculesCommand::SetSystemKey { name: name.into(), key: Some(input::key()?) })?;
    let id = super::agent::connections(client)?.into_iter().find(|known| known.name == name).map(|known| known.id);
    let attendances: Vec<Attendance> = client.request(HerculesCommand::Attendances)?;
    if let Some(path) =
        attendances.into_iter().find(|one| Some(one.connection) == id).and_then(|one| one.system_key_file)
    {
        notice(format_args!("note: no keyring answered, so the key is in {path}, which only you can read"));
    }
    Ok(())
}

/// Brings agents' approvals and escalations into the inbox, which no studio may be running to do.
pub fn collect_requests(client: &mut Client) -> Result<()> {
    for Unreached { name, problem } in client.request::<Vec<Unreached>>(HerculesCommand::CollectRequests)? {
        notice(format_args!("note: showing what {name} last asked: {problem}"));
    }
    Ok(())
}

fn stats_text(stats: &HerculesStats) -> String {
    let HerculesStats { interactions, by_skill, direct, skills, success_rate, days } = stats;
    let row = |HerculesDay { date, total, by_skill, direct }: &HerculesDay| {
        [date.clone(), total.to_string(), by_skill.to_string(), direct.to_string()]
    };
    let by_day = format!("\n{}", table(["DAY", "ALL", "BY SKILL", "DIRECT"], days.iter().map(row)));
    format!(
        "Interactions: {interactions} ({by_skill} by a skill, {direct} direct)\nSkills: {skills}\nSuccess: {:.0} %\n{}",
        success_rate * 100.0,
        if days.is_empty() { "" } else { &by_day },
    )
}

fn tool_row(tool: &HerculesTool) -> [String; 5] {
    let state = match (tool.enabled, tool.allowed) {
        (false, _) => "off",
        (true, true) => "on",
        (true, false) => "on, but not allowed",
    };
    let health = with_error(&tool.health, &tool.error);
    [tool.name.clone(), state.into(), health, tool.category.clone(), tool.description.clone()]
}

fn with_error(status: &str, error: &Option<String>) -> String {
    error.as_ref().map_or_else(|| status.to_owned(), |error| format!("{status}: {error}"))
}

fn restart_text(state: &RestartState) -> String {
    if !state.pending {
        return "No restart is pending".into();
    }
    let since = state.requested_at.map(|time| format!(" since {}", local_time(time))).unwrap_or_default();
    let reason = state.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("A restart is pending{since}{reason}. It happens only if a supervisor runs the agent")
}
