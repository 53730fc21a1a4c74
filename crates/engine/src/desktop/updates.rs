//! The release feed. Nothing in it is read before its signature is found good, and nothing is ever run.

use std::{env::consts, path::PathBuf, time::Duration};

use minisign_verify::{PublicKey, Signature};
use plenum_agents::{Download, FileServer};
use plenum_protocol::{
    AgentProblem, DesktopProblem, HistoryProblem, Problem, Release, ReleaseFile, UpdateCheck, UpdateFeed, address,
    hexadecimal,
};
use plenum_store::Section;
use ring::digest;
use semver::Version;
use serde::Deserialize;
use url::{Position, Url};

use crate::{
    core::{Core, Response, later},
    network::blocking,
    settings,
};

const RUNNING: &str = env!("CARGO_PKG_VERSION");
const MAX_FEED_MB: u64 = 1;
const MAX_FILE_MB: u64 = 512;
const MAX_NOTES_CHARACTERS: usize = 4000;
const FEED_LIMIT: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
struct Feed {
    version: String,
    #[serde(default)]
    notes: String,
    files: Vec<ReleaseFile>,
}

pub fn feed(core: &Core) -> Result<Option<UpdateFeed>, Problem> {
    Ok(core.store.values(Section::UpdateFeed)?.pop())
}

pub fn set_feed(core: &mut Core, feed: Option<UpdateFeed>) -> Result<Response, Problem> {
    let tidy = |feed: UpdateFeed| {
        // The whole .pub file may have been pasted, with its comment first.
        let key = feed.key.split_whitespace().last().unwrap_or_default().trim_start_matches('\u{feff}').to_owned();
        let url = address::web_without_secret(feed.url.trim())?.into();
        public_key(&key).map(|_| UpdateFeed { url, key, daily: feed.daily })
    };
    settings::set(core, Section::UpdateFeed, "feed", feed.map(tidy).transpose()?.as_ref())
}

pub fn check(core: &Core) -> Result<Response, Problem> {
    later(look(feed(core)?))
}

pub fn download(core: &Core) -> Result<Response, Problem> {
    let (feed, folder) = (feed(core)?, core.store.folder().join("updates"));
    later(async move {
        let mut check = look(feed).await?;
        if let Some(Release { version, file, .. }) = &check.release {
            let system = format!("{} {}", consts::OS, consts::ARCH);
            let file = file.clone().ok_or(DesktopProblem::ReleaseLacksSystem { version: version.clone(), system })?;
            check.saved_at = Some(save(file, folder).await?.display().to_string());
        }
        Ok(check)
    })
}

fn public_key(text: &str) -> Result<PublicKey, Problem> {
    Ok(PublicKey::from_base64(text).map_err(|_| DesktopProblem::FeedKeyMalformed)?)
}

async fn open(url: &Url) -> Result<Download, AgentProblem> {
    let path = url[Position::BeforePath..Position::AfterQuery].trim_start_matches('/');
    FileServer::new(&url[..Position::BeforePath], None)?.download(path, 0).await
}

async fn fetch(url: &Url) -> Result<Vec<u8>, AgentProblem> {
    let whole = async {
        let (mut download, mut bytes) = (open(url).await?, Vec::new());
        while let Some(piece) = download.next().await? {
            bytes.extend(piece);
            if bytes.len() as u64 > MAX_FEED_MB << 20 {
                return Err(AgentProblem::TooLarge { url: url.to_string(), limit_mb: MAX_FEED_MB });
            }
        }
        Ok(bytes)
    };
    let late = |_| AgentProblem::TimedOut { url: url.to_string(), seconds: FEED_LIMIT.as_secs() };
    tokio::time::timeout(FEED_LIMIT, whole).await.map_err(late)?
}

async fn look(feed: Option<UpdateFeed>) -> Result<UpdateCheck, Problem> {
    let feed = feed.ok_or(DesktopProblem::FeedMissing)?;
    let url = address::web_without_secret(feed.url.trim())?;
    let mut signature_url = url.clone();
    signature_url.set_path(&format!("{}.minisig", url.path()));
    let (bytes, signature) = (fetch(&url).await?, fetch(&signature_url).await?);
    let signature = Signature::decode(encoding_rs::UTF_8.decode(&signature).0.trim())
        .map_err(|_| DesktopProblem::FeedUnsigned { url: signature_url.into() })?;
    public_key(&feed.key)?.verify(&bytes, &signature, false).map_err(|error| match error {
        minisign_verify::Error::UnexpectedKeyId => DesktopProblem::FeedOtherKey { url: url.to_string() },
        _ => DesktopProblem::FeedAltered { url: url.to_string() },
    })?;
    let release =
        newer_release(&bytes, &url).map_err(|detail| DesktopProblem::FeedMalformed { url: url.into(), detail })?;
    Ok(UpdateCheck { running: RUNNING.into(), release, saved_at: None })
}

fn newer_release(bytes: &[u8], feed_url: &Url) -> Result<Option<Release>, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let Feed { version, notes, files } = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let parse = |text: &str| Version::parse(text.trim_start_matches('v')).map_err(|error| format!("version: {error}"));
    let version = parse(&version)?;
    if version.cmp_precedence(&parse(RUNNING)?).is_le() {
        return Ok(None);
    }
    let is = |written: &str, name| written.trim().eq_ignore_ascii_case(name);
    let mut file = files.into_iter().find(|file| is(&file.os, consts::OS) && is(&file.arch, consts::ARCH));
    if let Some(file) = &mut file {
        let url = feed_url.join(&file.url).ok().and_then(|url| address::web_without_secret(url.as_str()).ok());
        file.url = url.ok_or("url: not an http or https address")?.into();
        if file.sha256.len() != 64 || !file.sha256.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err("sha256: not 64 hexadecimal digits".into());
        }
    }
    let notes = notes.chars().take(MAX_NOTES_CHARACTERS).collect();
    Ok(Some(Release { version: version.to_string(), notes, file }))
}

/// The file reaches the disk only once it matches the feed.
async fn save(file: ReleaseFile, folder: PathBuf) -> Result<PathBuf, Problem> {
    if file.bytes > MAX_FILE_MB << 20 {
        return Err(AgentProblem::TooLarge { url: file.url, limit_mb: MAX_FILE_MB }.into());
    }
    let url = address::web_without_secret(file.url.trim())?;
    let (mut download, mut bytes) = (open(&url).await?, Vec::new());
    while bytes.len() as u64 <= file.bytes
        && let Some(piece) = download.next().await?
    {
        bytes.extend(piece);
    }
    blocking(move || {
        let sum = hexadecimal(digest::digest(&digest::SHA256, &bytes));
        if !sum.eq_ignore_ascii_case(&file.sha256) {
            return Err(DesktopProblem::ReleaseAltered { url: file.url }.into());
        }
        let path = folder.join(file_name(&url));
        plenum_platform::files::create_private_folder(&folder)
            .and_then(|()| plenum_platform::files::replace_private(&path, &bytes))
            .map_err(|error| HistoryProblem::unwritable(&path, error))?;
        Ok(path)
    })
    .await
}

fn file_name(url: &Url) -> String {
    let last = url.path().rsplit('/').next().unwrap_or_default();
    let name = last.replace(|character: char| !character.is_ascii_alphanumeric() && !"._-+".contains(character), "_");
    Some(name.trim_matches('.')).filter(|name| !name.is_empty()).unwrap_or("plenum").to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(version: &str, url: &str) -> Result<Option<Release>, String> {
        let file = json!({"os": consts::OS.to_uppercase(), "arch": consts::ARCH, "url": url, "bytes": 1, "sha256": "a".repeat(64)});
        let feed = format!("\u{feff}{:#}\r\n", json!({"version": version, "files": [file], "later": 1}));
        newer_release(feed.as_bytes(), &Url::parse("https://releases.test/plenum/feed.json").unwrap())
    }

    #[test]
    fn only_a_later_version_at_a_web_address_is_offered() {
        for version in ["0.0.1", RUNNING, &format!("{RUNNING}+again"), &format!("{RUNNING}-rc.1")] {
            assert_eq!(read(version, "a.deb"), Ok(None), "{version}");
        }
        let release = read("v99.0.0", "a.deb").unwrap().unwrap();
        assert_eq!(release.file.unwrap().url, "https://releases.test/plenum/a.deb");
        assert!(read("99", "a.deb").unwrap_err().starts_with("version"));
        assert!(read("99.0.0", "file:///a.deb").unwrap_err().starts_with("url"));
    }

    #[test]
    fn a_file_name_stays_in_its_folder() {
        let name = |path: &str| file_name(&Url::parse(&format!("https://releases.test/{path}")).unwrap());
        assert_eq!(["a/plenum_1.0.deb?b=c", "..%2Fa", "a/"].map(name), ["plenum_1.0.deb", "_2Fa", "plenum"]);
    }
}
