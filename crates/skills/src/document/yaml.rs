//! YAML as a tree that knows its lines, read as leniently as the specification asks of clients.

use std::{collections::HashMap, ops::Range, rc::Rc};

use plenum_protocol::SkillProblem;
use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};

use super::{METADATA, TEXT_KEYS};

const MAX_DEPTH: usize = 32;
/// An edit reads the head anew for each line that it moves, and a mistake takes far more memory than its line.
const MAX_HEAD_KILOBYTES: usize = 64;

/// With the index of its line.
type Failure = (usize, SkillProblem);

#[derive(Debug)]
pub enum Value {
    /// Also a number or a truth value, as written. Null is empty.
    Text(Rc<str>),
    List(Vec<Value>),
    Table(Vec<Entry>),
    /// An alias of a list or a table. It is not followed, so that a small file cannot unfold into a huge one.
    Alias,
}

#[derive(Debug)]
pub struct Entry {
    pub key: String,
    pub value: Value,
    /// Up to the next key, so with any comments between them.
    pub lines: Range<usize>,
}

/// A value that was meant as text, though YAML reads it otherwise.
pub struct Unquoted {
    pub key: String,
    pub lines: Range<usize>,
    /// Where its colon is.
    pub line: usize,
    /// The key and the value as one valid line, without an end.
    pub quoted: String,
}

impl Value {
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Every key and text, in order.
    fn words(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.trim().into()],
            Self::List(items) => items.iter().flat_map(Self::words).collect(),
            Self::Table(entries) => {
                entries.iter().flat_map(|it| [vec![it.key.clone()], it.value.words()].concat()).collect()
            }
            Self::Alias => Vec::new(),
        }
    }
}

/// Equal for two pieces of YAML that differ only in comments. `None` if it is not valid.
pub fn meaning(text: &str) -> Option<Vec<String>> {
    parse(text, 0..usize::MAX).ok().map(|value| value.words())
}

pub fn read_head(lines: &[&str], head: Range<usize>) -> Result<(Vec<Entry>, Vec<Unquoted>), Failure> {
    let table = |lines: &[&str]| match parse(&lines[head.clone()].concat(), head.clone())? {
        Value::Table(entries) => Ok(entries),
        Value::Text(text) if text.is_empty() => Ok(Vec::new()),
        _ => Err((head.start, SkillProblem::SkillHeadMissing)),
    };
    if lines[head.clone()].iter().map(|line| line.len()).sum::<usize>() > MAX_HEAD_KILOBYTES << 10 {
        let detail = format!("it is longer than {MAX_HEAD_KILOBYTES} KB");
        return Err((head.start, SkillProblem::SkillBadYaml { detail }));
    }
    let strict = table(lines);
    if strict.as_ref().is_ok_and(|entries| !entries.iter().any(is_misread)) {
        return Ok((strict?, Vec::new()));
    }
    let unquoted = find_unquoted(lines, head.clone(), true);
    let quoted: Vec<_> = unquoted.iter().map(|value| format!("{}\n", value.quoted)).collect();
    let mut mended = lines.to_vec();
    for (value, quoted) in unquoted.iter().zip(&quoted) {
        // Blank lines keep the numbers right. The space keeps a CR and an LF from reading as one end.
        mended[value.lines.clone()].fill(" \n");
        mended[value.lines.start] = quoted;
    }
    Ok((table(&mended)?, unquoted))
}

/// A text that starts on a line of its own and holds a colon is a valid table.
fn is_misread(entry: &Entry) -> bool {
    TEXT_KEYS.contains(&entry.key.as_str()) && matches!(entry.value, Value::Table(_))
}

pub fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn is_filler(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// Tries each key among these lines by itself.
fn find_unquoted(lines: &[&str], within: Range<usize>, is_top: bool) -> Vec<Unquoted> {
    let filled: Vec<_> = within.filter(|index| !is_filler(lines[*index])).collect();
    let depth = filled.first().map_or(0, |first| indent(lines[*first]).len());
    let mut found = Vec::new();
    for chunk in filled.chunk_by(|_, next| indent(lines[*next]).len() > depth) {
        let range = chunk[0]..chunk[chunk.len() - 1] + 1;
        let Some((before, first)) = lines[range.start].split_once(':') else { continue };
        let key = before.trim();
        let is_valid = match parse(&lines[range.clone()].concat(), range.clone()) {
            Ok(Value::Table(entries)) => !(is_top && entries.iter().any(is_misread)),
            // No plain space follows the colon, as in text that was copied from a web page.
            Ok(Value::Text(_)) => !(is_top && TEXT_KEYS.contains(&key)),
            other => other.is_ok(),
        };
        if is_valid || !key.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter)) {
            continue;
        }
        if is_filler(first) && !TEXT_KEYS.contains(&key) {
            if is_top && key == METADATA {
                found.extend(find_unquoted(lines, range.start + 1..range.end, false));
            }
            continue;
        }
        let parts: Vec<_> =
            [first].into_iter().chain(chunk[1..].iter().map(|index| lines[*index])).map(str::trim).collect();
        let text = parts.join(" ");
        if is_prose(text.trim()) {
            let colon = parts.iter().position(|part| part.contains(": ") || part.ends_with(':'));
            let quoted = format!("{before}: {}", quote(text.trim()));
            found.push(Unquoted { key: key.into(), lines: range, line: chunk[colon.unwrap_or(0)], quoted });
        }
    }
    found
}

/// Not so a quote or a bracket that never closes, a block or an alias: nobody can say what those were meant to be.
fn is_prose(text: &str) -> bool {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].contains(quote) && !text.ends_with(quote),
        Some('[') => text.contains(']'),
        Some('*') => text.contains(' '),
        Some('{') => text.contains("} ") && !text.ends_with('}'),
        Some('|' | '>') | None => false,
        Some(_) => true,
    }
}

/// A scalar that every reader takes for this very text.
pub fn scalar(text: &str) -> String {
    let words = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with([':', ' '])
        && !text.contains(needs_escape)
        && ![": ", " #", "---"].iter().any(|sign| text.contains(sign))
        && !words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.into() } else { quote(text) }
}

fn needs_escape(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn quote(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => r"\n".into(),
        _ if needs_escape(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    });
    // The reference validator ends the fields at three hyphens, even within quotes.
    format!("\"{}\"", escaped.collect::<String>().replace("---", r"--\x2d"))
}

/// `lines` says where the text stands in its file.
fn parse(text: &str, lines: Range<usize>) -> Result<Value, Failure> {
    let mut reader = Reader { parser: Parser::new_from_str(text), anchors: HashMap::new(), lines };
    let mut root = None;
    loop {
        match reader.next()? {
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (Event::StreamEnd, _) => break,
            (_, span) if root.is_some() => return Err(reader.failure(span.start.line(), "a second document starts")),
            event => root = Some(reader.value(event, 0)?),
        }
    }
    let mut root = root.unwrap_or(Value::Text("".into()));
    end_lines(&mut root, reader.lines.end);
    Ok(root)
}

fn end_lines(value: &mut Value, mut end: usize) {
    let Value::Table(entries) = value else { return };
    for entry in entries.iter_mut().rev() {
        entry.lines.end = end;
        end_lines(&mut entry.value, end);
        end = entry.lines.start;
    }
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Rc<str>>,
    lines: Range<usize>,
}

impl<'a> Reader<'a> {
    fn index(&self, line: usize) -> usize {
        (self.lines.start + line).min(self.lines.end).saturating_sub(1)
    }

    fn failure(&self, line: usize, detail: &str) -> Failure {
        (self.index(line), SkillProblem::SkillBadYaml { detail: detail.into() })
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Failure> {
        let event = self.parser.next_event().ok_or_else(|| self.failure(1, "it ends too soon"))?;
        event.map_err(|error| self.failure(error.marker().line(), error.info()))
    }

    fn value(&mut self, (event, span): (Event<'a>, Span), depth: usize) -> Result<Value, Failure> {
        match event {
            _ if depth > MAX_DEPTH => Err(self.failure(span.start.line(), "it is nested too deeply")),
            // Otherwise “!important note” would lose its first word.
            Event::Scalar(.., Some(tag)) if tag.handle == "!" => {
                Err(self.failure(span.start.line(), "a tag is unknown"))
            }
            Event::Scalar(text, style, anchor, _) => {
                let is_null = style == ScalarStyle::Plain && matches!(&*text, "~" | "null");
                let text: Rc<str> = if is_null { "".into() } else { text.into() };
                self.anchors.insert(anchor, text.clone());
                Ok(Value::Text(text))
            }
            Event::SequenceStart(..) => {
                let mut items = Vec::new();
                loop {
                    match self.next()? {
                        (Event::SequenceEnd, _) => return Ok(Value::List(items)),
                        item => items.push(self.value(item, depth + 1)?),
                    }
                }
            }
            Event::MappingStart(..) => {
                let mut entries = Vec::new();
                loop {
                    let (key, line) = match self.next()? {
                        (Event::MappingEnd, _) => return Ok(Value::Table(entries)),
                        (Event::Scalar(key, ..), span) => (key.into_owned(), self.index(span.start.line())),
                        (other, span) => {
                            self.value((other, span), depth + 1)?;
                            ("?".into(), self.index(span.start.line()))
                        }
                    };
                    let value = self.next()?;
                    entries.push(Entry { key, value: self.value(value, depth + 1)?, lines: line..line });
                }
            }
            // Only a short text is repeated, for the same reason that lists are not.
            Event::Alias(anchor) => Ok(self
                .anchors
                .get(&anchor)
                .filter(|text| text.len() <= 4096)
                .cloned()
                .map_or(Value::Alias, Value::Text)),
            _ => Err(self.failure(span.start.line(), "a value is missing")),
        }
    }
}
