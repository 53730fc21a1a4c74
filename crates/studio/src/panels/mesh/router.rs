//! Who could do something, the best first, and why.

use egui::{Align, Color32, Layout, Rect, Ui, vec2};
use plenum_protocol::{MeshCommand, Prefer, Problem, Ranking, RouteCandidate, RunKind};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, dropdown, icon_text, line, region, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::{explorer::Explorer, recent, words};
use crate::{
    controls::{Cursor, List, cell, number_cell},
    dialogs::error_ui,
    format, i18n,
    link::Pending,
    shared::Shared,
};

const WORDY_WIDTH: f32 = 600.0;
const PLACE_WIDTH: f32 = 18.0;
const NAME_WIDTH: f32 = 140.0;
const SCORE_WIDTH: f32 = 96.0;
const NUMBER_WIDTH: f32 = 62.0;
const LEAST_REASON_WIDTH: f32 = 190.0;
const BAR_SIZE: egui::Vec2 = vec2(56.0, 4.0);
const UNKNOWN: &str = "–";

#[derive(Default)]
pub struct RouterView {
    need: String,
    /// The need that was last ranked. The field may have changed since.
    asked: String,
    prefer: Prefer,
    pending: Pending<Ranking>,
    ranking: Option<Result<Ranking, Problem>>,
    cursor: Cursor,
    /// What the menu and the button took in the last frame, which the field leaves for them.
    controls_width: f32,
}

impl RouterView {
    /// It has only its question to show.
    pub fn is_unasked(&self) -> bool {
        self.ranking.is_none() && !self.pending.is_waiting()
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, explorer: &mut Explorer) {
        if let Some(ranking) = self.pending.take() {
            if let Ok(ranking) = &ranking {
                recent::remember(shared, self.asked.clone(), self.prefer, ranking);
            }
            (self.ranking, self.cursor) = (Some(ranking), Cursor::default());
        }
        self.question_ui(ui, shared);
        match &self.ranking {
            _ if self.pending.is_waiting() => drop(line(ui, Type::Faint, t!("mesh-ranking"))),
            None => drop(text(ui, Type::Faint, t!("mesh-router-detail"))),
            Some(Err(problem)) => error_ui(ui, Some(i18n::cause(problem))),
            Some(Ok(ranking)) => table_ui(ui, shared, explorer, ranking, &mut self.cursor),
        }
    }

    fn question_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height::ROW));
        let ui = &mut region(ui, rect, Layout::left_to_right(Align::Center));
        let (name, width) = (t!("mesh-need"), (rect.width() - self.controls_width).max(80.0));
        let edit = Field::new(&mut self.need, &name).width(width).show(ui);
        if edit.submitted {
            edit.response.request_focus();
        }
        let field_end = ui.min_rect().right();
        let preferences =
            [Prefer::Quality, Prefer::Speed, Prefer::Cost].map(|prefer| (prefer, preference_name(prefer)));
        let mut asks = dropdown(ui, &t!("mesh-preference"), &mut self.prefer, &preferences) || edit.submitted;
        let has_need = !self.need.trim().is_empty();
        asks |= Button::outlined(&t!("mesh-rank")).enabled(has_need).clicked(ui);
        self.hand_over_ui(ui, shared, rect.width() >= WORDY_WIDTH);
        let taken = (ui.min_rect().right() - field_end).round();
        if (std::mem::replace(&mut self.controls_width, taken) - taken).abs() > 1.0 {
            ui.request_repaint();
        }
        if asks && has_need {
            self.ask(shared, self.need.clone(), self.prefer);
            ui.request_repaint();
        }
    }

    /// Opens a chat with the marked candidate, with the need in its composer.
    fn hand_over_ui(&self, ui: &mut Ui, shared: &mut Shared, is_wordy: bool) {
        let Some(Ok(ranking)) = &self.ranking else { return };
        let agent = ranking.candidates.get(self.cursor.index).and_then(|marked| marked.agent.clone());
        let label = t!("mesh-ask");
        let name = agent.as_ref().map_or_else(|| label.clone(), |agent| t!("mesh-ask-agent", name = agent.as_str()));
        let button =
            if is_wordy { Button::primary(&label).named(&name) } else { Button::icon_only(icons::CHAT_CIRCLE, &name) };
        if button.icon(icons::CHAT_CIRCLE).enabled(agent.is_some()).clicked(ui) {
            let need = self.asked.clone();
            shared.later(move |studio, ctx| {
                studio.new_conversation(RunKind::Chat, Vec::from_iter(agent));
                if let Some(talk) = studio.dock.current().and_then(|tab| studio.panels.talk(&mut studio.shared, tab)) {
                    talk.add_to_draft(ctx, &mut studio.shared, &need);
                }
            });
        }
    }

    pub fn ask(&mut self, shared: &mut Shared, need: String, prefer: Prefer) {
        self.pending = shared.link.fetch(MeshCommand::Route { need: need.clone(), prefer });
        (self.asked, self.need, self.prefer) = (need.trim().to_owned(), need, prefer);
    }
}

pub fn preference_name(prefer: Prefer) -> String {
    match prefer {
        Prefer::Quality => t!("mesh-prefer-quality"),
        Prefer::Speed => t!("mesh-prefer-speed"),
        Prefer::Cost => t!("mesh-prefer-cost"),
    }
}

fn table_ui(ui: &mut Ui, shared: &mut Shared, explorer: &mut Explorer, ranking: &Ranking, cursor: &mut Cursor) {
    let (Ranking { terms, candidates, unasked }, palette) = (ranking, Palette::of(ui));
    if let Some((_, problem)) = unasked.first() {
        let agents = Vec::from_iter(unasked.iter().map(|(name, _)| name.as_str())).join(", ");
        let words = t!("mesh-unasked", agents = agents, cause = i18n::cause(problem));
        let row = &mut sides(ui, 20.0, |_| {});
        icon_text(row, Mark::Icon(icons::WARNING, palette.warning), Type::Caption, palette.text_muted, words);
    }
    if candidates.is_empty() {
        return drop(text(ui, Type::Muted, t!("mesh-no-candidates")));
    }
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 20.0));
    let heading = |words: String| move |ui: &mut Ui| drop(line(ui, Type::Section, words));
    let numbers = [t!("mesh-match"), t!("explorer-delay"), t!("activity-cost"), t!("mesh-load")];
    let headings = &mut region(ui, rect.shrink2(vec2(space::M, 0.0)), Layout::default());
    let why = &mut row(
        headings,
        Type::Section,
        "#".into(),
        heading(t!("mesh-candidate")),
        heading(t!("mesh-score")),
        numbers,
    );
    line(why, Type::Section, t!("mesh-why"));

    let list =
        List { name: &t!("mesh-candidates"), count: candidates.len(), row_height: height::ROW, is_selection: true };
    let chosen = cursor.show(ui, &list, |ui, index| {
        let candidate = &candidates[index];
        let sign = explorer.node(&candidate.node).map(|node| words::sign(shared, palette, node));
        candidate_ui(ui, (index + 1, candidate), sign.unwrap_or(Mark::Dot(palette.text_faint)), terms.len())
    });
    if let Some(index) = chosen {
        explorer.select(Some(&candidates[index].node));
        ui.request_repaint();
    }
}

/// Returns the room for the reasons. The last `numbers` give way first.
fn row(
    ui: &mut Ui,
    role: Type,
    place: String,
    name: impl FnOnce(&mut Ui),
    score: impl FnOnce(&mut Ui),
    numbers: [String; 4],
) -> Ui {
    let (rect, layout) = (ui.max_rect(), Layout::left_to_right(Align::Center));
    let mut row = region(ui, rect, layout);
    cell(&mut row, PLACE_WIDTH, layout, |ui| drop(line(ui, role, place)));
    cell(&mut row, NAME_WIDTH, layout, name);
    cell(&mut row, SCORE_WIDTH, layout, score);
    let fitting = (row.available_width() - LEAST_REASON_WIDTH) / (NUMBER_WIDTH + space::S);
    numbers.into_iter().take(fitting as usize).for_each(|number| number_cell(&mut row, NUMBER_WIDTH, role, number));
    row.add_space(space::S);
    row
}

/// Returns its name for screen readers.
fn candidate_ui(ui: &mut Ui, (place, candidate): (usize, &RouteCandidate), sign: Mark, terms: usize) -> String {
    let (palette, unknown) = (Palette::of(ui), || UNKNOWN.to_owned());
    let load = |load| candidate.load_limit.map_or(format!("{load}"), |all| t!("mesh-of", count = load, all = all));
    let cost = |dollars| if dollars > 0.0 { format::dollars(dollars) } else { t!("cost-free") };
    let numbers = [
        t!("mesh-of", count = candidate.matched, all = terms),
        candidate.latency_ms.map_or_else(unknown, words::milliseconds),
        candidate.dollars.map_or_else(unknown, cost),
        candidate.load.map_or_else(unknown, load),
    ];
    let title = candidate.agent.as_ref().map_or(candidate.name.as_str(), format::agent_title);
    let name = |ui: &mut Ui| drop(icon_text(ui, sign, Type::Body, palette.text, title));
    let hue = if let Mark::Avatar(avatar) = sign { avatar.color(palette) } else { palette.accent };
    let score = candidate.score.map_or_else(unknown, |score| format::decimal(score, 2));
    let score_ui = |ui: &mut Ui| {
        bar_ui(ui, candidate.score.unwrap_or_default() as f32, hue);
        line(ui, Type::Body, &score);
    };
    let why =
        &mut row(ui, Type::Muted, candidate.score.map_or_else(unknown, |_| place.to_string()), name, score_ui, numbers);
    let reasons = Vec::from_iter(candidate.reasons.iter().map(i18n::cause)).join(" · ");
    match candidate.score {
        Some(_) => line(why, Type::Muted, &reasons),
        None => icon_text(why, Mark::Icon(icons::PROHIBIT, palette.danger), Type::Body, palette.danger, &reasons),
    };
    format!("{} · {score} · {reasons}", candidate.name)
}

pub fn bar_ui(ui: &mut Ui, share: f32, color: Color32) {
    let (_, track) = ui.allocate_space(BAR_SIZE);
    let filled = Rect::from_min_size(track.min, vec2(share * BAR_SIZE.x, BAR_SIZE.y));
    ui.painter().rect_filled(track, BAR_SIZE.y / 2.0, Palette::of(ui).border);
    ui.painter().rect_filled(filled, BAR_SIZE.y / 2.0, color);
}
