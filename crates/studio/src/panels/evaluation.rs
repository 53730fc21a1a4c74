//! Batch evaluation: the list of evaluations, and one's grid in its place.

mod detail;
mod form;
mod grid;
mod limits;
mod words;

use egui::{Align, Layout, Ui, vec2};
use jiff::Timestamp;
use plenum_protocol::{ConversationId, Evaluation, EvaluationCommand, Page, Problem, RunId};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, icon_text, line, mark, region, sides},
    icons,
    theme::{Palette, height, space},
};

pub use self::form::EvaluationForm;
use self::grid::Grid;
use super::{Tab, notice_page, retry_page};
use crate::{
    Studio,
    action::Action,
    controls::{Cursor, List, cell, number_cell},
    dialogs::Flow,
    format,
    shared::Shared,
};

const PAGE_EVALUATIONS: u32 = 500;
const ROW_HEIGHT: f32 = 36.0;
const MAX_AVATARS: usize = 4;
/// Narrower than this, the time and the agents give way.
const ROOMY_WIDTH: f32 = 700.0;

/// Every evaluation, newest first, in any process.
#[derive(Default)]
pub struct Evaluations {
    all: Vec<Evaluation>,
    /// `None` until the first page has come.
    loaded: Option<Result<(), Problem>>,
}

impl Evaluations {
    pub fn load(shared: &mut Shared, after: Option<String>) {
        let command = EvaluationCommand::List { after, limit: PAGE_EVALUATIONS };
        shared.link.ask(command, |studio, page: Result<Page<Evaluation>, _>| {
            let evaluations = &mut studio.shared.mirror.evaluations;
            let next = page.map(|Page { items, next }| {
                items.into_iter().for_each(|evaluation| evaluations.put(evaluation));
                next
            });
            evaluations.loaded = Some(next.clone().map(drop));
            if let Ok(next @ Some(_)) = next {
                Self::load(&mut studio.shared, next);
            }
        });
    }

    pub fn put(&mut self, evaluation: Evaluation) {
        let key = |evaluation: &Evaluation| (evaluation.run.started_at, evaluation.run.id);
        match self.all.binary_search_by(|known| key(&evaluation).cmp(&key(known))) {
            Ok(index) => self.all[index] = evaluation,
            Err(index) => self.all.insert(index, evaluation),
        }
    }

    pub fn get(&self, id: RunId) -> Option<&Evaluation> {
        self.all.iter().find(|evaluation| evaluation.run.id == id)
    }

    pub fn forget(&mut self, conversation: ConversationId) {
        self.all.retain(|evaluation| evaluation.run.conversation != conversation);
    }

    pub fn calls_under_way(&self) -> usize {
        let running = self.all.iter().filter(|evaluation| evaluation.is_running());
        running.map(|evaluation| evaluation.progress.asking.len()).sum()
    }
}

impl Studio {
    pub(crate) fn open_evaluation(&mut self, id: RunId) {
        self.panels.evaluations.grid = Some(Grid::new(id));
        self.open(Tab::Evaluations);
    }
}

#[derive(Default)]
pub struct EvaluationPanel {
    cursor: Cursor,
    /// The one that is open, in place of the list.
    grid: Option<Grid>,
}

impl EvaluationPanel {
    pub fn focus(&mut self) {
        self.grid.as_mut().map_or(&mut self.cursor, |grid| &mut grid.cursor).focus();
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let ui = &mut region(ui, ui.max_rect().shrink2(vec2(space::L, space::M)), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing.y = space::M;
        if let Some(grid) = &mut self.grid {
            let evaluation = shared.mirror.evaluations.get(grid.id).cloned();
            if evaluation.is_none() && shared.mirror.evaluations.loaded.is_none() {
                return;
            }
            if evaluation.is_none_or(|evaluation| grid.show(ui, shared, &evaluation) == Flow::Close) {
                self.grid = None;
                self.focus();
                ui.request_repaint();
            }
            return;
        }
        let Evaluations { all, loaded } = &shared.mirror.evaluations;
        let (count, loaded) = (all.len(), loaded.clone());
        let mut new_ui = |ui: &mut Ui| {
            if Button::primary(&Action::NewEvaluation.label()).icon(icons::PLUS).clicked(ui) {
                shared.act(Action::NewEvaluation);
            }
        };
        let heading = &mut sides(ui, height::TAB + space::XS, |ui| {
            if count > 0 {
                new_ui(ui);
            }
        });
        line(heading, Type::Page, t!("evaluations"));
        match (loaded, count) {
            (None, _) => {}
            (Some(Err(problem)), _) => {
                if retry_page(ui, &t!("evaluations-unreadable"), &problem) {
                    Evaluations::load(shared, None);
                }
            }
            (_, 0) => notice_page(ui, icons::TABLE, &t!("evaluations-none"), &t!("evaluations-none-detail"), new_ui),
            _ => drop(card(ui).inner_margin(space::XS).show(ui, |ui| {
                let list = List { name: &t!("evaluation-list"), count, row_height: ROW_HEIGHT, is_selection: false };
                let chosen = self.cursor.show(ui, &list, |ui, index| row_ui(ui, shared, index));
                if let Some(id) = chosen.map(|index| shared.mirror.evaluations.all[index].run.id) {
                    shared.later(move |studio, _| studio.open_evaluation(id));
                }
            })),
        }
    }
}

fn row_ui(ui: &mut Ui, shared: &mut Shared, index: usize) -> String {
    let evaluation = shared.mirror.evaluations.all[index].clone();
    let (palette, run, is_roomy) = (Palette::of(ui), &evaluation.run, ui.available_width() > ROOMY_WIDTH);
    let from_left = Layout::left_to_right(Align::Center);
    let rest = &mut sides(ui, ROW_HEIGHT, |ui| {
        if is_roomy {
            let day = format::day(format::local(run.started_at).date(), format::local(Timestamp::now()).date());
            number_cell(ui, 130.0, Type::Muted, format!("{day} {}", format::clock(run.started_at)));
        }
        cell(ui, 190.0, from_left, |ui| words::state_ui(ui, &evaluation));
        if is_roomy {
            cell(ui, MAX_AVATARS as f32 * 66.0, from_left, |ui| {
                ui.spacing_mut().item_spacing.x = space::XS;
                for (column, score) in
                    evaluation.setup.columns.iter().zip(&evaluation.progress.scores).take(MAX_AVATARS)
                {
                    mark(ui, Mark::Avatar(shared.avatar(&column.agent))).on_hover_text(column.agent.as_str());
                    cell(ui, 38.0, from_left, |ui| drop(line(ui, Type::Muted, words::pass_rate(score))));
                }
            });
        }
    });
    icon_text(rest, Mark::Icon(icons::TABLE, palette.text_faint), Type::Body, palette.text, &run.title);
    t!("control-of", control = t!("evaluation"), name = &run.title)
}
