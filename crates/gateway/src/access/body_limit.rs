//! Bounds a request's body in size, time and number of JSON values, however a handler reads it.

use std::{
    borrow::Cow,
    io,
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{
    body::{Body, HttpBody},
    extract::{MatchedPath, Request},
    http::StatusCode,
};
use futures::StreamExt;
use plenum_protocol::{JsonCount, MAX_REQUEST_VALUES};
use tokio::time::{Instant, timeout_at};

use crate::{Options, Refusal, api};

/// What arrives earns more time at this rate, so a trickle cannot hold a connection.
const SLOWEST_BYTES_A_SECOND: f64 = 8192.0;

/// Filled once the body has broken a limit.
pub type Breach = Arc<OnceLock<Refusal>>;

pub fn apply(options: &Options, request: Request) -> Result<(Request, Breach), Refusal> {
    let (limit, patience, breach) = (options.max_body_bytes, options.patience, Breach::default());
    if request.body().is_end_stream() {
        return Ok((request, breach));
    } else if request.body().size_hint().lower() > limit as u64 {
        return Err(too_large(limit));
    }
    // No value is smaller than a byte. The type of the content says nothing, since most routes ignore it.
    let is_small = request.body().size_hint().upper().is_some_and(|bytes| bytes <= MAX_REQUEST_VALUES as u64);
    let is_file = request.extensions().get::<MatchedPath>().is_some_and(|route| api::takes_a_file(route.as_str()));
    let (noted, mut count) = (breach.clone(), (!is_small && !is_file).then(JsonCount::default));
    let request = request.map(|body| {
        Body::from_stream(async_stream::stream! {
            let (mut chunks, mut received, mut deadline) = (body.into_data_stream(), 0, Instant::now() + patience);
            let refusal = loop {
                match timeout_at(deadline, chunks.next()).await {
                    Ok(None) => return,
                    Ok(Some(Err(error))) => break Refusal::bad_request(format!("the body broke off: {error}")),
                    Ok(Some(Ok(chunk))) if chunk.len() > limit - received => break too_large(limit),
                    Ok(Some(Ok(chunk))) => {
                        if let Some(Err(refusal)) = count.as_mut().map(|count| check_values(count.add(&chunk))) {
                            break refusal;
                        }
                        received += chunk.len();
                        let earned = Duration::from_secs_f64(chunk.len() as f64 / SLOWEST_BYTES_A_SECOND);
                        deadline = (deadline + earned).min(Instant::now() + patience);
                        yield Ok(chunk);
                    }
                    Err(_) => break Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body arrived too slowly"),
                }
            };
            yield Err(io::Error::other(noted.get_or_init(|| refusal).message.clone()));
        })
    });
    Ok((request, breach))
}

/// For JSON that reaches its parser in another way than as a body in UTF-8.
pub fn check_values(count: usize) -> Result<(), Refusal> {
    if count <= MAX_REQUEST_VALUES {
        return Ok(());
    }
    let message = format!("the request holds more than {MAX_REQUEST_VALUES} JSON values");
    Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message))
}

/// A body as text, which a byte order mark may put in UTF-16, and whether it was malformed.
pub fn decode(body: &[u8]) -> Result<(Cow<'_, str>, bool), Refusal> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(body);
    if encoding != encoding_rs::UTF_8 {
        check_values(JsonCount::of(text.as_bytes()))?;
    }
    Ok((text, is_malformed))
}

fn too_large(limit: usize) -> Refusal {
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is larger than {limit} bytes"))
}
