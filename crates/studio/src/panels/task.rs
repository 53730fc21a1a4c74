//! A task's own tab: where it stands, what it has made, and what a person can do next.

mod arena;
mod changes;
mod checks;
mod conflicts;
mod header;
mod log;
mod next_step;
mod open;
mod outline;
mod preview;
mod query;
mod spec;

use std::rc::Rc;

use egui::{Align, Id, Layout, Rect, Ui, vec2};
use plenum_protocol::{
    ChangeCommand, Command, Conflict, GitProblem, MergeOutcome, Problem, Task, TaskColumn, TaskCommand, TaskId,
    TaskPhase, TaskReason,
};
use plenum_widgets::{
    controls::{Button, dropdown, region, segmented, sides},
    icons,
    theme::{Palette, height, space},
};

pub use self::open::TaskPanels;
use self::{
    arena::Arena, changes::Changes, checks::Checks, conflicts::Conflicts, log::Log, preview::Preview, query::Query,
    spec::Spec,
};
use crate::{
    controls::{keyboard_stop, scrolling_page},
    link::Pending,
    shared::Shared,
};

const HEADER_HEIGHT: f32 = 46.0;
const BAR_HEIGHT: f32 = height::ROW + space::S;
const OUTLINE_WIDTH: f32 = 268.0;
const NEXT_STEP_WIDTH: f32 = 340.0;
/// While an agent asks to make an edit, whose diff needs room.
const EDIT_QUESTION_WIDTH: f32 = 608.0;
/// A column that would leave the page less than this moves to the page Overview.
const LEAST_PAGE_WIDTH: f32 = 440.0;
/// What a page's name takes in the bar, in a language with long words.
const PAGE_NAME_WIDTH: f32 = 84.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Overview,
    Spec,
    Changes,
    Checks,
    Log,
    Preview,
    Conflicts,
    Arena,
}

impl Page {
    fn name(self) -> String {
        match self {
            Self::Overview => t!("task-overview"),
            Self::Spec => t!("board-phase-spec"),
            Self::Changes => t!("task-changes"),
            Self::Checks => t!("task-checks"),
            Self::Log => t!("task-log"),
            Self::Preview => t!("task-preview"),
            Self::Conflicts => t!("task-conflicts"),
            Self::Arena => t!("task-arena"),
        }
    }
}

const SPEC_DRAFT: &str = "task-spec";
const REQUEST_DRAFT: &str = "task-request";
const CHOICES_DRAFT: &str = "task-choices";

fn draft_key(kind: &str, id: TaskId) -> String {
    format!("{kind}-{}", id.0)
}

fn kept_draft(shared: &Shared, kind: &str, id: TaskId) -> Option<String> {
    shared.stored.get(&draft_key(kind, id))
}

fn keep_draft(shared: &mut Shared, kind: &str, id: TaskId, text: Option<&str>) {
    shared.keep(&draft_key(kind, id), &text);
}

/// A task and its diff, each read again when it is shown after a change.
struct Watched {
    id: TaskId,
    query: Query<Task>,
    task: Option<Rc<Task>>,
    changes: Changes,
}

impl Watched {
    fn new(id: TaskId) -> Self {
        Self { id, query: Query::default(), task: None, changes: Changes::default() }
    }

    fn outdate(&mut self) {
        self.query.outdate();
        self.changes.outdate_soon();
    }

    /// Without a task, it says why in its place.
    fn task_ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Rc<Task>> {
        if let Some(task) = self.query.take(shared, TaskCommand::Show { id: self.id }.into()) {
            self.changes.follow(&task);
            self.task = Some(Rc::new(task));
        }
        self.task.is_none().then(|| self.query.absence_ui(ui, &t!("task-unreadable")));
        self.task.clone()
    }
}

struct TaskPanel {
    watched: Watched,
    /// Until the person chooses one, the page follows the task.
    page: Option<Page>,
    spec: Spec,
    checks: Checks,
    log: Log,
    preview: Preview,
    conflicts: Conflicts,
    arena: Arena,
    /// For the fixer, about the whole change.
    request: String,
    acting: Pending<()>,
    merging: Pending<MergeOutcome>,
    refusal: Option<Problem>,
    shows_next_step: bool,
    frames_until_focus: u8,
    holds_keyboard: bool,
}

impl TaskPanel {
    fn new(shared: &Shared, id: TaskId) -> Self {
        Self {
            watched: Watched::new(id),
            page: None,
            spec: Spec::new(kept_draft(shared, SPEC_DRAFT, id)),
            checks: Checks::default(),
            log: Log::default(),
            preview: Preview::default(),
            conflicts: Conflicts::new(shared, id),
            arena: Arena::default(),
            request: kept_draft(shared, REQUEST_DRAFT, id).unwrap_or_default(),
            acting: Pending::default(),
            merging: Pending::default(),
            refusal: None,
            shows_next_step: false,
            frames_until_focus: 0,
            holds_keyboard: false,
        }
    }

    fn is_busy(&self) -> bool {
        self.acting.is_waiting() || self.merging.is_waiting()
    }

    /// A refusal is shown with the next step, where its way on is too.
    fn act(&mut self, shared: &mut Shared, command: impl Into<Command>) {
        (self.acting, self.refusal) = (shared.link.attempt(command.into()), None);
    }

    fn merge(&mut self, shared: &mut Shared, skips_checks: bool) {
        let (task, resolutions) = (self.watched.id, self.conflicts.resolutions());
        (self.merging, self.refusal) =
            (shared.link.fetch(ChangeCommand::Merge { task, resolutions, skips_checks }), None);
    }

    fn take_replies(&mut self, shared: &mut Shared) {
        let (acted, merged) = (self.acting.take(), self.merging.take());
        if acted.is_some() || merged.is_some() {
            self.watched.outdate();
        }
        match merged {
            Some(Ok(MergeOutcome::Merged { .. })) => {
                shared.toasts.success(t!("task-merged", task = self.watched.id.to_string()));
                self.conflicts.forget(shared, self.watched.id);
            }
            Some(Ok(MergeOutcome::Conflicts(found))) => self.show_conflicts(shared, found),
            Some(Err(problem @ Problem::Git(GitProblem::MarkersLeft { .. }))) => shared.report(&problem),
            Some(Err(problem)) => {
                // The branch may hold the resolutions by now. If not, the next merge sends them again.
                self.conflicts.follow(Vec::new());
                self.refuse(problem);
            }
            None => acted.and_then(Result::err).into_iter().for_each(|problem| self.refuse(problem)),
        }
    }

    fn show_conflicts(&mut self, shared: &mut Shared, found: Vec<Conflict>) {
        found.is_empty().then(|| shared.toasts.success(t!("task-no-conflicts")));
        self.conflicts.follow(found);
        self.page = Some(Page::Conflicts);
    }

    fn refuse(&mut self, problem: Problem) {
        self.refusal = Some(problem);
        if !self.shows_next_step {
            // Where there is no such page the task's own comes up, with the next step beside it.
            self.page = Some(Page::Overview);
        }
    }

    /// Takes a keyboard that nothing else has, so that Tab goes on from here and not from the window's corner.
    fn catch_keyboard(&mut self, ui: &Ui) {
        let takes = self.frames_until_focus == 1 && ui.memory(|memory| memory.focused().is_none());
        (self.frames_until_focus > 0).then(|| ui.request_repaint());
        self.frames_until_focus = self.frames_until_focus.saturating_sub(1);
        if takes || self.holds_keyboard {
            let stop = keyboard_stop(ui, &t!("task-tab", task = self.watched.id.to_string()), false);
            takes.then(|| stop.request_focus());
            self.holds_keyboard = takes || stop.has_focus();
        }
    }

    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.catch_keyboard(ui);
        self.take_replies(shared);
        let Some(task) = self.watched.task_ui(ui, shared) else { return };
        if !is_reviewable(&task) {
            self.conflicts.forget(shared, task.card.id);
        }
        // What the card says too must go when the card stops saying it.
        self.refusal.take_if(|refusal| Some(&*refusal) == task.card.problem.as_deref());
        let (palette, whole) = (Palette::of(ui), ui.available_rect_before_wrap());
        let (top, mut room) = whole.split_top_bottom_at_y(whole.top() + HEADER_HEIGHT);
        ui.painter().hline(top.x_range(), top.bottom() - 0.5, palette.divider());
        self.header_ui(&mut part(ui, "header", top.shrink2(vec2(space::L, 0.0))), shared, &task);

        let fits = |columns: f32| whole.width() - columns >= LEAST_PAGE_WIDTH;
        let has_diff = next_step::questions(shared, &task).any(|item| !item.question.changes.is_empty());
        let side_width = if has_diff && fits(EDIT_QUESTION_WIDTH) { EDIT_QUESTION_WIDTH } else { NEXT_STEP_WIDTH };
        let (fits_next_step, fits_both) = (fits(side_width), fits(side_width + OUTLINE_WIDTH));
        let pages = self.pages(&task, !fits_both);
        let is_offered = |page: &Page| pages.contains(page);
        let page = self.page.filter(is_offered).unwrap_or_else(|| natural_page(&task, fits_next_step));
        let is_wide = matches!(page, Page::Arena | Page::Conflicts);
        if fits_both && !is_wide {
            let column;
            (column, room) = room.split_left_right_at_x(room.left() + OUTLINE_WIDTH);
            ui.painter().vline(column.right() - 0.5, column.y_range(), palette.divider());
            scrolled(ui, &t!("task-outline"), column, |ui| self.outline_ui(ui, &task));
        }
        let mut side = None;
        if fits_next_step && !is_wide {
            let column;
            (room, column) = room.split_left_right_at_x(room.right() - side_width);
            ui.painter().vline(column.left() + 0.5, column.y_range(), palette.divider());
            side = Some(column);
        }
        self.shows_next_step = side.is_some();
        let (bar, room) = room.split_top_bottom_at_y(room.top() + BAR_HEIGHT);
        ui.painter().hline(bar.x_range(), bar.bottom() - 0.5, palette.divider());
        self.bar_ui(&mut part(ui, "bar", bar.shrink2(vec2(space::S, space::XS))), &pages, page);
        self.page_ui(&mut part(ui, page as u8, room), shared, &task, page);
        if let Some(column) = side {
            scrolled(ui, &t!("task-next-step"), column, |ui| self.next_step_ui(ui, shared, &task));
        }
    }

    fn pages(&self, task: &Task, has_overview: bool) -> Vec<Page> {
        let pages = [
            (Page::Overview, has_overview),
            (Page::Spec, true),
            (Page::Changes, true),
            (Page::Checks, true),
            (Page::Log, true),
            (Page::Preview, task.detail.worktree.is_some()),
            (Page::Conflicts, !self.conflicts.is_empty()),
            (Page::Arena, task.card.arena.is_some()),
        ];
        pages.into_iter().filter_map(|(page, is_offered)| is_offered.then_some(page)).collect()
    }

    fn bar_ui(&mut self, ui: &mut Ui, pages: &[Page], mut page: Page) {
        let rest = &mut sides(ui, height::ROW, |ui| {
            if page == Page::Changes {
                self.watched.changes.tools_ui(ui);
            }
        });
        let choices: Vec<_> = pages.iter().map(|page| (*page, page.name())).collect();
        let is_chosen = match rest.available_width() >= PAGE_NAME_WIDTH * (pages.len() as f32 - 1.0) {
            true => segmented(rest, &mut page, &choices),
            false => dropdown(rest, &t!("task-page"), &mut page, &choices),
        };
        if is_chosen {
            self.page = Some(page);
            ui.request_repaint();
        }
    }

    fn page_ui(&mut self, ui: &mut Ui, shared: &mut Shared, task: &Task, page: Page) {
        match page {
            Page::Overview => scrolled(ui, &page.name(), ui.max_rect(), |ui| {
                (!self.shows_next_step).then(|| self.next_step_ui(ui, shared, task));
                self.outline_ui(ui, task);
            }),
            Page::Spec => self.spec_ui(ui, shared, task),
            Page::Changes => self.watched.changes.show(ui, shared, task),
            Page::Checks => self.checks.show(ui, task),
            Page::Log => self.log.show(ui, shared, task.card.id),
            Page::Preview => self.preview.show(ui, shared, task),
            Page::Conflicts => {
                if self.conflicts.show(ui, shared, task, self.merging.is_waiting()) {
                    self.merge(shared, false);
                }
            }
            Page::Arena => self.arena.show(ui, shared, task),
        }
        // Whatever has the keyboard must not be taken away by the task's next step.
        if self.page.is_none() && (self.spec.is_edited() || self.watched.changes.is_commenting()) {
            self.page = Some(page);
        }
    }
}

/// Its work can be commented on, merged or discarded.
fn is_reviewable(task: &Task) -> bool {
    let card = &task.card;
    card.column != TaskColumn::Done && card.phase >= Some(TaskPhase::Build)
}

fn natural_page(Task { card, detail }: &Task, shows_next_step: bool) -> Page {
    match card.phase {
        _ if card.reason == Some(TaskReason::NeedsApproval) => Page::Spec,
        _ if !shows_next_step => Page::Overview,
        Some(TaskPhase::Build | TaskPhase::Review) => Page::Changes,
        Some(_) if detail.spec.is_empty() => Page::Log,
        _ => Page::Spec,
    }
}

/// A child that keeps to `rect`, and whose controls keep their ids when others come and go.
fn part(ui: &mut Ui, salt: impl egui::AsIdSalt, rect: Rect) -> Ui {
    let builder = egui::UiBuilder::new().id(ui.id().with(salt)).max_rect(rect).layout(Layout::top_down(Align::Min));
    let mut part = ui.new_child(builder);
    part.shrink_clip_rect(rect.expand(2.0));
    part
}

fn scrolled(ui: &mut Ui, name: &str, rect: Rect, content: impl FnOnce(&mut Ui)) {
    let outer = &mut part(ui, name, rect);
    let inner = &mut region(outer, rect.shrink(space::M), Layout::top_down(Align::Min));
    scrolling_page(inner, name, Id::new(name), false, content);
}

/// Takes a strip of `strip_height` off the bottom of the room that is left, for a page's own controls.
fn footer(ui: &mut Ui, strip_height: f32) -> (Rect, Ui) {
    let room = ui.available_rect_before_wrap();
    let (rest, strip) = room.split_top_bottom_at_y((room.bottom() - strip_height - 2.0 * space::S).max(room.top()));
    ui.painter().hline(strip.x_range(), strip.top() + 0.5, Palette::of(ui).divider());
    (rest, part(ui, "footer", strip.shrink2(vec2(space::M, space::S))))
}

fn retry_button(ui: &mut Ui) -> bool {
    Button::outlined(&t!("retry")).icon(icons::ARROW_CLOCKWISE).clicked(ui)
}
