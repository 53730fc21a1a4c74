//! Memories, code search and artifacts.

use std::fs;

use plenum_testing::{FakeModels, Reply};
use serde_json::{Value, json};

use crate::{
    harness::{Plenum, each, listener, text},
    peers::{peer, serve},
};

/// The project is the working folder, so the data folder lies inside it.
fn project() -> Plenum {
    let plenum = Plenum::new();
    for (path, content) in [
        ("auth.py", "def check_password(user, secret):\n    return hash(secret) == user.digest\n"),
        ("net.py", "def fetchWithRetries(url):\n    sleep(backoff)\n"),
        ("made.log", "password retries"),
        (".gitignore", "*.log\n"),
    ] {
        fs::write(plenum.scratch.path().join(path), content).unwrap();
    }
    plenum
}

/// Paths of code, and texts of memories.
fn found(plenum: &Plenum, arguments: &[&str]) -> Vec<String> {
    let found = plenum.json(&[&["memory", "search"], arguments].concat());
    let name =
        |result: &Value| result["code"]["path"].as_str().unwrap_or_else(|| text(&result["memory"]["text"])).to_owned();
    found["results"].as_array().unwrap().iter().map(name).collect()
}

/// `agent`'s model makes these calls in the project.
fn work(plenum: &Plenum, agent: &str, steps: &[(&'static str, Value)]) -> FakeModels {
    let server = FakeModels::calling(steps);
    let connection = format!("{agent}-server");
    plenum.json(&["agent", "add", &connection, &server.url()]);
    plenum.json(&[
        "assistant",
        "add",
        agent,
        "--model",
        &format!("{connection}/m"),
        "--tools",
        "read,write,shell,memory",
    ]);
    plenum.json(&["ask", agent, "Do the work", "--project", "project", "--yes"]);
    server
}

#[test]
fn memories_are_edited_and_found_with_the_code_by_words_alone() {
    let plenum = project();
    let add = ["memory", "add", "Retrying hides the first error", "--kind", "pitfall", "--file"];
    let memory = plenum.json(&[&add[..], &["./net.py"]].concat());
    assert_eq!(plenum.json(&[&add[..], &["auth.py"]].concat())["files"], json!(["auth.py", "net.py"]));
    assert!(text(&plenum.failure(&[&add[..], &["../other"]].concat())["error"]).contains("within the project"));
    assert!(text(&plenum.failure(&["memory", "add", &"x".repeat(2001)])["error"]).contains("1 to 2000"));

    fs::write(plenum.home().join("secrets.json"), r#"{"password": "retry"}"#).unwrap();
    assert_eq!(found(&plenum, &["password"]), ["auth.py"]);
    assert_eq!(found(&plenum, &["retry", "--in", "code"]), ["net.py"]);
    assert_eq!(found(&plenum, &["retry", "--in", "memories"]), ["Retrying hides the first error"]);
    assert!(
        text(&plenum.failure(&["memory", "search", "retry", "--by", "meaning"])["error"]).contains("not downloaded")
    );
    assert!(!plenum.home().join("models").exists());

    let id = text(&memory["id"]);
    let edited = plenum.json(&["memory", "edit", id, "--text", "Waits double", "--file", ""]);
    assert_eq!((&edited["kind"], &edited["files"]), (&json!("pitfall"), &json!([])));
    assert_eq!(each(&plenum.json(&["memory", "list"]), "text"), ["Waits double"]);
    plenum.json(&["memory", "remove", id]);
    plenum.failure(&["memory", "show", id]);
}

#[test]
fn a_connection_embeds_only_what_changed_and_words_stand_in_when_it_fails() {
    let plenum = project();
    let server = plenum.model("fake", |request| {
        let embed = |input: &Value| {
            let is_about_signing_in = ["password", "login"].iter().any(|word| text(input).contains(word));
            json!({"embedding": if is_about_signing_in { [1, 0] } else { [0, 1] }})
        };
        Reply::json(200, &json!({"data": Value::from_iter(request["input"].as_array().unwrap().iter().map(embed))}))
    });
    plenum.failure(&["memory", "model", "nobody/m"]);
    plenum.json(&["memory", "model", "fake/m"]);
    assert_eq!(plenum.json(&["memory", "index"])["embedded"], 2);
    plenum.json(&["agent", "rename", "fake", "renamed"]);
    fs::write(plenum.scratch.path().join("net.py"), "changed").unwrap();
    assert_eq!(found(&plenum, &["login"]), ["auth.py"]);
    let sent = Vec::from_iter(server.requests().iter().skip(1).map(|request| request["input"].clone()));
    assert_eq!(sent, [json!(["login"]), json!(["net.py\nchanged"])]);

    server.require_key("another");
    assert!(plenum.json(&["memory", "search", "changed"])["without_meaning"].is_string());
    assert_eq!(found(&plenum, &["changed"]), ["net.py"]);
}

#[test]
fn embeddings_are_booked_and_held_to_the_daily_limit() {
    let plenum = project();
    let server = plenum.model("fake", |request| {
        Reply::json(200, &json!({"embeddings": vec![[1, 0]; request["input"].as_array().unwrap().len()]}))
    });
    plenum.json(&["price", "set", "fake/m", "--input", "1000000", "--output", "0"]);
    plenum.json(&["memory", "model", "fake/m"]);
    let spent = || plenum.json(&["activity", "limit"])["spent_today_dollars"].as_f64().unwrap();
    plenum.json(&["memory", "index"]);
    let for_index = spent();
    plenum.json(&["memory", "search", "word"]);
    assert!(for_index > 0.0 && spent() == for_index + 1.0);

    plenum.json(&["activity", "limit", "1"]);
    assert!(text(&plenum.json(&["memory", "search", "word"])["without_meaning"]).contains("limit"));
    assert_eq!(server.requests().len(), 2);
    plenum.json(&["activity", "limit", "--clear"]);
    server.require_key("another");
    plenum.json(&["memory", "search", "word"]);
    assert_eq!(spent(), for_index + 1.0, "a refused call costs nothing");
}

#[test]
fn an_assistant_remembers_for_the_next_and_its_files_are_kept_until_the_conversation_goes() {
    let plenum = Plenum::new();
    let folder = plenum.scratch.path().join("project");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("chart.bin"), b"\0\xFF").unwrap();
    fs::write(plenum.scratch.path().join("outside"), "private").unwrap();
    let first = work(
        &plenum,
        "first",
        &[
            ("write", json!({"path": "notes.md", "content": "early draft\n"})),
            ("write", json!({"path": "notes.md", "content": "zebra crossing\n"})),
            ("save_artifact", json!({"path": "chart.bin"})),
            ("save_artifact", json!({"path": "../outside"})),
            ("remember", json!({"text": "Notes are in Markdown", "files": ["notes.md"]})),
        ],
    );
    assert!(first.tool_results()[3].contains("outside the"), "{:?}", first.tool_results());
    let second = work(&plenum, "second", &[("search_memory", json!({})), ("search_code", json!({"query": "zebras"}))]);
    let told = second.tool_results();
    assert!(told[0].contains("Notes are in Markdown") && told[1].contains("notes.md:1-1"), "{told:?}");

    let artifacts = plenum.json(&["artifact", "list"]);
    let ids = each(&artifacts, "id");
    assert_eq!(ids.len(), 2);
    assert_eq!(plenum.run(&["artifact", "show", ids[1]]).exited(0).stdout, "zebra crossing\n");
    assert_eq!(plenum.json(&["artifact", "show", ids[1], "--version", "1"])["text"], "early draft\n");
    plenum.failure(&["artifact", "show", ids[0]]);
    plenum.json(&["artifact", "export", ids[0], "copy.bin"]);
    assert_eq!(fs::read(plenum.scratch.path().join("copy.bin")).unwrap(), b"\0\xFF");

    let memory = || plenum.json(&["memory", "list", "--project", "project"])[0].clone();
    let run = &artifacts[1]["latest"]["run"];
    assert_eq!(&memory()["runs"][0], run);
    plenum.json(&["history", "delete", text(&run["conversation"])]);
    assert_eq!((plenum.json(&["artifact", "list"]), memory()["runs"].clone()), (json!([]), json!([])));
    assert_eq!(plenum.files_holding("early draft"), Vec::<std::path::PathBuf>::new());
}

#[test]
#[ignore = "needs peers"]
fn the_built_in_model_is_downloaded_when_chosen_and_finds_code_that_shares_no_word() {
    let (mut plenum, port) = (project(), listener().1);
    let _mirror = serve(peer("mirror", &plenum), port, "/");
    plenum.set("HF_ENDPOINT", &format!("http://127.0.0.1:{port}"));
    plenum.json(&["memory", "model", "built-in"]);
    assert_eq!(found(&plenum, &["verify login credentials", "--by", "words"]), [""; 0]);
    assert_eq!(found(&plenum, &["verify login credentials"])[0], "auth.py");
    assert_eq!(plenum.json(&["agent", "list"]), json!([]));
    assert!(plenum.run(&["ask", "local/all-minilm-l6-v2", "hi"]).exited(1).stderr.contains("only embeds"));
}
