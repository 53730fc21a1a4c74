//! Turns a file's records into prompts with their checks.

use std::collections::{BTreeMap, BTreeSet};

use plenum_protocol::{Case, Check, EvaluationProblem, Problem, PromptSource};

use crate::{
    Grader,
    file::{self, CHECK, EXPECTED, Headings, PROMPT, RUBRIC, Record, name_of, start_of},
    template::{MAX_FILLED_MEGABYTES, Templates, has_variable},
};

const MAX_PROMPTS: usize = 50_000;
/// Of all prompts, once their variables are filled in.
const MAX_TOTAL_MEGABYTES: usize = 64;

/// It blocks for as long as reading takes.
pub fn read(source: &PromptSource) -> Result<Vec<Case>, Problem> {
    let (grader, variables, unfilled) = Default::default();
    let mut reader = Reader { source, templates: Templates::new()?, grader, variables, unfilled };
    let headings = Headings::new(reader.templates.variables(&source.template)?);
    let (mut cases, mut bytes) = (Vec::new(), 0);
    file::read(source, &headings, &mut |record| {
        let case = reader.case(&record)?;
        bytes += case.prompt.len() + case.expected.len() + case.rubric.len();
        cases.push(case);
        if cases.len() > MAX_PROMPTS {
            Err(EvaluationProblem::TooManyPrompts { limit: MAX_PROMPTS })
        } else if bytes > MAX_TOTAL_MEGABYTES << 20 {
            Err(EvaluationProblem::PromptsTooLarge { limit_megabytes: MAX_TOTAL_MEGABYTES })
        } else {
            Ok(())
        }
    })?;
    // A JSON line that lacks what other lines have is a slip, not a prompt about braces.
    let lacking = reader.unfilled.into_iter().filter(|(name, _)| reader.variables.contains(name));
    if let Some((name, line)) = lacking.min_by_key(|(_, line)| *line) {
        return Err(EvaluationProblem::VariableMissing { line, name }.into());
    }
    if cases.is_empty() { Err(EvaluationProblem::NoPrompts.into()) } else { Ok(cases) }
}

struct Reader<'a> {
    source: &'a PromptSource,
    templates: Templates,
    grader: Grader,
    /// Of all records so far.
    variables: BTreeSet<String>,
    /// The names in braces in prompts whose record has no variables, each with its first line.
    unfilled: BTreeMap<String, usize>,
}

impl Reader<'_> {
    fn case(&mut self, record: &Record) -> Result<Case, EvaluationProblem> {
        let (line, source) = (record.line, self.source);
        let own = |role: &[&str]| role.iter().find_map(|name| record.values.get(*name));
        let roles = [PROMPT, EXPECTED, CHECK, RUBRIC].into_iter().filter_map(own).count();
        if record.values.len() > roles {
            self.variables.extend(record.values.keys().cloned());
        } else if let Some(prompt) = own(PROMPT).filter(|prompt| has_variable(prompt)) {
            // What is no template names no variables.
            for name in self.templates.variables(prompt).unwrap_or_default() {
                self.unfilled.entry(name).or_insert(line);
            }
        }
        let is_given = |text: &&String| !text.trim().is_empty();
        let filled = |text: &str, may_have_variables: bool| match may_have_variables && has_variable(text) {
            true => self.templates.fill(text, record),
            false => Ok(text.to_owned()),
        };
        let own_or = |role: &[&str], fallback: &str| match own(role).filter(is_given) {
            Some(text) => filled(text, record.values.len() > roles),
            None => filled(fallback, true),
        };
        let prompt = match source.template.trim() {
            "" => own_or(PROMPT, "")?,
            _ => self.templates.fill(&source.template, record)?,
        };
        if prompt.trim().is_empty() {
            return Err(EvaluationProblem::PromptMissing { line });
        } else if prompt.len() > MAX_FILLED_MEGABYTES << 20 {
            return Err(EvaluationProblem::PromptsTooLarge { limit_megabytes: MAX_FILLED_MEGABYTES });
        }
        let (expected, rubric) = (own_or(EXPECTED, &source.expected)?, own_or(RUBRIC, &source.rubric)?);
        let (has_expected, has_rubric) = (is_given(&&expected), is_given(&&rubric));
        let named = own(CHECK).filter(is_given).map(|name| check_named(name, line)).transpose()?;
        let implied = has_rubric.then_some(Check::Rubric).or(has_expected.then_some(Check::Equals));
        let check = named.or(source.check).or(implied);
        match check {
            None | Some(Check::Json) => {}
            Some(Check::Rubric) if has_rubric || has_expected => {}
            Some(Check::Equals | Check::Contains) if has_expected => {}
            Some(Check::Regex) if has_expected => {
                // The last line of the parser's message names the flaw, under a drawing of the pattern.
                let flaw = |error: regex::Error| error.to_string().lines().last().unwrap_or_default().to_owned();
                let compiled = self.grader.pattern(&expected).map_err(flaw);
                compiled.map_err(|flaw| EvaluationProblem::BadPattern { line, detail: flaw.replace("error: ", "") })?;
            }
            Some(_) => return Err(EvaluationProblem::ExpectedMissing { line }),
        }
        Ok(Case { prompt, check, expected, rubric })
    }
}

fn check_named(name: &str, line: usize) -> Result<Check, EvaluationProblem> {
    match name_of(name).as_str() {
        "valid_json" | "is_json" => Ok(Check::Json),
        "reg_ex" | "regexp" => Ok(Check::Regex),
        other => other.parse().map_err(|_| EvaluationProblem::UnknownCheck { line, name: start_of(name) }),
    }
}
