//! The one format that every specialist answers in, and its check against the project.
//!
//! Faults are worded for the model, which gets them back by [`correction`].

use std::str::FromStr;

use plenum_consensus::read_json_object;
use plenum_protocol::{
    findings::{Finding, Horizon},
    single_spaced,
};
use serde_json::Value;
use strum::VariantNames;

pub const MAX_FINDINGS: usize = 30;
const MAX_TITLE: usize = 160;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Markdown.
    pub summary: String,
    /// Those that passed, in the model's order.
    pub findings: Vec<Finding>,
    /// What is wrong with the whole, and why each of the others was left out.
    pub faults: Vec<String>,
}

pub(crate) fn format(is_roadmap: bool) -> String {
    let horizon = if is_roadmap { "\n  \"horizon\": \"now | next | later\"," } else { "" };
    let format = include_str!("../specialists/report-format.txt").trim_end();
    format.replace("HORIZON", horizon).replace("MOST", &MAX_FINDINGS.to_string())
}

/// What to say to a model whose report has faults.
pub fn correction(faults: &[String]) -> String {
    let faults = faults.join("\n- ");
    format!(
        "Your report was not accepted:\n- {faults}\n\nSend the whole JSON object again. Drop what you cannot back up."
    )
}

/// Reads a model's answer. `Err` is the fault of one that holds no report at all.
///
/// `text_of` gives the text of a project's file, which is empty for a folder or what is not text, and `None` for what
/// is not there. It is asked only for relative paths without `..`, and must itself refuse links that lead outside.
pub fn read(answer: &str, is_roadmap: bool, text_of: &dyn Fn(&str) -> Option<String>) -> Result<Report, String> {
    let object = read_json_object(answer, "findings", &[]).map(Value::Object).unwrap_or_default();
    let listed = object["findings"].as_array().ok_or("The answer holds no JSON object with a list \"findings\"")?;
    let mut report = Report::default();
    match required(&object, "summary") {
        Ok(summary) => report.summary = summary.into(),
        Err(fault) => report.faults.push(fault),
    }
    if listed.len() > MAX_FINDINGS {
        report.faults.push(format!("There are {} findings, and at most {MAX_FINDINGS} are taken", listed.len()));
    }
    for (number, value) in (1..).zip(listed.iter().take(MAX_FINDINGS)) {
        let is_same = |one: &Finding, other: &Finding| one.title == other.title && one.file == other.file;
        match finding(value, is_roadmap, text_of) {
            Ok(finding) if report.findings.iter().any(|earlier| is_same(earlier, &finding)) => {}
            Ok(finding) => report.findings.push(finding),
            Err(fault) => report.faults.push(format!("Finding {number}: {fault}")),
        }
    }
    Ok(report)
}

fn finding(value: &Value, is_roadmap: bool, text_of: &dyn Fn(&str) -> Option<String>) -> Result<Finding, String> {
    let title = single_spaced(required(value, "title")?);
    if title.chars().count() > MAX_TITLE {
        return Err(format!("\"title\" is longer than {MAX_TITLE} characters"));
    }
    let criteria = value["done_when"].as_array().map_or(std::slice::from_ref(&value["done_when"]), Vec::as_slice);
    let done_when: Vec<_> = criteria.iter().filter_map(filled).map(single_spaced).collect();
    if done_when.is_empty() {
        return Err("\"done_when\" must list at least one result to check".into());
    }
    let file = filled(&value["file"]).map(|file| file.replace('\\', "/").trim_start_matches("./").to_owned());
    // Without a file there is nothing to hold a quote against.
    let quote = file.as_ref().and(filled(&value["quote"])).unwrap_or_default();
    let line = match &file {
        Some(file) => locate(file, quote, value["line"].as_u64().unwrap_or(1) as usize, text_of)?,
        None => None,
    };
    Ok(Finding {
        title,
        detail: required(value, "detail")?.into(),
        priority: choice(value, "priority")?,
        effort: choice(value, "effort")?,
        horizon: is_roadmap.then(|| choice::<Horizon>(value, "horizon")).transpose()?,
        file,
        line,
        quote: quote.into(),
        done_when,
    })
}

/// The line where `quote` really starts. Models miscount, so `claimed` only chooses among several.
fn locate(
    file: &str,
    quote: &str,
    claimed: usize,
    text_of: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<usize>, String> {
    if file.starts_with('/') || file.contains(':') || file.split('/').any(|part| part == "..") {
        return Err(format!("{file:?} is not a path from the project's root"));
    }
    let text = text_of(file).ok_or_else(|| format!("the project has no file {file:?}"))?;
    if quote.is_empty() {
        return Ok(None);
    }
    let (mut flat, mut starts) = (String::new(), Vec::new());
    for line in text.lines() {
        starts.push(flat.len());
        flat.extend(line.split_whitespace().flat_map(|word| [word, " "]));
    }
    let quote = single_spaced(quote);
    let lines = flat.match_indices(&quote).map(|(offset, _)| starts.partition_point(|start| *start <= offset));
    let nearest = lines.min_by_key(|line| line.abs_diff(claimed));
    nearest.map(Some).ok_or_else(|| format!("its \"quote\" is not in {file:?}"))
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

fn required<'a>(object: &'a Value, key: &str) -> Result<&'a str, String> {
    filled(&object[key]).ok_or_else(|| format!("\"{key}\" must be a text that is not empty"))
}

fn choice<T: FromStr + VariantNames>(object: &Value, key: &str) -> Result<T, String> {
    let chosen = filled(&object[key]).and_then(|word| word.to_lowercase().parse().ok());
    chosen.ok_or_else(|| format!("\"{key}\" must be one of {}", T::VARIANTS.join(", ")))
}
