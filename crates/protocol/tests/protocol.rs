//! The little logic that the protocol has, and the shapes that clients and stored data rely on.

use jiff::Timestamp;
use plenum_protocol::*;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use strum::VariantNames;

fn with_an_answer(status: Status) -> Conversation {
    let (id, created_at) = (ConversationId::generate(), Timestamp::UNIX_EPOCH);
    let answer = json!({
        "agent": "a/m", "column": ColumnId::generate(), "run": RunId::generate(), "status": status,
        "wait": {"cause": "server"}, "notices": [], "figures": {},
    });
    let conversation = json!({
        "outline": {"id": id, "kind": "chat", "title": "", "updated_at": created_at, "columns": [], "best": {}, "pinned": false, "archived": false, "tags": []},
        "messages": [
            {"id": MessageId::generate(), "conversation": id, "created_at": created_at, "parts": [], "origin": {"agent": answer}},
        ],
    });
    serde_json::from_value(conversation).expect("this is the stored shape")
}

fn delta(conversation: &Conversation, offset: usize, text: &str) -> Delta {
    let message = conversation.messages[0].id;
    Delta { message, channel: Channel::Text, offset, text: text.into(), figures: Figures::default() }
}

#[test]
fn the_first_slash_splits_an_agents_name() {
    for (name, connection, model) in [("a", "a", None), ("a/", "a", None), ("a/meta/llama", "a", Some("meta/llama"))] {
        let name = AgentName::from(name);
        assert_eq!((name.connection(), name.model()), (connection, model));
    }
}

#[test]
fn calls_may_not_loop_or_go_too_deep() {
    let root = CallContext::root(RunId::generate(), "0".into());
    let inner = root.descend("1".into()).unwrap();
    assert_eq!((root.caller(), inner.caller()), (None, Some(&"0".into())));
    assert_eq!(inner.descend("0".into()), Err(Problem::CallCycle { agent: "0".into() }));
    let descend =
        |depth| (1..depth).try_fold(root.clone(), |call, level: usize| call.descend(level.to_string().as_str().into()));
    assert!(descend(MAX_CALL_DEPTH).is_ok());
    assert_eq!(descend(MAX_CALL_DEPTH + 1), Err(Problem::CallTooDeep { limit: MAX_CALL_DEPTH }));
}

#[test]
fn problems_are_flat_and_no_two_share_a_tag() {
    let shared: Vec<_> = Problem::VARIANTS.iter().filter(|tag| AgentProblem::VARIANTS.contains(tag)).collect();
    assert!(shared.is_empty(), "{shared:?}");
    let cases = [
        (Problem::NameTaken { name: "a".into() }, json!({"cause": "name-taken", "name": "a"})),
        (AgentProblem::Refused { url: "u".into() }.into(), json!({"cause": "refused", "url": "u"})),
    ];
    for (problem, shape) in cases {
        assert_eq!(serde_json::to_value(&problem).unwrap(), shape);
        assert_eq!(serde_json::from_value::<Problem>(shape).unwrap(), problem);
    }
}

#[test]
fn a_command_never_prints_its_key() {
    let draft = ConnectionDraft { key: KeyDraft::Pasted(Secret::new("sk-1234")), ..Default::default() };
    assert!(!format!("{:?}", Command::from(ConnectionCommand::Save(Box::new(draft)))).contains("sk-1234"));
}

#[test]
fn speed_needs_two_tokens_and_prefers_the_servers_count() {
    let mut figures = Figures { estimated_output_tokens: 11, writing_ms: 500, ..Default::default() };
    assert_eq!(figures.tokens_per_second(), Some(20.0));
    assert_eq!(Figures { writing_ms: 0, ..figures }.tokens_per_second(), None);
    figures.usage.output_tokens = Some(1);
    assert_eq!(figures.tokens_per_second(), None);
}

#[test]
fn a_signed_part_is_closed() {
    let mut message = with_an_answer(Status::Running).messages.remove(0);
    message.append(Channel::Text, "signed");
    message.parts[0].opaque = Some(json!("signature"));
    message.append(Channel::Text, " and");
    message.append(Channel::Text, " more");
    assert_eq!(Vec::from_iter(message.pieces(Channel::Text)), ["signed", " and more"]);
}

#[test]
fn a_delta_after_a_gap_or_after_the_end_changes_nothing() {
    for (status, offset) in [(Status::Running, 1), (Status::Stopped, 0)] {
        let before = with_an_answer(status);
        let mut after = before.clone();
        assert_eq!(after.extend(&delta(&before, offset, "late")), "");
        assert_eq!(after, before);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_snapshot_that_is_ahead_repeats_no_text(pieces in prop::collection::vec("[a猫🦀]{0,4}", 0..8), ahead in 0..20usize) {
        let whole = pieces.concat();
        let mut conversation = with_an_answer(Status::Running);
        let mut shown: String = whole.chars().take(ahead).collect();
        conversation.messages[0].append(Channel::Text, &shown);
        let mut offset = 0;
        for piece in &pieces {
            shown += conversation.extend(&delta(&conversation, offset, piece));
            offset += piece.len();
        }
        prop_assert_eq!((&shown, &conversation.messages[0].text()), (&whole, &whole));
    }
}

#[test]
fn fuzzed_addresses_and_command_lines_are_read_or_refused() {
    let samples =
        ["https://u:p@a.test:8/v1/chat/completions?a=1#b", "[::]:11434/api", "0.0.0.0", r#"npx -y "a b" 'c' d\ e"#];
    plenum_testing::fuzz_text(&samples, |text| {
        drop(split_command(text));
        address::kind_of_route(text);
        for kind in [Kind::Openai, Kind::Ollama, Kind::Gemini, Kind::A2a] {
            if let Ok(base) = address::base_url(text, Some(kind)) {
                let origin = |url: &str| address::web(url).unwrap().origin();
                assert_eq!(origin(&base), origin(&address::model_chat_url(&base, kind, text)));
            }
        }
    });
}
