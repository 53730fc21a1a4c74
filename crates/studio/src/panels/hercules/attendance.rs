//! The life cycle of Hercules connections, who holds them, and system mode.

use egui::{Popup, Ui};
use jiff::Timestamp;
use plenum_protocol::{Attendance, Connection, HerculesCommand, LifeStage};
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, banner, card, icon_text, mark, menu, menu_item, text},
    icons,
    theme::{Palette, space},
};

use super::{
    HerculesPage,
    operation::{Operation, Question},
};
use crate::{
    Studio,
    dialogs::error_ui,
    format::{self, moment},
    i18n,
    panels::{agent, settings::connections},
    shared::Shared,
};

const MAX_HOLDER_CHARACTERS: usize = 80;

pub fn load(shared: &mut Shared) {
    shared.link.load(HerculesCommand::Attendances, |studio, all: Vec<Attendance>| {
        all.into_iter().for_each(|attendance| follow(studio, attendance));
    });
}

pub fn follow(studio: &mut Studio, attendance: Attendance) {
    let (id, shared) = (attendance.connection, &mut studio.shared);
    let before = shared.mirror.attendances.insert(id, attendance.clone());
    let is_news = |part: fn(&Attendance) -> bool| part(&attendance) && !before.as_ref().is_some_and(part);
    if let LifeStage::Held { by, .. } = &attendance.stage
        && is_news(is_held)
    {
        let (name, holder) = (agent::title(shared, id), format::head(by, MAX_HOLDER_CHARACTERS));
        shared.toasts.warning(t!("hercules-held-toast", name = name, holder = holder));
    }
    if let Some(path) = &attendance.system_key_file
        && before.as_ref().is_some_and(|before| !before.system_mode)
    {
        shared.toasts.warning(t!("key-in-file", path = path));
    }
    let is_there = |now: &Attendance| matches!(now.stage, LifeStage::Online { .. } | LifeStage::Held { .. });
    if is_news(is_there) || is_news(|now| now.system_mode) {
        HerculesPage::of(studio, id).into_iter().for_each(HerculesPage::outdate);
    }
}

fn is_held(attendance: &Attendance) -> bool {
    matches!(attendance.stage, LifeStage::Held { .. })
}

pub fn is_in_system_mode(shared: &Shared, connection: &Connection) -> bool {
    shared.mirror.attendances.get(&connection.id).is_some_and(|attendance| attendance.system_mode)
}

/// For the sidebar, which has room for one word.
pub fn short_words(shared: &Shared, connection: &Connection) -> String {
    let held = shared.mirror.attendances.get(&connection.id).is_some_and(is_held);
    if held { t!("hercules-held-short") } else { "Hercules".to_owned() }
}

pub fn is_reconnecting(shared: &Shared, connection: &Connection) -> bool {
    matches!(
        shared.mirror.attendances.get(&connection.id),
        Some(Attendance { stage: LifeStage::Reconnecting { .. }, .. })
    )
}

pub fn leave_system_mode(shared: &mut Shared, connection: &Connection) {
    shared.link.tell(HerculesCommand::SetSystemKey { name: connection.name.clone(), key: None });
}

/// The steps from connecting to online, and what the present one means.
pub fn life_cycle_ui(ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
    let stage = shared.mirror.attendances.get(&connection.id).map(|now| now.stage.clone()).unwrap_or_default();
    card(ui).inner_margin(space::L).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = space::S;
        ui.spacing_mut().interact_size.y = 0.0;
        steps_ui(ui, &stage);
        let words = match &stage {
            LifeStage::Unwatched | LifeStage::Connecting => t!("hercules-connecting"),
            LifeStage::CheckingHealth => t!("hercules-checking-health"),
            LifeStage::CheckingIn => t!("hercules-checking-in"),
            LifeStage::Online { is_checked_in: true } => t!("hercules-checked-in"),
            LifeStage::Online { is_checked_in: false } => t!("hercules-no-check-in"),
            LifeStage::Held { by, since } => return held_ui(ui, shared, connection, by, *since),
            LifeStage::Reconnecting { problem, attempt, next_try_at } => {
                error_ui(ui, Some(i18n::cause(problem)));
                let time = format::local(*next_try_at).strftime("%H:%M:%S").to_string();
                t!("hercules-reconnecting", attempt = attempt, time = time)
            }
        };
        text(ui, Type::Muted, words);
        if matches!(stage, LifeStage::Reconnecting { .. }) && Button::outlined(&t!("retry")).clicked(ui) {
            connections::check(shared, connection);
        }
    });
}

fn steps_ui(ui: &mut Ui, stage: &LifeStage) {
    let palette = Palette::of(ui);
    let done = Mark::Icon(icons::CHECK_CIRCLE, palette.success);
    let (reached, sign) = match stage {
        LifeStage::Unwatched | LifeStage::Connecting => (0, Mark::Ticker),
        LifeStage::Reconnecting { .. } => (0, Mark::Icon(icons::X_CIRCLE, palette.danger)),
        LifeStage::CheckingHealth => (1, Mark::Ticker),
        LifeStage::CheckingIn => (2, Mark::Ticker),
        LifeStage::Held { .. } => (2, Mark::Icon(icons::LOCK, palette.warning)),
        LifeStage::Online { .. } => (3, done),
    };
    let skipped = (*stage == LifeStage::Online { is_checked_in: false }).then_some(2);
    let steps = [
        t!("hercules-step-connect"),
        t!("hercules-step-health"),
        t!("hercules-step-check-in"),
        t!("hercules-step-online"),
    ];
    let is_roomy = ui.available_width() > super::ROOMY_WIDTH;
    ui.horizontal(|ui| {
        for (index, step) in steps.into_iter().enumerate() {
            let (sign, role) = match index {
                _ if index == reached => (sign, Type::Strong),
                _ if Some(index) == skipped => (Mark::Icon(icons::MINUS_CIRCLE, palette.text_faint), Type::Faint),
                _ if index < reached => (done, Type::Muted),
                _ => (Mark::Icon(icons::CIRCLE_DASHED, palette.text_faint), Type::Faint),
            };
            if index > 0 && is_roomy {
                mark(ui, Mark::Icon(icons::CARET_RIGHT, palette.border_control));
            }
            match is_roomy || index == reached {
                true => icon_text(ui, sign, role, role.color(palette), step),
                false => mark(ui, sign).on_hover_text(step),
            };
        }
    });
}

fn held_ui(ui: &mut Ui, shared: &mut Shared, connection: &Connection, holder: &str, since: Option<Timestamp>) {
    let holder = format::head(holder, MAX_HOLDER_CHARACTERS);
    let words = match since {
        Some(since) => t!("hercules-held-since", holder = holder, time = moment(since)),
        None => t!("hercules-held", holder = holder),
    };
    banner(ui, icons::LOCK, Palette::of(ui).warning, words);
    text(ui, Type::Muted, t!("hercules-held-detail"));
    if Button::outlined(&t!("hercules-force-ellipsis")).icon(icons::LOCK_OPEN).clicked(ui) {
        let (name, detail) = (connection.name.clone(), t!("hercules-force-detail", holder = holder));
        let (title, question) =
            (t!("hercules-force-title", name = &name), Question::<()>::new(detail, HerculesCommand::Force { name }));
        shared.open_dialog(Operation::new(connection, title, t!("hercules-force"), question).destructive());
    }
}

/// For the status bar: system mode, and agents that another studio holds. Each opens a menu of those agents.
pub fn status_ui(ui: &mut Ui, shared: &mut Shared) {
    let those = |shared: &Shared, test: fn(&Attendance) -> bool| -> Vec<Connection> {
        let mirror = &shared.mirror;
        let passes = |connection: &&Connection| mirror.attendances.get(&connection.id).is_some_and(test);
        mirror.connections.iter().filter(passes).cloned().collect()
    };
    let (unlocked, held) = (those(shared, |now| now.system_mode), those(shared, is_held));
    if !unlocked.is_empty() {
        let label = t!("hercules-system-mode");
        let button = Button::plain(&label).small().icon(icons::SHIELD_WARNING).selected(true).show(ui);
        menu(Popup::menu(&button), |ui| {
            for connection in &unlocked {
                if menu_item(ui, Row::new(&t!("hercules-leave-for", name = &connection.name)).icon(ui, icons::SIGN_OUT))
                {
                    leave_system_mode(shared, connection);
                }
            }
        });
    }
    if !held.is_empty() {
        let button = Button::plain(&t!("hercules-held-count", count = held.len())).small().icon(icons::LOCK).show(ui);
        menu(Popup::menu(&button), |ui| {
            for connection in &held {
                if menu_item(ui, Row::new(&t!("agent-page-of", name = &connection.name)).icon(ui, icons::ROBOT)) {
                    agent::open(shared, connection);
                }
            }
        });
    }
}
