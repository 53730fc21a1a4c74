use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc,
    thread,
};

use serde_json::json;

use crate::harness::{Plenum, each, echo, listener, text, wait_for};

/// With a hub of the test's own, which answers only what the test has it answer.
fn with_hub() -> (Plenum, TcpListener) {
    let (mut plenum, (hub, port)) = (Plenum::new(), listener());
    plenum.set("HF_ENDPOINT", &format!("http://127.0.0.1:{port}"));
    (plenum, hub)
}

#[test]
fn a_fresh_folder_offers_models_but_has_no_connection_and_fetches_nothing() {
    let (plenum, hub) = with_hub();
    let models = plenum.json(&["model", "list"]);
    assert_eq!(each(&models, "agent")[..2], ["local/smollm2-135m", "local/smollm2-360m"]);
    assert_eq!(each(&models, "offer"), ["starter", "starter", "useful", "embedding"]);
    assert!(plenum.run(&["model", "list"]).exited(0).stdout.contains("for trying things out"));
    assert_eq!(plenum.json(&["agent", "list"]), json!([]));
    assert!(text(&plenum.failure(&["ask", "local", "hi"])["error"]).contains("local/MODEL"));

    hub.set_nonblocking(true).unwrap();
    assert!(hub.accept().is_err());
    assert!(!plenum.home().join("models").exists());
}

#[test]
fn naming_a_model_starts_its_download_which_ctrl_c_cancels_and_the_next_pull_resumes() {
    let (mut plenum, hub) = with_hub();
    let folder = plenum.scratch.path().join("elsewhere");
    plenum.set("PLENUM_MODELS", folder.to_str().unwrap());
    let mut heads = Vec::new();
    for command in [&["ask", "local/smollm2-135m", "hi"][..], &["model", "pull", "smollm2-135m"]] {
        let (mut running, (mut socket, _)) = (plenum.start(command), hub.accept().unwrap());
        let lines = BufReader::new(&socket).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        heads.push(lines.collect::<String>().to_lowercase());
        if heads.len() == 1 {
            socket.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 861\r\n\r\n0123456789").unwrap();
            let held = || (plenum.json(&["model", "list"])[0]["disk_bytes"] == 10).then_some(());
            wait_for("the first bytes", held);
        }
        running.signal("INT");
        assert!(running.finish().exited(1).stderr.contains("cancelled"));
        assert!(!matches!(socket.read(&mut [0]), Ok(1..)));
    }
    assert!(heads[0].starts_with("get /huggingfacetb/smollm2-135m-instruct/resolve/main/"), "{heads:?}");
    assert!(heads[1].contains("range: bytes=10-"), "{heads:?}");
    assert_eq!(plenum.json(&["run", "list"]), json!([]));
    assert!(folder.exists() && !plenum.home().join("models").exists());

    plenum.json(&["model", "remove", "local/smollm2-135m"]);
    assert_eq!(plenum.json(&["model", "list"])[0]["disk_bytes"], 0);
}

#[test]
fn asking_a_workflow_downloads_its_models_also_through_another() {
    let (plenum, hub) = with_hub();
    let _server = plenum.model("other", echo);
    crate::workflows::saved(&plenum, "Inner", &[crate::workflows::asking("a", "local/smollm2-135m", "hi")], "x");
    crate::workflows::saved(&plenum, "Outer", &[crate::workflows::asking("a", "Inner", "hi")], "x");
    hub.set_nonblocking(true).unwrap();
    for command in [&["ask", "Inner", "hi"][..], &["compare", "--to", "other/m", "--to", "Outer", "hi"]] {
        let mut running = plenum.start(command);
        let _download = wait_for("a download", || hub.accept().ok());
        running.signal("INT");
        assert!(running.finish().exited(1).stderr.contains("cancelled"));
    }
}

#[test]
fn adding_a_channel_downloads_its_model() {
    let (plenum, hub) = with_hub();
    hub.set_nonblocking(true).unwrap();
    let mut running = plenum.start(&["channel", "add", "phone", "--kind", "telegram", "--agent", "local/smollm2-135m"]);
    running.child().stdin.take().unwrap().write_all(b"1:token").unwrap();
    let _download = wait_for("a download", || hub.accept().ok());
    running.signal("INT");
    assert!(running.finish().exited(1).stderr.contains("cancelled"));
}

#[test]
fn what_cannot_be_pulled_or_removed_is_refused_with_its_cause() {
    let (plenum, _hub) = with_hub();
    let _server = plenum.model("other", echo);
    let file = plenum.scratch.path().join("notes.gguf");
    fs::write(&file, "not a model").unwrap();
    for (command, cause) in [
        (&["model", "pull", "nonesuch"][..], "no model “nonesuch”"),
        (&["ask", "local/nonesuch", "hi"], "no model “nonesuch”"),
        (&["model", "pull", "notes.gguf"], "notes"),
        (&["model", "pull", "other/m"], "not an Ollama"),
        (&["model", "pull", "local/"], "no model is named"),
        (&["model", "remove", "smollm2-135m"], "not downloaded"),
        (&["agent", "remove", "local"], "built-in models"),
    ] {
        let failure = plenum.failure(command);
        assert!(text(&failure["error"]).contains(cause), "{command:?}: {failure}");
    }
    plenum.run(&["agent", "add", "a", "localhost:1", "--kind", "local"]).exited(2);
    assert_eq!(plenum.json(&["model", "list"]).as_array().unwrap().len(), 4);
    assert_eq!(fs::read_to_string(file).unwrap(), "not a model");
}

#[test]
fn an_ollama_pulls_with_progress_and_then_lists_the_model() {
    let (plenum, (ollama, port)) = (Plenum::new(), listener());
    let (finish, may_finish) = mpsc::channel();
    thread::spawn(move || {
        let mut models = json!([]);
        for mut socket in ollama.incoming().flatten() {
            let mut reader = BufReader::new(&socket);
            let head: Vec<_> =
                (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            reader.read_exact(&mut vec![0; length.unwrap_or(0)]).unwrap();
            socket.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n").unwrap();
            if head[0].starts_with("POST /api/pull") {
                writeln!(socket, "{}", json!({"digest": "a", "total": 4000, "completed": 1000})).unwrap();
                models = may_finish.recv().unwrap();
            }
            writeln!(socket, "{}", json!({"status": "success", "models": models})).unwrap();
        }
    });
    plenum.json(&["agent", "add", "box", &format!("127.0.0.1:{port}"), "--kind", "ollama"]);
    let (mut running, mut line) = (plenum.start(&["model", "pull", "box/tiny"]), String::new());
    BufReader::new(running.child().stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "Downloading box/tiny: 1.00 kB of 4.00 kB\n");
    finish.send(json!([{"name": "tiny:latest"}])).unwrap();
    assert_eq!(running.finish().exited(0).stdout, "Ready: box/tiny\n");
    let renamed = plenum.run(&["agent", "rename", "box", "crate"]).exited(0);
    assert!(renamed.stdout.contains("chat models: 1"), "{}", renamed.stdout);
}
