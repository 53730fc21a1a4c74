//! Choosing a terminal's folder, and the questions before a risky paste and before ending jobs.

use std::path::{Path, PathBuf};

use egui::Context;
use plenum_terminal::Launch;
use plenum_widgets::{
    controls::{Button, Type, card, line, text},
    fonts,
    theme::space,
};

use super::{TerminalId, home};
use crate::{
    Studio,
    background::Background,
    dialogs::{Dialog, FirstFocus, Flow, FolderField, ask, error_ui},
    format,
    panels::Tab,
    shared::Shared,
};

const WIDTH: f32 = 520.0;
const PREVIEW_LINES: usize = 8;
const LINE_CHARACTERS: usize = 200;

pub struct FolderForm {
    field: FolderField,
    command: Vec<String>,
    error: Option<String>,
    focus: FirstFocus,
    checking: Background<(PathBuf, std::io::Result<()>)>,
}

impl FolderForm {
    pub fn new(folder: &Path, command: Vec<String>) -> Self {
        let field = FolderField::on_this_computer(folder.to_str());
        Self { field, command, error: None, focus: FirstFocus::default(), checking: Background::default() }
    }
}

impl Dialog for FolderForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let title = self
            .command
            .first()
            .map_or_else(|| t!("action-new-terminal"), |name| t!("terminal-start-named", name = name));
        let (open, flow) = ask(ctx, &title, WIDTH, Button::primary(&t!("terminal-open-here")), |ui| {
            let edit = self.field.path_ui(ui, &t!("folder"), &t!("folder-hint"));
            self.focus.give(ui, &edit);
            error_ui(ui, self.error.as_ref());
            edit.submitted
        });
        match open.then(|| self.field.read()) {
            Some(Ok(folder)) => {
                let folder = folder.map_or_else(home, PathBuf::from);
                self.checking = Background::start(ctx, move || (folder.clone(), folder.read_dir().map(drop)));
            }
            Some(Err(error)) => (self.error, self.focus) = (Some(error), FirstFocus::default()),
            None => {}
        }
        match self.checking.take() {
            Some((folder, Ok(()))) => {
                let launch = Launch { folder, command: std::mem::take(&mut self.command) };
                shared.later(|studio, ctx| _ = studio.open_terminal(ctx, launch));
                return Flow::Close;
            }
            Some((folder, Err(error))) => {
                (self.error, self.focus) = (Some(no_folder(&folder, &error.to_string())), FirstFocus::default());
                ctx.request_repaint();
            }
            None => {}
        }
        flow
    }
}

pub fn no_folder(folder: &Path, detail: &str) -> String {
    t!("terminal-no-folder", path = folder.display().to_string(), detail = detail)
}

type Deed = Box<dyn FnOnce(&mut Studio)>;

pub struct Question {
    title: String,
    detail: String,
    /// The lines that it is about.
    preview: Vec<String>,
    verb: String,
    deed: Option<Deed>,
}

fn preview<'a>(mut lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let tidy = |line| format::head(line, LINE_CHARACTERS).replace(char::is_control, " ");
    let mut shown: Vec<_> = lines.by_ref().take(PREVIEW_LINES).map(tidy).collect();
    shown.extend(lines.next().map(|_| "…".to_owned()));
    shown
}

pub fn before_paste(id: TerminalId, pasted: String) -> Question {
    let plain = pasted.replace("\r\n", "\n").replace('\r', "\n");
    Question {
        title: t!("terminal-paste-title"),
        detail: t!("terminal-paste-detail", count = plain.lines().count()),
        preview: preview(plain.lines()),
        verb: t!("terminal-paste-verb"),
        deed: Some(Box::new(move |studio| {
            _ = studio.panels.terminals.panels.get(&id).inspect(|panel| panel.terminal.paste(&pasted))
        })),
    }
}

pub fn before_closing(id: TerminalId, jobs: &[String]) -> Question {
    Question {
        title: t!("terminal-close-title"),
        detail: t!("terminal-close-detail"),
        preview: preview(jobs.iter().map(String::as_str)),
        verb: t!("terminal-close-verb"),
        deed: Some(Box::new(move |studio| studio.dock.close(Tab::Terminal(id)))),
    }
}

pub fn before_quitting(jobs: &[String]) -> Question {
    Question {
        title: t!("terminal-quit-title"),
        detail: t!("terminal-quit-detail"),
        preview: preview(jobs.iter().map(String::as_str)),
        verb: t!("terminal-quit-verb"),
        deed: Some(Box::new(|studio| studio.shared.later(Studio::end_jobs_and_quit))),
    }
}

impl Dialog for Question {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let (confirmed, flow) = ask(ctx, &self.title, WIDTH, Button::danger(&self.verb), |ui| {
            text(ui, Type::Muted, &self.detail);
            card(ui).inner_margin(space::M).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing.y = 0.0;
                for shown in &self.preview {
                    fonts::cover(ctx, shown);
                    line(ui, Type::Code, shown);
                }
            });
            false
        });
        let Some(deed) = self.deed.take_if(|_| confirmed) else { return flow };
        shared.later(|studio, _| deed(studio));
        Flow::Close
    }
}
