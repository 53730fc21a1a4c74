use std::fs;

use plenum_protocol::*;
use plenum_store::{DATABASE_FILE, Store};
use plenum_testing::Reply;
use serde_json::{Value, json};

use crate::client::*;

fn search(client: &mut Client, text: &str) -> Vec<Hit> {
    client.get::<Page<Hit>>(HistoryCommand::Search { text: text.into(), after: None, limit: 100 }).items
}

/// Each hit's snippet, with its matches in brackets.
fn found(client: &mut Client, text: &str) -> Vec<String> {
    let marked = |Hit { mut snippet, matches, .. }| {
        for range in matches.into_iter().rev() {
            snippet.replace_range(range.clone(), &format!("[{}]", &snippet[range]));
        }
        snippet
    };
    search(client, text).into_iter().map(marked).collect()
}

fn titles(client: &mut Client) -> Vec<String> {
    client.history().into_iter().map(|outline| outline.title).collect()
}

fn path(client: &Client, name: &str) -> String {
    client.home().with_file_name(name).display().to_string()
}

/// A ChatGPT chat whose title is its id, and whose turns alternate.
fn chat(title: &str, turns: &[&str]) -> Value {
    let nodes = turns.iter().enumerate().map(|(turn, text)| {
        let role = ["user", "assistant"][turn % 2];
        let message = json!({"author": {"role": role}, "create_time": turn, "content": {"parts": [text]}});
        (turn.to_string(), json!({"parent": (turn as i64 - 1).to_string(), "message": message}))
    });
    json!({"id": title, "title": title, "mapping": Value::from_iter(nodes)})
}

fn import(client: &mut Client, chats: impl IntoIterator<Item = Value>) -> Result<Imported, Problem> {
    let path = path(client, "conversations.json");
    fs::write(&path, Value::from_iter(chats).to_string()).expect("a writable folder");
    client.send(HistoryCommand::Import { path })
}

fn holding(title: &str, turns: &[&str]) -> (Client, ConversationId) {
    let mut client = Client::new();
    import(&mut client, [chat(title, turns)]).expect("the import should succeed");
    let id = client.history()[0].id;
    (client, id)
}

#[test]
fn search_finds_titles_prompts_and_answers_and_takes_no_syntax() {
    let long = format!("{}the Needle\nis here{}", "hay ".repeat(50), " hay".repeat(50));
    let (mut client, id) = holding("Été", &["Привет, мир", "我喜欢黑猫, NOT \"dogs\"", &long]);
    assert_eq!(found(&mut client, "ete"), ["[Été]"]);
    assert_eq!(found(&mut client, "МИР приве"), ["[Приве]т, [мир]"]);
    assert_eq!(found(&mut client, "猫"), ["我喜欢黑[猫], NOT \"dogs\""]);
    assert_eq!(found(&mut client, "喜欢 NOT (dog*"), ["我[喜欢]黑猫, [NOT] \"[dog]s\""]);
    assert!(found(&mut client, "needle")[0].starts_with("…hay hay hay hay hay hay the [Needle] is here hay"));
    for nothing in ["", "\"", "* - ^ :", "terms:мир", "мир OR dogs", "eedle", "text", "\0"] {
        assert_eq!(found(&mut client, nothing), [""; 0], "{nothing}");
    }
    let conversation: Conversation = client.get(ConversationCommand::Open { id });
    assert_eq!(search(&mut client, "dogs")[0].message, Some(conversation.messages[1].id));

    client.run(HistoryCommand::Rename { id, title: "Hiver".into() });
    assert_eq!([found(&mut client, "ete").len(), found(&mut client, "hiv").len()], [0, 1]);
    let too_long = HistoryCommand::Search { text: "a".repeat(1001), after: None, limit: 1 };
    assert_eq!(client.refusal(too_long), HistoryProblem::SearchTooLong { limit: 1000 }.into());
}

#[test]
fn hits_are_paged_however_many_words_share_the_prefix() {
    let words: Vec<_> = (0..50).map(|number| format!("word{number}")).collect();
    let (mut client, _) = holding(
        "words",
        &Vec::from_iter(words.iter().flat_map(|word| [word.as_str(), "worm", "worm", "worm", "worm"])),
    );
    let (mut snippets, mut after) = (Vec::new(), None);
    while snippets.is_empty() || after.is_some() {
        let page: Page<Hit> = client.get(HistoryCommand::Search { text: "word".into(), after, limit: 45 });
        snippets.extend(page.items.into_iter().map(|hit| hit.snippet));
        after = page.next;
    }
    assert_eq!(snippets, Vec::from_iter(words.into_iter().chain(["words".into()]).rev()));
    assert_eq!(found(&mut client, "word1").len(), 11);
}

#[test]
fn an_answer_is_found_once_it_has_ended() {
    let (fake, mut client) = (server(Reply::hang_after("zebra")), Client::new());
    client.add("a", &fake);
    let run: Run = client.get(ask("a/m", "hi"));
    client.first_words();
    assert_eq!(found(&mut client, "zebra"), [""; 0]);
    client.run(RunCommand::Stop { id: run.id, answer: None });
    assert_eq!(found(&mut client, "zebra"), ["[zebra]"]);
}

#[test]
fn the_pinned_come_first_across_pages_and_the_archived_are_apart() {
    let mut client = Client::new();
    import(&mut client, (1..=5).map(|turns| chat(&turns.to_string(), &vec!["hi"; turns]))).unwrap();
    let ids: Vec<_> = client.history().iter().rev().map(|outline| outline.id).collect();
    client.run(HistoryCommand::Pin { id: ids[0], pinned: true });
    client.run(HistoryCommand::Pin { id: ids[1], pinned: true });
    client.run(HistoryCommand::Archive { id: ids[3], archived: true });
    let (mut listed, mut after) = (Vec::new(), None);
    while listed.is_empty() || after.is_some() {
        let page: Page<Outline> = client.get(HistoryCommand::List { archived: false, after, limit: 1 });
        listed.extend(page.items.into_iter().map(|outline| outline.title));
        after = page.next;
    }
    assert_eq!(listed, ["2", "1", "5", "3"]);
    let archive: Page<Outline> = client.get(HistoryCommand::List { archived: true, after: None, limit: 9 });
    assert_eq!(archive.items, [search(&mut client, "4").remove(0).outline]);
}

#[test]
fn a_deletion_can_be_undone_until_the_engine_ends_and_then_leaves_no_term() {
    let (mut client, id) = holding("xylophone", &["quixotic 猫犬", "quixotry"]);
    client.run(HistoryCommand::Delete { id, undoable: true });
    assert!(client.history().is_empty() && found(&mut client, "quix").is_empty());
    assert_eq!(client.refusal(ConversationCommand::Open { id }), Problem::not_found(id));
    client.run(HistoryCommand::Undelete { id });
    assert_eq!(found(&mut client, "quix").len(), 2);

    client.run(HistoryCommand::Delete { id, undoable: true });
    let mut client = client.restart();
    assert_eq!(client.refusal(HistoryCommand::Undelete { id }), Problem::not_found(id));
    for trace in ["xylo", "quix", "猫"] {
        assert_eq!(holders(&client.home(), trace), [""; 0], "{trace}");
    }
}

#[test]
fn a_long_chat_leaves_no_term_whatever_else_is_there_and_even_if_its_purge_is_cut_short() {
    let mut client = Client::new();
    let (secrets, kept) = (Vec::from_iter((0..300).map(|n| format!("quixotic{n} plain"))), ["plain"; 2100]);
    for (round, others) in [0, 3, 2100, 2100].into_iter().enumerate() {
        let secrets = Vec::from_iter(secrets.iter().map(String::as_str));
        import(&mut client, [chat("xylophone", &secrets), chat("kept", &kept[..others])]).unwrap();
        let id = search(&mut client, "xylophone")[0].outline.id;
        let mut dying = Store::open(&client.home()).unwrap();
        dying.hide_conversation(id, false).unwrap();
        for _ in 0..round {
            dying.purge_slice().unwrap();
        }
        drop(dying);
        let mut next = Store::open(&client.home()).unwrap();
        // The log cannot be emptied at a moment when the client's engine reads.
        let has_log = || fs::metadata(client.home().join("plenum.db-wal")).unwrap().len() > 0;
        while next.adopt_hidden().is_ok() && (!next.purge_slice().unwrap() || has_log()) {}
        for trace in ["ylophon", "quix", "xotic"] {
            assert_eq!(holders(&client.home(), trace), [""; 0], "{trace} beside {others}");
        }
        assert_eq!(found(&mut client, "plain").len(), others.min(100));
        let database = rusqlite::Connection::open(client.home().join(DATABASE_FILE)).unwrap();
        database.execute("INSERT INTO search (search) VALUES ('integrity-check')", []).unwrap();
    }
}

#[test]
fn what_a_dead_process_had_hidden_is_purged() {
    let (client, id) = holding("xylophone", &["hi"]);
    Store::open(&client.home()).unwrap().hide_conversation(id, true).unwrap();
    assert_eq!(holders(&client.restart().restart().home(), "xylo"), [""; 0]);
}

#[test]
fn a_second_import_adds_only_what_is_new() {
    let (mut client, id) = holding("one", &["a", "b"]);
    client.run(HistoryCommand::Rename { id, title: "mine".into() });
    let later = [chat("one", &["a", "b", "newer"]), chat("", &["No title here"]), chat("", &["No title here"])];
    assert_eq!(import(&mut client, later.clone()), Ok(Imported { conversations: 2, messages: 2, skipped: 1 }));
    assert_eq!(import(&mut client, later), Ok(Imported { conversations: 0, messages: 0, skipped: 3 }));
    assert_eq!(titles(&mut client), ["mine", "No title here"]);
    assert_eq!(client.history()[0].leaf, search(&mut client, "newer")[0].message);
}

#[test]
fn an_import_that_fails_midway_leaves_nothing() {
    let (mut client, _) = holding("kept", &["hi"]);
    let full =
        "CREATE TRIGGER full AFTER INSERT ON messages WHEN new.position > 400 BEGIN SELECT RAISE(ABORT, 'full'); END";
    rusqlite::Connection::open(client.home().join(DATABASE_FILE)).unwrap().execute_batch(full).unwrap();
    let chats = (0..300).map(|number| chat(&number.to_string(), &["quixotic", "b"]));
    assert!(matches!(import(&mut client, chats), Err(Problem::StorageFailed { .. })));
    assert_eq!(titles(&mut client), ["kept"]);
    assert_eq!(holders(&client.restart().home(), "quix"), [""; 0]);
}

#[test]
fn json_moves_a_comparison_with_its_file_and_costs_nothing() {
    let (fake, mut client) = (server(Reply::text("two words")), Client::new());
    client.add("a", &fake);
    let file: Attachment =
        client.get(FileCommand::Attach(FileSource::Bytes { name: "a.txt".into(), bytes: b"notes".into() }));
    let (id, prompt) = (ConversationId::generate(), Prompt { text: "Read".into(), files: vec![file.clone()] });
    let run = client.finish(CompareCommand::Start { id, columns: columns(&["a/m", "a/m"]), prompt });
    client.run(CompareCommand::MarkBest { id, prompt: run.messages[0].id, answer: Some(run.messages[2].id) });
    let path = path(&client, "out.json");
    client.get::<Exported>(HistoryCommand::Export { id, format: ExportFormat::Json, path: Some(path.clone()) });

    let mut other = Client::new();
    other.get::<Imported>(HistoryCommand::Import { path });
    assert_eq!(
        other.get::<Conversation>(ConversationCommand::Open { id }),
        client.get(ConversationCommand::Open { id })
    );
    let store = Store::open(&other.home()).unwrap();
    assert_eq!(store.blob(&file.blob), Ok(Some(b"notes".into())));
    assert_eq!(store.usage(&(jiff::Timestamp::MIN..jiff::Timestamp::MAX)), Ok(Vec::new()));
}

#[test]
fn a_restore_brings_back_the_backup_and_keeps_what_it_replaced() {
    let (mut client, id) = holding("first", &["hi"]);
    import(&mut client, [chat("xylophone", &["a", "b"])]).unwrap();
    let deleted = client.history()[0].id;
    client.run(HistoryCommand::Delete { id: deleted, undoable: true });
    let path = path(&client, "backup");
    client.run(HistoryCommand::Backup { path: path.clone() });
    assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("xylo"));
    client.run(HistoryCommand::Rename { id, title: "second".into() });

    let other = client.another(Role::System);
    let refusal = client.refusal(HistoryCommand::Restore { path: path.clone() });
    assert!(matches!(refusal, Problem::History(HistoryProblem::FolderInUse { .. })), "{refusal}");
    drop(other);
    let restored: Restored = client.get(HistoryCommand::Restore { path });
    assert_eq!(found(&mut client, "first"), ["[first]"]);
    client.get::<Restored>(HistoryCommand::Restore { path: restored.kept_at });
    assert_eq!(titles(&mut client), ["second"]);
}

#[test]
fn a_damaged_or_newer_backup_changes_nothing() {
    let (mut client, id) = holding("first", &["quixotic"]);
    let path = path(&client, "backup");
    client.run(HistoryCommand::Backup { path: path.clone() });
    client.run(HistoryCommand::Rename { id, title: "second".into() });
    let (sound, files) = (fs::read(&path).unwrap(), fs::read_dir(client.home()).unwrap().count());
    let mut refusal = |damage: fn(&mut Vec<u8>)| {
        let mut bytes = sound.clone();
        damage(&mut bytes);
        fs::write(&path, bytes).unwrap();
        client.refusal(HistoryCommand::Restore { path: path.clone() })
    };
    let damages: [fn(&mut Vec<u8>); 5] = [
        Vec::clear,
        |bytes| *bytes = b"these are notes".repeat(99),
        |bytes| bytes.truncate(8192),
        |bytes| bytes.truncate(bytes.len() - 20),
        |bytes| {
            let letter = bytes.windows(9).position(|text| text == b"quixotic\"").unwrap();
            bytes[letter] = b'Q';
        },
    ];
    for problem in damages.map(&mut refusal) {
        assert!(matches!(problem, Problem::History(HistoryProblem::BackupDamaged { .. })), "{problem}");
    }
    assert!(matches!(refusal(|bytes| bytes[62] = 9), Problem::History(HistoryProblem::FromNewerPlenum { .. })));
    assert_eq!(titles(&mut client), ["second"]);
    assert_eq!(fs::read_dir(client.home()).unwrap().count(), files);
}
