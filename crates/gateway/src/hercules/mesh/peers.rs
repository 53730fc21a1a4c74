//! A peer: what it claims, how it answered its last check, and the circuit to it.

use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use jiff::Timestamp;
use plenum_engine::hosted::{Breaker, BreakerInput, Record};
use plenum_protocol::{AgentProblem, Capability, Circuit, Kind, Problem};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::hercules::Node;

/// One look at the mesh asks several routes, which share a check.
const CHECK_LIFE: Duration = Duration::from_secs(1);
const CHECK_LIMIT: Duration = Duration::from_secs(2);
const CHECKS_AT_ONCE: usize = 64;
/// The latency at which a peer gets half of the marks for speed.
const MIDDLING_MS: f64 = 200.0;
const SPEED_SHARE: f64 = 0.3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Peer {
    pub id: String,
    pub title: String,
    pub description: String,
    pub endpoint: String,
    pub capabilities: Vec<Capability>,
    /// As of its registration or its last touch. Checks are newer.
    pub seen_at: Timestamp,
}

impl Record for Peer {
    const KIND: &str = "peers";
    const LIMIT: u32 = 250;
}

impl Peer {
    pub fn claims(&self, name: &str) -> bool {
        self.capabilities.iter().any(|capability| answers_to(capability, name))
    }
}

pub fn answers_to(capability: &Capability, name: &str) -> bool {
    let name = name.trim().to_lowercase();
    capability.words.iter().chain([&capability.name]).any(|known| known.trim().to_lowercase() == name)
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    #[default]
    Unknown,
    Healthy,
    Unhealthy,
    Unreachable,
}

#[derive(Clone, Default)]
pub struct Contact {
    pub health: Health,
    pub latency_ms: u64,
    pub checked_at: Option<Timestamp>,
    pub seen_at: Option<Timestamp>,
    /// A connection is saved for it.
    pub is_known: bool,
    pub breaker: Breaker,
}

impl Contact {
    pub fn circuit(&self) -> Circuit {
        self.breaker.circuit(Timestamp::now())
    }

    pub fn circuit_number(&self) -> u8 {
        match self.circuit() {
            Circuit::Closed => 0,
            Circuit::Open | Circuit::Paused => 1,
            Circuit::HalfOpen => 2,
        }
    }

    pub fn health_score(&self) -> f64 {
        match self.health {
            Health::Healthy => 1.0,
            Health::Unknown => 0.5,
            Health::Unhealthy | Health::Unreachable => 0.0,
        }
    }

    /// From 0 to 1. Each failed intent in a row lowers it.
    pub fn score(&self) -> f64 {
        let speed = MIDDLING_MS / (MIDDLING_MS + self.latency_ms as f64);
        let merit =
            self.health_score() * (1.0 - SPEED_SHARE + SPEED_SHARE * speed) / f64::from(self.breaker.failures + 1);
        if self.circuit() == Circuit::Open { 0.0 } else { merit }
    }

    pub fn learn(&mut self, input: BreakerInput) {
        self.breaker = self.breaker.after(input, Timestamp::now());
    }
}

/// A peer as it is now.
pub struct Seen {
    pub peer: Peer,
    pub contact: Contact,
}

impl Seen {
    pub fn last_seen(&self) -> Timestamp {
        self.peer.seen_at.max(self.contact.seen_at.unwrap_or_default())
    }

    /// All that any route says of a peer.
    pub fn described(&self) -> Value {
        let Self { peer, contact } = self;
        json!({
            "agentId": peer.id,
            "displayName": peer.title,
            "description": peer.description,
            "endpoint": peer.endpoint,
            "capabilities": Vec::from_iter(peer.capabilities.iter().map(|capability| &capability.name)),
            "lastSeen": self.last_seen(),
            "lastHealthCheck": contact.checked_at,
            "healthStatus": contact.health,
            "healthScore": contact.health_score(),
            "compositeScore": contact.score(),
            "qualityScore": 1.0 / f64::from(contact.breaker.failures + 1),
            // No price is known for a peer, and Hercules has no null here.
            "costHintUsd": 0.0,
            "latencyMs": contact.latency_ms,
            "latencyHintMs": contact.latency_ms,
            "avgLatencyMs": contact.latency_ms,
            "consecutiveFailures": contact.breaker.failures,
            "circuitState": contact.circuit_number(),
            "trustLevel": if contact.is_known { "verified" } else { "unverified" },
            "trustPassed": true,
        })
    }
}

impl Node {
    pub fn with_contact<T>(&self, id: &str, change: impl FnOnce(&mut Contact) -> T) -> T {
        change(self.live.mesh.lock().contacts.entry(id.to_owned()).or_default())
    }

    /// Checks the peers that are `wanted`, and gives them by id.
    pub async fn survey(&self, wanted: impl Fn(&Peer) -> bool) -> Result<Vec<Seen>, Problem> {
        let peers = self.hosted.all::<Peer>().await?;
        let checks = Vec::from_iter(peers.into_iter().filter(wanted).map(|peer| self.check(peer)));
        Ok(stream::iter(checks).buffered(CHECKS_AT_ONCE).collect().await)
    }

    /// Those that claim the capability, the best first.
    pub async fn candidates(&self, capability: &str) -> Result<Vec<Seen>, Problem> {
        let mut all = self.survey(|peer| peer.claims(capability)).await?;
        all.sort_by(|one, other| other.contact.score().total_cmp(&one.contact.score()));
        Ok(all)
    }

    async fn check(&self, peer: Peer) -> Seen {
        let contact = self.with_contact(&peer.id, |contact| contact.clone());
        if contact.checked_at.is_some_and(|at| Timestamp::now().duration_since(at).unsigned_abs() < CHECK_LIFE) {
            return Seen { peer, contact };
        }
        let link = self.hosted.peer(&peer.endpoint).await.ok();
        let kind = link.as_ref().and_then(|link| link.connection.as_ref()).map(|connection| connection.kind);
        let began = Instant::now();
        let health = match link {
            None => Health::Unhealthy,
            Some(link) => match tokio::time::timeout(CHECK_LIMIT, link.client.health()).await {
                Ok(Ok(())) => Health::Healthy,
                Err(_) => Health::Unreachable,
                Ok(Err(Problem::Agent(
                    AgentProblem::Refused { .. } | AgentProblem::Unreachable { .. } | AgentProblem::UnknownHost { .. },
                ))) => Health::Unreachable,
                // It is there, and has no such route.
                Ok(Err(_)) if kind == Some(Kind::A2a) => Health::Unknown,
                Ok(Err(_)) => Health::Unhealthy,
            },
        };
        let contact = self.with_contact(&peer.id, |contact| {
            if health == Health::Healthy && matches!(contact.health, Health::Unhealthy | Health::Unreachable) {
                contact.learn(BreakerInput::Revived);
            }
            (contact.health, contact.checked_at, contact.is_known) = (health, Some(Timestamp::now()), kind.is_some());
            if contact.health_score() > 0.0 {
                (contact.seen_at, contact.latency_ms) = (contact.checked_at, began.elapsed().as_millis() as u64);
            }
            contact.clone()
        });
        Seen { peer, contact }
    }
}
