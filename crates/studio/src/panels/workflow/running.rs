//! A workflow's runs, and the bar that picks, starts and steers them.

use egui::{Frame, Margin, Popup, Ui};
use jiff::{SignedDuration, Timestamp};
use plenum_protocol::{
    Page, RunId, WorkflowCommand, WorkflowEvent, WorkflowId, WorkflowPart, WorkflowRun, WorkflowRunSummary,
    workflow::{NodeState, RunState, StepId},
};
use plenum_widgets::{
    controls::{self, Button, Mark, Row, Type, icon_text, line, menu, menu_item, segmented, sides},
    icons,
    theme::{Palette, height, radius, space, tint},
};
use serde_json::Value;

use super::{Document, Mode, WorkflowPanel, words};
use crate::{
    format::{self, moment},
    panels::inbox::RunQuestions,
    shared::Shared,
};

/// In a narrower bar, buttons lose their words.
const WORDY_WIDTH: f32 = 640.0;

#[derive(Default)]
pub struct Runs {
    /// The newest first.
    listed: Vec<WorkflowRunSummary>,
    older: Option<String>,
    /// From a click on Run until the engine's reply, which may be after a download.
    pub(super) is_starting: bool,
    /// It goes on running until its steps in flight have finished.
    pausing: Option<RunId>,
    /// In the timeline, where a node may have many.
    pub(super) chosen_step: Option<(RunId, StepId)>,
    pub(super) shows_log: bool,
}

impl Runs {
    /// The latest run comes onto the canvas.
    pub fn new(shared: &mut Shared, id: WorkflowId) -> Self {
        load(shared, id, None);
        Self::default()
    }

    pub fn follow(&mut self, shared: &mut Shared, document: &Document, event: &WorkflowEvent) {
        match event {
            WorkflowEvent::RunStarted(started) if started.workflow == Some(document.id) => {
                self.take([started.clone()]);
                if document.run().is_none() && !self.is_starting {
                    open_run(shared, document.id, started.run, None);
                }
            }
            WorkflowEvent::RunChanged { run, view } => {
                self.pausing.take_if(|pausing| pausing == run && view.state != RunState::Running);
                self.listed.iter_mut().filter(|listed| listed.run == *run).for_each(|run| run.state = view.state);
            }
            _ => {}
        }
    }

    /// After events were missed.
    pub fn catch_up(&mut self, shared: &mut Shared, document: &Document) {
        (self.listed, self.pausing) = Default::default();
        load(shared, document.id, None);
        let (id, Some(shown)) = (document.id, document.run()) else { return };
        shared.link.load(WorkflowCommand::OpenRun { run: shown.summary.run }, move |studio, now: WorkflowRun| {
            if let Some(panel) = studio.panels.workflows.get_mut(id) {
                panel.document.follow_run(now.summary.run, &now.view);
            }
        });
    }

    fn take(&mut self, runs: impl IntoIterator<Item = WorkflowRunSummary>) {
        self.listed.extend(runs);
        self.listed.sort_by_key(|listed| std::cmp::Reverse(listed.run));
        self.listed.dedup_by_key(|listed| listed.run);
    }

    fn picker_ui(&self, ui: &mut Ui, shared: &mut Shared, id: WorkflowId, shown: &WorkflowRunSummary, is_wordy: bool) {
        let (current, name) = (run_title(shown), t!("flow-pick-run"));
        let wordy = Button::plain(&current).named(&name).trailing_icon(icons::CARET_DOWN);
        let button = if is_wordy { wordy } else { Button::icon_only(icons::CLOCK, &name) }.show(ui);
        ui.ctx().accesskit_node_builder(button.id, |node| node.set_value(current.as_str()));
        menu(Popup::menu(&button), |ui| {
            for listed in &self.listed {
                let (title, (mark, state)) = (run_title(listed), standing(Palette::of(ui), listed.state));
                let detail = if listed.triggered_for.is_some() { t!("flow-triggered", state = state) } else { state };
                let detail = format!("{detail} · {}", moment(listed.started_at));
                let row = Row::new(&title).leading(mark).detail(&detail).selected(listed.run == shown.run);
                if menu_item(ui, row.id(ui.id().with(listed.run))) {
                    open_run(shared, id, listed.run, Some(Mode::Run));
                }
            }
            if self.older.is_some() && Row::new(&t!("flow-older-runs")).icon(ui, icons::CLOCK).show(ui).clicked() {
                load(shared, id, self.older.clone());
            }
        });
    }
}

fn load(shared: &mut Shared, id: WorkflowId, after: Option<String>) {
    shared.link.load(WorkflowCommand::Runs { id: Some(id), after }, move |studio, page: Page<WorkflowRunSummary>| {
        let Some(panel) = studio.panels.workflows.get_mut(id) else { return };
        if let Some(latest) = page.items.first().filter(|_| panel.document.run().is_none()) {
            open_run(&mut studio.shared, id, latest.run, None);
        }
        panel.runs.take(page.items);
        panel.runs.older = page.next;
    });
}

/// With no `mode` nobody asked for it, so it displaces no other, and takes the canvas only while it is under way.
pub fn open_run(shared: &mut Shared, id: WorkflowId, run: RunId, mode: Option<Mode>) {
    shared.link.load(WorkflowCommand::OpenRun { run }, move |studio, opened: WorkflowRun| {
        let Some(WorkflowPanel { document, .. }) = studio.panels.workflows.get_mut(id) else { return };
        if mode.is_some() || document.run().is_none() {
            let is_news = is_under_way(opened.view.state) && document.edits() == 0;
            document.show_run(Some(opened), mode.unwrap_or(if is_news { Mode::Run } else { Mode::Edit }));
        }
    });
}

impl WorkflowPanel {
    pub(super) fn run_bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let is_wordy = ui.available_width() >= WORDY_WIDTH;
        ui.spacing_mut().item_spacing.x = space::S;
        let ui = &mut sides(ui, height::ROW + space::XS, |ui| self.controls_ui(ui, shared, is_wordy));
        let Some(run) = self.document.run() else {
            line(ui, Type::Faint, t!("flow-never-run"));
            return;
        };
        let mut mode = self.document.mode();
        let is_switched = segmented(ui, &mut mode, &[(Mode::Edit, t!("flow-edit")), (Mode::Run, t!("flow-watch"))]);
        self.runs.picker_ui(ui, shared, self.document.id, &run.summary, is_wordy);
        let (mark, state) = standing(Palette::of(ui), run.view.state);
        badge(ui, mark, state);
        let stale = self.document.stale().iter().filter(|id| run.view.nodes.contains_key(*id)).count();
        if stale > 0 {
            let mark = Mark::Icon(icons::CLOCK_COUNTER_CLOCKWISE, Palette::of(ui).warning);
            badge(ui, mark, t!("flow-stale-count", count = stale));
        }
        // Cut short, it would tell something else.
        let totals = totals(run);
        if width_of(ui, Type::Muted, &totals) <= ui.available_width() {
            line(ui, Type::Muted, totals);
        }
        if is_switched {
            self.document.set_mode(mode);
        }
    }

    /// From the right.
    fn controls_ui(&mut self, ui: &mut Ui, shared: &mut Shared, is_wordy: bool) {
        let shown = self.document.run().map(|run| (run.summary.run, run.view.state));
        let asks = shown.filter(|(run, _)| shared.mirror.inbox.items.values().any(|item| item.run == Some(*run)));
        let press = |ui: &mut Ui, icon, label: &str| {
            if is_wordy { Button::plain(label).icon(icon) } else { Button::icon_only(icon, label) }.clicked(ui)
        };
        let (label, name) = (t!("flow-run"), t!("flow-run-workflow"));
        if let Some((run, _)) = asks
            && Button::primary(&t!("flow-answer")).icon(icons::USER).clicked(ui)
        {
            RunQuestions::open(shared, run);
        }
        let is_watched = shown.is_some_and(|(_, state)| is_under_way(state)) && self.document.mode() == Mode::Run;
        let start = if asks.is_some() { Button::outlined(&label) } else { Button::primary(&label) };
        if !is_watched && start.named(&name).icon(icons::PLAY).enabled(!self.runs.is_starting).clicked(ui) {
            self.start(shared, WorkflowPart::Whole);
        }
        let Some((run, state)) = shown else { return };
        if (is_under_way(state) || state == RunState::Paused) && press(ui, icons::STOP_CIRCLE, &t!("stop")) {
            shared.link.tell(WorkflowCommand::Stop { run });
        }
        if state == RunState::Running && self.runs.pausing == Some(run) {
            line(ui, Type::Faint, t!("flow-pausing"));
        } else if state == RunState::Running && press(ui, icons::PAUSE, &t!("flow-pause")) {
            self.runs.pausing = Some(run);
            shared.link.tell(WorkflowCommand::Pause { run });
        }
        if !is_under_way(state) && state != RunState::Done && press(ui, icons::PLAY_PAUSE, &t!("resume")) {
            let id = self.document.id;
            shared.link.load(WorkflowCommand::Resume { run }, move |studio, resumed: WorkflowRun| {
                if let Some(panel) = studio.panels.workflows.get_mut(id) {
                    panel.document.show_run(Some(resumed), Mode::Run);
                }
            });
        }
    }
}

pub fn is_under_way(state: RunState) -> bool {
    matches!(state, RunState::Running | RunState::Waiting)
}

pub fn run_title(run: &WorkflowRunSummary) -> String {
    t!("flow-run-number", number = run.number.to_string())
}

/// The sign and the word for a run's state.
pub fn standing(palette: &Palette, state: RunState) -> (Mark, String) {
    let (like, word) = match state {
        RunState::Running => (NodeState::Running, None),
        RunState::Waiting => (NodeState::Waiting, Some(t!("flow-waits-for-you"))),
        RunState::Paused => (NodeState::Waiting, Some(t!("flow-paused"))),
        RunState::Stopped => (NodeState::Stopped, None),
        RunState::Interrupted => (NodeState::Stopped, Some(t!("status-interrupted"))),
        RunState::Failed => (NodeState::Failed, None),
        RunState::Done => (NodeState::Done, None),
    };
    (words::state_mark(palette, like), word.unwrap_or_else(|| words::state(like)))
}

fn width_of(ui: &Ui, role: Type, words: &str) -> f32 {
    ui.painter().layout_no_wrap(words.to_owned(), role.font(), egui::Color32::PLACEHOLDER).size().x
}

pub fn badge(ui: &mut Ui, mark: Mark, word: String) {
    let color = if let Mark::Icon(_, color) = mark { color } else { Palette::of(ui).accent };
    let width = width_of(ui, Type::Caption, &word);
    let frame = Frame::new().fill(tint(color)).corner_radius(radius::CONTROL).inner_margin(Margin::symmetric(6, 0));
    let size = egui::vec2((width + mark.width() + space::L + space::XS).ceil(), 22.0);
    if ui.available_width() < size.x {
        controls::mark(ui, mark).on_hover_text(word);
        return;
    }
    let (_, rect) = ui.allocate_space(size);
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    frame.show(&mut controls::region(ui, rect, layout), |ui| icon_text(ui, mark, Type::Caption, color, word));
}

/// Up to its last step's end, or to now while it is under way.
pub fn span(run: &WorkflowRun) -> (Timestamp, Timestamp) {
    let last = run.view.timeline.iter().map(|step| step.ended_at.unwrap_or(step.started_at)).max();
    let end = if is_under_way(run.view.state) { Some(Timestamp::now()) } else { last };
    (run.summary.started_at, end.unwrap_or_default().max(run.summary.started_at))
}

/// In seconds up to a minute, and from there as a clock counts.
pub fn duration(length: SignedDuration) -> String {
    match length.as_secs() {
        seconds @ 0..60 if length.subsec_millis() == 0 => t!("seconds", value = seconds),
        ..60 => format::seconds(length.as_millis().try_into().unwrap_or_default()),
        seconds @ 60..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
    }
}

pub fn totals(run: &WorkflowRun) -> String {
    let count = |state| run.view.nodes.values().filter(|step| step.state == state).count();
    let all = run.workflow.nodes.len().saturating_sub(count(NodeState::Skipped));
    let (start, end) = span(run);
    let parts = [t!("flow-progress", done = count(NodeState::Done), all = all), duration(end.duration_since(start))];
    let cost = (run.view.dollars > 0.0).then(|| format::dollars(run.view.dollars));
    Vec::from_iter(parts.into_iter().chain(cost)).join(" · ")
}

pub fn input_of(run: &WorkflowRun) -> Option<&Value> {
    run.view.values.get("input").map(|input| &**input)
}
