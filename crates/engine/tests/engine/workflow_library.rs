//! Saved workflows, their secrets, their triggers and their servers.

use std::fs;

use plenum_protocol::{
    WorkflowCommand as Do,
    workflow::{Severity, Workflow},
    *,
};
use plenum_testing::FakeWorkflowServer;
use serde_json::{Value, json};

use crate::client::{Client, draft, holders, server};

/// `steps` stand in a row between a start and an end.
fn flow(name: &str, steps: &[Value]) -> Workflow {
    let ends = [json!({"id": "start", "type": "start"}), json!({"id": "end", "type": "end", "output": "done"})];
    let nodes = [&ends[..1], steps, &ends[1..]].concat();
    let edges: Vec<_> = nodes.array_windows().map(|[from, to]| json!({"from": from["id"], "to": to["id"]})).collect();
    serde_json::from_value(json!({"name": name, "nodes": nodes, "edges": edges})).unwrap()
}

fn yearly(name: &str, missed: &str) -> Workflow {
    let trigger = json!({"cron": "0 0 1 1 *", "time_zone": "UTC", "enabled": true, "missed": missed});
    Workflow { triggers: vec![serde_json::from_value(trigger).unwrap()], ..flow(name, &[]) }
}

fn call_of(name: &str) -> Value {
    json!({"id": "call", "type": "workflow", "workflow": name})
}

fn run_of(id: WorkflowId) -> Do {
    Do::Run { source: WorkflowSource::Saved(id), input: json!({}), part: WorkflowPart::Whole, use_pins: false }
}

impl Client {
    fn keep(&mut self, workflow: Workflow) -> WorkflowId {
        self.save_as(WorkflowId::generate(), None, workflow).unwrap().id
    }

    fn save_as(&mut self, id: WorkflowId, based_on: Option<u64>, flow: Workflow) -> Result<WorkflowSummary, Problem> {
        self.send(Do::Save { id, based_on, workflow: Box::new(flow) })
    }

    fn saved(&mut self, id: WorkflowId) -> SavedWorkflow {
        self.get(Do::Open { id, revision: None })
    }

    fn workflow_names(&mut self) -> Vec<String> {
        self.get::<Page<WorkflowSummary>>(Do::List { after: None }).items.into_iter().map(|one| one.name).collect()
    }

    fn outside(&self, name: &str) -> String {
        self.home().with_file_name(name).display().to_string()
    }

    fn import_file(&mut self, name: &str, workflow: &Workflow) -> SavedWorkflow {
        let path = self.outside(name);
        fs::write(&path, json!(workflow).to_string()).unwrap();
        self.get(Do::Import { path })
    }

    fn runs_of(&mut self, id: WorkflowId) -> Vec<WorkflowRunSummary> {
        self.get::<Page<WorkflowRunSummary>>(Do::Runs { id: Some(id), after: None }).items
    }

    /// As if Plenum had not run since 1970.
    fn miss_all_triggers(&self) {
        let database = rusqlite::Connection::open(self.home().join("plenum.db")).unwrap();
        database.execute("UPDATE workflow_triggers SET settled_at = 0", []).unwrap();
    }
}

#[test]
fn a_save_never_fails_over_a_name_but_a_rename_does() {
    let mut client = Client::new();
    let ids = ["Отчёт", "отчёт", " ", "a\nb"].map(|name| client.keep(flow(name, &[])));
    assert_eq!(client.workflow_names(), ["a b", "Workflow", "Отчёт", "отчёт 2"]);
    assert!(matches!(client.refusal(Do::Rename { id: ids[2], name: "ОТЧЁТ".into() }), Problem::NameTaken { .. }));
    client.run(Do::Remove { id: ids[0] });
    assert_eq!(client.save_as(ids[0], Some(1), flow("Back", &[])), Err(Problem::not_found(ids[0])));
}

/// A write that fails stands for a kill at that place.
#[test]
fn keys_and_the_agents_that_they_list_change_together_or_not_at_all() {
    let (mut client, models) = (Client::new(), server(plenum_testing::Reply::text("hi")));
    let (id, members) = (client.keep(flow("flow", &[])), vec!["a/m".into(), "b/m".into()]);
    client.add("a", &models);
    client.add("b", &models);
    client.run(SettingsCommand::SavePool { name: "both".into(), members });
    let limits = KeyLimits { agents: ["flow", "both", "b/m"].map(Into::into).into(), ..KeyLimits::default() };
    let KeyWithSecret { key, .. } = client.get(KeyCommand::Create { name: None, role: Role::Contribute, limits });
    let database = rusqlite::Connection::open(client.home().join("plenum.db")).unwrap();
    let refuse = |write: &str| {
        let sql = format!(
            "DROP TRIGGER IF EXISTS cut; CREATE TRIGGER cut BEFORE {write} BEGIN SELECT raise(ABORT, 'cut'); END"
        );
        database.execute_batch(&sql).unwrap();
    };

    refuse("UPDATE ON gateway_keys");
    assert!(client.save_as(id, None, flow("saved", &[])).is_err());
    client.refusal(Do::Rename { id, name: "git:push".into() });
    assert_eq!(client.workflow_names(), ["flow"]);
    for (table, removal) in [
        ("workflows", Command::from(Do::Remove { id })),
        ("settings", SettingsCommand::RemovePool { name: "both".into() }.into()),
        ("connections", ConnectionCommand::Remove { name: "b".into() }.into()),
    ] {
        refuse(&format!("DELETE ON {table}"));
        client.refusal(removal);
        assert_eq!(client.get::<Vec<GatewayKey>>(KeyCommand::List), std::slice::from_ref(&key), "{table}");
    }
}

#[test]
fn versions_are_restored_and_a_stale_save_is_refused() {
    let mut client = Client::new();
    let (first, second) = (flow("A", &[call_of("B")]), flow("Renamed", &[]));
    let id = client.keep(first.clone());
    assert_eq!(client.save_as(id, Some(1), first.clone()).unwrap().revision, 1);
    assert_eq!(client.save_as(id, Some(1), second).unwrap().revision, 2);
    assert_eq!(client.save_as(id, Some(1), flow("C", &[])), Err(WorkflowProblem::WorkflowChangedElsewhere.into()));

    let restored: SavedWorkflow = client.get(Do::Restore { id, revision: 1 });
    assert_eq!((restored.summary.name.as_str(), &restored.workflow.nodes), ("Renamed", &first.nodes));
    let versions: Page<WorkflowVersion> = client.restart().get(Do::Versions { id, after: None });
    assert_eq!(Vec::from_iter(versions.items.iter().map(|one| (one.revision, one.nodes))), [(3, 3), (2, 2), (1, 3)]);
}

#[test]
fn renames_of_connections_and_of_workflows_are_followed() {
    let (mut client, models) = (Client::new(), server(plenum_testing::Reply::text("Hi")));
    let ask = |agent: &str| json!({"id": "ask", "type": "agent", "agent": agent, "prompt": "Hi"});
    let (inner, outer) =
        (client.keep(flow("Inner", &[])), client.keep(flow("Outer", &[call_of("inner"), ask("old/m")])));
    let review: WorkflowReview = client.get(Do::Check(WorkflowSource::Saved(outer)));
    let found = Vec::from_iter(review.diagnostics.into_iter().map(|found| (found.severity, found.problem)));
    assert_eq!(found, [(Severity::Warning, WorkflowProblem::UnknownAgent { name: "old".into() })]);

    let replaces = Some(client.add("old", &models).id);
    client.save(ConnectionDraft { replaces, ..draft("new", &models) }).unwrap();
    client.get::<WorkflowSummary>(Do::Rename { id: inner, name: "Helper".into() });
    assert_eq!(*client.saved(outer).workflow, flow("Outer", &[call_of("Helper"), ask("new/m")]));
}

#[test]
fn nothing_imported_runs_until_it_is_trusted() {
    let mut client = Client::new();
    let caller = client.keep(flow("Caller", &[call_of("gift")]));
    let SavedWorkflow { summary, workflow, .. } = client.import_file("gift.json", &yearly("", "run_once"));
    assert_eq!((summary.name.as_str(), workflow.triggers[0].enabled), ("gift", false));
    let copy: SavedWorkflow = client.get(Do::Duplicate { id: summary.id });
    client.save_as(summary.id, Some(1), flow("gift", &[])).unwrap();
    for id in [summary.id, copy.summary.id, caller] {
        assert!(matches!(client.refusal(run_of(id)), Problem::Workflow(WorkflowProblem::WorkflowNotTrusted { .. })));
    }
    let stale = client.refusal(Do::Trust { id: summary.id, revision: 1 });
    assert_eq!(stale, WorkflowProblem::WorkflowChangedElsewhere.into());
    client.run(Do::Trust { id: summary.id, revision: 2 });
    client.get::<WorkflowRun>(run_of(caller));
}

#[test]
fn an_export_reads_back_and_a_bad_file_adds_nothing() {
    let mut client = Client::new();
    let original = client.import_file("in.json", &flow("A", &[call_of("B")]));
    let (id, path) = (original.summary.id, client.outside("out.json"));
    for format in [WorkflowFormat::Plenum, WorkflowFormat::Hercules] {
        client.run(Do::Export { id, format, path: path.clone() });
        assert_eq!(
            client.get::<SavedWorkflow>(Do::Import { path: path.clone() }).workflow.nodes,
            original.workflow.nodes
        );
    }
    let own_file = client.home().join("plenum.db").display().to_string();
    client.refusal(Do::Export { id, format: WorkflowFormat::Plenum, path: own_file.clone() });
    for path in [own_file, client.outside("missing.json"), client.outside("home")] {
        client.refusal(Do::Import { path });
    }
    assert_eq!(client.workflow_names(), ["A", "A 2", "A 3"]);
}

#[test]
fn other_processes_and_backups_see_workflows() {
    let mut client = Client::new();
    let mut other = client.another(Role::System);
    let id = client.keep(flow("Kept", &[]));
    other.wait_for(|event| matches!(event, Event::Workflow(WorkflowEvent::Saved(one)) if one.id == id).then_some(()));
    let path = client.outside("backup.db");
    client.run(HistoryCommand::Backup { path: path.clone() });
    client.run(Do::Remove { id });
    other.wait_for(|event| (event == WorkflowEvent::Removed { id }.into()).then_some(()));
    drop(other);
    client.get::<Restored>(HistoryCommand::Restore { path });
    assert_eq!(client.workflow_names(), ["Kept"]);
}

#[test]
fn no_template_has_even_a_warning() {
    let mut client = Client::new();
    for starter in plenum_workflow::Starter::ALL {
        let id = client.keep(starter.workflow().unwrap());
        assert_eq!(client.get::<WorkflowReview>(Do::Check(WorkflowSource::Saved(id))).diagnostics, [], "{starter:?}");
    }
}

#[test]
fn a_secret_is_only_ever_in_the_vault() {
    let mut client = Client::new();
    let set = |name: &str, value: &str| Do::SetSecret { name: name.into(), value: Secret::new(value) };
    assert_eq!(client.refusal(set("my key", "x")), WorkflowProblem::BadSecretName.into());
    client.refusal(set("TOKEN", " "));
    assert!(matches!(client.get(set("TOKEN", "first-value")), KeySource::File(_)));
    client.get::<KeySource>(set("TOKEN", "second-value"));
    assert_eq!(client.get::<SecretNames>(Do::Secrets).0, ["TOKEN".to_owned()].into());
    assert!(holders(&client.home(), "first-value").is_empty());
    assert_eq!(holders(&client.home(), "second-value"), ["secrets.json"]);
    client.run(Do::RemoveSecret { name: "TOKEN".into() });
    assert!(holders(&client.home(), "second-value").is_empty());
    client.refusal(Do::RemoveSecret { name: "TOKEN".into() });
}

#[test]
fn missed_times_run_once_or_not_at_all_however_many_processes_look() {
    let mut client = Client::new();
    let [once, skipped] = ["run_once", "skip"].map(|missed| client.keep(yearly(missed, missed)));
    client.miss_all_triggers();
    // An edit leaves the schedule where it was, and a process that does not stay fires nothing.
    client.save_as(once, Some(1), Workflow { description: "Edited".into(), ..yearly("run_once", "run_once") }).unwrap();
    let fresh = client.keep(yearly("fresh", "run_once"));
    assert!(client.runs_of(once).is_empty());

    let mut all: Vec<_> = (0..4).map(|_| client.another(Role::System)).collect();
    std::thread::scope(|scope| all.iter_mut().for_each(|one| _ = scope.spawn(|| one.run(Do::AttendRuns))));
    assert_eq!([once, skipped, fresh].map(|id| client.runs_of(id).len()), [1, 0, 0]);
    let scheduled: Vec<ScheduledTrigger> = client.get(Do::Triggers);
    let fired = scheduled.iter().find(|one| one.workflow == once).unwrap();
    assert_eq!(fired.last_fired_at, client.runs_of(once)[0].triggered_for);
    assert!(fired.last_fired_at.is_some() && fired.next_at > fired.last_fired_at);
}

#[test]
fn a_trigger_counts_anew_once_a_clock_that_was_far_ahead_is_put_right() {
    for (hours_ahead, stays_ahead) in [(1, true), (24 * 400, false)] {
        let mut client = Client::new();
        let id = client.keep(yearly("once", "run_once"));
        let database = rusqlite::Connection::open(client.home().join("plenum.db")).unwrap();
        let sql = "UPDATE workflow_triggers SET settled_at = settled_at + ? * 3600000000000";
        database.execute(sql, [hours_ahead]).unwrap();
        client.run(Do::AttendRuns);
        let sql = "SELECT settled_at / 1000000000 > unixepoch() FROM workflow_triggers";
        assert_eq!(database.query_one(sql, [], |row| row.get::<_, bool>(0)).unwrap(), stays_ahead);
        assert!(client.runs_of(id).is_empty());
    }
}

#[test]
fn a_trigger_that_cannot_start_its_run_says_why() {
    let mut client = Client::new();
    let id = client.import_file("gift.json", &flow("Gift", &[])).summary.id;
    client.save_as(id, Some(1), yearly("Gift", "run_once")).unwrap();
    client.miss_all_triggers();
    client.run(Do::AttendRuns);
    let problem = WorkflowProblem::WorkflowNotTrusted { name: "Gift".into() }.into();
    assert!(client.unread.contains(&WorkflowEvent::TriggerFailed { id, problem }.into()));
}

#[test]
fn definitions_go_to_a_workflow_server_and_come_back_untrusted() {
    let (mut client, fake) = (Client::new(), FakeWorkflowServer::on_port(0));
    let url = fake.url();
    let sign_in = |typed: &str, secret: Option<&str>| Do::SaveServer {
        server: WorkflowServer { url: typed.into(), client_id: FakeWorkflowServer::CLIENT_ID.into() },
        secret: secret.map(Secret::new),
    };
    assert_eq!(
        client.refusal(sign_in(&url, Some("wrong"))),
        WorkflowProblem::ClientRefused { url: url.clone() }.into()
    );
    let elsewhere = client.refusal(sign_in(&format!("{url}/other"), Some("any")));
    assert!(matches!(elsewhere, Problem::Workflow(WorkflowProblem::NotWorkflowServer { .. })), "{elsewhere}");
    client.run(sign_in(&format!("{url}/api/workflows/"), Some(FakeWorkflowServer::CLIENT_SECRET)));
    client.run(sign_in(&url, None));
    assert_eq!(client.get::<Vec<WorkflowServer>>(Do::Servers).len(), 1);

    let id = client.keep(yearly("Shared", "skip"));
    let send = |remote_id: Option<&String>| Do::SaveRemote { url: url.clone(), id, remote_id: remote_id.cloned() };
    let first: RemoteWorkflow = client.get(send(None));
    let second: RemoteWorkflow = client.get(send(Some(&first.id)));
    assert_eq!((&second.id, second.version), (&first.id, 2));
    fake.state().older = true;
    let copy: RemoteWorkflow = client.get(send(Some(&first.id)));
    assert_eq!(client.saved(id).remote, Some((url.clone(), copy.id)));
    assert_eq!(client.get::<Page<RemoteWorkflow>>(Do::ListRemote { url: url.clone(), after: None }).items.len(), 2);

    let loaded: SavedWorkflow = client.get(Do::LoadRemote { url: url.clone(), remote_id: first.id });
    assert_eq!((loaded.summary.is_trusted, loaded.workflow.triggers[0].enabled), (false, false));
    client.run(Do::RemoveServer { url });
    assert!(holders(&client.home(), FakeWorkflowServer::CLIENT_SECRET).is_empty());
}

#[test]
fn a_council_cannot_take_a_workflows_name_but_can_be_edited_beside_a_later_namesake() {
    let (mut client, models) = (Client::new(), server(plenum_testing::Reply::text("yes")));
    client.add("one", &models);
    client.add("two", &models);
    let council = |name: &str| {
        let seats = ["one", "two"].map(|agent| (agent.into(), AgentSettings::default())).to_vec();
        let method = Method { merger: Some("one".into()), ..Default::default() };
        DecideCommand::SaveCouncil(Council { name: name.into(), seats, method })
    };
    client.run(council("board"));
    client.keep(flow("board", &[]));
    client.keep(flow("other", &[]));
    client.run(council("board"));
    assert_eq!(client.refusal(council("other")), Problem::NameTaken { name: "other".into() });
}

#[test]
fn a_connection_cannot_take_a_workflows_name_but_can_be_edited_beside_a_later_namesake() {
    let (mut client, models) = (Client::new(), server(plenum_testing::Reply::text("yes")));
    let usual = client.save(draft("", &models)).unwrap();
    let edit = |name: &str| plenum_protocol::ConnectionDraft { replaces: Some(usual.id), ..draft(name, &models) };
    client.keep(flow(&usual.name, &[]));
    client.save(edit(&usual.name)).unwrap();
    client.keep(flow("Review", &[]));
    for taker in [draft("review", &models), edit("review")] {
        assert_eq!(client.save(taker), Err(Problem::NameTaken { name: "review".into() }));
    }
    client.save(edit("renamed")).unwrap();
    assert_eq!(client.save(draft("", &models)).unwrap().name, format!("{}-2", usual.name));
}
