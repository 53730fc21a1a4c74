//! All that is known of the selected node.

use egui::{Align, Id, Layout, Popup, Rect, Ui, vec2};
use plenum_protocol::{
    Capability, Circuit, MeshCommand, Node, NodeDetails, NodeId, NodeKind, PeerReport, Problem, Relation,
};
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, banner, divider, icon_text, line, menu, region, sides, tag, text},
    graph::portrait,
    icons,
    plot::{Axis, trend},
    theme::{Palette, height, space},
};

use super::{
    explorer::Explorer,
    offers::{self, Offer},
    words,
};
use crate::{controls::scrolling_page, format, i18n, panels::notice_page, shared::Shared};

const LABEL_WIDTH: f32 = 96.0;
const HEADING_HEIGHT: f32 = 52.0;
const FOOTER_HEIGHT: f32 = 44.0;
/// What a button with an icon adds to the width of its words.
const BUTTON_TRIM: f32 = 42.0;
/// In less room than this, only the menu has what the footer would.
const TALL_HEIGHT: f32 = 480.0;
const PLOT_HEIGHT: f32 = 96.0;
/// Of any one list. The rest are counted.
const MOST_LISTED: usize = 40;
const MOST_DESCRIPTION_CHARACTERS: usize = 600;

#[derive(Default)]
pub struct Details {
    asked: Option<NodeId>,
    known: Option<Result<NodeDetails, Problem>>,
}

impl Details {
    pub fn take(&mut self, details: NodeDetails) {
        if self.asked.as_ref() == Some(&details.node.id) {
            self.known = Some(Ok(details));
        }
    }

    fn ask(&mut self, shared: &mut Shared, node: NodeId) {
        (self.asked, self.known) = (Some(node), None);
        self.refresh(shared);
    }

    pub fn refresh(&self, shared: &mut Shared) {
        let Some(node) = self.asked.clone() else { return };
        shared.link.ask(MeshCommand::Details { node: node.clone() }, move |studio, result| {
            let details = &mut studio.panels.mesh.details;
            if details.asked == Some(node) {
                details.known = Some(result);
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, explorer: &mut Explorer) {
        let Some(node) = explorer.selected() else {
            *self = Self::default();
            return notice_page(ui, icons::CURSOR_CLICK, &t!("explorer-none"), &t!("explorer-none-detail"), |_| {});
        };
        if self.asked.as_ref() != Some(&node.id) {
            self.ask(shared, node.id.clone());
        }
        let whole = ui.max_rect();
        let has_footer =
            whole.height() >= TALL_HEIGHT && offers::own_connection(shared, node).is_some_and(offers::is_editable);
        let (page, foot) = whole.split_top_bottom_at_y(whole.bottom() - if has_footer { FOOTER_HEIGHT } else { 0.0 });
        let ui = &mut region(ui, page.shrink2(vec2(space::L, space::S)), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing = vec2(space::S, space::XS);
        let mut chosen = heading_ui(ui, shared, explorer, node).then_some(None);
        scrolling_page(ui, &t!("explorer-details"), Id::new(("node details", &node.id)), false, |ui| {
            let details = self.known.iter().flatten().next();
            if let Some(details) = details.filter(|details| !details.description.is_empty()) {
                text(ui, Type::Muted, format::head(&details.description, MOST_DESCRIPTION_CHARACTERS));
            }
            buttons_ui(ui, shared, node);
            match &self.known {
                Some(Ok(details)) => known_ui(ui, shared, details),
                Some(Err(problem)) => problem_ui(ui, i18n::cause(problem)),
                None => {}
            }
            links_ui(ui, shared, explorer, node, &mut chosen);
        });
        if has_footer {
            footer_ui(ui, foot, shared, node);
        }
        if let Some(chosen) = chosen {
            explorer.select(chosen.as_ref());
            ui.request_repaint();
        }
    }
}

/// Returns whether the details were closed.
fn heading_ui(ui: &mut Ui, shared: &mut Shared, explorer: &Explorer, node: &Node) -> bool {
    let (palette, mut closed) = (Palette::of(ui), false);
    let title = &mut sides(ui, HEADING_HEIGHT, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        closed = Button::icon_only(icons::X, &t!("close-named", name = &node.name)).clicked(ui);
        let more = Button::icon_only(icons::DOTS_THREE, &t!("row-menu")).show(ui);
        menu(Popup::menu(&more), |ui| offers::menu_ui(ui, shared, &explorer.mesh, node, None));
    });
    portrait(title, words::face(shared, node));
    let (upper, lower) = title.available_rect_before_wrap().split_top_bottom_at_fraction(0.55);
    let [upper, lower] = [upper.with_min_y(upper.bottom() - 22.0), lower.with_max_y(lower.top() + 16.0)];
    line(&mut region(title, upper, Layout::left_to_right(Align::Center)), Type::Title, &node.name);
    let under = &mut region(title, lower, Layout::left_to_right(Align::Center));
    let (condition, health) = words::health(node.health);
    let color = condition.color(palette);
    icon_text(under, Mark::Dot(color), Type::Caption, color, health);
    line(under, Type::Caption, words::nature(node));
    closed
}

fn footer_ui(ui: &mut Ui, rect: Rect, shared: &mut Shared, node: &Node) {
    let row = &mut region(ui, rect.shrink2(vec2(space::S, 0.0)), Layout::left_to_right(Align::Center));
    row.painter().hline(rect.x_range(), rect.top() + 0.5, Palette::of(row).divider());
    row.spacing_mut().item_spacing.x = 0.0;
    // Pause has its word only where that leaves room for the last button.
    let width = |label: String| {
        ui.painter().layout_no_wrap(label, Type::Body.font(), Default::default()).size().x + BUTTON_TRIM
    };
    let last_width = width(t!("explorer-disconnect"));
    for offer in Offer::all(shared, node) {
        let (icon, label) = offer.describe();
        let is_chosen = match offer {
            Offer::Pause(..) if row.available_width() < width(label.clone()) + last_width => {
                Button::icon_only(icon, &label).clicked(row)
            }
            Offer::Page(_) => Button::icon_only(icon, &label).clicked(row),
            Offer::Edit(_) | Offer::Pause(..) => Button::plain(&label).icon(icon).clicked(row),
            Offer::Disconnect(_) => {
                let rest = row.available_rect_before_wrap();
                Button::plain_danger(&label).icon(icon).clicked(&mut region(
                    row,
                    rest,
                    Layout::right_to_left(Align::Center),
                ))
            }
            _ => false,
        };
        if is_chosen {
            offer.accept(shared);
        }
    }
}

/// The menu has all of them.
fn buttons_ui(ui: &mut Ui, shared: &mut Shared, node: &Node) {
    ui.add_space(space::XS);
    ui.horizontal_wrapped(|ui| {
        for offer in Offer::all(shared, node) {
            let (icon, label) = offer.describe();
            let compare = t!("compare");
            let button = match offer {
                Offer::Chat(_) | Offer::Connect(_) => Button::primary(&label),
                Offer::Compare(_) => Button::outlined(&compare).named(&label),
                Offer::Page(_) | Offer::CleanUp(_) | Offer::Edit(_) | Offer::Pause(..) | Offer::Disconnect(_) => {
                    continue;
                }
                _ => Button::outlined(&label),
            };
            if button.icon(icon).clicked(ui) {
                offer.accept(shared);
            }
        }
    });
}

fn problem_ui(ui: &mut Ui, words: String) {
    ui.add_space(space::XS);
    banner(ui, icons::WARNING_CIRCLE, Palette::of(ui).danger, words);
}

fn known_ui(ui: &mut Ui, shared: &Shared, details: &NodeDetails) {
    if let Some(problem) = &details.problem {
        problem_ui(ui, i18n::cause(problem));
    }
    if let Some(problem) = &details.peers_problem {
        problem_ui(ui, t!("explorer-peers-unread", cause = i18n::cause(problem)));
    }
    if details.node.circuit == Circuit::Paused {
        ui.add_space(space::XS);
        banner(ui, icons::PAUSE, Palette::of(ui).warning, t!("explorer-paused-detail"));
    }
    if details.node.kind == NodeKind::Peer {
        ui.add_space(space::XS);
        text(ui, Type::Caption, t!("explorer-peer-detail"));
    }
    latency_ui(ui, details);
    facts_ui(ui, shared, details);
    tags_ui(ui, t!("explorer-capabilities"), &details.capabilities);
    tags_ui(ui, t!("explorer-skills"), &details.skills);
    details.reports.iter().take(MOST_LISTED).for_each(|report| report_ui(ui, report));
}

fn rule_ui(ui: &mut Ui) {
    ui.add_space(space::S);
    divider(ui);
    ui.add_space(space::XS);
}

fn section_ui(ui: &mut Ui, title: String, detail: String) {
    rule_ui(ui);
    line(&mut sides(ui, 20.0, |ui| drop(line(ui, Type::Caption, detail))), Type::Section, title);
}

fn latency_ui(ui: &mut Ui, details: &NodeDetails) {
    let (Some(median), [first, .., last] | [first @ last]) = (details.median_ms, &details.latency[..]) else { return };
    let p95 = details.p95_ms.map(|p95| t!("explorer-p95", time = words::milliseconds(p95)));
    let name = if details.node.kind == NodeKind::Model { t!("explorer-first-token") } else { t!("explorer-latency") };
    section_ui(ui, name.clone(), p95.unwrap_or_default());
    ui.horizontal(|ui| {
        line(ui, Type::Page, words::milliseconds(median));
        line(ui, Type::Muted, t!("explorer-median"));
    });
    let seconds = |at: jiff::Timestamp| at.duration_since(first.at).as_secs_f64();
    let points: Vec<_> = details.latency.iter().map(|sample| [seconds(sample.at), sample.ms as f64]).collect();
    let highest = points.iter().map(|[_, ms]| *ms).fold(0.0, f64::max);
    let y = Axis::from_zero(highest, (highest / 2.0).max(1.0), |ms| words::milliseconds(ms as u64));
    let mut ticks = [last.at, first.at].map(|at| (seconds(at), format::clock(at))).to_vec();
    ticks.dedup_by(|a, b| a.1 == b.1);
    let margin = seconds(last.at).max(1.0) / 50.0;
    let x = Axis { range: (-margin, seconds(last.at) + margin), ticks };
    trend(ui, &name, PLOT_HEIGHT, (&x, &y), points);
}

fn facts_ui(ui: &mut Ui, shared: &Shared, details: &NodeDetails) {
    let node = &details.node;
    let circuit = match (node.circuit, details.retry_at) {
        (Circuit::Open, Some(at)) => t!("explorer-open-until", time = format::local(at).strftime("%T").to_string()),
        (circuit, _) if node.connection.is_none() || circuit == Circuit::Paused => words::circuit(circuit),
        (circuit, _) => {
            let failures = t!("explorer-failures", count = details.failures, limit = details.failure_limit);
            format!("{} · {failures}", words::circuit(circuit))
        }
    };
    let url = offers::own_connection(shared, node).map(|connection| &connection.url).or(node.address.as_ref());
    let percent = |share: f64| t!("percent", value = format::editable((1000.0 * share).floor() / 10.0));
    let is_called = node.kind != NodeKind::Peer;
    rule_ui(ui);
    rows_ui(
        ui,
        [
            (t!("explorer-checked"), details.checked_at.map(|at| format::local(at).strftime("%T").to_string())),
            (t!("explorer-circuit"), Some(circuit)),
            (t!("explorer-uptime"), details.uptime.map(|share| t!("explorer-in-a-week", value = percent(share)))),
            (t!("explorer-call-count"), is_called.then(|| t!("explorer-in-a-week", value = details.calls))),
            (t!("activity-cost"), details.dollars.map(|sum| t!("explorer-in-a-week", value = format::dollars(sum)))),
            (t!("explorer-version"), Some(details.version.clone())),
            (t!("address"), url.map(|url| format::address(url).to_owned())),
        ],
    );
}

fn report_ui(ui: &mut Ui, PeerReport { at, peer }: &PeerReport) {
    section_ui(ui, t!("explorer-reported-by", agent = at), words::health(peer.health).1);
    let today = format::local(jiff::Timestamp::now()).date();
    let seen = |at| format!("{} {}", format::day(format::local(at).date(), today), format::clock(at));
    rows_ui(
        ui,
        [
            (t!("explorer-trust"), Some(peer.trust.clone())),
            (t!("explorer-circuit"), Some(words::circuit(peer.circuit))),
            (t!("explorer-last-seen"), peer.last_seen.map(seen)),
            (t!("explorer-delay"), peer.latency_ms.map(words::milliseconds)),
            (t!("activity-cost"), peer.dollars.map(|each| t!("explorer-a-call", value = format::dollars(each)))),
        ],
    );
}

/// Leaves out what has no value.
fn rows_ui<const COUNT: usize>(ui: &mut Ui, rows: [(String, Option<String>); COUNT]) {
    for (label, value) in rows {
        let Some(value) = value.filter(|value| !value.is_empty()) else { continue };
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 20.0));
        let (left, right) = rect.split_left_right_at_x(rect.left() + LABEL_WIDTH);
        line(&mut region(ui, left, Layout::left_to_right(Align::Center)), Type::Faint, label);
        line(&mut region(ui, right, Layout::left_to_right(Align::Center)), Type::Body, value);
    }
}

fn tags_ui(ui: &mut Ui, title: String, all: &[Capability]) {
    if all.is_empty() {
        return;
    }
    section_ui(ui, title, all.len().to_string());
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().interact_size.y) = (space::XS, 20.0);
        ui.horizontal_wrapped(|ui| {
            for Capability { name, description, .. } in all.iter().take(MOST_LISTED) {
                let hint = if description.is_empty() { name } else { description };
                tag(ui, name).on_hover_ui(|ui| drop(text(ui, Type::Body, hint)));
            }
        });
    });
    rest_ui(ui, all.len());
}

fn rest_ui(ui: &mut Ui, count: usize) {
    if count > MOST_LISTED {
        line(ui, Type::Caption, t!("explorer-more", count = count - MOST_LISTED));
    }
}

/// Sets `chosen` to the linked node that is clicked.
fn links_ui(ui: &mut Ui, shared: &mut Shared, explorer: &Explorer, node: &Node, chosen: &mut Option<Option<NodeId>>) {
    let links: Vec<_> = explorer.mesh.edges.iter().filter(|edge| edge.from == node.id || edge.to == node.id).collect();
    if links.is_empty() {
        return;
    }
    section_ui(ui, t!("explorer-links"), links.len().to_string());
    ui.spacing_mut().item_spacing.y = 0.0;
    let times = |count| if count == 0 { String::new() } else { format!("×{count}") };
    let mut said = String::new();
    for edge in links.iter().take(MOST_LISTED) {
        let is_outward = edge.from == node.id;
        let Some(other) = explorer.node(if is_outward { &edge.to } else { &edge.from }) else { continue };
        let (relation, detail) = match (&edge.relation, is_outward) {
            (Relation::Hosts, true) => (t!("explorer-hosts"), String::new()),
            (Relation::Hosts, false) => (t!("explorer-hosted-by"), String::new()),
            (Relation::Lists { trust, .. }, true) => (t!("explorer-lists"), trust.clone()),
            (Relation::Lists { trust, .. }, false) => (t!("explorer-listed-by"), trust.clone()),
            (Relation::Calls { count }, true) => (t!("explorer-calls"), times(*count)),
            (Relation::Calls { count }, false) => (t!("explorer-called-by"), times(*count)),
        };
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height::ROW));
        let (left, right) = rect.split_left_right_at_x(rect.left() + LABEL_WIDTH - space::S);
        let name = format!("{relation} {}", other.name);
        if relation != said {
            said.clone_from(&relation);
            line(&mut region(ui, left, Layout::left_to_right(Align::Center)), Type::Faint, relation);
        }
        let row = Row::new(&other.name).leading(words::sign(shared, Palette::of(ui), other)).detail(&detail);
        let response = row.show(&mut region(ui, right, Layout::top_down(Align::Min)));
        ui.ctx().accesskit_node_builder(response.id, |own| own.set_label(name));
        if response.clicked() {
            *chosen = Some(Some(other.id.clone()));
        }
    }
    rest_ui(ui, links.len());
}
