//! Fields for templates, expressions and JSON, with completion and a preview from the run that is shown.

use std::{collections::BTreeMap, sync::Arc};

use egui::{Frame, Id, Ui};
use plenum_protocol::{WorkflowProblem, workflow::Workflow};
use plenum_widgets::{
    controls::{Type, text},
    editor::{Note, Options, Shape, Suggestion},
    theme::{Palette, radius, space},
};
use plenum_workflow::{Completion, Surroundings, Syntax};
use serde_json::Value;

use super::{
    Document,
    form::{Form, refusal},
};
use crate::{controls::steady, editor, format, i18n};

const MAX_PREVIEW_CHARACTERS: usize = 400;
const MAX_PREVIEW_LINES: usize = 8;

type Values = BTreeMap<String, Arc<Value>>;

/// What templates saw in the shown run, with `result` as this node would see it.
fn values(document: &Document, node: &str) -> Values {
    let mut values = document.view().map(|view| view.values.clone()).unwrap_or_default();
    let mut before = document.workflow().edges.iter().filter(|edge| edge.to == node);
    if let Some(result) = before.find_map(|edge| values.get(&edge.from).cloned()) {
        values.entry("result".into()).or_insert(result);
    }
    values
}

fn print_json(value: &Value) -> String {
    if value.is_null() { String::new() } else { format!("{value:#}") }
}

pub fn parse_json(text: &str) -> Result<Value, Note> {
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_str(text).map_err(|error| {
        refusal(error.line().saturating_sub(1), t!("inspector-not-json", column = error.column().max(1)))
    })
}

pub fn json_options<'a>(name: &'a str, hint: &'a str) -> Options<'a> {
    Options { hint, language: "json", wraps: true, ..editor::options(name, Shape::Code) }
}

fn shortened(words: &str) -> String {
    let lines = format::head(words, MAX_PREVIEW_CHARACTERS).split_inclusive('\n').take(MAX_PREVIEW_LINES);
    let kept = String::from_iter(lines);
    if kept.len() < words.len() { format!("{}…", kept.trim_end()) } else { kept }
}

impl<'a> Form<'a> {
    fn suggester(&self, syntax: Syntax) -> impl Fn(&str) -> Vec<Suggestion> + use<'a> {
        let (document, node) = (self.document, self.node.unwrap_or_default());
        let secrets = self.shared.mirror.library.secrets.clone();
        move |before| {
            let surroundings = Surroundings { library: None, secrets: Some(&secrets) };
            let values = values(document, node);
            let found = plenum_workflow::complete(document.workflow(), node, &values, &surroundings, before, syntax);
            // A space or a bracket after a value is no time to offer another.
            let last = before.trim_end().chars().next_back();
            let follows_value =
                last.is_some_and(|last| "'\")]}".contains(last) || last.is_alphanumeric() && before.ends_with(' '));
            let suggestion = |Completion { text, replaces, sample, .. }| Suggestion {
                text,
                replaces,
                detail: sample.unwrap_or_default().replace('\n', " "),
            };
            found.into_iter().filter(|_| !follows_value).map(suggestion).collect()
        }
    }

    fn preview_ui(
        &mut self,
        ui: &mut Ui,
        name: &str,
        source: &str,
        work: impl FnOnce(&Workflow, &Values) -> Result<String, WorkflowProblem>,
    ) {
        let (document, node) = (self.document, self.node.unwrap_or_default());
        let words = self.drafts.derive(ui.id().with(name), Id::new((document.generation(), source)), || {
            match work(document.workflow(), &values(document, node)) {
                Ok(words) if words.is_empty() => Some(Err(t!("inspector-preview-empty"))),
                Ok(words) => Some(Ok(shortened(&words))),
                // The check reports it.
                Err(WorkflowProblem::BadExpression { .. }) => None,
                Err(WorkflowProblem::ValueUndefined { .. }) if document.run().is_none() => {
                    Some(Err(t!("inspector-preview-needs-run")))
                }
                Err(problem) => Some(Err(i18n::cause(&problem))),
            }
        });
        match words {
            Some(Ok(words)) => {
                let frame = Frame::new().fill(Palette::of(ui).canvas).corner_radius(radius::CONTROL);
                frame.inner_margin(space::S).show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    text(ui, Type::Caption, t!("inspector-preview"));
                    text(ui, Type::Code, words);
                });
            }
            Some(Err(words)) => drop(text(ui, Type::Caption, words)),
            None => {}
        }
    }

    pub fn assisted(&mut self, ui: &mut Ui, options: Options, syntax: Syntax, value: &mut String) {
        let suggester = self.suggester(syntax);
        self.edit(ui, Options { suggester: Some(&suggester), ..options }, value);
        self.source_preview_ui(ui, options.name, syntax, value);
    }

    pub fn source_preview_ui(&mut self, ui: &mut Ui, name: &str, syntax: Syntax, source: &str) {
        if has_code(source) || syntax == Syntax::Expression && !source.trim().is_empty() {
            self.preview_ui(ui, name, source, |workflow, values| {
                plenum_workflow::preview(workflow, values, source, syntax)
            });
        }
    }

    pub fn template(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, shape: Shape, value: &mut String) {
        let options = Options { hint, ..editor::options(label, shape) };
        self.part(ui, key, label, |form, ui| form.assisted(ui, options, Syntax::Template, value));
    }

    pub fn address(&mut self, ui: &mut Ui, key: &str, label: &str, value: &mut String) {
        let suggester = self.suggester(Syntax::Template);
        let options = Options { hint: "https://", suggester: Some(&suggester), ..editor::options(label, Shape::Line) };
        self.part(ui, key, label, |form, ui| {
            form.edit(ui, options, value);
            if has_code(value) {
                form.preview_ui(ui, label, value, |workflow, values| {
                    plenum_workflow::preview_address(workflow, values, value)
                });
            }
        });
    }

    pub fn expression(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, value: &mut String) {
        let options = Options { hint, ..editor::options(label, Shape::Line) };
        self.part(ui, key, label, |form, ui| form.assisted(ui, options, Syntax::Expression, value));
    }

    /// JSON that is taken as it is. Empty for `null`.
    pub fn json(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, value: &mut Value) {
        self.part(ui, key, label, |form, ui| form.parsed(ui, json_options(label, hint), value, print_json, parse_json));
    }

    pub fn optional_json(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, value: &mut Option<Value>) {
        let mut plain = value.clone().unwrap_or_default();
        self.json(ui, key, label, hint, &mut plain);
        if value.as_ref().unwrap_or(&Value::Null) != &plain {
            *value = Some(plain).filter(|value| !value.is_null());
        }
    }

    /// A template, or JSON whose strings are templates.
    pub fn text_or_json(&mut self, ui: &mut Ui, key: &str, label: &str, value: &mut Value) {
        const JSON: usize = 1;
        self.part(ui, key, label, |form, ui| {
            let left = form.left_in(label).1;
            let forced = (left.is_some() || !value.is_string() && !value.is_null()).then_some(JSON);
            let (mode, is_new) = form.mode(ui, forced, [t!("inspector-as-text"), t!("inspector-as-json")]);
            match value.as_str().map(parse_json) {
                _ if is_new
                    && mode != JSON
                    && let Some(left) = left =>
                {
                    *value = left.text.as_str().into()
                }
                Some(Ok(read)) if is_new && mode == JSON => *value = read,
                None if is_new && mode != JSON && !value.is_null() => *value = print_json(value).into(),
                _ => {}
            }
            if mode == JSON {
                let suggester = form.suggester(Syntax::Template);
                let options = Options { suggester: Some(&suggester), ..json_options(label, r#"{"key": "{{ … }}"}"#) };
                steady(ui, JSON, |ui| form.parsed(ui, options, value, print_json, parse_json));
                let source = value.to_string();
                if has_code(&source) {
                    form.preview_ui(ui, label, &source, |workflow, values| {
                        plenum_workflow::preview_json(workflow, values, value).map(|filled| format!("{filled:#}"))
                    });
                }
            } else {
                let mut text = value.as_str().unwrap_or_default().to_owned();
                form.assisted(
                    ui,
                    Options { hint: "{{ … }}", ..editor::options(label, Shape::Prose) },
                    Syntax::Template,
                    &mut text,
                );
                if text != value.as_str().unwrap_or_default() {
                    *value = if text.is_empty() { Value::Null } else { text.into() };
                }
            }
        });
    }
}

fn has_code(source: &str) -> bool {
    source.contains("{{") || source.contains("{%")
}
