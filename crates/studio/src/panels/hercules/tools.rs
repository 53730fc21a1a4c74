//! Turning tools on and off.

use egui::Ui;
use plenum_protocol::{Connection, HerculesCommand, HerculesTool};
use plenum_widgets::{
    controls::{Field, Type, line, sides, switch, text},
    icons,
    theme::{height, space},
};

use super::{details_ui, health_ui, remote::Remote};
use crate::{controls::list_card, format, shared::Shared};

/// The search finds the rest.
const MAX_ROWS: usize = 100;

#[derive(Default)]
pub struct Tools {
    pub remote: Remote<Vec<HerculesTool>>,
    search: String,
}

impl Tools {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        self.remote.follow(shared, HerculesCommand::Tools { name: connection.name.clone() });
        self.remote.state_ui(ui, shared, connection);
        let Some(tools) = &self.remote.value else { return };
        if tools.is_empty() {
            return drop(text(ui, Type::Muted, t!("hercules-no-tools")));
        }
        let count = t!("hercules-tools-on", on = tools.iter().filter(|tool| tool.enabled).count(), all = tools.len());
        let bar = &mut sides(ui, height::ROW, |ui| drop(line(ui, Type::Faint, count)));
        let width = bar.available_width().min(320.0);
        Field::new(&mut self.search, &t!("hercules-search-tools")).icon(icons::MAGNIFYING_GLASS).width(width).show(bar);

        let search = self.search.trim().to_lowercase();
        let has = |words: &String| search.is_empty() || words.to_lowercase().contains(&search);
        let found: Vec<_> =
            tools.iter().filter(|tool| [&tool.name, &tool.category, &tool.description].into_iter().any(has)).collect();
        if found.is_empty() {
            return drop(text(ui, Type::Faint, t!("nothing-matches")));
        }
        let mut switched = None;
        list_card(ui, found.iter().take(MAX_ROWS), |ui, tool| {
            if tool_ui(ui, tool) {
                let (name, enabled) = (connection.name.clone(), !tool.enabled);
                switched = Some(HerculesCommand::SwitchTool { name, tool: tool.name.clone(), enabled });
            }
        });
        if found.len() > MAX_ROWS {
            text(ui, Type::Faint, t!("hercules-more-tools", count = found.len() - MAX_ROWS));
        }
        switched.into_iter().for_each(|command| self.remote.write(shared, command));
    }
}

/// Returns whether it was switched.
fn tool_ui(ui: &mut Ui, tool: &HerculesTool) -> bool {
    let (mut enabled, name) = (tool.enabled, format::head(&tool.name, 120));
    ui.add_space(space::S);
    let title = &mut sides(ui, height::ROW, |ui| {
        switch(ui, &t!("hercules-use", name = name), &mut enabled);
        health_ui(ui, &tool.health);
    });
    line(title, if tool.enabled { Type::Strong } else { Type::Faint }, name);
    line(title, Type::Caption, format::head(&tool.category, 40));
    let forbidden = (!tool.allowed).then(|| t!("hercules-tool-forbidden"));
    details_ui(ui, Type::Muted, &tool.description, forbidden.as_deref().or(tool.error.as_deref()));
    enabled != tool.enabled
}
