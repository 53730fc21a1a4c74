//! Follows a run to its end.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use plenum_protocol::{ActivityEvent, Conversation, Entry, Event, Message, Outline, Run, RunCommand};

use crate::{
    client::{Client, Signal},
    family::Family,
    output::Output,
    report::{Said, answers, spending_text},
};

const FRAME: Duration = Duration::from_millis(50);

/// Calls `show` as the answers grow, at most once a frame. Returns the run's messages once it has ended.
/// Before a question is put at the terminal, `show` is called with no answers.
///
/// Ctrl+C or a closed pipe stops the run, which keeps what it has. A second Ctrl+C leaves without waiting for that.
pub fn follow(
    client: &mut Client,
    output: &Output,
    run: &Run,
    mut show: impl FnMut(&[Said]) -> Result<()>,
) -> Result<Vec<Message>> {
    let mut seen = Conversation { outline: outline_of(run), messages: Vec::new() };
    let (mut next_frame, mut changed) = (Instant::now(), false);
    let (mut interrupted, mut stopping) = (false, false);
    let mut family = Family::of(run.id);
    loop {
        let patience = if changed { next_frame.saturating_duration_since(Instant::now()) } else { Duration::MAX };
        match client.next(patience)? {
            Some(Signal::Interrupt) if interrupted => bail!("interrupted. `plenum run show {}` has the text", run.id),
            Some(Signal::Interrupt) => interrupted = true,
            Some(Signal::Event(event)) => match *event {
                Event::Run(event) if event.run == run.id => {
                    changed = true;
                    match event.entry {
                        Entry::Started(_) | Entry::Step(_) => {}
                        Entry::Message(message) => seen.put(message),
                        Entry::Delta(delta) => _ = seen.extend(&delta),
                        Entry::Ended(_) => return show(&answers(&seen.messages)).map(|()| seen.messages),
                    }
                }
                Event::Activity(ActivityEvent::Warning(spending)) => {
                    output.warn(format!("warning: {}", spending_text(&spending)));
                }
                event => {
                    if let Some((item, asking)) = family.follow(&event).filter(|_| !interrupted) {
                        show(&answers(&seen.messages)).and_then(|()| show(&[]))?;
                        crate::questions::attend(item, asking, client)?;
                    }
                }
            },
            None => {}
        }
        if changed && Instant::now() >= next_frame {
            show(&answers(&seen.messages))?;
            (next_frame, changed) = (Instant::now() + FRAME, false);
        }
        if !stopping && (interrupted || output.reader_left()) {
            stopping = true;
            // The run's end is the answer to this, so the reply is not awaited.
            client.send(RunCommand::Stop { id: run.id, answer: None });
        }
    }
}

fn outline_of(run: &Run) -> Outline {
    Outline {
        id: run.conversation,
        kind: run.kind,
        title: run.title.clone(),
        updated_at: run.started_at,
        columns: Vec::new(),
        best: BTreeMap::new(),
        winner: None,
        leaf: None,
        pinned: false,
        archived: false,
        tags: Default::default(),
    }
}
