//! How much room the tasks' worktrees take, and their clean-up.

use std::{collections::VecDeque, path::PathBuf};

use egui::{Context, Ui};
use plenum_protocol::{ChangeCommand, WorktreeUsage};
use plenum_widgets::{
    controls::{Button, Mark, Type, dialog, icon_text, line, sides, tag, text},
    theme::{Palette, space},
};

use crate::{
    controls::list_card,
    dialogs::{Dialog, Flow, arrived, error_ui},
    format,
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 620.0;
const ROW_HEIGHT: f32 = 40.0;

#[derive(Default)]
pub struct Worktrees {
    /// `None` until they are measured.
    all: Option<Vec<WorktreeUsage>>,
    measuring: Pending<Vec<WorktreeUsage>>,
    /// One at a time, so that they do not compete for a repository.
    to_clean: VecDeque<PathBuf>,
    cleaning: Pending<()>,
    error: Option<String>,
}

impl Worktrees {
    pub fn new(shared: &mut Shared) -> Self {
        Self { measuring: shared.link.fetch(ChangeCommand::Worktrees), ..Self::default() }
    }

    fn is_busy(&self) -> bool {
        self.measuring.is_waiting() || self.cleaning.is_waiting()
    }

    fn go_on(&mut self, shared: &mut Shared) {
        self.all = arrived(&mut self.measuring, &mut self.error).or(self.all.take());
        let was_cleaning = self.cleaning.is_waiting();
        arrived(&mut self.cleaning, &mut self.error);
        if self.cleaning.is_waiting() {
            return;
        }
        match self.to_clean.pop_front() {
            Some(folder) => self.cleaning = shared.link.attempt(ChangeCommand::CleanUp { folder }.into()),
            None if was_cleaning => self.measuring = shared.link.fetch(ChangeCommand::Worktrees),
            None => {}
        }
    }

    fn body_ui(&mut self, ui: &mut Ui) {
        text(ui, Type::Muted, t!("board-worktrees-detail"));
        error_ui(ui, self.error.as_ref());
        let is_busy = self.is_busy();
        match self.all.as_deref() {
            None => {}
            Some([]) => drop(text(ui, Type::Body, t!("board-no-worktrees"))),
            Some(all) => list_card(ui, all, |ui, usage| {
                if row_ui(ui, usage, is_busy) {
                    (self.to_clean, self.error) = ([usage.folder.clone()].into(), None);
                }
            }),
        }
    }

    /// Returns whether it was closed.
    fn buttons_ui(&mut self, ui: &mut Ui) -> bool {
        let closed = Button::outlined(&t!("close")).clicked(ui);
        let all = self.all.as_deref().unwrap_or_default();
        let stale = all.iter().filter(|usage| usage.is_stale && !usage.is_in_use);
        let can_clean = !self.is_busy() && stale.clone().next().is_some();
        if Button::outlined(&t!("board-clean-up-finished")).enabled(can_clean).clicked(ui) {
            (self.to_clean, self.error) = (stale.map(|usage| usage.folder.clone()).collect(), None);
        }
        ui.add_space(space::S);
        if self.is_busy() {
            icon_text(ui, Mark::Ticker, Type::Muted, Palette::of(ui).text_muted, t!("working"));
        } else if !all.is_empty() {
            line(
                ui,
                Type::Muted,
                t!("board-worktrees-size", size = format::bytes(all.iter().map(|usage| usage.bytes).sum())),
            );
        }
        closed
    }
}

/// Returns whether it is to be cleaned up.
fn row_ui(ui: &mut Ui, usage: &WorktreeUsage, is_busy: bool) -> bool {
    let (verb, folder, mut cleans) = (t!("board-clean-up"), usage.folder.display().to_string(), false);
    let name = usage.task.map_or_else(|| format::end_of_path(&folder), |id| format!("{id} {}", usage.title));
    let rest = &mut sides(ui, ROW_HEIGHT, |ui| {
        let button = Button::outlined(&verb).enabled(!usage.is_in_use && !is_busy);
        cleans = button.named(&t!("control-of", control = &verb, name = &name)).clicked(ui);
        line(ui, Type::Muted, format::bytes(usage.bytes));
        usage.is_in_use.then(|| tag(ui, &t!("board-worktree-in-use")));
        usage.is_stale.then(|| tag(ui, &t!("board-worktree-finished")));
    });
    line(rest, Type::Body, name).on_hover_text(folder);
    cleans
}

impl Dialog for Worktrees {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let mut closed = false;
        self.go_on(shared);
        let (body, title) = (|ui: &mut Ui, this: &mut Self| this.body_ui(ui), t!("board-worktrees"));
        let dismissed = dialog(ctx, &title, WIDTH, self, body, |ui, this| closed = this.buttons_ui(ui));
        if closed || dismissed {
            self.to_clean.drain(..).for_each(|folder| shared.link.tell(ChangeCommand::CleanUp { folder }));
        }
        Flow::close_if(closed || dismissed)
    }
}
