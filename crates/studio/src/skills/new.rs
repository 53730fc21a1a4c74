//! A new skill: from a template or a specialist, as a copy, or as an agent writes it from a description.

use egui::{Context, Ui};
use plenum_protocol::{
    OpenedSkill, Skill, SkillAssistCommand, SkillCommand, SkillFields, SkillProblem, SkillShelf, SkillTemplate,
};
use plenum_skills::{HERCULES_ID, TITLE, specialists};
use plenum_widgets::controls::{Button, Field, Type, dropdown, text};
use strum::VariantArray;

use super::{
    Skills,
    fields::{AgentField, Writing, shelf_ui},
    preview::FilesView,
    start_page::describe,
};
use crate::{
    dialogs::{Dialog, FirstFocus, Flow, arrived, error_ui, form, labelled, labelled_field},
    format, i18n,
    link::Pending,
    panels::skill::Document,
    shared::Shared,
};

enum Origin {
    Template(SkillTemplate),
    Copy(Skill),
    Specialist { all: Vec<(Skill, SkillFields)>, chosen: usize },
    Agent(Box<Commission>),
}

struct Commission {
    wish: String,
    agent: AgentField,
    writing: Writing,
    written: Option<(Skill, FilesView)>,
}

pub struct NewSkill {
    origin: Origin,
    name: String,
    shelf: SkillShelf,
    focus: FirstFocus,
    creating: Pending<()>,
    error: Option<String>,
}

impl NewSkill {
    fn new(origin: Origin, name: String) -> Self {
        let (focus, creating) = Default::default();
        Self { origin, name, shelf: SkillShelf::Own, focus, creating, error: None }
    }

    pub fn from_template(template: SkillTemplate) -> Self {
        Self::new(Origin::Template(template), String::new())
    }

    pub fn from_specialist() -> Self {
        let fields = |skill: &Skill| plenum_skills::Document::read(skill.main()).fields;
        let mut all = Vec::from_iter(specialists::built_in().map(|skill| (skill.clone(), fields(&skill))));
        all.sort_by(|one, other| one.1.name.cmp(&other.1.name));
        let name = all[0].1.name.clone();
        Self::new(Origin::Specialist { all, chosen: 0 }, name)
    }

    pub fn copy_of(document: &Document) -> Self {
        let name = plenum_skills::Document::read(document.draft().main()).fields.name;
        let shelf = document.opened.shelf.clone();
        let copy = Self::new(Origin::Copy(Skill::clone(document.draft())), format!("{name}-2"));
        // A project's skill stays under that project's trust unless it is moved on purpose.
        if matches!(shelf, SkillShelf::Project(_)) { Self { shelf, ..copy } } else { copy }
    }

    pub fn by_agent(shared: &Shared) -> Self {
        let (wish, agent, writing) = (String::new(), AgentField::new(shared), Writing::default());
        Self::new(Origin::Agent(Box::new(Commission { wish, agent, writing, written: None })), String::new())
    }

    fn has_content(&self) -> bool {
        !matches!(&self.origin, Origin::Agent(commission) if commission.written.is_none())
    }

    fn create(&mut self, shared: &mut Shared) {
        let name = self.name.trim();
        let skill = match &self.origin {
            _ if self.creating.is_waiting() => return,
            _ if name.is_empty() => return self.error = Some(t!("skills-needs-name")),
            Origin::Template(template) => Ok(plenum_skills::template(*template, name)),
            Origin::Copy(skill) => renamed(skill, name),
            Origin::Specialist { all, chosen } => renamed(&all[*chosen].0, name),
            Origin::Agent(commission) => {
                let Some((skill, _)) = &commission.written else { return };
                renamed(skill, name)
            }
        };
        (self.error, self.focus) = (skill.as_ref().err().map(i18n::cause), FirstFocus::default());
        if let Ok(skill) = skill {
            let command = SkillCommand::Create { shelf: self.shelf.clone(), skill };
            self.creating = shared.link.change(command, |studio, opened: OpenedSkill| studio.enter_new_skill(opened));
        }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if let Origin::Agent(commission) = &mut self.origin {
            let (label, hint) = (t!("skills-wish"), t!("skills-wish-hint"));
            let field = Field::new(&mut commission.wish, &label).hint(&hint);
            let edit = labelled(ui, &label, |ui| field.show_lines(ui, 3, 160.0));
            commission.written.is_none().then(|| self.focus.give(ui, &edit));
            commission.agent.show(ui, shared);
            commission.writing.show(ui, shared);
            commission.written.iter_mut().for_each(|(skill, files)| files.show(ui, skill));
        }
        if let Origin::Specialist { all, chosen } = &mut self.origin {
            let choices = Vec::from_iter(all.iter().map(|(_, fields)| fields.name.clone()).enumerate());
            let label = t!("skills-specialist");
            if labelled(ui, &label, |ui| dropdown(ui, &label, chosen, &choices)) {
                self.name.clone_from(&all[*chosen].1.name);
            }
            let SkillFields { name, description, .. } = &all[*chosen].1;
            text(ui, Type::Caption, format::specialist(name, description));
        }
        if self.has_content() {
            let edit = labelled_field(ui, &mut self.name, &t!("name"), &t!("skills-name-hint"));
            self.focus.give(ui, &edit);
            if let Origin::Template(template) = &mut self.origin {
                let choices = Vec::from_iter(SkillTemplate::VARIANTS.iter().map(|&one| (one, describe(one).1)));
                let label = t!("skills-template");
                labelled(ui, &label, |ui| dropdown(ui, &label, template, &choices));
                text(ui, Type::Caption, describe(*template).2);
            }
            shelf_ui(ui, shared, &mut self.shelf);
            edit.submitted.then(|| self.create(shared));
        }
        error_ui(ui, self.error.as_ref());
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let has_content = self.has_content();
        (has_content && Button::primary(&t!("skills-create")).clicked(ui)).then(|| self.create(shared));
        let Origin::Agent(commission) = &mut self.origin else { return };
        let label = if has_content { t!("skills-ask-again") } else { t!("skills-write") };
        let button = if has_content { Button::outlined(&label) } else { Button::primary(&label) };
        let is_ready = !commission.wish.trim().is_empty() && !commission.writing.is_waiting();
        let agent = commission.agent.agent.clone().filter(|_| is_ready);
        if button.enabled(agent.is_some()).clicked(ui)
            && let Some(agent) = agent
        {
            let wish = commission.wish.clone();
            commission.writing.start(shared, |run| SkillAssistCommand::Draft { run, agent, wish });
            self.error = None;
        }
    }
}

/// With no tie to the first one's copy on an agent.
fn renamed(skill: &Skill, title: &str) -> Result<Skill, SkillProblem> {
    let old = plenum_skills::Document::read(skill.main()).fields;
    let (mut fields, mut skill) = (SkillFields { name: plenum_skills::slug(title), ..old }, skill.clone());
    fields.metadata.retain(|key, _| key != HERCULES_ID && key != TITLE);
    fields.metadata.extend((title != fields.name).then(|| (TITLE.to_owned(), title.to_owned())));
    let text = plenum_skills::set_fields(skill.main(), &fields)?;
    plenum_skills::set_text(&mut skill, Skill::MAIN, text);
    Ok(skill)
}

impl Dialog for NewSkill {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        Skills::want(shared);
        if arrived(&mut self.creating, &mut self.error).is_some() {
            return Flow::Close;
        }
        if let Origin::Agent(commission) = &mut self.origin
            && let Some(skill) = commission.writing.take(&mut self.error)
        {
            (self.name, self.focus) = (plenum_skills::Document::read(skill.main()).fields.name, FirstFocus::default());
            commission.written = Some((skill, FilesView::default()));
        }
        let width = if matches!(self.origin, Origin::Agent(_)) { 620.0 } else { 440.0 };
        let flow = form(ctx, &t!("skills-new-title"), width, self, shared, Self::body_ui, Self::buttons_ui);
        if let Origin::Agent(commission) = &mut self.origin
            && flow == Flow::Close
        {
            commission.writing.stop(shared);
        }
        flow
    }
}
