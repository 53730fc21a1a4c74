//! A run as Activity shows it: its steps in a list, and the chosen one beside it. A file's run has no canvas to load into.

use egui::{Id, Key, Modifiers, Ui};
use plenum_protocol::{
    Problem, RunId, WorkflowCommand, WorkflowEvent, WorkflowRun,
    workflow::{RunState, StepReport},
};
use plenum_widgets::{
    controls::{Button, Mark, Type, icon_text, line, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::{
    Mode,
    outcome::values_ui,
    running::{badge, duration, input_of, open_run, standing, totals},
    timeline::step_title,
    words,
};
use crate::{
    controls::{Cursor, List, number_cell, scrolling_page},
    dialogs::{Flow, error_ui},
    format, i18n,
    panels::{Tab, activity::journal::list_and_detail, notice_page},
    shared::Shared,
};

pub struct RunSteps {
    pub id: RunId,
    /// The whole run is row 0, and the steps follow.
    pub cursor: Cursor,
    run: Option<Result<WorkflowRun, Problem>>,
}

impl RunSteps {
    pub fn load(shared: &mut Shared, id: RunId) -> Self {
        shared.link.ask(WorkflowCommand::OpenRun { run: id }, move |studio, opened| {
            if let Some(steps) = studio.panels.activity.steps.as_mut().filter(|steps| steps.id == id) {
                steps.run = Some(opened);
            }
        });
        let mut cursor = Cursor::default();
        cursor.focus();
        Self { id, cursor, run: None }
    }

    pub fn follow(&mut self, event: &WorkflowEvent) {
        if let (WorkflowEvent::RunChanged { run, view }, Some(Ok(shown))) = (event, &mut self.run)
            && *run == self.id
        {
            shown.view = view.clone();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> Flow {
        let run = self.run.as_ref().and_then(|run| run.as_ref().ok());
        let heading =
            &mut sides(ui, height::TAB + space::XS, |ui| run.into_iter().for_each(|run| controls_ui(ui, shared, run)));
        let mut goes_back = Button::icon_only(icons::ARROW_LEFT, &t!("journal-back")).clicked(heading);
        if let Some(Err(problem)) = &self.run {
            notice_page(ui, icons::WARNING, &t!("activity-unreadable"), &i18n::cause(problem), |_| {});
        } else if let Some(run) = run {
            line(heading, Type::Title, &run.summary.name);
            let (mut list, mut detail) = list_and_detail(ui);
            let (name, count) = (&t!("journal-steps"), 1 + run.view.timeline.len());
            let rows = List { name, count, row_height: height::TAB, is_selection: true };
            self.cursor.show(&mut list, &rows, |ui, row| row_ui(ui, run, row));
            let (row, has_keyboard) = (self.cursor.index, self.cursor.has_focus);
            scrolling_page(&mut detail, &t!("journal-step"), Id::new((self.id, row)), has_keyboard, |ui| {
                ui.spacing_mut().item_spacing.y = space::S;
                detail_ui(ui, run, row);
            });
            goes_back |= has_keyboard && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        }
        if goes_back { Flow::Close } else { Flow::Stay }
    }
}

fn controls_ui(ui: &mut Ui, shared: &mut Shared, shown: &WorkflowRun) {
    let (run, state) = (shown.summary.run, shown.view.state);
    if let Some(id) = shown.summary.workflow
        && Button::outlined(&t!("steps-open-workflow")).icon(icons::FLOW_ARROW).clicked(ui)
    {
        shared.later(move |studio, _| {
            // The run loads into the designer, so that must be there first.
            studio.shared.link.load(WorkflowCommand::Open { id, revision: None }, move |studio, saved| {
                if studio.panels.workflows.get(id).is_none() {
                    studio.panels.workflows.take(&mut studio.shared, saved);
                }
                studio.open(Tab::Workflow(id));
                open_run(&mut studio.shared, id, run, Some(Mode::Run));
            });
        });
    }
    if state == RunState::Waiting && Button::primary(&t!("flow-answer")).icon(icons::USER).clicked(ui) {
        shared.later(|studio, _| studio.open(Tab::Inbox));
    }
    if matches!(state, RunState::Running | RunState::Waiting) {
        if Button::plain(&t!("stop")).icon(icons::STOP_CIRCLE).clicked(ui) {
            shared.link.tell(WorkflowCommand::Stop { run });
        }
    } else if state != RunState::Done && Button::plain(&t!("resume")).icon(icons::PLAY_PAUSE).clicked(ui) {
        shared.link.load(WorkflowCommand::Resume { run }, |_, _: WorkflowRun| {});
    }
}

fn step_at(run: &WorkflowRun, row: usize) -> Option<&StepReport> {
    run.view.timeline.get(row.checked_sub(1)?)
}

/// The row's title, and the sign and the word for its state.
fn describe(palette: &Palette, run: &WorkflowRun, row: usize) -> (String, (Mark, String)) {
    match step_at(run, row) {
        Some(step) => (step_title(run, step), (words::state_mark(palette, step.state), words::state(step.state))),
        None => (t!("steps-whole-run"), standing(palette, run.view.state)),
    }
}

fn took(step: &StepReport) -> Option<String> {
    Some(duration(step.ended_at?.duration_since(step.started_at)))
}

fn row_ui(ui: &mut Ui, run: &WorkflowRun, row: usize) -> String {
    let (title, (mark, state)) = describe(Palette::of(ui), run, row);
    let time = step_at(run, row).and_then(took).unwrap_or_default();
    let rest = &mut sides(ui, height::TAB, |ui| number_cell(ui, 56.0, Type::Caption, time));
    icon_text(rest, mark, Type::Body, Palette::of(rest).text, &title);
    t!("flow-step", name = title, state = state)
}

fn detail_ui(ui: &mut Ui, run: &WorkflowRun, row: usize) {
    let (title, (mark, state)) = describe(Palette::of(ui), run, row);
    line(&mut sides(ui, height::ROW, |ui| badge(ui, mark, state)), Type::Strong, title);
    let (figures, problem, input, output) = match step_at(run, row) {
        Some(step) => {
            let cost = step.dollars.filter(|dollars| *dollars > 0.0).map(format::dollars);
            let figures = Vec::from_iter([format::clock(step.started_at)].into_iter().chain(took(step)).chain(cost));
            (figures.join(" · "), step.problem.as_deref(), step.input.as_deref(), step.output.as_deref())
        }
        None => {
            let problem = run.view.failure.as_ref().map(|failure| &failure.problem);
            (totals(run), problem, input_of(run), run.view.output.as_deref())
        }
    };
    text(ui, Type::Faint, figures);
    error_ui(ui, problem.map(i18n::cause));
    values_ui(ui, input, output);
}
