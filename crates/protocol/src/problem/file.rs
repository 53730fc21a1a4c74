//! The rules of [`crate::AgentProblem`] hold here too.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FileProblem {
    #[error("{path} cannot be read ({detail}). Check its name and its permissions")]
    FileUnreadable { path: String, detail: String },
    #[error("“{name}” is a folder. Attach the files in it")]
    FileIsFolder { name: String },
    #[error("“{name}” is a pipe or a device. Save what it gives to a file, and attach that")]
    FileIsSpecial { name: String },
    #[error("“{name}” is empty")]
    FileEmpty { name: String },
    #[error("“{name}” holds more than the limit of {limit_megabytes} MB. Attach a part of it")]
    FileTooLarge { name: String, limit_megabytes: u64 },
    #[error("“{name}” is binary, or text in an old encoding. Attach UTF-8 text, a PDF, or a PNG, JPEG, GIF or WebP")]
    FileNotText { name: String },
    #[error("“{name}” is damaged ({detail}). Save or export it again")]
    FileDamaged { name: String, detail: String },
    #[error("“{name}” was not read within {seconds} s. Attach a part of it")]
    FileTooSlow { name: String, seconds: u64 },
    #[error("“{name}” is no longer kept. Attach it again")]
    FileGone { name: String },
    #[error("a prompt takes at most {limit} files")]
    TooManyFiles { limit: usize },
    #[error("“{name}” is locked with a password. Save a copy without one")]
    PdfEncrypted { name: String },
    #[error("“{name}” holds no text that can be read, so it may be a scan. Attach its pages as images")]
    PdfWithoutText { name: String },
    #[error("“{name}” has more than {limit_megapixels} million pixels. Scale it down")]
    ImageTooLarge { name: String, limit_megapixels: u64 },
    #[error("{agent} cannot take images. Remove “{name}”, or ask another agent")]
    ImagesNotTaken { agent: crate::AgentName, name: String },
}
