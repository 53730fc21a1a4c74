//! What the scan found, and the other ways to connect.

mod found;
mod network;
mod starters;

use std::collections::HashMap;

use egui::{Align2, Color32, Sense, Ui, Vec2, vec2};
use plenum_protocol::{
    Connection, ConnectionCommand, ConnectionDraft, KeyDraft, Outline, PRESETS, Problem, RunKind, Secret,
};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, card, icon_text, line, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::page;
use crate::{
    Studio,
    dialogs::{ConnectionForm, error_ui, offered_fingerprint, wants_oauth},
    i18n,
    shared::Shared,
};

const WIDTH: f32 = 760.0;
/// Narrower than this, the two cards stack and rows drop their extras.
const ROOMY_WIDTH: f32 = 600.0;
const FIRST_LINE_UP: usize = 3;
const RECENT_CONVERSATIONS: usize = 100;

/// One try at connecting.
#[derive(Default)]
struct Attempt {
    key: String,
    connecting: bool,
    problem: Option<Problem>,
}

#[derive(Default)]
pub struct WelcomePanel {
    /// By the address of what was found. The typed address has the empty key.
    attempts: HashMap<String, Attempt>,
    pub network: network::NetworkForm,
    typed_url: String,
    shows_typed_key: bool,
    /// A comparison opens once every attempt has ended.
    compares_next: bool,
    /// Of the three at the page's top, as far as history tells.
    steps_done: usize,
}

impl WelcomePanel {
    pub fn follow(&mut self, history: &[Outline]) {
        let comparisons = history.iter().take(RECENT_CONVERSATIONS).filter(|outline| outline.kind == RunKind::Compare);
        self.steps_done = comparisons.map(|outline| 2 + usize::from(outline.winner.is_some())).max().unwrap_or(1);
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let top = (ui.available_height() * 0.075).clamp(space::L, 60.0).round();
        page(ui, WIDTH, top, |ui| {
            text(ui, Type::Page, t!("welcome-title"));
            text(ui, Type::Lead, t!("welcome-lead"));
            ui.add_space(space::M);
            steps_ui(ui, if shared.mirror.connections.is_empty() { 0 } else { self.steps_done });
            ui.add_space(space::M);
            self.found_ui(ui, shared);
            self.network_ui(ui, shared);
            ui.add_space(space::L);
            ui.spacing_mut().item_spacing = Vec2::splat(space::L);
            if ui.available_width() > ROOMY_WIDTH {
                ui.columns_const(|[left, right]| {
                    self.typed_ui(left, shared);
                    providers_ui(left, shared);
                    starters::show(right, shared);
                });
            } else {
                starters::show(ui, shared);
                self.typed_ui(ui, shared);
                providers_ui(ui, shared);
            }
        });
    }

    /// The kind is left to be detected, so that a wrong key or a server that has gone is told at once.
    fn connect(&mut self, shared: &mut Shared, attempt_key: &str, url: &str, variable: Option<&str>) {
        let attempt = self.attempts.entry(attempt_key.to_owned()).or_default();
        (attempt.connecting, attempt.problem) = (true, None);
        let key = match variable {
            Some(variable) => KeyDraft::Variable(variable.to_owned()),
            None if attempt.key.trim().is_empty() => KeyDraft::None,
            None => KeyDraft::Pasted(Secret::new(&attempt.key)),
        };
        let (draft, attempt_key) =
            (ConnectionDraft { url: url.to_owned(), key, ..Default::default() }, attempt_key.to_owned());
        shared.link.ask(ConnectionCommand::Save(Box::new(draft)), move |studio, result| {
            conclude(studio, &attempt_key, result)
        });
    }

    fn typed_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        option_card(ui, icons::LINK, t!("connect-by-url"), t!("connect-by-url-detail"), |ui| {
            let attempt = self.attempts.entry(String::new()).or_default();
            let mut submitted =
                Field::new(&mut self.typed_url, &t!("server-address")).hint(&t!("address-hint")).show(ui).submitted;
            let ready = !attempt.connecting && !self.typed_url.trim().is_empty();
            let rest = &mut sides(ui, height::ROW, |ui| {
                ui.spacing_mut().item_spacing.x = space::XS;
                let label = if attempt.connecting { t!("connecting") } else { t!("connect") };
                submitted |= Button::outlined(&label).named(&t!("connect-to-address")).enabled(ready).clicked(ui);
                let (icon, name) = if self.shows_typed_key {
                    (icons::EYE, t!("hide-key"))
                } else {
                    (icons::EYE_SLASH, t!("show-key"))
                };
                self.shows_typed_key ^= Button::icon_only(icon, &name).clicked(ui);
            });
            submitted |= Field::new(&mut attempt.key, &t!("key-optional"))
                .secret()
                .revealed(self.shows_typed_key)
                .show(rest)
                .submitted;
            error_ui(ui, attempt.problem.as_ref().map(i18n::cause));
            if submitted && ready {
                self.connect(shared, "", &self.typed_url.clone(), None);
            }
        });
    }
}

fn conclude(studio: &mut Studio, attempt_key: &str, result: Result<Connection, Problem>) {
    let welcome = &mut studio.panels.welcome;
    let mut attempt = welcome.attempts.remove(attempt_key).unwrap_or_default();
    let typed = attempt_key.is_empty();
    match result {
        Ok(connection) => {
            if typed {
                welcome.typed_url.clear();
                welcome.shows_typed_key = false;
            }
            studio.shared.announce(&connection);
        }
        // Trusting a certificate and signing in with OAuth are done in the full form.
        Err(problem) if typed && offered_fingerprint(&problem).is_some() || wants_oauth(&problem) => {
            let url = if typed { std::mem::take(&mut welcome.typed_url) } else { attempt_key.to_owned() };
            welcome.compares_next = false;
            studio.shared.open_dialog(ConnectionForm::continuing(url, attempt.key, problem));
        }
        Err(problem) => {
            (attempt.connecting, attempt.problem, welcome.compares_next) = (false, Some(problem), false);
            welcome.attempts.insert(attempt_key.to_owned(), attempt);
        }
    }
    if !welcome.attempts.values().any(|attempt| attempt.connecting) && std::mem::take(&mut welcome.compares_next) {
        start_comparing(studio);
    }
}

fn start_comparing(studio: &mut Studio) {
    studio.start_comparison(studio.shared.mirror.suggest_agents(FIRST_LINE_UP), None);
}

fn steps_ui(ui: &mut Ui, current: usize) {
    let palette = Palette::of(ui);
    let steps = [t!("step-connect"), t!("step-ask"), t!("step-pick")];
    let role = |step| if step == current { Type::Strong } else { Type::Faint };
    let words = steps
        .iter()
        .enumerate()
        .map(|(step, words)| ui.painter().layout_no_wrap(words.clone(), role(step).font(), Color32::PLACEHOLDER));
    let taken: f32 = words.map(|galley| galley.size().x.ceil() + 20.0 + space::S).sum();
    let rule_width = ((ui.available_width() - taken) / 2.0 - 2.0 * space::S).floor().max(0.0);
    let ui = &mut sides(ui, 20.0, |_| {});
    ui.set_max_width(ui.max_rect().width() + space::XS);
    for (step, words) in steps.into_iter().enumerate() {
        if step > 0 {
            let (rule, _) = ui.allocate_exact_size(vec2(rule_width, 1.0), Sense::hover());
            ui.painter().rect_filled(rule.shrink2(vec2(space::XS, 0.0)), 0, palette.border);
        }
        let center = ui.allocate_exact_size(Vec2::splat(20.0), Sense::hover()).0.center();
        let (fill, edge, ink) = match step == current {
            true => (palette.accent, palette.accent, palette.on_accent),
            false => (Color32::TRANSPARENT, palette.border_control, palette.text_faint),
        };
        if step < current {
            Mark::Icon(icons::CHECK_CIRCLE, palette.accent).paint_scaled(ui, center, 1.4);
        } else {
            ui.painter().circle(center, 9.0, fill, (1.0, edge));
            ui.painter().text(center, Align2::CENTER_CENTER, step + 1, Type::Section.font(), ink);
        }
        line(ui, role(step), words);
    }
}

fn option_card(ui: &mut Ui, icon: &'static str, title: String, detail: String, content: impl FnOnce(&mut Ui)) {
    let palette = Palette::of(ui);
    card(ui).inner_margin(space::L).show(ui, |ui| {
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(space::S);
            icon_text(
                &mut sides(ui, 20.0, |_| {}),
                Mark::Icon(icon, palette.text_muted),
                Type::Strong,
                palette.text,
                title,
            );
            text(ui, Type::Muted, detail);
            ui.add_space(space::XS);
            content(ui);
        });
    });
}

fn providers_ui(ui: &mut Ui, shared: &mut Shared) {
    option_card(ui, icons::CLOUD, t!("use-a-provider"), t!("use-a-provider-detail"), |ui| {
        ui.horizontal_wrapped(|ui| {
            for preset in &PRESETS[..5] {
                Button::outlined(preset.label)
                    .clicked(ui)
                    .then(|| shared.open_dialog(ConnectionForm::new(Some(preset))));
            }
            Button::plain(&t!("more-providers")).clicked(ui).then(|| shared.open_dialog(ConnectionForm::new(None)));
        });
    });
}
