//! Controls that several features share.

mod cursor;
mod find;
mod lists;
mod picker;

use egui::Ui;
use plenum_widgets::{
    controls::{Mark, Type, icon_text, line, switch},
    theme::Palette,
};

pub use self::{
    cursor::{Cursor, List, keyboard_stop, presses, presses_with, scrolling_page},
    find::find_bar,
    lists::{cell, list_card, long_list_item, number_cell, visible_rows},
    picker::{pick_agent, pick_among, pick_text},
};

pub fn labelled_switch(ui: &mut Ui, label: String, on: &mut bool) -> bool {
    let row = ui.horizontal(|ui| {
        let changed = switch(ui, &label, on).changed();
        line(ui, Type::Body, label);
        changed
    });
    row.inner
}

/// A child whose widgets keep their ids, and so the keyboard, whatever appears above it.
pub fn steady<R>(ui: &mut Ui, key: impl egui::AsIdSalt, show: impl FnOnce(&mut Ui) -> R) -> R {
    ui.scope_builder(egui::UiBuilder::new().id(ui.id().with(key)), show).inner
}

pub fn working_ui(ui: &mut Ui) {
    ui.horizontal(|ui| icon_text(ui, Mark::Ticker, Type::Muted, Palette::of(ui).text_muted, t!("working")));
}
