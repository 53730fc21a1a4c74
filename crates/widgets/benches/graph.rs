//! Prints how long 1,000 nodes and 3,000 edges take to settle, and what a frame costs, tessellation included.

#[path = "shared/frame.rs"]
mod frame;

use std::time::{Duration, Instant};

use egui::{Context, Pos2};
use frame::time_frame;
use plenum_testing::bench::{report_spread, report_time, scaled};
use plenum_widgets::{
    canvas::{Camera, ZoomWords},
    controls::Avatar,
    graph::{Condition, Edge, Face, Form, Graph, Line, Node},
    theme,
};

const FRAMES: usize = 120;

fn node(index: usize) -> Node {
    let label = format!("agent {index}");
    Node {
        key: label.clone(),
        description: label.clone(),
        label,
        note: String::new(),
        form: [Form::Circle, Form::Square, Form::Hexagon][index % 3],
        face: Face::Avatar(Avatar { initial: 'A', hue: index }),
        condition: [Condition::Poor, Condition::Down].get(index % 10).copied().unwrap_or(Condition::Good),
        weight: index % 9,
    }
}

fn frame(ctx: &Context, graph: &mut Graph) -> Duration {
    let [zoom_out, zoom_in, actual_size, fit] = ["Out", "In", "Actual size", "Fit"].map(String::from);
    let words = ZoomWords { zoom_out, zoom_in, actual_size, fit };
    time_frame(ctx, [1440.0, 900.0], Vec::new(), |ui| drop(graph.show(ui, "Mesh", &words))).0
}

fn main() {
    plenum_platform::graphics::keep_frame_memory();
    let nodes = scaled(1000);
    let (ctx, mut graph) = (Context::default(), Graph::default());
    theme::install(&ctx);
    frame(&ctx, &mut graph);
    // The same lattice as the web baseline's.
    let steps = [(1, Line::Solid), (32, Line::Arrow), (33, Line::Dashed)];
    let edges = (0..nodes).flat_map(|from| steps.map(|(step, line)| Edge { from, to: (from + step) % nodes, line }));

    let (started, mut frames) = (Instant::now(), Vec::new());
    graph.set((0..nodes).map(node).collect(), edges.collect());
    report_time("graph, taking it in", started.elapsed());
    while !graph.is_settled() {
        frames.push(frame(&ctx, &mut graph));
        std::thread::sleep(Duration::from_millis(16));
    }
    report_time("graph, until it has settled", started.elapsed());
    report_spread("graph of 1,000 nodes, settling", "frame", frames);

    let center = graph.places().next().map_or(Pos2::ZERO, |(_, place)| place);
    for (center, from, to) in [(Pos2::ZERO, 0.08, 0.21), (center, 0.21, 0.6), (center, 0.6, 3.0)] {
        let frames = (0..FRAMES).map(|step| {
            graph.set_camera(Some(Camera { center, zoom: egui::lerp(from..=to, step as f32 / FRAMES as f32) }));
            frame(&ctx, &mut graph)
        });
        report_spread(&format!("graph of 1,000 nodes, zooming {from} to {to}"), "frame", frames);
    }
}
