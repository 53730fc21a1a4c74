//! The card of servers and key variables that the scan found.

use egui::{Align, CornerRadius, Frame, Layout, Margin, Rect, Sense, Ui, Vec2, vec2};
use plenum_protocol::{FoundProgram, KeyOffer, KeySource, Kind, PRESETS, Server, address};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, card, chip, divider, icon_text, line, region, sides, text},
    icons,
    theme::{Palette, radius, space},
};

use super::{ROOMY_WIDTH, WelcomePanel, start_comparing};
use crate::{action::Action, dialogs::error_ui, format, i18n, shared::Shared};

const ROW_HEIGHT: f32 = 68.0;
const MAX_CHIPS: usize = 3;

fn is_connected(shared: &Shared, server: &Server) -> bool {
    let port = |url: &str| url.replacen("//localhost", "//127.0.0.1", 1);
    let (found, mut known) =
        (port(&server.url), shared.mirror.connections.iter().map(|connection| port(&connection.url)));
    // One server may hold several A2A agents, each under its own path.
    known.any(|known| if server.kind == Kind::A2a { known == found } else { address::same_origin(&known, &found) })
}

impl WelcomePanel {
    pub(super) fn found_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (servers, offers) = (shared.mirror.scan.servers.clone(), shared.mirror.scan.key_offers.clone());
        card(ui).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let programs = shared.mirror.scan.programs.clone();
            header_ui(ui, shared, servers.len() + programs.len() + offers.len());
            for server in &servers {
                divider(ui);
                ui.push_id(&server.url, |ui| self.server_ui(ui, shared, server));
            }
            for program in &programs {
                divider(ui);
                ui.push_id(&program.name, |ui| program_ui(ui, shared, program));
            }
            for offer in &offers {
                divider(ui);
                ui.push_id(&offer.variable, |ui| self.offer_ui(ui, shared, offer));
            }
            if servers.is_empty()
                && programs.is_empty()
                && offers.is_empty()
                && shared.mirror.scan.finished_at.is_some()
            {
                divider(ui);
                Frame::NONE.inner_margin(space::L).show(ui, |ui| text(ui, Type::Muted, t!("found-nothing-detail")));
            }
            divider(ui);
            self.footer_ui(ui, shared, &servers);
        });
    }

    pub(super) fn server_ui(&mut self, ui: &mut Ui, shared: &mut Shared, server: &Server) {
        let (palette, connected, roomy) =
            (Palette::of(ui), is_connected(shared, server), ui.available_width() > ROOMY_WIDTH);
        let attempt = self.attempts.entry(server.url.clone()).or_default();
        let needs_key = server.auth_required && !connected;
        let mut connect = false;
        let (kind, address) = (format::kind(server.kind), format::address(&server.url));
        // A server that gives no name of its own is named after its kind.
        let (title, place) = match server.name.ends_with("-compatible") || server.name == kind {
            true => (&kind, address.to_owned()),
            false => (&server.name, format!("{kind} · {address}")),
        };
        let icon = if server.kind.is_agent() { icons::ROBOT } else { icons::HARD_DRIVES };
        let second_line = &mut row_ui(ui, icon, title, &place, |ui| {
            connect = connect_ui(ui, &server.name, connected, attempt.connecting);
            if needs_key {
                let (name, hint) = (t!("key-for", name = &server.name), t!("paste-the-key"));
                let field = Field::new(&mut attempt.key, &name).hint(&hint).secret();
                connect |= field.width(if roomy { 200.0 } else { 120.0 }).show(ui).submitted;
            } else if roomy && !connected && !attempt.connecting {
                icon_text(
                    ui,
                    Mark::Icon(icons::CHECK_CIRCLE, palette.success),
                    Type::Body,
                    palette.success,
                    t!("ready"),
                );
            }
        });
        if needs_key {
            icon_text(
                second_line,
                Mark::Icon(icons::KEY, palette.warning),
                Type::Body,
                palette.warning,
                t!("needs-a-key"),
            );
        } else if server.kind.is_agent() {
            line(second_line, Type::Muted, t!("answers-by-itself"));
        } else {
            let chat_models: Vec<_> = server.models.iter().filter(|model| model.chats).collect();
            line(second_line, Type::Muted, t!("model-count", count = chat_models.len()));
            second_line.spacing_mut().item_spacing.x = space::XS;
            for model in chat_models.iter().take(MAX_CHIPS) {
                (second_line.available_width() > 130.0).then(|| chip(second_line, &model.name));
            }
        }
        self.finish_row(ui, shared, connect, &server.url, None);
    }

    fn offer_ui(&mut self, ui: &mut Ui, shared: &mut Shared, offer: &KeyOffer) {
        let Some(preset) = PRESETS.iter().find(|preset| preset.name == offer.preset) else { return };
        let source = KeySource::Variable(offer.variable.clone());
        let connected = shared.mirror.connections.iter().any(|connection| connection.key == source);
        let connecting = self.attempts.get(preset.url).is_some_and(|attempt| attempt.connecting);
        let mut connect = false;
        let second_line = &mut row_ui(ui, icons::CLOUD, preset.label, format::address(preset.url), |ui| {
            connect = connect_ui(ui, preset.label, connected, connecting);
        });
        line(second_line, Type::Muted, t!("key-in-variable"));
        chip(second_line, &offer.variable);
        self.finish_row(ui, shared, connect, preset.url, Some(&offer.variable));
    }

    fn finish_row(&mut self, ui: &mut Ui, shared: &mut Shared, connect: bool, url: &str, variable: Option<&str>) {
        let attempt = self.attempts.get(url);
        if let Some(problem) = attempt.and_then(|attempt| attempt.problem.as_ref()) {
            let margin = Margin { top: 0, ..Margin::same(space::L as i8) };
            Frame::NONE.inner_margin(margin).show(ui, |ui| error_ui(ui, Some(i18n::cause(problem))));
        }
        if connect && !attempt.is_some_and(|attempt| attempt.connecting) {
            self.connect(shared, url, url, variable);
        }
    }

    fn footer_ui(&mut self, ui: &mut Ui, shared: &mut Shared, servers: &[Server]) {
        let palette = Palette::of(ui);
        let has_key =
            |server: &Server| self.attempts.get(&server.url).is_some_and(|attempt| !attempt.key.trim().is_empty());
        // Key variables are left out: each is used only when it is asked for by name.
        let is_ready = |server: &&Server| (!server.auth_required || has_key(server)) && !is_connected(shared, server);
        let ready: Vec<_> = servers.iter().filter(is_ready).collect();
        let label = match ready.len() {
            0 => (!shared.mirror.connections.is_empty()).then(|| t!("start-comparing")),
            count => Some(t!("connect-and-compare", count = count)),
        };
        let corners = CornerRadius { nw: 0, ne: 0, sw: radius::CARD - 1, se: radius::CARD - 1 };
        let mut start = false;
        Frame::NONE.fill(palette.panel).corner_radius(corners).inner_margin(Margin::symmetric(space::L as i8, 0)).show(
            ui,
            |ui| {
                let note = &mut sides(ui, 60.0, |ui| {
                    start = label.is_some_and(|label| {
                        Button::primary(&label)
                            .trailing_icon(icons::ARROW_RIGHT)
                            .enabled(!self.compares_next)
                            .clicked(ui)
                    });
                });
                icon_text(
                    note,
                    Mark::Icon(icons::LOCK_SIMPLE, palette.text_muted),
                    Type::Body,
                    palette.text_muted,
                    t!("nothing-is-sent"),
                );
            },
        );
        if start && ready.is_empty() {
            shared.later(|studio, _| start_comparing(studio));
        } else if start {
            self.compares_next = true;
            ready.iter().for_each(|server| self.connect(shared, &server.url, &server.url, None));
        }
    }
}

/// Connecting goes through the form, which says with what rights it runs.
fn program_ui(ui: &mut Ui, shared: &mut Shared, program: &FoundProgram) {
    let connected = shared.mirror.connections.iter().any(|connection| connection.url == program.command);
    let second_line = &mut row_ui(ui, icons::TERMINAL, &program.name, &program.command, |ui| {
        if let Some(package) = &program.missing_adapter {
            let label = t!("program-copy-install");
            let name = t!("control-of", control = &label, name = &program.name);
            if Button::outlined(&label).named(&name).clicked(ui) {
                shared.copy(ui, format!("npm install -g {package}"));
            }
        } else if connect_ui(ui, &program.name, connected, false) {
            shared.open_dialog(crate::dialogs::ConnectionForm::for_program(program));
        }
        let name = t!("terminal-start-named", name = &program.name);
        if program.interactive.is_some() && Button::icon_only(icons::TERMINAL_WINDOW, &name).clicked(ui) {
            crate::panels::terminal::start_agent(shared, program);
        }
    });
    let missing = program.missing_adapter.as_ref().map(|package| t!("program-needs-adapter", package = package));
    line(second_line, Type::Muted, missing.unwrap_or_else(|| t!("program-found")));
}

fn header_ui(ui: &mut Ui, shared: &mut Shared, count: usize) {
    let (scanning, palette) = (shared.mirror.scanning, Palette::of(ui));
    let ui = &mut sides(ui, 47.0, |ui| {
        ui.add_space(space::S);
        if scanning {
            ui.add_space(space::S);
            icon_text(ui, Mark::Ticker, Type::Body, palette.text_muted, t!("scanning-now"));
        } else if Button::plain(&t!("scan-again")).icon(Action::Scan.icon()).clicked(ui) {
            shared.act(Action::Scan);
        }
    });
    ui.add_space(space::L);
    let scan = &shared.mirror.scan;
    let title = match count {
        0 if scan.finished_at.is_none() => t!("looking-for-agents"),
        0 => t!("found-nothing"),
        count => t!("found-count", count = count),
    };
    line(ui, Type::Title, title);
    if scan.finished_at.is_some() && !scanning {
        line(ui, Type::Faint, t!("scanned-in", time = format::seconds(scan.took_ms)));
    }
}

/// Draws a row's badge, first line and `controls`, and returns the place for its second line.
fn row_ui(ui: &mut Ui, icon: &'static str, name: &str, place: &str, controls: impl FnOnce(&mut Ui)) -> Ui {
    let palette = Palette::of(ui);
    let rest = &mut sides(ui, ROW_HEIGHT - 1.0, |ui| {
        ui.spacing_mut().item_spacing.x = space::M;
        ui.add_space(space::L);
        controls(ui);
    });
    rest.add_space(space::L);
    let (badge, _) = rest.allocate_exact_size(Vec2::splat(32.0), Sense::hover());
    rest.painter().rect_filled(badge, radius::CARD, palette.canvas);
    Mark::Icon(icon, palette.text_muted).paint(rest, badge.center());

    let mut text_line = |above: f32| {
        let corner = badge.right_center() + vec2(space::M, -above);
        let rect = Rect::from_min_size(corner, vec2((rest.max_rect().right() - corner.x).max(0.0), 20.0));
        region(rest, rect, Layout::left_to_right(Align::Center))
    };
    let first = &mut text_line(21.0);
    line(first, Type::Strong, name);
    line(first, Type::Faint, place);
    text_line(-1.0)
}

/// Returns whether to connect.
fn connect_ui(ui: &mut Ui, name: &str, connected: bool, connecting: bool) -> bool {
    let palette = Palette::of(ui);
    if connected {
        icon_text(
            ui,
            Mark::Icon(icons::PLUGS_CONNECTED, palette.success),
            Type::Body,
            palette.success,
            t!("connected"),
        );
    } else if connecting {
        icon_text(ui, Mark::Ticker, Type::Body, palette.text_muted, t!("connecting"));
    }
    !connected && !connecting && Button::outlined(&t!("connect")).named(&t!("connect-named", name = name)).clicked(ui)
}
