//! Reads a card of any version. Nothing in it is required but what is needed to call the agent.

use plenum_protocol::{AgentCard, Capability, CardInterface, CardRemark, CardScheme, Profile, address};
use serde_json::Value;
use url::{Host, Url};

use super::wire::{self, Dialect};

const MAX_NAME_CHARACTERS: usize = 80;
const MAX_TEXT_CHARACTERS: usize = 2048;
const MAX_SKILLS: usize = 200;
/// For every other list.
const MAX_ENTRIES: usize = 32;

pub fn is_card(card: &Value) -> bool {
    let has_address = card["url"].is_string() || card["supportedInterfaces"].is_array();
    card["name"].is_string() && has_address && (card["skills"].is_array() || card["capabilities"].is_object())
}

pub fn card_name(card: &Value) -> Option<String> {
    is_card(card).then(|| name(&card["name"]))
}

pub fn resembles_card(card: &Value) -> bool {
    let own_fields = ["skills", "supportedInterfaces", "protocolVersion", "defaultInputModes"];
    own_fields.iter().any(|field| !card[field].is_null()) || !card["name"].is_null() && !card["url"].is_null()
}

/// `url` is where it came from. Calls stay on that origin, unless the card names the `trusted` one.
pub fn read(card: &Value, url: &str, trusted: Option<&str>) -> AgentCard {
    let mut remarks = Vec::new();
    let interfaces = interfaces(card);
    // Where a card offers several, one on its own origin needs no guess.
    let usable = interfaces.iter().filter(|interface| wire::is_spoken(interface));
    let chosen = usable.min_by_key(|interface| !is_allowed(&interface.url, url, trusted));
    let in_use = chosen.map(|chosen| {
        let (url, remark) = locate(&chosen.url, url, trusted);
        remarks.extend(remark);
        CardInterface { url, ..chosen.clone() }
    });
    remarks.extend(in_use.is_none().then_some(CardRemark::CardHasNoInterface));
    let (schemes, needs_key) = security(card, &mut remarks);
    let called = in_use.as_ref().and_then(|interface| Url::parse(&interface.url).ok());
    let is_exposed = called.is_some_and(|called| called.scheme() == "http" && !address::is_loopback(&called));
    remarks.extend((needs_key && is_exposed).then_some(CardRemark::CardIsUnencrypted));
    remarks.extend(url.contains(address::CARD_ROUTES[1]).then_some(CardRemark::CardHasOlderName));
    remarks.extend(flaws(card));
    AgentCard {
        url: url.into(),
        profile: profile(card),
        provider: name(&card["provider"]["organization"]),
        documentation: text(&card["documentationUrl"]),
        interfaces,
        in_use,
        streams: card["capabilities"]["streaming"] == true,
        input_modes: names(&card["defaultInputModes"]),
        output_modes: names(&card["defaultOutputModes"]),
        schemes,
        needs_key,
        remarks,
        json: serde_json::to_string_pretty(card).unwrap_or_default(),
    }
}

pub fn is_allowed(named: &str, card_url: &str, trusted: Option<&str>) -> bool {
    let origin = |text: &str| Url::parse(text).ok().map(|url| url.origin());
    origin(named)
        .is_some_and(|named| [card_url].into_iter().chain(trusted).any(|url| origin(url).as_ref() == Some(&named)))
}

/// The address to call for the one that a card at `card_url` has `named`.
pub fn locate(named: &str, card_url: &str, trusted: Option<&str>) -> (String, Option<CardRemark>) {
    let Ok(mut used) = Url::parse(card_url) else { return (card_url.into(), None) };
    let has_no_scheme = !named.contains("://") && !named.starts_with('/') && named.contains(':');
    let whole = if has_no_scheme { Url::parse(&format!("{}://{named}", used.scheme())) } else { used.join(named) };
    let whole = whole.ok().filter(|url| !named.is_empty() && address::is_web(url));
    if let Some(url) = whole.as_ref().filter(|url| is_allowed(url.as_str(), card_url, trusted)) {
        // Without a user or a password, which the HTTP client would send.
        return (format!("{}{}", url.origin().ascii_serialization(), &url[url::Position::BeforePath..]), None);
    }
    let folder = used.path().split("/.well-known/").next().unwrap_or_default().to_owned();
    used.set_path(whole.as_ref().map_or(&folder, Url::path));
    used.set_query(whole.as_ref().and_then(Url::query));
    let is_callable = whole.as_ref().is_some_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => !address.is_unspecified(),
        Some(Host::Ipv6(address)) => !address.is_unspecified(),
        host => host.is_some(),
    });
    let (named, shown) = (whole.map_or_else(|| named.to_owned(), String::from), used.to_string());
    let remark = match is_callable {
        true => CardRemark::CardNamesOtherOrigin { named, used: shown },
        false => CardRemark::CardNamesNoAddress { named, used: shown },
    };
    (used.into(), Some(remark))
}

fn interfaces(card: &Value) -> Vec<CardInterface> {
    let interface = |entry: &Value, binding: &str, usual: Dialect| {
        let stated = |value: &Value| Some(name(value)).filter(|name| !name.is_empty());
        let version = stated(&entry["protocolVersion"]).or_else(|| stated(&card["protocolVersion"]));
        CardInterface {
            url: text(&entry["url"]).trim().into(),
            binding: stated(&entry[binding]).or_else(|| stated(&entry["transport"])).unwrap_or(wire::JSON_RPC.into()),
            version: version.unwrap_or(usual.version().into()),
            tenant: name(&entry["tenant"]),
        }
    };
    let current =
        entries(&card["supportedInterfaces"]).map(|entry| interface(entry, "protocolBinding", Dialect::Current));
    let main = card["url"].is_string().then(|| interface(card, "preferredTransport", Dialect::Older));
    let further = entries(&card["additionalInterfaces"]).map(|entry| interface(entry, "transport", Dialect::Older));
    let mut all = Vec::new();
    for interface in current.chain(main).chain(further) {
        if !all.contains(&interface) {
            all.push(interface);
        }
    }
    all
}

/// The schemes, those that it requires first, and whether it requires any.
fn security(card: &Value, remarks: &mut Vec<CardRemark>) -> (Vec<CardScheme>, bool) {
    let current = entries(&card["securityRequirements"]).map(|requirement| &requirement["schemes"]);
    let alternatives: Vec<_> = current.chain(entries(&card["security"])).collect();
    let needs_key = !alternatives.is_empty() && alternatives.iter().all(|schemes| fields(schemes).next().is_some());
    let required: Vec<_> = alternatives.into_iter().flat_map(fields).take(MAX_ENTRIES).collect();
    let defined = &card["securitySchemes"];
    let undefined = required.iter().filter(|(key, _)| defined[key].is_null());
    remarks.extend(undefined.map(|(key, _)| CardRemark::CardLacksScheme { name: clean(key, MAX_NAME_CHARACTERS) }));
    let optional = fields(defined).filter(|(key, _)| required.iter().all(|(required, _)| required != key));
    let mut schemes = Vec::new();
    for (key, scopes) in required.iter().copied().chain(optional.map(|(key, _)| (key, &Value::Null))) {
        let scopes = if scopes.is_array() { scopes } else { &scopes["list"] };
        let scheme = scheme(&defined[key], entries(scopes).map(text).collect::<Vec<_>>().join(" "));
        schemes.extend(scheme.filter(|scheme| !schemes.contains(scheme)));
    }
    (schemes, needs_key)
}

/// Version 1.0 wraps a scheme in a field that names its type, where older ones have `type`.
fn scheme(scheme: &Value, scopes: String) -> Option<CardScheme> {
    let wrapped = fields(scheme).find(|(key, _)| key.ends_with("SecurityScheme"));
    let (kind, scheme) = wrapped.or_else(|| Some((scheme["type"].as_str()?, scheme)))?;
    let kind = kind.trim_end_matches("SecurityScheme");
    let lower = |value: &Value| name(value).to_lowercase();
    let token_url = &scheme["flows"]["clientCredentials"]["tokenUrl"];
    Some(match kind {
        "apiKey" => match (lower(&scheme["location"]) + &lower(&scheme["in"]), name(&scheme["name"])) {
            (place, name) if place == "query" => CardScheme::SchemeQuery { name },
            (place, name) if place == "cookie" => CardScheme::SchemeCookie { name },
            (_, name) => CardScheme::SchemeHeader { name },
        },
        "http" | "httpAuth" if lower(&scheme["scheme"]) == "bearer" => CardScheme::SchemeBearer,
        "http" | "httpAuth" if lower(&scheme["scheme"]) == "basic" => CardScheme::SchemeBasic,
        "oauth2" if token_url.is_string() => CardScheme::SchemeOauth { url: text(token_url), scopes },
        other => CardScheme::SchemeOther { name: clean(other, MAX_NAME_CHARACTERS) },
    })
}

fn flaws(card: &Value) -> Vec<CardRemark> {
    let texts = ["description", "version"].into_iter().filter(|field| !card[field].is_string());
    let lists =
        ["skills", "defaultInputModes", "defaultOutputModes"].into_iter().filter(|field| !card[field].is_array());
    let lacking = texts.chain(lists).chain((!card["capabilities"].is_object()).then_some("capabilities"));
    let mut remarks: Vec<_> = lacking.map(|field| CardRemark::CardLacksField { field: field.into() }).collect();
    let modes = names(&card["defaultInputModes"]);
    if !modes.is_empty() && !takes(&modes, "text") {
        remarks.push(CardRemark::CardTakesNoText);
    }
    let extensions = entries(&card["capabilities"]["extensions"]).filter(|extension| extension["required"] == true);
    remarks.extend(extensions.map(|extension| CardRemark::CardNeedsExtension { uri: text(&extension["uri"]) }));
    for (field, limit) in [("skills", MAX_SKILLS), ("supportedInterfaces", MAX_ENTRIES)] {
        if card[field].as_array().is_some_and(|list| list.len() > limit) {
            remarks.push(CardRemark::CardListCut { field: field.into(), limit });
        }
    }
    remarks
}

/// Whether the `modes` hold a media type of this `family`, such as `image`.
pub fn takes(modes: &[String], family: &str) -> bool {
    modes.iter().any(|mode| mode.starts_with(family) || mode.starts_with('*'))
}

fn profile(card: &Value) -> Profile {
    let skill = |skill: &Value| Capability {
        name: name(if skill["name"].is_string() { &skill["name"] } else { &skill["id"] }),
        description: text(&skill["description"]),
        words: names(&skill["tags"]),
    };
    let skills = card["skills"].as_array().into_iter().flatten().take(MAX_SKILLS).map(skill);
    let skills: Vec<_> = skills.filter(|skill| !skill.name.is_empty()).collect();
    Profile {
        title: name(&card["name"]),
        description: text(&card["description"]),
        version: name(&card["version"]),
        // A2A's skills say what an agent can do. Its own "capabilities" are features of the protocol.
        capabilities: skills,
        ..Profile::default()
    }
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten().take(MAX_ENTRIES)
}

fn fields(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().take(MAX_ENTRIES).map(|(key, value)| (key.as_str(), value))
}

fn names(list: &Value) -> Vec<String> {
    entries(list).map(name).filter(|name| !name.is_empty()).collect()
}

fn name(value: &Value) -> String {
    clean(value.as_str().unwrap_or_default(), MAX_NAME_CHARACTERS)
}

fn text(value: &Value) -> String {
    clean(value.as_str().unwrap_or_default(), MAX_TEXT_CHARACTERS)
}

/// One short line.
pub fn clean(text: &str, limit: usize) -> String {
    let visible = text.chars().filter(|letter| !address::is_invisible(*letter)).take(limit);
    visible.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    const CARD_URL: &str = "https://agent.test:8443/a/.well-known/agent-card.json";

    #[test]
    fn a_named_address_keeps_its_path_and_loses_its_origin() {
        for (named, used, is_remarked) in [
            ("http://0.0.0.0:9/rpc", "https://agent.test:8443/rpc", true),
            ("http://agent.test:8443/rpc?v=1", "https://agent.test:8443/rpc?v=1", true),
            ("internal:9/rpc", "https://agent.test:8443/rpc", true),
            ("", "https://agent.test:8443/a", true),
            ("/rpc", "https://agent.test:8443/rpc", false),
            ("https://me:pw@agent.test:8443/rpc", "https://agent.test:8443/rpc", false),
            ("https://trusted.test/rpc", "https://trusted.test/rpc", false),
        ] {
            let (url, remark) = locate(named, CARD_URL, Some("https://trusted.test"));
            assert_eq!((url.as_str(), remark.is_some()), (used, is_remarked), "{named}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_card_leads_off_its_origin(named in r"(https?:|file:|//|\\)?[/a-c0.:@#?\[\]\\ ]{0,12}") {
            let card = read(&json!({"name": "a", "url": named, "skills": [1, null]}), CARD_URL, None);
            prop_assert!(is_allowed(&card.in_use.unwrap().url, CARD_URL, None));
        }
    }
}
