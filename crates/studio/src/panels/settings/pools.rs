//! Pools of connections to one model.

use egui::Ui;
use jiff::Timestamp;
use plenum_protocol::{AgentName, Pool, SettingsCommand};
use plenum_widgets::{
    controls::{Button, Type, card, line, sides, tag, text},
    icons,
    theme::{height, space},
};

use crate::{
    controls::{pick_agent, steady},
    dialogs::{Confirm, arrived, error_ui, labelled_field},
    format,
    link::Pending,
    shared::Shared,
};

#[derive(Default)]
pub struct Pools {
    name: String,
    members: Vec<AgentName>,
    search: String,
    saving: Pending<()>,
    error: Option<String>,
}

impl Pools {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            *self = Self::default();
        }
        text(ui, Type::Muted, t!("pools-detail"));
        self.editor_ui(ui, shared);
        error_ui(ui, self.error.as_ref());
        ui.add_space(space::S);
        if shared.mirror.pools.is_empty() {
            text(ui, Type::Faint, t!("pools-empty"));
        }
        for pool in shared.mirror.pools.clone() {
            card(ui).inner_margin(space::M).show(ui, |ui| ui.push_id(&pool.name, |ui| self.pool_ui(ui, shared, &pool)));
        }
    }

    fn editor_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let submitted = labelled_field(ui, &mut self.name, &t!("pool-name"), "").submitted;
        self.members.retain(|member| {
            let mut stays = true;
            let label = t!("remove-named", name = member.as_str());
            let rest = &mut sides(ui, height::ROW, |ui| stays = !Button::icon_only(icons::X, &label).clicked(ui));
            line(rest, Type::Body, member.as_str());
            stays
        });
        ui.horizontal_wrapped(|ui| {
            let add = steady(ui, "add", |ui| Button::outlined(&t!("pool-add-member")).icon(icons::PLUS).show(ui));
            let chosen = pick_agent(&add, shared, &mut self.search, &self.members);
            self.members.extend(chosen.filter(|agent| !self.members.contains(agent)));
            let is_ready = !self.name.trim().is_empty() && !self.saving.is_waiting();
            let replaces = shared.mirror.pools.iter().any(|pool| pool.name == self.name.trim());
            let verb = if replaces { t!("server-replace") } else { t!("pool-save") };
            if Button::primary(&verb).enabled(is_ready).clicked(ui) || submitted && is_ready {
                let command = SettingsCommand::SavePool { name: self.name.clone(), members: self.members.clone() };
                self.saving = shared.link.change(command, |_, ()| {});
            }
        });
    }

    fn pool_ui(&mut self, ui: &mut Ui, shared: &mut Shared, pool: &Pool) {
        let named = |control: String| t!("control-of", control = control, name = &pool.name);
        ui.spacing_mut().item_spacing.y = 0.0;
        let title = &mut sides(ui, height::ROW, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if Button::icon_only(icons::TRASH, &named(t!("remove-ellipsis"))).clicked(ui) {
                let command = SettingsCommand::RemovePool { name: pool.name.clone() };
                shared.open_dialog(Confirm::removal(&pool.name, t!("pool-remove-detail"), command));
            }
            if Button::icon_only(icons::PENCIL_SIMPLE, &named(t!("edit"))).clicked(ui) {
                *self = Self { name: pool.name.clone(), members: pool.member_names(), ..Self::default() };
            }
        });
        line(title, Type::Title, &pool.name);
        for member in &pool.members {
            let state = match shared.mirror.connection(member.agent.connection()) {
                None => Some(t!("pool-member-gone")),
                Some(_) => member.reset_after(Timestamp::now()).map(|reset| {
                    let day = format::day(format::local(reset).date(), format::local(Timestamp::now()).date());
                    t!("pool-member-spent", day = day, time = format::clock(reset))
                }),
            };
            let rest = &mut sides(ui, height::ROW, |ui| state.iter().for_each(|state| drop(tag(ui, state))));
            line(rest, Type::Muted, member.agent.as_str());
        }
    }
}
