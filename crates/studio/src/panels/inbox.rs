//! All that waits for a person: a list, and the chosen question whole.

mod card;
mod exact;
mod waiting;

use egui::{Align, Id, Layout, ScrollArea, Ui, vec2};
use jiff::Timestamp;
use plenum_protocol::{InboxId, InboxItem, InboxSource, RunCommand, RunDetail, RunId, TaskCard};
use plenum_widgets::{
    controls::{Button, Row, Type, card, line, region, sides, text},
    icons,
    theme::{height, space},
};

use self::card::{Card, heading_ui, kind};
pub use self::waiting::{RunQuestions, Waiting, cards_ui, inline_ui};
use super::{Tab, notice_page};
use crate::{controls::scrolling_page, format, link::EngineLink, shared::Shared, tasks::Tasks};

const LIST_WIDTH: f32 = 340.0;
const MAX_CARD_WIDTH: f32 = 820.0;
/// Narrower than this, the list stands above the question.
const ROOMY_WIDTH: f32 = 760.0;
const STACKED_ROWS: usize = 4;
const ROW_CHARACTERS: usize = 120;

#[derive(Default)]
pub struct InboxPanel {
    chosen: Option<InboxId>,
}

impl InboxPanel {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let ui = &mut region(ui, ui.max_rect().shrink2(vec2(space::L, space::M)), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing.y = space::M;
        (!shared.mirror.inbox.items.is_empty()).then(|| Tasks::want(shared));
        let tasks = &shared.mirror.tasks;
        let Waiting { items, is_loaded, cards, .. } = &mut shared.mirror.inbox;
        let heading = &mut sides(ui, height::TAB + space::XS, |_| {});
        line(heading, Type::Page, t!("inbox"));
        let next = self.chosen.and_then(|chosen| items.range(chosen..).next());
        let Some((&id, item)) = next.or_else(|| items.first_key_value()) else {
            if *is_loaded {
                notice_page(ui, icons::TRAY, &t!("inbox-empty"), &t!("inbox-empty-detail"), |_| {});
            }
            return;
        };
        line(heading, Type::Muted, t!("inbox-count", count = items.len()));

        let room = ui.available_rect_before_wrap();
        let (list, page) = if room.width() > ROOMY_WIDTH {
            let (list, rest) = room.split_left_right_at_x(room.left() + LIST_WIDTH);
            (list, rest.with_min_x(rest.left() + space::L).with_max_x(rest.right().min(rest.left() + MAX_CARD_WIDTH)))
        } else {
            let list_height = (items.len().min(STACKED_ROWS) as f32 * height::ROW).min(room.height() / 4.0);
            let (list, rest) = room.split_top_bottom_at_y(room.top() + list_height);
            (list, rest.with_min_y(rest.top() + space::S))
        };
        let list = &mut region(ui, list, Layout::top_down(Align::Min));
        list.spacing_mut().item_spacing.y = 0.0;
        self.chosen = Some(id);
        let area = ScrollArea::vertical().id_salt("questions").auto_shrink(false).min_scrolled_height(0.0);
        area.show_rows(list, height::ROW, items.len(), |ui, rows| {
            for row in items.values().skip(rows.start).take(rows.len()) {
                if row_ui(ui, row, tasks, row.id == id) {
                    self.chosen = Some(row.id);
                    ui.ctx().request_repaint();
                }
            }
        });
        let shown = cards.entry((id, true)).or_insert_with(|| Card::new(item));
        let (task, mut opens_task) = (task_of(item, tasks).map(|card| card.id), false);
        let page = &mut region(ui, page, Layout::top_down(Align::Min));
        scrolling_page(page, &t!("inbox-page"), Id::new(id), false, |ui| {
            ui.push_id(id, |ui| {
                card(ui)
                    .inner_margin(space::L)
                    .show(ui, |ui| opens_task = item_ui(ui, &mut shared.link, item, tasks, shown))
            });
        });
        task.filter(|_| opens_task).into_iter().for_each(|task| crate::tasks::menu::open(shared, task));
    }
}

/// The task that asks, or whose agent does.
fn task_of<'a>(item: &InboxItem, tasks: &'a Tasks) -> Option<&'a TaskCard> {
    match item.source {
        InboxSource::Task { task, .. } => tasks.cards.get(&task),
        _ => tasks.of_run(item.run?),
    }
}

/// A task that asks in its own name goes by its number, since a heading has no room for its title.
fn asker(item: &InboxItem, tasks: &Tasks) -> String {
    let is_own = matches!(item.source, InboxSource::Task { .. } | InboxSource::Workflow { .. });
    task_of(item, tasks).filter(|_| is_own).map_or_else(|| item.asker.clone(), |card| card.id.to_string())
}

fn row_ui(ui: &mut Ui, item: &InboxItem, tasks: &Tasks, is_chosen: bool) -> bool {
    let wording = card::wording(item);
    let start = format::head(wording.trim_start(), ROW_CHARACTERS).lines().next().unwrap_or_default();
    let mut names = Vec::from_iter(task_of(item, tasks).map(|card| card.id.to_string()));
    names.push(asker(item, tasks));
    names.dedup();
    let (label, time) = (format!("{} · {start}", names.join(" ")), asked_at(item.asked_at));
    let row = Row::new(&label).id(Id::new(("question", item.id))).icon(ui, kind(item).0);
    row.detail(&time).selected(is_chosen).show(ui).clicked()
}

fn asked_at(time: Timestamp) -> String {
    let (day, today) = (format::local(time).date(), format::local(Timestamp::now()).date());
    if day == today { format::clock(time) } else { format::day(day, today) }
}

/// Returns whether its task is to be opened.
fn item_ui(ui: &mut Ui, link: &mut EngineLink, item: &InboxItem, tasks: &Tasks, shown: &mut Card) -> bool {
    let (task, mut opens_task) = (task_of(item, tasks), false);
    ui.set_width(ui.available_width());
    ui.spacing_mut().item_spacing.y = space::M;
    let heading = &mut sides(ui, height::ROW, |ui| {
        let label = t!("inbox-open-conversation");
        if let Some(task) = task {
            let label = t!("open-named", name = task.id.to_string());
            opens_task = Button::outlined(&label).icon(icons::CHECK_SQUARE).clicked(ui);
        } else if let Some(run) = item.run.filter(|_| item.conversation.is_some())
            && Button::icon_only(icons::ARROW_SQUARE_OUT, &label).clicked(ui)
        {
            open_conversation(link, item, run);
        }
    });
    heading_ui(heading, item);
    line(heading, Type::Strong, asker(item, tasks));
    line(heading, Type::Faint, asked_at(item.asked_at));
    if let Some(task) = task {
        text(ui, Type::Muted, &task.title);
    }
    shown.question_ui(ui, item);
    shown.answer_ui(ui, link, item, &item.asker);
    if matches!(item.source, InboxSource::Permission { .. }) && item.question.needs.is_empty() {
        text(ui, Type::Faint, t!("inbox-asks-again"));
    }
    opens_task
}

fn open_conversation(link: &mut EngineLink, item: &InboxItem, id: RunId) {
    let answer = item.source.answer();
    link.load(RunCommand::Show { id }, move |studio, RunDetail { run, .. }| {
        let tab = Tab::of(run.kind, run.conversation);
        if run.kind == plenum_protocol::RunKind::Workflow {
            studio.panels.activity.open_workflow_run(&mut studio.shared, run.id);
        }
        match answer {
            Some(answer) => studio.reveal(tab, answer, String::new()),
            None => studio.open(tab),
        }
    });
}
