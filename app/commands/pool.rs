use anyhow::Result;
use clap::Subcommand;
use jiff::Timestamp;
use plenum_protocol::{AgentName, Pool, PoolMember, SettingsCommand};
use serde_json::json;

use crate::{
    client::Client,
    output::{Output, local_time},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the pools, and which members wait for a reset
    List,
    /// Add a pool, replacing any of that name. It is then an AGENT
    Add {
        name: String,
        /// The same model on each connection
        #[arg(value_name = "AGENT", required = true, num_args = 2..)]
        members: Vec<AgentName>,
    },
    /// Remove a pool. Its connections stay
    Remove { name: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let mut pools: Vec<Pool> = client.request(SettingsCommand::Pools)?;
            for member in pools.iter_mut().flat_map(|pool| &mut pool.members) {
                member.spent_until = member.reset_after(Timestamp::now());
            }
            let describe = |PoolMember { agent, spent_until }: &PoolMember| match spent_until {
                Some(reset) => format!("{agent} (spent until {})", local_time(*reset)),
                None => agent.to_string(),
            };
            let row = |pool: &Pool| [pool.name.clone(), Vec::from_iter(pool.members.iter().map(describe)).join(", ")];
            let hint = "No pools yet. Add one with `plenum pool add`";
            output.list(&pools, |pool| json!(pool), (["NAME", "MEMBERS"], row), hint)
        }
        Action::Add { name, members } => {
            client.request::<()>(SettingsCommand::SavePool { name: name.clone(), members })?;
            output.confirm(&json!({"name": name}), format_args!("Saved {name}"))
        }
        Action::Remove { name } => {
            client.request::<()>(SettingsCommand::RemovePool { name: name.clone() })?;
            output.confirm(&json!({"name": name}), format_args!("Removed {name}"))
        }
    }
}
