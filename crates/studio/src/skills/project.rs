//! Opening a project, and asking whether its skills and its AGENTS.md may reach agents.

use egui::{Context, Ui};
use plenum_protocol::{SkillCommand, SkillProject};
use plenum_widgets::controls::{Button, Type, dialog, text};

use super::fields::PathField;
use crate::{
    Studio,
    dialogs::{Dialog, Flow, arrived, ask, error_ui},
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 520.0;

/// Is given the project's real path.
type Sequel = Box<dyn FnOnce(&mut Studio, String)>;

pub struct ProjectForm {
    detail: String,
    sequel: Option<Sequel>,
    path: PathField,
    opening: Pending<SkillProject>,
    error: Option<String>,
}

impl ProjectForm {
    pub fn new(detail: String, sequel: impl FnOnce(&mut Studio, String) + 'static) -> Self {
        let (path, opening) = Default::default();
        Self { detail, sequel: Some(Box::new(sequel)), path, opening, error: None }
    }
}

impl Dialog for ProjectForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if let Some(project) = arrived(&mut self.opening, &mut self.error) {
            if let Some(sequel) = self.sequel.take() {
                let path = project.path.clone();
                shared.later(|studio, _| sequel(studio, path));
            }
            if project.is_trusted.is_none() {
                shared.open_dialog(TrustQuestion::new(project.path));
            }
            return Flow::Close;
        }
        let (open, flow) = ask(ctx, &t!("skills-project-title"), WIDTH, Button::primary(&t!("skills-open")), |ui| {
            text(ui, Type::Muted, &self.detail);
            let entered = self.path.show(ui, &t!("skills-project-folder"), false);
            error_ui(ui, self.error.as_ref());
            entered
        });
        if open && let Some(path) = self.path.read(&mut self.error) {
            self.opening = shared.link.fetch(SkillCommand::OpenProject { path });
        }
        flow
    }
}

/// Escape leaves it unanswered, which trusts nothing.
pub struct TrustQuestion {
    path: String,
}

impl TrustQuestion {
    pub fn new(path: String) -> Self {
        Self { path }
    }
}

impl Dialog for TrustQuestion {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let mut answer = None;
        let body = |ui: &mut Ui, _: &mut ()| {
            text(ui, Type::Code, &self.path);
            text(ui, Type::Muted, t!("skills-trust-detail"));
        };
        let dismissed = dialog(ctx, &t!("skills-trust-title"), WIDTH, &mut (), body, |ui, _| {
            let trusts = Button::primary(&t!("skills-trust")).clicked(ui);
            answer = (Button::outlined(&t!("skills-read-only")).clicked(ui) || trusts).then_some(trusts);
        });
        if let Some(is_trusted) = answer {
            shared.link.tell(SkillCommand::TrustProject { path: self.path.clone(), is_trusted });
        }
        Flow::close_if(answer.is_some() || dismissed)
    }
}
