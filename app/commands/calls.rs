use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{CallsCommand, JournaledCall, Retention};
use serde_json::json;

use crate::{
    client::Client,
    output::{Output, local_time, one_line},
};

const QUESTION_CHARACTERS: usize = 40;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the calls that came in through the gateway, newest first
    List {
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// Show or set for how many days calls are kept
    Retention { days: Option<u16> },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List { limit } => {
            let calls = client.list(Some(limit), |after, limit| CallsCommand::List { after, limit })?;
            let row = |JournaledCall { at, key_name, agent, status, figures, question, .. }: &JournaledCall| {
                let tokens = format!("{} + {}", figures.input_tokens(), figures.output_tokens());
                let cost = figures.dollars().map_or_else(String::new, |dollars| format!("${dollars:.4}"));
                let question = one_line(question).chars().take(QUESTION_CHARACTERS).collect();
                [local_time(*at), key_name.clone(), agent.to_string(), status.to_string(), tokens, cost, question]
            };
            let headings = ["TIME", "KEY", "AGENT", "STATUS", "TOKENS", "COST", "QUESTION"];
            output.list(&calls, |call| json!(call), (headings, row), "The journal holds no calls")
        }
        Action::Retention { days } => {
            let command = days.map_or(CallsCommand::Retention, |days| CallsCommand::SetRetention(Retention { days }));
            let retention: Retention = client.request(command)?;
            let unit = if retention.days == 1 { "day" } else { "days" };
            output.confirm(&json!(retention), format!("Calls are kept for {} {unit}", retention.days))
        }
    }
}
