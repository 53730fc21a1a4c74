//! What a task has changed: its diff, preview and worktree, and the way to the base branch.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};
use indicatif::DecimalBytes;
use plenum_protocol::{
    ChangeCommand, Event, FileDiff, PreviewAction, Remedy, Task, TaskId, TaskLineKind, TaskPreview, WorktreeUsage,
};
use serde_json::{Value, json};

use super::{cards, merging, read, running::lines_after, text};
use crate::{
    client::{Client, Signal},
    output::{Output, notice, one_line, printable},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Print what a task has changed
    Diff {
        id: TaskId,
        /// Only count each file's lines
        #[arg(long)]
        stat: bool,
    },
    /// Run a task's preview command in its worktree and the sandbox, until it ends or Ctrl+C
    Preview {
        id: TaskId,
        /// A shell command in place of the task's own
        command: Option<String>,
    },
    /// Land a task's work on the branch that it started from. In an arena it wins, and its rivals are discarded
    Merge(merging::Arguments),
    /// Show where a task and its base branch clash, and what a model has proposed
    Conflicts { id: TaskId },
    /// Give a task up. Its work stays under a rescue ref
    Discard { id: TaskId },
    /// Put right a task whose worktree was deleted or switched, or whose base branch is gone
    Repair {
        id: TaskId,
        #[command(flatten)]
        way: Way,
    },
    /// Compare a task with its rivals
    Arena {
        id: TaskId,
        /// Count this one as the best, on the leaderboard
        #[arg(long)]
        vote: bool,
    },
    /// List the tasks' worktrees with their sizes, or remove some. Their work is committed first, and branches stay
    Worktrees {
        /// Remove those of these tasks, or without an ID those that nothing needs any more
        #[arg(long, value_name = "ID", num_args = 0..)]
        clean: Option<Vec<TaskId>>,
    },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Way {
    /// Make the worktree anew, or put it back on the task's branch
    #[arg(long)]
    restore: bool,
    /// Take what the switched worktree now holds as the task's work
    #[arg(long)]
    adopt: bool,
    /// Land the task on this branch instead
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Diff { id, stat } => {
            let files: Vec<FileDiff> = client.request(ChangeCommand::Diff { task: id })?;
            let row = |file: &FileDiff| [file.path().to_owned(), format!("+{} −{}", file.added, file.removed)];
            if stat || files.is_empty() {
                return output.list(&files, file_json, (["FILE", "LINES"], row), "It has changed nothing");
            }
            output.report(&files.iter().map(file_json).collect(), || files.iter().map(file_text).collect())
        }
        Action::Preview { id, command } => preview(id, command.unwrap_or_default(), client, output),
        Action::Merge(arguments) => merging::merge(arguments, client, output),
        Action::Conflicts { id } => merging::show_conflicts(id, client, output),
        Action::Discard { id } => apply(id, ChangeCommand::Discard { task: id }, client, output),
        Action::Repair { id, way } => {
            let remedy = way.base.map_or(if way.adopt { Remedy::Adopt } else { Remedy::Restore }, Remedy::Base);
            apply(id, ChangeCommand::Repair { task: id, remedy }, client, output)
        }
        Action::Arena { id, vote } => arena(id, vote, client, output),
        Action::Worktrees { clean } => worktrees(clean, client, output),
    }
}

fn apply(id: TaskId, command: ChangeCommand, client: &mut Client, output: &Output) -> Result<()> {
    client.request::<()>(command)?;
    text::confirm(&read(id, client)?, output)
}

fn file_json(file: &FileDiff) -> Value {
    let mut value = json!(file);
    value["path"] = file.path().into();
    value
}

fn file_text(file: &FileDiff) -> String {
    let remark = match &file.mode_change {
        _ if file.is_binary => Some("binary"),
        _ if file.is_too_large() => Some("too large to show"),
        mode => mode.as_deref(),
    };
    let remark = remark.map(|remark| one_line(&format!("# {}: {remark}", file.path())) + "\n");
    remark.unwrap_or_default() + &printable(&file.unified())
}

fn preview(task: TaskId, command: String, client: &mut Client, output: &Output) -> Result<()> {
    client.catch_interrupts()?;
    // How it ends is a line of the task's log.
    let mut logged = 0;
    lines_after(task, &mut logged, client)?;
    let mut preview: TaskPreview =
        client.request(ChangeCommand::Preview { task, action: PreviewAction::Start(command) })?;
    let mut shown = String::new();
    loop {
        if !output.json {
            output.write(&printable(unseen(&shown, &preview.output)))?;
            shown.clone_from(&preview.output);
        }
        if !preview.is_running {
            let line_end = || if shown.is_empty() || shown.ends_with('\n') { "" } else { "\n" }.to_owned();
            let lines = lines_after(task, &mut logged, client)?;
            let has_failed =
                lines.iter().any(|line| line.kind == TaskLineKind::Failure && preview.command.starts_with(&line.text));
            let TaskPreview { command, output: printed, url, .. } = preview;
            output
                .report(&json!({"command": command, "output": printed, "url": url, "failed": has_failed}), line_end)?;
            ensure!(!has_failed, "the preview failed");
            return Ok(());
        }
        let is_second = client.was_interrupted;
        let action = match client.next(Duration::MAX)?.context("the engine ended")? {
            Signal::Interrupt if is_second => bail!("interrupted"),
            Signal::Interrupt => PreviewAction::Stop,
            _ if output.reader_left() => PreviewAction::Stop,
            Signal::Event(event) if matches!(*event, Event::TaskPreview(_)) => PreviewAction::Show,
            Signal::Event(_) => continue,
        };
        preview = client.request(ChangeCommand::Preview { task, action })?;
    }
}

/// Each is the end of one text, and `now` is the later.
fn unseen<'a>(before: &str, now: &'a str) -> &'a str {
    before.char_indices().find_map(|(start, _)| now.strip_prefix(&before[start..])).unwrap_or(now)
}

fn arena(id: TaskId, votes: bool, client: &mut Client, output: &Output) -> Result<()> {
    let first = read(id, client)?.card.arena.ok_or(plenum_protocol::GitProblem::NotInArena)?;
    if votes {
        client.request::<()>(ChangeCommand::Vote { task: id })?;
        notice(format_args!("Voted for {id}"));
    }
    let mut rivals = Vec::new();
    for card in cards(client)?.into_iter().filter(|card| card.arena == Some(first)) {
        let task = read(card.id, client)?;
        let files = client.request::<Vec<FileDiff>>(ChangeCommand::Diff { task: card.id }).ok();
        rivals.push((task, files));
    }
    rivals.sort_by_key(|(task, _)| task.card.id);
    let value = |(task, files): &(Task, Option<Vec<FileDiff>>)| {
        let mut value = text::task_json(task);
        value["files"] = json!(files.as_ref().map(|files| Value::from_iter(files.iter().map(file_json))));
        value
    };
    let row = |(Task { card, detail }, files): &(Task, Option<Vec<FileDiff>>)| {
        let size = files.as_ref().map(|files| {
            let sum = |lines: fn(&FileDiff) -> u32| files.iter().map(lines).sum::<u32>();
            format!("{} +{} −{}", files.len(), sum(|file| file.added), sum(|file| file.removed))
        });
        [
            card.id.to_string(),
            detail.setup.agent(plenum_protocol::TaskRole::Coder).map(ToString::to_string).unwrap_or_default(),
            size.unwrap_or_default(),
            card.checks_passed.map_or("", |passed| if passed { "passed" } else { "failed" }).to_owned(),
            text::cost(card),
            text::state(card),
        ]
    };
    output.list(&rivals, value, (["ID", "CODER", "FILES", "CHECKS", "COST", "STATE"], row), "")
}

fn worktrees(clean: Option<Vec<TaskId>>, client: &mut Client, output: &Output) -> Result<()> {
    let mut all: Vec<WorktreeUsage> = client.request(ChangeCommand::Worktrees)?;
    if let Some(ids) = &clean {
        if let Some(id) = ids.iter().find(|id| all.iter().all(|usage| usage.task != Some(**id))) {
            bail!("{id} has no worktree");
        }
        let is_named = |usage: &WorktreeUsage| usage.task.is_some_and(|id| ids.contains(&id));
        all.retain(|usage| if ids.is_empty() { usage.is_stale && !usage.is_in_use } else { is_named(usage) });
        for usage in &all {
            client.request::<()>(ChangeCommand::CleanUp { folder: usage.folder.clone() })?;
        }
    }
    let value = |usage: &WorktreeUsage| {
        let WorktreeUsage { folder, project, task, title, bytes, is_in_use, is_stale } = usage;
        json!({
            "id": task.map(|id| id.to_string()), "title": title, "folder": folder, "project": project,
            "bytes": bytes, "in_use": is_in_use, "stale": is_stale,
        })
    };
    let row = |usage: &WorktreeUsage| {
        let state = match () {
            () if clean.is_some() => "removed",
            () if usage.is_in_use => "in use",
            () if usage.is_stale => "not needed",
            () => "",
        };
        let id = usage.task.map(|id| id.to_string()).unwrap_or_default();
        [id, DecimalBytes(usage.bytes).to_string(), state.to_owned(), usage.folder.display().to_string()]
    };
    let hint = if clean.is_some() { "Nothing to clean up" } else { "No worktrees" };
    output.list(&all, value, (["ID", "SIZE", "STATE", "FOLDER"], row), hint)
}

#[test]
fn only_what_is_new_of_a_previews_output_is_printed() {
    let cases = [("", "ab", "ab"), ("ab", "abc", "c"), ("aéc", "écd", "d"), ("ab", "xy", "xy"), ("ab", "ab", "")];
    cases.into_iter().for_each(|(before, now, new)| assert_eq!(unseen(before, now), new));
}
