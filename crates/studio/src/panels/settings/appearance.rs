use egui::{Align, Layout, ThemePreference, Ui};
use plenum_widgets::{
    controls::{Button, Type, dropdown, line, sides, text},
    theme::space,
};
use strum::VariantArray;

use crate::{action::Action, controls::list_card, i18n::Language, preferences::ZOOM_PERCENTS, shared::Shared};

type Control = fn(&mut Ui, &str, &mut Shared);

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    let rows: [(String, Control); 4] =
        [(t!("theme"), theme_ui), (t!("language"), language_ui), (t!("zoom"), zoom_ui), (t!("layout"), layout_ui)];
    list_card(ui, rows, |ui, (label, control)| {
        line(&mut sides(ui, 52.0, |ui| control(ui, &label, shared)), Type::Body, &label);
    });
    ui.add_space(space::XS);
    ui.with_layout(Layout::top_down(Align::Min), |ui| text(ui, Type::Caption, t!("translations-note")));
}

fn theme_ui(ui: &mut Ui, name: &str, shared: &mut Shared) {
    let themes = [
        (ThemePreference::System, t!("follow-the-system")),
        (ThemePreference::Dark, t!("theme-dark")),
        (ThemePreference::Light, t!("theme-light")),
    ];
    dropdown(ui, name, &mut shared.appearance.theme, &themes);
}

fn language_ui(ui: &mut Ui, name: &str, shared: &mut Shared) {
    let languages = Language::VARIANTS.iter().map(|language| (Some(*language), language.own_name()));
    let languages: Vec<_> = [(None, t!("follow-the-system"))].into_iter().chain(languages).collect();
    dropdown(ui, name, &mut shared.appearance.language, &languages);
}

fn zoom_ui(ui: &mut Ui, name: &str, shared: &mut Shared) {
    dropdown(
        ui,
        name,
        &mut shared.appearance.zoom_percent,
        &ZOOM_PERCENTS.map(|step| (step, t!("percent", value = step))),
    );
}

fn layout_ui(ui: &mut Ui, _: &str, shared: &mut Shared) {
    if Button::outlined(&Action::ResetLayout.label()).clicked(ui) {
        shared.act(Action::ResetLayout);
    }
}
