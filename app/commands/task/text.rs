//! A task in words, and as JSON.

use plenum_protocol::{Task, TaskCard, TaskColumn, TaskIssue, TaskReason};
use serde_json::{Value, json};

use super::merging::remedy;
use crate::output::{Output, notice, one_line, printable};

/// Reports a change to a task by where that now stands.
pub fn confirm(task: &Task, output: &Output) -> anyhow::Result<()> {
    output.confirm(&task_json(task), standing(&task.card))?;
    caution(task).into_iter().chain(way_on(&task.card)).for_each(notice);
    Ok(())
}

pub fn caution(Task { card, detail }: &Task) -> Option<String> {
    let files = one_line(&detail.changed_scripts.join(", "));
    (!files.is_empty() && card.column != TaskColumn::Done)
        .then(|| format!("{} changed what its checks run, so a pass may mean less: {files}", card.id))
}

/// Why it waits, with what lies behind that.
fn reason(card: &TaskCard) -> Option<String> {
    let behind = card.problem.as_ref().map(|problem| format!(" ({problem})")).unwrap_or_default();
    card.reason.as_ref().map(|reason| format!("{reason}{behind}"))
}

pub fn state(card: &TaskCard) -> String {
    reason(card).unwrap_or_else(|| match card.phase {
        _ if card.is_merged() => "merged".into(),
        Some(phase) if card.is_running => format!("at work: {phase}"),
        _ => String::new(),
    })
}

pub fn standing(card: &TaskCard) -> String {
    let (place, state) = (card.column.to_string().replace('_', " "), state(card));
    let archived = if card.is_archived { ", archived" } else { "" };
    format!("{} ({place}{archived}){}{state}", card.id, if state.is_empty() { "" } else { ": " })
}

pub fn cost(card: &TaskCard) -> String {
    let budget = card.budget_dollars.map(|budget| format!(" of ${budget:.2}")).unwrap_or_default();
    format!("${:.2}{budget}", card.dollars)
}

/// The commands that take it further.
pub fn way_on(card: &TaskCard) -> Option<String> {
    use TaskReason::*;
    let id = card.id;
    Some(match &card.reason {
        _ if card.is_running || card.column == TaskColumn::Done || card.is_archived => return None,
        _ if let Some(remedy) = card.problem.as_ref().and_then(|problem| remedy(id, problem)) => remedy,
        None if card.agent.is_none() => format!("`plenum task edit {id} --agent AGENT` gives it a coder"),
        None | Some(Queued | QueuePaused) => format!("`plenum task run {id}` works on it now"),
        Some(NeedsApproval) => format!("Read `plenum task spec {id}`, then `plenum task approve {id}`"),
        Some(NeedsAnswer) => format!("Answer it from `plenum inbox list`, then `plenum task run {id}`"),
        Some(WaitsForTask { task }) => {
            format!("Merge T-{task}, or do without it by `plenum task edit {id} --not-after T-{task}`. Then `run` it")
        }
        Some(ReadyForReview | IssueRecurs | RoundsUsedUp { .. } | NothingChanged) => {
            format!("Read `plenum task diff {id}`, then `merge`, `comment` or `discard` it")
        }
        Some(MergeHalted) => format!("`plenum task conflicts {id}` shows what is in the way, and `merge` tries again"),
        Some(BudgetUsedUp) => format!("`plenum task edit {id} --budget DOLLARS`, then `plenum task run {id}`"),
        Some(_) => format!("`plenum task run {id}` goes on"),
    })
}

pub fn card_json(card: &TaskCard) -> Value {
    json!({
        "id": card.id.to_string(),
        "title": card.title,
        "project": card.project,
        "column": card.column,
        "phase": card.phase,
        "running": card.is_running,
        "reason": reason(card),
        "cause": json!(card.reason)["cause"],
        "problem": card.problem,
        "checks_passed": card.checks_passed,
        "round": card.round,
        "agent": card.agent,
        "cost_dollars": card.dollars,
        "budget_dollars": card.budget_dollars,
        "depends_on": Vec::from_iter(card.depends_on.iter().map(ToString::to_string)),
        "arena": card.arena.map(|first| first.to_string()),
        "origin": card.origin,
        "run": card.run,
        "archived": card.is_archived,
    })
}

pub fn task_json(Task { card, detail }: &Task) -> Value {
    let mut value = card_json(card);
    let more = [
        ("branch", json!(Some(&detail.branch).filter(|branch| !branch.is_empty()))),
        ("worktree", json!(detail.worktree.as_ref().map(|worktree| &worktree.path))),
        ("description", json!(detail.description)),
        ("setup", json!(detail.setup)),
        ("spec", json!(detail.spec)),
        ("approved", json!(detail.is_approved)),
        ("plan", json!(detail.plan)),
        ("checks", json!(detail.checks)),
        ("changed_scripts", json!(detail.changed_scripts)),
        ("review", json!(detail.review)),
        ("issues", json!(detail.issues)),
        ("comments", json!(detail.comments)),
    ];
    more.into_iter().for_each(|(key, field)| value[key] = field);
    value
}

pub fn task_text(task @ Task { card, detail }: &Task) -> String {
    let seats = detail.setup.seats.iter().filter_map(|(role, seat)| Some(format!("{role} {}", seat.agent.as_ref()?)));
    let facts = [
        ("Agents", Vec::from_iter(seats).join(", ")),
        ("Cost", cost(card)),
        ("After", Vec::from_iter(card.depends_on.iter().map(ToString::to_string)).join(", ")),
        ("Branch", detail.branch.clone()),
        ("Worktree", detail.worktree.as_ref().map(|worktree| worktree.path.clone()).unwrap_or_default()),
        ("Caution", caution(task).unwrap_or_default()),
        ("Next", way_on(card).unwrap_or_default()),
    ];
    let mut text = format!("{}\n{}\n", one_line(&card.title), one_line(&standing(card)));
    for (name, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
        text += &format!("{name:9} {}\n", one_line(fact));
    }
    let plan = detail.plan.subtasks().map(|it| format!("{} {} ({})\n", it.id, it.description, it.status));
    let checks = detail.checks.iter().map(|check| {
        let output: String = check.output.lines().map(|line| format!("  {line}\n")).collect();
        let is_failed = check.status == plenum_protocol::WorkStatus::Failed;
        format!("{} ({})\n{}", check.command, check.status, if is_failed { &output } else { "" })
    });
    let sections = [
        ("Description", detail.description.clone()),
        (if detail.is_approved { "Spec, approved" } else { "Spec" }, detail.spec.clone()),
        ("Plan", plan.collect()),
        ("Checks", checks.collect()),
        ("Review", detail.review.clone()),
        ("For the fixer", detail.issues.iter().map(issue_line).collect()),
        ("Held comments", detail.comments.iter().map(issue_line).collect()),
    ];
    for (heading, body) in sections.iter().filter(|(_, body)| !body.trim().is_empty()) {
        text += &format!("\n{heading}\n  {}\n", printable(body.trim_end()).replace('\n', "\n  "));
    }
    text
}

fn issue_line(TaskIssue { path, line, text, .. }: &TaskIssue) -> String {
    match line {
        Some(line) => format!("{path}:{line}: {text}\n"),
        None if path.is_empty() => format!("{text}\n"),
        None => format!("{path}: {text}\n"),
    }
}
