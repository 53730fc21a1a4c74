//! The head of `SKILL.md` as a form. Each change rewrites only the lines of its own key.

use std::{cell::RefCell, rc::Rc};

use egui::{Frame, ScrollArea, Ui};
use plenum_protocol::{Assistant, Skill, SkillFields, SkillProblem, SkillSummary, Toolset};
use plenum_skills::{MAX_DESCRIPTION, TITLE};
use plenum_widgets::{
    controls::{Button, Field, Type, colored, line, sides, text},
    editor::{Editor, Shape},
    icons,
    theme::{Palette, space},
};

use super::{Document, chips::Chips};
use crate::{
    action::Action,
    dialogs::{error_ui, labelled, labelled_field},
    i18n,
    shared::Shared,
    skills::fields::AgentField,
};

/// Narrower than this, fields stand one under another.
const ROOMY_WIDTH: f32 = 520.0;

#[derive(Default)]
pub struct Form {
    /// What the document said last. `typed` may differ from it by spaces at the ends, which the file does not keep.
    read: SkillFields,
    typed: SkillFields,
    description: Editor,
    tools: Chips,
    triggers: Chips,
    tester: AgentField,
    refusal: Option<SkillProblem>,
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, document: &mut Document) {
        let head = plenum_skills::Document::read(document.draft().main());
        let flaw = head.flaw().filter(|flaw| **flaw != SkillProblem::SkillHeadMissing).cloned();
        if head.fields != self.read {
            (self.typed, self.read, self.refusal) = (head.fields.clone(), head.fields, None);
            (self.tools, self.triggers) = Default::default();
        }
        for (chips, items, read) in [
            (&self.tools, &mut self.typed.tools, &self.read.tools),
            (&self.triggers, &mut self.typed.triggers, &self.read.triggers),
        ] {
            if !chips.is_typing() {
                items.clone_from(read);
            }
        }
        let (before, whole) = (self.typed.clone(), self.whole());
        ScrollArea::vertical().id_salt("form").auto_shrink(false).show(ui, |ui| {
            Frame::NONE.inner_margin(egui::vec2(space::L, space::M)).show(ui, |ui| {
                let problem = flaw.as_ref().or(self.refusal.as_ref());
                error_ui(ui, problem.map(|problem| t!("skill-editor-form-refused", cause = i18n::cause(problem))));
                ui.push_id("fields", |ui| ui.add_enabled_ui(flaw.is_none(), |ui| self.fields_ui(ui)));
                // Its dialogs change the choice too.
                self.tester.agent = AgentField::new(shared).agent;
                let shared = &RefCell::new(&mut *shared);
                pair_ui(
                    ui,
                    |ui| self.tester.show_as(ui, &mut shared.borrow_mut(), t!("skill-editor-tester")),
                    |ui| assistants_ui(ui, &mut shared.borrow_mut(), document),
                );
            });
        });
        if self.whole() != whole {
            self.write(document, before);
        }
    }

    /// With what is not yet a chip, so that saving, closing the tab or a crash does not lose it.
    fn whole(&self) -> SkillFields {
        let mut fields = self.typed.clone();
        self.tools.add_typed(&mut fields.tools);
        self.triggers.add_typed(&mut fields.triggers);
        fields
    }

    fn write(&mut self, document: &mut Document, before: SkillFields) {
        match plenum_skills::set_fields(document.draft().main(), &self.whole()) {
            Ok(text) => {
                (self.read, self.refusal) = (plenum_skills::Document::read(&text).fields, None);
                document.edit(|skill| plenum_skills::set_text(skill, Skill::MAIN, text));
            }
            Err(problem) => (self.typed, self.refusal) = (before, Some(problem)),
        }
    }

    fn fields_ui(&mut self, ui: &mut Ui) {
        let fields = &mut self.typed;
        let mut title = fields.metadata.get(TITLE).cloned().unwrap_or_default();
        let name_ui = |ui: &mut Ui| {
            labelled(ui, &t!("name"), |ui| Field::new(&mut fields.name, &t!("name")).hint("").code().show(ui));
        };
        pair_ui(ui, name_ui, |ui| {
            let edit = labelled_field(ui, &mut title, &t!("skill-editor-title"), &t!("skill-editor-title-hint"));
            edit.response.changed().then(|| fields.metadata.insert(TITLE.into(), title));
        });
        self.description_ui(ui);
        let fields = &mut self.typed;
        pair_ui(
            ui,
            |ui| {
                self.tools.show(ui, &t!("skill-editor-tools"), &mut fields.tools);
                if !fields.tools.is_empty() {
                    // A column would justify it.
                    ui.vertical(|ui| text(ui, Type::Caption, t!("skill-editor-tools-detail")));
                }
            },
            |ui| self.triggers.show(ui, &t!("skill-editor-triggers"), &mut fields.triggers),
        );
        let (needs, hint) = (t!("skill-editor-compatibility"), t!("skill-editor-compatibility-hint"));
        pair_ui(
            ui,
            |ui| _ = labelled_field(ui, &mut fields.compatibility, &needs, &hint),
            |ui| _ = labelled_field(ui, &mut fields.license, &t!("skill-editor-license"), ""),
        );
    }

    fn description_ui(&mut self, ui: &mut Ui) {
        let (label, count, palette) =
            (t!("skill-editor-when"), self.typed.description.chars().count(), Palette::of(ui));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = space::XS;
            ui.add_space(space::XS);
            let rest = &mut sides(ui, space::L, |ui| {
                let color = if count > MAX_DESCRIPTION { palette.danger } else { palette.text_faint };
                colored(ui, Type::Caption, color, t!("skill-editor-length", count = count, limit = MAX_DESCRIPTION));
            });
            line(rest, Type::Muted, &label);
            self.description.show(ui, &mut self.typed.description, crate::editor::options(&label, Shape::Prose));
        });
    }
}

/// Leads to each assistant that may load the saved skill. Its page has the model, and what it asks before it acts.
fn assistants_ui(ui: &mut Ui, shared: &mut Shared, document: &Document) {
    let library = Rc::clone(&shared.mirror.skills.library);
    let is_usable = |skill: &&SkillSummary| skill.on_agent.is_none() && skill.shadowed_by.is_none();
    let Some(skill) = library.skills.iter().find(|skill| skill.key == *document.key()).filter(is_usable) else {
        return;
    };
    let may_load = |assistant: &&Assistant| {
        assistant.has(Toolset::Skills) && (assistant.skills.is_empty() || assistant.skills.contains(&skill.name))
    };
    let names = Vec::from_iter(shared.mirror.assistants().iter().filter(may_load).map(|it| it.name.clone()));
    labelled(ui, &t!("skill-editor-assistants"), |ui| {
        ui.horizontal_wrapped(|ui| {
            if names.is_empty() && Button::outlined(&t!("skill-editor-give")).icon(icons::SPARKLE).clicked(ui) {
                shared.act(Action::GoToAssistants);
            }
            for name in names {
                if Button::outlined(&name).icon(icons::SPARKLE).clicked(ui) {
                    shared.later(|studio, _| studio.edit_assistant(Some(name)));
                }
            }
        })
    });
}

fn pair_ui(ui: &mut Ui, first: impl FnOnce(&mut Ui), second: impl FnOnce(&mut Ui)) {
    if ui.available_width() < ROOMY_WIDTH {
        first(ui);
        return second(ui);
    }
    ui.spacing_mut().item_spacing.x = space::L;
    ui.columns_const(|[left, right]| {
        first(left);
        second(right);
    });
}
