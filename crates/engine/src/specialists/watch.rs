//! The workflow step that runs a project's checks, and files a repair task when one fails.

use std::path::Path;

use plenum_protocol::{Problem, TaskColumn, TaskDraft, TaskId, TaskOrigin, TaskProject, TrackerProblem, fenced};
use plenum_tasks::{
    Trial, Worktrees,
    checks::{self, Leeway},
};
use serde_json::{Value, json};

use crate::{
    assistants,
    core::{Core, Handle},
    network::blocking,
    tasks,
};

const SOURCE: &str = "watch";
const MAX_OUTPUT_BYTES: usize = 6000;

/// `name` is a project's name or its folder.
pub async fn run(handle: &Handle, name: String) -> Result<Value, Problem> {
    let look_up = move |core: &mut Core| {
        Ok((find(core, name.trim())?, assistants::confinement(core)?, Worktrees::beside(core.store.folder())))
    };
    let (project, confinement, worktrees) = handle.call(look_up).await?;
    if project.defaults.checks.is_empty() {
        return Err(TrackerProblem::NothingToWatch.into());
    }
    let (path, base) = (project.path.clone(), project.defaults.base.clone());
    let begin = move || Trial::new(&worktrees, Path::new(&path), &base).and_then(|trial| Ok((trial.0.tip()?, trial)));
    let (commit, trial) = blocking(begin).await?;
    let leeway = Leeway { confinement, has_network: project.defaults.allows_network, may_run_unconfined: false };
    let (base, mut failures) = (trial.0.base.clone(), Vec::new());
    for command in &project.defaults.checks {
        let outcome = checks::run(&trial.0, leeway.clone(), command).await?;
        failures.extend((!outcome.has_passed).then(|| (command.clone(), outcome.output)));
    }
    blocking(move || {
        drop(trial);
        Ok(())
    })
    .await?;
    let mut result = json!({"passed": failures.is_empty(), "commit": commit, "task": null});
    if !failures.is_empty() {
        result["task"] =
            handle.call(move |core| file(core, project, base, commit, &failures)).await?.to_string().into();
    }
    Ok(result)
}

fn find(core: &Core, name: &str) -> Result<TaskProject, Problem> {
    let mut projects = core.store.task_board()?.projects;
    projects.retain(|project| project.name == name || Path::new(&project.path) == Path::new(name));
    let only = projects.pop().filter(|_| projects.is_empty());
    Ok(only.ok_or_else(|| TrackerProblem::NoSuchProject { name: name.into() })?)
}

/// None is filed while an earlier one is open, or if this commit has had one.
fn file(
    core: &mut Core,
    project: TaskProject,
    base: String,
    commit: String,
    failures: &[(String, String)],
) -> Result<TaskId, Problem> {
    let key = format!("{commit:.12}");
    let earlier = core.store.tasks_of(project.id)?.into_iter().rfind(|card| {
        let is_open = card.column != TaskColumn::Done && !card.is_archived;
        card.origin.as_ref().is_some_and(|origin| origin.source == SOURCE && (is_open || origin.key == key))
    });
    if let Some(card) = earlier {
        return Ok(card.id);
    }
    let shown = |(command, output): &(String, String)| {
        let end = &output[output.ceil_char_boundary(output.len().saturating_sub(MAX_OUTPUT_BYTES))..];
        let listing = format!("$ {command}\n{}", end.trim_end());
        format!("\n\n{}", fenced("", &listing))
    };
    let description = format!(
        "These checks fail on {base} at {key}. Find the cause and mend it. Skipping a test or loosening a check is no repair.{}",
        String::from_iter(failures.iter().map(shown))
    );
    let title = crate::checks::title_of(&format!("Repair the checks on {base}"));
    let origin = Some(TaskOrigin { source: SOURCE.into(), key, ..TaskOrigin::default() });
    let mut draft = TaskDraft { title, description, origin, ..TaskDraft::default() };
    draft.setup.base = base;
    Ok(tasks::add_to(core, project, draft)?.card.id)
}
