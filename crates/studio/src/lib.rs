//! The docked window and its panels.
//!
//! The studio reaches the engine only through commands and events, so no frame waits on IO.
//! Panels own only drafts, scroll and selection. Left alone, it draws no frames.

#[macro_use]
pub mod i18n;

mod action;
mod arrange;
mod assistants;
mod background;
mod controls;
mod desktop;
mod dialogs;
mod downloads;
mod editor;
mod format;
mod library;
mod link;
mod mirror;
mod navigate;
mod panels;
mod perform;
mod preferences;
mod remote;
mod roadmap;
mod shared;
mod shell;
mod skills;
mod studio;
mod tasks;
mod trackers;

use plenum_platform::instance::Instance;
use plenum_protocol::{AgentName, EventSink, Link};
use plenum_widgets::theme;

pub use crate::{desktop::Notification, link::EngineLink, panels::Tab, remote::Gateways, studio::Studio};

/// What to show first, over the layout as it was left.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum Opening {
    AsLeft,
    Tab(Tab),
    /// With a prompt, the comparison starts at once.
    Compare {
        agents: Vec<AgentName>,
        prompt: Option<String>,
    },
    Chat {
        agent: Option<AgentName>,
    },
    /// An empty `command` is the user's shell.
    Terminal {
        folder: std::path::PathBuf,
        command: Vec<String>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("the window could not be opened: {0}")]
    Window(String),
    #[error("port {port} cannot serve inspection ({error}). Choose another with --inspect=PORT")]
    Inspection { port: u16, error: std::io::Error },
}

pub struct Launch<'a> {
    pub opening: Opening,
    /// This process's claim on the data folder, through which later launches reach it.
    pub instance: Option<&'a Instance>,
    pub inspection_port: Option<u16>,
    /// The newest there is.
    pub crash_report: Option<std::path::PathBuf>,
}

/// Opens the window, and returns when it is closed. `opened` gets the means to close it from any thread.
pub fn run(
    Launch { opening, instance, inspection_port, crash_report }: Launch,
    connect: impl FnOnce(EventSink) -> Box<dyn Link>,
    gateways: std::sync::Arc<dyn Gateways>,
    opened: impl FnOnce(Box<dyn Fn() + Send>),
) -> Result<(), LaunchError> {
    let preparation = plenum_platform::graphics::prepare();
    // Finding the time zone reads a tree of files, which no frame should wait for.
    std::thread::spawn(jiff::tz::TimeZone::system);
    // The engine answers the first requests while the window is being made.
    let mut studio = Studio::new(EngineLink::connect(connect), gateways, opening, plenum_platform::system_languages());
    studio.mention_crash(crash_report);
    // Reading the messages and fonts now fills the wait for the graphics driver.
    plenum_widgets::fonts::prepare();
    i18n::speak(i18n::Language::preferred(&plenum_platform::system_languages()));
    let viewport = egui::ViewportBuilder::default()
        .with_title("Plenum")
        .with_app_id("plenum")
        .with_icon(shell::rail::window_icon());
    let place = desktop::place::PlaceKeeper::open(plenum_platform::data_folder().as_deref());
    let viewport = place.restore(viewport);
    // Dithering serves gradients, and the studio has none.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create: eframe::AppCreator = Box::new(|creation| {
        drop(preparation);
        studio.attach(&creation.egui_ctx);
        if let Some(port) = inspection_port {
            desktop::host::serve_inspection(&creation.egui_ctx, port)
                .map_err(|error| LaunchError::Inspection { port, error })?;
            studio.shared.desktop.inspection_port = Some(port);
        }
        studio.host = Some(desktop::host::Host::new(creation, place, instance));
        let ctx = creation.egui_ctx.clone();
        opened(Box::new(move || desktop::host::quit(&ctx)));
        Ok(Box::new(studio))
    });
    eframe::run_native("Plenum", options, create).map_err(|error| match error {
        eframe::Error::AppCreation(error) => {
            error.downcast().map_or_else(|other| LaunchError::Window(other.to_string()), |own| *own)
        }
        error => LaunchError::Window(error.to_string()),
    })
}

impl eframe::App for Studio {
    fn logic(&mut self, ctx: &egui::Context, frame: &mut eframe::Frame) {
        self.take_events(ctx);
        if let Some(mut host) = self.host.take() {
            host.serve(self, ctx, frame);
            self.host = Some(host);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        if visuals.dark_mode { &theme::DARK } else { &theme::LIGHT }.panel.to_normalized_gamma_f32()
    }
}
