//! Terminals on real PTYs. They run `/bin/sh`, which reads none of the user's files.

use std::path::Path;

use egui::{Event, ImeEvent, Key, Modifiers, PointerButton, vec2};
use plenum_studio::Opening;

use crate::window::{Window, World};

const SHIFTED: Modifiers = Modifiers::CTRL.plus(Modifiers::COMMAND).plus(Modifiers::SHIFT);

fn running(command: &[&str]) -> Window {
    let world = World::connected();
    let (folder, command) = (world.home().to_owned(), command.iter().map(|word| word.to_string()).collect());
    world.open(Opening::Terminal { folder, command })
}

/// A program that shows every byte that it is sent, after it has printed `modes`.
fn echoing(modes: &str) -> Window {
    let mut window = running(&["/bin/sh", "-c", r#"stty raw -echo; printf "$0ready "; exec cat -vt"#, modes]);
    window.sees("ready").settle();
    window
}

fn press_at(window: &mut Window, column: f32, times: usize) {
    let pos = window.control("Terminal").rect().min + vec2(10.0 + 8.0 * column, 12.0);
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    window.input(vec![Event::PointerMoved(pos)]);
    window.input((0..times).flat_map(|_| [button(true), button(false)]).collect());
}

#[test]
fn keys_that_egui_and_the_studio_would_take_reach_the_program() {
    let mut window = echoing("");
    let control = Modifiers::CTRL | Modifiers::COMMAND;
    window.input(vec![Event::ModifiersChanged(control), Event::Copy, Event::ModifiersChanged(Modifiers::NONE)]);
    window.key(Key::Tab).press(Modifiers::SHIFT, Key::Tab).key(Key::Escape).key(Key::F5).press(control, Key::W);
    window.input(vec![Event::Ime(ImeEvent::Preedit { text: "ねこ".into(), active_range_chars: None })]).key(Key::Enter);
    window.input(vec![Event::Ime(ImeEvent::Commit("cat".into()))]);
    window.sees("ready ^C^I^[[Z^[^[[15~^Wcat").assert_named();
}

#[test]
fn lines_are_pasted_only_in_brackets_or_after_a_question() {
    let paste = || vec![Event::Paste("one\ntwo".into())];
    echoing(r"\033[?2004h").input(paste()).sees("^[[200~one^Mtwo^[[201~");
    let mut window = echoing("");
    window.input(paste()).sees("Paste text that may run?").click("Cancel");
    window.input(paste()).click("Paste anyway").sees("ready one^Mtwo");
}

#[test]
fn the_pointer_is_reported_or_else_selects() {
    let mut window = echoing(r"\033[?1000h\033[?1006h");
    press_at(&mut window, 2.0, 1);
    window.sees("^[[<0;3;1M^[[<0;3;1m");
    let mut window = echoing("");
    press_at(&mut window, 2.0, 2);
    window.input(vec![Event::Copy]).until("the word", |window| window.clipboard.as_deref() == Some("ready"));
}

#[test]
fn an_exit_shows_its_code_and_a_missing_program_its_name() {
    running(&["/bin/sh", "-c", r"printf '\033]0;Build\007last words'; exit 3"])
        .sees("Exited with code 3")
        .sees("[3] Build")
        .sees("last words");
    running(&["/no/such/program"]).sees("The program /no/such/program was not found");
}

/// A shell with a job that ignores a hangup, and that job's folder in `/proc`.
#[cfg(target_os = "linux")]
fn with_stubborn_job() -> (Window, std::path::PathBuf) {
    let mut window = running(&["/bin/sh"]);
    window.write("(trap '' HUP; exec sleep 600) & echo job-$!-$((1+1))x").key(Key::Enter).sees("-2x");
    let screen = window.value("Terminal");
    let job = Path::new("/proc").join(screen.rsplit("job-").next().unwrap().split('-').next().unwrap());
    (window, job)
}

#[test]
#[cfg(target_os = "linux")]
fn quitting_asks_about_a_job_and_waits_for_its_end() {
    running(&["/bin/sh"]).press(SHIFTED, Key::Q).until("the end", |window| window.has_quit);
    let (mut window, job) = with_stubborn_job();
    window.press(SHIFTED, Key::Q).sees("Quit Plenum?").settle().assert_named().click("Cancel");
    assert!(!window.has_quit && job.join("cwd").exists());
    window.press(SHIFTED, Key::Q).sees("Quit Plenum?").settle().click("End and quit");
    window.until("the end", |window| window.has_quit);
    assert!(!job.join("cwd").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn closing_asks_about_a_job_and_then_ends_even_a_stubborn_one() {
    let (mut window, job) = with_stubborn_job();
    window.press(SHIFTED, Key::W).sees("Close this terminal?").settle().click("Cancel");
    window.press(SHIFTED, Key::W).sees("Close this terminal?").settle().click("End and close");
    window.until("the job's end", |_| !job.join("cwd").exists());
}

#[test]
fn a_flood_can_be_interrupted_and_the_last_output_goes_to_a_chat_unsent() {
    let mut window = running(&["/bin/sh"]);
    window.write("yes").key(Key::Enter).sees("y\ny\ny\ny\n").press(Modifiers::CTRL, Key::C);
    // A command that is typed while the flood drains would begin inside it, so the next prompt is awaited.
    window.write("PS1=prompt$((2*4))").key(Key::Enter).sees("prompt8");
    window.write("echo $((6*7))!").key(Key::Enter).sees("42!");
    window.press(SHIFTED, Key::P).write("Last output to a chat").key(Key::Enter);
    window.until("the draft", |window| {
        window.words().iter().any(|words| words.starts_with("```") && words.contains("42!"))
    });
}

#[test]
fn a_v_that_an_input_method_took_is_not_ctrl_v() {
    let mut window = echoing("");
    let modifiers = Modifiers::NONE;
    window.input(vec![Event::ModifiersChanged(Modifiers::CTRL), Event::Copy, Event::ModifiersChanged(modifiers)]);
    window.input(vec![
        Event::Ime(ImeEvent::Preedit { text: "nv".into(), active_range_chars: None }),
        Event::Key { key: Key::V, physical_key: None, pressed: false, repeat: false, modifiers },
        Event::Ime(ImeEvent::Commit("word".into())),
    ]);
    window.sees("ready ^Cword");
}
