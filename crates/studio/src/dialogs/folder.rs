//! Choosing the folder that command-line agents work in.

use egui::{Color32, Context, Ui};
use plenum_platform::folder::Folder;
use plenum_protocol::{AcpProblem, AgentProblem, Column, Connection, Kind, Problem};
use plenum_widgets::{
    controls::{Button, Edit, Field, Type, banner, sides},
    icons,
    theme::{Palette, height, space},
};

use super::{Dialog, FirstFocus, Flow, ask, error_ui, labelled};
use crate::{
    background::{Background, Choice, FileChooser},
    i18n,
    panels::Tab,
    remote::paths,
    shared::Shared,
};

/// A path that is typed, or chosen in the system's dialog.
#[derive(Default)]
pub struct FolderField {
    text: String,
    chooser: FileChooser,
    /// Whichever engine is in use.
    is_always_local: bool,
    is_remote: bool,
}

impl FolderField {
    pub fn new(folder: Option<&str>) -> Self {
        Self { text: folder.unwrap_or_default().to_owned(), ..Self::default() }
    }

    pub fn on_this_computer(folder: Option<&str>) -> Self {
        Self { is_always_local: true, ..Self::new(folder) }
    }

    /// Empty is `None`.
    pub fn read(&self) -> Result<Option<String>, String> {
        match paths::on_engine(&self.text, self.is_remote) {
            path if path.is_empty() => Ok(None),
            // The gateway may run another system.
            path if self.is_remote || std::path::Path::new(&path).is_absolute() => Ok(Some(path)),
            _ => Err(t!("folder-needs-full-path")),
        }
    }

    /// With the warning that belongs to a folder for agents.
    pub fn show(&mut self, ui: &mut Ui, label: &str, hint: &str) -> Edit {
        let edit = self.path_ui(ui, label, hint);
        banner(ui, icons::SHIELD_WARNING, Palette::of(ui).warning, t!("program-rights"));
        edit
    }

    pub fn path_ui(&mut self, ui: &mut Ui, label: &str, hint: &str) -> Edit {
        if let Some(chosen) = self.chooser.take().and_then(|mut paths| paths.pop()) {
            self.text = chosen.display().to_string();
        }
        self.is_remote = !self.is_always_local && paths::is_remote(ui);
        labelled(ui, label, |ui| {
            // From the left, so that Tab reaches the field before its button.
            let (row, browse) = (&mut sides(ui, height::ROW, |_| {}), t!("browse"));
            let words = row.painter().layout_no_wrap(browse.clone(), Type::Body.font(), Color32::PLACEHOLDER);
            let taken = words.size().x.ceil() + 2.0 * space::M + row.spacing().item_spacing.x;
            let width = row.available_width() - if self.is_remote { 0.0 } else { taken };
            let edit = Field::new(&mut self.text, label).hint(hint).width(width.max(0.0)).show(row);
            if !self.is_remote && Button::outlined(&browse).clicked(row) {
                self.chooser = FileChooser::open(ui.ctx(), Choice::Folder);
            }
            self.is_remote.then(|| paths::whose_ui(ui));
            edit
        })
    }
}

/// The connection of a column that is a command-line agent.
pub fn program_of<'a>(shared: &'a Shared, column: &Column) -> Option<&'a Connection> {
    shared.mirror.connection(column.agent.connection()).filter(|connection| connection.kind == Kind::Acp)
}

/// Gives every command-line agent of a chat or a comparison one folder.
pub struct FolderForm {
    tab: Tab,
    field: FolderField,
    error: Option<String>,
    focus: FirstFocus,
    checking: Background<Result<Option<String>, AcpProblem>>,
}

impl FolderForm {
    pub fn new(tab: Tab, folder: Option<&str>) -> Self {
        Self {
            tab,
            field: FolderField::new(folder),
            error: None,
            focus: FirstFocus::default(),
            checking: Background::default(),
        }
    }
}

/// A network drive may take long to answer.
fn check(folder: Option<String>) -> Result<Option<String>, AcpProblem> {
    let Some(path) = folder else { return Ok(None) };
    match Folder::open(path.as_ref()) {
        Ok(_) => Ok(Some(path)),
        Err(error) => Err(AcpProblem::WorkFolderUnusable { path, detail: error.to_string() }),
    }
}

impl Dialog for FolderForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let (save, flow) = ask(ctx, &t!("working-folder"), 520.0, Button::primary(&t!("work-here")), |ui| {
            let edit = self.field.show(ui, &t!("folder"), &t!("folder-hint"));
            self.focus.give(ui, &edit);
            error_ui(ui, self.error.as_ref());
            edit.submitted
        });
        if save {
            match self.field.read() {
                // A gateway checks it when the agent starts.
                Ok(folder) if self.field.is_remote => self.checking = Background::start(ctx, || Ok(folder)),
                Ok(folder) => self.checking = Background::start(ctx, || check(folder)),
                Err(error) => self.error = Some(error),
            }
        }
        let folder = match self.checking.take() {
            _ if flow == Flow::Close => return flow,
            None => return Flow::Stay,
            Some(Ok(folder)) => folder,
            Some(Err(problem)) => {
                self.error = Some(i18n::cause(&Problem::from(AgentProblem::from(problem))));
                self.focus = FirstFocus::default();
                ctx.request_repaint();
                return Flow::Stay;
            }
        };
        let tab = self.tab;
        shared.later(move |studio, _| {
            if let Some(talk) = studio.panels.talk(&mut studio.shared, tab) {
                talk.work_in(&mut studio.shared, folder);
            }
        });
        Flow::Close
    }
}
