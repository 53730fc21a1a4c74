//! Every connection, model and reported peer as one graph, with the details of the one that is selected.

mod dashboard;
mod details;
mod drawer;
mod explorer;
mod legend;
mod list;
mod memory;
mod offers;
mod recent;
mod router;
mod words;

use egui::{Align, Layout, Rect, Ui};
use plenum_protocol::{Mesh, MeshCommand, MeshEvent, NodeId, Problem};
use plenum_widgets::{
    controls::{Button, region},
    icons,
    theme::Palette,
};

use self::{details::Details, drawer::Drawer, explorer::Explorer};
use super::{Tab, loading_page, notice_page, retry_page};
use crate::{action::Action, shared::Shared};

const DETAILS_WIDTH: f32 = 320.0;
const NARROW_DETAILS_WIDTH: f32 = 280.0;
/// Narrower than this, the details are there only while something is selected.
const ROOMY_WIDTH: f32 = 800.0;

#[derive(Default)]
enum Watch {
    #[default]
    Off,
    Starting,
    On,
    /// Another window ended the watch. What is known stays in view.
    Renewing,
    Failed(Problem),
}

/// The engine watches the mesh from when this is first shown until its tab is closed.
#[derive(Default)]
pub struct MeshPanel {
    watch: Watch,
    explorer: Explorer,
    details: Details,
    drawer: Drawer,
}

pub fn reveal(shared: &mut Shared, node: NodeId) {
    shared.later(|studio, _| {
        studio.panels.mesh.explorer.reveal(node);
        studio.open(Tab::Mesh);
    });
}

impl MeshPanel {
    pub fn focus(&mut self) {
        self.explorer.wants_search_focus = true;
    }

    pub fn follow(&mut self, shared: &mut Shared, event: MeshEvent) {
        match event {
            _ if matches!(self.watch, Watch::Off) => {}
            MeshEvent::Changed(mesh) => self.take(shared, mesh),
            MeshEvent::WatchEnded => self.start_watching(shared),
            MeshEvent::Details(details) => self.details.take(*details),
        }
    }

    fn take(&mut self, shared: &mut Shared, mesh: Mesh) {
        self.watch = Watch::On;
        self.explorer.take(shared, mesh);
    }

    pub fn close(&mut self, shared: &mut Shared) {
        if !matches!(self.watch, Watch::Off) {
            *self = Self::default();
            shared.link.tell(MeshCommand::Watch { on: false });
        }
    }

    /// What the sidebar holds while this panel is in front.
    pub fn list_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        list::show(ui, shared, &mut self.explorer);
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        match &self.watch {
            Watch::Off => self.start_watching(shared),
            Watch::Starting => {
                loading_page(ui, t!("explorer-loading"));
            }
            Watch::Failed(problem) => {
                if retry_page(ui, &t!("activity-unreadable"), problem) {
                    self.start_watching(shared);
                }
            }
            Watch::On | Watch::Renewing if self.explorer.mesh.nodes.is_empty() => {
                notice_page(ui, icons::GRAPH, &t!("explorer-empty"), &t!("explorer-empty-detail"), |ui| {
                    if Button::outlined(&Action::GoToWelcome.label()).clicked(ui) {
                        shared.act(Action::GoToWelcome);
                    }
                });
            }
            Watch::On | Watch::Renewing => self.parts_ui(ui, shared),
        }
    }

    fn start_watching(&mut self, shared: &mut Shared) {
        self.watch = if matches!(self.watch, Watch::On | Watch::Renewing) { Watch::Renewing } else { Watch::Starting };
        shared.link.ask(MeshCommand::Watch { on: true }, |studio, result: Result<Mesh, _>| {
            let panel = &mut studio.panels.mesh;
            match result {
                // A change that overtook this reply is the newer.
                _ if matches!(panel.watch, Watch::Off | Watch::On) => {}
                Ok(mesh) => panel.take(&mut studio.shared, mesh),
                Err(problem) => panel.watch = Watch::Failed(problem),
            }
        });
        self.details.refresh(shared);
    }

    fn parts_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (whole, divider) = (ui.max_rect(), Palette::of(ui).divider());
        let (is_roomy, has_details) = (whole.width() >= ROOMY_WIDTH, self.explorer.selected().is_some());
        let (main, side) = if is_roomy || has_details && super::is_low(whole) {
            let width = if is_roomy { DETAILS_WIDTH } else { NARROW_DETAILS_WIDTH };
            let (main, side) = whole.split_left_right_at_x(whole.right() - width);
            ui.painter().vline(side.left() + 0.5, side.y_range(), divider);
            (main, Some(side))
        } else if has_details {
            let (main, side) = whole.split_top_bottom_at_y(whole.center().y.round());
            ui.painter().hline(side.x_range(), side.top() + 0.5, divider);
            (main, Some(side))
        } else {
            (whole, None)
        };
        self.drawer.show(&mut part(ui, main), shared, &mut self.explorer);
        if let Some(side) = side {
            self.details.show(&mut part(ui, side), shared, &mut self.explorer);
        }
    }
}

fn part(ui: &mut Ui, rect: Rect) -> Ui {
    let mut part = region(ui, rect, Layout::top_down(Align::Min));
    part.shrink_clip_rect(rect);
    part
}
