//! Works on tasks in this process until each needs a person, and tells how they go.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, Subcommand};
use plenum_protocol::{
    Event, Task, TaskCard, TaskColumn, TaskCommand, TaskEvent, TaskId, TaskLine, TaskLineKind, TaskPhase, TaskReason,
};
use serde_json::{Value, json};
use strum::VariantArray;

use super::{cards, change, read, text};
use crate::{
    client::{Client, Signal},
    family::Family,
    input,
    output::{Output, local_time, notice, one_line, printable},
    questions::{self, WaitsForPerson},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Start tasks, or go on from where they halted, until each needs a person
    Run(Start),
    /// Let the step at work finish, and start no more, in whichever process the task runs
    Pause { id: TaskId },
    /// End the step at work, in whichever process the task runs. `run` goes on
    Stop { id: TaskId },
    /// Print what a task's agents and checks have done
    Log {
        id: TaskId,
        /// Go on printing until it comes to rest
        #[arg(long)]
        follow: bool,
    },
}

#[derive(Args)]
pub struct Start {
    #[arg(value_name = "ID", required_unless_present = "queue")]
    ids: Vec<TaskId>,
    /// Also all that are in the queue
    #[arg(long)]
    queue: bool,
    /// Forget the results of this phase and of those after it. Commits stay
    #[arg(long, value_name = "PHASE", conflicts_with = "queue")]
    #[arg(value_parser = input::one_of(TaskPhase::VARIANTS.iter().copied()))]
    from: Option<TaskPhase>,
    /// Grant what agents would ask for. It approves no spec, and lifts neither the sandbox nor a denial
    #[arg(long)]
    yes: bool,
    /// With no terminal, wait until an agent's question is answered elsewhere, instead of exiting with status 3
    #[arg(long)]
    wait: bool,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Run(start) => run(start, client, output),
        Action::Pause { id } => {
            let task: Task = client.request(TaskCommand::Pause { id })?;
            task.card.is_running.then(|| notice("It pauses once this step is done"));
            text::confirm(&task, output)
        }
        Action::Stop { id } => change(TaskCommand::Stop { id }, client, output),
        Action::Log { id, follow } => log(id, follow, client, output),
    }
}

fn run(Start { mut ids, queue, from, yes, wait }: Start, client: &mut Client, output: &Output) -> Result<()> {
    let is_one = ids.len() == 1 && !queue;
    if queue {
        let queued = cards(client)?.into_iter().filter(|card| card.column == TaskColumn::Queue && !card.is_archived);
        ids.extend(queued.map(|card| card.id));
    }
    if ids.is_empty() {
        return output.confirm(&json!([]), "The queue is empty");
    }
    client.waits_for_people = wait;
    client.catch_interrupts()?;
    let mut follower = Follower::default();
    let mut seen = BTreeSet::new();
    ids.retain(|id| seen.insert(*id));
    // A mistyped one is refused before any starts.
    ids.iter().try_for_each(|id| follower.add(*id, client))?;
    let mut refusals = Vec::new();
    for &id in &ids {
        let restart = from.map(|from| TaskCommand::Restart { id, from });
        let mut commands = restart.into_iter().chain([TaskCommand::Run { id, grants_all: yes }]);
        match commands.try_for_each(|command| client.request::<Task>(command).map(drop)) {
            Err(error) if is_one => return Err(error),
            outcome => refusals.extend(outcome.err().map(|error| format!("{error:#}"))),
        }
    }
    follower.until_rest(client)?;
    let tasks = ids.iter().map(|id| read(*id, client)).collect::<Result<Vec<_>>>()?;
    let mut value = Value::from_iter(tasks.iter().map(text::task_json));
    let value = if is_one { value[0].take() } else { value };
    output.report(&value, || tasks.iter().map(|task| one_line(&text::standing(&task.card)) + "\n").collect())?;
    tasks.iter().filter_map(text::caution).for_each(crate::output::notice);
    if !refusals.is_empty() {
        bail!("{}", refusals.join("\n"));
    }
    outcome(&Vec::from_iter(tasks.into_iter().map(|task| task.card)))
}

/// The exit status of a command that has brought these tasks to rest, with the way on for each.
fn outcome(cards: &[TaskCard]) -> Result<()> {
    let advice = Vec::from_iter(cards.iter().filter_map(text::way_on)).join("\n");
    let waits = |card: &TaskCard| card.needs_person() || matches!(card.reason, Some(TaskReason::WaitsForTask { .. }));
    match Vec::from_iter(cards.iter().filter(|card| card.column != TaskColumn::Done)).as_slice() {
        [] => Ok(()),
        open if open.iter().copied().all(waits) => Err(anyhow!(WaitsForPerson(Vec::new())).context(advice)),
        _ => bail!("not finished. {advice}"),
    }
}

#[derive(Default)]
struct Follower {
    /// The tasks that were named and their rivals, each with the last line that was told of it.
    told: BTreeMap<TaskId, u64>,
    /// Their runs, and the runs that those started.
    family: Family,
}

impl Follower {
    fn add(&mut self, id: TaskId, client: &mut Client) -> Result<()> {
        let ids = match read(id, client)?.card.arena {
            None => vec![id],
            arena => cards(client)?.iter().filter(|rival| rival.arena == arena).map(|rival| rival.id).collect(),
        };
        for id in ids {
            let lines: Vec<TaskLine> = client.request(TaskCommand::Log { id, after: 0 })?;
            self.told.insert(id, lines.last().map_or(0, |line| line.number));
        }
        Ok(())
    }

    /// Events may be older than the commands that were sent, so the cards are read afresh.
    fn underway(&mut self, client: &mut Client) -> Result<BTreeSet<TaskId>> {
        let cards = self.told.keys().map(|id| Ok(read(*id, client)?.card)).collect::<Result<Vec<_>>>()?;
        self.family.runs.extend(cards.iter().filter_map(|card| card.run));
        Ok(cards.into_iter().filter(TaskCard::is_underway).map(|card| card.id).collect())
    }

    /// Ctrl+C stops them, and a second one leaves without waiting for that.
    fn until_rest(&mut self, client: &mut Client) -> Result<()> {
        let mut underway = self.underway(client)?;
        while !underway.is_empty() {
            let is_second = client.was_interrupted;
            let event = match client.next(Duration::MAX)?.context("the engine ended")? {
                Signal::Interrupt if is_second => break,
                Signal::Interrupt => {
                    // Those that wait go first, so that none starts in a place that another has just freed.
                    for id in self.underway(client)?.into_iter().rev() {
                        client.send(TaskCommand::Stop { id });
                    }
                    continue;
                }
                Signal::Event(event) => *event,
            };
            match event {
                Event::Task(TaskEvent::Changed(card)) if self.told.contains_key(&card.id) => {
                    self.family.runs.extend(card.run);
                    if !card.is_underway() && underway.remove(&card.id) && underway.is_empty() {
                        underway = self.underway(client)?;
                    }
                }
                Event::Task(TaskEvent::Removed(id)) if self.told.contains_key(&id) => bail!("{id} was removed"),
                Event::Task(TaskEvent::Logged(id)) => self.tell(id, client)?,
                event => {
                    if let Some((item, asking)) = self.family.follow(&event) {
                        questions::attend(item, asking, client)?;
                    }
                }
            }
        }
        self.told.clone().into_keys().try_for_each(|id| self.tell(id, client))
    }

    fn tell(&mut self, id: TaskId, client: &mut Client) -> Result<()> {
        let Some(after) = self.told.get_mut(&id) else { return Ok(()) };
        for line in lines_after(id, after, client)?.iter().filter(|line| line.kind != TaskLineKind::Said) {
            notice(format_args!("{id} {}: {}", line.kind, line.text.lines().next().unwrap_or_default()));
        }
        Ok(())
    }
}

pub fn lines_after(id: TaskId, after: &mut u64, client: &mut Client) -> Result<Vec<TaskLine>> {
    let mut lines: Vec<TaskLine> = client.request(TaskCommand::Log { id, after: *after })?;
    for line in &mut lines {
        if let Some(problem) = line.problem() {
            (line.kind, line.text) = (plenum_protocol::TaskLineKind::Failure, problem.to_string());
        }
    }
    *after = lines.last().map_or(*after, |line| line.number);
    Ok(lines)
}

fn log(id: TaskId, follows: bool, client: &mut Client, output: &Output) -> Result<()> {
    let (mut after, mut values) = (0, Vec::new());
    loop {
        let goes_on = read(id, client)?.card.is_underway() && follows;
        for TaskLine { at, kind, agent, text, .. } in lines_after(id, &mut after, client)? {
            if output.json {
                values.push(json!({"at": at, "kind": kind, "agent": agent, "text": text}));
            } else {
                let text = printable(text.trim_end()).replace('\n', "\n    ");
                output.write(&format!("{}  {kind:7}  {text}\n", local_time(at)))?;
            }
        }
        if !goes_on || output.reader_left() {
            return output.report(&values.into(), String::new);
        }
        while !matches!(client.next(Duration::MAX)?, Some(Signal::Event(event)) if matches!(*event, Event::Task(_))) {}
    }
}
