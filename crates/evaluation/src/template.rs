//! Fills `{{ name }}` from a record.

use std::{collections::BTreeMap, io};

use minijinja::{Environment, Error, ErrorKind, Template, UndefinedBehavior, syntax::SyntaxConfig};
use plenum_protocol::{EvaluationProblem, jinja};

use crate::file::{Record, name_of};

const MAX_STEPS: u64 = 50_000;
/// Compiled, a tag takes over a hundred bytes.
const MAX_TAGS: usize = 10_000;
pub const MAX_FILLED_MEGABYTES: usize = 16;

pub struct Templates(Environment<'static>);

/// Whether it names a variable. Other braces, as in JSON or LaTeX, do not make a template.
pub fn has_variable(text: &str) -> bool {
    let begins_name = |rest: &str| rest.trim_start_matches([' ', '-']).starts_with(char::is_alphabetic);
    plainly_spaced(text).split("{{").skip(1).any(begins_name)
}

/// Text from web pages and word processors may have no-break spaces around a name, which Jinja does not read.
fn plainly_spaced(text: &str) -> String {
    text.replace("{{\u{a0}", "{{ ").replace("\u{a0}}}", " }}")
}

impl Templates {
    pub fn new() -> Result<Self, EvaluationProblem> {
        let mut environment = Environment::new();
        // `{#` is common in shell scripts. No prompt file may hold a NUL, so this leaves Jinja without comments.
        let syntax = SyntaxConfig::builder().keep_trailing_newline(true).comment_delimiters("\0#", "#\0").build();
        environment.set_syntax(syntax.map_err(|error| bad_template(1, &error))?);
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_fuel(Some(MAX_STEPS));
        Ok(Self(environment))
    }

    fn compile<'a>(&'a self, text: &'a str, line: usize) -> Result<Template<'a, 'a>, EvaluationProblem> {
        if text.matches("{{").count() + text.matches("{%").count() > MAX_TAGS {
            return Err(EvaluationProblem::BadPromptTemplate { line, detail: format!("over {MAX_TAGS} tags") });
        }
        if jinja::is_template_too_long(text) {
            return Err(EvaluationProblem::BadPromptTemplate { line, detail: "an expression is too long".into() });
        }
        self.0.template_from_str(text).map_err(|error| bad_template(line, &error))
    }

    /// By the names of their columns.
    pub fn variables(&self, text: &str) -> Result<Vec<String>, EvaluationProblem> {
        let text = plainly_spaced(text);
        let template = self.compile(&text, 1)?;
        Ok(template.undeclared_variables(false).iter().map(|name| name_of(name)).collect())
    }

    pub fn fill(&self, text: &str, Record { line, values }: &Record) -> Result<String, EvaluationProblem> {
        let text = plainly_spaced(text);
        let template = self.compile(&text, *line)?;
        let (mut context, mut missing) = (BTreeMap::new(), Vec::new());
        for name in template.undeclared_variables(false) {
            match values.get(&name_of(&name)) {
                Some(value) => drop(context.insert(name, value.clone())),
                None => missing.push(name),
            }
        }
        let mut filled = Bounded(Vec::new());
        match (template.render_captured_to(context, &mut filled), missing.into_iter().min()) {
            (Ok(_), _) => Ok(String::from_utf8_lossy(&filled.0).into_owned()),
            (Err(error), Some(name)) if error.kind() == ErrorKind::UndefinedError => {
                Err(EvaluationProblem::VariableMissing { line: *line, name })
            }
            (Err(error), _) if error.kind() == ErrorKind::WriteFailure => {
                Err(EvaluationProblem::PromptsTooLarge { limit_megabytes: MAX_FILLED_MEGABYTES })
            }
            (Err(error), _) => Err(bad_template(*line, &error)),
        }
    }
}

fn bad_template(line: usize, error: &Error) -> EvaluationProblem {
    let detail = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    EvaluationProblem::BadPromptTemplate { line, detail }
}

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_FILLED_MEGABYTES << 20 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
