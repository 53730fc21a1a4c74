//! The inspector's side for runs: what a node was given and what it gave, and the ways to run it again.

use egui::{Align, Frame, Id, Layout, Panel, Ui, Vec2};
use plenum_protocol::{
    AgentName, ConversationId, WorkflowPart, WorkflowRun,
    workflow::{Action, Node, NodeState, StepReport},
};
use plenum_widgets::{
    controls::{Button, Mark, Type, banner, icon_text, line, region, sides, text},
    icons,
    theme::{Palette, space},
};
use serde_json::{Map, Value, json};

use super::{
    WorkflowPanel,
    inspector::heading_with_ui,
    running::{badge, duration, input_of, span, standing, totals},
    value_view::value_ui,
    words,
};
use crate::{controls::scrolling_page, dialogs::error_ui, format, i18n, panels::Tab, shared::Shared};

const FACT_NAME_WIDTH: f32 = 84.0;

impl WorkflowPanel {
    /// The selected node's step that was chosen in the timeline, or else its latest.
    pub(super) fn shown_step(&self) -> Option<&StepReport> {
        let (run, node) = self.document.run().zip(self.document.selected())?;
        let latest = run.view.nodes.get(&node.id)?;
        let is_chosen = |step: &&StepReport| self.runs.chosen_step == Some((run.summary.run, step.step));
        let chosen = run.view.timeline.iter().find(is_chosen);
        // Only the latest keeps large values.
        Some(chosen.filter(|step| step.node == latest.node && step.step != latest.step).unwrap_or(latest))
    }

    /// Of the selected node, or else of the whole run.
    pub(super) fn outcome_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let Some(run) = self.document.run() else { return };
        let (selected, step, mut chosen) = (self.document.selected(), self.shown_step(), None);
        ui.spacing_mut().item_spacing.y = 0.0;
        heading_ui(ui, run, selected, step);
        let room = ui.available_rect_before_wrap().shrink2(egui::vec2(space::L, space::S));
        let id = Id::new((run.summary.run, selected.map(|node| &node.id)));
        scrolling_page(&mut region(ui, room, Layout::top_down(Align::Min)), &t!("flow-outcome"), id, false, |ui| {
            ui.spacing_mut().item_spacing.y = space::S;
            match selected {
                Some(node) => node_ui(ui, shared, node, step),
                None => chosen = whole_ui(ui, run),
            }
        });
        if let Some(node) = chosen {
            self.canvas.reveal(&mut self.document, &node);
        }
    }

    /// At the foot of the inspector in both modes, so that a node can be tried right after it is edited.
    pub(super) fn node_actions_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let selected = self.document.selected().and_then(|node| self.document.workflow().node(&node.id));
        let Some((id, is_pinned)) = selected.map(|node| (node.id.clone(), node.pinned.is_some())) else { return };
        let foot = Panel::bottom(Id::new((self.document.id, "node actions"))).resizable(false);
        foot.frame(Frame::NONE.fill(Palette::of(ui).panel).inner_margin(space::S)).show(ui, |ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(space::XS);
            let (report, warning) = (self.document.report(&id), Palette::of(ui).warning);
            if report.is_some() && self.document.stale().contains(&id) {
                let mark = Mark::Icon(icons::CLOCK_COUNTER_CLOCKWISE, warning);
                ui.horizontal(|ui| icon_text(ui, mark, Type::Caption, warning, t!("flow-stale")));
            }
            let output = report.filter(|step| step.state == NodeState::Done).and_then(|step| step.output.clone());
            let (earlier, is_free) = (self.document.run().map(|run| run.summary.run), !self.runs.is_starting);
            ui.horizontal_wrapped(|ui| {
                if Button::outlined(&t!("flow-run-node")).icon(icons::PLAY).enabled(is_free).clicked(ui) {
                    self.start(shared, WorkflowPart::Only { node: id.clone(), earlier });
                }
                let (label, name) = (t!("flow-rerun"), t!("flow-rerun-from-here"));
                if let Some(earlier) = earlier
                    && Button::plain(&label).named(&name).icon(icons::ARROW_CLOCKWISE).enabled(is_free).clicked(ui)
                {
                    self.start(shared, WorkflowPart::From { node: id.clone(), earlier });
                }
                let label = if is_pinned { t!("flow-unpin") } else { t!("flow-pin") };
                if (is_pinned || output.as_deref().is_some_and(|output| !output.is_null()))
                    && Button::icon_only(icons::PUSH_PIN, &label).selected(is_pinned).clicked(ui)
                {
                    let (mode, pinned) = (self.document.mode(), output.as_deref().filter(|_| !is_pinned).cloned());
                    self.document.edit_node(&id, None, |node| node.pinned = pinned);
                    self.document.set_mode(mode);
                }
            });
        });
    }
}

/// Returns the node that the person asks to see.
fn whole_ui(ui: &mut Ui, run: &WorkflowRun) -> Option<String> {
    let mut chosen = None;
    if let Some(failure) = &run.view.failure {
        let name = run.workflow.node(&failure.node).map_or_else(|| failure.node.clone(), words::title);
        error_ui(ui, Some(t!("flow-failed-at", name = name, cause = i18n::cause(&failure.problem))));
        chosen = Button::outlined(&t!("flow-show-node")).clicked(ui).then(|| failure.node.clone());
    }
    let is_given = |input: &&Value| input.as_object().is_none_or(|fields| !fields.is_empty());
    values_ui(ui, input_of(run).filter(is_given), run.view.output.as_deref());
    text(ui, Type::Faint, t!("flow-select-hint"));
    chosen
}

fn node_ui(ui: &mut Ui, shared: &mut Shared, node: &Node, step: Option<&StepReport>) {
    let palette = Palette::of(ui);
    match &node.action {
        Action::Agent(task) => {
            let asked = step.and_then(|step| step.input.as_ref()?["agent"].as_str());
            agents_ui(ui, shared, t!("flow-agent"), &[asked.unwrap_or(&task.agent).into()]);
        }
        Action::Compare(compare) => {
            agents_ui(ui, shared, t!("flow-line-up"), &compare.agents);
            agents_ui(ui, shared, t!("flow-judges"), &compare.method.judges);
            agents_ui(ui, shared, t!("flow-merger"), compare.method.merger.as_slice());
        }
        _ => {}
    }
    let Some(step) = step else {
        text(ui, Type::Faint, t!("flow-not-reached"));
        return;
    };
    if step.state == NodeState::Skipped {
        text(ui, Type::Faint, t!("flow-skipped"));
    } else if step.attempt == 0 {
        banner(ui, icons::PUSH_PIN, palette.accent, t!("flow-kept"));
    }
    error_ui(ui, step.problem.as_ref().map(i18n::cause));
    if let Some(id) = comparison_of(node, step)
        && Button::outlined(&t!("flow-open-comparison")).icon(icons::COLUMNS).clicked(ui)
    {
        shared.later(move |studio, _| studio.open(Tab::Compare(id)));
    }
    let is_task = matches!(
        node.action,
        Action::Agent(_) | Action::Compare(_) | Action::Ask(_) | Action::Http(_) | Action::Command(_) | Action::Send(_)
    );
    let told = step.input.as_deref().filter(|_| is_task).map(gist);
    let (is_answer, output) = (matches!(node.action, Action::Agent(_) | Action::Compare(_)), step.output.as_deref());
    // An answer is read as text, and comes before the figures that go with it.
    let answer = output.and_then(|output| output.get("text")).filter(|text| is_answer && **text != "");
    values_ui(ui, told.as_ref().or(step.input.as_deref()), answer.or(output));
    answer.and(output).into_iter().for_each(|output| value_ui(ui, &t!("flow-all-fields"), output));
}

/// A task without what is unset, or is said above it. A lone text stands by itself.
fn gist(task: &Value) -> Value {
    let Some(fields) = task.as_object() else { return task.clone() };
    let is_unset = |value: &Value| value.is_null() || *value == "" || *value == json!([]) || *value == json!({});
    let fields = fields
        .iter()
        .filter(|(name, _)| !["agent", "agents", "method", "form"].contains(&name.as_str()) || task["url"].is_string());
    let fields =
        fields.map(|(name, value)| (name.clone(), if name == "settings" { gist(value) } else { value.clone() }));
    let told: Map<_, _> = fields.filter(|(_, value)| !is_unset(value)).collect();
    let lone = told.get("prompt").or(told.get("text")).filter(|_| told.len() == 1).cloned();
    lone.unwrap_or(told.into())
}

fn comparison_of(node: &Node, step: &StepReport) -> Option<ConversationId> {
    let output = step.output.as_ref().filter(|_| matches!(node.action, Action::Compare(_)))?;
    output["comparison"].as_str()?.parse().ok()
}

pub(super) fn values_ui(ui: &mut Ui, input: Option<&Value>, output: Option<&Value>) {
    for (title, value) in [(t!("work-input"), input), (t!("work-output"), output)] {
        value.into_iter().filter(|value| !value.is_null()).for_each(|value| value_ui(ui, &title, value));
    }
}

fn heading_ui(ui: &mut Ui, run: &WorkflowRun, node: Option<&Node>, step: Option<&StepReport>) {
    let palette = Palette::of(ui);
    let Some(node) = node else {
        let (mark, word) = standing(palette, run.view.state);
        return heading_with_ui(ui, icons::FLOW_ARROW, run.summary.name.clone(), totals(run), |ui| {
            badge(ui, mark, word)
        });
    };
    let ran = step.filter(|step| step.attempt > 0);
    let took = ran.map(|step| duration(step.ended_at.unwrap_or_else(|| span(run).1).duration_since(step.started_at)));
    let cost = step.and_then(|step| step.dollars).filter(|dollars| *dollars > 0.0).map(format::dollars);
    let attempt = step.filter(|step| step.attempt > 1).map(|step| t!("flow-try", number = step.attempt));
    let item = step.and_then(|step| step.item).map(|index| t!("flow-item", number = index + 1));
    let figures =
        Vec::from_iter([words::node_kind(node)].into_iter().chain(item).chain(took).chain(cost).chain(attempt));
    heading_with_ui(ui, words::node_icon(node), words::title(node), figures.join(" · "), |ui| {
        step.into_iter().for_each(|step| badge(ui, words::state_mark(palette, step.state), words::state(step.state)));
    });
}

fn agents_ui(ui: &mut Ui, shared: &mut Shared, name: String, agents: &[AgentName]) {
    let across = Layout::left_to_right(Align::Center);
    for (place, agent) in agents.iter().enumerate() {
        let row = &mut sides(ui, 20.0, |_| {});
        let (heading, rest) = row.max_rect().split_left_right_at_x(row.max_rect().left() + FACT_NAME_WIDTH);
        if place == 0 {
            line(&mut region(row, heading, across), Type::Faint, &name);
        }
        let (mark, color) = (Mark::Avatar(shared.avatar(agent)), Palette::of(row).text);
        icon_text(&mut region(row, rest, across), mark, Type::Body, color, format::agent_title(agent));
    }
}
