//! What a card, a row and a task's own tab say alike.

use egui::Color32;
use plenum_protocol::{Problem, TaskCard, TaskColumn, TaskPhase, TaskReason, TaskRole};
use plenum_widgets::{icons, theme::Palette};

use crate::{format, i18n};

pub fn column(column: TaskColumn) -> String {
    match column {
        TaskColumn::Backlog => t!("board-backlog"),
        TaskColumn::Queue => t!("board-queue"),
        TaskColumn::SpecReview => t!("board-spec-review"),
        TaskColumn::InProgress => t!("board-in-progress"),
        TaskColumn::AiReview => t!("board-ai-review"),
        TaskColumn::HumanReview => t!("board-human-review"),
        TaskColumn::Done => t!("board-done"),
    }
}

pub fn phase(phase: TaskPhase) -> String {
    match phase {
        TaskPhase::Spec => t!("board-phase-spec"),
        TaskPhase::Plan => t!("board-phase-plan"),
        TaskPhase::Build => t!("board-phase-build"),
        TaskPhase::Review => t!("board-phase-review"),
    }
}

pub fn role(role: TaskRole) -> String {
    match role {
        TaskRole::Writer => t!("board-role-writer"),
        TaskRole::Planner => t!("board-role-planner"),
        TaskRole::Coder => t!("board-role-coder"),
        TaskRole::Reviewer => t!("board-role-reviewer"),
        TaskRole::Fixer => t!("board-role-fixer"),
    }
}

/// Such as “Build, step 4 of 5”.
pub fn progress(card: &TaskCard) -> String {
    match (card.column, card.phase, card.checks_passed) {
        _ if card.is_merged() => t!("board-merged"),
        (_, None, _) => t!("board-not-started"),
        _ if card.reason == Some(TaskReason::NeedsApproval) => t!("board-spec-ready"),
        (TaskColumn::HumanReview, _, Some(true)) => t!("board-checks-pass"),
        (TaskColumn::HumanReview, _, Some(false)) => t!("board-checks-fail"),
        (_, Some(TaskPhase::Build), _) if card.subtasks > 1 => {
            t!("board-step", step = card.subtasks.min(card.subtasks_done + 1), steps = card.subtasks)
        }
        (_, Some(TaskPhase::Review), _) if card.round > 0 => t!("board-round", round = card.round),
        (_, Some(current), _) => phase(current),
    }
}

/// Whole dollars go without their cents, since a card is narrow.
pub fn dollars(amount: f64) -> String {
    if amount.fract() == 0.0 { t!("dollars", value = format::decimal(amount, 0)) } else { format::dollars(amount) }
}

/// Empty while nothing is spent and there is no budget.
pub fn cost(card: &TaskCard) -> String {
    match card.budget_dollars.map(dollars) {
        Some(budget) if card.column == TaskColumn::Backlog && card.dollars == 0.0 => {
            t!("board-budget-of", budget = budget)
        }
        Some(budget) => t!("board-spent-of", amount = dollars(card.dollars), budget = budget),
        None if card.dollars > 0.0 => dollars(card.dollars),
        None => String::new(),
    }
}

pub fn reason_color(palette: &Palette, reason: &TaskReason) -> Color32 {
    match reason {
        _ if reason.is_fault() => palette.danger,
        _ if reason.needs_person() => palette.warning,
        _ => palette.text_muted,
    }
}

/// Its sign, and as few words as fit a card.
pub fn reason(reason: &TaskReason) -> (&'static str, String) {
    let icon = match reason {
        TaskReason::Queued => icons::HOURGLASS,
        TaskReason::QueuePaused | TaskReason::TaskPaused => icons::PAUSE,
        TaskReason::WaitsForTask { .. } => icons::LINK,
        TaskReason::NeedsApproval | TaskReason::ReadyForReview => icons::USER,
        TaskReason::NeedsAnswer => icons::HAND,
        TaskReason::IssueRecurs | TaskReason::RoundsUsedUp { .. } => icons::REPEAT,
        TaskReason::NothingChanged => icons::EMPTY,
        TaskReason::BudgetUsedUp => icons::COINS,
        TaskReason::UsageLimit => icons::GAUGE,
        TaskReason::AgentOffline { .. } => icons::PLUGS,
        TaskReason::TaskStopped => icons::STOP_CIRCLE,
        TaskReason::MergeHalted => icons::GIT_MERGE,
        TaskReason::Discarded => icons::TRASH,
        _ => icons::WARNING_CIRCLE,
    };
    (icon, i18n::cause(reason))
}

pub fn is_at_daily_limit(card: &TaskCard) -> bool {
    card.reason == Some(TaskReason::UsageLimit) && matches!(card.problem.as_deref(), Some(Problem::Activity(_)))
}

/// The way on from why it waits, under what lies behind that.
pub fn explanation(card: &TaskCard) -> Option<String> {
    let way_on = match card.reason.as_ref()? {
        TaskReason::Queued => t!("board-way-queued"),
        TaskReason::QueuePaused => t!("board-way-queue-paused"),
        TaskReason::WaitsForTask { task } => t!("board-way-task", task = task),
        TaskReason::NeedsAnswer => t!("board-way-answer"),
        TaskReason::IssueRecurs | TaskReason::RoundsUsedUp { .. } => t!("board-way-review"),
        TaskReason::NothingChanged => t!("board-way-unchanged"),
        TaskReason::BudgetUsedUp => t!("board-way-budget"),
        TaskReason::UsageLimit if is_at_daily_limit(card) => t!("board-way-daily-limit"),
        TaskReason::UsageLimit => t!("board-way-limit"),
        TaskReason::AgentOffline { .. } => t!("board-way-offline"),
        TaskReason::PlanUnreadable => t!("board-way-plan"),
        TaskReason::StepFailed => t!("board-way-failed"),
        TaskReason::MergeHalted if card.problem.is_none() => t!("board-way-conflicts"),
        TaskReason::MergeHalted => t!("board-way-merge"),
        TaskReason::TaskPaused | TaskReason::TaskStopped | TaskReason::TaskInterrupted => t!("board-way-resume"),
        _ => return None,
    };
    Some(card.problem.iter().fold(way_on, |way_on, problem| format!("{}\n{way_on}", i18n::cause(problem))))
}

pub fn name(card: &TaskCard) -> String {
    format!("{} {}", card.id, card.title)
}

/// All that a card shows under its title, for a screen reader.
pub fn state(card: &TaskCard) -> String {
    let agent = card.agent.as_ref().map(ToString::to_string);
    let why = card.reason.as_ref().map(|why| reason(why).1);
    let parts = [Some(column(card.column)), Some(progress(card)), agent, Some(cost(card)), why];
    Vec::from_iter(parts.into_iter().flatten().filter(|part| !part.is_empty())).join(", ")
}
