//! One evaluation: a row for each prompt and a column for each agent, of which only the visible rows are laid out.

use std::collections::HashMap;

use egui::{Align, Key, Layout, Modifiers, PointerButton, Rect, Sense, Ui, vec2};
use plenum_protocol::{
    CellBrief, Evaluation, EvaluationCommand, Grade, HistoryCommand, Place, Problem, PromptBrief, RunCommand, RunId,
};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, divider, icon_text, line, mark, region, sides},
    icons,
    theme::{Palette, height, radius, space, tint},
};

use super::{detail::Detail, limits, words};
use crate::{
    controls::{Cursor, List},
    dialogs::{Confirm, Flow, Transfer, error_ui},
    format, i18n,
    link::Pending,
    panels::activity::words::cost,
    shared::Shared,
};

const ROW_HEIGHT: f32 = 32.0;
const HEADING_HEIGHT: f32 = 50.0;
const NUMBER_WIDTH: f32 = 44.0;
const BAR_HEIGHT: f32 = 4.0;
/// A narrower cell has room for its sign alone.
const WORDY_WIDTH: f32 = 72.0;
/// Narrower than this, the buttons have no room for their labels.
const ROOMY_WIDTH: f32 = 640.0;

pub struct Grid {
    pub id: RunId,
    pub cursor: Cursor,
    prompts: Vec<PromptBrief>,
    cells: HashMap<Place, CellBrief>,
    /// Of the latest cell that is here.
    revision: u64,
    more_prompts: Pending<Vec<PromptBrief>>,
    more_cells: Pending<Vec<CellBrief>>,
    /// Nothing more is asked for until the person retries.
    problem: Option<Problem>,
    detail: Detail,
}

impl Grid {
    pub fn new(id: RunId) -> Self {
        let (cursor, prompts, cells, more_prompts, more_cells, detail) = Default::default();
        Self { id, cursor, prompts, cells, revision: 0, more_prompts, more_cells, problem: None, detail }
    }

    /// With one request of each kind out at a time, however fast cells come.
    fn catch_up(&mut self, shared: &mut Shared, evaluation: &Evaluation) -> Result<(), Problem> {
        // A page is empty only if the evaluation is gone.
        fn filled<T>(page: Result<Vec<T>, Problem>, id: RunId) -> Result<Vec<T>, Problem> {
            Some(page?).filter(|page| !page.is_empty()).ok_or_else(|| Problem::not_found(id))
        }
        let id = self.id;
        self.prompts.extend(self.more_prompts.take().map(|page| filled(page, id)).transpose()?.unwrap_or_default());
        for brief in self.more_cells.take().map(|page| filled(page, id)).transpose()?.unwrap_or_default() {
            self.revision = brief.revision;
            self.cells.insert(brief.place, brief);
        }
        if self.prompts.len() < evaluation.setup.prompts && !self.more_prompts.is_waiting() {
            self.more_prompts = shared.link.fetch(EvaluationCommand::Prompts { id, from: self.prompts.len() });
        }
        if self.revision < evaluation.progress.revision && !self.more_cells.is_waiting() {
            self.more_cells = shared.link.fetch(EvaluationCommand::Cells { id, after: self.revision });
        }
        Ok(())
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, evaluation: &Evaluation) -> Flow {
        if self.problem.is_none() {
            self.problem = self.catch_up(shared, evaluation).err();
        }
        let goes_back = heading_ui(ui, shared, evaluation);
        progress_ui(ui, evaluation);
        error_ui(ui, self.problem.as_ref().or(evaluation.progress.problem.as_ref()).map(i18n::cause));
        if self.problem.is_some() && Button::outlined(&t!("retry")).clicked(ui) {
            self.problem = None;
        }
        let room = ui.available_rect_before_wrap();
        let (table, detail) = room.split_top_bottom_at_y((room.bottom() - (room.height() * 0.38).min(280.0)).round());
        let mut card_ui = |rect: Rect, margin: f32| {
            ui.painter().add(card(ui).paint(rect.shrink(1.0)));
            region(ui, rect.shrink(margin), Layout::top_down(Align::Min))
        };
        let table = &mut card_ui(table.with_max_y(table.bottom() - space::M), space::XS);
        let detail = &mut card_ui(detail, space::L);
        self.table_ui(table, shared, evaluation);
        let row = self.cursor.index;
        let places = (0..evaluation.setup.columns.len()).map(|column| Place { row, column });
        let revision = places.filter_map(|place| Some(self.cells.get(&place)?.revision)).max();
        self.detail.show(detail, shared, evaluation, (row, revision));
        let escapes = self.cursor.has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        if goes_back || escapes { Flow::Close } else { Flow::Stay }
    }

    fn table_ui(&mut self, ui: &mut Ui, shared: &mut Shared, evaluation: &Evaluation) {
        ui.spacing_mut().item_spacing.y = 2.0;
        titles_ui(ui, shared, evaluation);
        divider(ui);
        let count = evaluation.setup.prompts;
        let list = List { name: &t!("evaluation-grid"), count, row_height: ROW_HEIGHT, is_selection: true };
        let mut cursor = std::mem::take(&mut self.cursor);
        let chosen = cursor.show(ui, &list, |ui, row| self.row_ui(ui, evaluation, row));
        self.cursor = cursor;
        // One click only selects.
        let opens = ui.input(|input| {
            !input.pointer.primary_clicked() || input.pointer.button_double_clicked(PointerButton::Primary)
        });
        if let Some(row) = chosen.filter(|_| opens) {
            super::detail::open_comparison(shared, self.id, row);
        }
    }

    fn row_ui(&self, ui: &mut Ui, evaluation: &Evaluation, row: usize) -> String {
        let (palette, columns) = (Palette::of(ui), &evaluation.setup.columns);
        let prompt = self.prompts.get(row).map_or("", |PromptBrief(start)| start);
        let places = Places::new(ui.max_rect().with_max_y(ui.max_rect().top() + ROW_HEIGHT), columns.len());
        places.lead_ui(ui, (Type::Faint, (row + 1).to_string()), (Type::Body, prompt));
        let mut name = format!("{}. {prompt}", row + 1);
        for (column, seat) in columns.iter().enumerate() {
            let (place, rect) = (Place { row, column }, places.cell(column).shrink(2.0));
            let is_asking = evaluation.is_running() && evaluation.progress.asking.contains(&place);
            let brief = self.cells.get(&place);
            let (sign, start) = match brief.filter(|brief| !is_asking || brief.grade == Grade::AwaitsJudge) {
                None if is_asking => (Mark::Ticker, String::new()),
                None => continue,
                Some(brief) => {
                    let (icon, color, grade) = words::grade(palette, brief.grade);
                    if color != palette.text_faint {
                        ui.painter().rect_filled(rect, radius::CONTROL, tint(color).gamma_multiply(0.7));
                    }
                    name += &format!(" · {}: {grade}", format::agent_title(&seat.agent));
                    let start = if brief.start.is_empty() { grade } else { brief.start.clone() };
                    (if is_asking { Mark::Ticker } else { Mark::Icon(icon, color) }, start)
                }
            };
            if rect.width() < WORDY_WIDTH {
                sign.paint(ui, rect.center());
            } else {
                icon_text(&mut inside(ui, rect), sign, Type::Body, palette.text, start);
            }
        }
        name
    }
}

/// Where a row's number, prompt and cells are.
struct Places {
    row: Rect,
    cells_left: f32,
    cell_width: f32,
}

impl Places {
    fn new(row: Rect, columns: usize) -> Self {
        let room = row.width() - NUMBER_WIDTH;
        let cells_left = (row.left() + NUMBER_WIDTH + room * (1.4 / (columns as f32 + 1.4)).max(0.2)).round();
        Self { row, cells_left, cell_width: ((row.right() - cells_left) / columns as f32).floor() }
    }

    fn cell(&self, column: usize) -> Rect {
        let left = self.cells_left + column as f32 * self.cell_width;
        self.row.with_min_x(left).with_max_x(left + self.cell_width)
    }

    fn lead_ui(&self, ui: &mut Ui, number: (Type, String), prompt: (Type, &str)) {
        let (left, right) = self.row.with_max_x(self.cells_left).split_left_right_at_x(self.row.left() + NUMBER_WIDTH);
        line(&mut region(ui, left, Layout::left_to_right(Align::Center)), number.0, number.1);
        line(&mut inside(ui, right), prompt.0, prompt.1);
    }
}

fn inside(ui: &mut Ui, rect: Rect) -> Ui {
    let mut inside = region(ui, rect.shrink2(vec2(6.0, 0.0)), Layout::left_to_right(Align::Center));
    inside.shrink_clip_rect(rect);
    inside
}

fn titles_ui(ui: &mut Ui, shared: &mut Shared, Evaluation { setup, progress, .. }: &Evaluation) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEADING_HEIGHT));
    let places = Places::new(rect.shrink2(vec2(space::M, 2.0)), setup.columns.len());
    places.lead_ui(ui, (Type::Section, "#".to_owned()), (Type::Section, &t!("evaluation-prompt")));
    let titles = format::Titles::among(setup.columns.iter().map(|column| &column.agent));
    for (index, (column, score)) in setup.columns.iter().zip(&progress.scores).enumerate() {
        let (rect, avatar) = (places.cell(index), Mark::Avatar(shared.avatar(&column.agent)));
        let (top, bottom) = rect.split_top_bottom_at_fraction(0.55);
        let (top, bottom) = (&mut inside(ui, top), &mut inside(ui, bottom));
        let counts = match score.checked {
            0 => t!("evaluation-finished", count = score.finished),
            checked => t!("evaluation-passed", passed = score.passed, checked = checked),
        };
        if rect.width() < WORDY_WIDTH {
            mark(top, avatar).on_hover_text(format!("{} · {counts}", column.agent));
            line(bottom, Type::Caption, score.pass_percent().map(|percent| percent.to_string()).unwrap_or_default());
            continue;
        }
        icon_text(top, avatar, Type::Strong, Palette::of(ui).text, titles.of(&column.agent))
            .on_hover_text(column.agent.as_str());
        if score.checked > 0 {
            line(bottom, Type::Strong, words::pass_rate(score));
        }
        line(bottom, Type::Caption, counts);
    }
}

/// Returns whether to go back to the list.
fn heading_ui(ui: &mut Ui, shared: &mut Shared, evaluation: &Evaluation) -> bool {
    let (run, is_roomy) = (&evaluation.run, ui.available_width() > ROOMY_WIDTH);
    let pressed = |ui: &mut Ui, style: for<'a> fn(&'a str) -> Button<'a>, icon, label: String| match is_roomy {
        true => style(&label).icon(icon).clicked(ui),
        false => Button::icon_only(icon, &label).clicked(ui),
    };
    let rest = &mut sides(ui, height::TAB + space::XS, |ui| {
        if evaluation.is_running() {
            if pressed(ui, |label| Button::outlined(label), icons::STOP_CIRCLE, t!("stop")) {
                shared.link.tell(RunCommand::Stop { id: run.id, answer: None });
            }
        } else {
            if !evaluation.is_finished() && pressed(ui, |label| Button::primary(label), icons::PLAY, t!("resume")) {
                limits::resume(shared, evaluation, false);
            }
            let has_failures = evaluation.count(|score| score.errors + score.unjudged) > 0;
            let retry = t!("evaluation-retry-failed");
            if has_failures && pressed(ui, |label| Button::outlined(label), icons::ARROW_CLOCKWISE, retry) {
                limits::resume(shared, evaluation, true);
            }
        }
        if pressed(ui, |label| Button::plain(label), icons::EXPORT, t!("export")) {
            shared.open_dialog(Transfer::report(run));
        }
        if Button::icon_only(icons::TRASH, &t!("remove-named", name = &run.title)).clicked(ui) {
            let command = HistoryCommand::Delete { id: run.conversation, undoable: false };
            shared.open_dialog(Confirm::removal(&run.title, t!("evaluation-remove-detail"), command));
        }
    });
    let goes_back = Button::icon_only(icons::ARROW_LEFT, &t!("evaluation-back")).clicked(rest);
    line(rest, Type::Title, &run.title);
    goes_back
}

fn progress_ui(ui: &mut Ui, evaluation @ Evaluation { setup, progress, .. }: &Evaluation) {
    let palette = Palette::of(ui);
    ui.spacing_mut().item_spacing.y = space::XS;
    let spent = match setup.limits.budget_dollars.map(format::dollars) {
        Some(budget) => t!("evaluation-spent-of", spent = format::dollars(progress.spent_dollars), budget = budget),
        None => cost(&progress.tally),
    };
    let rest = &mut sides(ui, 20.0, |ui| {
        icon_text(ui, Mark::Icon(icons::COINS, palette.text_faint), Type::Body, palette.text_muted, spent);
    });
    words::state_ui(rest, evaluation);
    if let Some(judge) = &setup.judge {
        rest.add_space(space::S);
        line(rest, Type::Faint, t!("evaluation-judged-by", judge = format::agent_title(judge)));
    }
    ui.spacing_mut().item_spacing.y = space::M;
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), BAR_HEIGHT), Sense::hover());
    let share = evaluation.count(|score| score.finished) as f32 / evaluation.cell_count() as f32;
    ui.painter().rect_filled(bar, 2, palette.border);
    ui.painter().rect_filled(bar.with_max_x(bar.left() + bar.width() * share), 2, palette.accent);
}
