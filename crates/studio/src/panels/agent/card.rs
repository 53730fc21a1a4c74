//! An A2A agent's card, and what is wrong with it.

use egui::{Frame, Ui, vec2};
use plenum_protocol::{AgentCard, Capability, CardRemark, Connection, ConnectionCommand, Health, Problem, fenced};
use plenum_widgets::{
    controls::{Button, Mark, Type, banner, card, chip, divider, icon_text, line, sides, text},
    icons,
    markdown::{Look, Markdown},
    theme::{Palette, height, space},
};

use crate::{
    dialogs::{ConnectionForm, error_ui},
    i18n,
    link::Pending,
    shared::{Shared, health_words},
};

const LABEL_WIDTH: f32 = 150.0;
/// Narrower than this, a value stands under its label.
const ROOMY_WIDTH: f32 = 440.0;

#[derive(Default)]
pub struct CardView {
    card: Option<AgentCard>,
    /// While it is unfolded.
    source: Option<Markdown>,
    problem: Option<Problem>,
    fetching: Pending<AgentCard>,
    /// The connection, and whether it was offline, when the card was last asked for.
    fetched_for: Option<(Connection, bool)>,
}

impl CardView {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        let health = shared.mirror.health_of(connection);
        let offline = matches!(health, Health::Offline { .. }).then(|| health_words(health));
        if self.fetched_for.as_ref().is_none_or(|(known, was)| (known, *was) != (connection, offline.is_some())) {
            self.fetched_for = Some((connection.clone(), offline.is_some()));
            self.fetch(shared, connection);
        }
        match self.fetching.take() {
            Some(Ok(card)) => {
                self.source.take_if(|_| self.card.as_ref().is_none_or(|known| known.json != card.json));
                (self.card, self.problem) = (Some(card), None);
            }
            Some(Err(problem)) => self.problem = Some(problem),
            None => {}
        }
        error_ui(ui, self.problem.as_ref().map(i18n::cause).or(offline));
        let profile = self.card.as_ref().map(|card| &card.profile).or(connection.profile.as_ref());
        if let Some(profile) = profile.filter(|profile| !profile.description.is_empty()) {
            text(ui, Type::Lead, &profile.description);
        }
        self.heading_ui(ui, shared, connection);
        let Some(shown) = &self.card else { return };
        remarks_ui(ui, shared, connection, &shown.remarks);
        facts_ui(ui, facts(shown));
        skills_ui(ui, &shown.profile.capabilities);

        ui.add_space(space::S);
        let caret = if self.source.is_some() { icons::CARET_DOWN } else { icons::CARET_RIGHT };
        if Button::plain(&t!("card-source")).icon(caret).clicked(ui) && self.source.take().is_none() {
            self.source = Some(Markdown::new(&fenced("json", &shown.json)));
        }
        if let Some(source) = &mut self.source {
            source
                .show(ui, &Look { copy_code: &t!("copy-code"), copied: &t!("copied"), streaming: false, muted: false });
        }
        ui.add_space(space::L);
    }

    fn fetch(&mut self, shared: &mut Shared, connection: &Connection) {
        self.fetching = shared.link.fetch(ConnectionCommand::Card { name: connection.name.clone() });
    }

    fn heading_ui(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        ui.add_space(space::S);
        let title = &mut sides(ui, height::ROW, |ui| {
            if self.fetching.is_waiting() {
                icon_text(ui, Mark::Ticker, Type::Body, Palette::of(ui).text_muted, t!("card-loading"));
            } else if Button::plain(&t!("card-reload")).icon(icons::ARROW_CLOCKWISE).clicked(ui) {
                self.fetch(shared, connection);
            }
        });
        line(title, Type::Title, t!("card-title"));
        if self.problem.is_none() && self.card.as_ref().is_some_and(|card| card.remarks.is_empty()) {
            let color = Palette::of(title).success;
            icon_text(title, Mark::Icon(icons::CHECK_CIRCLE, color), Type::Body, color, t!("card-is-sound"));
        }
    }
}

fn remarks_ui(ui: &mut Ui, shared: &mut Shared, connection: &Connection, remarks: &[CardRemark]) {
    let palette = Palette::of(ui);
    for remark in remarks {
        let color = if *remark == CardRemark::CardHasNoInterface { palette.danger } else { palette.warning };
        banner(ui, icons::WARNING, color, i18n::cause(remark));
        if let CardRemark::CardNamesOtherOrigin { named, .. } = remark
            && Button::outlined(&t!("card-trust")).icon(icons::SHIELD_CHECK).clicked(ui)
        {
            shared.open_dialog(ConnectionForm::trusting(connection, named));
        }
    }
}

fn facts(card: &AgentCard) -> [(String, String); 11] {
    let lines = |all: Vec<String>| all.join("\n");
    let others = card.interfaces.iter().filter(|interface| Some(*interface) != card.in_use.as_ref());
    let schemes = lines(card.schemes.iter().map(i18n::cause).collect());
    [
        (t!("name"), card.profile.title.clone()),
        (t!("card-version"), card.profile.version.clone()),
        (t!("card-provider"), card.provider.clone()),
        (t!("card-documentation"), card.documentation.clone()),
        (t!("card-address"), card.url.clone()),
        (t!("card-in-use"), card.in_use.as_ref().map(ToString::to_string).unwrap_or_default()),
        (t!("card-other-interfaces"), lines(others.map(ToString::to_string).collect())),
        (t!("card-answers"), if card.streams { t!("card-streams") } else { t!("card-is-polled") }),
        (t!("card-takes"), card.input_modes.join(", ")),
        (t!("card-gives"), card.output_modes.join(", ")),
        (t!("sign-in"), if schemes.is_empty() && !card.needs_key { t!("card-needs-no-key") } else { schemes }),
    ]
}

/// Labels with their values. An empty value is left out.
pub fn facts_ui(ui: &mut Ui, facts: impl IntoIterator<Item = (String, String)>) {
    card(ui).inner_margin(space::L).show(ui, |ui| rows_ui(ui, facts));
}

fn rows_ui(ui: &mut Ui, facts: impl IntoIterator<Item = (String, String)>) {
    ui.set_width(ui.available_width());
    let is_roomy = ui.available_width() > ROOMY_WIDTH;
    for (label, value) in facts.into_iter().filter(|(_, value)| !value.is_empty()) {
        if !is_roomy {
            text(ui, Type::Muted, label);
            text(ui, Type::Body, value);
            continue;
        }
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(LABEL_WIDTH);
                text(ui, Type::Muted, label);
            });
            ui.vertical(|ui| text(ui, Type::Body, value));
        });
    }
}

fn skills_ui(ui: &mut Ui, skills: &[Capability]) {
    ui.add_space(space::S);
    text(ui, Type::Title, t!("card-skills"));
    if skills.is_empty() {
        text(ui, Type::Muted, t!("card-no-skills"));
        return;
    }
    card(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        for (index, skill) in skills.iter().enumerate() {
            ui.spacing_mut().item_spacing.y = 0.0;
            (index > 0).then(|| divider(ui));
            Frame::NONE.inner_margin(vec2(space::L, space::M)).show(ui, |ui| {
                ui.spacing_mut().item_spacing = egui::Vec2::splat(space::XS);
                text(ui, Type::Strong, &skill.name);
                (!skill.description.is_empty()).then(|| text(ui, Type::Muted, &skill.description));
                if !skill.words.is_empty() {
                    ui.horizontal_wrapped(|ui| skill.words.iter().for_each(|word| drop(chip(ui, word))));
                }
            });
        }
    });
}
