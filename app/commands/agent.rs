use anyhow::{Result, ensure};
use clap::{Args, Subcommand, builder::PossibleValuesParser};
use plenum_protocol::{
    AgentName, Connection, ConnectionCommand, ConnectionDraft, Health, KeyDraft, KeySource, Model, PRESETS, Preset,
    Problem, Proxy,
};
use serde_json::{Value, json};

use super::agent_options::{Options, Removals};
use crate::{
    client::Client,
    output::{Output, notice},
};

const NO_CONNECTIONS: &str = "No connections yet. Find some with `plenum scan`, then use `plenum agent add NAME URL`. \
                              For models that need no server, see `plenum model list`";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Connect to a server
    Add {
        /// What to call it; an agent is then NAME, and a server's models are NAME/MODEL
        name: String,
        /// Such as localhost:11434 or https://api.example.com/v1
        #[arg(required_unless_present_any = ["preset", "command"])]
        url: Option<String>,
        /// A cloud provider, in place of the URL and kind
        #[arg(long, conflicts_with = "url", requires = "key")]
        #[arg(value_parser = PossibleValuesParser::new(PRESETS.iter().map(|preset| preset.name)))]
        preset: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// List the connections
    List,
    /// Change a connection; what is not named stays
    Edit {
        name: String,
        /// Its new address. A stored key does not follow to another host
        #[arg(long)]
        url: Option<String>,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        removals: Removals,
    },
    /// Rename a connection; line-ups and conversations follow
    Rename { name: String, new_name: String },
    /// Remove a connection and its key; history stays
    Remove { name: String },
    /// Check that a connection answers and takes its key, without calling a model
    Test { name: String },
    /// Show an A2A agent's card, and what is wrong with it
    Card { name: String },
    /// List the models of one connection, or of all
    Models(ModelFilter),
    /// List the cloud providers that --preset knows
    Presets,
}

#[derive(Args)]
pub struct ModelFilter {
    name: Option<String>,
    /// Only those whose name holds every word of this
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Also those that cannot chat, such as embedding models
    #[arg(long)]
    all: bool,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Add { name, url, preset, options } => {
            let preset = PRESETS.iter().find(|known| Some(known.name) == preset.as_deref());
            let url = url.or(preset.map(|preset| preset.url.to_owned())).unwrap_or_default();
            let draft = ConnectionDraft { name, url, kind: preset.map(|preset| preset.kind), ..Default::default() };
            save(options.apply(draft)?, "Added", client, output)
        }
        Action::Edit { name, url, options, removals } => {
            let mut draft = removals.apply(ConnectionDraft::from(&find(&name, client)?))?;
            draft.url = url.unwrap_or(draft.url);
            save(options.apply(draft)?, "Saved", client, output)
        }
        Action::Rename { name, new_name } => {
            let draft = ConnectionDraft { name: new_name, ..ConnectionDraft::from(&find(&name, client)?) };
            save(draft, "Renamed to", client, output)
        }
        Action::Remove { name } => {
            client.request::<()>(ConnectionCommand::Remove { name: name.clone() })?;
            output.confirm(&json!({"name": name}), format_args!("Removed {name}"))
        }
        Action::List => {
            let row = |Connection { name, kind, url, key, .. }: &Connection| {
                [name.clone(), kind.to_string(), url.clone(), key_place(key).unwrap_or_default()]
            };
            output.list(&connections(client)?, connection_json, (["NAME", "KIND", "URL", "KEY"], row), NO_CONNECTIONS)
        }
        Action::Test { name } => {
            let connection: Connection = client.request(ConnectionCommand::Check { name })?;
            output.confirm(&connection_json(&connection), format_args!("Reached {}", describe(&connection)))
        }
        Action::Card { name } => super::agent_card::show(name, client, output),
        Action::Models(filter) => list_models(filter, client, output),
        Action::Presets => {
            let value = |Preset { name, label, kind, url, variables }: &Preset| json!({"name": name, "label": label, "kind": kind, "url": url, "variables": variables});
            let row = |preset: &Preset| [preset.name.to_owned(), preset.url.to_owned(), preset.variables.join(", ")];
            output.list(PRESETS, value, (["PRESET", "URL", "USUAL KEY VARIABLE"], row), "No presets")
        }
    }
}

pub fn connections(client: &mut Client) -> Result<Vec<Connection>> {
    let listed: Vec<(Connection, Health)> = client.request(ConnectionCommand::List)?;
    Ok(listed.into_iter().map(|(connection, _)| connection).collect())
}

fn find(name: &str, client: &mut Client) -> Result<Connection> {
    let found = connections(client)?.into_iter().find(|connection| connection.name == name);
    Ok(found.ok_or_else(|| Problem::NoSuchConnection { name: name.to_owned() })?)
}

fn save(draft: ConnectionDraft, verb: &str, client: &mut Client, output: &Output) -> Result<()> {
    let is_new = draft.replaces.is_none();
    let has_new_secret = matches!(draft.key, KeyDraft::Pasted(_))
        || draft.headers.iter().any(|(_, value)| value.is_some())
        || matches!(&draft.options.proxy, Proxy::Url(url) if url.contains('@'));
    let connection: Connection = client.request(ConnectionCommand::Save(Box::new(draft)))?;
    if has_new_secret && let Some(path) = &connection.secrets_file {
        notice(format_args!(
            "note: no keyring answered, so any key, header value or proxy password is in {path}, which only you can read"
        ));
    }
    if connection.kind == plenum_protocol::Kind::A2a && is_new && connection.profile.is_some() {
        super::agent_card::tell_of_address(&connection.name, client);
    }
    if connection.kind == plenum_protocol::Kind::Acp {
        notice(
            "note: this program runs with your rights. Plenum keeps the files and terminals that it asks for in its \
             folder, but cannot confine the program itself",
        );
        if let Err(error) = client.request::<Connection>(ConnectionCommand::Check { name: connection.name.clone() }) {
            notice(format_args!("warning: {error:#}"));
        }
    }
    output.confirm(&connection_json(&connection), format_args!("{verb} {}", describe(&connection)))
}

fn list_models(ModelFilter { name, search, all }: ModelFilter, client: &mut Client, output: &Output) -> Result<()> {
    let mut connections = match name {
        Some(name) => vec![find(&name, client)?],
        None => connections(client)?,
    };
    let check = |connection: &Connection| client.send(ConnectionCommand::Check { name: connection.name.clone() });
    let checks: Vec<_> = connections.iter().map(check).collect();
    let mut any_answered = connections.is_empty();
    for (connection, check) in connections.iter_mut().zip(checks) {
        match client.reply(check, |_| Ok(())) {
            Ok(fresh) => (*connection, any_answered) = (fresh, true),
            Err(error) => notice(format_args!("note: showing what {} last listed: {error:#}", connection.name)),
        }
    }

    let search = search.unwrap_or_default().to_lowercase();
    let mut models = Vec::new();
    for connection in &connections {
        let itself = connection.kind.is_agent().then(|| (AgentName::from(connection.name.as_str()), true));
        let of_model =
            |model: &Model| (AgentName::new(&connection.name, &model.name), connection.offers_for_chat(model));
        for (agent, chats) in itself.into_iter().chain(connection.models.iter().map(of_model)) {
            if (all || chats) && search.split_whitespace().all(|word| agent.as_str().to_lowercase().contains(word)) {
                models.push((agent, chats));
            }
        }
    }
    let row = |(agent, chats): &(AgentName, bool)| [agent.to_string(), if *chats { "yes" } else { "no" }.to_owned()];
    let hint = if connections.is_empty() { NO_CONNECTIONS } else { "No models found" };
    output.list(&models, |(agent, chats)| json!({"agent": agent, "chats": chats}), (["AGENT", "CHATS"], row), hint)?;
    ensure!(any_answered, "no connection answered");
    Ok(())
}

fn describe(connection: &Connection) -> String {
    let Connection { name, kind, url, .. } = connection;
    if kind.is_agent() {
        return format!("{name}: {kind} agent at {url}");
    }
    format!("{name}: {kind} at {url}, chat models: {}", connection.chat_agents().count())
}

fn key_place(key: &KeySource) -> Option<String> {
    match key {
        KeySource::None => None,
        KeySource::Keyring => Some("keyring".to_owned()),
        KeySource::File(_) => Some("file".to_owned()),
        KeySource::Variable(variable) => Some(format!("${variable}")),
    }
}

fn connection_json(Connection { name, url, kind, key, header_names, options, .. }: &Connection) -> Value {
    json!({"name": name, "url": url, "kind": kind, "key": key_place(key), "headers": header_names, "options": options})
}
