//! An agent's proposal for a skill, as a diff to take or leave.

use std::sync::Arc;

use egui::{Context, Ui};
use plenum_protocol::{Skill, SkillAssistCommand, SkillKey, SkillProblem};
use plenum_widgets::{
    controls::{Button, Field, Type, text},
    diff::{Arrangement, LineDiff},
};

use super::fields::{AgentField, Writing};
use crate::{
    dialogs::{Dialog, FirstFocus, Flow, error_ui, form, labelled},
    panels::skill::Document,
    shared::Shared,
};

const WIDTH: f32 = 860.0;
const DIFF_HEIGHT: f32 = 380.0;

pub struct Improve {
    key: &'static SkillKey,
    before: Arc<Skill>,
    wish: String,
    focus: FirstFocus,
    agent: AgentField,
    writing: Writing,
    proposal: Option<(Skill, LineDiff)>,
    is_taken: bool,
    error: Option<String>,
}

impl Improve {
    pub fn new(shared: &Shared, document: &Document) -> Self {
        Self {
            key: document.key(),
            before: Arc::clone(document.draft()),
            wish: String::new(),
            focus: FirstFocus::default(),
            agent: AgentField::new(shared),
            writing: Writing::default(),
            proposal: None,
            is_taken: false,
            error: None,
        }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (label, hint) = (t!("skills-improve-wish"), t!("skills-improve-hint"));
        let edit = labelled(ui, &label, |ui| Field::new(&mut self.wish, &label).hint(&hint).show_lines(ui, 2, 120.0));
        self.focus.give(ui, &edit);
        self.agent.show(ui, shared);
        self.writing.show(ui, shared);
        match &mut self.proposal {
            Some((_, diff)) if diff.is_empty() => drop(text(ui, Type::Muted, t!("skills-no-change"))),
            Some((_, diff)) => {
                let title = t!("skills-proposal", added = diff.added(), removed = diff.removed());
                labelled(ui, &title, |ui| diff.show(ui, Skill::MAIN, Arrangement::default(), DIFF_HEIGHT));
            }
            None => {}
        }
        error_ui(ui, self.error.as_ref());
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let has_change = self.proposal.as_ref().is_some_and(|(_, diff)| !diff.is_empty());
        self.is_taken = has_change && Button::primary(&t!("skills-take")).clicked(ui);
        let label = if self.proposal.is_some() { t!("skills-ask-again") } else { t!("skills-propose") };
        let button = if has_change { Button::outlined(&label) } else { Button::primary(&label) };
        if button.enabled(self.agent.agent.is_some() && !self.writing.is_waiting()).clicked(ui)
            && let Some(agent) = self.agent.agent.clone()
        {
            let (key, skill, wish) = (self.key.clone(), Skill::clone(&self.before), self.wish.clone());
            self.writing.start(shared, |run| SkillAssistCommand::Improve { run, key, skill, agent, wish });
            (self.proposal, self.error) = (None, None);
        }
    }
}

impl Dialog for Improve {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if let Some(skill) = self.writing.take(&mut self.error) {
            let diff = LineDiff::new(self.before.main(), skill.main());
            self.proposal = Some((skill, diff));
        }
        let flow = form(ctx, &t!("skills-improve-title"), WIDTH, self, shared, Self::body_ui, Self::buttons_ui);
        if let Some((proposed, _)) = self.proposal.take_if(|_| self.is_taken) {
            let (key, before) = (self.key, Arc::clone(&self.before));
            shared.later(move |studio, _| match studio.panels.skills.get_mut(key) {
                Some(panel) if *panel.document.draft() == before => panel.document.edit(|skill| *skill = proposed),
                _ => studio.shared.report(&SkillProblem::SkillChangedSinceShown.into()),
            });
            return Flow::Close;
        }
        (flow == Flow::Close).then(|| self.writing.stop(shared));
        flow
    }
}
