//! What can be done with a skill's copy on an agent: the menu, and the dialog that asks and shows the result.

mod evaluation;

use egui::{Context, Ui};
use plenum_protocol::{ConnectionId, SkillAgentCommand, SkillEvaluation, SkillKey, SkillStanding};
use plenum_widgets::{
    controls::{Button, Row, Type, divider, menu_item, submenu, text},
    icons,
};

use super::{
    Document,
    push::{copies, system_key::KeyPrompt, waiting_ui},
};
use crate::{
    Studio,
    dialogs::{Dialog, FirstFocus, Flow, ask_or, error_ui, labelled_field},
    i18n,
    link::Pending,
    shared::Shared,
    skills::agent_name,
};

const WIDTH: f32 = 440.0;
const EVALUATION_WIDTH: f32 = 620.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pull,
    Evaluate,
    Deprecate,
    Undeprecate,
    RollBack,
}

impl Kind {
    fn item(self) -> (&'static str, String) {
        match self {
            Self::Pull => (icons::DOWNLOAD_SIMPLE, t!("on-agent-pull-item")),
            Self::Evaluate => (icons::EXAM, t!("on-agent-evaluate-item")),
            Self::Deprecate => (icons::ARCHIVE, t!("on-agent-deprecate-item")),
            Self::Undeprecate => (icons::ARROW_U_UP_LEFT, t!("on-agent-undeprecate-item")),
            Self::RollBack => (icons::CLOCK_COUNTER_CLOCKWISE, t!("on-agent-roll-back-item")),
        }
    }

    /// All are, until the agent has said how the skill stands.
    fn is_offered(self, standing: Option<&SkillStanding>) -> bool {
        standing.is_none_or(|standing| match self {
            Self::Pull | Self::Evaluate => true,
            Self::Deprecate => standing.deprecated.is_none(),
            Self::Undeprecate => standing.deprecated.is_some(),
            Self::RollBack => standing.version > 1,
        })
    }
}

/// The agents' part of the skill's menu.
pub fn menu_ui(ui: &mut Ui, shared: &mut Shared, document: &mut Document) {
    divider(ui);
    let copies = Vec::from_iter(copies(&document.opened).into_iter().map(|(agent, id)| (agent, id.to_owned())));
    for (connection, id) in &copies {
        let label = t!("on-agent", agent = agent_name(shared, *connection));
        let mut items = |ui: &mut Ui| items_ui(ui, shared, document, *connection, id);
        if copies.len() == 1 { items(ui) } else { submenu(ui, icons::ROBOT, &label, items) }
    }
}

fn items_ui(ui: &mut Ui, shared: &mut Shared, document: &mut Document, connection: ConnectionId, id: &str) {
    let copy = SkillKey::Agent { connection, id: id.to_owned() };
    let is_its_home = *document.key() == copy;
    let listed = || shared.mirror.skills.library.skills.iter().find(|skill| skill.key == copy)?.on_agent.clone();
    let standing = if is_its_home { document.opened.on_agent.clone() } else { listed() };
    let kinds = [Kind::Pull, Kind::Evaluate, Kind::Deprecate, Kind::Undeprecate, Kind::RollBack];
    for kind in kinds.into_iter().filter(|kind| kind.is_offered(standing.as_ref())) {
        let (icon, label) = kind.item();
        if menu_item(ui, Row::new(&label).icon(ui, icon)) {
            document.flush(shared);
            let mut operation = Operation {
                kind,
                copy: (connection, id.to_owned()),
                agent: agent_name(shared, connection),
                into: (!is_its_home).then(|| document.key().clone()),
                reason: String::new(),
                focus: FirstFocus::default(),
                sending: Pending::default(),
                evaluating: Pending::default(),
                evaluation: None,
                key_prompt: KeyPrompt::default(),
                error: None,
            };
            if kind == Kind::Evaluate {
                operation.send(shared);
            }
            shared.open_dialog(operation);
        }
    }
}

struct Operation {
    kind: Kind,
    copy: (ConnectionId, String),
    agent: String,
    /// Whose draft a pull replaces. Without one it makes a new skill.
    into: Option<SkillKey>,
    reason: String,
    focus: FirstFocus,
    sending: Pending<()>,
    evaluating: Pending<SkillEvaluation>,
    evaluation: Option<SkillEvaluation>,
    key_prompt: KeyPrompt,
    error: Option<String>,
}

impl Operation {
    fn send(&mut self, shared: &mut Shared) {
        use SkillAgentCommand::*;
        let ((connection, id), agent, link) = (self.copy.clone(), self.agent.clone(), &mut shared.link);
        let announce = move |studio: &mut Studio, SkillStanding { version, deprecated, .. }| {
            studio.shared.toasts.success(match deprecated {
                Some(_) => t!("on-agent-now-deprecated", agent = agent, version = version),
                None => t!("on-agent-now-in-use", agent = agent, version = version),
            });
        };
        self.error = None;
        self.sending = match self.kind {
            Kind::Evaluate => return self.evaluating = link.fetch(Evaluate { connection, id }),
            Kind::Pull => link.change(Pull { connection, id, into: self.into.clone() }, Studio::show_skill),
            Kind::Deprecate => link.change(Deprecate { connection, id, reason: self.reason.trim().into() }, announce),
            Kind::Undeprecate => link.change(Undeprecate { connection, id }, announce),
            Kind::RollBack => link.change(RollBack { connection, id }, announce),
        };
    }

    /// Its title, what it will do, and its button.
    fn words(&self) -> [String; 3] {
        let agent = &self.agent;
        match self.kind {
            Kind::Pull => {
                let detail = if self.into.is_some() { t!("on-agent-pull-over") } else { t!("on-agent-pull-new") };
                [t!("on-agent-pull-title", agent = agent), detail, t!("on-agent-pull")]
            }
            Kind::Evaluate => {
                [t!("on-agent-evaluate-title", agent = agent), t!("on-agent-evaluate-detail"), t!("on-agent-evaluate")]
            }
            Kind::Deprecate => [
                t!("on-agent-deprecate-title", agent = agent),
                t!("on-agent-deprecate-detail"),
                t!("on-agent-deprecate"),
            ],
            Kind::Undeprecate => [
                t!("on-agent-undeprecate-title", agent = agent),
                t!("on-agent-undeprecate-detail"),
                t!("on-agent-undeprecate"),
            ],
            Kind::RollBack => [
                t!("on-agent-roll-back-title", agent = agent),
                t!("on-agent-roll-back-detail"),
                t!("on-agent-roll-back"),
            ],
        }
    }

    fn is_busy(&self) -> bool {
        self.sending.is_waiting() || self.evaluating.is_waiting()
    }

    /// Returns whether Enter was pressed to finish.
    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared, detail: String) -> bool {
        text(ui, Type::Muted, detail);
        let is_submitted = self.kind == Kind::Deprecate && {
            let edit = labelled_field(ui, &mut self.reason, &t!("on-agent-reason"), &t!("on-agent-reason-hint"));
            self.focus.give(ui, &edit);
            edit.submitted
        };
        if self.is_busy() {
            waiting_ui(ui, t!("hercules-asking"));
        }
        error_ui(ui, self.error.as_ref());
        self.key_prompt.show(ui, shared);
        self.evaluation.iter().for_each(|evaluation| evaluation::show(ui, evaluation));
        is_submitted
    }
}

impl Dialog for Operation {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        match (self.sending.take(), self.evaluating.take()) {
            (Some(Ok(())), _) => return Flow::Close,
            (_, Some(Ok(evaluation))) => self.evaluation = Some(evaluation),
            (Some(Err(problem)), _) | (_, Some(Err(problem))) => {
                (self.error, self.key_prompt) = (Some(i18n::cause(&problem)), KeyPrompt::for_any([&problem]));
            }
            (None, None) => {}
        }
        let [title, detail, verb] = self.words();
        let width = if self.kind == Kind::Evaluate { EVALUATION_WIDTH } else { WIDTH };
        let verb = if self.kind == Kind::RollBack { Button::danger(&verb) } else { Button::primary(&verb) };
        let way_out = if self.is_busy() || self.kind == Kind::Evaluate { t!("close") } else { t!("cancel") };
        let verb = verb.enabled(!self.is_busy());
        let (is_submitted, flow) = ask_or(ctx, &title, width, verb, &way_out, |ui| self.body_ui(ui, shared, detail));
        if (self.key_prompt.is_unlocked() || is_submitted) && !self.is_busy() {
            self.send(shared);
        }
        flow
    }
}
