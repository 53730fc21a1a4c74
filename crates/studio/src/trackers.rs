//! The dialogs between a project and GitHub, GitLab or Linear.

mod connect;
mod import;
mod propose;
mod review;

use egui::Ui;
pub use import::ImportForm;
use plenum_protocol::{AgentName, ProjectId, TaskRole};
use plenum_widgets::controls::Button;
pub use propose::{buttons_ui, origin_ui};
pub use review::ReviewForm;

use crate::{controls::pick_agent, dialogs::labelled, format, shared::Shared};

pub const WIDTH: f32 = 560.0;

/// Who is to read a project or a pull request. At first it is the project's reviewer, if it has one.
#[derive(Default)]
pub struct AgentField {
    pub chosen: Option<AgentName>,
    search: String,
}

impl AgentField {
    pub fn new(shared: &Shared, project: ProjectId) -> Self {
        let defaults = shared.mirror.tasks.project(project).map(|project| &project.defaults);
        let reviewer = defaults.and_then(|setup| setup.agent(TaskRole::Reviewer)).cloned();
        Self { chosen: reviewer.or_else(|| crate::tasks::likely_agent(shared)), search: String::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &Shared) {
        let (name, none) = (t!("tracker-agent"), t!("tracker-choose-agent"));
        let current = self.chosen.as_ref().map_or(none.as_str(), |agent| format::head(agent.as_str(), 56));
        let button = labelled(ui, &name, |ui| Button::outlined(current).choosing(&name).show(ui));
        self.chosen = pick_agent(&button, shared, &mut self.search, self.chosen.as_slice()).or(self.chosen.take());
    }
}

/// Only a web address opens, since a tracker or a key chose it.
fn open_page(ctx: &egui::Context, url: &str) {
    if url.starts_with("https://") || url.starts_with("http://") {
        ctx.open_url(egui::OpenUrl::new_tab(url));
    }
}
