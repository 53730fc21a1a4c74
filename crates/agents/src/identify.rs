//! Finds out what a server is from the shapes of its replies, with GET only. Ports and statuses prove nothing.

use plenum_protocol::{AgentProblem, ConnectionOptions, Credentials, Kind, Server, address};
use serde_json::Value;

use crate::{
    a2a::{self, A2a},
    catalog::{self, LLAMA_CPP},
    codec::Codec,
    failure::{Failure, key_problem},
    transport::Transport,
};

/// Ollama also speaks the others, but best its own.
const DETECTED_KINDS: [Kind; 4] = [Kind::Ollama, Kind::Openai, Kind::Anthropic, Kind::Gemini];

/// What was found, and why it cannot be used as it is.
pub struct Finding {
    pub server: Server,
    pub obstacle: Option<AgentProblem>,
}

/// Tests an address and its credentials. Without a `kind`, it is detected.
pub async fn identify(
    url: &str,
    kind: Option<Kind>,
    options: &ConnectionOptions,
    credentials: &Credentials,
) -> Result<Server, AgentProblem> {
    let mut base = address::base_url(url, kind.filter(|kind| *kind == Kind::Ollama))?;
    let mut kind = kind.or(a2a::kind_of_options(options)).or(address::kind_of_route(url));
    if kind == Some(Kind::A2a) {
        return A2a::new(&base, options, credentials.clone())?.identify().await;
    }
    if let Some(preset) = address::preset_at(&base) {
        base = preset.url.into();
        kind = kind.or(Some(preset.kind));
    }
    kind.filter(|kind| !kind.is_agent()).map(Codec::of).transpose()?;
    let transport = Transport::new(&base, Kind::Openai, options, credentials.clone())?;
    let Finding { mut server, obstacle } = examine(&transport, &base, kind).await?;
    if server.kind == Kind::A2a {
        return A2a::new(&server.url, options, credentials.clone())?.identify().await;
    }
    server.auth_required |= transport.has_key();
    obstacle.map_or(Ok(server), Err)
}

pub async fn examine(transport: &Transport, base: &str, given: Option<Kind>) -> Result<Finding, AgentProblem> {
    let root = address::without_version(base);
    if given == Some(Kind::Hercules) {
        return match transport.get(&root).await {
            Ok(home) if is_hercules(&home) => examine_hercules(transport, &root).await,
            Err(Failure { problem: problem @ AgentProblem::HostRefused { .. }, .. }) => Err(problem),
            Err(failure) if !failure.got_reply() => Err(failure.problem),
            _ => Err(AgentProblem::NotRecognised { url: root }),
        };
    }
    let mut failures = Vec::new();
    for kind in given.map_or(DETECTED_KINDS.to_vec(), |kind| vec![kind]) {
        let transport = transport.speaking(kind)?;
        for base in bases(base, &root, kind, given.is_some()) {
            match list(&transport, &base, kind, given.is_some()).await {
                Ok(finding) => return Ok(finding),
                // It refuses every route alike, also the one that would name it.
                Err(Failure { problem: problem @ AgentProblem::HostRefused { .. }, .. }) => {
                    return Ok(locked_gateway(&root, problem));
                }
                Err(failure) if failure.got_reply() => failures.push((kind, base, failure)),
                Err(failure) => return Err(about_the_server(failure.problem, &root)),
            }
        }
    }

    let fetch = async |route| transport.get(&address::join(&root, route, &[])).await;
    // A gateway has the home of a Hercules agent too.
    let wants_key = failures.iter().any(|(.., failure)| failure.is_about_key());
    if wants_key && given.is_none_or(|kind| kind == Kind::Plenum) && is_plenum(transport, &root).await {
        return Ok(locked_gateway(&root, key_problem(address::join(&root, "/v1", &[]), transport.has_key())));
    }
    let home = fetch("").await;
    if given.is_none() && home.as_ref().is_ok_and(is_hercules) {
        return examine_hercules(transport, &root).await;
    }
    if given.is_none()
        && let Some(server) = a2a::look_for_card(transport, base).await?
    {
        return Ok(Finding { server, obstacle: None });
    }

    // Servers that guard every path refuse Ollama's route too, so what the others said weighs more.
    failures.sort_by_key(|(kind, _, failure)| (*kind == Kind::Ollama, !failure.is_about_key(), lacks_route(failure)));
    let Some((kind, tried, failure)) = failures.into_iter().next() else {
        return Err(AgentProblem::NotRecognised { url: base.into() });
    };
    // LiteLLM without a database fails with 500 when it gets no key.
    let may_be_locked = failure.is_about_key() || failure.status == Some(500) && !transport.has_key();
    if may_be_locked && is_litellm(transport, &root).await {
        let obstacle = key_problem(tried.clone(), transport.has_key());
        return Ok(finding(&tried, kind, "LiteLLM", true, Some(obstacle)));
    }
    if failure.is_loading() {
        return Ok(finding(&tried, kind, LLAMA_CPP, false, Some(failure.problem)));
    }
    // Any web service may refuse with a bare word. vLLM does so too, but only under `/v1`.
    let error = &failure.body["error"];
    let home_is_open = !home.is_err_and(|failure| failure.is_about_key());
    if failure.is_about_key() && (error["message"].is_string() || error.is_string() && home_is_open) {
        let kind = given.unwrap_or(if failure.body["type"] == "error" { Kind::Anthropic } else { kind });
        return Ok(finding(&tried, kind, generic_name(kind), true, Some(failure.problem)));
    }
    let says_nothing = given.is_none() && lacks_route(&failure);
    Err(if says_nothing { AgentProblem::NotRecognised { url: base.into() } } else { failure.problem })
}

fn locked_gateway(root: &str, obstacle: AgentProblem) -> Finding {
    finding(&address::join(root, "/v1", &[]), Kind::Plenum, generic_name(Kind::Plenum), true, Some(obstacle))
}

fn is_hercules(home: &Value) -> bool {
    home["name"] == "Hercules Web API"
}

async fn examine_hercules(transport: &Transport, root: &str) -> Result<Finding, AgentProblem> {
    let transport = transport.speaking(Kind::Hercules)?;
    let fetch = async |route| transport.get(&address::join(root, route, &[])).await;
    let is_locked = fetch("/api/skills").await.is_err_and(|failure| failure.is_about_key());
    let name = fetch("/agent-card.json").await.ok().and_then(|card| a2a::card_name(&card));
    let obstacle = is_locked.then(|| key_problem(root.into(), transport.has_key()));
    Ok(finding(root, Kind::Hercules, name.as_deref().unwrap_or("Hercules"), is_locked, obstacle))
}

/// Where nothing replied, the route that happened to be tried first is beside the point.
fn about_the_server(mut problem: AgentProblem, root: &str) -> AgentProblem {
    if let AgentProblem::Refused { url }
    | AgentProblem::UnknownHost { url }
    | AgentProblem::Unreachable { url, .. }
    | AgentProblem::ProxyFailed { url, .. }
    | AgentProblem::TimedOut { url, .. }
    | AgentProblem::UntrustedCertificate { url, .. }
    | AgentProblem::CertificateChanged { url, .. } = &mut problem
    {
        root.clone_into(url);
    }
    problem
}

fn lacks_route(failure: &Failure) -> bool {
    matches!(failure.status, Some(200 | 404 | 405)) || matches!(failure.problem, AgentProblem::NotRecognised { .. })
}

/// The bases to try, likeliest first. Some servers list models without `/v1` but chat only with it.
fn bases(base: &str, root: &str, kind: Kind, is_given: bool) -> Vec<String> {
    let versioned = address::join(root, address::usual_version(kind), &[]);
    let mut bases = match kind {
        Kind::Ollama => vec![versioned],
        _ if address::preset_at(base).is_some() => vec![base.to_owned()],
        Kind::Anthropic | Kind::Gemini if !is_given => vec![versioned],
        _ if base == root => vec![versioned, root.to_owned()],
        _ => vec![base.to_owned(), versioned, root.to_owned()],
    };
    bases.dedup();
    bases
}

async fn list(transport: &Transport, base: &str, kind: Kind, is_given: bool) -> Result<Finding, Failure> {
    let listing = catalog::list(transport, base, kind).await?;
    if listing.is_anthropic && !is_given && kind != Kind::Anthropic {
        return Box::pin(list(&transport.speaking(Kind::Anthropic)?, base, Kind::Anthropic, false)).await;
    }
    let may_be_plenum = kind == Kind::Openai && !is_given && transport.has_key() && address::preset_at(base).is_none();
    let kind =
        if may_be_plenum && is_plenum(transport, &address::without_version(base)).await { Kind::Plenum } else { kind };
    let obstacle = catalog::check_key(transport, base, &listing).await.err();
    let name = match address::preset_at(base).map(|preset| preset.label).or(listing.runtime) {
        Some(name) => name,
        None if kind == Kind::Openai && is_litellm(transport, &address::without_version(base)).await => "LiteLLM",
        None => generic_name(kind),
    };
    let mut found = finding(base, kind, name, obstacle.is_some(), obstacle);
    found.server.models = listing.models;
    Ok(found)
}

async fn is_plenum(transport: &Transport, root: &str) -> bool {
    transport.get(&address::join(root, "/healthz", &[])).await.is_ok_and(|reply| reply["product"] == "plenum")
}

async fn is_litellm(transport: &Transport, root: &str) -> bool {
    transport.get(&address::join(root, "/health/liveliness", &[])).await.is_ok_and(|reply| reply == "I'm alive!")
}

fn generic_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Plenum => "Plenum",
        Kind::Ollama => "Ollama",
        Kind::Anthropic => "Anthropic-compatible",
        Kind::Gemini => "Gemini-compatible",
        _ => "OpenAI-compatible",
    }
}

fn finding(url: &str, kind: Kind, name: &str, auth_required: bool, obstacle: Option<AgentProblem>) -> Finding {
    Finding { server: Server { url: url.into(), kind, name: name.into(), auth_required, models: Vec::new() }, obstacle }
}
