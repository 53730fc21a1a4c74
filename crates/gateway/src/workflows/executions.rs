//! Starting runs, following them node by node, and answering their questions.

use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use futures::future::BoxFuture;
use plenum_agents::hercules::read;
use plenum_protocol::{
    Answered, Form, InboxCommand, InboxItem, InboxSource, Page, Problem, RunId, WorkflowCommand, WorkflowId,
    WorkflowPart, WorkflowRun, WorkflowRunSummary, WorkflowSource,
    workflow::{RunState, StepReport},
};
use serde_json::{Map, Value, json};

use super::{Paging, id_of, open, paged, sparse};
use crate::{
    Caller, Gateway, Refusal,
    hercules::{Answer, Owner, Sent},
};

pub async fn start(gateway: &Gateway, id: WorkflowId, input: Value) -> Result<WorkflowRun, Problem> {
    let source = WorkflowSource::Saved(id);
    gateway.request(WorkflowCommand::Run { source, input, part: WorkflowPart::Whole, use_pins: false }).await
}

pub async fn run(
    State(gateway): State<Gateway>,
    Owner(caller): Owner,
    Path(id): Path<String>,
    Sent(body): Sent,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let (id, calls) = (open(&gateway, &id).await?.summary.id, gateway.engine.calls().clone());
    if !body.is_null() && body != json!({}) && body.get("input").is_none() {
        return Err(Refusal::bad_request(r#"give the run's input as {"input": …}"#));
    }
    let starting = async move { Ok(start(&gateway, id, body["input"].clone()).await?.summary.run) };
    let run = calls.sponsor(&caller, id, None, Box::pin(starting)).await?;
    Ok((StatusCode::ACCEPTED, Json(execution(&run, &[]))))
}

/// Holds `step` to the key's limits. If it `wakes` the run, what follows is on the key's account.
async fn take_further(
    gateway: &Gateway,
    caller: &Caller,
    run: WorkflowRun,
    wakes: bool,
    step: BoxFuture<'static, Result<RunId, Problem>>,
) -> Result<(), Problem> {
    let calls = gateway.engine.calls();
    match run.summary.workflow {
        Some(id) if wakes => return calls.sponsor(caller, id, Some(run.view), step).await.map(drop),
        Some(id) => drop(calls.permit_workflow(caller, id).await?),
        // A file's run, which no limit can name.
        None if !caller.limits.agents.is_empty() || caller.limits.dollars_per_day.is_some() => {
            return Err(Problem::NotAllowed);
        }
        None => {}
    }
    step.await.map(drop)
}

pub(super) async fn list(
    State(gateway): State<Gateway>,
    _: Owner,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Answer {
    let id = Some(open(&gateway, &id).await?.summary.id);
    let (limit, mut next, mut runs) = (paging.limit(), paging.cursor, Vec::new());
    loop {
        let page: Page<WorkflowRunSummary> = gateway.request(WorkflowCommand::Runs { id, after: next }).await?;
        runs.extend(page.items);
        next = page.next;
        if next.is_none() || runs.len() >= limit {
            break;
        }
    }
    if runs.len() > limit {
        // In the form of the engine's own cursors.
        let last = &runs[limit - 1];
        next = Some(format!("{}:{}", last.started_at.as_nanosecond(), last.run));
    }
    Ok(paged(Page { items: runs.iter().take(limit).map(brief).collect(), next }, None))
}

async fn look(gateway: &Gateway, id: &str) -> Result<(WorkflowRun, Vec<InboxItem>), Refusal> {
    // A run that is seen to wait has put its questions before.
    let run: WorkflowRun = gateway.request(WorkflowCommand::OpenRun { run: id_of(id)? }).await?;
    let questions: Page<InboxItem> = gateway.request(InboxCommand::OfRun { run: run.summary.run }).await?;
    Ok((run, questions.items))
}

pub async fn show(State(gateway): State<Gateway>, _: Owner, Path(id): Path<String>) -> Answer {
    let (run, questions) = look(&gateway, &id).await?;
    Ok(Json(execution(&run, &questions)))
}

/// While only one question waits, it need not be named.
pub async fn answer(state: State<Gateway>, owner: Owner, Path(id): Path<String>, Sent(body): Sent) -> Answer {
    let (run, mut questions) = look(&state, &id).await?;
    let (question, node) = (read::some_text(&body["questionId"]), read::some_text(&body["nodeId"]));
    questions.retain(|item| {
        question.as_ref().is_none_or(|id| *id == item.id.to_string())
            && node.as_deref().is_none_or(|node| node_of(&run, item) == Some(node))
    });
    let item = match &questions[..] {
        [item] => item,
        [] => return Err(Refusal::new(StatusCode::CONFLICT, "no such question waits in this execution")),
        _ => return Err(Refusal::bad_request("several questions wait. Name one with questionId")),
    };
    let (gateway, caller) = (state.0.clone(), owner.0.clone());
    let answer = InboxCommand::Answer { id: item.id, answer: body["answer"].clone() };
    let (answered, wakes) = (run.summary.run, run.view.state == RunState::Waiting);
    let answering = async move { gateway.request_for::<Answered>(&caller, answer).await.map(|_| answered) };
    take_further(&state, &owner.0, run, wakes, Box::pin(answering)).await?;
    show(state, owner, Path(id)).await
}

pub async fn steer(state: State<Gateway>, owner: Owner, Path((id, action)): Path<(String, String)>) -> Answer {
    let run = id_of(&id)?;
    match action.as_str() {
        "pause" => state.request(WorkflowCommand::Pause { run }).await?,
        "cancel" => state.request(WorkflowCommand::Stop { run }).await?,
        "resume" => {
            let (gateway, (earlier, _)) = (state.0.clone(), look(&state, &id).await?);
            let wakes = !matches!(earlier.view.state, RunState::Running | RunState::Waiting | RunState::Done);
            let resuming =
                async move { gateway.request::<WorkflowRun>(WorkflowCommand::Resume { run }).await.map(|_| run) };
            take_further(&state, &owner.0, earlier, wakes, Box::pin(resuming)).await?;
        }
        _ => return Err(Refusal::new(StatusCode::NOT_FOUND, "an execution takes answer, pause, resume and cancel")),
    }
    show(state, owner, Path(id)).await
}

fn brief(summary: &WorkflowRunSummary) -> Value {
    sparse(json!({
        "id": summary.run,
        "executionId": summary.run,
        "workflowId": summary.workflow,
        "number": summary.number,
        "status": summary.state,
        "startedAt": summary.started_at,
        "completedAt": summary.ended_at,
        "scheduledFor": summary.triggered_for,
    }))
}

fn execution(run: &WorkflowRun, questions: &[InboxItem]) -> Value {
    let (mut execution, view) = (brief(&run.summary), &run.view);
    let nodes = run
        .workflow
        .nodes
        .iter()
        .map(|node| (node.id.clone(), view.nodes.get(&node.id).map_or_else(|| json!({"status": "pending"}), step)));
    execution["nodes"] = Map::from_iter(nodes).into();
    execution["questions"] = questions.iter().map(|item| question(run, item)).collect();
    execution["output"] = json!(view.output);
    execution["error"] = json!(view.failure.as_ref().map(|failure| failure.problem.to_string()));
    execution["failedNodeId"] = json!(view.failure.as_ref().map(|failure| &failure.node));
    execution["costUsd"] = json!(view.dollars);
    sparse(execution)
}

fn step(report: &StepReport) -> Value {
    sparse(json!({
        "status": report.state,
        "attempt": report.attempt,
        "startedAt": report.started_at,
        "completedAt": report.ended_at,
        "output": report.output,
        "error": report.problem.as_ref().map(ToString::to_string),
    }))
}

fn node_of<'a>(run: &'a WorkflowRun, item: &InboxItem) -> Option<&'a str> {
    let InboxSource::Workflow { step, .. } = item.source else { return None };
    run.view.nodes.values().chain(&run.view.timeline).find(|report| report.step == step).map(|report| &*report.node)
}

fn question(run: &WorkflowRun, item: &InboxItem) -> Value {
    let (choices, fields) = match &item.question.form {
        Form::Text => (None, None),
        Form::Choices(choices) => (Some(Vec::from_iter(choices.iter().map(|choice| &choice.id))), None),
        Form::Fields(fields) => (None, Some(fields)),
    };
    sparse(json!({
        "id": item.id,
        "nodeId": node_of(run, item),
        "question": item.question.text,
        "detail": Some(&item.question.detail).filter(|detail| !detail.is_empty()),
        "choices": choices,
        "fields": fields,
        "askedAt": item.asked_at,
    }))
}
