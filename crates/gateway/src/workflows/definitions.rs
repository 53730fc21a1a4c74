//! Saving, listing and removing workflows.

use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use plenum_agents::hercules::read;
use plenum_protocol::{
    Page, SavedWorkflow, WorkflowCommand, WorkflowId, WorkflowReview, WorkflowSource, WorkflowSummary, WorkflowVersion,
    workflow::Workflow,
};
use serde_json::{Value, json};

use super::{Paging, open, paged, sparse, triggers};
use crate::{
    Caller, Gateway, Refusal,
    hercules::{Answer, Owner, Sent, needed_name},
};

pub(super) async fn list(State(gateway): State<Gateway>, caller: Caller, Query(paging): Query<Paging>) -> Answer {
    let mut all: Vec<WorkflowSummary> = gateway.whole(|after| WorkflowCommand::List { after }).await?;
    let listed = &caller.limits.agents;
    all.retain(|summary| listed.is_empty() || listed.contains(&summary.name.as_str().into()));
    let (total, limit, cursor) = (all.len(), paging.limit(), paging.cursor.unwrap_or_default());
    all.retain(|summary| summary.name.to_lowercase() > cursor);
    let next = (all.len() > limit).then(|| all[limit - 1].name.to_lowercase());
    let mut items = Vec::new();
    for summary in all.iter().take(limit) {
        items.push(described(&gateway, &open(&gateway, &summary.id.to_string()).await?).await?);
    }
    Ok(paged(Page { items, next }, Some(total)))
}

pub async fn show(State(gateway): State<Gateway>, _: Owner, Path(id): Path<String>) -> Answer {
    let saved = open(&gateway, &id).await?;
    let mut definition = described(&gateway, &saved).await?;
    definition["graphJson"] = plenum_workflow::to_hercules(&saved.workflow);
    let review: WorkflowReview =
        gateway.request(WorkflowCommand::Check(WorkflowSource::Saved(saved.summary.id))).await?;
    let findings = review.diagnostics.iter().map(|found| {
        sparse(json!({"severity": found.severity, "nodeId": found.node, "message": found.problem.to_string()}))
    });
    definition["findings"] = findings.collect();
    Ok(Json(definition))
}

/// An unfinished graph is kept too. Its findings say what keeps it from running.
pub async fn save(state: State<Gateway>, owner: Owner, Sent(body): Sent) -> Result<(StatusCode, Json<Value>), Refusal> {
    needed_name(&body, "name")?;
    if !body["graphJson"].is_object() && body.get("nodes").is_none() {
        return Err(Refusal::bad_request("“graphJson” is needed, as an object with nodes and edges"));
    }
    let mut workflow = plenum_workflow::from_json(body.clone()).map_err(Refusal::bad_request)?;
    plenum_workflow::place_missing(&mut workflow);
    let (id, based_on) = match read::some_text(&body["id"]) {
        Some(id) => {
            let earlier = open(&state, &id).await?;
            // Hercules's graphs know no triggers, so one that is silent on them does not end them.
            if body["graphJson"].get("triggers").is_none() && workflow.triggers.is_empty() {
                workflow.triggers = earlier.workflow.triggers;
            }
            (earlier.summary.id, Some(earlier.summary.revision))
        }
        None => (WorkflowId::generate(), None),
    };
    write(&state, &owner.0, id, based_on, workflow).await?;
    Ok((StatusCode::CREATED, show(state, owner, Path(id.to_string())).await?))
}

pub async fn write(
    gateway: &Gateway,
    caller: &Caller,
    id: WorkflowId,
    based_on: Option<u64>,
    workflow: Workflow,
) -> Result<(), Refusal> {
    gateway
        .request_for::<WorkflowSummary>(caller, WorkflowCommand::Save { id, based_on, workflow: workflow.into() })
        .await?;
    Ok(())
}

pub async fn remove(State(gateway): State<Gateway>, _: Owner, Path(id): Path<String>) -> Result<StatusCode, Refusal> {
    let id = open(&gateway, &id).await?.summary.id;
    triggers::remove_webhooks(&gateway, id, |_| true).await?;
    gateway.request::<()>(WorkflowCommand::Remove { id }).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn described(gateway: &Gateway, saved: &SavedWorkflow) -> Result<Value, Refusal> {
    let WorkflowSummary { id, name, revision, saved_at, .. } = &saved.summary;
    let versions: Page<WorkflowVersion> = gateway.request(WorkflowCommand::Versions { id: *id, after: None }).await?;
    Ok(sparse(json!({
        "id": id,
        "name": name,
        "version": revision,
        "description": Some(&saved.workflow.description).filter(|text| !text.is_empty()),
        "createdAt": versions.items.last().map_or(*saved_at, |first| first.saved_at),
        "updatedAt": saved_at,
    })))
}
