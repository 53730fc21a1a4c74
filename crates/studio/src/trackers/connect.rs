//! The fields that connect a project to a tracker.

use egui::Ui;
use plenum_protocol::{KeyDraft, KeySource, Secret, Tracker, TrackerDraft, TrackerKind};
use plenum_widgets::controls::{Field, Type, segmented, text};
use strum::VariantArray;

use crate::{
    controls::labelled_switch,
    dialogs::{FirstFocus, labelled, labelled_field},
};

#[derive(Clone, Copy, PartialEq)]
enum KeyFrom {
    Pasted,
    Variable,
    Nowhere,
}

pub struct Connecting {
    kind: TrackerKind,
    /// What is being edited.
    saved: Option<Tracker>,
    address: String,
    api: String,
    key_from: KeyFrom,
    key: String,
    variable: String,
    posts_status: bool,
    focus: FirstFocus,
}

impl Connecting {
    pub fn new(saved: Option<Tracker>) -> Self {
        let (key_from, variable) = match saved.as_ref().map(|saved| &saved.key) {
            Some(KeySource::Variable(name)) => (KeyFrom::Variable, name.clone()),
            Some(KeySource::None) => (KeyFrom::Nowhere, String::new()),
            _ => (KeyFrom::Pasted, String::new()),
        };
        let (kind, address, api, posts_status) =
            saved.clone().map_or((TrackerKind::Github, String::new(), String::new(), false), |it| {
                (it.kind, it.path, it.api, it.posts_status)
            });
        Self {
            kind,
            saved,
            address,
            api,
            key_from,
            key: String::new(),
            variable,
            posts_status,
            focus: FirstFocus::default(),
        }
    }

    pub fn draft(&self) -> TrackerDraft {
        let key = match self.key_from {
            KeyFrom::Pasted if self.key.trim().is_empty() => KeyDraft::Keep,
            KeyFrom::Pasted => KeyDraft::Pasted(Secret::new(&self.key)),
            KeyFrom::Variable => KeyDraft::Variable(self.variable.clone()),
            KeyFrom::Nowhere => KeyDraft::None,
        };
        let (address, api) = (self.address.clone(), self.api.clone());
        TrackerDraft { kind: Some(self.kind), address, api, key, posts_status: self.posts_status }
    }

    /// Returns whether Enter was pressed.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        if self.saved.is_none() {
            let kinds = Vec::from_iter(TrackerKind::VARIANTS.iter().map(|kind| (*kind, kind.title().to_owned())));
            segmented(ui, &mut self.kind, &kinds);
        }
        let (label, hint, rights) = match self.kind {
            TrackerKind::Github => {
                (t!("tracker-repository"), t!("tracker-repository-hint"), t!("tracker-rights-github"))
            }
            TrackerKind::Gitlab => {
                (t!("tracker-repository"), t!("tracker-repository-hint"), t!("tracker-rights-gitlab"))
            }
            TrackerKind::Linear => (t!("tracker-team"), t!("tracker-team-hint"), t!("tracker-rights-linear")),
        };
        let address = labelled_field(ui, &mut self.address, &label, &hint);
        self.focus.give(ui, &address);
        let mut submitted = address.submitted
            | labelled_field(ui, &mut self.api, &t!("tracker-api"), &t!("tracker-api-hint")).submitted;
        labelled(ui, &t!("key"), |ui| {
            let sources = [
                (KeyFrom::Pasted, t!("key-pasted")),
                (KeyFrom::Variable, t!("key-variable")),
                (KeyFrom::Nowhere, t!("key-none")),
            ];
            segmented(ui, &mut self.key_from, &sources);
            let is_kept =
                self.saved.as_ref().is_some_and(|it| matches!(it.key, KeySource::Keyring | KeySource::File(_)));
            let (key, hint) = (t!("key"), if is_kept { t!("secret-kept-hint") } else { t!("key") });
            submitted |= match self.key_from {
                KeyFrom::Pasted => Field::new(&mut self.key, &key).hint(&hint).secret().show(ui).submitted,
                KeyFrom::Variable => Field::new(&mut self.variable, &t!("variable-name")).show(ui).submitted,
                KeyFrom::Nowhere => false,
            };
            text(ui, Type::Caption, rights);
        });
        labelled_switch(ui, t!("tracker-posts-status"), &mut self.posts_status);
        submitted
    }
}
