//! The cards and columns that lists are laid out in.

use egui::{Align, Layout, Ui, vec2};
use plenum_widgets::{
    controls::{Type, card, divider, line, region},
    theme::space,
};

/// A card whose rows are parted by dividers.
pub fn list_card<T>(ui: &mut Ui, items: impl IntoIterator<Item = T>, mut row: impl FnMut(&mut Ui, T)) {
    card(ui).inner_margin(egui::Margin::symmetric(space::L as i8, 0)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                divider(ui);
            }
            row(ui, item);
        }
    });
}

/// A column of a row that is laid out from the right.
pub fn cell(ui: &mut Ui, width: f32, layout: Layout, content: impl FnOnce(&mut Ui)) {
    let (_, rect) = ui.allocate_space(vec2(width, ui.available_height()));
    let mut cell = region(ui, rect, layout);
    cell.shrink_clip_rect(rect);
    content(&mut cell);
}

pub fn number_cell(ui: &mut Ui, width: f32, role: Type, number: String) {
    cell(ui, width, Layout::right_to_left(Align::Center), |ui| drop(line(ui, role, number)));
}
