//! The page that a library opens with: the ways to add to it, and its templates.

use egui::{Align, Layout, Ui, vec2};
use plenum_widgets::{
    controls::{Button, Mark, Type, line, mark, sides, text},
    theme::{Palette, space},
};

use super::page;
use crate::{action::Action, controls::list_card, shared::Shared};

const WIDTH: f32 = 720.0;
const ROW_HEIGHT: f32 = 60.0;

/// A template's sign, its name and what it does.
pub type Description = (&'static str, String, String);

pub struct StartPage<'a, Template> {
    pub title: String,
    pub lead: String,
    /// The first is the main one.
    pub actions: &'a [Action],
    pub about_templates: String,
    pub templates: &'a [Template],
    pub describe: fn(Template) -> Description,
}

impl<Template: Copy> StartPage<'_, Template> {
    /// Returns the template that was chosen.
    pub fn show(self, ui: &mut Ui, shared: &mut Shared) -> Option<Template> {
        let mut chosen = None;
        page(ui, WIDTH, space::XXL, |ui| {
            text(ui, Type::Page, self.title);
            text(ui, Type::Lead, self.lead);
            ui.add_space(space::S);
            ui.horizontal_wrapped(|ui| {
                for (index, &action) in self.actions.iter().enumerate() {
                    let label = action.label();
                    let button = if index == 0 { Button::primary(&label) } else { Button::outlined(&label) };
                    button.icon(action.icon()).clicked(ui).then(|| shared.act(action));
                }
            });
            ui.add_space(space::L);
            text(ui, Type::Title, t!("library-templates"));
            text(ui, Type::Muted, self.about_templates);
            list_card(ui, self.templates, |ui, &template| {
                template_ui(ui, (self.describe)(template)).then(|| chosen = Some(template));
            });
        });
        chosen
    }
}

fn template_ui(ui: &mut Ui, (icon, name, detail): Description) -> bool {
    let (verb, mut is_chosen) = (t!("library-use"), false);
    let ui = &mut sides(ui, ROW_HEIGHT, |ui| {
        is_chosen = Button::outlined(&verb).named(&t!("control-of", control = &verb, name = &name)).clicked(ui);
    });
    mark(ui, Mark::Icon(icon, Palette::of(ui).accent));
    ui.add_space(space::XS);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 36.0), Layout::top_down(Align::Min), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        line(ui, Type::Strong, name);
        line(ui, Type::Muted, detail);
    });
    is_chosen
}
