//! A field that opens a list to search. What is not listed can be typed.

use egui::{Popup, StrokeKind, Ui};
use plenum_protocol::AgentName;
use plenum_widgets::{
    controls::{Field, Mark, Row, Type, menu, menu_item, text},
    icons,
    theme::{Palette, radius, space},
};

use super::form::Form;
use crate::shared::Shared;

const MAX_LISTED: usize = 12;

pub struct Picker<'a> {
    pub name: &'a str,
    pub chosen: &'a str,
    /// What stands for none.
    pub hint: &'a str,
    pub mark: Option<Mark>,
    /// Whether none can be chosen again.
    pub is_optional: bool,
}

impl<'a> Picker<'a> {
    pub fn new(name: &'a str, chosen: &'a str, hint: &'a str) -> Self {
        Self { name, chosen, hint, mark: None, is_optional: false }
    }

    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}

impl Form<'_> {
    /// Returns what was just picked. `offers` is asked only while the list is open.
    pub fn pick(&mut self, ui: &mut Ui, picker: Picker, offers: impl FnOnce(&Shared) -> Vec<String>) -> Option<String> {
        let (palette, Picker { name, chosen, hint, mark, is_optional }) = (Palette::of(ui), picker);
        let shown = if chosen.is_empty() { hint } else { chosen };
        let row = Row::new(shown).trailing(Some(Mark::Icon(icons::CARET_DOWN, palette.text_muted)));
        let button = mark.into_iter().fold(row, Row::leading).show(ui);
        if !button.has_focus() {
            ui.painter().rect_stroke(button.rect, radius::CONTROL, (1.0, palette.border_control), StrokeKind::Inside);
        }
        ui.ctx().accesskit_node_builder(button.id, |node| {
            node.set_label(name);
            node.set_value(shown);
        });
        button.clicked().then(|| self.drafts.query.clear());
        let mut picked = None;
        menu(Popup::menu(&button), |ui| {
            let search = t!("inspector-search");
            let edit = Field::new(&mut self.drafts.query, &search).icon(icons::MAGNIFYING_GLASS).show(ui);
            if ui.memory(|memory| memory.focused().is_none_or(|id| id == button.id)) && !edit.submitted {
                edit.response.request_focus();
            }
            ui.add_space(space::XS);
            let (typed, mut offers) = (self.drafts.query.trim(), offers(self.shared));
            let plain = |words: &str| words.to_lowercase().replace('_', " ");
            let needle = plain(typed);
            offers.retain(|offer| plain(offer).contains(&needle));
            offers.sort_by_key(|offer| offer != typed);
            let mut rows = Vec::from_iter(offers.iter().take(MAX_LISTED).map(|offer| (offer.as_str(), offer.clone())));
            if typed.is_empty() && is_optional {
                rows.insert(0, ("", hint.to_owned()));
            } else if !typed.is_empty() && offers.first().is_none_or(|offer| offer != typed) {
                rows.push((typed, t!("inspector-use-typed", name = typed)));
            }
            for (place, (value, label)) in rows.iter().enumerate() {
                let tick = (*value == chosen).then_some(Mark::Icon(icons::CHECK, palette.accent));
                let is_first = place == 0 && !typed.is_empty();
                if menu_item(ui, Row::new(label).trailing(tick).selected(is_first)) || is_first && edit.submitted {
                    picked = Some((*value).to_owned());
                    ui.close();
                }
            }
            if rows.is_empty() {
                Row::new(&t!("inspector-nothing-listed")).enabled(false).show(ui);
            } else if offers.len() > MAX_LISTED {
                text(ui, Type::Caption, t!("hercules-more-tools", count = offers.len() - MAX_LISTED));
            }
        });
        picked.inspect(|_| button.request_focus())
    }

    pub fn pick_agent(&mut self, ui: &mut Ui, picker: Picker) -> Option<String> {
        let is_agent = !picker.chosen.is_empty() && !picker.chosen.contains('{');
        let mark = is_agent.then(|| Mark::Avatar(self.shared.avatar(&picker.chosen.into())));
        let document = self.document;
        self.pick(ui, Picker { mark, ..picker }, |shared| {
            // A run downloads them first.
            let agents = shared.mirror.agents().chain(crate::downloads::on_offer(shared));
            agents.map(|agent| agent.to_string()).filter(|agent| *agent != document.summary.name).collect()
        })
    }

    pub fn optional_agent(&mut self, ui: &mut Ui, label: &str, agent: &mut Option<AgentName>) {
        let (chosen, nobody) = (agent.as_ref().map_or("", AgentName::as_str), t!("inspector-nobody"));
        let picker = Picker::new(label, chosen, &nobody).optional();
        if let Some(picked) = self.part(ui, "", label, |form, ui| form.pick_agent(ui, picker)) {
            *agent = (!picked.is_empty()).then(|| picked.as_str().into());
        }
    }
}
