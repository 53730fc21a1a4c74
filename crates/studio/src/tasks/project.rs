//! A project as a whole: its menu, and the form that adds it or sets what its new tasks begin with.

use egui::{Context, Ui};
use plenum_protocol::{ProjectId, TaskColumn, TaskCommand, TaskProject, TaskSetup};
use plenum_widgets::{
    controls::{Button, Row, Type, divider, menu_item, text},
    icons,
};

use super::{filter::Scope, form::WIDTH, setup::SetupFields};
use crate::{
    action::Action,
    dialogs::{Confirm, Dialog, Flow, FolderField, arrived, ask, error_ui, labelled_field},
    link::Pending,
    shared::Shared,
};

pub fn menu_ui(ui: &mut Ui, shared: &mut Shared, id: ProjectId) {
    for &action in Action::ON_PROJECT.iter().chain(&[Action::GoToMemory, Action::GoToMcp]) {
        if action.menu_item(ui, true) {
            shared.later(move |studio, ctx| {
                studio.open_board(Some(id));
                studio.perform(ctx, action);
            });
        }
    }
    divider(ui);
    if menu_item(ui, Row::new(&t!("remove-ellipsis")).icon(ui, icons::TRASH))
        && let Some(project) = shared.mirror.tasks.project(id)
    {
        let removal =
            Confirm::removal(&project.name, t!("board-remove-project-detail"), TaskCommand::RemoveProject { id });
        shared.open_dialog(removal);
    }
}

pub fn archive_done(shared: &mut Shared, id: ProjectId) {
    let cards = shared.mirror.tasks.cards.values();
    for card in cards.filter(|card| Scope::Project(id).holds(card) && card.column == TaskColumn::Done) {
        shared.link.tell(TaskCommand::Archive { id: card.id, is_archived: true });
    }
}

#[derive(Default)]
pub struct ProjectForm {
    /// `None` for a new one.
    path: Option<String>,
    folder: FolderField,
    name: String,
    setup: SetupFields,
    has_focused: bool,
    saving: Pending<()>,
    error: Option<String>,
}

impl ProjectForm {
    pub fn editing(TaskProject { name, path, defaults, .. }: TaskProject) -> Self {
        Self { path: Some(path), name, setup: SetupFields::new(defaults), ..Self::default() }
    }

    fn command(&self) -> Result<TaskCommand, String> {
        let name = Some(self.name.trim().to_owned()).filter(|name| !name.is_empty());
        Ok(match self.path.clone() {
            Some(path) => TaskCommand::SaveProject { path, name, defaults: Some(Box::new(self.setup.read()?)) },
            None => {
                let path = self.folder.read()?.ok_or_else(|| t!("board-needs-folder"))?;
                TaskCommand::SaveProject { path, name, defaults: None }
            }
        })
    }

    /// Returns whether Enter was pressed.
    fn body_ui(&mut self, ui: &mut Ui, shared: &Shared) -> bool {
        error_ui(ui, self.error.as_ref());
        let folder = (self.path.is_none())
            .then(|| self.folder.path_ui(ui, &t!("board-repository"), &t!("board-repository-hint")));
        let name = labelled_field(ui, &mut self.name, &t!("name"), &t!("board-project-name-hint"));
        let first = folder.as_ref().unwrap_or(&name);
        super::form::begin_at(ui, &first.response, &mut self.has_focused);
        let submitted = first.submitted || name.submitted;
        let Some(path) = &self.path else { return submitted };
        text(ui, Type::Code, path);
        text(ui, Type::Strong, t!("board-defaults"));
        let nothing = TaskSetup::default();
        submitted | self.setup.main_ui(ui, shared, &nothing) | self.setup.more_ui(ui, shared, &nothing)
    }
}

impl Dialog for ProjectForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            return Flow::Close;
        }
        let (title, verb) = match self.path {
            Some(_) => (t!("board-project-title"), t!("save")),
            None => (t!("board-new-project-title"), t!("board-add")),
        };
        let (saves, flow) = ask(ctx, &title, WIDTH, Button::primary(&verb), |ui| self.body_ui(ui, shared));
        if saves && !self.saving.is_waiting() {
            self.has_focused = false;
            match self.command() {
                Ok(command) => {
                    self.saving =
                        shared.link.change(command, |studio, saved: TaskProject| studio.open_board(Some(saved.id)))
                }
                Err(error) => self.error = Some(error),
            }
        }
        flow
    }
}
