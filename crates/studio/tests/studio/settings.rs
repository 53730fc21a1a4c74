use egui::{Key, Theme};
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World};

fn settings() -> Window {
    World::new().open(Opening::Tab(Tab::Settings))
}

#[test]
fn the_language_switches_live_and_is_kept() {
    let mut window = settings();
    window.click("Language").click("Русский").sees("Настройки").click("Язык").click("简体中文").sees("设置");
    window.click("语言").click("Français");
    assert_eq!(window.restart().titles(), ["Paramètres"]);
}

#[test]
fn theme_and_zoom_apply_at_once_and_are_kept() {
    let mut window = settings();
    window.click("Theme").click("Light").shortcut(Key::Equals).shortcut(Key::Equals).shortcut(Key::Minus);
    let window = window.restart();
    assert_eq!((window.harness.ctx.theme(), window.value("Zoom").as_str()), (Theme::Light, "110%"));
    assert_eq!(window.harness.ctx.zoom_factor(), 1.1);
}

#[test]
fn the_port_list_is_checked_saved_and_restored() {
    let mut window = settings();
    window.click("Scanning").fill("Ports", "eighty").key(Key::Enter).sees("is not a port");
    window.fill("Ports", "8421").click("Save");
    assert!(!window.shows("is not a port"));
    assert!(window.click("Restore the usual list").value("Ports").contains("8421-8521"));
}

#[test]
fn a_price_is_checked_charged_and_undone() {
    let mut window = Window::comparing(&["ant", "bee"]);
    window.command("prices").fill("Model to find or to price", "fake/ant").fill("Input", "lots").click("Set price");
    window.sees("A price must be").fill("Input", "$100000").fill("Output", "0").key(Key::Enter);
    window.shortcut(Key::Num1).ask("Why").sees("$0.70 today");
    window.command("prices").click("Undo the edit: fake/ant");
    assert!(!window.shows("Edit…: fake/ant"));
}

#[test]
fn a_pool_is_made_from_picked_models_and_removed() {
    let mut window = Window::comparing(&["ant", "bee"]);
    window.command("pools").fill("Name of the pool", "both").click("Save the pool").sees("A pool takes 2 to 32");
    for member in ["fake/ant", "fake/bee"] {
        window.click("Add a member…").fill("Search agents", member).key(Key::Enter);
    }
    window.click("Save the pool").click("Remove…: both").click("Remove").sees("No pools yet");
}

#[test]
fn the_search_address_is_checked_and_kept() {
    let mut window = settings();
    window
        .click("Web and code tools")
        .fill("Web search", "not an address")
        .key(Key::Enter)
        .sees("is not a web address");
    window.fill("Web search", "localhost:8888").key(Key::Enter);
    assert_eq!(window.restart().click("Web and code tools").value("Web search"), "http://localhost:8888");
}
