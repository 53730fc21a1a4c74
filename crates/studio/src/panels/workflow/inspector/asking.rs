//! The forms of the nodes that ask: an agent, a line-up or a person.

use egui::{Popup, Ui};
use plenum_protocol::{
    AgentName, Kind, MAX_COLUMNS, MAX_JUDGES,
    workflow::{AgentTask, Ask, Compare, Stage, TaskStep},
};
use plenum_widgets::{
    controls::{Button, Row, Type, menu, menu_item, text},
    editor::Shape,
    icons,
};
use plenum_workflow::Syntax;
use strum::VariantArray;

use super::{
    form::{Form, section_ui},
    picker::Picker,
};
use crate::panels::workflow::words;

impl Form<'_> {
    fn message_ui(&mut self, ui: &mut Ui, key: &str, label: &str, value: &mut String) {
        self.template(ui, key, label, &t!("inspector-template-hint"), Shape::Prose, value);
    }

    pub fn agent_ui(&mut self, ui: &mut Ui, task: &mut AgentTask) {
        const PROMPT: usize = 0;
        const INTENT: usize = 1;
        const RECORD: usize = 2;
        let label = t!("inspector-agent");
        self.part(ui, "agent", &label, |form, ui| {
            if let Some(picked) = form.pick_agent(ui, Picker::new(&label, &task.agent, &t!("inspector-pick-agent"))) {
                task.agent = picked;
            }
            form.source_preview_ui(ui, &label, Syntax::Template, &task.agent);
        });
        let connection = self.shared.mirror.connection(AgentName::from(task.agent.as_str()).connection());
        let is_hercules = connection.is_some_and(|connection| connection.kind == Kind::Hercules);
        let forced = [(INTENT, &task.intent), (RECORD, &task.task)].into_iter().find(|(_, text)| !text.is_empty());
        let (forced, mut mode) = (forced.map(|(mode, _)| mode), PROMPT);
        // Once offered the choice stays, or emptying the intent would take its field away.
        let was_offered = self.drafts.modes.contains_key(&ui.id());
        if is_hercules || was_offered || forced.is_some() || task.agent.contains('{') {
            self.drafts.modes.insert(ui.id(), PROMPT);
            let labels = [t!("inspector-prompt"), t!("inspector-intent"), t!("inspector-record")];
            let is_new;
            (mode, is_new) = self.part(ui, "", &t!("inspector-how-to-ask"), |form, ui| form.mode(ui, forced, labels));
            if is_new {
                (task.intent, task.task) = Default::default();
            }
        }
        if mode == INTENT {
            self.name(ui, "intent", &t!("inspector-intent-name"), "", &mut task.intent);
            self.template(ui, "prompt", &t!("inspector-payload"), "{{ … }}", Shape::Lines, &mut task.prompt);
        }
        if mode == RECORD || !task.task.is_empty() {
            self.template(ui, "task", &t!("inspector-record-id"), "{{ … }}", Shape::Line, &mut task.task);
        }
        if mode == PROMPT {
            self.message_ui(ui, "prompt", &t!("inspector-prompt"), &mut task.prompt);
            self.template(ui, "system", &t!("system-prompt"), "", Shape::Prose, &mut task.system);
            self.number(ui, "temperature", &t!("temperature"), &t!("model-default"), &mut task.temperature);
            self.count(ui, "max_tokens", &t!("max-tokens"), &t!("model-default"), &mut task.max_tokens);
        }
        self.optional_json(ui, "schema", &t!("inspector-schema"), r#"{"type": "object"}"#, &mut task.schema);
    }

    pub fn step_ui(&mut self, ui: &mut Ui, step: &mut TaskStep) {
        self.part(ui, "stage", &t!("inspector-stage"), |_, ui| {
            let button = Button::outlined(&words::stage(step.stage)).trailing_icon(icons::CARET_DOWN).show(ui);
            menu(Popup::menu(&button), |ui| {
                for &stage in Stage::VARIANTS {
                    if menu_item(ui, Row::new(&words::stage(stage)).selected(stage == step.stage)) {
                        step.stage = stage;
                    }
                }
            });
        });
        if step.stage.role().is_some() || !step.prompt.is_empty() {
            self.message_ui(ui, "prompt", &t!("inspector-stage-prompt"), &mut step.prompt);
            text(ui, Type::Caption, t!("inspector-stage-detail"));
        }
    }

    pub fn compare_ui(&mut self, ui: &mut Ui, compare: &mut Compare) {
        self.part(ui, "agents", &t!("line-up"), |form, ui| {
            let name = |number: usize| t!("inspector-seat", number = number);
            form.agents_ui(ui, &mut compare.agents, MAX_COLUMNS, name, &t!("add-agent"));
        });
        self.message_ui(ui, "prompt", &t!("inspector-prompt"), &mut compare.prompt);
        section_ui(ui, t!("inspector-method"));
        let method = &mut compare.method;
        self.toggle(ui, "", &t!("council-votes"), &mut method.vote);
        self.part(ui, "method", &t!("judge-panel"), |form, ui| {
            let name = |number: usize| t!("inspector-judge", number = number);
            form.agents_ui(ui, &mut method.judges, MAX_JUDGES, name, &t!("judge-add"));
        });
        if !method.judges.is_empty() {
            self.prose(ui, "", &t!("judge-rubric"), &t!("judge-default-rubric"), &mut method.rubric);
        }
        self.optional_agent(ui, &t!("merger"), &mut method.merger);
        self.optional_agent(ui, &t!("inspector-analyst"), &mut method.analyst);
    }

    pub fn ask_ui(&mut self, ui: &mut Ui, ask: &mut Ask) {
        const CHOICES: usize = 1;
        const FORM: usize = 2;
        self.message_ui(ui, "question", &t!("question"), &mut ask.question);
        let forced = (!ask.choices.is_empty()).then_some(CHOICES).or((!ask.fields.is_empty()).then_some(FORM));
        let labels = [t!("inspector-as-text"), t!("inspector-choices"), t!("inspector-form")];
        let (mode, is_new) = self.part(ui, "", &t!("answer"), |form, ui| form.mode(ui, forced, labels));
        if is_new {
            ask.choices.retain(|_| mode == CHOICES);
            ask.fields.retain(|_| mode == FORM);
        }
        if mode == CHOICES {
            let (name, add) = (|number: usize| t!("inspector-choice", number = number), t!("inspector-add-choice"));
            self.part(ui, "choices", "", |form, ui| form.templates_ui(ui, Shape::Line, &mut ask.choices, name, &add));
        }
        if mode == FORM || !ask.fields.is_empty() {
            self.part(ui, "fields", "", |form, ui| form.fields_ui(ui, &mut ask.fields, &t!("inspector-add-field")));
        }
    }
}
