//! How a panel fills its place: with a page, or with why it has nothing to show.

use egui::{Align, Align2, Layout, Rect, ScrollArea, Sense, Ui, Vec2, vec2};
use plenum_protocol::Problem;
use plenum_widgets::{
    controls::{Button, Type, line, region, text},
    fonts, icons,
    theme::{Palette, space},
};

use crate::i18n;

/// A scrolling page whose content is centred and no wider than `width`.
pub fn page(ui: &mut Ui, width: f32, top: f32, content: impl FnOnce(&mut Ui)) {
    let (pane, focused) = (ui.clip_rect(), ui.memory(|memory| memory.focused()));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let margin = ((ui.available_width() - width) / 2.0).max(space::L).round();
        let rect = ui.available_rect_before_wrap().shrink2(vec2(margin, 0.0)).translate(vec2(0.0, top));
        let mut column = region(ui, rect, Layout::top_down(Align::Min));
        content(&mut column);
        ui.advance_cursor_after_rect(column.min_rect().expand2(vec2(0.0, space::XL.min(top))));
        // Tab scrolls only as far as the last control, and the one that has the keyboard may be out of view.
        let control = focused.and_then(|id| ui.ctx().read_response(id));
        let is_here = |control: egui::Response| {
            pane.contains(control.rect.center()) || ui.min_rect().contains(control.rect.center())
        };
        if ui.memory(|memory| memory.top_modal_layer().is_none()) && control.is_none_or(is_here) {
            plenum_widgets::list::page_with_keys(ui);
        }
    });
}

/// Fills an empty or broken place with what is so, and the next step.
pub fn notice_page(ui: &mut Ui, icon: &str, title: &str, detail: &str, next_step: impl FnOnce(&mut Ui)) {
    let room = ui.available_rect_before_wrap();
    let rect = Rect::from_center_size(room.center(), vec2(460.0, 190.0).min(room.size() - Vec2::splat(space::L)));
    let ui = &mut region(ui, rect, Layout::top_down(Align::Center));
    let (place, _) = ui.allocate_exact_size(Vec2::splat(40.0), Sense::hover());
    ui.painter().text(place.center(), Align2::CENTER_CENTER, icon, fonts::icon(32.0), Palette::of(ui).text_faint);
    text(ui, Type::Title, title);
    text(ui, Type::Muted, detail);
    ui.add_space(space::XS);
    next_step(ui);
}

/// A child with all the room that is left, whose content cannot resize the panel around it.
pub fn filling(ui: &mut Ui) -> Ui {
    let rect = ui.available_rect_before_wrap();
    let mut part = region(ui, rect, Layout::top_down(Align::Min));
    part.shrink_clip_rect(rect);
    ui.advance_cursor_after_rect(rect);
    part
}

/// Says why something could not be read. Returns whether it is to be tried again.
pub fn retry_page(ui: &mut Ui, title: &str, problem: &Problem) -> bool {
    let mut retries = false;
    notice_page(ui, icons::WARNING, title, &i18n::cause(problem), |ui| {
        retries = Button::outlined(&t!("retry")).clicked(ui);
    });
    retries
}

pub fn loading_page(ui: &mut Ui, words: String) {
    line(&mut region(ui, ui.max_rect().shrink(space::L), Layout::top_down(Align::Min)), Type::Faint, words);
}
