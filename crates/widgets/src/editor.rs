//! The editor for code, prose and templates. A frame costs what is in view, however long the text is.

mod buffer;
mod editing;
mod find;
mod input;
mod paint;
mod sheet;
mod suggest;

use std::ops::Range;

use egui::{
    Align, Color32, Context, CursorIcon, EventFilter, FontId, IMEPurpose, Id, Layout, Rect, Response, ScrollArea,
    Sense, StrokeKind, Ui, UiBuilder, Vec2, output::IMEOutput, text_edit::TextEditState, vec2,
};
pub use suggest::{Suggester, Suggestion};

use self::{
    buffer::{Buffer, Selection},
    find::Find,
    sheet::{ROW, Sheet, Style},
    suggest::Suggestions,
};
use crate::{
    controls::outline,
    fonts,
    theme::{Palette, height, radius, size, space},
};

/// Above and below the text, so that one line is as high as any other field.
const PADDING: f32 = (height::ROW - ROW) / 2.0;
const DIGIT_WIDTH: f32 = 0.6 * size::CAPTION;

pub struct EditorWords {
    pub find: String,
    pub next: String,
    pub previous: String,
    pub match_case: String,
    pub show_replace: String,
    pub replacement: String,
    pub replace: String,
    pub replace_all: String,
    pub close: String,
}

/// A problem, shown under its line.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// From 0. One past the end stands at the last line.
    pub line: usize,
    pub is_error: bool,
    pub message: String,
}

impl Note {
    fn line_in(&self, buffer: &Buffer) -> usize {
        self.line.min(buffer.line_count() - 1)
    }

    fn color(&self, palette: &Palette) -> Color32 {
        if self.is_error { palette.danger } else { palette.warning }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Numbered lines. Tab indents, but moves on after Escape, or if it has only just brought the keyboard.
    Code,
    /// A field of a form, in the type of running text. It wraps, and Tab moves on.
    Prose,
    /// The same in code type.
    Lines,
    /// The same in code type, and it takes no line breaks.
    Line,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// For screen readers.
    pub name: &'a str,
    pub hint: &'a str,
    pub shape: Shape,
    /// A name or a file ending, such as `json` or `cs`. Empty for plain text.
    pub language: &'a str,
    /// Whether code wraps. The other shapes always do.
    pub wraps: bool,
    /// It grows with its text between these.
    pub min_height: f32,
    pub max_height: f32,
    pub notes: &'a [Note],
    /// Makes the text a template: suggestions come as one types and on Ctrl+Space, and `{{ … }}` is tinted.
    pub suggester: Option<Suggester<'a>>,
    /// Called only while the find bar is open.
    pub words: fn() -> EditorWords,
}

impl<'a> Options<'a> {
    pub fn new(name: &'a str, shape: Shape, words: fn() -> EditorWords) -> Self {
        let rows = if shape == Shape::Line { 1.0 } else { 3.0 };
        Self {
            name,
            hint: "",
            shape,
            language: "",
            wraps: false,
            min_height: rows * ROW + 2.0 * PADDING,
            max_height: 14.0 * ROW + 2.0 * PADDING,
            notes: &[],
            suggester: None,
            words,
        }
    }

    pub fn height(self, height: f32) -> Self {
        Self { min_height: height, max_height: height, ..self }
    }

    fn font(&self) -> FontId {
        if self.shape == Shape::Prose { fonts::regular(size::UI) } else { fonts::mono(size::CODE) }
    }
}

/// The selection, history and scroll of one text. Keep one for each, for as long as that text is open.
pub struct Editor {
    buffer: Buffer,
    is_new: bool,
    sheet: Sheet,
    find: Find,
    suggestions: Suggestions,
    /// What an input method has put in but not confirmed.
    composing: Option<Range<usize>>,
    /// Where moves up and down aim, across lines that are too short to reach it.
    goal_x: Option<f32>,
    scroll: Vec2,
    /// Kept until the text is shown, since the buffer may not hold it yet.
    wanted_line: Option<usize>,
    reveals_caret: bool,
    lets_tab_out: bool,
    wants_focus: bool,
}

impl Default for Editor {
    fn default() -> Self {
        Self {
            buffer: Buffer::new(""),
            is_new: true,
            sheet: Sheet::default(),
            find: Find::default(),
            suggestions: Suggestions::default(),
            composing: None,
            goal_x: None,
            scroll: Vec2::ZERO,
            wanted_line: None,
            reveals_caret: false,
            lets_tab_out: false,
            wants_focus: false,
        }
    }
}

fn focus_key() -> Id {
    Id::new("editor with the keyboard")
}

/// Whether an editor has the keyboard, and so should be left the shortcut for find.
pub fn has_keyboard(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.focused().is_some_and(|id| memory.data.get_temp(focus_key()) == Some(id)))
}

/// Returns whether the field has the keyboard.
fn claim_find_key(field: &Response) -> bool {
    field.has_focus().then(|| field.ctx.data_mut(|data| _ = data.insert_temp(focus_key(), field.id))).is_some()
}

impl Editor {
    /// Puts the caret on a line, counted from 0, scrolls there and takes the keyboard.
    pub fn go_to_line(&mut self, line: usize) {
        (self.wanted_line, self.reveals_caret, self.wants_focus) = (Some(line), true, true);
    }

    fn takes_tab(&self, options: &Options) -> bool {
        options.shape == Shape::Code && !self.lets_tab_out
    }

    /// The response is `changed` when `text` was edited. A change that the caller makes to it can be undone too.
    pub fn show(&mut self, ui: &mut Ui, text: &mut String, options: Options) -> Response {
        self.follow(text);
        let response = self.show_own(ui, options);
        response.changed().then(|| self.text().clone_into(text));
        response
    }

    /// Takes `text` as its own. With [`Self::show_own`], this spares the caller a copy of a long one.
    pub fn follow(&mut self, text: &str) {
        if std::mem::take(&mut self.is_new) {
            self.buffer = Buffer::new(text);
        } else if self.buffer.text() != text {
            self.buffer.follow(text);
            self.composing = None;
        }
    }

    pub fn text(&self) -> &str {
        self.buffer.text()
    }

    /// Rises with each change of the text.
    pub fn revision(&self) -> u64 {
        self.buffer.revision
    }

    /// The response is `changed` when [`Self::text`] was edited.
    pub fn show_own(&mut self, ui: &mut Ui, options: Options) -> Response {
        if let Some(line) = self.wanted_line.take() {
            self.buffer.select(Selection::at(self.buffer.line(line.min(self.buffer.line_count() - 1)).start));
        }
        let (id, revision) = (ui.make_persistent_id(("editor", options.name)), self.buffer.revision);
        let digits = (self.buffer.line_count().ilog10() + 1).max(2) as f32;
        let gutter = if options.shape == Shape::Code { digits * DIGIT_WIDTH + space::L } else { space::XS };
        let width = (ui.available_width() - gutter - space::XS - space::S).max(space::XXL);
        self.sheet.restyle(Style {
            font: options.font(),
            width,
            wraps: options.wraps || options.shape != Shape::Code,
            language: options.language.to_owned(),
            notes: options.notes.to_vec(),
        });
        self.sheet.follow(&mut self.buffer);
        self.sheet.receive_colours();

        if ui.is_enabled() && ui.memory(|memory| memory.has_focus(id)) {
            self.read_keyboard(ui, &options);
        } else {
            // Whoever comes by Tab may only be passing through.
            (self.composing, self.lets_tab_out) = (None, ui.input(|input| input.key_pressed(egui::Key::Tab)));
        }
        let bar_height = self.find_ui(ui, id, &options);
        let mut response = self.text_ui(ui, id, &options, gutter, bar_height);
        if self.buffer.revision != revision {
            response.mark_changed();
        }
        response
    }

    /// Returns the room that it took.
    fn find_ui(&mut self, ui: &mut Ui, id: Id, options: &Options) -> f32 {
        if !self.find.is_open {
            return 0.0;
        }
        let (top, selection) = (ui.cursor().top(), self.buffer.selection());
        let show = |ui: &mut Ui| self.find.show(ui, &mut self.buffer, &(options.words)());
        self.wants_focus |= ui.scope_builder(UiBuilder::new().id(id.with("find")), show).inner;
        self.reveals_caret |= selection != self.buffer.selection();
        self.sheet.follow(&mut self.buffer);
        ui.cursor().top() - top
    }

    fn text_ui(&mut self, ui: &mut Ui, id: Id, options: &Options, gutter: f32, bar_height: f32) -> Response {
        let max_height = (options.max_height - bar_height).max(height::ROW);
        if options.min_height < options.max_height {
            self.sheet.between(ui, &self.buffer, 0.0, max_height);
        }
        let outer_height = (self.sheet.height() + 2.0 * PADDING).max(options.min_height).min(max_height);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), outer_height));
        ui.painter().rect_filled(rect, radius::CONTROL, Palette::of(ui).panel);
        let inset = vec2(gutter + space::XS, PADDING);
        let reveals = std::mem::take(&mut self.reveals_caret);
        if reveals {
            let caret = self.sheet.caret(ui, &self.buffer, self.buffer.selection().caret, outer_height);
            let room = rect.size() - inset - vec2(space::S, PADDING);
            self.scroll = self.scroll.max(caret.max.to_vec2() - room).min(caret.min.to_vec2()).max(Vec2::ZERO);
        }

        let builder = UiBuilder::new().id(id.with("view")).max_rect(rect).layout(Layout::top_down(Align::Min));
        let view = &mut ui.new_child(builder);
        view.shrink_clip_rect(rect);
        let wraps = options.wraps || options.shape != Shape::Code;
        let area = ScrollArea::new([!wraps, true]).auto_shrink(false).min_scrolled_height(0.0);
        let scrolled = area.scroll_offset(self.scroll).show(view, |ui| {
            let origin = ui.max_rect().min + inset;
            let response = ui.interact(rect, id, Sense::click_and_drag()).on_hover_cursor(CursorIcon::Text);
            std::mem::take(&mut self.wants_focus).then(|| response.request_focus());
            self.read_pointer(ui, &response, origin);
            let shown = self.sheet.between(ui, &self.buffer, rect.top() - origin.y, rect.bottom() - origin.y);
            if let Some(last) = shown.last().filter(|_| ui.is_rect_visible(rect)) {
                self.sheet.colour_to(ui, &self.buffer, last.line);
                self.paint(ui, options, &shown, origin, rect.with_min_x(rect.left() + gutter), response.has_focus());
            }
            self.describe(ui, options, &response, &shown, origin);
            let content_width = if wraps { 0.0 } else { self.sheet.widest + inset.x };
            ui.set_min_size(vec2(content_width, self.sheet.height() + 2.0 * PADDING));
            let caret = self.sheet.caret(ui, &self.buffer, self.buffer.selection().caret, 0.0);
            (response, caret.translate(origin.to_vec2()))
        });
        self.scroll = scrolled.state.offset;
        let (response, caret) = scrolled.inner;
        ui.painter().rect_stroke(rect, radius::CONTROL, outline(ui, &response), StrokeKind::Inside);
        if response.gained_focus() && !response.contains_pointer() {
            ui.scroll_to_rect(rect, None);
        } else if reveals {
            ui.scroll_to_rect(caret.expand(PADDING).intersect(rect), None);
        }
        if let Some(suggester) = options.suggester {
            self.suggestions.show(ui, &response, caret, &mut self.buffer, suggester);
        }
        response.has_focus().then(|| self.hold_keyboard(view, options, &response, caret));
        response
    }

    fn hold_keyboard(&self, ui: &Ui, options: &Options, response: &Response, caret: Rect) {
        ui.painter().vline(caret.left(), caret.y_range(), ui.visuals().text_cursor.stroke);
        let tab = self.takes_tab(options) || self.suggestions.are_open(&self.buffer);
        let filter =
            EventFilter { tab, escape: tab || self.find.is_open, horizontal_arrows: true, vertical_arrows: true };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        claim_find_key(response);
        // egui takes the filter only from the second frame with the keyboard.
        response.gained_focus().then(|| ui.ctx().request_repaint());
        // This is how `Context::text_edit_focused` knows a text field.
        TextEditState::default().store(ui.ctx(), response.id);
        let ime = IMEOutput {
            purpose: IMEPurpose::Normal,
            rect: response.rect,
            cursor_rect: caret,
            should_interrupt_composition: false,
        };
        ui.output_mut(|output| output.ime = Some(ime));
    }
}
