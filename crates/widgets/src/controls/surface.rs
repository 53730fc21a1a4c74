use std::cell::RefCell;

use egui::{
    Align, Color32, Context, Frame, Id, Layout, Margin, Modal, Popup, Rect, ScrollArea, Sense, Ui, UiBuilder, vec2,
};

use super::{Mark, Type, mark, text};
use crate::theme::{Palette, height, radius, space, tint};

/// Boxed, so that what surrounds it is compiled once and not for each caller.
pub(super) type Contents<'a> = Box<dyn FnOnce(&mut Ui) + 'a>;

pub fn card(ui: &Ui) -> Frame {
    let palette = Palette::of(ui);
    Frame::new().fill(palette.raised).stroke(palette.divider()).corner_radius(radius::CARD)
}

/// The frame of what floats above the rest. Only these cast shadows.
pub fn floating(ctx: &Context) -> Frame {
    Frame::window(&ctx.global_style())
}

pub fn divider(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 1.0), Sense::hover());
    ui.painter().rect_filled(rect, 0, Palette::of(ui).border);
}

/// A child that fills `rect` and takes no room from `ui`.
pub fn region(ui: &mut Ui, rect: Rect, layout: Layout) -> Ui {
    ui.new_child(UiBuilder::new().max_rect(rect).layout(layout))
}

/// A row of the given height. `right` is laid out first, from the edge inward, and the returned child has the rest.
/// Tab goes through both from left to right.
pub fn sides(ui: &mut Ui, row_height: f32, right: impl FnOnce(&mut Ui)) -> Ui {
    let (rect, mut right_ui) = right_side(ui, row_height);
    right(&mut right_ui);
    left_side(ui, rect, &right_ui)
}

fn right_side(ui: &mut Ui, row_height: f32) -> (Rect, Ui) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), row_height));
    let right = region(ui, rect, Layout::right_to_left(Align::Center));
    super::tab_in_reading_order(&right, rect);
    (rect, right)
}

fn left_side(ui: &mut Ui, rect: Rect, right_ui: &Ui) -> Ui {
    let rest = rect.with_max_x((right_ui.min_rect().left() - space::XS).max(rect.left()));
    let mut left_ui = region(ui, rest, Layout::left_to_right(Align::Center));
    left_ui.shrink_clip_rect(rest.expand(2.0));
    left_ui
}

/// A message that sits where its cause arose.
pub fn banner(ui: &mut Ui, icon: &'static str, color: Color32, message: impl Into<String>) {
    let frame =
        Frame::new().fill(tint(color).gamma_multiply(0.7)).corner_radius(radius::CONTROL).inner_margin(space::S);
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().interact_size.y = 0.0;
        ui.horizontal_top(|ui| {
            mark(ui, Mark::Icon(icon, color));
            ui.style_mut().interaction.selectable_labels = true;
            text(ui, Type::Body, message);
        });
    });
}

/// A modal whose `body` scrolls above a fixed row of `buttons`, laid out from the right.
/// Returns whether Escape dismissed it. A click outside does not, since that would lose what was typed.
pub fn dialog<State>(
    ctx: &Context,
    title: &str,
    width: f32,
    state: &mut State,
    body: impl FnOnce(&mut Ui, &mut State),
    buttons: impl FnOnce(&mut Ui, &mut State),
) -> bool {
    // The two are called one after the other.
    let state = &RefCell::new(state);
    let body = |ui: &mut Ui| body(ui, &mut state.borrow_mut());
    let buttons = |ui: &mut Ui| buttons(ui, &mut state.borrow_mut());
    show_dialog(ctx, title, width, Box::new(body), Box::new(buttons))
}

/// Enter takes the keyboard from a field. If its dialog is still there, as after a refusal, the field gets it back.
fn keep_keyboard_through_enter(ctx: &Context, dialog: Id) {
    let (focused, frame) = (ctx.memory(|memory| memory.focused()), ctx.cumulative_frame_nr());
    match focused {
        Some(field) if ctx.input(|input| input.key_pressed(egui::Key::Enter)) => {
            ctx.data_mut(|data| _ = data.insert_temp(dialog, (field, frame + 1)));
        }
        None if let Some((field, due)) = ctx.data(|data| data.get_temp::<(Id, u64)>(dialog))
            && due == frame =>
        {
            ctx.memory_mut(|memory| memory.request_focus(field));
        }
        _ => {}
    }
}

fn show_dialog(ctx: &Context, title: &str, width: f32, body: Contents, buttons: Contents) -> bool {
    let room = ctx.content_rect().size();
    let had_popup = Popup::is_any_open(ctx);
    let id = Id::new(("dialog", title));
    let size_before = ctx.memory(|memory| memory.area_rect(id)).map(|rect| rect.size());
    keep_keyboard_through_enter(ctx, id);
    let modal = Modal::new(id).frame(floating(ctx).inner_margin(Margin::same(space::XL as i8)));
    modal.show(ctx, |ui| {
        ui.set_width(width.min(room.x - 4.0 * space::XL));
        text(ui, Type::Title, title);
        ui.add_space(space::XS);
        let max_height = (room.y - 180.0).max(height::ROW);
        // The scroll bar gets a strip of its own, so that it covers no field.
        ui.spacing_mut().scroll.floating_allocated_width = space::M;
        let area = ScrollArea::vertical().auto_shrink([false, true]);
        area.max_height(max_height).min_scrolled_height(max_height).show(ui, |ui| {
            body(ui);
            crate::list::page_with_keys(ui);
        });
        ui.add_space(space::S);
        sides(ui, height::ROW, buttons);
    });
    // A tap, pressed and released within one frame, raises the dialog over the menu that it opens.
    for layer in ctx.memory(|memory| memory.areas().visible_layer_ids()) {
        if Popup::is_id_open(ctx, layer.id) {
            ctx.move_to_top(layer);
        }
    }
    // It is centred by the size that it had a frame ago, and a reply that makes it grow brings only one frame.
    if ctx.memory(|memory| memory.area_rect(id)).map(|rect| rect.size()) != size_before {
        ctx.request_repaint();
    }
    !had_popup && ctx.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Escape))
}
