//! Lists and pages that are one stop for Tab, and that arrow keys move through.

use egui::{
    Align, EventFilter, FocusDirection, Id, Key, Layout, Modifiers, Rect, Response, ScrollArea, Sense, Ui, WidgetInfo,
    WidgetType, vec2,
};
use plenum_widgets::{
    controls::{focus_ring, region},
    theme::{Palette, height, radius, space},
};

/// A place in a list of even rows, of which only the visible ones are laid out.
#[derive(Default)]
pub struct Cursor {
    pub index: usize,
    /// As of the last frame shown.
    pub has_focus: bool,
    wants_focus: bool,
}

pub struct List<'a> {
    pub name: &'a str,
    pub count: usize,
    pub row_height: f32,
    /// The row at the cursor stays marked while the keyboard is elsewhere.
    pub is_selection: bool,
}

impl Cursor {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    /// Fills the space. `row` draws one and returns its name. Returns the row that was clicked or entered.
    pub fn show(&mut self, ui: &mut Ui, list: &List, mut row: impl FnMut(&mut Ui, usize) -> String) -> Option<usize> {
        let &List { name, count, row_height, is_selection } = list;
        let whole = keyboard_stop(ui, name, false);
        let is_called = std::mem::take(&mut self.wants_focus);
        if is_called {
            whole.request_focus();
            ui.request_repaint();
        }
        let (before, has_focus, mut chosen) = (self.index, whole.has_focus(), None);
        self.has_focus = has_focus;
        if has_focus && count > 0 {
            let presses = |key| presses(ui, key);
            self.index = (self.index + presses(Key::ArrowDown) + count * presses(Key::End))
                .saturating_sub(presses(Key::ArrowUp) + count * presses(Key::Home))
                .min(count - 1);
            chosen = (presses(Key::Enter) > 0).then_some(self.index);
        }
        let reveals = self.index != before || is_called;
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt(name).auto_shrink(false).animated(false).min_scrolled_height(0.0);
        area.show_rows(ui, row_height, count, |ui, visible| {
            if reveals {
                let top = ui.cursor().min + vec2(0.0, (self.index as f32 - visible.start as f32) * row_height);
                ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, row_height)), None);
            }
            for index in visible {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), row_height));
                let response = ui.interact(rect, whole.id.with(index), Sense::CLICK);
                let (palette, is_marked) = (Palette::of(ui), index == self.index && (is_selection || has_focus));
                if is_marked || response.hovered() {
                    let fill = if is_marked { palette.selected } else { palette.hover };
                    ui.painter().rect_filled(rect, radius::CONTROL, fill);
                }
                let cells = rect.shrink2(vec2(space::M, 0.0));
                let name = row(&mut region(ui, cells, Layout::top_down(Align::Min)), index);
                response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_marked, &name));
                if index == self.index && has_focus {
                    focus_ring(ui, &whole.clone().with_new_rect(rect));
                    ui.ctx().accesskit_node_builder(whole.id, |node| node.set_value(name));
                }
                if response.clicked() {
                    (self.index, self.wants_focus, chosen) = (index, true, Some(index));
                }
            }
        });
        chosen
    }
}

/// Fills the space with `content`, scrolled by arrow and page keys. With `takes_page_keys`, it need not have the keyboard.
pub fn scrolling_page(ui: &mut Ui, name: &str, id: Id, takes_page_keys: bool, content: impl FnOnce(&mut Ui)) {
    let whole = keyboard_stop(ui, name, false);
    let downward = |up, down| presses(ui, down) as f32 - presses(ui, up) as f32;
    let mut points = 0.0;
    if whole.has_focus() {
        points += downward(Key::ArrowUp, Key::ArrowDown) * 2.0 * height::ROW;
    }
    if whole.has_focus() || takes_page_keys {
        points += downward(Key::PageUp, Key::PageDown) * (whole.rect.height() - height::ROW);
    }
    // The scroll bar stands in the margin, clear of the content.
    let ui = &mut region(ui, whole.rect.with_max_x(whole.rect.right() + space::M), Layout::top_down(Align::Min));
    ScrollArea::vertical().id_salt(id).auto_shrink(false).animated(false).min_scrolled_height(0.0).show(ui, |ui| {
        ui.set_max_width(whole.rect.width());
        if points != 0.0 {
            ui.scroll_with_delta(vec2(0.0, -points));
        }
        content(ui);
    });
    let ring = whole.rect.expand(2.0);
    focus_ring(ui, &whole.with_new_rect(ring));
}

/// Makes the free space a stop that keeps the keyboard through Up, Down and Escape, and perhaps Left and Right.
pub fn keyboard_stop(ui: &Ui, name: &str, horizontal_arrows: bool) -> Response {
    let stop = ui.interact(ui.available_rect_before_wrap(), ui.id().with(name), Sense::focusable_noninteractive());
    stop.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, name));
    let filter = EventFilter { horizontal_arrows, vertical_arrows: true, escape: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(stop.id, filter));
    stop
}

pub fn presses(ui: &Ui, key: Key) -> usize {
    presses_with(ui, Modifiers::NONE, key)
}

pub fn presses_with(ui: &Ui, modifiers: Modifiers, key: Key) -> usize {
    let count = ui.input_mut(|input| input.count_and_consume_key(modifiers, key));
    if count > 0 {
        // The filter holds only from the second frame with the keyboard, and a quick key comes sooner.
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
    }
    count
}
