//! A task's ties to a tracker: its issue, and its pull request.

use egui::{Context, Popup, Ui};
use plenum_protocol::{Problem, Task, TaskCard, TaskColumn, Tracker, TrackerCommand, TrackerProblem};
use plenum_widgets::{
    controls::{Button, Row, Type, dialog, menu, menu_item, text},
    icons,
};

use super::{ImportForm, open_page};
use crate::{
    controls::{labelled_switch, working_ui},
    dialogs::{Dialog, Flow, arrived, error_ui},
    i18n,
    link::Pending,
    shared::Shared,
};

const WIDTH: f32 = 440.0;

/// Nothing for a task that has neither an issue nor a pull request.
pub fn origin_ui(ui: &mut Ui, shared: &mut Shared, card: &TaskCard) {
    let Some(origin) = &card.origin else { return };
    if !origin.request_url.is_empty()
        && Button::icon_only(icons::GIT_PULL_REQUEST, &t!("tracker-open-pull")).clicked(ui)
    {
        open_page(ui.ctx(), &origin.request_url);
    }
    if origin.url.is_empty() {
        return;
    }
    let button = Button::plain(&origin.key).icon(icons::TICKET).show(ui);
    menu(Popup::menu(&button), |ui| {
        if menu_item(ui, Row::new(&t!("tracker-open-issue")).icon(ui, icons::ARROW_SQUARE_OUT)) {
            open_page(ui.ctx(), &origin.url);
        }
        if menu_item(ui, Row::new(&t!("tracker-post-status")).icon(ui, icons::PAPER_PLANE_TILT)) {
            let command = TrackerCommand::PostStatus { task: card.id };
            shared.link.load(command, |studio, _: Task| studio.shared.toasts.success(t!("tracker-posted")));
        }
    });
}

/// Beside Merge.
pub fn buttons_ui(ui: &mut Ui, shared: &mut Shared, card: &TaskCard) {
    let is_ready = card.column == TaskColumn::HumanReview && !card.is_running;
    if is_ready && Button::outlined(&t!("tracker-propose-ellipsis")).icon(icons::GIT_PULL_REQUEST).clicked(ui) {
        let loading = shared.link.fetch(TrackerCommand::List { project: card.project });
        let (host, is_draft, opening, error) = Default::default();
        shared.open_dialog(ProposeForm { card: card.clone(), loading, host, is_draft, opening, error });
    }
}

struct ProposeForm {
    card: TaskCard,
    loading: Pending<Vec<Tracker>>,
    host: Option<Tracker>,
    is_draft: bool,
    opening: Pending<()>,
    error: Option<String>,
}

impl Dialog for ProposeForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.opening, &mut self.error).is_some() {
            return Flow::Close;
        }
        if let Some(trackers) = arrived(&mut self.loading, &mut self.error) {
            self.host = trackers.into_iter().find(|tracker| tracker.kind.hosts_code());
        }
        let is_open = self.card.origin.as_ref().is_some_and(|origin| !origin.request_url.is_empty());
        let (is_busy, mut pressed, mut cancelled) =
            (self.loading.is_waiting() || self.opening.is_waiting(), false, false);
        let body = |ui: &mut Ui, this: &mut Self| {
            error_ui(ui, this.error.as_ref());
            match &this.host {
                _ if is_busy => working_ui(ui),
                None => drop(text(ui, Type::Muted, i18n::cause(&Problem::from(TrackerProblem::NoCodeHost)))),
                Some(host) => {
                    text(ui, Type::Muted, t!("tracker-propose-detail", repository = &host.path));
                    (!is_open).then(|| labelled_switch(ui, t!("tracker-as-draft"), &mut this.is_draft));
                }
            }
        };
        cancelled |= dialog(ctx, &t!("tracker-propose-title"), WIDTH, self, body, |ui, this| {
            let verb = match this.host {
                None => t!("tracker-add"),
                Some(_) if is_open => t!("tracker-push"),
                Some(_) => t!("tracker-push-and-open"),
            };
            pressed = Button::primary(&verb).enabled(!is_busy).clicked(ui);
            cancelled =
                Button::outlined(&if this.opening.is_waiting() { t!("close") } else { t!("cancel") }).clicked(ui);
        });
        if pressed && self.host.is_none() {
            let form = ImportForm::new(shared, self.card.project);
            shared.open_dialog(form);
        } else if pressed {
            self.error = None;
            let command = TrackerCommand::Propose { task: self.card.id, is_draft: self.is_draft };
            self.opening = shared.link.change(command, |studio, task: Task| {
                let url = task.card.origin.map(|origin| origin.request_url).unwrap_or_default();
                studio.shared.toasts.success(t!("tracker-proposed", url = url));
            });
        }
        Flow::close_if(cancelled)
    }
}
