use egui::{Key, pos2};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::window::Window;

const OPERATIONS: [&str; 10] = [
    "New comparison",
    "Settings",
    "Find agents",
    "Split right",
    "Split down",
    "Float tab",
    "Dock tab",
    "Next tab",
    "Close tab",
    "Reset layout",
];

fn three_tabs() -> Window {
    let mut window = Window::fresh();
    window.shortcut(Key::N).shortcut(Key::Comma);
    window
}

#[test]
fn a_floating_tab_does_not_drift_and_a_reset_gathers_all() {
    let mut window = three_tabs();
    window.command("float tab").shortcut(Key::Num1).command("split down");
    let placed = window.tabs();
    assert!(placed.windows(2).all(|pair| pair[0].1[1] < pair[1].1[1]), "each should be in a pane of its own");
    let mut window = window.restart().restart();
    assert_eq!(window.tabs(), placed);
    let gathered = window.command("reset layout").tabs();
    assert_eq!(gathered.iter().map(|(_, [_, top, ..])| *top).collect::<Vec<_>>(), [placed[0].1[1]; 3]);
}

#[test]
fn a_tab_is_dragged_to_another_place_in_its_bar() {
    let mut window = three_tabs();
    let [first, _, last] = [0, 1, 2]
        .map(|index| window.tabs()[index].1)
        .map(|[left, top, ..]| pos2(left as f32 + 30.0, top as f32 + 16.0));
    window.harness.hover_at(last);
    window.harness.drag_at(last);
    for step in 1..=10 {
        window.harness.hover_at(last.lerp(first, step as f32 / 10.0));
    }
    window.settle().harness.drop_at(first);
    assert_eq!(window.settle().titles(), ["Settings", "Welcome", "Untitled"]);
}

#[test]
fn a_crowded_bar_scrolls_to_the_tab_in_front() {
    let mut window = Window::fresh();
    window.resize(640.0, 400.0);
    for _ in 0..6 {
        window.shortcut(Key::N);
    }
    let (title, [.., right, _]) = window.shortcut(Key::Comma).tabs().pop().expect("a tab");
    assert!(title == "Settings" && right < 640, "{title} ends at {right}");
}

#[test]
fn a_bar_that_shrinks_keeps_its_tab_in_sight_and_lists_the_others() {
    let mut window = three_tabs();
    window.command("leaderboard").command("evaluations").command("activity").resize(640.0, 400.0);
    let (title, [.., right, _]) = window.tabs().pop().expect("a tab");
    assert!(right < 640, "{title} ends at {right}");
    window.click("Tab menu").click("Welcome").sees("Welcome to Plenum").command("close other tabs");
    assert_eq!(window.titles(), ["Welcome"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_move_loses_a_tab_and_every_layout_is_restored(
        operations in prop::collection::vec(prop::sample::select(&OPERATIONS[..]), 4..12),
    ) {
        let mut window = three_tabs();
        for operation in operations {
            let mut expected = window.titles();
            if window.command(operation).shows("Search commands and history") {
                // It cannot be done now.
                window.key(Key::Escape);
            }
            let mut titles = window.titles();
            match operation {
                "New comparison" => expected.push("Untitled".into()),
                "Settings" => expected.extend(Some("Settings".into()).filter(|title| !expected.contains(title))),
                "Find agents" => expected.extend(Some("Welcome".into()).filter(|title| !expected.contains(title))),
                "Reset layout" if expected.is_empty() => expected.push("Welcome".into()),
                "Close tab" => {
                    prop_assert_eq!(titles.len(), expected.len().saturating_sub(1));
                    continue;
                }
                _ => {}
            }
            expected.sort();
            titles.sort();
            prop_assert_eq!(titles, expected, "after {}", operation);
        }
        let placed = window.tabs();
        prop_assert_eq!(window.restart().tabs(), placed);
    }
}
