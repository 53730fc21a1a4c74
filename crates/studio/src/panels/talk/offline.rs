//! An agent whose server does not answer, and the way to its connection.

use egui::Ui;
use plenum_protocol::{AgentName, Connection, Health, Message, Status};
use plenum_widgets::{
    controls::{Button, banner},
    icons,
    theme::Palette,
};

use crate::{
    dialogs::ConnectionForm,
    mirror::Mirror,
    shared::{Shared, health_words},
};

/// An assistant's is that of its model.
fn connection_of<'a>(mirror: &'a Mirror, agent: &AgentName) -> Option<&'a Connection> {
    let model = mirror.assistant(agent).map_or(agent, |assistant| &assistant.model);
    let connection = mirror.connection(model.connection())?;
    matches!(mirror.health_of(connection), Health::Offline { .. }).then_some(connection)
}

fn edit_ui(ui: &mut Ui, shared: &mut Shared, agent: &AgentName) {
    let Some(connection) = connection_of(&shared.mirror, agent) else { return };
    let label = format!("{}…", t!("edit-connection"));
    let name = t!("control-of", control = &label, name = agent.as_str());
    if Button::outlined(&label).icon(icons::PLUGS).named(&name).clicked(ui) {
        shared.open_dialog(ConnectionForm::editing(connection));
    }
}

/// Says so before a question is spent on it.
pub fn warning_ui(ui: &mut Ui, shared: &mut Shared, agent: &AgentName) {
    if let Some(connection) = connection_of(&shared.mirror, agent) {
        banner(ui, icons::WARNING, Palette::of(ui).warning, health_words(shared.mirror.health_of(connection)));
        edit_ui(ui, shared, agent);
    }
}

/// Beneath an answer that failed, for as long as its server stays away.
pub fn remedy_ui(ui: &mut Ui, shared: &mut Shared, message: &Message) {
    if let Some(answer) = message.answer().filter(|answer| answer.status == Status::Failed) {
        edit_ui(ui, shared, &answer.agent);
    }
}
