//! Why a task waits, and the ways on from there.

use egui::{Ui, Vec2};
use plenum_protocol::{
    ChangeCommand, GitProblem, InboxItem, InboxSource, Problem, Remedy, Task, TaskColumn, TaskCommand, TaskId,
    TaskPhase, TaskReason,
};
use plenum_widgets::{
    controls::{Button, Field, Mark, Row, Type, banner, card, divider, icon_text, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::{Page, REQUEST_DRAFT, TaskPanel, checks, is_reviewable, keep_draft, outline};
use crate::{
    action::Action,
    controls::working_ui,
    dialogs::{Confirm, NameForm, error_ui},
    i18n,
    panels::inbox,
    shared::Shared,
    tasks::{menu, words},
};

const MAX_REQUEST_HEIGHT: f32 = 120.0;
/// What a question's card takes beside the question: its heading and two rows of buttons.
const ANSWERS_HEIGHT: f32 = 144.0;

/// By one of its agents. What the inbox asks about the task itself is all here already.
fn is_asked(item: &InboxItem, task: &Task) -> bool {
    item.run.is_some() && item.run == task.card.run && !matches!(item.source, InboxSource::Task { .. })
}

pub fn questions<'a>(shared: &'a Shared, task: &'a Task) -> impl Iterator<Item = &'a InboxItem> {
    shared.mirror.inbox.items.values().filter(|item| is_asked(item, task))
}

fn buttons(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = Vec2::splat(space::S);
        content(ui);
    });
}

pub fn discard(shared: &mut Shared, task: TaskId) {
    let (title, command) = (t!("task-discard-title", task = task.to_string()), ChangeCommand::Discard { task });
    shared.open_dialog(Confirm::new(title, t!("task-discard-detail"), t!("task-discard-verb"), command));
}

impl TaskPanel {
    pub(super) fn next_step_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let (palette, is_asking) = (Palette::of(ui), questions(shared, task).next().is_some());
        let max_height = (ui.clip_rect().height() - ANSWERS_HEIGHT).max(ANSWERS_HEIGHT);
        inbox::cards_ui(ui, shared, None, Some(max_height), |item| is_asked(item, task));

        let reason = task.card.reason.as_ref().filter(|_| !is_asking);
        let color = reason.filter(|reason| reason.needs_person()).map(|reason| words::reason_color(palette, reason));
        let frame = card(ui).stroke((1.0, color.map_or(palette.border, |color| color.gamma_multiply(0.5))));
        ui.push_id("state", |ui| {
            frame.inner_margin(space::M).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.spacing_mut().item_spacing.y = space::S;
                state_ui(ui, task, reason);
                self.ways_on_ui(ui, shared, task);
            })
        });
    }

    fn ways_on_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let card = &task.card;
        error_ui(ui, self.refusal.as_ref().map(i18n::cause));
        if self.merging.is_waiting() {
            return working_ui(ui);
        }
        if card.column == TaskColumn::Done {
            return;
        }
        ui.add_enabled_ui(!self.is_busy(), |ui| {
            let is_reviewed = is_reviewable(task) && !card.is_underway();
            let is_handed_over = is_reviewed && card.column == TaskColumn::HumanReview;
            if is_handed_over && !task.detail.changed_scripts.is_empty() {
                let caution = t!("task-changed-scripts", files = task.detail.changed_scripts.join(", "));
                banner(ui, icons::SHIELD_WARNING, Palette::of(ui).warning, caution);
            }
            buttons(ui, |ui| {
                self.remedies_ui(ui, shared, task);
                self.running_ui(ui, shared, task);
                is_handed_over.then(|| self.merging_ui(ui, shared, task));
            });
            if is_handed_over && card.arena.is_some() && card.reason != Some(TaskReason::NothingChanged) {
                text(ui, Type::Caption, t!("task-merge-wins"));
            }
            if is_handed_over || !task.detail.comments.is_empty() {
                divider(ui);
                self.request_ui(ui, shared, task, is_reviewed);
            }
        });
    }

    fn remedies_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let id = task.card.id;
        let known = self.refusal.as_ref().or(task.card.problem.as_deref()).or(self.watched.changes.problem());
        let Some(Problem::Git(problem)) = known.cloned() else { return };
        let repair = move |remedy| ChangeCommand::Repair { task: id, remedy };
        let is_switched = matches!(problem, GitProblem::WorktreeSwitched { .. });
        if (is_switched || matches!(problem, GitProblem::WorktreeMissing { .. }))
            && Button::primary(&t!("task-restore")).clicked(ui)
        {
            self.act(shared, repair(Remedy::Restore));
        }
        if is_switched && Button::outlined(&t!("task-adopt")).clicked(ui) {
            self.act(shared, repair(Remedy::Adopt));
        }
        if let GitProblem::BaseMissing { branch } = &problem
            && Button::primary(&t!("task-choose-base")).clicked(ui)
        {
            self.refusal = None;
            shared.open_dialog(NameForm::new(t!("task-base"), branch.clone(), move |base| repair(Remedy::Base(base))));
        }
        if matches!(problem, GitProblem::MergeCheckFailed { .. } | GitProblem::NoSandboxForCommand { .. })
            && task.card.column == TaskColumn::HumanReview
            && Button::plain_danger(&t!("task-merge-unchecked")).clicked(ui)
        {
            self.merge(shared, true);
        }
    }

    fn running_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        use TaskReason::*;
        let (card, id) = (&task.card, task.card.id);
        let is_spent = card.budget_dollars.is_some_and(|budget| card.dollars >= budget);
        let run = match &card.reason {
            _ if card.is_underway() => None,
            Some(BudgetUsedUp) if is_spent => None,
            None | Some(QueuePaused) => Some(t!("board-run")),
            Some(
                TaskPaused
                | TaskStopped
                | TaskInterrupted
                | BudgetUsedUp
                | UsageLimit
                | AgentOffline { .. }
                | PlanUnreadable
                | StepFailed,
            ) => Some(t!("resume")),
            Some(_) => None,
        };
        if run.is_some_and(|label| Button::primary(&label).icon(icons::PLAY).clicked(ui)) {
            self.act(shared, TaskCommand::Run { id, grants_all: false });
        }
        if card.is_underway() && Button::outlined(&t!("board-pause")).icon(icons::PAUSE).clicked(ui) {
            menu::send(shared, TaskCommand::Pause { id });
        }
        let is_limited = card.reason == Some(UsageLimit);
        if words::is_at_daily_limit(card) && Button::outlined(&t!("board-change-limit")).clicked(ui) {
            shared.act(Action::GoToActivity);
        }
        if (card.is_running || is_limited) && Button::outlined(&t!("stop")).icon(icons::STOP_CIRCLE).clicked(ui) {
            self.act(shared, TaskCommand::Stop { id });
        }
        let edit = match &card.reason {
            Some(NeedsApproval) => return self.approve_button(ui, shared, task, &t!("task-approve")),
            Some(WaitsForTask { task }) => {
                let other = TaskId(*task);
                if Button::outlined(&t!("open-named", name = other.to_string())).clicked(ui) {
                    menu::open(shared, other);
                }
                None
            }
            Some(BudgetUsedUp) => Some(t!("task-raise-budget")),
            Some(UsageLimit | AgentOffline { .. } | PlanUnreadable) => Some(t!("task-change-agents")),
            Some(StepFailed) | None => (!card.is_running).then(|| t!("edit")),
            Some(_) => None,
        };
        let Some(label) = edit else { return };
        let is_only_way = is_spent && card.reason == Some(BudgetUsedUp);
        let button = if is_only_way { Button::primary(&label) } else { Button::outlined(&label) };
        if button.clicked(ui) {
            self.refusal = None;
            menu::edit(shared, id);
        }
    }

    fn merging_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let card = &task.card;
        let has_conflicts = card.reason == Some(TaskReason::MergeHalted) && card.problem.is_none();
        if !self.conflicts.is_empty() && Button::outlined(&t!("task-see-conflicts")).clicked(ui) {
            self.page = Some(Page::Conflicts);
        }
        let label =
            if has_conflicts && self.conflicts.is_empty() { t!("task-see-conflicts") } else { t!("task-merge") };
        let make = if card.reason == Some(TaskReason::ReadyForReview) || has_conflicts {
            Button::primary
        } else {
            Button::outlined
        };
        if card.reason != Some(TaskReason::NothingChanged) {
            make(&label).icon(icons::GIT_MERGE).clicked(ui).then(|| self.merge(shared, false));
            crate::trackers::buttons_ui(ui, shared, card);
        }
        if card.checks_passed == Some(false) && Button::outlined(&t!("task-check-again")).clicked(ui) {
            self.act(shared, TaskCommand::Restart { id: card.id, from: TaskPhase::Review });
        }
        if Button::plain_danger(&t!("task-discard")).clicked(ui) {
            discard(shared, card.id);
        }
    }

    fn request_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task, can_send: bool) {
        let (id, comments) = (task.card.id, &task.detail.comments);
        for (index, comment) in comments.iter().enumerate() {
            let (place, mut is_removed) = (checks::place(comment), false);
            let rest = &mut sides(ui, height::ROW, |ui| {
                let name = t!("control-of", control = t!("task-remove-comment"), name = &place);
                is_removed = Button::icon_only(icons::X, &name).clicked(ui);
            });
            let row = Row::new(outline::first_line(&comment.text)).icon(rest, icons::CHAT_TEXT);
            if row.detail(place.rsplit('/').next().unwrap_or_default()).show(rest).clicked() {
                self.watched.changes.reveal(&comment.path);
                self.page = Some(Page::Changes);
            }
            if is_removed {
                let comments = [&comments[..index], &comments[index + 1..]].concat();
                self.act(shared, TaskCommand::SetComments { id, comments });
            }
        }
        let (name, hint) = (t!("task-request"), t!("task-request-hint"));
        if Field::new(&mut self.request, &name).hint(&hint).show_lines(ui, 2, MAX_REQUEST_HEIGHT).response.changed() {
            keep_draft(shared, REQUEST_DRAFT, id, Some(self.request.as_str()).filter(|text| !text.is_empty()));
        }
        let has_words = !comments.is_empty() || !self.request.trim().is_empty();
        if Button::outlined(&t!("task-request-changes"))
            .icon(icons::PAPER_PLANE_TILT)
            .enabled(can_send && has_words)
            .clicked(ui)
        {
            let command = TaskCommand::RequestChanges { id, text: self.request.trim().to_owned() };
            self.refusal = None;
            self.acting = shared.link.change(command, move |studio, _: Task| {
                studio.panels.tasks.of(&studio.shared, id).request.clear();
                keep_draft(&mut studio.shared, REQUEST_DRAFT, id, None);
            });
        }
    }
}

fn state_ui(ui: &mut Ui, Task { card, .. }: &Task, reason: Option<&TaskReason>) {
    let palette = Palette::of(ui);
    let (sign, title) = match reason.map(|reason| (words::reason(reason), words::reason_color(palette, reason))) {
        Some(((icon, title), color)) => (Mark::Icon(icon, color), title),
        None if card.is_merged() => (Mark::Icon(icons::GIT_MERGE, palette.success), words::progress(card)),
        None if card.is_running && card.reason.is_none() => (Mark::Ticker, words::progress(card)),
        None => (Mark::Icon(icons::CIRCLE_DASHED, palette.text_faint), words::progress(card)),
    };
    icon_text(&mut sides(ui, height::ROW - space::S, |_| {}), sign, Type::Strong, palette.text, title);
    let explanation = match reason {
        Some(TaskReason::ReadyForReview) => Some(t!("task-review-detail")),
        Some(TaskReason::NeedsApproval) => Some(t!("task-approval-detail")),
        Some(TaskReason::Discarded) => Some(t!("task-discarded-detail")),
        Some(_) => words::explanation(card),
        None => card.is_merged().then(|| t!("task-merged-detail")),
    };
    ui.style_mut().interaction.selectable_labels = true;
    explanation.map(|words| text(ui, Type::Muted, words));
}
