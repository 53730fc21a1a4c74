//! The cards and columns that lists are laid out in.

use egui::{Align, Layout, Ui, vec2};
use plenum_widgets::{
    controls::{Type, card, divider, line, region},
    theme::{height, space},
};

const ITEMS_ALWAYS_LAID_OUT: usize = 50;

/// A card whose rows are parted by dividers.
pub fn list_card<T>(ui: &mut Ui, items: impl IntoIterator<Item = T>, mut row: impl FnMut(&mut Ui, T)) {
    card(ui).inner_margin(egui::Margin::symmetric(space::L as i8, 0)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                divider(ui);
            }
            long_list_item(ui, index, Box::new(|ui| row(ui, item)));
        }
    });
}

/// A late item of a list only takes its room while it is far from view. Near ones are laid out, so that Tab finds them.
pub fn long_list_item(ui: &mut Ui, index: usize, contents: Box<dyn FnOnce(&mut Ui) + '_>) {
    if index < ITEMS_ALWAYS_LAID_OUT {
        return contents(ui);
    }
    let (id, width) = (ui.next_auto_id(), ui.available_width());
    let is_far = |height: &f32| {
        let rect = egui::Rect::from_min_size(ui.cursor().min, vec2(width, *height));
        !ui.is_rect_visible(rect.expand(ui.clip_rect().height()))
    };
    if let Some(height) = ui.data(|data| data.get_temp(id)).filter(is_far) {
        ui.allocate_space(vec2(width, height));
    } else {
        let height = ui.scope(contents).response.rect.height();
        ui.data_mut(|data| data.insert_temp(id, height));
    }
}

/// Lays out the visible ones of `count` even rows.
pub fn visible_rows(ui: &mut Ui, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
    for index in 0..count {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height::TAB));
        if ui.is_rect_visible(rect) {
            row(&mut region(ui, rect, Layout::top_down(Align::Min)), index);
        }
    }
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

#[cfg(test)]
mod tests {
    use egui::{Key, ScrollArea};
    use egui_kittest::{Harness, kittest::Queryable};

    use super::*;

    const COUNT: usize = 120;

    /// Its state is the list's height.
    fn list() -> Harness<'static, f32> {
        let show = |ui: &mut Ui, height: &mut f32| {
            let list = ScrollArea::vertical().animated(false).show(ui, |ui| {
                for index in 0..COUNT {
                    let item = |ui: &mut Ui| {
                        let button = ui.button(index.to_string());
                        plenum_widgets::controls::focus_ring(ui, &button);
                        ui.add_space((index % 3 * 10) as f32);
                    };
                    long_list_item(ui, index, Box::new(item));
                }
            });
            *height = list.content_size.y;
        };
        Harness::builder().with_size(vec2(200.0, 200.0)).build_ui_state(show, 0.0)
    }

    #[test]
    fn far_items_only_take_their_room_and_tab_still_reaches_each() {
        let mut harness = list();
        harness.run();
        let height = *harness.state();
        assert!(harness.query_by_label("49").is_some() && harness.query_by_label("50").is_none());
        for index in 0..COUNT {
            harness.key_press(Key::Tab);
            harness.run_steps(3);
            assert!(harness.get_by_label(&index.to_string()).is_focused(), "{index}");
            assert!((harness.state() - height).abs() < 1.0, "{index}");
        }
        assert!(harness.query_by_label("50").is_none());
    }
}
