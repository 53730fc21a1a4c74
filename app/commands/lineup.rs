use anyhow::{Context, Result};
use clap::Subcommand;
use plenum_protocol::{AgentName, LineUp, SettingsCommand};
use serde_json::{Value, json};

use crate::{
    client::Client,
    input::{self, Settings},
    output::Output,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the saved line-ups
    List,
    /// Save a line-up, replacing any of that name
    Save {
        name: String,
        /// An agent in it; repeat it for each
        #[arg(long, value_name = "AGENT", required = true)]
        to: Vec<AgentName>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Change the settings of one agent in a line-up
    Set {
        name: String,
        /// The agent, by name or number
        agent: String,
        #[command(flatten)]
        settings: Settings,
    },
    /// Remove a line-up
    Remove { name: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let line_ups: Vec<LineUp> = client.request(SettingsCommand::LineUps)?;
            let row = |LineUp { name, seats }: &LineUp| {
                [name.clone(), seats.iter().map(|(agent, _)| agent.as_str()).collect::<Vec<_>>().join(", ")]
            };
            let hint = "No line-ups yet. Save one with `plenum lineup save`";
            output.list(&line_ups, line_up_json, (["NAME", "AGENTS"], row), hint)
        }
        Action::Save { name, to, settings } => {
            input::check_agent_count(to.len())?;
            save(
                LineUp { name, seats: to.into_iter().map(|agent| (agent, settings.alone())).collect() },
                client,
                output,
            )
        }
        Action::Set { name, agent, settings } => {
            let mut line_up = find(&name, client)?;
            let seat = input::choose(&agent, line_up.seats.iter().map(|(agent, _)| agent))?;
            line_up.seats[seat].1 = settings.over(line_up.seats[seat].1.clone());
            save(line_up, client, output)
        }
        Action::Remove { name } => {
            let value = line_up_json(&find(&name, client)?);
            client.request::<()>(SettingsCommand::RemoveLineUp { name: name.clone() })?;
            output.confirm(&value, format_args!("Removed {name}"))
        }
    }
}

pub fn find(name: &str, client: &mut Client) -> Result<LineUp> {
    let line_ups: Vec<LineUp> = client.request(SettingsCommand::LineUps)?;
    let found = line_ups.into_iter().find(|line_up| line_up.name == name);
    found.with_context(|| format!("there is no line-up named “{name}”. See `plenum lineup list`"))
}

fn save(line_up: LineUp, client: &mut Client, output: &Output) -> Result<()> {
    client.request::<()>(SettingsCommand::SaveLineUp(line_up.clone()))?;
    output.confirm(&line_up_json(&line_up), format_args!("Saved {}", line_up.name))
}

pub fn line_up_json(LineUp { name, seats }: &LineUp) -> Value {
    let seats: Value = seats.iter().map(|(agent, settings)| json!({"agent": agent, "settings": settings})).collect();
    json!({"name": name, "seats": seats})
}
