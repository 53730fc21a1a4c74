//! A project's tab with its board or list, and the tab that lists across projects.

use std::collections::{BTreeSet, HashMap};

use egui::{Align, Layout, Popup, Ui, vec2};
use plenum_protocol::{MAX_TASKS_AT_ONCE, ProjectId, TaskBoard, TaskCommand};
use plenum_widgets::{
    controls::{Button, Row, divider, menu, menu_item, region, segmented, sides},
    icons,
    theme::{height, space},
};

use super::{
    Loading, Tasks,
    filter::{Filter, Order, Scope},
    form::TaskForm,
    lanes::Lanes,
    rows,
    shown::Shown,
};
use crate::{
    action::Action,
    controls::Cursor,
    format,
    panels::{notice_page, retry_page},
    shared::Shared,
};

const BAR_HEIGHT: f32 = 44.0;
/// Narrower than this, the queue's controls take a row of their own.
const ROOMY_WIDTH: f32 = 940.0;
const NARROW_WIDTH: f32 = 600.0;
/// In half of a lower window, a task would show little more than its header.
const LEAST_HEIGHT_TO_SHARE: f32 = 760.0;

#[derive(Default)]
pub struct Boards {
    /// For the next new task.
    pub(super) wanted_pipeline: Option<plenum_protocol::WorkflowId>,
    projects: HashMap<ProjectId, BoardPanel>,
    pub across: BoardPanel,
    pub last_shown: Option<ProjectId>,
    /// Typed in the sidebar, and applied to every tab.
    pub search: String,
    /// The tab across projects gives way to a project's as soon as those are known.
    pub is_on_the_way: bool,
    /// A new task whose form was dismissed.
    pub unsent: Option<TaskForm>,
    pub is_window_low: bool,
}

impl Boards {
    pub fn of(&mut self, project: Option<ProjectId>) -> &mut BoardPanel {
        let Some(id) = project else { return &mut self.across };
        let filter = Filter { scope: Scope::Project(id), ..Filter::default() };
        self.projects.entry(id).or_insert_with(|| BoardPanel { filter, ..BoardPanel::default() })
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, project: Option<ProjectId>) {
        Tasks::want(shared);
        self.last_shown = project.or(self.last_shown);
        self.is_window_low = ui.ctx().content_rect().height() < LEAST_HEIGHT_TO_SHARE;
        let tasks = &shared.mirror.tasks;
        match &tasks.loading {
            Loading::Failed(problem) => {
                if retry_page(ui, &t!("board-unreadable"), problem) {
                    shared.mirror.tasks.outdate();
                }
            }
            Loading::Done if tasks.board.projects.is_empty() => {
                notice_page(ui, icons::KANBAN, &t!("board-no-projects"), &t!("board-no-projects-detail"), |ui| {
                    action_ui(ui, shared, Action::AddProject);
                })
            }
            Loading::Unwanted | Loading::Underway if tasks.cards.is_empty() => {}
            _ => {
                let mut search = std::mem::take(&mut self.search);
                self.of(project).show(ui, shared, &mut search);
                self.search = search;
            }
        }
    }
}

fn action_ui(ui: &mut Ui, shared: &mut Shared, action: Action) {
    Button::primary(&action.label()).icon(icons::PLUS).clicked(ui).then(|| shared.act(action));
}

#[derive(Default)]
pub struct BoardPanel {
    pub filter: Filter,
    is_list: bool,
    shown: Shown,
    pub lanes: Lanes,
    cursor: Cursor,
}

impl BoardPanel {
    pub fn focus(&mut self) {
        if self.shows_lanes() { self.lanes.wants_focus = true } else { self.cursor.focus() }
    }

    fn shows_lanes(&self) -> bool {
        !self.is_list && self.filter.scope.project().is_some()
    }

    fn show(&mut self, ui: &mut Ui, shared: &mut Shared, search: &mut String) {
        let gap = std::mem::take(&mut ui.spacing_mut().item_spacing.y);
        self.bar_ui(ui, shared, search);
        divider(ui);
        ui.spacing_mut().item_spacing.y = gap;
        search.trim().clone_into(&mut self.filter.search);
        self.lanes.rewinds |= self.shown.was_of_other(&self.filter);
        if self.shown.follow(&shared.mirror.tasks, &self.filter) {
            self.lanes.arrange(&self.shown.entries, self.filter.order == Order::Priority);
        }
        if self.shown.entries.is_empty() {
            return self.empty_ui(ui, shared, search);
        }
        if self.shows_lanes() {
            return self.lanes.show(ui, shared);
        }
        let list = &mut region(ui, ui.available_rect_before_wrap().shrink(space::S), Layout::top_down(Align::Min));
        let (entries, cursor) = (&self.shown.entries, &mut self.cursor);
        rows::show(
            list,
            shared,
            cursor,
            (entries.len(), &|index| entries[index].id),
            self.filter.scope.project().is_none(),
        );
    }

    fn empty_ui(&mut self, ui: &mut Ui, shared: &mut Shared, search: &mut String) {
        let (title, detail) = match self.filter.scope {
            _ if self.filter.is_narrowed() => (t!("nothing-matches"), t!("board-no-match-detail")),
            Scope::Waiting => (t!("board-none-waiting"), t!("board-none-waiting-detail")),
            Scope::Running => (t!("nothing-running"), t!("board-none-running-detail")),
            Scope::Archive => (t!("board-none-archived"), t!("board-none-archived-detail")),
            Scope::Project(_) => (t!("board-no-tasks"), t!("board-no-tasks-detail")),
        };
        notice_page(ui, self.filter.scope.describe().0, &title, &detail, |ui| {
            if self.filter.is_narrowed() {
                if Button::outlined(&t!("board-show-all")).clicked(ui) {
                    (self.filter.agent, *search) = Default::default();
                }
            } else if self.filter.scope.project().is_some() {
                action_ui(ui, shared, Action::NewTask);
            }
        });
    }

    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared, search: &mut String) {
        let width = ui.available_width();
        let height = if width < ROOMY_WIDTH { BAR_HEIGHT + height::TAB } else { BAR_HEIGHT };
        let (_, rect) = ui.allocate_space(vec2(width, height));
        let bar = &mut region(ui, rect.shrink2(vec2(space::M, 0.0)), Layout::top_down(Align::Min));
        bar.spacing_mut().item_spacing.x = space::XS;
        let project = self.filter.scope.project();
        let left = &mut sides(bar, BAR_HEIGHT, |ui| {
            if let Some(id) = project {
                let more = Button::icon_only(icons::DOTS_THREE_VERTICAL, &t!("board-project-menu")).show(ui);
                menu(Popup::menu(&more), |ui| super::project::menu_ui(ui, shared, id));
            }
            let label = Action::NewTask.label();
            let new =
                if width < NARROW_WIDTH { Button::icon_only(icons::PLUS, &label) } else { Button::outlined(&label) };
            new.icon(icons::PLUS).clicked(ui).then(|| shared.act(Action::NewTask));
            (width >= ROOMY_WIDTH).then(|| queue_ui(ui, shared));
        });
        if project.is_some() {
            segmented(left, &mut self.is_list, &[(false, t!("board-as-board")), (true, t!("board-as-list"))]);
        } else {
            let scopes = Scope::ACROSS_PROJECTS.map(|scope| (scope, scope.describe().1));
            self.filter.scope = choose(left, &t!("board-scope"), &self.filter.scope.describe().1, || {
                scopes.iter().map(|(_, label)| label.clone()).collect()
            })
            .map_or(self.filter.scope, |index| scopes[index].0);
        }
        self.filters_ui(left, shared, search);
        if width < ROOMY_WIDTH {
            sides(bar, height::ROW, |ui| queue_ui(ui, shared));
        }
    }

    fn filters_ui(&mut self, ui: &mut Ui, shared: &Shared, search: &mut String) {
        let (filter, any, mut agents) = (&mut self.filter, t!("board-any-agent"), Vec::new());
        let agent = filter.agent.as_ref().map_or(any.as_str(), format::agent_title);
        let chosen = choose(ui, &t!("board-filter-agent"), format::head(agent, 24), || {
            let cards = shared.mirror.tasks.cards.values().filter(|card| filter.scope.holds(card));
            agents.extend(BTreeSet::from_iter(cards.filter_map(|card| card.agent.as_ref())));
            std::iter::once(any.clone()).chain(agents.iter().map(ToString::to_string)).collect()
        });
        if let Some(index) = chosen {
            filter.agent = index.checked_sub(1).map(|index| agents[index].clone());
        }
        let orders = Order::choices();
        let labels = || orders.iter().map(|(_, label)| label.clone()).collect();
        let chosen = choose(ui, &t!("board-order"), &orders[filter.order as usize].1, labels);
        filter.order = chosen.map_or(filter.order, |index| orders[index].0);
        if !filter.search.is_empty() {
            let chip = Button::outlined(format::head(&filter.search, 16)).icon(icons::MAGNIFYING_GLASS);
            chip.trailing_icon(icons::X).named(&t!("board-clear-search")).clicked(ui).then(|| search.clear());
        }
    }
}

/// A quiet menu, whose `choices` are made only while it is open. Returns the place of the one that was chosen.
fn choose(ui: &mut Ui, name: &str, current: &str, choices: impl FnOnce() -> Vec<String>) -> Option<usize> {
    let button = Button::plain(current).choosing(name).show(ui);
    let mut chosen = None;
    menu(Popup::menu(&button), |ui| {
        for (index, label) in choices().iter().enumerate() {
            menu_item(ui, Row::new(label).ticked(ui, label == current)).then(|| chosen = Some(index));
        }
    });
    chosen
}

/// Laid out from the right.
fn queue_ui(ui: &mut Ui, shared: &mut Shared) {
    let TaskBoard { at_once, is_paused, .. } = shared.mirror.tasks.board;
    let action = if is_paused { Action::ResumeQueue } else { Action::PauseQueue };
    Button::plain(&action.label()).icon(action.icon()).selected(is_paused).clicked(ui).then(|| shared.act(action));
    let words = |count: u8| t!("board-at-once", count = count);
    let chosen =
        choose(ui, &t!("board-at-once-name"), &words(at_once), || (1..=MAX_TASKS_AT_ONCE).map(words).collect());
    if let Some(index) = chosen {
        shared.link.tell(TaskCommand::SetQueue { at_once: index as u8 + 1, is_paused });
    }
}
