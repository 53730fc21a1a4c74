//! Gathers what the router ranks by: agents' own routers, votes, the ledger and circuits.

use std::{collections::HashMap, sync::Arc};

use futures::future;
use plenum_agents::hercules::Routed;
use plenum_protocol::{
    AgentName, Capability, Circuit, Connection, MeshProblem, Node, NodeHealth, NodeKind, Prefer, Price, Problem,
    Ranking, RouteCandidate, RouteReason, Standing, Tally, VoteFilter, Voters,
};

use super::{
    details,
    graph::Graph,
    peers,
    rank::{self, Entrant},
};
use crate::{
    core::{Core, Response, later},
    hercules, leaderboard,
    network::blocking,
    prices::{self, Tariff},
};

const MAX_NEED_CHARACTERS: usize = 500;
/// An agent's router takes one capability's name at a time.
const MAX_QUESTIONS: usize = 4;
/// What a list price is worked out for, until there are calls to go by.
const USUAL_TOKENS: (f64, f64) = (1000.0, 500.0);

/// Each agent's router's candidates, the best first.
type Opinions = HashMap<String, Vec<Routed>>;

pub fn route(core: &mut Core, need: &str, prefer: Prefer) -> Result<Response, Problem> {
    let terms = rank::terms(need);
    if need.trim().is_empty() || need.chars().count() > MAX_NEED_CHARACTERS {
        return Err(MeshProblem::BadNeed { limit: MAX_NEED_CHARACTERS }.into());
    }
    let mut askings = Vec::new();
    for stored in &peers::reporters(core)? {
        let questions = questions(core, &stored.connection, need.trim(), &terms);
        let (name, agent) = (stored.connection.name.clone(), hercules::client(core, stored));
        askings.push(async move { (name, async { agent.await?.routes(&questions).await }.await) });
    }
    let (handle, folder) = (core.handle.clone(), core.store.folder().to_owned());
    later(async move {
        let (mut opinions, mut unasked) = (Opinions::new(), Vec::new());
        for (name, answer) in future::join_all(askings).await {
            match answer {
                Ok(routed) => drop(opinions.insert(name, routed)),
                Err(problem) => unasked.push((name, problem)),
            }
        }
        let board = blocking(move || leaderboard::rate(folder, Voters::People, &VoteFilter::default())).await?;
        let entrants = handle.call(move |core| entrants(core, &opinions, &board.standings)).await?;
        Ok(Ranking { candidates: rank::rank(entrants, &terms, prefer), terms, unasked })
    })
}

/// The names of its peers' capabilities that fit the need, or else the need itself.
fn questions(core: &Core, agent: &Connection, need: &str, terms: &[String]) -> Vec<String> {
    let peers = core.mesh.lists.of(agent).into_iter().flat_map(|list| &list.peers.listed);
    let fit = |capability: &Capability| (rank::matching(terms, &claim(capability)).len(), capability.name.clone());
    let mut fitting: Vec<_> =
        peers.flat_map(|peer| &peer.capabilities).map(fit).filter(|(count, _)| *count > 0).collect();
    fitting.sort_by(|one, other| other.cmp(one));
    fitting.dedup();
    if fitting.is_empty() {
        vec![need.to_owned()]
    } else {
        fitting.into_iter().take(MAX_QUESTIONS).map(|(_, name)| name).collect()
    }
}

fn claim(Capability { name, description, words }: &Capability) -> String {
    format!("{name} {description} {} ", words.join(" "))
}

fn entrants(core: &mut Core, opinions: &Opinions, standings: &[Standing]) -> Result<Vec<Entrant>, Problem> {
    let (graph, usage, prices) = (Graph::new(core)?, details::usage_this_week(core)?, prices::table(&core.store)?);
    let mean_rating = standings.iter().map(|standing| standing.rating).sum::<f64>() / standings.len().max(1) as f64;
    let entrant = |node: &Node| {
        let tally = node.agent.as_ref().and_then(|agent| usage.get(agent));
        let mut entrant = measured(core, &graph, node, tally, &prices);
        hear_routers(&mut entrant, &graph, node, opinions);
        if let Some(Standing { rating, .. }) =
            standings.iter().find(|standing| Some(&standing.agent) == node.agent.as_ref())
        {
            // Its chance to beat an average agent.
            entrant.qualities.push(1.0 / (1.0 + 10_f64.powf((mean_rating - rating) / 400.0)));
            entrant.candidate.reasons.insert(0, RouteReason::RouteRated { rating: rating.round() as u32 });
        }
        entrant
    };
    Ok(graph
        .mesh
        .nodes
        .iter()
        .filter(|node| node.agent.is_some() || node.kind == NodeKind::Peer)
        .map(entrant)
        .collect())
}

fn measured(core: &Core, graph: &Graph, node: &Node, tally: Option<&Tally>, prices: &[Price]) -> Entrant {
    let (connection, profile) = (graph.connection(node), details::profile(graph, node));
    let hints = || graph.reports(node).iter().map(|report| &report.peer);
    let load = connection.map(|own| core.mesh.loads.get(&own.id).map_or(0, |load| Arc::strong_count(load) - 1));
    let load_limit = connection.and_then(|own| own.options.max_requests_at_once);
    let spent = tally.filter(|tally| tally.dollars > 0.0).map(|tally| tally.dollars / tally.answers as f64);
    let listed = || list_price(prices, connection?, node.agent.as_ref()?);
    let remarks = [
        (node.health == NodeHealth::Slow, RouteReason::RouteSlow),
        (load.zip(load_limit).is_some_and(|(load, limit)| load >= limit as usize), RouteReason::RouteBusy),
        (node.kind == NodeKind::Peer, RouteReason::RouteNotConnected),
    ];
    let candidate = RouteCandidate {
        node: node.id.clone(),
        name: node.agent.as_ref().map_or_else(|| node.name.clone(), AgentName::to_string),
        agent: node.agent.clone(),
        score: None,
        matched: 0,
        latency_ms: tally.and_then(Tally::mean_first_token_ms).or_else(|| hints().find_map(|peer| peer.latency_ms)),
        dollars: spent.or_else(listed).or_else(|| hints().find_map(|peer| peer.dollars)),
        load,
        load_limit,
        reasons: remarks.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect(),
    };
    let obstacle = match (node.circuit, node.health) {
        (Circuit::Paused, _) => Some(RouteReason::RoutePaused),
        (Circuit::Open, _) => Some(RouteReason::RouteCircuitOpen),
        (_, NodeHealth::Offline) => Some(RouteReason::RouteOffline),
        _ => None,
    };
    let claimed = profile.capabilities.iter().chain(&profile.skills).chain(hints().flat_map(|peer| &peer.capabilities));
    let claims = format!("{} {} {}", node.name, profile.description, String::from_iter(claimed.map(claim)));
    Entrant { candidate, claims, obstacle, qualities: Vec::new(), is_routed: false, is_general: node.agent.is_some() }
}

fn list_price(prices: &[Price], connection: &Connection, agent: &AgentName) -> Option<f64> {
    match Tariff::of(prices, connection, agent.model()?) {
        Tariff::Unknown => None,
        Tariff::Free => Some(0.0),
        Tariff::PerMillion { input_dollars, output_dollars } => {
            Some((USUAL_TOKENS.0 * input_dollars + USUAL_TOKENS.1 * output_dollars) / 1e6)
        }
    }
}

fn hear_routers(entrant: &mut Entrant, graph: &Graph, node: &Node, opinions: &Opinions) {
    for report in graph.reports(node) {
        let mut routed = opinions.get(&report.at).into_iter().flatten().zip(1..);
        let Some((routed, place)) = routed.find(|(routed, _)| routed.id == report.peer.id) else { continue };
        let agent = report.at.clone();
        entrant.is_routed = true;
        if routed.is_trusted {
            entrant.qualities.extend(routed.score);
            entrant.candidate.reasons.insert(0, RouteReason::RouteRankedBy { agent, place });
        } else if node.kind == NodeKind::Peer {
            // The user's own connection is not for another agent to rule out.
            entrant.obstacle.get_or_insert(RouteReason::RouteDistrusted { agent });
        }
    }
}
