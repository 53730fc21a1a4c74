//! An intent goes to a capability of this agent's, or else to the best peer that claims it, or else to the usual agent.

use std::time::{Duration, Instant};

use axum::{Json, http::HeaderMap};
use futures::{FutureExt, StreamExt, channel::oneshot, stream};
use jiff::Timestamp;
use plenum_agents::hercules::{Hercules, Route, intent_request, read};
use plenum_engine::{Ask, hosted::BreakerInput};
use plenum_protocol::{
    AgentEvent, AgentName, AgentProblem, CallProblem, Channel, Kind, Problem, Speaker, Status, WorkflowProblem,
};
use serde_json::{Value, json};

use super::peers::{Seen, answers_to};
use crate::{
    Caller, Refusal,
    hercules::{
        Answer, Node, Sent,
        chat::{Question, mode, said, via},
        config::Config,
        needed, needed_name,
        skills::{Held, called_by},
    },
};

/// Each hop may try as many, so more would multiply quickly.
const PEERS_TRIED: usize = 3;
const PROTOCOL: &str = "hercules";

struct Intent<'a> {
    node: &'a Node,
    caller: &'a Caller,
    headers: &'a HeaderMap,
    config: &'a Config,
    sender: String,
    id: String,
    name: String,
    payload: String,
    trace: Option<String>,
    limit: Duration,
}

/// While it lives, the same intent is refused. That ends a loop through an agent that does not pass the chain on.
struct Delegating<'a>(&'a Intent<'a>);

impl Drop for Delegating<'_> {
    fn drop(&mut self) {
        self.0.node.live.mesh.lock().delegated.remove(&self.0.key());
    }
}

fn unanswered(status: &str, error: impl ToString) -> Value {
    json!({"status": status, "error": error.to_string()})
}

pub async fn serve(node: Node, caller: Caller, headers: HeaderMap, Sent(body): Sent) -> Answer {
    let (config, began) = (node.config().await?, Instant::now());
    let patience = [
        Some(Duration::from_secs(config.mesh.intent_timeout_seconds.into())),
        body["timeoutMs"].as_u64().map(Duration::from_millis),
        read::time(&body["deadline"]).map(|end| end.duration_since(Timestamp::now()).try_into().unwrap_or_default()),
    ];
    let intent = Intent {
        node: &node,
        caller: &caller,
        headers: &headers,
        config: &config,
        sender: needed_name(&body, "sender").unwrap_or_else(|_| caller.name.clone()),
        id: needed_name(&body, "requestId").or_else(|_| needed_name(&body, "request_id"))?,
        name: needed_name(&body, "intent")?,
        payload: match &body["payload"] {
            structured @ (Value::Object(_) | Value::Array(_)) => structured.to_string(),
            _ => needed(&body, "payload").or_else(|_| needed(&body, "intent"))?,
        },
        trace: needed_name(&body, "trace_id").or_else(|_| needed_name(&body, "traceId")).ok(),
        limit: patience.into_iter().flatten().min().unwrap_or_default(),
    };
    let outcome = match tokio::time::timeout(intent.limit, intent.route()).await {
        Err(_) => unanswered("timeout", "the intent was not answered in time, and was cancelled"),
        Ok(Ok(outcome)) => outcome,
        Ok(Err(refusal)) if refusal.status.is_client_error() && refusal.status != 404 && refusal.status != 400 => {
            node.note_denial(&caller, &intent.name, &refusal.message);
            return Err(refusal);
        }
        Ok(Err(refusal)) => unanswered("error", refusal.message),
    };
    if outcome["status"] == "rejected" {
        node.note_denial(&caller, &intent.name, &read::text(&outcome["error"]));
    }
    let traffic = &mut node.live.mesh.lock().traffic;
    traffic.requests += 1;
    traffic.milliseconds += began.elapsed().as_millis() as u64;
    let way = [config.agent_id.clone()].into_iter().chain(read::texts(&outcome["path"]));
    Ok(Json(json!({
        "requestId": intent.id,
        "status": outcome["status"],
        "isSuccess": outcome["status"] == "ok",
        "agent": read::some_text(&outcome["agent"]).unwrap_or_else(|| config.agent_id.clone()),
        "path": Vec::from_iter(way),
        "mode": outcome["mode"],
        "skill": outcome["skill"],
        "result": outcome["result"],
        "confidence": outcome["confidence"],
        "error": outcome["error"],
        "traceId": intent.trace,
        "timestamp": Timestamp::now(),
    })))
}

impl Intent<'_> {
    fn key(&self) -> (String, String) {
        (self.sender.clone(), self.id.clone())
    }

    async fn route(&self) -> Result<Value, Refusal> {
        if let Err(round) = self.node.gateway.engine.calls().onward(via(self.headers)) {
            return Ok(unanswered("rejected", round));
        }
        let skills = self.node.skills_in_use().await?;
        let offer = self.config.capabilities.iter().find(|offer| answers_to(&offer.capability(), &self.name));
        let skill = skills.iter().find(|held| answers_to(&held.capability(), &self.name));
        if offer.is_some() || skill.is_some() {
            return self.answer(offer.and_then(|offer| offer.agent.clone()), skill).await;
        }
        match self.node.candidates(&self.name).await? {
            nobody if nobody.is_empty() => self.answer(None, called_by(&skills, &self.payload)).await,
            candidates => self.delegate(candidates).await,
        }
    }

    async fn answer(&self, agent: Option<AgentName>, skill: Option<&Held>) -> Result<Value, Refusal> {
        let agent = agent.map_or_else(|| self.config.answerer(), Ok)?;
        let question =
            Question { caller: self.caller, headers: self.headers, agent, skill, text: self.payload.clone() };
        let result = self.node.answer(question, &mut Default::default()).await?;
        Ok(json!({"status": "ok", "mode": mode(skill), "skill": skill.map(|held| &held.theirs.name), "result": result}))
    }

    /// If all who claim it fail, that is said. An agent that does not claim it would only make an answer up.
    async fn delegate(&self, candidates: Vec<Seen>) -> Result<Value, Refusal> {
        let (hops, limit) = (via(self.headers).map_or(0, |via| via.split(',').count()), self.config.mesh.max_hops);
        if hops >= limit {
            return Ok(unanswered("rejected", format!("the intent has reached the hop limit of {limit}")));
        }
        if !self.node.live.mesh.lock().delegated.insert(self.key()) {
            return Ok(unanswered("rejected", "an intent with this id is already being delegated from here"));
        }
        let _delegating = Delegating(self);
        self.node.live.mesh.lock().traffic.routed += 1;
        let (mut reasons, mut tries, mut rejections) = (Vec::new(), 0, 0);
        for Seen { peer, contact } in &candidates {
            let learn = |input| self.node.with_contact(&peer.id, |contact| contact.learn(input));
            let reason = if let Err(open) = contact.breaker.admit(&peer.id, Timestamp::now()) {
                self.node.live.mesh.lock().traffic.circuit_rejections += 1;
                open.to_string()
            } else if contact.health_score() == 0.0 {
                learn(BreakerInput::Failed("it fails its health check".into()));
                "it fails its health check".into()
            } else if tries == PEERS_TRIED {
                break;
            } else {
                tries += 1;
                match self.send(&peer.id, &peer.endpoint).await {
                    Ok(reply) => {
                        learn(BreakerInput::Closed);
                        if reply["status"] != "rejected" {
                            return Ok(reply);
                        }
                        rejections += 1;
                        read::text(&reply["error"])
                    }
                    Err(problem @ Problem::Call(_)) => return Err(problem.into()),
                    Err(problem) => {
                        learn(BreakerInput::Failed(problem.to_string()));
                        if may_have_acted(&problem) {
                            return Ok(unanswered("error", format!("{}: {problem}", peer.id)));
                        }
                        problem.to_string()
                    }
                }
            };
            reasons.push(format!("{}: {reason}", peer.id));
        }
        Ok(unanswered(if rejections == reasons.len() { "rejected" } else { "error" }, reasons.join("; ")))
    }

    /// The key's limits apply to the peer under the name of its connection, or else under its id.
    async fn send(&self, id: &str, endpoint: &str) -> Result<Value, Problem> {
        let (link, calls) = (self.node.hosted.peer(endpoint).await?, self.node.gateway.engine.calls());
        let agent = AgentName::from(link.connection.as_ref().map_or(id, |connection| &connection.name));
        if !self.caller.limits.allows(&agent) {
            return Err(CallProblem::CallOffLimits { agent }.into());
        }
        self.node.live.mesh.lock().traffic.delegations += 1;
        let mut ask = Ask::new(PROTOCOL, agent, vec![said(Speaker::Person, &self.payload)]);
        ask.via = via(self.headers).map(str::to_owned);
        let mut reply = if link.connection.is_some_and(|connection| connection.kind == Kind::A2a) {
            let message = self.node.gateway.ask(self.caller, ask).await?.whole().await;
            match message.answer().filter(|answer| !matches!(answer.status, Status::Done | Status::Waiting)) {
                Some(failed) => return Err(failed.problem.clone().unwrap_or(Problem::Ended)),
                None => json!({"status": "ok", "mode": "direct", "result": message.text()}),
            }
        } else {
            let (sender, reply) = oneshot::channel();
            calls.relay(self.caller, ask, self.exchange(link.client, sender))?.count().await;
            reply.await.unwrap_or(Err(Problem::Ended))?
        };
        for (field, default) in [("agent", json!(id)), ("path", json!([id]))] {
            reply[field].is_null().then(|| reply[field] = default);
        }
        Ok(reply)
    }

    /// The peer's reply goes to `sender`, and the events are for the journal. The caller's `auth` is not passed on.
    fn exchange(
        &self,
        peer: Hercules,
        sender: oneshot::Sender<Result<Value, Problem>>,
    ) -> stream::BoxStream<'static, AgentEvent> {
        let mut request = intent_request(&self.id, &self.sender, &self.name, &self.payload);
        request["trace_id"] = json!(self.trace);
        let route = Route::post("/api/mesh/intent").json(request).within(self.limit + Duration::from_secs(1));
        let exchange = async move {
            let reply = peer.intent(route).await;
            let events = match &reply {
                Ok(reply) if reply["status"] == "ok" => {
                    vec![AgentEvent::Delta(Channel::Text, read::text(&reply["result"])), AgentEvent::End(Ok(()))]
                }
                Ok(reply) => {
                    let (status, detail) = (read::text(&reply["status"]), read::text(&reply["error"]));
                    vec![AgentEvent::GaveUp(WorkflowProblem::IntentFailed { status, detail }.into())]
                }
                Err(problem) => vec![AgentEvent::GaveUp(problem.clone())],
            };
            sender.send(reply).ok();
            stream::iter(events)
        };
        exchange.flatten_stream().boxed()
    }
}

/// Then no other peer is asked, or the work might be done twice.
fn may_have_acted(problem: &Problem) -> bool {
    use AgentProblem::{Busy, Forbidden, HostRefused, KeyNeeded, KeyRefused, Refused, UnknownHost};
    match problem {
        Problem::Agent(problem) => !matches!(
            problem,
            Refused { .. }
                | UnknownHost { .. }
                | KeyNeeded { .. }
                | KeyRefused { .. }
                | Forbidden { .. }
                | HostRefused { .. }
                | Busy { .. }
        ),
        _ => false,
    }
}
