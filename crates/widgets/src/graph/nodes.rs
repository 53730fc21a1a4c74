//! How nodes are drawn.

use std::f32::consts::{FRAC_PI_2, TAU};

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};

use super::{Condition, Face, Form, Scene};
use crate::{
    controls::Type,
    fonts,
    theme::{Palette, radius, tint},
};

/// More than this in view are too small to tell their forms apart, and are drawn as dots.
const MOST_FORMED_NODES: usize = 2000;

impl Condition {
    pub fn color(self, palette: &Palette) -> Color32 {
        match self {
            Self::Good => palette.success,
            Self::Poor => palette.warning,
            Self::Down => palette.danger,
            Self::Unknown => palette.text_faint,
        }
    }
}

pub fn paint(painter: &Painter, palette: &Palette, scene: &Scene) {
    let mut shapes = Vec::new();
    if let Some(node) = scene.graph.selected {
        let halo =
            outline(scene.graph.nodes[node].form, scene.centers[node], scene.radius(node) + 4.0 + 5.0 * scene.zoom);
        shapes.push(Shape::convex_polygon(halo, palette.selected, Stroke::new(1.2, palette.accent)));
    }
    if scene.visible.len() > MOST_FORMED_NODES {
        shapes.push(dots(palette, scene).into());
    } else {
        let add = if scene.is_detailed() { add_detailed } else { add_plain };
        scene.visible.iter().for_each(|node| add(&mut shapes, painter, palette, scene, *node));
    }
    painter.extend(shapes);
}

/// Those in trouble come last and larger, so that the crowd does not hide them.
fn dots(palette: &Palette, scene: &Scene) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.reserve_vertices(4 * scene.visible.len());
    mesh.reserve_triangles(2 * scene.visible.len());
    let mut troubled = Vec::new();
    let mut add = |index: usize, share: f32| {
        let color =
            palette.canvas.lerp_to_gamma(scene.graph.nodes[index].condition.color(palette), scene.opacity(index));
        mesh.add_colored_rect(scene.bounds(index).scale_from_center(share), color);
    };
    for &index in &scene.visible {
        match scene.graph.nodes[index].condition {
            Condition::Good | Condition::Unknown => add(index, 0.6),
            Condition::Poor | Condition::Down => troubled.push(index),
        }
    }
    troubled.into_iter().for_each(|index| add(index, 1.0));
    mesh
}

/// Good is filled, poor and unknown are hollow, and down is crossed out.
fn add_plain(shapes: &mut Vec<Shape>, _: &Painter, palette: &Palette, scene: &Scene, index: usize) {
    let (node, center, radius) = (&scene.graph.nodes[index], scene.centers[index], scene.radius(index));
    let color = palette.canvas.lerp_to_gamma(node.condition.color(palette), scene.opacity(index));
    shapes.push(filled(node.form, center, radius, color));
    if node.condition != Condition::Good {
        let rim = if node.condition == Condition::Poor { 0.45 * radius } else { 1.0 };
        shapes.push(filled(node.form, center, radius - rim, palette.canvas));
    }
    if node.condition == Condition::Down {
        let arms = [vec2(radius, radius), vec2(radius, -radius)];
        shapes.extend(arms.map(|arm| Shape::line_segment([center - arm, center + arm], (1.0, color))));
    }
}

fn add_detailed(shapes: &mut Vec<Shape>, painter: &Painter, palette: &Palette, scene: &Scene, index: usize) {
    let (node, center, radius) = (&scene.graph.nodes[index], scene.centers[index], scene.radius(index));
    let faded = |color: Color32| palette.canvas.lerp_to_gamma(color, scene.opacity(index));
    if scene.graph.selected != Some(index) {
        shapes.push(filled(node.form, center, radius, palette.canvas));
    }
    add_outline(shapes, outline(node.form, center, radius), node.condition, faded(node.condition.color(palette)));
    // Few sizes of type, so that zooming does not fill the font atlas.
    let size = |share: f32| 2.0 * (radius * share / 2.0).round().max(4.0);
    let (fill, sign, font, ink) = match node.face {
        Face::Avatar(avatar) => {
            (avatar.color(palette), avatar.initial.into(), fonts::semibold(size(0.58)), palette.canvas)
        }
        Face::Icon(icon) => (palette.hover, icon.to_owned(), fonts::icon(size(0.72)), palette.text_muted),
    };
    let fill = match (node.condition, scene.hovered == Some(index)) {
        (_, true) => fill.lerp_to_gamma(palette.text, 0.15),
        (Condition::Down, _) => fill.lerp_to_gamma(palette.canvas, 0.25),
        _ => fill,
    };
    shapes.push(filled(node.form, center, radius - 1.5 - 2.5 * scene.zoom, faded(fill)));
    fonts::cover(painter.ctx(), if matches!(node.face, Face::Avatar(_)) { &sign } else { "" });
    let galley = painter.layout_no_wrap(sign, font, Color32::PLACEHOLDER);
    shapes.push(Shape::galley(Align2::CENTER_CENTER.anchor_size(center, galley.size()).min, galley, faded(ink)));
}

fn add_outline(shapes: &mut Vec<Shape>, mut points: Vec<Pos2>, condition: Condition, color: Color32) {
    match condition {
        Condition::Good => shapes.push(Shape::closed_line(points, (1.2, color))),
        Condition::Poor => shapes.push(Shape::closed_line(points, (2.4, color))),
        Condition::Down | Condition::Unknown => {
            points.extend(points.first().copied());
            let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            let period = length / (length / 6.5).round().clamp(6.0, 24.0);
            let (width, dash) = if condition == Condition::Down { (2.0, 0.55 * period) } else { (1.0, 0.3 * period) };
            shapes.extend(Shape::dashed_line(&points, (width, color), dash, period - dash));
        }
    }
}

fn filled(form: Form, center: Pos2, radius: f32, color: Color32) -> Shape {
    match form {
        Form::Circle => Shape::circle_filled(center, radius, color),
        Form::Square => {
            let rounding = if radius < 6.0 { 0.0 } else { 0.3 * radius };
            Shape::rect_filled(Rect::from_center_size(center, Vec2::splat(2.0 * radius)), rounding, color)
        }
        Form::Hexagon => Shape::convex_polygon(outline(form, center, radius), color, Stroke::NONE),
    }
}

fn outline(form: Form, center: Pos2, radius: f32) -> Vec<Pos2> {
    let round = |corners: u8, radius: f32| {
        let corner =
            move |index| center + radius * Vec2::angled(FRAC_PI_2 + TAU * f32::from(index) / f32::from(corners));
        (0..corners).map(corner).collect()
    };
    match form {
        Form::Circle => round(40, radius),
        Form::Hexagon => round(6, 1.1 * radius),
        Form::Square => {
            let (mut points, rect) = (Vec::new(), Rect::from_center_size(center, Vec2::splat(2.0 * radius)));
            egui::epaint::tessellator::path::rounded_rectangle(&mut points, rect, (0.38 * radius).into());
            points
        }
    }
}

/// A node's face at the head of a page.
pub fn portrait(ui: &mut Ui, face: Face) {
    let (palette, (_, rect)) = (Palette::of(ui), ui.allocate_space(Vec2::splat(32.0)));
    let (fill, sign, font, ink) = match face {
        Face::Avatar(avatar) => {
            (tint(avatar.color(palette)), avatar.initial.into(), Type::Title.font(), avatar.color(palette))
        }
        Face::Icon(icon) => (palette.hover, icon.to_owned(), fonts::icon(20.0), palette.text_muted),
    };
    ui.painter().rect_filled(rect, radius::CARD, fill);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, sign, font, ink);
}

/// An outline for a legend. With no `condition` it is grey.
pub fn outline_sample(ui: &Ui, center: Pos2, radius: f32, form: Form, condition: Option<Condition>) {
    let (palette, mut shapes) = (Palette::of(ui), Vec::new());
    let color = condition.map_or(palette.text_muted, |condition| condition.color(palette));
    add_outline(&mut shapes, outline(form, center, radius), condition.unwrap_or(Condition::Good), color);
    ui.painter().extend(shapes);
}
