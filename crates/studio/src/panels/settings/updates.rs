use egui::Ui;
use plenum_protocol::{DesktopCommand, Release, UpdateCheck, UpdateFeed};
use plenum_widgets::{
    controls::{Button, Mark, Type, banner, card, icon_text, switch, text},
    icons,
    theme::{Palette, space},
};

use super::desktop::setting_ui;
use crate::{
    controls::list_card,
    desktop::updates,
    dialogs::{arrived, error_ui, labelled_field},
    format, i18n,
    link::Pending,
    shared::Shared,
};

#[derive(Default)]
pub struct Updates {
    /// The feed while it differs from the saved one.
    typed: Option<UpdateFeed>,
    saving: Pending<()>,
    error: Option<String>,
}

impl Updates {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if arrived(&mut self.saving, &mut self.error).is_some() {
            *self = Self::default();
        }
        text(ui, Type::Muted, t!("updates-detail", version = env!("CARGO_PKG_VERSION")));
        let saved = shared.desktop.settings.feed.clone();
        let kept = saved.clone().unwrap_or_default();
        let mut feed = UpdateFeed { daily: kept.daily, ..self.typed.take().unwrap_or_else(|| kept.clone()) };
        let submitted = labelled_field(ui, &mut feed.url, &t!("update-feed"), "").submitted
            | labelled_field(ui, &mut feed.key, &t!("update-key"), "").submitted;
        error_ui(ui, self.error.as_ref());
        let is_edited = feed != kept;
        ui.horizontal_wrapped(|ui| {
            if Button::primary(&t!("save")).enabled(is_edited).clicked(ui) || submitted {
                let is_empty = feed.url.trim().is_empty() && feed.key.trim().is_empty();
                self.saving = shared.link.fetch(DesktopCommand::SetFeed((!is_empty).then(|| feed.clone())));
            }
            let can_check = saved.is_some() && !is_edited && shared.desktop.updates.under_way.is_none();
            if Button::outlined(&t!("update-check")).icon(icons::ARROW_CLOCKWISE).enabled(can_check).clicked(ui) {
                updates::ask(shared, DesktopCommand::CheckForUpdate);
            }
        });
        self.typed = is_edited.then_some(feed);
        let Some(mut saved) = saved else { return };
        ui.add_space(space::S);
        let name = t!("update-daily");
        list_card(ui, [()], |ui, ()| {
            setting_ui(ui, &name, &t!("update-daily-detail"), |ui| {
                if switch(ui, &name, &mut saved.daily).changed() {
                    shared.link.tell(DesktopCommand::SetFeed(Some(saved.clone())));
                }
            });
        });
        ui.add_space(space::S);
        outcome_ui(ui, shared);
    }
}

fn outcome_ui(ui: &mut Ui, shared: &mut Shared) {
    let (palette, known) = (Palette::of(ui), &shared.desktop.updates);
    if let Some(command) = &known.under_way {
        let words =
            if *command == DesktopCommand::DownloadUpdate { t!("update-downloading") } else { t!("update-checking") };
        ui.horizontal(|ui| icon_text(ui, Mark::Ticker, Type::Muted, palette.text_muted, words));
        return;
    }
    match &known.outcome {
        None => {}
        Some(Err(problem)) => error_ui(ui, Some(i18n::cause(problem))),
        Some(Ok(UpdateCheck { release: None, running, .. })) => {
            banner(ui, icons::CHECK_CIRCLE, palette.success, t!("update-none", version = running));
        }
        Some(Ok(UpdateCheck { release: Some(release), saved_at, .. })) => {
            let shown = card(ui).inner_margin(space::L).show(ui, |ui| release_ui(ui, release, saved_at.as_deref()));
            if shown.inner {
                updates::ask(shared, DesktopCommand::DownloadUpdate);
            }
        }
    }
}

/// Returns whether to download it.
fn release_ui(ui: &mut Ui, release: &Release, saved_at: Option<&str>) -> bool {
    let palette = Palette::of(ui);
    ui.set_width(ui.available_width());
    text(ui, Type::Title, t!("update-available", version = &release.version));
    ui.horizontal(|ui| {
        icon_text(
            ui,
            Mark::Icon(icons::SEAL_CHECK, palette.success),
            Type::Muted,
            palette.text_muted,
            t!("update-signed"),
        )
    });
    if !release.notes.is_empty() {
        text(ui, Type::Body, &release.notes);
    }
    match (&release.file, saved_at) {
        (None, _) => drop(text(ui, Type::Muted, t!("update-no-file"))),
        (Some(file), None) => {
            let label = t!("update-download", size = format::bytes(file.bytes));
            return Button::primary(&label).icon(icons::DOWNLOAD_SIMPLE).clicked(ui);
        }
        (Some(_), Some(path)) => {
            banner(ui, icons::CHECK_CIRCLE, palette.success, t!("update-saved", path = path));
            if Button::outlined(&t!("update-copy-path")).icon(icons::COPY).clicked(ui) {
                ui.ctx().copy_text(path.to_owned());
            }
        }
    }
    false
}
