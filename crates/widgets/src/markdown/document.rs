//! A growing text as blocks, of which only the tail is ever read again.
//!
//! The text is read in windows. Each settles the blocks before a cut, and the next starts at that cut behind a short
//! prelude that reopens the lists, quotes, listing or table that were open there. Windows depend on the text alone,
//! so the blocks do not depend on how it arrived.

use std::ops::Range;

use super::block::{Block, Join, Kind, Level};
use super::parse::{self, FILLER, Found, LeafKind};

const FIRST_WINDOW_BYTES: usize = 256;
/// Only a paragraph or line longer than this is cut through.
const MAX_WINDOW_BYTES: usize = 4096;
/// A window that settled fewer is not halved, or each row of a wide table would be read at every size.
const BLOCKS_OF_AMPLE_WINDOW: usize = 8;
const MAX_PLAIN_BLOCK_BYTES: usize = 2048;
const MAX_OPENING_LINE_BYTES: usize = 256;

#[derive(Default)]
pub struct Document {
    source: String,
    is_plain: bool,
    blocks: Vec<Block>,
    settled_blocks: usize,
    resume: Resume,
    /// How often the window has doubled because it held no cut.
    doublings: u32,
    tail_is_stale: bool,
    first_changed: Option<usize>,
}

#[derive(Default)]
struct Resume {
    source_offset: usize,
    prelude: String,
    numbers: Vec<u64>,
    /// Set where the prelude ends inside a line: where that line starts.
    open_line: Option<usize>,
}

impl Document {
    /// One in which no character has a meaning.
    pub fn plain() -> Self {
        Self { is_plain: true, ..Self::default() }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// Up to date after `refresh`.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn push(&mut self, more: &str) {
        self.source.push_str(more);
        if self.is_plain {
            if !more.is_empty() {
                self.read_plain();
            }
            return;
        }
        self.tail_is_stale |= !more.is_empty();
        while self.source.len() > self.resume.source_offset + (FIRST_WINDOW_BYTES << self.doublings) {
            self.settle_window();
        }
    }

    /// The size of the last block, if all that awaits `refresh` is text after it.
    pub fn growing_bytes(&self) -> Option<usize> {
        self.blocks.last().filter(|_| self.tail_is_stale && self.first_changed.is_none()).map(|last| last.text.len())
    }

    /// Reads the tail, and returns the index from which blocks differ since the last call.
    pub fn refresh(&mut self) -> Option<usize> {
        if std::mem::take(&mut self.tail_is_stale) {
            let found = self.read(&self.window(self.source.len())).found;
            let end = self.store(found);
            self.truncate(end);
        }
        self.first_changed.take()
    }

    /// Makes a block of each line, or several of a long one. Only a block that the text ends in stays unsettled.
    fn read_plain(&mut self) {
        self.truncate(self.settled_blocks);
        while self.resume.source_offset < self.source.len() {
            let (before, rest) = self.source.split_at(self.resume.source_offset);
            let window = &rest[..rest.floor_char_boundary(MAX_PLAIN_BLOCK_BYTES)];
            let word_end = || window.rfind(' ').filter(|space| *space > window.len() / 2).map(|space| space + 1);
            let long_line_cut = || (window.len() < rest.len()).then(|| word_end().unwrap_or(window.len()));
            let cut = window.find('\n').map(|newline| newline + 1).or_else(long_line_cut);
            let join = if before.is_empty() || before.ends_with('\n') { Join::NextLine } else { Join::SameLine };
            let mut block = Block { head: self.blocks.len(), ..Block::new(Kind::Text, join) };
            block.append(window[..cut.unwrap_or(window.len())].trim_end_matches(['\r', '\n']), &Default::default());
            block.spans.shrink_to_fit();
            self.blocks.push(block);
            let Some(cut) = cut else { return };
            self.resume.source_offset += cut;
            self.settled_blocks += 1;
        }
    }

    fn window(&self, source_end: usize) -> String {
        [&self.resume.prelude, &self.source[self.resume.source_offset..source_end]].concat()
    }

    fn read(&self, text: &str) -> parse::Reading {
        let mut reading = parse::read(text, self.resume.prelude.len(), &self.resume.numbers);
        let kept_from = self.resume.open_line.unwrap_or(self.resume.prelude.len());
        reading.found.retain(|found| found.content_start >= kept_from);
        if let Some(first) = reading.found.first_mut().filter(|_| self.resume.open_line.is_some()) {
            first.block.join = Join::SameLine;
            first.block.marker = None;
        }
        reading
    }

    fn settle_window(&mut self) {
        let window_bytes = FIRST_WINDOW_BYTES << self.doublings;
        let is_largest = window_bytes >= MAX_WINDOW_BYTES;
        let mut text = self.window(self.source.floor_char_boundary(self.resume.source_offset + window_bytes));
        // The first few characters of a line can pass for the underline of a heading.
        let last_line = line_start(&text, text.len());
        if text.len() - last_line < FIRST_WINDOW_BYTES / 8 {
            text.truncate(last_line);
        }
        let parse::Reading { mut found, unstyled } = self.read(&text);
        let starts_line = |index: &usize| found[index - 1].content_start < line_start(&text, found[*index].start);
        let mut cuts = (1..found.len()).rev().filter(starts_line);
        let cut = cuts.clone().find(|index| is_final(&text, &found[*index]));
        let cut = cut.or_else(|| cuts.find(|index| is_largest && !found[*index].starts_styled));

        let (offset, resume) = if let Some(index) = cut {
            let offset = line_start(&text, found[index].start);
            let resume = resume_at_line(&text, &found[index], offset);
            found.truncate(index);
            (offset, resume)
        } else if is_largest {
            let offset = forced_cut(&text, self.resume.prelude.len(), &unstyled);
            found = self.read(&text[..offset]).found;
            (offset, resume_inside_line(&text[..offset], found.last_mut()))
        } else {
            self.doublings += 1;
            return;
        };
        self.doublings = self.doublings.saturating_sub((found.len() >= BLOCKS_OF_AMPLE_WINDOW).into());
        self.settled_blocks = self.store(found);
        let source_offset = self.resume.source_offset + offset - self.resume.prelude.len();
        self.resume = Resume { source_offset, ..resume };
    }

    /// Puts blocks after the settled ones, leaving alone those that are there already. Returns where they end.
    fn store(&mut self, found: Vec<Found>) -> usize {
        let mut index = self.settled_blocks;
        for Found { mut block, .. } in found {
            let previous = self.blocks[..index].last();
            let opened = previous.filter(|previous| match block.kind {
                Kind::CodeLine => previous.is_code(),
                Kind::TableRow => previous.is_table(),
                _ => false,
            });
            block.head = opened.map_or(index, |previous| previous.head);
            if self.blocks.get(index) != Some(&block) {
                self.truncate(index);
                self.blocks.push(block);
            }
            index += 1;
        }
        index
    }

    fn truncate(&mut self, length: usize) {
        self.blocks.truncate(length);
        self.first_changed = Some(self.first_changed.map_or(length, |first| first.min(length)));
    }
}

fn line_start(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().rposition(|byte| *byte == b'\n').map_or(0, |newline| newline + 1)
}

/// Whether no later text can change the blocks before this one.
fn is_final(text: &str, found: &Found) -> bool {
    let inside_paragraph = found.leaf.kind == LeafKind::Prose && found.block.join != Join::Apart;
    // It takes the line after it to tell a table's header from prose.
    !inside_paragraph && text[found.content_start..].matches('\n').nth(1).is_some()
}

/// Reopens what is open where `found` starts, as far as it began before the line at `line`.
fn resume_at_line(text: &str, found: &Found, line: usize) -> Resume {
    let leaf_line = line_start(text, found.leaf.start);
    let reopens_leaf = leaf_line < line;
    let first_whole_line = if reopens_leaf { leaf_line } else { line };
    let mut prelude = String::new();
    let mut earlier = found.containers.iter().filter(|container| container.start < first_whole_line).peekable();
    while let Some(container) = earlier.next() {
        let own_line = line_start(text, container.start);
        if earlier.peek().is_some_and(|inner| line_start(text, inner.start) == own_line) {
            continue;
        }
        let marker = text[container.start..].trim_start_matches(|character: char| character.is_ascii_digit());
        let after_marker = &marker[marker.ceil_char_boundary(1)..];
        let content = after_marker.trim_start_matches([' ', '\t']);
        let is_padded = container.level != Level::Quote && !content.starts_with(['\r', '\n']);
        let padding = if is_padded { &after_marker[..after_marker.len() - content.len()] } else { " " };
        // An empty heading gives the container content, and ends with its line.
        prelude.extend([&text[own_line..text.len() - after_marker.len()], padding, "#\n"]);
    }
    if reopens_leaf {
        prelude += &leaf_opening(text, found);
    }
    let items = found.containers.iter().filter(|container| container.level != Level::Quote);
    Resume { prelude, numbers: items.map(|item| item.number).collect(), ..Resume::default() }
}

fn leaf_opening(text: &str, found: &Found) -> String {
    let (before, leaf) = text.split_at(found.leaf.start);
    let indentation = &before[line_start(text, found.leaf.start)..];
    let mut lines = leaf.lines();
    let first = lines.next().unwrap_or_default();
    match found.leaf.kind {
        LeafKind::Prose | LeafKind::Single | LeafKind::IndentedCode => format!("{indentation}{FILLER}\n"),
        LeafKind::Table => format!("{indentation}{first}\n{}\n", lines.next().unwrap_or_default()),
        LeafKind::FencedCode | LeafKind::Html => {
            format!("{indentation}{}\n", &first[..first.floor_char_boundary(MAX_OPENING_LINE_BYTES)])
        }
    }
}

/// Picks the end of a sentence or word, well before the window's end, where markup may be half there.
fn forced_cut(text: &str, start: usize, unstyled: &[Range<usize>]) -> usize {
    let earliest = text.ceil_char_boundary(start + MAX_WINDOW_BYTES / 4);
    let latest = text.floor_char_boundary(start + MAX_WINDOW_BYTES * 3 / 4);
    let after_last = |ending: &str| {
        unstyled.iter().rev().find_map(|bytes| {
            let from = bytes.start.max(earliest);
            Some(from + text.get(from..bytes.end.min(latest))?.rfind(ending)? + ending.len())
        })
    };
    [". ", "。", " "].into_iter().find_map(after_last).unwrap_or(latest)
}

/// Continues the line that `text` ends in, whose block so far is `last`.
fn resume_inside_line(text: &str, last: Option<&mut Found>) -> Resume {
    let Some(last) = last.filter(|last| !text[last.content_start..].contains('\n')) else { return Resume::default() };
    let line = line_start(text, last.content_start);
    let mut resume = resume_at_line(text, last, line);
    if last.leaf.kind == LeafKind::IndentedCode && last.leaf.start >= line {
        resume.prelude += &leaf_opening(text, last);
    }
    resume.open_line = Some(resume.prelude.len());
    resume.prelude += &text[line..last.content_start];
    match last.block.kind {
        Kind::Heading(level) => resume.prelude += &format!("{} ", "#".repeat(level.into())),
        Kind::TableRow => resume.prelude += &"|".repeat(last.block.text.trim_end_matches('\t').split('\t').count()),
        _ => {}
    }
    resume.prelude.push(FILLER);
    // The parser drops a space at the end of its input.
    if text.ends_with(' ') && !last.block.text.ends_with([' ', '\t']) {
        last.block.append(" ", &Default::default());
    }
    resume
}

#[cfg(test)]
mod tests;
