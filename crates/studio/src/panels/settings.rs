//! Settings, a section at a time. Changes apply at once.

mod appearance;
mod channels;
pub mod connections;
mod data;
mod desktop;
mod engines;
mod gateway;
mod models;
mod pools;
mod prices;
mod scanning;
mod secrets;
mod tools;
mod updates;

use egui::{Align, Layout, ScrollArea, Ui, vec2};
use plenum_widgets::{
    controls::{Button, Row, Type, keycap, line, region, sides, text},
    icons,
    theme::{height, space},
};
use strum::VariantArray;

use self::{connections::Connections, models::Models, prices::Prices, scanning::Scanning};
use super::page;
use crate::{action::Action, controls::list_card, shared::Shared};

const WIDTH: f32 = 720.0;
const NAVIGATION_WIDTH: f32 = 200.0;

#[derive(Clone, Copy, Default, PartialEq, Hash, Debug, VariantArray)]
pub enum Section {
    #[default]
    Appearance,
    Connections,
    Pools,
    Models,
    Scanning,
    Prices,
    Tools,
    Secrets,
    Channels,
    Engine,
    Gateway,
    Data,
    Desktop,
    Updates,
    Shortcuts,
}

impl Section {
    fn describe(self) -> (&'static str, String) {
        match self {
            Self::Appearance => (icons::PALETTE, t!("appearance")),
            Self::Connections => (icons::PLUGS, t!("connections")),
            Self::Pools => (icons::STACK, t!("pools")),
            Self::Tools => (icons::GLOBE, t!("tools-settings")),
            Self::Models => (icons::CUBE, t!("models")),
            Self::Scanning => (icons::BINOCULARS, t!("scanning")),
            Self::Prices => (icons::COINS, t!("prices")),
            Self::Secrets => (icons::KEY, t!("named-secrets")),
            Self::Channels => (icons::CHATS_CIRCLE, t!("channels")),
            Self::Engine => (icons::HARD_DRIVES, t!("remote-engine")),
            Self::Gateway => (icons::BROADCAST, t!("hosting-section")),
            Self::Data => (icons::DATABASE, t!("data")),
            Self::Desktop => (icons::APP_WINDOW, t!("desktop-section")),
            Self::Updates => (icons::ARROW_CIRCLE_UP, t!("updates-section")),
            Self::Shortcuts => (icons::KEYBOARD, t!("shortcuts")),
        }
    }
}

#[derive(Default)]
pub struct SettingsPanel {
    pub section: Section,
    /// The section was just chosen, so the next Tab goes to its page and not through the other sections.
    leads_to_page: bool,
    connections: Connections,
    pools: pools::Pools,
    pub tools: tools::Tools,
    models: Models,
    scanning: Scanning,
    prices: Prices,
    secrets: secrets::Secrets,
    gateway: gateway::Gateway,
    updates: updates::Updates,
}

impl SettingsPanel {
    /// What its sections load for themselves is loaded again.
    pub fn outdate(&mut self) {
        (self.tools.has_asked, self.gateway.has_asked) = (false, false);
    }

    pub fn turn_to(&mut self, section: Section) {
        // That page has no controls.
        (self.section, self.leads_to_page) = (section, section != Section::Shortcuts);
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let rect = ui.max_rect();
        let roomy = rect.width() > 3.5 * NAVIGATION_WIDTH;
        let (navigation, content) =
            rect.split_left_right_at_x(rect.left() + if roomy { NAVIGATION_WIDTH } else { 52.0 });
        let navigation = &mut region(
            ui,
            navigation.shrink2(vec2(0.0, space::XL)).with_min_x(rect.left() + space::M),
            Layout::top_down(Align::Min),
        );
        navigation.spacing_mut().item_spacing.y = 2.0;
        let area = ScrollArea::vertical().id_salt("sections").auto_shrink(false).min_scrolled_height(0.0);
        let mut has_come = false;
        area.show(navigation, |navigation| {
            // The scroll bar stands in the margin, clear of the icons.
            navigation.set_max_width(navigation.available_width() - space::M);
            for section in Section::VARIANTS.iter().copied() {
                let ((icon, label), selected) = (section.describe(), section == self.section);
                let response = match roomy {
                    true => Row::new(&label).icon(navigation, icon).selected(selected).show(navigation),
                    false => Button::icon_only(icon, &label).selected(selected).show(navigation),
                };
                has_come |= response.gained_focus();
                if response.clicked() {
                    self.turn_to(section);
                    has_come = false;
                }
            }
        });
        if has_come && std::mem::take(&mut self.leads_to_page) && ui.input(|input| input.key_pressed(egui::Key::Tab)) {
            ui.memory_mut(|memory| {
                memory.stop_text_input();
                memory.move_focus(egui::FocusDirection::Next);
            });
        }
        region(ui, content, Layout::top_down(Align::Min)).push_id(self.section, |ui| {
            page(ui, WIDTH, space::XL, |ui| {
                text(ui, Type::Page, self.section.describe().1);
                ui.add_space(space::XS);
                match self.section {
                    Section::Appearance => appearance::show(ui, shared),
                    Section::Connections => self.connections.show(ui, shared),
                    Section::Pools => self.pools.show(ui, shared),
                    Section::Tools => self.tools.show(ui, shared),
                    Section::Models => self.models.show(ui, shared),
                    Section::Scanning => self.scanning.show(ui, shared),
                    Section::Prices => self.prices.show(ui, shared),
                    Section::Secrets => self.secrets.show(ui, shared),
                    Section::Channels => channels::show(ui, shared),
                    Section::Engine => engines::show(ui, shared),
                    Section::Gateway => self.gateway.show(ui, shared),
                    Section::Data => data::show(ui, shared),
                    Section::Desktop => desktop::show(ui, shared),
                    Section::Updates => self.updates.show(ui, shared),
                    Section::Shortcuts => shortcuts_ui(ui),
                }
            });
        });
    }
}

fn shortcuts_ui(ui: &mut Ui) {
    let ctx = ui.ctx().clone();
    let actions =
        Action::VARIANTS.iter().map(|action| (action.label(), action.keys(&ctx))).filter(|(_, keys)| !keys.is_empty());
    let typing = [
        (t!("shortcut-send"), t!("key-enter")),
        (t!("shortcut-new-line"), t!("key-shift-enter")),
        (t!("shortcut-move"), t!("key-tab")),
    ];
    let row_ui = |ui: &mut Ui, (label, keys): (String, String)| {
        line(&mut sides(ui, height::TAB + space::XS, |ui| drop(keycap(ui, &keys))), Type::Body, label);
    };
    list_card(ui, typing.into_iter().chain(actions), row_ui);
    ui.add_space(space::L);
    text(ui, Type::Title, t!("canvas"));
    list_card(ui, super::workflow::shortcuts(&ctx), row_ui);
}
