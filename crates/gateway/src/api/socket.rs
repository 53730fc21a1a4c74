//! Commands and events over one WebSocket.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension,
    extract::{
        Query, State, WebSocketUpgrade,
        rejection::QueryRejection,
        ws::{Message, WebSocket, rejection::WebSocketUpgradeRejection},
    },
    response::Response,
};
use futures::{SinkExt, StreamExt};
use plenum_protocol::{CommandFrame, JsonCount, MAX_COMMAND_BYTES, Problem, RequestId};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::{
    feed::{Feed, Feeds, Recipient, Submission},
    rest::{checked_id, read_command},
};
use crate::{Caller, Gateway, Refusal, access};

const PING_INTERVAL: Duration = Duration::from_secs(15);
const PARTING_LIMIT: Duration = Duration::from_secs(1);
const BUFFER_BYTES: usize = 8 << 10;

#[derive(Deserialize)]
pub struct Resumption {
    /// Names the client across its connections, so that its request ids and replies are its own.
    client: Option<String>,
    after: Option<String>,
}

/// A frame that is refused, whose command is skipped rather than read.
#[derive(Deserialize)]
struct Numbered {
    id: RequestId,
}

pub async fn open(
    State(gateway): State<Gateway>,
    Extension(feeds): Extension<Arc<Feeds>>,
    caller: Caller,
    query: Result<Query<Resumption>, QueryRejection>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Refusal> {
    let Query(Resumption { client, after }) = query.map_err(Refusal::bad_request)?;
    let client = checked_id(&client.unwrap_or_else(|| uuid::Uuid::now_v7().to_string()))?;
    let feed = feeds.of(&gateway, &caller);
    let upgrade = upgrade.map_err(Refusal::bad_request)?.read_buffer_size(BUFFER_BYTES);
    let upgrade = upgrade.max_message_size(MAX_COMMAND_BYTES).max_frame_size(MAX_COMMAND_BYTES);
    Ok(upgrade.on_upgrade(move |socket| serve(socket, feed, client, after)))
}

async fn serve(socket: WebSocket, feed: Arc<Feed>, client: Arc<str>, after: Option<String>) {
    let (mut outgoing, mut incoming) = socket.split();
    let (mut reader, greeting) = feed.read(Some(client.clone()), after.as_deref());
    let writing = async {
        let mut message = Message::text(json!(greeting).to_string());
        while outgoing.send(message).await.is_ok() {
            message = match timeout(PING_INTERVAL, reader.next()).await {
                Ok(Ok((_, frame))) => Message::Text(frame),
                // When it comes back, its greeting says that it has missed some.
                Ok(Err(_)) => break,
                Err(_) => Message::Ping(Default::default()),
            };
        }
    };
    let reading = async {
        while let Some(Ok(message)) = incoming.next().await {
            match message {
                Message::Text(text) => take(&feed, &client, text.as_bytes()).await,
                Message::Binary(bytes) => take(&feed, &client, &bytes).await,
                Message::Close(_) => break,
                Message::Ping(_) | Message::Pong(_) => {}
            }
        }
    };
    tokio::select! {
        biased;
        () = feed.ending() => {}
        () = writing => {}
        () = reading => {}
    }
    timeout(PARTING_LIMIT, outgoing.close()).await.ok();
}

async fn take(feed: &Arc<Feed>, client: &Arc<str>, sent: &[u8]) {
    // A client that is over its rate is slowed, since a refusal would break a studio's panels at random.
    while let Err(refusal) = feed.gateway.count_request(&feed.caller) {
        sleep(Duration::from_secs(refusal.retry_after_seconds.unwrap_or(1))).await;
    }
    let recipient = |request| Recipient::Socket { client: client.clone(), request };
    let counted = access::check_values(JsonCount::of(sent)).map_err(|refusal| Problem::bad_request(refusal.message));
    let frame = counted.and_then(|()| serde_json::from_slice(sent).map_err(Problem::bad_request));
    match frame.and_then(|CommandFrame { id, command, file }| Ok((id, read_command(command)?, file))) {
        Ok((id, command, file)) => {
            // A space is in no id that a route takes.
            let submission = Submission { id: Some((format!("{client} {}", id.0).into(), sent)), command, file };
            feed.submit(submission, recipient(id)).await;
        }
        Err(problem) => {
            let id = serde_json::from_slice(sent).map_or(RequestId(0), |Numbered { id }| id);
            feed.refuse(recipient(id), problem);
        }
    }
}
