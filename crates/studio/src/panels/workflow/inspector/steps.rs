//! The forms of the nodes that reach outside: a request, a command, a message or another workflow.

use egui::Ui;
use plenum_protocol::workflow::{Command, Http, SendMessage, SubWorkflow};
use plenum_widgets::{
    controls::{Button, Type, text},
    editor::Shape,
    icons,
};

use super::{form::Form, picker::Picker};
use crate::shared::Shared;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

impl Form<'_> {
    pub fn http_ui(&mut self, ui: &mut Ui, http: &mut Http) {
        let label = t!("inspector-http-method");
        self.part(ui, "method", &label, |form, ui| {
            let picker = Picker::new(&label, &http.method, METHODS[0]);
            if let Some(picked) = form.pick(ui, picker, |_| METHODS.map(String::from).into()) {
                http.method = picked.to_uppercase();
            }
        });
        self.address(ui, "url", &t!("address"), &mut http.url);
        self.part(ui, "headers", &t!("inspector-headers"), |form, ui| {
            form.pairs_ui(ui, &mut http.headers, |number| t!("inspector-header", number = number), &t!("add-header"));
        });
        self.text_or_json(ui, "body", &t!("inspector-body"), &mut http.body);
        self.toggle(ui, "allow_errors", &t!("inspector-allow-errors"), &mut http.allow_errors);
    }

    pub fn command_ui(&mut self, ui: &mut Ui, command: &mut Command) {
        self.part(ui, "args", &t!("inspector-args"), |form, ui| {
            text(ui, Type::Caption, t!("inspector-args-detail"));
            let name = |number: usize| match number - 1 {
                0 => t!("inspector-program"),
                number => t!("inspector-argument", number = number),
            };
            // The program always has its field.
            let mut args = if command.args.is_empty() { vec![String::new()] } else { command.args.clone() };
            let before = args.clone();
            // An argument can be a script of many lines.
            form.templates_ui(ui, Shape::Lines, &mut args, name, &t!("inspector-add-argument"));
            if args != before {
                command.args = args;
            }
        });
        self.template(ui, "stdin", &t!("inspector-stdin"), "", Shape::Lines, &mut command.stdin);
        self.part(ui, "env", &t!("inspector-env"), |form, ui| {
            let name = |number: usize| t!("inspector-variable", number = number);
            form.pairs_ui(ui, &mut command.env, name, &t!("inspector-add-variable"));
        });
        self.toggle(ui, "check", &t!("inspector-check"), &mut command.check);
    }

    pub fn send_ui(&mut self, ui: &mut Ui, message: &mut SendMessage) {
        self.channel_ui(ui, "channel", &mut message.channel);
        self.template(ui, "chat", &t!("inspector-chat"), &t!("inspector-chat-hint"), Shape::Line, &mut message.chat);
        text(ui, Type::Caption, t!("inspector-chat-detail"));
        self.template(ui, "text", &t!("inspector-message"), "", Shape::Prose, &mut message.text);
    }

    pub fn channel_ui(&mut self, ui: &mut Ui, key: &str, channel: &mut String) {
        let (label, hint) = (t!("inspector-channel"), t!("inspector-pick-channel"));
        self.part(ui, key, &label, |form, ui| {
            let names = |shared: &Shared| {
                shared.mirror.channels.iter().flatten().map(|known| known.settings.name.clone()).collect()
            };
            if let Some(picked) = form.pick(ui, Picker::new(&label, channel, &hint), names) {
                *channel = picked;
            }
        });
    }

    pub fn sub_workflow_ui(&mut self, ui: &mut Ui, call: &mut SubWorkflow) {
        let label = t!("inspector-workflow");
        self.part(ui, "workflow", &label, |form, ui| {
            let hint = t!("inspector-pick-workflow");
            let names =
                |shared: &Shared| shared.mirror.library.workflows.iter().map(|saved| saved.name.clone()).collect();
            if let Some(picked) = form.pick(ui, Picker::new(&label, &call.workflow, &hint), names) {
                call.workflow = picked;
            }
        });
        let name = call.workflow.trim().to_lowercase();
        let called = self.shared.mirror.library.workflows.iter().find(|saved| saved.name.to_lowercase() == name);
        if let Some(id) = called.map(|saved| saved.id)
            && Button::plain(&t!("flow-open-workflow")).icon(icons::FLOW_ARROW).clicked(ui)
        {
            self.shared.later(move |studio, _| studio.open_workflow(id));
        }
        self.text_or_json(ui, "input", &t!("inspector-input"), &mut call.input);
    }
}
