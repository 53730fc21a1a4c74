use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use plenum_protocol::{AgentName, GatewayKey, KeyCommand, KeyLimits, KeyWithSecret, Role};
use serde_json::{Value, json};

use crate::{
    client::Client,
    input::{self, WrongUsage},
    output::{self, Output, local_time},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Make a key and print it. It is never shown again
    Create {
        /// [default: key-1, key-2…]
        name: Option<String>,
        #[arg(long, value_enum, default_value = "contribute")]
        role: RoleName,
        /// With --role system: let it set up programs and use secrets. This hands over your account on this computer
        #[arg(long)]
        whole_account: bool,
        #[command(flatten)]
        limits: Limits,
    },
    /// List the keys, with their roles and limits
    List,
    /// Replace all of a key's limits and grants with those given
    Limit {
        name: String,
        #[command(flatten)]
        limits: Limits,
    },
    /// End a key and its tokens, also in a gateway that is running
    Revoke { name: String },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RoleName {
    /// Asks agents, and sees only its own conversations
    Contribute,
    /// Also writes skills, workflows, connections and config, and approves requests
    System,
}

#[derive(Args)]
pub struct Limits {
    /// Let it ask only this agent. Repeat it for more. A bare NAME covers all of its models
    #[arg(long = "agent", value_name = "AGENT")]
    agents: Vec<AgentName>,
    /// Let it ask this agent although it uses tools. Repeat it for more
    #[arg(long = "grant", value_name = "AGENT")]
    grants: Vec<AgentName>,
    /// Requests a minute
    #[arg(long, value_name = "N")]
    rate: Option<std::num::NonZeroU32>,
    /// Dollars a day
    #[arg(long, value_name = "DOLLARS", value_parser = input::amount)]
    spend: Option<f64>,
}

impl From<Limits> for KeyLimits {
    fn from(Limits { agents, grants, rate, spend }: Limits) -> Self {
        Self { agents, grants, requests_per_minute: rate.map(u32::from), dollars_per_day: spend }
    }
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Create { name, role, whole_account, limits } => {
            let limits = limits.into();
            let command = match (role, whole_account) {
                (RoleName::Contribute, true) => return Err(WrongUsage::error("--whole-account needs --role system")),
                (RoleName::Contribute, false) => KeyCommand::Create { name, role: Role::Contribute, limits },
                (RoleName::System, false) => KeyCommand::Create { name, role: Role::System, limits },
                (RoleName::System, true) => KeyCommand::CreateWithAccount { name, limits },
            };
            let KeyWithSecret { key, secret } = client.request(command)?;
            let mut value = json!(key);
            value["key"] = secret.expose().into();
            output::notice(format_args!("Made {}. Keep the key now: it is not shown again", key.name));
            output.confirm(&value, secret.expose())
        }
        Action::List => {
            let keys: Vec<GatewayKey> = client.request(KeyCommand::List)?;
            let row = |key: &GatewayKey| {
                let role = if key.role == Role::System { "system" } else { "contribute" };
                let reach = if key.has_account { ", whole account" } else { "" };
                [key.name.clone(), format!("{role}{reach}"), local_time(key.created), describe(&key.limits)]
            };
            let value = |key: &GatewayKey| -> Value { json!(key) };
            output.list(&keys, value, (["NAME", "ROLE", "MADE", "LIMITS"], row), NO_KEYS)
        }
        Action::Limit { name, limits } => {
            let key: GatewayKey = client.request(KeyCommand::Limit { name, limits: limits.into() })?;
            output.confirm(&json!(key), format_args!("{}: {}", key.name, describe(&key.limits)))
        }
        Action::Revoke { name } => {
            client.request::<()>(KeyCommand::Revoke { name: name.clone() })?;
            output.confirm(&json!({"name": name}), format_args!("Revoked {name}"))
        }
    }
}

pub const NO_KEYS: &str = "No keys yet. Make one with `plenum key create`";

fn describe(limits: &KeyLimits) -> String {
    let list = |label: &str, agents: &[AgentName]| {
        (!agents.is_empty())
            .then(|| format!("{label} {}", Vec::from_iter(agents.iter().map(AgentName::as_str)).join(", ")))
    };
    let parts = [
        list("only", &limits.agents).or(Some("any agent".into())),
        list("tools for", &limits.grants),
        limits.requests_per_minute.map(|rate| format!("{rate} a minute")),
        limits.dollars_per_day.map(|dollars| format!("${dollars} a day")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}
