//! What starts a saved workflow by itself: schedules, and messages in a channel.

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use jiff::Timestamp;
use plenum_protocol::{
    ChannelCommand, ChannelProblem, ChannelStatus, SavedWorkflow, ScheduledTrigger, WorkflowCommand,
    workflow::{Missed, Trigger},
};
use plenum_workflow::Schedule;
use serde_json::{Value, json};

use super::{
    library::{open, save},
    running::read_input,
};
use crate::{
    client::Client,
    output::{Output, local_time},
};

const PREVIEWED_TIMES: usize = 5;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List a workflow's triggers, or else all that are on, the soonest first
    List { name: Option<String> },
    /// Add a trigger, switched on
    Add {
        name: String,
        /// Minute, hour, day, month and weekday, such as "30 2 * * *"
        #[arg(required_unless_present = "channel")]
        cron: Option<String>,
        /// Start it when an owner writes to this channel, instead of on a schedule
        #[arg(long, value_name = "NAME", conflicts_with_all = ["cron", "time_zone", "catch_up"])]
        channel: Option<String>,
        /// Only for messages that open with these words, which the channel's agent then does not get
        #[arg(long, value_name = "WORDS", conflicts_with = "cron")]
        starts_with: Option<String>,
        /// Let everybody whom the channel admits start it
        #[arg(long, conflicts_with = "cron")]
        members: bool,
        /// Such as Europe/Berlin [default: this machine's]
        #[arg(long, value_name = "ZONE")]
        time_zone: Option<String>,
        /// Make up for times that passed while Plenum was closed with one run, instead of skipping them
        #[arg(long)]
        catch_up: bool,
        /// The input of its runs
        #[arg(long, value_name = "JSON")]
        input: Option<String>,
    },
    /// Switch a trigger on
    On(Which),
    /// Switch a trigger off
    Off(Which),
    /// Remove a trigger
    Remove(Which),
}

#[derive(Args)]
pub struct Which {
    name: String,
    /// Its number in `trigger list NAME`
    #[arg(default_value = "1")]
    number: usize,
}

impl Which {
    fn open(&self, client: &mut Client) -> Result<(SavedWorkflow, usize)> {
        let (Self { name, number }, saved) = (self, open(&self.name, None, client)?);
        let index = number.checked_sub(1).filter(|index| *index < saved.workflow.triggers.len());
        Ok((saved, index.with_context(|| format!("“{name}” has no trigger {number}"))?))
    }
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    let saved = match action {
        Action::List { name: None } => return list_all(client, output),
        Action::List { name: Some(name) } => return list(&open(&name, None, client)?.workflow.triggers, output),
        Action::Add { name, cron, channel, starts_with, members, time_zone, catch_up, input } => {
            let trigger = Trigger {
                cron: cron.unwrap_or_default(),
                channel,
                starts_with: starts_with.unwrap_or_default(),
                for_members: members,
                time_zone: time_zone.unwrap_or_default(),
                enabled: true,
                missed: if catch_up { Missed::RunOnce } else { Missed::Skip },
                input: read_input(input, &[])?,
                ..Trigger::default()
            };
            plenum_workflow::check_trigger(&trigger)?;
            if let Some(name) = trigger.channel.as_deref().map(str::trim) {
                let all: Vec<ChannelStatus> = client.request(ChannelCommand::List)?;
                let is_known = all.iter().any(|channel| channel.settings.name == name);
                ensure!(is_known, ChannelProblem::NoSuchChannel { name: name.into() });
            }
            let mut saved = open(&name, None, client)?;
            saved.workflow.triggers.push(trigger);
            saved
        }
        Action::On(ref which) | Action::Off(ref which) => {
            let (mut saved, index) = which.open(client)?;
            saved.workflow.triggers[index].enabled = matches!(action, Action::On(_));
            saved
        }
        Action::Remove(which) => {
            let (mut saved, index) = which.open(client)?;
            saved.workflow.triggers.remove(index);
            saved
        }
    };
    let triggers = saved.workflow.triggers.clone();
    save(Some(&saved.summary), *saved.workflow, client)?;
    list(&triggers, output)
}

fn list(triggers: &[Trigger], output: &Output) -> Result<()> {
    let row = |(number, trigger): &(usize, &Trigger)| {
        let state = if trigger.enabled { "on" } else { "off" };
        let next = next_times(trigger).first().copied().map(local_time).unwrap_or_default();
        [number.to_string(), state.to_owned(), occasion(trigger), trigger.time_zone.clone(), next]
    };
    let (numbered, headings) = (Vec::from_iter((1..).zip(triggers)), ["NUMBER", "STATE", "WHEN", "ZONE", "NEXT"]);
    output.list(&numbered, |(_, trigger)| trigger_json(trigger), (headings, row), "It has no triggers")
}

fn list_all(client: &mut Client, output: &Output) -> Result<()> {
    let scheduled: Vec<ScheduledTrigger> = client.request(WorkflowCommand::Triggers)?;
    let value = |scheduled: &ScheduledTrigger| {
        let mut value = trigger_json(&scheduled.trigger);
        (value["name"], value["last_fired_at"]) = (json!(scheduled.name), json!(scheduled.last_fired_at));
        value
    };
    let row = |ScheduledTrigger { name, trigger, next_at, last_fired_at, .. }: &ScheduledTrigger| {
        let [next, last] = [next_at, last_fired_at].map(|time| time.map(local_time).unwrap_or_default());
        [name.clone(), occasion(trigger), trigger.time_zone.clone(), next, last]
    };
    output.list(&scheduled, value, (["WORKFLOW", "WHEN", "ZONE", "NEXT", "LAST"], row), "No trigger is on")
}

fn occasion(trigger: &Trigger) -> String {
    let sender = if trigger.for_members { "a member" } else { "an owner" };
    match (&trigger.channel, trigger.starts_with.trim()) {
        (None, _) => trigger.cron.clone(),
        (Some(channel), "") => format!("{sender} writes to {channel}"),
        (Some(channel), words) => format!("{sender} writes “{words}” to {channel}"),
    }
}

fn next_times(trigger: &Trigger) -> Vec<Timestamp> {
    let coming = |schedule: Schedule| schedule.times_after(Timestamp::now()).take(PREVIEWED_TIMES).collect();
    Schedule::new(trigger).map(coming).unwrap_or_default()
}

fn trigger_json(trigger: &Trigger) -> Value {
    let Trigger { cron, time_zone, enabled, missed, input, .. } = trigger;
    let next = next_times(trigger);
    match &trigger.channel {
        None => json!({
            "cron": cron, "time_zone": time_zone, "enabled": enabled, "missed": missed, "input": input, "next": next,
        }),
        Some(channel) => json!({
            "channel": channel, "starts_with": trigger.starts_with, "for_members": trigger.for_members,
            "enabled": enabled, "input": input,
        }),
    }
}
