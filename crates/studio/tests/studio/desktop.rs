use egui::{Key, Modifiers};
use plenum_protocol::{DesktopCommand, Secret};
use plenum_studio::{Notification, Opening, Tab};
use plenum_testing::FakeReleases;

use crate::window::{Window, World, call};

const PASSPHRASE: &str = "caf\u{e9} au lait";

fn protect(engine: &plenum_engine::Engine) {
    call(engine, DesktopCommand::SetPassphrase { current: None, new: Some(Secret::new(PASSPHRASE)) });
}

fn notification(window: &mut Window, is_in_front: bool) -> Option<Notification> {
    let ctx = window.harness.ctx.clone();
    window.harness.state_mut().take_notification(&ctx, is_in_front)
}

#[test]
fn a_locked_window_shows_and_opens_nothing_until_the_passphrase_is_given() {
    let world = World::connected();
    protect(&world.engine());
    let mut window = world.open(Opening::Tab(Tab::Inbox));
    window.harness.state_mut().hand_over(Opening::Tab(Tab::Activity));
    window.sees("Plenum is locked").assert_named().assert_idle().shortcut(Key::K);
    assert!(window.titles().is_empty() && !window.shows("fake"));
    window.write("wrong").key(Key::Enter).sees("That is not the passphrase");
    window.write("cafe\u{301} au lait").key(Key::Enter).sees("Commands");
    assert_eq!(window.settle().titles(), ["Welcome", "Inbox", "Activity"]);

    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::L).sees("Plenum is locked");
    assert!(window.shortcut(Key::Z).key(Key::Enter).shows("Plenum is locked"));
    call(&window.engine, DesktopCommand::RemoveLock);
    window.sees("Commands");
}

#[test]
fn wrong_passphrases_bring_a_wait_that_a_restart_does_not_end() {
    let world = World::new();
    protect(&world.engine());
    let mut store = plenum_store::Store::open(world.home()).unwrap();
    let stored =
        |store: &plenum_store::Store| store.values::<serde_json::Value>(plenum_store::Section::Lock).unwrap().remove(0);
    let mut lock = stored(&store);
    lock["wrong_tries"] = 20.into();
    store.set(plenum_store::Section::Lock, "window", Some(&lock)).unwrap();
    let mut window = world.open(Opening::AsLeft);
    window.write("wrong").key(Key::Enter).sees("That is not the passphrase");
    assert_eq!(stored(&store)["wrong_tries"], 21);
    window.restart().write(PASSPHRASE).key(Key::Enter).sees("Too many wrong passphrases");
}

#[test]
fn a_passphrase_is_set_locks_an_idle_window_and_is_removed() {
    let mut window = World::new().open(Opening::Tab(Tab::Settings));
    window.click("Desktop").assert_named().click("Set a passphrase").fill("New passphrase", PASSPHRASE);
    window.key(Key::Enter).sees("differ").fill("The same again", PASSPHRASE).key(Key::Enter);
    window.click("Lock when idle").click("After 1 min");
    window.until("the lock", |window| window.shows("Plenum is locked"));
    window.write(PASSPHRASE).key(Key::Enter).click("Remove the passphrase");
    window.write("not this one").key(Key::Enter).sees("That is not the passphrase");
    window.fill("Current passphrase", PASSPHRASE).key(Key::Enter);
    assert!(!window.restart().shows("Plenum is locked"));
}

#[test]
fn the_end_of_work_is_told_only_to_somebody_who_looks_elsewhere() {
    let mut window = Window::answered();
    assert!(notification(&mut window, true).is_none() && notification(&mut window, false).is_none());

    let mut window = Window::comparing(&["ant", "bee"]);
    window.ask("Why").sees("bee heard Why").sees("Nothing running");
    let told = notification(window.settle(), false).expect("news");
    assert_eq!((told.title.as_str(), told.body.as_str()), ("Work finished", "Why"));

    let mut window = Window::comparing(&["ant", "bee"]);
    protect(&window.engine);
    window.ask("Why").sees("bee heard Why").sees("Nothing running");
    assert_eq!(notification(window.settle(), false).expect("news").body, "");

    let mut window = Window::comparing(&["ant", "bee"]);
    protect(&window.engine);
    window.ask("Why").sees("bee heard Why").sees("Nothing running");
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::L).sees("Plenum is locked");
    let told = notification(&mut window, false).expect("news");
    assert_eq!((told.title.as_str(), told.body.as_str()), ("Unlock Plenum to see what is new", ""));
}

#[test]
fn a_crash_report_is_mentioned_at_one_start() {
    let mention = |window: &mut Window, name: &str| {
        window.harness.state_mut().mention_crash(Some(name.into()));
        window.settle().shows(name)
    };
    let mut window = Window::fresh();
    assert!(mention(&mut window, "crash-1.txt"));
    let mut window = window.restart();
    assert!(!mention(&mut window, "crash-1.txt") && mention(&mut window, "crash-2.txt"));
}

#[test]
fn the_palette_rests_in_a_window_that_is_not_in_front() {
    let mut window = Window::fresh();
    window.shortcut(Key::K).harness.input_mut().focused = false;
    window.assert_idle();
}

#[test]
fn a_feed_is_asked_only_once_the_check_is_on() {
    let releases = FakeReleases::start();
    let mut window = World::new().open(Opening::Tab(Tab::Settings));
    window.click("Updates").fill("Release feed’s address", &releases.url()).key(Key::Enter).sees("not a minisign");
    window.fill("Publisher’s minisign key", FakeReleases::KEY).key(Key::Enter);
    let mut window = window.restart();
    assert!(releases.paths_asked().is_empty());
    window.click("Updates").click("Check every day").sees("Signed with the publisher’s key").assert_named();
    assert_eq!(releases.paths_asked().len(), 2);
    window.click("Download (0.1 kB)").sees("Checked and saved as").click("Copy the path");
    assert_eq!(std::fs::read_to_string(window.clipboard.take().unwrap()).unwrap(), FakeReleases::FILE);
    window.restart().sees("Plenum 99.0.0 is available");
}
