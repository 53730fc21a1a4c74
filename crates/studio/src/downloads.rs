//! The built-in models and the pulls under way, and the parts that show a pull wherever it began.

use std::collections::BTreeMap;

use egui::{ProgressBar, Ui};
use plenum_protocol::{
    AgentName, LOCAL, LocalModel, ModelCommand, ModelEvent, Problem, PullProgress, PullStage, WorkflowReview,
};
use plenum_widgets::{
    controls::{Button, Type, line, sides},
    icons,
    theme::{Palette, height, space},
};

use crate::{
    Studio,
    action::Action,
    dialogs::error_ui,
    format, i18n,
    panels::{Tab, settings::Section},
    shared::Shared,
};

const ROOMY_STATUS_WIDTH: f32 = 320.0;

#[derive(Default)]
pub struct Downloads {
    pub models: Vec<LocalModel>,
    /// Why the model folder cannot be listed.
    pub unlisted: Option<Problem>,
    pub pulls: BTreeMap<AgentName, PullProgress>,
    /// Each stays until its model is pulled again.
    pub failures: BTreeMap<AgentName, Problem>,
}

impl Downloads {
    pub fn follow(&mut self, event: ModelEvent) {
        match event {
            ModelEvent::Listed(models) => {
                self.unlisted.take_if(|_| !models.is_empty());
                self.models = models;
            }
            ModelEvent::Progress { model, progress } => drop(self.pulls.insert(model, progress)),
            ModelEvent::PullEnded { model, .. } => drop(self.pulls.remove(&model)),
        }
    }
}

pub fn load(shared: &mut Shared) {
    shared.link.ask(ModelCommand::List, |studio, listed: Result<Vec<LocalModel>, _>| {
        let downloads = &mut studio.shared.mirror.downloads;
        downloads.unlisted = listed.as_ref().err().cloned();
        downloads.models = listed.unwrap_or_default();
    });
}

/// `then` gets the name to ask it by, or `None` if it failed or was cancelled.
pub fn pull(shared: &mut Shared, model: AgentName, then: impl FnOnce(&mut Studio, Option<AgentName>) + 'static) {
    shared.mirror.downloads.failures.remove(&model);
    shared.link.ask(ModelCommand::Pull { model: model.clone() }, move |studio, pulled: Result<AgentName, _>| {
        match &pulled {
            Ok(_) | Err(Problem::PullCancelled { .. }) => {}
            Err(problem) => {
                // A download is long, so whoever began it may be elsewhere by now.
                if !shows_pulls(studio) {
                    studio.shared.report(problem);
                }
                studio.shared.mirror.downloads.failures.insert(model, problem.clone());
            }
        }
        then(studio, pulled.ok());
    });
}

pub fn tell_ready(studio: &mut Studio, pulled: Option<AgentName>) {
    if let Some(agent) = pulled {
        studio.shared.toasts.success(t!("model-is-ready", name = agent.as_str()));
    }
}

/// Given the agents by their own names, and whether all are ready.
type AfterPulls = Box<dyn FnOnce(&mut Studio, Vec<AgentName>, bool)>;

/// Pulls the built-in models that `agents` lack, one by one, until one fails or is cancelled.
pub fn pull_missing(studio: &mut Studio, mut agents: Vec<AgentName>, then: AfterPulls) {
    let Some(index) = agents.iter().position(|agent| is_missing(&studio.shared, agent)) else {
        return then(studio, agents, true);
    };
    pull(&mut studio.shared, agents[index].clone(), move |studio, pulled| {
        match pulled.filter(|pulled| !is_missing(&studio.shared, pulled)) {
            Some(pulled) => {
                agents[index] = pulled;
                pull_missing(studio, agents, then);
            }
            None => then(studio, agents, false),
        }
    });
}

/// The agents that a workflow asks by name, and not by a template.
pub fn named_by(review: &WorkflowReview) -> Vec<AgentName> {
    let named = review.disclosure.agents.iter().filter(|agent| !agent.contains("{{"));
    named.map(|agent| AgentName::from(agent.as_str())).collect()
}

pub fn is_missing(shared: &Shared, agent: &AgentName) -> bool {
    let is_ready = |name| shared.mirror.downloads.models.iter().any(|model| model.ready && model.name == name);
    agent.connection() == LOCAL && agent.model().is_some_and(|name| !is_ready(name))
}

/// The offered chat models that are not downloaded yet.
pub fn on_offer(shared: &Shared) -> impl Iterator<Item = AgentName> {
    let models = shared.mirror.downloads.models.iter();
    models.filter(|model| !model.ready && model.offer.is_some() && model.chats()).map(|model| model.agent())
}

impl Studio {
    /// Shows the downloads that `agents` need, and then calls `open`. It does so after a failure too, to lose no prompt.
    pub(crate) fn open_after_pulls(
        &mut self,
        agents: Vec<AgentName>,
        open: impl FnOnce(&mut Self, Vec<AgentName>) + 'static,
    ) {
        if agents.iter().any(|agent| is_missing(&self.shared, agent)) {
            self.open_settings(Section::Models);
        }
        let then = move |studio: &mut Studio, agents: Vec<AgentName>, _| {
            let failures = &studio.shared.mirror.downloads.failures;
            let problem = agents.iter().find_map(|agent| failures.get(agent)).cloned();
            if let Some(problem) = problem.filter(|_| shows_pulls(studio)) {
                studio.shared.report(&problem);
            }
            open(studio, agents);
        };
        pull_missing(self, agents, Box::new(then));
    }
}

fn shows_pulls(studio: &Studio) -> bool {
    match studio.dock.current() {
        Some(Tab::Settings) => studio.panels.settings.section == Section::Models,
        tab => tab == Some(Tab::Welcome),
    }
}

fn share(progress: PullProgress) -> f32 {
    (progress.done_bytes as f32 / progress.total_bytes.max(1) as f32).min(1.0)
}

fn headline(model: &AgentName, progress: PullProgress) -> String {
    let name = format::head(format::agent_title(model), 40);
    match progress.stage {
        PullStage::Downloading => t!("pull-downloading", name = name),
        PullStage::Preparing => t!("pull-preparing", name = name),
    }
}

/// The pull of `model` with a way to cancel it, or why it failed. Nothing, if there is neither.
pub fn pull_ui(ui: &mut Ui, shared: &mut Shared, model: &AgentName) {
    let downloads = &shared.mirror.downloads;
    let Some(&progress) = downloads.pulls.get(model) else {
        return error_ui(ui, downloads.failures.get(model).map(i18n::cause));
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = space::XS;
        let words = &mut sides(ui, height::ROW, |ui| {
            let name = t!("control-of", control = t!("cancel"), name = model.as_str());
            if Button::outlined(&t!("cancel")).named(&name).clicked(ui) {
                shared.link.tell(ModelCommand::Cancel { model: model.clone() });
            }
        });
        line(words, Type::Muted, headline(model, progress));
        let palette = Palette::of(ui);
        ui.visuals_mut().extreme_bg_color = palette.border;
        ui.add(ProgressBar::new(share(progress)).desired_height(space::XS).fill(palette.accent));
        let figures = &mut sides(ui, space::L, |_| {});
        if progress.stage == PullStage::Downloading && progress.total_bytes > 0 {
            let [done, total] = [progress.done_bytes, progress.total_bytes].map(format::bytes);
            line(figures, Type::Caption, t!("bytes-of", done = done, total = total));
        }
    });
}

pub fn status_ui(ui: &mut Ui, shared: &mut Shared) {
    let pulls = &shared.mirror.downloads.pulls;
    let Some((model, &progress)) = pulls.first_key_value() else { return };
    let percent = t!("pull-percent", percent = (share(progress) * 100.0) as u32);
    let (whole, brief) = match pulls.len() {
        1 => (t!("pull-share", what = headline(model, progress), percent = &percent), percent),
        count => (t!("pull-count", count = count), count.to_string()),
    };
    let label = if ui.available_width() > ROOMY_STATUS_WIDTH { &whole } else { &brief };
    if Button::plain(label).named(&whole).icon(icons::DOWNLOAD_SIMPLE).small().clicked(ui) {
        shared.act(Action::GoToModels);
    }
}

/// The button that fetches `model`, which says whether it will resume.
pub fn download_button(ui: &mut Ui, shared: &mut Shared, model: &LocalModel) {
    let (agent, label) = (model.agent(), if model.disk_bytes > 0 { t!("resume") } else { t!("download") });
    let is_wanted = !model.ready && !shared.mirror.downloads.pulls.contains_key(&agent);
    if is_wanted && Button::outlined(&label).named(&t!("control-of", control = &label, name = &model.name)).clicked(ui)
    {
        pull(shared, agent, tell_ready);
    }
}
