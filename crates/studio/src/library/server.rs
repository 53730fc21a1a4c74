//! A Hercules workflow server: signing in to it, and loading from or saving to it.

use egui::{Context, ScrollArea, Ui};
use plenum_protocol::{Page, RemoteWorkflow, SavedWorkflow, Secret, WorkflowCommand, WorkflowServer};
use plenum_widgets::{
    controls::{Button, Field, Row, Type, dropdown, sides, text},
    icons,
    theme::height,
};

use crate::{
    Studio,
    dialogs::{Dialog, FirstFocus, Flow, arrived, ask, error_ui, labelled, labelled_field},
    format::{self, moment},
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 520.0;
const LIST_HEIGHT: f32 = 8.5 * height::ROW;

#[derive(Default)]
struct SignIn {
    url: String,
    client_id: String,
    secret: String,
    /// Its saved secret stays unless another is typed.
    is_known: bool,
    focus: FirstFocus,
}

#[derive(Default)]
pub struct ServerForm {
    /// `None` where one is to be loaded.
    to_save: Option<SavedWorkflow>,
    url: Option<String>,
    sign_in: Option<SignIn>,
    /// Those that were known when the sign-in was sent, since the engine may respell the new one's address.
    known_before: Vec<String>,
    listed: Vec<RemoteWorkflow>,
    next: Option<String>,
    /// In saving, `None` stands for a new definition.
    chosen: Option<String>,
    listing: Pending<Page<RemoteWorkflow>>,
    signing_in: Pending<()>,
    forgetting: Pending<()>,
    moving: Pending<()>,
    error: Option<String>,
}

impl ServerForm {
    pub fn new(shared: &mut Shared, to_save: Option<SavedWorkflow>) -> Self {
        let last = to_save.as_ref().and_then(|saved| saved.remote.clone()).map(|(url, _)| url);
        let mut form = Self { to_save, ..Self::default() };
        form.turn_to(shared, last);
        form
    }

    /// To the first server, unless the `wanted` one is known.
    fn turn_to(&mut self, shared: &mut Shared, wanted: Option<String>) {
        let servers = &shared.mirror.library.servers;
        let server = servers.iter().find(|server| Some(&server.url) == wanted.as_ref()).or(servers.first());
        let url = server.map(|server| server.url.clone());
        let sign_in = url.is_none().then(SignIn::default);
        *self = Self { to_save: self.to_save.take(), url, sign_in, ..Self::default() };
        self.list(shared);
    }

    fn list(&mut self, shared: &mut Shared) {
        if let Some(url) = self.url.clone() {
            self.error = None;
            self.listing = shared.link.fetch(WorkflowCommand::ListRemote { url, after: self.next.clone() });
        }
    }

    fn take_replies(&mut self, shared: &mut Shared) {
        if arrived(&mut self.signing_in, &mut self.error).is_some() {
            let added = shared.mirror.library.servers.iter().find(|server| !self.known_before.contains(&server.url));
            self.turn_to(shared, added.map(|server| server.url.clone()).or(self.url.clone()));
        }
        if arrived(&mut self.forgetting, &mut self.error).is_some() {
            self.turn_to(shared, None);
        }
        if let Some(Page { items, next }) = arrived(&mut self.listing, &mut self.error) {
            let remote = self.to_save.as_ref().and_then(|saved| saved.remote.as_ref());
            let own =
                remote.filter(|(url, id)| Some(url) == self.url.as_ref() && items.iter().any(|one| one.id == *id));
            self.chosen = self.chosen.take().or(own.map(|(_, id)| id.clone()));
            self.listed.extend(items);
            self.next = next;
        }
    }

    fn servers_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let servers = shared.mirror.library.servers.clone();
        let mut index = servers.iter().position(|server| Some(&server.url) == self.url.as_ref()).unwrap_or_default();
        let Some(WorkflowServer { url, client_id }) = servers.get(index).cloned() else { return };
        let ui = &mut sides(ui, height::ROW, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if Button::icon_only(icons::TRASH, &t!("server-forget")).clicked(ui) {
                self.forgetting = shared.link.fetch(WorkflowCommand::RemoveServer { url: url.clone() });
            }
            if Button::icon_only(icons::PENCIL_SIMPLE, &t!("server-edit")).clicked(ui) {
                (self.sign_in, self.error) =
                    (Some(SignIn { url, client_id, is_known: true, ..SignIn::default() }), None);
            }
            if Button::icon_only(icons::PLUS, &t!("server-add")).clicked(ui) {
                (self.sign_in, self.error) = (Some(SignIn::default()), None);
            }
        });
        let choices: Vec<_> =
            servers.iter().map(|server| format::address(&server.url).to_owned()).enumerate().collect();
        if dropdown(ui, &t!("server-title"), &mut index, &choices) {
            self.turn_to(shared, Some(servers[index].url.clone()));
        }
    }

    fn list_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let name = self.to_save.as_ref().map(|saved| &saved.summary.name);
        text(
            ui,
            Type::Muted,
            name.map_or_else(|| t!("server-load-detail"), |name| t!("server-save-detail", name = name)),
        );
        ScrollArea::vertical().id_salt("definitions").max_height(LIST_HEIGHT).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let label = t!("server-as-new");
            let new = Row::new(&label).icon(ui, icons::PLUS).selected(self.chosen.is_none());
            if self.to_save.is_some() && new.show(ui).clicked() {
                self.chosen = None;
            }
            for remote in &self.listed {
                let detail = remote.updated_at.map(moment).unwrap_or_default();
                let row = Row::new(&remote.name).icon(ui, icons::FLOW_ARROW).detail(&detail);
                if row.selected(self.chosen.as_ref() == Some(&remote.id)).show(ui).clicked() {
                    self.chosen = Some(remote.id.clone());
                }
            }
            if self.listing.is_waiting() {
                text(ui, Type::Faint, t!("working"));
            } else if self.next.is_some() || self.error.is_some() && self.listed.is_empty() {
                let label = if self.next.is_some() { t!("server-more") } else { t!("retry") };
                Button::outlined(&label).clicked(ui).then(|| self.list(shared));
            } else if self.listed.is_empty() && self.to_save.is_none() {
                text(ui, Type::Faint, t!("server-empty"));
            }
        });
    }

    /// The main button's words, and whether it can be pressed.
    fn next_step(&self) -> (String, bool) {
        match (&self.sign_in, &self.to_save, &self.chosen) {
            _ if self.signing_in.is_waiting() || self.moving.is_waiting() => (t!("working"), false),
            (Some(form), ..) => {
                let is_filled = !form.url.trim().is_empty() && !form.client_id.trim().is_empty();
                (t!("server-connect"), is_filled && (form.is_known || !form.secret.trim().is_empty()))
            }
            (None, None, chosen) => (t!("server-load"), chosen.is_some()),
            (None, Some(_), None) => (t!("save"), !self.listing.is_waiting()),
            (None, Some(_), Some(_)) => (t!("server-replace"), true),
        }
    }

    fn take_step(&mut self, shared: &mut Shared) {
        self.error = None;
        let url = self.url.clone().unwrap_or_default();
        match (&self.sign_in, &self.to_save, self.chosen.clone()) {
            (Some(form), ..) => {
                let server = WorkflowServer { url: form.url.clone(), client_id: form.client_id.clone() };
                let secret = (!form.secret.trim().is_empty()).then(|| Secret::new(&form.secret));
                self.known_before = shared.mirror.library.servers.iter().map(|server| server.url.clone()).collect();
                self.signing_in = shared.link.change(WorkflowCommand::SaveServer { server, secret }, |_, ()| {});
            }
            (None, Some(saved), remote_id) => {
                let command = WorkflowCommand::SaveRemote { url, id: saved.summary.id, remote_id: remote_id.clone() };
                self.moving = shared.link.change(command, move |studio, sent: RemoteWorkflow| {
                    match remote_id.is_some_and(|id| id != sent.id) {
                        true => studio.shared.toasts.warning(t!("server-copied", name = sent.name)),
                        false => studio.shared.toasts.success(t!("server-saved", name = sent.name)),
                    }
                });
            }
            (None, None, Some(remote_id)) => {
                self.moving = shared.link.change(WorkflowCommand::LoadRemote { url, remote_id }, Studio::show_workflow);
            }
            (None, None, None) => {}
        }
    }
}

impl SignIn {
    /// Returns whether Enter was pressed.
    fn show(&mut self, ui: &mut Ui) -> bool {
        text(ui, Type::Muted, t!("server-detail"));
        let address = labelled_field(ui, &mut self.url, &t!("address"), "localhost:8430");
        self.focus.give(ui, &address);
        let id = labelled_field(ui, &mut self.client_id, &t!("server-client-id"), "");
        let (label, hint) =
            (t!("server-client-secret"), if self.is_known { t!("server-secret-kept") } else { String::new() });
        let secret = labelled(ui, &label, |ui| Field::new(&mut self.secret, &label).hint(&hint).secret().show(ui));
        address.submitted || id.submitted || secret.submitted
    }
}

impl Dialog for ServerForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.moving, &mut self.error).is_some() {
            return Flow::Close;
        }
        self.take_replies(shared);
        let (verb, is_ready) = self.next_step();
        let (submitted, flow) = ask(ctx, &t!("server-title"), WIDTH, Button::primary(&verb).enabled(is_ready), |ui| {
            let entered = self.sign_in.as_mut().map(|form| form.show(ui));
            if entered.is_none() {
                self.servers_ui(ui, shared);
                self.list_ui(ui, shared);
            }
            error_ui(ui, self.error.as_ref());
            entered == Some(true)
        });
        if submitted && self.next_step().1 {
            self.take_step(shared);
        }
        // From the sign-in, the way leads back to the list.
        if flow == Flow::Close && self.sign_in.is_some() && self.url.is_some() {
            self.turn_to(shared, self.url.clone());
            return Flow::Stay;
        }
        flow
    }
}
