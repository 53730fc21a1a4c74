//! A workflow's earlier versions: how each differs from the present one, and going back to it.

use std::collections::HashMap;

use egui::{Context, ScrollArea, Ui};
use plenum_protocol::{
    Page, SavedWorkflow, WorkflowCommand, WorkflowId, WorkflowVersion,
    workflow::{Node, Workflow},
};
use plenum_widgets::{
    controls::{Button, Row, Type, divider, text},
    icons,
    theme::height,
};

use crate::{
    Studio,
    dialogs::{Dialog, Flow, arrived, ask_or, error_ui},
    format::{self, moment},
    link::Pending,
    panels::workflow::words,
    shared::Shared,
};

const WIDTH: f32 = 480.0;
const LIST_HEIGHT: f32 = 9.5 * height::ROW;
/// The same for every version, so that the list stays under the pointer.
const CHANGES_HEIGHT: f32 = 3.5 * height::ROW;
const NAMES_CHARACTERS: usize = 160;

pub struct Versions {
    id: WorkflowId,
    versions: Vec<WorkflowVersion>,
    present: Option<SavedWorkflow>,
    chosen: Option<u64>,
    changes: Vec<String>,
    listing: Pending<Page<WorkflowVersion>>,
    opening_present: Pending<SavedWorkflow>,
    opening_chosen: Pending<SavedWorkflow>,
    restoring: Pending<()>,
    error: Option<String>,
}

impl Versions {
    pub fn new(shared: &mut Shared, id: WorkflowId) -> Self {
        Self {
            id,
            versions: Vec::new(),
            present: None,
            chosen: None,
            changes: Vec::new(),
            listing: shared.link.fetch(WorkflowCommand::Versions { id, after: None }),
            opening_present: shared.link.fetch(WorkflowCommand::Open { id, revision: None }),
            opening_chosen: Pending::default(),
            restoring: Pending::default(),
            error: None,
        }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        text(ui, Type::Muted, t!("versions-detail"));
        ScrollArea::vertical().id_salt("versions").max_height(LIST_HEIGHT).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, WorkflowVersion { revision, saved_at, nodes }) in self.versions.iter().enumerate() {
                let label = t!("versions-row", number = *revision, moment = moment(*saved_at));
                let detail = if index == 0 { t!("versions-present") } else { t!("versions-nodes", count = *nodes) };
                let row = Row::new(&label).icon(ui, icons::CLOCK_COUNTER_CLOCKWISE).detail(&detail).enabled(index > 0);
                if row.selected(self.chosen == Some(*revision)).show(ui).clicked() {
                    self.chosen = Some(*revision);
                    self.opening_chosen =
                        shared.link.fetch(WorkflowCommand::Open { id: self.id, revision: self.chosen });
                }
            }
        });
        divider(ui);
        ui.vertical(|ui| {
            ui.set_min_height(CHANGES_HEIGHT);
            if self.chosen.is_none() && self.versions.len() > 1 {
                text(ui, Type::Faint, t!("versions-choose"));
            }
            self.changes.iter().for_each(|change| drop(text(ui, Type::Body, change)));
        });
        error_ui(ui, self.error.as_ref());
    }
}

/// What restoring `earlier` would do, a sentence for each kind of change.
fn changes(present: &Workflow, earlier: &Workflow) -> Vec<String> {
    fn by_id(workflow: &Workflow) -> HashMap<&str, Node> {
        workflow.nodes.iter().map(|node| (node.id.as_str(), Node { position: None, ..node.clone() })).collect()
    }
    let (now, then) = (by_id(present), by_id(earlier));
    let names = |workflow: &Workflow, test: &dyn Fn(&str) -> bool| {
        let names = Vec::from_iter(workflow.nodes.iter().filter(|node| test(&node.id)).map(words::title)).join(", ");
        let shown = format::head(&names, NAMES_CHARACTERS);
        (!names.is_empty()).then(|| if shown.len() < names.len() { format!("{shown}…") } else { names.clone() })
    };
    let differs = |id: &str| then.get(id).is_some_and(|node| now.get(id) != Some(node));
    let found = [
        names(earlier, &|id| !now.contains_key(id)).map(|names| t!("versions-brings-back", names = names)),
        names(present, &|id| !then.contains_key(id)).map(|names| t!("versions-removes", names = names)),
        names(present, &differs).map(|names| t!("versions-changes", names = names)),
        (present.edges != earlier.edges).then(|| t!("versions-edges")),
        (present.triggers != earlier.triggers).then(|| t!("versions-triggers")),
    ];
    let found: Vec<_> = found.into_iter().flatten().collect();
    if found.is_empty() { vec![t!("versions-same")] } else { found }
}

impl Dialog for Versions {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.restoring, &mut self.error).is_some() {
            return Flow::Close;
        }
        if let Some(page) = arrived(&mut self.listing, &mut self.error) {
            self.versions = page.items;
        }
        self.present = arrived(&mut self.opening_present, &mut self.error).or(self.present.take());
        if let Some((earlier, present)) = arrived(&mut self.opening_chosen, &mut self.error).zip(self.present.as_ref())
        {
            self.changes = changes(&present.workflow, &earlier.workflow);
        }
        let verb = t!("versions-restore");
        let verb = Button::primary(&verb).enabled(self.chosen.is_some() && !self.restoring.is_waiting());
        let (restore, flow) = ask_or(ctx, &t!("versions-title"), WIDTH, verb, &t!("close"), |ui| {
            self.body_ui(ui, shared);
            false
        });
        if let Some(revision) = self.chosen.filter(|_| restore) {
            self.restoring =
                shared.link.change(WorkflowCommand::Restore { id: self.id, revision }, Studio::show_workflow);
        }
        flow
    }
}
