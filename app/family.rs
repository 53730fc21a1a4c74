//! The runs that a command follows, with those that they lead to, as an agent that is a workflow does.

use std::collections::BTreeSet;

use plenum_protocol::{Entry, Event, InboxEvent, InboxId, InboxItem, InboxSource, Run, RunEvent, RunId};

#[derive(Default)]
pub struct Family {
    pub runs: BTreeSet<RunId>,
    /// Each question is put once.
    pub asked: BTreeSet<InboxId>,
}

impl Family {
    pub fn of(run: RunId) -> Self {
        Self { runs: [run].into(), asked: BTreeSet::new() }
    }

    /// Takes in a run that a member has started. Gives a permission that a member newly waits for, and that member.
    pub fn follow<'a>(&mut self, event: &'a Event) -> Option<(&'a InboxItem, RunId)> {
        match event {
            Event::Run(RunEvent { entry: Entry::Started(Run { id, parent: Some(parent), .. }), .. })
                if self.runs.contains(parent) =>
            {
                self.runs.insert(*id);
                None
            }
            Event::Inbox(InboxEvent::Asked(item)) if matches!(item.source, InboxSource::Permission { .. }) => {
                let run = item.run.filter(|run| self.runs.contains(run))?;
                self.asked.insert(item.id).then_some((&**item, run))
            }
            _ => None,
        }
    }
}
