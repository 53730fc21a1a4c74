//! Letting one more person talk to a channel, by a one-time code or by their id.

use egui::{Context, Ui};
use plenum_protocol::{ChannelCommand, ChannelKind, ChannelMember, ChannelSettings, PairingCode};
use plenum_widgets::{
    controls::{Button, Type, dialog, divider, segmented, text},
    icons,
    theme::space,
};

use super::roles;
use crate::{
    dialogs::{Dialog, Flow, arrived, error_ui, form, labelled, labelled_field},
    format,
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 460.0;

pub struct Admission {
    channel: String,
    kind: ChannelKind,
    is_owner: bool,
    id: String,
    admitting: Pending<()>,
    pairing: Pending<PairingCode>,
    /// With those who were admitted when it was made.
    code: Option<(PairingCode, Vec<ChannelMember>)>,
    error: Option<String>,
}

impl Admission {
    pub fn to(settings: &ChannelSettings) -> Self {
        Self {
            channel: settings.name.clone(),
            kind: settings.kind,
            is_owner: false,
            id: String::new(),
            admitting: Pending::default(),
            pairing: Pending::default(),
            code: None,
            error: None,
        }
    }

    fn members(&self, shared: &Shared) -> Vec<ChannelMember> {
        let found = shared.mirror.channels.iter().flatten().find(|known| known.settings.name == self.channel);
        found.map(|channel| channel.members.clone()).unwrap_or_default()
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        labelled(ui, &t!("keys-role"), |ui| segmented(ui, &mut self.is_owner, &roles()));
        text(ui, Type::Caption, if self.is_owner { t!("channel-owner-detail") } else { t!("channel-member-detail") });
        ui.add_space(space::XS);
        divider(ui);
        let id = labelled_field(ui, &mut self.id, &t!("channel-person-id"), "");
        text(ui, Type::Caption, t!("channel-person-id-detail"));
        id.submitted.then(|| self.submit(shared));
        error_ui(ui, self.error.as_ref());
    }

    fn submit(&mut self, shared: &mut Shared) {
        let (name, id, is_owner) = (self.channel.clone(), self.id.trim().to_owned(), self.is_owner);
        self.error = None;
        if id.is_empty() {
            self.pairing = shared.link.fetch(ChannelCommand::Pair { name, as_owner: is_owner });
        } else {
            let known = self.members(shared).into_iter().find(|member| member.id == id);
            let member = ChannelMember { id, name: known.map(|known| known.name).unwrap_or_default(), is_owner };
            self.admitting = shared.link.attempt(ChannelCommand::Admit { name, member }.into());
        }
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let verb = if self.id.trim().is_empty() { t!("channel-make-code") } else { t!("channel-admit") };
        let is_idle = !self.pairing.is_waiting() && !self.admitting.is_waiting();
        Button::primary(&verb).enabled(is_idle).clicked(ui).then(|| self.submit(shared));
    }
}

impl Dialog for Admission {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.admitting, &mut self.error).is_some() {
            return Flow::Close;
        }
        let members = self.members(shared);
        if let Some((_, before)) = &self.code
            && let Some(new) = members.iter().find(|member| !before.contains(member))
        {
            let name = if new.name.is_empty() { &new.id } else { &new.name };
            shared.toasts.success(t!("channel-admitted", name = name));
            return Flow::Close;
        }
        if let Some(pairing) = arrived(&mut self.pairing, &mut self.error) {
            self.code = Some((pairing, members));
        }
        let title = t!("channel-admit-title", name = &self.channel);
        match &self.code {
            Some((pairing, _)) => code_dialog(ctx, shared, &title, self.kind, pairing),
            None => form(ctx, &title, WIDTH, self, shared, Self::body_ui, Self::buttons_ui),
        }
    }
}

/// It has no Cancel, since the code outlasts it.
fn code_dialog(ctx: &Context, shared: &mut Shared, title: &str, kind: ChannelKind, pairing: &PairingCode) -> Flow {
    // Slack keeps `/` for itself.
    let line = format!("{}pair {}", if kind == ChannelKind::Slack { '!' } else { '/' }, pairing.code.expose());
    let body = |ui: &mut Ui, _: &mut ()| {
        text(ui, Type::Muted, t!("channel-code-detail", time = format::clock(pairing.expires_at)));
        ui.style_mut().interaction.selectable_labels = true;
        text(ui, Type::Code, &line);
    };
    let mut closed = false;
    let dismissed = dialog(ctx, title, WIDTH, &mut (), body, |ui, _| {
        if Button::primary(&t!("copy")).icon(icons::COPY).clicked(ui) {
            shared.copy(ui, line.clone());
        }
        closed = Button::outlined(&t!("close")).clicked(ui);
    });
    Flow::close_if(closed || dismissed)
}
