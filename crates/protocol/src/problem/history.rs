//! What can go wrong with exports, imports and backups. The rules of [`crate::AgentProblem`] hold here too.

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum HistoryProblem {
    #[error("{path} cannot be read ({detail}). Check its name and its permissions")]
    SourceUnreadable { path: String, detail: String },
    #[error("{path} was not written ({detail}). Check the folder, its permissions and the disk's free space")]
    TargetUnwritable { path: String, detail: String },
    #[error("{path} is one of Plenum's own files. Choose another")]
    OwnFile { path: String },
    #[error(
        "{path} is not an export that Plenum reads. Give Plenum's JSON, or ChatGPT's conversations.json or ZIP file"
    )]
    ImportUnknown { path: String },
    #[error("{path} is malformed at {place}: {detail}. Nothing was imported. Correct it, or export it again")]
    ImportMalformed { path: String, place: String, detail: String },
    #[error("{path} holds more than {limit_megabytes} MB of conversations. Import it in parts")]
    ImportTooLarge { path: String, limit_megabytes: u64 },
    #[error("the message {id} is in another conversation already. Nothing was imported. Delete that one first")]
    ImportClash { id: String },
    #[error(
        "the import needs about {needed_mb} MB on the disk that holds {path}. Nothing was imported. Free some space"
    )]
    ImportDiskFull { path: String, needed_mb: u64 },
    #[error("an import is under way. Try again when it has finished")]
    ImportUnderWay,
    #[error("{path} was written by a newer Plenum. Nothing was changed. Update Plenum")]
    FromNewerPlenum { path: String },
    #[error("{path} is damaged or is not a backup ({detail}). Nothing was changed. Choose another")]
    BackupDamaged { path: String, detail: String },
    #[error("another Plenum is using {path}. Close it, then restore again")]
    FolderInUse { path: String },
    #[error("a search takes at most {limit} characters. Shorten it")]
    SearchTooLong { limit: usize },
}

impl HistoryProblem {
    pub fn unreadable(path: &Path, detail: impl ToString) -> Self {
        Self::SourceUnreadable { path: path.display().to_string(), detail: detail.to_string() }
    }

    pub fn unwritable(path: &Path, detail: impl ToString) -> Self {
        Self::TargetUnwritable { path: path.display().to_string(), detail: detail.to_string() }
    }
}
