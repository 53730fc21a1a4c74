//! The saved workflows: what the studio knows of them, and all that is done with one as a whole.

mod review;
pub mod rows;
mod server;
pub mod sidebar;
pub mod start_page;
mod versions;

use std::collections::{BTreeSet, HashMap};

use egui::{Popup, Ui};
use plenum_protocol::{
    Page, RunId, SavedWorkflow, SecretNames, WorkflowCommand, WorkflowEvent, WorkflowId, WorkflowRunSummary,
    WorkflowServer, WorkflowSummary,
    workflow::{self, ActionKind, Edge, Node, Port, RunState, Workflow},
};
use plenum_widgets::{
    controls::{Button, divider, menu},
    icons,
};

pub use self::{review::Review, server::ServerForm};
use crate::{
    Studio,
    action::Action,
    dialogs::{Confirm, NameForm, Transfer},
    i18n,
    panels::Tab,
    shared::Shared,
};

#[derive(Default)]
pub struct Library {
    /// By name.
    pub workflows: Vec<WorkflowSummary>,
    pub is_loaded: bool,
    pub secrets: BTreeSet<String>,
    pub servers: Vec<WorkflowServer>,
    /// Of the runs that have cost anything since the studio opened.
    pub run_dollars: HashMap<RunId, f64>,
    /// Of any workflow or file.
    pub running: BTreeSet<RunId>,
    /// The latest runs of each workflow that has been shown, the newest first. `None` while they are on their way.
    runs: HashMap<WorkflowId, Option<Vec<WorkflowRunSummary>>>,
}

impl Library {
    pub fn load(shared: &mut Shared) {
        load_page(shared, None);
        shared.link.load(WorkflowCommand::Secrets, |studio, SecretNames(names)| {
            studio.shared.mirror.library.secrets = names;
        });
        shared.link.load(WorkflowCommand::Servers, |studio, servers| studio.shared.mirror.library.servers = servers);
    }

    pub fn get(&self, id: WorkflowId) -> Option<&WorkflowSummary> {
        self.workflows.iter().find(|summary| summary.id == id)
    }

    fn put(&mut self, summaries: Vec<WorkflowSummary>) {
        self.workflows.retain(|known| summaries.iter().all(|summary| summary.id != known.id));
        self.workflows.extend(summaries);
        self.workflows.sort_by_cached_key(|summary| summary.name.to_lowercase());
    }

    pub fn follow(shared: &mut Shared, event: &WorkflowEvent) {
        let library = &mut shared.mirror.library;
        match event {
            WorkflowEvent::Saved(summary) => library.put(vec![summary.clone()]),
            WorkflowEvent::Removed { id } => {
                library.workflows.retain(|summary| summary.id != *id);
                library.runs.remove(id);
                let tab = Tab::Workflow(*id);
                // The list stays in view, whatever lay behind its tab.
                shared.later(move |studio, _| {
                    if studio.dock.current() == Some(tab) {
                        studio.dock.close(tab);
                        studio.go_to_workflows();
                    }
                });
            }
            WorkflowEvent::RunStarted(started) => {
                if let Some(Some(runs)) = started.workflow.and_then(|id| library.runs.get_mut(&id)) {
                    runs.retain(|run| run.run != started.run);
                    runs.insert(runs.partition_point(|run| run.started_at > started.started_at), started.clone());
                    runs.truncate(rows::MAX_RUNS);
                }
            }
            WorkflowEvent::RunChanged { run, view } => {
                library.run_dollars.extend((view.dollars > 0.0).then_some((*run, view.dollars)));
                match view.state {
                    RunState::Running => library.running.insert(*run),
                    _ => library.running.remove(run),
                };
                let mut all = library.runs.values_mut().flatten().flatten();
                all.find(|known| known.run == *run).into_iter().for_each(|known| known.state = view.state);
            }
            WorkflowEvent::TriggerFailed { id, problem } => {
                let name = library.get(*id).map(|summary| summary.name.clone()).unwrap_or_default();
                shared.toasts.error(t!("library-trigger-failed", name = name, cause = i18n::cause(problem)));
            }
            WorkflowEvent::SecretsChanged(SecretNames(names)) => library.secrets.clone_from(names),
            WorkflowEvent::ServersChanged(servers) => library.servers.clone_from(servers),
        }
    }
}

fn load_page(shared: &mut Shared, after: Option<String>) {
    shared.link.load(WorkflowCommand::List { after }, |studio, Page { items, next }: Page<WorkflowSummary>| {
        let library = &mut studio.shared.mirror.library;
        library.put(items);
        library.is_loaded = next.is_none();
        next.into_iter().for_each(|next| load_page(&mut studio.shared, Some(next)));
    });
}

/// They are asked for when they are first wanted.
fn runs_of(shared: &mut Shared, id: WorkflowId) -> Option<&[WorkflowRunSummary]> {
    let runs = shared.mirror.library.runs.entry(id).or_insert_with(|| {
        let command = WorkflowCommand::Runs { id: Some(id), after: None };
        shared.link.load(command, move |studio, mut page: Page<WorkflowRunSummary>| {
            page.items.truncate(rows::MAX_RUNS);
            studio.shared.mirror.library.runs.insert(id, Some(page.items));
        });
        None
    });
    runs.as_deref()
}

/// The designer's way to all that is done with its workflow as a whole.
pub fn bar_menu_ui(ui: &mut Ui, shared: &mut Shared, id: WorkflowId) {
    let button = Button::icon_only(icons::DOTS_THREE, &t!("library-menu")).show(ui);
    menu(Popup::menu(&button), |ui| menu_ui(ui, shared, id));
}

fn menu_ui(ui: &mut Ui, shared: &mut Shared, id: WorkflowId) {
    for &action in Action::ON_WORKFLOW {
        if action == Action::RemoveWorkflow {
            divider(ui);
        }
        if action.menu_item(ui, true) {
            shared.later(move |studio, _| studio.perform_on_workflow(id, action));
        }
    }
}

impl Studio {
    /// An open designer, or else the page to start from.
    pub(crate) fn go_to_workflows(&mut self) {
        let open = self.dock.tabs().chain(self.dock.current()).filter(|tab| matches!(tab, Tab::Workflow(_))).last();
        self.open(open.unwrap_or(Tab::Workflows));
    }

    pub(crate) fn open_workflow(&mut self, id: WorkflowId) {
        self.open(Tab::Workflow(id));
        self.dock.close(Tab::Workflows);
    }

    pub(crate) fn show_workflow(&mut self, saved: SavedWorkflow) {
        let id = self.panels.workflows.take(&mut self.shared, saved).document.id;
        self.open_workflow(id);
    }

    pub(crate) fn import_workflow(&mut self, path: String) {
        self.shared.link.load(WorkflowCommand::Import { path }, Self::show_workflow);
    }

    pub(crate) fn new_workflow(&mut self) {
        let node = |kind: ActionKind| Node::new(kind.to_string(), workflow::Action::blank(kind));
        let [start, mut end] = [ActionKind::Start, ActionKind::End].map(node);
        if let workflow::Action::End(end) = &mut end.action {
            end.output = "{{ result }}".into();
        }
        let edges = vec![Edge::new(&start.id, Port::Next, &end.id)];
        let mut workflow =
            Workflow { name: t!("library-new-name"), nodes: vec![start, end], edges, ..Default::default() };
        // With room for a first node between the two.
        for (node, x) in workflow.nodes.iter_mut().zip([0.0, 480.0]) {
            node.position = Some(workflow::Position { x, y: 0.0 });
        }
        self.create_workflow(workflow);
    }

    fn create_workflow(&mut self, workflow: Workflow) {
        let save = WorkflowCommand::Save { id: WorkflowId::generate(), based_on: None, workflow: Box::new(workflow) };
        self.shared.link.load(save, |studio, summary: WorkflowSummary| studio.open_workflow(summary.id));
    }

    pub(crate) fn perform_on_workflow(&mut self, id: WorkflowId, action: Action) {
        let shared = &mut self.shared;
        let Some(name) = shared.mirror.library.get(id).map(|summary| summary.name.clone()) else { return };
        if let Some(panel) = self.panels.workflows.get_mut(id) {
            panel.autosave.save(shared, &panel.document);
        }
        match action {
            Action::RunWorkflow => {
                self.panels.workflows.get_mut(id).into_iter().for_each(|panel| panel.start(shared, Default::default()))
            }
            Action::ChatWithWorkflow => {
                self.new_conversation(plenum_protocol::RunKind::Chat, vec![name.as_str().into()])
            }
            Action::RenameWorkflow => {
                let rename = move |name| WorkflowCommand::Rename { id, name };
                shared.open_dialog(NameForm::new(t!("library-rename-title"), name, rename));
            }
            Action::DuplicateWorkflow => shared.link.load(WorkflowCommand::Duplicate { id }, Self::show_workflow),
            Action::WorkflowVersions => {
                let dialog = versions::Versions::new(shared, id);
                shared.open_dialog(dialog);
            }
            Action::ExportWorkflow => shared.open_dialog(Transfer::export_workflow(id, &name)),
            Action::SendWorkflow => shared.link.load(WorkflowCommand::Open { id, revision: None }, |studio, saved| {
                studio.dialog = Some(Box::new(ServerForm::new(&mut studio.shared, Some(saved))));
            }),
            Action::ReviewWorkflow => {
                let dialog = Review::new(shared, id);
                shared.open_dialog(dialog);
            }
            Action::RemoveWorkflow => {
                shared.open_dialog(Confirm::removal(
                    &name,
                    t!("library-remove-detail"),
                    WorkflowCommand::Remove { id },
                ));
            }
            _ => {}
        }
    }
}
