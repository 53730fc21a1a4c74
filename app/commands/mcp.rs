mod adding;
mod serving;
mod using;

use anyhow::Result;
use clap::{Args, Subcommand};
use plenum_protocol::{McpCommand, ServerRequest, ServerState, SkillCommand, ToolServer, ToolServers};
use serde_json::{Map, Value, json};

use self::using::{Target, Using};
use crate::{
    client::Client,
    input,
    output::{Output, notice},
};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    pub action: Option<Action>,
    #[command(flatten)]
    serving: serving::Serving,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List your servers and the project's, without starting them
    List {
        /// The folder whose .mcp.json is read
        #[arg(long, default_value = ".", value_parser = input::folder)]
        project: String,
    },
    /// List well-known servers, which `add --from` takes
    Catalogue,
    /// Add a server by its address, by its command after `--`, or from the catalogue
    Add(adding::Arguments),
    /// Add the servers of `mcpServers` JSON
    Import {
        /// `-` reads standard input
        file: String,
        /// Replace servers of the same names
        #[arg(long)]
        replace: bool,
    },
    /// Remove a server with its secrets
    Remove { name: String },
    /// Let assistants use a server again
    Enable { name: String },
    /// Keep a server, but never start it
    Disable { name: String },
    /// Trust a project, with its skills and with the servers that its .mcp.json has now
    Trust {
        #[arg(value_parser = input::folder)]
        project: String,
        /// Take the project's trust back
        #[arg(long)]
        revoke: bool,
    },
    /// Start a server, and list its tools, resources and prompts
    Show(Target),
    /// Call a tool
    Call {
        #[command(flatten)]
        using: Using,
        tool: String,
        /// A JSON object
        #[arg(default_value = "{}", value_parser = object)]
        arguments: Map<String, Value>,
    },
    /// Read a resource
    Read {
        #[command(flatten)]
        using: Using,
        uri: String,
    },
    /// Get a prompt
    Prompt {
        #[command(flatten)]
        using: Using,
        prompt: String,
        /// A JSON object
        #[arg(default_value = "{}", value_parser = object)]
        arguments: Map<String, Value>,
    },
    /// Start a server, and print what it logs meanwhile
    Log(Target),
    /// Sign in to a server with OAuth
    Login(Target),
    /// Delete a server's tokens
    Logout(Target),
}

fn object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|error| format!("it must be a JSON object: {error}"))
}

pub fn perform(Arguments { action, serving }: Arguments, output: &Output) -> Result<()> {
    match action {
        None => serving::serve(serving),
        Some(_) if serving != Default::default() => {
            Err(input::WrongUsage::error("--agent, --only and --grant go with `plenum mcp` alone"))
        }
        Some(action) => Client::session(|client| manage(action, client, output)),
    }
}

fn manage(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let mut change = |name: &str, done: &str, command: McpCommand| {
        client.request::<()>(command)?;
        output.confirm(&json!({"name": name}), format_args!("{done} {name}"))
    };
    match action {
        Action::Remove { name } => change(&name, "Removed", McpCommand::Remove { name: name.clone() }),
        Action::Enable { name } => {
            change(&name, "Enabled", McpCommand::Enable { name: name.clone(), is_enabled: true })
        }
        Action::Disable { name } => {
            change(&name, "Disabled", McpCommand::Enable { name: name.clone(), is_enabled: false })
        }
        Action::List { project } => {
            let ToolServers { servers, problem } = client.request(McpCommand::List { project: Some(project) })?;
            problem.into_iter().for_each(notice);
            list(&servers, output)
        }
        Action::Catalogue => adding::catalogue(output),
        Action::Add(arguments) => adding::add(arguments, client, output),
        Action::Import { file, replace } => adding::import(file, replace, client, output),
        Action::Trust { project, revoke: true } => {
            client.request::<()>(SkillCommand::TrustProject { path: project.clone(), is_trusted: false })?;
            output.confirm(&json!({"project": project}), format_args!("{project} is no longer trusted"))
        }
        Action::Trust { project, revoke: false } => {
            let stamps = own_servers(&project, client)?.into_iter().map(|server| server.stamp).collect();
            client.request::<()>(McpCommand::Trust { project: project.clone(), stamps })?;
            list(&own_servers(&project, client)?, output)
        }
        Action::Show(target) => target.show(client, output),
        Action::Call { using, tool, arguments } => {
            using.request(ServerRequest::Tool { name: tool, arguments }, client, output)
        }
        Action::Read { using, uri } => using.request(ServerRequest::Resource { uri }, client, output),
        Action::Prompt { using, prompt, arguments } => {
            using.request(ServerRequest::Prompt { name: prompt, arguments }, client, output)
        }
        Action::Log(target) => target.log(client, output),
        Action::Login(target) => target.log_in(client, output),
        Action::Logout(target) => target.log_out(client, output),
    }
}

fn own_servers(project: &str, client: &mut Client) -> Result<Vec<ToolServer>> {
    let ToolServers { mut servers, problem } = client.request(McpCommand::List { project: Some(project.into()) })?;
    servers.retain(|server| server.key.project.is_some());
    problem.map_or(Ok(servers), |problem| Err(problem.into()))
}

fn list(servers: &[ToolServer], output: &Output) -> Result<()> {
    // This process has started none.
    let status = |server: &ToolServer| match &server.state {
        ServerState::Stopped => "enabled",
        state => state.into(),
    };
    let value = |server: &ToolServer| {
        let ToolServer { key, definition, is_signed_in, .. } = server;
        json!({"name": key.name, "project": key.project, "status": status(server), "signed_in": is_signed_in, "definition": definition})
    };
    let row = |server: &ToolServer| {
        let owner = if server.key.project.is_some() { "project" } else { "you" };
        [&server.key.name, owner, status(server), &server.target].map(str::to_owned)
    };
    output.list(
        servers,
        value,
        (["NAME", "FROM", "STATUS", "TARGET"], row),
        "No MCP servers. `plenum mcp add` adds one",
    )
}
