//! Changing a `SKILL.md` by replacing the lines of one key at a time.

use std::{collections::BTreeMap, ops::Range};

use plenum_protocol::{SkillFields, SkillProblem};

use super::{
    Document, METADATA, TEXT_KEYS, TOOLS, TRIGGERS, find, join_triggers, lines, tidy,
    yaml::{Entry, Value, indent, meaning, scalar},
};

/// A new `SKILL.md`.
pub fn compose(fields: &SkillFields, body: &str) -> String {
    let line = |indent, (key, value): (&str, &str)| format!("{indent}{}: {}\n", scalar(key), scalar(value));
    let (top, metadata) = (top_values(fields), metadata_values(fields));
    let top: String = top.iter().filter(|it| !it.1.is_empty()).map(|(key, value)| line("", (key, value))).collect();
    let metadata: String = metadata.iter().map(|(key, value)| line("  ", (key, value))).collect();
    let heading = if metadata.is_empty() { "" } else { "metadata:\n" };
    format!("---\n{top}{heading}{metadata}---\n{body}")
}

/// Rewrites only the keys whose values differ. An empty value removes its key, but for the name and the description.
/// Refused while the YAML is beyond repair, since nothing could be kept of it.
pub fn set_fields(text: &str, fields: &SkillFields) -> Result<String, SkillProblem> {
    let document = Document::read(text);
    let (top, metadata) = (top_values(fields), metadata_values(fields));
    let (old_top, old_metadata) = (top_values(&document.fields), metadata_values(&document.fields));
    if top == old_top && metadata == old_metadata {
        return Ok(text.into());
    }
    if document.lines.is_empty() && document.flaw() == Some(&SkillProblem::SkillHeadMissing) {
        return Ok(compose(fields, "").replace('\n', line_end(text)) + text);
    }

    let mut text = text.to_owned();
    for ((key, value), _) in top.iter().zip(&old_top).filter(|(new, old)| new != old) {
        let is_kept = !value.is_empty() || TEXT_KEYS[..2].contains(key);
        let document = readable(&text)?;
        text = document.put(&document.entries, document.head.clone(), "", key, is_kept.then_some(value));
    }
    let removed = old_metadata.keys().filter(|key| !metadata.contains_key(*key));
    for key in metadata.keys().filter(|key| metadata.get(*key) != old_metadata.get(*key)).chain(removed) {
        text = readable(&text)?.put_metadata(key, &metadata)?;
    }

    let edited = readable(&text)?;
    let is_as_asked = top_values(&edited.fields)[..4] == top[..4] && metadata_values(&edited.fields) == metadata;
    if is_as_asked && edited.other_keys == document.other_keys { Ok(text) } else { Err(too_intricate()) }
}

/// `body` goes in as it is.
pub fn set_body(text: &str, body: &str) -> String {
    let mut text = text.to_owned();
    replace_body(&mut text, body);
    text
}

/// [`set_body`] in place.
pub fn replace_body(text: &mut String, body: &str) {
    let head = &text[..text.len() - Document::read(text).body.len()];
    let is_open = !head.is_empty() && !body.is_empty() && !head.ends_with(['\n', '\r']);
    let (head_bytes, closing) = (head.len(), if is_open { line_end(text).to_owned() } else { String::new() });
    text.truncate(head_bytes);
    text.extend([&closing, body]);
}

pub fn quote_all(text: &str) -> String {
    let document = Document::read(text);
    let mut lines: Vec<String> = document.lines.iter().map(|line| line.to_string()).collect();
    for value in &document.unquoted {
        lines[value.lines.clone()]
            .iter_mut()
            .filter(|line| !line.trim_start().starts_with('#'))
            .for_each(String::clear);
        lines[value.lines.start] = value.quoted.clone() + line_end(text);
    }
    lines.concat() + document.body
}

fn readable(text: &str) -> Result<Document<'_>, SkillProblem> {
    let document = Document::read(text);
    document.flaw().cloned().map_or(Ok(document), Err)
}

fn too_intricate() -> SkillProblem {
    SkillProblem::SkillBadYaml { detail: "the form cannot edit this style".into() }
}

fn top_values(fields: &SkillFields) -> Vec<(&'static str, String)> {
    let texts = [&fields.name, &fields.description, &fields.license, &fields.compatibility];
    let texts = TEXT_KEYS.into_iter().zip(texts.map(|text| text.trim().to_owned()));
    texts.chain([(TOOLS, tidy(&fields.tools).join(" "))]).collect()
}

fn metadata_values(fields: &SkillFields) -> BTreeMap<String, String> {
    let triggers = (TRIGGERS.to_owned(), join_triggers(&tidy(&fields.triggers)));
    let others = fields.metadata.iter().filter(|(key, _)| *key != TRIGGERS);
    let all = others.map(|(key, value)| (key.clone(), value.trim().to_owned())).chain([triggers]);
    all.filter(|(_, value)| !value.is_empty()).collect()
}

fn line_end(text: &str) -> &str {
    let first = lines(text).next().unwrap_or_default();
    Some(&first[first.trim_end_matches(['\n', '\r']).len()..]).filter(|end| !end.is_empty()).unwrap_or("\n")
}

impl Document<'_> {
    /// The whole text, with `key` set or removed among `entries`, which stand on the lines `within`.
    fn put(&self, entries: &[Entry], within: Range<usize>, margin: &str, key: &str, value: Option<&String>) -> String {
        let margin = entries.first().map_or(margin, |first| indent(self.lines[first.lines.start]));
        let line = value.map(|value| format!("{margin}{}: {}", scalar(key), scalar(value)));
        let Some(entry) = find(entries, key) else {
            let at = if key == TEXT_KEYS[0] { within.start } else { within.end };
            return self.replace(at..at, line.into_iter().collect());
        };
        let text = self.replace(entry.lines.clone(), line.iter().cloned().collect());
        if line.is_some() {
            return text;
        }
        // An earlier one of the same key would count once this one is gone.
        let twins = entries.iter().rev().filter(|twin| twin.key == key).skip(1);
        twins.fold(text, |text, twin| Document::read(&text).replace(twin.lines.clone(), Vec::new()))
    }

    fn put_metadata(&self, key: &str, wanted: &BTreeMap<String, String>) -> Result<String, SkillProblem> {
        let table = find(&self.entries, METADATA);
        let lines = table.map_or(self.head.end..self.head.end, |table| table.lines.clone());
        let margin = self.entries.first().map_or("", |first| indent(self.lines[first.lines.start]));
        match table.map(|table| &table.value) {
            Some(Value::Table(entries)) if self.is_block(lines.start, entries) => {
                if wanted.is_empty() && entries.iter().all(|entry| entry.key == key) {
                    return Ok(self.replace(lines, Vec::new()));
                }
                Ok(self.put(entries, lines.start + 1..lines.end, margin, key, wanted.get(key)))
            }
            _ if self.other_keys.iter().any(|other| other.split('.').next() == Some(METADATA)) => Err(too_intricate()),
            _ => {
                let rows = wanted.iter().map(|(key, value)| format!("{margin}  {}: {}", scalar(key), scalar(value)));
                let heading = (!wanted.is_empty()).then(|| format!("{margin}{METADATA}:"));
                Ok(self.replace(lines, heading.into_iter().chain(rows).collect()))
            }
        }
    }

    /// Whether the table under the key at `start` is written without braces.
    fn is_block(&self, start: usize, entries: &[Entry]) -> bool {
        entries.first().is_some_and(|first| {
            let opens = |line: &&str| line.split('#').next().is_some_and(|code| code.contains('{'));
            !self.lines[start..first.lines.start].iter().any(opens)
                && first.lines.start > start
                && !self.lines[first.lines.start].trim_start().starts_with('{')
        })
    }

    /// The whole text, with `new` in place of those lines. Their comments stay.
    fn replace(&self, range: Range<usize>, mut new: Vec<String>) -> String {
        let (old, end) = (&self.lines[range.clone()], line_end(self.lines[0]));
        let whole = meaning(&old.concat());
        // Only the parser knows whether a `#` starts a comment: then the text means the same without it.
        let comment = |index: usize| {
            let line = old[index];
            line.match_indices('#').map(|(at, _)| line[..at].trim_end()).take(32).find_map(|code| {
                let is_comment = match whole {
                    Some(_) => {
                        meaning(&[&old[..index].concat(), code, end, &old[index + 1..].concat()].concat()) == whole
                    }
                    None => code.is_empty(),
                };
                is_comment.then(|| &line[code.len()..])
            })
        };
        let is_filler = |index: &usize| old[*index].trim().is_empty() || comment(*index) == Some(old[*index]);
        let filled = old.len() - (0..old.len()).rev().take_while(is_filler).count();
        for (index, comment) in (0..filled).filter_map(|index| Some((index, comment(index)?.trim_end()))) {
            match new.first_mut() {
                Some(first) if index == 0 => first.push_str(comment),
                _ => new.push(format!("{}{}", indent(old[0]), comment.trim_start())),
            }
        }
        let new: String = new.into_iter().map(|line| line + end).collect();
        [&self.lines[..range.start].concat(), &new, &self.lines[range.start + filled..].concat(), self.body].concat()
    }
}
