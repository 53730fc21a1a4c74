//! `{{ … }}` templates and bare expressions. What a value holds is never read as a template.

use std::{collections::BTreeSet, sync::LazyLock};

use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value as Jinja, syntax::SyntaxConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plenum_protocol::{WorkflowProblem, jinja};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error as _};
use serde_json::Value;

use crate::{
    Result,
    sources::Syntax,
    value::{MAX_VALUE_BYTES, text_of, to_jinja, to_json, too_large},
};

/// A unit pays for an instruction, or for 64 bytes.
const FUEL: u64 = 500_000;
const MAX_RECURSION: usize = 100;
const RESERVED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The second of each pair lets `a.text | default(…)` through when `a` itself is undefined.
static PLAIN: LazyLock<[Environment<'static>; 2]> = LazyLock::new(|| environments(false));
static ENCODING: LazyLock<[Environment<'static>; 2]> = LazyLock::new(|| environments(true));

pub fn percent_encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED_IN_URL).to_string()
}

fn environments(encodes: bool) -> [Environment<'static>; 2] {
    [UndefinedBehavior::SemiStrict, UndefinedBehavior::Chainable].map(|behavior| {
        let mut environment = Environment::new();
        // Shell scripts are full of `{#`, so comments get marks that nobody types.
        let syntax = SyntaxConfig::builder().keep_trailing_newline(true).comment_delimiters("\0{", "}\0").build();
        environment.set_syntax(syntax.unwrap_or_default());
        environment.set_undefined_behavior(behavior);
        environment.set_fuel(Some(FUEL));
        environment.set_recursion_limit(MAX_RECURSION);
        environment.set_debug(false);
        environment.remove_global("debug");
        environment.add_filter("tojson", |value: Jinja| Ok(json_of(&value)?.to_string()) as Result<_, Error>);
        environment.add_filter("urlencode", |text: String| Jinja::from_safe_string(percent_encoded(&text)));
        environment.add_filter("fromjson", |text: String| match serde_json::from_str(&text) {
            Ok(value) => Ok(to_jinja(&value)),
            Err(error) => Err(Error::new(ErrorKind::InvalidOperation, error.to_string())),
        });
        environment.set_formatter(move |output, _, value| {
            // A strict environment has refused the others, so this is an `if` without an `else`.
            if value.is_undefined() && behavior == UndefinedBehavior::SemiStrict {
                return Ok(());
            }
            let text = text_of(&json_of(value)?);
            let text = if encodes && !value.is_safe() { percent_encoded(&text) } else { text };
            output.write_str(&text).map_err(|_| ErrorKind::WriteFailure.into())
        });
        environment
    })
}

fn json_of(value: &Jinja) -> Result<Value, Error> {
    to_json(value).map_err(|problem| match problem {
        WorkflowProblem::ValueUndefined { .. } => ErrorKind::UndefinedError.into(),
        other => Error::new(ErrorKind::InvalidOperation, other.to_string()),
    })
}

fn detail_of(error: &Error) -> String {
    error.detail().map_or_else(|| error.kind().to_string(), str::to_owned)
}

/// The dotted paths that it reads, such as `draft.text`.
pub fn paths(source: &str, syntax: Syntax) -> Result<BTreeSet<String>> {
    let is_too_long = match syntax {
        Syntax::Expression => jinja::is_expression_too_long(source),
        Syntax::Template => jinja::is_template_too_long(source),
    };
    if is_too_long {
        return Err(WorkflowProblem::ExpressionTooCostly);
    }
    let found = match syntax {
        Syntax::Expression => PLAIN[0].compile_expression(source).map(|read| read.undeclared_variables(true)),
        Syntax::Template => PLAIN[0].template_from_str(source).map(|read| read.undeclared_variables(true)),
    };
    let found = found.map_err(|error| WorkflowProblem::BadExpression { detail: detail_of(&error) })?;
    Ok(found.into_iter().collect())
}

pub fn root_of(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

pub fn is_function(name: &str) -> bool {
    PLAIN[0].globals().any(|(global, _)| global == name)
}

/// An expression that is read once and evaluated often.
pub struct Formula {
    source: String,
    compiled: minijinja::Expression<'static, 'static>,
}

impl Formula {
    pub fn new(source: &str) -> Result<Self> {
        let compiled = PLAIN[0].compile_expression_owned(source.to_owned());
        let compiled = compiled.map_err(|error| WorkflowProblem::BadExpression { detail: detail_of(&error) })?;
        Ok(Self { source: source.to_owned(), compiled })
    }
}

/// The values that one node's templates may read.
#[derive(Clone)]
pub struct Scope(pub Jinja);

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = self.pairs().map(|(name, value)| Ok((name.to_string(), to_json(&value)?)));
        fields.collect::<Result<Value>>().map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Scope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|fields| Self(to_jinja(&fields)))
    }
}

impl Scope {
    pub fn pairs(&self) -> impl Iterator<Item = (Jinja, Jinja)> {
        self.0.try_iter().into_iter().flatten().filter_map(|name| Some((name.clone(), self.0.get_item(&name).ok()?)))
    }

    pub fn evaluate(&self, formula: &Formula) -> Result<Value> {
        let value = self.attempt(&formula.source, Syntax::Expression, |is_lenient| {
            let value = match is_lenient {
                false => formula.compiled.eval(self.0.clone())?,
                true => PLAIN[1].compile_expression(&formula.source)?.eval(self.0.clone())?,
            };
            match to_json(&value) {
                Err(WorkflowProblem::ValueUndefined { .. }) => Err(ErrorKind::UndefinedError.into()),
                other => Ok(other),
            }
        });
        value?
    }

    pub fn text(&self, source: &str) -> Result<String> {
        self.render(&PLAIN, source)
    }

    /// With every value percent-encoded.
    pub fn encoded(&self, source: &str) -> Result<String> {
        self.render(&ENCODING, source)
    }

    /// Fills every string. One that is a single `{{ … }}` becomes that value, of whatever type.
    pub fn json(&self, source: &Value) -> Result<Value> {
        self.fill(source, &mut 0)
    }

    fn fill(&self, source: &Value, bytes: &mut usize) -> Result<Value> {
        Ok(match source {
            Value::String(text) => {
                let whole = lone_expression(text).and_then(|code| self.evaluate(&Formula::new(code).ok()?).ok());
                let value = whole.map_or_else(|| self.text(text).map(Value::from), Ok)?;
                *bytes += crate::value::measure(&value)?;
                if *bytes > MAX_VALUE_BYTES { Err(too_large())? } else { value }
            }
            Value::Array(items) => items.iter().map(|item| self.fill(item, bytes)).collect::<Result<_>>()?,
            Value::Object(fields) => {
                let field = |(name, field): (&String, _)| Ok((self.text(name)?, self.fill(field, bytes)?));
                Value::Object(fields.iter().map(field).collect::<Result<_>>()?)
            }
            other => other.clone(),
        })
    }

    fn render(&self, environments: &[Environment<'static>; 2], source: &str) -> Result<String> {
        if !source.contains('{') {
            return Ok(source.to_owned());
        }
        let render = |is_lenient: bool| environments[usize::from(is_lenient)].render_str(source, self.0.clone());
        let text = self.attempt(source, Syntax::Template, render)?;
        if text.len() > MAX_VALUE_BYTES { Err(too_large()) } else { Ok(text) }
    }

    fn attempt<T>(&self, source: &str, syntax: Syntax, run: impl Fn(bool) -> Result<T, Error>) -> Result<T> {
        let expects_gaps = |error: &Error| {
            error.kind() == ErrorKind::UndefinedError && (source.contains("default") || source.contains("defined"))
        };
        let result = run(false).or_else(|error| if expects_gaps(&error) { run(true) } else { Err(error) });
        result.map_err(|error| {
            let detail = detail_of(&error);
            let is_gap = error.kind() == ErrorKind::UndefinedError || detail.contains("undefined");
            match self.first_undefined(source, syntax).filter(|_| is_gap) {
                Some(name) => WorkflowProblem::ValueUndefined { name },
                None if error.kind() == ErrorKind::OutOfFuel => WorkflowProblem::ExpressionTooCostly,
                None => WorkflowProblem::ExpressionFailed { detail: crate::value::excerpt(&detail) },
            }
        })
    }

    fn first_undefined(&self, source: &str, syntax: Syntax) -> Option<String> {
        let lookup = |path: &str| path.split('.').try_fold(self.0.clone(), |value, key| value.get_attr(key).ok());
        let is_undefined = |path: &String| !is_function(path) && lookup(path).is_none_or(|value| value.is_undefined());
        let tight: String = source.split_whitespace().collect();
        let is_guarded =
            |path: &String| ["|default", "isdefined"].iter().any(|guard| tight.contains(&format!("{path}{guard}")));
        paths(source, syntax).ok()?.into_iter().filter(is_undefined).min_by_key(is_guarded)
    }
}

fn lone_expression(template: &str) -> Option<&str> {
    let code = template.strip_prefix("{{")?.strip_suffix("}}")?;
    (!code.contains("{{") && !code.starts_with(['-', '+'])).then_some(code)
}
