//! Made-up secrets are given to every feature that takes one, and then looked for everywhere.

use std::{fs, io::Write};

use plenum_testing::{FakeChannel, FakeModels, FakeTracker, Listener, fake_mcp_server, program::FakeProgram};
use serde_json::json;

use crate::{harness::*, serving::serve, task_team::Team, workflows::chain};

/// Each secret that the test chooses begins so.
const MARK: &str = "planted-";

/// Refuses every request, and quotes its headers.
fn tattler() -> Listener {
    Listener::start(0, |request, mut client| {
        let body = json!({"error": {"message": format!("Refused: {:?}", request.headers)}}).to_string();
        write!(client, "HTTP/1.1 400 No\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n{body}")
    })
}

/// Keeps each line that it runs, with all that Plenum prints for it.
struct Session<'a> {
    plenum: &'a Plenum,
    printed: Vec<(String, String)>,
}

impl Session<'_> {
    #[track_caller]
    fn feed(&mut self, input: &str, line: &str, code: i32) -> String {
        let Finished { stdout, stderr, .. } = self.plenum.feed(input, &Vec::from_iter(line.split(' '))).exited(code);
        self.printed.push((line.to_owned(), stderr + &stdout));
        stdout
    }

    #[track_caller]
    fn run(&mut self, line: &str, code: i32) -> String {
        self.feed("", line, code)
    }

    fn ids(&self, kind: &str) -> Vec<String> {
        each(&self.plenum.json(&[kind, "list"]), "id").into_iter().map(String::from).collect()
    }
}

#[test]
fn a_secret_is_in_the_vault_and_nowhere_else() {
    let mut team = Team::straying(|call| Some(call.write("greeting.txt", "hello\n")));
    team.plenum.set("TRACKER_PASS", FakeTracker::KEY);
    for variable in ["MODEL_PASS", "PLENUM_KEY"] {
        team.plenum.set(variable, &format!("{MARK}{variable}"));
    }
    let (mut session, scratch) = (Session { plenum: &team, printed: Vec::new() }, team.scratch.path());
    let (tattler, worker) = (tattler(), FakeModels::calling(&[("shell", json!({"command": "env"}))]));
    let (loud, tracker, channel) = (tattler.url(), FakeTracker::start(&["A bug"]), FakeChannel::start("telegram"));

    let extras =
        format!("--header X-Own:{MARK}header --proxy http://ann:{MARK}proxy@127.0.0.1:{}", tattler.address.port());
    session.feed(&format!("{MARK}key"), &format!("agent add loud {loud} --kind openai --key-stdin {extras}"), 0);
    session.feed(&format!("{MARK}a2a"), &format!("agent add peer {loud} --kind a2a --key-stdin"), 0);
    session.run(&format!("agent add named {loud} --kind anthropic --key-env MODEL_PASS"), 0);
    session.run(&format!("agent add worker {}", worker.url()), 0);
    session.run("pool add both loud/m named/m", 0);
    for agent in ["loud/m", "named/m", "peer", "both"] {
        session.run(&format!("ask {agent} Hello"), 1);
    }

    let connect = "tracker connect --project project --kind";
    session.feed(FakeTracker::KEY, &format!("{connect} github {} --key-stdin", tracker.address("github")), 0);
    session.run("tracker import --all --project project", 0);
    session.run(&format!("{connect} gitlab {} --key-env TRACKER_PASS", tracker.address("gitlab")), 0);
    session.feed(&format!("{MARK}tracker"), &format!("{connect} linear {loud}/a/team/ENG --key-stdin"), 1);

    let add = |name, url: &str| format!("channel add {name} --kind telegram --agent a/m --url {url}");
    session.feed(channel.credentials()[0], &add("chat", &channel.url()), 0);
    session.feed(&format!("1:{MARK}bot"), &add("refused", &loud), 0);
    session.run("channel test refused", 1);

    let mut program = fake_mcp_server(scratch);
    program["env"] = json!({"API_TOKEN": format!("{MARK}mcp")});
    let servers =
        json!({"program": program, "far": {"url": loud, "headers": {"Authorization": format!("Bearer {MARK}far")}}});
    session.feed(&json!({"mcpServers": servers}).to_string(), "mcp import -", 0);
    session.run("mcp call program environment", 0);
    session.run("mcp log program", 0);
    session.run("mcp show far", 1);

    // Each of these children prints its environment.
    session.run("ask worker/m Go --project project --yes", 0);
    assert!(worker.tool_results()[0].contains("PATH="), "{:?}", worker.tool_results());
    let [shell, script] = FakeProgram::new(scratch).shell("env >agent.env").say("Done").command();
    team.run(&["agent", "add", "tool", "--kind", "acp", "--", &shell, &script]).exited(0);
    session.run("ask tool Go", 0);
    session.run("task edit T-1 --agent a/m --fast --check env", 0);
    session.run("task run T-1 --yes", 3);
    session.feed(&format!("{MARK}secret"), "secret set TOKEN", 0);
    let steps = [
        json!({"id": "c", "type": "command", "args": ["env"], "env": {"OWN": "{{ secret.TOKEN }}"}}),
        json!({"id": "h", "type": "http", "url": loud, "headers": {"X-Own": "{{ secret.TOKEN }}"}}),
    ];
    session.run(&format!("workflow run {} --json", chain(&team, "Tell", &steps, "")), 1);

    let gateway_key = text(&team.json(&["key", "create", "guest", "--role", "system"])["key"]).to_owned();
    let (mut serving, url) = serve(&team);
    channel.say("1001", "Hello");
    channel.wait_for_acknowledgements();
    let mut guest = Plenum::new();
    guest.set("PLENUM_KEY", &gateway_key);
    let mut far = Session { plenum: &guest, printed: Vec::new() };
    for (line, code) in [("ask loud/m Hello", 1), ("agent list", 0), ("mcp list", 0), ("channel list", 0)] {
        far.run(&format!("--remote {url} --json {line}"), code);
    }
    serving.signal("TERM");
    session.printed.extend(far.printed.into_iter().chain([("serve".into(), serving.finish().stderr)]));

    for id in session.ids("run") {
        session.run(&format!("run journal {id} --json"), 0);
    }
    for id in session.ids("history") {
        session.run(&format!("history export {id} --format json"), 0);
    }
    for line in [
        "agent list",
        "mcp list",
        "channel list",
        "tracker list --project project",
        "secret list",
        "key list",
        "calls list",
    ] {
        session.run(&format!("{line} --json"), 0);
    }
    session.run("audit export audit.jsonl", 0);
    session.run("backup backup.db", 0);
    let doctor = team.run(&["doctor"]);
    session.printed.push(("doctor".into(), doctor.stdout + &doctor.stderr));

    let vault = team.home().join("secrets.json");
    for secret in [MARK, FakeTracker::KEY, channel.credentials()[0], &gateway_key] {
        assert_eq!(session.printed.iter().find(|(_, printed)| printed.contains(secret)), None);
        let places = team.files_holding(secret);
        assert_eq!(places, Vec::from_iter((secret != gateway_key).then(|| vault.clone())), "{secret}");
        assert_eq!(guest.files_holding(secret).pop(), None);
    }
    assert!(fs::read_to_string(scratch.join("agent.env")).unwrap().contains("PATH="));
}
