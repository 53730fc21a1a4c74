//! Checking what a person gave against the form that asked for it. Text is read as the kind that is wanted.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

use crate::{Choice, Field, FieldKind, Form, Stance};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum InboxProblem {
    #[error("that question no longer waits. It was answered, dismissed or withdrawn")]
    QuestionClosed,
    #[error("the question was dismissed, so nothing was allowed")]
    QuestionDismissed,
    #[error("the question is larger than {limit_megabytes} MB, which nobody could review, so it was refused")]
    QuestionTooLarge { limit_megabytes: usize },
    #[error("the agent that asked cannot be asked again from here. Dismiss the question")]
    AskerGone,
    #[error("the answer is empty. Write something, or dismiss the question")]
    ReplyEmpty,
    #[error("that is not one of the choices: {choices}")]
    ReplyNotOffered { choices: String },
    #[error("the answer must be a JSON object with the fields {fields}")]
    ReplyNotFields { fields: String },
    #[error("the form has no field “{field}”")]
    FieldUnknown { field: String },
    #[error("“{field}” is required")]
    FieldRequired { field: String },
    #[error("“{field}” must be text")]
    FieldNotText { field: String },
    #[error("“{field}” must be a number, such as 12 or 0.5")]
    FieldNotNumber { field: String },
    #[error("“{field}” must be yes or no")]
    FieldNotBoolean { field: String },
    #[error("“{field}” must be one of: {choices}")]
    FieldNotOffered { field: String, choices: String },
    #[error("“{field}” is not valid JSON ({detail})")]
    FieldNotJson { field: String, detail: String },
}

impl Choice {
    pub fn allows_or_denies(&self) -> bool {
        self.stance != Stance::Neutral
    }
}

impl Form {
    /// Whether it asks for consent, which not everybody who may answer a question can give.
    pub fn is_approval(&self) -> bool {
        matches!(self, Self::Choices(choices) if choices.iter().any(Choice::allows_or_denies))
    }

    /// The answer as its asker gets it, which is never null.
    pub fn check(&self, answer: Value) -> Result<Value, InboxProblem> {
        match (self, answer) {
            (Self::Text, Value::String(text)) if !text.trim().is_empty() => Ok(text.into()),
            (Self::Text, _) => Err(InboxProblem::ReplyEmpty),
            (Self::Choices(choices), answer) => {
                let offered = || InboxProblem::ReplyNotOffered { choices: listed(choices.iter().map(|one| &one.id)) };
                let chosen = answer.as_str().and_then(|text| choose(choices, text)).ok_or_else(offered)?;
                Ok(chosen.id.as_str().into())
            }
            (Self::Fields(fields), answer) => check_fields(fields, answer).map(Value::Object),
        }
    }
}

/// By id, else by label, else by a plain word such as “yes”. What fits several choices picks none.
fn choose<'a>(choices: &'a [Choice], text: &str) -> Option<&'a Choice> {
    let word = folded(text);
    let stance = match (word.as_str(), yes_or_no(&word)) {
        ("allow" | "approve", _) | (_, Some(true)) => Some(Stance::Allow),
        ("deny" | "reject", _) | (_, Some(false)) => Some(Stance::Deny),
        _ => None,
    };
    let named = || only(choices, |choice| folded(&choice.id) == word || folded(&choice.label) == word);
    let exact = choices.iter().find(|choice| choice.id == text);
    exact.or_else(named).or_else(|| only(choices, |choice| Some(choice.stance) == stance)).filter(|_| !word.is_empty())
}

fn only<T>(all: &[T], fits: impl Fn(&T) -> bool) -> Option<&T> {
    let mut fitting = all.iter().filter(|one| fits(one));
    fitting.next().filter(|_| fitting.next().is_none())
}

/// Takes an object, or one as JSON text. A form of one field also takes that field's value alone.
pub fn check_fields(fields: &[Field], answer: Value) -> Result<Map<String, Value>, InboxProblem> {
    let parsed = answer.as_str().and_then(|text| serde_json::from_str(text).ok());
    let mut given = match (parsed.or_else(|| answer.as_object().cloned()), fields) {
        (Some(given), [field]) if field.kind == FieldKind::Json && !given.contains_key(&field.name) => {
            Map::from_iter([(field.name.clone(), answer)])
        }
        (Some(given), _) => given,
        (None, [field]) => Map::from_iter([(field.name.clone(), answer)]),
        (None, _) => return Err(InboxProblem::ReplyNotFields { fields: listed(fields.iter().map(|one| &one.name)) }),
    };
    if let Some(unknown) = given.keys().find(|name| fields.iter().all(|field| field.name != **name)) {
        return Err(InboxProblem::FieldUnknown { field: unknown.clone() });
    }
    let mut checked = Map::new();
    for field in fields {
        let value = field.check(given.remove(&field.name).unwrap_or_default())?;
        checked.extend(value.map(|value| (field.name.clone(), value)));
    }
    Ok(checked)
}

impl Field {
    pub fn title(&self) -> &str {
        if self.label.is_empty() { &self.name } else { &self.label }
    }

    /// Null and blank text stand for the default. `None` for an optional field that has none.
    pub fn check(&self, value: Value) -> Result<Option<Value>, InboxProblem> {
        let field = self.title().to_owned();
        if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
            let is_missing = self.required && self.default.is_none();
            return if is_missing { Err(InboxProblem::FieldRequired { field }) } else { Ok(self.default.clone()) };
        }
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let checked = match self.kind {
            FieldKind::Text if value.is_object() || value.is_array() => Err(InboxProblem::FieldNotText { field }),
            FieldKind::Text => Ok(text.into()),
            FieldKind::Number => {
                text.trim().parse::<Number>().map(Value::Number).map_err(|_| InboxProblem::FieldNotNumber { field })
            }
            FieldKind::Boolean => {
                yes_or_no(&folded(&text)).map(Value::Bool).ok_or(InboxProblem::FieldNotBoolean { field })
            }
            FieldKind::Choice => {
                let exact = self.choices.iter().find(|choice| **choice == text);
                let chosen = exact.or_else(|| only(&self.choices, |choice| folded(choice) == folded(&text)));
                let offered = || InboxProblem::FieldNotOffered { field, choices: listed(self.choices.iter()) };
                chosen.map(|choice| choice.as_str().into()).ok_or_else(offered)
            }
            FieldKind::Json => serde_json::from_str(&text)
                .map_err(|error| InboxProblem::FieldNotJson { field, detail: error.to_string() }),
        };
        checked.map(Some)
    }
}

fn folded(text: &str) -> String {
    text.trim().to_lowercase()
}

fn yes_or_no(word: &str) -> Option<bool> {
    match word {
        "y" | "yes" | "true" => Some(true),
        "n" | "no" | "false" => Some(false),
        _ => None,
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.map(String::as_str).collect::<Vec<_>>().join(", ")
}
