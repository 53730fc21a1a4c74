use std::collections::BTreeMap;

use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{ActivityCommand, DayUsage, MAX_USAGE_DAYS, Spending, Tally};
use serde_json::{Value, json};

use crate::{client::Client, output::Output, report::spending_text};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Show use, cost and latency by day and agent
    Usage {
        /// How many days to look back, today among them
        #[arg(long, value_name = "N", default_value_t = 30)]
        #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_USAGE_DAYS)))]
        days: u16,
        /// Add the days up, for one line an agent
        #[arg(long)]
        total: bool,
    },
    /// Show today's spending and the daily limit, or set the limit
    Limit {
        /// The new limit. With 0, no model with a price is asked
        #[arg(allow_negative_numbers = true, value_parser = parse_dollars)]
        dollars: Option<f64>,
        /// Lift the limit
        #[arg(long, conflicts_with = "dollars")]
        clear: bool,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Usage { days, total } => {
            let mut lines = BTreeMap::<_, Tally>::new();
            for DayUsage { day, agent, tally } in client.request::<Vec<_>>(ActivityCommand::Usage { days })? {
                *lines.entry(((!total).then_some(day), agent)).or_default() += tally;
            }
            output.list(
                &Vec::from_iter(lines),
                |((day, agent), tally)| usage_json(json!(day), agent.as_str(), tally),
                (["DAY", "AGENT", "ANSWERS", "FAILED", "TOKENS IN", "TOKENS OUT", "FIRST TOKEN", "COST"], |line| {
                    let ((day, agent), tally) = line;
                    usage_row(day.map_or("all".to_owned(), |day| day.to_string()), agent.as_str(), tally)
                }),
                "Nothing was asked in that time",
            )
        }
        Action::Limit { dollars, clear } => {
            let changes = clear || dollars.is_some();
            let command = if changes { ActivityCommand::SetLimit { dollars } } else { ActivityCommand::Spending };
            let spending: Spending = client.request(command)?;
            let value = json!({
                "spent_today_dollars": spending.today_dollars,
                "limit_dollars": spending.limit_dollars,
                "reached": spending.reached_limit().is_some(),
            });
            output.confirm(&value, spending_text(&spending))
        }
    }
}

fn parse_dollars(text: &str) -> Result<f64, &'static str> {
    let dollars = text.trim().trim_start_matches('$').parse().ok();
    dollars.filter(|dollars| (0.0..f64::INFINITY).contains(dollars)).ok_or("give dollars, zero or more, such as 2.50")
}

fn usage_json(day: Value, agent: &str, tally: &Tally) -> Value {
    json!({
        "day": day,
        "agent": agent,
        "answers": tally.answers,
        "failed_answers": tally.failed_answers,
        "unpriced_answers": tally.unpriced_answers,
        "input_tokens": tally.input_tokens,
        "output_tokens": tally.output_tokens,
        "cost_dollars": tally.dollars,
        "estimated_dollars": tally.estimated_dollars,
        "mean_first_token_ms": tally.mean_first_token_ms(),
        "mean_total_ms": tally.mean_total_ms(),
    })
}

fn usage_row(day: String, agent: &str, tally: &Tally) -> [String; 8] {
    let about = if tally.estimated_dollars > 0.0 { "~" } else { "" };
    let cost = match tally.unpriced_answers {
        0 => format!("{about}${:.4}", tally.dollars),
        _ if tally.dollars == 0.0 => "unknown".to_owned(),
        unpriced => format!("{about}${:.4}, and {unpriced} without a price", tally.dollars),
    };
    [
        day,
        agent.to_owned(),
        tally.answers.to_string(),
        tally.failed_answers.to_string(),
        tally.input_tokens.to_string(),
        tally.output_tokens.to_string(),
        tally.mean_first_token_ms().map(|mean_ms| format!("{:.2} s", mean_ms as f64 / 1000.0)).unwrap_or_default(),
        cost,
    ]
}
