//! Plenum's own API: the engine's commands and events, as routes, as server-sent events and over a WebSocket.

mod feed;
mod ledger;
mod log;
mod openapi;
mod operations;
mod rest;
mod socket;
mod staging;
mod streams;

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    routing::{get, post},
};
use plenum_protocol::SOCKET_ROUTE;
use serde_json::{Value, json};

use crate::{Gateway, Refusal};

const BASE: &str = "/plenum/v1";
const UPLOAD: &str = "/files";

pub fn routes() -> Router<Gateway> {
    let others = [
        ("/openapi.json", get(async || Json(openapi::document()))),
        ("/commands", post(rest::command)),
        (UPLOAD, post(rest::upload)),
        ("/files/{blob}", get(rest::download)),
        ("/events", get(streams::events)),
        ("/runs/{id}/events", get(streams::run_events)),
    ];
    let all = operations::ALL.iter().map(|operation| (operation.path, rest::route(operation))).chain(others);
    all.fold(Router::new(), |router, (path, route)| router.route(&format!("{BASE}{path}"), route))
        .route(SOCKET_ROUTE, get(socket::open))
        .layer(Extension(Arc::new(feed::Feeds::default())))
}

/// Its body is kept as it is, though it may be JSON.
pub fn takes_a_file(route: &str) -> bool {
    route.strip_prefix(BASE) == Some(UPLOAD)
}

pub fn shape(refusal: &Refusal) -> Value {
    json!({"error": {"message": refusal.message, "problem": refusal.problem}})
}
