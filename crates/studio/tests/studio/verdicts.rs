use egui::{Event, Key, Modifiers, PointerButton};

use crate::window::Window;

#[test]
fn a_judge_that_rambles_abstains_and_the_verdict_reopens() {
    let mut window = Window::answered();
    window.click("Judge…").sees("3 calls · Cost unknown").assert_named().click("Start judging");
    window.sees("No verdict").sees("abstained").assert_named().assert_idle();
    window.restart().sees("abstained");
}

#[test]
fn a_vote_lists_those_left_out() {
    let mut window = Window::comparing(&["ant", "ant", "bee", "broken"]);
    window.ask("Why").sees("Nothing running").sees("bee heard Why").click("Vote");
    window.sees("ant (1) wins").sees("2 of 3").sees("Left out: broken failed");
    window.click("Diff…").sees("The answers are the same").assert_named();
}

#[test]
fn a_follow_up_goes_on_from_a_merge() {
    let mut window = Window::answered();
    window.click("Best: fake/bee").command("merge the ans").sees("2 calls").click("Start merging");
    window.sees("Go on from the merge").settle();
    window.click("Go on from the merge").ask("And then").sees("bee heard And then");
    let sent = window.world.models.requests().pop().expect("a request");
    assert!(sent["messages"][1].to_string().contains("Write the one best answer"), "{sent}");
    // The pick has moved to the merge, and its vote stands.
    window.command("leaderboard").sees("fake/bee against fake/ant: 1 won");
}

#[test]
fn blind_hides_who_answered_until_the_pick_even_after_a_restart() {
    let mut window = Window::comparing(&["owl", "broken"]);
    window.click("Blind").ask("Why").sees("Hoot").sees("This answer is not whole").shortcut(Key::B);
    let mut window = window.restart();
    window.sees("Hoot").sees("2 agents, hidden until you pick").assert_named();
    for telltale in ["owl", "broken", "fake", "no credit", "Reason", "tokens"] {
        assert!(!window.shows(telltale), "{telltale}: {:?}", window.words());
    }
    let best = window.words().into_iter().find(|words| words.starts_with("Best: Answer")).expect("a way to pick");
    window.click(&best).sees("Best: fake/owl").sees("no credit");
    window.click("Maximise: fake/owl").ask("Again").sees("Answer 1").sees("Answer 2");
}

#[test]
fn a_new_blind_comparison_has_nothing_to_judge_until_it_is_answered() {
    let mut window = Window::answered();
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::N).command("judge this");
    assert!(!window.shows("Start judging"));
    window.key(Key::Escape).ask("How").sees("2 agents, hidden until you pick");
    window.sees("ant heard How").sees("bee heard How").sees("Nothing running");
    window.command("judge this").sees("Start judging");
}

#[test]
fn a_line_up_becomes_a_council_that_can_be_seated() {
    let mut window = Window::comparing(&["ant", "bee"]);
    window.click("Saved line-ups").click("Save as a council…").fill("Name", "Elders").click("Save").sees("Elders");
    window.click("Elders").ask("Why").sees("The council found no winner");
}

#[test]
fn a_menu_in_a_dialog_opens_in_front_at_every_tap() {
    fn tap(window: &mut Window, name: &str) {
        let pos = window.control(name).rect().center();
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        window.input(vec![Event::PointerMoved(pos)]).input(vec![button(true), button(false)]);
    }
    let mut window = Window::answered();
    window.click("Judge…").sees("3 calls").click("Add a judge").key(Key::Escape);
    tap(&mut window, "Add a judge");
    tap(&mut window, "fake/ant");
    window.sees("Remove fake/ant");
}

#[test]
fn the_default_rubric_is_shown_in_the_studios_language_and_sent_as_ever() {
    let mut window = Window::answered();
    assert_eq!(window.click("Judge…").value("Rubric"), plenum_protocol::DEFAULT_RUBRIC);
    window.key(Key::Escape).shortcut(Key::Comma).click("Language").click("Français").shortcut(Key::W);
    window
        .click("Juger…")
        .sees("D’abord l’exactitude")
        .sees("3 appels")
        .click("Lancer le jugement")
        .sees("Pas de verdict");
    let sent = window.world.models.requests();
    assert!(sent.iter().any(|request| request.to_string().contains(plenum_protocol::DEFAULT_RUBRIC)));
}
