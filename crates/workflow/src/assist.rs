//! Completion and preview of templates, from the values of an earlier run.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use minijinja::Value as Jinja;
use plenum_protocol::{
    Field,
    workflow::{Action, Stage, Workflow},
};
use serde_json::{Value, json};

use crate::{
    Result, Surroundings, Syntax,
    secrets::{MASK, is_identifier},
    shape::Shape,
    sources::{INDEX, INPUT, ITEM, SECRET, secret_in, strings},
    template::{self, Formula, Scope},
    value::{excerpt, text_of, to_jinja},
};

type Values = BTreeMap<String, Arc<Value>>;

const FILTERS: &str = "abs batch capitalize default first float fromjson indent int items join last length lines list \
    lower map max min reject replace reverse round select selectattr sort split string sum title tojson trim unique \
    upper urlencode";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    /// The bytes that it takes the place of.
    pub replaces: Range<usize>,
    pub kind: CompletionKind,
    /// The beginning of its value in the earlier run.
    pub sample: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Value,
    Filter,
}

/// What `source` gives with these values and the workflow's pins. Secrets are masked.
pub fn preview(workflow: &Workflow, values: &Values, source: &str, syntax: Syntax) -> Result<String> {
    let scope = scope_for(workflow, values, template::paths(source, syntax)?);
    match syntax {
        Syntax::Template => scope.text(source),
        Syntax::Expression => Ok(text_of(&scope.evaluate(&Formula::new(source)?)?)),
    }
}

/// With its values percent-encoded, as a request sends it.
pub fn preview_address(workflow: &Workflow, values: &Values, source: &str) -> Result<String> {
    crate::task::address(source, &scope_for(workflow, values, template::paths(source, Syntax::Template)?))
}

/// Of JSON whose strings are templates.
pub fn preview_json(workflow: &Workflow, values: &Values, source: &Value) -> Result<Value> {
    let paths: Vec<_> =
        strings(source).iter().map(|text| template::paths(text, Syntax::Template)).collect::<Result<_>>()?;
    scope_for(workflow, values, paths.into_iter().flatten().collect()).json(source)
}

fn scope_for(workflow: &Workflow, values: &Values, paths: BTreeSet<String>) -> Scope {
    let names = paths.iter().map(|path| template::root_of(path));
    let known = names.filter_map(|name| Some((name, to_jinja(known(workflow, values, name)?))));
    let secrets = Jinja::from_pairs(paths.iter().filter_map(|path| Some((secret_in(path)?, MASK))));
    Scope(Jinja::from_pairs(known.chain([(SECRET, secrets)])))
}

fn known<'a>(workflow: &'a Workflow, values: &'a Values, name: &str) -> Option<&'a Value> {
    workflow.node(name).and_then(|node| node.pinned.as_ref()).or(values.get(name).map(Arc::as_ref))
}

/// What could follow `before_cursor`, the text so far of one of `node`'s options.
pub fn complete(
    workflow: &Workflow,
    node: &str,
    values: &Values,
    surroundings: &Surroundings,
    before_cursor: &str,
    syntax: Syntax,
) -> Vec<Completion> {
    let last = |marks: [&str; 2]| marks.into_iter().filter_map(|mark| before_cursor.rfind(mark)).max();
    if syntax == Syntax::Template && last(["{{", "{%"]) <= last(["}}", "%}"]) {
        return Vec::new();
    }
    let ahead = before_cursor.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter));
    let path = &before_cursor[ahead.len()..];
    let (parent, typed) = path.rsplit_once('.').map_or((None, path), |(parent, typed)| (Some(parent), typed));
    let kind = if ahead.trim_end().ends_with('|') { CompletionKind::Filter } else { CompletionKind::Value };
    let at = |path: &str| {
        let mut keys = path.split('.');
        let root = known(workflow, values, keys.next()?)?;
        keys.try_fold(root, |value, key| value.get(key))
    };
    let mut names: Vec<String> = match parent {
        _ if kind == CompletionKind::Filter => FILTERS.split(' ').map(str::to_owned).collect(),
        None => roots(workflow, node),
        Some(SECRET) => surroundings.secrets.into_iter().flatten().cloned().collect(),
        Some(parent) => {
            let seen = at(parent).and_then(Value::as_object).into_iter().flat_map(|fields| fields.keys().cloned());
            seen.chain(expected_keys(workflow, parent)).collect()
        }
    };
    names.retain(|name| is_identifier(name) && name.to_lowercase().starts_with(&typed.to_lowercase()));
    names.sort();
    names.dedup();
    let completion = |text: String| Completion {
        sample: at(&format!("{}{text}", &path[..path.len() - typed.len()]))
            .filter(|_| kind == CompletionKind::Value)
            .map(|value| excerpt(&text_of(value))),
        replaces: before_cursor.len() - typed.len()..before_cursor.len(),
        kind,
        text,
    };
    names.into_iter().map(completion).collect()
}

fn roots(workflow: &Workflow, node: &str) -> Vec<String> {
    let (shape, mut names) = (Shape::of(workflow), vec![INPUT]);
    if let Some(&at) = shape.index.get(node) {
        let earlier = workflow.nodes.iter().zip(shape.before(at));
        names.extend(earlier.filter(|(_, is_earlier)| *is_earlier).map(|(node, _)| node.id.as_str()));
        names.extend(shape.owner[at].iter().flat_map(|_| [ITEM, INDEX]));
        names.extend(matches!(workflow.nodes[at].action, Action::Http(_) | Action::Command(_)).then_some(SECRET));
    }
    names.into_iter().map(str::to_owned).collect()
}

/// The keys that a result will have, known before any run.
fn expected_keys(workflow: &Workflow, path: &str) -> Vec<String> {
    let (root, rest) = path.split_once('.').unwrap_or((path, ""));
    let is_meant = |id: &str, action: &Action| id == root || root == INPUT && matches!(action, Action::Start(_));
    let names = |fields: &[Field]| fields.iter().map(|field| field.name.clone()).collect();
    let keys =
        match (workflow.nodes.iter().find(|node| is_meant(&node.id, &node.action)).map(|node| &node.action), rest) {
            (Some(Action::Start(start)), "") => return names(&start.inputs),
            (Some(Action::Ask(ask)), "answer") => return names(&ask.fields),
            (Some(Action::Agent(agent)), "json") => {
                let schema = json!(agent.schema);
                return schema["properties"]
                    .as_object()
                    .into_iter()
                    .flat_map(|fields| fields.keys().cloned())
                    .collect();
            }
            (Some(Action::Agent(agent)), "") if agent.schema.is_some() => "text json",
            (Some(Action::Agent(_)), "") => "text",
            (Some(Action::Compare(_)), "") => "text winner answers",
            (Some(Action::Ask(_)), "") => "answer",
            (Some(Action::Step(step)), "") => match step.stage {
                Stage::Prepare => "folder branch",
                Stage::Code => "remaining",
                Stage::Check => "passed",
                Stage::Review => "needs_fix",
                Stage::HandOver => "again",
                Stage::Watch => "passed commit task",
                Stage::Custom => "text",
                _ => "",
            },
            (Some(Action::Http(_)), "") => "status headers body json",
            (Some(Action::Command(_)), "") => "stdout stderr code",
            _ => "",
        };
    keys.split_whitespace().map(str::to_owned).collect()
}
