//! Lenient readers for an agent's fields, any of which may be null or absent.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use plenum_protocol::overrides_direction;
use serde_json::Value;

pub const NAME_CHARACTERS: usize = 200;
pub const LINE_CHARACTERS: usize = 600;

pub fn text(value: &Value) -> String {
    some_text(value).unwrap_or_default()
}

/// `None` if it is empty. Some enums come as numbers.
pub fn some_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// One line of bounded length.
pub fn line(value: &Value, characters: usize) -> String {
    let is_unsafe = |letter: char| letter.is_control() || overrides_direction(letter);
    String::from_iter(text(value).chars().take(characters)).replace(is_unsafe, " ")
}

/// An enum's name, which comes in any case.
pub fn word(value: &Value) -> String {
    text(value).to_lowercase()
}

pub fn texts(value: &Value) -> Vec<String> {
    items(value).iter().filter_map(some_text).collect()
}

pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Newer agents wrap a list in an object, under `name`, where older ones send it bare.
pub fn listed<'a>(reply: &'a Value, name: &str) -> &'a [Value] {
    items(reply.get(name).unwrap_or(reply))
}

/// A time without an offset, or a bare date, is taken as UTC.
pub fn time(value: &Value) -> Option<Timestamp> {
    let text = value.as_str()?;
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}
