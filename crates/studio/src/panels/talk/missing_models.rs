//! The built-in models that a conversation asks, also through an assistant or a workflow, and that are not downloaded yet.

use std::collections::{BTreeSet, HashMap};

use egui::Ui;
use plenum_protocol::{AgentName, WorkflowCommand, WorkflowId, WorkflowReview, WorkflowSource};
use plenum_widgets::{
    controls::{Button, Mark, Type, icon_text, sides},
    icons,
    theme::{Palette, height},
};

use super::Talk;
use crate::{downloads, format, link::Pending, shared::Shared};

/// The agents that each workflow names, by its id and revision.
#[derive(Default)]
pub struct NamedAgents(HashMap<(WorkflowId, u64), (Pending<WorkflowReview>, Vec<AgentName>)>);

impl Talk {
    fn missing_models(&mut self, shared: &mut Shared) -> BTreeSet<AgentName> {
        let is_asked = |name: &str| self.columns().iter().any(|column| column.agent.as_str() == name);
        let asked = shared.mirror.library.workflows.iter().filter(|saved| is_asked(&saved.name));
        let asked = Vec::from_iter(asked.map(|saved| (saved.id, saved.revision)));
        let known = &mut self.named_agents.0;
        known.retain(|key, _| asked.contains(key));
        for key in asked {
            let check = || (shared.link.fetch(WorkflowCommand::Check(WorkflowSource::Saved(key.0))), Vec::new());
            let (review, agents) = known.entry(key).or_insert_with(check);
            // What is wrong with a workflow is said when it is asked.
            if let Some(Ok(review)) = review.take() {
                *agents = downloads::named_by(&review);
            }
        }
        let (mirror, named) = (&shared.mirror, self.named_agents.0.values().flat_map(|(_, agents)| agents));
        let models =
            self.columns().iter().map(|column| mirror.assistant(&column.agent).map_or(&column.agent, |own| &own.model));
        // Until the list has come, a model that is there would pass for missing.
        let models = models.filter(|_| !mirror.downloads.models.is_empty());
        named.chain(models).filter(|agent| downloads::is_missing(shared, agent)).cloned().collect()
    }

    pub(super) fn missing_models_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let missing = self.missing_models(shared);
        if !missing.is_empty() && missing.iter().all(|model| !shared.mirror.downloads.pulls.contains_key(model)) {
            let row = &mut sides(ui, height::ROW, |ui| {
                if Button::outlined(&t!("download")).icon(icons::DOWNLOAD_SIMPLE).clicked(ui) {
                    let models = Vec::from_iter(missing.clone());
                    shared.later(|studio, _| downloads::pull_missing(studio, models, Box::new(|_, _, _| {})));
                }
            });
            let names = Vec::from_iter(missing.iter().map(format::agent_title)).join(", ");
            let (palette, words) = (Palette::of(row), t!("models-not-downloaded", names = names));
            icon_text(row, Mark::Icon(icons::CUBE, palette.warning), Type::Body, palette.text, words);
        }
        missing.iter().for_each(|model| downloads::pull_ui(ui, shared, model));
    }
}
