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
    for (sign, words, action) in states(shared, palette) {
        let rect = icon_text(ui, sign, Type::Caption, palette.text_muted, &words).rect;
        as_button(ui, rect, &format!("{action:?}"), &words).clicked().then(|| shared.act(action));
    }
    crate::downloads::status_ui(ui, shared);
}

/// Each with the panel that says more about it.
fn states(shared: &Shared, palette: &Palette) -> Vec<(Mark, String, Action)> {
    let (mirror, icon) = (&shared.mirror, |icon| Mark::Icon(icon, palette.text_muted));
    let agents = match mirror.count_agents() {
        (_, 0) => (Mark::Dot(palette.text_faint), t!("no-agents-online"), Action::GoToWelcome),
        (0, _) => (Mark::Dot(palette.text_faint), t!("no-agents-online"), Action::GoToConnections),
        (online, all) => {
            (Mark::Dot(palette.success), t!("agents-online-of", online = online, all = all), Action::GoToConnections)
        }
    };
    let tasks = mirror.tasks.status();
    let workflows = mirror.library.running.iter().filter(|run| mirror.tasks.of_run(**run).is_none()).count();
    let halted = mirror.running.keys().filter(|answer| mirror.waits_for_person(**answer)).count();
    let of_tasks = mirror.inbox.askers().workflows.iter().map(|run| mirror.tasks.of_run((*run)?));
    let waiting = halted + of_tasks.filter(Option::is_none).count();
    let work = match (mirror.running.len() - halted + mirror.evaluations.calls_under_way(), workflows) {
        (0, 0) if tasks.is_some() || waiting > 0 => None,
        (0, 0) => Some((icon(icons::CIRCLE_DASHED), t!("nothing-running"))),
        (0, count) => Some((Mark::Ticker, t!("library-running", count = count))),
        (count, _) => Some((Mark::Ticker, t!("answers-streaming", count = count))),
    };
    let hand = Mark::Icon(icons::HAND, palette.warning);
    let states = [
        Some(agents),
        work.map(|(sign, words)| (sign, words, Action::GoToActivity)),
        (waiting > 0).then(|| (hand, t!("answers-waiting", count = waiting), Action::GoToInbox)),
        tasks.map(|(words, is_at_work)| {
            (if is_at_work { Mark::Ticker } else { icon(icons::HAND) }, words, Action::GoToTasks)
        }),
    ];
    states.into_iter().flatten().collect()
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
