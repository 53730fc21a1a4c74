use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use egui::{Context, Event, PlatformOutput, Pos2, RawInput, Rect, Ui, Vec2};

/// What one frame of a window of `size` costs, tessellation included.
pub fn time_frame(
    ctx: &Context,
    size: impl Into<Vec2>,
    events: Vec<Event>,
    draw: impl FnMut(&mut Ui),
) -> (Duration, PlatformOutput) {
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size.into()));
    let started = Instant::now();
    let mut output = ctx.run_ui(RawInput { screen_rect, events, ..Default::default() }, draw);
    output.textures_delta.clear();
    black_box(ctx.tessellate(output.shapes, output.pixels_per_point));
    (started.elapsed(), output.platform_output)
}
