//! A card as it is painted on the board.

use std::sync::Arc;

use egui::{
    Align2, Color32, Galley, Pos2, Rect, StrokeKind, Ui, pos2,
    text::{LayoutJob, TextWrapping},
    vec2,
};
use plenum_protocol::{TaskCard, TaskColumn, TaskPhase, TaskReason};
use plenum_widgets::{
    controls::{Mark, Type},
    fonts, icons,
    theme::{Palette, radius, space},
};
use strum::VariantArray;

use super::words;
use crate::{format, shared::Shared};

const PADDING: f32 = 9.0;
const LINE_HEIGHT: f32 = 20.0;
const MAX_TITLE_ROWS: usize = 3;
const BAR_HEIGHT: f32 = 4.0;
const AGENT_HEIGHT: f32 = 28.0;
const REASON_HEIGHT: f32 = 28.0;
const MARK_WIDTH: f32 = 20.0;

pub struct Face<'a> {
    card: &'a TaskCard,
    title: Arc<Galley>,
    width: f32,
}

impl<'a> Face<'a> {
    pub fn new(ui: &Ui, card: &'a TaskCard, width: f32) -> Self {
        Self { card, title: lay_out(ui, &card.title, Type::Body, width - 2.0 * PADDING, MAX_TITLE_ROWS), width }
    }

    pub fn title_rows(&self) -> usize {
        self.title.rows.len()
    }

    pub fn title_height(rows: usize) -> f32 {
        rows as f32 * LINE_HEIGHT
    }

    pub fn height_without_title(card: &TaskCard) -> f32 {
        let work = if card.column == TaskColumn::Backlog { 0.0 } else { BAR_HEIGHT + AGENT_HEIGHT };
        let reason = if card.reason.is_some() { REASON_HEIGHT } else { 0.0 };
        PADDING + LINE_HEIGHT + work + reason + space::S
    }

    pub fn rect(&self, left_top: Pos2) -> Rect {
        let height = Self::height_without_title(self.card) + Self::title_height(self.title_rows());
        Rect::from_min_size(left_top, vec2(self.width, height))
    }

    pub fn paint(&self, ui: &Ui, shared: &mut Shared, left_top: Pos2, (fill, edge): (Color32, Color32)) {
        let (card, palette, rect) = (self.card, Palette::of(ui), self.rect(left_top));
        ui.painter().rect(rect, radius::CARD, fill, (1.0, edge), StrokeKind::Inside);
        let mut rest = rect.shrink(PADDING);
        let mut next = |height: f32| {
            let row;
            (row, rest) = rest.split_top_bottom_at_y(rest.top() + height);
            row
        };
        let title = next(self.title_rows() as f32 * LINE_HEIGHT + 2.0);
        ui.painter().galley(title.min, self.title.clone(), palette.text);

        let is_over = card.reason == Some(TaskReason::BudgetUsedUp);
        let cost = (words::cost(card), if is_over { palette.danger } else { palette.text_faint });
        let number = (card.id.to_string(), palette.text_faint);
        let arena = card.arena.map(|_| Mark::Icon(icons::SWORD, palette.text_faint));
        if card.column == TaskColumn::Backlog {
            let link = card.depends_on.first().map(|_| Mark::Icon(icons::LINK, palette.text_faint));
            paint_row(ui, next(LINE_HEIGHT), arena.or(link), number, cost);
        } else {
            paint_row(ui, next(LINE_HEIGHT), arena, (words::progress(card), palette.text_muted), number);
            paint_progress(ui, next(BAR_HEIGHT), card);
            let avatar = card.agent.as_ref().map(|agent| Mark::Avatar(shared.avatar(agent)));
            let agent = card.agent.as_ref().map_or("", format::agent_title).to_owned();
            paint_row(ui, next(AGENT_HEIGHT).translate(vec2(0.0, 1.0)), avatar, (agent, palette.text_muted), cost);
        }
        if let Some(reason) = &card.reason {
            let (row, (icon, why)) = (next(REASON_HEIGHT).translate(vec2(0.0, 2.0)), words::reason(reason));
            let color = words::reason_color(palette, reason);
            ui.painter().hline(row.x_range(), row.top() + 0.5, palette.divider());
            let row = row.translate(vec2(0.0, 2.0));
            paint_row(ui, row, Some(Mark::Icon(icon, color)), (why, color), (String::new(), color));
        }
    }
}

fn lay_out(ui: &Ui, text: &str, role: Type, max_width: f32, max_rows: usize) -> Arc<Galley> {
    fonts::cover(ui.ctx(), text);
    let mut job = LayoutJob::simple_singleline(text.to_owned(), role.font(), Color32::PLACEHOLDER);
    job.wrap = TextWrapping { max_width, max_rows, break_anywhere: max_rows == 1, ..Default::default() };
    job.sections.iter_mut().for_each(|section| section.format.line_height = (max_rows > 1).then_some(LINE_HEIGHT));
    ui.painter().layout_job(job)
}

/// The left gives way to the right.
fn paint_row(ui: &Ui, mut row: Rect, sign: Option<Mark>, left: (String, Color32), right: (String, Color32)) {
    if let Some(sign) = sign {
        sign.paint_scaled(ui, pos2(row.left() + space::S, row.center().y), 0.85);
        row.min.x += MARK_WIDTH;
    }
    for ((text, color), align) in [(right, Align2::RIGHT_CENTER), (left, Align2::LEFT_CENTER)] {
        if !text.is_empty() {
            let galley = lay_out(ui, &text, Type::Caption, row.width(), 1);
            let place = align.align_size_within_rect(galley.size(), row);
            ui.painter().galley(place.min, galley, color);
            row.max.x = place.left() - space::XS;
        }
    }
}

/// A part for each phase. The present one has the colour of why it waits.
fn paint_progress(ui: &Ui, bar: Rect, card: &TaskCard) {
    let palette = Palette::of(ui);
    let is_through = card.is_merged() || card.reason == Some(TaskReason::ReadyForReview);
    let present = match &card.reason {
        None => palette.accent,
        Some(reason) if reason.is_fault() || reason.needs_person() => words::reason_color(palette, reason),
        // The grey of such a reason is that of a finished phase.
        Some(_) => palette.accent.gamma_multiply(0.4),
    };
    let step = (bar.width() + 2.0) / TaskPhase::VARIANTS.len() as f32;
    for (place, &phase) in TaskPhase::VARIANTS.iter().enumerate() {
        let color = match Some(phase).cmp(&card.phase) {
            _ if is_through => palette.text_muted,
            std::cmp::Ordering::Less => palette.text_muted,
            std::cmp::Ordering::Equal => present,
            std::cmp::Ordering::Greater => palette.border,
        };
        let part = Rect::from_min_size(bar.min + vec2(place as f32 * step, 0.0), vec2(step - 2.0, bar.height()));
        ui.painter().rect_filled(part, 2, color);
    }
}
