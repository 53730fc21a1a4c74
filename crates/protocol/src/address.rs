//! Turns an address as people type it into the one that is called.
//!
//! A base has a scheme, no trailing slash and no secret. Every address that Plenum calls comes from [`join`].

use std::net::{Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::{AgentProblem, Kind, PRESETS, Preset};

const MAX_ADDRESS_BYTES: usize = 2048;
const OLLAMA_PORT: u16 = 11434;

/// Where an A2A agent keeps its card, today and before version 0.3.
pub const CARD_ROUTES: [&str; 2] = ["/.well-known/agent-card.json", "/.well-known/agent.json"];
/// Routes that people paste along with the base, and the kind that each one gives away.
const ROUTES: &[(&str, Option<Kind>)] = &[
    ("/chat/completions", None),
    ("/completions", None),
    ("/embeddings", None),
    ("/models", None),
    ("/responses", Some(Kind::OpenaiResponses)),
    ("/messages", Some(Kind::Anthropic)),
    ("/api/chat", None),
    ("/api/generate", None),
    ("/api/tags", None),
    ("/api/version", None),
    (CARD_ROUTES[0], Some(Kind::A2a)),
    (CARD_ROUTES[1], Some(Kind::A2a)),
    ("/api/health", None),
    ("/ui", None),
];
const SECRET_QUERY_WORDS: &[&str] = &["key", "token", "secret", "pass", "auth", "sig"];
const PRIVATE_SUFFIXES: &[&str] = &[".local", ".lan", ".home", ".home.arpa", ".internal"];

/// The base that routes are joined to. With a `kind`, a bare host gains that kind's usual version, such as `/v1`.
pub fn base_url(text: &str, kind: Option<Kind>) -> Result<String, AgentProblem> {
    let mut url = parse(text, kind)?;
    let (path, route) = split_route(url.path());
    let path = match kind {
        Some(Kind::Ollama) => path.strip_suffix("/v1").or(path.strip_suffix("/api")).unwrap_or(path),
        Some(kind) if path.is_empty() && route.is_none() => usual_version(kind),
        _ => path,
    };
    url.set_path(&String::from(path));
    Ok(written(&url))
}

/// The address that a question goes to. For Gemini it holds `MODEL` in place of the model's name.
pub fn chat_url(base: &str, kind: Kind) -> String {
    model_chat_url(base, kind, "MODEL")
}

/// The address that a question to `model` goes to.
pub fn model_chat_url(base: &str, kind: Kind, model: &str) -> String {
    match kind {
        Kind::Openai | Kind::Plenum => join(base, "/chat/completions", &[]),
        Kind::OpenaiResponses => join(base, "/responses", &[]),
        Kind::Anthropic => join(base, "/messages", &[]),
        Kind::Ollama | Kind::Hercules => join(base, "/api/chat", &[]),
        Kind::Gemini => {
            let model = model.strip_prefix("models/").unwrap_or(model).replace(['/', '\\'], "%2F");
            join(base, &format!("/models/{model}:streamGenerateContent"), &[("alt", "sse")])
        }
        Kind::A2a | Kind::Acp | Kind::Local => base.to_owned(),
    }
}

/// Adds `route` to the path of `base`, and `query` to its query.
pub fn join(base: &str, route: &str, query: &[(&str, &str)]) -> String {
    let Ok(mut url) = Url::parse(base) else { return format!("{base}{route}") };
    url.set_path(&format!("{}{route}", url.path().trim_end_matches('/')));
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(query);
    }
    written(&url)
}

/// `base` without a final `/v1` or `/v1beta`.
pub fn without_version(base: &str) -> String {
    let Ok(mut url) = Url::parse(base) else { return base.to_owned() };
    let path = url.path().to_owned();
    url.set_path(path.strip_suffix("/v1").or(path.strip_suffix("/v1beta")).unwrap_or(&path));
    written(&url)
}

/// The path under which servers of `kind` usually keep their routes.
pub fn usual_version(kind: Kind) -> &'static str {
    match kind {
        Kind::Openai | Kind::OpenaiResponses | Kind::Anthropic | Kind::Plenum => "/v1",
        Kind::Gemini => "/v1beta",
        Kind::Ollama | Kind::Hercules | Kind::A2a | Kind::Acp | Kind::Local => "",
    }
}

/// The kind that a pasted route gives away, such as Anthropic for `/v1/messages`.
pub fn kind_of_route(text: &str) -> Option<Kind> {
    split_route(parse(text, None).ok()?.path()).1?
}

/// The cloud provider whose base is `base`, or begins with it.
pub fn preset_at(base: &str) -> Option<&'static Preset> {
    let root = without_version(base);
    PRESETS.iter().find(|preset| same_origin(preset.url, base) && preset.url.starts_with(&root))
}

/// Whether both have the same scheme, host and port, so that a key saved for one may go to the other.
pub fn same_origin(a: &str, b: &str) -> bool {
    matches!((parse(a, None), parse(b, None)), (Ok(a), Ok(b)) if a.origin() == b.origin())
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// `text` if it is a whole HTTP address, with nothing guessed or mended.
pub fn web(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_web)
}

/// As [`web`], for an address that is stored and shown, and so may hold no password.
pub fn web_without_secret(text: &str) -> Result<Url, AgentProblem> {
    match Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => Err(AgentProblem::SecretInAddress),
        Ok(url) if is_web(&url) => Ok(url),
        _ => Err(AgentProblem::BadAddress { text: text.into() }),
    }
}

pub fn without_scheme(url: &str) -> &str {
    url.split_once("://").map_or(url, |(_, rest)| rest).trim_end_matches('/')
}

/// Whether `url` names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// Whether `url` names this machine or one on a private network.
pub fn is_private(url: &Url) -> bool {
    is_loopback(url)
        || match url.host() {
            Some(Host::Domain(name)) => !name.contains('.') || PRIVATE_SUFFIXES.iter().any(|end| name.ends_with(end)),
            // Overlay networks such as Tailscale use 100.64.0.0/10.
            Some(Host::Ipv4(address)) => {
                address.is_private() || address.is_link_local() || matches!(address.octets(), [100, 64..=127, ..])
            }
            Some(Host::Ipv6(address)) => address.is_unique_local() || address.is_unicast_link_local(),
            None => false,
        }
}

/// Whether `character` is one that comes along unseen when text is copied from a page.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}')
}

fn parse(text: &str, kind: Option<Kind>) -> Result<Url, AgentProblem> {
    let visible = text.replace(is_invisible, "");
    let text = visible.trim().trim_matches(['"', '\'', '`', '<', '>']);
    // Checked on the raw text, since the error for a bad address repeats it.
    if holds_secret(text) {
        return Err(AgentProblem::SecretInAddress);
    }
    let bad = || AgentProblem::BadAddress { text: text.chars().take(100).collect() };
    if text.is_empty() || text.len() > MAX_ADDRESS_BYTES || text.contains(char::is_whitespace) {
        return Err(bad());
    }
    let has_scheme = text.contains("://");
    let rest = match text {
        _ if text.starts_with('/') => return Err(bad()),
        _ if text.parse::<Ipv6Addr>().is_ok() => format!("[{text}]"),
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => format!("127.0.0.1:{text}"),
        _ if text.starts_with(':') => format!("127.0.0.1{text}"),
        _ => text.to_owned(),
    };
    let mut url = Url::parse(&if has_scheme { rest.clone() } else { format!("http://{rest}") }).map_err(|_| bad())?;
    if !is_web(&url) || url.port() == Some(0) {
        return Err(bad());
    }
    match url.host() {
        Some(Host::Ipv4(Ipv4Addr::UNSPECIFIED)) => url.set_ip_host(Ipv4Addr::LOCALHOST.into()),
        Some(Host::Ipv6(Ipv6Addr::UNSPECIFIED)) => url.set_ip_host(Ipv6Addr::LOCALHOST.into()),
        // A slip such as `http:/host` would otherwise name the host "http".
        Some(Host::Domain("http" | "https")) => Err(()),
        _ => Ok(()),
    }
    .map_err(|()| bad())?;
    let names_port_80 = rest.split(['/', '?']).next().is_some_and(|authority| authority.ends_with(":80"));
    if !has_scheme && !names_port_80 {
        if url.port() == Some(443) || !is_private(&url) {
            url.set_scheme("https").map_err(|()| bad())?;
        } else if url.port().is_none() && kind == Some(Kind::Ollama) {
            url.set_port(Some(OLLAMA_PORT)).map_err(|()| bad())?;
        }
    }
    url.set_fragment(None);
    if matches!(url.query(), Some("" | "alt=sse")) {
        url.set_query(None);
    }
    Ok(url)
}

fn holds_secret(text: &str) -> bool {
    let (location, query) = text.split_once('?').unwrap_or((text, ""));
    let after_scheme = location.split_once("://").map_or(location, |(_, rest)| rest);
    let names_secret = |name: &str| SECRET_QUERY_WORDS.iter().any(|word| name.to_lowercase().contains(word));
    // An `@` that opens a path segment belongs to a name, as in `/@cf/model`.
    after_scheme.trim_start_matches(['/', '\\']).replace("/@", "/").contains('@')
        || url::form_urlencoded::parse(query.as_bytes()).any(|(name, _)| names_secret(&name))
}

/// The path before a known route and, if there was such a route, the kind that it gives away.
fn split_route(path: &str) -> (&str, Option<Option<Kind>>) {
    let path = path.trim_end_matches('/');
    let (mut base, route) = match path.rsplit_once("/models/") {
        Some((base, call)) if call.ends_with("enerateContent") => (base, Some(Some(Kind::Gemini))),
        _ => ROUTES
            .iter()
            .find_map(|(route, kind)| Some((path.strip_suffix(route)?, Some(*kind))))
            // A card under a name of its own is its agent's address.
            .unwrap_or((path, path.ends_with(".json").then_some(Some(Kind::A2a)))),
    };
    while base.ends_with("/v1/v1") {
        base = &base[..base.len() - "/v1".len()];
    }
    (base.trim_end_matches('/'), route)
}

fn written(url: &Url) -> String {
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{}{}{query}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn any_spelling_gives_one_address() {
        for (typed, kind, called) in [
            ("http://127.0.0.1:9/v1", Kind::Openai, "http://127.0.0.1:9/v1/chat/completions"),
            ("http://127.0.0.1:9/v1/v1/", Kind::Openai, "http://127.0.0.1:9/v1/chat/completions"),
            (" localhost:9/ ", Kind::Openai, "http://localhost:9/v1/chat/completions"),
            ("http://0.0.0.0:9/v1/chat/completions", Kind::Openai, "http://127.0.0.1:9/v1/chat/completions"),
            (":9/chat/completions", Kind::Openai, "http://127.0.0.1:9/chat/completions"),
            ("a.example/x?api-version=1", Kind::Openai, "https://a.example/x/chat/completions?api-version=1"),
            ("a.example:80", Kind::OpenaiResponses, "http://a.example/v1/responses"),
            ("192.168.1.2:443", Kind::Anthropic, "https://192.168.1.2/v1/messages"),
            ("\u{FEFF}<http://local\u{200B}host:9/api/version>", Kind::Ollama, "http://localhost:9/api/chat"),
            ("0.0.0.0", Kind::Ollama, "http://127.0.0.1:11434/api/chat"),
            ("::", Kind::Ollama, "http://[::1]:11434/api/chat"),
            ("9", Kind::Ollama, "http://127.0.0.1:9/api/chat"),
            ("box.lan:9/v1/models", Kind::Ollama, "http://box.lan:9/api/chat"),
            (
                "g.example/v1beta/models/x:streamGenerateContent?alt=sse",
                Kind::Gemini,
                "https://g.example/v1beta/models/MODEL:streamGenerateContent?alt=sse",
            ),
        ] {
            assert_eq!(chat_url(&base_url(typed, Some(kind)).unwrap(), kind), called);
        }
    }

    #[test]
    fn bad_addresses_and_secrets_are_refused() {
        for typed in ["", "ftp://a", "http://", "a b", "a:99999", "/v1", "http:/a", "a:0"] {
            assert_eq!(base_url(typed, None), Err(AgentProblem::BadAddress { text: typed.into() }));
        }
        for typed in ["https://me:pw@a.example", "me:p/w@a", "a.example/v1?key=1", "ftp://a?x=1&api_KEY=2"] {
            assert_eq!(base_url(typed, None), Err(AgentProblem::SecretInAddress), "{typed}");
        }
    }

    #[test]
    fn origins_and_presets() {
        assert!(same_origin("https://A.example:443/v1", "a.example/other"));
        assert!(!same_origin("https://a.example", "http://a.example"));
        assert!(!same_origin("localhost:1", "localhost:2"));
        assert_eq!(preset_at("https://api.groq.com/v1").map(|preset| preset.name), Some("groq"));
        assert_eq!(preset_at("https://api.openai.co"), None);
        assert_eq!(preset_at("https://generativelanguage.googleapis.com/v1beta/openai"), None);
    }

    #[test]
    fn a_model_name_cannot_leave_its_route() {
        let url = model_chat_url("https://g.example/v1beta", Kind::Gemini, "../../x?y#z");
        assert_eq!(url, "https://g.example/v1beta/models/..%2F..%2Fx%3Fy%23z:streamGenerateContent?alt=sse");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_base_is_stable_and_keeps_its_origin(typed in "(https?://)?[a-c0.:@é\\[\\]]{0,8}(/v1|/x|/){0,3}(\\?a=1)?") {
            if let Ok(base) = base_url(&typed, Some(Kind::Openai)) {
                prop_assert_eq!(base_url(&base, Some(Kind::Openai)), Ok(base.clone()));
                prop_assert!(same_origin(&base, &chat_url(&base, Kind::Openai)));
            }
        }
    }
}
