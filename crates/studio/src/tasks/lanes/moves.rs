//! Moving through the board and moving its cards, by pointer and by keyboard.

use egui::{CursorIcon, Key, LayerId, Modifiers, Order, Rect, Ui, UiBuilder, Vec2};
use plenum_protocol::{TaskCard, TaskColumn, TaskCommand, TaskId};
use plenum_widgets::theme::{Palette, radius};

use super::{GAP, Lanes};
use crate::{
    controls::{presses, presses_with},
    shared::Shared,
    tasks::{Tasks, face::Face, menu},
};

/// A card held this near an edge scrolls what is behind it.
const EDGE_WIDTH: f32 = 32.0;
const SCROLL_POINTS_A_SECOND: f32 = 900.0;

pub struct Drag {
    pub card: TaskId,
    /// From its corner to where it is held.
    grip: Vec2,
    /// What letting go now would do.
    landing: Option<TaskCommand>,
}

impl Drag {
    pub fn begin(ui: &Ui, card: TaskId, rect: Rect) -> Option<Self> {
        Some(Self { card, grip: ui.input(|input| input.pointer.press_origin())? - rect.min, landing: None })
    }
}

impl Lanes {
    /// What puts `card` above the one at `index` in a lane, if that is a change and may be made.
    fn landing(&self, card: &TaskCard, lane: usize, index: usize) -> Option<TaskCommand> {
        let (column, cards) = (self.lanes[lane].column, &self.lanes[lane].cards);
        let before = cards.get(index).copied().filter(|_| self.is_by_priority);
        if column != card.column {
            return menu::to_column(card, column, before);
        }
        let stays = before == Some(card.id) || cards[..index].last() == Some(&card.id);
        let is_ordered = self.is_by_priority && column != TaskColumn::Done;
        (is_ordered && !stays).then_some(TaskCommand::Move { id: card.id, column, before })
    }

    /// Shows whether the lane in `view`, whose cards begin at `top`, takes the card that is held, and where.
    pub(super) fn aim(&mut self, ui: &Ui, tasks: &Tasks, lane: usize, view: Rect, top: f32) {
        let Some(card) = self.drag.as_ref().and_then(|drag| tasks.cards.get(&drag.card)) else { return };
        let (palette, column, tops) = (Palette::of(ui), self.lanes[lane].column, &self.lanes[lane].tops);
        let column_rect = view.expand2(Vec2::new(GAP / 2.0, 0.0)).with_min_y(view.top() - 2.0 * EDGE_WIDTH);
        let pointer = ui.input(|input| input.pointer.interact_pos()).filter(|pointer| column_rect.contains(*pointer));
        if menu::to_column(card, column, None).is_some() {
            let strength = if pointer.is_some() { 0.12 } else { 0.05 };
            ui.painter().rect_filled(view, radius::CARD, palette.accent.gamma_multiply(strength));
        }
        let Some(pointer) = pointer else { return };
        scroll_at_edges(ui, view, Vec2::Y);
        let index = tops.array_windows().take_while(|[above, below]| top + (above + below) / 2.0 < pointer.y).count();
        let landing = self.landing(card, lane, index);
        if self.is_by_priority && matches!(landing, Some(TaskCommand::Move { .. })) {
            let y = (top + tops[index] - GAP / 2.0).max(view.top() + 1.0);
            ui.painter().hline(view.x_range(), y, (2.0, palette.accent));
        }
        self.drag.iter_mut().for_each(|drag| drag.landing.clone_from(&landing));
    }

    /// Paints the card that is held, and puts it down once the button is let go. Escape puts it back.
    pub(super) fn carry(&mut self, ui: &mut Ui, shared: &mut Shared, width: f32) {
        let Some(drag) = &mut self.drag else { return };
        let (landing, grip) = (drag.landing.take(), drag.grip);
        let card = shared.mirror.tasks.cards.get(&drag.card).cloned();
        let (pointer, is_held, is_cancelled) = ui.input(|input| {
            (input.pointer.interact_pos(), input.pointer.primary_down(), input.key_pressed(Key::Escape))
        });
        let Some((card, pointer)) = card.zip(pointer).filter(|_| is_held && !is_cancelled) else {
            landing.filter(|_| !is_cancelled).into_iter().for_each(|command| shared.link.tell(command));
            (self.drag, self.wants_focus) = (None, true);
            return ui.request_repaint();
        };
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        let layer = LayerId::new(Order::Tooltip, ui.id().with("held card"));
        let (above, palette) = (&mut ui.new_child(UiBuilder::new().layer_id(layer)), Palette::of(ui));
        above.set_clip_rect(ui.ctx().content_rect());
        above.multiply_opacity(0.9);
        Face::new(above, &card, width).paint(above, shared, pointer - grip, (palette.raised, palette.accent));
    }

    /// Arrows move the cursor, and with Shift its card.
    pub(super) fn take_keys(&mut self, ui: &Ui, shared: &mut Shared, board: egui::Id) {
        // A plain key matches with Shift too, so those with Shift are taken first.
        let [carried, moved] = [Modifiers::SHIFT, Modifiers::NONE].map(|modifiers| {
            let count = |key| presses_with(ui, modifiers, key) as isize;
            (count(Key::ArrowRight) - count(Key::ArrowLeft), count(Key::ArrowDown) - count(Key::ArrowUp))
        });
        let (home, end, enter) = (presses(ui, Key::Home), presses(ui, Key::End), presses(ui, Key::Enter));
        let shown_lanes = self.lanes.len() - usize::from(!self.shows_done);
        let Some((lane, index)) = self.cursor_place().filter(|(lane, _)| *lane < shown_lanes) else {
            let first = self.lanes[..shown_lanes].iter().find_map(|lane| lane.near(0));
            return first.filter(|_| moved != (0, 0)).into_iter().for_each(|id| self.select(id));
        };
        let (id, count) = (self.lanes[lane].cards[index], self.lanes[lane].cards.len());
        if carried != (0, 0) {
            let to_lane = lane.saturating_add_signed(carried.0.signum()).min(shown_lanes - 1);
            let to_index = match carried {
                (0, down) => index.saturating_add_signed(down + isize::from(down > 0)).min(count),
                _ => self.lanes[to_lane].cards.len(),
            };
            let landing = shared.mirror.tasks.cards.get(&id).and_then(|card| self.landing(card, to_lane, to_index));
            landing.into_iter().for_each(|command| shared.link.tell(command));
            self.follows_cursor = true;
        } else if moved != (0, 0) || home + end > 0 {
            let filled = Vec::from_iter((0..shown_lanes).filter(|lane| !self.lanes[*lane].cards.is_empty()));
            let across = filled.partition_point(|other| *other < lane).saturating_add_signed(moved.0);
            let index = (index.saturating_add_signed(moved.1) + end * count).saturating_sub(home * count);
            self.lanes[filled[across.min(filled.len() - 1)]].near(index).into_iter().for_each(|id| self.select(id));
        } else if enter > 0 {
            menu::open(shared, id);
        } else if ui.input(|input| input.key_released(Key::Space)) {
            // On release, or the same press would also work the button that gets the keyboard.
            let [button, popup] = super::menu_ids(board, id);
            egui::Popup::open_id(ui.ctx(), popup);
            ui.memory_mut(|memory| memory.request_focus(button));
            (self.reveals_cursor, self.has_lent_focus) = (true, true);
        }
    }
}

pub fn scroll_at_edges(ui: &Ui, view: Rect, axis: Vec2) {
    let (pointer, seconds) = ui.input(|input| (input.pointer.interact_pos(), input.stable_dt.min(0.1)));
    let Some(pointer) = pointer else { return };
    let depth = (view.shrink(EDGE_WIDTH).clamp(pointer) - pointer).dot(axis) / EDGE_WIDTH;
    if depth != 0.0 {
        ui.scroll_with_delta(axis * depth.clamp(-1.0, 1.0) * SCROLL_POINTS_A_SECOND * seconds);
        ui.request_repaint();
    }
}
