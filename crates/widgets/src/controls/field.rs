use egui::{
    Align, Context, Event, Frame, Id, ImeEvent, Key, KeyboardShortcut, Margin, Modifiers, Response, RichText,
    ScrollArea, Stroke, StrokeKind, TextEdit, Ui,
    text::{CCursor, CCursorRange},
    vec2,
};

use super::{Mark, Type};
use crate::{
    fonts,
    theme::{Palette, height, radius, size, space},
};

/// Drops an Enter that belongs to an input method, so that confirming a choice sends nothing.
/// Call it once a frame, before any widget.
pub fn keep_ime_enter(ctx: &Context) {
    let id = Id::new("ime composing");
    let mut composing = ctx.memory(|memory| memory.focused().is_some() && memory.data.get_temp(id) == Some(true));
    ctx.input_mut(|input| {
        let mut in_use = composing;
        for event in &input.events {
            match event {
                Event::Ime(ImeEvent::Preedit { text, .. }) => composing = !text.is_empty(),
                Event::Ime(ImeEvent::Commit(text)) => (composing, in_use) = (false, in_use || !text.is_empty()),
                _ => {}
            }
            in_use |= composing;
        }
        input.events.retain(|event| !(in_use && matches!(event, Event::Key { key: Key::Enter, .. })));
    });
    ctx.data_mut(|data| data.insert_temp(id, composing));
}

pub struct Edit {
    pub response: Response,
    /// Enter was pressed to finish.
    pub submitted: bool,
}

impl Edit {
    /// Gives the field the keyboard, so that typing replaces what it holds.
    pub fn select_all(&self) {
        let Response { ctx, id, .. } = &self.response;
        let mut state = TextEdit::load_state(ctx, *id).unwrap_or_default();
        // egui clamps the end to the text.
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(u32::MAX as usize))));
        state.store(ctx, *id);
        self.response.request_focus();
    }
}

/// A place to type.
#[must_use]
pub struct Field<'a> {
    text: &'a mut String,
    name: &'a str,
    hint: &'a str,
    icon: Option<&'static str>,
    width: Option<f32>,
    secret: bool,
    revealed: bool,
    bare: bool,
    code: bool,
}

impl<'a> Field<'a> {
    /// `name` is for screen readers, and is the hint unless another is given.
    pub fn new(text: &'a mut String, name: &'a str) -> Self {
        Self {
            text,
            name,
            hint: name,
            icon: None,
            width: None,
            secret: false,
            revealed: false,
            bare: false,
            code: false,
        }
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn icon(self, icon: &'static str) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Masked, and kept out of the clipboard and the undo history.
    pub fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    /// Lets a secret be read, though still not copied.
    pub fn revealed(self, revealed: bool) -> Self {
        Self { revealed, ..self }
    }

    /// Larger type and no box, for a field whose surroundings frame it.
    pub fn bare(self) -> Self {
        Self { bare: true, ..self }
    }

    /// In code type.
    pub fn code(self) -> Self {
        Self { code: true, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Edit {
        let (palette, bare, icon, name) = (Palette::of(ui), self.bare, self.icon, self.name);
        let size = vec2(self.width.unwrap_or_else(|| ui.available_width()), height::ROW);
        let left = if icon.is_some() { 32 } else { space::S as i8 };
        let frame = Frame::new().inner_margin(Margin { left, right: space::S as i8, top: 0, bottom: 0 });
        let frame = if bare { frame } else { frame.fill(palette.panel).corner_radius(radius::CONTROL) };
        let (secret, masked) = (self.secret, self.secret && !self.revealed);
        let editor = self.style(ui, TextEdit::singleline).password(masked).frame(frame);
        let earlier_commands = ui.output(|output| output.commands.len());
        let response = ui.add_sized(size, editor.vertical_align(Align::Center));
        if secret {
            ui.output_mut(|output| output.commands.truncate(earlier_commands));
            // egui keeps a field's history after the field is gone, and would hand it to the next one in its place.
            if let Some(mut state) = TextEdit::load_state(ui.ctx(), response.id) {
                state.clear_undoer();
            }
        }
        if let Some(icon) = icon {
            Mark::Icon(icon, palette.text_faint).paint(ui, response.rect.left_center() + vec2(16.0, 0.0));
        }
        if !bare {
            ui.painter().rect_stroke(response.rect, radius::CONTROL, outline(ui, &response), StrokeKind::Inside);
        }
        let submitted = response.lost_focus() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        finish(ui, response, name, submitted)
    }

    /// Several lines, where Enter starts a new one.
    pub fn show_lines(self, ui: &mut Ui, rows: usize, max_height: f32) -> Edit {
        let name = self.name;
        let editor = self.style(ui, TextEdit::multiline).desired_rows(rows);
        framed(ui, space::S, |ui| {
            let response = scrolled(ui, editor, name, max_height);
            finish(ui, response, name, false)
        })
    }

    /// It looks like one line and Enter submits, but it grows, and keeps the line breaks of what is pasted.
    pub fn show_growing(self, ui: &mut Ui, max_height: f32) -> Edit {
        let id = ui.id().with(self.name);
        framed(ui, egui::vec2(space::S, 6.0), |ui| self.submitting_lines(ui, id, max_height))
    }

    /// Several lines, where Enter submits and Shift+Enter starts a new one.
    pub fn show_message(self, ui: &mut Ui, id: Id, max_height: f32) -> Edit {
        self.bare().submitting_lines(ui, id, max_height)
    }

    fn submitting_lines(self, ui: &mut Ui, id: Id, max_height: f32) -> Edit {
        let name = self.name;
        let editor = self.style(ui, TextEdit::multiline).id(id).desired_rows(1);
        let editor = editor.return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
        let response = scrolled(ui, editor, name, max_height);
        let is_send = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if !modifiers.shift);
        let submitted = response.has_focus() && ui.input(|input| input.events.iter().any(is_send));
        finish(ui, response, name, submitted)
    }

    fn style(self, ui: &Ui, make: fn(&'a mut dyn egui::TextBuffer) -> TextEdit<'a>) -> TextEdit<'a> {
        let font = match (self.code, self.bare) {
            (true, _) => fonts::mono(size::CODE),
            (false, true) => fonts::regular(size::CHAT),
            (false, false) => Type::Body.font(),
        };
        fonts::cover(ui.ctx(), self.text);
        fonts::cover(ui.ctx(), self.hint);
        let hint = RichText::new(self.hint).font(font.clone()).color(Palette::of(ui).text_faint);
        make(self.text).font(font).hint_text(hint).desired_width(f32::INFINITY)
    }
}

fn framed(ui: &mut Ui, margin: impl Into<egui::Margin>, show: impl FnOnce(&mut Ui) -> Edit) -> Edit {
    let frame = Frame::new().fill(Palette::of(ui).panel).corner_radius(radius::CONTROL).inner_margin(margin);
    let shown = frame.show(ui, show);
    let stroke = outline(ui, &shown.inner.response);
    ui.painter().rect_stroke(shown.response.rect, radius::CONTROL, stroke, StrokeKind::Inside);
    shown.inner
}

fn scrolled(ui: &mut Ui, editor: TextEdit, name: &str, max_height: f32) -> Response {
    let area = ScrollArea::vertical().id_salt(name).max_height(max_height).min_scrolled_height(max_height);
    area.show(ui, |ui| ui.add(editor.frame(Frame::NONE))).inner
}

pub(crate) fn outline(ui: &Ui, response: &Response) -> Stroke {
    let palette = Palette::of(ui);
    if response.has_focus() { Stroke::new(2.0, palette.accent) } else { Stroke::new(1.0, palette.border_control) }
}

fn finish(ui: &Ui, response: Response, name: &str, submitted: bool) -> Edit {
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    if response.has_focus() {
        super::reveal(&response);
    }
    Edit { response, submitted }
}
