//! The page of a connection that is itself an agent: who it is, then what its kind adds.

mod card;

use egui::{Align, Layout, Popup, Ui, vec2};
use plenum_protocol::{AgentName, Connection, ConnectionId, Health, Kind, NodeId, RunKind};
use plenum_widgets::{
    controls::{Button, Mark, Type, banner, chip, line, mark, menu, region, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::{Tab, notice_page, page, settings::connections};
use crate::{
    dialogs::{ConnectionForm, error_ui},
    format,
    shared::{Shared, health_dot, health_words},
};

const WIDTH: f32 = 920.0;
/// Narrower than this, the heading's buttons keep only their icons.
const ROOMY_WIDTH: f32 = 560.0;
const MAX_DESCRIPTION_CHARACTERS: usize = 600;
const MAX_CAPABILITIES: usize = 60;

#[derive(Default)]
pub struct AgentPanel {
    card: card::CardView,
    pub hercules: super::hercules::HerculesPage,
}

pub fn open(shared: &mut Shared, connection: &Connection) {
    let tab = Tab::Agent(connection.id);
    shared.later(move |studio, _| studio.open(tab));
}

fn find(shared: &Shared, id: ConnectionId) -> Option<&Connection> {
    shared.mirror.connections.iter().find(|connection| connection.id == id)
}

pub fn title(shared: &Shared, id: ConnectionId) -> String {
    find(shared, id).map_or_else(|| t!("agent-gone"), |connection| connection.name.clone())
}

impl AgentPanel {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, id: ConnectionId) {
        let Some(connection) = &find(shared, id).cloned() else {
            return notice_page(ui, icons::PLUGS, &t!("agent-gone"), &t!("agent-gone-detail"), |ui| {
                if Button::outlined(&t!("close")).clicked(ui) {
                    shared.later(move |studio, _| studio.dock.close(Tab::Agent(id)));
                }
            });
        };
        let margin = ((ui.max_rect().width() - WIDTH) / 2.0).max(space::L).round();
        let column = &mut region(ui, ui.max_rect().shrink2(vec2(margin, space::L)), Layout::top_down(Align::Min));
        heading_ui(column, shared, connection);
        if connection.kind == Kind::Hercules {
            return self.hercules.show(column, shared, connection);
        }
        // A page keeps its own margins, with its scroll bar outside them.
        let below = ui.max_rect().with_min_y(column.cursor().top() + space::S);
        page(&mut region(ui, below, Layout::top_down(Align::Min)), WIDTH, 0.0, |ui| match connection.kind {
            Kind::A2a => self.card.show(ui, shared, connection),
            _ => program_ui(ui, shared, connection),
        });
    }
}

fn program_ui(ui: &mut Ui, shared: &Shared, connection: &Connection) {
    let health = shared.mirror.health_of(connection);
    error_ui(ui, matches!(health, Health::Offline { .. }).then(|| health_words(health)));
    let folder = connection.options.folder.clone().unwrap_or_else(|| t!("default-folder-none"));
    let cap = connection.options.max_requests_at_once.map(|cap| cap.to_string()).unwrap_or_default();
    let facts = [
        (t!("program-command"), connection.url.clone()),
        (t!("default-folder"), folder),
        (t!("requests-at-once"), cap),
    ];
    card::facts_ui(ui, facts);
    banner(ui, icons::SHIELD_WARNING, Palette::of(ui).warning, t!("program-rights"));
}

fn heading_ui(ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
    let (agent, roomy) = (AgentName::from(connection.name.as_str()), ui.available_width() > ROOMY_WIDTH);
    let named = |control: String| t!("control-of", control = control, name = &connection.name);
    let title = &mut sides(ui, height::TAB, |ui| {
        ui.spacing_mut().item_spacing.x = space::XS;
        let (label, name) = (t!("chat"), named(t!("chat")));
        let chat =
            if roomy { Button::primary(&label).named(&name) } else { Button::icon_only(icons::CHAT_CIRCLE, &name) };
        if chat.icon(icons::CHAT_CIRCLE).clicked(ui) {
            let agent = agent.clone();
            shared.later(|studio, _| studio.new_conversation(RunKind::Chat, vec![agent]));
        }
        if Button::icon_only(icons::PENCIL_SIMPLE, &named(t!("edit"))).clicked(ui) {
            shared.open_dialog(ConnectionForm::editing(connection));
        }
        if Button::icon_only(icons::HEARTBEAT, &named(t!("check-now"))).clicked(ui) {
            connections::check(shared, connection);
        }
        if Button::icon_only(icons::GRAPH, &t!("agent-in-mesh")).clicked(ui) {
            super::mesh::reveal(shared, NodeId::connection(connection.id));
        }
        if connection.kind == Kind::Hercules {
            let button = Button::icon_only(icons::PUZZLE_PIECE, &named(t!("explorer-skills"))).show(ui);
            menu(Popup::menu(&button), |ui| crate::skills::on_agent_ui(ui, shared, connection.id));
        }
    });
    mark(title, Mark::Avatar(shared.avatar(&agent)));
    line(title, Type::Page, &connection.name);
    let health = shared.mirror.health_of(connection);
    mark(title, health_dot(Palette::of(ui), health)).on_hover_text(health_words(health));
    line(title, Type::Faint, format!("{} · {}", format::kind(connection.kind), format::address(&connection.url)));
}

/// The agent's account of itself.
pub fn profile_ui(ui: &mut Ui, connection: &Connection) {
    let Some(profile) = &connection.profile else { return };
    if !profile.description.is_empty() {
        text(ui, Type::Lead, format::head(&profile.description, MAX_DESCRIPTION_CHARACTERS));
    }
    if !profile.capabilities.is_empty() {
        ui.horizontal_wrapped(|ui| {
            for capability in profile.capabilities.iter().take(MAX_CAPABILITIES) {
                chip(ui, &capability.name)
                    .on_hover_text(format::head(&capability.description, MAX_DESCRIPTION_CHARACTERS));
            }
        });
    }
}
