//! The parts of a message or an artifact, as Markdown. A file's address is never fetched.

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD},
};
use plenum_protocol::{AgentEvent, Notice, Part, address, fenced};
use serde_json::Value;

use super::card::clean;

const MAX_NAME_CHARACTERS: usize = 120;

/// Pieces of text are joined as they are. Parts are known by their fields, whether `kind`, `type` or nothing tags them.
/// What Markdown cannot hold goes to `beside`.
pub fn render(holder: &Value, beside: &mut Vec<AgentEvent>) -> String {
    let mut rendered = String::new();
    for part in holder["parts"].as_array().into_iter().flatten() {
        match part["text"].as_str() {
            Some(text) => rendered.push_str(text),
            None => rendered.extend(block(part, beside).map(|block| format!("\n\n{block}\n\n"))),
        }
    }
    rendered
}

fn block(part: &Value, beside: &mut Vec<AgentEvent>) -> Option<String> {
    if !part["data"].is_null() {
        return Some(fenced("json", &serde_json::to_string_pretty(&part["data"]).ok()?));
    }
    let field = |current: &str, older: &str| part[current].as_str().or(part["file"][older].as_str());
    let media_type = clean(field("mediaType", "mimeType").unwrap_or_default(), MAX_NAME_CHARACTERS);
    let name = field("filename", "name").filter(|name| !name.trim().is_empty());
    let name = clean(&name.map_or_else(|| name_for(&media_type), str::to_owned), MAX_NAME_CHARACTERS).replace('`', "'");
    if let Some(address) = field("url", "uri") {
        return Some(match address::web(address) {
            Some(url) => format!("[`{name}`](<{url}>)"),
            None => format!("`{name}`\n\n{}", fenced("", address)),
        });
    }
    // Protocol Buffers' JSON allows either alphabet, with or without padding.
    let encoded = field("raw", "bytes")?.replace('-', "+").replace('_', "/").replace(['=', '\r', '\n'], "");
    let Ok(bytes) = BASE64_STANDARD_NO_PAD.decode(encoded) else {
        beside.push(AgentEvent::Notice(Notice::FileNotKept { name: name.clone() }));
        return Some(format!("`{name}`"));
    };
    match str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0') && !text.starts_with("%PDF-")) {
        Some(text) => {
            let extension =
                name.rsplit_once('.').map(|(_, end)| end).filter(|end| end.chars().all(char::is_alphanumeric));
            Some(format!("`{name}`\n\n{}", fenced(extension.unwrap_or_default(), text)))
        }
        None => {
            beside.push(AgentEvent::Part(Part::sent_file(name.clone(), media_type, BASE64_STANDARD.encode(bytes))));
            Some(format!("`{name}`"))
        }
    }
}

/// Such as `image.png`.
fn name_for(media_type: &str) -> String {
    let kinds = media_type.split_once('/').filter(|(_, kind)| kind.chars().all(char::is_alphanumeric));
    kinds.map_or_else(|| "file".into(), |(family, kind)| format!("{family}.{kind}"))
}
