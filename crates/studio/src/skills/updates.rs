//! What the installed skills' sources offer now, as changes to take one skill at a time.

use egui::{Context, Ui};
use plenum_protocol::{OpenedSkill, SkillChange, SkillFile, SkillInstallCommand, SkillKey, SkillUpdate};
use plenum_widgets::{
    controls::{Button, Type, banner, dialog, divider, line, sides, text},
    diff::{Arrangement, LineDiff},
    icons,
    theme::{Palette, height},
};

use super::preview::warnings_ui;
use crate::{
    controls::working_ui,
    dialogs::{Dialog, Flow, arrived, error_ui},
    i18n,
    link::Pending,
    panels::skill::SkillTab,
    shared::Shared,
};

const WIDTH: f32 = 860.0;
const DIFF_HEIGHT: f32 = 240.0;

pub struct Updates {
    finding: Pending<Vec<SkillUpdate>>,
    updates: Vec<SkillUpdate>,
    /// The skill whose changes are shown, and a diff for each of its files.
    unfolded: Option<(SkillKey, Vec<LineDiff>)>,
    updating: Option<(SkillKey, Pending<()>)>,
    error: Option<String>,
}

fn diff_of(change: &SkillChange) -> LineDiff {
    let [old, new] = [&change.old, &change.new].map(|file| file.as_ref().and_then(SkillFile::as_text));
    LineDiff::new(old.unwrap_or_default(), new.unwrap_or_default())
}

impl Updates {
    pub fn new(shared: &mut Shared) -> Self {
        let finding = shared.link.fetch(SkillInstallCommand::FindUpdates);
        Self { finding, updates: Vec::new(), unfolded: None, updating: None, error: None }
    }

    fn unfold(&mut self, index: usize) {
        let update = self.updates.get(index);
        self.unfolded = update.map(|update| (update.key.clone(), update.changes.iter().map(diff_of).collect()));
    }

    fn update_ui(&mut self, ui: &mut Ui, shared: &mut Shared, index: usize) {
        let SkillUpdate { key, offered, changes, is_edited } = &self.updates[index];
        let (name, mut unfolds) = (SkillTab::of(key).name(), false);
        let diffs = self.unfolded.as_mut().filter(|(unfolded, _)| unfolded == key).map(|(_, diffs)| diffs);
        let row = &mut sides(ui, height::ROW, |ui| {
            let Ok(offered) = offered else { return };
            let label = if diffs.is_some() { t!("skills-update") } else { t!("skills-show-changes") };
            let button = if diffs.is_some() { Button::primary(&label) } else { Button::outlined(&label) };
            let named = t!("control-of", control = &label, name = name);
            match button.named(&named).enabled(self.updating.is_none()).clicked(ui) {
                true if diffs.is_some() => {
                    let command = SkillInstallCommand::Update { key: key.clone(), previewed: offered.stamp.clone() };
                    let updating = shared.link.change(command, move |studio, opened: OpenedSkill| {
                        studio.shared.mirror.skills.updatable.remove(&opened.key);
                        studio.shared.toasts.success(t!("skills-updated", name = name));
                    });
                    (self.updating, self.error) = (Some((key.clone(), updating)), None);
                }
                clicked => unfolds = clicked,
            }
        });
        line(row, Type::Strong, name);
        match (offered, diffs) {
            (Err(problem), _) => error_ui(ui, Some(i18n::cause(problem))),
            (Ok(offered), Some(diffs)) => {
                is_edited.then(|| banner(ui, icons::WARNING, Palette::of(ui).warning, t!("skills-update-overwrites")));
                warnings_ui(ui, offered);
                for (change, diff) in changes.iter().zip(diffs) {
                    line(ui, Type::Code, format!("{}  +{} −{}", change.path, change.added, change.removed));
                    diff.show(ui, &change.path, Arrangement::default(), DIFF_HEIGHT);
                }
            }
            (Ok(_), None) => {}
        }
        divider(ui);
        unfolds.then(|| self.unfold(index));
    }
}

impl Dialog for Updates {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if let Some(mut updates) = arrived(&mut self.finding, &mut self.error) {
            updates.retain(|update| update.offered.is_err() || !update.changes.is_empty());
            let offered = updates.iter().filter(|update| update.offered.is_ok());
            shared.mirror.skills.updatable = offered.map(|update| update.key.clone()).collect();
            self.updates = updates;
            self.unfold(0);
        }
        if let Some((key, updating)) = &mut self.updating {
            if arrived(updating, &mut self.error).is_some() {
                self.updates.retain(|update| update.key != *key);
            }
            self.updating.take_if(|(_, updating)| !updating.is_waiting());
        }
        let body = |ui: &mut Ui, _: &mut ()| {
            error_ui(ui, self.error.as_ref());
            if self.finding.is_waiting() {
                working_ui(ui);
            } else if self.updates.is_empty() && self.error.is_none() {
                text(ui, Type::Muted, t!("skills-up-to-date"));
            }
            (0..self.updates.len()).for_each(|index| self.update_ui(ui, shared, index));
        };
        let mut closed = false;
        let buttons = |ui: &mut Ui, _: &mut ()| closed = Button::outlined(&t!("close")).clicked(ui);
        let dismissed = dialog(ctx, &t!("skills-updates-title"), WIDTH, &mut (), body, buttons);
        Flow::close_if(closed || dismissed)
    }
}
