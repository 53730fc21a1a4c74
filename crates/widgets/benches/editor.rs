//! Prints what a frame costs while typing in 10,000 lines of C#, tessellation included.

#[path = "../tests/widgets/editor_words.rs"]
mod editor_words;
#[path = "shared/frame.rs"]
mod frame;

use std::time::Duration;

use egui::{Context, Event};
use frame::time_frame;
use plenum_testing::bench::{report_spread, scaled};
use plenum_widgets::{
    editor::{Editor, Options, Shape},
    theme,
};

fn main() {
    let lines = scaled(10_000);
    let places = [(false, "start", 0), (false, "middle", lines / 2), (true, "start", 0), (true, "end", lines - 1)];
    for (wraps, place, line) in places {
        let (ctx, mut editor) = (Context::default(), Editor::default());
        theme::install(&ctx);
        let mut text: String =
            (0..lines).map(|line| format!("    var total{line} = Sum(\"line\", {line}); // Adds it up.\n")).collect();
        let mut frame = |editor: &mut Editor, events| {
            let options = Options { language: "cs", wraps, ..Options::new("Code", Shape::Code, editor_words::words) };
            let (cost, _) = time_frame(&ctx, [1440.0, 900.0], events, |ui| {
                editor.show(ui, &mut text, options.height(880.0));
            });
            std::thread::sleep(Duration::from_millis(16));
            cost
        };
        frame(&mut editor, Vec::new());
        editor.go_to_line(line);
        (0..100).for_each(|_| _ = frame(&mut editor, Vec::new()));
        let letters = "if (ready) { Run(); } ".chars().cycle().take(200);
        let scene = format!("editor, typing at the {place} of 10,000 {}lines", if wraps { "wrapped " } else { "" });
        report_spread(&scene, "frame", letters.map(|letter| frame(&mut editor, vec![Event::Text(letter.into())])));
    }
}
