//! The permissions that assistants wait for, as Hercules's approvals.

use axum::{
    Json,
    extract::{Path, State},
};
use plenum_protocol::{Answered, Form, InboxCommand, InboxItem, InboxSource, Page, Problem};
use serde_json::json;

use super::{Answer, Owner, counted};
use crate::{Caller, Gateway};

/// Those that came from other agents are not passed on, or two gateways would mirror each other for ever.
fn is_approval(item: &InboxItem) -> bool {
    matches!((&item.source, &item.question.form), (InboxSource::Permission { .. }, Form::Choices(_)))
}

/// They tell of others' conversations, so a contribute key sees none.
pub async fn pending(State(gateway): State<Gateway>, caller: Caller) -> Answer {
    let page = |after| InboxCommand::List { after, limit: 1000 };
    let mut items: Vec<InboxItem> = if caller.is_system() { gateway.whole(page).await? } else { Vec::new() };
    items.retain(is_approval);
    let approval = |InboxItem { id, asker, question, asked_at, .. }: &InboxItem| {
        let asked = json!({"detail": question.detail, "needs": question.needs, "changes": question.changes});
        json!({
            "requestId": id, "toolName": asker, "reason": question.text, "argumentsJson": asked.to_string(),
            "requestedAt": asked_at, "status": "Pending",
        })
    };
    Ok(Json(counted("approvals", items.iter().map(approval).collect())))
}

pub async fn decide(
    State(gateway): State<Gateway>,
    Owner(caller): Owner,
    Path((id, action)): Path<(String, String)>,
) -> Answer {
    let status = match action.as_str() {
        "approve" => "Approved",
        "deny" => "Denied",
        _ => return Err(Problem::not_found(action).into()),
    };
    let id = id.parse().map_err(|_| Problem::not_found(&id))?;
    if !gateway.request::<Page<InboxItem>>(InboxCommand::Find { id }).await?.items.iter().any(is_approval) {
        return Err(Problem::not_found(id).into());
    }
    gateway.request_for::<Answered>(&caller, InboxCommand::Answer { id, answer: action.into() }).await?;
    Ok(Json(json!({"message": status, "id": id, "status": status})))
}
