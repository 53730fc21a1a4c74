use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{SettingsCommand, ToolSetting, ToolSettings, command_line};
use serde_json::json;

use crate::{
    client::Client,
    output::{Output, table},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Show what is set
    Show,
    /// Search the web through the SearXNG at this address. Without one, turn searching off
    Search { url: Option<String> },
    /// Browse with this Chromium, by name or full path. Without one, look for the usual ones
    Browser { program: Option<String> },
    /// Use this language server for files with an extension. Without a command, use the usual one
    Lsp {
        extension: String,
        #[arg(last = true)]
        command: Vec<String>,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let setting = match action {
        Action::Show => None,
        Action::Search { url } => Some(ToolSetting::SearchUrl(url.unwrap_or_default())),
        Action::Browser { program } => Some(ToolSetting::Browser(program.unwrap_or_default())),
        Action::Lsp { extension, command } => {
            Some(ToolSetting::LanguageServer { extension, command: command_line(&command) })
        }
    };
    let all: ToolSettings = client.request(setting.map_or(SettingsCommand::Tools, SettingsCommand::SetTool))?;
    output.report(&json!(all), || {
        let or = |value: &Option<String>, unset: &str| value.clone().unwrap_or(unset.into());
        let web = [["search".into(), or(&all.search_url, "off")], ["browser".into(), or(&all.browser, "automatic")]];
        let servers = all.language_servers.iter().map(|(extension, line)| [format!("lsp {extension}"), line.clone()]);
        table(["TOOL", "USES"], web.into_iter().chain(servers))
    })
}
