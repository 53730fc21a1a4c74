//! Buttons, rows, fields and surfaces. Each is named for screen readers and shows when it has the keyboard.

mod button;
mod choice;
mod field;
mod marks;
mod menu;
mod row;
mod surface;
mod tab_order;
mod text;

pub use button::Button;
pub use choice::{dropdown, segmented, switch};
pub(crate) use field::outline;
pub use field::{Edit, Field, keep_ime_enter};
pub use marks::{Avatar, Mark, chip, keycap, logo, mark, tag, tinted_tag};
pub use menu::{context_popup, menu, menu_item, submenu};
pub use row::Row;
pub use surface::{banner, card, dialog, divider, floating, region, sides};
pub(crate) use tab_order::FocusGuard;
pub use tab_order::tab_in_reading_order;
pub(crate) use text::one_line;
pub use text::{Type, colored, icon_text, line, text};

use egui::{Color32, Context, Id, Response, Stroke, StrokeKind, Ui};

use crate::theme::{Palette, radius};

/// Rings the widget that has the keyboard, and scrolls it into view as it gets it.
pub fn focus_ring(ui: &Ui, response: &Response) {
    if response.has_focus() {
        let stroke = Stroke::new(2.0, Palette::of(ui).accent);
        ui.painter().rect_stroke(response.rect, radius::CONTROL, stroke, StrokeKind::Inside);
        reveal(response);
    }
}

/// Scrolls to a widget that has just got the keyboard. egui reports no gain that came by an arrow key.
fn reveal(response: &Response) {
    let before = response
        .ctx
        .data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::new("revealed"), Id::NULL), response.id));
    if before != response.id || response.gained_focus() {
        response.scroll_to_me(None);
    }
}

/// Gives the keyboard to a widget of this frame. One that is gone does not get it.
pub fn give_keyboard_back(ctx: &Context, widget: Id) {
    if ctx.viewport(|viewport| viewport.this_pass.widgets.contains(widget)) {
        ctx.memory_mut(|memory| memory.request_focus(widget));
    }
}

fn fill(ui: &Ui, response: &Response, color: Color32) {
    if color != Color32::TRANSPARENT {
        ui.painter().rect_filled(response.rect, radius::CONTROL, color);
    }
}
