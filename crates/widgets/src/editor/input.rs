//! Keys, the clipboard, input methods and the pointer.

use egui::{Event, ImeEvent, Key, Modifiers, Pos2, Response, Ui, os::OperatingSystem};

use super::{Editor, Options, Shape, buffer::Selection, sheet::ROW};

impl Editor {
    /// Takes the events that it acts on, so that the panel around it does not act on them too.
    pub(super) fn read_keyboard(&mut self, ui: &Ui, options: &Options) {
        let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
        events.retain(|event| {
            let (revision, selection) = (self.buffer.revision, self.buffer.selection());
            let is_taken = self.act_on(ui, options, event);
            self.sheet.follow(&mut self.buffer);
            let has_moved = (revision, selection) != (self.buffer.revision, self.buffer.selection());
            self.reveals_caret |= has_moved;
            self.lets_tab_out &= !has_moved;
            !is_taken
        });
        ui.input_mut(|input| input.events = events);
    }

    fn act_on(&mut self, ui: &Ui, options: &Options, event: &Event) -> bool {
        let selected = self.buffer.selection().range();
        match event {
            Event::Key { key, pressed: true, modifiers, .. } if self.composing.is_none() => {
                return self.suggestions.act_on(*key, *modifiers, &mut self.buffer)
                    || self.move_caret(ui, options, *key, *modifiers)
                    || self.command(options, *key, *modifiers);
            }
            Event::Copy | Event::Cut if selected.is_empty() => {}
            Event::Copy => ui.copy_text(self.buffer.selected().to_owned()),
            Event::Cut => {
                ui.copy_text(self.buffer.selected().to_owned());
                self.buffer.replace(selected, "");
            }
            Event::Paste(text) => self.buffer.paste(text, options.shape == Shape::Line),
            Event::Text(text) if text != "\n" && text != "\r" => {
                self.buffer.type_over(selected, text);
                self.suggestions.ask(&self.buffer);
                self.goal_x = None;
            }
            Event::Ime(event) => self.compose(event),
            _ => return false,
        }
        true
    }

    fn compose(&mut self, event: &ImeEvent) {
        let selected = self.buffer.selection().range();
        match event {
            ImeEvent::Preedit { text, .. } | ImeEvent::Commit(text) => {
                // Some systems send empty ones as the focus moves, which must not delete the selection.
                if text.is_empty() && self.composing.is_none() || text == "\n" || text == "\r" {
                    return;
                }
                let range = self.composing.take().unwrap_or(selected);
                self.buffer.type_over(range.clone(), text);
                let goes_on = matches!(event, ImeEvent::Preedit { .. }) && !text.is_empty();
                self.composing = goes_on.then_some(range.start..range.start + text.len());
            }
            ImeEvent::DeleteSurrounding { before_chars, after_chars } if self.composing.is_none() => {
                let text = self.buffer.text();
                let before: usize = text[..selected.start].chars().rev().take(*before_chars).map(char::len_utf8).sum();
                let after: usize = text[selected.end..].chars().take(*after_chars).map(char::len_utf8).sum();
                let kept = self.buffer.selected().to_owned();
                self.buffer.type_over(selected.start - before..selected.end + after, &kept);
            }
            _ => {}
        }
    }

    fn move_caret(&mut self, ui: &Ui, options: &Options, key: Key, modifiers: Modifiers) -> bool {
        let (buffer, selection) = (&self.buffer, self.buffer.selection());
        let (caret, is_mac) = (selection.caret, ui.os() == OperatingSystem::Mac);
        let (by_word, end) = (if is_mac { modifiers.alt } else { modifiers.ctrl }, buffer.text().len());
        let collapses = !modifiers.shift && !by_word && !selection.range().is_empty();
        let goal_x = self.goal_x.take();
        let target = match key {
            Key::Home if modifiers.command => 0,
            Key::End if modifiers.command => end,
            Key::ArrowUp if modifiers.mac_cmd => 0,
            Key::ArrowDown if modifiers.mac_cmd => end,
            Key::Home | Key::ArrowLeft if key == Key::Home || modifiers.mac_cmd => buffer.home(caret),
            Key::End | Key::ArrowRight if key == Key::End || modifiers.mac_cmd => {
                buffer.line(buffer.line_at(caret)).end
            }
            Key::ArrowLeft if collapses => selection.range().start,
            Key::ArrowRight if collapses => selection.range().end,
            Key::ArrowLeft | Key::ArrowRight => buffer.step(caret, key == Key::ArrowRight, by_word),
            Key::ArrowUp | Key::ArrowDown | Key::PageUp | Key::PageDown => {
                let page = (options.max_height - 2.0 * ROW).max(ROW);
                let distance = if matches!(key, Key::PageUp | Key::PageDown) { page } else { ROW };
                let distance = if matches!(key, Key::ArrowUp | Key::PageUp) { -distance } else { distance };
                let x = goal_x.unwrap_or_else(|| self.sheet.caret(ui, buffer, caret, 0.0).left());
                self.goal_x = Some(x);
                self.sheet.travel(ui, buffer, caret, x, distance)
            }
            _ => return false,
        };
        self.buffer
            .select(Selection { anchor: if modifiers.shift { selection.anchor } else { target }, caret: target });
        true
    }

    fn command(&mut self, options: &Options, key: Key, modifiers: Modifiers) -> bool {
        let (takes_tab, buffer) = (self.takes_tab(options), &mut self.buffer);
        // AltGr arrives as Ctrl and Alt, and types a letter.
        let (command, by_word) = (modifiers.command && !modifiers.alt, modifiers.ctrl || modifiers.alt);
        match key {
            Key::A if command => buffer.select(Selection::of(0..buffer.text().len())),
            Key::Z if command && !modifiers.shift => buffer.undo(),
            Key::Z | Key::Y if command => buffer.redo(),
            Key::F | Key::H if command && options.shape != Shape::Line => self.find.open(buffer, key == Key::H),
            Key::F3 => self.find.step(buffer, !modifiers.shift),
            Key::Space if modifiers.ctrl => self.suggestions.ask(buffer),
            Key::Backspace => {
                buffer.delete(false, by_word);
                self.suggestions.ask_again(buffer);
            }
            Key::Delete => buffer.delete(true, by_word),
            Key::Enter if options.shape != Shape::Line && !modifiers.command => buffer.break_line(),
            Key::Tab if takes_tab && modifiers.shift_only() => buffer.outdent(),
            Key::Tab if takes_tab && modifiers.is_none() => buffer.indent(),
            Key::Escape if self.find.is_open => self.find.is_open = false,
            Key::Escape if takes_tab => self.lets_tab_out = true,
            _ => return false,
        }
        true
    }

    /// `origin` is where the text begins on screen.
    pub(super) fn read_pointer(&mut self, ui: &Ui, response: &Response, origin: Pos2) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let (is_pressed, extends) = ui.input(|input| (input.pointer.primary_pressed(), input.modifiers.shift));
        let (buffer, before) = (&self.buffer, self.buffer.selection());
        let caret = self.sheet.offset_at(ui, buffer, (pointer - origin).to_pos2());
        let selection = match () {
            () if response.triple_clicked() => Selection::of(buffer.line(buffer.line_at(caret))),
            () if response.double_clicked() => Selection::of(buffer.word_at(caret)),
            () if is_pressed && !extends => Selection::at(caret),
            () if is_pressed || response.dragged() => Selection { caret, ..before },
            () => return,
        };
        self.buffer.select(selection);
        (self.goal_x, self.composing, self.lets_tab_out) = (None, None, false);
        if is_pressed || !response.has_focus() {
            response.request_focus();
        } else if !response.rect.contains(pointer) && selection != before {
            // A drag past the edge goes on scrolling.
            self.reveals_caret = true;
            ui.ctx().request_repaint();
        }
    }
}
