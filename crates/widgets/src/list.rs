//! A long list of items whose heights are known only once they have been drawn.
//!
//! The view is tied to one item, not to a distance from the top, so nothing that changes elsewhere can move it.

use std::collections::HashMap;
use std::ops::Range;

use egui::style::ScrollAnimation;
use egui::{
    Align, AsIdSalt, Key, Layout, Modifiers, Rect, ScrollArea, Ui, UiBuilder, UiKind, UiStackInfo, Vec2, pos2, vec2,
};

use crate::heights::Heights;
use crate::theme::space;

const ITEM_TAG: &str = "feed item";
/// These two bound the number of items that a frame draws.
const LEAST_GUESS: f32 = 16.0;
const LEAST_HEIGHT: f32 = 1.0;
/// Heights of items that have left the list are kept up to this number, in case they return.
const SPARE_HEIGHTS: usize = 4096;
const UNNOTICED_POINTS: f64 = 0.1;

/// A list that starts at its end and follows it until the reader scrolls up.
#[derive(Default)]
pub struct Feed {
    keys: Vec<u64>,
    heights: Heights,
    measured: HashMap<u64, f32>,
    keys_changed: bool,
    anchor: Anchor,
    left_end: bool,
    wanted_index: Option<usize>,
    wanted_pages: f32,
    visible: Range<usize>,
    last_redone_frame: Option<u64>,
}

/// The top of the view lies `depth` below the top of this item. Items before it stand on it, and the rest hang from it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Anchor {
    index: usize,
    depth: f64,
}

impl Feed {
    /// Fills the available space with `count` items, with no gap between them.
    ///
    /// `describe` gives an item's unique, stable key and a guess at its height. It is asked about every item only at
    /// first and after [`Self::invalidate`].
    pub fn show(
        &mut self,
        ui: &mut Ui,
        id_salt: impl AsIdSalt,
        count: usize,
        describe: impl FnMut(usize) -> (u64, f32),
        mut draw: impl FnMut(&mut Ui, usize),
    ) {
        self.take_items(count, describe);
        self.settle_anchor(ui.available_height());
        let offset = self.view_top().max(0.0) as f32;
        let area = ScrollArea::vertical().id_salt(id_salt).auto_shrink(false).animated(false);
        let area = area.min_scrolled_height(0.0).content_margin(0).vertical_scroll_offset(offset);
        let top = ui.available_rect_before_wrap().top();
        let output = area.show_viewport(ui, |ui, viewport| {
            self.draw_items(ui, Rect::from_min_size(pos2(ui.max_rect().left(), top), viewport.size()), &mut draw);
            let below_view_top = self.heights.sum(count) - self.view_top();
            ui.set_min_height((offset + below_view_top as f32).max(0.0));
        });

        let scrolled = output.state.offset.y - offset;
        let reached_end = output.state.offset.y >= output.content_size.y - output.inner_rect.height();
        let left_end = !reached_end && (self.left_end || scrolled < 0.0);
        if left_end != self.left_end || (left_end && scrolled != 0.0) {
            ui.request_repaint();
        }
        self.left_end = left_end;
        self.anchor.depth += f64::from(scrolled);
        if scrolled < 0.0 && output.state.offset.y == 0.0 {
            self.anchor = Anchor::default();
        }
    }

    /// Says that keys have changed. Items that were only added at the end need no notice.
    pub fn invalidate(&mut self) {
        self.keys_changed = true;
    }

    /// Brings the item to the top of the view, as far as the list is long enough, at the next `show`.
    pub fn scroll_to(&mut self, index: usize) {
        self.wanted_index = Some(index);
        self.left_end = true;
    }

    pub fn scroll_to_end(&mut self) {
        (self.wanted_index, self.wanted_pages, self.left_end) = (None, 0.0, false);
    }

    /// Scrolls by a screen at the next `show`: up for -1, down for 1.
    pub fn page(&mut self, direction: f32) {
        self.wanted_pages += direction;
        self.left_end |= direction < 0.0;
    }

    pub fn is_at_end(&self) -> bool {
        !self.left_end
    }

    /// The items that the last `show` drew.
    pub fn visible(&self) -> Range<usize> {
        self.visible.clone()
    }

    fn view_top(&self) -> f64 {
        self.heights.sum(self.anchor.index) + self.anchor.depth
    }

    fn take_items(&mut self, count: usize, mut describe: impl FnMut(usize) -> (u64, f32)) {
        let known = self.keys.len();
        let anchor_key = self.keys.get(self.anchor.index).copied();
        let starts_over = std::mem::take(&mut self.keys_changed)
            || count < known
            || self.keys.last().is_some_and(|last| describe(known - 1).0 != *last);
        if starts_over {
            self.keys.clear();
            self.heights.truncate(0);
        }
        for (key, guess) in (self.keys.len()..count).map(describe) {
            self.keys.push(key);
            let guess = if guess.is_finite() { guess.round().max(LEAST_GUESS) } else { LEAST_GUESS };
            self.heights.push(self.measured.get(&key).copied().unwrap_or(guess));
        }
        if !starts_over {
            return;
        }
        match self.keys.iter().position(|key| Some(*key) == anchor_key) {
            Some(index) => self.anchor.index = index,
            // What took its place is read from its start.
            None => self.anchor = Anchor { index: self.anchor.index.min(count), depth: self.anchor.depth.min(0.0) },
        }
        if self.measured.len() > count + SPARE_HEIGHTS {
            self.measured = self.keys.iter().filter_map(|key| Some((*key, *self.measured.get(key)?))).collect();
        }
    }

    /// Applies what was asked for, and ties the view to an item that is inside it.
    fn settle_anchor(&mut self, view_height: f32) {
        let count = self.keys.len();
        if let Some(index) = self.wanted_index.take() {
            self.anchor = Anchor { index: index.min(count.saturating_sub(1)), depth: 0.0 };
        }
        self.anchor.depth += f64::from(std::mem::take(&mut self.wanted_pages) * page_points(view_height));
        let view_height = f64::from(view_height);
        if !self.left_end || self.view_top() >= self.heights.sum(count) {
            self.anchor = Anchor { index: count, depth: -view_height };
        }
        let view_top = self.view_top();
        let first = self.heights.count_above(view_top);
        if view_top < 0.0 {
            self.anchor = Anchor::default();
        } else if first > self.anchor.index || self.anchor.depth < -view_height {
            self.anchor = Anchor { index: first, depth: view_top - self.heights.sum(first) };
        }
    }

    fn draw_items(&mut self, ui: &mut Ui, view: Rect, draw: &mut impl FnMut(&mut Ui, usize)) {
        let (Anchor { index: anchor, depth }, count) = (self.anchor, self.keys.len());
        let first = self.heights.count_above(self.view_top()).min(anchor);
        let mut first_depth = self.view_top() - self.heights.sum(first);
        let anchor_top = view.top() - depth as f32;
        let (mut index, mut y) = (first, view.top() - first_depth as f32);
        let (mut misplaced, mut misplaced_newcomer, mut resized) = (false, false, false);
        while index < count {
            if index == anchor {
                y = anchor_top;
            } else if index > anchor && y >= view.bottom() {
                break;
            }
            let is_newcomer = !self.visible.contains(&index) || !self.measured.contains_key(&self.keys[index]);
            // One that is taller than was guessed must not cover the items that it stands on.
            let floor = if index < anchor && is_newcomer { anchor_top } else { f32::INFINITY };
            let room = Rect::from_min_size(pos2(view.left(), y), vec2(ui.available_width(), view.height()));
            let (height, growth) = draw_item(ui, self.keys[index], room, floor, |ui| draw(ui, index));
            let differs = (f64::from(height) - self.heights.get(index)).abs() > UNNOTICED_POINTS;
            resized |= differs || growth != 0.0;
            misplaced |= differs && index < anchor;
            misplaced_newcomer |= differs && index < anchor && is_newcomer;
            self.measured.insert(self.keys[index], height + growth);
            self.heights.set(index, height + growth);
            first_depth += f64::from(growth);
            self.anchor.depth += f64::from(if index >= anchor { growth } else { 0.0 });
            y += height;
            index += 1;
        }
        self.visible = first..index;
        if !misplaced || !self.left_end {
            self.anchor = Anchor { index: first, depth: first_depth };
        }
        if misplaced || (resized && !self.left_end) {
            ui.request_repaint();
        }
        // In fast scrolling nobody sees the slip, and doing every frame twice would slow it.
        let frame = ui.ctx().cumulative_frame_nr();
        if misplaced_newcomer && self.last_redone_frame.is_none_or(|last| last + 1 < frame) {
            self.last_redone_frame = Some(frame);
            ui.ctx().request_discard("an item's height was guessed wrong");
        }
    }
}

/// Returns the height that the item took, and what it reported to [`make_up_for_growth`].
fn draw_item(ui: &mut Ui, key: u64, room: Rect, floor: f32, draw: impl FnOnce(&mut Ui)) -> (f32, f32) {
    let id = ui.id().with(key);
    let builder = UiBuilder::new().id(id).max_rect(room).layout(Layout::top_down(Align::Min));
    let mut item = ui.new_child(builder.ui_stack_info(UiStackInfo::default().with_tag(ITEM_TAG)));
    item.shrink_clip_rect(Rect::everything_above(floor));
    draw(&mut item);
    let growth = ui.data_mut(|data| data.remove_temp(item.stack().id)).unwrap_or(0.0);
    (item.min_rect().height().max(LEAST_HEIGHT), growth)
}

/// Keeps the view still although the caller will be `points` taller above it from the next frame on.
pub(crate) fn make_up_for_growth(ui: &Ui, points: f32) {
    let mut inside_scroll_area = ui.stack().iter().take_while(|outer| outer.kind() != Some(UiKind::ScrollArea));
    match inside_scroll_area.find(|outer| outer.tags().contains(ITEM_TAG)) {
        Some(item) => ui.data_mut(|data| *data.get_temp_mut_or_default::<f32>(item.id) += points),
        None => scroll_down(ui, points),
    }
}

pub(crate) fn scroll_down(ui: &Ui, points: f32) {
    ui.scroll_with_delta_animation(-points * Vec2::Y, ScrollAnimation::none());
}

/// Scrolls the area that `ui` is in by Page Up and Page Down.
pub fn page_with_keys(ui: &Ui) {
    for (key, direction) in [(Key::PageUp, -1.0), (Key::PageDown, 1.0)] {
        if ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)) {
            scroll_down(ui, direction * page_points(ui.clip_rect().height()));
        }
    }
}

/// A page leaves a line of the last one in view.
pub(crate) fn page_points(view_height: f32) -> f32 {
    (view_height - space::XXL).max(space::XXL)
}
