//! The limits of an evaluation as fields, and the form that resumes one with others.

use egui::{Context, Ui};
use plenum_protocol::{DEFAULT_CALLS_AT_ONCE, Evaluation, EvaluationCommand, EvaluationLimits, RunId};
use plenum_widgets::controls::Button;

use crate::{
    dialogs::{Dialog, Flow, arrived, ask, error_ui, labelled_field, read_count},
    format,
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 420.0;

#[derive(Default)]
pub struct LimitFields {
    calls_at_once: String,
    budget: String,
}

impl LimitFields {
    /// Returns whether Enter was pressed.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        ui.columns_const(|[left, right]| {
            let usual = DEFAULT_CALLS_AT_ONCE.to_string();
            labelled_field(left, &mut self.budget, &t!("evaluation-budget"), &t!("evaluation-no-budget")).submitted
                | labelled_field(right, &mut self.calls_at_once, &t!("evaluation-at-once"), &usual).submitted
        })
    }

    pub fn read(&self) -> Result<EvaluationLimits, String> {
        let calls_at_once = read_count(&self.calls_at_once, t!("evaluation-at-once"))?.unwrap_or(DEFAULT_CALLS_AT_ONCE);
        let typed = Some(self.budget.trim().trim_matches('$')).filter(|typed| !typed.is_empty());
        let budget = typed.map(|typed| format::parse_decimal(typed).ok_or_else(|| t!("evaluation-bad-budget")));
        Ok(EvaluationLimits { calls_at_once, budget_dollars: budget.transpose()? })
    }
}

/// At once, unless it has a budget, which may need raising.
pub fn resume(shared: &mut Shared, evaluation: &Evaluation, retry_failed: bool) {
    let (id, limits) = (evaluation.run.id, evaluation.setup.limits);
    let Some(budget) = limits.budget_dollars.map(format::editable) else {
        return shared.link.tell(EvaluationCommand::Resume { id, limits, retry_failed });
    };
    let fields = LimitFields { calls_at_once: limits.calls_at_once.to_string(), budget };
    shared.open_dialog(ResumeForm { id, retry_failed, fields, resuming: Pending::default(), error: None });
}

struct ResumeForm {
    id: RunId,
    retry_failed: bool,
    fields: LimitFields,
    resuming: Pending<Evaluation>,
    error: Option<String>,
}

impl Dialog for ResumeForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.resuming, &mut self.error).is_some() {
            return Flow::Close;
        }
        let (title, verb) = (t!("evaluation-resume-title"), t!("evaluation-go-on"));
        let (resumes, flow) = ask(ctx, &title, WIDTH, Button::primary(&verb), |ui| {
            let entered = self.fields.show(ui);
            error_ui(ui, self.error.as_ref());
            entered
        });
        let (id, retry_failed) = (self.id, self.retry_failed);
        match (resumes && !self.resuming.is_waiting()).then(|| self.fields.read()) {
            Some(Ok(limits)) => {
                self.resuming = shared.link.fetch(EvaluationCommand::Resume { id, limits, retry_failed })
            }
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        flow
    }
}
