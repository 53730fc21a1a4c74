//! The bar that finds text in a chat or a terminal.

use egui::{Key, Modifiers, Ui};
use plenum_widgets::{
    controls::{Button, Field, Type, line, sides},
    icons,
    theme::{height, space},
};

/// What was done in the bar in this frame.
pub struct FindBar {
    pub is_changed: bool,
    /// A step to another match, and its direction.
    pub downwards: Option<bool>,
    pub is_closed: bool,
}

/// Shows match `number` of `count`. Shift reverses the way that Enter goes.
pub fn find_bar(
    ui: &mut Ui,
    needle: &mut String,
    wants_focus: &mut bool,
    number: usize,
    count: usize,
    enter_goes_down: bool,
) -> FindBar {
    let (mut downwards, mut is_closed) = (None, false);
    let rest = &mut sides(ui, height::ROW, |ui| {
        ui.spacing_mut().item_spacing.x = space::XS;
        is_closed = Button::icon_only(icons::X, &t!("close-find")).clicked(ui);
        for (icon, name, down) in
            [(icons::CARET_DOWN, t!("next-match"), true), (icons::CARET_UP, t!("previous-match"), false)]
        {
            // Not by `count`, since a terminal's output may have brought matches after it was counted.
            let step = Button::icon_only(icon, &name).enabled(!needle.is_empty());
            downwards = downwards.or(step.clicked(ui).then_some(down));
        }
        if !needle.is_empty() {
            let tally = if count == 0 { t!("nothing-matches") } else { t!("match-of", number = number, count = count) };
            line(ui, Type::Caption, tally);
        }
        ui.add_space(space::XS);
    });
    let edit = Field::new(needle, &t!("find-text")).icon(icons::MAGNIFYING_GLASS).show(rest);
    if rest.memory(|memory| memory.top_modal_layer().is_none()) && std::mem::take(wants_focus) {
        edit.select_all();
    } else if edit.submitted {
        downwards = Some(enter_goes_down != rest.input(|input| input.modifiers.shift));
        edit.response.request_focus();
    }
    is_closed |= edit.response.lost_focus() && rest.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
    FindBar { is_changed: edit.response.changed(), downwards, is_closed }
}
