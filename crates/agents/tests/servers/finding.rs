//! Identifying and scanning.

use std::net::TcpListener;

use futures::StreamExt;
use plenum_agents::{identify, scan};
use plenum_protocol::*;
use serde_json::json;

use crate::{asking::*, fake::*};

async fn detect(url: &str, credentials: Credentials) -> Result<Server, AgentProblem> {
    identify(url, None, &ConnectionOptions::default(), &credentials).await
}

fn llama_cpp(request: &Received) -> Response {
    match request.path.as_str() {
        "/v1/models" | "/api/tags" => {
            ok(json!({"models": [{"name": "m"}], "data": [{"id": "m", "owned_by": "llamacpp"}]}))
        }
        _ if request.header("authorization") == "Bearer right" => ok("{}"),
        _ => status(401, json!({"error": {"message": "Invalid API Key"}})),
    }
}

fn lm_studio(request: &Received) -> Response {
    match request.path.as_str() {
        "/v1/models" | "/models" => model_list("organization_owner"),
        _ => ok(json!({"error": "no route"})),
    }
}

fn hercules() -> Fake {
    Fake::routing([("/", ok(json!({"name": "Hercules Web API"}))), ("/api/skills", status(401, ""))])
}

#[tokio::test]
async fn any_spelling_finds_the_base() {
    let fake = Fake::new(lm_studio);
    for spelling in ["127.0.0.1:P", "http://0.0.0.0:P/v1/", ":P/v1/chat/completions", "localhost:P/chat/completions"] {
        let server = detect(&spelling.replace('P', &fake.port.to_string()), Credentials::default()).await.unwrap();
        assert!(server.url.ends_with(&format!(":{}/v1", fake.port)), "{server:?}");
        assert_eq!(
            (server.kind, server.name.as_str(), server.models[0].runs_locally),
            (Kind::Openai, "LM Studio", true)
        );
    }
    let bare = Fake::routing([("/api/models", model_list("openai"))]);
    let server = detect(&format!("{}/api/v1", bare.url), Credentials::default()).await.unwrap();
    assert_eq!((server.url, server.models[0].runs_locally), (format!("{}/api", bare.url), false));
    let pasted_route = detect(&format!("{}/v1/responses", fake.url), Credentials::default()).await;
    assert_eq!(pasted_route.unwrap().kind, Kind::OpenaiResponses);
}

#[tokio::test]
async fn a_key_is_checked_even_where_the_list_is_open() {
    let fake = Fake::new(llama_cpp);
    assert!(matches!(detect(&fake.url, Credentials::default()).await, Err(AgentProblem::KeyNeeded { .. })));
    assert!(matches!(detect(&fake.url, keyed("wrong")).await, Err(AgentProblem::KeyRefused { .. })));
    assert_eq!(detect(&fake.url, keyed("right")).await.unwrap().name, "llama.cpp");
    assert!(matches!(endpoint(&fake.url, Kind::Openai).models().await, Err(AgentProblem::KeyNeeded { .. })));
}

#[tokio::test]
async fn paged_lists_are_read_whole() {
    let anthropic = Fake::new(|request| match (request.header("x-api-key"), request.path.as_str()) {
        ("right", "/v1/models?limit=1000") => ok(json!({"data": [{"id": "a"}], "has_more": true, "last_id": "a"})),
        ("right", "/v1/models?limit=1000&after_id=a") => ok(json!({"data": [{"id": "embed"}], "has_more": false})),
        _ => status(401, json!({"type": "error", "error": {"message": "invalid x-api-key"}})),
    });
    let last = json!({"models": [{"name": "models/embed", "supportedGenerationMethods": ["embedContent"]}]});
    let gemini = Fake::routing([
        ("/v1beta/models?pageSize=1000", ok(json!({"models": [{"name": "models/a"}], "nextPageToken": "t="}))),
        ("/v1beta/models?pageSize=1000&pageToken=t%3D", ok(last)),
    ]);
    for (fake, kind) in [(anthropic, Kind::Anthropic), (gemini, Kind::Gemini)] {
        let server = detect(&fake.url, keyed("right")).await.unwrap();
        let models: Vec<_> = server.models.iter().map(|model| (model.name.as_str(), model.chats)).collect();
        assert_eq!((server.kind, models), (kind, vec![("a", true), ("embed", false)]));
    }
}

#[tokio::test]
async fn what_cannot_be_connected_says_why() {
    let url = hercules().url;
    assert_eq!(detect(&url, Credentials::default()).await, Err(AgentProblem::KeyNeeded { url }));
    let url = Fake::replying([ok("<html>")]).url;
    assert_eq!(detect(&url, Credentials::default()).await, Err(AgentProblem::NotRecognised { url }));
}

#[tokio::test]
async fn a_scan_knows_servers_by_shape_and_sends_no_key() {
    let card = json!({"name": "Cat", "url": "http://0.0.0.0/rpc", "skills": []});
    let bare_refusal = status(401, json!({"error": "Unauthorized"}));
    let servers = [
        (Fake::routing([("/api/tags", ok(json!({"models": []})))]), "ollama Ollama false"),
        (Fake::new(lm_studio), "openai LM Studio false"),
        (Fake::new(llama_cpp), "openai llama.cpp true"),
        (Fake::replying([status(503, json!({"error": {"message": "Loading model"}}))]), "openai llama.cpp false"),
        (Fake::routing([("/v1/models", bare_refusal.clone())]), "openai OpenAI-compatible true"),
        (
            Fake::routing([("/v1/models", status(500, "")), ("/health/liveliness", ok(json!("I'm alive!")))]),
            "openai LiteLLM true",
        ),
        (hercules(), "hercules Hercules true"),
        (Fake::routing([("/.well-known/agent.json", ok(card))]), "a2a Cat false"),
        (Fake::replying([status(403, json!({"error": AgentProblem::HOST_REFUSAL}))]), "plenum Plenum true"),
    ];
    let others = [ok(json!({"hello": "world"})), ok(json!({"data": []})), ok("<html>"), status(403, ""), bare_refusal];
    let others = others.map(|reply| Fake::replying([reply]));
    let (silent, (_socket, closed)) = (TcpListener::bind("127.0.0.1:0").unwrap(), closed_port());
    let fakes = || servers.iter().map(|(fake, _)| fake).chain(&others);
    let ports = [silent.local_addr().unwrap().port(), closed].into_iter().chain(fakes().map(|fake| fake.port));

    let mut found: Vec<Server> = scan::only(ports.collect()).collect().await;
    // A busy machine can miss a probe's time limit. Such a server is probed again, alone.
    for (fake, _) in servers.iter().cycle().take(5 * servers.len()) {
        if !found.iter().any(|server| address::same_origin(&server.url, &fake.url)) {
            let again: Vec<Server> = scan::only(vec![fake.port]).collect().await;
            found.extend(again);
        }
    }
    assert_eq!(found.len(), servers.len(), "{found:#?}");
    for (fake, expected) in &servers {
        let server = found.iter().find(|server| address::same_origin(&server.url, &fake.url)).unwrap();
        assert_eq!(format!("{} {} {}", server.kind, server.name, server.auth_required), *expected);
    }
    for request in fakes().flat_map(Fake::requests) {
        assert!(request.method == "GET" && request.header("authorization").is_empty(), "{request:?}");
    }
}

#[tokio::test]
async fn both_families_are_scanned_and_a_server_is_listed_once() {
    // Some build machines have no IPv6.
    let Ok(listener) = TcpListener::bind("[::1]:0") else { return };
    let six = Fake::on(listener, None, lm_studio);
    let urls = async || scan::only(vec![six.port]).map(|server| server.url).collect::<Vec<_>>().await;
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    // The same number may be taken in the other family.
    let Ok(()) = socket.bind(([127, 0, 0, 1], six.port).into()) else { return };
    assert_eq!(urls().await, [format!("{}/v1", six.url)]);
    assert!(detect(&format!("localhost:{}", six.port), Credentials::default()).await.is_ok());
    let listener = socket.listen(16).unwrap().into_std().unwrap();
    listener.set_nonblocking(false).unwrap();
    let four = Fake::on(listener, None, lm_studio);
    assert_eq!(urls().await, [format!("{}/v1", four.url)]);
}
