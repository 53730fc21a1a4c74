//! The MCP servers that assistants use.

mod editor;
mod server;
mod trial;

use egui::{Color32, Ui};
use plenum_protocol::{McpCommand, McpEvent, ServerKey, ServerState, ToolServer, ToolServers};
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, banner, icon_text, line, sides, switch, text},
    icons,
    theme::{Palette, height, space},
};

use self::{editor::Editor, server::ServerPage};
use super::page;
use crate::{
    controls::list_card,
    dialogs::{Flow, FolderField, arrived, error_ui},
    format, i18n,
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 820.0;
const TARGET_CHARACTERS: usize = 200;

#[derive(Default)]
pub struct McpPanel {
    listed: Option<ToolServers>,
    listing: Pending<ToolServers>,
    is_current: bool,
    error: Option<String>,
    folder: FolderField,
    project: Option<String>,
    open: Option<ServerPage>,
    editor: Option<Editor>,
}

impl McpPanel {
    pub fn follow(&mut self, shared: &mut Shared, event: McpEvent) {
        match event {
            McpEvent::Changed => {
                self.is_current = false;
                self.open.iter_mut().for_each(ServerPage::outdate);
            }
            // Every client hears of it, and only the one that asked opens a browser.
            McpEvent::SignInAt { server, url } => {
                if self.open.as_ref().is_some_and(|open| open.key == server && open.is_signing_in()) {
                    shared.later(|_, ctx| ctx.open_url(egui::OpenUrl::new_tab(url)));
                }
            }
        }
    }

    pub fn open_project(&mut self, path: String) {
        self.folder = FolderField::new(Some(&path));
        (self.project, self.is_current, self.open) = (Some(path), false, None);
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if let Some(listed) = arrived(&mut self.listing, &mut self.error) {
            self.listed = Some(listed);
        }
        if !self.is_current && !self.listing.is_waiting() {
            (self.is_current, self.error) = (true, None);
            self.listing = shared.link.fetch(McpCommand::List { project: self.project.clone() });
        }
        let place = (self.editor.is_some(), self.open.as_ref().map(|open| open.key.clone()));
        ui.push_id(place, |ui| page(ui, WIDTH, space::XL, |ui| self.page_ui(ui, shared)));
    }

    fn page_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if let Some(editor) = &mut self.editor {
            if editor.show(ui, shared) == Flow::Close {
                self.editor = None;
                self.open = self.open.take().map(|open| ServerPage::new(open.key));
            }
            return;
        }
        let mut servers = self.listed.iter().flat_map(|listed| &listed.servers);
        match self.open.as_mut().and_then(|open| Some((servers.find(|server| server.key == open.key)?, open))) {
            Some((server, open)) => {
                if open.show(ui, shared, server, &mut self.editor) == Flow::Close {
                    self.open = None;
                }
            }
            None => self.overview_ui(ui, shared),
        }
    }

    fn overview_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let title = &mut sides(ui, height::TAB, |ui| {
            if Button::primary(&t!("mcp-add")).icon(icons::PLUS).clicked(ui) {
                self.editor = Some(Editor::default());
            }
        });
        line(title, Type::Page, t!("mcp-title"));
        text(ui, Type::Muted, t!("mcp-detail"));
        let Some(ToolServers { servers, problem }) = &self.listed else { return error_ui(ui, self.error.as_ref()) };
        let (own, mine): (Vec<_>, Vec<_>) = servers.iter().partition(|server| server.key.project.is_some());
        let mut opened = list_ui(ui, shared, &mine, t!("mcp-none"));

        ui.add_space(space::L);
        text(ui, Type::Title, t!("mcp-project-title"));
        text(ui, Type::Muted, t!("mcp-project-detail"));
        let edit = self.folder.path_ui(ui, &t!("mcp-project-folder"), "");
        // The path may also come from the system's dialog.
        match self.folder.read() {
            Ok(project) if edit.submitted || (project != self.project && !edit.response.has_focus()) => {
                (self.project, self.is_current) = (project, false);
                ui.request_repaint();
            }
            Err(error) if !edit.response.has_focus() => error_ui(ui, Some(error)),
            _ => {}
        }
        error_ui(ui, self.error.clone().or(problem.as_ref().map(i18n::cause)));
        if self.project.is_some() && problem.is_none() {
            opened = opened.or(list_ui(ui, shared, &own, t!("mcp-project-none")));
            trust_ui(ui, shared, &own);
        }
        self.open = opened.map(ServerPage::new);
    }
}

/// Returns the server that was chosen.
fn list_ui(ui: &mut Ui, shared: &mut Shared, servers: &[&ToolServer], if_empty: String) -> Option<ServerKey> {
    if servers.is_empty() {
        text(ui, Type::Faint, if_empty);
        return None;
    }
    let mut opened = None;
    list_card(ui, servers, |ui, server| {
        let name = &server.key.name;
        ui.add_space(space::S);
        let rest = &mut sides(ui, height::ROW, |ui| {
            let mut is_enabled = server.state != ServerState::Disabled;
            if server.key.project.is_none() && switch(ui, &t!("mcp-use", name = name), &mut is_enabled).changed() {
                shared.link.tell(McpCommand::Enable { name: name.clone(), is_enabled });
            }
            state_ui(ui, &server.state);
        });
        let icon = if server.definition.get("url").is_some() { icons::GLOBE } else { icons::TERMINAL };
        if Row::new(name).icon(rest, icon).show(rest).clicked() {
            opened = Some(server.key.clone());
        }
        ui.horizontal(|ui| {
            ui.add_space(space::XXL);
            line(ui, Type::Caption, format::head(&server.target, TARGET_CHARACTERS));
        });
        ui.add_space(space::XS);
    });
    opened
}

fn trust_ui(ui: &mut Ui, shared: &mut Shared, servers: &[&ToolServer]) {
    let mut untrusted = servers.iter().filter(|server| server.state == ServerState::Untrusted).peekable();
    let Some(project) = untrusted.peek().and_then(|server| server.key.project.clone()) else { return };
    for server in untrusted {
        // Whole, since the person is about to vouch for it.
        text(ui, Type::Section, &server.key.name);
        text(ui, Type::Code, format!("{:#}", server.definition));
    }
    text(ui, Type::Muted, t!("mcp-trust-detail"));
    banner(ui, icons::SHIELD_WARNING, Palette::of(ui).warning, t!("mcp-rights"));
    if Button::primary(&t!("mcp-trust")).clicked(ui) {
        let trusted = servers.iter().filter(|server| server.state != ServerState::Disabled);
        shared.link.tell(McpCommand::Trust { project, stamps: trusted.map(|server| server.stamp.clone()).collect() });
    }
}

fn state_ui(ui: &mut Ui, state: &ServerState) {
    let palette = Palette::of(ui);
    let (color, words): (Color32, _) = match state {
        ServerState::Disabled => (palette.text_faint, t!("mcp-state-disabled")),
        ServerState::Untrusted => (palette.warning, t!("mcp-state-untrusted")),
        ServerState::Stopped => (palette.text_faint, t!("mcp-state-stopped")),
        ServerState::Starting => (palette.accent, t!("mcp-state-starting")),
        ServerState::Running => (palette.success, t!("mcp-state-running")),
        ServerState::SigningIn { .. } => (palette.warning, t!("mcp-state-signing-in")),
        ServerState::Failed(_) => (palette.danger, t!("mcp-state-failed")),
    };
    icon_text(ui, Mark::Dot(color), Type::Caption, palette.text_muted, words);
}
