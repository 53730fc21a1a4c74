//! Trying a tool, a resource or a prompt by hand.

use egui::Ui;
use plenum_protocol::{Form, McpCommand, Offered, ServerKey, ServerOffer, ServerOutput, ServerRequest};
use plenum_widgets::{
    controls::{Button, Type, banner, text},
    icons,
    theme::{Palette, space},
};
use serde_json::Value;

use crate::{
    dialogs::{arrived, error_ui, labelled_field},
    link::Pending,
    panels::{form::FieldsForm, workflow::value_view::value_ui},
    shared::Shared,
};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Kind {
    Tool,
    Resource,
    Prompt,
}

impl Kind {
    pub fn of(self, offer: &ServerOffer) -> &[Offered] {
        match self {
            Self::Tool => &offer.tools,
            Self::Resource => &offer.resources,
            Self::Prompt => &offer.prompts,
        }
    }
}

pub struct Trial {
    pub kind: Kind,
    item: Offered,
    form: FieldsForm,
    /// A template is filled in by editing it.
    uri: String,
    running: Pending<ServerOutput>,
    output: Option<ServerOutput>,
    /// What the server asked in the last call.
    question: Option<(String, FieldsForm)>,
    error: Option<String>,
    is_fresh: bool,
}

impl Trial {
    pub fn new(kind: Kind, item: Offered) -> Self {
        let (form, uri) = (FieldsForm::new(&item.fields), item.name.clone());
        let (running, output, question, error) = Default::default();
        Self { kind, item, form, uri, running, output, question, error, is_fresh: true }
    }

    pub fn is_of(&self, kind: Kind, item: &Offered) -> bool {
        self.kind == kind && self.item == *item
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, server: &ServerKey) {
        let was_waiting = self.running.is_waiting();
        if let Some(mut output) = arrived(&mut self.running, &mut self.error) {
            self.question = output.unanswered.take().and_then(|question| match question.form {
                Form::Fields(fields) => Some((question.text, FieldsForm::new(&fields))),
                _ => None,
            });
            self.output = Some(output);
        }
        ui.add_space(space::S);
        let title = text(ui, Type::Title, &self.item.name);
        // The click that chose it would take the keyboard away again, and its Enter would run it.
        let is_settled = !ui.input(|input| {
            input.pointer.any_click() || input.key_down(egui::Key::Enter) || input.key_pressed(egui::Key::Enter)
        });
        let is_new = is_settled && std::mem::take(&mut self.is_fresh);
        self.is_fresh.then(|| ui.request_repaint());
        if !self.item.description.is_empty() {
            text(ui, Type::Muted, &self.item.description);
        }
        let mut runs = match self.kind {
            Kind::Resource => labelled_field(ui, &mut self.uri, &t!("mcp-uri"), "").submitted,
            _ => {
                let fields = |ui: &mut Ui| {
                    (is_new && !self.item.fields.is_empty()).then(|| self.form.focus_first(ui));
                    self.form.show(ui)
                };
                ui.push_id(&self.item.name, fields).inner
            }
        };
        if let Some((asked, form)) = &mut self.question {
            banner(ui, icons::QUESTION, Palette::of(ui).accent, t!("mcp-asked", question = asked.as_str()));
            runs |= ui.push_id("question", |ui| form.show(ui)).inner;
        }
        let is_free = !self.running.is_waiting();
        let verb = if is_free { t!("mcp-try") } else { t!("mcp-asking") };
        runs |= Button::primary(&verb).icon(icons::PLAY).enabled(is_free).clicked(ui);
        if runs
            && is_free
            && let Some(command) = self.command(server)
        {
            (self.running, self.output, self.error) = (shared.link.fetch(command), None, None);
        }
        error_ui(ui, self.error.as_ref());
        if let Some(output) = &self.output {
            error_ui(ui, output.is_error.then(|| t!("mcp-tool-failed")));
            value_ui(ui, &t!("mcp-result"), &output.text.as_str().into());
        }
        // In a low window the form and its result lie under the fold.
        if is_new || was_waiting && !self.running.is_waiting() {
            ui.scroll_to_rect(title.rect.with_max_y(ui.min_rect().bottom()), None);
        }
    }

    /// `None` while a field does not fit.
    fn command(&mut self, server: &ServerKey) -> Option<McpCommand> {
        let (name, arguments) = (self.item.name.clone(), self.form.values()?);
        let answer = match &mut self.question {
            Some((_, form)) => Some(Value::Object(form.values()?)),
            None => None,
        };
        let request = match self.kind {
            Kind::Tool => ServerRequest::Tool { name, arguments },
            Kind::Resource => ServerRequest::Resource { uri: self.uri.trim().to_owned() },
            Kind::Prompt => ServerRequest::Prompt { name, arguments },
        };
        Some(McpCommand::Use { server: server.clone(), request, answer })
    }
}
