//! Choosing a specialist, and setting it to work.

use egui::{Context, Ui};
use plenum_protocol::{
    Advice, ConversationId, Problem, ProjectId, SkillCommand, SkillKey, SkillLibrary, SpecialistCommand, TrackerProblem,
};
use plenum_skills::specialists::{self, Specialist};
use plenum_widgets::controls::{Button, Field, Type, dropdown, text};

use super::View;
use crate::{
    Studio,
    controls::labelled_switch,
    dialogs::{Dialog, FirstFocus, Flow, ask, error_ui, labelled},
    format, i18n,
    link::Pending,
    panels::Tab,
    shared::Shared,
    trackers::{AgentField, WIDTH},
};

pub const USUAL: &str = "code-review";

pub struct CommissionForm {
    project: ProjectId,
    /// Each name with its description: the built-in ones, and then the library's skills.
    offered: Vec<(String, String)>,
    library: Pending<SkillLibrary>,
    chosen: usize,
    agent: AgentField,
    request: String,
    grants_all: bool,
    focus: FirstFocus,
    error: Option<String>,
}

impl CommissionForm {
    pub fn new(shared: &mut Shared, project: ProjectId, specialist: &str) -> Self {
        let built_in = specialists::built_in().filter_map(|skill| Specialist::of(&skill).ok());
        let mut offered = Vec::from_iter(built_in.map(|one| (one.name, one.description)));
        offered.sort();
        let chosen = offered.iter().position(|(name, _)| name == specialist).unwrap_or_default();
        let (library, agent) =
            (shared.link.fetch(SkillCommand::List { ask_agents: false }), AgentField::new(shared, project));
        let (request, grants_all, focus, error) = Default::default();
        Self { project, offered, library, chosen, agent, request, grants_all, focus, error }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &Shared) {
        error_ui(ui, self.error.as_ref());
        let (label, names) =
            (t!("skills-specialist"), Vec::from_iter(self.offered.iter().map(|(name, _)| name.clone()).enumerate()));
        labelled(ui, &label, |ui| dropdown(ui, &label, &mut self.chosen, &names));
        let (name, description) = &self.offered[self.chosen];
        text(ui, Type::Muted, format::specialist(name, description));
        self.agent.show(ui, shared);
        let (label, hint) = (t!("roadmap-request"), t!("roadmap-request-hint"));
        let request =
            labelled(ui, &label, |ui| Field::new(&mut self.request, &label).hint(&hint).show_lines(ui, 3, 160.0));
        if self.focus.is_due(ui) {
            request.response.request_focus();
        }
        labelled_switch(ui, t!("roadmap-grants"), &mut self.grants_all);
        text(ui, Type::Caption, t!("roadmap-read-only"));
    }
}

impl Dialog for CommissionForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        for skill in self.library.take().into_iter().flatten().flat_map(|library| library.skills) {
            let is_usable = skill.unreadable.is_none() && matches!(skill.key, SkillKey::Folder(_));
            if is_usable && self.offered.iter().all(|(name, _)| *name != skill.name) {
                self.offered.push((skill.name, skill.description));
            }
        }
        let (pressed, flow) = ask(ctx, &t!("roadmap-run-title"), WIDTH, Button::primary(&t!("roadmap-run")), |ui| {
            self.body_ui(ui, shared);
            false
        });
        let Some(agent) = self.agent.chosen.clone().filter(|_| pressed) else {
            self.error = pressed.then(|| t!("tracker-choose-agent")).or(self.error.take());
            return flow;
        };
        let (project, name, chat) = (self.project, self.offered[self.chosen].0.clone(), ConversationId::generate());
        let (specialist, request, grants_all) = (name.clone(), self.request.clone(), self.grants_all);
        shared.later(move |studio, _| {
            let panel = studio.panels.roadmaps.of(project);
            panel.running.push((name.clone(), chat));
            panel.failure = None;
            studio.open_beside_board(Tab::Roadmap(project));
            let command = SpecialistCommand::Run { project, specialist, agent, request, grants_all, chat };
            studio.shared.link.ask(command, move |studio, advice| end(studio, project, &name, chat, advice));
        });
        Flow::Close
    }
}

/// Turns to what it has found, or else to its report.
fn end(studio: &mut Studio, project: ProjectId, name: &str, chat: ConversationId, advice: Result<Advice, Problem>) {
    let panel = studio.panels.roadmaps.of(project);
    panel.running.retain(|(_, own)| *own != chat);
    match advice {
        Ok(advice) => {
            let first = advice.findings.iter().find(|kept| kept.specialist == name);
            (panel.chosen, panel.report_cursor.index) = (first.map(|kept| kept.id), 0);
            panel.view = first.map_or(View::Reports, |kept| {
                if kept.finding.horizon.is_some() { View::Roadmap } else { View::Findings }
            });
            panel.advice = Some(advice);
            studio.shared.toasts.success(t!("roadmap-finished", name = name));
        }
        Err(Problem::Tracker(TrackerProblem::ConsultationStopped)) => {}
        Err(problem) => panel.failure = Some(format!("{name}: {}", i18n::cause(&problem))),
    }
}
