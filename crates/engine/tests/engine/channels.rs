//! Channels end to end, against a fake of each platform.

use std::{
    io::Write,
    sync::{Mutex, mpsc},
};

use plenum_protocol::*;
use plenum_store::Store;
use plenum_testing::{FakeChannel, FakeModels, Listener, Reply as FakeReply, delta_event, last_prompt};
use serde_json::{Value, json};

use crate::{
    bots::draft,
    client::{Client, holders, server},
};

const OWNER: &str = "1001";
const OWNERS_CHAT: &str = "@1001";
const GUEST: &str = "1002";
const GUESTS_CHAT: &str = "@1002";

/// It repeats the prompt, and counts the messages that it was shown.
fn echo() -> FakeModels {
    FakeModels::start(&["m"], |request| match last_prompt(request) {
        "hang" => FakeReply::hang_after("so far"),
        prompt => FakeReply::text(&format!("{prompt} of {}", request["messages"].as_array().unwrap().len())),
    })
}

impl Client {
    fn edit_channel(&mut self, edit: impl FnOnce(&mut ChannelSettings)) -> Result<ChannelStatus, Problem> {
        let mut settings = self.get::<Vec<ChannelStatus>>(ChannelCommand::List).remove(0).settings;
        edit(&mut settings);
        self.send(ChannelCommand::Save(Box::new(ChannelDraft {
            settings,
            replaces: Some("bot".into()),
            credentials: Vec::new(),
        })))
    }

    fn channel_state(&mut self, is_wanted: impl Fn(&ChannelState) -> bool) {
        self.wait_for(|event| {
            matches!(event, Event::Channel(ChannelEvent::Listed(all)) if is_wanted(&all[0].state)).then_some(())
        });
    }

    /// An assistant named `helper` that writes `note.txt` if it is allowed to. Gives its project too.
    fn add_helper(&mut self) -> (FakeModels, tempfile::TempDir) {
        let model = FakeModels::calling(&[("write", json!({"path": "note.txt", "content": "@everyone hello"}))]);
        self.add("tools", &model);
        let project = tempfile::tempdir().unwrap();
        let assistant = json!({"name": "helper", "model": "tools/m", "project": project.path()});
        let assistant = serde_json::from_value(assistant).unwrap();
        self.run(AssistantCommand::Save { assistant, replaces: None });
        (model, project)
    }

    fn question_count(&mut self) -> usize {
        self.get::<Page<InboxItem>>(InboxCommand::List { after: None, limit: 10 }).items.len()
    }
}

/// A model whose answer goes on with each text that it is given, and ends with the sender.
fn dictated(client: &mut Client) -> (Listener, mpsc::Sender<String>) {
    let (sender, texts) = mpsc::channel::<String>();
    let texts = Mutex::new(texts);
    let listener = Listener::start(0, move |request, mut stream| {
        if request.method == "GET" {
            return write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{}", json!({"data": [{"id": "m"}]}));
        }
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")?;
        texts.lock().unwrap().iter().try_for_each(|text| stream.write_all(delta_event("content", &text).as_bytes()))?;
        stream.write_all(b"data: [DONE]\n\n")
    });
    let draft =
        ConnectionDraft { name: "a".into(), url: listener.url(), kind: Some(Kind::Openai), ..Default::default() };
    client.save(draft).unwrap();
    (listener, sender)
}

fn pairs_streams_and_approves(kind: ChannelKind) {
    let mut client = Client::new();
    let (_model, dictation) = dictated(&mut client);
    let fake = client.open_channel(kind, "a/m");
    fake.say(OWNER, "let me in");
    fake.wait_for(OWNERS_CHAT, "You are not admitted");
    let PairingCode { code, .. } = client.get(ChannelCommand::Pair { name: "bot".into(), as_owner: true });
    fake.say(OWNER, &format!("/pair {}", code.expose().to_lowercase()));
    fake.wait_for(OWNERS_CHAT, "You are paired as an owner");
    fake.say(GUEST, &format!("/pair {}", code.expose()));
    fake.wait_for(GUESTS_CHAT, "wrong, used or too old");
    assert!(client.history().is_empty());

    fake.say(OWNER, "write code");
    dictation.send("Hello @everyone <!channel> <at id=all></at>".into()).unwrap();
    fake.wait_for(OWNERS_CHAT, "Hello");
    let lines = Vec::from_iter((0..300).map(|number| format!("let line_{number} = 1;")));
    dictation.send(format!(" and\n```rust\n{}\n```\nThe end", lines.join("\n"))).unwrap();
    drop(dictation);
    fake.wait_for(OWNERS_CHAT, "The end");
    assert!(fake.wait_for(OWNERS_CHAT, "Hello").versions.len() > 1);
    let posts = fake.posts();
    assert!(lines.iter().all(|line| posts.iter().any(|post| post.text().contains(line))));
    assert!(posts.iter().all(|post| post.text().matches("```").count() % 2 == 0));

    let (_model, project) = client.add_helper();
    client.edit_channel(|settings| settings.agent = "helper".into()).unwrap();
    client.admit(GUEST, false);
    fake.say(OWNER, "take a note");
    fake.wait_for(OWNERS_CHAT, "note.txt");
    let question = fake.wait_for(OWNERS_CHAT, " waits.");
    fake.press(GUEST, &question, "Allow");
    fake.wait_for_text("Only an owner");
    assert!(client.question_count() == 1 && !project.path().join("note.txt").exists());
    fake.press(OWNER, &question, "Allow");
    fake.wait_for(OWNERS_CHAT, "Finished.");
    assert!(project.path().join("note.txt").exists());
    assert!(fake.wait_for(OWNERS_CHAT, "is closed").buttons.is_empty());
    fake.wait_until_all_is_finished();
    assert!(fake.posts().iter().all(|post| !post.pings));
    assert_eq!(holders(&client.home(), fake.credentials().last().unwrap()), ["secrets.json"]);
}

fn hears_once_and_only_when_meant(kind: ChannelKind) {
    let (mut client, model) = (Client::new(), echo());
    client.add("a", &model);
    let fake = client.open_channel(kind, "a/m");
    client.admit(OWNER, true);
    fake.say_in_group(OWNER, false, "chatter");
    fake.say_in_group(GUEST, true, "unlisted");
    fake.say_in_group(OWNER, true, "a < b");
    fake.wait_for(FakeChannel::GROUP, " b of 1");
    fake.wait_for(FakeChannel::GROUP, "not admitted");
    fake.say(OWNER, "one");
    fake.wait_for(OWNERS_CHAT, "one of 1");
    // Discord has only its sequence numbers.
    if kind != ChannelKind::Discord {
        fake.wait_for_acknowledgements();
    }

    // A late edit in the group would count as one that did not wait.
    fake.wait_until_all_is_finished();
    fake.hang_up();
    fake.expire_token();
    fake.throttle();
    fake.say(OWNER, "two");
    fake.wait_for(OWNERS_CHAT, "two of 3");
    assert!(fake.was_obeyed());

    let mut client = client.restart();
    client.run(ChannelCommand::Attend);
    fake.redeliver();
    fake.say(OWNER, "three");
    fake.wait_for(OWNERS_CHAT, "three of 5");
    assert_eq!(Vec::from_iter(model.requests().iter().map(last_prompt)), ["a < b", "one", "two", "three"]);
}

fn takes_a_typed_approval(kind: ChannelKind) {
    let mut client = Client::new();
    let (_model, project) = client.add_helper();
    let fake = client.open_channel(kind, "helper");
    client.admit(OWNER, true);
    fake.say(OWNER, "take a note");
    let question = fake.wait_for(OWNERS_CHAT, " waits.");
    let sign = if kind == ChannelKind::Slack { '!' } else { '/' };
    let command = format!("{sign}answer {}", code_of(&question));
    assert!(question.text().contains(&command), "{question:?}");
    fake.say(OWNER, &format!("{command} allow in this conversation"));
    fake.wait_for(OWNERS_CHAT, "Finished.");
    assert!(project.path().join("note.txt").exists());
}

fn names_refused_credentials_and_hides_them(kind: ChannelKind) {
    let (mut client, fake) = (Client::new(), FakeChannel::start(&kind.to_string()));
    let mut draft = draft(&fake, kind, "a/m");
    client.get::<BotName>(ChannelCommand::Test(Box::new(draft.clone())));
    *draft.credentials.last_mut().unwrap() = Secret::new("xapp-wrong-secret");
    let refusal = client.refusal(ChannelCommand::Test(Box::new(draft)));
    assert!(matches!(refusal, Problem::Channel(ChannelProblem::ChannelCredentialsRefused { .. })), "{refusal}");
    assert!(!refusal.to_string().contains("wrong-secret"));
}

macro_rules! on_each_platform {
    ($($name:ident: $kind:ident),*) => {$(
        mod $name {
            #[test]
            fn pairs_streams_and_approves() {
                super::pairs_streams_and_approves(super::ChannelKind::$kind);
            }

            #[test]
            fn hears_once_and_only_when_meant() {
                super::hears_once_and_only_when_meant(super::ChannelKind::$kind);
            }

            #[test]
            fn takes_a_typed_approval() {
                super::takes_a_typed_approval(super::ChannelKind::$kind);
            }

            #[test]
            fn names_refused_credentials_and_hides_them() {
                super::names_refused_credentials_and_hides_them(super::ChannelKind::$kind);
            }
        }
    )*};
}

on_each_platform!(telegram: Telegram, discord: Discord, slack: Slack, feishu: Feishu, dingtalk: Dingtalk);

#[test]
fn slack_acknowledges_what_it_does_not_know_and_hears_a_message_with_parts_that_it_cannot_parse() {
    let (mut client, model) = (Client::new(), echo());
    client.add("a", &model);
    let fake = client.open_channel(ChannelKind::Slack, "a/m");
    client.admit(OWNER, true);
    for kind in ["not_yet_invented", "events_api", "interactive"] {
        fake.send_raw(json!({"type": kind, "payload": [7]}));
    }
    let event = json!({
        "type": "message", "channel_type": "im", "channel": "D1001", "user": OWNER, "ts": "2.0", "text": "odd",
        "blocks": [{"type": "not_yet_invented"}, 7], "attachments": 7, "user_profile": {"status_expiration": "never"},
    });
    fake.send_raw(json!({"type": "events_api", "payload": {"event": event}}));
    fake.wait_for(OWNERS_CHAT, "odd of");
    fake.wait_for_acknowledgements();
}

#[test]
fn a_chat_takes_its_prompts_in_turn_and_obeys_its_commands() {
    let (mut client, model, rival) = (Client::new(), echo(), server(FakeReply::error(400, "no luck")));
    client.add("a", &model);
    client.add("b", &rival);
    let fake = client.open_channel(ChannelKind::Telegram, "a/m");
    client.admit(GUEST, false);
    let exchange = |said: &str, expected: &str| {
        fake.say(GUEST, said);
        fake.wait_for(GUESTS_CHAT, expected)
    };
    fake.say(GUEST, "one");
    exchange("two", "two of 3");
    exchange("/compare", "has not chosen any agents");
    client.edit_channel(|settings| settings.compared = vec!["b/m".into()]).unwrap();
    assert!(exchange("/compare", "two of 1").text().starts_with("a/m"));
    assert!(fake.wait_for(GUESTS_CHAT, "no luck").text().starts_with("b/m"));

    exchange("hang", "so far");
    fake.say(GUEST, "never asked");
    exchange("/status", "answering, and 1 more to come");
    assert!(exchange("/stop", "(stopped)").text().starts_with("so far"));
    exchange("!new", "starts a new conversation");
    exchange("three", "three of 1");

    let latest = client.history()[0].id;
    client.run(HistoryCommand::Delete { id: latest, undoable: true });
    exchange("four", "four of 1");
    client.run(ChannelCommand::Expel { name: "bot".into(), member: GUEST.into() });
    exchange("five", "not admitted");
    assert!(!model.requests().iter().any(|request| ["never asked", "five"].contains(&last_prompt(request))));
}

fn save_workflow(client: &mut Client, step: Value) -> WorkflowId {
    let nodes = json!([{"id": "start", "type": "start"}, step, {"id": "end", "type": "end", "output": "It was {{ step.answer }}"}]);
    let edges = json!([{"from": "start", "to": "step"}, {"from": "step", "to": "end"}]);
    let workflow = serde_json::from_value(json!({"name": "Flow", "nodes": nodes, "edges": edges})).unwrap();
    let id = WorkflowId::generate();
    client.get::<WorkflowSummary>(WorkflowCommand::Save { id, workflow, based_on: None });
    id
}

#[test]
fn a_workflow_asks_the_person_who_talks_to_it() {
    let mut client = Client::new();
    save_workflow(&mut client, json!({"id": "step", "type": "ask", "question": "Ship?", "choices": ["Now", "Later"]}));
    let fake = client.open_channel(ChannelKind::Slack, "Flow");
    client.admit(OWNER, true);
    client.admit(GUEST, false);
    fake.say(GUEST, "go");
    fake.wait_for(GUESTS_CHAT, "Ship?");
    fake.press(GUEST, &fake.wait_for(GUESTS_CHAT, " waits."), "Later");
    fake.wait_for(GUESTS_CHAT, "It was Later");
    assert!(fake.posts().iter().all(|post| post.chat == GUESTS_CHAT));
}

#[test]
fn a_question_from_elsewhere_reaches_the_owner_and_takes_a_written_answer() {
    let mut client = Client::new();
    let id = save_workflow(&mut client, json!({"id": "step", "type": "ask", "question": "Which name?"}));
    let fake = client.open_channel(ChannelKind::Feishu, "Flow");
    client.admit(OWNER, true);
    let (source, part) = (WorkflowSource::Saved(id), WorkflowPart::Whole);
    client.get::<WorkflowRun>(WorkflowCommand::Run { source, input: json!({}), part, use_pins: false });
    fake.wait_for(OWNERS_CHAT, "Which name?");
    let question = fake.wait_for(OWNERS_CHAT, " waits.");
    let command = question.text().split('`').nth(1).unwrap();
    fake.say(OWNER, &format!("{command} Plenum"));
    let output = client.wait_for(|event| match event {
        Event::Workflow(WorkflowEvent::RunChanged { view, .. }) => view.output.clone(),
        _ => None,
    });
    assert_eq!(json!(output), "It was Plenum");
    fake.press(OWNER, &question, "Dismiss");
    fake.wait_for(OWNERS_CHAT, "no longer waits");
}

#[test]
fn buttons_outlive_a_restart_and_a_denial_changes_nothing() {
    let mut client = Client::new();
    let (model, project) = client.add_helper();
    let fake = client.open_channel(ChannelKind::Discord, "helper");
    client.admit(OWNER, true);
    client.admit(GUEST, false);
    fake.say_in_group(GUEST, true, "take a note");
    fake.wait_for(FakeChannel::GROUP, "Waiting for an owner");
    let question = fake.wait_for(OWNERS_CHAT, " waits.");

    let mut client = client.restart();
    client.run(ChannelCommand::Attend);
    fake.press(OWNER, &question, "Deny");
    fake.wait_for(FakeChannel::GROUP, "Finished.");
    assert!(model.tool_results().len() == 1 && !project.path().join("note.txt").exists());
}

#[test]
fn five_wrong_codes_bar_that_person_alone_and_spend_nothing() {
    let (mut client, model) = (Client::new(), echo());
    client.add("a", &model);
    let fake = client.open_channel(ChannelKind::Telegram, "a/m");
    let PairingCode { code, .. } = client.get(ChannelCommand::Pair { name: "bot".into(), as_owner: true });
    (0..5).for_each(|guess| fake.say(GUEST, &format!("/pair {guess}")));
    fake.wait_for(GUESTS_CHAT, "Wait ten minutes");
    for person in [GUEST, OWNER] {
        fake.say(person, &format!("/pair {}", code.expose()));
    }
    fake.wait_for(OWNERS_CHAT, "You are paired");
    let members = client.get::<Vec<ChannelStatus>>(ChannelCommand::List).remove(0).members;
    assert_eq!(Vec::from_iter(members.into_iter().map(|member| member.id)), [OWNER]);
}

#[test]
fn what_weakens_the_sandbox_or_is_too_long_to_read_can_only_be_turned_down() {
    let unconfined = vec![Need::Unconfined { command: "true".into() }];
    for (text, needs, reason) in
        [("true".into(), unconfined, "weaken the sandbox"), ("word ".repeat(5000), Vec::new(), "too long to review")]
    {
        let (mut client, model) = (Client::new(), echo());
        client.add("a", &model);
        let choice = |(id, stance): (&str, _)| Choice { id: id.into(), label: String::new(), stance };
        let form = Form::Choices([("yes", Stance::Allow), ("no", Stance::Deny)].map(choice).into());
        let item = InboxItem {
            id: InboxId::generate(),
            asker: "helper".into(),
            run: None,
            conversation: None,
            asked_at: jiff::Timestamp::now(),
            source: InboxSource::Permission { answer: None },
            question: Inquiry { text, needs, form, ..Inquiry::default() },
        };
        // It stands in for another process, which waits for the answer.
        let mut asker = Store::open(&client.home()).unwrap();
        asker.add_to_inbox(&item).unwrap();
        let fake = client.open_channel(ChannelKind::Telegram, "a/m");
        client.admit(OWNER, true);
        let question = fake.wait_for(OWNERS_CHAT, " waits.");
        assert!(question.text().contains(reason));
        assert_eq!(Vec::from_iter(question.buttons.iter().map(|(label, _)| label.as_str())), ["Deny"]);

        fake.say(OWNER, &format!("/choose {} 1", code_of(&question)));
        fake.say_in_group(OWNER, true, &format!("/answer {} yes", code_of(&question)));
        fake.wait_for(FakeChannel::GROUP, reason);
        assert_eq!(client.question_count(), 1);
        fake.press(OWNER, &question, "Deny");
        fake.wait_for(OWNERS_CHAT, ": Deny.");
    }
}

#[test]
fn a_press_that_dingtalk_delivers_again_gets_no_second_reply() {
    let mut client = Client::new();
    let (_model, _project) = client.add_helper();
    let fake = client.open_channel(ChannelKind::Dingtalk, "helper");
    client.admit(OWNER, true);
    fake.say(OWNER, "take a note");
    fake.press(OWNER, &fake.wait_for(OWNERS_CHAT, " waits."), "Allow");
    fake.wait_for(OWNERS_CHAT, "Finished.");
    fake.redeliver();
    fake.say(OWNER, "/help");
    fake.wait_for(OWNERS_CHAT, "Write to me");
    assert!(!fake.posts().iter().any(|post| post.text().contains("That failed")), "{:?}", fake.posts());
}

fn code_of(question: &plenum_testing::Post) -> &str {
    question.text().split(' ').nth(1).unwrap()
}

#[test]
fn a_member_answers_neither_a_permission_of_their_own_chat_nor_another_chats_question() {
    let mut client = Client::new();
    let (_model, project) = client.add_helper();
    save_workflow(&mut client, json!({"id": "step", "type": "ask", "question": "Ship?", "choices": ["Now", "Later"]}));
    let fake = client.open_channel(ChannelKind::Telegram, "helper");
    client.admit(OWNER, true);
    client.admit(GUEST, false);
    fake.say(GUEST, "take a note");
    let permission = fake.wait_for(OWNERS_CHAT, " waits.");
    client.edit_channel(|settings| settings.agent = "Flow".into()).unwrap();
    fake.say_in_group(OWNER, true, "go");
    let question = fake.wait_for(FakeChannel::GROUP, " waits.");

    for code in [&permission, &question].map(code_of) {
        for order in [format!("/choose {code} 1"), format!("/answer {code} Now"), format!("/dismiss {code}")] {
            fake.say(GUEST, &order);
        }
    }
    // Messages are taken in turn, so those before it have been.
    fake.say(GUEST, "/status");
    fake.wait_for(GUESTS_CHAT, "You: member");
    fake.wait_for(GUESTS_CHAT, "Only an owner");
    assert!(fake.posts().iter().all(|post| post.chat != GUESTS_CHAT || post.buttons.is_empty()));

    fake.press(OWNER, &question, "Later");
    fake.wait_for(FakeChannel::GROUP, "It was Later");
    fake.press(OWNER, &permission, "Deny");
    fake.wait_for(OWNERS_CHAT, ": Deny.");
    assert!(!project.path().join("note.txt").exists());
}

#[test]
fn where_dingtalk_refuses_cards_an_answer_comes_once_and_whole() {
    let mut client = Client::new();
    let (_model, dictation) = dictated(&mut client);
    let fake = client.open_channel(ChannelKind::Dingtalk, "a/m");
    fake.restrict();
    client.admit(OWNER, true);
    fake.say(OWNER, "greet");
    dictation.send("Hello".into()).unwrap();
    client.first_words();
    fake.say(OWNER, "/status");
    fake.wait_for(OWNERS_CHAT, "answering");
    dictation.send(" there".into()).unwrap();
    drop(dictation);
    assert_eq!(fake.wait_for(OWNERS_CHAT, "Hello").versions, ["Hello there"]);
}

#[test]
fn dingtalks_buttons_work_in_a_group_and_become_commands_where_cards_are_refused() {
    let mut client = Client::new();
    save_workflow(&mut client, json!({"id": "step", "type": "ask", "question": "Ship?", "choices": ["Now", "Later"]}));
    let fake = client.open_channel(ChannelKind::Dingtalk, "Flow");
    client.admit(GUEST, false);
    fake.say_in_group(GUEST, true, "go");
    fake.press(GUEST, &fake.wait_for(FakeChannel::GROUP, " waits."), "Later");
    fake.wait_for(FakeChannel::GROUP, "It was Later");

    fake.restrict();
    fake.say(GUEST, "go");
    let question = fake.wait_for(GUESTS_CHAT, " waits.");
    let offered = question.text().lines().find_map(|line| line.strip_suffix("` Now")).unwrap();
    fake.say(GUEST, offered.trim_start_matches('`'));
    fake.wait_for(GUESTS_CHAT, "It was Now");
}

#[test]
fn discords_last_session_of_the_day_is_not_started() {
    let (mut client, model, fake) = (Client::new(), echo(), FakeChannel::start("discord"));
    client.add("a", &model);
    fake.restrict();
    client.get::<ChannelStatus>(ChannelCommand::Save(Box::new(draft(&fake, ChannelKind::Discord, "a/m"))));
    client.run(ChannelCommand::Attend);
    client.channel_state(|state| matches!(state, ChannelState::Failed(why) if why.to_string().contains("too often")));
}

#[test]
fn one_process_runs_the_channels_and_another_takes_over() {
    let (mut first, model) = (Client::new(), echo());
    first.add("a", &model);
    let fake = first.open_channel(ChannelKind::Slack, "a/m");
    first.channel_state(|state| matches!(state, ChannelState::Connected { .. }));
    let mut second = first.another(Role::System);
    second.run(ChannelCommand::Attend);
    second.admit(OWNER, true);
    assert_eq!(
        second.get::<Vec<ChannelStatus>>(ChannelCommand::List)[0].state,
        ChannelState::Connected { bot: "plenum".into() }
    );
    fake.say(OWNER, "one");
    fake.wait_for(OWNERS_CHAT, "one of 1");
    fake.wait_for_acknowledgements();

    drop(first);
    fake.hang_up();
    fake.say(OWNER, "two");
    fake.wait_for(OWNERS_CHAT, "two of 3");
}

#[test]
fn bad_settings_are_refused_and_credentials_go_only_where_they_were_meant_to() {
    let (mut client, model) = (Client::new(), echo());
    client.add("a", &model);
    let fake = FakeChannel::start("slack");
    let good = draft(&fake, ChannelKind::Slack, "a/m");
    let mut save = |edit: fn(&mut ChannelDraft)| {
        let mut draft = good.clone();
        edit(&mut draft);
        client
            .send::<ChannelStatus>(ChannelCommand::Save(Box::new(draft)))
            .map_err(|problem| json!(problem)["cause"].take())
            .err()
    };
    assert_eq!(save(|draft| draft.credentials.reverse()), Some(json!("channel-credentials-needed")));
    assert_eq!(save(|draft| draft.settings.url = "http://chat.test".into()), Some(json!("channel-not-encrypted")));
    assert_eq!(save(|draft| draft.settings.agent = "nobody".into()), Some(json!("no-such-connection")));
    assert_eq!([save(|_| ()), save(|_| ())], [None, Some(json!("name-taken"))]);
    let moved = client.edit_channel(|settings| settings.url += "/other");
    assert!(matches!(moved, Err(Problem::SecretForOtherOrigin { .. })));
    client.run(ChannelCommand::Remove { name: "bot".into() });
    assert!(holders(&client.home(), fake.credentials()[0]).is_empty());
}

#[test]
fn workflows_follow_a_channels_rename_and_the_channel_follows_its_agents() {
    let (mut client, models, fake) = (Client::new(), echo(), FakeChannel::start("telegram"));
    let replaces = Some(client.add("old", &models).id);
    client.get::<ChannelStatus>(ChannelCommand::Save(Box::new(draft(&fake, ChannelKind::Telegram, "old/m"))));
    let naming = |channel: &str| -> Box<workflow::Workflow> {
        let nodes = [channel, "other"].map(|channel| json!({"id": "tell", "type": "send", "channel": channel}));
        let triggers = json!([{"channel": channel, "enabled": true}]);
        serde_json::from_value(json!({"name": "Flow", "nodes": nodes, "triggers": triggers})).unwrap()
    };
    let id = WorkflowId::generate();
    client.get::<WorkflowSummary>(WorkflowCommand::Save { id, based_on: None, workflow: naming("bot") });
    client.edit_channel(|settings| settings.name = "phone".into()).unwrap();
    assert_eq!(client.get::<SavedWorkflow>(WorkflowCommand::Open { id, revision: None }).workflow, naming("phone"));

    client.save(ConnectionDraft { replaces, ..crate::client::draft("new", &models) }).unwrap();
    assert_eq!(client.get::<Vec<ChannelStatus>>(ChannelCommand::List)[0].settings.agent.as_str(), "new/m");
}
