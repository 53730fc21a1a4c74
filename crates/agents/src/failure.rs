//! Reads what a server's error means, and whether asking again can help.

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822};
use plenum_protocol::AgentProblem;
use reqwest::{StatusCode, Url};
use serde_json::Value;

/// Where servers put the words of an error, most telling first.
const MESSAGE_PLACES: &[&str] = &[
    "/error/message",
    "/0/error/message",
    "/response/error/message",
    "/choices/0/error/message",
    "/error",
    "/message",
    "/detail",
    "/promptFeedback/blockReason",
    "/candidates/0/finishReason",
    "",
];
/// Gemini and xAI refuse a key with 400, as does LiteLLM when it has no database to look the key up in.
const WRONG_KEY_WORDS: &[&str] =
    &["api key not valid", "api key expired", "incorrect api key", "invalid api key", "no connected db"];

/// A problem, with what the server said for those who can act on it.
pub struct Failure {
    pub problem: AgentProblem,
    pub status: Option<u16>,
    /// `Null` unless it was JSON. It may echo a secret, so it is never shown.
    pub body: Box<Value>,
    pub retry_after: Option<Duration>,
}

impl From<AgentProblem> for Failure {
    fn from(problem: AgentProblem) -> Self {
        Self { problem, status: None, body: Box::default(), retry_after: None }
    }
}

impl From<Failure> for AgentProblem {
    fn from(failure: Failure) -> Self {
        failure.problem
    }
}

impl Failure {
    pub fn rejection(url: &str, status: u16, body: Value, message: String, has_key: bool) -> Self {
        let url = url.to_owned();
        let names_wrong_key = status == 400 && mentions(&message.to_lowercase(), WRONG_KEY_WORDS);
        let problem = match status {
            _ if status == 401 || names_wrong_key => key_problem(url, has_key),
            403 if message == AgentProblem::HOST_REFUSAL => {
                let host = Url::parse(&url).ok().and_then(|url| url.host_str().map(str::to_owned));
                AgentProblem::HostRefused { host: host.unwrap_or(url) }
            }
            403 => AgentProblem::Forbidden { url, message },
            _ => AgentProblem::ServerError { url, status, message },
        };
        Self { problem, status: Some(status), body: Box::new(body), retry_after: None }
    }

    /// The server's words, where the problem holds them.
    pub fn message(&self) -> &str {
        match &self.problem {
            AgentProblem::ServerError { message, .. } => message,
            _ => "",
        }
    }

    pub fn is_about_key(&self) -> bool {
        use AgentProblem::{Forbidden, HostRefused, KeyNeeded, KeyRefused};
        matches!(self.problem, KeyNeeded { .. } | KeyRefused { .. } | Forbidden { .. } | HostRefused { .. })
    }

    /// Whether the host replied, so that another route on it is worth a try.
    pub fn got_reply(&self) -> bool {
        use AgentProblem::{NotRecognised, Redirected};
        self.status.is_some() || matches!(self.problem, NotRecognised { .. } | Redirected { .. })
    }

    /// llama.cpp answers so until its model is ready.
    pub fn is_loading(&self) -> bool {
        self.status == Some(503) && self.message().to_lowercase().contains("loading model")
    }

    /// On loopback a closed port or an internal error will be the same a second later.
    pub fn may_pass(&self, is_loopback: bool) -> bool {
        match (&self.problem, self.status) {
            (_, Some(429)) => self.body["error"]["code"] != "insufficient_quota",
            (_, Some(408 | 502..=504 | 529)) | (AgentProblem::Unreachable { .. }, _) => true,
            (_, Some(500)) | (AgentProblem::Refused { .. }, _) => !is_loopback || self.retry_after.is_some(),
            _ => false,
        }
    }
}

pub fn key_problem(url: String, has_key: bool) -> AgentProblem {
    if has_key { AgentProblem::KeyRefused { url } } else { AgentProblem::KeyNeeded { url } }
}

/// Servers write "no error" and "no text" as any empty value.
pub fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_u64() != Some(0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

pub fn mentions(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// The words of an error whose `text` parsed as `body`.
pub fn message(status: u16, body: &Value, text: &str) -> String {
    let stated = MESSAGE_PLACES.iter().find_map(|place| body.pointer(place)?.as_str().filter(|text| !text.is_empty()));
    match stated {
        Some(message) => message.to_owned(),
        // Written anew, so that no escape hides a secret from scrubbing.
        None if !body.is_null() => body.to_string(),
        None if text.trim().is_empty() || text.trim_start().starts_with('<') => {
            StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or("?").to_owned()
        }
        None => text.to_owned(),
    }
}

/// Reads seconds or a date.
pub fn parse_retry_after(text: &str) -> Option<Duration> {
    let seconds = match text.trim().parse::<f64>() {
        Ok(seconds) => seconds,
        Err(_) => rfc2822::parse(text).ok()?.timestamp().duration_since(Timestamp::now()).as_secs_f64(),
    };
    Some(Duration::from_secs(seconds.ceil() as u64))
}
