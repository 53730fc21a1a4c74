use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::{Args, Subcommand};
use plenum_protocol::{
    AgentName, BotName, ChannelCommand, ChannelDraft, ChannelKind, ChannelMember, ChannelProblem, ChannelSettings,
    ChannelState, ChannelStatus, KeySource, PairingCode, Secret,
};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::{
    client::Client,
    download, input,
    output::{Output, local_time, notice, one_line, table},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Add a bot. Its credentials are read from standard input, one a line, and hidden on a terminal
    Add {
        name: String,
        #[arg(long, value_parser = input::one_of(ChannelKind::VARIANTS.iter().copied()))]
        kind: ChannelKind,
        /// Who answers: any agent, assistant, council or workflow
        #[arg(long)]
        agent: AgentName,
        #[command(flatten)]
        options: Options,
    },
    /// Change a channel. What is not named stays
    Edit {
        name: String,
        #[arg(long)]
        rename: Option<String>,
        /// Who answers
        #[arg(long)]
        agent: Option<AgentName>,
        #[command(flatten)]
        options: Options,
        /// Compare with nobody
        #[arg(long, conflicts_with = "compare")]
        no_compare: bool,
        /// Read new credentials from standard input
        #[arg(long)]
        credentials: bool,
    },
    /// List the channels, and how they fare
    List,
    /// Show a channel, and who is admitted
    Show { name: String },
    /// Sign in with a channel's credentials
    Test { name: String },
    /// Switch a channel on
    Enable { name: String },
    /// Switch a channel off, and keep its settings
    Disable { name: String },
    /// Delete a channel and its credentials. Its conversations stay
    Remove { name: String },
    /// Make a code that admits the one person who sends it to the bot within ten minutes
    Pair {
        name: String,
        /// They are sent the inbox's questions, and may answer them
        #[arg(long)]
        owner: bool,
    },
    /// Admit a person by their id on the platform, or change their role
    Admit {
        name: String,
        id: String,
        /// They are sent the inbox's questions, and may answer them
        #[arg(long)]
        owner: bool,
    },
    /// Stop admitting a person
    Expel { name: String, id: String },
    /// Send Markdown to each owner, or to one chat
    Send {
        name: String,
        /// `-` reads it from standard input
        text: String,
        /// A group's id, or `@` and a person's id. `/status` in a chat shows it
        #[arg(long, allow_negative_numbers = true)]
        chat: Option<String>,
    },
}

#[derive(Args)]
pub struct Options {
    /// Who else answers /compare. Repeat it for more
    #[arg(long, value_name = "AGENT")]
    compare: Vec<AgentName>,
    /// The platform's API, if not the usual one, such as https://open.larksuite.com
    #[arg(long)]
    url: Option<String>,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Add { name, kind, mut agent, options: Options { mut compare, url } } => {
            let credentials = read_credentials(kind)?;
            compare.iter_mut().chain([&mut agent]).try_for_each(|agent| download::make_ready(agent, client))?;
            let settings = ChannelSettings {
                name,
                kind,
                url: url.unwrap_or_default(),
                agent,
                compared: compare,
                is_enabled: true,
            };
            save(ChannelDraft { settings, replaces: None, credentials }, client, output)?;
            notice(
                "It runs while the studio or `plenum serve` does. Admit yourself with `plenum channel pair NAME --owner`",
            );
            Ok(())
        }
        Action::Edit { name, rename, mut agent, options: Options { mut compare, url }, no_compare, credentials } => {
            let mut draft = draft_of(&name, client)?;
            let old = draft.settings;
            if credentials {
                draft.credentials = read_credentials(old.kind)?;
            }
            compare.iter_mut().chain(&mut agent).try_for_each(|agent| download::make_ready(agent, client))?;
            draft.settings = ChannelSettings {
                name: rename.unwrap_or(old.name),
                url: url.unwrap_or(old.url),
                agent: agent.unwrap_or(old.agent),
                compared: if no_compare || !compare.is_empty() { compare } else { old.compared },
                ..old
            };
            save(draft, client, output)
        }
        Action::Enable { ref name } | Action::Disable { ref name } => {
            let mut draft = draft_of(name, client)?;
            draft.settings.is_enabled = matches!(action, Action::Enable { .. });
            save(draft, client, output)
        }
        Action::List => {
            let channels: Vec<ChannelStatus> = client.request(ChannelCommand::List)?;
            let row = |channel @ ChannelStatus { settings, members, .. }: &ChannelStatus| {
                let (kind, agent) = (settings.kind.to_string(), settings.agent.to_string());
                [settings.name.clone(), kind, agent, members.len().to_string(), state_text(channel)]
            };
            let hint = "No channels yet. Add one with `plenum channel add NAME --kind KIND --agent AGENT`";
            output.list(&channels, channel_json, (["NAME", "KIND", "AGENT", "PEOPLE", "STATE"], row), hint)
        }
        Action::Show { name } => {
            let channel = find(&name, client)?;
            output.report(&channel_json(&channel), || channel_text(&channel))
        }
        Action::Test { name } => {
            let draft = draft_of(&name, client)?;
            let BotName(bot) = client.request(ChannelCommand::Test(Box::new(draft)))?;
            output.confirm(&json!({"name": name, "bot": bot}), format_args!("Signed in as {bot}"))
        }
        Action::Remove { name } => {
            client.request::<()>(ChannelCommand::Remove { name: name.clone() })?;
            output.confirm(&json!({"name": name}), format_args!("Removed {name}"))
        }
        Action::Pair { name, owner } => {
            let PairingCode { code, expires_at } = client.request(ChannelCommand::Pair { name, as_owner: owner })?;
            let (value, until) = (json!({"code": code, "expires_at": expires_at}), local_time(expires_at));
            output.confirm(&value, format_args!("Send the bot this by {until}: !pair {}", code.expose()))
        }
        Action::Admit { name, id, owner } => {
            let member = ChannelMember { id: id.clone(), name: String::new(), is_owner: owner };
            client.request::<()>(ChannelCommand::Admit { name, member })?;
            output.confirm(&json!({"id": id, "role": role(owner)}), format_args!("Admitted {id} as {}", role(owner)))
        }
        Action::Expel { name, id } => {
            client.request::<()>(ChannelCommand::Expel { name, member: id.clone() })?;
            output.confirm(&json!({"id": id}), format_args!("Expelled {id}"))
        }
        Action::Send { name, text, chat } => {
            client.request::<()>(ChannelCommand::Send { name: name.clone(), chat, text: input::prompt(text)? })?;
            output.confirm(&json!({"name": name}), "Sent")
        }
    }
}

fn read_credentials(kind: ChannelKind) -> Result<Vec<Secret>> {
    if io::stdin().is_terminal() {
        return kind.credentials().iter().map(|label| input::hidden(label).map(Secret::new)).collect();
    }
    Ok(input::hidden("Credentials")?.lines().filter(|line| !line.trim().is_empty()).map(Secret::new).collect())
}

fn find(name: &str, client: &mut Client) -> Result<ChannelStatus> {
    let channels: Vec<ChannelStatus> = client.request(ChannelCommand::List)?;
    let found = channels.into_iter().find(|channel| channel.settings.name == name.trim());
    Ok(found.ok_or_else(|| plenum_protocol::Problem::from(ChannelProblem::NoSuchChannel { name: name.to_owned() }))?)
}

fn draft_of(name: &str, client: &mut Client) -> Result<ChannelDraft> {
    Ok(ChannelDraft {
        settings: find(name, client)?.settings,
        replaces: Some(name.to_owned()),
        credentials: Vec::new(),
    })
}

fn save(draft: ChannelDraft, client: &mut Client, output: &Output) -> Result<()> {
    let has_credentials = !draft.credentials.is_empty();
    let saved: ChannelStatus = client.request(ChannelCommand::Save(Box::new(draft)))?;
    if let (true, KeySource::File(path)) = (has_credentials, &saved.key) {
        notice(format_args!("note: no keyring answered, so the credentials are in {path}, which only you can read"));
    }
    output.confirm(&channel_json(&saved), format_args!("Saved {}", saved.settings.name))
}

fn role(is_owner: bool) -> &'static str {
    if is_owner { "owner" } else { "member" }
}

/// Its name, and what there is to add.
fn state(channel: &ChannelStatus) -> (&'static str, String) {
    match &channel.state {
        _ if !channel.settings.is_enabled => ("off", String::new()),
        ChannelState::Idle => ("idle", "neither the studio nor a gateway is running".into()),
        ChannelState::Connecting => ("connecting", String::new()),
        ChannelState::Connected { bot } => ("connected", bot.clone()),
        ChannelState::Failed(problem) => ("failed", problem.to_string()),
    }
}

fn state_text(channel: &ChannelStatus) -> String {
    let (state, detail) = state(channel);
    if detail.is_empty() { state.to_owned() } else { format!("{state}: {detail}") }
}

fn channel_json(channel: &ChannelStatus) -> Value {
    let (ChannelSettings { name, kind, url, agent, compared, .. }, (state, detail)) =
        (&channel.settings, state(channel));
    let person = |one: &ChannelMember| json!({"id": one.id, "name": one.name, "role": role(one.is_owner)});
    json!({
        "name": name,
        "kind": kind,
        "url": url,
        "agent": agent,
        "compare": compared,
        "state": state,
        "detail": detail,
        "people": Value::from_iter(channel.members.iter().map(person)),
    })
}

fn channel_text(channel: &ChannelStatus) -> String {
    let ChannelSettings { name, kind, url, agent, compared, .. } = &channel.settings;
    let compared = Vec::from_iter(compared.iter().map(AgentName::as_str)).join(", ");
    let facts = [
        format!("{name}: {kind} at {url}"),
        format!("State: {}", state_text(channel)),
        format!("Answers: {agent}"),
        format!("Compares with: {}", if compared.is_empty() { "nobody" } else { &compared }),
    ];
    let row = |one: &ChannelMember| [one.id.clone(), role(one.is_owner).to_owned(), one.name.clone()];
    let people = match channel.members.is_empty() {
        true => "Nobody is admitted yet\n".to_owned(),
        false => table(["ID", "ROLE", "NAME"], channel.members.iter().map(row)),
    };
    String::from_iter(facts.iter().map(|fact| one_line(fact) + "\n")) + "\n" + &people
}
