//! Options that hold several things: texts, agents, pairs and typed fields.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Align, Layout, Ui, vec2};
use plenum_protocol::{AgentName, Field, FieldKind};
use plenum_widgets::{
    controls::{Button, Type, card, line, sides},
    editor::{Options, Shape},
    icons,
    theme::{height, space},
};
use plenum_workflow::Syntax;
use serde_json::{Value, json};
use strum::VariantArray;

use super::{
    drafts::{Pairs, Renaming},
    fields::parse_json,
    form::{Form, error_ui, refusal},
    picker::Picker,
};
use crate::{controls::steady, editor, i18n, panels::workflow::unread::Typed};

/// Each item with a button at its right that removes it. `show` is given the item's name.
fn rows_ui<T>(
    ui: &mut Ui,
    items: &mut Vec<T>,
    name: impl Fn(usize) -> String,
    mut show: impl FnMut(&mut Ui, &str, &mut T),
) {
    let mut number = 0;
    items.retain_mut(|item| {
        number += 1;
        let name = name(number);
        let row = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = space::XS;
            let size = vec2(ui.available_width() - height::ROW - space::XS, height::ROW);
            ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| show(ui, &name, item));
            !Button::icon_only(icons::X, &t!("remove-named", name = &name)).clicked(ui)
        };
        steady(ui, number, |ui| ui.horizontal_top(row).inner)
    });
}

/// Each item on a card, under its name and buttons that move and remove it.
pub fn cards_ui<T>(
    ui: &mut Ui,
    items: &mut Vec<T>,
    name: impl Fn(usize) -> String,
    mut show: impl FnMut(&mut Ui, &mut T),
) {
    let (mut removed, mut raised) = (None, None);
    for (place, item) in items.iter_mut().enumerate() {
        let name = name(place + 1);
        let body = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = space::S;
            let rest = &mut sides(ui, height::ROW, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                if Button::icon_only(icons::TRASH, &t!("remove-named", name = &name)).clicked(ui) {
                    removed = Some(place);
                }
                if place > 0 && Button::icon_only(icons::ARROW_UP, &t!("inspector-move-up", name = &name)).clicked(ui) {
                    raised = Some(place);
                }
            });
            line(rest, Type::Strong, &name);
            show(ui, item);
        };
        steady(ui, place, |ui| card(ui).inner_margin(space::S).show(ui, body));
    }
    raised.inspect(|place| items.swap(place - 1, *place));
    removed.inspect(|place| drop(items.remove(*place)));
}

pub fn add_ui(ui: &mut Ui, label: &str) -> bool {
    steady(ui, label, |ui| Button::plain(label).icon(icons::PLUS).clicked(ui))
}

fn kind_words(kind: FieldKind) -> String {
    match kind {
        FieldKind::Text => t!("inspector-as-text"),
        FieldKind::Number => t!("inspector-kind-number"),
        FieldKind::Boolean => t!("inspector-kind-boolean"),
        FieldKind::Choice => t!("inspector-kind-choice"),
        FieldKind::Json => t!("inspector-as-json"),
    }
}

impl Form<'_> {
    pub fn templates_ui(
        &mut self,
        ui: &mut Ui,
        shape: Shape,
        items: &mut Vec<String>,
        name: impl Fn(usize) -> String,
        add: &str,
    ) {
        rows_ui(ui, items, name, |ui, name, item| {
            self.assisted(
                ui,
                Options { hint: name, min_height: height::ROW, ..editor::options(name, shape) },
                Syntax::Template,
                item,
            );
        });
        items.extend(add_ui(ui, add).then(String::new));
    }

    pub fn agents_ui(
        &mut self,
        ui: &mut Ui,
        agents: &mut Vec<AgentName>,
        most: usize,
        name: impl Fn(usize) -> String,
        add: &str,
    ) {
        rows_ui(ui, agents, name, |ui, name, agent| {
            if let Some(picked) = self.pick_agent(ui, Picker::new(name, agent.as_str(), "")) {
                *agent = picked.as_str().into();
            }
        });
        if agents.len() < most {
            let added = steady(ui, add, |ui| self.pick_agent(ui, Picker::new(add, "", add)));
            agents.extend(added.as_deref().map(AgentName::from));
        }
    }

    /// Names, each with a template.
    pub fn pairs_ui(
        &mut self,
        ui: &mut Ui,
        map: &mut BTreeMap<String, String>,
        name: impl Fn(usize) -> String,
        add: &str,
    ) {
        let (id, (unread_key, left)) = (ui.id().with("pairs"), self.left_in(add));
        let restored = || {
            let Typed { text, basis } = left?;
            Some(Pairs { basis: serde_json::from_str(basis).ok()?, rows: serde_json::from_str(text).ok()? })
        };
        let mut pairs = self.drafts.pairs.remove(&id).or_else(restored).unwrap_or_default();
        if pairs.basis != *map {
            pairs.rows = map.clone().into_iter().collect();
        }
        let (before, mut read) = (pairs.rows.clone(), BTreeSet::new());
        rows_ui(ui, &mut pairs.rows, name, |ui, name, (key, value)| {
            let (key_name, value_name) = (t!("inspector-name-of", row = name), t!("inspector-value-of", row = name));
            self.edit(ui, Options { hint: &t!("name"), ..editor::options(&key_name, Shape::Line) }, key);
            let hint = t!("inspector-value");
            self.assisted(
                ui,
                Options { hint: &hint, ..editor::options(&value_name, Shape::Line) },
                Syntax::Template,
                value,
            );
            if !read.insert(key.trim().to_owned()) && !key.is_empty() || key.trim().is_empty() && !value.is_empty() {
                error_ui(ui, t!("inspector-needs-own-name"));
            }
            ui.add_space(space::XS);
        });
        if pairs.rows != before {
            map.clear();
            for (key, value) in pairs.rows.iter().filter(|(key, _)| !key.trim().is_empty()) {
                map.entry(key.trim().to_owned()).or_insert_with(|| value.clone());
            }
        }
        if pairs.rows.iter().filter(|(key, value)| !key.trim().is_empty() || !value.is_empty()).count() > map.len() {
            self.unread
                .insert(unread_key, Typed { text: json!(pairs.rows).to_string(), basis: json!(map).to_string() });
        }
        pairs.rows.extend(add_ui(ui, add).then(Default::default));
        pairs.basis.clone_from(map);
        self.drafts.pairs.insert(id, pairs);
    }

    pub fn fields_ui(&mut self, ui: &mut Ui, fields: &mut Vec<Field>, add: &str) {
        ui.spacing_mut().item_spacing.y = space::S;
        let names = Vec::from_iter(fields.iter().map(|field| field.name.clone()));
        let name = |number| t!("inspector-field", number = number);
        cards_ui(ui, fields, name, |ui, field| self.field_ui(ui, field, &names));
        if add_ui(ui, add) {
            let mut names = (1..).map(|number| format!("field_{number}"));
            let name = names.find(|name| fields.iter().all(|field| field.name != *name)).unwrap_or_default();
            fields.push(Field { name, ..Field::default() });
        }
    }

    /// Templates follow once the field is left, since a half-typed name could be another's.
    fn field_name_ui(&mut self, ui: &mut Ui, name: &mut String, all: &[String]) {
        let before = name.clone();
        let response = self.name(ui, "", &t!("name"), "", name);
        let uses = |name: &String| all.iter().filter(|other| *other == name).count();
        let is_own = !before.is_empty() && uses(&before) == 1;
        match &mut self.drafts.renaming {
            Some(renaming) if renaming.widget == response.id => {
                renaming.new = (is_own && uses(&renaming.old) == 0).then_some(before);
            }
            renaming if is_own && response.changed() => {
                let node = self.node.unwrap_or_default().to_owned();
                *renaming = Some(Renaming { widget: response.id, node, old: before, new: None });
            }
            _ => {}
        }
    }

    fn field_ui(&mut self, ui: &mut Ui, field: &mut Field, names: &[String]) {
        self.field_name_ui(ui, &mut field.name, names);
        self.name(ui, "", &t!("inspector-field-label"), &field.name, &mut field.label);
        let (label, kinds) =
            (t!("inspector-field-kind"), FieldKind::VARIANTS.iter().map(|kind| (*kind, kind_words(*kind))));
        let choose = |_: &mut Self, ui: &mut Ui| {
            plenum_widgets::controls::dropdown(ui, &label, &mut field.kind, &Vec::from_iter(kinds))
        };
        if self.part(ui, "", &label, choose) {
            field.default = field.default.take().and_then(|default| field.check(default).ok().flatten());
        }
        if field.kind == FieldKind::Choice {
            self.part(ui, "", &t!("inspector-choices"), |form, ui| {
                let name = |number: usize| t!("inspector-choice", number = number);
                rows_ui(ui, &mut field.choices, name, |ui, name, choice| {
                    drop(form.edit(ui, editor::options(name, Shape::Line), choice))
                });
                field.choices.extend(add_ui(ui, &t!("inspector-add-choice")).then(String::new));
            });
        }
        self.default_ui(ui, field);
        self.toggle(ui, "", &t!("inspector-required"), &mut field.required);
    }

    fn default_ui(&mut self, ui: &mut Ui, field: &mut Field) {
        let (label, rule) = (t!("inspector-default"), Field { required: false, default: None, ..field.clone() });
        let print = |default: &Option<Value>| match default {
            Some(Value::String(text)) if rule.kind != FieldKind::Json => text.clone(),
            other => other.as_ref().map(Value::to_string).unwrap_or_default(),
        };
        let parse = |text: &str| match rule.kind {
            _ if text.is_empty() => Ok(None),
            FieldKind::Json => parse_json(text).map(Some),
            _ => rule.check(text.into()).map_err(|problem| refusal(0, i18n::cause(&problem))),
        };
        let hint = if rule.kind == FieldKind::Boolean { "true / false" } else { "" };
        let shape = if rule.kind == FieldKind::Text { Shape::Prose } else { Shape::Line };
        let options = Options { hint, min_height: height::ROW, ..editor::options(&label, shape) };
        self.part(ui, "", &label, |form, ui| form.parsed(ui, options, &mut field.default, print, parse));
    }
}
