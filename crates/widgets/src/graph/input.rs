//! What the pointer and the keyboard do to a graph.

use egui::{EventFilter, Key, Modifiers, PointerButton, Pos2, Rect, Response, Ui, Vec2};

use super::{EDGE_ROOM, Graph, Shown};
use crate::canvas::{ARROWS, Camera, nearest_toward};

const KEY_STEP: f32 = 32.0;
/// However small a node is drawn, a click this near hits it.
const LEAST_REACH: f32 = 7.0;

#[derive(Clone, Copy)]
pub enum Drag {
    View,
    Node(usize),
}

impl Graph {
    pub(super) fn node_at(&self, view: Rect, pointer: Pos2) -> Option<usize> {
        let camera = self.camera(view);
        let point = camera.to_screen(view).inverse() * pointer;
        let distance = |node: &usize| self.places[*node].distance_sq(point);
        let reach = |node: &usize| (self.nodes[*node].radius() + 2.0).max(LEAST_REACH / camera.zoom);
        let is_hit = |node: &usize| distance(node) <= reach(node).powi(2);
        (0..self.nodes.len()).filter(is_hit).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub(super) fn take_input(&mut self, ui: &Ui, response: Response) -> Shown {
        let (view, before) = (response.rect, self.camera(response.rect));
        let (mut camera, mut shown) = (before, Shown { response, moved: false, opened: false, menu_at: None });
        camera.follow_wheel(ui, &shown.response);
        self.follow_pointer(ui, &mut camera, &mut shown);
        let fit = shown.response.has_focus() && self.follow_keys(ui, &mut camera, &mut shown);
        if let Some(node) = std::mem::take(&mut self.wants_selected_in_view).then_some(self.selected).flatten()
            && !view.shrink(EDGE_ROOM).contains(camera.to_screen(view) * self.places[node])
        {
            camera.center = self.places[node];
        }
        // A view that went on fitting would slide away under a node that is being moved.
        if camera != before || shown.moved || self.drag.is_some() {
            self.camera = Some(camera);
        }
        if fit {
            self.set_camera(None);
        }
        shown
    }

    fn follow_pointer(&mut self, ui: &Ui, camera: &mut Camera, shown: &mut Shown) {
        let (response, view) = (&shown.response, shown.response.rect);
        let pointer = response.interact_pointer_pos();
        if let Some(pointer) = pointer.filter(|_| response.clicked() || response.secondary_clicked()) {
            self.selected = self.node_at(view, pointer);
            shown.opened = response.double_clicked() && self.selected.is_some();
            response.request_focus();
        }
        let mut delta = response.drag_delta();
        if let Some(origin) = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()) {
            let node = self.node_at(view, origin).filter(|_| response.dragged_by(PointerButton::Primary));
            self.drag = Some(node.map_or(Drag::View, Drag::Node));
            // The pointer has come some way before it counts as dragging.
            delta = pointer.map_or(delta, |pointer| pointer - origin);
        }
        match self.drag {
            Some(Drag::Node(node)) => self.move_node(node, delta / camera.zoom),
            Some(Drag::View) => camera.pan(delta),
            None => return,
        }
        ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
        if !response.dragged() {
            shown.moved = matches!(self.drag.take(), Some(Drag::Node(_)));
        }
    }

    fn move_node(&mut self, node: usize, by: Vec2) {
        self.places[node] += by;
        if let Some(settling) = &mut self.settling {
            settling.fixed[node] = Some(self.places[node]);
        }
    }

    /// Returns whether the user asked to fit.
    fn follow_keys(&mut self, ui: &Ui, camera: &mut Camera, shown: &mut Shown) -> bool {
        let escape = self.selected.is_some();
        let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, escape, tab: false };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(shown.response.id, filter));
        if egui::Popup::is_any_open(ui.ctx()) {
            return false;
        }
        let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        for (key, direction) in ARROWS {
            if let Some(node) = self.selected.filter(|_| pressed(Modifiers::COMMAND, key)) {
                self.move_node(node, direction * KEY_STEP);
                shown.moved = true;
            } else if pressed(Modifiers::SHIFT, key) {
                camera.pan(-2.0 * KEY_STEP * direction);
            } else if pressed(Modifiers::NONE, key) {
                self.select(self.next_toward(direction, camera.center).or(self.selected));
            }
        }
        camera.follow_keys(ui);
        if let Some(node) = self.selected {
            let place = camera.to_screen(shown.response.rect) * self.places[node];
            shown.menu_at = pressed(Modifiers::SHIFT, Key::F10).then_some(place);
            shown.opened |= pressed(Modifiers::NONE, Key::Enter);
            self.selected.take_if(|_| pressed(Modifiers::NONE, Key::Escape));
        }
        pressed(Modifiers::NONE, Key::Num0)
    }

    fn next_toward(&self, direction: Vec2, middle: Pos2) -> Option<usize> {
        let places = self.places.iter().copied().enumerate().filter(|(node, _)| !self.dimmed[*node]);
        nearest_toward(places, self.selected.map(|node| self.places[node]), direction, middle)
    }
}
