//! Modal forms and questions.

mod agent_settings;
mod connection;
mod file_viewer;
mod folder;
mod parts;
mod transfer;

pub use agent_settings::{AgentSettingsForm, effort_choices, read_count};
pub use connection::{ConnectionForm, offered_fingerprint, wants_oauth};
use egui::Context;
pub use file_viewer::FileViewer;
pub use folder::{FolderField, FolderForm, program_of};
pub use parts::{FirstFocus, arrived, ask, ask_or, error_ui, form, labelled, labelled_field};
use plenum_protocol::{
    Column, Command, Connection, ConnectionCommand, HistoryCommand, LeaderboardCommand, LineUp, Outline, Problem,
    SettingsCommand, Tag,
};
use plenum_widgets::controls::{Button, Field, Type, text};
pub use transfer::{Transfer, typed_path};

use crate::{i18n, link::Pending, shared::Shared};

const NARROW_WIDTH: f32 = 380.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Stay,
    Close,
}

impl Flow {
    pub fn close_if(closed: bool) -> Self {
        if closed { Self::Close } else { Self::Stay }
    }
}

pub trait Dialog {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow;
}

type Sequel = Box<dyn FnOnce(&mut crate::Studio)>;

/// Asks before something is destroyed.
pub struct Confirm {
    title: String,
    detail: String,
    verb: String,
    command: Command,
    sequel: Option<Sequel>,
}

impl Confirm {
    pub fn new(title: String, detail: String, verb: String, command: impl Into<Command>) -> Self {
        Self { title, detail, verb, command: command.into(), sequel: None }
    }

    pub fn removal(name: &str, detail: String, command: impl Into<Command>) -> Self {
        Self::new(t!("remove-title", name = name), detail, t!("remove"), command)
    }

    /// What follows once it is done.
    pub fn then(self, sequel: impl FnOnce(&mut crate::Studio) + 'static) -> Self {
        Self { sequel: Some(Box::new(sequel)), ..self }
    }
}

impl Dialog for Confirm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let (confirmed, flow) = ask(ctx, &self.title, NARROW_WIDTH, Button::danger(&self.verb), |ui| {
            text(ui, Type::Muted, &self.detail);
            false
        });
        if !confirmed {
            return flow;
        }
        match self.sequel.take() {
            Some(sequel) => shared.link.load(self.command.clone(), |studio, ()| sequel(studio)),
            None => shared.link.tell(self.command.clone()),
        }
        Flow::Close
    }
}

pub fn remove_connection(connection: &Connection) -> Confirm {
    let command = ConnectionCommand::Remove { name: connection.name.clone() };
    Confirm::removal(&connection.name, t!("remove-connection-detail"), command)
}

type NameCommand = Box<dyn Fn(String) -> Result<Command, Problem>>;

/// Asks for a name.
pub struct NameForm {
    title: String,
    label: String,
    name: String,
    command: NameCommand,
    saving: Pending<()>,
    error: Option<String>,
    fresh: bool,
}

impl NameForm {
    pub fn new<C: Into<Command>>(title: String, name: String, command: impl Fn(String) -> C + 'static) -> Self {
        let command = Box::new(move |name| Ok(command(name).into()));
        Self::checked(title, t!("name"), name, command)
    }

    fn checked(title: String, label: String, name: String, command: NameCommand) -> Self {
        Self { title, label, name, command, saving: Pending::default(), error: None, fresh: true }
    }
}

impl Dialog for NameForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        match self.saving.take() {
            Some(Ok(())) => return Flow::Close,
            Some(Err(problem)) => (self.error, self.fresh) = (Some(i18n::cause(&problem)), true),
            None => {}
        }
        let (save, flow) = ask(ctx, &self.title, NARROW_WIDTH, Button::primary(&t!("save")), |ui| {
            let edit = Field::new(&mut self.name, &self.label).show(ui);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.fresh) {
                edit.select_all();
            }
            error_ui(ui, self.error.as_ref());
            edit.submitted
        });
        if save {
            match (self.command)(self.name.trim().to_owned()) {
                Ok(command) => self.saving = shared.link.attempt(command),
                Err(problem) => (self.error, self.fresh) = (Some(i18n::cause(&problem)), true),
            }
        }
        flow
    }
}

pub fn rename_conversation(outline: &Outline) -> NameForm {
    let id = outline.id;
    NameForm::new(t!("rename-title"), outline.title.clone(), move |title| HistoryCommand::Rename { id, title })
}

pub fn tag_conversation(outline: &Outline) -> NameForm {
    let (id, before) = (outline.id, outline.tags.clone());
    let command = move |text: String| {
        let add = Tag::list(&text)?;
        Ok(LeaderboardCommand::Tag { id, remove: &before - &add, add }.into())
    };
    NameForm::checked(t!("tags-title"), t!("tags"), Tag::join(&outline.tags), Box::new(command))
}

pub fn save_line_up(columns: &[Column]) -> NameForm {
    let seats: Vec<_> = columns.iter().map(|column| (column.agent.clone(), column.settings.clone())).collect();
    NameForm::new(t!("save-line-up-title"), String::new(), move |name| {
        SettingsCommand::SaveLineUp(LineUp { name, seats: seats.clone() })
    })
}

pub fn save_prompt(text: String) -> NameForm {
    let command = move |name| SettingsCommand::SavePrompt(plenum_protocol::SavedPrompt { name, text: text.clone() });
    NameForm::new(t!("save-prompt-title"), String::new(), command)
}

/// Asks for a file's path, for a desktop with no file dialog or a path that is on the clipboard.
pub struct PathForm {
    conversation: plenum_protocol::ConversationId,
    path: String,
}

pub fn attach_by_path(conversation: plenum_protocol::ConversationId) -> PathForm {
    PathForm { conversation, path: String::new() }
}

impl Dialog for PathForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let (attach, flow) = ask(ctx, &t!("attach"), 520.0, Button::primary(&t!("attach-verb")), |ui| {
            let edit = Field::new(&mut self.path, &t!("file-path")).show(ui);
            ui.memory(|memory| memory.focused().is_none() && !edit.submitted).then(|| edit.response.request_focus());
            edit.submitted
        });
        // File managers put quotes round a copied path.
        let path = self.path.trim().trim_matches('"').to_owned();
        let (id, attach) = (self.conversation, attach && !path.is_empty());
        if attach {
            let source = plenum_protocol::FileSource::Path(path);
            shared.later(move |studio, _| {
                studio.panels.open_talk(id).into_iter().for_each(|talk| talk.attach(&mut studio.shared, source.clone()))
            });
        }
        if attach { Flow::Close } else { flow }
    }
}

/// Whether the settings form would show anything set. The folder, a skill and the assignment are shown elsewhere.
pub fn has_own_settings(column: &Column) -> bool {
    let (folder, skill, assignment) = Default::default();
    plenum_protocol::AgentSettings { folder, skill, assignment, ..column.settings.clone() } != Default::default()
}
