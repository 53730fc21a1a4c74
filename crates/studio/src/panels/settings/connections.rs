use egui::{ScrollArea, Ui};
use plenum_protocol::{Connection, ConnectionCommand, ConnectionDraft, ConnectionId, Health, KeySource, Kind};
use plenum_widgets::{
    controls::{Button, Field, Type, card, line, mark, sides, switch, text},
    icons,
    theme::{Palette, height, space},
};

use crate::{
    action::Action,
    controls::long_list_item,
    dialogs::{self, ConnectionForm, error_ui},
    format,
    shared::{Shared, health_dot, health_words},
};

#[derive(Default)]
pub struct Connections {
    /// The connection whose models are listed.
    unfolded: Option<ConnectionId>,
    search: String,
}

impl Connections {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if shared.mirror.connections.is_empty() {
            text(ui, Type::Muted, t!("connect-first"));
        }
        ui.horizontal_wrapped(|ui| {
            Button::primary(&t!("add-connection"))
                .icon(icons::PLUS)
                .clicked(ui)
                .then(|| shared.act(Action::AddConnection));
            Button::outlined(&t!("find-agents-here"))
                .icon(icons::BINOCULARS)
                .clicked(ui)
                .then(|| shared.act(Action::Scan));
        });
        ui.add_space(space::XS);
        // Lent out, so that a card can send commands while it reads its connection.
        let connections = std::mem::take(&mut shared.mirror.connections);
        for (index, connection) in connections.iter().filter(|connection| connection.kind != Kind::Local).enumerate() {
            let contents = |ui: &mut Ui| {
                ui.push_id(connection.id, |ui| {
                    card(ui).inner_margin(space::L).show(ui, |ui| self.card_ui(ui, shared, connection))
                });
            };
            long_list_item(ui, index, Box::new(contents));
        }
        shared.mirror.connections = connections;
    }

    fn card_ui(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        ui.spacing_mut().item_spacing.y = space::XS;
        let named = |control: String| t!("control-of", control = control, name = &connection.name);
        let title = &mut sides(ui, height::ROW, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if Button::icon_only(icons::TRASH, &named(t!("remove-ellipsis"))).clicked(ui) {
                shared.open_dialog(dialogs::remove_connection(connection));
            }
            if Button::icon_only(icons::PENCIL_SIMPLE, &named(t!("edit"))).clicked(ui) {
                shared.open_dialog(ConnectionForm::editing(connection));
            }
            if Button::icon_only(icons::ARROW_CLOCKWISE, &named(t!("check-now"))).clicked(ui) {
                check(shared, connection);
            }
            if connection.kind.is_agent() && Button::icon_only(icons::ROBOT, &named(t!("agent-open-page"))).clicked(ui)
            {
                crate::panels::agent::open(shared, connection);
            }
        });
        let health = shared.mirror.health_of(connection);
        mark(title, health_dot(Palette::of(ui), health));
        line(title, Type::Strong, &connection.name);
        line(title, Type::Faint, format!("{} · {}", format::kind(connection.kind), format::address(&connection.url)));
        let key = match &connection.key {
            KeySource::None => t!("key-none"),
            KeySource::Keyring => t!("key-in-keyring"),
            KeySource::File(path) => t!("key-in-file", path = path),
            KeySource::Variable(variable) => t!("key-from-variable", variable = variable),
        };
        if matches!(health, Health::Offline { .. }) {
            error_ui(ui, Some(health_words(health)));
            text(ui, Type::Muted, key);
        } else {
            text(ui, Type::Muted, format!("{} · {key}", health_words(health)));
        }
        if connection.models.is_empty() {
            return;
        }
        let unfolded = self.unfolded == Some(connection.id);
        let (label, caret) = (
            t!("model-count", count = connection.models.len()),
            if unfolded { icons::CARET_DOWN } else { icons::CARET_RIGHT },
        );
        if Button::plain(&label).icon(caret).named(&named(label.clone())).clicked(ui) {
            *self = Self { unfolded: (!unfolded).then_some(connection.id), search: String::new() };
        }
        if unfolded {
            self.models_ui(ui, shared, connection);
        }
    }

    fn models_ui(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        Field::new(&mut self.search, &t!("search-models")).icon(icons::MAGNIFYING_GLASS).show(ui);
        let search = self.search.trim().to_lowercase();
        let models: Vec<_> =
            connection.models.iter().filter(|model| model.name.to_lowercase().contains(&search)).collect();
        if models.is_empty() {
            text(ui, Type::Faint, t!("nothing-matches"));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let room = 10.0 * height::ROW;
        ScrollArea::vertical().max_height(room).min_scrolled_height(room).show_rows(
            ui,
            height::ROW,
            models.len(),
            |ui, visible| {
                for model in &models[visible] {
                    let mut offered = connection.offers_for_chat(model);
                    let row = &mut sides(ui, height::ROW, |ui| {
                        ui.add_space(space::S);
                        if switch(ui, &t!("offer-for-chat", name = &model.name), &mut offered).changed() {
                            let mut draft = ConnectionDraft::from(connection);
                            draft.options.chat_overrides.insert(model.name.clone(), offered);
                            shared.link.tell(ConnectionCommand::Save(Box::new(draft)));
                        }
                        (!model.chats).then(|| line(ui, Type::Caption, t!("not-a-chat-model")));
                    });
                    line(row, if offered { Type::Body } else { Type::Faint }, &model.name);
                }
            },
        );
    }
}

/// Says how it went, since health that stays the same changes nothing on screen.
pub fn check(shared: &mut Shared, connection: &Connection) {
    shared.link.load(ConnectionCommand::Check { name: connection.name.clone() }, |studio, connection: Connection| {
        studio.shared.toasts.success(match connection.kind.is_agent() {
            true => t!("agent-reached", name = connection.name, kind = format::kind(connection.kind)),
            false => t!("check-passed", name = connection.name, count = connection.models.len()),
        });
    });
}
