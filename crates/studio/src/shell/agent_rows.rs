//! The sidebar's rows of agents and connections, with their menus.

use egui::{Id, Response, Ui};
use plenum_protocol::{AgentName, Connection, Health};
use plenum_widgets::{
    controls::{Mark, Row, context_popup, menu, menu_item},
    icons,
    theme::Palette,
};

use crate::{
    action::Action,
    dialogs::{self, ConnectionForm},
    format,
    panels::compare::method,
    shared::{Shared, health_dot, health_words},
};

pub(super) fn agent_ui(ui: &mut Ui, shared: &mut Shared, index: usize, agent: &AgentName) {
    let row = Row::new(format::agent_title(agent)).id(Id::new(("sidebar", agent)));
    let row = row.leading(Mark::Avatar(shared.avatar(agent)));
    let kind = shared.mirror.connections[index].kind;
    let detail = match kind {
        plenum_protocol::Kind::Hercules => {
            crate::panels::hercules::attendance::short_words(shared, &shared.mirror.connections[index])
        }
        _ if kind.is_agent() => format::kind(kind),
        _ => agent.connection().to_owned(),
    };
    if health_row(ui, shared, index, row, &detail).clicked() {
        let agent = agent.clone();
        shared.later(|studio, _| studio.add_to_line_up(agent));
    }
}

/// An agent that Plenum itself makes, such as a pool.
fn own_row(ui: &mut Ui, shared: &mut Shared, agent: AgentName, kind: &str) -> Response {
    let row = Row::new(agent.as_str()).id(Id::new(("sidebar", &agent))).leading(Mark::Avatar(shared.avatar(&agent)));
    let response = row.detail(kind).show(ui);
    response.clicked().then(|| shared.later(|studio, _| studio.add_to_line_up(agent)));
    response
}

/// Returns whether it is to be edited.
pub(super) fn own_agent_ui(ui: &mut Ui, shared: &mut Shared, agent: AgentName, kind: &str) -> bool {
    let response = own_row(ui, shared, agent, kind);
    let mut edits = false;
    menu(context_popup(&response), |ui| {
        edits = menu_item(ui, Row::new(&t!("edit")).icon(ui, icons::PENCIL_SIMPLE));
    });
    edits
}

pub(super) fn council_ui(ui: &mut Ui, shared: &mut Shared, council: plenum_protocol::Council) {
    let response = own_row(ui, shared, council.agent(), &t!("council"));
    menu(context_popup(&response), |ui| {
        if menu_item(ui, Row::new(&t!("edit")).icon(ui, icons::PENCIL_SIMPLE)) {
            shared.open_dialog(method::MethodForm::editing(shared, council.clone()));
        }
        if menu_item(ui, Row::new(&t!("remove-ellipsis")).icon(ui, icons::TRASH)) {
            shared.open_dialog(method::remove_council(&council));
        }
    });
}

pub(super) fn connection_ui(ui: &mut Ui, shared: &mut Shared, index: usize, models: usize) {
    let name = shared.mirror.connections[index].name.clone();
    let row =
        Row::new(&name).id(Id::new(("sidebar", &name))).leading(Mark::Avatar(shared.avatar(&name.as_str().into())));
    if health_row(ui, shared, index, row, &t!("model-count", count = models)).clicked() {
        match models {
            0 => shared.act(Action::GoToConnections),
            _ => shared.later(move |studio, _| studio.pick_agents(&format!("{name}/"))),
        }
    }
}

/// Shows `row` with its connection's health and menu.
fn health_row(ui: &mut Ui, shared: &mut Shared, index: usize, row: Row, detail: &str) -> Response {
    let connection = &shared.mirror.connections[index];
    let health = shared.mirror.health_of(connection);
    let offline = matches!(health, Health::Offline { .. }).then(|| t!("offline"));
    let response =
        row.detail(offline.as_deref().unwrap_or(detail)).trailing(Some(health_dot(Palette::of(ui), health))).show(ui);
    let response = response.on_hover_ui(|ui| {
        ui.label(format!("{} · {}\n{}", connection.name, format::address(&connection.url), health_words(health)));
    });
    menu(context_popup(&response), |ui| connection_menu(ui, shared, &shared.mirror.connections[index].clone()));
    response
}

fn connection_menu(ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
    if connection.kind == plenum_protocol::Kind::Local {
        Action::GoToModels.menu_item(ui, true).then(|| shared.act(Action::GoToModels));
        return;
    }
    if connection.kind.is_agent() && menu_item(ui, Row::new(&t!("agent-open-page")).icon(ui, icons::ROBOT)) {
        crate::panels::agent::open(shared, connection);
    }
    if menu_item(ui, Row::new(&t!("check-now")).icon(ui, icons::ARROW_CLOCKWISE)) {
        crate::panels::settings::connections::check(shared, connection);
    }
    if menu_item(ui, Row::new(&t!("edit")).icon(ui, icons::PENCIL_SIMPLE)) {
        shared.open_dialog(ConnectionForm::editing(connection));
    }
    if menu_item(ui, Row::new(&t!("remove-ellipsis")).icon(ui, icons::TRASH)) {
        shared.open_dialog(dialogs::remove_connection(connection));
    }
}
