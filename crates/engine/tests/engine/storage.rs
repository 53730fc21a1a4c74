use std::fs;

use plenum_protocol::*;
use plenum_store::DATABASE_FILE;
use plenum_testing::Reply;
use serde_json::json;

use crate::client::*;

pub const FILL_THE_DISK: &str =
    "CREATE TRIGGER no_room BEFORE INSERT ON changes BEGIN SELECT RAISE(ABORT, 'full'); END";

pub fn tamper(client: &Client, sql: &str) {
    let database = rusqlite::Connection::open(client.home().join(DATABASE_FILE));
    database.and_then(|database| database.execute_batch(sql)).expect("the database should open");
}

pub fn next_not_saved(client: &mut Client) -> Option<Problem> {
    client.wait_for(|event| if let Event::NotSaved(problem) = event { Some(problem) } else { None })
}

/// Has `spoil` change a closed store, and returns why it is then refused.
fn refusal_after(spoil: impl FnOnce(&Client)) -> Problem {
    let mut client = Client::new();
    client.run(SettingsCommand::SetPreference { key: "draft".into(), value: json!("unsent") });
    client.engine.shut_down().expect("all should be saved");
    spoil(&client);
    let bytes = || fs::read(client.home().join(DATABASE_FILE)).expect("the file should stay");
    let before = bytes();
    let problem =
        client.another(Role::System).refusal(SettingsCommand::SetPreference { key: "a".into(), value: json!(1) });
    assert!(before == bytes(), "the file was changed");
    problem
}

#[test]
fn a_newer_file_is_left_untouched() {
    let problem = refusal_after(|client| tamper(client, "PRAGMA user_version = 999"));
    assert!(matches!(problem, Problem::NewerData { found: 999, .. }), "{problem}");
}

#[test]
fn a_damaged_or_foreign_file_is_left_untouched() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| *bytes = b"these are notes, not a database".to_vec(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[20_000..40_000].fill(0xAB),
        // Format 0, as in any other program's database.
        |bytes| bytes[60..64].fill(0),
    ];
    for damage in damages {
        let problem = refusal_after(|client| {
            let path = client.home().join(DATABASE_FILE);
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        });
        assert!(matches!(problem, Problem::DamagedData { .. }), "{problem}");
    }
}

#[test]
fn an_unusable_folder_and_an_ended_engine_answer_every_request() {
    let folder = new_folder();
    fs::write(folder.path().join("home"), "a file").unwrap();
    let mut client = Client::open(folder, Role::System);
    assert!(matches!(client.refusal(ConnectionCommand::List), Problem::FolderUnusable { .. }));
    assert_eq!(client.engine.shut_down(), Ok(()));
    assert_eq!(client.refusal(ConnectionCommand::List), Problem::Ended);
}

#[test]
fn a_folder_that_is_only_read_is_written_again_once_it_can_be() {
    let mut first = Client::new();
    first.run(SettingsCommand::SetPreference { key: "saved".into(), value: json!(1) });
    let lock = first.home().join("open.lock");
    fs::remove_file(&lock).and_then(|()| fs::create_dir(&lock)).unwrap();
    let mut client = first.another(Role::System);
    assert!(matches!(next_not_saved(&mut client), Some(Problem::ReadOnlyData { .. })));
    first.run(SettingsCommand::SetPreference { key: "beside".into(), value: json!(2) });
    client.run(SettingsCommand::SetPreference { key: "held".into(), value: json!(3) });
    assert_eq!(client.get::<Preferences>(SettingsCommand::Preferences).len(), 3);

    fs::remove_dir(lock).unwrap();
    while next_not_saved(&mut client).is_some() {}
    assert_eq!(first.get::<Preferences>(SettingsCommand::Preferences).len(), 3);
}

#[test]
fn while_writes_fail_answers_stream_and_are_saved_later() {
    let fake = server(Reply::text("still here"));
    let mut client = Client::new();
    client.add("a", &fake);
    tamper(&client, FILL_THE_DISK);
    let run: Run = client.get(ask("a/m", "hi"));
    assert!(matches!(next_not_saved(&mut client), Some(Problem::StorageFailed { .. })));
    let unsaved = client.ended(run.id);
    assert_eq!(outcomes(&unsaved.messages), [(Status::Done, "still here".into())]);
    client.run(SettingsCommand::SetPreference { key: "draft".into(), value: json!("unsent") });
    assert!(matches!(client.save(draft("b", &fake)), Err(Problem::StorageFailed { .. })));

    // There is room for the answer, but not for each of its pieces too.
    tamper(
        &client,
        "CREATE TRIGGER little_room BEFORE INSERT ON journal WHEN new.kind = 'delta' BEGIN SELECT RAISE(ABORT, 'full'); END;
         DROP TRIGGER no_room",
    );
    // A retry may have met the lock of the tampering.
    while next_not_saved(&mut client).is_some() {}
    let mut other = client.another(Role::System);
    assert_eq!(other.get::<RunDetail>(RunCommand::Show { id: run.id }), unsaved);
    assert_eq!(other.get::<Preferences>(SettingsCommand::Preferences).len(), 1);
}

#[test]
fn shutting_down_tells_of_what_could_not_be_saved() {
    let mut client = Client::new();
    client.get::<Preferences>(SettingsCommand::Preferences);
    tamper(&client, FILL_THE_DISK);
    client.run(SettingsCommand::SetPreference { key: "draft".into(), value: json!("unsent") });
    assert!(matches!(client.engine.shut_down(), Err(Problem::StorageFailed { .. })));
}

#[test]
fn deleting_stops_the_run_and_leaves_no_trace_in_any_file() {
    let fake = server(Reply::hang_after("private-answer"));
    let mut client = Client::new();
    client.add("a", &fake);
    let run: Run = client.get(ask("a/m", "private-prompt"));
    client.first_words();
    assert!(!holders(&client.home(), "private-answer").is_empty());

    client.run(HistoryCommand::Delete { id: run.conversation, undoable: false });
    assert_eq!(client.unread.pop_back(), Some(ConversationEvent::Deleted(run.conversation).into()));
    assert_eq!(client.refusal(RunCommand::Show { id: run.id }), Problem::not_found(run.id));
    assert_eq!(holders(&client.home(), "private-"), [""; 0]);
}
