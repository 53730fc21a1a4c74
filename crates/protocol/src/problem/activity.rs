//! What the daily spending limit refuses. The rules of [`crate::AgentProblem`] hold here too.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ActivityProblem {
    #[error(
        "the daily spending limit of ${limit_dollars} is reached. Raise it, ask a free model, or wait until midnight"
    )]
    LimitReached { limit_dollars: f64 },
    #[error(
        "this prompt alone would take today past the spending limit of ${limit_dollars}, so it was not sent. Shorten it, or raise the limit"
    )]
    PromptOverLimit { limit_dollars: f64 },
    #[error("a spending limit must be a number of dollars, zero or more")]
    BadLimit,
}
