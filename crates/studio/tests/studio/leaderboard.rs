use egui::Key;
use plenum_protocol::{CompareCommand, Duel, DuelOutcome, FromReply, HistoryCommand, Outline, Page};
use plenum_store::Store;
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World, call};

/// `bee` is marked best, and the outline has its prompt.
fn picked() -> (Window, Outline) {
    let mut window = Window::answered();
    window.click("Best: fake/bee");
    let listed = call(&window.engine, HistoryCommand::List { archived: false, after: None, limit: 1 });
    let outline = Page::<Outline>::from_reply(listed).expect("outlines").items.remove(0);
    (window, outline)
}

#[test]
fn an_empty_leaderboard_leads_to_a_comparison() {
    let mut window = World::connected().open(Opening::Tab(Tab::Leaderboard));
    window.sees("No votes yet").assert_named().assert_idle().click("Compare agents");
    assert_eq!(window.titles().len(), 2);
}

#[test]
fn a_pick_is_rated_filtered_by_its_tag_and_follows_another_process() {
    let (mut window, outline) = picked();
    window.command("edit tags").fill("Tags", &"x".repeat(41)).key(Key::Enter).sees("A tag needs 1 to 40");
    window.fill("Tags", "Rust, math").key(Key::Enter).click("Leaderboard").sees("1 duel");
    window.sees("fake/bee against fake/ant: 1 won, 0 lost").assert_named().assert_idle();
    window.click("Tag").click("rust").sees("1 duel").click("Judges").sees("No votes match").click("Show your votes");

    let prompt = *outline.best.keys().next().unwrap();
    call(&window.world.engine(), CompareCommand::MarkBest { id: outline.id, prompt, answer: None });
    window.sees("No votes match").click("Clear filters").sees("No votes yet");
    assert!(window.restart().titles().contains(&"Leaderboard".to_owned()));
}

#[test]
fn fifty_agents_are_paged_and_only_what_is_visible_is_laid_out() {
    let (mut window, outline) = picked();
    let duel = |(first, second): (usize, usize)| {
        let [first, second] = [first, second].map(|number| format!("fake/m{number:02}").as_str().into());
        Duel { first, second, outcome: DuelOutcome::First, flipped: false }
    };
    let duels: Vec<_> =
        (0..50).flat_map(|first| (first + 1..50).map(move |second| (first, second))).map(duel).collect();
    let (prompt, mut store) = (*outline.best.keys().next().unwrap(), Store::open(window.world.home()).unwrap());
    store.replace_votes(outline.id, prompt, Some(&"fake/owl".into()), &duels).unwrap();

    window.command("leaderboard").sees("fake/owl").click("Judges").sees("fake/m00 against fake/m01: 1 won");
    window.click("Next rows").click("Next columns").sees("fake/m08 against fake/m10").assert_named();
    assert!(!window.shows("fake/m00 against"));
    window.click("Cost").sees("These agents had no price").click("Show all 50").sees("fake/m15: ").assert_idle();
    assert!(!window.shows("fake/m40: "));
    window.resize(640.0, 400.0).sees("fake/m00: ").assert_named();
}
