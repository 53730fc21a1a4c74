//! The sidebar beside a board: what waits, the projects, and the agents on the board.

use egui::{Align, CursorIcon, Id, Layout, ScrollArea, Ui, vec2};
use plenum_protocol::{AgentName, Health, ProjectId, TaskId};
use plenum_widgets::{
    controls::{Button, Field, Mark, Row, Type, card, context_popup, line, menu, region, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::{
    Tasks,
    filter::{self, Scope},
    panel::Boards,
    words,
};
use crate::{
    action::Action,
    format,
    panels::{Tab, activity::limit},
    shared::Shared,
    shell::{
        sidebar::{title_ui, words_ui},
        status_bar::as_button,
    },
};

const BUDGET_HEIGHT: f32 = 84.0;

enum Line {
    Gap,
    Heading(fn() -> String),
    /// With how many cards it has.
    Scope(Scope, usize),
    AddProject,
    Agent(AgentName, usize),
    Hit(TaskId),
}

#[derive(Default)]
pub struct TaskList {
    lines: Vec<Line>,
    /// The revision, the project and the search that `lines` were made from.
    made_from: Option<(u64, Option<ProjectId>, String)>,
}

impl TaskList {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, boards: &mut Boards, current: Tab) {
        Tasks::want(shared);
        title_ui(ui, shared, Action::GoToTasks.label(), add_ui);
        let search = Field::new(&mut boards.search, &t!("board-search")).icon(icons::MAGNIFYING_GLASS).show(ui);
        ui.add_space(space::XS);
        let (tasks, project) = (&shared.mirror.tasks, shared.mirror.tasks.project_of(current));
        let source = Some((tasks.revision, project, boards.search.clone()));
        if self.made_from != source {
            (self.lines, self.made_from) = (lines(tasks, project, boards.search.trim()), source);
        }
        let hit = self.lines.iter().find_map(|line| if let Line::Hit(id) = line { Some(*id) } else { None });
        hit.filter(|_| search.submitted).into_iter().for_each(|id| super::menu::open(shared, id));

        let mut rest = ui.available_rect_before_wrap();
        if rest.height() > 4.0 * BUDGET_HEIGHT {
            let footer;
            (rest, footer) = rest.split_top_bottom_at_y(rest.bottom() - BUDGET_HEIGHT);
            budget_ui(&mut region(ui, footer, Layout::top_down(Align::Min)), shared);
        }
        let list = &mut region(ui, rest, Layout::top_down(Align::Min));
        list.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("task sidebar").auto_shrink(false);
        area.show_rows(list, height::ROW, self.lines.len(), |ui, visible| {
            self.lines[visible].iter().for_each(|line| line.show(ui, shared, boards, current));
        });
        ui.take_available_space();
    }
}

fn lines(tasks: &Tasks, project: Option<ProjectId>, search: &str) -> Vec<Line> {
    if !search.is_empty() {
        let hits = Vec::from_iter(filter::matching(tasks, search).rev().map(|card| Line::Hit(card.id)));
        return if hits.is_empty() { vec![Line::Heading(|| t!("nothing-matches"))] } else { hits };
    }
    let counted = |scope| Line::Scope(scope, tasks.tally.of(scope));
    let mut lines = Vec::from(Scope::ACROSS_PROJECTS.map(counted));
    lines.extend([Line::Gap, Line::Heading(|| t!("board-projects"))]);
    lines.extend(tasks.board.projects.iter().map(|project| counted(Scope::Project(project.id))));
    lines.push(Line::AddProject);
    let mut agents = tasks.tally.agents(project).peekable();
    if agents.peek().is_some() {
        lines.extend([Line::Gap, Line::Heading(|| t!("board-agents"))]);
        lines.extend(agents.map(|(agent, count)| Line::Agent(agent.clone(), count)));
    }
    lines
}

impl Line {
    fn show(&self, ui: &mut Ui, shared: &mut Shared, boards: &mut Boards, current: Tab) {
        let project = shared.mirror.tasks.project_of(current);
        match self {
            Self::Gap => ui.add_space(height::ROW),
            Self::Heading(words) => words_ui(ui, Type::Section, words(), None),
            &Self::Scope(scope, count) => {
                let is_across = current == Tab::Tasks && boards.across.filter.scope == scope;
                scope_ui(ui, shared, scope, count, is_across || Some(scope) == project.map(Scope::Project));
            }
            Self::AddProject => {
                let label = Action::AddProject.label();
                Row::new(&label).icon(ui, icons::PLUS).show(ui).clicked().then(|| shared.act(Action::AddProject));
            }
            Self::Agent(agent, count) => {
                let (mirror, chosen) = (&shared.mirror, &mut boards.of(project).filter.agent);
                let health = mirror.connection(agent.connection()).map(|connection| mirror.health_of(connection));
                let is_offline = matches!(health, Some(Health::Offline { .. }));
                let detail = if is_offline { t!("offline") } else { t!("board-task-count", count = count) };
                let row = Row::new(format::agent_title(agent)).id(Id::new(("task agent", agent))).detail(&detail);
                let is_chosen = chosen.as_ref() == Some(agent);
                if row.leading(Mark::Avatar(shared.avatar(agent))).selected(is_chosen).show(ui).clicked() {
                    *chosen = (!is_chosen).then(|| agent.clone());
                    shared.later(move |studio, _| studio.open_board(project));
                }
            }
            &Self::Hit(id) => {
                let Some(card) = shared.mirror.tasks.cards.get(&id) else { return };
                let (number, icon) =
                    (id.to_string(), if card.is_archived { icons::ARCHIVE } else { icons::CHECK_SQUARE });
                let row = Row::new(&card.title).id(Id::new(("task hit", id))).icon(ui, icon).detail(&number);
                let response = row.selected(current == Tab::Task(id)).show(ui);
                if response
                    .on_hover_ui(|ui| drop(ui.label(format!("{}\n{}", card.title, words::state(card)))))
                    .clicked()
                {
                    super::menu::open(shared, id);
                }
            }
        }
    }
}

fn scope_ui(ui: &mut Ui, shared: &mut Shared, scope: Scope, count: usize, selected: bool) {
    let (palette, project) = (Palette::of(ui), scope.project().and_then(|id| shared.mirror.tasks.project(id)));
    let (icon, label) =
        project.map_or_else(|| scope.describe(), |project| (icons::FOLDER_SIMPLE, project.name.clone()));
    let detail = if count == 0 { String::new() } else { count.to_string() };
    let alert = (scope == Scope::Waiting && count > 0).then_some(Mark::Dot(palette.warning));
    let response = Row::new(&label).icon(ui, icon).detail(&detail).trailing(alert).selected(selected).show(ui);
    if response.clicked() {
        shared.later(move |studio, _| studio.open_scope(scope));
    }
    if let Some(id) = scope.project() {
        menu(context_popup(&response), |ui| super::project::menu_ui(ui, shared, id));
    }
}

fn add_ui(ui: &mut Ui, shared: &mut Shared) {
    Button::icon_only(icons::PLUS, &t!("board-add-task")).clicked(ui).then(|| shared.act(Action::NewTask));
}

/// It leads to Activity, where the limit is set.
fn budget_ui(ui: &mut Ui, shared: &mut Shared) {
    let spending = shared.mirror.spending;
    let (amount, limit) = (words::dollars(spending.today_dollars), spending.limit_dollars);
    let spent =
        limit.map_or(amount.clone(), |limit| t!("board-spent-of", amount = amount, budget = words::dollars(limit)));
    let shown = card(ui).inner_margin(space::M).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = space::S;
        line(&mut sides(ui, space::L, |ui| drop(text(ui, Type::Body, spent))), Type::Muted, t!("board-budget-today"));
        limit::gauge_ui(ui, &spending, limit.unwrap_or(f64::INFINITY));
        line(ui, Type::Caption, if limit.is_some() { t!("board-budget-today-detail") } else { t!("board-set-limit") });
    });
    let name = if limit.is_some() { t!("board-change-limit") } else { t!("board-set-limit") };
    let button = as_button(ui, shown.response.rect.shrink2(vec2(space::XS, 0.0)), "budget", &name);
    button.on_hover_cursor(CursorIcon::PointingHand).clicked().then(|| shared.act(Action::GoToActivity));
}
