//! The Hugging Face hub, or a mirror of it: which files a model has, fetching them and checking them.

use std::{
    env,
    fs::File,
    io::{Read, Write},
    path::Path,
    sync::Arc,
};

use plenum_agents::{FileServer, clean_key};
use plenum_protocol::{AgentProblem, ModelProblem, hexadecimal};
use ring::digest;
use serde::Deserialize;

use crate::{
    convert,
    fault::{Fault, Result},
    task::Task,
};

const HUB: &str = "https://huggingface.co";
const HASHED_BYTES: usize = 1 << 20;

/// Where the hub is, and the token for it.
#[derive(Clone)]
pub struct HubAccess {
    pub address: Option<String>,
    pub token: Option<String>,
}

impl HubAccess {
    pub fn from_environment() -> Self {
        let variable = |name| env::var(name).ok().filter(|text| !text.trim().is_empty());
        Self { address: variable("HF_ENDPOINT"), token: variable("HF_TOKEN") }
    }
}

#[derive(Clone)]
pub struct RemoteFile {
    pub path: String,
    pub bytes: u64,
    pub checksum: Checksum,
}

#[derive(Clone)]
pub enum Checksum {
    Sha256(String),
    /// All that the hub knows of a small file.
    GitBlob(String),
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    #[serde(default)]
    size: u64,
    oid: String,
    lfs: Option<Large>,
}

#[derive(Deserialize)]
struct Large {
    oid: String,
}

pub struct Repository {
    server: FileServer,
    name: String,
}

/// Splits `OWNER/REPO` or `OWNER/REPO/PATH.gguf`. No part can leave its folder or change the meaning of a URL.
pub fn parse_name(name: &str) -> Option<(&str, Option<&str>)> {
    if !name.split('/').all(is_plain) {
        return None;
    }
    match name.match_indices('/').nth(1) {
        None => name.contains('/').then_some((name, None)),
        Some((at, _)) => name.ends_with(".gguf").then(|| (&name[..at], Some(&name[at + 1..]))),
    }
}

fn is_plain(part: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+".contains(&byte);
    (1..=200).contains(&part.len()) && !part.starts_with('.') && part.bytes().all(is_allowed)
}

impl Repository {
    pub fn new(access: &HubAccess, name: &str) -> Result<Self> {
        let token = access.token.as_deref().map(clean_key).transpose()?;
        Ok(Self { server: FileServer::new(access.address.as_deref().unwrap_or(HUB), token)?, name: name.into() })
    }

    /// The file `gguf`, or else those that make up the model in safetensors.
    pub async fn files(&self, gguf: Option<&str>) -> Result<Vec<RemoteFile>> {
        let folder = gguf.and_then(|path| path.rsplit_once('/')).map(|(folder, _)| format!("/{folder}"));
        let path = format!("api/models/{}/tree/main{}", self.name, folder.unwrap_or_default());
        let listing = self.server.json(&path).await.map_err(|problem| match problem {
            AgentProblem::ServerError { status: 404, .. } => unknown(self.name.clone()),
            problem => self.explain(problem),
        })?;
        let listing: Vec<Listed> = serde_json::from_value(listing).map_err(Fault::unreadable)?;
        let paths = || listing.iter().map(|file| file.path.as_str());
        let wanted = match gguf {
            Some(gguf) if paths().any(|path| path == gguf) => vec![gguf],
            Some(gguf) => return Err(unknown(format!("{}/{gguf}", self.name))),
            None => convert::choose_files(&paths().filter(|path| is_plain(path)).collect::<Vec<_>>())?,
        };
        let remote = |file: &Listed| RemoteFile {
            path: file.path.clone(),
            bytes: file.size,
            checksum: match &file.lfs {
                Some(large) => Checksum::Sha256(large.oid.clone()),
                None => Checksum::GitBlob(file.oid.clone()),
            },
        };
        Ok(listing.iter().filter(|file| wanted.contains(&file.path.as_str())).map(remote).collect())
    }

    /// Adds to `target` what it lacks of `file`.
    pub async fn fetch(&self, file: &RemoteFile, target: &Path, task: &Arc<Task>) -> Result<()> {
        let output = Arc::new(File::options().create(true).append(true).open(target).map_err(Fault::storage)?);
        let mut held_bytes = output.metadata().map_err(Fault::storage)?.len();
        if held_bytes >= file.bytes {
            return Ok(());
        }
        let path = format!("{}/resolve/main/{}", self.name, file.path);
        let mut download = self.server.download(&path, held_bytes).await.map_err(|problem| self.explain(problem))?;
        if !download.is_resumed() {
            File::create(target).map_err(Fault::storage)?;
            task.advance(-(std::mem::take(&mut held_bytes) as i64))?;
        }
        // What goes past the stated size is not waited for. The checksum refuses it.
        while held_bytes <= file.bytes
            && let Some(piece) = download.next().await?
        {
            held_bytes += piece.len() as u64;
            let output = output.clone();
            let write = move |task: &Task| {
                (&*output).write_all(&piece).map_err(Fault::storage)?;
                task.advance(piece.len() as i64)
            };
            task.blocking(write).await?;
        }
        Ok(())
    }

    /// The hub answers 401 also for a repository that does not exist.
    fn explain(&self, problem: AgentProblem) -> Fault {
        match problem {
            AgentProblem::KeyNeeded { .. } | AgentProblem::KeyRefused { .. } | AgentProblem::Forbidden { .. } => {
                ModelProblem::ModelDenied { name: self.name.clone() }.into()
            }
            problem => problem.into(),
        }
    }
}

fn unknown(name: String) -> Fault {
    ModelProblem::ModelUnknown { name }.into()
}

impl RemoteFile {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn matches(&self, path: &Path, task: &Task) -> Result<bool> {
        let (algorithm, header, expected) = match &self.checksum {
            Checksum::Sha256(sum) => (&digest::SHA256, String::new(), sum),
            Checksum::GitBlob(sum) => (&digest::SHA1_FOR_LEGACY_USE_ONLY, format!("blob {}\0", self.bytes), sum),
        };
        let (mut hash, mut buffer) = (digest::Context::new(algorithm), vec![0; HASHED_BYTES]);
        hash.update(header.as_bytes());
        let mut file = File::open(path).map_err(Fault::storage)?;
        while let count @ 1.. = file.read(&mut buffer).map_err(Fault::storage)? {
            hash.update(&buffer[..count]);
            // A small file is checked while the download is still being counted.
            task.advance(if convert::is_weights(&self.path) { count as i64 } else { 0 })?;
        }
        Ok(hexadecimal(hash.finish()) == *expected)
    }
}
