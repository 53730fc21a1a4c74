use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};
use clap::{Subcommand, value_parser};
use plenum_protocol::{DesktopCommand, DesktopProblem, DesktopSettings, MAX_IDLE_MINUTES, Secret};
use serde_json::json;

use crate::{client::Client, input, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Say whether the window has a passphrase
    Status,
    /// Set the passphrase from standard input, hidden on a terminal
    Set,
    /// Lock the window after so many minutes without input; 0 is never
    Idle {
        #[arg(value_parser = value_parser!(u32).range(..=i64::from(MAX_IDLE_MINUTES)))]
        minutes: u32,
    },
    /// Remove the passphrase, also a forgotten one. No data is lost
    Remove,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Status => {}
        Action::Set => {
            let DesktopSettings { lock, .. } = client.request(DesktopCommand::Settings)?;
            ensure!(lock.is_none(), DesktopProblem::PassphraseSet);
            let typed = input::hidden("Passphrase")?;
            if stdin().is_terminal() {
                ensure!(input::hidden("Passphrase again")? == typed, "the two passphrases differ. Nothing was set");
            }
            let new = Some(Secret::new(typed.trim_end_matches(['\r', '\n'])));
            client.request::<()>(DesktopCommand::SetPassphrase { current: None, new })?;
        }
        Action::Idle { minutes } => client.request(DesktopCommand::SetIdleMinutes(minutes))?,
        Action::Remove => client.request(DesktopCommand::RemoveLock)?,
    }
    let DesktopSettings { lock, .. } = client.request(DesktopCommand::Settings)?;
    let idle_minutes = lock.map(|lock| lock.idle_minutes);
    let sentence = match idle_minutes {
        None => "The window has no passphrase".into(),
        Some(0) => "The window asks for its passphrase at start".into(),
        Some(minutes) => format!("The window asks for its passphrase at start, and after {minutes} min without input"),
    };
    output.confirm(&json!({"has_passphrase": lock.is_some(), "idle_minutes": idle_minutes}), sentence)
}
