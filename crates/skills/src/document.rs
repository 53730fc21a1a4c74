//! `SKILL.md`: fields in YAML between two `---` lines, and then the prompt. Its text is the only state.

mod edit;
mod yaml;

use std::{collections::BTreeSet, iter, ops::Range};

pub(crate) use edit::quote_all;
pub use edit::{compose, replace_body, set_body, set_fields};
use plenum_protocol::{Skill, SkillDiagnostic, SkillFields, SkillFix, SkillProblem, SkillSeverity};
use yaml::{Entry, Value};

const TEXT_KEYS: [&str; 4] = ["name", "description", "license", "compatibility"];
const TOOLS: &str = "allowed-tools";
const METADATA: &str = "metadata";
const TRIGGERS: &str = "triggers";

/// A view of a `SKILL.md`. Reading one costs only as much as its fields, however long the prompt is.
pub struct Document<'a> {
    pub fields: SkillFields,
    /// The prompt, exactly as written.
    pub body: &'a str,
    /// The file's line that the prompt starts on, from 1.
    pub body_line: usize,
    /// Of the syntax alone. See [`crate::check`].
    pub(crate) diagnostics: Vec<SkillDiagnostic>,
    /// Keys that [`SkillFields`] has no room for.
    pub(crate) other_keys: Vec<String>,
    /// The lines up to the closing `---`, with their ends.
    lines: Vec<&'a str>,
    /// The lines between the two `---`.
    head: Range<usize>,
    entries: Vec<Entry>,
    /// The lines of values that could only be read as if they were quoted.
    unquoted: Vec<yaml::Unquoted>,
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut document = Self {
            fields: SkillFields::default(),
            body: text,
            body_line: 1,
            diagnostics: Vec::new(),
            other_keys: Vec::new(),
            lines: Vec::new(),
            head: 0..0,
            entries: Vec::new(),
            unquoted: Vec::new(),
        };
        match document.find_head(text).and_then(|()| yaml::read_head(&document.lines, document.head.clone())) {
            Ok((entries, unquoted)) => {
                document.take_fields(&entries);
                for value in &unquoted {
                    let problem = SkillProblem::SkillNeedsQuotes { key: value.key.clone() };
                    document.diagnostics.push(warning(value.line + 1, problem, Some(SkillFix::Quote)));
                }
                (document.entries, document.unquoted) = (entries, unquoted);
            }
            Err((index, problem)) => document.diagnostics.push(error(index + 1, problem)),
        }
        document
    }

    /// Why the fields cannot be read at all.
    pub fn flaw(&self) -> Option<&SkillProblem> {
        self.diagnostics.iter().find(|it| it.severity == SkillSeverity::Error).map(|it| &it.problem)
    }

    /// Why no agent could use the skill.
    pub fn obstacle(&self) -> Option<SkillProblem> {
        let missing = || SkillProblem::SkillFieldMissing { key: "description".into() };
        self.flaw().cloned().or_else(|| self.fields.description.is_empty().then(missing))
    }

    /// The line of a top-level key, or else the first.
    pub fn line_of(&self, key: &str) -> usize {
        find(&self.entries, key).map_or(1, |entry| entry.lines.start + 1)
    }

    fn find_head(&mut self, text: &'a str) -> Result<(), (usize, SkillProblem)> {
        let bare = |line: &'a str| line.trim_start_matches('\u{feff}').trim_end();
        let opening = lines(text).take_while(|line| bare(line).is_empty()).count();
        if lines(text).nth(opening).map(bare) != Some("---") {
            return Err((0, SkillProblem::SkillHeadMissing));
        }
        let inside = lines(text).skip(opening + 1).position(|line| line.trim_end() == "---");
        let closing = opening + 1 + inside.ok_or((opening, SkillProblem::SkillHeadUnclosed))?;
        if !text.starts_with("---") {
            self.diagnostics.push(warning(1, SkillProblem::SkillHeadLate, None));
        }
        self.lines = lines(text).take(closing + 1).collect();
        self.head = opening + 1..closing;
        self.body = &text[self.lines.iter().map(|line| line.len()).sum::<usize>()..];
        self.body_line = closing + 2;
        Ok(())
    }

    fn take_fields(&mut self, entries: &[Entry]) {
        self.note_repeats(entries);
        for entry in entries {
            match entry.key.as_str() {
                "name" => self.fields.name = self.text_of(entry),
                "description" => self.fields.description = self.text_of(entry),
                "license" => self.fields.license = self.text_of(entry),
                "compatibility" => self.fields.compatibility = self.text_of(entry),
                TOOLS => self.fields.tools = self.list_of(entry, split_tools),
                METADATA => self.take_metadata(entry),
                key => {
                    self.other_keys.push(key.into());
                    self.warn(entry, SkillProblem::SkillKeyUnknown { key: key.into() });
                }
            }
        }
    }

    fn take_metadata(&mut self, metadata: &Entry) {
        self.fields.metadata.clear();
        self.fields.triggers.clear();
        let entries = match &metadata.value {
            Value::Table(entries) => entries,
            Value::Text(text) if text.is_empty() => return,
            _ => {
                self.other_keys.push(METADATA.into());
                return self.warn(metadata, SkillProblem::SkillBadMetadata);
            }
        };
        self.note_repeats(entries);
        for entry in entries {
            match &entry.value {
                _ if entry.key == TRIGGERS => self.fields.triggers = self.list_of(entry, split_triggers),
                Value::Text(text) if text.trim().is_empty() => drop(self.fields.metadata.remove(&entry.key)),
                Value::Text(text) => drop(self.fields.metadata.insert(entry.key.clone(), text.trim().into())),
                _ => {
                    self.other_keys.push(format!("{METADATA}.{}", entry.key));
                    self.text_of(entry);
                }
            }
        }
    }

    fn note_repeats(&mut self, entries: &[Entry]) {
        let mut seen = BTreeSet::new();
        for entry in entries.iter().filter(|entry| !seen.insert(&entry.key)) {
            self.warn(entry, SkillProblem::SkillKeyRepeated { key: entry.key.clone() });
        }
    }

    fn text_of(&mut self, entry: &Entry) -> String {
        let key = entry.key.clone();
        let Value::Text(text) = &entry.value else {
            self.warn(entry, SkillProblem::SkillNotOneText { key });
            return String::new();
        };
        // People write “issue #12” and mean it. A comment has a space after its sign.
        let rest = self.lines[entry.lines.start].split_once(&format!(": {text} #")).map(|(_, rest)| rest);
        if rest.is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
            self.warn(entry, SkillProblem::SkillCutByComment { key });
        }
        text.trim().into()
    }

    fn list_of(&mut self, entry: &Entry, split: fn(&str) -> Vec<String>) -> Vec<String> {
        match &entry.value {
            Value::List(items) => tidy(items.iter().filter_map(Value::as_text)),
            _ => split(&self.text_of(entry)),
        }
    }

    fn warn(&mut self, entry: &Entry, problem: SkillProblem) {
        self.diagnostics.push(warning(entry.lines.start + 1, problem, None));
    }
}

pub(crate) fn warning(line: usize, problem: SkillProblem, fix: Option<SkillFix>) -> SkillDiagnostic {
    SkillDiagnostic { severity: SkillSeverity::Warning, file: Skill::MAIN.into(), line, problem, fix }
}

pub(crate) fn error(line: usize, problem: SkillProblem) -> SkillDiagnostic {
    SkillDiagnostic { severity: SkillSeverity::Error, ..warning(line, problem, None) }
}

/// With their ends, which are LF, CRLF or CR, as in YAML.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let end = text.find(['\n', '\r']).map(|at| at + if text[at..].starts_with("\r\n") { 2 } else { 1 });
        let line;
        (line, text) = text.split_at(end.unwrap_or(text.len()));
        Some(line).filter(|line| !line.is_empty())
    })
}

fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    entries.iter().rfind(|entry| entry.key == key)
}

fn tidy(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    items.into_iter().map(|item| item.as_ref().trim().to_owned()).filter(|item| !item.is_empty()).collect()
}

/// At spaces and commas, but not within the brackets of `Bash(git add:*)`.
fn split_tools(text: &str) -> Vec<String> {
    let mut depth = 0_usize;
    tidy(text.split(|letter: char| {
        depth = (depth + usize::from(letter == '(')).saturating_sub(usize::from(letter == ')'));
        depth == 0 && (letter == ',' || letter.is_whitespace())
    }))
}

/// At commas. Two in a row are one of the phrase's own.
fn split_triggers(text: &str) -> Vec<String> {
    tidy(text.replace(",,", "\0").split(',').map(|phrase| phrase.replace('\0', ",")))
}

fn join_triggers(triggers: &[String]) -> String {
    triggers.iter().map(|phrase| phrase.replace(',', ",,")).collect::<Vec<_>>().join(", ")
}
