//! The library's folder: a folder for each model, with its record, its file and what is being downloaded.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use plenum_platform::files::{self, if_present};
use plenum_protocol::{EMBEDDING_MODEL, hexadecimal};
use ring::digest;
use serde::{Deserialize, Serialize};

use crate::embedding;

const RECORD: &str = "record.json";
const MAX_READABLE_CHARACTERS: usize = 40;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Hub {
        repository: String,
        gguf: Option<String>,
    },
    /// A user's safetensors, of which the library keeps a quantised copy.
    Folder(PathBuf),
    /// A user's GGUF file, which is used where it is.
    File(PathBuf),
}

impl Source {
    pub fn text(&self) -> String {
        match self {
            Self::Hub { repository, gguf: None } => repository.clone(),
            Self::Hub { repository, gguf: Some(gguf) } => format!("{repository}/{gguf}"),
            Self::Folder(path) | Self::File(path) => path.display().to_string(),
        }
    }

    pub fn fingerprint(&self) -> String {
        hexadecimal(&digest::digest(&digest::SHA256, self.text().as_bytes()).as_ref()[..6])
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub source: Source,
    pub download_bytes: Option<u64>,
    /// Set once the model is whole and checked.
    pub context_tokens: Option<u32>,
}

/// The place of one model, whether or not anything is there.
#[derive(Clone)]
pub struct Slot {
    pub folder: PathBuf,
    pub record: Record,
}

/// Every model with a record.
pub fn slots(library: &Path) -> io::Result<Vec<Slot>> {
    let mut slots = Vec::new();
    for entry in if_present(fs::read_dir(library))?.into_iter().flatten() {
        let folder = entry?.path();
        if folder.is_dir() {
            slots.extend(read_record(&folder)?.map(|record| Slot { folder, record }));
        }
    }
    slots.sort_by(|a, b| a.record.name.cmp(&b.record.name));
    Ok(slots)
}

/// A damaged record counts as none, so that pulling the model again repairs it.
fn read_record(folder: &Path) -> io::Result<Option<Record>> {
    Ok(if_present(fs::read(folder.join(RECORD)))?.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

/// The size of a file, or zero where there is none.
pub fn file_bytes(path: &Path) -> u64 {
    path.metadata().ok().filter(fs::Metadata::is_file).map_or(0, |file| file.len())
}

impl Slot {
    pub fn empty(library: &Path, name: String, source: Source) -> Self {
        let text = source.text();
        let last = text.rsplit(['/', '\\']).next().unwrap_or_default().chars();
        let readable = last.filter(|character| character.is_ascii_alphanumeric() || *character == '-');
        let readable: String = readable.take(MAX_READABLE_CHARACTERS).collect();
        let folder = library.join(format!("{readable}-{}", source.fingerprint()));
        Self { folder, record: Record { name, source, download_bytes: None, context_tokens: None } }
    }

    /// Takes in what other processes have done.
    pub fn refresh(&mut self) -> io::Result<()> {
        let unready = || Record { context_tokens: None, ..self.record.clone() };
        self.record = read_record(&self.folder)?.unwrap_or_else(unready);
        Ok(())
    }

    pub fn save(&self) -> io::Result<()> {
        files::replace_private(&self.folder.join(RECORD), &serde_json::to_vec(&self.record)?)
    }

    pub fn model_file(&self) -> PathBuf {
        match &self.record.source {
            Source::File(path) => path.clone(),
            _ if self.embeds() => self.folder.join(embedding::WEIGHTS),
            Source::Hub { .. } | Source::Folder(_) => self.folder.join("model.gguf"),
        }
    }

    pub fn embeds(&self) -> bool {
        self.record.name == EMBEDDING_MODEL && matches!(self.record.source, Source::Hub { .. })
    }

    /// Holds what is not yet whole.
    pub fn parts(&self) -> PathBuf {
        self.folder.join("parts")
    }

    pub fn is_ready(&self) -> bool {
        self.record.context_tokens.is_some() && self.model_file().is_file()
    }

    pub fn part_files(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(self.parts()).into_iter().flatten().flatten().map(|part| part.path())
    }

    pub fn part_bytes(&self) -> u64 {
        self.part_files().map(|part| file_bytes(&part)).sum()
    }

    /// The file whose lock guards the folder. It lies outside and is never deleted, so that all lock the same one.
    pub fn open_lock(&self) -> io::Result<File> {
        files::create_private_folder(self.folder.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
        files::open_private(&self.folder.with_extension("lock"))
    }

    pub fn clear_parts(&self) -> io::Result<()> {
        if_present(fs::remove_dir_all(self.parts())).map(drop)
    }

    pub fn clear(&self) -> io::Result<()> {
        if_present(fs::remove_dir_all(&self.folder)).map(drop)
    }
}

/// False while another holds the lock.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Ok(false),
        other => other.map(|()| true).map_err(io::Error::from),
    }
}
