//! Tasks as rows: a board's list, and those at work in the Activity panel.

use egui::{Align, Layout, Popup, Ui};
use plenum_protocol::{TaskCard, TaskId, TaskReason};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, icon_text, line, menu, region, sides},
    icons,
    theme::{Palette, height, space},
};

use super::{Tasks, words};
use crate::{
    controls::{Cursor, List, cell, number_cell},
    format,
    shared::Shared,
};

const ROW_HEIGHT: f32 = 36.0;
const NUMBER_WIDTH: f32 = 52.0;
const COST_WIDTH: f32 = 96.0;
const COLUMN_WIDTH: f32 = 120.0;
/// Narrower than these, the column's or project's name gives way, and then the agent and the cost.
const WIDE_WIDTH: f32 = 860.0;
const ROOMY_WIDTH: f32 = 640.0;
/// Of the Activity panel's height.
const AT_WORK_SHARE: f32 = 0.45;

pub fn show(
    ui: &mut Ui,
    shared: &mut Shared,
    cursor: &mut Cursor,
    shown: (usize, &dyn Fn(usize) -> TaskId),
    names_project: bool,
) {
    let (count, id_at) = shown;
    let list = List { name: &t!("board-cards"), count, row_height: ROW_HEIGHT, is_selection: false };
    let chosen = cursor.show(ui, &list, |ui, index| {
        let Some(card) = shared.mirror.tasks.cards.get(&id_at(index)).cloned() else { return String::new() };
        let ui = &mut ui.new_child(egui::UiBuilder::new().id(ui.id().with(card.id)));
        row_ui(ui, shared, &card, names_project);
        words::name(&card)
    });
    chosen.into_iter().for_each(|index| super::menu::open(shared, id_at(index)));
}

fn row_ui(ui: &mut Ui, shared: &mut Shared, card: &TaskCard, names_project: bool) {
    let (palette, width, from_left) = (Palette::of(ui), ui.available_width(), Layout::left_to_right(Align::Center));
    let rest = &mut sides(ui, ROW_HEIGHT, |ui| {
        cell(ui, 3.0 * height::ROW, Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let name = t!("control-of", control = t!("board-card-menu"), name = card.id.to_string());
            let more = Button::icon_only(icons::DOTS_THREE, &name).show(ui);
            menu(Popup::menu(&more), |ui| super::menu::menu_ui(ui, shared, card));
            super::menu::controls_ui(ui, shared, card);
        });
        if width > ROOMY_WIDTH {
            number_cell(ui, COST_WIDTH, Type::Muted, words::cost(card));
            cell(ui, width * 0.13, from_left, |ui| {
                if let Some(agent) = &card.agent {
                    let avatar = Mark::Avatar(shared.avatar(agent));
                    icon_text(ui, avatar, Type::Muted, palette.text_muted, format::agent_title(agent));
                }
            });
        }
        cell(ui, (width * 0.2).max(130.0), from_left, |ui| state_ui(ui, card));
        if width > WIDE_WIDTH {
            let project = shared.mirror.tasks.project(card.project).filter(|_| names_project);
            let place = project.map_or_else(|| words::column(card.column), |project| project.name.clone());
            cell(ui, COLUMN_WIDTH, from_left, |ui| drop(line(ui, Type::Muted, place)));
        }
    });
    cell(rest, NUMBER_WIDTH, from_left, |ui| drop(line(ui, Type::Faint, card.id.to_string())));
    line(rest, Type::Body, &card.title);
}

fn state_ui(ui: &mut Ui, card: &TaskCard) {
    let palette = Palette::of(ui);
    let Some(reason) = &card.reason else {
        let sign = match (card.is_running, card.is_merged()) {
            (true, _) => Mark::Ticker,
            (false, true) => Mark::Icon(icons::GIT_MERGE, palette.success),
            (false, false) => Mark::Icon(icons::CIRCLE_DASHED, palette.text_faint),
        };
        icon_text(ui, sign, Type::Body, palette.text_muted, words::progress(card));
        return;
    };
    let ((icon, why), color) = (words::reason(reason), words::reason_color(palette, reason));
    let shown = icon_text(ui, Mark::Icon(icon, color), Type::Body, color, why);
    words::explanation(card).map(|words| shown.on_hover_text(words));
}

/// Those that were paused stay, so that they can be resumed where they were paused. With none it takes no room.
pub fn at_work_ui(ui: &mut Ui, shared: &mut Shared, cursor: &mut Cursor) {
    Tasks::want(shared);
    let is_shown =
        |card: &&TaskCard| card.is_running || card.reason == Some(TaskReason::TaskPaused) && !card.is_archived;
    let shown = Vec::from_iter(shared.mirror.tasks.cards.values().filter(is_shown).map(|card| card.id));
    if shown.is_empty() {
        return;
    }
    let rows_height = (shown.len() as f32 * ROW_HEIGHT).min(ui.available_height() * AT_WORK_SHARE);
    card(ui).inner_margin(space::XS).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let heading = &mut sides(ui, height::ROW, |_| {});
        heading.add_space(space::M);
        line(heading, Type::Section, t!("board-at-work"));
        let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), rows_height));
        show(
            &mut region(ui, rect, Layout::top_down(Align::Min)),
            shared,
            cursor,
            (shown.len(), &|index| shown[index]),
            true,
        );
    });
}
