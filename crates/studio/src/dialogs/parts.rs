//! What forms are made of.

use egui::{Context, Ui};
use plenum_widgets::{
    controls::{Button, Edit, Field, Type, banner, dialog, text},
    icons,
    theme::{Palette, space},
};

use super::Flow;
use crate::{i18n, link::Pending, shared::Shared};

/// A dialog with one `verb`, and Cancel. `body` returns whether Enter was pressed in it.
/// Returns whether it was submitted, by either, and whether it was left.
pub fn ask(ctx: &Context, title: &str, width: f32, verb: Button, body: impl FnOnce(&mut Ui) -> bool) -> (bool, Flow) {
    ask_or(ctx, title, width, verb, &t!("cancel"), body)
}

/// As [`ask`], with another word than Cancel for the way out.
pub fn ask_or(
    ctx: &Context,
    title: &str,
    width: f32,
    verb: Button,
    way_out: &str,
    body: impl FnOnce(&mut Ui) -> bool,
) -> (bool, Flow) {
    type Body<'a> = Box<dyn FnOnce(&mut Ui) -> bool + 'a>;
    // Not generic, so that it is compiled once.
    fn show(ctx: &Context, title: &str, width: f32, verb: Button, way_out: &str, body: Body) -> (bool, Flow) {
        let (mut entered, mut pressed, mut left) = (false, false, false);
        let body = |ui: &mut Ui, _: &mut ()| entered = body(ui);
        let dismissed = dialog(ctx, title, width, &mut (), body, |ui, _| {
            pressed = verb.clicked(ui);
            left = Button::outlined(way_out).clicked(ui);
        });
        (entered || pressed, Flow::close_if(left || dismissed))
    }
    show(ctx, title, width, verb, way_out, Box::new(body))
}

/// A dialog whose body and buttons both act, with Cancel after its own buttons.
pub fn form<Form>(
    ctx: &Context,
    title: &str,
    width: f32,
    form: &mut Form,
    shared: &mut Shared,
    body: fn(&mut Form, &mut Ui, &mut Shared),
    buttons: fn(&mut Form, &mut Ui, &mut Shared),
) -> Flow {
    let mut cancelled = false;
    let body = |ui: &mut Ui, (form, shared): &mut (&mut Form, &mut Shared)| body(form, ui, shared);
    let dismissed = dialog(ctx, title, width, &mut (form, shared), body, |ui, (form, shared)| {
        buttons(form, ui, shared);
        cancelled = Button::outlined(&t!("cancel")).clicked(ui);
    });
    Flow::close_if(cancelled || dismissed)
}

/// Gives a form's first field the keyboard, once.
#[derive(Clone, Default, PartialEq)]
pub struct FirstFocus(bool);

impl FirstFocus {
    pub fn give(&mut self, ui: &Ui, edit: &Edit) {
        if self.is_due(ui) {
            edit.select_all();
        }
    }

    /// True once. Focus that is given while a dialog is only being measured would be lost.
    pub fn is_due(&mut self, ui: &Ui) -> bool {
        !ui.is_sizing_pass() && !std::mem::replace(&mut self.0, true)
    }
}

/// A label above its control.
pub fn labelled<R>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    let group = ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = space::XS;
        ui.add_space(space::XS);
        text(ui, Type::Muted, label);
        control(ui)
    });
    group.inner
}

/// A field under its own name.
pub fn labelled_field(ui: &mut Ui, value: &mut String, label: &str, hint: &str) -> Edit {
    labelled(ui, label, |ui| Field::new(value, label).hint(hint).show(ui))
}

pub fn error_ui(ui: &mut Ui, message: Option<impl Into<String>>) {
    if let Some(message) = message {
        banner(ui, icons::WARNING_CIRCLE, Palette::of(ui).danger, message);
    }
}

/// The awaited value, once. A failure is worded into `error`.
pub fn arrived<T>(pending: &mut Pending<T>, error: &mut Option<String>) -> Option<T> {
    pending.take()?.map_err(|problem| *error = Some(i18n::cause(&problem))).ok()
}
