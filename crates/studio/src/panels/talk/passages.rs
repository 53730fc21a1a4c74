//! A message's text, cut where its agent turned to tools, so that both can be shown in the order that they came.

use plenum_protocol::{Channel, Message};
use plenum_widgets::markdown::Markdown;

use super::work_view::is_call;

pub struct Passage {
    pub calls_before: usize,
    pub text: Markdown,
    matches: usize,
}

#[derive(Default)]
pub struct Passages {
    all: Vec<Passage>,
    calls: usize,
}

impl Passage {
    fn new(calls_before: usize, text: Markdown) -> Self {
        Self { calls_before, text, matches: 0 }
    }
}

impl Passages {
    /// Keeps the layout and the selection where `message` only adds to what is shown.
    pub fn catch_up(&mut self, message: &Message) {
        let mut cut: Vec<(usize, String)> = Vec::new();
        self.calls = 0;
        for part in &message.parts {
            self.calls += usize::from(part.work().is_some_and(is_call));
            match (part.on(Channel::Text), cut.last_mut()) {
                (None, _) => {}
                (Some(more), Some((calls_before, text))) if *calls_before == self.calls => text.push_str(more),
                (Some(text), _) => cut.push((self.calls, text.to_owned())),
            }
        }
        let read = if message.answer().is_some() { Markdown::new } else { Markdown::plain };
        let mut known = std::mem::take(&mut self.all).into_iter();
        for (calls_before, whole) in cut {
            let kept = known.next().and_then(|Passage { mut text, .. }| {
                text.push(whole.strip_prefix(text.source())?);
                Some(text)
            });
            self.all.push(Passage::new(calls_before, kept.unwrap_or_else(|| read(&whole))));
        }
    }

    pub fn push(&mut self, more: &str) {
        match self.all.last_mut() {
            Some(last) if last.calls_before == self.calls => last.text.push(more),
            _ => self.all.push(Passage::new(self.calls, Markdown::new(more))),
        }
    }

    pub fn calls(&self) -> usize {
        self.calls
    }

    /// Without the blank lines that only part one round from the next.
    pub fn written(&mut self) -> impl Iterator<Item = &mut Passage> {
        self.all.iter_mut().filter(|passage| !passage.text.source().trim_start().is_empty())
    }

    /// As [`Markdown::find`], through all of them.
    pub fn find(&mut self, needle: &str) -> usize {
        self.all.iter_mut().for_each(|passage| passage.matches = passage.text.find(needle));
        self.all.iter().map(|passage| passage.matches).sum()
    }

    /// As [`Markdown::reveal`], counting through all of them.
    pub fn reveal(&mut self, mut index: Option<usize>) {
        for Passage { text, matches, .. } in &mut self.all {
            text.reveal(index.filter(|index| *index < *matches));
            index = index.and_then(|index| index.checked_sub(*matches));
        }
    }
}
