//! Making a key, which is shown once, and changing a key's limits.

use egui::{Context, Ui};
use plenum_protocol::{AccessProblem, AgentName, GatewayKey, KeyCommand, KeyLimits, KeyWithSecret, Role};
use plenum_widgets::{
    controls::{Button, Type, banner, dialog, line, segmented, sides, text},
    icons,
    theme::{Palette, height},
};

use super::role_name;
use crate::{
    controls::{pick_agent, steady},
    dialogs::{Dialog, FirstFocus, Flow, arrived, error_ui, form, labelled, labelled_field, read_count},
    format, i18n,
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 520.0;

#[derive(Default)]
pub struct KeyForm {
    is_saved: bool,
    name: String,
    is_system: bool,
    agents: Vec<AgentName>,
    grants: Vec<AgentName>,
    rate: String,
    dollars: String,
    search: String,
    focus: FirstFocus,
    saving: Pending<()>,
    error: Option<String>,
}

impl KeyForm {
    pub fn of(key: &GatewayKey) -> Self {
        let KeyLimits { agents, grants, requests_per_minute, dollars_per_day } = key.limits.clone();
        Self {
            is_saved: true,
            name: key.name.clone(),
            agents,
            grants,
            rate: requests_per_minute.map(format::editable).unwrap_or_default(),
            dollars: dollars_per_day.map(format::editable).unwrap_or_default(),
            ..Self::default()
        }
    }

    fn limits(&self) -> Result<KeyLimits, String> {
        let dollars = Some(self.dollars.trim().trim_matches('$')).filter(|typed| !typed.is_empty());
        let read = |typed| format::parse_decimal(typed).ok_or_else(|| i18n::cause(&AccessProblem::BadKeyLimit));
        Ok(KeyLimits {
            agents: self.agents.clone(),
            grants: self.grants.clone(),
            requests_per_minute: read_count(&self.rate, t!("keys-rate"))?,
            dollars_per_day: dollars.map(read).transpose()?,
        })
    }

    fn submit(&mut self, shared: &mut Shared) {
        let name = self.name.trim().to_owned();
        match self.limits() {
            _ if self.saving.is_waiting() => {}
            Err(error) => self.error = Some(error),
            Ok(limits) if self.is_saved => self.saving = shared.link.attempt(KeyCommand::Limit { name, limits }.into()),
            Ok(limits) => {
                let role = if self.is_system { Role::System } else { Role::Contribute };
                let command = KeyCommand::Create { name: Some(name).filter(|name| !name.is_empty()), role, limits };
                self.saving = shared
                    .link
                    .change(command, |studio, made| studio.shared.open_dialog(NewKey(made, FirstFocus::default())));
            }
        }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let mut submitted = false;
        if !self.is_saved {
            let name = labelled_field(ui, &mut self.name, &t!("name"), "");
            self.focus.give(ui, &name);
            submitted = name.submitted;
            let roles = [(false, role_name(Role::Contribute)), (true, role_name(Role::System))];
            labelled(ui, &t!("keys-role"), |ui| segmented(ui, &mut self.is_system, &roles));
            let detail = if self.is_system { t!("keys-system-detail") } else { t!("keys-contribute-detail") };
            text(ui, Type::Caption, detail);
        }
        agents_ui(ui, shared, [t!("keys-agents"), t!("keys-agents-all")], &mut self.agents, &mut self.search);
        agents_ui(ui, shared, [t!("keys-grants"), t!("keys-grants-none")], &mut self.grants, &mut self.search);
        submitted |= labelled_field(ui, &mut self.rate, &t!("keys-rate"), &t!("limit-none")).submitted;
        submitted |= labelled_field(ui, &mut self.dollars, &t!("keys-dollars"), &t!("limit-none")).submitted;
        submitted.then(|| self.submit(shared));
        error_ui(ui, self.error.as_ref());
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let verb = if self.is_saved { t!("save") } else { t!("keys-create") };
        Button::primary(&verb).enabled(!self.saving.is_waiting()).clicked(ui).then(|| self.submit(shared));
    }
}

pub fn agents_ui(
    ui: &mut Ui,
    shared: &Shared,
    [label, empty]: [String; 2],
    list: &mut Vec<AgentName>,
    search: &mut String,
) {
    let named = |control: String| t!("control-of", control = control, name = &label);
    labelled(ui, &label, |ui| {
        list.retain(|agent| {
            let (name, mut stays) = (named(t!("remove-named", name = agent.as_str())), true);
            let rest = &mut sides(ui, height::ROW, |ui| stays = !Button::icon_only(icons::X, &name).clicked(ui));
            line(rest, Type::Body, agent.as_str());
            stays
        });
        ui.horizontal(|ui| {
            let add = t!("keys-add-agent");
            let add =
                steady(ui, &label, |ui| Button::outlined(&add).named(&named(add.clone())).icon(icons::PLUS).show(ui));
            let chosen = pick_agent(&add, shared, search, list);
            list.extend(chosen.filter(|agent| !list.contains(agent)));
            list.is_empty().then(|| line(ui, Type::Faint, empty));
        });
    });
}

impl Dialog for KeyForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            return Flow::Close;
        }
        let title = if self.is_saved { t!("keys-limits-of", name = &self.name) } else { t!("keys-new-title") };
        form(ctx, &title, WIDTH, self, shared, Self::body_ui, Self::buttons_ui)
    }
}

struct NewKey(KeyWithSecret, FirstFocus);

impl Dialog for NewKey {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        let (KeyWithSecret { key, secret }, mut closed) = (&self.0, false);
        let body = |ui: &mut Ui, _: &mut ()| {
            ui.style_mut().interaction.selectable_labels = true;
            text(ui, Type::Code, secret.expose());
            banner(ui, icons::KEY, Palette::of(ui).warning, t!("keys-shown-once"));
        };
        let dismissed = dialog(ctx, &t!("keys-made", name = &key.name), WIDTH, &mut (), body, |ui, _| {
            let copy = Button::primary(&t!("copy")).icon(icons::COPY).show(ui);
            self.1.is_due(ui).then(|| copy.request_focus());
            if copy.clicked() {
                shared.copy(ui, secret.expose().to_owned());
            }
            closed = Button::outlined(&t!("close")).clicked(ui);
        });
        Flow::close_if(closed || dismissed)
    }
}
