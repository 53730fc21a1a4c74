//! Today's spending against the daily limit, and the limit's field.

use egui::{Color32, Margin, Sense, Ui, vec2};
use plenum_protocol::{ActivityCommand, ActivityProblem, Spending};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, card, icon_text, line, sides},
    icons,
    theme::{Palette, height, space},
};

use crate::{controls::cell, dialogs::error_ui, format, i18n, shared::Shared};

const FIELD_WIDTH: f32 = 116.0;
const GAUGE_HEIGHT: f32 = 4.0;
/// Narrower than this, the field takes a row of its own.
const ROOMY_WIDTH: f32 = 440.0;

/// One line for the panel and the status bar.
pub fn summary(spending: &Spending) -> String {
    let amount = format::dollars(spending.today_dollars);
    match spending.limit_dollars.map(format::dollars) {
        None => t!("spent-today", amount = amount),
        Some(limit) if spending.reached_limit().is_some() => t!("limit-used-up", amount = amount, limit = limit),
        Some(limit) => t!("limit-spent-of", amount = amount, limit = limit),
    }
}

/// `None` while there is no cause for concern.
pub fn alarm(palette: &Palette, spending: &Spending) -> Option<Color32> {
    match spending.warning_percent()? {
        100 => Some(palette.danger),
        80.. => Some(palette.warning),
        _ => None,
    }
}

pub fn warning(spending: &Spending) -> Option<String> {
    let (percent, limit) = (spending.warning_percent()?, format::dollars(spending.limit_dollars?));
    Some(match percent {
        100 => t!("limit-warning-reached", limit = limit),
        _ => t!("limit-warning", percent = percent, limit = limit),
    })
}

pub fn gauge_ui(ui: &mut Ui, spending: &Spending, limit: f64) {
    let palette = Palette::of(ui);
    let share = if spending.reached_limit().is_some() { 1.0 } else { spending.today_dollars / limit };
    let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), GAUGE_HEIGHT), Sense::hover());
    ui.painter().rect_filled(track, 2, palette.hover);
    let used = track.split_left_right_at_fraction(share as f32).0;
    ui.painter().rect_filled(used, 2, alarm(palette, spending).unwrap_or(palette.accent));
}

#[derive(Default)]
pub struct Limit {
    typed: String,
    /// The limit that `typed` was last filled from.
    shown_dollars: Option<f64>,
    error: Option<String>,
}

impl Limit {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (palette, spending) = (Palette::of(ui), shared.mirror.spending);
        if std::mem::replace(&mut self.shown_dollars, spending.limit_dollars) != spending.limit_dollars {
            self.typed = spending.limit_dollars.map(format::editable).unwrap_or_default();
        }
        card(ui).inner_margin(Margin::symmetric(space::L as i8, space::S as i8)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = space::S;
            let (alarm, is_roomy) = (alarm(palette, &spending), ui.available_width() > ROOMY_WIDTH);
            let left = &mut sides(ui, height::ROW, |ui| {
                if is_roomy {
                    self.editor_ui(ui, shared);
                }
            });
            let coins = Mark::Icon(icons::COINS, alarm.unwrap_or(palette.text_muted));
            icon_text(left, coins, Type::Strong, alarm.unwrap_or(palette.text), summary(&spending));
            line(left, Type::Faint, t!("limit-detail"));
            if !is_roomy {
                sides(ui, height::ROW, |ui| self.editor_ui(ui, shared));
            }
            if let Some(limit) = spending.limit_dollars {
                gauge_ui(ui, &spending, limit);
                ui.add_space(space::XS);
            }
            error_ui(ui, self.error.as_ref());
        });
    }

    fn editor_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let label = t!("limit-set");
        let button_width = ui.painter().layout_no_wrap(label.clone(), Type::Body.font(), Color32::PLACEHOLDER).size().x;
        let width = FIELD_WIDTH + button_width + space::XXL;
        // From the left, so that Tab reaches the field before its button.
        cell(ui, width, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            let (name, hint) = (t!("limit-field"), t!("limit-none"));
            let field = Field::new(&mut self.typed, &name).hint(&hint).icon(icons::CURRENCY_DOLLAR).width(FIELD_WIDTH);
            if field.show(ui).submitted | Button::outlined(&label).clicked(ui) {
                self.submit(shared);
            }
        });
    }

    /// An empty field lifts the limit.
    fn submit(&mut self, shared: &mut Shared) {
        let typed = self.typed.trim().trim_matches('$');
        let dollars = format::parse_decimal(typed);
        if dollars.is_none() && !typed.is_empty() {
            self.error = Some(i18n::cause(&ActivityProblem::BadLimit));
            return;
        }
        shared.link.ask(ActivityCommand::SetLimit { dollars }, |studio, result: Result<Spending, _>| {
            studio.panels.activity.limit.error = result.err().map(|problem| i18n::cause(&problem));
        });
    }
}
