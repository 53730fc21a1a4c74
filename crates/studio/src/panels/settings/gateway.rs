//! Hosting a gateway, and the keys that open the engine in use.

mod key_form;

use egui::Ui;
use plenum_protocol::{CallsCommand, GatewayKey, KeyCommand, KeyLimits, Retention, Role};
use plenum_widgets::{
    controls::{Button, Field, Type, dropdown, line, sides, switch, tag, text},
    icons,
    theme::{height, space},
};

use self::key_form::KeyForm;
pub use self::key_form::agents_ui;
use super::desktop::setting_ui;
use crate::{
    controls::list_card,
    dialogs::{Confirm, error_ui},
    format, i18n,
    preferences::HOSTING,
    remote::hosting::Wish,
    shared::Shared,
};

const NUMBER_WIDTH: f32 = 88.0;
const RETENTION_DAYS: [u16; 5] = [1, 7, 30, 90, 365];

#[derive(Default)]
pub struct Gateway {
    pub has_asked: bool,
    /// `None` until it is typed in.
    port: Option<String>,
    error: Option<String>,
    retention: Option<Retention>,
}

impl Gateway {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if !std::mem::replace(&mut self.has_asked, true) {
            shared.link.load(KeyCommand::List, |studio, keys| studio.shared.mirror.keys = Some(keys));
            ask_retention(shared, CallsCommand::Retention);
        }
        list_card(ui, [()], |ui, ()| self.hosting_ui(ui, shared));
        ui.add_space(space::L);
        keys_ui(ui, shared);
        ui.add_space(space::L);
        if let Some(retention) = self.retention {
            list_card(ui, [retention], |ui, retention| retention_ui(ui, shared, retention));
        }
    }

    fn hosting_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (title, before, url) = (t!("hosting"), Wish::of(shared), shared.engines.hosting.url());
        let detail = url.as_ref().map_or_else(|| t!("hosting-detail"), |url| t!("hosting-listening", url = url));
        let mut wish = before;
        setting_ui(ui, &title, &detail, |ui| {
            let is_switched = switch(ui, &title, &mut wish.is_on).changed();
            let (name, typed) = (t!("hosting-port"), self.port.get_or_insert_with(|| wish.port.to_string()));
            let field = Field::new(typed, &name).width(NUMBER_WIDTH).show(ui);
            if field.submitted || field.response.lost_focus() || is_switched && wish.is_on {
                match typed.trim().parse() {
                    Ok(port) => (wish.port, self.error) = (port, None),
                    Err(_) => (wish, self.error) = (before, Some(t!("hosting-bad-port"))),
                }
            }
            line(ui, Type::Muted, name);
            if let Some(url) = url
                && Button::icon_only(icons::COPY, &t!("hosting-copy")).clicked(ui)
            {
                shared.copy(ui, url);
            }
        });
        if wish != before {
            shared.keep(HOSTING, &wish);
            ui.request_repaint();
        }
        if let Some(error) = self.error.clone().or_else(|| shared.engines.hosting.failure.as_ref().map(i18n::cause)) {
            error_ui(ui, Some(error));
            ui.add_space(space::L);
        }
    }
}

fn ask_retention(shared: &mut Shared, command: CallsCommand) {
    shared.link.load(command, |studio, retention| studio.panels.settings.gateway.retention = Some(retention));
}

fn retention_ui(ui: &mut Ui, shared: &mut Shared, Retention { mut days }: Retention) {
    let title = t!("retention");
    // The command line sets any number.
    let steps = std::collections::BTreeSet::from_iter(RETENTION_DAYS.into_iter().chain([days]));
    let choices = Vec::from_iter(steps.into_iter().map(|step| (step, t!("retention-days", count = step))));
    setting_ui(ui, &title, &t!("retention-detail"), |ui| {
        if dropdown(ui, &title, &mut days, &choices) {
            ask_retention(shared, CallsCommand::SetRetention(Retention { days }));
        }
    });
}

fn keys_ui(ui: &mut Ui, shared: &mut Shared) {
    let heading = &mut sides(ui, height::TAB, |ui| {
        if Button::outlined(&t!("keys-new")).icon(icons::PLUS).clicked(ui) {
            shared.open_dialog(KeyForm::default());
        }
    });
    line(heading, Type::Title, shared.link.gateway().map_or_else(|| t!("keys"), |name| t!("keys-of", name = name)));
    match shared.mirror.keys.clone() {
        None => {}
        Some(keys) if keys.is_empty() => drop(text(ui, Type::Faint, t!("keys-empty"))),
        Some(keys) => list_card(ui, keys, |ui, key| key_ui(ui, shared, key)),
    }
}

fn key_ui(ui: &mut Ui, shared: &mut Shared, key: GatewayKey) {
    let named = |control: String| t!("control-of", control = control, name = &key.name);
    let row = &mut sides(ui, height::TAB + space::S, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        if Button::icon_only(icons::TRASH, &named(t!("remove-ellipsis"))).clicked(ui) {
            let command = KeyCommand::Revoke { name: key.name.clone() };
            shared.open_dialog(Confirm::removal(&key.name, t!("keys-revoke-detail"), command));
        }
        if Button::icon_only(icons::PENCIL_SIMPLE, &named(t!("edit"))).clicked(ui) {
            shared.open_dialog(KeyForm::of(&key));
        }
    });
    line(row, Type::Body, format::head(&key.name, 40));
    tag(row, &if key.has_account { t!("keys-whole-account") } else { role_name(key.role) });
    line(row, Type::Faint, limits_words(&key.limits));
}

fn role_name(role: Role) -> String {
    match role {
        Role::Contribute => t!("keys-contribute"),
        Role::System => t!("keys-system"),
    }
}

fn limits_words(limits: &KeyLimits) -> String {
    let parts = [
        (!limits.agents.is_empty()).then(|| t!("keys-agent-count", count = limits.agents.len())),
        (!limits.grants.is_empty()).then(|| t!("keys-grant-count", count = limits.grants.len())),
        limits.requests_per_minute.map(|count| t!("keys-rate-of", count = count)),
        limits.dollars_per_day.map(|dollars| t!("keys-dollars-of", dollars = format::dollars(dollars))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}
