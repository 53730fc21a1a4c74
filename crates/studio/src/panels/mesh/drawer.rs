//! What lies under the graph: the router with its recent routes, and a Hercules agent's shared memory and dashboard.

use egui::{Align, Layout, Ui, vec2};
use plenum_protocol::{FromReply, Kind, MeshCommand, NodeId, Problem};
use plenum_widgets::{
    controls::{Button, Type, dropdown, line, region, segmented, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::{dashboard::DashboardView, explorer::Explorer, memory::MemoryView, part, recent, router::RouterView};
use crate::{controls::Cursor, dialogs::error_ui, i18n, link::Pending, shared::Shared};

const BAR_HEIGHT: f32 = 40.0;
const OPEN_HEIGHT: f32 = 272.0;
const QUESTION_HEIGHT: f32 = 104.0;
/// In less room than this it starts folded.
const TALL_HEIGHT: f32 = 640.0;
/// Narrower than this, the views are chosen from a menu.
const TABBED_WIDTH: f32 = 660.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Router,
    Recent,
    Memory,
    Dashboard,
}

#[derive(Default)]
pub struct Drawer {
    view: View,
    /// `None` until the user folds or unfolds it.
    is_open: Option<bool>,
    router: RouterView,
    recent: Cursor,
    memory: MemoryView,
    dashboard: DashboardView,
    /// The Hercules agent last selected, in the graph or here.
    agent: String,
    selected: Option<NodeId>,
}

impl Drawer {
    /// Takes the foot of the space, and gives the rest to the `explorer`.
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, explorer: &mut Explorer) {
        let whole = ui.max_rect();
        let is_open = self.is_open.unwrap_or(whole.height() >= TALL_HEIGHT);
        let wanted = if self.view == View::Router && self.router.is_unasked() { QUESTION_HEIGHT } else { OPEN_HEIGHT };
        let own_height = if is_open { wanted.min(0.7 * whole.height()).round() } else { BAR_HEIGHT };
        let (above, own) = whole.split_top_bottom_at_y(whole.bottom() - own_height);
        explorer.show(&mut part(ui, above), shared);
        ui.painter().hline(own.x_range(), own.top() + 0.5, Palette::of(ui).divider());
        let (bar, body) = own.shrink2(vec2(space::M, 0.0)).split_top_bottom_at_y(own.top() + BAR_HEIGHT);
        let agents = self.agents(shared, explorer);
        let bar = bar.shrink2(vec2(0.0, (BAR_HEIGHT - height::ROW) / 2.0));
        self.bar_ui(&mut region(ui, bar, Layout::left_to_right(Align::Center)), shared, &agents, is_open);
        if !is_open {
            return;
        }
        let ui =
            &mut region(&mut part(ui, own), body.with_max_y(body.bottom() - space::XS), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing = vec2(space::S, space::XS);
        match self.view {
            View::Router => self.router.show(ui, shared, explorer),
            View::Recent => {
                if let Some(route) = recent::show(ui, shared, &mut self.recent) {
                    self.router.ask(shared, route.need, route.prefer);
                    self.view = View::Router;
                    ui.request_repaint();
                }
            }
            _ if agents.is_empty() => drop(text(ui, Type::Muted, t!("mesh-no-hercules"))),
            View::Memory => self.memory.show(ui, shared, &self.agent),
            View::Dashboard => self.dashboard.show(ui, shared, &self.agent),
        }
    }

    fn agents(&mut self, shared: &Shared, explorer: &Explorer) -> Vec<String> {
        let all = shared.mirror.connections.iter().filter(|connection| connection.kind.has_mesh());
        let names: Vec<_> = all.map(|connection| connection.name.clone()).collect();
        if let Some(node) = explorer.selected().filter(|node| self.selected.as_ref() != Some(&node.id)) {
            self.selected = Some(node.id.clone());
            if let Some(name) = node.connection.as_ref().filter(|_| node.protocol.is_some_and(Kind::has_mesh)) {
                self.agent.clone_from(name);
            }
        }
        if !names.contains(&self.agent) {
            self.agent = names.first().cloned().unwrap_or_default();
        }
        names
    }

    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared, agents: &[String], is_open: bool) {
        let views = [
            (View::Router, t!("mesh-router")),
            (View::Recent, t!("mesh-recent")),
            (View::Memory, t!("mesh-memory")),
            (View::Dashboard, t!("mesh-dashboard")),
        ];
        let is_changed = match ui.available_width() >= TABBED_WIDTH {
            true => segmented(ui, &mut self.view, &views),
            false => dropdown(ui, &t!("mesh-view"), &mut self.view, &views),
        };
        if is_changed {
            self.is_open = Some(true);
        }
        let mut reloads = is_changed;
        let is_about_agent = is_open && matches!(self.view, View::Memory | View::Dashboard) && !agents.is_empty();
        if is_about_agent {
            let mut chosen = self.agent.as_str();
            let choices: Vec<_> = agents.iter().map(|name| (name.as_str(), name.clone())).collect();
            dropdown(ui, &t!("mesh-agent"), &mut chosen, &choices);
            self.agent = chosen.to_owned();
        }
        let rest = ui.available_rect_before_wrap();
        sides(&mut region(ui, rest, Layout::default()), height::ROW, |ui| {
            let (icon, name) =
                if is_open { (icons::CARET_DOWN, t!("mesh-fold")) } else { (icons::CARET_UP, t!("mesh-unfold")) };
            if Button::icon_only(icon, &name).clicked(ui) {
                self.is_open = Some(!is_open);
                ui.request_repaint();
            }
            if is_open
                && self.view == View::Recent
                && Button::icon_only(icons::TRASH, &t!("mesh-forget-routes")).clicked(ui)
            {
                recent::forget(shared);
            }
            reloads |= is_about_agent && Button::icon_only(icons::ARROW_CLOCKWISE, &t!("mesh-reload")).clicked(ui);
            if is_about_agent && self.view == View::Memory {
                self.memory.sync_ui(ui, shared, &self.agent);
            }
        });
        if reloads {
            self.memory.facts.outdate();
            self.dashboard.figures.outdate();
            ui.request_repaint();
        }
    }
}

/// Something that is read from one agent while it is shown.
pub struct Reading<T> {
    agent: String,
    is_current: bool,
    pending: Pending<T>,
    /// The old one stays while a new one loads.
    known: Option<Result<T, Problem>>,
}

impl<T> Default for Reading<T> {
    fn default() -> Self {
        Self { agent: String::new(), is_current: false, pending: Pending::default(), known: None }
    }
}

impl<T: FromReply + 'static> Reading<T> {
    pub fn outdate(&mut self) {
        self.is_current = false;
    }

    /// Gives the value, or else says why there is none.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        agent: &str,
        command: fn(String) -> MeshCommand,
    ) -> Option<&T> {
        if self.agent != agent {
            *self = Self { agent: agent.to_owned(), ..Self::default() };
        }
        if !std::mem::replace(&mut self.is_current, true) {
            self.pending = shared.link.fetch(command(agent.to_owned()));
        }
        if let Some(reply) = self.pending.take() {
            self.known = Some(reply);
        }
        match &self.known {
            Some(Ok(value)) => return Some(value),
            Some(Err(problem)) => error_ui(ui, Some(i18n::cause(problem))),
            None => drop(line(ui, Type::Faint, t!("mesh-asking", agent = agent))),
        }
        None
    }
}
