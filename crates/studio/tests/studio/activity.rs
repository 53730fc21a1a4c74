use egui::Key;
use plenum_protocol::{AgentSettings, ConversationCommand, Price, SettingsCommand};
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World, call};

fn activity() -> Window {
    World::connected().open(Opening::Tab(Tab::Activity))
}

/// As another client would.
fn ask(window: &Window, agent: &str, prompt: &str) {
    let (agent, settings) = (agent.into(), AgentSettings::default());
    call(&window.engine, ConversationCommand::Ask { agent, settings, prompt: prompt.into() });
}

#[test]
fn a_run_appears_as_it_starts_and_is_stopped_from_the_list() {
    let mut window = activity();
    window.sees("Nothing has run yet").assert_idle();
    ask(&window, "fake/slow", "Go on");
    window.sees("Stop: Go on").assert_named().click("Stop: Go on").sees("Stopped").assert_idle();
    ask(&window, "fake/broken", "Fail");
    window.sees("Failed · ");
    window.restart().sees("no credit").sees("Journal: Go on");
}

#[test]
fn a_journal_is_stepped_through_by_keyboard_and_leads_to_its_conversation() {
    let mut window = activity();
    ask(&window, "fake/ant", "First");
    ask(&window, "fake/bee", "Second");
    window.until("both ends", |window| window.words().iter().filter(|words| *words == "Done").count() == 2);
    window.command("activity").key(Key::ArrowDown).key(Key::Enter).sees("Request sent: fake/ant").assert_named();
    window.key(Key::ArrowDown).sees("POST http://").sees("\"content\": \"First\"").click("Copy");
    assert!(window.clipboard.as_ref().is_some_and(|copied| copied.contains("/v1/chat/completions")));
    window.click("Asked").key(Key::End).sees("ant heard First").sees("Tokens: 7 in, 3 out").assert_idle();
    window.key(Key::Escape).key(Key::Home).key(Key::Enter).click("Open conversation").sees("bee heard Second");
    assert!(window.titles().contains(&"Second".to_owned()));
}

#[test]
fn older_runs_are_loaded_as_the_list_is_scrolled_and_only_visible_ones_are_laid_out() {
    let mut window = activity();
    (0..210).for_each(|number| ask(&window, "fake/broken", &format!("Run {number}.")));
    window.sees("Run 209.");
    let mut window = window.restart();
    window.sees("Run 209.").key(Key::End).key(Key::End).sees("Run 0.");
    assert!(!window.shows("Journal: Run 100."));
}

#[test]
fn the_limit_is_checked_warns_stops_work_and_is_lifted() {
    let mut window = activity();
    let price = Price { model: "fake/ant".into(), input_dollars: 0.0, output_dollars: 1e6, edited: true };
    call(&window.engine, SettingsCommand::SetPrice(price));
    window.fill("Daily limit in dollars", "lots").key(Key::Enter).sees("A limit must be a number");
    window.fill("Daily limit in dollars", "$6").click("Set limit").sees("$0.00 of $6.00 today");
    ask(&window, "fake/ant", "One");
    window.sees("50% of the daily limit of $6.00").sees("Done");
    ask(&window, "fake/ant", "Two");
    window.sees("Limit reached: $6.00 of $6.00");
    ask(&window, "fake/ant", "Three");
    window.sees("Failed · The daily spending limit of $6 is reached");

    window.click("Usage").sees("fake/ant").sees("Whole answer").assert_named().assert_idle();
    window.resize(640.0, 400.0).fill("Daily limit in dollars", " ").key(Key::Enter).sees("$6.00 today");
    assert!(!window.shows("of $6.00 today"));
}

#[test]
fn a_workflows_run_shows_its_steps_and_is_stopped_and_resumed() {
    let mut window = activity();
    let workflow = serde_json::json!({
        "name": "Review",
        "nodes": [
            {"id": "start", "type": "start"},
            {"id": "draft", "type": "agent", "agent": "fake/ant", "prompt": "Hello"},
            {"id": "check", "type": "ask", "question": "Good?"},
        ],
        "edges": [{"from": "start", "to": "draft"}, {"from": "draft", "to": "check"}],
    });
    let (id, workflow) = (plenum_protocol::WorkflowId::generate(), serde_json::from_value(workflow).unwrap());
    let (source, input) = (plenum_protocol::WorkflowSource::Draft { id, workflow }, serde_json::json!({}));
    call(
        &window.engine,
        plenum_protocol::WorkflowCommand::Run { source, input, part: Default::default(), use_pins: false },
    );
    window.sees("Journal: Review").click("Journal: Review").sees("Waiting for you").assert_named();
    window.key(Key::ArrowDown).key(Key::ArrowDown).sees("ant heard Hello").key(Key::Home);
    window.click("Stop").sees("Stopped").click("Resume").sees("Waiting for you").assert_idle();
}

#[test]
fn the_gateways_calls_are_listed_page_by_page() {
    use plenum_protocol::{JournaledCall, KeyId, MessageId, Problem, Status};

    let mut window = activity();
    window.sees("Nothing has run yet").click("Gateway").sees("No calls yet").assert_idle();
    let (mut store, now) = (plenum_store::Store::open(window.world.home()).unwrap(), jiff::Timestamp::now());
    for age in 0..=200 {
        store.hold_gateway_call(JournaledCall {
            id: MessageId::generate(),
            at: now - std::time::Duration::from_secs(age),
            key_id: KeyId::generate(),
            key_name: "laptop".into(),
            protocol: "openai".into(),
            agent: format!("fake/m{age}").as_str().into(),
            status: Status::Failed,
            problem: Some(Problem::EmptyPrompt),
            figures: Default::default(),
            question: format!("Asked {age}."),
            answer: String::new(),
        });
    }
    store.save().unwrap();
    window.click("Refresh").sees("Asked 0.").sees("The prompt is empty").assert_named().assert_idle();
    window.click("laptop · fake/m1 · Failed").sees("Asked 1.").key(Key::End).sees("Asked 199.").settle();
    window.key(Key::End).sees("Asked 200.");
}
