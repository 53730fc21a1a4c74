//! What passes between terminals and agents. Nothing here sends a prompt or runs a command by itself.

use egui::{Context, Id};
use plenum_protocol::{FileSource, FoundProgram, RunKind, fenced};

use super::dialogs::FolderForm;
use crate::{Studio, panels::Tab, shared::Shared};

/// More than this is attached, so that the question stays in view.
const MAX_QUOTED_BYTES: usize = 4000;

fn offer_key() -> Id {
    Id::new("code for a terminal")
}

/// Has `code` put at a terminal's prompt when this frame ends.
pub fn offer_code(ctx: &Context, code: String) {
    ctx.data_mut(|data| _ = data.insert_temp(offer_key(), code));
}

pub fn take_offered_code(ctx: &Context, shared: &mut Shared) {
    if let Some(code) = ctx.data_mut(|data| data.remove_temp::<String>(offer_key())) {
        shared.later(move |studio, ctx| studio.insert_code(ctx, code.trim().to_owned()));
        ctx.request_repaint();
    }
}

/// Asks for a folder, and starts the agent's own interface there.
pub fn start_agent(shared: &mut Shared, program: &FoundProgram) {
    let command = Vec::from_iter(program.interactive.clone());
    shared.later(|studio, _| studio.dialog = Some(Box::new(FolderForm::new(&studio.folder_in_use(), command))));
}

impl Studio {
    /// Into a shell that is at its prompt, since another program would take the text for its own keys.
    fn insert_code(&mut self, ctx: &Context, code: String) {
        let terminals = &mut self.panels.terminals;
        let is_free = |id: &_| terminals.panels.get(id).is_some_and(|panel| panel.is_at_prompt());
        let free = terminals.last_used.into_iter().chain(terminals.panels.keys().copied()).find(is_free);
        match free.and_then(|id| Some((id, terminals.panels.get_mut(&id)?))) {
            Some((id, panel)) => {
                panel.insertion = Some(code);
                self.open(Tab::Terminal(id));
            }
            None => self.open_shell(ctx).insertion = Some(code),
        }
    }

    /// Adds `text` to what is being written in a conversation of this kind.
    pub(super) fn quote(&mut self, ctx: &Context, kind: RunKind, text: &str) {
        if text.trim().is_empty() {
            return self.shared.toasts.warning(t!("terminal-no-output"));
        }
        self.show_one(kind);
        let Some(talk) = self.dock.current().and_then(|tab| self.panels.talk(&mut self.shared, tab)) else { return };
        if text.len() > MAX_QUOTED_BYTES {
            return talk
                .attach(&mut self.shared, FileSource::Bytes { name: t!("terminal-output"), bytes: text.into() });
        }
        talk.add_to_draft(ctx, &mut self.shared, &(fenced("", text.trim_end()) + "\n"));
    }
}
