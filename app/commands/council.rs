use anyhow::Result;
use clap::{ArgGroup, Args, Subcommand};
use plenum_protocol::{AgentName, Council, DecideCommand, LineUp, Method};
use serde_json::{Value, json};

use super::lineup;
use crate::{
    client::Client,
    input::{self, Settings},
    output::Output,
    verdict::Deciding,
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the councils
    List,
    /// Add a council, replacing any of that name. It is then an AGENT
    Add(Box<Addition>),
    /// Remove a council
    Remove { name: String },
}

#[derive(Args)]
#[command(group(ArgGroup::new("who").args(["to", "lineup"]).required(true).multiple(true)))]
#[command(group(ArgGroup::new("how").args(["judge", "vote", "merge"]).required(true).multiple(true)))]
pub struct Addition {
    name: String,
    /// A member; repeat it for each
    #[arg(long, value_name = "AGENT")]
    to: Vec<AgentName>,
    /// Seat a saved line-up, before those of --to
    #[arg(long, value_name = "NAME")]
    lineup: Option<String>,
    #[command(flatten)]
    deciding: Deciding,
    #[command(flatten)]
    settings: Settings,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let councils: Vec<Council> = client.request(DecideCommand::Councils)?;
            let row = |Council { name, seats, method }: &Council| {
                let members = Vec::from_iter(seats.iter().map(|(agent, _)| agent.as_str()));
                [name.clone(), members.join(", "), method_text(method)]
            };
            let hint = "No councils yet. Add one with `plenum council add`";
            output.list(&councils, council_json, (["NAME", "MEMBERS", "METHOD"], row), hint)
        }
        Action::Add(addition) => {
            let Addition { name, to, lineup, deciding, settings } = *addition;
            let saved = lineup.map(|name| lineup::find(&name, client)).transpose()?;
            let named = to.into_iter().map(|agent| (agent, Default::default()));
            let seats = saved.into_iter().flat_map(|line_up| line_up.seats).chain(named);
            let seats: Vec<_> = seats.map(|(agent, own)| (agent, settings.over(own))).collect();
            input::check_agent_count(seats.len())?;
            let council = Council { name, seats, method: deciding.method() };
            client.request::<()>(DecideCommand::SaveCouncil(council.clone()))?;
            output.confirm(&council_json(&council), format_args!("Saved {}", council.name))
        }
        Action::Remove { name } => {
            client.request::<()>(DecideCommand::RemoveCouncil { name: name.clone() })?;
            output.confirm(&json!({"name": name}), format_args!("Removed {name}"))
        }
    }
}

fn method_text(Method { vote, judges, merger, .. }: &Method) -> String {
    let judges = judges.iter().map(|judge| format!("judge {judge}"));
    let steps = vote.then(|| "vote".to_owned()).into_iter().chain(judges);
    Vec::from_iter(steps.chain(merger.iter().map(|merger| format!("merge {merger}")))).join(", ")
}

fn council_json(Council { name, seats, method }: &Council) -> Value {
    let mut value = lineup::line_up_json(&LineUp { name: name.clone(), seats: seats.clone() });
    value["method"] = json!(method);
    value
}
