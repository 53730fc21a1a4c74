//! Nodes and their relations on a canvas. It draws frames only for input and while its layout settles.

mod edges;
mod input;
mod labels;
mod layout;
mod nodes;

use std::collections::HashMap;

use egui::{Context, Pos2, Rect, Response, Sense, Ui, Vec2, WidgetInfo, WidgetType};

pub use self::{
    edges::edge_sample,
    nodes::{outline_sample, portrait},
};
use self::{input::Drag, layout::Settling};
use crate::{
    canvas::{Camera, ZoomWords, dotted_ground, zoom_control},
    controls::{Avatar, focus_ring},
    theme::Palette,
};

/// Further out, or with more nodes in view, they are plain marks with no labels.
const LEAST_DETAILED_ZOOM: f32 = 0.4;
const MOST_DETAILED_NODES: usize = 150;
/// A node nearer than this to the edge of the view counts as out of it.
const EDGE_ROOM: f32 = 24.0;
/// How much is left of the colours of what a filter passes over.
const DIMMED: f32 = 0.22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Circle,
    Square,
    Hexagon,
}

/// Each has its own colour and its own kind of outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Good,
    Poor,
    Down,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Face {
    Avatar(Avatar),
    Icon(&'static str),
}

#[derive(Clone, PartialEq)]
pub struct Node {
    /// The same from one [`Graph::set`] to the next.
    pub key: String,
    pub label: String,
    /// Follows the label, in the condition's colour.
    pub note: String,
    /// For screen readers and the tooltip.
    pub description: String,
    pub form: Form,
    pub face: Face,
    pub condition: Condition,
    /// Sets its size.
    pub weight: usize,
}

impl Node {
    fn radius(&self) -> f32 {
        16.0 + 4.0 * (self.weight.min(16) as f32).sqrt()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Solid,
    Dashed,
    Arrow,
}

/// Its ends are indices of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub line: Line,
}

pub struct Shown {
    pub response: Response,
    /// A node was dropped in a new place.
    pub moved: bool,
    /// The selected node was double-clicked, or Enter was pressed.
    pub opened: bool,
    /// The keyboard asked for the selected node's menu, at this place.
    pub menu_at: Option<Pos2>,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    neighbours: Vec<Vec<usize>>,
    places: Vec<Pos2>,
    /// Places for nodes that are not there now, should they come.
    remembered: HashMap<String, Pos2>,
    dimmed: Vec<bool>,
    selected: Option<usize>,
    /// `None` fits the whole graph, until the user moves the view.
    camera: Option<Camera>,
    /// What is fitted. It stays as long as every node is in view, so that none jumps when others come or go.
    fitted: Option<Rect>,
    wants_selected_in_view: bool,
    drag: Option<Drag>,
    settling: Option<Settling>,
}

/// One frame's view of a graph, in screen coordinates.
struct Scene<'a> {
    graph: &'a Graph,
    view: Rect,
    zoom: f32,
    centers: Vec<Pos2>,
    visible: Vec<usize>,
    hovered: Option<usize>,
}

impl Scene<'_> {
    fn is_detailed(&self) -> bool {
        self.zoom >= LEAST_DETAILED_ZOOM && self.visible.len() <= MOST_DETAILED_NODES
    }

    fn radius(&self, node: usize) -> f32 {
        (self.graph.nodes[node].radius() * self.zoom).max(2.5)
    }

    fn bounds(&self, node: usize) -> Rect {
        Rect::from_center_size(self.centers[node], Vec2::splat(2.0 * self.radius(node)))
    }

    fn opacity(&self, node: usize) -> f32 {
        if self.graph.dimmed[node] && self.graph.selected != Some(node) { DIMMED } else { 1.0 }
    }
}

impl Graph {
    /// Nodes with these keys will stand in these places.
    pub fn remember(&mut self, places: impl IntoIterator<Item = (String, Pos2)>) {
        self.remembered.extend(places.into_iter().filter(|(_, place)| place.is_finite()));
    }

    pub fn places(&self) -> impl Iterator<Item = (&str, Pos2)> {
        self.nodes.iter().zip(&self.places).map(|(node, place)| (node.key.as_str(), *place))
    }

    /// Nodes that were there before keep their places and their selection, and new ones settle round them.
    pub fn set(&mut self, nodes: Vec<Node>, mut edges: Vec<Edge>) {
        edges.retain(|edge| edge.from != edge.to && edge.from.max(edge.to) < nodes.len());
        // Edges with the same ends are drawn apart, which needs them side by side.
        edges.sort_by_key(|edge| (edge.from, edge.to));
        self.dimmed = vec![false; nodes.len()];
        if edges == self.edges && nodes.iter().map(|node| &node.key).eq(self.nodes.iter().map(|node| &node.key)) {
            self.nodes = nodes;
            return;
        }
        let settling = self.settling.take();
        let is_placed = |index: usize| settling.as_ref().is_none_or(|settling| settling.fixed[index].is_some());
        let placed = self.places().enumerate().filter(|(index, _)| is_placed(*index));
        let placed: Vec<_> = placed.map(|(_, (key, place))| (key.to_owned(), place)).collect();
        self.remembered.extend(placed);
        let fixed = nodes.iter().map(|node| self.remembered.remove(&node.key)).collect();

        let find = |old: usize| nodes.iter().position(|node| node.key == self.nodes[old].key);
        self.selected = self.selected.and_then(find);
        self.drag =
            self.drag.and_then(|drag| if let Drag::Node(old) = drag { find(old).map(Drag::Node) } else { Some(drag) });
        self.neighbours = layout::neighbours(nodes.len(), &edges);
        (self.nodes, self.edges) = (nodes, edges);
        (self.places, self.settling) = layout::start(&self.neighbours, fixed);
    }

    /// Lays everything out afresh, forgetting where nodes were dragged.
    pub fn arrange(&mut self) {
        self.remembered.clear();
        self.set_camera(None);
        (self.places, self.settling) = layout::start(&self.neighbours, vec![None; self.nodes.len()]);
    }

    pub fn is_settled(&self) -> bool {
        self.settling.is_none()
    }

    /// Fades the nodes that `stands_out` is false of, until the next [`Self::set`].
    pub fn highlight(&mut self, stands_out: impl Fn(usize) -> bool) {
        self.dimmed = (0..self.nodes.len()).map(|node| !stands_out(node)).collect();
    }

    pub fn selected(&self) -> Option<usize> {
        self.selected
    }

    /// Also brings it into view.
    pub fn select(&mut self, node: Option<usize>) {
        self.selected = node.filter(|node| *node < self.nodes.len());
        self.wants_selected_in_view = true;
    }

    /// `None` fits the whole graph.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        (self.camera, self.fitted) = (camera, None);
    }

    fn camera(&self, view: Rect) -> Camera {
        let content = || self.fitted.unwrap_or_else(|| Rect::from_points(&self.places));
        self.camera.unwrap_or_else(|| Camera::fitting(content(), view))
    }

    fn follow_layout(&mut self, ctx: &Context, view: Rect) {
        let is_new = self.settling.as_ref().is_some_and(|settling| settling.fixed.iter().all(Option::is_none));
        self.settling.take_if(|settling| settling.follow(ctx, &mut self.places));
        let all = Rect::from_points(&self.places);
        let stays = !is_new && view.shrink(EDGE_ROOM).contains_rect(self.camera(view).to_screen(view) * all);
        self.fitted = all.is_finite().then(|| self.fitted.filter(|_| stays).unwrap_or(all));
    }

    /// Takes all the room there is. `name` is for screen readers.
    pub fn show(&mut self, ui: &mut Ui, name: &str, words: &ZoomWords) -> Shown {
        let (view, response) = ui.allocate_exact_size(ui.available_size().max(Vec2::ZERO), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, name));
        self.follow_layout(ui.ctx(), view);
        let mut shown = self.take_input(ui, response);
        if let Some(node) = self.selected {
            ui.ctx().accesskit_node_builder(shown.response.id, |own| own.set_value(&*self.nodes[node].description));
        }

        let mut camera = self.camera(view);
        let to_screen = camera.to_screen(view);
        let centers: Vec<_> = self.places.iter().map(|place| to_screen * *place).collect();
        let hovered = shown.response.hover_pos().and_then(|pointer| self.node_at(view, pointer));
        let mut scene = Scene { graph: self, view, zoom: camera.zoom, centers, visible: Vec::new(), hovered };
        scene.visible = (0..self.nodes.len()).filter(|node| view.intersects(scene.bounds(*node))).collect();

        let (painter, palette) = (ui.painter_at(view), Palette::of(ui));
        dotted_ground(&painter, palette, view, to_screen);
        edges::paint(&painter, palette, &scene);
        nodes::paint(&painter, palette, &scene);
        labels::paint(ui, &painter, &scene);
        for &node in scene.visible.iter().filter(|_| scene.is_detailed()) {
            let Node { key, description, .. } = &self.nodes[node];
            let area = ui.interact(scene.bounds(node).intersect(view), shown.response.id.with(key), Sense::hover());
            area.widget_info(|| {
                WidgetInfo::selected(WidgetType::Other, true, self.selected == Some(node), description)
            });
        }
        if let Some(node) = hovered.filter(|_| self.drag.is_none()) {
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
            shown.response = shown.response.on_hover_text_at_pointer(&self.nodes[node].description);
        }
        // A selected node has a ring of its own.
        if self.selected.is_none() && self.drag.is_none() {
            focus_ring(ui, &shown.response);
        }

        let before = camera;
        if zoom_control(ui, view, &mut camera, words) {
            self.set_camera(None);
        } else if camera != before {
            self.camera = Some(camera);
        }
        shown
    }
}
