//! One assistant's model, instructions, skills, tools, permissions and budget.

use egui::{Align, Id, Layout, Popup, Ui, vec2};
use plenum_protocol::{
    AgentName, Assistant, AssistantCommand, Budget, McpCommand, NeedKind, Rule, RunKind, ToolServers, Toolset,
};
use plenum_widgets::{
    controls::{Button, Field, Mark, Row, Type, divider, dropdown, line, menu, region, sides, switch, text},
    icons,
    theme::{Palette, height, space},
};
use strum::VariantArray;

use super::draft::{self, Draft};
use crate::{
    Studio,
    assistants::{project, words},
    controls::{list_card, pick_among, scrolling_page},
    dialogs::{Confirm, FirstFocus, arrived, error_ui, labelled, labelled_field},
    format,
    link::Pending,
    shared::Shared,
    skills::Skills,
};

const MAX_WIDTH: f32 = 760.0;
const SETTING_HEIGHT: f32 = 40.0;

pub struct Editor {
    /// `None` until it is first saved.
    pub saved_as: Option<String>,
    /// What the draft began from, and so what it is compared with.
    base: Draft,
    draft: Draft,
    search: String,
    servers: Servers,
    focus: FirstFocus,
    saving: Pending<()>,
    error: Option<String>,
}

/// The MCP servers, asked for when their menu is first opened.
#[derive(Default)]
struct Servers {
    listing: Option<Pending<ToolServers>>,
    names: Vec<String>,
}

impl Servers {
    fn names(&mut self, shared: &mut Shared) -> Vec<String> {
        match self.listing.get_or_insert_with(|| shared.link.fetch(McpCommand::List { project: None })).take() {
            Some(Ok(listed)) => self.names = listed.servers.into_iter().map(|server| server.key.name).collect(),
            Some(Err(problem)) => shared.report(&problem),
            None => {}
        }
        self.names.clone()
    }
}

fn saved<'a>(shared: &'a Shared, name: Option<&str>) -> Option<&'a Assistant> {
    shared.mirror.assistant(&name?.into())
}

impl Editor {
    pub fn new(shared: &Shared, saved_as: Option<String>) -> Self {
        let base = saved(shared, saved_as.as_deref()).cloned().map_or_else(|| Draft::blank(shared), Draft::of);
        let draft = shared.stored.get(&draft::key(saved_as.as_deref())).unwrap_or_else(|| base.clone());
        let (search, servers, focus, saving) = Default::default();
        Self { saved_as, base, draft, search, servers, focus, saving, error: None }
    }

    fn is_changed(&self) -> bool {
        self.draft != self.base
    }

    /// Its assistant is gone, and nothing that was typed would go with it.
    pub fn is_obsolete(&self, shared: &Shared) -> bool {
        self.saved_as.is_some() && saved(shared, self.saved_as.as_deref()).is_none() && !self.is_changed()
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        arrived(&mut self.saving, &mut self.error);
        let elsewhere = saved(shared, self.saved_as.as_deref()).filter(|saved| **saved != self.base.assistant);
        if elsewhere.is_some() && !self.is_changed() {
            *self = Self::new(shared, self.saved_as.take());
        }
        let room = ui.max_rect();
        let room = room.with_max_x(room.right().min(room.left() + MAX_WIDTH));
        let ui = &mut region(ui, room, Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing = vec2(space::S, space::S);
        self.bar_ui(ui, shared);
        error_ui(ui, self.error.as_ref());
        divider(ui);
        let id = Id::new(("assistant page", &self.saved_as));
        scrolling_page(ui, &t!("assistant-page"), id, false, |ui| drop(ui.push_id(id, |ui| self.form_ui(ui, shared))));
        shared.keep(&draft::key(self.saved_as.as_deref()), &self.is_changed().then_some(&self.draft));
    }

    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let is_changed = self.is_changed();
        let title = &mut sides(ui, height::ROW, |ui| {
            if is_changed || self.saved_as.is_none() {
                Button::primary(&t!("save")).enabled(!self.saving.is_waiting()).clicked(ui).then(|| self.save(shared));
                if Button::plain(&t!("assistant-discard")).clicked(ui) {
                    (self.draft, self.error) = (self.base.clone(), None);
                    shared
                        .later(|studio, _| drop(studio.panels.assistants.editor.take_if(|new| new.saved_as.is_none())));
                }
            } else if let Some(name) = self.saved_as.clone() {
                let agent = AgentName::from(name.as_str());
                if Button::primary(&t!("assistant-chat")).icon(icons::CHAT_CIRCLE).clicked(ui) {
                    shared.later(|studio, _| studio.new_conversation(RunKind::Chat, vec![agent]));
                } else if Button::outlined(&t!("assistant-compare")).icon(icons::COLUMNS).clicked(ui) {
                    shared.later(|studio, _| {
                        studio.start_comparison(vec![agent], None);
                        studio.pick_agents("");
                    });
                }
                if Button::icon_only(icons::TRASH, &t!("remove-ellipsis")).clicked(ui) {
                    let command = AssistantCommand::Remove { name: name.clone() };
                    shared.open_dialog(Confirm::removal(&name, t!("assistant-remove-detail"), command));
                }
            }
        });
        line(title, Type::Title, self.saved_as.clone().unwrap_or_else(|| t!("assistant-unsaved")));
    }

    fn save(&mut self, shared: &mut Shared) {
        let Ok(assistant) = self.draft.read().map_err(|error| self.error = Some(error)) else { return };
        let (before, sent) = (self.saved_as.clone(), self.draft.clone());
        let replaces = before.clone().filter(|name| saved(shared, Some(name)).is_some());
        let command = AssistantCommand::Save { assistant: Box::new(assistant.clone()), replaces };
        self.error = None;
        self.saving = shared.link.change(command, move |Studio { shared, panels, .. }, ()| {
            shared.keep(&draft::key(before.as_deref()), &());
            shared.toasts.success(t!("assistant-saved", name = &assistant.name));
            if let Some(editor) = panels.assistants.editor.as_mut().filter(|editor| editor.saved_as == before) {
                (editor.saved_as, editor.base) = (Some(assistant.name.clone()), Draft::of(assistant));
                if editor.draft == sent {
                    editor.draft = editor.base.clone();
                }
            }
        });
    }

    fn form_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let Draft { assistant, rounds, seconds, dollars } = &mut self.draft;
        let name = labelled_field(ui, &mut assistant.name, &t!("name"), &t!("assistant-name-hint"));
        if self.saved_as.is_none() {
            self.focus.give(ui, &name);
        }
        let label = t!("assistant-instructions");
        labelled(ui, &label, |ui| {
            Field::new(&mut assistant.instructions, &label)
                .hint(&t!("assistant-instructions-hint"))
                .show_lines(ui, 4, 280.0)
        });
        ui.horizontal_wrapped(|ui| models_ui(ui, shared, assistant, &mut self.search));
        text(ui, Type::Caption, t!("assistant-models-detail"));
        let choose = |studio: &mut Studio, project: Option<String>| {
            if let Some(editor) = &mut studio.panels.assistants.editor {
                editor.draft.assistant.project = project;
            }
        };
        labelled(ui, &t!("project"), |ui| {
            let (current, none) = (assistant.project.as_deref(), t!("project-per-chat"));
            ui.horizontal_wrapped(|ui| project::picker_ui(ui, shared, current, &none, choose))
        });

        section_ui(ui, t!("assistant-tools"), t!("assistant-tools-detail"));
        list_card(ui, Toolset::VARIANTS, |ui, tools| toolset_ui(ui, shared, assistant, *tools, &mut self.servers));
        section_ui(ui, t!("assistant-permissions"), t!("assistant-permissions-detail"));
        list_card(ui, NeedKind::VARIANTS, |ui, kind| permission_ui(ui, assistant, *kind));
        section_ui(ui, t!("assistant-budget"), t!("assistant-budget-detail"));
        let usual = Budget::default();
        ui.columns_const(|[first, second, third]| {
            labelled_field(first, rounds, &t!("assistant-rounds"), &usual.rounds.to_string());
            labelled_field(second, seconds, &t!("assistant-seconds"), &usual.seconds.to_string());
            labelled_field(third, dollars, &t!("assistant-dollars"), &t!("assistant-no-limit"));
        });
        ui.add_space(space::L);
        name.submitted.then(|| self.save(shared));
    }
}

fn section_ui(ui: &mut Ui, title: String, detail: String) {
    ui.add_space(space::L);
    text(ui, Type::Title, title);
    text(ui, Type::Muted, detail);
}

fn models_ui(ui: &mut Ui, shared: &Shared, assistant: &mut Assistant, search: &mut String) {
    let mut pick = |ui: &mut Ui, name: String, current: Option<&AgentName>, unset: String| {
        let current = current.filter(|model| !model.as_str().is_empty());
        let label = current.map_or(unset.as_str(), |model| format::head(model.as_str(), 40));
        let button = Button::outlined(label).choosing(&name);
        let button = labelled(ui, &name, |ui| button.show(ui));
        let mirror = &shared.mirror;
        let models = mirror.agents().filter(|agent| mirror.takes_tools(agent) && mirror.assistant(agent).is_none());
        pick_among(&button, models, search, current.map_or(&[], std::slice::from_ref))
    };
    if let Some(model) = pick(ui, t!("model"), Some(&assistant.model), t!("assistant-pick-model")) {
        assistant.model = model;
    }
    if let Some(model) = pick(ui, t!("assistant-fast-model"), assistant.fast_model.as_ref(), t!("assistant-same-model"))
    {
        // Picking the ticked one, or the strong one, leaves none.
        let is_other = model != assistant.model && assistant.fast_model.as_ref() != Some(&model);
        assistant.fast_model = is_other.then_some(model);
    }
    let name = t!("level");
    labelled(ui, &name, |ui| dropdown(ui, &name, &mut assistant.level, &words::level_choices(t!("level-rated"))));
}

fn toolset_ui(ui: &mut Ui, shared: &mut Shared, assistant: &mut Assistant, tools: Toolset, servers: &mut Servers) {
    let ((name, detail), mut is_on) = (words::toolset(tools), assistant.has(tools));
    let row = &mut sides(ui, SETTING_HEIGHT, |ui| match tools {
        Toolset::Skills if is_on => names_ui(ui, &t!("assistant-which-skills"), &mut assistant.skills, || {
            Skills::want(shared);
            let skills = shared.mirror.skills.library.skills.iter();
            let usable = skills.filter(|skill| skill.unreadable.is_none() && skill.shadowed_by.is_none());
            let usable = usable.filter(|skill| !matches!(skill.shelf, plenum_protocol::SkillShelf::Agent(_)));
            usable.map(|skill| skill.name.clone()).collect()
        }),
        Toolset::Mcp if is_on => {
            names_ui(ui, &t!("assistant-which-servers"), &mut assistant.mcp_servers, || servers.names(shared))
        }
        _ => {}
    });
    if switch(row, &name, &mut is_on).changed() && !assistant.tools.remove(&tools) {
        assistant.tools.insert(tools);
    }
    line(row, Type::Body, name);
    line(row, Type::Faint, detail);
}

/// A choice of several, where none means all. `offers` is asked only while its menu is open.
fn names_ui(ui: &mut Ui, name: &str, chosen: &mut Vec<String>, offers: impl FnOnce() -> Vec<String>) {
    let label = if chosen.is_empty() { t!("sees-all") } else { t!("assistant-chosen", count = chosen.len()) };
    let button = Button::outlined(&label).choosing(name).show(ui);
    menu(Popup::menu(&button), |ui| {
        let tick = Mark::Icon(icons::CHECK, Palette::of(ui).accent);
        if Row::new(&t!("sees-all")).trailing(chosen.is_empty().then_some(tick)).show(ui).clicked() {
            chosen.clear();
        }
        for offer in std::collections::BTreeSet::from_iter(offers().into_iter().chain(chosen.clone())) {
            let place = chosen.iter().position(|name| *name == offer);
            if Row::new(&offer).trailing(place.map(|_| tick)).show(ui).clicked() {
                match place {
                    Some(place) => drop(chosen.remove(place)),
                    None => chosen.push(offer),
                }
            }
        }
    });
}

fn permission_ui(ui: &mut Ui, assistant: &mut Assistant, kind: NeedKind) {
    let (name, mut rule) = (words::need_kind(kind), assistant.permissions.get(&kind).copied().unwrap_or_default());
    let rules = Vec::from_iter(Rule::VARIANTS.iter().map(|rule| (*rule, words::rule(*rule))));
    let row = &mut sides(ui, SETTING_HEIGHT, |ui| {
        if dropdown(ui, &name, &mut rule, &rules) {
            assistant.permissions.insert(kind, rule);
            assistant.permissions.retain(|_, rule| *rule != Rule::Ask);
        }
    });
    line(row, Type::Body, name);
}
