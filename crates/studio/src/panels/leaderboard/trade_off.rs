//! Ratings against speed or cost, with a line through the agents that none beats in both.

use egui::{Align, Layout, Ui, vec2};
use plenum_protocol::{Effort, Leaderboard};
use plenum_widgets::{
    controls::{Button, Type, line, region, sides, text},
    plot::{Axis, Scatter, Spot},
    theme::{Palette, space},
};

use super::{explain, ratings, section};
use crate::{format, shared::Shared};

const CAPTION_HEIGHT: f32 = 20.0;
/// Of the axis, at each end, so that a point there is whole.
const MARGIN_SHARE: f64 = 0.02;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Measure {
    #[default]
    Speed,
    Cost,
}

impl Measure {
    fn value(self, effort: &Effort) -> Option<f64> {
        if self == Self::Speed { effort.tokens_per_second } else { effort.dollars }
    }

    fn axis(self, highest: f64) -> Axis {
        let mut axis = match self {
            Self::Speed => Axis::from_zero(highest, 1.0, |speed| format::decimal(speed, 0)),
            Self::Cost => Axis::from_zero(highest, 0.00001, format::fine_dollars),
        };
        axis.range = (-MARGIN_SHARE * axis.range.1, (1.0 + MARGIN_SHARE) * axis.range.1);
        axis
    }
}

pub fn show(ui: &mut Ui, shared: &mut Shared, board: &Leaderboard, measure: &mut Measure, height: f32) {
    let (title, detail) = match measure {
        Measure::Speed => (t!("trade-off-speed"), t!("trade-off-speed-detail")),
        Measure::Cost => (t!("trade-off-cost"), t!("trade-off-cost-detail")),
    };
    let choices = [(Measure::Speed, t!("trade-off-by-speed")), (Measure::Cost, t!("activity-cost"))];
    let choose = |ui: &mut Ui, measure: &mut Measure| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (choice, label) in choices.iter().rev() {
            if Button::plain(label).small().selected(choice == measure).clicked(ui) {
                *measure = *choice;
            }
        }
    };
    section(ui, (title.clone(), detail), measure, choose, |ui, measure| {
        let (_, body) = ui.allocate_space(vec2(ui.available_width(), height));
        if ui.is_rect_visible(body) {
            plot_ui(&mut region(ui, body, Layout::top_down(Align::Min)), shared, board, *measure, &title);
        }
    });
}

fn plot_ui(ui: &mut Ui, shared: &mut Shared, board: &Leaderboard, measure: Measure, name: &str) {
    let (palette, sign) = (Palette::of(ui), if measure == Measure::Speed { 1.0 } else { -1.0 });
    let best = board.best_trade_offs(|effort| Some(sign * measure.value(effort)?));
    let (mut standings, mut spots) = (Vec::new(), Vec::new());
    let titles = format::Titles::among(board.standings.iter().map(|standing| &standing.agent));
    for (place, standing) in board.standings.iter().enumerate() {
        let Some(value) = measure.value(&standing.effort) else { continue };
        let (name, color) = (titles.of(&standing.agent), shared.avatar(&standing.agent).color(palette));
        spots.push(Spot { name, color, place: [value, standing.rating], is_on_line: best.contains(&place) });
        standings.push(standing);
    }
    let (unit, unknown) = match measure {
        Measure::Speed => (t!("trade-off-speed-unit"), t!("trade-off-no-speed")),
        Measure::Cost => (t!("trade-off-cost-unit"), t!("trade-off-no-cost")),
    };
    if spots.is_empty() {
        ui.add_space(space::S);
        return drop(text(ui, Type::Faint, unknown));
    }
    let x = measure.axis(spots.iter().map(|spot| spot.place[0]).fold(0.0, f64::max));
    let y = ratings::axis(spots.iter().map(|spot| spot.place[1]));
    let describe = |index: usize| {
        let effort = &standings[index].effort;
        let value = if measure == Measure::Speed { ratings::speed(effort) } else { ratings::cost(effort) };
        format!("{}\n{unit}   {value}", ratings::interval(standings[index]))
    };
    let plot_height = ui.available_height() - CAPTION_HEIGHT;
    Scatter { name, axes: (&x, &y), spots: &spots }.show(ui, plot_height, describe);
    let caption = &mut sides(ui, CAPTION_HEIGHT, |ui| {
        let names: Vec<_> = best.iter().map(|place| board.standings[*place].agent.as_str()).collect();
        explain(line(ui, Type::Caption, format!("- - -  {}", t!("trade-off-best"))), || {
            t!("trade-off-best-are", agents = names.join(", "))
        });
    });
    line(caption, Type::Caption, &unit);
    if spots.len() < board.standings.len() {
        line(caption, Type::Caption, t!("trade-off-left-out", count = board.standings.len() - spots.len()));
    }
}
