//! A skill on trial in a chat or a comparison.

use egui::Ui;
use plenum_protocol::{
    AgentSettings, AppliedSkill, Column, ConversationId, Problem, SkillAssistCommand, SkillKey, SkillProblem, SkillSide,
};
use plenum_widgets::{controls::Button, icons};

use super::{fields::AgentField, project::TrustQuestion};
use crate::{format, panels::Tab, shared::Shared};

pub fn side_name(side: SkillSide) -> String {
    match side {
        SkillSide::Draft => t!("skills-side-draft"),
        SkillSide::Saved => t!("skills-side-saved"),
        SkillSide::Without => t!("skills-side-without"),
    }
}

/// A column goes by its part in a trial, and else by its agent.
pub fn column_title(column: &Column, titles: &format::Titles) -> String {
    let side = column.settings.skill.as_ref().map(|skill| side_name(skill.side));
    side.unwrap_or_else(|| titles.of(&column.agent).to_owned())
}

pub(super) fn open_chat(shared: &mut Shared, key: &SkillKey) {
    let Some(agent) = AgentField::new(shared).agent else { return shared.toasts.warning(t!("skills-needs-agent")) };
    shared.link.ask(SkillAssistCommand::Apply { key: key.clone() }, |studio, applied| match applied {
        Ok(skill) => {
            let settings = AgentSettings { skill: Some(Box::new(skill)), ..Default::default() };
            let tab = Tab::Chat(ConversationId::generate());
            studio.panels.make(&mut studio.shared, tab, Some(vec![Column::new(agent, settings)]));
            studio.open(tab);
        }
        Err(Problem::Skill(SkillProblem::SkillUntrusted { path })) => {
            studio.dialog = Some(Box::new(TrustQuestion::new(path)));
        }
        Err(problem) => studio.shared.report(&problem),
    });
}

/// Names the skill that a chat answers with, and leads back to it.
pub fn chip_ui(ui: &mut Ui, shared: &mut Shared, skill: &AppliedSkill) {
    let label = format!("{} · {}", format::head(&skill.name, 32), side_name(skill.side));
    if Button::plain(&label).icon(icons::PUZZLE_PIECE).selected(true).clicked(ui) {
        let key = skill.key.clone();
        shared.later(move |studio, _| studio.open_skill(&key));
    }
}
