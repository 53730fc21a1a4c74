//! Keys, tokens, and the checks that every request meets.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    sync::mpsc,
    thread,
    time::Duration,
};

use plenum_gateway::{Certificate, Options, Server};
use plenum_protocol::{
    AccessProblem, AgentProblem, Connection, ConnectionCommand, ConnectionDraft, GatewayKey, KeyCommand, KeyDraft,
    KeyLimits, Kind, MAX_REQUEST_VALUES, Problem, Proxy, Role, Secret,
};
use plenum_testing::{FakeModels, Reply};
use serde_json::{Value, json};

use crate::harness::{Answer, Harness, eventually};

const CHAT: &str = "/v1/chat/completions";

fn chat() -> Value {
    json!({"model": "a/m", "messages": [{"role": "user", "content": "hi"}]})
}

fn get_with(gateway: &Harness, path: &str, headers: &[(&str, &str)]) -> Answer {
    let request = gateway.request("GET", path, "");
    gateway.send(headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)))
}

fn rest_of(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

fn refresh(gateway: &Harness, pair: &Value) -> Answer {
    gateway.post("/auth/refresh", "", &json!({"refresh_token": pair["refresh_token"]}))
}

#[test]
fn a_key_opens_in_any_of_its_places_until_it_is_revoked() {
    let gateway = Harness::start();
    let (key, bearer) = (gateway.contribute.as_str(), format!("bearer {}", gateway.contribute));
    let status = |headers: &[(&str, &str)]| get_with(&gateway, "/auth/key", headers).status;
    assert_eq!(status(&[("X-Api-Key", key)]), 200);
    assert_eq!(status(&[("Authorization", &bearer)]), 200);
    assert_eq!(status(&[("X-Client-Id", "contribute"), ("X-Client-Secret", key)]), 200);
    assert_eq!(status(&[("X-Client-Id", "system"), ("X-Client-Secret", key)]), 401);
    for wrong in ["", "wrong", "a.b.c"] {
        assert_eq!(gateway.get("/auth/key", wrong).status, 401);
    }
    gateway.command::<()>(KeyCommand::Revoke { name: "contribute".into() });
    assert_eq!(status(&[("X-Api-Key", key)]), 401);
    assert_eq!(gateway.get("/auth/key", &gateway.system).json()["role"], "system");
}

#[test]
fn a_rate_holds_at_once_and_for_one_key() {
    let gateway = Harness::start();
    assert_eq!(gateway.get("/auth/key", &gateway.contribute).status, 200);
    let limits = KeyLimits { requests_per_minute: Some(1), ..Default::default() };
    gateway.command::<GatewayKey>(KeyCommand::Limit { name: "contribute".into(), limits });
    assert_eq!(gateway.get("/auth/key", &gateway.contribute).status, 200);
    let refused = gateway.get("/v1/models", &gateway.contribute);
    assert!(refused.status == 429 && refused.headers.contains_key("retry-after"), "{refused:?}");
    assert!(refused.json()["error"]["message"].is_string());
    assert_eq!(gateway.get("/auth/key", &gateway.system).status, 200);
}

#[test]
fn a_refresh_token_works_once_and_its_reuse_ends_the_session() {
    let gateway = Harness::start();
    let exchange = |key: &str| gateway.post("/auth/token", key, &json!({}));
    let (first, other) = (exchange(&gateway.contribute).json(), exchange(&gateway.contribute).json());
    let token = first["access_token"].as_str().unwrap();
    assert_eq!(gateway.get("/auth/key", token).json()["name"], "contribute");
    assert_eq!(exchange(token).status, 403);
    assert_eq!(gateway.get("/auth/key", first["refresh_token"].as_str().unwrap()).status, 401);

    let second = refresh(&gateway, &first).json();
    assert_eq!(gateway.get("/auth/key", second["access_token"].as_str().unwrap()).status, 200);
    assert_eq!([refresh(&gateway, &first).status, refresh(&gateway, &second).status], [401, 401]);

    assert_eq!(refresh(&gateway, &json!({"refresh_token": "a".repeat(5000)})).status, 413);

    let other = refresh(&gateway, &other).json();
    gateway.command::<()>(KeyCommand::Revoke { name: "contribute".into() });
    gateway.key("contribute", Role::System, KeyLimits::default());
    assert_eq!([gateway.get("/auth/key", token).status, refresh(&gateway, &other).status], [401, 401]);
}

#[test]
fn connecting_by_a_name_that_is_not_allowed_names_the_remedy() {
    let (near, far) = (Harness::start(), Harness::with(|options| options.hosts = vec!["known.test".into()]));
    let connect = |host: &str, kind| {
        let (url, key) = (format!("http://{host}:8421"), KeyDraft::Pasted(Secret::new(&far.contribute)));
        let mut draft = ConnectionDraft { name: "far".into(), url, key, kind, ..Default::default() };
        // As the proxy it gets the request under any name, and none is looked up.
        draft.options.proxy = Proxy::Url(far.server.url());
        near.server.request::<Connection>(ConnectionCommand::Save(Box::new(draft)))
    };
    let refusal = Problem::from(AgentProblem::HostRefused { host: "other.test".into() });
    assert!(refusal.to_string().contains("--allow-host other.test"));
    assert_eq!(connect("other.test", None).unwrap_err(), refusal);
    assert_eq!(connect("known.test", None).unwrap().kind, Kind::Plenum);
}

#[test]
fn only_known_hosts_and_origins_are_served() {
    let page = "https://chat.example";
    let gateway =
        Harness::with(|options| (options.hosts, options.origins) = (vec!["gate.example".into()], vec![page.into()]));
    let status = |name, value| get_with(&gateway, "/healthz", &[(name, value)]).status;
    for host in ["localhost:1", "LOCALHOST", "[::1]:8421", "gate.example:443"] {
        assert_eq!(status("Host", host), 200, "{host}");
    }
    assert_eq!(status("Host", "other.example"), 403);
    for origin in ["null", "https://chat.example.other", "http://localhost:3000"] {
        assert_eq!(status("Origin", origin), 403, "{origin}");
    }
    let preflight =
        gateway.request("OPTIONS", CHAT, "").header("Origin", page).header("Access-Control-Request-Method", "POST");
    let allowed = gateway.send(preflight.header("Access-Control-Request-Headers", "authorization"));
    assert_eq!(allowed.status, 204);
    assert_eq!(allowed.headers["access-control-allow-origin"], page);
    assert_eq!(allowed.headers["access-control-allow-headers"], "authorization");
}

#[test]
fn what_the_router_refuses_is_json_too() {
    let gateway = Harness::start();
    let broken = gateway.request("POST", "/auth/refresh", "").header("Content-Type", "application/json").body("{");
    for (answer, status) in
        [(gateway.send(broken), 400), (gateway.get("/nowhere", ""), 404), (gateway.get("/auth/token", ""), 405)]
    {
        assert!(answer.status == status && answer.json()["error"].is_string(), "{answer:?}");
    }
}

#[test]
fn a_body_is_bounded_in_size_and_time() {
    let gateway = Harness::with(|options| (options.max_body_bytes, options.patience) = (100, Duration::from_secs(1)));
    let head =
        "POST /auth/refresh HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nConnection: close\r\n";
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n65\r\n{}\r\n0\r\n\r\n", " ".repeat(101));
    for (rest, status) in [("Content-Length: 101\r\n\r\n", 413), (&chunked, 413), ("Content-Length: 9\r\n\r\n{", 408)] {
        let reply = rest_of(gateway.raw(&format!("{head}{rest}")));
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
    }
    assert!(!rest_of(gateway.raw(head)).contains("200"));
}

#[test]
fn a_body_of_too_many_values_is_refused_on_every_route_unless_it_is_a_file() {
    let gateway = Harness::start();
    let _server = gateway.echo();
    let post = |path: &str, body: Vec<u8>| {
        let request = gateway.request("POST", path, &gateway.system).header("Content-Type", "application/json");
        gateway.send(request.header("Accept", "application/json, text/event-stream").body(body))
    };
    // With the object around them, the last value is one too many. So the gateway has read all when it refuses.
    let many = json!({"x": vec![0; MAX_REQUEST_VALUES]}).to_string();
    let in_utf16 = Vec::from_iter(format!("\u{FEFF}{many}").encode_utf16().flat_map(u16::to_le_bytes));
    let call = json!({"id": "c", "function": {"name": "f", "arguments": many}});
    let in_call = json!({"messages": [{"role": "assistant", "tool_calls": [call]}]}).to_string();
    let routes = [CHAT, "/mcp", "/a2a", "/api/chat", "/plenum/v1/commands", "/plenum/v1/conversations"];
    let plain = routes.into_iter().map(|path| (path, many.clone().into_bytes()));
    for (path, body) in plain.chain([("/api/chat", in_utf16), (CHAT, in_call.into_bytes())]) {
        let refused = post(path, body);
        assert!(refused.status == 413 && refused.text.contains("250000 JSON values"), "{path}: {refused:?}");
    }
    let quoted = json!({"messages": [{"role": "user", "content": many}]}).to_string();
    assert_eq!(post(CHAT, quoted.into_bytes()).status, 200);
    assert_eq!(post("/plenum/v1/files?name=many.json", many.into_bytes()).status, 200);
}

#[test]
fn a_client_that_stops_reading_loses_its_connection() {
    let gateway = Harness::with(|options| options.patience = Duration::from_secs(1));
    let request = format!("GET /metrics HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: {}\r\n\r\n", gateway.system);
    let mut stream = gateway.raw(&request);
    stream.set_write_timeout(Some(Duration::from_secs(60))).unwrap();
    while stream.write_all(request.as_bytes()).is_ok() {}
    eventually(|| (gateway.server.gateway().open_connections() == 0).then_some(()));
}

#[test]
fn a_full_gateway_says_so_and_recovers() {
    let gateway = Harness::with(|options| options.max_connections = 1);
    let seated = gateway.raw("");
    eventually(|| (gateway.server.gateway().open_connections() == 1).then_some(()));
    let refused = gateway.get("/healthz", "");
    assert_eq!((refused.status, refused.json()), (503, json!({"error": "too many connections"})));
    drop(seated);
    eventually(|| (gateway.get("/readyz", "").status == 200).then_some(()));
}

#[test]
fn metrics_need_a_key_and_name_no_path() {
    let gateway = Harness::start();
    gateway.get("/private-words", "");
    assert_eq!(gateway.get("/metrics", "").status, 401);
    let text = gateway.get("/metrics", &gateway.contribute).text;
    assert!(text.contains("plenum_requests_total{route=\"/metrics\",status=\"401\"} 1\n"), "{text}");
    assert!(text.contains("plenum_request_duration_seconds_bucket{route=\"unknown\",le=\"+Inf\"} 1\n"), "{text}");
}

#[test]
fn a_drain_takes_nobody_new_and_lets_an_answer_finish() {
    let gateway = Harness::with(|options| options.drain = Duration::from_secs(60));
    let (release, released) = mpsc::channel::<()>();
    let released = parking_lot::Mutex::new(released);
    let model = FakeModels::start(&["m"], move |_| {
        released.lock().recv().ok();
        Reply::text("in time")
    });
    gateway.add("a", &model);
    let request = gateway.request("POST", CHAT, &gateway.system).json(&chat());
    let asking = gateway.runtime.spawn(async { request.send().await });
    eventually(|| model.requests().pop());
    let (idle, address) = (gateway.raw(""), gateway.server.address());
    eventually(|| (gateway.server.gateway().open_connections() == 2).then_some(()));

    let Harness { server, runtime, .. } = gateway;
    let stopping = thread::spawn(|| drop(server));
    assert_eq!(rest_of(idle), "");
    eventually(|| TcpStream::connect(address).err());
    drop(release);
    assert!(runtime.block_on(async { asking.await.unwrap().unwrap().text().await.unwrap() }).contains("in time"));
    stopping.join().unwrap();
}

#[test]
fn it_serves_tls_and_names_a_wrong_certificate() {
    let gateway = Harness::start();
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let (chain, key) = (gateway.home.path().join("chain.pem"), gateway.home.path().join("key.pem"));
    let start = |chain_text: &str, key_text: &str| {
        fs::write(&chain, chain_text).and(fs::write(&key, key_text)).unwrap();
        let certificate = Some(Certificate { chain: chain.clone(), key: key.clone() });
        let listen = ([127, 0, 0, 1], 0).into();
        Server::start(gateway.engine.clone(), Options { listen, certificate, ..Default::default() })
    };
    let (pem, private) = (own.cert.pem(), own.signing_key.serialize_pem());
    for (chain, key, cause) in [
        ("", private.as_str(), "no certificate"),
        (&pem, &pem, "no unencrypted private key"),
        (&pem, &other.signing_key.serialize_pem(), "not the certificate's key"),
    ] {
        let problem = start(chain, key).err().unwrap().to_string();
        assert!(problem.contains(cause), "{problem}");
    }
    let server = start(&format!("\u{feff}{}", pem.replace('\n', "\r\n")), &private).unwrap();
    let trusted = reqwest::Certificate::from_pem(pem.as_bytes()).unwrap();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([trusted]).build().unwrap();
    assert!(server.url().starts_with("https://"));
    assert_eq!(gateway.send(client.get(server.url() + "/readyz")).json()["status"], "ready");
}

#[test]
fn it_names_why_it_cannot_listen() {
    let gateway = Harness::start();
    let refusal =
        |listen| Server::start(gateway.engine.clone(), Options { listen, ..Default::default() }).err().unwrap();
    assert!(matches!(refusal(gateway.server.address()), Problem::Access(AccessProblem::CannotListen { .. })));
    assert!(matches!(refusal(([0; 4], 0).into()), Problem::Access(AccessProblem::PlainBeyondLoopback { .. })));
}

#[test]
fn its_scan_finds_another_gateway_but_not_itself() {
    let (gateway, other) = (Harness::start(), Harness::start());
    let ports = Some(format!("{},{}", gateway.server.address().port(), other.server.address().port()));
    // On a loaded machine a probe may run out of time.
    crate::harness::eventually(|| {
        let scan: plenum_protocol::Scan = gateway.command(plenum_protocol::ScanCommand::Start { ports: ports.clone() });
        assert!(scan.servers.iter().all(|server| server.url != gateway.url("/v1")), "{scan:?}");
        scan.servers.into_iter().find(|server| server.url == other.url("/v1"))
    });
}
