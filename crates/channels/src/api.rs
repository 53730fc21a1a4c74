//! JSON over HTTP to one platform, at the pace that it asks for.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use plenum_agents::WebOrigin;
use plenum_protocol::{AgentProblem, ChannelProblem, Problem, Secret};
use reqwest::{Method, RequestBuilder, StatusCode, header::HeaderMap};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};

/// Longer than Telegram's long poll.
const REPLY_LIMIT: Duration = Duration::from_secs(45);
const MAX_REPLY_MB: u64 = 8;
const MAX_TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A request that would have to wait longer fails instead.
const LONGEST_WAIT: Duration = Duration::from_mins(10);
/// Feishu's and DingTalk's words for too many requests, which may come with any status.
const TOO_FAST: [&str; 7] = ["99991400", "230020", "QpsLimit", "Throttling", "too.fast", "tooFast", "too.many."];
/// No chat has this name. A hold on it is one on all requests, as Discord's global limit asks.
const EVERY_LANE: &str = "*";

pub struct Api {
    pub url: String,
    origin: WebOrigin,
    /// When each chat may be sent to again.
    holds: Mutex<HashMap<String, Instant>>,
}

pub struct Answer {
    pub status: u16,
    pub body: Value,
}

impl Api {
    pub fn new(url: &str, credentials: &[Secret]) -> Result<Self, Problem> {
        // These are never sent. The origin keeps them out of its problems.
        let hidden = credentials.iter().map(|secret| ("x-hidden".to_owned(), secret.clone())).collect();
        Ok(Self { url: url.to_owned(), origin: WebOrigin::new(url, hidden)?, holds: Mutex::default() })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.origin.client().request(method, format!("{}{path}", self.url)).timeout(REPLY_LIMIT)
    }

    /// Waits out rate limits. What is for a `chat` is also tried again after a failure that may pass.
    pub async fn send(&self, chat: Option<&str>, request: RequestBuilder) -> Result<Answer, Problem> {
        let (lane, mut tries) = (chat.unwrap_or_default(), 0);
        loop {
            self.wait_for_turn(lane).await?;
            let outcome = self.exchange(request.try_clone().ok_or(AgentProblem::KeyMalformed)?).await;
            let pause = FIRST_PAUSE * (1 << tries);
            let (wait, is_over) = match &outcome {
                Ok((answer, headers)) if answer.is_too_fast() => {
                    (Some(asked_wait(answer, headers).unwrap_or(pause)), false)
                }
                Ok((answer, headers)) if answer.status < 500 => (spent_bucket(headers), true),
                _ => (chat.map(|_| pause), chat.is_none()),
            };
            if let Some(wait) = wait {
                let is_global = outcome.as_ref().is_ok_and(|(answer, _)| answer.body["global"] == true);
                self.hold(if is_global { EVERY_LANE } else { lane }, wait);
            }
            tries += 1;
            if is_over || tries == MAX_TRIES {
                return outcome.map(|(answer, _)| answer);
            }
        }
    }

    pub fn hold(&self, lane: &str, wait: Duration) {
        let (mut holds, now) = (self.holds.lock(), Instant::now());
        holds.retain(|_, until| *until > now);
        holds.entry(lane.to_owned()).and_modify(|until| *until = (now + wait).max(*until)).or_insert(now + wait);
    }

    fn held_until(&self, lane: &str) -> Option<Instant> {
        let holds = self.holds.lock();
        holds.get(lane).max(holds.get(EVERY_LANE)).copied()
    }

    async fn wait_for_turn(&self, lane: &str) -> Result<(), Problem> {
        let Some(until) = self.held_until(lane) else { return Ok(()) };
        let wait = until.saturating_duration_since(Instant::now());
        if wait > LONGEST_WAIT {
            return Err(self.busy(wait, "too many requests"));
        }
        sleep_until(until).await;
        Ok(())
    }

    async fn exchange(&self, request: RequestBuilder) -> Result<(Answer, HeaderMap), Problem> {
        // Telegram's addresses hold the token.
        let response = request.send().await.map_err(|error| self.origin.problem(&self.url, &error.without_url()))?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = self.origin.read(&self.url, response, MAX_REPLY_MB).await?;
        Ok((Answer { status, body: serde_json::from_slice(&bytes).unwrap_or_default() }, headers))
    }

    /// `detail` is in the platform's own words. Where it gave none, the status speaks.
    pub fn rejection(&self, answer: &Answer, detail: &str) -> Problem {
        let reason = StatusCode::from_u16(answer.status).ok().and_then(|status| status.canonical_reason());
        let detail = reason.filter(|_| detail.trim().is_empty()).unwrap_or(detail);
        let (url, status, message) = (self.url.clone(), answer.status, self.origin.scrub(detail));
        match answer.body.is_object() || status >= 500 {
            true => AgentProblem::ServerError { url, status, message }.into(),
            false => self.unrecognised(),
        }
    }

    pub fn busy(&self, wait: Duration, message: &str) -> Problem {
        AgentProblem::Busy { url: self.url.clone(), seconds: wait.as_secs(), message: message.into() }.into()
    }

    pub fn refusal(&self, detail: &str) -> Problem {
        ChannelProblem::ChannelCredentialsRefused { url: self.url.clone(), detail: self.origin.scrub(detail) }.into()
    }

    /// A field that a good reply has.
    pub fn needed(&self, field: &Value) -> Result<String, Problem> {
        let text = Some(crate::text_of(field)).filter(|text| !text.is_empty());
        text.ok_or_else(|| self.unrecognised())
    }

    pub fn unrecognised(&self) -> Problem {
        AgentProblem::NotRecognised { url: self.url.clone() }.into()
    }
}

impl Answer {
    pub fn is_too_fast(&self) -> bool {
        let code = crate::text_of(&self.body["code"]);
        // DingTalk names those whom it held a message back from, in a reply that is otherwise a success.
        let is_held_back = !crate::items(&self.body["flowControlledStaffIdList"]).is_empty();
        self.status == 429 || is_held_back || TOO_FAST.iter().any(|word| code.contains(word))
    }
}

fn asked_wait(answer: &Answer, headers: &HeaderMap) -> Option<Duration> {
    let in_body = answer.body["retry_after"].as_f64().or(answer.body["parameters"]["retry_after"].as_f64());
    duration(in_body.or(number(headers, "retry-after")).or(number(headers, "x-ogw-ratelimit-reset"))?)
}

/// Discord says beforehand that the next request would be one too many.
fn spent_bucket(headers: &HeaderMap) -> Option<Duration> {
    number(headers, "x-ratelimit-remaining").filter(|left| *left < 1.0)?;
    duration(number(headers, "x-ratelimit-reset-after")?)
}

fn number(headers: &HeaderMap, name: &str) -> Option<f64> {
    headers.get(name)?.to_str().ok()?.trim().parse().ok()
}

fn duration(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok().map(|wait| wait.min(Duration::from_hours(24)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejection_without_words_gives_the_reason_of_its_status() {
        let (api, answer) = (Api::new("http://127.0.0.1:1", &[]).unwrap(), Answer { status: 502, body: Value::Null });
        assert!(api.rejection(&answer, " ").to_string().ends_with("(HTTP 502): Bad Gateway"));
    }

    #[test]
    fn a_hold_is_on_one_chat_unless_it_is_global() {
        let api = Api::new("http://127.0.0.1:1", &[]).unwrap();
        api.hold("a", Duration::from_hours(2));
        assert_eq!(api.held_until("b"), None);
        api.hold(EVERY_LANE, Duration::from_hours(1));
        assert!(api.held_until("b").is_some() && api.held_until("b") < api.held_until("a"));
    }
}
