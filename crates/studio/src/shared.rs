//! What every panel may read and do.

use plenum_protocol::{AgentName, Connection, Health, Problem};
use plenum_widgets::{
    controls::{Avatar, Mark},
    theme::{HUES, Palette},
};
use serde::Serialize;

use crate::{
    Studio,
    action::Action,
    dialogs::Dialog,
    format, i18n,
    link::EngineLink,
    mirror::Mirror,
    preferences::{self, Appearance, Hues, Stored},
    remote::Engines,
    shell::toasts::Toasts,
};

type Errand = Box<dyn FnOnce(&mut Studio, &egui::Context)>;

pub struct Shared {
    pub link: EngineLink,
    pub engines: Engines,
    pub mirror: Mirror,
    pub stored: Stored,
    pub appearance: Appearance,
    pub hues: Hues,
    has_new_hues: bool,
    pub toasts: Toasts,
    pub desktop: crate::desktop::Desktop,
    pub thumbnails: crate::panels::talk::files::Thumbnails,
    pub errands: Vec<Errand>,
}

impl Shared {
    pub fn new(link: EngineLink, engines: Engines) -> Self {
        Self {
            link,
            engines,
            mirror: Mirror::default(),
            stored: Stored::default(),
            appearance: Appearance::default(),
            hues: Hues::new(),
            has_new_hues: false,
            toasts: Toasts::default(),
            desktop: Default::default(),
            thumbnails: Default::default(),
            errands: Vec::new(),
        }
    }

    /// Runs `errand` after this frame's panels, when it may change the whole studio.
    pub fn later(&mut self, errand: impl FnOnce(&mut Studio, &egui::Context) + 'static) {
        self.errands.push(Box::new(errand));
    }

    pub fn act(&mut self, action: Action) {
        self.later(move |studio, ctx| studio.perform(ctx, action));
    }

    pub fn open_dialog(&mut self, dialog: impl Dialog + 'static) {
        self.later(|studio, _| studio.dialog = Some(Box::new(dialog)));
    }

    pub fn copy(&mut self, ui: &egui::Ui, text: String) {
        ui.copy_text(text);
        self.toasts.success(t!("copied"));
    }

    pub fn report(&mut self, problem: &Problem) {
        self.toasts.error(i18n::cause(problem));
    }

    pub fn keep(&mut self, key: &str, value: &impl Serialize) {
        self.stored.put(&mut self.link, key, value);
    }

    pub fn avatar(&mut self, agent: &AgentName) -> Avatar {
        let hue = self.hues.get(agent).copied().unwrap_or_else(|| {
            // In turn and not by hash, so that agents which are shown together rarely share one.
            let hue = self.hues.len() % HUES;
            self.hues.insert(agent.clone(), hue);
            self.has_new_hues = true;
            hue
        });
        let name = format::agent_title(agent).rsplit('/').next().unwrap_or_default();
        let initial = name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_uppercase).next();
        Avatar { initial: initial.unwrap_or('?'), hue }
    }

    /// Once a frame, since one frame may show a thousand agents for the first time.
    pub fn keep_hues(&mut self) {
        if std::mem::take(&mut self.has_new_hues) {
            self.stored.put(&mut self.link, preferences::HUES, &self.hues);
        }
    }

    /// Says that a connection was saved, and where its secrets went if that is not the keyring.
    pub fn announce(&mut self, connection: &Connection) {
        match &connection.secrets_file {
            Some(path) => self.toasts.warning(t!("secrets-in-file", path = path)),
            None => self.toasts.success(t!("connection-saved", name = &connection.name)),
        }
    }
}

pub fn health_dot(palette: &Palette, health: &Health) -> Mark {
    Mark::Dot(match health {
        Health::Unchecked => palette.text_faint,
        Health::Online { .. } => palette.success,
        Health::Offline { .. } => palette.danger,
    })
}

pub fn health_words(health: &Health) -> String {
    match health {
        Health::Unchecked => t!("health-checking"),
        Health::Online { latency_ms } => t!("health-online", milliseconds = latency_ms),
        Health::Offline { problem, .. } => i18n::cause(problem),
    }
}
