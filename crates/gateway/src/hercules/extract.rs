//! What these routes take from a request. Like Hercules, they ignore unknown fields and the type of the content.

use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use plenum_agents::hercules::read;
use plenum_protocol::{Command, FromReply, Page, Problem};
use serde_json::Value;

use crate::{Caller, Gateway, Refusal, access};

pub type Answer = Result<Json<Value>, Refusal>;

/// A caller with the system role.
pub struct Owner(pub Caller);

impl FromRequestParts<Gateway> for Owner {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, gateway: &Gateway) -> Result<Self, Refusal> {
        let caller = Caller::from_request_parts(parts, gateway).await?;
        caller.require_system().map(|()| Self(caller))
    }
}

/// A JSON body, which is null if there is none.
pub struct Sent(pub Value);

impl FromRequest<Gateway> for Sent {
    type Rejection = Refusal;

    async fn from_request(request: Request, gateway: &Gateway) -> Result<Self, Refusal> {
        let bytes = Bytes::from_request(request, gateway).await;
        let bytes = bytes.map_err(|rejection| Refusal::new(rejection.status(), rejection.body_text()))?;
        let (text, is_malformed) = access::decode(&bytes)?;
        if is_malformed {
            return Err(Refusal::bad_request("the body is not UTF-8 text"));
        }
        let value = serde_json::from_str(if text.trim().is_empty() { "null" } else { &text });
        value.map(Self).map_err(|error| Refusal::bad_request(format!("the body is not JSON: {error}")))
    }
}

/// The text of a field that may not be blank.
pub fn needed(body: &Value, name: &str) -> Result<String, Refusal> {
    let text = read::some_text(&body[name]).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| Refusal::bad_request(format!("“{name}” is needed, as text that is not blank")))
}

/// The same, for a name or an id.
pub fn needed_name(body: &Value, name: &str) -> Result<String, Refusal> {
    let text = needed(body, name)?.trim().to_owned();
    let fits = text.chars().count() <= read::NAME_CHARACTERS && !text.contains(char::is_control);
    let message = || format!("“{name}” takes one line of up to {} characters", read::NAME_CHARACTERS);
    if fits { Ok(text) } else { Err(Refusal::bad_request(message())) }
}

impl Gateway {
    /// Every page of a list.
    pub(crate) async fn whole<T, Ask: Into<Command>>(
        &self,
        ask: impl Fn(Option<String>) -> Ask,
    ) -> Result<Vec<T>, Problem>
    where
        Page<T>: FromReply,
    {
        let (mut all, mut after) = (Vec::new(), None);
        loop {
            let page: Page<T> = self.request(ask(after)).await?;
            all.extend(page.items);
            after = page.next;
            if after.is_none() {
                return Ok(all);
            }
        }
    }
}
