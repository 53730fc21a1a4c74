//! The list of runs, newest first, loaded a page at a time.

use egui::{Align, Layout, Ui, vec2};
use jiff::{Timestamp, civil::Date};
use plenum_protocol::{
    ActivityCommand, ConversationId, Entry, Page, Problem, Run, RunCommand, RunEvent, RunSummary, Status, Tally,
};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, divider, icon_text, line, mark, region, sides},
    icons,
    theme::{Palette, height, space},
};

use super::words;
use crate::{
    action::Action,
    controls::{Cursor, List, cell, number_cell},
    format, i18n,
    panels::{notice_page, retry_page},
    shared::Shared,
};

const PAGE_RUNS: u32 = 200;
/// The next page is asked for when a row this near the end is shown.
const LOOK_AHEAD_RUNS: usize = 50;
const ROW_HEIGHT: f32 = 36.0;
const NUMBER_WIDTH: f32 = 72.0;
const TIME_WIDTH: f32 = 120.0;
const MAX_AVATARS: usize = 3;
/// Narrower than these, the time and the tokens give way, and then the agents' names.
const WIDE_WIDTH: f32 = 860.0;
const ROOMY_WIDTH: f32 = 620.0;

#[derive(Default)]
enum More {
    #[default]
    FirstPage,
    After(String),
    Loading,
    Failed(Problem),
    Nothing,
}

#[derive(Default)]
pub struct Runs {
    pub cursor: Cursor,
    /// `None` until the first page has come.
    runs: Option<Vec<RunSummary>>,
    more: More,
}

impl Runs {
    pub fn follow(&mut self, event: &RunEvent) {
        let Some(runs) = &mut self.runs else { return };
        let Some(RunSummary { run, answers, .. }) = runs.iter_mut().find(|summary| summary.run.id == event.run) else {
            if let Entry::Started(run) = &event.entry {
                let place = runs.partition_point(|newer| newer.run.started_at > run.started_at);
                runs.insert(place, RunSummary { run: run.clone(), answers: Vec::new(), steps_dollars: 0.0 });
                // At the top it stays with the newest, and elsewhere with its run.
                self.cursor.index += usize::from(self.cursor.index > 0 && place <= self.cursor.index);
            }
            return;
        };
        match &event.entry {
            // An evaluation starts again when it is resumed.
            Entry::Started(changed) | Entry::Ended(changed) => *run = changed.clone(),
            Entry::Message(message) => match (message.answer(), answers.iter().position(|(id, _)| *id == message.id)) {
                (Some(answer), Some(known)) => answers[known].1 = answer.clone(),
                (Some(answer), None) => answers.push((message.id, answer.clone())),
                (None, _) => {}
            },
            Entry::Delta(delta) => {
                let growing =
                    answers.iter_mut().find(|(id, answer)| *id == delta.message && answer.status == Status::Running);
                if let Some((_, answer)) = growing {
                    (answer.wait, answer.figures) = (None, delta.figures);
                }
            }
            Entry::Step(_) => {}
        }
    }

    pub fn forget(&mut self, conversation: ConversationId) {
        self.runs.iter_mut().for_each(|runs| runs.retain(|summary| summary.run.conversation != conversation));
    }

    fn load_more(&mut self, shared: &mut Shared) {
        let after = match &self.more {
            More::FirstPage => None,
            More::After(place) => Some(place.clone()),
            More::Loading | More::Failed(_) | More::Nothing => return,
        };
        self.more = More::Loading;
        shared.link.ask(
            ActivityCommand::Runs { after, limit: PAGE_RUNS },
            |studio, page: Result<Page<RunSummary>, _>| {
                let Self { runs, more, .. } = &mut studio.panels.activity.runs;
                // The tab may have been closed meanwhile.
                if matches!(more, More::Loading) {
                    *more = page.map_or_else(More::Failed, |page| {
                        runs.get_or_insert_default().extend(page.items);
                        page.next.map_or(More::Nothing, More::After)
                    });
                }
            },
        );
    }

    /// Returns the run to open.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Run> {
        let (mut wants_more, mut opened) = (self.runs.as_ref().is_none_or(Vec::is_empty), None);
        match (&self.more, self.runs.as_deref()) {
            (More::Failed(problem), _) => {
                if retry_page(ui, &t!("activity-unreadable"), problem) {
                    *self = Self::default();
                }
            }
            (_, None) => {}
            (_, Some([])) => {
                notice_page(ui, icons::PULSE, &t!("activity-no-runs"), &t!("activity-no-runs-detail"), |ui| {
                    if Button::primary(&Action::NewComparison.label()).clicked(ui) {
                        shared.act(Action::NewComparison);
                    }
                })
            }
            (_, Some(runs)) => drop(card(ui).inner_margin(space::XS).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                heading_ui(ui);
                let today = format::local(Timestamp::now()).date();
                let list = List {
                    name: &t!("activity-run-list"),
                    count: runs.len(),
                    row_height: ROW_HEIGHT,
                    is_selection: false,
                };
                let chosen = self.cursor.show(ui, &list, |ui, index| {
                    wants_more |= index + LOOK_AHEAD_RUNS >= runs.len();
                    row_ui(ui, shared, &runs[index], today)
                });
                opened = chosen.map(|index| runs[index].run.clone());
            })),
        }
        if wants_more {
            self.load_more(shared);
        }
        opened
    }
}

struct Cells<State, Agents> {
    role: Type,
    /// Started, cost and tokens.
    numbers: [String; 3],
    state: State,
    agents: Agents,
}

/// Lays the columns out from the right, and returns the room that is left for the title.
fn columns_ui(ui: &mut Ui, row_height: f32, cells: Cells<impl FnOnce(&mut Ui), impl FnOnce(&mut Ui, bool)>) -> Ui {
    let (width, from_left) = (ui.available_width(), Layout::left_to_right(Align::Center));
    let Cells { role, numbers: [started, cost, tokens], state, agents } = cells;
    sides(ui, row_height, |ui| {
        if width > WIDE_WIDTH {
            number_cell(ui, TIME_WIDTH, role, started);
        }
        number_cell(ui, NUMBER_WIDTH, role, cost);
        if width > ROOMY_WIDTH {
            number_cell(ui, NUMBER_WIDTH, role, tokens);
        }
        cell(ui, (width * 0.23).max(110.0), from_left, state);
        let has_names = width > ROOMY_WIDTH;
        cell(ui, if has_names { width * 0.19 } else { 66.0 }, from_left, |ui| agents(ui, has_names));
    })
}

fn heading_ui(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height::ROW));
    let cells = Cells {
        role: Type::Section,
        numbers: [t!("activity-started"), t!("activity-cost"), t!("activity-tokens")],
        state: |ui: &mut Ui| drop(line(ui, Type::Section, t!("activity-state"))),
        agents: |ui: &mut Ui, _| drop(line(ui, Type::Section, t!("agents"))),
    };
    let row = &mut region(ui, rect.shrink2(vec2(space::M, 0.0)), Layout::top_down(Align::Min));
    line(&mut columns_ui(row, height::ROW, cells), Type::Section, t!("activity-run"));
    divider(ui);
}

fn row_ui(ui: &mut Ui, shared: &mut Shared, summary: &RunSummary, today: Date) -> String {
    let RunSummary { run, answers, steps_dollars } = summary;
    let answers = || answers.iter().map(|(_, answer)| answer);
    let evaluation = shared.mirror.evaluations.get(run.id);
    let tally: Tally = answers().map(Tally::of).chain(evaluation.map(|evaluation| evaluation.progress.tally)).sum();
    let evaluated = evaluation.into_iter().flat_map(|evaluation| &evaluation.setup.columns).map(|column| &column.agent);
    let is_task = run.kind == plenum_protocol::RunKind::Task;
    let at_task = is_task.then(|| shared.mirror.tasks.of_run(run.id)?.agent.as_ref()).flatten();
    let agents = Vec::from_iter(answers().map(|answer| &answer.agent).chain(evaluated).chain(at_task).cloned());
    let (palette, started) = (Palette::of(ui), format::local(run.started_at).date());
    let (mut sign, mut color, mut state) = words::status(palette, run.status);
    if let Some(wait) = answers().find_map(|answer| answer.wait.as_ref()) {
        (sign, color, state) = (Mark::Icon(icons::HOURGLASS, palette.warning), palette.warning, i18n::cause(wait));
    } else if let Some(problem) =
        answers().find_map(|answer| answer.problem.as_ref()).filter(|_| run.status != Status::Running)
    {
        state = format!("{state} · {}", i18n::cause(problem));
    }
    let avatars: Vec<_> = agents.iter().take(MAX_AVATARS).map(|agent| shared.avatar(agent)).collect();
    let clock = format::clock(run.started_at);
    let (cost, tokens) = match shared.mirror.library.run_dollars.get(&run.id).unwrap_or(steps_dollars) {
        _ if !is_task && run.kind != plenum_protocol::RunKind::Workflow => {
            (words::cost(&tally), words::count(tally.tokens() as f64))
        }
        &dollars if dollars > 0.0 => (words::cost(&Tally { answers: 1, dollars, ..Tally::default() }), String::new()),
        _ => Default::default(),
    };
    let cells = Cells {
        role: Type::Muted,
        numbers: [
            if started == today { clock } else { format!("{} {clock}", format::day(started, today)) },
            cost,
            tokens,
        ],
        state: |ui: &mut Ui| {
            let rest = &mut sides(ui, ROW_HEIGHT, |ui| {
                let name = t!("control-of", control = t!("stop"), name = &run.title);
                if run.status == Status::Running && Button::icon_only(icons::STOP_CIRCLE, &name).clicked(ui) {
                    shared.link.tell(RunCommand::Stop { id: run.id, answer: None });
                }
            });
            icon_text(rest, sign, Type::Body, color, &state);
        },
        agents: |ui: &mut Ui, has_names| {
            ui.spacing_mut().item_spacing.x = 2.0;
            avatars.iter().for_each(|avatar| drop(mark(ui, Mark::Avatar(*avatar))));
            if has_names {
                ui.add_space(space::XS);
                line(ui, Type::Muted, Vec::from_iter(agents.iter().map(format::agent_title)).join(", "));
            }
        },
    };
    let rest = &mut columns_ui(ui, ROW_HEIGHT, cells);
    let kind = match run.kind {
        plenum_protocol::RunKind::Workflow => icons::FLOW_ARROW,
        plenum_protocol::RunKind::Task => icons::CHECK_SQUARE,
        kind => crate::panels::Tab::of(kind, run.conversation).icon(),
    };
    icon_text(rest, Mark::Icon(kind, palette.text_faint), Type::Body, palette.text, &run.title);
    t!("control-of", control = t!("activity-journal"), name = &run.title)
}
