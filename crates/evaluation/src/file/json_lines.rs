//! JSON Lines. Objects that span lines, and one array of them, are read too.

use std::collections::BTreeMap;

use plenum_protocol::{EvaluationProblem, JsonCount};
use serde_json::{Deserializer, Value};

use super::{MAX_COLUMNS, PROMPT, Record, Sink, line_ends, name_of, start_of, with_line_feeds};

/// Objects whose members are variables like any other.
const NESTS: [&str; 2] = ["vars", "variables"];

/// In one record, at any depth.
const MAX_VALUES: usize = 100_000;

/// For a file whose name does not say. A plain prompt may be JSON too, but would not have this member.
pub fn is_recognised(text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or_default();
    // One that is too large to look into is refused as JSON.
    has_too_many_values(first) || serde_json::from_str::<Value>(first).is_ok_and(|first| first.get(PROMPT[0]).is_some())
}

pub fn read(text: &str, sink: Sink) -> Result<(), EvaluationProblem> {
    let is_array = text.trim_start().starts_with('[');
    let is_between = |letter: char| letter.is_whitespace() || letter == ',' || is_array && "[]".contains(letter);
    let (mut rest, mut line) = (text, 1);
    loop {
        let next = rest.trim_start_matches(is_between);
        line += line_ends(&rest[..rest.len() - next.len()]);
        if has_too_many_values(next) {
            return Err(EvaluationProblem::BadJsonLine { line, detail: format!("over {MAX_VALUES} values") });
        }
        let mut values = Deserializer::from_str(next).into_iter::<Value>();
        let Some(value) = values.next() else { return Ok(()) };
        sink(record(line, value.map_err(|error| malformed(line, &error))?)?)?;
        let (read, unread) = next.split_at(values.byte_offset());
        (rest, line) = (unread, line + line_ends(read));
    }
}

fn has_too_many_values(text: &str) -> bool {
    JsonCount::of(text.as_bytes()) > MAX_VALUES
}

fn malformed(line: usize, error: &serde_json::Error) -> EvaluationProblem {
    // The parser's own line counts from this value, not from the top of the file.
    let message = error.to_string();
    let detail = message.split(" at line ").next().unwrap_or_default().to_owned();
    EvaluationProblem::BadJsonLine { line, detail }
}

fn record(line: usize, value: Value) -> Result<Record, EvaluationProblem> {
    let members = match value {
        Value::String(prompt) => return Ok(Record::of_prompt(line, &with_line_feeds(&prompt))),
        Value::Object(members) => members,
        other => return Err(EvaluationProblem::BadJsonLine { line, detail: start_of(&other.to_string()) }),
    };
    let flat = members.into_iter().flat_map(|(key, value)| match value {
        Value::Object(nested) if NESTS.contains(&name_of(&key).as_str()) => nested.into_iter().collect(),
        value => vec![(key, value)],
    });
    let mut values = BTreeMap::new();
    for (key, value) in flat {
        let text = match value {
            Value::Null => continue,
            Value::String(text) => with_line_feeds(&text),
            other => other.to_string(),
        };
        if values.insert(name_of(&key), text).is_some() {
            return Err(EvaluationProblem::HeadingTwice { line, name: start_of(&key) });
        }
        if values.len() > MAX_COLUMNS {
            return Err(EvaluationProblem::TooManyVariables { line, limit: MAX_COLUMNS });
        }
    }
    Ok(Record { line, values })
}
