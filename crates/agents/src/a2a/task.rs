//! Follows a task through an agent's replies, and turns them into one answer. All of it is pure.
//!
//! Artifacts are the text, in the order that they began. What the agent says while it works is reasoning.

use std::{collections::BTreeSet, mem};

use plenum_protocol::{AgentEvent, Channel};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::parts;

pub const MAX_PIECES: usize = 1000;
pub const MAX_TEXT_MB: u64 = 32;
const MAX_ID_BYTES: usize = 1024;
const GAP: &str = "\n\n";

/// What the next turn needs to go on.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub context: Option<String>,
    /// Only while the task awaits input.
    pub task: Option<String>,
    /// Digests of that task's artifacts and files, which earlier turns have shown.
    shown: BTreeSet<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Completed,
    InputRequired,
    AuthRequired,
    Failed,
    Rejected,
    Cancelled,
}

#[derive(Default)]
pub struct Task {
    pub id: Option<String>,
    pub events: Vec<AgentEvent>,
    pub outcome: Option<Outcome>,
    /// What the agent said with its latest status.
    pub words: String,
    /// The agent has closed its stream on purpose.
    pub was_let_go: bool,
    /// The latest reply was a message, which is the whole answer if nothing follows.
    pub ends_in_message: bool,
    /// A status or an artifact has come.
    pub is_under_way: bool,
    /// How many statuses in a row had no state that A2A knows.
    pub unknown_states: usize,
    before: Session,
    context: Option<String>,
    /// Artifacts by their id, and messages. `None` is no artifact.
    pieces: Vec<(Option<String>, String)>,
    shown: String,
    /// Digests of the files that were passed on, since asking after a task repeats them.
    files: BTreeSet<u64>,
    /// All that it said while it worked, which is the answer if nothing else is.
    progress: String,
    last_progress: Value,
}

impl Task {
    pub fn after(before: Session) -> Self {
        Self { context: before.context.clone(), before, ..Self::default() }
    }

    pub fn is_too_large(&self) -> bool {
        self.pieces.len().max(self.files.len()) > MAX_PIECES
            || (self.shown.len() + self.progress.len()) as u64 > MAX_TEXT_MB << 20
    }

    pub fn has_text(&self) -> bool {
        !self.shown.trim().is_empty()
    }

    pub fn session(&self) -> Session {
        let mut session = Session { context: self.context.clone(), ..Session::default() };
        if self.outcome == Some(Outcome::InputRequired) {
            let artifacts = self.pieces.iter().filter_map(|(id, text)| Some(digest(id.as_ref()?, text)));
            let others = self.files.iter().chain(&self.before.shown).copied();
            session.shown = artifacts.chain(others).take(MAX_PIECES).collect();
            session.task.clone_from(&self.id);
        }
        session
    }

    /// Whether `reply` may be the resumed task as it was before this turn, which servers send first.
    pub fn may_be_stale(&self, reply: &Value) -> bool {
        let task = unwrapped(reply);
        self.before.task.as_deref().is_some_and(|id| task["id"] == id && task["taskId"].is_null())
            && outcome_of(&task["status"]) == Some(Outcome::InputRequired)
    }

    /// Returns whether it was anything that A2A knows.
    pub fn read(&mut self, reply: &Value) -> bool {
        let event = unwrapped(reply);
        let id =
            |field: &str| event[field].as_str().filter(|id| (1..=MAX_ID_BYTES).contains(&id.len())).map(str::to_owned);
        let is_message = event["parts"].is_array();
        self.context = id("contextId").or(self.context.take());
        self.id = id("taskId").or_else(|| id("id").filter(|_| !is_message)).or(self.id.take());
        self.was_let_go |= event["final"] == true;
        if is_message {
            let Some(text) = self.render(event) else { return true };
            let goes_on = mem::replace(&mut self.ends_in_message, true);
            let gap = if goes_on { gap_between(&self.shown, &text) } else { "" };
            match self.pieces.last_mut().filter(|_| goes_on) {
                Some((_, known)) => {
                    known.extend([gap, &text]);
                    self.extend(format!("{gap}{text}"));
                }
                None => self.put(None, text, false),
            }
            return true;
        } else if event["artifact"].is_object() {
            let text = self.render(&event["artifact"]).unwrap_or_default();
            // Before 0.2 the artifact itself said so.
            let appends = event["append"] == true || event["artifact"]["append"] == true;
            self.put(Some(artifact_id(&event["artifact"])), text, appends);
        } else if event["status"].is_object() {
            for (index, artifact) in
                event["artifacts"].as_array().into_iter().flatten().take(MAX_PIECES + 1).enumerate()
            {
                let id = Some(artifact_id(artifact)).filter(|id| !id.is_empty()).unwrap_or_else(|| index.to_string());
                let text = self.render(artifact).unwrap_or_default();
                if !self.before.shown.contains(&digest(&id, &text)) {
                    self.put(Some(id), text, false);
                }
            }
            self.read_status(event);
        } else {
            return false;
        }
        (self.ends_in_message, self.is_under_way) = (false, true);
        true
    }

    fn read_status(&mut self, event: &Value) {
        let message = &event["status"]["message"];
        self.words = self.render(message).unwrap_or_default();
        self.outcome = outcome_of(&event["status"]);
        let is_known = self.outcome.is_some() || matches!(&*state_of(&event["status"]), "submitted" | "working");
        self.unknown_states = if is_known { 0 } else { self.unknown_states + 1 };
        // Asking after a task repeats its status, where a stream may well say one word twice.
        let is_repeat =
            *message == self.last_progress && (event["taskId"].is_null() || message["messageId"].is_string());
        let words = self.words.clone();
        match self.outcome {
            Some(Outcome::Completed) if !self.has_text() => {
                let latest = event["history"].as_array().and_then(|history| history.last());
                let latest = latest.and_then(|latest| self.render(latest)).unwrap_or_default();
                let text =
                    [words, mem::take(&mut self.progress), latest].into_iter().find(|text| !text.trim().is_empty());
                self.put(None, text.unwrap_or_default(), false);
            }
            None | Some(Outcome::Completed) if !is_repeat && words.trim() != self.shown.trim() => {
                self.last_progress = message.clone();
                self.note(&words);
            }
            _ => {}
        }
    }

    fn note(&mut self, words: &str) {
        let gap = gap_between(&self.progress, words);
        if !words.is_empty() {
            self.progress.extend([gap, words]);
            self.events.push(AgentEvent::Delta(Channel::Reasoning, format!("{gap}{words}")));
        }
    }

    /// `None` also for the user's own message, which agents repeat.
    fn render(&mut self, holder: &Value) -> Option<String> {
        let mut beside = Vec::new();
        let text = parts::render(Some(holder).filter(|holder| is_agents(holder))?, &mut beside);
        self.events.extend(beside.into_iter().filter(|event| {
            let AgentEvent::Part(file) = event else { return true };
            let digest = digest("", &serde_json::to_string(file).unwrap_or_default());
            !self.before.shown.contains(&digest) && self.files.insert(digest)
        }));
        Some(text).filter(|text| !text.is_empty())
    }

    fn put(&mut self, artifact: Option<String>, text: String, appends: bool) {
        if text.is_empty() {
            return;
        }
        let last = self.pieces.len().saturating_sub(1);
        match self.pieces.iter_mut().enumerate().rfind(|(_, (id, _))| id.is_some() && *id == artifact) {
            Some((index, (_, known))) if appends => {
                known.push_str(&text);
                if index == last {
                    return self.extend(text);
                }
            }
            Some((_, (_, known))) if *known == text => return,
            Some((_, (_, known))) => *known = text,
            None => {
                self.extend(if self.pieces.is_empty() { text.clone() } else { format!("{GAP}{text}") });
                return self.pieces.push((artifact, text));
            }
        }
        let whole = self.pieces.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(GAP);
        match whole.strip_prefix(&self.shown) {
            Some(more) => self.extend(more.to_owned()),
            None => {
                self.events.retain(|event| !matches!(event, AgentEvent::TextReplaced(_)));
                self.events.push(AgentEvent::TextReplaced(whole.clone()));
                self.shown = whole;
            }
        }
    }

    fn extend(&mut self, text: String) {
        self.shown.push_str(&text);
        self.events.push(AgentEvent::Delta(Channel::Text, text));
    }
}

/// Version 1.0 wraps each reply in a field that says what it is.
fn unwrapped(reply: &Value) -> &Value {
    ["task", "statusUpdate", "artifactUpdate", "message"].iter().find_map(|field| reply.get(field)).unwrap_or(reply)
}

fn is_agents(message: &Value) -> bool {
    !matches!(message["role"].as_str(), Some("user" | "ROLE_USER"))
}

fn artifact_id(artifact: &Value) -> String {
    artifact["artifactId"].as_str().or(artifact["name"].as_str()).unwrap_or_default().to_owned()
}

/// Agents send either whole sentences or the pieces of one.
fn gap_between(earlier: &str, later: &str) -> &'static str {
    if earlier.ends_with(['.', '…', '!', '?', '。']) && later.starts_with(char::is_uppercase) { GAP } else { "" }
}

/// As 0.3 spells it. Protocol Buffers' JSON may give the number instead.
fn state_of(status: &Value) -> String {
    const NUMBERED: [&str; 9] =
        ["", "submitted", "working", "completed", "failed", "canceled", "input-required", "rejected", "auth-required"];
    let numbered = status["state"].as_u64().and_then(|number| NUMBERED.get(number as usize).copied());
    let state = status["state"].as_str().or(numbered).unwrap_or_default();
    state.to_lowercase().replace('_', "-").replace("task-state-", "")
}

fn outcome_of(status: &Value) -> Option<Outcome> {
    match &*state_of(status) {
        "completed" => Some(Outcome::Completed),
        "input-required" => Some(Outcome::InputRequired),
        "auth-required" => Some(Outcome::AuthRequired),
        "failed" => Some(Outcome::Failed),
        "rejected" => Some(Outcome::Rejected),
        "canceled" | "cancelled" => Some(Outcome::Cancelled),
        _ => None,
    }
}

fn digest(id: &str, text: &str) -> u64 {
    let digest = ring::digest::digest(&ring::digest::SHA256, [id, text].join("\0").as_bytes());
    digest.as_ref().first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_events_add_up_to_the_artifacts(updates in prop::collection::vec((0..3_u8, "[ab猫 ]{1,3}", any::<bool>()), 0..20)) {
            let (mut task, mut expected, mut heard) = (Task::default(), Vec::<(u8, String)>::new(), String::new());
            for (id, text, append) in updates {
                let artifact = json!({"artifactId": id.to_string(), "parts": [{"text": text}]});
                task.read(&json!({"artifactUpdate": {"taskId": "t", "artifact": artifact, "append": append}}));
                match expected.iter_mut().find(|(known, _)| *known == id) {
                    Some((_, known)) if append => known.push_str(&text),
                    Some((_, known)) => *known = text,
                    None => expected.push((id, text)),
                }
            }
            for event in task.events {
                match event {
                    AgentEvent::Delta(_, more) => heard.push_str(&more),
                    AgentEvent::TextReplaced(whole) => heard = whole,
                    other => panic!("{other:?}"),
                }
            }
            prop_assert_eq!(heard, expected.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(GAP));
        }
    }

    #[test]
    fn fuzzed_replies_and_cards_are_read() {
        let parts = serde_json::json!([{"text": "a"}, {"data": {"a": 1}}, {"file": {"name": "f", "bytes": "QQ==", "mimeType": "image/png"}}]);
        let status = serde_json::json!({"state": "input-required", "message": {"messageId": "m", "parts": parts}});
        let samples = [
            serde_json::json!({"task": {"id": "t", "contextId": "c", "status": status, "artifacts": [{"artifactId": "a", "parts": parts}]}}),
            serde_json::json!({"kind": "artifact-update", "taskId": "t", "append": true, "artifact": {"artifactId": "a", "parts": parts}}),
            serde_json::json!({"name": "n", "url": "http://0.0.0.0:1/rpc", "skills": [{"id": "s", "tags": ["t"]}], "securitySchemes": {"k": {"type": "apiKey"}}}),
        ];
        plenum_testing::fuzz_json(&samples, |value| {
            let mut task = Task::after(Session::default());
            for reply in [&samples[0], value, value] {
                task.read(reply);
            }
            crate::a2a::card::read(value, "http://agent.test/card", None);
        });
    }
}
