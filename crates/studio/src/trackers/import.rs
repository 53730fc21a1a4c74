//! A project's trackers, and choosing which of their issues become cards.

use std::collections::BTreeSet;

use egui::{Align, Context, Layout, Ui, vec2};
use plenum_protocol::{Issue, KeySource, ProjectId, TaskId, Tracker, TrackerCommand, TrackerKind};
use plenum_widgets::{
    controls::{Button, Field, Type, dialog, dropdown, region, sides, text},
    icons,
    theme::height,
};

use super::{WIDTH, connect::Connecting};
use crate::{
    controls::{Cursor, List, working_ui},
    dialogs::{Dialog, Flow, arrived, error_ui},
    format,
    link::Pending,
    panels::memory::icon_row,
    shared::Shared,
};

const LIST_HEIGHT: f32 = 9.5 * height::ROW;

pub struct ImportForm {
    project: ProjectId,
    trackers: Vec<Tracker>,
    kind: Option<TrackerKind>,
    connecting: Option<Connecting>,
    label: String,
    issues: Vec<Issue>,
    /// Places in `issues`.
    chosen: BTreeSet<usize>,
    cursor: Cursor,
    loading: Pending<Vec<Tracker>>,
    listing: Pending<Vec<Issue>>,
    saving: Pending<Tracker>,
    forgetting: Pending<()>,
    importing: Pending<()>,
    error: Option<String>,
}

impl ImportForm {
    pub fn new(shared: &mut Shared, project: ProjectId) -> Self {
        Self {
            project,
            loading: shared.link.fetch(TrackerCommand::List { project }),
            trackers: Vec::new(),
            kind: None,
            connecting: None,
            label: String::new(),
            issues: Vec::new(),
            chosen: BTreeSet::new(),
            cursor: Cursor::default(),
            listing: Pending::default(),
            saving: Pending::default(),
            forgetting: Pending::default(),
            importing: Pending::default(),
            error: None,
        }
    }

    fn list(&mut self, shared: &mut Shared) {
        (self.issues, self.chosen, self.cursor, self.error) = Default::default();
        let (project, label) = (self.project, self.label.clone());
        self.listing = self
            .kind
            .map(|kind| shared.link.fetch(TrackerCommand::Issues { project, kind, label }))
            .unwrap_or_default();
    }

    fn take_replies(&mut self, shared: &mut Shared) {
        if let Some(saved) = arrived(&mut self.saving, &mut self.error) {
            if let KeySource::File(path) = &saved.key {
                shared.toasts.warning(t!("key-in-file", path = path));
            }
            *self = Self { kind: Some(saved.kind), ..Self::new(shared, self.project) };
        }
        if arrived(&mut self.forgetting, &mut self.error).is_some() {
            *self = Self::new(shared, self.project);
        }
        if let Some(trackers) = arrived(&mut self.loading, &mut self.error) {
            self.kind = self.kind.or(trackers.first().map(|tracker| tracker.kind));
            (self.connecting, self.trackers) = (trackers.is_empty().then(|| Connecting::new(None)), trackers);
            self.list(shared);
        }
        if let Some(issues) = arrived(&mut self.listing, &mut self.error) {
            self.issues = issues;
        }
    }

    fn trackers_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let Some(current) = self.trackers.iter().find(|tracker| Some(tracker.kind) == self.kind).cloned() else {
            return;
        };
        let row = &mut sides(ui, height::ROW, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if Button::icon_only(icons::TRASH, &t!("tracker-disconnect")).clicked(ui) {
                self.forgetting =
                    shared.link.fetch(TrackerCommand::Disconnect { project: self.project, kind: current.kind });
            }
            let edits = Button::icon_only(icons::PENCIL_SIMPLE, &t!("tracker-edit")).clicked(ui);
            if edits | Button::icon_only(icons::PLUS, &t!("tracker-add")).clicked(ui) {
                (self.connecting, self.error) = (Some(Connecting::new(edits.then_some(current))), None);
            }
        });
        let name = |it: &Tracker| (Some(it.kind), format!("{}: {}", it.kind.title(), format::head(&it.path, 44)));
        let has_turned =
            dropdown(row, &t!("tracker-which"), &mut self.kind, &Vec::from_iter(self.trackers.iter().map(name)));
        let (label, hint) = (t!("tracker-label"), t!("tracker-label-hint"));
        if has_turned | Field::new(&mut self.label, &label).hint(&hint).icon(icons::TAG).show(ui).submitted {
            self.list(shared);
        }
    }

    fn issues_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if self.loading.is_waiting() || self.listing.is_waiting() {
            return working_ui(ui);
        }
        if self.issues.is_empty() {
            return match self.error {
                Some(_) => drop(Button::outlined(&t!("retry")).clicked(ui).then(|| self.list(shared))),
                None => drop(text(ui, Type::Faint, t!("tracker-no-issues"))),
            };
        }
        let (_, rect) =
            ui.allocate_space(vec2(ui.available_width(), LIST_HEIGHT.min(self.issues.len() as f32 * height::ROW)));
        let list = List {
            name: &t!("tracker-issues"),
            count: self.issues.len(),
            row_height: height::ROW,
            is_selection: false,
        };
        let toggled = self.cursor.show(&mut region(ui, rect, Layout::top_down(Align::Min)), &list, |ui, at| {
            let issue = &self.issues[at];
            let (icon, state) = match self.chosen.contains(&at) {
                _ if issue.is_imported => (icons::KANBAN, t!("tracker-on-board")),
                true => (icons::CHECK_SQUARE, t!("tracker-chosen")),
                false => (icons::SQUARE, format::head(&issue.labels.join(", "), 28).to_owned()),
            };
            icon_row(ui, icon, &format!("{} {}", issue.key, issue.title), &state)
        });
        if let Some(at) = toggled.filter(|at| !self.issues[*at].is_imported && !self.chosen.remove(at)) {
            self.chosen.insert(at);
            ui.request_repaint();
        }
    }

    /// Laid out from the right. Returns whether the main button was pressed, and whether Cancel was.
    fn buttons_ui(&mut self, ui: &mut Ui) -> (bool, bool) {
        let (verb, is_ready) = match self.connecting {
            _ if self.saving.is_waiting() || self.importing.is_waiting() => (t!("working"), false),
            Some(_) => (t!("tracker-connect"), true),
            None => (t!("tracker-import", count = self.chosen.len()), !self.chosen.is_empty()),
        };
        let pressed =
            (Button::primary(&verb).enabled(is_ready).clicked(ui), Button::outlined(&t!("cancel")).clicked(ui));
        let new = || (0..self.issues.len()).filter(|at| !self.issues[*at].is_imported);
        if self.connecting.is_none() && new().next().is_some() {
            let has_all = new().count() == self.chosen.len();
            if Button::plain(&if has_all { t!("tracker-choose-none") } else { t!("tracker-choose-all") }).clicked(ui) {
                self.chosen = new().filter(|_| !has_all).collect();
            }
        }
        pressed
    }

    fn take_step(&mut self, shared: &mut Shared) {
        let project = self.project;
        self.error = None;
        if let Some(form) = &self.connecting {
            self.saving = shared.link.fetch(TrackerCommand::Connect { project, draft: form.draft() });
        } else if let Some(kind) = self.kind {
            let issues = self.chosen.iter().map(|at| self.issues[*at].clone()).collect();
            self.importing =
                shared.link.change(TrackerCommand::Import { project, kind, issues }, |studio, made: Vec<TaskId>| {
                    studio.shared.toasts.success(t!("tracker-cards-made", count = made.len()));
                });
        }
    }
}

impl Dialog for ImportForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.importing, &mut self.error).is_some() {
            return Flow::Close;
        }
        self.take_replies(shared);
        let title = if self.connecting.is_some() { t!("tracker-connect-title") } else { t!("tracker-import-title") };
        let (mut submitted, mut pressed, mut cancelled) = (false, false, false);
        let body = |ui: &mut Ui, this: &mut Self| {
            error_ui(ui, this.error.as_ref());
            if let Some(form) = &mut this.connecting {
                submitted = form.show(ui);
            } else {
                this.trackers_ui(ui, shared);
                this.issues_ui(ui, shared);
            }
        };
        cancelled |= dialog(ctx, &title, WIDTH, self, body, |ui, this| (pressed, cancelled) = this.buttons_ui(ui));
        if (submitted || pressed) && !self.saving.is_waiting() {
            self.take_step(shared);
        }
        // From the fields, the way leads back to the issues.
        if cancelled && !self.trackers.is_empty() && self.connecting.take().is_some() {
            self.error = None;
            return Flow::Stay;
        }
        Flow::close_if(cancelled)
    }
}
