//! What starts a workflow without a key: a schedule, or a request to a secret address.

use axum::{
    Json,
    body::Bytes,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use plenum_agents::hercules::read;
use plenum_engine::hosted::Record;
use plenum_protocol::{Page, Problem, ScheduledTrigger, WorkflowCommand, WorkflowId, workflow::Trigger};
use ring::{
    digest::{SHA256, digest},
    rand::{SystemRandom, generate},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{definitions, executions, open, paged, sparse};
use crate::{
    Gateway, Refusal, access,
    hercules::{Answer, Owner, Sent, needed},
};

const MAX_WEBHOOK_BYTES: usize = 1 << 20;

type Created = Result<(StatusCode, Json<Value>), Refusal>;

/// It is filed under the hash of its token, which is not kept.
#[derive(Serialize, Deserialize)]
pub struct Webhook {
    id: String,
    hash: String,
    workflow: WorkflowId,
    created_at: Timestamp,
}

impl Record for Webhook {
    const KIND: &str = "webhooks";
    const LIMIT: u32 = 1000;
}

fn hash_of(token: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, token.as_bytes()))
}

pub async fn schedules(State(gateway): State<Gateway>, _: Owner) -> Answer {
    let mut all: Vec<ScheduledTrigger> = gateway.request(WorkflowCommand::Triggers).await?;
    all.retain(|scheduled| scheduled.trigger.channel.is_none());
    let item = |scheduled: &ScheduledTrigger| {
        sparse(json!({
            "workflowId": scheduled.workflow,
            "name": scheduled.name,
            "cron": scheduled.trigger.cron,
            "timeZone": scheduled.trigger.time_zone,
            "input": scheduled.trigger.input,
            "nextAt": scheduled.next_at,
            "lastFiredAt": scheduled.last_fired_at,
        }))
    };
    Ok(paged(Page { items: all.iter().map(item).collect(), next: None }, Some(all.len())))
}

/// It takes the place of one with the same times.
pub async fn schedule(
    State(gateway): State<Gateway>,
    Owner(caller): Owner,
    Path(id): Path<String>,
    Sent(body): Sent,
) -> Created {
    let (cron, time_zone) = (needed(&body, "cron")?, read::text(&body["timeZone"]));
    let trigger = Trigger { cron, time_zone, enabled: true, input: body["input"].clone(), ..Default::default() };
    let times = plenum_workflow::Schedule::new(&trigger).map_err(Refusal::bad_request)?;
    let created = json!({"workflowId": id, "cron": trigger.cron, "nextAt": times.times_after(Timestamp::now()).next()});
    let mut saved = open(&gateway, &id).await?;
    gateway.engine.calls().permit_workflow(&caller, saved.summary.id).await?;
    saved.workflow.triggers.retain(|other| (&other.cron, &other.time_zone) != (&trigger.cron, &trigger.time_zone));
    saved.workflow.triggers.push(trigger);
    definitions::write(&gateway, &caller, saved.summary.id, Some(saved.summary.revision), *saved.workflow).await?;
    Ok((StatusCode::CREATED, Json(created)))
}

pub async fn unschedule(
    State(gateway): State<Gateway>,
    Owner(caller): Owner,
    Path(id): Path<String>,
) -> Result<StatusCode, Refusal> {
    let mut saved = open(&gateway, &id).await?;
    saved.workflow.triggers.retain(|trigger| trigger.channel.is_some());
    definitions::write(&gateway, &caller, saved.summary.id, Some(saved.summary.revision), *saved.workflow).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn webhooks(State(gateway): State<Gateway>, _: Owner, Path(id): Path<String>) -> Answer {
    let (id, all) = (open(&gateway, &id).await?.summary.id, gateway.engine.hosted().all::<Webhook>().await?);
    let own = all.iter().filter(|webhook| webhook.workflow == id);
    let items = own.map(|webhook| json!({"id": webhook.id, "createdAt": webhook.created_at})).collect();
    Ok(paged(Page { items, next: None }, None))
}

pub async fn add_webhook(
    State(gateway): State<Gateway>,
    Owner(caller): Owner,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Created {
    let workflow = open(&gateway, &id).await?.summary.id;
    gateway.engine.calls().permit_workflow(&caller, workflow).await?;
    let no_chance = |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "the system gives no random numbers");
    let token = BASE64_URL_SAFE_NO_PAD.encode(generate::<[u8; 32]>(&SystemRandom::new()).map_err(no_chance)?.expose());
    let (id, hash, created_at) = (uuid::Uuid::now_v7().to_string(), hash_of(&token), Timestamp::now());
    let url = format!("{}/api/workflows/triggers/webhook/{token}", gateway.base_url(&headers));
    let created = json!({"id": id, "token": token, "url": url, "createdAt": created_at});
    gateway.engine.hosted().put(&hash.clone(), Webhook { id, hash, workflow, created_at }).await?;
    Ok((StatusCode::CREATED, Json(created)))
}

pub async fn remove_webhook(
    State(gateway): State<Gateway>,
    _: Owner,
    Path((id, webhook)): Path<(String, String)>,
) -> Result<StatusCode, Refusal> {
    match remove_webhooks(&gateway, super::id_of(&id)?, |id| id == webhook).await? {
        0 => Err(Problem::not_found(webhook).into()),
        _ => Ok(StatusCode::NO_CONTENT),
    }
}

/// Returns how many of the workflow's there were that `is_meant` picks by their id.
pub async fn remove_webhooks(
    gateway: &Gateway,
    of: WorkflowId,
    is_meant: impl Fn(&str) -> bool,
) -> Result<usize, Problem> {
    let hosted = gateway.engine.hosted();
    let mut all = hosted.all::<Webhook>().await?;
    all.retain(|webhook| webhook.workflow == of && is_meant(&webhook.id));
    for webhook in &all {
        hosted.remove::<Webhook>(&webhook.hash).await?;
    }
    Ok(all.len())
}

/// The body is the run's input: as JSON if it is that, and else as text. It is read only once the token is known.
pub async fn fire(State(gateway): State<Gateway>, Path(token): Path<String>, body: axum::body::Body) -> Created {
    let unknown = || Refusal::new(StatusCode::UNAUTHORIZED, "no webhook has that token");
    let webhook: Webhook = gateway.engine.hosted().get(&hash_of(&token)).await?.ok_or_else(unknown)?;
    let too_large = |_| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "a webhook takes a whole body of up to 1 MB");
    let bytes: Bytes = axum::body::to_bytes(body, MAX_WEBHOOK_BYTES).await.map_err(too_large)?;
    let text = access::decode(&bytes)?.0;
    let input = serde_json::from_str(&text).unwrap_or_else(|_| json!(Some(&text).filter(|text| !text.is_empty())));
    let run = match executions::start(&gateway, webhook.workflow, input).await {
        Err(Problem::NotFound { .. }) => return Err(unknown()),
        started => started?.summary,
    };
    Ok((StatusCode::ACCEPTED, Json(json!({"accepted": true, "receivedAt": run.started_at, "executionId": run.run}))))
}
