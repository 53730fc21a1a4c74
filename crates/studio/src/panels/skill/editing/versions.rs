//! A skill's earlier versions, Plenum's and its agents': how the draft differs from each, and going back to it.

use std::sync::Arc;

use egui::{Frame, Panel, ScrollArea, Ui};
use plenum_protocol::{Skill, SkillCommand, SkillRevision, SkillVersion};
use plenum_widgets::{
    controls::{Button, Row, Type, text},
    icons,
    theme::{height, space},
};

use super::{
    Document,
    changes::{Against, Changes},
};
use crate::{
    dialogs::{arrived, error_ui},
    format,
    link::Pending,
    panels::agent,
    shared::Shared,
};

const LIST_WIDTH: f32 = 300.0;

#[derive(Default)]
pub struct Versions {
    /// Counts [`Document::replies`], since one follows all that makes a version.
    listed_at: Option<u64>,
    listing: Pending<Vec<SkillVersion>>,
    versions: Vec<SkillVersion>,
    chosen: Option<SkillRevision>,
    reading: Pending<Skill>,
    skill: Option<Arc<Skill>>,
    changes: Changes,
    error: Option<String>,
}

fn title(shared: &Shared, revision: SkillRevision) -> String {
    match revision {
        SkillRevision::Draft => t!("skill-editor-your-draft"),
        SkillRevision::Saved => t!("skill-editor-saved"),
        SkillRevision::Local(number) => t!("skill-editor-version", number = number),
        SkillRevision::Agent { connection, version } => {
            t!("skill-editor-version-on", number = version, agent = agent::title(shared, connection))
        }
    }
}

impl Versions {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, document: &mut Document) {
        self.follow(shared, document);
        let list = Panel::left(ui.id().with("versions")).resizable(false).frame(Frame::NONE.inner_margin(space::S));
        list.exact_size(LIST_WIDTH.min(ui.available_width() * 0.3)).show(ui, |ui| self.list_ui(ui, shared, document));
        let Some((revision, skill)) = self.chosen.zip(self.skill.as_ref()) else {
            Frame::NONE.inner_margin(space::L).show(ui, |ui| self.state_ui(ui));
            return;
        };
        let against = Against { skill, title: title(shared, revision), action: t!("versions-restore") };
        if self.changes.show(ui, document, against) {
            document.restore(shared, revision);
        }
    }

    fn follow(&mut self, shared: &mut Shared, document: &Document) {
        let now = Some(document.replies);
        if self.listed_at != now {
            (self.listed_at, self.error) = (now, None);
            self.listing = shared.link.fetch(SkillCommand::Versions { key: document.key().clone() });
            // An agent's version is only a prompt, and has the rest from the draft.
            if let Some(revision @ SkillRevision::Agent { .. }) = self.chosen {
                self.reading = shared.link.fetch(SkillCommand::Read { key: document.key().clone(), revision });
            }
        }
        if let Some(versions) = arrived(&mut self.listing, &mut self.error) {
            self.versions = versions;
        }
        if let Some(skill) = arrived(&mut self.reading, &mut self.error) {
            self.skill = Some(Arc::new(skill));
        }
    }

    fn list_ui(&mut self, ui: &mut Ui, shared: &mut Shared, document: &Document) {
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, height::ROW, self.versions.len(), |ui, rows| {
            for &SkillVersion { revision, made, ref author } in &self.versions[rows] {
                let moment = made.map(format::moment);
                let (label, detail) = (title(shared, revision), moment.or(author.clone()).unwrap_or_default());
                let icon =
                    if matches!(revision, SkillRevision::Agent { .. }) { icons::ROBOT } else { icons::FLOPPY_DISK };
                let row = Row::new(&label).icon(ui, icon).detail(&detail).selected(self.chosen == Some(revision));
                if row.show(ui).clicked() {
                    (self.chosen, self.skill, self.error) = (Some(revision), None, None);
                    self.reading = shared.link.fetch(SkillCommand::Read { key: document.key().clone(), revision });
                }
            }
        });
    }

    fn state_ui(&mut self, ui: &mut Ui) {
        if self.error.is_some() {
            error_ui(ui, self.error.as_ref());
            self.listed_at.take_if(|_| Button::outlined(&t!("retry")).clicked(ui));
            return;
        }
        let words = match self.versions.is_empty() {
            _ if self.listing.is_waiting() || self.reading.is_waiting() => t!("working"),
            true => t!("skill-editor-no-versions"),
            false => t!("versions-choose"),
        };
        text(ui, Type::Faint, words);
    }
}
