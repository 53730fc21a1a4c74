//! Find in a chat's current branch.

use egui::Ui;
use plenum_protocol::{Channel, Conversation};
use regex::RegexBuilder;

use super::{ChatPanel, thread::Thread};
use crate::{controls::find_bar, panels::talk::passages::Passages};

/// Counting stops here, so that one letter in a long chat costs no more than a word.
const MAX_MATCHES: usize = 10_000;

#[derive(Default)]
pub struct Find {
    needle: String,
    /// Each match's message, by its position in the thread, and its number within that message.
    matches: Vec<(usize, usize)>,
    /// The needle and the revision that `matches` were made from.
    made_from: Option<(String, u64)>,
    current: usize,
    /// Where a new search begins, if not at what is on screen.
    start: Option<usize>,
    /// The current match is yet to be scrolled to.
    reveals: bool,
    pub wants_focus: bool,
}

impl Find {
    pub fn starting_at(needle: String, position: usize) -> Self {
        Self { needle, start: Some(position), ..Self::default() }
    }

    /// Returns whether the needle is new.
    fn search(&mut self, thread: &Thread, conversation: &Conversation, revision: u64) -> bool {
        let before = self.made_from.replace((self.needle.clone(), revision));
        if before != self.made_from {
            let pattern = RegexBuilder::new(&regex::escape(&self.needle)).case_insensitive(true).build();
            let pattern = pattern.ok().filter(|_| !self.needle.is_empty());
            let matches_in = |position| {
                let pieces = thread.message(conversation, position).pieces(Channel::Text);
                let found = pieces.flat_map(|piece| pattern.iter().flat_map(|pattern| pattern.find_iter(piece)));
                (0..found.take(MAX_MATCHES).count()).rev().map(move |number| (position, number))
            };
            // From the end, since the latest matches are the ones worth keeping.
            self.matches = (0..thread.len()).rev().flat_map(matches_in).take(MAX_MATCHES).collect();
            self.matches.reverse();
            self.current = self.current.min(self.matches.len().saturating_sub(1));
        }
        before.is_none_or(|(needle, _)| needle != self.needle)
    }

    /// Highlights the matches in the message at `position`, or clears them when find is closed.
    pub fn mark(find: &mut Option<Self>, position: usize, text: &mut Passages) {
        let shown = text.find(find.as_ref().map_or("", |find| &find.needle));
        let Some(find) = find else { return };
        match find.matches.get(find.current) {
            // Matches are counted in the source, which can hold more than is shown, such as a link's address.
            Some((at, number)) if *at == position => {
                std::mem::take(&mut find.reveals)
                    .then(|| text.reveal(shown.checked_sub(1).map(|last| last.min(*number))));
            }
            _ => text.reveal(None),
        }
    }
}

impl ChatPanel {
    pub(super) fn find_ui(&mut self, ui: &mut Ui) {
        let (Some(find), Some(conversation)) = (&mut self.find, self.talk.conversation()) else { return };
        let count = find.matches.len();
        let bar = find_bar(ui, &mut find.needle, &mut find.wants_focus, find.current + 1, count, true);

        if find.search(&self.thread, conversation, self.talk.revision) {
            let start = find.start.take().unwrap_or(self.feed.visible().start);
            find.current = find
                .matches
                .partition_point(|(position, _)| *position < start)
                .min(find.matches.len().saturating_sub(1));
            find.reveals = true;
        } else if let Some(downwards) = bar.downwards
            && count > 0
        {
            (find.current, find.reveals) = ((find.current + if downwards { 1 } else { count - 1 }) % count, true);
        }
        if let Some((position, _)) = find.matches.get(find.current).filter(|_| find.reveals) {
            (!self.feed.visible().contains(position)).then(|| self.feed.scroll_to(*position));
            ui.ctx().request_repaint();
        }
        if bar.is_closed {
            self.find = None;
            self.talk.focus_composer();
        }
    }
}
