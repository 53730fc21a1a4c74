//! Managing a Hercules agent, a section at a time. A section asks the agent only once it is shown.

pub mod attendance;
mod config;
pub mod drafts;
mod editor;
mod memory;
mod operation;
mod overview;
mod remote;
mod servers;
mod tools;
mod withheld;

use egui::{Ui, vec2};
use plenum_protocol::{Connection, ConnectionId, McpServer};
use plenum_widgets::{
    controls::{Button, Mark, Type, banner, colored, dropdown, icon_text, segmented, sides},
    icons,
    theme::{Palette, height, space},
};
use strum::VariantArray;

use self::{config::Config, memory::Memory, overview::Overview, remote::Remote, tools::Tools};
use crate::{Studio, controls::scrolling_page, format, shared::Shared};

/// Narrower than this, the sections are in a menu.
const ROOMY_WIDTH: f32 = 600.0;
/// Of a description or an error, which the agent may make as long as it likes.
const MAX_SHOWN_CHARACTERS: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, VariantArray)]
enum Section {
    #[default]
    Overview,
    Tools,
    Servers,
    Memory,
    Config,
}

impl Section {
    fn label(self) -> String {
        match self {
            Self::Overview => t!("hercules-overview"),
            Self::Tools => t!("hercules-tools"),
            Self::Servers => t!("hercules-servers"),
            Self::Memory => t!("hercules-memory"),
            Self::Config => t!("hercules-config"),
        }
    }
}

#[derive(Default)]
pub struct HerculesPage {
    section: Section,
    overview: Overview,
    tools: Tools,
    servers: Remote<Vec<McpServer>>,
    memory: Memory,
    config: Config,
    has_drafts_back: bool,
}

impl HerculesPage {
    fn of(studio: &mut Studio, id: ConnectionId) -> Option<&mut Self> {
        Some(&mut studio.panels.agents.get_mut(&id)?.hercules)
    }

    /// For a change that may come while the page is hidden.
    fn change(studio: &mut Studio, id: ConnectionId, change: impl FnOnce(&mut Self)) {
        if let Some(panel) = studio.panels.agents.get_mut(&id) {
            change(&mut panel.hercules);
            panel.hercules.keep_drafts(&mut studio.shared, id);
        }
    }

    fn keep_drafts(&mut self, shared: &mut Shared, id: ConnectionId) {
        self.memory.editor.keep(shared, id, "memory", |base, text| (base.to_owned(), text.to_owned()));
        self.config.editor.keep(shared, id, "config", withheld::configs);
    }

    /// Turns to a section that has one.
    fn take_drafts_back(&mut self, shared: &Shared, id: ConnectionId) {
        let found = [
            (Section::Config, self.config.editor.restore(shared, id, "config")),
            (Section::Memory, self.memory.editor.restore(shared, id, "memory")),
            (Section::Servers, !drafts::keys(shared, id, servers::DRAFT).is_empty()),
        ];
        self.section = found.into_iter().find(|(_, has_draft)| *has_draft).map_or(self.section, |(section, _)| section);
    }

    pub fn has_unsaved_text(&self) -> bool {
        self.memory.editor.is_edited() || self.config.editor.is_edited()
    }

    /// Has everything read again. Edited text stays.
    fn outdate(&mut self) {
        self.overview.stats.outdate();
        self.overview.restart.outdate();
        self.tools.remote.outdate();
        self.servers.outdate();
        self.memory.remote.outdate();
        self.config.remote.outdate();
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        if !std::mem::replace(&mut self.has_drafts_back, true) {
            self.take_drafts_back(shared, connection.id);
        }
        ui.spacing_mut().item_spacing = vec2(space::S, space::M);
        let sections: Vec<_> = Section::VARIANTS.iter().map(|section| (*section, section.label())).collect();
        let bar = &mut sides(ui, height::ROW, |ui| {
            if Button::icon_only(icons::ARROW_CLOCKWISE, &t!("hercules-refresh")).clicked(ui) {
                self.outdate();
            }
        });
        match ui.available_width() > ROOMY_WIDTH {
            true => segmented(bar, &mut self.section, &sections),
            false => dropdown(bar, &t!("hercules-section"), &mut self.section, &sections),
        };
        let (room, id) = (ui.available_height(), ui.id().with(self.section));
        scrolling_page(ui, &t!("agent-page-of", name = &connection.name), id, false, |ui| {
            ui.push_id(self.section, |ui| match self.section {
                Section::Overview => self.overview.show(ui, shared, connection),
                Section::Tools => self.tools.show(ui, shared, connection),
                Section::Servers => servers::show(ui, shared, connection, &mut self.servers),
                Section::Memory => self.memory.show(ui, shared, connection, room),
                Section::Config => self.config.show(ui, shared, connection, room),
            });
        });
        self.keep_drafts(shared, connection.id);
    }
}

/// Says so if a draft came back without a secret, and returns whether it did.
fn withheld_ui(ui: &mut Ui, text: &str) -> bool {
    let words = || t!("hercules-secret-withheld", mark = withheld::WITHHELD);
    text.contains(withheld::WITHHELD).then(|| banner(ui, icons::KEY, Palette::of(ui).warning, words())).is_some()
}

/// The health of a tool or an MCP server. A word that is new is shown as the agent wrote it.
fn health_ui(ui: &mut Ui, health: &str) {
    let palette = Palette::of(ui);
    let (color, words) = match health {
        "" | "unknown" | "disabled" => return,
        "healthy" => (palette.success, t!("hercules-healthy")),
        "unhealthy" => (palette.danger, t!("hercules-unhealthy")),
        "disconnected" => (palette.warning, t!("hercules-disconnected")),
        other => (palette.text_faint, format::head(other, 24).to_owned()),
    };
    icon_text(ui, Mark::Dot(color), Type::Caption, palette.text_muted, words);
}

/// The lines under the name of a tool or an MCP server.
fn details_ui(ui: &mut Ui, role: Type, detail: &str, error: Option<&str>) {
    let palette = Palette::of(ui);
    for (role, color, words) in [(role, role.color(palette), detail), (Type::Body, palette.danger, error.unwrap_or(""))]
    {
        if !words.is_empty() {
            colored(ui, role, color, format::head(words, MAX_SHOWN_CHARACTERS));
        }
    }
    ui.add_space(space::M);
}
