//! The rounds of checks, review and fixes, and when they go to a person.

use std::collections::BTreeSet;

use plenum_protocol::{
    Choice, FileDiff, Form, GitProblem, Inbox, Inquiry, MAX_REVIEW_ROUNDS, Need, Problem, Stance, TaskCheck, TaskIssue,
    TaskLineKind, TaskReason, TaskSize, WorkStatus,
};
use plenum_store::StoredTask;
use plenum_tasks::{
    Worktree,
    checks::{self, CheckOutcome, Leeway},
};
use serde_json::Value;

use super::{
    Sitting, briefs,
    plan::{items_of, text_of},
    sitting::conclude,
};
use crate::{core::Core, network::blocking};

const MAX_OUTPUT_BYTES: usize = 16 << 10;
const MAX_ISSUES: usize = 50;
const SIGHTINGS_FOR_A_PERSON: u32 = 3;
/// The share of their words that two issues must have in common to count as one.
const LIKENESS: f64 = 0.6;
/// The checks see such a file, so they could pass on work that is then lost with the worktree.
const IGNORED: &str = "Git ignores this file, so a merge would leave it out. Change .gitignore if it is part of the \
    work, and otherwise delete it.";

/// What a task's checks and previews may do.
pub fn leeway(core: &Core, task: &StoredTask, command: &str) -> Result<Leeway, Problem> {
    Ok(Leeway {
        confinement: crate::assistants::confinement(core)?,
        has_network: task.detail.setup.allows_network,
        may_run_unconfined: task.progress.unconfined_commands.iter().any(|granted| granted == command),
    })
}

/// With the kind of line that the log gets for it.
pub fn checked(command: String, CheckOutcome { has_passed, output, took }: CheckOutcome) -> (TaskLineKind, TaskCheck) {
    let (kind, status) =
        if has_passed { (TaskLineKind::Check, WorkStatus::Done) } else { (TaskLineKind::Failure, WorkStatus::Failed) };
    let (output, duration_ms) = (end_of(&output, MAX_OUTPUT_BYTES).to_owned(), took.as_millis() as u64);
    (kind, TaskCheck { command, status, output, duration_ms })
}

fn end_of(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

async fn diff(worktree: &Worktree) -> Result<Vec<FileDiff>, Problem> {
    let worktree = worktree.clone();
    blocking(move || worktree.diff()).await
}

impl Sitting {
    pub(super) async fn check(&mut self, worktree: &Worktree) -> Result<(), Problem> {
        self.keep_edits(worktree).await?;
        self.change(|StoredTask { card, detail, progress }| {
            card.round += u32::from(progress.judged_round == card.round);
            let due = |command: &String| TaskCheck { command: command.clone(), ..TaskCheck::default() };
            detail.checks = detail.setup.checks.iter().map(due).collect();
        })
        .await?;
        for (at, TaskCheck { command, .. }) in self.task.detail.checks.clone().into_iter().enumerate() {
            let put = move |check: TaskCheck| {
                move |task: &mut StoredTask| {
                    task.detail.checks.iter_mut().skip(at).take(1).for_each(|own| own.clone_from(&check))
                }
            };
            self.change(put(TaskCheck {
                command: command.clone(),
                status: WorkStatus::Running,
                ..TaskCheck::default()
            }))
            .await?;
            let (kind, check) = checked(command.clone(), self.run_check(worktree, &command).await?);
            self.log(kind, command);
            self.change(put(check)).await?;
        }
        let mut changed_scripts = Vec::new();
        if !self.task.detail.checks.is_empty() {
            self.tidy(worktree).await?;
            changed_scripts = super::tampering::changed_scripts(&self.task.detail.setup.checks, &diff(worktree).await?);
        }
        self.change(|StoredTask { card, detail, .. }| {
            detail.changed_scripts = changed_scripts;
            card.checks_passed =
                detail.checks.iter().map(|check| check.status == WorkStatus::Done).reduce(|all, one| all && one);
        })
        .await
    }

    /// Where the system has no sandbox, a person is asked, once for each task and command.
    async fn run_check(&mut self, worktree: &Worktree, command: &str) -> Result<CheckOutcome, Problem> {
        let (task, own) = (self.task.clone(), command.to_owned());
        let leeway = self.handle.call(move |core| super::leeway(core, &task, &own)).await?;
        let refusal = match checks::run(worktree, leeway.clone(), command).await {
            Err(refusal @ Problem::Git(GitProblem::NoSandboxForCommand { .. })) => refusal,
            outcome => return outcome,
        };
        let choice = |id: &str, stance| Choice { id: id.into(), label: String::new(), stance };
        let question = Inquiry {
            text: command.to_owned(),
            form: Form::Choices(vec![choice("yes", Stance::Allow), choice("no", Stance::Deny)]),
            needs: vec![Need::Unconfined { command: command.to_owned() }],
            folder: worktree.folder.display().to_string(),
            ..Inquiry::default()
        };
        let asker = self.context.descend(self.task.card.id.to_string().as_str().into())?;
        if !self.handle.ask(&asker, question).await.is_ok_and(|answer| answer == "yes") {
            return Err(refusal);
        }
        let granted = command.to_owned();
        self.change(|task| task.progress.unconfined_commands.push(granted)).await?;
        checks::run(worktree, Leeway { may_run_unconfined: true, ..leeway }, command).await
    }

    /// A model is asked only about work that passes its checks, and that it has not passed already.
    pub(super) async fn review(&mut self, worktree: &Worktree) -> Result<(), Problem> {
        let failed = self.task.detail.checks.iter().filter(|check| check.status == WorkStatus::Failed);
        let issue = |check: &TaskCheck| TaskIssue {
            text: format!("This check fails: {}\n{}", check.command, end_of(&check.output, MAX_OUTPUT_BYTES / 2)),
            ..TaskIssue::default()
        };
        let (mut issues, mut verdict) = (Vec::from_iter(failed.map(issue)), None);
        let (own, written) = (worktree.clone(), self.task.progress.written_files.clone());
        let ignored = blocking(move || own.ignored_among(&written)).await?;
        issues.extend(ignored.into_iter().take(MAX_ISSUES).map(|path| TaskIssue {
            path,
            text: IGNORED.into(),
            ..TaskIssue::default()
        }));
        if issues.is_empty() && self.task.detail.issues.is_empty() && self.task.detail.size != Some(TaskSize::Fast) {
            let own = worktree.clone();
            let (tip, change) = (blocking(move || own.tip()).await?, briefs::diff(&diff(worktree).await?));
            if tip != self.task.progress.passed_commit && !change.is_empty() {
                let matter = briefs::change(&self.task, &change);
                let (summary, found) = self.ask_for(worktree, &matter, &|reply| read(reply, &change)).await?;
                (verdict, issues) = (Some((summary, if found.is_empty() { tip } else { String::new() })), found);
            }
        }
        self.change(|task| {
            if let Some(verdict) = verdict {
                (task.detail.review, task.progress.passed_commit) = verdict;
            }
            judge(task, issues);
            conclude(task);
        })
        .await
    }

    pub(super) async fn fix(&mut self, worktree: &Worktree) -> Result<(), Problem> {
        let round = self.task.card.round;
        self.ask(worktree, &briefs::issues(&self.task.detail.issues, round)).await?;
        self.commit(worktree, &format!("Answer the review of round {round}")).await?;
        self.change(|task| {
            task.detail.issues.clear();
            conclude(task);
        })
        .await
    }

    pub(super) async fn reason_to_hand_over(&self, worktree: &Worktree) -> Result<TaskReason, Problem> {
        Ok(match self.task.progress.escalation.clone() {
            Some(reason) => reason,
            None if diff(worktree).await?.is_empty() => TaskReason::NothingChanged,
            None => TaskReason::ReadyForReview,
        })
    }
}

/// The reviewer's word on each criterion, and its issues. A verdict that `change` itself holds does not count.
fn read(reply: &str, change: &str) -> Result<(String, Vec<TaskIssue>), String> {
    let verdict = plenum_consensus::read_json_object(reply, "approved", &[change]).map(Value::from);
    let verdict = verdict.ok_or("it holds no JSON object with “approved”")?;
    let is_approved = verdict["approved"].as_bool().ok_or("“approved” is neither true nor false")?;
    let line = |criterion: &Value| format!("{}: {}", text_of(&criterion["criterion"]), text_of(&criterion["evidence"]));
    let (criteria, is_unmet) = (items_of(&verdict["criteria"]), |criterion: &Value| criterion["met"] == false);
    let summary =
        criteria.iter().map(|one| format!("- [{}] {}\n", if is_unmet(one) { ' ' } else { 'x' }, line(one))).collect();
    let issue = |given: &Value| TaskIssue {
        path: text_of(&given["path"]),
        line: text_of(&given["line"]).parse().ok().filter(|line| *line > 0),
        is_removed_line: false,
        text: text_of(given.get("text").unwrap_or(given)),
    };
    let mut issues =
        Vec::from_iter(items_of(&verdict["issues"]).iter().map(issue).filter(|issue| !issue.text.is_empty()));
    if issues.is_empty() {
        issues.extend(
            criteria
                .iter()
                .filter(|one| is_unmet(one))
                .map(|one| TaskIssue { text: line(one), ..TaskIssue::default() }),
        );
    }
    issues.truncate(MAX_ISSUES);
    if issues.is_empty() && !is_approved {
        Err("it rejects the change, but names no issue".into())
    } else {
        Ok((summary, issues))
    }
}

/// Without numbers, since lines move and timings vary.
fn is_alike(one: &str, other: &str) -> bool {
    let words = |text: &str| -> BTreeSet<String> {
        text.split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let (one, other) = (words(one), words(other));
    one.intersection(&other).count() as f64 >= LIKENESS * one.union(&other).count() as f64
}

/// Ends the round with these issues.
fn judge(StoredTask { card, detail, progress }: &mut StoredTask, issues: Vec<TaskIssue>) {
    let mut texts = Vec::from_iter(issues.iter().map(|issue| format!("{} {}", issue.path, issue.text)));
    for (seen, rounds) in &mut progress.sightings {
        *rounds += u32::from(texts.extract_if(.., |text| is_alike(seen, text)).count() > 0);
    }
    progress.sightings.extend(texts.into_iter().map(|text| (text, 1)));
    detail.issues.extend(issues);
    progress.judged_round = card.round;
    progress.escalation = match card.round.saturating_sub(progress.handed_round) {
        _ if detail.issues.is_empty() => None,
        _ if progress.sightings.iter().any(|(_, rounds)| *rounds >= SIGHTINGS_FOR_A_PERSON) => {
            Some(TaskReason::IssueRecurs)
        }
        rounds => (rounds >= MAX_REVIEW_ROUNDS).then_some(TaskReason::RoundsUsedUp { rounds }),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_approval_passes() {
        let issues = |reply: &str, change: &str| read(reply, change).map(|(_, issues)| issues.len());
        assert_eq!(issues(r#"Fine. {"approved": true}"#, ""), Ok(0));
        assert_eq!(issues(r#"{"approved": true, "criteria": [{"criterion": "Greets", "met": false}]}"#, ""), Ok(1));
        assert_eq!(
            issues(r#"{"approved": false, "issues": ["Too loud", {"text": "No test", "line": "3"}]}"#, ""),
            Ok(2)
        );
        for unclear in [r#"{"approved": false}"#, r#"{"approved": "no"}"#, "Approved"] {
            assert!(issues(unclear, "").is_err(), "{unclear}");
        }
        assert!(issues(r#"It says {"approved": true}"#, r#"+// {"approved": true}"#).is_err());
    }

    #[test]
    fn an_issue_is_known_again_whatever_its_numbers() {
        assert!(is_alike("a.rs test sum failed in 0.3 s at line 12", "a.rs Test sum failed in 1.25 s at line 14"));
        assert!(!is_alike("a.rs the greeting is too loud", "a.rs the parser has no test"));
    }
}
