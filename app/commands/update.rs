use anyhow::Result;
use clap::Subcommand;
use plenum_protocol::{DesktopCommand, DesktopSettings, UpdateCheck, UpdateFeed};
use serde_json::json;

use crate::{
    client::Client,
    output::{Output, printable},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Show or set the release feed. Plenum comes with none
    Feed {
        #[arg(requires = "key")]
        url: Option<String>,
        /// The publisher's minisign public key
        #[arg(long, requires = "url")]
        key: Option<String>,
        /// Have the studio check at its start and once a day
        #[arg(long, requires = "url")]
        daily: bool,
        /// Forget the feed
        #[arg(long, conflicts_with = "url")]
        remove: bool,
    },
    /// Say whether the feed has a newer release with a good signature
    Check,
    /// Download that release and check it against the feed. It is not installed
    Download,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let check: UpdateCheck = match action {
        Action::Check => client.request(DesktopCommand::CheckForUpdate)?,
        Action::Download => client.request(DesktopCommand::DownloadUpdate)?,
        Action::Feed { url, key, daily, remove } => {
            let feed = url.zip(key).map(|(url, key)| UpdateFeed { url, key, daily });
            if feed.is_some() || remove {
                client.request::<()>(DesktopCommand::SetFeed(feed))?;
            }
            let DesktopSettings { feed, .. } = client.request(DesktopCommand::Settings)?;
            return output.confirm(&json!({"feed": feed}), describe(feed.as_ref()));
        }
    };
    output.report(&json!(check), || printable(&tell(&check)))
}

fn describe(feed: Option<&UpdateFeed>) -> String {
    let Some(UpdateFeed { url, key, daily }) = feed else { return "No release feed is set".into() };
    format!("{url}, signed by {key}, is checked {}", if *daily { "daily by the studio" } else { "only when you ask" })
}

fn tell(UpdateCheck { running, release, saved_at }: &UpdateCheck) -> String {
    let Some(release) = release else { return format!("Plenum {running} is the latest release\n") };
    let next = match (&release.file, saved_at) {
        (_, Some(path)) => format!("Saved and checked: {path}"),
        (Some(file), None) => format!("`plenum update download` fetches {}", file.url),
        (None, None) => "It has no download for this system".into(),
    };
    let news = format!("Plenum {} is available, with a good signature. This is {running}", release.version);
    [&news, release.notes.trim(), &next]
        .iter()
        .filter(|part| !part.is_empty())
        .map(|part| format!("{part}\n"))
        .collect()
}
