//! One entry of `mcpServers`.

use std::{collections::BTreeMap, time::Duration};

use plenum_protocol::{FOLDER_PLACEHOLDER, McpProblem, address, hexadecimal};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const DEFAULT_TIMEOUT_SECONDS: u64 = 60;
const MAX_TIMEOUT_SECONDS: u64 = 3600;
const MAX_NAME_CHARACTERS: usize = 64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Definition {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub command: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cwd: String,
    #[serde(skip_serializing_if = "String::is_empty", alias = "serverUrl", alias = "httpUrl")]
    pub url: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth: Option<OAuth>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
    /// The fingerprint of what it would run of its project.
    #[serde(skip)]
    pub code: String,
}

/// Without it, Plenum registers itself with the server's authorisation server.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OAuth {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_metadata_url: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callback_port: Option<u16>,
    /// The id and the secret are enough, and no person signs in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub client_credentials: bool,
}

impl Definition {
    pub(crate) fn read(name: &str, mut entry: Value) -> Result<Self, McpProblem> {
        check_name(name)?;
        let server = name.to_owned();
        let fields = entry.as_object_mut().ok_or_else(|| McpProblem::McpNoTarget { server: name.into() })?;
        fields.retain(|_, value| !value.is_null());
        if let Some(transport) = ["type", "transport"].iter().find_map(|field| fields.get(*field)?.as_str())
            && !(transport == "stdio" || transport.to_lowercase().ends_with("http"))
        {
            return Err(McpProblem::McpTransport { server, transport: transport.chars().take(20).collect() });
        }
        for (field, value) in fields {
            match (field.as_str(), value) {
                ("args", Value::Array(items)) => items.iter_mut().for_each(quote),
                ("env" | "headers", Value::Object(items)) => items.values_mut().for_each(quote),
                _ => {}
            }
        }
        let bad = |field: &str| McpProblem::McpBadField { server: name.into(), field: field.into() };
        // The error's own words would quote the value, which may be a secret.
        let mut this: Self = serde_path_to_error::deserialize(entry).map_err(|error| bad(&error.path().to_string()))?;
        (this.command, this.url) = (this.command.trim().into(), this.url.trim().into());
        if this.command.is_empty() == this.url.is_empty() {
            return Err(McpProblem::McpNoTarget { server });
        }
        if this.args.iter().any(|argument| argument == FOLDER_PLACEHOLDER) {
            return Err(McpProblem::McpFolderNeeded { server });
        }
        this.wrong_field().map(bad).map_or(Ok(this), Err)
    }

    fn wrong_field(&self) -> Option<&'static str> {
        let is_open = self.url.is_empty() || self.url.contains("${");
        let is_named = |name: &String| !name.is_empty() && !name.contains(['=', '\0']);
        let is_whole = |oauth: &OAuth| match (&oauth.client_id, &oauth.client_secret) {
            (Some(_), Some(_)) => true,
            (None, Some(_)) => false,
            _ => !oauth.client_credentials,
        };
        let checks = [
            ("url", is_open || address::web(&self.url).is_some()),
            ("env", self.env.keys().all(is_named)),
            ("headers", self.headers.keys().all(|name| name.parse::<http::HeaderName>().is_ok())),
            ("oauth", self.oauth.as_ref().is_none_or(is_whole)),
            ("timeoutSeconds", (1..=MAX_TIMEOUT_SECONDS).contains(&self.timeout().as_secs())),
        ];
        checks.into_iter().find_map(|(field, is_right)| (!is_right).then_some(field))
    }

    pub fn target(&self) -> String {
        if self.command.is_empty() {
            return self.url.clone();
        }
        let shown = |word: &String| match word.is_empty() || word.contains(char::is_whitespace) {
            true => json!(word).to_string(),
            false => word.clone(),
        };
        std::iter::once(&self.command).chain(&self.args).map(shown).collect::<Vec<_>>().join(" ")
    }

    /// Changes with all that decides what runs. Trust and grants are tied to it.
    pub fn stamp(&self) -> String {
        let text = json!(Self { disabled: false, timeout_seconds: None, ..self.clone() }).to_string();
        digest(text + &self.code)
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS))
    }

    pub(crate) fn has_own_key(&self) -> bool {
        self.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
    }

    /// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`. The error is a variable's name.
    pub(crate) fn expand(&mut self, lookup: impl Fn(&str) -> Option<String>) -> Result<(), String> {
        let oauth = self.oauth.iter_mut().flat_map(|oauth| oauth.client_id.iter_mut().chain(&mut oauth.client_secret));
        let lists = self.args.iter_mut().chain(self.env.values_mut()).chain(self.headers.values_mut()).chain(oauth);
        for text in [&mut self.command, &mut self.cwd, &mut self.url].into_iter().chain(lists) {
            *text = expanded(text, &lookup)?;
        }
        Ok(())
    }
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hexadecimal(ring::digest::digest(&ring::digest::SHA256, bytes.as_ref()))
}

fn check_name(name: &str) -> Result<(), McpProblem> {
    let is_allowed = |character: char| character.is_alphanumeric() || " -_.@/".contains(character);
    let fits = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) && name.chars().all(is_allowed);
    let shown = || name.chars().take(MAX_NAME_CHARACTERS).collect();
    fits.then_some(()).ok_or_else(|| McpProblem::McpBadName { server: shown(), limit: MAX_NAME_CHARACTERS })
}

/// People write ports and flags without quotes.
fn quote(value: &mut Value) {
    if value.is_number() || value.is_boolean() {
        *value = value.to_string().into();
    }
}

pub fn expanded(mut text: &str, lookup: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((reference, after)) = rest.split_once('}')
    {
        let (name, default) = reference.split_once(":-").map_or((reference, None), |(name, or)| (name, Some(or)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        let value = lookup(name).filter(|value| !value.is_empty()).or(default.map(str::to_owned));
        result.extend([before, &value.ok_or(name)?]);
        text = after;
    }
    Ok(result + text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn variables_are_filled_in_once() {
        let lookup = |name: &str| (name == "A").then(|| "${B}".to_owned());
        assert_eq!(expanded("${A}/${env:A}/${B:-x}/$A/${", lookup), Ok("${B}/${B}/x/$A/${".into()));
        assert_eq!(expanded("${B}", lookup), Err("B".into()));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_arrives_whole(before in "[^$]{0,9}", value in ".{1,9}", after in "[^$]{0,9}") {
            let filled = expanded(&format!("{before}${{V}}{after}"), |_| Some(value.clone()));
            prop_assert_eq!(filled, Ok(format!("{before}{value}{after}")));
        }
    }
}
