//! A task's title, agent and branch, its phases and cost, and the controls that it always has.

use egui::{Popup, Sense, Ui, Vec2, vec2};
use plenum_protocol::{ChangeCommand, MergeOutcome, Task, TaskCard, TaskColumn, TaskCommand, TaskPhase, TaskSize};
use plenum_terminal::Launch;
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, divider, icon_text, line, mark, menu, menu_item, sides, submenu},
    icons,
    theme::{Palette, space},
};
use strum::VariantArray;

use super::{HEADER_HEIGHT, TaskPanel, is_reviewable, next_step::discard};
use crate::{format, panels::Tab, shared::Shared, tasks::words};

/// Narrower than these, the phases and then the cost are left out. The next step says both too.
const WIDTH_FOR_PHASES: f32 = 900.0;
const WIDTH_FOR_COST: f32 = 520.0;
const METER: Vec2 = vec2(70.0, 4.0);

impl TaskPanel {
    pub(super) fn header_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let (Task { card, detail }, palette, width) = (task, Palette::of(ui), ui.available_width());
        let rest = &mut sides(ui, HEADER_HEIGHT, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let more = Button::icon_only(icons::DOTS_THREE, &t!("task-actions")).show(ui);
            menu(Popup::menu(&more), |ui| self.menu_ui(ui, shared, task));
            terminal_button(ui, shared, task);
            crate::trackers::origin_ui(ui, shared, card);
            ui.spacing_mut().item_spacing.x = space::S;
            ui.add_space(space::S);
            (width > WIDTH_FOR_COST).then(|| cost_ui(ui, card));
            (width > WIDTH_FOR_PHASES).then(|| phases_ui(ui, task));
            ui.add_space(space::L);
        });
        let room = rest.available_width();
        rest.scope(|ui| {
            ui.set_max_width(if room > 400.0 { room - 180.0 } else { room });
            line(ui, Type::Title, &card.title)
        });
        if let Some(agent) = card.agent.as_ref().filter(|_| rest.available_width() > 80.0) {
            let sign = Mark::Avatar(shared.avatar(agent));
            icon_text(rest, sign, Type::Body, palette.text, format::agent_title(agent)).on_hover_text(agent.as_str());
        }
        if !detail.branch.is_empty() && rest.available_width() > 80.0 {
            let sign = Mark::Icon(icons::GIT_BRANCH, palette.text_faint);
            icon_text(rest, sign, Type::Faint, palette.text_faint, &detail.branch);
        }
    }

    fn menu_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task) {
        let (Task { card, detail }, id) = (task, task.card.id);
        let item = |ui: &mut Ui, icon, label: String, is_enabled| {
            menu_item(ui, Row::new(&label).icon(ui, icon).enabled(is_enabled))
        };
        if let Some(reached) = card.phase.filter(|_| card.column != TaskColumn::Done && !card.is_running) {
            submenu(ui, icons::ARROW_COUNTER_CLOCKWISE, &t!("task-restart"), |ui| {
                for from in phases(task).filter(|phase| *phase <= reached) {
                    if menu_item(ui, Row::new(&words::phase(from))) {
                        self.act(shared, TaskCommand::Restart { id, from });
                    }
                }
            });
        }
        if let Some(pipeline) = detail.setup.workflow.filter(|id| shared.mirror.library.get(*id).is_some())
            && item(ui, icons::FLOW_ARROW, t!("board-open-pipeline"), true)
        {
            shared.later(move |studio, _| studio.open(Tab::Workflow(pipeline)));
        }
        if item(ui, icons::COPY, t!("task-copy-branch"), !detail.branch.is_empty()) {
            ui.copy_text(detail.branch.clone());
        }
        let is_at_rest = card.column != TaskColumn::Done && !card.is_running && !detail.branch.is_empty();
        if item(ui, icons::GIT_MERGE, t!("task-find-conflicts"), is_at_rest && is_reviewable(task)) {
            self.merging = shared.link.fetch::<MergeOutcome>(ChangeCommand::Conflicts { task: id });
        }
        item(ui, icons::X_CIRCLE, t!("task-discard"), is_at_rest).then(|| discard(shared, id));
        divider(ui);
        crate::tasks::menu::changes_ui(ui, shared, card);
    }
}

/// Those that a task of its size goes through.
fn phases(task: &Task) -> impl DoubleEndedIterator<Item = TaskPhase> {
    let size = task.detail.size.or(task.detail.setup.size);
    TaskPhase::VARIANTS.iter().copied().filter(move |phase| {
        !matches!(
            (size, phase),
            (Some(TaskSize::Fast), TaskPhase::Spec) | (Some(TaskSize::Fast | TaskSize::Small), TaskPhase::Plan)
        )
    })
}

fn terminal_button(ui: &mut Ui, shared: &mut Shared, task: &Task) {
    let is_local = shared.link.gateway().is_none();
    let worktree = task.detail.worktree.as_ref().filter(|_| is_local);
    let button = Button::icon_only(icons::TERMINAL_WINDOW, &t!("task-terminal")).enabled(worktree.is_some()).show(ui);
    let obstacle = if is_local { t!("task-no-worktree") } else { t!("task-worktree-is-remote") };
    if button.on_disabled_hover_text(obstacle).clicked()
        && let Some(worktree) = worktree
    {
        let launch = Launch { folder: worktree.path.clone().into(), command: Vec::new() };
        shared.later(|studio, ctx| _ = studio.open_terminal(ctx, launch));
    }
}

fn cost_ui(ui: &mut Ui, card: &TaskCard) {
    let palette = Palette::of(ui);
    line(ui, Type::Muted, words::cost(card));
    if let Some(share) = card.budget_dollars.map(|budget| (card.dollars / budget) as f32) {
        let (track, _) = ui.allocate_exact_size(METER, Sense::hover());
        let color = if share >= 1.0 {
            palette.danger
        } else if share >= 0.8 {
            palette.warning
        } else {
            palette.accent
        };
        ui.painter().rect_filled(track, 2, palette.border);
        ui.painter().rect_filled(track.with_max_x(track.left() + METER.x * share.min(1.0)), 2, color);
        ui.add_space(space::S);
    }
}

fn phases_ui(ui: &mut Ui, task: &Task) {
    let (card, palette) = (&task.card, Palette::of(ui));
    let is_through = card.is_merged() || card.reason == Some(plenum_protocol::TaskReason::ReadyForReview);
    for (place, phase) in phases(task).rev().enumerate() {
        let (sign, color) = match (card.phase.map(|current| phase.cmp(&current)), &card.reason) {
            (order, _) if is_through || order.is_some_and(|order| order.is_lt()) => {
                (Mark::Icon(icons::CHECK_CIRCLE, palette.success), palette.text_muted)
            }
            (Some(std::cmp::Ordering::Equal), Some(reason)) => {
                let color = words::reason_color(palette, reason);
                (Mark::Icon(if reason.is_fault() { icons::WARNING_CIRCLE } else { icons::PAUSE_CIRCLE }, color), color)
            }
            (Some(std::cmp::Ordering::Equal), None) if card.is_running => (Mark::Ticker, palette.accent),
            _ => (Mark::Icon(icons::CIRCLE_DASHED, palette.text_faint), palette.text_faint),
        };
        if place > 0 {
            let dash = mark(ui, Mark::Dot(egui::Color32::TRANSPARENT)).rect.expand(2.0);
            ui.painter().hline(dash.x_range(), dash.center().y, palette.divider());
        }
        icon_text(ui, sign, Type::Body, color, words::phase(phase));
    }
}
