use egui::{Event as Input, Key, Modifiers, PointerButton, Pos2, vec2};
use plenum_protocol::*;
use plenum_studio::{Opening, Tab};
use plenum_testing::Repository;

use crate::window::{Window, World, call};

fn add(window: &Window, repository: &Repository, title: &str, model: &str) {
    let setup = TaskSetup { size: Some(TaskSize::Fast), ..TaskSetup::with_coder(AgentName::new("fake", model)) };
    let draft = TaskDraft { project: repository.name(), title: title.into(), setup, ..TaskDraft::default() };
    call(&window.engine, TaskCommand::Add(Box::new(draft)));
}

fn task(window: &Window, number: u32) -> Task {
    Task::from_reply(call(&window.engine, TaskCommand::Show { id: TaskId(number) })).unwrap()
}

/// T-1 to T-3 in the backlog, and a paused queue, so that no card moves by itself.
fn board() -> (Window, Repository) {
    let (mut window, repository) = (World::connected().open(Opening::Tab(Tab::Tasks)), Repository::new());
    call(&window.engine, TaskCommand::SetQueue { at_once: 3, is_paused: true });
    for (title, model) in [("Export invoices", "ant"), ("Dark theme", "bee"), ("Drop tables", "slow")] {
        add(&window, &repository, title, model);
    }
    window.settle().shortcut(Key::Num7).sees("T-3 Drop tables");
    (window, repository)
}

/// The numbers of the cards in a column, from the top.
fn column(window: &Window, column: TaskColumn) -> Vec<u32> {
    let page = Page::<TaskCard>::from_reply(call(&window.engine, TaskCommand::List { after: None })).unwrap();
    let mut cards = Vec::from_iter(page.items.into_iter().filter(|card| card.column == column));
    cards.sort_by(|one, other| one.rank.total_cmp(&other.rank));
    cards.iter().map(|card| card.id.0).collect()
}

fn button(pos: Pos2, pressed: bool) -> Vec<Input> {
    vec![Input::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }]
}

fn hold(window: &mut Window, card: &str, over: Pos2) {
    let from = window.control(card).rect().center();
    window.input(vec![Input::PointerMoved(from)]).input(button(from, true)).input(vec![Input::PointerMoved(over)]);
}

#[test]
fn a_first_task_makes_its_project_and_the_form_loses_nothing() {
    let (mut window, repository) = (World::connected().open(Opening::Tab(Tab::Tasks)), Repository::new());
    window.sees("From an idea to a merged change").assert_named().command("New task").write("Greet the world");
    window.key(Key::Enter).sees("Give the folder of a git repository").key(Key::Escape).command("New task");
    assert_eq!(window.value("Title"), "Greet the world");
    window.fill("Repository", &repository.name()).fill("Budget, in dollars", "much").click("Add to backlog");
    window.sees("must be more than zero").fill("Budget, in dollars", "$2").fill("Checks", "true\n\nmake test");
    window.click("Dependencies, roles and more").click("Reviewer").click("fake/owl").assert_named();
    window.click("Reasoning effort: Reviewer").click("Thinking: high").click("Add to backlog");
    window.sees("T-1 Greet the world").sees("Budget $2").assert_named().assert_idle();
    let setup = task(&window, 1).detail.setup;
    assert_eq!(setup.checks, ["true", "make test"]);
    let reviewer = TaskSeat { agent: Some("fake/owl".into()), thinking: Some(ReasoningEffort::High) };
    assert_eq!(setup.seats[&TaskRole::Reviewer], reviewer);
    window.restart().sees("T-1 Greet the world");
}

#[test]
fn a_drag_orders_and_queues_and_goes_nowhere_else() {
    let (mut window, _repository) = board();
    let first = window.control("T-1 Export invoices").rect();
    let (top, lane) = (first.center_top() + vec2(0.0, 4.0), vec2(first.width() + 8.0, 0.0));
    for (card, over) in
        [("T-3 Drop tables", top), ("T-2 Dark theme", top + lane), ("T-1 Export invoices", top + 4.0 * lane)]
    {
        hold(&mut window, card, over);
        window.input(button(over, false));
    }
    hold(&mut window, "T-1 Export invoices", top + lane);
    window.key(Key::Escape).input(button(top + lane, false)).sees("The queue is paused");
    assert_eq!([TaskColumn::Backlog, TaskColumn::Queue].map(|of| column(&window, of)), [vec![3, 1], vec![2]]);
}

#[test]
fn the_keyboard_orders_queues_and_opens() {
    let (mut window, _repository) = board();
    window.key(Key::ArrowDown).press(Modifiers::SHIFT, Key::ArrowDown);
    assert_eq!(column(&window, TaskColumn::Backlog), [2, 1, 3]);
    window.key(Key::End).press(Modifiers::SHIFT, Key::ArrowRight).sees("The queue is paused");
    assert_eq!(column(&window, TaskColumn::Queue), [3]);
    window.key(Key::ArrowLeft).key(Key::Space).click("Move to the archive");
    assert!(task(&window, 2).card.is_archived);
    window.key(Key::Enter);
    let tabs = window.tabs();
    assert_eq!(tabs.last().unwrap().0, "T-1");
    assert!(tabs.last().unwrap().1[1] > tabs[0].1[3], "it should open under the board: {tabs:?}");
}

#[test]
fn filters_narrow_the_board_and_the_archive_gives_back() {
    let (mut window, _repository) = board();
    window.click("Filter by agent").click("fake/bee");
    assert!(window.shows("T-2 Dark theme") && !window.shows("T-1 Export invoices"));
    window.fill("Search tasks", "INVOICES export").sees("No task here fits").click("Show all").click("List");
    window.assert_named().click("Task menu: T-1").click("Move to the archive");
    assert!(!window.shows("T-1 Export invoices"));
    window.click("Archive").click("Task menu: T-1").click("Put back on the board").sees("The archive is empty");
    window.command("drop tables").resize(640.0, 700.0).assert_named();
    assert!(window.titles().contains(&"T-3".to_owned()));
}

#[test]
fn a_task_is_edited_and_a_new_one_inherits_from_its_project() {
    let (mut window, _repository) = board();
    window.click("List").click("Task menu: T-1").click("Edit…").click("Dependencies, roles and more");
    window.click("Add a dependency…").click("T-2 Dark theme").click("Save");
    window.click("Task menu: T-1").click("Move to the queue");
    assert_eq!(task(&window, 1).card.depends_on, [TaskId(2)]);
    window.command("Project settings").fill("Name", "Shop").click("Coder").click("fake/cat").click("Save");
    window.command("New task").sees("cat (project's)").write("Pay later").key(Key::Enter).sees("T-4 Pay later");
    assert_eq!(task(&window, 4).card.agent, Some("fake/cat".into()));
    assert!(window.titles().contains(&"Shop".to_owned()));
    window.click("Tasks at once").click("Run up to 12 at once");
    assert_eq!(TaskBoard::from_reply(call(&window.engine, TaskCommand::Board)).unwrap().at_once, 12);
}

#[test]
fn a_task_at_work_is_stopped_from_activity_and_its_worktree_cleaned_up() {
    let (mut window, _repository) = board();
    window.click("List").click("Run now: T-3").sees("Tasks: 1 running").shortcut(Key::Num3).sees("Tasks at work");
    window.until("the coder to be asked", |window| !window.world.models.requests().is_empty());
    window.assert_named().click("Stop: T-3").until("it to stop", |window| !window.shows("Tasks at work"));
    let Task { card, detail } = task(&window, 3);
    assert_eq!(card.reason, Some(TaskReason::TaskStopped));
    window.command("Worktrees and their sizes").assert_named().click("Clean up: T-3 Drop tables");
    window.sees("No task has a worktree");
    assert!(!std::path::Path::new(&detail.worktree.unwrap().path).exists());
}

#[test]
fn a_task_without_a_coder_is_not_started_and_tab_reaches_its_repository() {
    let (mut window, repository) = (World::new().open(Opening::Tab(Tab::Tasks)), Repository::new());
    window.sees("From an idea to a merged change").command("New task").write("Greet");
    window.key(Key::Tab).key(Key::Tab).write(&repository.name()).click("Add and start").sees("Choose a coder");
    window.click("Add to backlog").sees("T-1 Greet");
    assert!(!window.titles().contains(&"Tasks".to_owned()));
}

#[test]
fn a_board_leads_to_its_memory_and_the_daily_limit_above_its_tasks() {
    let (mut window, repository) = board();
    window
        .key(Key::ArrowDown)
        .key(Key::Enter)
        .sees("More for this task")
        .command("Memory")
        .sees("Nothing is remembered");
    assert!(window.words().contains(&repository.name()));
    let tabs = window.tabs();
    let top = |name: &str| tabs.iter().find(|tab| tab.0.starts_with(name)).unwrap().1[1];
    assert!(top("Memory") < top("T-"), "{tabs:?}");
    window.shortcut(Key::Num7).click("Set a daily limit");
    assert!(window.titles().contains(&"Activity".to_owned()));
}

#[test]
fn running_a_copy_of_the_pipeline_adds_a_task_that_uses_it() {
    let (mut window, _repository) = board();
    window
        .command("Workflows")
        .click("Use: Task pipeline")
        .sees("Not run yet")
        .click("Run the workflow")
        .sees("Add to backlog");
    window.write("Greet").key(Key::Enter).sees("T-4 Greet");
    assert!(task(&window, 4).detail.setup.workflow.is_some());
}
