//! One column's system prompt and sampling settings.

use egui::{Context, Ui};
use plenum_protocol::{AgentSettings, Column, ColumnId, ReasoningEffort};
use plenum_widgets::controls::{Button, Field, Type, dialog, segmented, text};

use super::{Dialog, FirstFocus, Flow, error_ui, labelled, labelled_field};
use crate::{format, panels::Tab, shared::Shared};

pub struct AgentSettingsForm {
    tab: Tab,
    column: ColumnId,
    title: String,
    system_prompt: String,
    temperature: String,
    top_p: String,
    max_tokens: String,
    context_tokens: String,
    reasoning_effort: Option<ReasoningEffort>,
    error: Option<String>,
    focus: FirstFocus,
}

/// Empty is `None`.
fn read_fraction(typed: &str, name: String, most: f64) -> Result<Option<f64>, String> {
    match format::parse_decimal(typed) {
        _ if typed.trim().is_empty() => Ok(None),
        Some(value) if (0.0..=most).contains(&value) => Ok(Some(value)),
        _ => Err(t!("not-in-range", name = name, most = most)),
    }
}

pub fn effort_choices(unset: String) -> [(Option<ReasoningEffort>, String); 5] {
    [
        (None, unset),
        (Some(ReasoningEffort::Off), t!("effort-off")),
        (Some(ReasoningEffort::Low), t!("effort-low")),
        (Some(ReasoningEffort::Medium), t!("effort-medium")),
        (Some(ReasoningEffort::High), t!("effort-high")),
    ]
}

/// Empty is `None`.
pub fn read_count(typed: &str, name: String) -> Result<Option<u32>, String> {
    let digits: String = typed.split_whitespace().collect();
    match digits.parse() {
        _ if digits.is_empty() => Ok(None),
        Ok(count @ 1..) => Ok(Some(count)),
        _ => Err(t!("not-a-count", name = name)),
    }
}

impl AgentSettingsForm {
    pub fn new(tab: Tab, column: &Column) -> Self {
        let settings = &column.settings;
        Self {
            tab,
            column: column.id,
            title: column.agent.to_string(),
            system_prompt: settings.system_prompt.clone(),
            temperature: settings.temperature.map(format::editable).unwrap_or_default(),
            top_p: settings.top_p.map(format::editable).unwrap_or_default(),
            max_tokens: settings.max_tokens.map(format::editable).unwrap_or_default(),
            context_tokens: settings.context_tokens.map(format::editable).unwrap_or_default(),
            reasoning_effort: settings.reasoning_effort,
            error: None,
            focus: FirstFocus::default(),
        }
    }

    fn read(&self) -> Result<AgentSettings, String> {
        Ok(AgentSettings {
            system_prompt: self.system_prompt.clone(),
            temperature: read_fraction(&self.temperature, t!("temperature"), 2.0)?,
            top_p: read_fraction(&self.top_p, t!("top-p"), 1.0)?,
            max_tokens: read_count(&self.max_tokens, t!("max-tokens"))?,
            reasoning_effort: self.reasoning_effort,
            context_tokens: read_count(&self.context_tokens, t!("context-tokens"))?,
            ..Default::default()
        })
    }

    /// Returns whether Enter was pressed in a one-line field.
    fn body_ui(&mut self, ui: &mut Ui) -> bool {
        let name = t!("system-prompt");
        let prompt = labelled(ui, &name, |ui| {
            Field::new(&mut self.system_prompt, &name).hint(&t!("system-prompt-hint")).show_lines(ui, 5, 200.0)
        });
        if self.focus.is_due(ui) {
            prompt.response.request_focus();
        }
        let unset = t!("model-default");
        let edits = ui.columns_const(|[left, right]| {
            [
                labelled_field(left, &mut self.temperature, &t!("temperature"), &unset),
                labelled_field(right, &mut self.top_p, &t!("top-p"), &unset),
                labelled_field(left, &mut self.max_tokens, &t!("max-tokens"), &unset),
                labelled_field(right, &mut self.context_tokens, &t!("context-tokens"), &t!("sized-to-prompt")),
            ]
        });
        let efforts = effort_choices(unset);
        labelled(ui, &t!("reasoning-effort"), |ui| segmented(ui, &mut self.reasoning_effort, &efforts));
        text(ui, Type::Caption, t!("settings-apply-next"));
        error_ui(ui, self.error.as_ref());
        edits.iter().any(|edit| edit.submitted)
    }
}

impl Dialog for AgentSettingsForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let has_columns = matches!(self.tab, Tab::Compare(_));
        let (mut entered, mut save, mut for_all, mut cancelled) = (false, false, false, false);
        let dismissed = dialog(
            ctx,
            &self.title.clone(),
            500.0,
            self,
            |ui, form| entered = form.body_ui(ui),
            |ui, _| {
                save = Button::primary(&t!("save")).clicked(ui);
                for_all = has_columns && Button::outlined(&t!("save-for-all")).clicked(ui);
                cancelled = Button::outlined(&t!("cancel")).clicked(ui);
            },
        );
        if !(entered || save || for_all) {
            return Flow::close_if(cancelled || dismissed);
        }
        let Ok(settings) = self.read().map_err(|error| self.error = Some(error)) else { return Flow::Stay };
        let (tab, id) = (self.tab, self.column);
        shared.later(move |studio, _| {
            let Some(talk) = studio.panels.talk(&mut studio.shared, tab) else { return };
            talk.edit_columns(&mut studio.shared, |columns| {
                for column in columns.iter_mut().filter(|column| for_all || column.id == id) {
                    let AgentSettings { folder, skill, assignment, .. } = std::mem::take(&mut column.settings);
                    column.settings = AgentSettings { folder, skill, assignment, ..settings.clone() };
                }
            });
        });
        Flow::Close
    }
}
