//! Ratings, the win matrix, trade-offs and judges' records, for one kind of voter.

mod judges;
mod matrix;
mod ratings;
mod trade_off;

use egui::{Align, Id, Layout, Response, Ui, WidgetInfo, WidgetType, vec2};
use jiff::{Timestamp, ToSpan};
use plenum_protocol::{Leaderboard, LeaderboardCommand, Problem, Tag, VoteFilter, Voters};
use plenum_widgets::{
    controls::{Button, Type, banner, card, dropdown, line, region, segmented, sides, text},
    icons,
    theme::{Palette, height, space},
};

use self::{matrix::Matrix, trade_off::Measure};
use super::{notice_page, retry_page};
use crate::{action::Action, controls::scrolling_page, format, link::Pending, shared::Shared};

const PERIODS_DAYS: [Option<u16>; 6] = [None, Some(1), Some(7), Some(30), Some(90), Some(365)];
/// Narrower than this, what stands side by side goes one above another.
const ROOMY_WIDTH: f32 = 860.0;
/// Narrower than this, the filters need the title's room.
const TITLED_WIDTH: f32 = 680.0;

#[derive(Clone, Default, PartialEq)]
struct Choice {
    voters: Voters,
    tag: Option<Tag>,
    last_days: Option<u16>,
}

/// It asks only while it is shown, and for one leaderboard at a time, however fast votes come.
#[derive(Default)]
pub struct LeaderboardPanel {
    choice: Choice,
    /// What was last asked for, unless votes have changed since.
    asked: Option<(Voters, VoteFilter)>,
    pending: Pending<Leaderboard>,
    /// The old one stays while a new one loads.
    board: Option<Result<Leaderboard, Problem>>,
    shows_all: bool,
    matrix: Matrix,
    measure: Measure,
}

impl LeaderboardPanel {
    pub fn outdate(&mut self) {
        self.asked = None;
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let ui = &mut region(ui, ui.max_rect().shrink2(vec2(space::L, space::M)), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing.y = space::M;
        if let Some(board) = self.pending.take() {
            self.board = Some(board);
        }
        self.heading_ui(ui);
        self.board_ui(ui, shared);
        self.refresh(shared);
    }

    fn refresh(&mut self, shared: &mut Shared) {
        let today = format::local(Timestamp::now()).date();
        let since = self.choice.last_days.map(|days| today.saturating_sub((i32::from(days) - 1).days()));
        let wanted = (self.choice.voters, VoteFilter { tag: self.choice.tag.clone(), since, until: None });
        if !self.pending.is_waiting() && self.asked.as_ref() != Some(&wanted) {
            let (voters, filter) = self.asked.insert(wanted).clone();
            self.pending = shared.link.fetch(LeaderboardCommand::Rate { voters, filter });
        }
    }

    fn heading_ui(&mut self, ui: &mut Ui) {
        let Choice { voters, tag, last_days } = &mut self.choice;
        let known = self.board.iter().flatten().flat_map(|board| &board.tags);
        let mut tags: Vec<_> = known.chain(&*tag).map(|tag| (Some(tag), tag.to_string())).collect();
        tags.push((None, t!("leaderboard-any-tag")));
        tags.sort();
        tags.dedup();
        let periods = PERIODS_DAYS.map(|days| match days {
            None => (days, t!("leaderboard-any-time")),
            Some(1) => (days, t!("today")),
            Some(count) => (days, t!("usage-last-days", count = count)),
        });
        let kinds = [(Voters::People, t!("leaderboard-people")), (Voters::Judges, t!("leaderboard-judges"))];
        let mut chosen = tag.as_ref();
        let rest = &mut sides(ui, height::TAB + space::XS, |ui| {
            dropdown(ui, &t!("usage-period"), last_days, &periods);
            dropdown(ui, &t!("leaderboard-tag"), &mut chosen, &tags);
        });
        if ui.available_width() > TITLED_WIDTH {
            line(rest, Type::Page, t!("leaderboard"));
            rest.add_space(space::S);
        }
        segmented(rest, voters, &kinds);
        *tag = chosen.cloned();
    }

    fn board_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        match &self.board {
            None => drop(line(ui, Type::Faint, t!("leaderboard-loading"))),
            Some(Err(problem)) => {
                if retry_page(ui, &t!("leaderboard-unreadable"), problem) {
                    self.asked = None;
                }
            }
            Some(Ok(board)) if board.standings.is_empty() => empty_ui(ui, shared, board, &mut self.choice),
            Some(Ok(board)) => scrolling_page(ui, &t!("leaderboard-page"), Id::new("leaderboard"), false, |ui| {
                ui.spacing_mut().item_spacing.x = space::M;
                if board.group_count() > 1 {
                    banner(ui, icons::WARNING, Palette::of(ui).warning, t!("leaderboard-unconnected"));
                }
                ratings::show(ui, shared, board, &mut self.shows_all);
                ui.columns(if ui.available_width() > ROOMY_WIDTH { 2 } else { 1 }, |columns| {
                    let body_height = matrix::body_height(board);
                    self.matrix.show(&mut columns[0], shared, board);
                    trade_off::show(&mut columns[columns.len() - 1], shared, board, &mut self.measure, body_height);
                });
                judges::show(ui, shared, &board.judges);
            }),
        }
    }
}

fn empty_ui(ui: &mut Ui, shared: &mut Shared, board: &Leaderboard, choice: &mut Choice) {
    let (detail, others, show_others) = match board.voters {
        Voters::People => (t!("leaderboard-none-people"), Voters::Judges, t!("leaderboard-show-judges")),
        Voters::Judges => (t!("leaderboard-none-judges"), Voters::People, t!("leaderboard-show-people")),
    };
    let detail = if board.duels_against_itself > 0 { t!("leaderboard-only-itself") } else { detail };
    let unfiltered = Choice { voters: choice.voters, ..Choice::default() };
    let title = if *choice == unfiltered { t!("leaderboard-none") } else { t!("leaderboard-no-match") };
    notice_page(ui, icons::TROPHY, &title, &detail, |ui| {
        if board.duels_of_other_voters > 0 {
            if Button::outlined(&show_others).clicked(ui) {
                choice.voters = others;
            }
        } else if *choice != unfiltered {
            if Button::outlined(&t!("leaderboard-clear-filters")).clicked(ui) {
                *choice = unfiltered;
            }
        } else if Button::outlined(&t!("leaderboard-compare")).clicked(ui) {
            shared.act(Action::GoToCompare);
        }
    });
}

/// A card whose heading has `controls` at its right. They and the `body` take turns with `state`.
fn section<State>(
    ui: &mut Ui,
    (title, detail): (String, String),
    state: &mut State,
    controls: impl FnOnce(&mut Ui, &mut State),
    body: impl FnOnce(&mut Ui, &mut State),
) {
    card(ui).inner_margin(vec2(space::L, space::S)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(space::S, 0.0);
        let heading = &mut sides(ui, height::TAB, |ui| controls(ui, state));
        line(heading, Type::Strong, title);
        line(heading, Type::Muted, detail);
        body(ui, state);
    });
}

fn percent(share: f64) -> String {
    t!("percent", value = format::decimal(100.0 * share, 0))
}

/// For the pointer and for screen readers. Nothing is worded unless one of them asks.
fn explain(response: Response, words: impl Fn() -> String) {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, words()));
    response.on_hover_ui(|ui| drop(text(ui, Type::Body, words())));
}
