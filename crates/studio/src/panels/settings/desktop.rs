use egui::{Align, Layout, Ui};
use plenum_protocol::DesktopCommand;
use plenum_widgets::{
    controls::{Button, Type, dropdown, line, sides, switch, text},
    theme::{height, space},
};

use crate::{
    action::Action,
    controls::list_card,
    desktop::{
        Choices,
        passphrase::{Aim, PassphraseForm},
    },
    shared::Shared,
};

const IDLE_MINUTES: [u32; 6] = [0, 1, 5, 15, 30, 60];

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    let before = Choices::of(shared);
    let mut choices = before;
    let keep_running = match shared.desktop.is_in_tray {
        true => t!("keep-running-detail"),
        false => t!("keep-running-no-tray"),
    };
    let rows = [
        (t!("system-notifications"), t!("system-notifications-detail"), &mut choices.notifies),
        (t!("tray"), t!("tray-detail"), &mut choices.has_tray),
        (t!("keep-running"), keep_running, &mut choices.keeps_running),
    ];
    list_card(ui, rows, |ui, (title, detail, is_on)| {
        setting_ui(ui, &title, &detail, |ui| drop(switch(ui, &title, is_on)))
    });
    if choices != before {
        choices.keep(shared);
        ui.ctx().request_repaint();
    }
    ui.add_space(space::L);
    text(ui, Type::Title, t!("lock-section"));
    let idle_minutes = shared.desktop.settings.lock.map(|lock| lock.idle_minutes);
    list_card(ui, [None].into_iter().chain(idle_minutes.map(Some)), |ui, row| match row {
        None => setting_ui(ui, &t!("passphrase"), &t!("lock-limits"), |ui| passphrase_ui(ui, shared)),
        Some(minutes) => {
            let name = t!("lock-when-idle");
            setting_ui(ui, &name, &t!("lock-when-idle-detail"), |ui| idle_ui(ui, &name, minutes, shared));
        }
    });
}

/// A row of a list card: a title with its controls, and a sentence below.
pub fn setting_ui(ui: &mut Ui, title: &str, detail: &str, controls: impl FnOnce(&mut Ui)) {
    ui.add_space(space::M);
    line(&mut sides(ui, height::TAB, controls), Type::Strong, title);
    ui.with_layout(Layout::top_down(Align::Min), |ui| text(ui, Type::Muted, detail));
    ui.add_space(space::L);
}

fn passphrase_ui(ui: &mut Ui, shared: &mut Shared) {
    let aims = match shared.desktop.settings.lock {
        None => vec![(Aim::Set, t!("passphrase-set"), t!("passphrase-set"))],
        Some(_) => {
            if Button::outlined(&Action::Lock.label()).icon(Action::Lock.icon()).clicked(ui) {
                shared.act(Action::Lock);
            }
            vec![
                (Aim::Remove, t!("remove"), t!("passphrase-remove")),
                (Aim::Change, t!("passphrase-change-verb"), t!("passphrase-change")),
            ]
        }
    };
    for (aim, verb, name) in aims {
        if Button::outlined(&format!("{verb}…")).named(&name).clicked(ui) {
            shared.open_dialog(PassphraseForm::new(aim));
        }
    }
}

fn idle_ui(ui: &mut Ui, name: &str, mut minutes: u32, shared: &mut Shared) {
    // The command line sets any number.
    let steps = std::collections::BTreeSet::from_iter(IDLE_MINUTES.into_iter().chain([minutes]));
    let word = |step| if step == 0 { t!("lock-never") } else { t!("lock-after", minutes = step) };
    if dropdown(ui, name, &mut minutes, &Vec::from_iter(steps.into_iter().map(|step| (step, word(step))))) {
        shared.link.tell(DesktopCommand::SetIdleMinutes(minutes));
    }
}
