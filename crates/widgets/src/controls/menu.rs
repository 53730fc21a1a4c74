//! Menus. An open one has the arrows and Tab however it was opened, and gives the keyboard back as it closes.

use egui::{
    FocusDirection, Id, Key, Modifiers, Popup, PopupCloseBehavior, Response, ScrollArea, Sense, Ui, WidgetInfo,
    WidgetType,
    containers::menu::{MenuConfig, MenuState, SubMenu},
};

use super::{Mark, Row, floating, surface::Contents};
use crate::{
    icons,
    theme::{Palette, height, radius, space},
};

/// Shows `popup` as a menu of [`menu_item`]s.
pub fn menu(popup: Popup, items: impl FnOnce(&mut Ui)) {
    show_menu(popup, Box::new(items));
}

/// Opens at the pointer by a right click, or under `response` by Shift+F10.
pub fn context_popup(response: &Response) -> Popup<'static> {
    let (ctx, id) = (&response.ctx, Popup::default_response_id(response));
    if response.has_focus() && ctx.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10)) {
        Popup::open_id(ctx, id);
    }
    let is_at_pointer = response.secondary_clicked() || Popup::position_of_id(ctx, id).is_some();
    let popup = Popup::context_menu(response);
    if is_at_pointer { popup } else { popup.anchor(response) }
}

fn show_menu(popup: Popup, items: Contents) {
    let frame = floating(popup.ctx()).corner_radius(radius::CARD).inner_margin(space::XS);
    // The menu itself is no stop for Tab.
    let popup = popup.sense(Sense::CLICK).frame(frame).gap(space::XS);
    let (ctx, id) = (popup.ctx().clone(), popup.get_id());
    let shown = popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        if ui.is_sizing_pass() {
            let opener = ui.memory(|memory| memory.focused());
            ui.data_mut(|data| _ = data.insert_temp(id, opener));
        }
        menu_body(ui, items, false);
    });
    // A click elsewhere takes the keyboard where it went.
    if shown.is_some_and(|shown| shown.response.should_close())
        && !ctx.input(|input| input.pointer.any_click())
        && let Some(opener) = ctx.data(|data| data.get_temp::<Option<Id>>(id)).flatten()
    {
        super::give_keyboard_back(&ctx, opener);
    }
}

/// A line of a menu that opens more of them at its side.
pub fn submenu(ui: &mut Ui, icon: &'static str, label: &str, items: impl FnOnce(&mut Ui)) {
    show_submenu(ui, icon, label, Box::new(items));
}

fn show_submenu(ui: &mut Ui, icon: &'static str, label: &str, items: Contents) {
    let caret = Mark::Icon(icons::CARET_RIGHT, Palette::of(ui).text_faint);
    let row = Row::new(label).icon(ui, icon).trailing(Some(caret)).show(ui);
    let id = SubMenu::id_from_widget_id(row.id);
    let opens = row.has_focus() && ui.input(|input| input.key_pressed(Key::ArrowRight));
    if opens {
        MenuState::mark_shown(ui.ctx(), id);
        MenuState::from_ui(ui, |state, _| state.open_item = Some(id));
    } else if has_keyboard(ui, id) && ui.input(|input| input.key_pressed(Key::ArrowLeft)) {
        MenuState::from_ui(ui, |state, _| state.open_item = None);
        ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        row.request_focus();
    }
    // One that a resting pointer holds open would otherwise never let the keyboard past its line.
    let is_entered = row.has_focus() && (opens || !row.contains_pointer());
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    if let Some(opened) = SubMenu::new().config(config).show(ui, &row, |ui| menu_body(ui, items, is_entered)) {
        // egui lets it have the keyboard, so it needs a name.
        opened.response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, label));
    }
}

fn has_keyboard(ui: &Ui, menu: Id) -> bool {
    let focused = ui.memory(|memory| memory.focused());
    ui.ctx().viewport(|viewport| {
        focused.and_then(|id| viewport.prev_pass.widgets.get(id)).is_some_and(|widget| widget.layer_id.id == menu)
    })
}

/// Goes round the menu's controls. egui would go by place, and so out of the menu to whatever lies beside or under it.
fn move_keyboard(ui: &Ui, is_entered: bool) {
    let layer = ui.layer_id();
    if MenuState::from_ui(ui, |state, _| state.open_item).is_some_and(|submenu| has_keyboard(ui, submenu)) {
        return;
    }
    let count = |modifiers, key| ui.input_mut(|input| input.count_and_consume_key(modifiers, key)) as isize;
    let back = count(Modifiers::SHIFT, Key::Tab) + count(Modifiers::NONE, Key::ArrowUp);
    let step =
        count(Modifiers::NONE, Key::Tab) + count(Modifiers::NONE, Key::ArrowDown) - back + isize::from(is_entered);
    let stops = ui.ctx().viewport(|viewport| {
        let widgets = viewport.prev_pass.widgets.get_layer(layer);
        let stops = widgets.filter(|widget| widget.enabled && widget.sense.is_focusable());
        // That one is the menu's own surface.
        Vec::from_iter(stops.map(|widget| widget.id).filter(|id| *id != layer.id.with("move")))
    });
    ui.memory_mut(|memory| {
        memory.move_focus(FocusDirection::None);
        if step != 0 && !stops.is_empty() {
            let place = stops.iter().position(|id| memory.has_focus(*id));
            let from = place.map_or(-isize::from(step > 0), |place| place as isize);
            memory.request_focus(stops[(from + step).rem_euclid(stops.len() as isize) as usize]);
        }
    });
}

fn menu_body(ui: &mut Ui, items: Contents, is_entered: bool) {
    move_keyboard(ui, is_entered);
    let max_height = ui.ctx().content_rect().height() - 2.0 * height::TAB;
    ui.set_width(280.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().scroll.floating_allocated_width = space::S;
    ScrollArea::vertical().max_height(max_height).min_scrolled_height(max_height).show(ui, |ui| {
        items(ui);
        crate::list::page_with_keys(ui);
    });
}

/// Returns whether it was chosen, which closes its menu.
pub fn menu_item(ui: &mut Ui, row: Row) -> bool {
    let chosen = row.show(ui).clicked();
    if chosen {
        ui.close();
    }
    chosen
}
