//! A text that may grow, shown as one message or several.

use plenum_protocol::Problem;

use crate::{Transport, split::split};

/// So that a runaway answer cannot flood a chat.
const MAX_MESSAGES: usize = 20;
const TOO_LONG: &str = "The rest is too long for a chat. Read it in Plenum.";
/// Stands in for a message that a shorter text no longer needs.
const EMPTIED: &str = "…";

#[derive(Default)]
pub struct Posting {
    shown: Vec<Shown>,
    /// The platform would not begin a message, so the rest waits until the text is whole.
    cannot_grow: bool,
    /// While it is, nothing is sent that could not be edited.
    pub is_growing: bool,
}

struct Shown {
    id: String,
    text: String,
    /// It looks unfinished until it is edited, even to the same text.
    is_open: bool,
}

impl Posting {
    /// Whether `text` takes at most so many `messages`.
    pub fn fits(transport: &dyn Transport, chat: &str, text: &str, messages: usize) -> bool {
        split(text, transport.limits(chat), messages + 1).len() <= messages.min(MAX_MESSAGES)
    }

    /// Sends and edits until the chat says `text`. After a failure, the next call goes on from there.
    pub async fn show(&mut self, transport: &dyn Transport, chat: &str, text: &str) -> Result<(), Problem> {
        let mut parts = split(text, transport.limits(chat), MAX_MESSAGES + 1);
        if let Some(excess) = parts.get_mut(MAX_MESSAGES) {
            *excess = TOO_LONG.into();
        }
        parts.resize(parts.len().max(self.shown.len()), EMPTIED.into());
        for (index, part) in parts.into_iter().enumerate() {
            match self.shown.get_mut(index) {
                Some(shown) if shown.text == part && (self.is_growing || !shown.is_open) => {}
                Some(shown) if shown.is_open && self.is_growing => {
                    transport.grow(chat, &shown.id, &part).await?;
                    shown.text = part;
                }
                Some(shown) => {
                    transport.edit(chat, &shown.id, &part).await?;
                    (shown.text, shown.is_open) = (part, false);
                }
                None if self.is_growing && self.cannot_grow => break,
                None if self.is_growing => match transport.begin(chat, &part).await? {
                    Some(id) => self.shown.push(Shown { id, text: part, is_open: transport.marks_growth() }),
                    None => self.cannot_grow = true,
                },
                None => {
                    let id = transport.send(chat, &part, &[]).await?;
                    self.shown.push(Shown { id, text: part, is_open: false });
                }
            }
        }
        Ok(())
    }
}
