use egui::{Event, ImeEvent, Key, Modifiers, OutputCommand, accesskit::Role, vec2};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use plenum_widgets::{
    controls::Button,
    editor::{Editor, Note, Options, Shape, Suggestion},
    theme,
};

use crate::editor_words::words;

#[derive(Default)]
struct Page {
    editor: Editor,
    text: String,
    notes: Vec<Note>,
    has_fonts: bool,
}

fn suggest(before: &str) -> Vec<Suggestion> {
    let offer =
        |text: &str| Suggestion { text: text.into(), detail: String::new(), replaces: before.len()..before.len() };
    if before.ends_with('.') { vec![offer("first"), offer("second")] } else { Vec::new() }
}

fn open(text: &str, shape: Shape) -> Harness<'static, Page> {
    let show = move |ui: &mut egui::Ui, page: &mut Page| {
        if !std::mem::replace(&mut page.has_fonts, true) {
            return theme::install(ui.ctx());
        }
        let options = Options { notes: &page.notes, suggester: Some(&suggest), ..Options::new("Text", shape, words) };
        page.editor.show(ui, &mut page.text, options);
        Button::plain("After").show(ui);
    };
    let page = Page { text: text.into(), ..Page::default() };
    let mut harness = Harness::builder().with_size(vec2(400.0, 500.0)).build_ui_state(show, page);
    harness.run_steps(2);
    harness.get_by_label("Text").focus();
    harness.run();
    harness
}

fn send(harness: &mut Harness<Page>, event: Event) {
    harness.event(event);
    harness.run();
}

fn write(harness: &mut Harness<Page>, text: &str) {
    send(harness, Event::Text(text.into()));
}

fn press(harness: &mut Harness<Page>, modifiers: Modifiers, keys: &[Key]) {
    for key in keys {
        harness.key_press_modifiers(modifiers, *key);
        harness.run();
    }
}

#[test]
fn it_is_a_text_field_that_types_selects_cuts_and_undoes() {
    let mut harness = open("long line\nab\nlast line", Shape::Code);
    press(&mut harness, Modifiers::NONE, &[Key::End, Key::ArrowDown, Key::ArrowDown]);
    write(&mut harness, "!");
    let field = harness.get_by_role_and_label(Role::MultilineTextInput, "Text");
    assert_eq!(field.value().as_deref(), Some("long line\nab\nlast line!"));
    press(&mut harness, Modifiers::SHIFT, &[Key::Home]);
    harness.event(Event::Cut);
    harness.step();
    assert_eq!(harness.output().platform_output.commands, [OutputCommand::CopyText("last line!".into())]);
    press(&mut harness, Modifiers::COMMAND, &[Key::Z, Key::Z]);
    assert_eq!(harness.state().text, "long line\nab\nlast line");
}

#[test]
fn tab_indents_until_escape_lets_it_out() {
    let mut harness = open("a", Shape::Code);
    press(&mut harness, Modifiers::NONE, &[Key::Tab, Key::Escape, Key::Tab]);
    assert_eq!(harness.state().text, "  a");
    assert!(harness.get_by_label("After").is_focused());
}

#[test]
fn tab_passes_through_until_the_caret_moves() {
    let mut harness = open("a", Shape::Code);
    press(&mut harness, Modifiers::NONE, &[Key::Escape, Key::Tab]);
    press(&mut harness, Modifiers::SHIFT, &[Key::Tab]);
    press(&mut harness, Modifiers::NONE, &[Key::Tab]);
    assert!(harness.get_by_label("After").is_focused());
    press(&mut harness, Modifiers::SHIFT, &[Key::Tab]);
    press(&mut harness, Modifiers::NONE, &[Key::End, Key::Tab]);
    assert!(harness.state().text.starts_with("a "));
}

#[test]
fn one_line_takes_no_line_breaks() {
    let mut harness = open("", Shape::Line);
    send(&mut harness, Event::Paste("a\r\nb\n".into()));
    press(&mut harness, Modifiers::NONE, &[Key::Enter]);
    assert_eq!(harness.state().text, "a b");
}

#[test]
fn an_input_method_replaces_its_draft_and_is_undone_at_once() {
    let mut harness = open("", Shape::Prose);
    for text in ["m", "mao", ""] {
        send(&mut harness, Event::Ime(ImeEvent::Preedit { text: text.into(), active_range_chars: None }));
        assert_eq!(harness.state().text, text);
    }
    send(&mut harness, Event::Ime(ImeEvent::Commit("я".into())));
    assert_eq!(harness.state().text, "я");
    press(&mut harness, Modifiers::COMMAND, &[Key::Z]);
    assert_eq!(harness.state().text, "");
}

#[test]
fn matches_are_replaced_one_by_one_or_all_together() {
    let mut harness = open("Cat cat\nCAT", Shape::Code);
    press(&mut harness, Modifiers::COMMAND, &[Key::H]);
    write(&mut harness, "cat");
    harness.get_by_label("1/3");
    harness.get_by_label("Replacement").focus();
    harness.run();
    write(&mut harness, "$1");
    for (button, text) in [("Replace", "$1 cat\nCAT"), ("Replace all", "$1 $1\n$1")] {
        harness.get_by_label(button).click();
        harness.run();
        assert_eq!(harness.state().text, text);
    }
}

#[test]
fn a_suggestion_is_taken_by_key_or_by_click() {
    let mut harness = open("", Shape::Line);
    write(&mut harness, "a.");
    press(&mut harness, Modifiers::NONE, &[Key::ArrowDown, Key::Tab]);
    write(&mut harness, ".");
    harness.get_by_label("first").click();
    harness.run();
    assert_eq!(harness.state().text, "a.second.first");
}

#[test]
fn a_note_is_read_out_and_the_caret_passes_it() {
    let mut harness = open("a\nb", Shape::Code);
    harness.state_mut().notes = vec![Note { line: 0, is_error: true, message: "Wrong ".repeat(40) }];
    press(&mut harness, Modifiers::NONE, &[Key::ArrowDown, Key::Delete]);
    assert_eq!(harness.state().text, "a\n");
    assert!(
        harness.get_by_label("Text").accesskit_node().description().is_some_and(|text| text.starts_with("1: Wrong"))
    );
}

#[test]
fn the_view_follows_the_caret_through_many_lines_and_one_huge_one() {
    let mut harness = open(&format!("{}{}\nend", "line\n".repeat(10_000), "word ".repeat(100_000)), Shape::Prose);
    press(&mut harness, Modifiers::COMMAND, &[Key::End]);
    let last = harness.get_all_by_role(Role::TextRun).next_back().map(|run| run.value());
    assert_eq!(last, Some(Some("end".into())));
}
