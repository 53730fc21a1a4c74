//! Exchanges a key for a short-lived token, and a refresh token for the next pair.

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use plenum_protocol::{GatewayKey, KeyCommand, KeyWithSecret, Secret};
use serde::Deserialize;
use serde_json::json;

use super::{caller::presented, keys::is_token, signing::TOKEN_SECONDS};
use crate::{Caller, Gateway, Refusal};

/// This body is read before any key is seen, so anybody could fill the memory with larger ones.
const MAX_REFRESH_BYTES: usize = 4 << 10;

pub fn routes() -> Router<Gateway> {
    let own_key = async |caller: Caller| Json(GatewayKey::clone(&caller));
    Router::new()
        .route("/auth/key", get(own_key))
        .route("/auth/token", post(exchange))
        .route("/auth/refresh", post(refresh).layer(DefaultBodyLimit::max(MAX_REFRESH_BYTES)))
}

async fn exchange(State(gateway): State<Gateway>, caller: Caller, headers: HeaderMap) -> Result<Response, Refusal> {
    require_key(&headers)?;
    issue(&gateway, KeyCommand::OpenSession { key: caller.id }).await
}

/// Or else a token could be made to last for ever.
pub fn require_key(headers: &HeaderMap) -> Result<(), Refusal> {
    if presented(headers).is_some_and(is_token) {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "only a key can be exchanged. Renew a token at /auth/refresh"));
    }
    Ok(())
}

pub fn access_token(gateway: &Gateway, key: &GatewayKey) -> Result<String, Refusal> {
    let token = gateway.keys.signing.sign(key, jsonwebtoken::get_current_timestamp());
    token.ok_or_else(|| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "no token could be signed"))
}

#[derive(Deserialize)]
struct Refresh {
    refresh_token: Secret,
}

async fn refresh(State(gateway): State<Gateway>, Json(body): Json<Refresh>) -> Result<Response, Refusal> {
    issue(&gateway, KeyCommand::RenewSession { token: body.refresh_token }).await
}

async fn issue(gateway: &Gateway, command: KeyCommand) -> Result<Response, Refusal> {
    let KeyWithSecret { key, secret } = gateway.request(command).await?;
    let token = access_token(gateway, &key)?;
    let body =
        json!({"access_token": token, "token_type": "Bearer", "expires_in": TOKEN_SECONDS, "refresh_token": secret});
    Ok(([(header::CACHE_CONTROL, "no-store")], Json(body)).into_response())
}
