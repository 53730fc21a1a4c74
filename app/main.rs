//! The `plenum` command: the studio, and all that it can do without a window.
//!
//! It reaches the engine only through commands and events. All printing goes through [`output`], so that standard
//! output holds exactly one value with `--json`, and no server's control characters reach a terminal.

mod client;
#[cfg_attr(not(feature = "temporal"), allow(dead_code, reason = "its flags are only refused"))]
mod cluster;
mod columns;
mod consulting;
mod download;
mod family;
mod follow;
#[cfg(feature = "studio")]
mod gateways;
mod input;
mod journal;
mod logs;
mod output;
mod questions;
mod remote;
mod report;
mod stopping;
mod verdict;

mod commands {
    pub mod activity;
    pub mod agent;
    pub mod agent_card;
    pub mod agent_options;
    pub mod agent_sign_in;
    pub mod artifact;
    pub mod ask;
    pub mod assistant;
    pub mod audit;
    pub mod backup;
    pub mod calls;
    pub mod channel;
    pub mod chat;
    pub mod compare;
    pub mod completions;
    pub mod council;
    pub mod doctor;
    pub mod eval;
    pub mod hercules;
    pub mod history;
    pub mod inbox;
    pub mod key;
    pub mod leaderboard;
    pub mod lineup;
    pub mod lock;
    pub mod mcp;
    pub mod memory;
    pub mod mesh;
    pub mod model;
    pub mod open;
    pub mod pool;
    pub mod price;
    pub mod prompt;
    pub mod run;
    pub mod scan;
    pub mod secret;
    pub mod serve;
    pub mod skill;
    pub mod specialist;
    pub mod task;
    pub mod tools;
    pub mod tracker;
    pub mod undo;
    pub mod update;
    pub mod worker;
    pub mod workflow;
}

use std::{env, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use serde_json::json;

use crate::{
    client::Client,
    commands::{
        activity, agent, ask, backup, chat, compare, completions, history, leaderboard, lineup, model, open, price,
        prompt, run, scan,
    },
    input::WrongUsage,
    output::Output,
};

const WRONG_USAGE: u8 = 2;
const WAITING: u8 = 3;

/// Find AI agents, ask them and compare their answers. With no command, it opens the studio
#[derive(Parser)]
#[command(name = "plenum", version, max_term_width = 120)]
#[command(after_help = "An AGENT is NAME or NAME/MODEL. PLENUM_HOME sets the data folder.\n\
                        Exit status: 0 done, 1 failed or interrupted, 2 wrong usage, 3 waiting for a person.")]
struct Arguments {
    /// Print one JSON value on standard output, also on failure
    #[arg(long, global = true, overrides_with = "json", display_order = 900)]
    json: bool,
    /// Let any program on this computer read and drive the window, through egui_mcp [default port: 5719]
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "5719")]
    inspect: Option<std::num::NonZeroU16>,
    #[command(flatten)]
    remote: remote::Arguments,
    #[command(subcommand)]
    command: Option<Action>,
}

// Building every command's flags at each start would take longer than most commands do.
#[derive(Subcommand)]
#[command(defer = true)]
enum Action {
    /// Find model servers and agents on this machine
    Scan(scan::Arguments),
    /// Add, edit, test and remove connections, and list their models
    #[command(subcommand)]
    Agent(agent::Action),
    /// Manage a Hercules agent: its hold, tools, MCP servers, memory, config and restart
    #[command(subcommand)]
    Hercules(commands::hercules::Action),
    /// Ask one agent
    Ask(ask::Arguments),
    /// Add and edit assistants, which are models with tools; see their grants; resume and fork their work
    #[command(subcommand)]
    Assistant(commands::assistant::Action),
    /// Ask several agents at once, or go on with an earlier comparison
    Compare(compare::Arguments),
    /// Put a file's prompts to several agents, and check the answers
    Eval(Box<commands::eval::Arguments>),
    /// Check, run, resume, save and schedule workflows
    #[command(subcommand)]
    Workflow(commands::workflow::Action),
    /// Take a change from an idea to a merged branch: add, run, review and merge tasks
    #[command(subcommand)]
    Task(commands::task::Action),
    /// Import issues from GitHub, GitLab and Linear, and open and review pull requests
    Tracker(commands::tracker::Arguments),
    /// Run a specialist on a project, make cards of its findings, plan the roadmap, and watch the checks
    Specialist(commands::specialist::Arguments),
    /// List, check, write, install, convert and push skills
    #[command(subcommand)]
    Skill(commands::skill::Action),
    /// Add, try and sign in to the MCP servers that assistants use. Alone, it serves your agents over MCP on stdio
    Mcp(commands::mcp::Arguments),
    /// Let people talk to an agent from Telegram, Discord, Slack, Feishu or DingTalk
    #[command(subcommand)]
    Channel(commands::channel::Action),
    /// Keep the values that workflows name but do not hold
    #[command(subcommand)]
    Secret(commands::secret::Action),
    /// List, show and stop runs, and mark the best answer
    #[command(subcommand)]
    Run(run::Action),
    /// List and answer what waits for you: permissions and questions
    #[command(subcommand)]
    Inbox(commands::inbox::Action),
    /// Take back the edits that an assistant made in a run
    Undo(commands::undo::Arguments),
    /// Bring what a compared assistant changed in its copy into the project
    Apply(commands::undo::Arguments),
    /// List, export and verify the log of what assistants were allowed and refused
    #[command(subcommand)]
    Audit(commands::audit::Action),
    /// List the gateway's calls, and set how long they are kept
    #[command(subcommand)]
    Calls(commands::calls::Action),
    /// Search, show, arrange, export, import and delete conversations
    #[command(subcommand)]
    History(history::Action),
    /// Rate agents by your picks or by judges' votes
    Leaderboard(leaderboard::Arguments),
    /// List, add and remove a conversation's tags, which the leaderboard filters by
    Tag(leaderboard::TagArguments),
    /// List, edit and search what is remembered about a project, and search its code
    #[command(subcommand)]
    Memory(commands::memory::Action),
    /// List, show and export the files that runs produced
    #[command(subcommand)]
    Artifact(commands::artifact::Action),
    /// Show all connections and the peers that agents report, and route between them
    Mesh(commands::mesh::Arguments),
    /// Save sets of agents to compare
    #[command(subcommand)]
    Lineup(lineup::Action),
    /// Save line-ups that decide between their answers, and answer as one agent
    #[command(subcommand)]
    Council(commands::council::Action),
    /// Pool several keys or connections for one model
    #[command(subcommand)]
    Pool(commands::pool::Action),
    /// Choose the search provider, the browser and the language servers of assistants
    #[command(subcommand)]
    Tools(commands::tools::Action),
    /// List and edit the prices of models
    #[command(subcommand)]
    Price(price::Action),
    /// List, download and remove the built-in models, or those of an Ollama
    #[command(subcommand)]
    Model(model::Action),
    /// Go on with a chat: edit, regenerate and switch branches
    #[command(subcommand)]
    Chat(chat::Action),
    /// Save prompts to use again
    #[command(subcommand)]
    Prompt(prompt::Action),
    /// Show use and cost, and set the daily spending limit
    #[command(subcommand)]
    Activity(activity::Action),
    /// Write the whole store, without keys, to one file
    Backup(backup::Arguments),
    /// Replace the whole store with a backup. The present one is kept aside
    Restore(backup::Arguments),
    /// Serve every agent over HTTP, with no window: OpenAI, A2A, MCP, Hercules and Plenum's own API
    Serve(Box<commands::serve::Arguments>),
    /// Run the workflows that a gateway submits to a Temporal cluster
    Worker(Box<cluster::Working>),
    /// Make, limit and revoke the keys that open the gateway
    #[command(subcommand)]
    Key(commands::key::Action),
    /// Open the studio at a panel
    #[command(subcommand)]
    Open(open::Panel),
    /// Check the data folder, the keyring, the connections and the programs that Plenum uses
    Doctor,
    /// Set or remove the passphrase that locks the window
    #[command(subcommand)]
    Lock(commands::lock::Action),
    /// Look for a newer release in a signed feed
    #[command(subcommand)]
    Update(commands::update::Action),
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    logs::start();
    let (output, outcome) = match Arguments::try_parse() {
        Ok(Arguments { json, inspect, remote, command }) => {
            let speaks_mcp = matches!(&command, Some(Action::Mcp(arguments)) if arguments.action.is_none());
            let output = Output::new(json && !speaks_mcp);
            let outcome = remote.choose().and_then(|()| perform(command, inspect.map(u16::from), &output));
            (output, outcome)
        }
        Err(error) => {
            let mut flags = env::args_os().skip(1).take_while(|word| word != "--");
            if !flags.any(|flag| flag == "--json") {
                error.exit();
            }
            let (output, text) = (Output::new(true), error.to_string());
            let outcome = if error.use_stderr() {
                Err(WrongUsage::error(text.trim_start_matches("error: ").trim_end()))
            } else {
                output.report(&json!({"text": text}), String::new)
            };
            (output, outcome)
        }
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error.is::<questions::WaitsForPerson>() {
        output::notice(error);
        return ExitCode::from(WAITING);
    }
    output.fail(&error);
    if error.is::<WrongUsage>() { ExitCode::from(WRONG_USAGE) } else { ExitCode::FAILURE }
}

fn perform(action: Option<Action>, inspect: Option<u16>, output: &Output) -> Result<()> {
    match action {
        None | Some(Action::Open(_) | Action::Doctor | Action::Lock(_) | Action::Update(_))
            if remote::chosen().is_some() =>
        {
            Err(remote::only_local())
        }
        None => open::perform(None, inspect, output),
        Some(Action::Open(panel)) => open::perform(Some(panel), inspect, output),
        Some(_) if inspect.is_some() => {
            Err(WrongUsage::error("--inspect goes with the studio: `plenum --inspect [open PANEL]`"))
        }
        Some(Action::Lock(action)) => Client::session(|client| commands::lock::perform(action, client, output)),
        Some(Action::Update(action)) => Client::session(|client| commands::update::perform(action, client, output)),
        Some(Action::Completions(arguments)) => completions::perform(&arguments, output),
        Some(Action::Serve(arguments)) => commands::serve::perform(*arguments, output),
        Some(Action::Worker(arguments)) => commands::worker::perform(*arguments, output),
        Some(Action::Key(action)) => Client::session(|client| commands::key::perform(action, client, output)),
        Some(Action::Doctor) => Client::session(|client| commands::doctor::perform(client, output)),
        Some(Action::Scan(arguments)) => Client::session(|client| scan::perform(arguments, client, output)),
        Some(Action::Agent(action)) => Client::session(|client| agent::perform(action, client, output)),
        Some(Action::Hercules(action)) => Client::session(|client| commands::hercules::perform(action, client, output)),
        Some(Action::Assistant(action)) => {
            Client::session(|client| commands::assistant::perform(action, client, output))
        }
        Some(Action::Ask(arguments)) => Client::session(|client| ask::perform(arguments, client, output)),
        Some(Action::Compare(arguments)) => Client::session(|client| compare::perform(arguments, client, output)),
        Some(Action::Eval(arguments)) => Client::session(|client| commands::eval::perform(*arguments, client, output)),
        Some(Action::Workflow(action)) => Client::session(|client| commands::workflow::perform(action, client, output)),
        Some(Action::Tracker(arguments)) => {
            Client::session(|client| commands::tracker::perform(arguments, client, output))
        }
        Some(Action::Specialist(arguments)) => {
            Client::session(|client| commands::specialist::perform(arguments, client, output))
        }
        Some(Action::Task(action)) => Client::session(|client| commands::task::perform(action, client, output)),
        Some(Action::Skill(action)) => Client::session(|client| commands::skill::perform(action, client, output)),
        Some(Action::Mcp(arguments)) => commands::mcp::perform(arguments, output),
        Some(Action::Channel(action)) => Client::session(|client| commands::channel::perform(action, client, output)),
        Some(Action::Secret(action)) => Client::session(|client| commands::secret::perform(action, client, output)),
        Some(Action::Run(action)) => Client::session(|client| run::perform(action, client, output)),
        Some(Action::Inbox(action)) => Client::session(|client| commands::inbox::perform(action, client, output)),
        Some(Action::Undo(arguments)) => Client::session(|client| commands::undo::undo(arguments, client, output)),
        Some(Action::Apply(arguments)) => Client::session(|client| commands::undo::apply(arguments, client, output)),
        Some(Action::Audit(action)) => Client::session(|client| commands::audit::perform(action, client, output)),
        Some(Action::Calls(action)) => Client::session(|client| commands::calls::perform(action, client, output)),
        Some(Action::History(action)) => Client::session(|client| history::perform(action, client, output)),
        Some(Action::Backup(arguments)) => Client::session(|client| backup::write(arguments, client, output)),
        Some(Action::Restore(arguments)) => Client::session(|client| backup::restore(arguments, client, output)),
        Some(Action::Leaderboard(arguments)) => {
            Client::session(|client| leaderboard::perform(arguments, client, output))
        }
        Some(Action::Tag(arguments)) => Client::session(|client| leaderboard::tag(arguments, client, output)),
        Some(Action::Memory(action)) => Client::session(|client| commands::memory::perform(action, client, output)),
        Some(Action::Artifact(action)) => Client::session(|client| commands::artifact::perform(action, client, output)),
        Some(Action::Pool(action)) => Client::session(|client| commands::pool::perform(action, client, output)),
        Some(Action::Tools(action)) => Client::session(|client| commands::tools::perform(action, client, output)),
        Some(Action::Council(action)) => Client::session(|client| commands::council::perform(action, client, output)),
        Some(Action::Mesh(arguments)) => Client::session(|client| commands::mesh::perform(arguments, client, output)),
        Some(Action::Lineup(action)) => Client::session(|client| lineup::perform(action, client, output)),
        Some(Action::Model(action)) => Client::session(|client| model::perform(action, client, output)),
        Some(Action::Chat(action)) => Client::session(|client| chat::perform(action, client, output)),
        Some(Action::Prompt(action)) => Client::session(|client| prompt::perform(action, client, output)),
        Some(Action::Activity(action)) => Client::session(|client| activity::perform(action, client, output)),
        Some(Action::Price(action)) => Client::session(|client| price::perform(action, client, output)),
    }
}
