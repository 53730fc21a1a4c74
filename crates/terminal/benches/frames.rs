//! Prints what a frame of a full screen costs, tessellation included, with no scrollback and with all of it.

#[path = "../../widgets/benches/shared/frame.rs"]
mod frame;

use std::{thread, time::Duration};

use egui::{Context, Id};
use frame::time_frame;
use plenum_terminal::{Launch, Terminal, View};
use plenum_testing::bench::{report_spread, scaled};
use plenum_widgets::theme;

/// Prints so many lines that fill the width, with another style for each word.
const SCRIPT: &str = r#"awk -v lines="$0" 'BEGIN { for (line = 0; line < lines; line++) {
    for (word = 0; word < 22; word++) printf "\033[0;%d;3%dm%08d", word % 5, (line + word) % 6 + 1, line * word
    print "" } }'"#;

fn main() {
    plenum_platform::graphics::keep_frame_memory();
    for (scene, lines) in [("terminal, a full screen", 52), ("terminal after 20,000 lines", scaled(20_000))] {
        let (ctx, mut view, mut font_size) = (Context::default(), View::default(), theme::size::CODE);
        theme::install(&ctx);
        let command = ["/bin/sh", "-c", SCRIPT, &lines.to_string()].map(str::to_owned).into();
        let terminal = Terminal::start(&ctx, Launch { folder: ".".into(), command });
        let mut frame = || {
            thread::sleep(Duration::from_millis(16));
            let draw = |ui: &mut egui::Ui| {
                view.show(ui, Id::new("terminal"), &terminal, "Terminal", &mut font_size);
            };
            time_frame(&ctx, [1440.0, 900.0], Vec::new(), draw).0
        };
        while terminal.status().ending.is_none() {
            frame();
        }
        report_spread(scene, "frame", (0..200).map(|_| frame()));
    }
}
