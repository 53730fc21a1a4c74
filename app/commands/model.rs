use anyhow::Result;
use clap::Subcommand;
use indicatif::DecimalBytes;
use plenum_protocol::{AgentName, LOCAL, LocalModel, ModelCommand, ModelOffer};
use serde_json::{Value, json};

use super::agent;
use crate::{client::Client, download, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the built-in models: the offered ones, then your own
    List,
    /// Download a model. Ctrl+C cancels, and the next pull resumes
    Pull {
        /// An offered model, OWNER/REPO on the hub, a folder or a GGUF file; or CONNECTION/MODEL for an Ollama
        #[arg(required = true, value_name = "MODEL")]
        models: Vec<String>,
    },
    /// Delete a downloaded model. A folder or file of your own is only forgotten
    Remove {
        /// A built-in model, or CONNECTION/MODEL for an Ollama
        model: String,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let models: Vec<LocalModel> = client.request(ModelCommand::List)?;
            output.list(&models, model_json, (["AGENT", "STATE", "SIZE", "SOURCE", "NOTE"], row), "No models")
        }
        Action::Pull { models } => {
            let pull = |model: &String| download::pull(&full_name(model, client)?, client);
            let agents = models.iter().map(pull).collect::<Result<Vec<_>>>()?;
            let names: Vec<_> = agents.iter().map(AgentName::as_str).collect();
            output.confirm(&json!({"agents": agents}), format_args!("Ready: {}", names.join(", ")))
        }
        Action::Remove { model } => {
            let model = full_name(&model, client)?;
            client.request::<()>(ModelCommand::Remove { model: model.clone() })?;
            output.confirm(&json!({"agent": model}), format_args!("Removed {model}"))
        }
    }
}

/// What does not begin with the name of a connection is a built-in model.
fn full_name(typed: &str, client: &mut Client) -> Result<AgentName> {
    let name = AgentName::from(typed);
    let is_full = name.connection() == LOCAL
        || agent::connections(client)?.iter().any(|connection| connection.name == name.connection());
    Ok(if is_full { name } else { AgentName::new(LOCAL, typed) })
}

fn row(model: &LocalModel) -> [String; 5] {
    let whole = model.download_bytes.map(|bytes| DecimalBytes(bytes).to_string());
    let (state, size) = match (model.ready, DecimalBytes(model.disk_bytes)) {
        (true, held) => ("ready", held.to_string()),
        (false, DecimalBytes(0)) => ("not downloaded", whole.unwrap_or_default()),
        (false, held) => ("paused", whole.map_or(held.to_string(), |whole| format!("{held} of {whole}"))),
    };
    let note = match model.offer {
        Some(ModelOffer::Starter) => "tiny, for trying things out",
        Some(ModelOffer::Useful) => "slower, and useful for simple tasks",
        Some(ModelOffer::Embedding) => "for searching by meaning",
        None => "",
    };
    [model.agent().to_string(), state.to_owned(), size, model.source.clone(), note.to_owned()]
}

fn model_json(model: &LocalModel) -> Value {
    let LocalModel { name, source, offer, ready, download_bytes, disk_bytes } = model;
    json!({"agent": model.agent(), "name": name, "source": source, "offer": offer, "ready": ready,
           "download_bytes": download_bytes, "disk_bytes": disk_bytes})
}
