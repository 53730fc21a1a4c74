use egui::{Align, Frame, Layout, Response, Sense, StrokeKind, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::{Button, Row, focus_ring, menu, menu_item};
use crate::theme::{Palette, height, radius};

/// A few choices side by side. Returns whether `value` changed.
pub fn segmented<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, choices: &[(T, String)]) -> bool {
    let before = *value;
    let frame = Frame::new().stroke(Palette::of(ui).divider()).corner_radius(radius::CONTROL + 1).inner_margin(1);
    frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let side = height::ROW - 4.0;
        ui.allocate_ui_with_layout(vec2(0.0, side), Layout::left_to_right(Align::Center), |ui| {
            for (choice, label) in choices {
                if Button::plain(label).side(side).selected(choice == value).clicked(ui) {
                    *value = *choice;
                }
            }
        });
    });
    *value != before
}

/// One of many choices, in a menu. Returns whether `value` changed.
pub fn dropdown<T: PartialEq + Copy>(ui: &mut Ui, name: &str, value: &mut T, choices: &[(T, String)]) -> bool {
    let before = *value;
    let current = choices.iter().find(|(choice, _)| choice == value).map_or(name, |(_, label)| label);
    let button = Button::outlined(current).choosing(name).show(ui);
    menu(egui::Popup::menu(&button), |ui| {
        for (choice, label) in choices {
            if menu_item(ui, Row::new(label).ticked(ui, choice == value)) {
                *value = *choice;
            }
        }
    });
    *value != before
}

pub fn switch(ui: &mut Ui, name: &str, on: &mut bool) -> Response {
    let (rect, mut response) = ui.allocate_exact_size(vec2(34.0, 22.0), Sense::click());
    if response.clicked() {
        *on = !*on;
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, true, *on, name));
    let (palette, track) = (Palette::of(ui), rect.shrink(3.0));
    let (fill, edge, knob, knob_x) = match *on {
        true => (palette.accent, palette.accent, palette.on_accent, track.right() - 8.0),
        false => (palette.panel, palette.border_control, palette.text_faint, track.left() + 8.0),
    };
    ui.painter().rect(track, 8, fill, (1.0, edge), StrokeKind::Inside);
    ui.painter().circle_filled(pos2(knob_x, track.center().y), 5.0, knob);
    focus_ring(ui, &response);
    response.on_hover_text(name)
}
