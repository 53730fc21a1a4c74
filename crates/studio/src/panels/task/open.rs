//! The tabs of all open tasks, and the events that reach them.

use std::collections::HashMap;

use egui::Ui;
use plenum_protocol::{TaskColumn, TaskEvent, TaskId, TaskPreview};

use super::{CHOICES_DRAFT, REQUEST_DRAFT, SPEC_DRAFT, TaskPanel, Watched, arena::Arena, keep_draft};
use crate::{panels::Tab, shared::Shared, shell::dock::Dock, tasks::Tasks};

#[derive(Default)]
pub struct TaskPanels(HashMap<TaskId, TaskPanel>);

impl TaskPanels {
    pub(super) fn of(&mut self, shared: &Shared, id: TaskId) -> &mut TaskPanel {
        self.0.entry(id).or_insert_with(|| TaskPanel::new(shared, id))
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, id: TaskId) {
        Tasks::want(shared);
        self.of(shared, id).show(ui, shared);
    }

    pub fn focus(&mut self, shared: &Shared, id: TaskId) {
        // What the tab has covered loses the keyboard only at the end of the first.
        self.of(shared, id).frames_until_focus = 2;
    }

    pub fn follow(&mut self, shared: &mut Shared, event: &TaskEvent) {
        match event {
            TaskEvent::Changed(card) => {
                self.watching(card.id).for_each(Watched::outdate);
                let has_gone_on = card.is_running || card.column == TaskColumn::Done;
                self.0.get_mut(&card.id).filter(|_| has_gone_on).into_iter().for_each(|panel| panel.refusal = None);
            }
            TaskEvent::Logged(id) => {
                self.watching(*id).for_each(|watched| watched.changes.outdate_soon());
                self.0.get_mut(id).into_iter().for_each(|panel| panel.log.outdate());
            }
            TaskEvent::Removed(id) => {
                [SPEC_DRAFT, REQUEST_DRAFT, CHOICES_DRAFT]
                    .into_iter()
                    .for_each(|draft| keep_draft(shared, draft, *id, None));
            }
            TaskEvent::Board(_) => {}
        }
    }

    pub fn follow_preview(&mut self, preview: TaskPreview) {
        if let Some(panel) = self.0.get_mut(&preview.task) {
            panel.preview.follow(preview);
        }
    }

    fn watching(&mut self, id: TaskId) -> impl Iterator<Item = &mut Watched> {
        let all = self.0.values_mut().flat_map(|panel| panel.arena.rivals.values_mut().chain([&mut panel.watched]));
        all.filter(move |watched| watched.id == id)
    }

    /// After events were missed.
    pub fn outdate(&mut self) {
        for panel in self.0.values_mut() {
            panel.arena = Arena::default();
            panel.watched.outdate();
            panel.log.outdate();
            panel.preview.outdate();
        }
    }

    pub fn close_all_but(&mut self, dock: &Dock) {
        self.0.retain(|id, _| dock.holds(Tab::Task(*id)));
    }
}
