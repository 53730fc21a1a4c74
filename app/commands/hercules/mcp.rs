//! A Hercules agent's MCP servers.

use anyhow::Result;
use clap::{Args, Subcommand};
use plenum_protocol::{HerculesCommand, HerculesProblem, McpConfig, McpServer};
use serde_json::json;

use crate::{client::Client, input::WrongUsage, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List them, with their state
    List { name: String },
    /// Add one, by its address or by the command that the agent is to run
    Add(Setup),
    /// Change one; what is not named stays
    Edit(Setup),
    /// Remove one
    Remove { name: String, server: String },
    /// Have the agent connect to them afresh
    Reload { name: String },
}

#[derive(Args)]
pub struct Setup {
    /// The agent's connection
    name: String,
    /// What the agent calls the server
    server: String,
    /// The server's address, as the agent reaches it
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// The address speaks server-sent events, not streamable HTTP
    #[arg(long, requires = "url")]
    sse: bool,
    /// Whether the agent uses it
    #[arg(long, value_name = "BOOL")]
    enabled: Option<bool>,
    /// It runs on the agent's machine, with the agent's rights
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

impl Setup {
    fn over(self, server: McpConfig, replaces: Option<String>) -> HerculesCommand {
        let named =
            McpConfig { name: self.server, enabled: self.enabled.unwrap_or(server.enabled), ..Default::default() };
        let server = match (self.url, self.command.split_first()) {
            (Some(endpoint), _) => {
                McpConfig { transport: if self.sse { "sse" } else { "http" }.into(), endpoint, ..named }
            }
            (_, Some((command, args))) => {
                McpConfig { transport: "stdio".into(), command: command.clone(), args: args.into(), ..named }
            }
            _ => McpConfig { enabled: named.enabled, ..server },
        };
        HerculesCommand::SaveMcpServer { name: self.name, replaces, server }
    }
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let command = match action {
        Action::List { name } => HerculesCommand::McpServers { name },
        Action::Add(setup) if setup.url.is_none() && setup.command.is_empty() => {
            return Err(WrongUsage::error("give the server's address with --url, or its command after --"));
        }
        Action::Add(setup) => setup.over(McpConfig { enabled: true, ..Default::default() }, None),
        Action::Edit(setup) => {
            let servers: Vec<McpServer> = client.request(HerculesCommand::McpServers { name: setup.name.clone() })?;
            let found = servers.into_iter().map(|server| server.config).find(|server| server.name == setup.server);
            let server = setup.server.clone();
            setup.over(found.ok_or(HerculesProblem::NoSuchMcpServer { server: server.clone() })?, Some(server))
        }
        Action::Remove { name, server } => HerculesCommand::RemoveMcpServer { name, server },
        Action::Reload { name } => HerculesCommand::ReloadMcpServers { name },
    };
    let servers: Vec<McpServer> = super::request(command, client)?;
    let row = |McpServer { status, tool_count, error, config }: &McpServer| {
        let target = match config.transport.as_str() {
            "stdio" => plenum_protocol::command_line(&[std::slice::from_ref(&config.command), &config.args].concat()),
            _ => config.endpoint.clone(),
        };
        [
            config.name.clone(),
            config.transport.clone(),
            target,
            tool_count.to_string(),
            super::with_error(status, error),
        ]
    };
    let headings = ["SERVER", "TRANSPORT", "TARGET", "TOOLS", "STATE"];
    output.list(&servers, |server| json!(server), (headings, row), "The agent has no MCP servers")
}
