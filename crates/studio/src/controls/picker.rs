//! Searchable menus of agents and of other names.

use egui::{Popup, Response};
use plenum_protocol::AgentName;
use plenum_widgets::{
    controls::{Field, Row, menu, menu_item},
    icons,
    theme::space,
};

use crate::shared::Shared;

/// Of the agents that a search matches.
const MAX_OFFERED: usize = 12;

/// Hangs a searchable menu of agents on `button`, with a tick on those `taken`.
pub fn pick_agent(button: &Response, shared: &Shared, search: &mut String, taken: &[AgentName]) -> Option<AgentName> {
    pick_among(button, shared.mirror.agents(), search, taken)
}

pub fn pick_among(
    button: &Response,
    agents: impl Iterator<Item = AgentName>,
    search: &mut String,
    taken: &[AgentName],
) -> Option<AgentName> {
    let (mut names, taken) =
        (agents.map(|agent| agent.to_string()), Vec::from_iter(taken.iter().map(AgentName::as_str)));
    pick_text(button, &t!("search-agents"), &mut names, search, &taken).map(|name| name.as_str().into())
}

/// `name` is that of the search field.
pub fn pick_text(
    button: &Response,
    name: &str,
    offers: &mut dyn Iterator<Item = String>,
    search: &mut String,
    taken: &[&str],
) -> Option<String> {
    let mut chosen = None;
    if button.clicked() {
        search.clear();
    }
    menu(Popup::menu(button), |ui| {
        let field = Field::new(search, name).icon(icons::MAGNIFYING_GLASS).show(ui);
        if button.clicked() || ui.memory(|memory| memory.focused().is_none_or(|id| id == button.id)) {
            field.response.request_focus();
        }
        ui.add_space(space::XS);
        let wanted = search.trim().to_lowercase();
        let mut matching = offers.filter(|offer| offer.to_lowercase().contains(&wanted)).peekable();
        if matching.peek().is_none() {
            let words = if wanted.is_empty() { t!("board-nothing-to-pick") } else { t!("nothing-matches") };
            menu_item(ui, Row::new(&words).enabled(false));
        }
        for (index, offer) in matching.take(MAX_OFFERED).enumerate() {
            if menu_item(ui, Row::new(&offer).ticked(ui, taken.contains(&offer.as_str())))
                || field.submitted && index == 0
            {
                chosen = Some(offer);
                ui.close();
                button.request_focus();
            }
        }
    });
    chosen
}
