//! What happens when a run asks a person: a prompt at a terminal, and else waiting or leaving the question in the inbox.

use std::{
    fmt::{self, Display},
    io::{self, IsTerminal},
    sync::mpsc::{self, Receiver, TryRecvError},
    thread,
    time::Duration,
};

use anyhow::{Result, bail};
use plenum_protocol::{
    Answered, ConversationEvent, Entry, Event, Form, InboxCommand, InboxEvent, InboxItem, InboxProblem, InboxSource,
    Page, Problem, Run, RunId, Status,
};
use serde_json::{Map, Value};

use crate::{
    client::{Client, Signal},
    commands::inbox::item_text,
    output::{aside, notice, one_line},
};

const KEYBOARD_INTERVAL: Duration = Duration::from_millis(50);

/// Ends a command with exit status 3.
#[derive(Debug)]
pub struct WaitsForPerson(pub Vec<InboxItem>);

impl WaitsForPerson {
    pub fn in_run(run: RunId, client: &mut Client) -> Result<Self> {
        Ok(Self(client.request::<Page<InboxItem>>(InboxCommand::OfRun { run })?.items))
    }
}

impl Display for WaitsForPerson {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(hint).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for WaitsForPerson {}

fn hint(InboxItem { asker, id, .. }: &InboxItem) -> String {
    one_line(&format!("{asker} waits for you. See `plenum inbox show {id}`, then `plenum inbox answer {id} TEXT`"))
}

/// The lines that are typed at a terminal. They are read on a thread, so that events and Ctrl+C still arrive.
#[derive(Default)]
pub struct Keyboard(Option<Receiver<String>>);

impl Keyboard {
    pub fn is_there() -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    fn lines(&mut self) -> &Receiver<String> {
        self.0.get_or_insert_with(|| {
            let (sender, lines) = mpsc::channel();
            thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
            lines
        })
    }
}

/// Deals with a permission that an agent in `run` waits for. Without an answer or `--wait`, that agent is left waiting.
pub fn attend(item: &InboxItem, run: RunId, client: &mut Client) -> Result<()> {
    if Keyboard::is_there() {
        if !matches!(prompt(item, client)?, Prompted::Left) {
            return Ok(());
        }
    } else if client.waits_for_people {
        notice(hint(item));
        return Ok(());
    }
    client.request(InboxCommand::Leave { run })
}

/// The turn after an answer that ended by asking, once a person has replied here or, with `--wait`, elsewhere.
pub fn next_turn(run: &Run, waits: &WaitsForPerson, client: &mut Client) -> Result<Option<Run>> {
    let [item @ InboxItem { source: InboxSource::Input { .. }, .. }] = waits.0.as_slice() else { return Ok(None) };
    if Keyboard::is_there() {
        match prompt(item, client)? {
            Prompted::Answered(next) => return Ok(next.map(|next| *next)),
            Prompted::Left | Prompted::Interrupted => return Ok(None),
            Prompted::ClosedElsewhere => {}
        }
    } else if client.waits_for_people {
        notice(waits);
    } else {
        return Ok(None);
    }
    while let Some(Signal::Event(event)) = client.next(Duration::MAX)? {
        match *event {
            Event::Run(event) if event.conversation == run.conversation => match event.entry {
                Entry::Started(next) if next.started_at > run.started_at => return Ok(Some(next)),
                Entry::Ended(ended) if ended.id == run.id && ended.status == Status::Stopped => {
                    bail!(InboxProblem::QuestionDismissed)
                }
                _ => {}
            },
            Event::Conversation(ConversationEvent::Deleted(id)) if id == run.conversation => {
                bail!(InboxProblem::QuestionClosed)
            }
            _ => {}
        }
    }
    Ok(None)
}

pub enum Prompted {
    /// With the run that the answer started.
    Answered(Option<Box<Run>>),
    /// Input ended, or the line was empty.
    Left,
    Interrupted,
    ClosedElsewhere,
}

/// Asks at the terminal until the answer fits. An empty line never stands for a choice.
pub fn prompt(item: &InboxItem, client: &mut Client) -> Result<Prompted> {
    // What was typed before the question was shown is no answer to it.
    while client.keyboard.lines().recv_timeout(KEYBOARD_INTERVAL).is_ok() {}
    aside(&format!("\n{}", item_text(item)));
    loop {
        let answer = match read_form(item, client)? {
            Ok(answer) => answer,
            Err(outcome) => {
                aside(if matches!(outcome, Prompted::ClosedElsewhere) { "answered elsewhere\n" } else { "\n" });
                return Ok(outcome);
            }
        };
        match client.request(InboxCommand::Answer { id: item.id, answer }) {
            Ok(Answered { run }) => return Ok(Prompted::Answered(run.map(Box::new))),
            Err(error) => match error.downcast_ref() {
                Some(Problem::Inbox(InboxProblem::QuestionClosed)) => return Ok(Prompted::ClosedElsewhere),
                Some(Problem::Inbox(misfit)) => notice(misfit),
                _ => return Err(error),
            },
        }
    }
}

fn read_form(item: &InboxItem, client: &mut Client) -> Result<Result<Value, Prompted>> {
    let Form::Fields(fields) = &item.question.form else {
        let line = read_line("Your answer (Enter leaves it in the inbox)", item, client)?;
        return Ok(line.and_then(|line| if line.trim().is_empty() { Err(Prompted::Left) } else { Ok(line.into()) }));
    };
    let mut values = Map::new();
    for field in fields {
        let line = loop {
            match read_line(field.title(), item, client)? {
                Err(outcome) => return Ok(Err(outcome)),
                Ok(line) => match field.check(line.as_str().into()) {
                    Ok(_) => break line,
                    Err(misfit) => notice(misfit),
                },
            }
        };
        values.insert(field.name.clone(), line.into());
    }
    Ok(Ok(values.into()))
}

/// Events and Ctrl+C stay queued for whoever follows the run.
fn read_line(label: &str, item: &InboxItem, client: &mut Client) -> Result<Result<String, Prompted>> {
    aside(&format!("{}: ", one_line(label)));
    loop {
        let outcome = client.peek(KEYBOARD_INTERVAL, |signal| match signal {
            Signal::Interrupt => Some(Prompted::Interrupted),
            Signal::Event(event) => {
                (**event == Event::Inbox(InboxEvent::Closed(item.id))).then_some(Prompted::ClosedElsewhere)
            }
        });
        match outcome.map_or_else(|| client.keyboard.lines().try_recv().map(Ok), |outcome| Ok(Err(outcome))) {
            Ok(read) => return Ok(read),
            Err(TryRecvError::Disconnected) => return Ok(Err(Prompted::Left)),
            Err(TryRecvError::Empty) => {}
        }
    }
}
