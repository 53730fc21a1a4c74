//! What holds for a call by any protocol: grants, limits, loops and the journal.

use plenum_protocol::{
    ActivityCommand, AgentSettings, Assignment, Assistant, AssistantCommand, CallsCommand, Connection,
    ConnectionCommand, ConnectionDraft, Council, DecideCommand, InboxCommand, InboxItem, JournaledCall, KeyDraft,
    KeyLimits, Kind, Level, Method, Page, Price, Retention, Role, SavedWorkflow, SettingsCommand, Spending, Status,
    WorkflowCommand, WorkflowId, WorkflowSummary,
};
use plenum_testing::{FakeModels, Reply};
use serde_json::{Value, json};

use crate::{
    harness::{Harness, eventually},
    openai::{ask, said},
};

pub fn journal(gateway: &Harness) -> Vec<JournaledCall> {
    gateway.command::<Page<JournaledCall>>(CallsCommand::List { after: None, limit: 100 }).items
}

/// Its `steps` run in a row.
pub fn save_workflow(gateway: &Harness, name: &str, steps: &[Value], output: &str) -> WorkflowId {
    let (start, end) = (json!({"id": "start", "type": "start"}), json!({"id": "end", "type": "end", "output": output}));
    let nodes = [&[start], steps, &[end]].concat();
    let edges = Value::from_iter(nodes.array_windows().map(|[from, to]| json!({"from": from["id"], "to": to["id"]})));
    let workflow = serde_json::from_value(json!({"name": name, "nodes": nodes, "edges": edges})).unwrap();
    let save = WorkflowCommand::Save { id: WorkflowId::generate(), based_on: None, workflow };
    gateway.command::<WorkflowSummary>(save).id
}

fn save_council(gateway: &Harness, name: &str, second: (&str, AgentSettings), merger: Option<&str>) {
    let seats = vec![("a/m".into(), AgentSettings::default()), (second.0.into(), second.1)];
    let method = Method { vote: true, merger: merger.map(Into::into), ..Method::default() };
    gateway.command::<()>(DecideCommand::SaveCouncil(Council { name: name.into(), seats, method }));
}

pub fn save_assistant(gateway: &Harness, project: &tempfile::TempDir) {
    let (project, level) = (Some(project.path().display().to_string()), Some(Level::Act));
    let assistant = Assistant { name: "helper".into(), model: "a/m".into(), project, level, ..Assistant::default() };
    gateway.command::<()>(AssistantCommand::Save { assistant: Box::new(assistant), replaces: None });
}

fn connect(gateway: &Harness, draft: ConnectionDraft) {
    gateway.command::<Connection>(ConnectionCommand::Save(Box::new(draft)));
}

fn limited(gateway: &Harness, limits: KeyLimits) -> String {
    gateway.key("limited", Role::Contribute, limits)
}

fn listed(gateway: &Harness, key: &str) -> Vec<Value> {
    let models = gateway.get("/v1/models", key).json();
    models["data"].as_array().unwrap().iter().map(|model| model["id"].clone()).collect()
}

#[test]
fn a_key_without_a_grant_reaches_no_tool_by_any_way() {
    let (gateway, project) = (Harness::start(), tempfile::tempdir().unwrap());
    let server = gateway.echo();
    save_assistant(&gateway, &project);
    let program = "no-such-program".into();
    connect(
        &gateway,
        ConnectionDraft { name: "coder".into(), url: program, kind: Some(Kind::Acp), ..Default::default() },
    );
    let assignment = Assignment { project: Some(project.path().display().to_string()), ..Assignment::default() };
    save_council(&gateway, "seated", ("helper", AgentSettings::default()), None);
    save_council(&gateway, "merged", ("a/m", AgentSettings::default()), Some("coder"));
    save_council(&gateway, "assigned", ("a/m", AgentSettings { assignment, ..AgentSettings::default() }), None);
    save_council(&gateway, "plain", ("a/m", AgentSettings::default()), None);
    let asking = |agent| json!({"id": "s", "type": "agent", "agent": agent, "prompt": "hi"});
    for (name, step) in [
        ("runs", json!({"id": "s", "type": "command", "args": ["true"]})),
        ("fetches", json!({"id": "s", "type": "http", "url": server.url()})),
        ("nests", json!({"id": "s", "type": "workflow", "workflow": "runs"})),
        ("compares", json!({"id": "s", "type": "compare", "agents": ["a/m", "runs"], "prompt": "hi"})),
        ("asks", asking("seated")),
        ("chooses", asking("{{ input.text }}")),
        ("harmless", asking("plain")),
    ] {
        save_workflow(&gateway, name, &[step], "done");
    }
    let guarded = "helper coder seated merged assigned runs fetches nests compares asks chooses";
    for (agent, key) in guarded.split(' ').flat_map(|agent| [(agent, &gateway.contribute), (agent, &gateway.system)]) {
        let refused = ask(&gateway, key, agent, "helper");
        assert_eq!((refused.status, &refused.json()["error"]["code"]), (403, &json!("call-needs-grant")), "{agent}");
    }
    for disguised in ["helper/", "helper/m", " helper", "Helper", "coder/", "coder/m", "seated/", "RUNS", "runs "] {
        assert!([403, 404].contains(&ask(&gateway, &gateway.contribute, disguised, "hi").status), "{disguised}");
    }
    assert!(server.requests().is_empty());
    assert_eq!(listed(&gateway, &gateway.contribute), ["a/m", "harmless", "plain"]);
    assert_eq!(said(&ask(&gateway, &gateway.contribute, "plain", "hi")), "hi");
    assert_eq!(said(&ask(&gateway, &gateway.contribute, "harmless", "hi")), "done");
}

fn lists_of(gateway: &Harness, key: &str) -> Value {
    let limits = &gateway.get("/auth/key", key).json()["limits"];
    json!([limits["agents"], limits["grants"]])
}

#[test]
fn a_key_follows_its_connection_and_never_reaches_the_next_of_that_name() {
    let (gateway, server) = (Harness::start(), FakeModels::start(&["m"], |_| Reply::text("hi")));
    let (first, _) = (gateway.add("a", &server), gateway.add("ab", &server));
    let key = limited(&gateway, KeyLimits { agents: vec!["a/m".into(), "abc".into()], ..KeyLimits::default() });
    let statuses = || ["a/m", "b/m"].map(|agent| ask(&gateway, &key, agent, "hi").status);
    assert_eq!(statuses(), [200, 403]);

    let (replaces, url, kind) = (Some(first.id), server.url(), Some(Kind::Openai));
    connect(&gateway, ConnectionDraft { replaces, name: "b".into(), url, kind, ..Default::default() });
    gateway.add("a", &server);
    assert_eq!(statuses(), [403, 200]);

    gateway.command::<()>(ConnectionCommand::Remove { name: "b".into() });
    gateway.add("b", &server);
    assert_eq!(statuses(), [403, 403]);
    assert_eq!(lists_of(&gateway, &key), json!([["(removed) b/m", "abc"], []]));
}

#[test]
fn a_key_loses_each_kind_of_agent_that_is_removed() {
    let (gateway, project) = (Harness::start(), tempfile::tempdir().unwrap());
    let server = gateway.echo();
    gateway.add("b", &server);
    save_assistant(&gateway, &project);
    save_council(&gateway, "jury", ("b/m", AgentSettings::default()), None);
    gateway.command::<()>(SettingsCommand::SavePool { name: "both".into(), members: vec!["a/m".into(), "b/m".into()] });
    let flow = save_workflow(&gateway, "flow", &[], "done");
    let (names, grants) = (["both", "flow", "helper", "jury"], vec!["helper".into()]);
    let key = limited(&gateway, KeyLimits { agents: names.map(Into::into).into(), grants, ..KeyLimits::default() });
    assert_eq!(listed(&gateway, &key), names);

    gateway.command::<()>(SettingsCommand::RemovePool { name: "both".into() });
    gateway.command::<()>(WorkflowCommand::Remove { id: flow });
    gateway.command::<()>(AssistantCommand::Remove { name: "helper".into() });
    gateway.command::<()>(DecideCommand::RemoveCouncil { name: "jury".into() });
    let removed = names.map(|name| format!("(removed) {name}"));
    assert_eq!(lists_of(&gateway, &key), json!([removed, ["(removed) helper"]]));
    for name in names.into_iter().chain(["(removed) flow"]) {
        save_workflow(&gateway, name, &[], "done");
    }
    assert!(listed(&gateway, &key).is_empty());
}

#[test]
fn a_grant_follows_a_workflow_but_never_becomes_one_for_a_program() {
    let gateway = Harness::start();
    let id = save_workflow(&gateway, "flow", &[], "done");
    let key = limited(&gateway, KeyLimits { grants: vec!["flow".into(), "git:push".into()], ..KeyLimits::default() });
    let rename = |name: &str| {
        gateway.command::<WorkflowSummary>(WorkflowCommand::Rename { id, name: name.into() });
        lists_of(&gateway, &key)[1].clone()
    };
    assert_eq!(rename("renamed"), json!(["renamed", "git:push"]));
    let mut workflow = gateway.command::<SavedWorkflow>(WorkflowCommand::Open { id, revision: None }).workflow;
    workflow.name = "edited".into();
    gateway.command::<WorkflowSummary>(WorkflowCommand::Save { id, based_on: None, workflow });
    assert_eq!(lists_of(&gateway, &key)[1], json!(["edited", "git:push"]));
    for name in ["mcp:files", "git:push", "free"] {
        assert_eq!(rename(name), json!(["(removed) edited", "git:push"]), "{name}");
    }
}

#[test]
fn every_spelling_that_reaches_a_workflow_follows_it_but_not_another_agents_name() {
    let gateway = Harness::start();
    let _server = gateway.echo();
    save_council(&gateway, "Flow", ("a/m", AgentSettings::default()), None);
    let id = save_workflow(&gateway, "flow", &[], "done");
    let key = limited(&gateway, KeyLimits { agents: vec!["FLOW".into(), "Flow".into()], ..KeyLimits::default() });
    assert_eq!(said(&ask(&gateway, &key, "FLOW", "hi")), "done");
    gateway.command::<WorkflowSummary>(WorkflowCommand::Rename { id, name: "renamed".into() });
    assert_eq!(lists_of(&gateway, &key)[0], json!(["renamed", "Flow"]));
    save_workflow(&gateway, "flow", &[], "another");
    assert_eq!(ask(&gateway, &key, "FLOW", "hi").status, 403);

    let limits = KeyLimits { grants: vec!["RENAMED ".into()], ..KeyLimits::default() };
    let key = gateway.key("second", Role::Contribute, limits);
    gateway.command::<()>(WorkflowCommand::Remove { id });
    assert_eq!(lists_of(&gateway, &key)[1], json!(["(removed) renamed"]));
}

#[test]
fn no_rename_brings_a_key_to_a_workflow_with_a_slash_in_its_name() {
    let (gateway, server) = (Harness::start(), FakeModels::start(&["m"], |_| Reply::text("hi")));
    let [_, own] = ["ops/backup", "ops"].map(|name| save_workflow(&gateway, name, &[], "done"));
    let key = limited(&gateway, KeyLimits { agents: vec!["ops".into()], ..KeyLimits::default() });
    assert_eq!(["ops", "ops/backup"].map(|agent| ask(&gateway, &key, agent, "hi").status), [200, 403]);
    assert_eq!(listed(&gateway, &key), ["ops"]);

    gateway.command::<WorkflowSummary>(WorkflowCommand::Rename { id: own, name: "h/backup".into() });
    let (replaces, url, kind) = (Some(gateway.add("h", &server).id), server.url(), Some(Kind::Openai));
    connect(&gateway, ConnectionDraft { replaces, name: "ops".into(), url, kind, ..Default::default() });
    assert_eq!(lists_of(&gateway, &key)[0], json!(["(removed) h/backup"]));
}

#[test]
fn a_grant_stays_when_a_workflow_named_as_its_beginning_is_renamed() {
    let gateway = Harness::start();
    let [_, id] = ["x/report", "x"].map(|name| save_workflow(&gateway, name, &[], "done"));
    let key = limited(&gateway, KeyLimits { grants: vec!["x/report".into()], ..KeyLimits::default() });
    gateway.command::<WorkflowSummary>(WorkflowCommand::Rename { id, name: "team".into() });
    assert_eq!(lists_of(&gateway, &key)[1], json!(["x/report"]));
}

#[test]
fn a_granted_assistant_asks_the_owner_for_permission_and_keeps_its_tool_calls_to_itself() {
    let (gateway, project) = (Harness::start(), tempfile::tempdir().unwrap());
    let server = FakeModels::calling(&[("write", json!({"path": "note.txt", "content": "hi"}))]);
    gateway.add("a", &server);
    save_assistant(&gateway, &project);
    let key = limited(&gateway, KeyLimits { grants: vec!["helper".into()], ..KeyLimits::default() });
    let answer = std::thread::scope(|scope| {
        let asking = scope.spawn(|| ask(&gateway, &key, "helper", "Write a note"));
        let open = || gateway.command::<Page<InboxItem>>(InboxCommand::List { after: None, limit: 1 }).items.pop();
        let id = eventually(open).id;
        assert!(!project.path().join("note.txt").exists());
        gateway.command::<plenum_protocol::Answered>(InboxCommand::Answer { id, answer: "allow".into() });
        asking.join().unwrap()
    });
    assert_eq!((said(&answer).trim(), &answer.json()["choices"][0]["finish_reason"]), ("Finished.", &json!("stop")));
    assert!(project.path().join("note.txt").exists());
}

#[test]
fn a_key_asks_only_its_agents_and_a_change_to_one_takes_effect() {
    let gateway = Harness::start();
    let (_a, b) = (gateway.echo(), FakeModels::start(&["m"], |_| Reply::text("b")));
    gateway.add("b", &b);
    let key = limited(&gateway, KeyLimits { agents: vec!["a/m".into()], ..KeyLimits::default() });
    assert_eq!(said(&ask(&gateway, &gateway.contribute, "b/m", "hi")), "b");
    assert_eq!(
        ["a/m", "a", "a/other", "b/m"].map(|model| ask(&gateway, &key, model, "hi").status),
        [200, 200, 403, 403]
    );
    assert_eq!(listed(&gateway, &key), ["a/m"]);
    gateway.command::<()>(ConnectionCommand::Remove { name: "a".into() });
    gateway.add("a", &b);
    assert_eq!(said(&ask(&gateway, &gateway.contribute, "a/m", "hi")), "b");
}

#[test]
fn a_keys_limit_and_the_daily_limit_stop_paid_calls_even_within_a_council() {
    let gateway = Harness::start();
    let server = gateway.echo();
    assert_eq!(ask(&gateway, &gateway.contribute, "a/m", "unpriced").status, 200);
    // A dollar for each word of an answer.
    let price = Price { model: "a/m".into(), input_dollars: 0.0, output_dollars: 1e6, edited: true };
    gateway.command::<()>(SettingsCommand::SetPrice(price));
    save_council(&gateway, "pair", ("a/m", AgentSettings::default()), None);
    let key = limited(&gateway, KeyLimits { dollars_per_day: Some(3.5), ..KeyLimits::default() });
    assert_eq!(["pair", "a/m"].map(|model| ask(&gateway, &key, model, "hi").status), [200, 200]);
    journal(&gateway);
    let cut_short = ask(&gateway, &key, "a/m", "hi");
    assert_eq!((cut_short.status, &cut_short.json()["error"]["code"]), (429, &json!("insufficient_quota")));
    let asked = server.requests().len();
    assert_eq!(["pair", "a/m"].map(|model| ask(&gateway, &key, model, "hi").status), [429, 429]);
    assert_eq!(server.requests().len(), asked);
    assert_eq!(ask(&gateway, &key, "a/free", "hi").status, 200);

    assert_eq!(ask(&gateway, &gateway.contribute, "a/m", "hi").status, 200);
    journal(&gateway);
    let spending: Spending = gateway.command(ActivityCommand::SetLimit { dollars: Some(5.0) });
    assert_eq!(spending.today_dollars, 5.0);
    assert_eq!(["pair", "a/m"].map(|model| ask(&gateway, &gateway.contribute, model, "hi").status), [429, 429]);
}

#[test]
fn a_chain_of_gateways_works_unless_it_leads_back() {
    let (near, far) = (Harness::start(), Harness::start());
    let _server = far.echo();
    for (from, name, to) in [(&near, "far", &far), (&far, "near", &near)] {
        let key = KeyDraft::Pasted(plenum_protocol::Secret::new(&to.contribute));
        let draft = ConnectionDraft { name: name.into(), url: to.url("/v1"), key, ..Default::default() };
        connect(from, ConnectionDraft { kind: Some(Kind::Openai), ..draft });
    }
    assert_eq!(said(&ask(&near, &near.contribute, "far/a/m", "hi")), "hi");
    let step = json!({"id": "s", "type": "agent", "agent": "far/near/round", "prompt": "hi"});
    save_workflow(&near, "round", &[step], "done");
    for model in ["far/near/far/a/m", "round"] {
        let refused = ask(&near, &near.contribute, model, "hi");
        assert!(refused.status == 508 && refused.text.contains("leads back"), "{refused:?}");
    }
}

#[test]
fn every_call_is_journaled_until_it_is_too_old() {
    let gateway = Harness::start();
    let _server = gateway.echo();
    ask(&gateway, &gateway.contribute, "a", &"猫".repeat(1000));
    ask(&gateway, &gateway.system, "nobody", "hi");
    let [refused, done] = journal(&gateway).try_into().unwrap();
    assert_eq!(
        (refused.key_name.as_str(), refused.status, refused.problem.is_some()),
        ("system", Status::Failed, true)
    );
    assert_eq!((done.agent.as_str(), done.status, done.figures.input_tokens()), ("a/m", Status::Done, 7));
    assert_eq!([&done.question, &done.answer], [&"猫".repeat(333); 2]);

    let mut store = plenum_store::Store::open(gateway.home.path()).unwrap();
    store.hold_gateway_call(JournaledCall { at: done.at - jiff::SignedDuration::from_hours(25), ..refused });
    store.save().unwrap();
    for (days, kept) in [(2, 3), (1, 2)] {
        gateway.command::<Retention>(CallsCommand::SetRetention(Retention { days }));
        assert_eq!(journal(&gateway).len(), kept);
    }
}
