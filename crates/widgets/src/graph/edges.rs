//! How edges are drawn: curved, dashed and tipped where few are in view, and else as plain lines.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Ui};
use egui_graphs::{EdgeShapeBuilder, EdgeShapeProps, TipProps};

use super::{Edge, Line, Scene};
use crate::theme::Palette;

const MOST_DETAILED_EDGES: usize = 300;
/// More than this in view are only a haze, so an even sample stands for them.
const MOST_PLAIN_EDGES: usize = 4000;
const DASH: f32 = 4.0;
/// A longer edge has longer dashes instead of more.
const MOST_DASHES: f32 = 32.0;

pub fn paint(painter: &Painter, palette: &Palette, scene: &Scene) {
    let ends = |edge: &Edge| [scene.centers[edge.from], scene.centers[edge.to]];
    let room = scene.view.expand(24.0);
    let in_view: Vec<_> = scene.graph.edges.iter().filter(|edge| crosses(room, ends(edge))).collect();
    let is_detailed = scene.is_detailed() && in_view.len() <= MOST_DETAILED_EDGES;
    // Many lines at full strength would add up to a wall.
    let strength = if is_detailed { 0.85 } else { (MOST_DETAILED_EDGES as f32 / in_view.len() as f32).clamp(0.1, 0.5) };
    let (mut shapes, mut on_top) = (Vec::with_capacity(in_view.len().min(MOST_PLAIN_EDGES)), Vec::new());
    let share = MOST_PLAIN_EDGES as f32 / in_view.len() as f32;
    for twins in in_view.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to)) {
        for (order, edge) in twins.iter().enumerate() {
            let is_lit = [scene.graph.selected, scene.hovered]
                .into_iter()
                .flatten()
                .any(|node| node == edge.from || node == edge.to);
            if !is_lit && lot(edge) > share {
                continue;
            }
            let opacity = scene.opacity(edge.from).min(scene.opacity(edge.to)) * strength;
            let (shapes, color) = match is_lit {
                true => (&mut on_top, palette.accent),
                false => (&mut shapes, palette.border_control.gamma_multiply(opacity)),
            };
            if is_detailed {
                add_curve(shapes, scene, edge, order, color);
            } else {
                shapes.push(Shape::line_segment(ends(edge), (1.0, color)));
            }
        }
    }
    painter.extend(shapes);
    painter.extend(on_top);
}

/// From 0 to 1, and the same in every frame, so that the sample does not flicker as the view moves.
fn lot(edge: &Edge) -> f32 {
    // Multiples of the golden ratio spread evenly.
    ((edge.from + 2 * edge.to) as u32).wrapping_mul(0x9E37_79B9) as f32 / u32::MAX as f32
}

fn crosses(rect: Rect, [start, end]: [Pos2; 2]) -> bool {
    let normal = (end - start).rot90();
    let reach = normal.abs().dot(rect.size() / 2.0);
    rect.intersects(Rect::from_two_pos(start, end)) && normal.dot(rect.center() - start).abs() <= reach
}

fn add_curve(shapes: &mut Vec<Shape>, scene: &Scene, edge: &Edge, order: usize, color: Color32) {
    let (from, to) = (scene.centers[edge.from], scene.centers[edge.to]);
    let gap = if edge.line == Line::Arrow { 5.0 * scene.zoom } else { 0.0 };
    let (start_radius, end_radius) = (scene.radius(edge.from), scene.radius(edge.to) + gap);
    let length = from.distance(to) - start_radius - end_radius;
    if length <= DASH {
        return;
    }
    let along = (to - from).normalized();
    let lean = -0.22 * (order + 1) as f32 * along.rot90();
    let bounds = (from + start_radius * (along + lean).normalized(), to + end_radius * (lean - along).normalized());
    let curve = EdgeShapeProps::Curved { bounds, curve_size: (0.07 * length).min(16.0), order: order + 1 };
    add(shapes, curve, edge.line, color, DASH.max(length / MOST_DASHES / 2.0));
}

fn add(shapes: &mut Vec<Shape>, path: EdgeShapeProps, line: Line, color: Color32, dash: f32) {
    let stroke = Stroke::new(1.1, color);
    let builder = EdgeShapeBuilder::new(path, stroke);
    let builder = if line == Line::Arrow { builder.with_tip(TipProps { size: 8.0, angle: 0.48 }) } else { builder };
    let built = builder.build();
    match (line, built.body()) {
        (Line::Dashed, Shape::CubicBezier(curve)) => {
            shapes.extend(Shape::dashed_line(&curve.flatten(Some(0.3)), stroke, dash, dash))
        }
        (Line::Dashed, Shape::LineSegment { points, .. }) => {
            shapes.extend(Shape::dashed_line(points, stroke, dash, dash))
        }
        _ => shapes.extend(built.into_shapes()),
    }
}

/// A line across `rect`, for a legend.
pub fn edge_sample(ui: &Ui, rect: Rect, line: Line) {
    let (mut shapes, bounds) = (Vec::new(), (rect.left_center(), rect.right_center()));
    add(&mut shapes, EdgeShapeProps::Straight { bounds }, line, Palette::of(ui).text_muted, DASH);
    ui.painter().extend(shapes);
}
