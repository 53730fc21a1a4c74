use plenum_protocol::*;
use plenum_testing::{FakeModels, Reply};

use crate::client::*;

const KEY: &str = "sk-right-1234";

fn locked_server() -> FakeModels {
    let fake = server(Reply::text("hello"));
    fake.require_key(KEY);
    fake
}

fn with_key(name: &str, fake: &FakeModels) -> ConnectionDraft {
    ConnectionDraft { key: KeyDraft::Pasted(Secret::new(format!(" Bearer {KEY}\n"))), ..draft(name, fake) }
}

fn next_health(client: &mut Client) -> Health {
    client.wait_for(|event| {
        if let Event::Connection(ConnectionEvent::Health { health, .. }) = event { Some(health) } else { None }
    })
}

#[test]
fn secrets_survive_a_restart_in_one_private_file_and_go_with_the_connection() {
    let fake = locked_server();
    let mut client = Client::new();
    let mut typed = with_key("a", &fake);
    typed.headers = vec![("X-Team".into(), Some(Secret::new("team-token")))];
    typed.options.proxy = Proxy::Url(format!("http://me:proxy-word@127.0.0.1:{}", fake.port()));
    let saved = client.save(typed).unwrap();
    assert!(matches!(&saved.key, KeySource::File(path) if path.ends_with("secrets.json")), "{saved:?}");

    let mut edit = ConnectionDraft::from(&saved);
    edit.headers.push(("X-More".into(), Some(Secret::new("more-token"))));
    client.save(edit).unwrap();
    let mut client = client.restart();
    assert_eq!(client.finish(ask("a/m", "hi")).run.status, Status::Done);
    for secret in [KEY, "team-token", "more-token", "proxy-word"] {
        assert_eq!(holders(&client.home(), secret), ["secrets.json"]);
    }
    #[cfg(unix)]
    for name in [".", "secrets.json", "plenum.db", "plenum.db-wal"] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(client.home().join(name).metadata().unwrap().mode() & 0o077, 0, "{name}");
    }

    client.run(ConnectionCommand::Remove { name: "a".into() });
    assert!(holders(&client.home(), KEY).is_empty());
}

#[test]
fn saved_secrets_do_not_follow_an_edit_to_another_origin() {
    let (fake, elsewhere) = (locked_server(), server(Reply::text("hello")));
    let mut client = Client::new();
    let headers = vec![("X-Team".into(), Some(Secret::new("team-token")))];
    let saved = client.save(ConnectionDraft { headers, ..with_key("a", &fake) }).unwrap();
    assert_eq!(client.get::<Server>(ConnectionCommand::Test(Box::new((&saved).into()))).models.len(), 1);

    let moved = ConnectionDraft { url: elsewhere.url(), ..(&saved).into() };
    for edit in [
        ConnectionDraft { headers: Vec::new(), ..moved.clone() },
        ConnectionDraft { key: KeyDraft::None, ..moved.clone() },
    ] {
        let refusal = Problem::SecretForOtherOrigin { url: saved.url.clone() };
        assert_eq!(client.refusal(ConnectionCommand::Test(Box::new(edit.clone()))), refusal);
        assert_eq!(client.save(edit), Err(refusal));
    }
    client.save(ConnectionDraft { key: KeyDraft::None, headers: Vec::new(), ..moved }).unwrap();
    assert!(holders(&client.home(), KEY).is_empty());
}

#[test]
fn a_lost_or_damaged_secrets_file_is_named_and_left_alone() {
    let fake = locked_server();
    let mut client = Client::new();
    let saved = client.save(with_key("a", &fake)).unwrap();
    let (file, check) = (client.home().join("secrets.json"), ConnectionCommand::Check { name: "b".into() });
    std::fs::write(&file, format!("\"{KEY}\"")).unwrap();
    client.save(ConnectionDraft { name: "b".into(), ..(&saved).into() }).expect("a rename needs no secret");

    for problem in [client.refusal(check.clone()), client.save(with_key("c", &fake)).unwrap_err()] {
        assert!(matches!(problem, Problem::DamagedData { .. }) && !problem.to_string().contains(KEY), "{problem}");
    }
    assert_eq!(std::fs::read_to_string(&file).unwrap(), format!("\"{KEY}\""));
    std::fs::remove_file(file).unwrap();
    assert_eq!(client.refusal(check), Problem::SecretMissing { name: "b".into() });
}

#[test]
fn only_a_variables_name_is_stored() {
    let fake = server(Reply::text("hello"));
    // A test cannot safely set a variable, so it borrows one that Cargo sets.
    fake.require_key(env!("CARGO_PKG_NAME"));
    let mut client = Client::new();
    let from =
        |name: &str, variable: &str| ConnectionDraft { key: KeyDraft::Variable(variable.into()), ..draft(name, &fake) };
    client.save(from("a", "CARGO_PKG_NAME")).unwrap();
    assert_eq!(client.finish(ask("a/m", "hi")).run.status, Status::Done);
    assert!(!client.home().join("secrets.json").exists());

    assert_eq!(client.save(from("b", "gsk_pastedByMistake")), Err(Problem::BadVariableName));
    assert_eq!(client.save(from("b", "NO_SUCH_KEY")), Err(Problem::VariableNotSet { variable: "NO_SUCH_KEY".into() }));
}

#[test]
fn names_are_checked_or_made_up() {
    let fake = server(Reply::text("hello"));
    let mut client = Client::new();
    let first = client.add("", &fake).name;
    assert_eq!(client.add(" ", &fake).name, format!("{first}-2"));
    for taken in [first.as_str(), "Local"] {
        assert_eq!(client.save(draft(taken, &fake)), Err(Problem::NameTaken { name: taken.into() }));
    }
    for bad in ["a/b", "a\u{1b}b", &"a".repeat(201)] {
        assert_eq!(client.save(draft(bad, &fake)), Err(Problem::BadName { limit: 200 }));
    }
}

#[test]
fn a_server_that_refuses_is_saved_only_with_its_kind_and_health_follows_calls() {
    let fake = locked_server();
    let mut client = Client::new();
    let wrong = ConnectionDraft { key: KeyDraft::Pasted(Secret::new("sk-wrong-5678")), ..draft("a", &fake) };
    assert!(matches!(client.save(wrong.clone()), Err(Problem::Agent(AgentProblem::KeyRefused { .. }))));
    let saved = client.save(ConnectionDraft { kind: Some(Kind::Openai), ..wrong }).unwrap();
    assert_eq!(client.finish(ask("a/m", "hi")).run.status, Status::Failed);
    let listed: Vec<(Connection, Health)> = client.get(ConnectionCommand::List);
    assert!(matches!(&listed[0].1, Health::Offline { problem: Problem::Agent(AgentProblem::KeyRefused { .. }), .. }));

    client.run(ConnectionCommand::Watch);
    client.save(ConnectionDraft { key: with_key("a", &fake).key, ..(&saved).into() }).unwrap();
    assert_eq!(next_health(&mut client), Health::Unchecked);
    assert!(matches!(next_health(&mut client), Health::Online { .. }));

    client.unread.clear();
    assert_eq!(client.get::<Connection>(ConnectionCommand::Check { name: "a".into() }).models.len(), 1);
    assert_eq!(client.unread, [], "a check that finds nothing new sends no event");
}

#[test]
fn conversations_line_ups_and_prices_follow_a_rename() {
    let fake = server(Reply::text("hello"));
    let mut client = Client::new();
    let saved = client.add("a", &fake);
    client.add("ab", &fake);
    let id = ConversationId::generate();
    client.finish(CompareCommand::Start { id, columns: columns(&["a/m", "ab/m"]), prompt: "hi".into() });
    let seats = |first: &str| [first, "ab/m"].map(|agent| (agent.into(), AgentSettings::default())).to_vec();
    client.run(SettingsCommand::SaveLineUp(LineUp { name: "pair".into(), seats: seats("a") }));
    client.run(SettingsCommand::SetPrice(Price {
        model: "a/m".into(),
        input_dollars: 1.0,
        output_dollars: 1.0,
        edited: true,
    }));

    client.save(ConnectionDraft { name: "new".into(), ..(&saved).into() }).unwrap();
    let Conversation { outline, messages } = client.get(ConversationCommand::Open { id });
    assert_eq!(Vec::from_iter(outline.columns.iter().map(|column| column.agent.as_str())), ["new/m", "ab/m"]);
    assert_eq!(
        Vec::from_iter(messages.iter().filter_map(|message| Some(message.answer()?.agent.as_str()))),
        ["new/m", "ab/m"]
    );
    assert!(client.unread.contains(&ConversationEvent::Outlined(outline).into()));
    assert_eq!(client.get::<Vec<LineUp>>(SettingsCommand::LineUps)[0].seats, seats("new"));
    assert!(client.get::<Vec<Price>>(SettingsCommand::Prices).iter().any(|price| price.model == "new/m"));
}

#[test]
fn a_scan_of_given_ports_reports_as_it_goes_and_is_not_stored() {
    let fake = server(Reply::text("hello"));
    let mut client = Client::new();
    let scan: Scan = client.get(ScanCommand::Start { ports: Some(fake.port().to_string()) });
    let expected = [ScanEvent::Started, ScanEvent::Found(scan.servers[0].clone()), ScanEvent::Finished(scan.clone())];
    assert_eq!(client.unread, expected.map(Event::from));
    assert_eq!(client.get::<Scan>(ScanCommand::Last).finished_at, None);

    let set = |ports: Option<&str>| ScanCommand::SetPorts { ports: ports.map(Into::into) };
    client.get::<Scan>(set(Some("9000-9002")));
    assert!(matches!(client.refusal(set(Some("many"))), Problem::Agent(AgentProblem::BadPorts { .. })));
    assert_eq!(client.get::<Scan>(ScanCommand::Last).ports, "9000-9002");
    assert_eq!(client.get::<Scan>(set(None)).ports, scan.ports);
}

#[test]
fn what_many_checks_find_at_once_is_all_announced() {
    let (fake, mut client) = (locked_server(), Client::new());
    fake.require_key("another");
    for number in 0..40 {
        let draft = ConnectionDraft { kind: Some(Kind::Openai), ..with_key(&format!("c{number}"), &fake) };
        assert_eq!(client.save(draft).unwrap().models, []);
    }
    fake.require_key(KEY);
    let mut client = client.restart();
    client.run(ConnectionCommand::Watch);
    let listed = client.wait_for(|event| match event {
        Event::Connection(ConnectionEvent::Listed(all)) if all.iter().all(|one| one.models.len() == 1) => Some(all),
        _ => None,
    });
    assert_eq!(listed.len(), 40);
}
