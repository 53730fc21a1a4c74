//! The shown run's steps, each with a bar from its start to its end, or in the log with its time and outcome.

use egui::{Align, Align2, Color32, Layout, Rangef, Rect, ScrollArea, StrokeKind, Ui, pos2, vec2};
use jiff::{SignedDuration, Timestamp};
use plenum_protocol::{
    WorkflowRun,
    workflow::{NodeState, StepReport},
};
use plenum_widgets::{
    controls::{Row, Type, line, region, segmented},
    theme::{Palette, height, space},
};
use serde_json::Value;

use super::{
    WorkflowPanel,
    running::{duration, is_under_way, span},
    words,
};
use crate::{format, i18n};

const NAME_WIDTH: f32 = 220.0;
const TIME_WIDTH: f32 = 76.0;
const BAR_HEIGHT: f32 = 8.0;
const MAX_OUTCOME_CHARACTERS: usize = 300;
const TICK_GAP: f32 = 90.0;
const TICK_MILLISECONDS: [i64; 18] = [
    10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 600_000, 1_800_000,
    3_600_000, 21_600_000,
];

/// From times to places across the panel.
struct Axis {
    start: Timestamp,
    end: Timestamp,
    across: Rangef,
}

impl Axis {
    fn milliseconds(&self) -> f32 {
        (self.end.duration_since(self.start).as_millis() as f32).max(1.0)
    }

    fn x(&self, since_start: SignedDuration) -> f32 {
        egui::lerp(self.across, (since_start.as_millis() as f32 / self.milliseconds()).clamp(0.0, 1.0))
    }

    fn ticks(&self) -> impl Iterator<Item = SignedDuration> {
        let whole = self.milliseconds();
        let least = (whole * TICK_GAP / self.across.span().max(TICK_GAP)) as i64;
        let days = (least / 86_400_000 + 1) * 86_400_000;
        let step = TICK_MILLISECONDS.into_iter().find(|step| *step >= least).unwrap_or(days);
        (0..=whole as i64 / step).map(move |count| SignedDuration::from_millis(count * step))
    }
}

impl WorkflowPanel {
    pub(super) fn timeline_ui(&mut self, ui: &mut Ui) {
        let Some(run) = self.document.run() else { return };
        let (palette, room) = (Palette::of(ui), ui.max_rect().shrink2(vec2(space::S, 0.0)));
        let (heading, body) = room.split_top_bottom_at_y(room.top() + height::TAB);
        let (steps, (began, end)) = (&run.view.timeline, span(run));
        // Of a long run only the latest steps are kept.
        let start = steps.first().map_or(began, |first| first.started_at);
        let names_end = room.left() + NAME_WIDTH.min(room.width() * 0.4);
        let axis = Axis { start, end, across: Rangef::new(names_end, (room.right() - TIME_WIDTH).max(names_end)) };

        let headings = heading.shrink2(vec2(space::S, 0.0));
        let (views, is_log) = ([(false, t!("flow-timeline")), (true, t!("task-log"))], &mut self.runs.shows_log);
        segmented(&mut region(ui, heading, Layout::left_to_right(Align::Center)), is_log, &views);
        let is_log = *is_log;
        line(&mut region(ui, headings, Layout::right_to_left(Align::Center)), Type::Section, t!("flow-time"));
        let rule = |x: f32, label: String, color: Color32, line: Color32| {
            ui.painter().text(pos2(x, heading.center().y), Align2::CENTER_CENTER, label, Type::Caption.font(), color);
            ui.painter().vline(x, body.y_range(), (1.0, line));
        };
        let now = is_under_way(run.view.state).then_some(axis.across.max);
        if !is_log {
            for tick in axis.ticks().filter(|tick| now.is_none_or(|now| now - axis.x(*tick) > TICK_GAP / 2.0)) {
                rule(axis.x(tick), duration(tick), palette.text_faint, palette.border);
            }
            now.into_iter().for_each(|now| rule(now, t!("flow-now"), palette.text, palette.text_muted));
        }

        let shown = self.shown_step().map(|step| step.step);
        let (list, mut chosen) = (&mut region(ui, body, Layout::top_down(Align::Min)), None);
        list.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt(run.summary.run).auto_shrink(false).min_scrolled_height(0.0);
        area.stick_to_bottom(true).animated(false).show_rows(list, height::ROW, steps.len(), |ui, rows| {
            for step in &steps[rows] {
                if step_ui(ui, run, step, &axis, shown == Some(step.step), is_log) && step.workflow.is_none() {
                    chosen = Some((step.node.clone(), (run.summary.run, step.step)));
                }
            }
        });
        if let Some((node, step)) = chosen {
            self.runs.chosen_step = Some(step);
            self.canvas.reveal(&mut self.document, &node);
        }
    }
}

pub(super) fn step_title(run: &WorkflowRun, step: &StepReport) -> String {
    let name = match &step.workflow {
        Some(within) => format!("{within} › {}", step.node),
        None => run.workflow.node(&step.node).map_or_else(|| step.node.to_string(), words::title),
    };
    let item = step.item.map(|index| t!("flow-item", number = index + 1));
    let attempt = (step.attempt > 1).then(|| t!("flow-try", number = step.attempt));
    Vec::from_iter([name].into_iter().chain(item).chain(attempt)).join(" · ")
}

/// The start of why it failed or of what it gave, on one line.
fn outcome(step: &StepReport) -> String {
    let output = step.output.as_deref().map(|output| output.get("text").unwrap_or(output));
    let is_something =
        |output: &&Value| !output.is_null() && output.as_object().is_none_or(|fields| !fields.is_empty());
    let whole = match (&step.problem, output.filter(is_something)) {
        (Some(problem), _) => i18n::cause(problem),
        (None, Some(Value::String(text))) => format::head(text, MAX_OUTCOME_CHARACTERS).to_owned(),
        (None, Some(output)) => {
            // Writing stops once this is full, so a large output costs a frame no more than a small one.
            let mut start = [0; 4 * MAX_OUTCOME_CHARACTERS];
            _ = serde_json::to_writer(&mut start[..], output);
            String::from_utf8_lossy(&start).trim_end_matches('\0').to_owned()
        }
        (None, None) => words::state(step.state),
    };
    format::head(&whole, MAX_OUTCOME_CHARACTERS).replace(char::is_control, " ")
}

/// Returns whether it was chosen.
fn step_ui(ui: &mut Ui, run: &WorkflowRun, step: &StepReport, axis: &Axis, is_selected: bool, is_log: bool) -> bool {
    let (palette, title) = (Palette::of(ui), step_title(run, step));
    let end = step.ended_at.unwrap_or(axis.end);
    let took = duration(end.duration_since(step.started_at));
    // The row has no words of its own, as they must stay clear of the bars.
    let row = Row::new("").id(ui.id().with(step.step)).leading(words::state_mark(palette, step.state));
    let response = row.detail(&took).selected(is_selected).show(ui);
    let name = t!("flow-step", name = &title, state = words::state(step.state));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));

    let rect = response.rect;
    let left = rect.left() + space::XXL;
    let mut job = egui::text::LayoutJob::simple_singleline(title, Type::Body.font(), palette.text);
    job.wrap = egui::text::TextWrapping::truncate_at_width((axis.across.min - left - space::S).max(0.0));
    plenum_widgets::fonts::cover(ui.ctx(), &job.text);
    let words = ui.painter().layout_job(job);
    ui.painter().galley(pos2(left, rect.center().y - words.size().y / 2.0), words, palette.text);

    if is_log {
        let ui =
            &mut region(ui, Rect::from_x_y_ranges(axis.across, rect.y_range()), Layout::left_to_right(Align::Center));
        line(ui, Type::Code, format::local(step.started_at).strftime("%T").to_string());
        line(ui, Type::Body, outcome(step));
        return response.clicked();
    }
    let [from, to] = [step.started_at, end].map(|time| axis.x(time.duration_since(axis.start)));
    let bar = Rect::from_x_y_ranges(from..=to.max(from + 3.0), Rangef::point(rect.center().y).expand(BAR_HEIGHT / 2.0));
    let color = words::state_color(palette, step.state);
    match step.state {
        NodeState::Waiting => ui.painter().rect_stroke(bar, 2, (1.0, color), StrokeKind::Inside),
        NodeState::Done if !is_selected => ui.painter().rect_filled(bar, 2, color.gamma_multiply(0.6)),
        _ => ui.painter().rect_filled(bar, 2, color),
    };
    response.clicked()
}
