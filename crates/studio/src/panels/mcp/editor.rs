//! Adds or edits servers as `mcpServers` JSON, which the catalogue can fill in.

use egui::Ui;
use plenum_protocol::{FOLDER_PLACEHOLDER, KeySource, KnownServer, McpCommand, SavedServers, Secret, ToolServer};
use plenum_widgets::{
    controls::{Button, Field, Type, banner, line, sides, text},
    icons,
    theme::{Palette, height, space},
};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::{
    controls::list_card,
    dialogs::{Flow, arrived, error_ui},
    link::Pending,
    shared::Shared,
};

const ROWS: usize = 10;
const MAX_HEIGHT: f32 = 320.0;

#[derive(Default)]
pub struct Editor {
    /// The name of the server that is edited.
    edited: Option<String>,
    /// It may hold secrets, so it is never stored as a draft.
    json: String,
    was_focused: bool,
    saving: Pending<()>,
    error: Option<String>,
}

fn listing(name: &str, definition: &Value) -> String {
    format!("{:#}", json!({"mcpServers": {name: definition}}))
}

impl Editor {
    pub fn of(server: &ToolServer) -> Self {
        let name = &server.key.name;
        Self { edited: Some(name.clone()), json: listing(name, &server.definition), ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> Flow {
        let mut is_over = arrived(&mut self.saving, &mut self.error).is_some();
        text(ui, Type::Page, self.edited.clone().unwrap_or_else(|| t!("mcp-add-title")));
        text(ui, Type::Muted, if self.edited.is_some() { t!("mcp-edit-detail") } else { t!("mcp-add-detail") });
        let (label, hint) = (t!("mcp-json"), listing("name", &json!({"command": "npx", "args": ["-y", "…"]})));
        let edit = Field::new(&mut self.json, &label).hint(&hint).code().show_lines(ui, ROWS, MAX_HEIGHT);
        if !std::mem::replace(&mut self.was_focused, true) {
            edit.response.request_focus();
        }
        self.error.take_if(|_| edit.response.changed());
        error_ui(ui, self.error.as_ref());
        banner(ui, icons::SHIELD_WARNING, Palette::of(ui).warning, t!("mcp-rights"));
        ui.horizontal(|ui| {
            let is_ready = !self.json.trim().is_empty() && !self.saving.is_waiting();
            if Button::primary(&t!("save")).enabled(is_ready).clicked(ui) {
                let command = McpCommand::Save { json: Secret::new(&self.json), may_replace: self.edited.is_some() };
                self.saving = shared.link.change(command, |studio, saved: SavedServers| {
                    if let Some(KeySource::File(path)) = saved.secrets {
                        studio.shared.toasts.warning(t!("key-in-file", path = path));
                    }
                });
            }
            is_over |= Button::outlined(&t!("cancel")).clicked(ui);
        });
        if self.edited.is_none() {
            ui.add_space(space::L);
            text(ui, Type::Title, t!("mcp-catalogue"));
            list_card(ui, KnownServer::VARIANTS, |ui, known| self.known_ui(ui, *known));
        }
        if is_over {
            ui.request_repaint();
        }
        Flow::close_if(is_over)
    }

    fn known_ui(&mut self, ui: &mut Ui, known: KnownServer) {
        let (name, verb) = (known.to_string(), t!("mcp-fill-in"));
        let rest = &mut sides(ui, height::TAB + space::S, |ui| {
            if Button::outlined(&verb).named(&t!("control-of", control = &verb, name = &name)).clicked(ui) {
                *self = Self { json: listing(&name, &known.definition(FOLDER_PLACEHOLDER)), ..Self::default() };
                ui.request_repaint();
            }
        });
        let purpose = match known {
            KnownServer::Files => t!("mcp-known-files"),
            KnownServer::Git => t!("mcp-known-git"),
            KnownServer::Github => t!("mcp-known-github"),
            KnownServer::Knowledge => t!("mcp-known-knowledge"),
            KnownServer::Playwright => t!("mcp-known-playwright"),
            KnownServer::Time => t!("mcp-known-time"),
        };
        line(rest, Type::Strong, name);
        line(rest, Type::Muted, purpose);
    }
}
