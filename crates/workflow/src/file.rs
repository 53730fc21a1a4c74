//! Reading and writing workflow files.

use plenum_protocol::{WorkflowProblem, workflow::Workflow};
use serde_json::{Value, json};

use crate::{Result, hercules, value::excerpt};

pub const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_COORDINATE: f32 = 1e7;
const MAX_NODES: usize = 2000;
const MAX_EDGES: usize = 10_000;
const NUMBERS: [&str; 9] = [
    "version",
    "max_steps",
    "timeout_secs",
    "retries",
    "backoff_secs",
    "temperature",
    "max_tokens",
    "concurrency",
    "seconds",
];

fn not_workflow(detail: impl ToString) -> WorkflowProblem {
    WorkflowProblem::NotWorkflow { detail: excerpt(&detail.to_string()) }
}

/// Plenum's format or Hercules Studio's. A graph with mistakes still reads: [`crate::check`] finds them.
pub fn read(bytes: &[u8]) -> Result<Workflow> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(WorkflowProblem::WorkflowFileTooLarge { limit_megabytes: MAX_FILE_BYTES >> 20 });
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(WorkflowProblem::WorkflowNotText);
    }
    from_json(serde_json::from_str(&plain_json(&text)).map_err(not_workflow)?)
}

/// Blanks what editors and chats put around JSON: a code fence, comments, odd spaces and trailing commas.
/// Lines and columns stay where they were.
fn plain_json(text: &str) -> String {
    let (mut plain, mut rest, mut comma) = (String::with_capacity(text.len()), text, None);
    while let Some(letter) = rest.chars().next() {
        let (length, is_kept) = match letter {
            '"' => (string_length(rest), true),
            _ if rest.starts_with("//") || rest.starts_with("```") => {
                (rest.find(['\n', '\r']).unwrap_or(rest.len()), false)
            }
            _ if rest.starts_with("/*") => rest.find("*/").map_or((1, true), |end| (end + 2, false)),
            _ => (letter.len_utf8(), !letter.is_whitespace() && !matches!(letter, '\u{feff}' | '\u{200b}' | '\u{1a}')),
        };
        let (part, after) = rest.split_at(length);
        if is_kept {
            if let Some(comma) = comma.filter(|_| matches!(letter, '}' | ']')) {
                plain.replace_range(comma..=comma, " ");
            }
            comma = (letter == ',').then_some(plain.len());
            plain += part;
        } else {
            plain.extend(part.chars().map(|letter| if letter == '\n' { letter } else { ' ' }));
        }
        rest = after;
    }
    plain
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}

/// Also takes a definition as a Hercules workflow server gives it.
pub fn from_json(value: Value) -> Result<Workflow> {
    let mut value = hercules::translate(value);
    if !value["nodes"].is_array() {
        return Err(not_workflow("nodes: […]"));
    }
    tidy(&mut value);
    for list in ["nodes", "edges", "triggers"] {
        value.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().for_each(tidy);
    }
    for edge in value.get_mut("edges").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(side) = edge["label"].as_bool() {
            edge["label"] = side.to_string().into();
        }
    }
    let mut workflow: Workflow = serde_path_to_error::deserialize(value).map_err(not_workflow)?;
    for node in &mut workflow.nodes {
        // Far enough out it is infinite, which JSON would write as a `null` that cannot be read back.
        node.position.take_if(|place| place.x.abs().max(place.y.abs()) > MAX_COORDINATE);
    }
    check_size(&workflow).map(|()| workflow)
}

/// Many programs write `null` for what is not set, and `3.0` or `"3"` for 3.
fn tidy(value: &mut Value) {
    let Some(fields) = value.as_object_mut() else { return };
    fields.retain(|_, field| !field.is_null());
    for (_, field) in fields.iter_mut().filter(|(key, _)| NUMBERS.contains(&key.as_str())) {
        let number = field.as_f64().or_else(|| field.as_str()?.trim().parse().ok());
        if let Some(number) = number.filter(|number| number.is_finite()) {
            *field = if (number as u64) as f64 == number { json!(number as u64) } else { json!(number) };
        }
    }
}

pub fn check_size(workflow: &Workflow) -> Result<()> {
    let fits = workflow.nodes.len() <= MAX_NODES && workflow.edges.len() <= MAX_EDGES;
    fits.then_some(()).ok_or(WorkflowProblem::WorkflowTooLarge { limit_nodes: MAX_NODES, limit_edges: MAX_EDGES })
}

/// Makes somebody else's workflow fit to keep: its triggers off, and every node placed.
pub fn import(mut workflow: Workflow) -> Workflow {
    workflow.triggers.iter_mut().for_each(|trigger| trigger.enabled = false);
    crate::place_missing(&mut workflow);
    workflow
}

pub fn write(workflow: &Workflow) -> String {
    format!("{:#}\n", json!(workflow))
}
