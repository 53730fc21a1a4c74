//! Setting, changing and removing the passphrase.

use egui::Context;
use plenum_protocol::{DesktopCommand, Secret};
use plenum_widgets::controls::{Button, Field, Type, text};

use crate::{
    dialogs::{Dialog, FirstFocus, Flow, arrived, ask, error_ui, labelled},
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 400.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Set,
    Change,
    Remove,
}

pub struct PassphraseForm {
    aim: Aim,
    /// The current one, the new one, and that again.
    typed: [String; 3],
    saving: Pending<()>,
    error: Option<String>,
    focus: FirstFocus,
}

impl PassphraseForm {
    pub fn new(aim: Aim) -> Self {
        Self { aim, typed: Default::default(), saving: Pending::default(), error: None, focus: FirstFocus::default() }
    }

    fn save(&mut self, shared: &mut Shared) {
        let [current, new, again] = &self.typed;
        self.error = (new != again).then(|| t!("passphrases-differ"));
        if self.error.is_none() && !self.saving.is_waiting() {
            let current = (self.aim != Aim::Set).then(|| Secret::new(current));
            let new = (self.aim != Aim::Remove).then(|| Secret::new(new));
            self.saving = shared.link.change(DesktopCommand::SetPassphrase { current, new }, |_, ()| {});
        }
    }
}

impl Dialog for PassphraseForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            return Flow::Close;
        }
        let (title, verb, places) = match self.aim {
            Aim::Set => (t!("passphrase-set"), t!("save"), 1..3),
            Aim::Change => (t!("passphrase-change"), t!("save"), 0..3),
            Aim::Remove => (t!("passphrase-remove"), t!("remove"), 0..1),
        };
        let names = [t!("passphrase-current"), t!("passphrase-new"), t!("passphrase-again")];
        let verb = Button::primary(&verb).enabled(!self.saving.is_waiting());
        let (save, flow) = ask(ctx, &title, WIDTH, verb, |ui| {
            let mut entered = false;
            if self.aim == Aim::Set {
                text(ui, Type::Muted, t!("lock-limits"));
            }
            for place in places {
                let name = &names[place];
                let edit = labelled(ui, name, |ui| Field::new(&mut self.typed[place], name).secret().show(ui));
                self.focus.give(ui, &edit);
                entered |= edit.submitted;
            }
            error_ui(ui, self.error.as_ref());
            entered
        });
        if save && !self.saving.is_waiting() {
            self.save(shared);
        }
        flow
    }
}
