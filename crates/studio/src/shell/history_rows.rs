//! The sidebar's rows for history: conversations under their headings, or a search's hits.

use egui::{Align, Color32, Id, Key, Layout, Modifiers, Popup, Rect, Response, Ui, vec2};
use jiff::{ZonedDateTime, civil::Date};
use plenum_protocol::{Hit, Outline, Problem};
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, line, menu, region, text},
    icons,
    theme::{Palette, height, space},
};

use super::{
    history::{History, Pages},
    sidebar::words_ui,
};
use crate::{action::Action, arrange, format, i18n, panels::Tab, shared::Shared};

/// A narrow row has room for little before the match.
const LEAD_CHARACTERS: usize = 10;

pub enum Line {
    Gap,
    Heading(fn() -> String),
    Day(Date),
    Nothing(fn() -> String),
    Failure(Problem),
    Outline(usize),
    /// The conversation of the hit with this index, and of those that follow it.
    HitTitle(usize),
    Snippet(usize),
}

fn outlines(history: &History) -> &Pages<Outline> {
    if history.shows_archive { &history.archived } else { &history.listed }
}

fn closing_line<T>(pages: &Pages<T>, nothing: fn() -> String) -> Option<Line> {
    let is_empty = pages.is_known && pages.items.is_empty();
    pages.problem.clone().map(Line::Failure).or(is_empty.then_some(Line::Nothing(nothing)))
}

pub fn lines(history: &History) -> Vec<Line> {
    let mut lines = Vec::new();
    if history.is_searching() {
        let mut last = None;
        for (index, hit) in history.hits.items.iter().enumerate() {
            if last.replace(hit.outline.id) != Some(hit.outline.id) {
                lines.push(Line::HitTitle(index));
            }
            lines.extend(hit.message.map(|_| Line::Snippet(index)));
        }
        lines.extend(closing_line(&history.hits, || t!("nothing-matches")));
        return lines;
    }
    let pages = outlines(history);
    if history.shows_archive {
        lines.push(Line::Heading(|| t!("archived")));
    } else if pages.items.is_empty() {
        lines.push(Line::Heading(|| t!("history")));
    }
    let mut last = None;
    for (index, outline) in pages.items.iter().enumerate() {
        let day = (!outline.pinned).then(|| format::local(outline.updated_at).date());
        if !history.shows_archive && last != Some(day) {
            lines.extend(last.replace(day).map(|_| Line::Gap));
            lines.push(day.map_or(Line::Heading(|| t!("pinned")), Line::Day));
        }
        lines.push(Line::Outline(index));
    }
    let nothing: fn() -> String =
        if history.shows_archive { || t!("none-archived") } else { || t!("no-conversations") };
    lines.extend(closing_line(pages, nothing));
    lines
}

impl Line {
    pub fn show(&self, ui: &mut Ui, shared: &mut Shared, history: &History, current: Option<Tab>) {
        match self {
            Self::Gap => drop(ui.allocate_space(vec2(1.0, height::ROW))),
            Self::Heading(words) => words_ui(ui, Type::Section, words(), None),
            Self::Day(date) => words_ui(ui, Type::Section, format::day(*date, ZonedDateTime::now().date()), None),
            Self::Nothing(words) => words_ui(ui, Type::Faint, words(), None),
            Self::Failure(problem) => words_ui(ui, Type::Muted, i18n::cause(problem), None),
            Self::Outline(index) => outline_ui(ui, shared, &outlines(history).items[*index], current),
            Self::HitTitle(index) => hit_title_ui(ui, shared, &history.hits.items[*index]),
            Self::Snippet(index) => snippet_ui(ui, shared, &history.hits.items[*index]),
        }
    }
}

fn tab_of(outline: &Outline) -> Tab {
    Tab::of(outline.kind, outline.id)
}

fn outline_ui(ui: &mut Ui, shared: &mut Shared, outline: &Outline, current: Option<Tab>) {
    let tab = tab_of(outline);
    let is_asking = shared.mirror.inbox.askers().conversations.contains(&outline.id);
    let sign = match &outline.winner {
        _ if is_asking => Some(Mark::Icon(icons::HAND, Palette::of(ui).warning)),
        _ if shared.mirror.is_running(outline.id) => Some(Mark::Ticker),
        winner => winner.as_ref().map(|winner| Mark::Avatar(shared.avatar(winner))),
    };
    let row = Row::new(&outline.title).icon(ui, tab.icon()).trailing(sign).selected(current == Some(tab));
    if row_with_menu(ui, shared, row, Id::new(("sidebar", tab)), outline).clicked() {
        shared.later(move |studio, _| studio.open(tab));
    }
}

/// The menu opens by a right click, by Shift+F10, or by a button that shows under the pointer.
fn row_with_menu(ui: &mut Ui, shared: &mut Shared, row: Row, id: Id, outline: &Outline) -> Response {
    let rect = Rect::from_min_size(ui.next_widget_position(), vec2(ui.available_width(), height::ROW));
    let menu_id = id.with("menu");
    let is_open = Popup::is_id_open(ui.ctx(), menu_id);
    let has_button = is_open || ui.rect_contains_pointer(rect);
    let room_for_button = Some(Mark::Icon(icons::DOTS_THREE, Color32::TRANSPARENT));
    let response = if has_button { row.trailing(room_for_button) } else { row }.id(id).show(ui);
    let mut toggled = response.secondary_clicked()
        || response.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10));
    if has_button {
        let end = &mut region(ui, rect.shrink(2.0), Layout::right_to_left(Align::Center));
        toggled |= Button::icon_only(icons::DOTS_THREE, &t!("row-menu")).side(24.0).clicked(end);
    }
    let popup = Popup::from_response(&response).id(menu_id).kind(egui::PopupKind::Menu);
    menu(popup.open_memory(toggled.then_some(egui::SetOpenCommand::Toggle)), |ui| {
        for action in Action::on_conversation(outline) {
            if action.menu_item(ui, true) {
                arrange::perform(shared, action, outline);
            }
        }
    });
    response
}

/// The positions of the matched characters, among those of the snippet from the byte `start` on.
fn matched(hit: &Hit, start: usize) -> impl Iterator<Item = u32> {
    let places = hit.snippet[start..].char_indices().zip(0..);
    let is_matched = move |at: usize| hit.matches.iter().any(|range| range.contains(&(start + at)));
    places.filter(move |((at, _), _)| is_matched(*at)).map(|(_, position)| position)
}

fn hit_title_ui(ui: &mut Ui, shared: &mut Shared, hit: &Hit) {
    let (tab, is_title) = (tab_of(&hit.outline), hit.message.is_none());
    let (title, matched) =
        if is_title { (&hit.snippet, matched(hit, 0).collect()) } else { (&hit.outline.title, Vec::new()) };
    let detail = if hit.outline.archived { t!("archived") } else { String::new() };
    let row = Row::new(title).icon(ui, tab.icon()).matched(&matched).detail(&detail);
    if row_with_menu(ui, shared, row, Id::new(("hit", tab, hit.message)), &hit.outline).clicked() {
        open(shared, hit);
    }
}

fn snippet_ui(ui: &mut Ui, shared: &mut Shared, hit: &Hit) {
    let lead = &hit.snippet[..hit.matches.first().map_or(0, |first| first.start)];
    let cut = lead.char_indices().rev().nth(LEAD_CHARACTERS).map(|(cut, _)| cut);
    let start = cut.map_or(0, |cut| lead[cut..].find(' ').map_or(cut, |gap| cut + gap + 1));
    let label = format!("{}{}", if start > 0 { "…" } else { "" }, &hit.snippet[start..]);
    let matched: Vec<_> = matched(hit, start).map(|position| position + u32::from(start > 0)).collect();
    let indent = Mark::Icon(icons::ARROW_ELBOW_DOWN_RIGHT, Palette::of(ui).border_control);
    let response = Row::new(&label).id(Id::new(("snippet", hit.message))).leading(indent).matched(&matched).show(ui);
    let response = response.on_hover_ui(|ui| {
        ui.spacing_mut().item_spacing.y = space::XS;
        line(ui, Type::Caption, format::day(format::local(hit.outline.updated_at).date(), ZonedDateTime::now().date()));
        text(ui, Type::Body, &hit.snippet);
    });
    if response.clicked() {
        open(shared, hit);
    }
}

pub fn open(shared: &mut Shared, hit: &Hit) {
    let (tab, message) = (tab_of(&hit.outline), hit.message);
    // As the message spells it, which may differ from what was typed in case and accents.
    let needle = hit.matches.first().map(|first| hit.snippet[first.clone()].to_owned()).unwrap_or_default();
    shared.later(move |studio, _| match message {
        Some(message) => studio.reveal(tab, message, needle),
        None => studio.open(tab),
    });
}
