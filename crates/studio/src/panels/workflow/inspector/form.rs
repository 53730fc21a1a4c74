//! What all forms are made of: a labelled part with its problems under it, and the plain kinds of field.

use std::collections::{BTreeSet, hash_map::Entry};

use egui::{Color32, Response, Ui};
use plenum_protocol::{
    WorkflowProblem,
    workflow::{Severity, Workflow},
};
use plenum_widgets::{
    controls::{Field, Type, colored, divider, segmented, switch, text},
    editor::{Note, Options, Shape},
    icons,
    theme::{Palette, space},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    Document,
    drafts::{Draft, Drafts},
};
use crate::{
    controls::steady,
    editor, format, i18n,
    panels::workflow::unread::{Typed, UnreadFields},
    shared::Shared,
};

pub struct Form<'a> {
    pub shared: &'a mut Shared,
    pub document: &'a Document,
    pub node: Option<&'a str>,
    pub drafts: &'a mut Drafts,
    /// The options whose problems have been shown.
    pub placed: BTreeSet<String>,
    /// What the fields shown so far hold and could not read.
    pub unread: UnreadFields,
    parsed_labels: Vec<String>,
}

/// A number or an optional one. Its default is shown as an empty field.
pub trait Amount: Default + PartialEq + Serialize + DeserializeOwned {}

impl<T: Default + PartialEq + Serialize + DeserializeOwned> Amount for T {}

/// A whole number without its `.0`.
fn plain(number: Value) -> Value {
    number.as_f64().filter(|float| (*float as u64) as f64 == *float).map_or(number, |whole| (whole as u64).into())
}

pub fn sign(ui: &Ui, severity: Severity) -> (&'static str, Color32) {
    match severity {
        Severity::Error => (icons::WARNING_CIRCLE, Palette::of(ui).danger),
        Severity::Warning => (icons::WARNING, Palette::of(ui).warning),
    }
}

/// A problem's own words name the option as the file does, which is not what its field is called.
fn words_at_field(problem: &WorkflowProblem, key: &str) -> String {
    match problem {
        WorkflowProblem::OptionNeeded { option } if option == key => t!("inspector-needed"),
        WorkflowProblem::OptionOutOfRange { minimum, maximum, .. } => {
            t!("inspector-out-of-range", minimum = minimum, maximum = maximum)
        }
        problem => i18n::cause(problem),
    }
}

pub fn error_ui(ui: &mut Ui, message: impl Into<String>) {
    colored(ui, Type::Caption, Palette::of(ui).danger, message);
}

pub fn refusal(line: usize, message: String) -> Note {
    Note { line, is_error: true, message }
}

pub fn section_ui(ui: &mut Ui, title: String) {
    ui.add_space(space::XS);
    divider(ui);
    text(ui, Type::Section, title);
}

impl<'a> Form<'a> {
    pub fn new(shared: &'a mut Shared, document: &'a Document, node: Option<&'a str>, drafts: &'a mut Drafts) -> Self {
        let (placed, unread, parsed_labels) = Default::default();
        Self { shared, document, node, drafts, placed, unread, parsed_labels }
    }

    /// The key of the next parsed field with this label, and the text that was left in it.
    pub fn left_in(&self, label: &str) -> (String, Option<&'a Typed>) {
        let key = format!("{label} {}", self.parsed_labels.iter().filter(|other| *other == label).count());
        let left = self.document.unread().get(self.node.unwrap_or_default()).and_then(|fields| fields.get(&key));
        (key, left)
    }

    pub fn workflow(&self) -> &'a Workflow {
        self.document.workflow()
    }

    /// `key` is the option's in the file, or empty for a part of an option.
    pub fn part<R>(&mut self, ui: &mut Ui, key: &str, label: &str, show: impl FnOnce(&mut Self, &mut Ui) -> R) -> R {
        steady(ui, (key, label), |ui| {
            ui.spacing_mut().item_spacing.y = space::XS;
            (!label.is_empty()).then(|| text(ui, Type::Muted, label));
            let shown = show(self, ui);
            self.placed.insert(key.to_owned());
            let mut said = BTreeSet::new();
            for diagnostic in self.document.diagnostics() {
                if diagnostic.node.as_deref() == self.node && diagnostic.field.as_deref() == Some(key) {
                    let words = words_at_field(&diagnostic.problem, key);
                    said.insert(words.clone())
                        .then(|| colored(ui, Type::Caption, sign(ui, diagnostic.severity).1, words));
                }
            }
            shown
        })
    }

    pub fn name(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, value: &mut String) -> Response {
        self.part(ui, key, label, |_, ui| Field::new(value, label).hint(hint).show(ui).response)
    }

    pub fn prose(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, value: &mut String) {
        self.part(ui, key, label, |form, ui| {
            form.edit(ui, Options { hint, ..editor::options(label, Shape::Prose) }, value)
        });
    }

    pub fn edit(&mut self, ui: &mut Ui, options: Options, value: &mut String) -> Response {
        self.drafts.texts.entry(ui.id().with(options.name)).or_default().editor.show(ui, value, options)
    }

    /// A value that is typed as text. While the text cannot be read, the value stays as it was.
    pub fn parsed<T>(
        &mut self,
        ui: &mut Ui,
        options: Options,
        value: &mut T,
        print: impl Fn(&T) -> String,
        parse: impl Fn(&str) -> Result<T, Note>,
    ) -> Response {
        let (key, left) = self.left_in(options.name);
        self.parsed_labels.push(options.name.to_owned());
        let draft = match (self.drafts.texts.entry(ui.id().with(options.name)), left.cloned()) {
            (Entry::Vacant(place), Some(Typed { text, basis })) if let Err(refusal) = parse(&text) => {
                place.insert(Draft { text, basis, refusal: Some(refusal), ..Draft::default() })
            }
            (entry, _) => entry.or_default(),
        };
        draft.follow(print(value));
        let notes = if options.shape == Shape::Code { draft.refusal.as_slice() } else { &[] };
        let response = draft.editor.show(ui, &mut draft.text, Options { notes, ..options });
        if response.changed() {
            draft.refusal = parse(&draft.text).map(|read| *value = read).err();
            draft.basis = print(value);
            ui.ctx().request_repaint();
        }
        if let Some(refusal) = &draft.refusal {
            self.unread.insert(key, Typed { text: draft.text.clone(), basis: draft.basis.clone() });
            error_ui(
                ui,
                if options.shape == Shape::Code { t!("inspector-not-applied") } else { refusal.message.clone() },
            );
        }
        response
    }

    pub fn count<T: Amount>(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, value: &mut T) {
        self.amount(ui, key, (label, hint), value, || t!("inspector-not-a-count"));
    }

    pub fn number<T: Amount>(&mut self, ui: &mut Ui, key: &str, label: &str, hint: &str, value: &mut T) {
        self.amount(ui, key, (label, hint), value, || t!("inspector-not-a-number"));
    }

    fn amount<T: Amount>(
        &mut self,
        ui: &mut Ui,
        key: &str,
        (label, hint): (&str, &str),
        value: &mut T,
        rule: fn() -> String,
    ) {
        let print =
            |value: &T| if *value == T::default() { String::new() } else { format::editable(plain(json!(value))) };
        let parse = |text: &str| match format::parse_decimal(text).filter(|number| *number >= 0.0) {
            _ if text.trim().is_empty() => Ok(T::default()),
            number => number
                .and_then(|number| serde_json::from_value(plain(number.into())).ok())
                .ok_or_else(|| refusal(0, rule())),
        };
        let options = Options { hint, ..editor::options(label, Shape::Line) };
        self.part(ui, key, label, |form, ui| form.parsed(ui, options, value, print, parse));
    }

    pub fn toggle(&mut self, ui: &mut Ui, key: &str, label: &str, on: &mut bool) {
        let row = |ui: &mut Ui| {
            switch(ui, label, on);
            text(ui, Type::Body, label);
        };
        steady(ui, label, |ui| self.part(ui, key, "", |_, ui| ui.horizontal(row)));
    }

    /// One of a few alternatives. `forced` is the one that the workflow's options call for, if any does.
    /// Returns it, and whether it has just been chosen.
    pub fn mode<const N: usize>(&mut self, ui: &mut Ui, forced: Option<usize>, labels: [String; N]) -> (usize, bool) {
        let mode = self.drafts.modes.entry(ui.id().with("mode")).or_default();
        *mode = forced.unwrap_or(*mode);
        let is_new = segmented(ui, mode, &Vec::from_iter(labels.into_iter().enumerate()));
        is_new.then(|| ui.ctx().request_repaint());
        (*mode, is_new)
    }
}
