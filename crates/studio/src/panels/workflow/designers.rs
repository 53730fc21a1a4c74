//! The workflows that are open: loading them, passing events on, and letting them go once they are saved.

use std::collections::HashMap;

use egui::{Context, Ui};
use plenum_protocol::{Problem, SavedWorkflow, WorkflowCommand, WorkflowEvent, WorkflowId};

use super::{WorkflowPanel, autosave};
use crate::{
    panels::{Tab, loading_page, retry_page},
    shared::Shared,
    shell::dock::Dock,
};

#[derive(Default)]
pub struct Designers {
    open: HashMap<WorkflowId, WorkflowPanel>,
    /// With the reason, where it failed.
    loading: HashMap<WorkflowId, Option<Problem>>,
}

impl Designers {
    pub fn get(&self, id: WorkflowId) -> Option<&WorkflowPanel> {
        self.open.get(&id)
    }

    pub fn get_mut(&mut self, id: WorkflowId) -> Option<&mut WorkflowPanel> {
        self.open.get_mut(&id)
    }

    /// Takes what the engine has just saved or read. Where it is open already, this can be undone.
    pub fn take(&mut self, shared: &mut Shared, saved: SavedWorkflow) -> &mut WorkflowPanel {
        let id = saved.summary.id;
        self.loading.remove(&id);
        let entry = self.open.entry(id).and_modify(|panel| panel.autosave.adopt(&mut panel.document, saved.clone()));
        entry.or_insert_with(|| WorkflowPanel::new(shared, saved))
    }

    fn load(&mut self, shared: &mut Shared, id: WorkflowId) {
        if self.open.contains_key(&id) || self.loading.contains_key(&id) {
            return;
        }
        self.loading.insert(id, None);
        shared.link.ask(WorkflowCommand::Open { id, revision: None }, move |studio, result| {
            let designers = &mut studio.panels.workflows;
            match result {
                _ if !designers.loading.contains_key(&id) => {}
                Ok(saved) => _ = designers.take(&mut studio.shared, saved),
                Err(problem) => _ = designers.loading.insert(id, Some(problem)),
            }
        });
    }

    pub fn title(&mut self, shared: &mut Shared, id: WorkflowId) -> String {
        self.load(shared, id);
        // Saving may have changed it, to tell it from another's.
        let name = self.get(id).map(|WorkflowPanel { document, autosave, .. }| {
            if autosave.is_saved(document) { &document.summary.name } else { document.workflow().name.trim() }
        });
        name.filter(|name| !name.is_empty()).map_or_else(|| t!("designer-untitled"), str::to_owned)
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, id: WorkflowId) {
        self.load(shared, id);
        if let Some(panel) = self.open.get_mut(&id) {
            panel.show(ui, shared);
        } else if let Some(Some(problem)) = self.loading.get(&id) {
            if retry_page(ui, &t!("designer-unreadable"), problem) {
                self.loading.remove(&id);
            }
        } else {
            loading_page(ui, t!("designer-loading"));
        }
    }

    pub fn follow(&mut self, shared: &mut Shared, event: &WorkflowEvent) {
        if let WorkflowEvent::Removed { id } = *event {
            self.open.remove(&id);
            autosave::forget(shared, id);
            shared.later(move |studio, _| studio.dock.close(Tab::Workflow(id)));
        }
        self.open.values_mut().for_each(|panel| panel.follow(shared, event));
    }

    /// After events were missed.
    pub fn catch_up(&mut self, shared: &mut Shared) {
        self.loading.clear();
        for WorkflowPanel { document, autosave, runs, .. } in self.open.values_mut() {
            autosave.catch_up(shared, document.id);
            runs.catch_up(shared, document);
        }
    }

    /// After each frame. A panel whose tab was closed stays until its last edit is stored.
    pub fn keep_up(&mut self, ctx: &Context, shared: &mut Shared, dock: &Dock) {
        let is_quitting = ctx.input(|input| input.viewport().close_requested());
        self.loading.retain(|id, _| dock.holds(Tab::Workflow(*id)));
        self.open.retain(|id, panel| {
            let is_held = dock.holds(Tab::Workflow(*id));
            panel.autosave.keep_up(ctx, shared, &mut panel.document, is_quitting || !is_held);
            is_held || panel.autosave.is_saving()
        });
    }
}
