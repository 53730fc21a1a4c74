//! Which of a node's options are templates or expressions.

use std::collections::BTreeSet;

use plenum_protocol::workflow::Action;
use serde_json::Value;

use crate::template;

pub const INPUT: &str = "input";
pub const SECRET: &str = "secret";
pub const ITEM: &str = "item";
pub const INDEX: &str = "index";
/// The result of the node before, as Hercules names it.
pub const RESULT: &str = "result";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Text with `{{ … }}` in it.
    Template,
    /// All of it is one expression, without braces.
    Expression,
}

pub struct Source {
    pub field: &'static str,
    pub syntax: Syntax,
    pub text: String,
}

/// JSON that was written as text, so that its strings can be filled one by one.
pub fn structured(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(|value: &Value| value.is_object() || value.is_array())
}

pub fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.keys().cloned().chain(fields.values().flat_map(strings)).collect(),
        _ => Vec::new(),
    }
}

fn strings_of_text(text: &str) -> Vec<String> {
    structured(text).map_or_else(|| vec![text.to_owned()], |value| strings(&value))
}

pub fn expression(action: &Action) -> Option<(&'static str, &str)> {
    match action {
        Action::Condition(condition) => Some(("when", &condition.when)),
        Action::Set(set) => Some(("value", &set.value)),
        Action::ForEach(each) => Some(("items", &each.items)),
        _ => None,
    }
}

pub fn sources(action: &Action) -> Vec<Source> {
    let one = |text: &String| vec![text.clone()];
    let templates = match action {
        Action::Agent(agent) => vec![
            ("agent", one(&agent.agent)),
            ("prompt", if agent.intent.is_empty() { one(&agent.prompt) } else { strings_of_text(&agent.prompt) }),
            ("system", one(&agent.system)),
            ("task", one(&agent.task)),
        ],
        Action::Compare(compare) => vec![("prompt", one(&compare.prompt))],
        Action::Step(step) => vec![("prompt", one(&step.prompt))],
        Action::Ask(ask) => vec![("question", one(&ask.question)), ("choices", ask.choices.clone())],
        Action::Http(http) => vec![
            ("url", one(&http.url)),
            ("headers", http.headers.values().cloned().collect()),
            ("body", http.body.as_str().map_or_else(|| strings(&http.body), strings_of_text)),
        ],
        Action::Command(command) => vec![
            ("args", command.args.clone()),
            ("stdin", one(&command.stdin)),
            ("env", command.env.values().cloned().collect()),
        ],
        Action::Send(message) => vec![("chat", one(&message.chat)), ("text", one(&message.text))],
        Action::Workflow(call) => vec![("input", strings(&call.input))],
        Action::End(end) => vec![("output", strings(&end.output))],
        Action::Start(_)
        | Action::Condition(_)
        | Action::Set(_)
        | Action::ForEach(_)
        | Action::Delay(_)
        | Action::Unreadable(_) => Vec::new(),
    };
    let templates = templates
        .into_iter()
        .flat_map(|(field, texts)| texts.into_iter().map(move |text| Source { field, syntax: Syntax::Template, text }));
    let formula =
        expression(action).map(|(field, text)| Source { field, syntax: Syntax::Expression, text: text.into() });
    templates.chain(formula).filter(|source| !source.text.trim().is_empty()).collect()
}

/// The dotted paths that a node reads, as far as its templates can be read.
pub fn paths(action: &Action) -> BTreeSet<String> {
    sources(action).iter().flat_map(|source| template::paths(&source.text, source.syntax)).flatten().collect()
}

pub fn secret_in(path: &str) -> Option<&str> {
    path.strip_prefix("secret.").map(template::root_of)
}
