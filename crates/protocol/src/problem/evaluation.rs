//! What can go wrong with a prompt file or an evaluation. The rules of [`crate::AgentProblem`] hold here too.

use serde::{Deserialize, Serialize};

use crate::AgentName;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum EvaluationProblem {
    #[error("the prompts take more than {limit_megabytes} MB. Split the file")]
    PromptsTooLarge { limit_megabytes: usize },
    #[error("the file has more than {limit} prompts. Split it")]
    TooManyPrompts { limit: usize },
    #[error("line {line} has more than {limit} columns. Remove those that no prompt uses")]
    TooManyVariables { line: usize, limit: usize },
    #[error("the file holds no prompts")]
    NoPrompts,
    #[error("line {line} is not UTF-8 text. Save the file as UTF-8 (in Excel, “CSV UTF-8”) or as .xlsx")]
    PromptsNotText { line: usize },
    #[error("the workbook cannot be read ({detail}). Save it again as .xlsx, with no password")]
    WorkbookUnreadable { detail: String },
    #[error("say which sheet holds the prompts: {sheets}")]
    SheetNeeded { sheets: String },
    #[error(
        "no column is named “prompt”, and line {line} begins “{start}”. Add that heading, or give a template that names the columns"
    )]
    NoPromptColumn { line: usize, start: String },
    #[error("line {line} has “{name}” twice. Rename or remove one")]
    HeadingTwice { line: usize, name: String },
    #[error(
        "line {line} has “{start}” under no heading. Name that column, or put quotes round a cell that holds the separator"
    )]
    CellWithoutHeading { line: usize, start: String },
    #[error(
        "line {line} has a quote that does not enclose its cell. Put quotes round the whole cell, and double those inside it"
    )]
    StrayQuote { line: usize },
    #[error("row {line} holds the error {value}. Correct that cell")]
    SpreadsheetError { line: usize, value: String },
    #[error(
        "line {line} is not a JSON object ({detail}). Write one on each line, such as {example}",
        example = r#"{"prompt": "…"}"#
    )]
    BadJsonLine { line: usize, detail: String },
    #[error("line {line} has no prompt. Write one, or remove the line")]
    PromptMissing { line: usize },
    #[error("line {line} has no variable “{name}”. Add that column, or put the text in a Jinja raw block")]
    VariableMissing { line: usize, name: String },
    #[error("the template fails on line {line} ({detail}). Correct it, or put the text in a Jinja raw block")]
    BadPromptTemplate { line: usize, detail: String },
    #[error("line {line} names the check “{name}”. Write equals, contains, regex, json or rubric")]
    UnknownCheck { line: usize, name: String },
    #[error("line {line} has nothing to check the answer against. Give an expected answer, or a rubric for a judge")]
    ExpectedMissing { line: usize },
    #[error("the regular expression for line {line} is not valid ({detail}). Correct it")]
    BadPattern { line: usize, detail: String },
    #[error("a rubric needs a judge. Name an agent as the judge")]
    RubricNeedsJudge,
    #[error("no prompt has a rubric, so the judge has nothing to do. Give a rubric, or no judge")]
    JudgeNeedsRubric,
    #[error("an evaluation takes 1 to {limit} agents")]
    EvaluationAgentCount { limit: usize },
    #[error("a connection takes 1 to {limit} calls at once, and a budget is a number of dollars, zero or more")]
    BadEvaluationLimits { limit: u32 },
    #[error("{agent} has no known price, so a budget could not hold it. Set its price, or leave the budget out")]
    BudgetNeedsPrice { agent: AgentName },
    #[error("the budget of ${budget_dollars} is used up. Resume with a higher one")]
    BudgetUsedUp { budget_dollars: f64 },
    #[error("this evaluation is running already")]
    EvaluationRunning,
    #[error("no agent has answered this prompt yet")]
    RowUnanswered,
}
