//! The table of ratings, each with its interval as a bar.

use egui::{Align, Align2, Layout, Rangef, Rect, Sense, Ui, pos2, remap_clamp, vec2};
use plenum_protocol::{Effort, Leaderboard, Standing};
use plenum_widgets::{
    controls::{Button, Mark, Type, divider, icon_text, line, sides},
    plot::Axis,
    theme::{Palette, height, space},
};

use super::{ROOMY_WIDTH, explain, percent, section};
use crate::{
    controls::{cell, number_cell, steady, visible_rows},
    format,
    shared::Shared,
};

/// More would push the other cards out of sight, so the rest come on request.
const FIRST_ROWS: usize = 10;
const NUMBER_WIDTH: f32 = 76.0;
const RATING_WIDTH: f32 = 92.0;
/// Fixed, so that the ratings beside it stand in one column.
const MARGIN_WIDTH: f32 = 36.0;
const PLACE_WIDTH: f32 = 24.0;
const LEAST_NAME_WIDTH: f32 = 170.0;
const BARS_SHARE: f32 = 0.32;
const BAR_HEIGHT: f32 = 7.0;

pub fn speed(effort: &Effort) -> String {
    effort.tokens_per_second.map_or("–".to_owned(), |speed| format::decimal(speed, usize::from(speed < 10.0)))
}

pub fn cost(effort: &Effort) -> String {
    let words = |dollars| if dollars > 0.0 { format::dollars(dollars) } else { t!("cost-free") };
    effort.dollars.map_or("–".to_owned(), words)
}

pub fn interval(Standing { agent, rating, low, high, .. }: &Standing) -> String {
    let [rating, low, high] = [rating, low, high].map(|points| format::decimal(*points, 0));
    t!("leaderboard-interval", agent = agent.as_str(), rating = rating, low = low, high = high)
}

pub fn axis(points: impl Iterator<Item = f64> + Clone) -> Axis {
    let (lowest, highest) = (points.clone().fold(f64::MAX, f64::min), points.fold(f64::MIN, f64::max));
    Axis::around(lowest, highest, 10.0, |rating| format::decimal(rating, 0))
}

pub fn show(ui: &mut Ui, shared: &mut Shared, board: &Leaderboard, shows_all: &mut bool) {
    let hint = |ui: &mut Ui, _: &mut bool| {
        if ui.available_width() > ROOMY_WIDTH {
            line(ui, Type::Muted, t!("leaderboard-intervals"));
        }
    };
    let heading = (t!("leaderboard-ratings"), t!("leaderboard-duel-count", count = board.duels));
    section(ui, heading, shows_all, hint, |ui, shows_all| {
        let count = board.standings.len();
        let shown = &board.standings[..if *shows_all { count } else { count.min(FIRST_ROWS) }];
        let axis = axis(shown.iter().flat_map(|standing| [standing.low, standing.high]));
        headings_ui(ui, &axis);
        divider(ui);
        let has_groups = board.group_count() > 1;
        visible_rows(ui, shown.len(), |ui, place| standing_ui(ui, shared, &axis, (place, &shown[place]), has_groups));
        if board.duels_against_itself > 0 {
            let note = t!("leaderboard-left-out", count = board.duels_against_itself);
            line(&mut sides(ui, height::ROW, |_| {}), Type::Faint, note);
        }
        if count > FIRST_ROWS {
            let label =
                if *shows_all { t!("leaderboard-show-fewer") } else { t!("leaderboard-show-all", count = count) };
            *shows_all ^= steady(ui, "more", |ui| Button::plain(&label).clicked(ui));
        }
    });
}

/// Returns the bar's room and the name's. `numbers` go from the right, and the last give way first.
fn row(ui: &mut Ui, role: Type, rating: impl FnOnce(&mut Ui), numbers: [String; 4]) -> (Rect, Ui) {
    let (mut bar, width) = (Rect::NOTHING, ui.available_width());
    let fitting = (width * (1.0 - BARS_SHARE) - RATING_WIDTH - LEAST_NAME_WIDTH) / (NUMBER_WIDTH + space::S);
    let rest = sides(ui, height::TAB, |ui| {
        bar = ui.allocate_space(vec2(width * BARS_SHARE, height::TAB)).1.shrink2(vec2(space::L, 0.0));
        cell(ui, RATING_WIDTH, Layout::right_to_left(Align::Center), rating);
        numbers.into_iter().take(fitting as usize).for_each(|number| number_cell(ui, NUMBER_WIDTH, role, number));
    });
    (bar, rest)
}

fn place_ui(ui: &mut Ui, role: Type, place: String) {
    cell(ui, PLACE_WIDTH, Layout::left_to_right(Align::Center), |ui| drop(line(ui, role, place)));
}

fn x_of(axis: &Axis, bar: Rect, rating: f64) -> f32 {
    remap_clamp(rating as f32, Rangef::new(axis.range.0 as f32, axis.range.1 as f32), bar.x_range())
}

fn headings_ui(ui: &mut Ui, axis: &Axis) {
    let headings = [t!("leaderboard-duels"), t!("leaderboard-won"), t!("leaderboard-speed"), t!("activity-cost")];
    let (bar, mut rest) =
        row(ui, Type::Section, |ui| drop(line(ui, Type::Section, t!("leaderboard-rating"))), headings);
    place_ui(&mut rest, Type::Section, "#".to_owned());
    line(&mut rest, Type::Section, t!("leaderboard-agent"));
    let crowding = (axis.ticks.len() as f32 * space::XXL / bar.width().max(1.0)).ceil() as usize;
    for (rating, label) in axis.ticks.iter().step_by(crowding.max(1)) {
        let place = pos2(x_of(axis, bar, *rating), bar.center().y);
        ui.painter().text(place, Align2::CENTER_CENTER, label, Type::Caption.font(), Palette::of(ui).text_faint);
    }
}

fn standing_ui(ui: &mut Ui, shared: &mut Shared, axis: &Axis, (place, standing): (usize, &Standing), has_groups: bool) {
    let Standing { agent, rating, low, high, group, score, effort } = standing;
    let (palette, avatar) = (Palette::of(ui), shared.avatar(agent));
    let rating_ui = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = space::XS;
        let margin = format!("±{}", format::decimal((high - low) / 2.0, 0));
        cell(ui, MARGIN_WIDTH, Layout::left_to_right(Align::Center), |ui| drop(line(ui, Type::Caption, margin)));
        line(ui, Type::Strong, format::decimal(*rating, 0));
    };
    let numbers = [score.duels().to_string(), percent(score.share_won()), speed(effort), cost(effort)];
    let (bar, mut rest) = row(ui, Type::Muted, rating_ui, numbers);
    place_ui(&mut rest, Type::Muted, (place + 1).to_string());
    if has_groups {
        line(&mut rest, Type::Caption, t!("leaderboard-group", number = group + 1));
    }
    let role = if place == 0 { Type::Strong } else { Type::Body };
    icon_text(&mut rest, Mark::Avatar(avatar), role, palette.text, format::agent_title(agent));
    if agent.model().is_some() {
        line(&mut rest, Type::Faint, agent.connection());
    }

    let (painter, color, middle) = (ui.painter(), avatar.color(palette), bar.center().y);
    for (tick, _) in &axis.ticks {
        painter.vline(x_of(axis, bar, *tick), bar.y_range(), palette.divider());
    }
    let span = Rangef::new(x_of(axis, bar, *low), x_of(axis, bar, *high));
    let band = Rect::from_x_y_ranges(span, Rangef::point(middle).expand(BAR_HEIGHT / 2.0));
    painter.rect_filled(band, BAR_HEIGHT / 2.0, color.gamma_multiply(0.35));
    painter.circle_filled(pos2(x_of(axis, bar, *rating), middle), 5.0, color);
    explain(ui.interact(bar, ui.id().with(agent), Sense::hover()), || interval(standing));
}
