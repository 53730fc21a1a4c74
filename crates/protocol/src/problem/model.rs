//! What can go wrong with a built-in model. The rules of [`crate::AgentProblem`] hold here too.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ModelProblem {
    #[error("the model {name} is not downloaded. Download it first")]
    ModelNotDownloaded { name: String },
    #[error("no model “{name}” was found. Name an offered model, OWNER/REPO on the hub, a folder or a GGUF file")]
    ModelUnknown { name: String },
    #[error("the hub denied access to {name}. Check the name. A gated or private model needs a token in HF_TOKEN")]
    ModelDenied { name: String },
    #[error("the model {name} is being downloaded. Cancel that, or wait for it")]
    ModelBusy { name: String },
    #[error("Plenum cannot run {name}: {detail}. Choose a Llama or Qwen chat model, as safetensors or one GGUF file")]
    ModelUnsupported { name: String, detail: String },
    #[error("the model {name} cannot be read ({detail}). Check its files, or remove it and fetch it again")]
    ModelUnreadable { name: String, detail: String },
    #[error("{file} arrived damaged: it does not match its checksum. It was deleted, so try again")]
    ModelChecksumWrong { file: String },
    #[error(
        "{name} needs {needed_mb} MB of memory, but there are {available_mb} MB. Choose a smaller model, or free some"
    )]
    ModelTooLarge { name: String, needed_mb: u64, available_mb: u64 },
    #[error("the disk that holds {path} is too full: the model needs {needed_mb} MB there. Free some space")]
    ModelDiskFull { path: String, needed_mb: u64 },
    #[error("the model folder {path} cannot be used ({detail}). Check its permissions")]
    ModelFolderUnusable { path: String, detail: String },
    #[error(
        "the conversation has about {prompt_tokens} tokens, but the model reads only {context_tokens}. Shorten it, or start a new one"
    )]
    ModelContextFull { prompt_tokens: u64, context_tokens: u32 },
    #[error("the model {name} could not answer: {detail}")]
    ModelFailed { name: String, detail: String },
}
