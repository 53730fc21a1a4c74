use egui::{Id, Key, Modifiers, Ui};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable, by},
};
use plenum_widgets::{
    controls::{Button, Field, dialog, sides},
    theme,
};

fn open(show: fn(&mut Ui)) -> Harness<'static, bool> {
    let show = move |ui: &mut Ui, has_fonts: &mut bool| {
        if std::mem::replace(has_fonts, true) { show(ui) } else { theme::install(ui.ctx()) }
    };
    let mut harness = Harness::new_ui_state(show, false);
    harness.run_steps(4);
    harness
}

fn buttons(ui: &mut Ui, labels: &str) {
    for label in labels.split(' ') {
        Button::plain(label).enabled(label != "off").show(ui);
    }
}

/// The names of the controls that `count` presses of Tab go through.
fn walk(harness: &mut Harness<bool>, modifiers: Modifiers, count: usize) -> String {
    let step = |_| {
        harness.key_press_modifiers(modifiers, Key::Tab);
        harness.run_steps(3);
        let mut focused = harness.query_all(by()).filter(|node| node.is_focused());
        focused.find_map(|node| node.accesskit_node().label()).unwrap_or("?".into())
    };
    Vec::from_iter((0..count).map(step)).join(" ")
}

#[test]
fn tab_goes_through_rows_from_left_to_right() {
    let mut harness = open(|ui| {
        buttons(ui, "a");
        let left = &mut sides(ui, 28.0, |ui| buttons(ui, "f off e d"));
        buttons(left, "b");
        Field::new(&mut String::new(), "c").show(left);
        sides(ui, 28.0, |ui| buttons(ui, "h g"));
        buttons(ui, "i");
    });
    assert_eq!(walk(&mut harness, Modifiers::NONE, 10), "a b c d e f g h i a");
    assert_eq!(walk(&mut harness, Modifiers::SHIFT, 9), "i h g f e d c b a");
}

#[test]
fn tab_goes_round_a_dialogs_buttons_from_left_to_right() {
    let mut harness = open(|ui| _ = dialog(ui.ctx(), "Sure?", 300.0, &mut (), |_, _| {}, |ui, _| buttons(ui, "c b a")));
    assert_eq!(walk(&mut harness, Modifiers::NONE, 4), "a b c a");
    assert_eq!(walk(&mut harness, Modifiers::SHIFT, 4), "c b a c");
}

#[test]
fn a_control_that_is_gone_can_be_given_the_keyboard() {
    let mut harness = open(|ui| buttons(ui, "a"));
    harness.ctx.on_end_pass("gone", std::sync::Arc::new(|ui| ui.memory_mut(|memory| memory.request_focus(Id::new(0)))));
    harness.run_steps(2);
    assert!(!harness.get_by_label("a").is_focused());
}
