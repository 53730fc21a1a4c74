//! The fields that say how a task is worked on, for a task and for a project's defaults.

use egui::{Align, Layout, Ui};
use plenum_protocol::{AgentName, Kind, TaskProblem, TaskRole, TaskSetup, TaskSize, WorkflowId};
use plenum_widgets::{
    controls::{Button, Field, Type, banner, dropdown, line, sides, text},
    icons,
    theme::{Palette, height, space},
};
use strum::VariantArray;

use super::words;
use crate::{
    controls::{cell, labelled_switch, pick_agent},
    dialogs::{effort_choices, labelled, labelled_field},
    format, i18n,
    shared::Shared,
};

const ROLE_WIDTH: f32 = 116.0;
const AGENT_CHARACTERS: usize = 26;

/// What is left empty shows what it inherits.
#[derive(Default)]
pub struct SetupFields {
    /// But for the budget and the checks, which are kept as typed.
    setup: TaskSetup,
    budget: String,
    checks: String,
    search: String,
    pub begins_at_budget: bool,
}

impl SetupFields {
    pub fn new(setup: TaskSetup) -> Self {
        let budget = setup.budget_dollars.map(format::editable).unwrap_or_default();
        Self { budget, checks: setup.checks.join("\n"), setup, ..Self::default() }
    }

    pub fn choose_pipeline(&mut self, pipeline: WorkflowId) {
        self.setup.workflow = Some(pipeline);
    }

    pub fn read(&self) -> Result<TaskSetup, String> {
        let typed = Some(self.budget.trim().trim_matches('$')).filter(|typed| !typed.is_empty());
        let budget = typed.map(|typed| format::parse_decimal(typed).ok_or(TaskProblem::BadTaskBudget));
        let mut setup = self.setup.clone();
        setup.seats.retain(|_, seat| *seat != Default::default());
        (setup.preview, setup.base) = (setup.preview.trim().to_owned(), setup.base.trim().to_owned());
        setup.budget_dollars = budget.transpose().map_err(|problem| i18n::cause(&problem))?;
        // A command of several lines, which the command line can give, is not cut up by a change elsewhere.
        if self.checks != setup.checks.join("\n") {
            setup.checks =
                self.checks.lines().map(str::trim).filter(|check| !check.is_empty()).map(Into::into).collect();
        }
        Ok(setup)
    }

    /// The coder, the size, the budget and the checks. Returns whether Enter was pressed.
    pub fn main_ui(&mut self, ui: &mut Ui, shared: &Shared, inherited: &TaskSetup) -> bool {
        ui.add_space(space::XS);
        self.seat_ui(ui, shared, TaskRole::Coder, inherited);
        let submitted = ui.columns_const(|[left, right]| {
            let sizes = TaskSize::VARIANTS.iter().map(|&known| (Some(known), size(Some(known))));
            let unset =
                inherited.size.map_or_else(|| size(None), |known| t!("board-inherited", value = size(Some(known))));
            let (label, sizes) = (t!("board-size"), Vec::from_iter([(None, unset)].into_iter().chain(sizes)));
            labelled(left, &label, |ui| dropdown(ui, &label, &mut self.setup.size, &sizes));
            let hint = inherited.budget_dollars.map_or_else(|| t!("evaluation-no-budget"), format::editable);
            let budget = labelled_field(right, &mut self.budget, &t!("evaluation-budget"), &hint);
            if !right.is_sizing_pass() && std::mem::take(&mut self.begins_at_budget) {
                budget.select_all();
            }
            budget.submitted
        });
        let label = t!("board-checks");
        let hint = if inherited.checks.is_empty() { t!("board-checks-hint") } else { inherited.checks.join("\n") };
        labelled(ui, &label, |ui| Field::new(&mut self.checks, &label).hint(&hint).code().show_lines(ui, 2, 96.0));
        submitted
    }

    /// All the rest. Returns whether Enter was pressed.
    pub fn more_ui(&mut self, ui: &mut Ui, shared: &Shared, inherited: &TaskSetup) -> bool {
        for &role in TaskRole::VARIANTS.iter().filter(|role| **role != TaskRole::Coder) {
            self.seat_ui(ui, shared, role, inherited);
        }
        let (setup, or) = (&mut self.setup, |own: &String, hint| if own.is_empty() { hint } else { own.clone() });
        let submitted = ui.columns_const(|[left, right]| {
            let (base, preview) =
                (or(&inherited.base, t!("board-base-hint")), or(&inherited.preview, "npm start".into()));
            labelled_field(left, &mut setup.base, &t!("board-base"), &base).submitted
                | labelled_field(right, &mut setup.preview, &t!("board-preview"), &preview).submitted
        });
        let library = &shared.mirror.library;
        let usual = inherited.workflow.and_then(|id| library.get(id));
        let usual =
            usual.map_or_else(|| t!("board-pipeline-built-in"), |saved| t!("board-inherited", value = &saved.name));
        let saved = library.workflows.iter().filter(|saved| saved.is_trusted);
        let workflows =
            Vec::from_iter([(None, usual)].into_iter().chain(saved.map(|saved| (Some(saved.id), saved.name.clone()))));
        let label = t!("board-pipeline");
        labelled(ui, &label, |ui| dropdown(ui, &label, &mut setup.workflow, &workflows));
        text(ui, Type::Caption, t!("board-pipeline-detail", template = t!("template-pipeline")));
        for (label, own, mut is_inherited) in [
            (t!("board-allows-network"), &mut setup.allows_network, inherited.allows_network),
            (t!("board-grants-all"), &mut setup.grants_all, inherited.grants_all),
        ] {
            ui.add_enabled_ui(!is_inherited, |ui| {
                labelled_switch(ui, label, if is_inherited { &mut is_inherited } else { own })
            });
        }
        text(ui, Type::Caption, t!("board-grants-all-detail"));
        submitted
    }

    fn seat_ui(&mut self, ui: &mut Ui, shared: &Shared, role: TaskRole, inherited: &TaskSetup) {
        let (name, usual) = (words::role(role), inherited.seats.get(&role).cloned().unwrap_or_default());
        let seat = self.setup.seats.entry(role).or_default();
        let row = &mut sides(ui, height::ROW, |_| {});
        cell(row, ROLE_WIDTH, Layout::left_to_right(Align::Center), |ui| drop(line(ui, Type::Muted, &name)));
        let title = |agent: &AgentName| format::head(format::agent_title(agent), AGENT_CHARACTERS).to_owned();
        let shown = match (&seat.agent, &usual.agent) {
            (Some(agent), _) => title(agent),
            (None, Some(agent)) => t!("board-inherited", value = title(agent)),
            (None, None) if role == TaskRole::Coder => t!("board-choose-agent"),
            (None, None) => t!("board-as-coder"),
        };
        let button = Button::outlined(&shown).choosing(&name).show(row);
        if let Some(agent) = pick_agent(&button, shared, &mut self.search, seat.agent.as_slice()) {
            // Choosing it again takes it off.
            seat.agent = (seat.agent.as_ref() != Some(&agent)).then_some(agent);
        }
        let efforts = effort_choices(t!("model-default"));
        let worded =
            |effort| efforts.iter().find(|(known, _)| *known == effort).map_or("", |(_, label)| label.as_str());
        let efforts = efforts.each_ref().map(|(effort, label)| match effort.or(usual.thinking) {
            Some(_) if effort.is_none() => (None, t!("board-inherited", value = worded(usual.thinking))),
            _ => (*effort, t!("board-thinking", effort = label.to_lowercase())),
        });
        let thinking = t!("control-of", control = t!("reasoning-effort"), name = &name);
        dropdown(row, &thinking, &mut seat.thinking, &efforts);
        let connection =
            seat.agent.as_ref().or(usual.agent.as_ref()).and_then(|agent| shared.mirror.connection(agent.connection()));
        if connection.is_some_and(|connection| connection.kind == Kind::Acp) {
            banner(ui, icons::SHIELD_WARNING, Palette::of(ui).warning, t!("board-program-rights"));
        }
    }
}

fn size(size: Option<TaskSize>) -> String {
    match size {
        None => t!("board-size-judged"),
        Some(TaskSize::Fast) => t!("board-size-fast"),
        Some(TaskSize::Small) => t!("board-size-small"),
        Some(TaskSize::Standard) => t!("board-size-standard"),
        Some(TaskSize::Complex) => t!("board-size-complex"),
    }
}
