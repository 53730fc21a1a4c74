//! What comes between a click on Run and the run: its inputs, a look at an imported workflow, and downloads.

use egui::{Context, Ui};
use plenum_protocol::{
    AgentName, Field, WorkflowCommand, WorkflowId, WorkflowPart, WorkflowReview, WorkflowRun, WorkflowSummary,
    workflow::{Action, Severity, Stage},
};
use plenum_widgets::{
    controls::{Button, banner, dialog},
    icons,
    theme::Palette,
};
use serde_json::{Map, Value};

use super::{Mode, WorkflowPanel, running::input_of};
use crate::{
    Studio,
    controls::labelled_switch,
    dialogs::{Dialog, Flow},
    downloads, format, i18n,
    library::Review,
    panels::form::FieldsForm,
    shared::Shared,
};

const WIDTH: f32 = 480.0;

impl WorkflowPanel {
    /// Runs the definition as it is now. A mistake in it is shown on its node instead.
    pub fn start(&mut self, shared: &mut Shared, part: WorkflowPart) {
        if std::mem::replace(&mut self.runs.is_starting, true) {
            return;
        }
        let id = self.document.id;
        self.inspector.settle(&mut self.document);
        self.autosave.save(shared, &self.document);
        shared.link.ask(WorkflowCommand::Check(self.document.source()), move |studio, review| {
            let Some(panel) = studio.panels.workflows.get_mut(id) else { return };
            panel.runs.is_starting = false;
            match review {
                Ok(review) => panel.prepare(&mut studio.shared, part, review),
                Err(problem) => studio.shared.report(&problem),
            }
        });
    }

    fn prepare(&mut self, shared: &mut Shared, part: WorkflowPart, review: WorkflowReview) {
        let document = &mut self.document;
        if let Some(error) = review.diagnostics.iter().find(|found| found.severity == Severity::Error) {
            document.set_mode(Mode::Edit);
            error.node.iter().for_each(|node| self.canvas.reveal(document, node));
            return shared.toasts.error(t!("flow-cannot-run", cause = i18n::cause(&error.problem)));
        }
        let (id, called) = (document.id, &review.disclosure.workflows);
        let is_used = |saved: &WorkflowSummary| {
            saved.id == id || called.iter().any(|name| name.trim().to_lowercase() == saved.name.to_lowercase())
        };
        if shared.mirror.library.workflows.iter().any(|saved| !saved.is_trusted && is_used(saved)) {
            let review = Review::new(shared, id).before(move |studio| {
                studio
                    .panels
                    .workflows
                    .get_mut(id)
                    .into_iter()
                    .for_each(|panel| panel.start(&mut studio.shared, part.clone()));
            });
            return shared.open_dialog(review);
        }
        let workflow = document.workflow();
        let mut actions = workflow.nodes.iter().map(|node| &node.action);
        if part == WorkflowPart::Whole
            && actions.any(|action| matches!(action, Action::Step(step) if step.stage != Stage::Watch))
        {
            return shared.later(move |studio, _| studio.add_task_with(id));
        }
        let needs_input = matches!(part, WorkflowPart::Whole | WorkflowPart::Only { earlier: None, .. });
        let mut fields = if needs_input { plenum_workflow::input_fields(workflow) } else { Vec::new() };
        let last = document.run().and_then(input_of);
        for field in &mut fields {
            field.default = last.and_then(|last| last.get(&field.name)).cloned().or(field.default.take());
        }
        let declared = plenum_workflow::declared_inputs(workflow);
        let pins = workflow.nodes.iter().filter(|node| node.pinned.is_some()).count();
        let agents = downloads::named_by(&review);
        let form = StartForm {
            id,
            inputs: FieldsForm::new(&fields),
            untyped: fields.iter().filter(|_| declared.is_empty()).cloned().collect(),
            pins: if part == WorkflowPart::Whole { pins } else { 0 },
            use_pins: true,
            download: download_notice(shared, &agents),
            agents,
            part,
            has_fields: !fields.is_empty(),
            is_fresh: true,
        };
        if fields.is_empty() && form.pins == 0 && form.download.is_none() {
            form.launch(shared, Map::new());
        } else {
            shared.open_dialog(form);
        }
    }
}

/// Names the built-in models that a run would fetch first, each with its size where that is known.
fn download_notice(shared: &Shared, agents: &[AgentName]) -> Option<String> {
    let describe = |agent: &AgentName| {
        let model = shared.mirror.downloads.models.iter().find(|model| model.agent() == *agent);
        match model.and_then(|model| model.download_bytes) {
            Some(bytes) => format!("{} ({})", format::agent_title(agent), format::bytes(bytes)),
            None => format::agent_title(agent).to_owned(),
        }
    };
    let missing = Vec::from_iter(agents.iter().filter(|agent| downloads::is_missing(shared, agent)).map(describe));
    (!missing.is_empty()).then(|| t!("flow-downloads-first", names = missing.join(", ")))
}

struct StartForm {
    id: WorkflowId,
    part: WorkflowPart,
    inputs: FieldsForm,
    /// What templates read though the start node declares nothing.
    untyped: Vec<Field>,
    pins: usize,
    use_pins: bool,
    /// Those among them that are built in are downloaded first.
    agents: Vec<AgentName>,
    download: Option<String>,
    has_fields: bool,
    is_fresh: bool,
}

impl StartForm {
    fn launch(&self, shared: &mut Shared, mut input: Map<String, Value>) {
        for field in &self.untyped {
            input.entry(&field.name).and_modify(|value| {
                *value = value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value.clone());
            });
        }
        let (id, part, use_pins) = (self.id, self.part.clone(), self.use_pins);
        let agents = self.agents.clone();
        shared.later(move |studio, _| {
            let Some(panel) = studio.panels.workflows.get_mut(id) else { return };
            panel.runs.is_starting = true;
            let run = WorkflowCommand::Run { source: panel.document.source(), input: input.into(), part, use_pins };
            let then = move |studio: &mut Studio, _: Vec<AgentName>, is_ready: bool| {
                if !is_ready {
                    return started(studio, id, None);
                }
                studio.shared.link.ask(run, move |studio, result: Result<WorkflowRun, _>| {
                    let run = result.inspect_err(|problem| studio.shared.report(problem)).ok();
                    started(studio, id, run);
                });
            };
            downloads::pull_missing(studio, agents, Box::new(then));
        });
    }
}

fn started(studio: &mut Studio, id: WorkflowId, run: Option<WorkflowRun>) {
    let Some(panel) = studio.panels.workflows.get_mut(id) else { return };
    panel.runs.is_starting = false;
    if run.is_some() {
        panel.document.show_run(run, Mode::Run);
    }
}

impl Dialog for StartForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let (mut submitted, mut cancelled) = (false, false);
        let (has_fields, is_fresh, mut is_focused) = (self.has_fields, self.is_fresh, false);
        let body = |ui: &mut Ui, submitted: &mut bool| {
            if !ui.is_sizing_pass() && has_fields && std::mem::take(&mut self.is_fresh) {
                self.inputs.focus_first(ui);
            }
            *submitted |= self.inputs.show(ui);
            if self.pins > 0 {
                labelled_switch(ui, t!("flow-use-pins", count = self.pins), &mut self.use_pins);
            }
            if let Some(notice) = &self.download {
                banner(ui, icons::DOWNLOAD_SIMPLE, Palette::of(ui).warning, notice.clone());
            }
        };
        let dismissed = dialog(ctx, &t!("flow-run-workflow"), WIDTH, &mut submitted, body, |ui, submitted| {
            let start = Button::primary(&t!("flow-start")).named(&t!("flow-start-run")).icon(icons::PLAY).show(ui);
            if is_fresh && !has_fields && !ui.is_sizing_pass() {
                start.request_focus();
                is_focused = true;
            }
            *submitted |= start.clicked();
            cancelled = Button::outlined(&t!("cancel")).clicked(ui);
        });
        self.is_fresh &= !is_focused;
        if submitted {
            ctx.request_repaint();
            if let Some(input) = self.inputs.values() {
                self.launch(shared, input);
                return Flow::Close;
            }
        }
        Flow::close_if(cancelled || dismissed)
    }
}
