//! What specialists have said of a project: its roadmap, their findings and their reports.

mod commission;
mod details;

use std::collections::HashMap;

pub use commission::CommissionForm;
use egui::{Align, Layout, Rect, Ui, vec2};
use plenum_protocol::{
    Advice, ConversationId, KeptFinding, Problem, ProjectId, SavedWorkflow, SpecialistCommand, TrackerProblem,
    WorkflowCommand, WorkflowSummary, findings::Horizon,
};
use plenum_widgets::{
    controls::{Button, Mark, Type, divider, icon_text, line, region, segmented, sides},
    icons,
    theme::{Palette, height, space},
};

use self::details::Reader;
use crate::{
    Studio,
    action::Action,
    controls::{Cursor, List},
    dialogs::{arrived, error_ui},
    format::{self, moment},
    link::Pending,
    panels::{
        Tab,
        memory::{icon_row, split},
        notice_page,
    },
    shared::Shared,
    tasks::Tasks,
};

/// Those that bring in specialists and trackers. Each needs a project.
pub const ACTIONS: [Action; 5] =
    [Action::OpenRoadmap, Action::RunSpecialist, Action::WatchChecks, Action::ImportIssues, Action::ReviewPull];

const BAR_HEIGHT: f32 = 44.0;
const ITEM_HEIGHT: f32 = 54.0;
/// Narrower than this, buttons lose their words and the roadmap is one list.
const ROOMY_WIDTH: f32 = 720.0;
const HORIZONS: [Horizon; 3] = [Horizon::Now, Horizon::Next, Horizon::Later];

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Roadmap,
    Findings,
    Reports,
}

#[derive(Default)]
pub struct Roadmaps(HashMap<ProjectId, RoadmapPanel>);

impl Roadmaps {
    pub fn title(shared: &mut Shared, project: ProjectId) -> String {
        t!("roadmap-of", name = Tasks::title_of(shared, project))
    }

    pub fn outdate(&mut self) {
        self.0.values_mut().for_each(|panel| panel.is_current = false);
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, project: ProjectId) {
        self.of(project).show(ui, shared, project);
    }

    fn of(&mut self, project: ProjectId) -> &mut RoadmapPanel {
        self.0.entry(project).or_default()
    }
}

#[derive(Default)]
struct RoadmapPanel {
    view: View,
    advice: Option<Advice>,
    is_current: bool,
    loading: Pending<Advice>,
    error: Option<String>,
    /// Why the last run failed. It stays until the next one, since that may be long after anybody looked.
    failure: Option<String>,
    /// The specialists at work that this window has started.
    running: Vec<(String, ConversationId)>,
    /// The finding that is shown.
    chosen: Option<u32>,
    /// For the one list, and then for each horizon.
    cursors: [Cursor; 4],
    report_cursor: Cursor,
    reader: Reader,
}

impl RoadmapPanel {
    fn show(&mut self, ui: &mut Ui, shared: &mut Shared, project: ProjectId) {
        Tasks::want(shared);
        if let Some(advice) = arrived(&mut self.loading, &mut self.error) {
            let is_unplanned = advice.findings.iter().all(|kept| kept.finding.horizon.is_none());
            if self.advice.is_none() && is_unplanned && !advice.findings.is_empty() {
                self.view = View::Findings;
            }
            (self.advice, self.error) = (Some(advice), None);
        }
        if !self.loading.is_waiting() && !std::mem::replace(&mut self.is_current, true) {
            self.loading = shared.link.fetch(SpecialistCommand::Advice { project });
        }
        let is_roomy = ui.available_width() >= ROOMY_WIDTH;
        let spacing = std::mem::take(&mut ui.spacing_mut().item_spacing.y);
        self.bar_ui(ui, shared, project, is_roomy);
        divider(ui);
        let ui = &mut region(ui, ui.available_rect_before_wrap().shrink(space::M), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing.y = spacing;
        error_ui(ui, self.error.as_ref().or(self.failure.as_ref()));
        self.running.iter().for_each(|(name, chat)| running_ui(ui, shared, name, *chat));
        let Some(advice) = self.advice.take() else { return };
        match self.view {
            View::Reports => self.reports_ui(ui, shared, project, &advice),
            _ => self.findings_ui(ui, shared, project, &advice, is_roomy),
        }
        self.advice = Some(advice);
    }

    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared, project: ProjectId, is_roomy: bool) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), BAR_HEIGHT));
        let bar = &mut region(ui, rect.shrink2(vec2(space::M, 0.0)), Layout::top_down(Align::Min));
        let left = &mut sides(bar, BAR_HEIGHT, |ui| {
            for action in [Action::RunSpecialist, Action::WatchChecks] {
                let (label, icon) = (action.label(), action.icon());
                let button = match action {
                    _ if !is_roomy => Button::icon_only(icon, &label),
                    Action::RunSpecialist => Button::outlined(&label).icon(icon),
                    _ => Button::plain(&label).icon(icon),
                };
                button.clicked(ui).then(|| shared.later(move |studio, _| studio.consult_on(project, action)));
            }
        });
        let views = [
            (View::Roadmap, t!("roadmap")),
            (View::Findings, t!("roadmap-findings")),
            (View::Reports, t!("roadmap-reports")),
        ];
        segmented(left, &mut self.view, &views);
    }

    fn findings_ui(&mut self, ui: &mut Ui, shared: &mut Shared, project: ProjectId, advice: &Advice, is_roomy: bool) {
        let is_roadmap = self.view == View::Roadmap;
        let mut shown =
            Vec::from_iter(advice.findings.iter().filter(|kept| kept.finding.horizon.is_some() == is_roadmap));
        shown.sort_by_key(|kept| kept.finding.horizon);
        let Some(last) = shown.last() else { return self.empty_ui(ui, shared, project) };
        // When the chosen one leaves the list, its neighbour takes its place.
        let nearest = shown.get(self.cursors[0].index).unwrap_or(last);
        let chosen = *shown.iter().find(|kept| Some(kept.id) == self.chosen).unwrap_or(nearest);
        self.chosen = Some(chosen.id);
        let room = ui.available_rect_before_wrap();
        let rest = if is_roadmap && is_roomy {
            let (lanes, rest) = room.split_top_bottom_at_fraction(0.52);
            let width = (lanes.width() - 2.0 * space::M) / 3.0;
            for (at, horizon) in HORIZONS.into_iter().enumerate() {
                let rect = Rect::from_min_size(
                    lanes.min + vec2(at as f32 * (width + space::M), 0.0),
                    vec2(width, lanes.height()),
                );
                let (lane, name) = (&mut region(ui, rect, Layout::top_down(Align::Min)), details::horizon(horizon));
                let items = Vec::from_iter(shown.iter().copied().filter(|kept| kept.finding.horizon == Some(horizon)));
                lane.horizontal(|ui| {
                    ui.add_space(space::M);
                    line(ui, Type::Strong, &name);
                    line(ui, Type::Faint, items.len().to_string());
                });
                self.list_ui(lane, at + 1, &name, &items);
            }
            ui.painter().hline(rest.x_range(), rest.top() + space::XS, Palette::of(ui).divider());
            rest.with_min_y(rest.top() + space::M)
        } else {
            let (list, rest) = split(room, 0.44);
            self.list_ui(&mut region(ui, list, Layout::top_down(Align::Min)), 0, &t!("roadmap-list"), &shown);
            rest
        };
        self.reader.finding_ui(&mut region(ui, rest, Layout::top_down(Align::Min)), shared, project, chosen);
    }

    fn list_ui(&mut self, ui: &mut Ui, which: usize, name: &str, items: &[&KeptFinding]) {
        let (cursor, place) = (&mut self.cursors[which], items.iter().position(|kept| Some(kept.id) == self.chosen));
        let before = place.unwrap_or(cursor.index).min(items.len().saturating_sub(1));
        cursor.index = before;
        let list = List { name, count: items.len(), row_height: ITEM_HEIGHT, is_selection: place.is_some() };
        let pressed = cursor.show(ui, &list, |ui, at| details::item_ui(ui, items[at], which == 0));
        if pressed.is_some() || cursor.index != before {
            self.chosen = items.get(cursor.index).map(|kept| kept.id);
            ui.request_repaint();
        }
    }

    fn reports_ui(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        project: ProjectId,
        Advice { reports, findings }: &Advice,
    ) {
        if reports.is_empty() {
            return self.empty_ui(ui, shared, project);
        }
        let ((left, right), cursor) = (split(ui.available_rect_before_wrap(), 0.3), &mut self.report_cursor);
        cursor.index = cursor.index.min(reports.len() - 1);
        let list =
            List { name: &t!("roadmap-list"), count: reports.len(), row_height: height::ROW, is_selection: true };
        cursor.show(&mut region(ui, left, Layout::top_down(Align::Min)), &list, |ui, at| {
            icon_row(ui, icons::DETECTIVE, &reports[at].specialist, &moment(reports[at].at))
        });
        self.reader.report_ui(
            &mut region(ui, right, Layout::top_down(Align::Min)),
            shared,
            project,
            &reports[cursor.index],
            findings,
        );
    }

    fn empty_ui(&self, ui: &mut Ui, shared: &mut Shared, project: ProjectId) {
        let (icon, title, detail, specialist) = match self.view {
            View::Roadmap => (icons::MAP_TRIFOLD, t!("roadmap-empty"), t!("roadmap-empty-detail"), "roadmap"),
            _ => (icons::DETECTIVE, t!("roadmap-no-findings"), t!("roadmap-no-findings-detail"), commission::USUAL),
        };
        notice_page(ui, icon, &title, &detail, |ui| {
            if Button::primary(&t!("roadmap-ask")).clicked(ui) {
                let form = CommissionForm::new(shared, project, specialist);
                shared.open_dialog(form);
            }
        });
    }
}

fn running_ui(ui: &mut Ui, shared: &mut Shared, name: &str, chat: ConversationId) {
    let row = &mut sides(ui, height::ROW, |ui| {
        if Button::plain(&t!("stop")).icon(icons::STOP_CIRCLE).clicked(ui) {
            shared.link.tell(SpecialistCommand::Stop { chat });
        }
        details::chat_ui(ui, shared, chat);
    });
    let (words, color) = (t!("roadmap-at-work", name = format::head(name, 40)), Palette::of(row).text_muted);
    icon_text(row, Mark::Ticker, Type::Muted, color, words);
}

impl Studio {
    pub(crate) fn consult_on(&mut self, project: ProjectId, action: Action) {
        let shared = &mut self.shared;
        self.dialog = Some(match action {
            Action::ImportIssues => Box::new(crate::trackers::ImportForm::new(shared, project)),
            Action::ReviewPull => Box::new(crate::trackers::ReviewForm::new(shared, project)),
            Action::RunSpecialist => Box::new(CommissionForm::new(shared, project, commission::USUAL)),
            Action::WatchChecks => return self.watch_checks(project),
            _ => return self.open_beside_board(Tab::Roadmap(project)),
        });
    }

    /// Opens the project's watcher in the designer, where its schedule is. It is made if there is none.
    fn watch_checks(&mut self, project: ProjectId) {
        let Some(project) = self.shared.mirror.tasks.project(project).cloned() else { return };
        let id = plenum_workflow::watcher_id(&project);
        self.shared.link.ask(
            WorkflowCommand::Open { id, revision: None },
            move |studio, saved: Result<SavedWorkflow, _>| {
                let new = match saved {
                    Ok(saved) => return studio.show_workflow(saved),
                    Err(_) if project.defaults.checks.is_empty() => Err(TrackerProblem::NothingToWatch.into()),
                    Err(_) => plenum_workflow::watcher(&project, None).map_err(Problem::from),
                };
                match new.map(Box::new) {
                    Ok(workflow) => studio.shared.link.load(
                        WorkflowCommand::Save { id, based_on: None, workflow },
                        move |studio, _: WorkflowSummary| {
                            studio.shared.toasts.success(t!("roadmap-watching"));
                            studio.open(Tab::Workflow(id));
                        },
                    ),
                    Err(problem) => studio.shared.report(&problem),
                }
            },
        );
    }
}
