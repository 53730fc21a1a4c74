use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{Price, SettingsCommand};
use serde_json::json;

use crate::{client::Client, input::amount, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List prices, in dollars for a million tokens
    List,
    /// Set a price, in dollars for a million tokens
    Set {
        /// A model, or NAME/MODEL for a price on one connection only
        model: String,
        /// For tokens read
        #[arg(long, value_name = "DOLLARS", value_parser = amount)]
        input: f64,
        /// For tokens written
        #[arg(long, value_name = "DOLLARS", value_parser = amount)]
        output: f64,
    },
    /// Drop your price for a model, which brings a bundled one back
    Reset { model: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let prices: Vec<Price> = client.request(SettingsCommand::Prices)?;
            let row = |Price { model, input_dollars, output_dollars, edited }: &Price| {
                let source = if *edited { "yours" } else { "bundled" };
                [model.clone(), format!("${input_dollars}"), format!("${output_dollars}"), source.to_owned()]
            };
            output.list(&prices, |price| json!(price), (["MODEL", "INPUT", "OUTPUT", "SOURCE"], row), "No prices")
        }
        Action::Set { model, input: input_dollars, output: output_dollars } => {
            let price = Price { model, input_dollars, output_dollars, edited: true };
            client.request::<()>(SettingsCommand::SetPrice(price.clone()))?;
            output.confirm(&json!(price), format_args!("Set the price of {}", price.model))
        }
        Action::Reset { model } => {
            client.request::<()>(SettingsCommand::ResetPrice { model: model.clone() })?;
            output.confirm(&json!({"model": model}), format_args!("Reset the price of {model}"))
        }
    }
}
