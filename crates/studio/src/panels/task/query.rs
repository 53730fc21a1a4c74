//! Something that the engine is asked for when it is shown, and again once it is out of date.

use egui::Ui;
use plenum_protocol::{Command, FromReply, Problem};
use plenum_widgets::{icons, theme::space};

use crate::{controls::working_ui, i18n, link::Pending, panels::notice_page, shared::Shared};

pub struct Query<T> {
    pending: Pending<T>,
    is_asked: bool,
    pub problem: Option<Problem>,
}

impl<T> Default for Query<T> {
    fn default() -> Self {
        Self { pending: Pending::default(), is_asked: false, problem: None }
    }
}

impl<T: FromReply + 'static> Query<T> {
    pub fn outdate(&mut self) {
        self.is_asked = false;
    }

    /// For when an event has brought it. A reply that has not been taken yet may be older.
    pub fn give_up(&mut self) {
        *self = Self { is_asked: true, ..Self::default() };
    }

    /// Gives each reply once. However many changes come meanwhile, one request at most is on its way.
    pub fn take(&mut self, shared: &mut Shared, command: Command) -> Option<T> {
        let result = self.pending.take();
        if !self.pending.is_waiting() && !std::mem::replace(&mut self.is_asked, true) {
            self.pending = shared.link.fetch(command);
        }
        let result = result?;
        self.problem = result.as_ref().err().cloned();
        result.ok()
    }

    /// Stands in for what has not come.
    pub fn absence_ui(&mut self, ui: &mut Ui, title: &str) {
        match &self.problem {
            Some(problem) => notice_page(ui, icons::WARNING, title, &i18n::cause(problem), |ui| {
                self.is_asked &= !super::retry_button(ui);
            }),
            None => drop(egui::Frame::NONE.inner_margin(space::M).show(ui, working_ui)),
        }
    }
}
