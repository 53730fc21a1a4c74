//! Who in the mesh could do something, the best first.

use serde::{Deserialize, Serialize};

use crate::{AgentName, NodeId, Problem};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Prefer {
    #[default]
    Quality,
    Speed,
    Cost,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// The words of the need that candidates are matched on.
    pub terms: Vec<String>,
    /// The best first, then those that are skipped.
    pub candidates: Vec<RouteCandidate>,
    /// Agents whose own router could not be asked.
    pub unasked: Vec<(String, Problem)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteCandidate {
    pub node: NodeId,
    pub name: String,
    /// `None` for a reported peer.
    pub agent: Option<AgentName>,
    /// From 0 to 1. `None` if it is skipped.
    pub score: Option<f64>,
    /// How many of the terms it matches.
    pub matched: usize,
    pub latency_ms: Option<u64>,
    /// For one call.
    pub dollars: Option<f64>,
    /// Calls under way on its connection, and how many that takes at once.
    pub load: Option<usize>,
    pub load_limit: Option<u32>,
    /// The weightiest first.
    pub reasons: Vec<RouteReason>,
}

/// Worded like a [`Problem`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RouteReason {
    #[error("skipped: circuit open")]
    RouteCircuitOpen,
    #[error("skipped: paused")]
    RoutePaused,
    #[error("skipped: offline")]
    RouteOffline,
    #[error("skipped: {agent} does not trust it")]
    RouteDistrusted { agent: String },
    #[error("matches {terms}")]
    RouteMatches { terms: String },
    #[error("ranked {place} by {agent}")]
    RouteRankedBy { agent: String, place: usize },
    #[error("rated {rating} by your votes")]
    RouteRated { rating: u32 },
    #[error("fastest")]
    RouteFastest,
    #[error("cheapest")]
    RouteCheapest,
    #[error("slow")]
    RouteSlow,
    #[error("busy")]
    RouteBusy,
    #[error("not connected")]
    RouteNotConnected,
    #[error("answers anything, but claims none of these")]
    RouteGeneral,
}
