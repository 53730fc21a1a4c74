//! The selected row: its prompt, its check, and why each answer got its grade.

use egui::{Id, Ui};
use plenum_protocol::{Case, Cell, Conversation, Evaluation, EvaluationCommand, EvaluationRow, Grade, Problem, RunId};
use plenum_widgets::{
    controls::{Button, Mark, Type, colored, icon_text, line, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::words;
use crate::{
    controls::scrolling_page,
    dialogs::error_ui,
    format, i18n,
    link::Pending,
    panels::{Tab, talk::figures},
    shared::Shared,
};

/// The comparison has the rest.
const SHOWN_CHARACTERS: usize = 600;

/// A row, and the revision of its latest cell.
type Edition = (usize, Option<u64>);

#[derive(Default)]
pub struct Detail {
    asked: Option<Edition>,
    coming: Pending<EvaluationRow>,
    /// It stays until the next has come, so that nothing flickers.
    shown: Option<(usize, Result<EvaluationRow, Problem>)>,
}

pub fn open_comparison(shared: &mut Shared, id: RunId, row: usize) {
    shared.link.load(EvaluationCommand::Compare { id, row }, |studio, comparison: Conversation| {
        studio.open(Tab::Compare(comparison.outline.id));
    });
}

impl Detail {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, evaluation: &Evaluation, wanted: Edition) {
        let id = evaluation.run.id;
        if let Some((row, (number, _))) = self.coming.take().zip(self.asked) {
            self.shown = Some((number, row));
        }
        if self.asked != Some(wanted) && !self.coming.is_waiting() {
            (self.asked, self.coming) = (Some(wanted), shared.link.fetch(EvaluationCommand::Row { id, row: wanted.0 }));
        }
        let (number, row) = match &self.shown {
            None => return,
            Some((_, Err(problem))) => return error_ui(ui, Some(i18n::cause(problem))),
            Some((number, Ok(row))) => (*number, row),
        };
        ui.spacing_mut().item_spacing.y = space::XS;
        let title = &mut sides(ui, height::ROW, |ui| {
            let (label, is_answered) = (t!("evaluation-open-comparison"), row.cells.iter().any(Option::is_some));
            if Button::outlined(&label).icon(icons::COLUMNS).enabled(is_answered).clicked(ui) {
                open_comparison(shared, id, number);
            }
        });
        line(title, Type::Strong, t!("evaluation-row", number = number + 1));
        scrolling_page(ui, &t!("evaluation-row-detail"), Id::new((id, number)), false, |ui| {
            case_ui(ui, &row.case);
            row.cells.iter().flatten().for_each(|cell| cell_ui(ui, shared, cell));
        });
    }
}

fn excerpt(whole: &str) -> String {
    let (whole, head) = (whole.trim(), format::head(whole.trim(), SHOWN_CHARACTERS));
    if head.len() < whole.len() { format!("{head}…") } else { head.to_owned() }
}

fn case_ui(ui: &mut Ui, case @ Case { prompt, check, .. }: &Case) {
    text(ui, Type::Body, excerpt(prompt));
    if let Some(check) = check {
        let given = Some(excerpt(&case.criteria())).filter(|text| !text.is_empty());
        text(ui, Type::Faint, Vec::from_iter([words::check(*check)].into_iter().chain(given)).join(" · "));
    }
}

fn cell_ui(ui: &mut Ui, shared: &mut Shared, cell: &Cell) {
    let (palette, Some(answer)) = (Palette::of(ui), cell.answer.answer()) else { return };
    let (icon, color, grade) = words::grade(palette, cell.grade);
    ui.add_space(space::XS);
    let heading = &mut sides(ui, height::ROW, |ui| figures::inline(ui, answer));
    let avatar = Mark::Avatar(shared.avatar(&answer.agent));
    icon_text(heading, avatar, Type::Strong, palette.text, format::agent_title(&answer.agent));
    icon_text(heading, Mark::Icon(icon, color), Type::Body, color, grade);
    if let Some(said) = Some(excerpt(&cell.answer.text())).filter(|said| !said.is_empty()) {
        text(ui, Type::Muted, said);
    }
    let unreadable = cell.judgement.as_ref().filter(|_| cell.grade == Grade::Unjudged);
    let unreadable = unreadable.map(|reply| t!("evaluation-judge-unreadable", reply = excerpt(&reply.text())));
    let trouble = cell.problem().map(i18n::cause).or(unreadable);
    for trouble in trouble.into_iter().chain(answer.notices.iter().map(i18n::cause)) {
        colored(ui, Type::Body, palette.warning, trouble);
    }
    if !cell.reason.is_empty() {
        text(ui, Type::Faint, t!("evaluation-judge-said", reason = excerpt(&cell.reason)));
    }
}
