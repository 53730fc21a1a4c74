//! Downloads from a server that may hand its files on to other hosts, as a model hub does.

use std::time::Duration;

use plenum_protocol::{AgentProblem, ConnectionOptions, Credentials, Kind, Secret, address};
use reqwest::{Response, StatusCode, header};
use serde_json::Value;

use super::{MAX_REDIRECTS, Transport, within};

/// For the next bytes. A mirror may have to fetch the file itself first.
const SILENCE_LIMIT: Duration = Duration::from_secs(300);

pub struct FileServer {
    base: String,
    transport: Transport,
}

/// The body of one file.
pub struct Download {
    url: String,
    transport: Transport,
    response: Response,
}

fn transport(url: &str, key: Option<Secret>) -> Result<Transport, AgentProblem> {
    Transport::new(url, Kind::Openai, &ConnectionOptions::default(), Credentials { key, ..Default::default() })
}

impl FileServer {
    /// `token` goes only to the origin of `base`.
    pub fn new(base: &str, token: Option<Secret>) -> Result<Self, AgentProblem> {
        let base = base.trim().trim_end_matches('/').to_owned();
        address::web_without_secret(&base)?;
        Ok(Self { transport: transport(&base, token)?, base })
    }

    pub async fn json(&self, path: &str) -> Result<Value, AgentProblem> {
        Ok(self.transport.get(&format!("{}/{path}", self.base)).await?)
    }

    /// Asks for the file from `first_byte` on. A server may send all of it even so.
    pub async fn download(&self, path: &str, first_byte: u64) -> Result<Download, AgentProblem> {
        // Errors name the first address, as later ones are signed.
        let url = format!("{}/{path}", self.base);
        let (mut target, mut via) = (url.clone(), self.transport.clone());
        for _ in 0..=MAX_REDIRECTS {
            let mut request = via.client.get(&target).headers(via.headers.clone());
            if first_byte > 0 {
                request = request.header(header::RANGE, format!("bytes={first_byte}-"));
            }
            let sent =
                async { Ok(request.send().await.map_err(|error| via.network_problem(&url, &error.without_url()))?) };
            let response = within(SILENCE_LIMIT, &url, sent).await?;
            let status = response.status();
            if status.is_success() {
                return Ok(Download { url, transport: via, response });
            }
            let location = response.headers().get(header::LOCATION).filter(|_| status.is_redirection());
            let Some(next) = location.and_then(|location| response.url().join(location.to_str().ok()?).ok()) else {
                return Err(via.rejection(&url, status.as_u16(), &[]).into());
            };
            target = next.to_string();
            // A public server has no business sending its clients to their own network, or off TLS.
            let is_downgrade = next.scheme() != "https" && self.transport.origin.scheme() == "https";
            if is_downgrade || address::is_private(&next) && !self.transport.is_private() {
                break;
            }
            via = transport(&target, None)?;
        }
        Err(AgentProblem::Redirected { url, target: via.scrub(target.split('?').next().unwrap_or_default()) })
    }
}

impl Download {
    /// Whether it begins at the byte that was asked for, and not at the first.
    pub fn is_resumed(&self) -> bool {
        self.response.status() == StatusCode::PARTIAL_CONTENT
    }

    /// What has arrived, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, AgentProblem> {
        let broken = |error: reqwest::Error| self.transport.network_problem(&self.url, &error.without_url());
        let piece = async { Ok(self.response.chunk().await.map_err(broken)?.map(Vec::from)) };
        Ok(within(SILENCE_LIMIT, &self.url, piece).await?)
    }
}
