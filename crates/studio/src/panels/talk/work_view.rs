//! An agent's plan and tool calls, each call unfolding to its input, output and diffs.

use std::{collections::HashMap, ops::Range};

use egui::{Frame, Id, Margin, ScrollArea, Ui};
use plenum_protocol::{FileChange, Message, Work, WorkKind, WorkStatus};
use plenum_widgets::{
    controls::{Mark, Row, Type, line, mark, text},
    diff::{Arrangement, LineDiff},
    icons,
    theme::{Palette, radius, space},
};

/// Earlier calls are folded away, so that a long run leaves room for its answer.
const RECENT_CALLS: usize = 6;
const MAX_DETAIL_HEIGHT: f32 = 260.0;
/// An assistant's edit of at most this many lines shows its diff unasked.
const SHORT_EDIT_LINES: usize = 8;

/// Made when the call is first drawn.
struct Diffs {
    of_files: Vec<LineDiff>,
    is_final: bool,
}

#[derive(Default)]
pub struct WorkView {
    diffs: HashMap<String, Diffs>,
    /// The calls that the person has folded or unfolded.
    is_unfolded: HashMap<String, bool>,
    shows_earlier: bool,
}

impl WorkView {
    pub fn forget_unfinished(&mut self) {
        self.diffs.retain(|_, diffs| diffs.is_final);
    }

    /// Those of the message's `count` calls that are at `places` among them. The first has the row that unfolds the earlier ones.
    pub fn calls_ui(&mut self, ui: &mut Ui, message: &Message, places: Range<usize>, count: usize) {
        let earlier = count.saturating_sub(RECENT_CALLS);
        let has_fold = earlier > 0 && places.contains(&0);
        let shown = places.start.max(if self.shows_earlier { 0 } else { earlier })..places.end;
        if shown.is_empty() && !has_fold {
            return;
        }
        well(ui).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if has_fold {
                let caret = if self.shows_earlier { icons::CARET_DOWN } else { icons::CARET_RIGHT };
                let label = t!("work-earlier", count = earlier);
                let row = Row::new(&label).id(Id::new((message.id, "earlier calls"))).icon(ui, caret);
                self.shows_earlier ^= row.show(ui).clicked();
            }
            for call in message.work().filter(|work| is_call(work)).take(shown.end).skip(shown.start) {
                // A sub-agent's calls have its own call's id before theirs.
                let depth = if message.assistant_state().is_some() { call.id.matches('/').count().min(4) } else { 0 };
                let margin = Margin { left: depth as i8 * space::L as i8, ..Margin::ZERO };
                Frame::NONE.inner_margin(margin).show(ui, |ui| self.call_ui(ui, call, message));
            }
        });
    }

    fn call_ui(&mut self, ui: &mut Ui, call: &Work, message: &Message) {
        let (id, (sign, state)) = (Id::new((message.id, &call.id)), status(ui, call.status, message.is_running()));
        let title = call.title.lines().next().map_or_else(|| t!("work-tool"), str::to_owned);
        let is_done = call.status == WorkStatus::Done;
        let is_own = message.assistant_state().is_some();
        let compare = |file: &FileChange| LineDiff::new(file.old.as_deref().unwrap_or(""), &file.new);
        let diffs = self.diffs.entry(call.id.clone());
        // Other agents may still add to a call that they have called done.
        let make = || Diffs { of_files: call.changes.iter().map(compare).collect(), is_final: is_done && is_own };
        let diffs = &mut diffs.or_insert_with(make).of_files;
        let [added, removed] = [LineDiff::added, LineDiff::removed].map(|count| diffs.iter().map(count).sum::<usize>());
        let is_short_edit = is_own && is_done && (1..=SHORT_EDIT_LINES).contains(&(added + removed));
        let chosen = self.is_unfolded.get(&call.id).copied();
        let mut is_unfolded = chosen.unwrap_or(is_short_edit);
        let detail = match is_done {
            true if added + removed == 0 => String::new(),
            true => format!("+{added} −{removed}"),
            false => state,
        };
        let row = Row::new(&title).id(id).icon(ui, icon(call.kind)).trailing(Some(sign)).detail(&detail);
        if row.selected(chosen == Some(true)).show(ui).clicked() {
            is_unfolded = chosen != Some(true);
            self.is_unfolded.insert(call.id.clone(), is_unfolded);
        }
        if !is_unfolded {
            return;
        }
        let is_whole = self.is_unfolded.contains_key(&call.id);
        Frame::new().inner_margin(Margin::same(space::S as i8)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = space::XS;
            for (index, (file, diff)) in call.changes.iter().zip(diffs).enumerate() {
                if is_whole || call.changes.len() > 1 {
                    text(ui, Type::Caption, format!("{}  +{} −{}", file.path, diff.added(), diff.removed()));
                }
                ui.push_id((id, index), |ui| diff.show(ui, &file.path, Arrangement::Unified, MAX_DETAIL_HEIGHT));
            }
            if !is_whole {
                return;
            }
            // The input of an edit repeats its diff.
            let input = if call.changes.is_empty() { call.input.as_str() } else { "" };
            for (label, words) in [(t!("work-input"), input), (t!("work-output"), call.output.trim_end())] {
                if !words.is_empty() {
                    line(ui, Type::Section, &label);
                    let area = ScrollArea::vertical().id_salt((id, label)).auto_shrink([false, true]).animated(false);
                    let area = area.min_scrolled_height(MAX_DETAIL_HEIGHT).max_height(MAX_DETAIL_HEIGHT);
                    area.show(ui, |ui| text(ui, Type::Code, words));
                }
            }
            if call.changes.is_empty() && input.is_empty() && call.output.is_empty() {
                text(ui, Type::Faint, t!("work-no-detail"));
            }
        });
    }
}

pub fn is_call(work: &Work) -> bool {
    work.kind != WorkKind::Plan
}

/// What an agent did on the way to its words is set back from them.
pub fn well(ui: &Ui) -> Frame {
    Frame::new().fill(Palette::of(ui).canvas.gamma_multiply(0.6)).corner_radius(radius::CONTROL)
}

/// A plan changes in place, so it stands above all else.
pub fn plans_ui(ui: &mut Ui, message: &Message) {
    for plan in message.work().filter(|work| !is_call(work) && !work.steps.is_empty()) {
        well(ui).inner_margin(space::S).show(ui, |ui| plan_ui(ui, plan, message.is_running()));
    }
}

fn plan_ui(ui: &mut Ui, plan: &Work, is_running: bool) {
    ui.set_width(ui.available_width());
    ui.spacing_mut().item_spacing = egui::vec2(space::S, space::XS);
    let done = plan.steps.iter().filter(|step| step.status == WorkStatus::Done).count();
    line(ui, Type::Section, t!("work-plan", done = done, count = plan.steps.len()));
    for step in &plan.steps {
        ui.horizontal_top(|ui| {
            let (sign, state) = status(ui, step.status, is_running);
            mark(ui, sign).on_hover_text(state);
            let role = if step.status == WorkStatus::Done { Type::Muted } else { Type::Body };
            ui.vertical(|ui| text(ui, role, &step.text));
        });
    }
}

pub fn status(ui: &Ui, status: WorkStatus, is_running: bool) -> (Mark, String) {
    let palette = Palette::of(ui);
    match status {
        WorkStatus::Done => (Mark::Icon(icons::CHECK_CIRCLE, palette.success), t!("status-done")),
        WorkStatus::Failed => (Mark::Icon(icons::WARNING_CIRCLE, palette.danger), t!("status-failed")),
        _ if !is_running => (Mark::Icon(icons::CIRCLE_DASHED, palette.text_faint), t!("work-unfinished")),
        WorkStatus::Running => (Mark::Ticker, t!("work-running")),
        WorkStatus::Pending => (Mark::Icon(icons::CIRCLE, palette.text_faint), t!("work-pending")),
    }
}

fn icon(kind: WorkKind) -> &'static str {
    match kind {
        WorkKind::Read => icons::FILE_TEXT,
        WorkKind::Edit => icons::PENCIL_SIMPLE,
        WorkKind::Delete => icons::TRASH,
        WorkKind::Search => icons::MAGNIFYING_GLASS,
        WorkKind::Execute => icons::TERMINAL,
        WorkKind::Fetch => icons::GLOBE,
        WorkKind::Plan | WorkKind::Tool => icons::WRENCH,
    }
}
