//! Where the text lies. Only what is looked at is laid out, and the height of the rest is a guess.

use std::{ops::Range, sync::Arc};

use egui::{
    FontId, Galley, Pos2, Rect, TextFormat, Ui,
    text::{CCursor, LayoutJob},
    vec2,
};

use super::{Note, buffer::Buffer};
use crate::{
    controls::Type,
    fonts,
    heights::Heights,
    highlight::Highlighter,
    theme::{Palette, size, space},
};

pub const ROW: f32 = 18.0;
/// A longer line goes on below, so that no frame lays out all of a minified file.
const MAX_PIECE_BYTES: usize = 4000;
const LINES_COLOURED_AHEAD: usize = 50;

/// A line, or part of a very long one.
pub struct Piece {
    pub line: usize,
    pub bytes: Range<usize>,
}

pub struct Laid {
    pub line: usize,
    pub bytes: Range<usize>,
    pub top: f32,
    pub galley: Arc<Galley>,
    /// The messages under it.
    pub notes: Vec<Arc<Galley>>,
}

impl Laid {
    /// Of the text before `offset`.
    pub fn letters_to(&self, offset: usize) -> usize {
        self.galley.text()[..offset.clamp(self.bytes.start, self.bytes.end) - self.bytes.start].chars().count()
    }

    pub fn caret(&self, offset: usize) -> Rect {
        let cursor = CCursor { prefer_next_row: true, ..CCursor::new(self.letters_to(offset)) };
        let top = self.galley.pos_from_cursor(cursor).min + vec2(0.0, self.top);
        Rect::from_min_size(top, vec2(0.0, ROW))
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub font: FontId,
    pub width: f32,
    pub wraps: bool,
    pub language: String,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub struct Sheet {
    style: Style,
    pieces: Vec<Piece>,
    heights: Heights,
    highlighter: Option<Highlighter>,
    /// Of the lines that were laid out.
    pub widest: f32,
}

impl Sheet {
    pub fn restyle(&mut self, style: Style) {
        if style.language != self.style.language {
            self.highlighter = (!style.language.is_empty()).then(|| Highlighter::new(&style.language));
        }
        if (&style.font, style.width, style.wraps) != (&self.style.font, self.style.width, self.style.wraps) {
            self.pieces.clear();
            self.widest = 0.0;
        }
        self.style = style;
    }

    /// Catches up with the buffer's edits.
    pub fn follow(&mut self, buffer: &mut Buffer) {
        let changed = buffer.changes.iter().map(|change| change.line).min();
        let Some(first) = self.pieces.is_empty().then_some(0).or(changed) else { return };
        let is_in_one_line = buffer.changes.iter().all(|it| (it.line, it.removed, it.added) == (first, 0, 0));
        for change in buffer.changes.drain(..) {
            self.highlighter.iter_mut().for_each(|colours| colours.edit(change.line, change.removed, change.added));
        }
        let kept = self.pieces.partition_point(|piece| piece.line < first);
        if is_in_one_line
            && buffer.line(first).len() <= MAX_PIECE_BYTES
            && let [edited, below @ ..] = &mut self.pieces[kept..]
            && let Some(next) = below.first().filter(|next| next.line > first)
        {
            // Typing only moves what is below.
            let (old, new) = (next.bytes.start, buffer.line(next.line).start);
            edited.bytes = buffer.line(first);
            for Piece { bytes, .. } in below {
                *bytes = bytes.start - old + new..bytes.end - old + new;
            }
            return;
        }
        self.pieces.truncate(kept);
        self.heights.truncate(self.pieces.len());
        let per_row = if self.style.wraps { self.style.width / (0.6 * self.style.font.size) } else { f32::MAX };
        for line in first..buffer.line_count() {
            let Range { mut start, end } = buffer.line(line);
            loop {
                let cut = buffer.text().floor_char_boundary(end.min(start + MAX_PIECE_BYTES));
                self.pieces.push(Piece { line, bytes: start..cut });
                self.heights.push(ROW * ((cut - start) as f32 / per_row).ceil().max(1.0));
                start = cut;
                if cut == end {
                    break;
                }
            }
        }
    }

    pub fn height(&self) -> f32 {
        self.heights.total()
    }

    pub fn colour_to(&mut self, ui: &Ui, buffer: &Buffer, line: usize) {
        let Some(highlighter) = &mut self.highlighter else { return };
        if highlighter.settled_lines() <= line {
            let lines = highlighter.settled_lines()..buffer.line_count().min(line + LINES_COLOURED_AHEAD);
            highlighter.request(ui.ctx(), lines.map(|line| buffer.line_text(line)), false, false);
        }
    }

    pub fn receive_colours(&mut self) {
        self.highlighter.iter_mut().for_each(Highlighter::receive);
    }

    fn lay_out(&mut self, ui: &Ui, buffer: &Buffer, index: usize) -> Laid {
        let (palette, Piece { line, bytes }) = (Palette::of(ui), &self.pieces[index]);
        let (text, whole) = (&buffer.text()[bytes.clone()], buffer.line(*line));
        fonts::cover(ui.ctx(), text);
        let format =
            |color| TextFormat { line_height: Some(ROW), ..TextFormat::simple(self.style.font.clone(), color) };
        let mut job = LayoutJob::default();
        job.wrap.max_width = if self.style.wraps { self.style.width } else { f32::INFINITY };
        let tokens = self.highlighter.iter().filter(|_| whole == *bytes).flat_map(|colours| colours.tokens(*line));
        let mut start = 0;
        for token in tokens {
            // Until new colours arrive, an edited line has those of its old text.
            let end = text.floor_char_boundary(token.end);
            job.append(&text[start..end], 0.0, format(token.role.map_or(palette.text, |role| role.color(palette))));
            start = end;
        }
        job.append(&text[start..], 0.0, format(palette.text));
        let galley = ui.painter().layout_job(job);

        let notes = self.style.notes.iter().filter(|note| note.line_in(buffer) == *line && whole.end == bytes.end);
        let message = |note: &Note| {
            fonts::cover(ui.ctx(), &note.message);
            ui.painter().layout(note.message.clone(), Type::Caption.font(), note.color(palette), self.style.width)
        };
        let notes: Vec<_> = notes.map(message).collect();
        let below: f32 = notes.iter().map(|note| note.size().y + space::XS).sum();
        self.heights.set(index, ROW * galley.rows.len().max(1) as f32 + below);
        self.widest = self.widest.max(galley.size().x + size::CODE);
        Laid { line: *line, bytes: bytes.clone(), top: self.heights.top(index), galley, notes }
    }

    fn index_at(&self, y: f32) -> usize {
        self.heights.count_above(y).min(self.pieces.len() - 1)
    }

    pub fn between(&mut self, ui: &Ui, buffer: &Buffer, top: f32, bottom: f32) -> Vec<Laid> {
        let mut laid = Vec::new();
        for index in self.index_at(top)..self.pieces.len() {
            laid.push(self.lay_out(ui, buffer, index));
            if self.heights.top(index + 1) >= bottom {
                break;
            }
        }
        laid
    }

    /// Where the caret would stand. What lies within `reach` above is measured first, so that it will not move it.
    pub fn caret(&mut self, ui: &Ui, buffer: &Buffer, offset: usize, reach: f32) -> Rect {
        let index = self.pieces.partition_point(|piece| piece.bytes.start <= offset) - 1;
        for above in (0..index).rev() {
            if self.heights.top(index) - self.heights.top(above + 1) >= reach {
                break;
            }
            self.lay_out(ui, buffer, above);
        }
        self.lay_out(ui, buffer, index).caret(offset)
    }

    pub fn offset_at(&mut self, ui: &Ui, buffer: &Buffer, place: Pos2) -> usize {
        let laid = self.lay_out(ui, buffer, self.index_at(place.y));
        let y = (place.y - laid.top).min(laid.galley.size().y - 1.0).max(0.0);
        let cursor = laid.galley.cursor_from_pos(vec2(place.x, y));
        // The end of a wrapped row is also the start of the next, where the caret would be drawn.
        let is_at_wrap = laid.galley.layout_from_cursor(CCursor { prefer_next_row: true, ..cursor }).row
            > laid.galley.layout_from_cursor(cursor).row;
        let letter = laid.galley.text().char_indices().nth(cursor.index.0 - usize::from(is_at_wrap));
        letter.map_or(laid.bytes.end, |(at, _)| laid.bytes.start + at)
    }

    /// The offset that lies `distance` below `offset`, at `x`. It is on another row, unless the text ends first.
    pub fn travel(&mut self, ui: &Ui, buffer: &Buffer, offset: usize, x: f32, distance: f32) -> usize {
        let from = self.caret(ui, buffer, offset, distance.abs());
        let mut y = from.center().y + distance;
        while (0.0..self.height()).contains(&y) {
            let found = self.offset_at(ui, buffer, Pos2::new(x, y));
            if self.caret(ui, buffer, found, 0.0).top() != from.top() {
                return found;
            }
            y += ROW.copysign(distance) / 2.0;
        }
        if distance < 0.0 { 0 } else { buffer.text().len() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn pieces(sheet: &Sheet) -> Vec<(usize, Range<usize>)> {
        sheet.pieces.iter().map(|piece| (piece.line, piece.bytes.clone())).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn pieces_after_edits_are_those_of_a_fresh_sheet(
            edits in prop::collection::vec((0..9000_usize, 0..3_usize, "[aя\r\n]{0,2}|a{3990}", any::<bool>()), 1..20),
        ) {
            let (mut buffer, mut sheet) = (Buffer::new("one\r\ntwo\n\nthree"), Sheet::default());
            for (at, length, new, follows) in edits {
                let text = buffer.text();
                let [start, end] = [0, length].map(|more| text.floor_char_boundary(at % (text.len() + 1) + more));
                buffer.replace(start..end, &new);
                if follows {
                    let mut fresh = Sheet::default();
                    fresh.follow(&mut Buffer::new(buffer.text()));
                    sheet.follow(&mut buffer);
                    prop_assert_eq!(pieces(&sheet), pieces(&fresh));
                }
            }
        }
    }
}
