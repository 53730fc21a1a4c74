use egui::Key;
use jiff::Timestamp;
use plenum_protocol::*;
use plenum_store::Store;
use plenum_studio::{Opening, Tab};
use serde_json::{Value, json};

use crate::window::{Window, World, call};

/// Asks as another process would, whose agent then waits in `store`.
fn ask(store: &mut Store, answer: Option<MessageId>, question: Inquiry) -> InboxId {
    let (id, asked_at, source) = (InboxId::generate(), Timestamp::now(), InboxSource::Permission { answer });
    let item = InboxItem { id, asker: "coder".into(), run: None, conversation: None, asked_at, source, question };
    store.add_to_inbox(&item).expect("it should be stored");
    id
}

fn answer_to(store: &Store, id: InboxId) -> Option<Value> {
    store.inbox_item(id).expect("it should be read")?.answer
}

fn edit() -> Inquiry {
    let choice = |id: &str, stance| Choice { id: id.into(), label: "Deny".into(), stance };
    let change = FileChange { path: "notes.txt".into(), old: Some("one\n".into()), new: "two\n".into() };
    let form = Form::Choices(vec![choice("go", Stance::Allow), choice("stop", Stance::Deny)]);
    Inquiry { text: "Edit the notes".into(), detail: "{}".into(), changes: vec![change], form, ..Inquiry::default() }
}

#[test]
fn a_permission_is_counted_kept_and_allowed_only_by_its_button() {
    let mut window = World::connected().open(Opening::Tab(Tab::Inbox));
    window.sees("Nothing waits for you").assert_named();
    let mut store = Store::open(window.world.home()).unwrap();
    let id = ask(&mut store, None, edit());
    window.sees("Inbox, 1 waiting");
    let mut window = window.restart();
    window.sees("Changes notes.txt").assert_named().assert_idle().key(Key::Enter).resize(640.0, 700.0);
    assert_eq!(answer_to(&store, id), None);
    window.click("Allow once: coder").sees("Nothing waits for you");
    assert_eq!(answer_to(&store, id), Some("go".into()));
}

#[test]
fn a_form_says_what_does_not_fit_and_keeps_what_was_typed() {
    let mut window = World::connected().open(Opening::Tab(Tab::Inbox));
    let mut store = Store::open(window.world.home()).unwrap();
    let fields = json!([
        {"name": "city", "label": "City", "required": true},
        {"name": "nights", "label": "Nights", "type": "number", "default": 1},
        {"name": "pets", "label": "Pets", "type": "boolean", "required": true},
    ]);
    let form = Form::Fields(serde_json::from_value(fields).unwrap());
    let id = ask(&mut store, None, Inquiry { text: "Where to?".into(), form, ..Inquiry::default() });
    window.sees("Send answer").fill("City", "Oslo").key(Key::Enter).sees("is required").assert_named();
    window.click("Pets").click("No").click("Send answer: coder").sees("Nothing waits for you");
    assert_eq!(answer_to(&store, id), Some(json!({"city": "Oslo", "nights": 1, "pets": false})));
}

#[test]
fn a_question_stands_in_the_column_that_asks_it() {
    let mut window = Window::answered();
    let runs = Page::<Run>::from_reply(call(&window.engine, RunCommand::List { after: None, limit: 1 })).unwrap();
    let mut store = Store::open(window.world.home()).unwrap();
    let answer = store.run_detail(runs.items[0].id).unwrap().messages.pop().map(|message| message.id);
    let id = ask(&mut store, answer, edit());
    window.sees("Changes notes.txt").assert_named().click("Dismiss: coder");
    window.until("the question to go", |window| !window.shows("Changes notes.txt"));
    assert_eq!(answer_to(&store, id), Some(Value::Null));
}

#[test]
fn a_commands_bounds_count_what_was_granted_before() {
    let mut window = World::connected().open(Opening::Tab(Tab::Inbox));
    let mut store = Store::open(window.world.home()).unwrap();
    let unconfined = Need::Unconfined { command: "make".into() };
    for (granted, reach, scope) in [
        (vec![Need::Shell], "No network", "At most the project"),
        (vec![Need::Shell, Need::Network], "Any address", "At most the project"),
        (vec![unconfined], "Any address", "Anything that you can"),
    ] {
        let (needs, folder) = (vec![Need::Program { name: "make".into() }], "/projects/site".into());
        ask(&mut store, None, Inquiry { needs, granted, folder, ..edit() });
        window.sees("/projects/site").sees(reach).sees(scope).click("Dismiss: coder").sees("Nothing waits for you");
    }
}

#[test]
fn a_permission_that_a_run_has_taken_over_keeps_its_words() {
    let mut window = World::connected().open(Opening::Tab(Tab::Inbox));
    let source = InboxSource::Workflow { run: RunId::generate(), step: serde_json::from_str("1").unwrap() };
    let (id, asked_at, question) = (InboxId::generate(), Timestamp::now(), edit());
    let item = InboxItem { id, asker: "notes".into(), run: None, conversation: None, asked_at, source, question };
    Store::open(window.world.home()).unwrap().add_to_inbox(&item).unwrap();
    window.sees("Permission").sees("notes · Edit the notes");
    assert!(!window.shows("cut short"));
}
