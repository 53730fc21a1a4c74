//! Against real third-party programs. See docs/testing.md for how to install and run them.

use std::{
    env,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Command, Stdio},
};

use plenum_testing::FakeModels;
use serde_json::{Value, json};

use crate::harness::{Plenum, Running, each, echo, listener, text, wait_for};

const KEY: &str = "sk-peer-test-4821";
const PROMPT: &str = "Write three sentences about rivers.";

pub fn peer(name: &str, plenum: &Plenum) -> Command {
    assert!(env::var_os("PLENUM_ISOLATED").is_some(), "run the tests with peers under scripts/isolated");
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/peer"));
    command.args(["start", name]).env("PEER_STATE", plenum.scratch.path().join(name));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// Starts a [`peer`] on `port`, and waits until it answers `route`.
pub fn serve(mut peer: Command, port: u16, route: &str) -> Running {
    let mut running = Running::start(peer.arg(port.to_string()).stdout(Stdio::null()));
    wait_for("the peer", || {
        assert_eq!(running.child().try_wait().unwrap(), None, "try `scripts/peer install all`: {peer:?}");
        let (mut server, mut status_line) = (TcpStream::connect(("127.0.0.1", port)).ok()?, [0; 12]);
        server.write_all(format!("GET {route} HTTP/1.0\r\nHost: localhost\r\n\r\n").as_bytes()).ok()?;
        server.read_exact(&mut status_line).ok()?;
        status_line.ends_with(b"200").then_some(())
    });
    running
}

/// Ollama with no key and llama.cpp behind [`KEY`], which Plenum finds in `LLAMA_KEY`.
struct Servers {
    ports: [u16; 2],
    _running: [Running; 2],
}

impl Servers {
    fn start(plenum: &mut Plenum, ports: [u16; 2]) -> Self {
        plenum.set("LLAMA_KEY", KEY);
        let start = |name, port, route| {
            let mut command = peer(name, plenum);
            command.env("PEER_API_KEY", KEY);
            serve(command, port, route)
        };
        Self { ports, _running: [start("ollama", ports[0], "/"), start("llama", ports[1], "/health")] }
    }

    fn on_free_ports(plenum: &mut Plenum) -> Self {
        let ports = [listener(), listener()].map(|(_, port)| port);
        Self::start(plenum, ports)
    }

    fn connect(&self, plenum: &Plenum, flags: &[&str]) {
        let [ollama, llama] = self.ports.map(|port| format!("localhost:{port}"));
        plenum.json(&[&["agent", "add", "ollama", &ollama], flags].concat());
        plenum.json(&[&["agent", "add", "llama", &llama, "--key-env", "LLAMA_KEY"], flags].concat());
    }
}

/// Both answer, token by token, and count their tokens.
#[track_caller]
fn assert_both_stream(plenum: &Plenum) {
    let agents = ["--to", "ollama/smollm2:135m", "--to", "llama/smollm2:135m"];
    let compared =
        plenum.json(&[&["compare", PROMPT, "--max-tokens", "24", "--temperature", "0"], &agents[..]].concat());
    assert_eq!(each(&compared["answers"], "status"), ["done"; 2], "{compared}");
    for answer in compared["answers"].as_array().unwrap() {
        assert!(text(&answer["text"]).split(' ').count() > 3, "{answer}");
        assert!((4..=24).contains(&answer["usage"]["output_tokens"].as_u64().unwrap()), "{answer}");
        assert!(answer["tokens_per_second"].is_number(), "it came in one piece: {answer}");
    }
}

#[test]
#[ignore = "needs peers"]
fn a_scan_finds_ollama_and_llama_cpp_and_a_comparison_streams_from_both() {
    let mut plenum = Plenum::new();
    let servers = Servers::start(&mut plenum, [11434, 8080]);
    let found = plenum.json(&["scan"]);
    let on = |port: u16| -> Value {
        let there =
            found.as_array().unwrap().iter().filter(|server| text(&server["url"]).contains(&format!(":{port}")));
        there.map(|server| json!([server["name"], server["kind"], server["auth_required"]])).collect()
    };
    assert_eq!(on(11434), json!([["Ollama", "ollama", false]]));
    assert_eq!(on(8080), json!([["llama.cpp", "openai", true]]));

    servers.connect(&plenum, &[]);
    assert_both_stream(&plenum);

    plenum.set("LLAMA_KEY", "sk-wrong");
    for command in [&["agent", "test", "llama"][..], &["ask", "llama/smollm2:135m", "hi"]] {
        assert!(text(&plenum.failure(command)["error"]).contains("key"), "{command:?}");
    }
}

fn assert_both_speak(kind: &str) {
    let mut plenum = Plenum::new();
    let servers = Servers::on_free_ports(&mut plenum);
    servers.connect(&plenum, &["--kind", kind]);
    assert_both_stream(&plenum);
}

#[test]
#[ignore = "needs peers"]
fn the_anthropic_adapter_works_against_both() {
    assert_both_speak("anthropic");
}

#[test]
#[ignore = "needs peers"]
fn the_responses_adapter_works_against_both() {
    assert_both_speak("openai-responses");
}

/// With the connection `a`, whose key is in a real keyring.
fn with_keyring() -> (Plenum, FakeModels, Running) {
    let (mut plenum, server) = (Plenum::new(), FakeModels::start(&["m"], echo));
    server.require_key(KEY);
    // Without a display its prompt to unlock is dismissed at once.
    let mut keyring = Running::start(peer("keyring", &plenum).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    let mut bus = String::new();
    BufReader::new(keyring.child().stdout.as_mut().unwrap()).read_line(&mut bus).unwrap();
    assert!(bus.starts_with("unix:"), "try `scripts/peer install keyring`");
    plenum.set("DBUS_SESSION_BUS_ADDRESS", bus.trim());

    let added = plenum.feed(KEY, &["agent", "add", "a", &server.url(), "--key-stdin", "--json"]).exited(0);
    assert_eq!(added.json()["key"], "keyring");
    (plenum, server, keyring)
}

#[test]
#[ignore = "needs peers"]
fn a_key_survives_a_restart_in_the_keyring_and_is_in_no_file() {
    let (plenum, _server, keyring) = with_keyring();
    assert_eq!(plenum.json(&["ask", "a/m", "hi"])["text"], "hi");
    assert!(plenum.files_holding(KEY).is_empty());
    keyring.finish().exited(0);
}

#[test]
#[ignore = "needs peers"]
fn a_locked_keyring_fails_only_what_needs_it_and_says_so() {
    let (plenum, server, keyring) = with_keyring();
    let doctor = || crate::doctor::finding(&plenum.json(&["doctor"]), "keyring").0.to_owned();
    assert_eq!(doctor(), "ok");
    let lock = "--session --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets \
                org.freedesktop.Secret.Service.Lock array:objpath:/org/freedesktop/secrets/collection/login";
    Running::start(plenum.command("dbus-send").args(lock.split(' '))).finish().exited(0);
    assert_eq!(doctor(), "warning");

    let _keyless = plenum.model("b", echo);
    let answers = plenum.json(&["compare", "--to", "a/m", "--to", "b/m", "hi"])["answers"].take();
    assert!(text(&answers[0]["error"]).contains("keyring is locked") && answers[1]["text"] == "hi", "{answers}");
    let added = plenum.feed(KEY, &["agent", "add", "c", &server.url(), "--key-stdin"]).exited(0);
    assert!(added.stderr.contains("secrets.json"), "{}", added.stderr);
    assert_eq!(plenum.json(&["ask", "c/m", "hi"])["text"], "hi");
    assert!(text(&plenum.failure(&["agent", "remove", "a"])["error"]).contains("could not be deleted"));
    keyring.finish().exited(0);
}
