//! A server's replies as lines for a model. Lines count from 1.

use std::path::Path;

use plenum_platform::folder::Folder;
use plenum_protocol::single_spaced;
use serde_json::Value;

use crate::server::path_of;

const MAX_LINES: usize = 200;
const MAX_DIAGNOSTICS: usize = 20;
const MAX_LINE_CHARACTERS: usize = 300;
const NOTHING: &str = "Nothing was found.";
/// In the order of the protocol's numbers, which begin with 1.
const KINDS: &str = "file module namespace package class method property field constructor enum interface function \
    variable constant string number boolean array object key null variant struct event operator type";

/// A reply may be a list, one item or `null`.
fn items(reply: &Value) -> &[Value] {
    match reply {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn line_index(range: &Value) -> usize {
    range["start"]["line"].as_u64().unwrap_or_default().min(u32::MAX.into()) as usize
}

fn listed(lines: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let rest = lines.len().saturating_sub(limit);
    let shortened = lines.take(limit).map(|line| String::from_iter(line.chars().take(MAX_LINE_CHARACTERS)));
    let lines = Vec::from_iter(shortened.chain((rest > 0).then(|| format!("… and {rest} more"))));
    if lines.is_empty() { NOTHING.into() } else { lines.join("\n") }
}

fn place(path: &Path, range: &Value, folder: &Folder) -> String {
    format!("{}:{}", path.strip_prefix(folder.path()).unwrap_or(path).display(), line_index(range) + 1)
}

/// Each with its line's text, if it is in the project.
pub fn locations(reply: &Value, folder: &Folder) -> String {
    let describe = |location: &Value| {
        let (path, range) = (path_of(&location["uri"]).unwrap_or_default(), &location["range"]);
        let text = folder.read(&path).unwrap_or_default().replace('\u{FEFF}', "");
        format!("{} {}", place(&path, range, folder), text.lines().nth(line_index(range)).unwrap_or_default().trim())
    };
    listed(items(reply).iter().map(describe), MAX_LINES)
}

pub fn hover(reply: &Value) -> String {
    let parts = items(&reply["contents"]).iter().filter_map(|part| part.get("value").unwrap_or(part).as_str());
    Some(Vec::from_iter(parts).join("\n\n")).filter(|text| !text.trim().is_empty()).unwrap_or(NOTHING.into())
}

pub fn symbols(reply: &Value, folder: &Folder) -> String {
    fn add(lines: &mut Vec<String>, symbols: &Value, folder: &Folder, depth: usize) {
        for symbol in items(symbols) {
            let number = symbol["kind"].as_u64().unwrap_or_default() as usize;
            let kind = KINDS.split(' ').nth(number.wrapping_sub(1)).unwrap_or("symbol");
            let at = match path_of(&symbol["location"]["uri"]) {
                Some(path) => place(&path, &symbol["location"]["range"], folder),
                None => format!("line {}", line_index(&symbol["selectionRange"]) + 1),
            };
            lines.push(format!("{}{kind} {}, {at}", "  ".repeat(depth), symbol["name"].as_str().unwrap_or_default()));
            add(lines, &symbol["children"], folder, depth + 1);
        }
    }
    let mut lines = Vec::new();
    add(&mut lines, reply, folder, 0);
    listed(lines.into_iter(), MAX_LINES)
}

/// Errors, then warnings. Hints are left out.
pub fn diagnostics(path: &str, reply: &Value) -> String {
    let severity = |item: &&Value| item["severity"].as_u64().unwrap_or(1);
    let mut found = Vec::from_iter(items(reply).iter().filter(|item| severity(item) <= 2));
    if found.is_empty() {
        return format!("The language server finds no problems in {path}.");
    }
    found.sort_by_key(severity);
    let describe = |item: &Value| {
        let words = single_spaced(item["message"].as_str().unwrap_or_default());
        let level = if severity(&item) == 2 { "warning" } else { "error" };
        format!("{path}:{} {level}: {words}", line_index(&item["range"]) + 1)
    };
    listed(found.into_iter().map(describe), MAX_DIAGNOSTICS)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn errors_come_first_and_a_flood_is_cut() {
        let item = |severity| json!({"severity": severity, "message": "not\n  so", "range": {"start": {"line": 4}}});
        let text = diagnostics("a.py", &Value::from_iter([4].into_iter().chain([2; 30]).chain([1]).map(item)));
        assert!(text.starts_with("a.py:5 error: not so\na.py:5 warning") && text.ends_with("and 11 more"), "{text}");
    }

    #[test]
    fn every_shape_of_hover_is_read() {
        assert_eq!(hover(&json!({"contents": ["a", {"language": "c", "value": "b"}]})), "a\n\nb");
        assert_eq!(hover(&json!({"contents": {"kind": "markdown", "value": "a"}})), "a");
        assert_eq!(hover(&Value::Null), NOTHING);
    }
}
