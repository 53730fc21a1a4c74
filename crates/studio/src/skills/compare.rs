//! Setting up a comparison of a skill's draft, its saved version and no skill.

use egui::{Context, Ui};
use plenum_protocol::{
    Column, ConversationId, MAX_TEST_PROMPTS, SkillAssistCommand, SkillKey, SkillProblem, TestPrompt,
};
use plenum_widgets::{
    controls::{Button, Field, Type, line, segmented, sides, text},
    icons,
    theme::{height, space},
};

use super::fields::AgentField;
use crate::{
    Studio,
    dialogs::{Dialog, FirstFocus, Flow, arrived, error_ui, form, labelled},
    i18n,
    link::Pending,
    panels::{Tab, skill::Document},
    shared::Shared,
};

const WIDTH: f32 = 620.0;

pub struct CompareForm {
    key: &'static SkillKey,
    has_draft: bool,
    agent: AgentField,
    uses_tests: bool,
    prompt: String,
    tests: Result<Vec<TestPrompt>, SkillProblem>,
    /// The tests as they last went to the draft.
    kept: Vec<TestPrompt>,
    focus: FirstFocus,
    starting: Pending<()>,
    error: Option<String>,
}

impl CompareForm {
    pub fn new(shared: &Shared, document: &Document) -> Self {
        let tests = plenum_skills::test_prompts(document.draft());
        let kept = tests.clone().unwrap_or_default();
        Self {
            key: document.key(),
            has_draft: plenum_skills::apply(document.draft()) != plenum_skills::apply(&document.opened.saved),
            agent: AgentField::new(shared),
            uses_tests: !kept.is_empty(),
            prompt: String::new(),
            tests,
            kept,
            focus: FirstFocus::default(),
            starting: Pending::default(),
            error: None,
        }
    }

    /// Every edit goes to the skill's draft at once, so closing the dialog loses none.
    fn keep_tests(&mut self, shared: &mut Shared) {
        let filled = self.tests.iter().flatten().filter(|test| !test.prompt.trim().is_empty());
        if filled.clone().eq(&self.kept) {
            return;
        }
        self.kept = filled.cloned().collect();
        let (key, tests) = (self.key, self.kept.clone());
        shared.later(move |Studio { shared, panels, .. }, _| {
            let Some(panel) = panels.skills.get_mut(key) else { return };
            panel.document.edit(|skill| {
                plenum_skills::set_test_prompts(skill, &tests).unwrap_or_else(|problem| shared.report(&problem.into()))
            });
        });
    }

    fn tests_ui(&mut self, ui: &mut Ui) {
        let tests = match &mut self.tests {
            Ok(tests) => tests,
            Err(problem) => return error_ui(ui, Some(i18n::cause(problem))),
        };
        let (mut number, count) = (0, tests.len());
        tests.retain_mut(|test| {
            number += 1;
            let (name, mut removed) = (t!("skills-test-number", number = number), false);
            let heading = &mut sides(ui, height::ROW, |ui| {
                removed = Button::icon_only(icons::TRASH, &t!("remove-named", name = &name)).clicked(ui);
            });
            line(heading, Type::Muted, &name);
            ui.push_id(number, |ui| {
                let edit = Field::new(&mut test.prompt, &name).hint(&t!("skills-prompt-hint")).show_lines(ui, 2, 120.0);
                (number == count && test.prompt.is_empty()).then(|| self.focus.give(ui, &edit));
                let hint = t!("skills-expected");
                Field::new(&mut test.expected, &t!("control-of", control = &hint, name = &name)).hint(&hint).show(ui);
            });
            !removed
        });
        ui.add_space(space::XS);
        if Button::outlined(&t!("skills-add-test")).icon(icons::PLUS).enabled(count < MAX_TEST_PROMPTS).clicked(ui) {
            tests.push(TestPrompt { prompt: String::new(), expected: String::new() });
            self.focus = FirstFocus::default();
        }
        text(ui, Type::Caption, t!("skills-tests-detail", limit = MAX_TEST_PROMPTS));
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        text(ui, Type::Muted, if self.has_draft { t!("skills-compare-three") } else { t!("skills-compare-two") });
        self.agent.show(ui, shared);
        ui.add_space(space::XS);
        let choices = [(false, t!("skills-one-prompt")), (true, t!("skills-test-prompts"))];
        segmented(ui, &mut self.uses_tests, &choices).then(|| self.focus = FirstFocus::default());
        if self.uses_tests {
            self.tests_ui(ui);
        } else {
            let (label, hint) = (t!("skills-prompt"), t!("skills-prompt-hint"));
            let edit =
                labelled(ui, &label, |ui| Field::new(&mut self.prompt, &label).hint(&hint).show_lines(ui, 4, 200.0));
            self.focus.give(ui, &edit);
            let can_keep = !self.prompt.trim().is_empty() && self.kept.len() < MAX_TEST_PROMPTS;
            if let Ok(tests) = &mut self.tests
                && Button::plain(&t!("skills-keep-test")).icon(icons::BOOKMARK_SIMPLE).enabled(can_keep).clicked(ui)
            {
                tests.push(TestPrompt { prompt: std::mem::take(&mut self.prompt), expected: String::new() });
                self.uses_tests = true;
            }
        }
        self.keep_tests(shared);
        error_ui(ui, self.error.as_ref());
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let has_prompts = if self.uses_tests { !self.kept.is_empty() } else { !self.prompt.trim().is_empty() };
        let agent = self.agent.agent.clone().filter(|_| has_prompts && !self.starting.is_waiting());
        if Button::primary(&t!("skills-run")).enabled(agent.is_some()).clicked(ui)
            && let Some(agent) = agent
        {
            let tests = self.kept.iter().take(MAX_TEST_PROMPTS).map(|test| test.prompt.clone());
            let prompts = if self.uses_tests { tests.collect() } else { vec![self.prompt.clone()] };
            let (key, id, column) =
                (self.key.clone(), ConversationId::generate(), Column::new(agent, Default::default()));
            let command = SkillAssistCommand::Compare { key, id, column, prompts };
            self.starting = shared.link.change(command, move |studio, ()| {
                studio.open(Tab::Compare(id));
                studio.panels.comparisons.get_mut(&id).into_iter().for_each(|panel| panel.show_first_round());
            });
        }
    }
}

impl Dialog for CompareForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.starting, &mut self.error).is_some() {
            return Flow::Close;
        }
        form(ctx, &t!("skills-compare-title"), WIDTH, self, shared, Self::body_ui, Self::buttons_ui)
    }
}
