//! The whole window's state.

mod events;
mod frame;
mod loading;

use std::sync::Arc;

use egui::Context;
use plenum_protocol::Problem;
use plenum_widgets::theme;

use crate::{
    Opening,
    dialogs::Dialog,
    i18n::{self, Language},
    link::EngineLink,
    panels::Panels,
    preferences::{self, Appearance},
    remote::{Engines, Gateways},
    shared::Shared,
    shell::{
        dock::Dock, handles::NameHandles, layout::Layout, opener::Opener, palette::Palette, sidebar::Sidebar,
        type_ahead::TypeAhead,
    },
};

enum Phase {
    Starting(Opening),
    /// The gateway that was last in use has not let the window in yet.
    Joining(Opening),
    /// The dock is still that of the engine that was left, for its terminals.
    Switching,
    Ready,
    /// The store cannot be opened.
    Unusable(Problem),
}

pub struct Studio {
    pub(crate) shared: Shared,
    pub(crate) dock: Dock,
    pub(crate) panels: Panels,
    pub(crate) sidebar: Sidebar,
    pub(crate) palette: Option<Palette>,
    pub(crate) dialog: Option<Box<dyn Dialog>>,
    pub(crate) type_ahead: TypeAhead,
    /// `None` without a real window.
    pub(crate) host: Option<crate::desktop::host::Host>,
    pub(crate) wants_other_area: bool,
    opener: Opener,
    phase: Phase,
    system_language: Language,
    applied_appearance: Option<Appearance>,
    kept_layout: Option<Layout>,
}

impl Studio {
    pub fn new(link: EngineLink, gateways: Arc<dyn Gateways>, opening: Opening, system_languages: Vec<String>) -> Self {
        let mut shared = Shared::new(link, Engines::new(gateways));
        Self::load(&mut shared);
        Self {
            shared,
            dock: Dock::default(),
            panels: Panels::default(),
            sidebar: Sidebar::default(),
            palette: None,
            dialog: None,
            type_ahead: TypeAhead::default(),
            host: None,
            wants_other_area: false,
            opener: Opener::default(),
            phase: Phase::Starting(opening),
            system_language: Language::preferred(&system_languages),
            applied_appearance: None,
            kept_layout: None,
        }
    }

    /// Sets up `ctx`, before its first frame.
    pub fn attach(&self, ctx: &Context) {
        theme::install(ctx);
        ctx.add_plugin(NameHandles);
        // Zoom is an action, so that it is kept.
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        self.shared.link.wake(ctx);
    }

    pub(crate) fn is_ready(&self) -> bool {
        matches!(self.phase, Phase::Ready)
    }

    fn apply_appearance(&mut self, ctx: &Context) {
        let appearance = &self.shared.appearance;
        if self.applied_appearance.as_ref() == Some(appearance) {
            return;
        }
        let appearance = self.applied_appearance.insert(appearance.clone());
        i18n::speak(appearance.language.unwrap_or(self.system_language));
        ctx.set_theme(appearance.theme);
        ctx.set_zoom_factor(f32::from(appearance.zoom_percent.clamp(50, 300)) / 100.0);
        ctx.request_repaint();
        if matches!(self.phase, Phase::Ready) {
            self.shared.keep(preferences::APPEARANCE, appearance);
        }
    }
}
