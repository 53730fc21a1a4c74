use plenum_protocol::{AgentProblem, Remark};
use plenum_testing::FakeTracker;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

const KINDS: [TrackerKind; 3] = [TrackerKind::Github, TrackerKind::Gitlab, TrackerKind::Linear];

fn client_at(kind: TrackerKind, address: &str, key: &str) -> Client {
    Client::new(locate(Some(kind), address, "").expect("an address"), Some(Secret::new(key)))
}

fn connected(kind: TrackerKind) -> (FakeTracker, Client) {
    let fake = FakeTracker::start(&["A bug", "A wish", "Another bug", "A third bug"]);
    let client = client_at(kind, &fake.address(&kind.to_string()), FakeTracker::KEY);
    (fake, client)
}

async fn keys(client: &Client, label: &str) -> String {
    Vec::from_iter(client.issues(label).await.expect("issues").into_iter().map(|issue| issue.key)).join(" ")
}

#[tokio::test]
async fn issues_come_from_every_page_and_pull_requests_are_not_among_them() {
    for (kind, lead) in KINDS.into_iter().zip(["#", "#", "ENG-"]) {
        let (_fake, client) = connected(kind);
        assert_eq!(keys(&client, "").await, "@1 @2 @3 @4".replace('@', lead));
        assert_eq!(keys(&client, "bug").await, "@1 @3 @4".replace('@', lead));
        assert_eq!(client.issues("").await.unwrap()[0].labels, ["bug"]);
    }
}

#[tokio::test]
async fn a_wrong_key_and_a_wrong_name_are_told_apart() {
    for kind in KINDS {
        let (fake, client) = connected(kind);
        assert_eq!(client.check().await, Ok(()));
        let address = fake.address(&kind.to_string());
        let refusal = client_at(kind, &address, "other-key").check().await.unwrap_err();
        assert!(matches!(refusal, Problem::Agent(AgentProblem::KeyRefused { .. })), "{refusal}");
        let refusal = client_at(kind, &format!("{address}x"), FakeTracker::KEY).check().await.unwrap_err();
        assert!(matches!(refusal, Problem::Tracker(TrackerProblem::TrackerNotFound { .. })), "{refusal}");
    }
}

#[tokio::test]
async fn a_short_rate_limit_is_waited_out_and_a_long_one_is_told() {
    let soon = jiff::Timestamp::now().as_second() + 590;
    let linear = json!({"errors": [{"message": "Slow down", "extensions": {"code": "RATELIMITED"}}]});
    let typed = json!({"errors": [{"message": "Slow down", "extensions": {"type": "ratelimited"}}]});
    let endpoint = "X-RateLimit-Endpoint-Requests";
    let limits = [
        (403, format!("x-ratelimit-remaining: 0\r\nx-ratelimit-reset: {soon}\r\n"), json!({"message": "Spent"})),
        (429, format!("RateLimit-Remaining: 0\r\nRateLimit-Reset: {soon}\r\n"), Value::Null),
        (400, format!("X-RateLimit-Requests-Remaining: 0\r\nX-RateLimit-Requests-Reset: {soon}000\r\n"), linear),
        (400, format!("{endpoint}-Remaining: 0\r\n{endpoint}-Reset: {soon}000\r\n"), typed),
    ];
    for (kind, limit) in KINDS.into_iter().chain([TrackerKind::Linear]).zip(limits) {
        let (fake, client) = connected(kind);
        fake.state().faults.push_back((limit.0, "Retry-After: 0\r\n".into(), limit.2.clone()));
        assert_eq!(client.check().await, Ok(()));
        fake.state().faults.push_back(limit);
        let refusal = client.check().await.unwrap_err();
        assert!(
            matches!(refusal, Problem::Tracker(TrackerProblem::TrackerLimited { minutes: 9..=10, .. })),
            "{refusal}"
        );
        assert_eq!(fake.state().requests.len(), 3);
    }
}

#[tokio::test]
async fn a_read_is_repeated_after_a_fault_and_a_write_is_not() {
    let (fake, client) = connected(TrackerKind::Github);
    let fault = (502, String::new(), json!({"message": "Bad", "errors": [{"message": FakeTracker::KEY}]}));
    fake.state().faults.push_back(fault.clone());
    assert_eq!(client.check().await, Ok(()));
    fake.state().faults.push_back(fault);
    assert!(client.comment("#1", None, "Hi").await.unwrap_err().to_string().ends_with("(HTTP 502): Bad: …"));
    assert!(fake.state().comments.is_empty());
}

#[tokio::test]
async fn the_key_does_not_follow_a_link_to_another_origin() {
    let ((fake, client), other) = (connected(TrackerKind::Gitlab), FakeTracker::start(&[]));
    let link = format!("Link: <{}?page=2>; rel=\"next\"\r\n", other.address("gitlab"));
    fake.state().faults.push_back((200, link.clone(), json!([])));
    assert!(matches!(client.issues("").await, Err(Problem::Agent(AgentProblem::Redirected { .. }))));
    fake.state().faults.push_back((200, link + "X-Next-Page: 2\r\n", json!([])));
    assert_eq!(keys(&client, "").await, "#3 #4");
    assert!(other.state().requests.is_empty());
}

#[tokio::test]
async fn one_comment_is_kept_up_to_date() {
    for kind in KINDS {
        let (fake, client) = connected(kind);
        let id = client.comment("#1", None, "Started").await.unwrap();
        assert_eq!(client.comment("#1", Some(&id), "Done").await.unwrap(), id);
        assert_eq!(fake.state().comments, ["Done"]);
        assert!(client.comment("../../x", None, "Hi").await.is_err());
        fake.state().comments.clear();
        client.comment("#1", Some(&id), "Again").await.unwrap();
        assert_eq!(fake.state().comments, ["Again"]);
    }
}

#[tokio::test]
async fn linear_follows_by_the_types_of_the_teams_states() {
    let (fake, client) = connected(TrackerKind::Linear);
    for stage in [Stage::Started, Stage::InReview, Stage::Done] {
        client.advance("ENG-1", stage).await.unwrap();
    }
    assert_eq!(fake.state().states, ["Doing", "In Review", "Done"]);
}

#[tokio::test]
async fn a_branch_is_proposed_once() {
    for (kind, title) in KINDS.into_iter().zip(["Fix", "Draft: Fix"]) {
        let (fake, client) = connected(kind);
        let proposal = Proposal { branch: "task/1", base: "main", title: "Fix", body: "", is_draft: true };
        for _ in 0..2 {
            assert_eq!(client.propose(&proposal).await.unwrap(), "https://tracker.test/pull/8");
        }
        assert_eq!(Vec::from_iter(fake.state().pulls.iter().map(|pull| pull["title"].clone())), [title]);
    }
}

#[tokio::test]
async fn a_long_title_is_cut_to_what_gitlab_takes() {
    let ((fake, client), title) = (connected(TrackerKind::Gitlab), "猫".repeat(300));
    client.propose(&Proposal { branch: "a", base: "main", title: &title, body: "", is_draft: true }).await.unwrap();
    assert_eq!(fake.state().pulls[0]["title"], format!("Draft: {}", "猫".repeat(248)));
}

#[tokio::test]
async fn a_merge_request_that_is_not_prepared_yet_has_nothing_to_read() {
    let (fake, client) = connected(TrackerKind::Gitlab);
    let fresh = json!({"title": "Count", "web_url": "", "sha": null, "diff_refs": null});
    fake.state().faults.extend([fresh, json!([])].map(|body| (200, String::new(), body)));
    assert!(client.pull(7).await.unwrap().prompts().0.is_empty());
}

#[tokio::test]
async fn remarks_stand_on_added_lines_and_the_rest_go_into_the_summary() {
    for kind in [TrackerKind::Github, TrackerKind::Gitlab] {
        let (fake, client) = connected(kind);
        let Pull { title, url, head, .. } = client.pull(7).await.unwrap();
        let (prompts, left_out) = client.pull(7).await.unwrap().prompts();
        assert!(prompts[0].contains("    1  one\n      -two\n    2 +2\n    3 +three\n"), "{}", prompts[0]);
        let remarks = [3, 40].map(|line| Remark { path: "notes.txt".into(), line, text: "Why?".into() }).into();
        let review = PullReview {
            number: 7,
            title,
            url,
            head,
            agent: "a/m".into(),
            summary: "/merge".into(),
            remarks,
            left_out,
        };
        client.post_review(&review).await.unwrap();
        let posted = fake.state().reviews.clone();
        let line = if kind == TrackerKind::Github { "/comments/0/line" } else { "/position/new_line" };
        assert_eq!(posted[0].pointer(line), Some(&json!(3)));
        let summary = posted.last().and_then(|last| last["body"].as_str()).unwrap();
        assert!(summary.starts_with("\u{200B}/merge\n\n- notes.txt:40: Why?\n\nNot read: logo.png"), "{summary}");

        let vast = PullReview { left_out: vec!["a".into(); 3000], ..review.clone() };
        assert!(review::summary(&vast, &[]).contains("a, and 2950 more"));

        fake.state().head = "def".into();
        assert_eq!(client.post_review(&review).await, Err(TrackerProblem::PullMoved { number: 7 }.into()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_path_never_leaves_its_route(text in "(https://h/|git@h:)?[a-c./:@%?# -]{0,12}", kind in 0..3usize) {
        if let Ok(Place { path, .. }) = locate(Some(KINDS[kind]), &text, "") {
            prop_assert!(!path.contains(['%', '?', '#', ' ']) && path.split('/').all(|part| !matches!(part, "" | "." | "..")));
        }
    }

    #[test]
    fn defusing_only_adds_breaks(text in "[a1/@#!\\[< \n猫]{0,20}") {
        let safe = defused(&text);
        prop_assert!(!safe.contains("@a") && !safe.contains("\n/") && !safe.starts_with('/'));
        prop_assert_eq!(safe.replace('\u{200B}', ""), text);
    }
}

#[test]
fn fuzzed_addresses_and_remarks_are_harmless() {
    let samples = ["git@gitlab.a.test:b/c/d.git", "https://github.com/a/b/issues/1", "/close @ann #1 ![a](b) <img>"];
    plenum_testing::fuzz_text(&samples, |text| {
        assert!(!locate(None, text, "").is_ok_and(|place| place.path.split('/').any(|part| part == "..")));
        assert!(!crate::text::defused(text).contains("@a"));
    });
}
