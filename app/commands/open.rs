use anyhow::{Result, bail};
use clap::Subcommand;
use plenum_protocol::AgentName;

use crate::output::Output;

const USE_THE_COMMAND_LINE: &str = "The command line needs none: try `plenum scan`, or see `plenum --help`";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Panel {
    /// A new comparison, started at once if it has a prompt
    Compare {
        /// An agent to ask; repeat it for each
        #[arg(long, value_name = "AGENT")]
        to: Vec<AgentName>,
        /// Sent as typed; `-` reads it from standard input
        #[arg(requires = "to", allow_hyphen_values = true, value_parser = crate::input::not_a_flag)]
        prompt: Option<String>,
    },
    /// A new chat
    Chat {
        /// The agent to chat with
        #[arg(long, value_name = "AGENT")]
        to: Option<AgentName>,
    },
    /// Runs, use and the daily spending limit
    Activity,
    /// What waits for you
    Inbox,
    /// Ratings from your picks and from judges
    Leaderboard,
    /// The MCP servers that assistants use
    Mcp,
    /// What is remembered about projects, and code search
    Memory,
    /// The files that runs produced
    Artifacts,
    /// Connections, models and peers as a graph
    Mesh,
    /// The workflow designer
    Workflows,
    /// The skill library
    Skills,
    /// The task board
    Tasks,
    /// A terminal in this folder
    Terminal {
        /// What to run instead of your shell, after `--`
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Assistants, their grants and the audit log
    Assistants,
    /// Batch evaluations
    Eval,
    /// The settings
    Settings,
}

#[cfg(feature = "studio")]
pub fn perform(panel: Option<Panel>, inspection_port: Option<u16>, output: &Output) -> Result<()> {
    use plenum_platform::instance::{Claim, Instance, PATIENCE};
    use plenum_protocol::{MAX_COLUMNS, Role};
    use plenum_studio::{Opening, Tab};

    use crate::{client::with_engine, input, logs};

    let opening = match panel {
        None => Opening::AsLeft,
        Some(Panel::Chat { to }) => Opening::Chat { agent: to },
        Some(Panel::Activity) => Opening::Tab(Tab::Activity),
        Some(Panel::Inbox) => Opening::Tab(Tab::Inbox),
        Some(Panel::Leaderboard) => Opening::Tab(Tab::Leaderboard),
        Some(Panel::Memory) => Opening::Tab(Tab::Memory),
        Some(Panel::Artifacts) => Opening::Tab(Tab::Artifacts),
        Some(Panel::Mcp) => Opening::Tab(Tab::Mcp),
        Some(Panel::Mesh) => Opening::Tab(Tab::Mesh),
        Some(Panel::Workflows) => Opening::Tab(Tab::Workflows),
        Some(Panel::Tasks) => Opening::Tab(Tab::Tasks),
        Some(Panel::Skills) => Opening::Tab(Tab::Skills),
        Some(Panel::Terminal { command }) => {
            let folder = anyhow::Context::context(std::env::current_dir(), "the current folder cannot be read")?;
            Opening::Terminal { folder, command }
        }
        Some(Panel::Assistants) => Opening::Tab(Tab::Assistants),
        Some(Panel::Eval) => Opening::Tab(Tab::Evaluations),
        Some(Panel::Settings) => Opening::Tab(Tab::Settings),
        Some(Panel::Compare { to, prompt }) => {
            // Without a prompt, the rest of the line-up can still be picked in the window.
            if prompt.is_some() || to.len() > MAX_COLUMNS {
                input::check_agent_count(to.len())?;
            }
            Opening::Compare { agents: to, prompt: prompt.map(input::prompt).transpose()? }
        }
    };
    // A window that is open already cannot be put under inspection.
    let message = inspection_port.is_none().then(|| serde_json::to_vec(&opening)).transpose()?;
    let claim = |folder: std::path::PathBuf| Instance::claim(&folder.join("window"), message.as_deref()).ok();
    // The claim outlasts the engine, so that a next window finds all saved. A folder that cannot be claimed cannot be
    // used either, and the window says why.
    let instance = match plenum_platform::data_folder().and_then(claim) {
        None => None,
        Some(Claim::First(instance)) => Some(instance),
        Some(Claim::HandedOver) => {
            return output.confirm(&serde_json::json!({"handed_over": true}), "Handed over to the window that is open");
        }
        Some(Claim::Taken) if inspection_port.is_some() => {
            bail!("this data folder has a window already. Quit it first, or set PLENUM_HOME to another folder")
        }
        Some(Claim::Taken) => bail!(
            "this data folder has a window already, which did not answer within {} s. Quit or end it, then try again",
            PATIENCE.as_secs()
        ),
    };
    if !plenum_platform::has_display() {
        bail!("there is no display to open a window on. {USE_THE_COMMAND_LINE}");
    }
    with_engine(|engine| {
        let crash_report = logs::folder().and_then(|folder| logs::crash_reports(&folder).pop());
        let launch = plenum_studio::Launch { opening, instance: instance.as_ref(), inspection_port, crash_report };
        let gateways = std::sync::Arc::new(crate::gateways::Gateways(engine.clone()));
        Ok(plenum_studio::run(launch, |sink| engine.connect(Role::System, sink), gateways, close_on_interrupt)?)
    })?;
    output.report(&serde_json::json!({}), String::new)
}

/// Ctrl+C and logging out quit as the menu does, which saves drafts and checks out of agents.
#[cfg(feature = "studio")]
fn close_on_interrupt(close: Box<dyn Fn() + Send>) {
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);
    let handler = move || {
        close();
        // A window that is stuck must not outlive the signal.
        std::thread::sleep(PATIENCE);
        std::process::exit(1);
    };
    // Without the handler, a signal still ends the process.
    ctrlc::set_handler(handler).ok();
}

#[cfg(not(feature = "studio"))]
pub fn perform(_: Option<Panel>, _: Option<u16>, _: &Output) -> Result<()> {
    bail!("this build of Plenum has no studio to put on a display. {USE_THE_COMMAND_LINE}")
}
