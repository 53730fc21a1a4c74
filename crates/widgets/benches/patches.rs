//! Prints what a frame costs while scrolling through a diff of 20,000 lines, tessellation included.

#[path = "shared/frame.rs"]
mod frame;

use std::time::{Duration, Instant};

use egui::{Context, Event, Modifiers, MouseWheelUnit, TouchPhase, pos2, vec2};
use frame::time_frame;
use plenum_testing::bench::{report_spread, report_time, scaled};
use plenum_widgets::{
    diff::patch::{Patch, PatchView},
    theme,
};

fn main() {
    for (files, is_resized) in [(1, false), (200, false), (1, true)] {
        let (ctx, mut view) = (Context::default(), PatchView::default());
        theme::install(&ctx);
        let text = |line| format!("    let total = sum(\"line\", {line}); // Adds it up.");
        let texts: Vec<_> = (0..scaled(20_000) / files).map(text).collect();
        let numbers = |line: usize| [1, 2].map(|lacking| (line % 3 != lacking).then_some(line + 1));
        let lines = || texts.iter().enumerate().map(|(line, text)| (numbers(line), text.as_str()));
        let started = Instant::now();
        view.set_files((0..files).map(|file| Patch::new(&format!("src/part{file}.rs"), lines(), "")).collect());
        let doing = if is_resized { "resizing" } else { "scrolling" };
        let scene = format!("diff of 20,000 lines in {}, {doing}", if files == 1 { "a file" } else { "200 files" });
        report_time(&format!("{scene}: to read"), started.elapsed());
        let frame = |number: u16| {
            let width = if is_resized { 1440.0 - 3.0 * f32::from(number) } else { 1440.0 };
            let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
            let wheel = Event::MouseWheel { unit, delta: vec2(0.0, -120.0), phase, modifiers };
            let events = vec![Event::PointerMoved(pos2(300.0, 400.0)), wheel];
            std::thread::sleep(Duration::from_millis(16));
            time_frame(&ctx, [width, 900.0], events, |ui| drop(view.show(ui, "Changes", None))).0
        };
        report_spread(&scene, "frame", (0..260).map(frame).collect::<Vec<_>>().split_off(20));
    }
}
