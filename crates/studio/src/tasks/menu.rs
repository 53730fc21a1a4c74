//! What can be done to a card.

use egui::Ui;
use plenum_protocol::{Task, TaskCard, TaskColumn, TaskCommand, TaskId, TaskReason};
use plenum_widgets::{
    controls::{Button, Row, divider, menu_item},
    icons,
};

use super::{form::TaskForm, words};
use crate::{dialogs::Confirm, shared::Shared};

pub fn open(shared: &mut Shared, id: TaskId) {
    shared.later(move |studio, _| studio.open_task(id));
}

pub fn edit(shared: &mut Shared, id: TaskId) {
    shared.link.load(TaskCommand::Show { id }, |studio, task: Task| {
        studio.dialog = Some(Box::new(TaskForm::editing(&task)));
    });
}

/// What waits for an approval or a review goes on from its own tab, where that can be read.
pub fn can_run(card: &TaskCard) -> bool {
    use TaskReason::{IssueRecurs, MergeHalted, NeedsApproval, NothingChanged, ReadyForReview, RoundsUsedUp};
    let awaits_verdict = matches!(
        card.reason,
        Some(NeedsApproval | ReadyForReview | IssueRecurs | RoundsUsedUp { .. } | NothingChanged | MergeHalted)
    );
    !(awaits_verdict || card.is_underway() || card.is_archived || card.column == TaskColumn::Done)
}

/// What moves a card to another column, if a person can.
pub fn to_column(card: &TaskCard, column: TaskColumn, before: Option<TaskId>) -> Option<TaskCommand> {
    let is_free = !card.is_running && !card.is_archived && card.column != TaskColumn::Done;
    match column {
        _ if column == card.column => None,
        TaskColumn::Backlog if is_free => Some(TaskCommand::Move { id: card.id, column, before }),
        TaskColumn::Queue if can_run(card) => Some(TaskCommand::Move { id: card.id, column, before }),
        TaskColumn::InProgress if can_run(card) => Some(TaskCommand::Run { id: card.id, grants_all: false }),
        _ => None,
    }
}

/// Those of run, pause and stop that apply.
fn controls(card: &TaskCard) -> impl DoubleEndedIterator<Item = (&'static str, String, TaskCommand)> {
    let id = card.id;
    let run = || if card.phase.is_some() { t!("resume") } else { t!("board-run") };
    [
        can_run(card).then(|| (icons::PLAY, run(), TaskCommand::Run { id, grants_all: false })),
        card.is_underway().then(|| (icons::PAUSE, t!("board-pause"), TaskCommand::Pause { id })),
        (card.is_running || card.reason == Some(TaskReason::UsageLimit))
            .then(|| (icons::STOP_CIRCLE, t!("stop"), TaskCommand::Stop { id })),
    ]
    .into_iter()
    .flatten()
}

/// A pause shows on the card only once the step has ended, which may take minutes.
pub fn send(shared: &mut Shared, command: TaskCommand) {
    let is_pause = matches!(command, TaskCommand::Pause { .. });
    shared.link.load(command, move |studio, Task { card, .. }| {
        if is_pause && card.is_running {
            studio.shared.toasts.success(t!("board-pausing", task = card.id.to_string()));
        }
    });
}

/// Laid out from the right.
pub fn controls_ui(ui: &mut Ui, shared: &mut Shared, card: &TaskCard) {
    for (icon, verb, command) in controls(card).rev() {
        if Button::icon_only(icon, &t!("control-of", control = verb, name = card.id.to_string())).clicked(ui) {
            send(shared, command);
        }
    }
}

pub fn menu_ui(ui: &mut Ui, shared: &mut Shared, card: &TaskCard) {
    menu_item(ui, Row::new(&t!("board-open")).icon(ui, icons::CHECK_SQUARE)).then(|| open(shared, card.id));
    changes_ui(ui, shared, card);
}

/// The menu of a task that is open already.
pub fn changes_ui(ui: &mut Ui, shared: &mut Shared, card: &TaskCard) {
    let (id, is_archived) = (card.id, card.is_archived);
    let item = |ui: &mut Ui, icon, label: String| menu_item(ui, Row::new(&label).icon(ui, icon));
    if card.column != TaskColumn::Done {
        item(ui, icons::PENCIL_SIMPLE, t!("edit")).then(|| edit(shared, id));
    }
    let moves = [
        (icons::QUEUE, t!("board-to-queue"), to_column(card, TaskColumn::Queue, None)),
        (icons::ARROW_U_UP_LEFT, t!("board-to-backlog"), to_column(card, TaskColumn::Backlog, None)),
        (icons::ARROW_LINE_UP, t!("board-to-top"), to_top(shared, card)),
    ];
    let moves = moves.into_iter().filter_map(|(icon, label, command)| Some((icon, label, command?)));
    for (icon, label, command) in controls(card).chain(moves) {
        item(ui, icon, label).then(|| send(shared, command));
    }
    if card.is_running {
        return;
    }
    divider(ui);
    let (icon, label) = match is_archived {
        true => (icons::TRAY_ARROW_UP, t!("board-unarchive")),
        false => (icons::ARCHIVE, t!("board-do-archive")),
    };
    item(ui, icon, label).then(|| shared.link.tell(TaskCommand::Archive { id, is_archived: !is_archived }));
    if item(ui, icons::TRASH, t!("remove-ellipsis")) {
        shared.open_dialog(Confirm::removal(&words::name(card), t!("board-remove-detail"), TaskCommand::Remove { id }));
    }
}

fn to_top(shared: &Shared, card: &TaskCard) -> Option<TaskCommand> {
    let is_above =
        |other: &&TaskCard| (other.project, other.column) == (card.project, card.column) && other.rank < card.rank;
    let first =
        shared.mirror.tasks.cards.values().filter(is_above).min_by(|one, other| one.rank.total_cmp(&other.rank));
    let first = first.filter(|_| card.column != TaskColumn::Done && !card.is_archived)?;
    Some(TaskCommand::Move { id: card.id, column: card.column, before: Some(first.id) })
}
