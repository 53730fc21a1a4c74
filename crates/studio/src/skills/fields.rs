//! The fields that the library's dialogs share.

use egui::Ui;
use plenum_protocol::{AgentName, MAX_COLUMNS, RunId, Skill, SkillAssistCommand, SkillShelf};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, dropdown, icon_text, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::shelf_title;
use crate::{
    background::{Choice, FileChooser},
    controls::pick_agent,
    dialogs::{FirstFocus, arrived, labelled},
    format,
    link::Pending,
    remote::paths,
    shared::Shared,
};

/// The preference that holds the agent that skills were last tried on.
const LAST_AGENT: &str = "skill-agent";

#[derive(Default)]
pub struct PathField {
    pub text: String,
    chooser: FileChooser,
    focus: FirstFocus,
    is_remote: bool,
}

impl PathField {
    /// Returns whether a path was entered or chosen. One that `takes_files` is this computer's, and any other the engine's.
    pub fn show(&mut self, ui: &mut Ui, label: &str, takes_files: bool) -> bool {
        let chosen = self.chooser.take().and_then(|mut paths| paths.pop());
        chosen.iter().for_each(|path| self.text = path.display().to_string());
        self.is_remote = !takes_files && paths::is_remote(ui);
        let edit = labelled(ui, label, |ui| {
            let rest = &mut sides(ui, height::ROW, |ui| {
                if takes_files && Button::outlined(&t!("skills-choose-package")).clicked(ui) {
                    self.chooser = FileChooser::open(ui.ctx(), Choice::Files);
                }
                if !self.is_remote && Button::outlined(&t!("skills-choose-folder")).clicked(ui) {
                    self.chooser = FileChooser::open(ui.ctx(), Choice::Folder);
                }
            });
            Field::new(&mut self.text, label).hint("").show(rest)
        });
        self.is_remote.then(|| paths::whose_ui(ui));
        self.focus.give(ui, &edit);
        edit.submitted || chosen.is_some()
    }

    pub fn read(&mut self, error: &mut Option<String>) -> Option<String> {
        let path = Some(paths::on_engine(&self.text, self.is_remote)).filter(|path| !path.is_empty());
        (*error, self.focus) = (path.is_none().then(|| t!("skills-needs-path")), FirstFocus::default());
        path
    }
}

/// Where a new skill goes. Nothing is asked while there is only Plenum's own folder.
pub fn shelf_ui(ui: &mut Ui, shared: &Shared, shelf: &mut SkillShelf) {
    let shelves = &shared.mirror.skills.folder_shelves;
    if shelves.len() > 1 {
        let choices: Vec<_> = shelves.iter().map(|shelf| shelf_title(shared, shelf)).enumerate().collect();
        let (name, mut index) =
            (t!("skills-shelf"), shelves.iter().position(|known| known == shelf).unwrap_or(usize::MAX));
        if labelled(ui, &name, |ui| dropdown(ui, &name, &mut index, &choices)) {
            shelf.clone_from(&shelves[index]);
        }
    }
}

#[derive(Default)]
pub struct AgentField {
    pub agent: Option<AgentName>,
    search: String,
}

impl AgentField {
    pub fn new(shared: &Shared) -> Self {
        let last = shared.stored.get::<AgentName>(LAST_AGENT);
        let last = last.filter(|last| shared.mirror.agents().any(|agent| agent == *last));
        // A model goes before an agent, which has skills and tools of its own.
        let suggested =
            || shared.mirror.suggest_agents(MAX_COLUMNS).into_iter().min_by_key(|agent| agent.model().is_none());
        Self { agent: last.or_else(suggested), search: String::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.show_as(ui, shared, t!("skills-agent"));
    }

    pub fn show_as(&mut self, ui: &mut Ui, shared: &mut Shared, name: String) {
        let nobody = t!("no-agents");
        let current = self.agent.as_ref().map_or(nobody.as_str(), |agent| format::head(agent.as_str(), 60));
        let button = Button::outlined(current).choosing(&name);
        let button = labelled(ui, &name, |ui| button.show(ui));
        if let Some(agent) = pick_agent(&button, shared, &mut self.search, self.agent.as_slice()) {
            shared.keep(LAST_AGENT, &agent);
            self.agent = Some(agent);
        }
        self.agent.is_none().then(|| text(ui, Type::Muted, t!("skills-needs-agent")));
    }
}

/// An agent's work on a skill, while a dialog waits for it.
#[derive(Default)]
pub struct Writing {
    run: Option<RunId>,
    reply: Pending<Skill>,
}

impl Writing {
    pub fn start(&mut self, shared: &mut Shared, command: impl FnOnce(RunId) -> SkillAssistCommand) {
        self.stop(shared);
        self.reply = shared.link.fetch(command(*self.run.insert(RunId::generate())));
    }

    pub fn stop(&mut self, shared: &mut Shared) {
        if let Some(run) = self.run.take().filter(|_| std::mem::take(&mut self.reply).is_waiting()) {
            shared.link.tell(SkillAssistCommand::Stop { run });
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.reply.is_waiting()
    }

    pub fn take(&mut self, error: &mut Option<String>) -> Option<Skill> {
        arrived(&mut self.reply, error)
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if self.is_waiting() {
            ui.add_space(space::XS);
            let ui = &mut sides(ui, height::ROW, |ui| {
                Button::plain(&t!("stop")).icon(icons::STOP_CIRCLE).clicked(ui).then(|| self.stop(shared));
            });
            icon_text(ui, Mark::Ticker, Type::Muted, Palette::of(ui).text_muted, t!("skills-writing"));
        }
    }
}
