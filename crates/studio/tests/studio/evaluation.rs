use egui::Key;
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World};

/// The form, filled in with a file that holds `text` and with `fake/ant` and `other`.
fn form(text: &str, other: &str) -> Window {
    let world = World::connected();
    let path = world.home().join("quiz.csv");
    std::fs::write(&path, text).expect("the folder should be writable");
    let mut window = world.open(Opening::Tab(Tab::Evaluations));
    window.sees("No evaluations yet").assert_idle().click("New evaluation…");
    window.fill("Prompt file", &path.display().to_string());
    window.click("Add an agent to evaluate").fill("Search agents", other).click(other);
    window
}

#[test]
fn a_grid_fills_and_a_row_opens_as_a_comparison_by_keyboard() {
    let mut window = form("prompt,expected\nOne,ant heard One\nTwo,bee heard Two\n", "fake/bee");
    window.sees("2 prompts, 2 with a check").sees("4 calls").assert_named().click("Start");
    window.sees("Done · 4 of 4").sees("1. One · ant: Passed · bee: Did not pass").sees("1 of 2 passed");
    window.assert_named().assert_idle().key(Key::ArrowDown).sees("Equals · bee heard Two").key(Key::Enter);
    window.until("the comparison", |window| window.titles().contains(&"Two".to_owned())).sees("ant heard Two");
    window.command("evaluations").key(Key::Escape).sees("Evaluation: quiz.csv").assert_idle();
    window.command("activity").click("Journal: quiz.csv").sees("Done · 4 of 4");
    window.click("Export").sees("Export evaluation").assert_named().assert_idle().key(Key::Escape);
    window.click("Remove quiz.csv").click("Remove").sees("No evaluations yet");
}

#[test]
fn a_long_one_shows_only_some_rows_and_is_stopped_and_resumed() {
    let mut window = form(&format!("prompt\n{}", "Go\n".repeat(1000)), "fake/slow");
    window
        .sees("2000 calls")
        .click("Start")
        .sees("1. Go · ant: Answered")
        .click("Stop")
        .sees("Stopped · ")
        .assert_idle();
    assert!(window.words().iter().filter(|words| *words == "Go").count() < 50);
    let mut window = window.restart();
    window.click("Evaluation: quiz.csv").key(Key::End).sees("1000. Go").click("Resume").sees("Running · ");
}

#[test]
fn the_form_offers_the_agents_that_were_compared_last() {
    let mut window = Window::answered();
    window.command("leaderboard").command("new evaluation").sees("Remove fake/ant").sees("Remove fake/bee");
}

#[test]
fn a_flaw_in_the_file_is_named_and_starts_nothing() {
    let mut window = form("prompt,expected\nOne, two,3\n", "fake/bee");
    window
        .sees("Line 2 has “3” under no heading")
        .click("Start")
        .sees("Line 2")
        .click("Cancel")
        .sees("No evaluations yet");
}
