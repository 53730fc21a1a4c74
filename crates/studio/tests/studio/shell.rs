use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use plenum_studio::Opening;

use crate::window::{Window, World, key_event};

#[test]
fn the_palette_is_fuzzy_and_runs_nothing_that_is_unavailable() {
    let mut window = Window::fresh();
    window.command("kbrd shrt").sees("Send the question");
    window.command("rename conversation").sees("Search commands and history");
    window.fill("Search commands and history", "qqqq").sees("Nothing matches").key(Key::Escape);
    assert!(!window.shows("Search commands and history"));
}

#[test]
fn the_palette_picks_agents_and_gives_the_keyboard_back() {
    let mut window = Window::comparing(&["ant"]);
    window.command("@fake/unlisted").sees("Remove fake/unlisted").command("dark theme").write("Why");
    assert_eq!(window.value("Question"), "Why");
}

#[test]
fn enter_alone_seats_the_agents_that_are_not_there_yet() {
    let mut window = Window::comparing(&["ant"]);
    window.shortcut(Key::L).key(Key::Enter).key(Key::Enter).key(Key::Escape).sees("Send to 3");
    let mut seated = Vec::from_iter(window.words().into_iter().filter(|words| words.starts_with("Remove fake/")));
    seated.dedup();
    assert_eq!(seated.len(), 3, "{seated:?}");
}

#[test]
fn typing_that_outruns_the_palette_goes_to_it_and_not_to_the_question() {
    let mut window = Window::comparing(&["ant", "bee"]);
    let shortcut = key_event(Modifiers::COMMAND, Key::K);
    window.input(vec![Event::Text("before".into()), shortcut, Event::Text("after".into())]);
    assert_eq!([window.value("Question"), window.value("Search commands and history")], ["before", "after"]);
    window
        .shortcut(Key::A)
        .write("dark theme")
        .input(vec![key_event(Modifiers::NONE, Key::Enter), Event::Text("!".into())]);
    assert_eq!(window.value("Question"), "before!");
}

#[test]
fn shortcuts_and_menus_open_cycle_and_close_tabs() {
    let mut window = Window::fresh();
    window.shortcut(Key::N).click("Main menu").click("Go to").click("Settings");
    assert_eq!(window.titles(), ["Welcome", "Untitled", "Settings"]);
    window
        .press(Modifiers::CTRL, Key::Tab)
        .sees("Welcome to Plenum")
        .shortcut(Key::W)
        .click("Tab menu")
        .click("Close tab");
    assert_eq!(window.titles().len(), 1);
}

#[test]
fn a_narrow_window_puts_the_sidebar_away_until_it_is_asked_for() {
    let mut window = Window::fresh();
    assert!(!window.resize(640.0, 400.0).shows("Search history"));
    assert!(window.shortcut(Key::B).shows("Search history"));
    assert!(window.shortcut(Key::B).resize(1440.0, 900.0).shows("Search history"));
}

#[test]
fn a_low_window_still_reaches_every_panel_and_every_section() {
    let mut window = Window::fresh();
    window.resize(720.0, 450.0).click("More panels").click("Evaluations").sees("No evaluations yet");
    window.shortcut(Key::Comma).control("Keyboard shortcuts").focus();
    window.input(Vec::new()).assert_idle().click("Keyboard shortcuts").sees("Send the question");
}

#[test]
fn tab_starts_in_the_current_panel_and_down_enters_a_menu() {
    let mut window = Window::fresh();
    window.shortcut(Key::Comma).key(Key::Tab).key(Key::Tab).key(Key::Enter).sees("Add a connection");
    window.click("Appearance").click("Language").key(Key::ArrowDown).key(Key::ArrowDown).key(Key::ArrowDown);
    window.key(Key::Enter).sees("Оформление");
}

#[test]
fn a_menu_keeps_the_arrows_and_tab_and_gives_the_keyboard_back() {
    let mut window = Window::fresh();
    // It opens upward, with the rail beside it.
    window.click("Engine: Local engine").key(Key::ArrowUp).has_keyboard("Engines and gateways");
    window.key(Key::ArrowDown).has_keyboard("Local engine").key(Key::ArrowRight).has_keyboard("Local engine");
    window.key(Key::Tab).key(Key::Tab).has_keyboard("Local engine").key(Key::Escape);

    window.control("Main menu").focus();
    window.input(Vec::new()).key(Key::Enter).key(Key::ArrowDown).has_keyboard("Go to");
    window
        .key(Key::ArrowRight)
        .has_keyboard("Search history")
        .key(Key::ArrowDown)
        .key(Key::ArrowDown)
        .has_keyboard("Compare");
    window.key(Key::ArrowLeft).has_keyboard("Go to").key(Key::Escape).has_keyboard("Main menu").assert_idle();
}

#[test]
fn a_row_opens_its_menu_by_keys_and_has_the_keyboard_again_after_a_dialog() {
    let mut window = World::connected().open(Opening::AsLeft);
    window.shortcut(Key::Comma).control("ant").focus();
    window.input(Vec::new()).press(Modifiers::SHIFT, Key::F10).key(Key::ArrowUp).key(Key::Enter).sees("Cancel");
    window.key(Key::Escape).has_keyboard("ant");
}

#[test]
fn a_key_goes_between_the_sidebar_and_the_panel_and_page_keys_scroll_a_page_without_controls() {
    let mut window = Window::fresh();
    window.command("keyboard shortcuts").key(Key::F6).key(Key::Tab).key(Key::Tab).has_keyboard("Search history");
    window.key(Key::F6).has_keyboard("Appearance");
    let top = |window: &Window| window.harness.get_by_label("Send the question").rect().top();
    let before = top(&window);
    assert!(top(window.key(Key::PageDown)) < before - 400.0);
}

#[test]
fn a_toast_passes_and_stays_in_the_history() {
    let mut window = Window::answered();
    assert!(window.click("Copy: fake/ant").shows("Copied the answer"));
    assert!(!window.assert_idle().shows("Copied the answer"));
    window.command("notifications").sees("Copied the answer").click("Clear").sees("Nothing yet");
}

#[test]
fn a_damaged_store_is_named_and_left_untouched() {
    let world = World::connected();
    let files = std::fs::read_dir(world.home()).expect("the data folder").map(|entry| entry.expect("an entry").path());
    let is_store = |path: &std::path::PathBuf| std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"SQLite"));
    let (store, damage) = (files.into_iter().find(is_store).expect("a store"), "not a database ".repeat(500));
    std::fs::write(&store, &damage).expect("the store should be writable");
    let mut window = world.open(Opening::AsLeft);
    window.sees("Plenum cannot open its data").sees("is damaged").assert_idle();
    assert_eq!(std::fs::read_to_string(store).expect("the store"), damage);
}

/// Calls `check` on every panel, dialog and menu.
fn tour(check: fn(&mut Window) -> &mut Window) {
    let mut window = Window::answered();
    let window = check(&mut window);
    for menu in
        ["Main menu", "Tab menu", "Saved line-ups", "Notifications", "Settings: fake/ant", "Add agent…", "Commands"]
    {
        check(window.click(menu)).key(Key::Escape);
    }
    for dialog in ["rename conv", "export conv", "import conv", "back up all", "restore a back", "save this line"] {
        check(window.command(dialog)).key(Key::Escape);
    }
    for group in ["Go to", "Set up", "View"] {
        check(window.click("Main menu").click(group)).key(Key::Escape);
    }
    check(window.click("Saved line-ups").click("Save as a council…")).key(Key::Escape);
    for dialog in ["judge this", "merge the ans", "diff two", "edit tags", "new evaluation"] {
        check(window.command(dialog)).key(Key::Escape);
    }
    check(window.command("count equal").sees("Too close to call")).click("Best: fake/ant");
    for panel in ["leaderboard", "evaluations", "activity", "new chat", "new blind"] {
        check(window.command(panel));
    }
    window.command("new connection").click("Proxy, certificates, headers and limits");
    check(window.click("Add a header")).key(Key::Escape);
    check(window.command("find agents")).shortcut(Key::Comma);
    for section in ["Appearance", "Connections", "Scanning", "Prices", "Data", "Keyboard shortcuts"] {
        check(window.click(section));
    }
    check(window.command("split right"));
    check(window.command("float tab"));
}

#[test]
fn everything_that_takes_the_keyboard_has_a_name() {
    tour(Window::assert_named);
}

#[test]
fn nothing_asks_for_frames_when_left_alone() {
    // The pointer rests on what it clicked last, and a field usually has the keyboard.
    tour(Window::assert_idle);
}
