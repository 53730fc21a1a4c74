//! The columns of a board. Only the cards in view are laid out.

mod moves;

use std::{collections::BTreeMap, f32::consts::FRAC_PI_2};

use egui::{
    Align, Id, Layout, Popup, Rect, Response, ScrollArea, Sense, StrokeKind, Ui, Vec2, WidgetInfo, WidgetType,
    epaint::TextShape, pos2, vec2,
};
use plenum_protocol::{TaskCard, TaskColumn, TaskId};
use plenum_widgets::{
    controls::{Button, Mark, Type, focus_ring, line, menu, region, sides},
    icons,
    theme::{Palette, height, radius, space},
};
use strum::VariantArray;

use self::moves::Drag;
use super::{face::Face, shown::Entry, words};
use crate::{action::Action, controls::keyboard_stop, shared::Shared};

const GAP: f32 = space::S;
const LANE_WIDTHS: [f32; 2] = [164.0, 300.0];
const FOLDED_WIDTH: f32 = 36.0;
/// For a title that has not been laid out yet.
const GUESSED_TITLE_ROWS: usize = 2;

struct Lane {
    column: TaskColumn,
    cards: Vec<TaskId>,
    /// Of each card, and then the end.
    tops: Vec<f32>,
}

#[derive(Default)]
pub struct Lanes {
    lanes: Vec<Lane>,
    title_rows: BTreeMap<TaskId, usize>,
    /// Only the order of priority can be changed by hand.
    is_by_priority: bool,
    shows_done: bool,
    cursor: Option<TaskId>,
    reveals_cursor: bool,
    /// Its card was moved by keyboard, and is revealed once the engine has said where to.
    follows_cursor: bool,
    pub wants_focus: bool,
    /// A menu that was opened by keyboard gives the keyboard back.
    has_lent_focus: bool,
    /// Other cards are shown, so the columns go back to their tops.
    pub rewinds: bool,
    drag: Option<Drag>,
}

impl Lanes {
    pub fn arrange(&mut self, shown: &[Entry], is_by_priority: bool) {
        let before = self.cursor_place();
        let lane = |&column| Lane { column, cards: Vec::new(), tops: vec![0.0] };
        self.lanes = TaskColumn::VARIANTS.iter().map(lane).collect();
        for card in shown {
            let Lane { cards, tops, .. } = &mut self.lanes[card.column as usize];
            let rows = self.title_rows.get(&card.id).copied().unwrap_or(GUESSED_TITLE_ROWS);
            tops.push(tops[cards.len()] + card.height_without_title + Face::title_height(rows) + GAP);
            cards.push(card.id);
        }
        self.is_by_priority = is_by_priority;
        self.reveals_cursor |= self.cursor_place() != before && std::mem::take(&mut self.follows_cursor);
        if let Some((lane, index)) = before.filter(|_| self.cursor_place().is_none()) {
            self.cursor = self.lanes[lane].near(index);
        }
    }

    pub fn select(&mut self, id: TaskId) {
        (self.cursor, self.reveals_cursor) = (Some(id), true);
    }

    /// Its lane, and its place there.
    fn cursor_place(&self) -> Option<(usize, usize)> {
        let id = self.cursor?;
        let place = |(number, lane): (usize, &Lane)| Some((number, lane.cards.iter().position(|card| *card == id)?));
        self.lanes.iter().enumerate().find_map(place)
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let whole = keyboard_stop(ui, &t!("board-cards"), true);
        ui.ctx().accesskit_node_builder(whole.id, |node| node.set_description(t!("board-keys")));
        let is_due_back = !Popup::is_any_open(ui.ctx()) && std::mem::take(&mut self.has_lent_focus);
        if std::mem::take(&mut self.wants_focus) || is_due_back {
            whole.request_focus();
            ui.request_repaint();
        }
        // The keyboard shows as a ring on a card, so one who tabs here needs one.
        if whole.gained_focus() && ui.input(|input| input.key_pressed(egui::Key::Tab)) {
            self.cursor
                .or_else(|| self.lanes.iter().find_map(|lane| lane.near(0)))
                .into_iter()
                .for_each(|id| self.select(id));
        }
        if whole.has_focus() && !Popup::is_any_open(ui.ctx()) {
            self.take_keys(ui, shared, whole.id);
        }
        let reveals = std::mem::take(&mut self.reveals_cursor).then(|| self.cursor_place()).flatten();
        let (open_lanes, folded) = if self.shows_done { (7.0, 0.0) } else { (6.0, FOLDED_WIDTH + GAP) };
        let width =
            ((whole.rect.width() - GAP - folded) / open_lanes - GAP).floor().clamp(LANE_WIDTHS[0], LANE_WIDTHS[1]);
        // The bar stays in view, since nothing else shows that there are more columns.
        let area = ScrollArea::horizontal().id_salt("lanes").auto_shrink(false).animated(false);
        ui.spacing_mut().scroll.dormant_handle_opacity = 0.4;
        area.show(ui, |ui| {
            let (_, all) = ui.allocate_space(vec2(open_lanes * (width + GAP) + GAP + folded, whole.rect.height()));
            let rect_of = |number: usize| {
                let left_top = all.min + vec2(GAP + number as f32 * (width + GAP), 0.0);
                Rect::from_min_size(left_top, vec2(width, all.height() - GAP))
            };
            for number in 0..self.lanes.len() {
                let rect = rect_of(number);
                if self.lanes[number].column == TaskColumn::Done && !self.shows_done {
                    self.folded_ui(
                        ui,
                        number,
                        rect.with_max_x(rect.left() + FOLDED_WIDTH).with_min_y(rect.top() + GAP),
                    );
                    continue;
                }
                let ui = &mut ui.new_child(egui::UiBuilder::new().id_salt(number).max_rect(rect));
                let revealed = reveals.filter(|(lane, _)| *lane == number).map(|(_, index)| index);
                self.heading_ui(ui, number);
                self.lane_ui(ui, shared, &whole, number, revealed);
            }
            if let Some((lane, _)) = reveals {
                ui.scroll_to_rect(rect_of(lane).expand(GAP), None);
            }
            if self.drag.is_some() {
                moves::scroll_at_edges(ui, whole.rect, Vec2::X);
            }
        });
        self.rewinds = false;
        self.carry(ui, shared, width);
    }

    fn heading_ui(&mut self, ui: &mut Ui, number: usize) {
        let Lane { column, cards, .. } = &self.lanes[number];
        ui.spacing_mut().item_spacing = vec2(space::S, 0.0);
        let heading = &mut sides(ui, height::TAB + space::XS, |ui| {
            if *column == TaskColumn::Done {
                self.shows_done &= !Button::icon_only(icons::CARET_RIGHT, &t!("board-fold-done")).clicked(ui);
            }
        });
        heading.add_space(space::S);
        line(heading, Type::Strong, words::column(*column));
        line(heading, Type::Faint, cards.len().to_string());
    }

    fn folded_ui(&mut self, ui: &Ui, number: usize, rect: Rect) {
        let (palette, count) = (Palette::of(ui), self.lanes[number].cards.len());
        let strip = ui.interact(rect, ui.id().with("done"), Sense::click());
        strip.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, t!("board-unfold-done", count = count)));
        let fill = if strip.hovered() { palette.hover } else { palette.panel };
        ui.painter().rect(rect, radius::CARD, fill, palette.divider(), StrokeKind::Inside);
        Mark::Icon(icons::CARET_LEFT, palette.text_muted).paint(ui, rect.center_top() + vec2(0.0, space::L));
        let mut top = rect.top() + space::XXL;
        for (role, text) in [(Type::Strong, words::column(TaskColumn::Done)), (Type::Faint, count.to_string())] {
            let galley = ui.painter().layout_no_wrap(text, role.font(), role.color(palette));
            let corner = pos2(rect.center().x + galley.size().y / 2.0, top).round();
            top += galley.size().x + space::S;
            ui.painter().add(TextShape::new(corner, galley, palette.text).with_angle(FRAC_PI_2));
        }
        focus_ring(ui, &strip);
        if strip.clicked() {
            self.shows_done = true;
            self.lanes[number].near(0).into_iter().for_each(|id| self.select(id));
        }
    }

    fn lane_ui(&mut self, ui: &mut Ui, shared: &mut Shared, whole: &Response, number: usize, revealed: Option<usize>) {
        let (view, column) = (ui.available_rect_before_wrap(), self.lanes[number].column);
        let area = ScrollArea::vertical().auto_shrink(false).animated(false).min_scrolled_height(0.0);
        let area = if self.rewinds { area.vertical_scroll_offset(0.0) } else { area };
        area.show_viewport(ui, |ui, viewport| {
            let (origin, Lane { tops, .. }) = (ui.max_rect().min, &self.lanes[number]);
            let end = tops.last().copied().unwrap_or_default();
            ui.set_min_height(end + if column == TaskColumn::Backlog { height::ROW } else { 0.0 });
            if let Some(&[top, bottom]) = revealed.and_then(|index| tops.get(index..index + 2)) {
                ui.scroll_to_rect(Rect::from_x_y_ranges(view.x_range(), origin.y + top..=origin.y + bottom), None);
            }
            let first = tops.partition_point(|top| *top <= viewport.top()).saturating_sub(1);
            let mut top = tops[first];
            for index in (first..tops.len() - 1).take(if ui.is_rect_visible(view) { usize::MAX } else { 0 }) {
                let card = shared.mirror.tasks.cards.get(&self.lanes[number].cards[index]).cloned();
                let Some(card) = card.filter(|_| top < viewport.bottom()) else { break };
                let face = Face::new(ui, &card, view.width());
                let rows_before = self.title_rows.insert(card.id, face.title_rows()).unwrap_or(GUESSED_TITLE_ROWS);
                if rows_before != face.title_rows() {
                    let growth = Face::title_height(face.title_rows()) - Face::title_height(rows_before);
                    self.lanes[number].tops[index + 1..].iter_mut().for_each(|top| *top += growth);
                    ui.request_repaint();
                }
                let rect = face.rect(origin + vec2(0.0, top));
                self.card_ui(ui, shared, whole, (&card, &face), rect);
                top += rect.height() + GAP;
            }
            if column == TaskColumn::Backlog {
                let rect = Rect::from_min_size(origin + vec2(0.0, end), vec2(view.width(), height::ROW));
                let footer = &mut region(ui, rect, Layout::left_to_right(Align::Center));
                if Button::plain(&t!("board-add-task")).icon(icons::PLUS).clicked(footer) {
                    shared.act(Action::NewTask);
                }
            }
            self.aim(ui, &shared.mirror.tasks, number, view, origin.y);
        });
    }

    fn card_ui(&mut self, ui: &mut Ui, shared: &mut Shared, whole: &Response, shown: (&TaskCard, &Face), rect: Rect) {
        let ((card, face), palette) = (shown, Palette::of(ui));
        let response = ui.interact(rect, whole.id.with(card.id), Sense::CLICK | Sense::DRAG);
        let is_marked = self.cursor == Some(card.id);
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_marked, words::name(card)));
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(words::state(card)));
        if self.drag.as_ref().is_some_and(|drag| drag.card == card.id) {
            ui.painter().rect_stroke(rect, radius::CARD, palette.divider(), StrokeKind::Inside);
            return;
        }
        let is_pointed_at = response.contains_pointer() && self.drag.is_none();
        let colors = match (is_marked, is_pointed_at) {
            (true, _) => (palette.selected, palette.accent),
            (false, true) => (palette.raised, palette.border_control),
            (false, false) => (palette.raised, palette.border),
        };
        face.paint(ui, shared, rect.min, colors);
        if is_marked && whole.has_focus() {
            ui.painter().rect_stroke(rect, radius::CARD, (2.0, palette.accent), StrokeKind::Inside);
            let value = || format!("{}, {}", words::name(card), words::state(card));
            ui.ctx().accesskit_node_builder(whole.id, |node| node.set_value(value()));
        }
        if response.clicked() {
            (self.cursor, self.wants_focus) = (Some(card.id), true);
            super::menu::open(shared, card.id);
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            (self.cursor, self.drag) = (Some(card.id), Drag::begin(ui, card.id, rect));
        }
        menu(Popup::context_menu(&response), |ui| super::menu::menu_ui(ui, shared, card));
        let more = menu_ids(whole.id, card.id);
        let is_wanted = is_marked && (whole.has_focus() || ui.memory(|memory| memory.had_focus_last_frame(whole.id)));
        more_ui(ui, shared, card, (more, rect, colors.0), is_pointed_at || is_wanted);
        if let Some(reason) = card.reason.as_ref().filter(|_| is_pointed_at && !Popup::is_any_open(ui.ctx())) {
            let lines = Vec::from_iter([words::reason(reason).1].into_iter().chain(words::explanation(card)));
            response.on_hover_text(lines.join("\n"));
        }
    }
}

/// Of the button for a card's menu, and of that menu.
fn menu_ids(board: Id, card: TaskId) -> [Id; 2] {
    ["more", "menu"].map(|part| board.with((card, part)))
}

/// The button for a card's menu, which covers the title's corner and so shows only while it may be wanted.
fn more_ui(ui: &mut Ui, shared: &mut Shared, card: &TaskCard, place: ([Id; 2], Rect, egui::Color32), is_wanted: bool) {
    let ([id, popup], rect, fill) = place;
    if !(is_wanted || ui.memory(|memory| memory.has_focus(id)) || Popup::is_id_open(ui.ctx(), popup)) {
        return;
    }
    let (palette, rect) =
        (Palette::of(ui), Rect::from_min_size(rect.right_top() + vec2(-28.0, 6.0), Vec2::splat(22.0)));
    let button = ui.interact(rect, id, Sense::click());
    let name = || t!("control-of", control = t!("board-card-menu"), name = card.id.to_string());
    button.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, name()));
    ui.painter().rect_filled(rect, radius::CONTROL, if button.hovered() { palette.hover } else { fill });
    Mark::Icon(icons::DOTS_THREE, palette.text).paint(ui, rect.center());
    focus_ring(ui, &button);
    menu(Popup::menu(&button).id(popup), |ui| super::menu::menu_ui(ui, shared, card));
}

impl Lane {
    /// The card at `index`, or else the last.
    fn near(&self, index: usize) -> Option<TaskId> {
        self.cards.get(index).or(self.cards.last()).copied()
    }
}
