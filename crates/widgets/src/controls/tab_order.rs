//! Tab in reading order. egui goes by the order of layout, which in a row begins at the right.

use egui::{Context, Event, FocusDirection, FullOutput, Id, Key, Plugin, Rangef, Rect, Ui, WidgetRect};

/// The controls that the row had in the last pass, in the order of layout. `right` is its first child.
fn controls(right: &Ui, row: Rect) -> Vec<(Id, f32)> {
    right.ctx().viewport(|viewport| {
        let widgets = &viewport.prev_pass.widgets;
        let Some((first, (layer, place))) = widgets.get(right.unique_id()).zip(widgets.order(right.unique_id())) else {
            return Vec::new();
        };
        // It may have been scrolled since.
        let band = Rangef::point(first.rect.center().y).expand(row.height() / 2.0);
        let room = Rect::from_x_y_ranges(row.x_range(), band).expand(2.0);
        let inside = widgets.get_layer(layer).skip(place + 1).take_while(|widget| room.contains_rect(widget.rect));
        let is_control = |widget: &&WidgetRect| widget.enabled && widget.sense.is_focusable();
        inside.filter(is_control).map(|widget| (widget.id, widget.rect.left())).collect()
    })
}

/// Call it before anything is put in the row. It offers egui the row's controls ahead of their turn, in the wanted
/// order, so that egui still decides whether the keyboard moves at all.
pub fn tab_in_reading_order(right: &Ui, row: Rect) {
    let mut controls = controls(right, row);
    if controls.is_sorted_by_key(|(_, left)| *left) {
        return;
    }
    let (last, _) = controls[controls.len() - 1];
    controls.sort_by(|one, other| one.1.total_cmp(&other.1));
    let (leftmost, rightmost) = (controls[0].0, controls[controls.len() - 1].0);

    // Shift+Tab takes effect a pass later.
    let (id, pass, layer) = (right.unique_id().with("went back"), right.ctx().cumulative_pass_nr(), right.layer_id());
    let went_back = right.data(|data| data.get_temp(id) == Some(pass));
    let goes_back =
        |event: &Event| matches!(event, Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.shift);
    if right.input(|input| input.events.iter().any(goes_back)) {
        right.data_mut(|data| _ = data.insert_temp(id, pass + 1));
    }
    right.memory_mut(|memory| {
        let before = controls.iter().position(|(id, _)| memory.had_focus_last_frame(*id));
        match (memory.focused(), before) {
            (None, _) => memory.interested_in_focus(leftmost, layer),
            (Some(focused), None | Some(0)) if went_back && focused == last => memory.request_focus(rightmost),
            (Some(focused), Some(place)) if focused == controls[place].0 => {
                for (id, _) in controls.iter().take(place + 2).skip(place.saturating_sub(1)) {
                    memory.interested_in_focus(*id, layer);
                }
                // It leaves the row, which it can only do from the control that is laid out last.
                if memory.focused().is_none() && focused != last {
                    memory.interested_in_focus(last, layer);
                    memory.move_focus(FocusDirection::Next);
                }
            }
            _ => {}
        }
    });
}

/// A control can go in the very frame that gives it the keyboard, and AccessKit panics at a focus on nothing.
pub(crate) struct FocusGuard;

impl Plugin for FocusGuard {
    fn debug_name(&self) -> &'static str {
        "FocusGuard"
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        if let Some(update) = &mut output.platform_output.accesskit_update
            && update.nodes.iter().all(|(id, _)| *id != update.focus)
        {
            update.focus = egui::accesskit_root_id().accesskit_id();
        }
    }
}
