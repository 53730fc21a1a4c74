//! Opening a pull request for a task, and reviewing anybody's.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use plenum_consensus::read_json_object;
use plenum_protocol::{
    AgentName, AgentSettings, Assignment, Column, ConversationId, KeyLimits, Level, Problem, ProjectId, PullReview,
    Secret, Task, TaskColumn, TaskId, TaskProblem, Tracker, TrackerProblem, address, fence_for,
};
use plenum_store::{StoredTask, TrackedIssue};
use plenum_tasks::Repository;
use plenum_trackers::{Proposal, defused, locate, review};

use super::Connected;
use crate::{
    consulting::Consultation,
    conversations,
    core::{Core, Response, later},
    gate::unconfined,
    network::blocking,
    runs, tasks,
};

const REMOTES: [&str; 2] = ["origin", "upstream"];
/// GitHub takes 65,536 in all.
const MAX_SPEC_CHARACTERS: usize = 30_000;

pub(super) fn code_host(core: &Core, project: ProjectId) -> Result<Connected, Problem> {
    let host = super::all_of(core, project)?.into_iter().find(|connected| connected.tracker.kind.hosts_code());
    Ok(host.ok_or(TrackerProblem::NoCodeHost)?)
}

pub fn propose(core: &mut Core, id: TaskId, is_draft: bool) -> Result<Response, Problem> {
    // Git signs in with the user's credentials, by programs that the repository's settings name.
    unconfined::check(core, KeyLimits::PUSH_GRANT)?;
    let task = core.store.task(id)?;
    let host = code_host(core, task.card.project)?;
    let is_ready = task.card.column == TaskColumn::HumanReview && !task.card.is_running;
    let worktree = tasks::worktree_of(core, &task)?
        .filter(|_| is_ready)
        .ok_or(TrackerProblem::NotReadyToPropose { task: id.0 })?;
    let body = description(&task, core.store.tracked_issue(id)?, &host.tracker);
    let (handle, key, client) = (core.handle.clone(), host.key(&core.vault), host.client(&core.vault));
    later(async move {
        let (client, own) = (client.await?, worktree.clone());
        // What a person has edited there is part of the diff that they saw.
        blocking(move || own.prepare().and_then(|()| own.commit("Keep what was left uncommitted"))).await?;
        push(&worktree.project, &worktree.branch, host.tracker, key.await?).await?;
        let proposal = Proposal {
            branch: &worktree.branch,
            base: &worktree.base,
            title: &defused(&task.card.title),
            body: &body,
            is_draft,
        };
        let url = client.propose(&proposal).await?;
        let note = move |task: &mut StoredTask| {
            task.card.origin.get_or_insert_default().request_url = url;
            Ok(())
        };
        handle.call(move |core| tasks::change(core, id, note).map(Task::from)).await
    })
}

/// Git signs in as it does for the user, and failing that with the tracker's key, if the remote is that same site.
async fn push(project: &Path, branch: &str, tracker: Tracker, key: Option<Secret>) -> Result<(), Problem> {
    let (project, kind, path) = (project.to_owned(), tracker.kind, tracker.path);
    let (repository, remote, url, api) = blocking(move || {
        let repository = Repository::open(&project)?;
        for remote in REMOTES {
            let url = repository.remote_url(remote)?.unwrap_or_default();
            if let Some(place) =
                locate(Some(kind), &url, "").ok().filter(|place| place.path.eq_ignore_ascii_case(&path))
            {
                return Ok((repository, remote, url, place.api));
            }
        }
        Err(TrackerProblem::NoRemoteFor { repository: path }.into())
    })
    .await?;
    let pushed = repository.push(remote, branch, None).await;
    let is_same_site = url.starts_with("http") && address::same_origin(&api, &tracker.api);
    let Some(key) = key.filter(|_| pushed.is_err() && is_same_site) else { return pushed };
    let header = format!("Authorization: Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{}", key.expose())));
    repository.push(remote, branch, Some((&url, &header))).await
}

fn description(StoredTask { card, detail, .. }: &StoredTask, issue: Option<TrackedIssue>, host: &Tracker) -> String {
    let what = if detail.spec.trim().is_empty() { &detail.description } else { &detail.spec };
    let mut parts = vec![defused(&String::from_iter(what.trim().chars().take(MAX_SPEC_CHARACTERS)))];
    let checks = detail.checks.iter().map(|check| {
        let has_passed = check.status == plenum_protocol::WorkStatus::Done;
        format!("{}: {}\n", if has_passed { "passed" } else { "NOT PASSED" }, check.command)
    });
    let checks = defused(&String::from_iter(checks));
    parts.push(match fence_for(&checks) {
        _ if checks.is_empty() => "No checks were run.".into(),
        fence => format!("Checks:\n{fence}\n{checks}{fence}"),
    });
    // A bare number would name another repository's issue. Linear's integration finds its own keys.
    let is_named = |issue: &TrackedIssue| !issue.kind.hosts_code() || issue.api == host.api && issue.path == host.path;
    parts.extend(issue.filter(is_named).map(|issue| format!("Closes {}", issue.key)));
    parts.push(format!("Written by agents, as task {} in Plenum.", card.id));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

pub fn review(
    core: &mut Core,
    project: ProjectId,
    number: u64,
    agent: AgentName,
    chat: ConversationId,
) -> Result<Response, Problem> {
    conversations::check_new(core, chat)?;
    runs::model_of(core, &agent)?;
    let (handle, client) = (core.handle.clone(), code_host(core, project)?.client(&core.vault));
    // A stranger may have written the diff, so an assistant reads it without its tools.
    let assignment = Assignment { level: Some(Level::Answer), ..Assignment::default() };
    let settings = AgentSettings { reply_schema: Some(review::reply_schema()), assignment, ..AgentSettings::default() };
    later(async move {
        let pull = client.await?.pull(number).await?;
        let (prompts, left_out) = pull.prompts();
        if prompts.is_empty() {
            return Err(TrackerProblem::PullHasNoText { number }.into());
        }
        let (title, column) = (format!("#{number} {}", pull.title), Column::new(agent.clone(), settings));
        let (consultation, mut summaries, mut remarks) =
            (Consultation { handle, chat, title, column }, Vec::new(), Vec::new());
        for prompt in prompts {
            let reply =
                read_json_object(&consultation.ask(None, prompt).await?.text(), "remarks", &[]).unwrap_or_default();
            let unusable = || TaskProblem::UnusableReply { agent: agent.clone(), detail: "it holds no review".into() };
            let (summary, more) = review::read_reply(&reply.into()).ok_or_else(unusable)?;
            summaries.push(summary);
            remarks.extend(more);
        }
        let review::Pull { title, url, head, .. } = pull;
        Ok(PullReview { number, title, url, head, agent, summary: summaries.join("\n\n"), remarks, left_out })
    })
}
