use egui::{Align, Layout, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};
use plenum_widgets::{
    controls::{Button, Mark, Type, focus_ring, icon_text, keycap, region, sides},
    icons,
    theme::{Palette, space},
};

use crate::{action::Action, i18n, panels::activity::limit, shared::Shared};

const ROOMY_WIDTH: f32 = 800.0;

pub fn show(ui: &mut Ui, rect: Rect, shared: &mut Shared) {
    let palette = Palette::of(ui);
    let ui = &mut region(ui, rect.shrink2(vec2(space::L, 0.0)), Layout::top_down(Align::Min));
    let item = |ui: &mut Ui, mark, text| icon_text(ui, mark, Type::Caption, palette.text_muted, text);
    let icon = |icon| Mark::Icon(icon, palette.text_muted);

    let ui = &mut sides(ui, rect.height(), |ui| {
        ui.spacing_mut().item_spacing.x = space::XS;
        keycap(ui, &Action::OpenPalette.keys(ui.ctx()));
        if Button::plain(&t!("group-commands")).small().clicked(ui) {
            shared.act(Action::OpenPalette);
        }
        shared.toasts.history_ui(ui);
        ui.add_space(space::XS);
        spending_ui(ui, shared);
        ui.add_space(space::XS);
        crate::panels::hercules::attendance::status_ui(ui, shared);
    });
    ui.spacing_mut().item_spacing.x = space::L;
    crate::desktop::status_ui(ui, shared);
    match &shared.mirror.not_saved {
        Some(problem) => {
            icon_text(ui, Mark::Icon(icons::WARNING, palette.danger), Type::Section, palette.danger, t!("not-saved"))
                .on_hover_text(i18n::cause(problem));
        }
        // It says least, so it gives way first.
        None if rect.width() < ROOMY_WIDTH && shared.link.gateway().is_none() => {}
        None => crate::remote::status_ui(ui, shared),
    }
    let mirror = &shared.mirror;
    match mirror.count_agents() {
        (0, _) => item(ui, Mark::Dot(palette.text_faint), t!("no-agents-online")),
        (online, all) => item(ui, Mark::Dot(palette.success), t!("agents-online-of", online = online, all = all)),
    };
    let tasks = mirror.tasks.status();
    let workflows = mirror.library.running.iter().filter(|run| mirror.tasks.of_run(**run).is_none()).count();
    match (mirror.running.len() + mirror.evaluations.calls_under_way(), workflows) {
        (0, 0) if tasks.is_some() => {}
        (0, 0) => drop(item(ui, icon(icons::CIRCLE_DASHED), t!("nothing-running"))),
        (0, count) => drop(item(ui, Mark::Ticker, t!("library-running", count = count))),
        (count, _) => drop(item(ui, Mark::Ticker, t!("answers-streaming", count = count))),
    }
    if let Some((words, is_at_work)) = tasks {
        let rect = item(ui, if is_at_work { Mark::Ticker } else { icon(icons::HAND) }, words.clone()).rect;
        as_button(ui, rect, "tasks", &words).clicked().then(|| shared.act(Action::GoToTasks));
    }
    crate::downloads::status_ui(ui, shared);
}

pub fn as_button(ui: &Ui, rect: Rect, id: &str, name: &str) -> egui::Response {
    let button = ui.interact(rect.expand2(vec2(space::XS, 0.0)), ui.id().with(id), Sense::click());
    button.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, name));
    focus_ring(ui, &button);
    button
}

fn spending_ui(ui: &mut Ui, shared: &mut Shared) {
    let (palette, spending) = (Palette::of(ui), &shared.mirror.spending);
    let (color, summary) = (limit::alarm(palette, spending).unwrap_or(palette.text_muted), limit::summary(spending));
    let rect = icon_text(ui, Mark::Icon(icons::COINS, color), Type::Caption, color, &summary).rect;
    if as_button(ui, rect, "spending", &summary).on_hover_text(t!("limit-detail")).clicked() {
        shared.act(Action::GoToActivity);
    }
}
