//! The workflow server.

use plenum_protocol::*;
use serde_json::{Value, json};

use crate::{
    calls::{journal, save_workflow},
    harness::{Harness, eventually},
    openai::ask,
};

/// Returns its route.
fn save(gateway: &Harness, name: &str) -> String {
    let graph = json!({
        "nodes": [
            {"id": "s", "type": "StartNode"},
            {"id": "t", "type": "agent", "agent": "a/m", "prompt": "Draft {{ input.what }}"},
            {"id": "u", "type": "UserTaskNode", "question": "Send it?"},
            {"id": "e", "type": "EndNode", "output": "{{ t.text }}"},
        ],
        "edges": [{"from": "s", "to": "t"}, {"from": "t", "to": "u"}, {"from": "u", "to": "e"}],
    });
    let saved =
        gateway.post("/api/workflows", &gateway.system, &json!({"name": name, "version": 1, "graphJson": graph}));
    assert_eq!(saved.status, 201, "{saved:?}");
    format!("/api/workflows/{}", saved.json()["id"].as_str().unwrap())
}

fn route_of(started: &Value) -> String {
    format!("/api/workflows/executions/{}", started["executionId"].as_str().unwrap_or_else(|| panic!("{started}")))
}

fn once(gateway: &Harness, execution: &str, status: &str) -> Value {
    let settled = eventually(|| {
        let execution = gateway.get(execution, &gateway.system).json();
        (execution["status"] == status || execution["status"] == "failed").then_some(execution)
    });
    assert_eq!(settled["status"], status, "{settled}");
    settled
}

#[test]
fn a_workflow_runs_shows_each_node_and_takes_an_answer() {
    let gateway = Harness::start();
    let (_model, key, workflow) = (gateway.echo(), &gateway.system, save(&gateway, "Billing"));
    gateway.command::<()>(WorkflowCommand::AttendRuns);
    let execution = route_of(&gateway.post(&format!("{workflow}/run"), key, &json!({"input": {"what": "it"}})).json());
    let waiting = once(&gateway, &execution, "waiting");
    assert_eq!(["t", "u", "e"].map(|node| waiting["nodes"][node]["status"].clone()), ["done", "waiting", "pending"]);
    assert_eq!(
        (&waiting["questions"][0]["nodeId"], &waiting["questions"][0]["question"]),
        (&json!("u"), &json!("Send it?"))
    );

    let answer = |body| gateway.post(&format!("{execution}/answer"), key, &body).status;
    assert_eq!([json!({}), json!({"answer": "yes"}), json!({"answer": "yes"})].map(answer), [400, 200, 409]);
    assert_eq!(once(&gateway, &execution, "done")["output"], "Draft it");
    assert_eq!(gateway.get(&format!("{workflow}/executions"), key).json()["items"][0]["status"], "done");
}

#[test]
fn executions_come_in_pages_of_the_size_asked_for() {
    let gateway = Harness::start();
    let (_model, key, workflow) = (gateway.echo(), &gateway.system, save(&gateway, "Billing"));
    for _ in 0..3 {
        assert_eq!(gateway.post(&format!("{workflow}/run"), key, &json!({"input": {"what": "it"}})).status, 202);
    }
    let page = |query: &str| gateway.get(&format!("{workflow}/executions?limit=2{query}"), key).json();
    let first = page("");
    let rest = page(&format!("&cursor={}", first["nextCursor"].as_str().unwrap()));
    assert_eq!([&first["count"], &rest["count"], &rest["items"][0]["number"]], [2, 1, 1]);
    assert!(rest.get("nextCursor").is_none());
}

#[test]
fn a_webhook_needs_its_token_and_a_schedule_valid_times() {
    let gateway = Harness::start();
    let (_model, key, workflow) = (gateway.echo(), &gateway.system, save(&gateway, "Billing"));
    let webhooks = format!("{workflow}/triggers/webhook");
    let made = gateway.post(&webhooks, key, &json!({})).json();
    let token = made["token"].as_str().unwrap();
    assert!(!gateway.get(&webhooks, key).text.contains(token));
    let fire =
        |token: &str| gateway.post(&format!("/api/workflows/triggers/webhook/{token}"), "", &json!({"what": "that"}));
    assert_eq!(fire("guess").status, 401);
    let execution = route_of(&fire(token).json());
    assert_eq!(once(&gateway, &execution, "waiting")["nodes"]["t"]["output"]["text"], "Draft that");
    gateway.post(&format!("{execution}/cancel"), key, &json!({}));
    once(&gateway, &execution, "stopped");
    gateway.call("DELETE", &format!("{webhooks}/{}", made["id"].as_str().unwrap()), key, &json!({}));
    assert_eq!(fire(token).status, 401);

    let schedule = |cron| gateway.post(&format!("{workflow}/triggers/cron"), key, &json!({"cron": cron})).status;
    assert_eq!(["often", "0 9 * * 1", "0 9 * * 1"].map(schedule), [400, 201, 201]);
    assert_eq!(gateway.get("/api/workflows/triggers/cron", key).json()["count"], 1);
}

#[test]
fn the_designer_lists_loads_and_saves_with_a_client_id_and_secret() {
    let (gateway, studio) = (Harness::start(), Harness::start());
    let routes = ["One", "Two"].map(|name| save(&gateway, name));
    let first = gateway.get("/api/workflows?limit=1", &gateway.system).json();
    assert_eq!((&first["total"], &first["nextCursor"]), (&json!(2), &json!("one")));
    assert_eq!(gateway.get("/api/workflows?cursor=one", &gateway.system).json()["items"][0]["name"], "Two");

    let url = gateway.server.url();
    let server = WorkflowServer { url: url.clone(), client_id: "system".into() };
    studio.command::<()>(WorkflowCommand::SaveServer { server, secret: Some(Secret::new(&gateway.system)) });
    let listed: Page<RemoteWorkflow> = studio.command(WorkflowCommand::ListRemote { url: url.clone(), after: None });
    let remote_id = listed.items[0].id.clone();
    let loaded: SavedWorkflow =
        studio.command(WorkflowCommand::LoadRemote { url: url.clone(), remote_id: remote_id.clone() });
    let id = loaded.summary.id;
    studio.command::<WorkflowSummary>(WorkflowCommand::Rename { id, name: "Three".into() });
    let saved: RemoteWorkflow =
        studio.command(WorkflowCommand::SaveRemote { url, id, remote_id: Some(remote_id.clone()) });
    assert_eq!((saved.id, saved.name.as_str(), saved.version), (remote_id, "Three", 2));
    let remove = || gateway.call("DELETE", &routes[0], &gateway.system, &json!({})).status;
    assert_eq!([remove(), remove()], [204, 404]);
}

fn only_route(gateway: &Harness) -> String {
    format!(
        "/api/workflows/{}",
        gateway.get("/api/workflows", &gateway.system).json()["items"][0]["id"].as_str().unwrap()
    )
}

#[test]
fn running_or_triggering_needs_a_grant_even_under_another_agents_name() {
    let gateway = Harness::start();
    let server = gateway.echo();
    save_workflow(
        &gateway,
        "a",
        &[json!({"id": "s", "type": "http", "url": server.url(), "allow_errors": true})],
        "done",
    );
    let granted = gateway.key("granted", Role::System, KeyLimits { grants: vec!["a".into()], ..Default::default() });
    let (workflow, body) = (only_route(&gateway), json!({"cron": "0 0 1 1 *", "input": null}));
    let statuses = |key| {
        ["run", "triggers/webhook", "triggers/cron"]
            .map(|route| gateway.post(&format!("{workflow}/{route}"), key, &body).status)
    };
    assert_eq!([&gateway.system, &granted].map(|key| statuses(key)), [[403; 3], [202, 201, 201]]);
    assert_eq!(gateway.post(&format!("{workflow}/run"), &granted, &json!({"text": "not under input"})).status, 400);
}

#[test]
fn a_removed_agents_grant_is_none_for_a_workflow_that_is_named_after_it() {
    let gateway = Harness::start();
    let (server, name) = (gateway.echo(), "(removed) a");
    save_workflow(&gateway, name, &[json!({"id": "s", "type": "http", "url": server.url()})], "done");
    let key = gateway.key("granted", Role::System, KeyLimits { grants: vec![name.into()], ..Default::default() });
    assert_eq!(gateway.post(&format!("{}/run", only_route(&gateway)), &key, &json!({"input": null})).status, 403);
}

#[test]
fn sending_to_a_channel_needs_a_grant() {
    let gateway = Harness::start();
    save_workflow(&gateway, "tell", &[json!({"id": "s", "type": "send", "channel": "bot", "text": "hi"})], "done");
    let granted = gateway.key("granted", Role::System, KeyLimits { grants: vec!["tell".into()], ..Default::default() });
    let route = format!("{}/run", only_route(&gateway));
    assert_eq!([&gateway.system, &granted].map(|key| gateway.post(&route, key, &json!({})).status), [403, 202]);
}

#[test]
fn a_run_is_journaled_and_stops_at_its_keys_spending_limit() {
    let gateway = Harness::start();
    let _server = gateway.echo();
    gateway.command::<()>(WorkflowCommand::AttendRuns);
    // A dollar for each answer.
    let price = Price { model: "a/m".into(), input_dollars: 0.0, output_dollars: 1e6, edited: true };
    gateway.command::<()>(SettingsCommand::SetPrice(price));
    let paid = |id| json!({"id": id, "type": "agent", "agent": "a/m", "prompt": "hi"});
    let (question, pause) =
        (json!({"id": "q", "type": "ask", "question": "More?"}), json!({"id": "d", "type": "delay", "seconds": 600}));
    save_workflow(&gateway, "dear", &[paid("one"), question, paid("two"), pause], "done");
    let key = gateway.key("limited", Role::System, KeyLimits { dollars_per_day: Some(1.5), ..Default::default() });
    let run = format!("{}/run", only_route(&gateway));
    let execution = route_of(&gateway.post(&run, &key, &json!({})).json());
    once(&gateway, &execution, "waiting");
    let first = eventually(|| journal(&gateway).pop());
    assert_eq!(
        (first.key_name.as_str(), first.status, first.figures.dollars()),
        ("limited", Status::Waiting, Some(1.0))
    );

    assert_eq!(gateway.post(&format!("{execution}/answer"), &key, &json!({"answer": "yes"})).status, 200);
    once(&gateway, &execution, "stopped");
    assert_eq!(
        [run, format!("{execution}/resume")].map(|route| gateway.post(&route, &key, &json!({})).status),
        [429; 2]
    );
}

#[test]
fn as_a_model_a_workflow_counts_its_steps_tokens() {
    let gateway = Harness::start();
    let _server = gateway.echo();
    let step = |id| json!({"id": id, "type": "agent", "agent": "a/m", "prompt": "hi"});
    save_workflow(&gateway, "twice", &[step("one"), step("two")], "a much longer output than either answer");
    let [once, twice] =
        ["a/m", "twice"].map(|model| ask(&gateway, &gateway.contribute, model, "hi").json()["usage"].take());
    for count in ["prompt_tokens", "completion_tokens"] {
        assert_eq!(twice[count], 2 * once[count].as_u64().unwrap());
    }
}
