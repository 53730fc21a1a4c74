//! Gives the keyboard back to the control that had it before a dialog or the palette.

use egui::{Context, Id};
use plenum_widgets::controls::give_keyboard_back;

use crate::panels::Tab;

#[derive(Default)]
pub struct Opener {
    control: Option<Id>,
    tab: Option<Tab>,
    is_waiting: bool,
}

impl Opener {
    /// Call it once a frame, after the panels, since one that takes the keyboard itself comes first.
    pub fn follow(&mut self, ctx: &Context, has_modal: bool, tab: Option<Tab>) {
        // egui keeps the keyboard from what lay under a modal for a frame more.
        let (focused, was_covered) = ctx.memory(|memory| (memory.focused(), memory.top_modal_layer().is_some()));
        if has_modal || was_covered {
            self.is_waiting = true;
        } else if let Some(control) = self.control.filter(|_| self.is_waiting && focused.is_none() && self.tab == tab) {
            self.is_waiting = false;
            give_keyboard_back(ctx, control);
        } else {
            *self = Self { control: focused, tab, is_waiting: false };
        }
    }
}
