//! The strip of panels at the window's left edge, and the main menu under its logo.

use std::f32::consts::TAU;

use egui::{Align, IconData, Layout, Popup, Sense, Ui, Vec2, WidgetInfo, WidgetType, vec2};
use plenum_widgets::{
    controls::{Button, Type, divider, focus_ring, logo, menu, region, submenu, text},
    icons,
    theme::{DARK, Palette, space},
};

use crate::{
    Studio,
    action::{Action, Group},
    panels::Tab,
};

pub const WIDTH: f32 = 48.0;
const BUTTON_SIDE: f32 = 32.0;

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    let rect = ui.max_rect();
    if studio.sidebar.is_shown() {
        ui.painter().vline(rect.right() - 0.5, rect.top() + space::S..=rect.bottom(), Palette::of(ui).divider());
    }
    let inner = rect.shrink2(vec2(0.0, space::S));
    let current = studio.dock.current();

    let fixed = if studio.sidebar.is_shown() { 2.0 } else { 3.0 };
    let above = inner.with_max_y(inner.bottom() - fixed * (BUTTON_SIDE + space::XS));
    let top = &mut region(ui, above, Layout::top_down(Align::Center));
    top.spacing_mut().item_spacing.y = space::XS;
    menu_ui(top, studio);
    panels_ui(top, studio, current);

    let bottom = &mut region(ui, inner.translate(vec2(0.0, space::XS)), Layout::bottom_up(Align::Center));
    bottom.spacing_mut().item_spacing.y = space::XS;
    entry_ui(bottom, studio, Action::GoToSettings, current == Some(Tab::Settings));
    inbox_ui(bottom, studio, current == Some(Tab::Inbox));
    if !studio.sidebar.is_shown() {
        entry_ui(bottom, studio, Action::ToggleSidebar, false);
    }
}

/// Those that a low window has no room for go in a menu.
fn panels_ui(ui: &mut Ui, studio: &mut Studio, current: Option<Tab>) {
    let entries = [
        (Action::GoToCompare, matches!(current, Some(Tab::Compare(_)))),
        (Action::GoToChat, matches!(current, Some(Tab::Chat(_)))),
        (Action::GoToAssistants, current == Some(Tab::Assistants)),
        (Action::GoToMesh, current == Some(Tab::Mesh)),
        (Action::GoToWorkflows, current.is_some_and(Tab::is_about_workflows)),
        (Action::GoToSkills, current.is_some_and(Tab::is_about_skills)),
        (Action::GoToTasks, current.is_some_and(Tab::is_about_tasks)),
        (Action::GoToTerminal, current.and_then(Tab::terminal).is_some()),
        (Action::GoToEvaluations, current == Some(Tab::Evaluations)),
        (Action::GoToWelcome, current == Some(Tab::Welcome)),
        (Action::GoToActivity, current == Some(Tab::Activity)),
    ];
    let fitting = ((ui.available_height() + space::XS) / (BUTTON_SIDE + space::XS)) as usize;
    let (shown, rest) =
        entries.split_at(if fitting < entries.len() { fitting.saturating_sub(1) } else { entries.len() });
    shown.iter().for_each(|(action, selected)| entry_ui(ui, studio, *action, *selected));
    if !rest.is_empty() {
        let (name, selected) = (t!("more-panels"), rest.iter().any(|(_, selected)| *selected));
        let more = Button::icon_only(icons::DOTS_THREE, &name).side(BUTTON_SIDE).selected(selected).show(ui);
        menu(Popup::menu(&more), |ui| {
            for (action, _) in rest {
                action.menu_item(ui, true).then(|| studio.shared.act(*action));
            }
        });
    }
}

fn entry_ui(ui: &mut Ui, studio: &mut Studio, action: Action, selected: bool) {
    if Button::icon_only(action.icon(), &action.label()).side(BUTTON_SIDE).selected(selected).clicked(ui) {
        studio.shared.act(action);
    }
}

fn inbox_ui(ui: &mut Ui, studio: &mut Studio, selected: bool) {
    let (action, inbox) = (Action::GoToInbox, &studio.shared.mirror.inbox);
    let name = if inbox.items.is_empty() { action.label() } else { t!("inbox-with-count", count = inbox.items.len()) };
    let button = Button::icon_only(action.icon(), &name).side(BUTTON_SIDE).selected(selected).show(ui);
    inbox.badge_ui(ui, button.rect);
    if button.clicked() {
        studio.shared.act(action);
    }
}

fn menu_ui(ui: &mut Ui, studio: &mut Studio) {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(BUTTON_SIDE), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, t!("main-menu")));
    logo(ui, rect.center());
    focus_ring(ui, &response);
    let response = response.on_hover_ui(|ui| drop(text(ui, Type::Body, t!("main-menu"))));
    menu(Popup::menu(&response), |ui| {
        for (group, icon) in
            [(Group::GoTo, icons::COMPASS), (Group::Configure, icons::SLIDERS_HORIZONTAL), (Group::View, icons::LAYOUT)]
        {
            submenu(ui, icon, &group.label(), |ui| group_ui(ui, studio, group));
        }
        divider(ui);
        group_ui(ui, studio, Group::Commands);
    });
}

fn group_ui(ui: &mut Ui, studio: &mut Studio, group: Group) {
    for action in group.actions().filter(|action| !action.has_own_control()) {
        if action.menu_item(ui, studio.obstacle(action).is_none()) {
            studio.shared.act(action);
        }
    }
}

/// The logo, for the task bar.
pub fn window_icon() -> IconData {
    const SIDE: u32 = 64;
    let seats: Vec<_> = (0..6).map(|seat| (22.0 * Vec2::angled(TAU * (0.25 + seat as f32 / 6.0)), 7.0)).collect();
    let pixel = |index: u32| {
        let point = vec2((index % SIDE) as f32, (index / SIDE) as f32) - Vec2::splat((SIDE - 1) as f32 / 2.0);
        let depth = seats
            .iter()
            .map(|(center, radius)| radius - (point - *center).length())
            .fold(9.0 - point.length(), f32::max);
        [DARK.accent.r(), DARK.accent.g(), DARK.accent.b(), (255.0 * (depth + 0.5).clamp(0.0, 1.0)) as u8]
    };
    IconData { rgba: (0..SIDE * SIDE).flat_map(pixel).collect(), width: SIDE, height: SIDE }
}
