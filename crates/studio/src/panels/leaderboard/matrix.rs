//! How often each agent beat each other, a page at a time, so that every cell keeps its number.

use std::ops::Range;

use egui::{Align, Align2, Layout, Rect, Sense, Ui, vec2};
use plenum_protocol::{Leaderboard, Score};
use plenum_widgets::{
    controls::{Button, Mark, Type, icon_text, line, region},
    icons,
    theme::{Palette, height, radius, space},
};

use super::{explain, section};
use crate::{format, shared::Shared};

const PAGE_ROWS: usize = 8;
const LEAST_NAME_WIDTH: f32 = 150.0;
const MAX_NAME_WIDTH: f32 = 260.0;
const LEAST_CELL_WIDTH: f32 = 42.0;
const ROOMY_CELL_WIDTH: f32 = 52.0;
const MAX_CELL_WIDTH: f32 = 96.0;
const HEADER_HEIGHT: f32 = 44.0;
const LEAST_ROWS_HEIGHT: f32 = 6.0 * height::TAB;
/// Of the accent, behind a clean sweep. Text on it keeps its contrast in both themes.
const STRONGEST_TINT: f32 = 0.4;

/// The places that the shown rows and columns start at.
#[derive(Default)]
pub struct Matrix {
    top: usize,
    left: usize,
}

/// Also that of the plot beside it.
pub fn body_height(board: &Leaderboard) -> f32 {
    HEADER_HEIGHT + (board.standings.len().min(PAGE_ROWS) as f32 * height::TAB).max(LEAST_ROWS_HEIGHT)
}

fn page(start: usize, size: usize, count: usize) -> Range<usize> {
    start.min(count.saturating_sub(size))..(start + size).min(count)
}

/// Laid out from the right.
fn pager_ui(ui: &mut Ui, start: &mut usize, size: usize, count: usize, buttons: [(&'static str, String); 2]) {
    let (shown, [back, forward]) = (page(*start, size, count), buttons);
    if count > size && Button::icon_only(forward.0, &forward.1).enabled(shown.end < count).clicked(ui) {
        *start = shown.end;
    }
    if count > size && Button::icon_only(back.0, &back.1).enabled(shown.start > 0).clicked(ui) {
        *start = shown.start.saturating_sub(size);
    }
}

impl Matrix {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, board: &Leaderboard) {
        let (count, room) = (board.standings.len(), ui.available_width() - 2.0 * space::L - LEAST_NAME_WIDTH);
        let fitting = ((room / LEAST_CELL_WIDTH) as usize).clamp(1, count);
        let pagers = |ui: &mut Ui, matrix: &mut Self| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let sideways = [(icons::CARET_LEFT, t!("matrix-left")), (icons::CARET_RIGHT, t!("matrix-right"))];
            pager_ui(ui, &mut matrix.left, fitting, count, sideways);
            let upright = [(icons::CARET_UP, t!("matrix-up")), (icons::CARET_DOWN, t!("matrix-down"))];
            pager_ui(ui, &mut matrix.top, PAGE_ROWS, count, upright);
        };
        section(ui, (t!("matrix"), t!("matrix-detail")), self, pagers, |ui, matrix| {
            let (_, body) = ui.allocate_space(vec2(ui.available_width(), body_height(board)));
            if ui.is_rect_visible(body) {
                grid_ui(ui, shared, board, body, page(matrix.top, PAGE_ROWS, count), page(matrix.left, fitting, count));
            }
        });
    }
}

fn grid_ui(
    ui: &mut Ui,
    shared: &mut Shared,
    board: &Leaderboard,
    body: Rect,
    rows: Range<usize>,
    columns: Range<usize>,
) {
    let name_width = (body.width() - columns.len() as f32 * ROOMY_CELL_WIDTH).clamp(LEAST_NAME_WIDTH, MAX_NAME_WIDTH);
    let width = ((body.width() - name_width) / columns.len() as f32).clamp(1.0, MAX_CELL_WIDTH);
    let left_of = |column: usize| name_width + (column - columns.start) as f32 * width;
    let agent = |place: usize| &board.standings[place].agent;
    let titles = format::Titles::among(board.standings.iter().map(|standing| &standing.agent));
    let title = |place: usize| titles.of(agent(place));
    let fits = |title: &str| {
        ui.painter().layout_no_wrap(title.to_owned(), Type::Caption.font(), Default::default()).size().x < width - 2.0
    };
    // Models' names are often too long and too alike for a column, which then goes by its row's number.
    let has_names = columns.clone().map(title).all(fits);
    for column in columns.clone() {
        let head = Rect::from_min_size(body.min + vec2(left_of(column), 0.0), vec2(width, HEADER_HEIGHT));
        Mark::Avatar(shared.avatar(agent(column))).paint(ui, head.center_top() + vec2(0.0, space::M));
        let (place, color) = (head.center_bottom() - vec2(0.0, space::XS), Palette::of(ui).text_muted);
        let name = if has_names { title(column).to_owned() } else { (column + 1).to_string() };
        ui.painter().text(place, Align2::CENTER_BOTTOM, name, Type::Caption.font(), color);
        explain(ui.interact(head, ui.id().with(column), Sense::hover()), || agent(column).to_string());
    }
    for row in rows.clone() {
        let corner = body.min + vec2(0.0, HEADER_HEIGHT + (row - rows.start) as f32 * height::TAB);
        let head = Rect::from_min_size(corner, vec2(name_width - space::XS, height::TAB));
        let name = &mut region(ui, head, Layout::left_to_right(Align::Center));
        name.spacing_mut().item_spacing.x = space::XS;
        if !has_names {
            line(name, Type::Caption, (row + 1).to_string());
            name.add_space((head.left() + space::L + 2.0 - name.cursor().left()).max(0.0));
        }
        let avatar = Mark::Avatar(shared.avatar(agent(row)));
        icon_text(name, avatar, Type::Body, Palette::of(name).text, title(row));
        for column in columns.clone() {
            let cell = Rect::from_min_size(corner + vec2(left_of(column), 0.0), vec2(width, height::TAB)).shrink(1.0);
            let score = board.score(row, column);
            paint_cell(ui, cell, score, row == column);
            let Some(Score { wins, losses, ties }) = score else { continue };
            let (one, other) = (agent(row).as_str(), agent(column).as_str());
            let words = || t!("matrix-cell", one = one, other = other, wins = wins, losses = losses, ties = ties);
            explain(ui.interact(cell, ui.id().with((row, column)), Sense::hover()), words);
        }
    }
}

fn paint_cell(ui: &Ui, cell: Rect, score: Option<Score>, is_diagonal: bool) {
    let (painter, palette, share) = (ui.painter(), Palette::of(ui), score.map(Score::share_won));
    let lead = share.map_or(0.0, |share| 2.0 * share as f32 - 1.0);
    if lead > 0.0 {
        let tint = STRONGEST_TINT * (0.3 + 0.7 * lead);
        painter.rect_filled(cell, radius::CONTROL, palette.raised.lerp_to_gamma(palette.accent, tint));
    } else if share.is_some() {
        painter.rect_filled(cell, radius::CONTROL, palette.hover);
    } else if !is_diagonal {
        painter.rect_stroke(cell, radius::CONTROL, palette.divider(), egui::StrokeKind::Inside);
    }
    let number = share.map(|share| format::decimal(100.0 * share, 0));
    if let Some(words) = number.or_else(|| is_diagonal.then(|| "–".to_owned())) {
        let color = if lead > 0.0 { palette.text } else { palette.text_faint };
        painter.text(cell.center(), Align2::CENTER_CENTER, words, Type::Body.font(), color);
    }
}
