//! The built-in models, then those of each Ollama.

use std::collections::HashMap;

use egui::{Frame, Margin, Ui};
use plenum_protocol::{AgentName, Connection, Health, Kind, LOCAL, LocalModel, ModelCommand, ModelOffer};
use plenum_widgets::{
    controls::{Button, Field, Type, line, sides, text},
    icons,
    theme::{height, space},
};

use crate::{
    background::{Choice, FileChooser},
    controls::list_card,
    dialogs::{Confirm, error_ui},
    downloads, format, i18n,
    shared::{Shared, health_words},
};

#[derive(Default)]
pub struct Models {
    /// The name to pull, by connection. It stays until its pull has succeeded.
    typed: HashMap<String, String>,
    chooser: FileChooser,
}

impl Models {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if let Some(file) = self.chooser.take().and_then(|mut files| files.pop()) {
            self.typed.insert(LOCAL.into(), file.display().to_string());
        }
        text(ui, Type::Muted, t!("models-detail"));
        error_ui(ui, shared.mirror.downloads.unlisted.as_ref().map(i18n::cause));
        let models = shared.mirror.downloads.models.clone();
        if !models.is_empty() {
            list_card(ui, &models, |ui, model| drop(ui.push_id(&model.name, |ui| built_in_ui(ui, shared, model))));
        }
        ui.add_space(space::XS);
        text(ui, Type::Muted, t!("add-model-detail"));
        self.pull_ui(ui, shared, LOCAL, [t!("add-model-field"), t!("add-model")]);
        crate::remote::paths::whose_ui(ui);

        let ollamas = shared.mirror.connections.iter().filter(|connection| connection.kind == Kind::Ollama);
        for connection in ollamas.cloned().collect::<Vec<_>>() {
            ui.push_id(connection.id, |ui| self.ollama_ui(ui, shared, &connection));
        }
    }

    fn ollama_ui(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        ui.add_space(space::L);
        let title = &mut sides(ui, height::ROW, |_| {});
        line(title, Type::Title, &connection.name);
        line(title, Type::Faint, format!("{} · {}", format::kind(connection.kind), format::address(&connection.url)));
        let health = shared.mirror.health_of(connection);
        error_ui(ui, matches!(health, Health::Offline { .. }).then(|| health_words(health)));
        self.pull_ui(ui, shared, &connection.name, [t!("pull-field", name = &connection.name), t!("pull")]);
        if connection.models.is_empty() {
            return drop(text(ui, Type::Faint, t!("model-count", count = 0)));
        }
        list_card(ui, &connection.models, |ui, model| {
            let agent = AgentName::new(&connection.name, &model.name);
            let row = &mut sides(ui, height::TAB + space::S, |ui| {
                remove_button(ui, shared, agent, || t!("remove-ollama-model-detail"));
            });
            line(row, Type::Body, &model.name);
        });
    }

    /// A field for a name, and below it the connection's pulls that have no row of their own.
    fn pull_ui(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &str, [field, verb]: [String; 2]) {
        let typed = self.typed.entry(connection.to_owned()).or_default();
        // File managers put quotes round a copied path.
        let model = AgentName::new(connection, typed.trim().trim_matches(['"', '\'']));
        let is_ready = model.model().is_some() && !shared.mirror.downloads.pulls.contains_key(&model);
        let mut submitted = false;
        let rest = &mut sides(ui, height::ROW, |ui| {
            let name = t!("control-of", control = &verb, name = connection);
            submitted = Button::outlined(&verb).named(&name).enabled(is_ready).clicked(ui);
            if connection == LOCAL
                && shared.link.gateway().is_none()
                && Button::icon_only(icons::FOLDER_OPEN, &t!("choose-model-file")).clicked(ui)
            {
                self.chooser = FileChooser::open(ui.ctx(), Choice::Files);
            }
            ui.add_space(space::XS);
        });
        submitted |= Field::new(typed, &field).show(rest).submitted;

        let downloads = &shared.mirror.downloads;
        let has_row = |agent: &AgentName| downloads.models.iter().any(|listed| listed.agent() == *agent);
        let shown = downloads.pulls.keys().chain(downloads.failures.keys().filter(|failed| **failed == model));
        let shown = shown.filter(|agent| agent.connection() == connection && !has_row(agent));
        for agent in shown.cloned().collect::<Vec<_>>() {
            ui.push_id(&agent, |ui| downloads::pull_ui(ui, shared, &agent));
        }
        if submitted && is_ready {
            let (connection, sent) = (connection.to_owned(), typed.clone());
            downloads::pull(shared, model, move |studio, pulled| {
                let is_done = |name: &String, typed: &String| pulled.is_some() && (name, typed) == (&connection, &sent);
                studio.panels.settings.models.typed.retain(|name, typed| !is_done(name, typed));
                downloads::tell_ready(studio, pulled);
            });
        }
    }
}

fn built_in_ui(ui: &mut Ui, shared: &mut Shared, model: &LocalModel) {
    let agent = model.agent();
    let is_pulled = shared.mirror.downloads.pulls.contains_key(&agent);
    Frame::NONE.inner_margin(Margin::symmetric(0, space::M as i8)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = space::XS;
        let title = &mut sides(ui, height::ROW, |ui| {
            downloads::download_button(ui, shared, model);
            if !is_pulled && (model.disk_bytes > 0 || model.offer.is_none()) {
                remove_button(ui, shared, agent.clone(), || t!("remove-model-detail"));
            }
        });
        line(title, Type::Strong, &model.name);
        (model.source != model.name).then(|| line(title, Type::Faint, &model.source));
        let [held, whole] = [model.disk_bytes, model.download_bytes.unwrap_or(0)].map(format::bytes);
        let state = match (model.ready, model.disk_bytes, model.download_bytes) {
            _ if is_pulled => None,
            (true, ..) => Some(t!("model-on-disk", size = held)),
            (false, _, None) => Some(t!("model-not-ready")),
            (false, 0, _) => Some(t!("model-to-download", size = whole)),
            (false, ..) => Some(t!("model-paused", done = held, total = whole)),
        };
        let note = model.offer.map(|offer| match offer {
            ModelOffer::Starter => t!("offer-starter"),
            ModelOffer::Useful => t!("offer-useful"),
            ModelOffer::Embedding => t!("offer-embedding"),
        });
        let words: Vec<_> = state.into_iter().chain(note).collect();
        (!words.is_empty()).then(|| text(ui, Type::Muted, words.join(" · ")));
        downloads::pull_ui(ui, shared, &agent);
    });
}

fn remove_button(ui: &mut Ui, shared: &mut Shared, model: AgentName, detail: fn() -> String) {
    let name = t!("control-of", control = t!("remove-ellipsis"), name = model.as_str());
    if Button::icon_only(icons::TRASH, &name).clicked(ui) {
        let title = format::head(format::agent_title(&model), 60).to_owned();
        shared.open_dialog(Confirm::removal(&title, detail(), ModelCommand::Remove { model }));
    }
}
