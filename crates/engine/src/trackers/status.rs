//! Telling an issue where its task stands, in one comment that is kept up to date.

use std::{
    collections::{HashMap, HashSet},
    sync::mpsc::{self, Receiver, Sender},
    time::{Duration, Instant},
};

use plenum_protocol::{Problem, Task, TaskCard, TaskColumn, TaskId, TrackerProblem};
use plenum_store::TrackedIssue;
use plenum_trackers::Stage;

use super::Connected;
use crate::{
    core::{Core, Response, later},
    saving, tasks,
};

/// How long a command that is over waits for its last post.
const PARTING: Duration = Duration::from_secs(10);

/// The issue as far as it was told, and whether that went well.
type Outcome = (TaskId, TrackedIssue, Result<(), Problem>);

pub struct State {
    /// One at a time for each task, so that an older word never replaces a newer one.
    posting: HashSet<TaskId>,
    /// What was last tried. A failure is not repeated at each change of the card.
    tried: HashMap<TaskId, String>,
    /// Not the engine's queue, which nobody serves once it ends.
    outcomes: (Sender<Outcome>, Receiver<Outcome>),
}

impl Default for State {
    fn default() -> Self {
        Self { posting: HashSet::new(), tried: HashMap::new(), outcomes: mpsc::channel() }
    }
}

/// For each change that this process makes to a card.
pub fn follow(core: &mut Core, card: &TaskCard) {
    if card.origin.is_some() && card.phase.is_some() && !core.trackers.posting.contains(&card.id) {
        let posted = post_if_changed(core, card);
        saving::report(core, posted);
    }
}

fn post_if_changed(core: &mut Core, card: &TaskCard) -> Result<(), Problem> {
    let (id, (stage, text)) = (card.id, standing(card));
    // A rival that loses says nothing about the issue.
    if core.trackers.tried.get(&id) == Some(&text) || stage.is_none() && card.arena.is_some() {
        return Ok(());
    }
    let Some(issue) = core.store.tracked_issue(id)?.filter(|issue| issue.told != text) else { return Ok(()) };
    let Some(connected) = tracker_of(core, card, &issue).ok().filter(|it| it.tracker.posts_status) else {
        return Ok(());
    };
    core.trackers.posting.insert(id);
    core.trackers.tried.insert(id, text);
    let (posting, handle, outcomes) =
        (post(core, card, &connected, issue), core.handle.clone(), core.trackers.outcomes.0.clone());
    core.network.spawn(async move {
        // Nobody listens once the engine has ended.
        outcomes.send(posting.await).ok();
        handle.post(|core| {
            while let Ok(outcome) = core.trackers.outcomes.1.try_recv() {
                settle(core, outcome);
            }
        });
    });
    Ok(())
}

pub fn post_now(core: &mut Core, task: TaskId) -> Result<Response, Problem> {
    let card = core.store.task(task)?.card;
    let issue = core.store.tracked_issue(task)?.ok_or(TrackerProblem::NoIssueToTell { task: task.0 })?;
    let (posting, handle) = (post(core, &card, &tracker_of(core, &card, &issue)?, issue), core.handle.clone());
    later(async move {
        let (_, issue, posted) = posting.await;
        let keep = move |core: &mut Core| {
            core.store.track_issue(task, &issue).and(posted)?;
            core.store.task(task).map(Task::from)
        };
        handle.call(keep).await
    })
}

/// Lets the posts that are on their way arrive.
pub fn end(core: &mut Core) {
    let began = Instant::now();
    while !core.trackers.posting.is_empty()
        && let Ok(outcome) = core.trackers.outcomes.1.recv_timeout(PARTING.saturating_sub(began.elapsed()))
    {
        settle(core, outcome);
    }
}

fn tracker_of(core: &Core, card: &TaskCard, issue: &TrackedIssue) -> Result<Connected, Problem> {
    let connected = super::find(core, card.project, issue.kind)?;
    let is_same = connected.tracker.api == issue.api && connected.tracker.path == issue.path;
    is_same.then_some(connected).ok_or_else(|| TrackerProblem::NotConnected { tracker: issue.path.clone() }.into())
}

fn post(
    core: &Core,
    card: &TaskCard,
    connected: &Connected,
    mut issue: TrackedIssue,
) -> impl Future<Output = Outcome> + Send + use<> {
    let (id, client, (stage, text)) = (card.id, connected.client(&core.vault), standing(card));
    async move {
        let posted = async {
            let client = client.await?;
            issue.comment = Some(client.comment(&issue.key, issue.comment.as_deref(), &text).await?);
            if let Some(stage) = stage {
                client.advance(&issue.key, stage).await?;
            }
            issue.told = text;
            Ok(())
        };
        let posted = posted.await;
        (id, issue, posted)
    }
}

fn settle(core: &mut Core, (task, issue, posted): Outcome) {
    core.trackers.posting.remove(&task);
    if let Err(problem) = posted {
        let unposted = TrackerProblem::StatusNotPosted { issue: format!("{} {}", issue.kind.title(), issue.key) };
        [unposted.into(), problem].iter().for_each(|problem| tasks::log_problem(core, task, None, problem));
    }
    // The card may have moved on meanwhile.
    match core.store.track_issue(task, &issue).and_then(|()| core.store.task_card(task)) {
        Ok(card) => card.iter().for_each(|card| follow(core, card)),
        Err(problem) => saving::report(core, Err(problem)),
    }
}

/// Fixed words only: an issue may be public, and a log, a cost or an error is not.
fn standing(card: &TaskCard) -> (Option<Stage>, String) {
    let (stage, words) = match (card.column, card.phase) {
        _ if card.is_merged() => (Some(Stage::Done), "the change is merged"),
        (TaskColumn::Done, _) => (None, "the task is closed there without a merge"),
        (TaskColumn::HumanReview, _) => (Some(Stage::InReview), "the change awaits a person's review"),
        (_, Some(_)) => (Some(Stage::Started), "work has begun"),
        (_, None) => (None, "work has not begun"),
    };
    let request = card.origin.iter().map(|origin| &origin.request_url).filter(|url| !url.is_empty());
    let request = String::from_iter(request.map(|url| format!("\n\nProposed in {url}")));
    (stage, format!("Task {} in Plenum: {words}.{request}", card.id))
}
