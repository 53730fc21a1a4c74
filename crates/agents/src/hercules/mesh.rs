//! An agent's own mesh: its peers, its router, its shared memory and its dashboard.
//!
//! Everything is asked of the agent itself. A peer's address is only passed on, to be shown.

use std::{cmp::Reverse, collections::HashSet, time::Duration};

use futures::{StreamExt, stream};
use plenum_protocol::{
    Affected, AgentProblem, Capability, Circuit, Connection, Dashboard, Fact, Kind, NodeHealth, Problem, ReportedPeer,
    address,
};
use serde_json::{Value, json};
use url::Url;

use super::{
    Hercules, Route,
    read::{LINE_CHARACTERS, NAME_CHARACTERS, count, items, line, listed, text, time, word},
};

const MAX_PEERS: usize = 500;
const MAX_FACTS: usize = 2000;
const MAX_LIST: usize = 64;
const TOP_SKILLS: usize = 8;
const FACT_CHARACTERS: usize = 20_000;
/// A higher hint of what one call costs is a mistake.
const MAX_DOLLARS: f64 = 1e6;
const REQUESTS_AT_ONCE: usize = 4;
/// For all peers' capabilities together. The rest are read the next time.
const CAPABILITIES_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub struct Peers {
    pub listed: Vec<ReportedPeer>,
    pub left_out: usize,
    /// The ids of those whose capabilities have been read.
    described: HashSet<String>,
}

/// A peer that the agent's router offers.
#[derive(Clone, Debug)]
pub struct Routed {
    pub id: String,
    /// From 0 to 1.
    pub score: Option<f64>,
    pub is_trusted: bool,
}

impl Hercules {
    /// Capabilities take a request for each peer, so those that are `known` are not asked for again.
    pub async fn peers(&self, known: &Peers) -> Result<Peers, Problem> {
        let Some(reply) = self.call_if_known(Route::get("/api/mesh/agents")).await? else {
            return Ok(Peers::default());
        };
        if !reply.get("agents").unwrap_or(&reply).is_array() {
            return Err(AgentProblem::Unreadable { url: self.base.clone() }.into());
        }
        let circuits = self.call_if_known(Route::get("/api/mesh/circuits")).await?.unwrap_or_default();
        let (records, mut peers, mut ids) = (listed(&reply, "agents"), Peers::default(), HashSet::new());
        let read = records.iter().take(MAX_PEERS).map(|record| peer(record, &circuits, &self.base));
        peers.listed = read.filter(|peer| !peer.id.trim().is_empty() && ids.insert(peer.id.clone())).collect();
        peers.left_out = records.len().saturating_sub(MAX_PEERS);
        let mut unknown = Vec::new();
        for (place, peer) in peers.listed.iter_mut().enumerate() {
            match known.listed.iter().find(|old| old.id == peer.id && known.described.contains(&old.id)) {
                Some(old) => {
                    peer.capabilities.clone_from(&old.capabilities);
                    peers.described.insert(peer.id.clone());
                }
                None => unknown.push((place, Route::get("/api/mesh/capabilities").query("agentId", &peer.id))),
            }
        }
        let asking =
            stream::iter(unknown).map(|(place, route)| async move { (place, self.call_if_known(route).await) });
        let in_time = asking.buffer_unordered(REQUESTS_AT_ONCE).take_until(tokio::time::sleep(CAPABILITIES_LIMIT));
        for (place, reply) in in_time.collect::<Vec<_>>().await {
            let (peer, Ok(reply)) = (&mut peers.listed[place], reply) else { continue };
            peer.capabilities =
                items(&reply.unwrap_or_default()).iter().take(MAX_LIST).filter_map(capability).collect();
            peers.described.insert(peer.id.clone());
        }
        Ok(peers)
    }

    /// The candidates for any of the `capabilities`, the best first.
    pub async fn routes(&self, capabilities: &[String]) -> Result<Vec<Routed>, Problem> {
        let mut all = Vec::new();
        for capability in capabilities {
            let reply =
                self.call_if_known(Route::get("/api/mesh/router/routes").query("capability", capability)).await?;
            all.extend(listed(&reply.unwrap_or_default(), "candidates").iter().take(MAX_PEERS).map(|candidate| {
                Routed {
                    id: name(&candidate["agentId"]),
                    score: candidate["compositeScore"].as_f64().map(|score| score.clamp(0.0, 1.0)),
                    is_trusted: candidate["trustPassed"] != false,
                }
            }));
        }
        all.sort_by(|one, other| other.score.unwrap_or_default().total_cmp(&one.score.unwrap_or_default()));
        let mut ids = HashSet::new();
        all.retain(|routed| ids.insert(routed.id.clone()));
        Ok(all)
    }

    /// Sends a manifest made from what `peer` says of itself, and none of its secrets.
    pub async fn register(&self, peer: &Connection) -> Result<(), Problem> {
        let profile = peer.profile.clone().unwrap_or_default();
        let or_name = |text: &String| if text.is_empty() { peer.name.clone() } else { text.clone() };
        let endpoint = if peer.kind == Kind::Plenum { address::without_version(&peer.url) } else { peer.url.clone() };
        let mut manifest = json!({
            "agentId": or_name(&profile.id),
            "displayName": or_name(&profile.title),
            "description": profile.description,
            "version": profile.version,
            "endpoint": endpoint,
            "transport": "http",
            "capabilities": Vec::from_iter(profile.capabilities.iter().chain(&profile.skills).map(claim)),
        });
        if peer.kind.has_mesh() {
            manifest["health"] = json!(address::join(&endpoint, "/api/health", &[]));
        }
        self.call(Route::post("/api/mesh/agents/register").json(manifest)).await.map(drop)
    }

    pub async fn remove_peer(&self, id: &str) -> Result<(), Problem> {
        self.call(Route::delete("/api/mesh/agents").then(id)).await.map(drop)
    }

    pub async fn touch_peer(&self, id: &str) -> Result<(), Problem> {
        self.call(Route::post("/api/mesh/agents").then(id).then("touch")).await.map(drop)
    }

    pub async fn reset_circuit(&self, id: &str) -> Result<(), Problem> {
        self.call(Route::post("/api/mesh/circuits").then(id).then("reset")).await.map(drop)
    }

    pub async fn clean_up_peers(&self) -> Result<Affected, Problem> {
        Ok(Affected { count: count(&self.call(Route::post("/api/mesh/agents/cleanup")).await?["removedCount"]) })
    }

    /// Newest first.
    pub async fn facts(&self) -> Result<Vec<Fact>, Problem> {
        let reply = self.call(Route::get("/api/mesh/shared-memory")).await?;
        let mut facts: Vec<_> = items(&reply).iter().rev().map(fact).collect();
        facts.sort_by_key(|fact| Reverse(fact.updated_at));
        facts.truncate(MAX_FACTS);
        Ok(facts)
    }

    pub async fn add_fact(&self, category: &str, content: &str, readers: &[String]) -> Result<(), Problem> {
        let fact = json!({"category": category, "content": content, "allowedAgents": readers});
        self.call(Route::post("/api/mesh/shared-memory").json(fact)).await.map(drop)
    }

    pub async fn delete_fact(&self, id: &str) -> Result<(), Problem> {
        self.call(Route::delete("/api/mesh/shared-memory").then(id)).await.map(drop)
    }

    pub async fn sync_facts(&self) -> Result<Affected, Problem> {
        Ok(Affected { count: count(&self.call(Route::post("/api/mesh/shared-memory/sync")).await?["receivedCount"]) })
    }

    pub async fn dashboard(&self) -> Result<Dashboard, Problem> {
        let reply = self.call(Route::get("/api/mesh/dashboard")).await?;
        let figure = |part: &str, field: &str| reply[part][field].as_u64();
        let uses = |skill: &Value| (name(&skill["skillName"]), count(&skill["totalUses"]));
        let mut top_skills: Vec<_> = items(&reply["skillHeatmap"]["skills"]).iter().map(uses).collect();
        top_skills.retain(|(_, uses)| *uses > 0);
        top_skills.sort_by_key(|(_, uses)| Reverse(*uses));
        top_skills.truncate(TOP_SKILLS);
        Ok(Dashboard {
            peers: figure("topology", "agentCount"),
            healthy: figure("health", "healthyCount"),
            degraded: figure("health", "degradedCount"),
            unhealthy: figure("health", "unhealthyCount"),
            requests: figure("traffic", "totalRequests"),
            delegations: figure("traffic", "meshDelegations"),
            circuit_rejections: figure("traffic", "circuitBreakerRejections"),
            denials: figure("policyDenials", "count"),
            skills: figure("skillHeatmap", "totalSkills"),
            evaluations: figure("evalSummary", "totalRuns"),
            evaluations_passed: figure("evalSummary", "passedRuns"),
            top_skills,
        })
    }
}

fn name(value: &Value) -> String {
    line(value, NAME_CHARACTERS)
}

fn names(value: &Value) -> Vec<String> {
    items(value).iter().take(MAX_LIST).map(name).collect()
}

fn peer(record: &Value, circuits: &Value, reporter: &str) -> ReportedPeer {
    ReportedPeer {
        id: name(&record["agentId"]),
        title: name(&record["displayName"]).trim().to_owned(),
        description: line(&record["description"], LINE_CHARACTERS),
        address: peer_address(&text(&record["endpoint"]), reporter),
        health: match word(&record["healthStatus"]).as_str() {
            "healthy" => NodeHealth::Healthy,
            "degraded" => NodeHealth::Slow,
            "unhealthy" | "unreachable" => NodeHealth::Offline,
            _ => NodeHealth::Unknown,
        },
        trust: name(&record["trustLevel"]).to_lowercase(),
        circuit: match word(&circuits[text(&record["agentId"])]).as_str() {
            "1" | "open" => Circuit::Open,
            "2" | "halfopen" => Circuit::HalfOpen,
            _ => Circuit::Closed,
        },
        last_seen: time(&record["lastSeen"]),
        // A hint that was never set is zero.
        latency_ms: record["latencyHintMs"].as_u64().filter(|ms| *ms > 0),
        dollars: record["costHintUsd"].as_f64().filter(|dollars| *dollars > 0.0 && *dollars <= MAX_DOLLARS),
        capabilities: Vec::new(),
    }
}

/// An agent's "localhost" is its own machine, and must not be offered as the user's.
fn peer_address(endpoint: &str, reporter: &str) -> Option<String> {
    let mut url = address::web(endpoint)?;
    if address::is_loopback(&url) || matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        url.set_host(Url::parse(reporter).ok()?.host_str()).ok()?;
    }
    address::base_url(url.as_str(), None).ok()
}

fn capability(record: &Value) -> Option<Capability> {
    Some(Capability {
        name: Some(name(&record["name"])).filter(|name| !name.is_empty())?,
        description: line(&record["description"], LINE_CHARACTERS),
        words: names(&record["phraseReceivers"]),
    })
}

/// As a manifest has it.
pub fn claim(capability: &Capability) -> Value {
    json!({"name": capability.name, "description": capability.description, "phrase_receivers": capability.words})
}

pub fn fact(record: &Value) -> Fact {
    let is_shown = |character: &char| !character.is_control() || matches!(character, '\n' | '\t');
    Fact {
        id: name(&record["id"]),
        category: name(&record["category"]),
        content: text(&record["content"]).chars().filter(is_shown).take(FACT_CHARACTERS).collect(),
        source: name(&record["sourceAgent"]),
        readers: names(&record["allowedAgents"]),
        updated_at: time(&record["updatedAt"]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_web_address_is_offered() {
        let offered = |endpoint| peer_address(endpoint, "http://box.example:8421");
        assert_eq!(offered("http://localhost:8422/").as_deref(), Some("http://box.example:8422"));
        assert_eq!(offered("https://other.example").as_deref(), Some("https://other.example"));
        assert_eq!(
            ["", "file:///notes", "opencode acp", "http://a:b@other.example"].map(offered),
            [None, None, None, None]
        );
    }
}
