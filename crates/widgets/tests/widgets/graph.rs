use std::collections::HashMap;

use egui::{Key, Pos2, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use plenum_widgets::{
    canvas::ZoomWords,
    graph::{Condition, Edge, Face, Form, Graph, Line, Node},
    icons, theme,
};
use proptest::{prelude::*, test_runner::RngSeed};

fn fill(graph: &mut Graph, count: usize, ends: &[(usize, usize)]) {
    let node = |index| Node {
        key: format!("{index}"),
        label: format!("{index}"),
        note: String::new(),
        description: format!("Node {index}"),
        form: Form::Square,
        face: Face::Icon(icons::CUBE),
        condition: Condition::Good,
        weight: index,
    };
    let edges = ends.iter().map(|&(from, to)| Edge { from, to, line: Line::Dashed });
    graph.set((0..count).map(node).collect(), edges.collect());
}

fn places(graph: &Graph) -> HashMap<String, Pos2> {
    graph.places().map(|(key, place)| (key.to_owned(), place)).collect()
}

/// A star of `count` nodes.
fn window(count: usize) -> Harness<'static, Graph> {
    let mut installed = false;
    let show = move |ui: &mut egui::Ui, graph: &mut Graph| {
        if !std::mem::replace(&mut installed, true) {
            return theme::install(ui.ctx());
        }
        let [zoom_out, zoom_in, actual_size, fit] = ["Out", "In", "Actual size", "Fit"].map(String::from);
        graph.show(ui, "Mesh", &ZoomWords { zoom_out, zoom_in, actual_size, fit });
    };
    let mut window = Harness::builder().with_size(vec2(900.0, 700.0)).build_ui_state(show, Graph::default());
    fill(window.state_mut(), count, &Vec::from_iter((1..count).map(|leaf| (0, leaf))));
    while !window.state().is_settled() {
        window.step();
    }
    window.run();
    window
}

#[test]
fn a_large_graph_settles_off_the_frame_and_then_asks_for_no_more() {
    let window = window(60);
    assert!(!window.ctx.has_requested_repaint());
    assert_eq!(window.query_all_by_label_contains("Node ").count(), 60);
}

#[test]
fn a_dragged_node_stays_through_a_refresh_until_all_are_arranged() {
    let mut window = window(4);
    let (before, start) = (places(window.state()), window.get_by_label("Node 2").rect().center());
    window.drag_at(start);
    window.step();
    window.hover_at(start + vec2(50.0, 40.0));
    window.step();
    window.drop_at(start + vec2(50.0, 40.0));
    window.run();
    fill(window.state_mut(), 5, &[(0, 1), (0, 2), (0, 3), (3, 4)]);
    let after = places(window.state());
    assert!(after["2"].distance(before["2"] + vec2(50.0, 40.0)) < 1.0);
    assert!(after["4"].distance(after["3"]) < 200.0);
    window.state_mut().arrange();
    assert_ne!(places(window.state())["2"], after["2"]);
}

#[test]
fn no_node_moves_on_the_screen_when_others_go_and_come() {
    let mut window = window(6);
    let before = window.get_by_label("Node 1").rect();
    for count in [2, 6] {
        fill(window.state_mut(), count, &Vec::from_iter((1..count).map(|leaf| (0, leaf))));
        window.run();
        assert_eq!(window.get_by_label("Node 1").rect(), before);
    }
}

#[test]
fn the_keyboard_walks_between_nodes_and_zooms() {
    let mut window = window(5);
    window.get_by_label("Node 0").click();
    window.run();
    assert_eq!(window.state().selected(), Some(0));
    window.key_press(Key::ArrowRight);
    window.run();
    let (all, next) = (places(window.state()), window.state().selected().unwrap());
    assert!(all[&next.to_string()].x > all["0"].x);

    for _ in 0..5 {
        window.key_press(Key::Minus);
        window.run();
    }
    assert!(window.query_by_label("Node 0").is_none());
    window.key_press(Key::Num0);
    window.key_press(Key::Escape);
    window.run();
    assert!(window.query_by_label("Node 0").is_some());
    assert_eq!(window.state().selected(), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    /// Edges may loop, repeat, and name nodes that are not there.
    #[test]
    fn new_nodes_find_room_and_old_ones_do_not_move(
        old in 0..10_usize,
        new in 1..6_usize,
        ends in prop::collection::vec((0..16_usize, 0..16_usize), 0..24),
    ) {
        let mut graph = Graph::default();
        fill(&mut graph, old, &ends);
        let before = places(&graph);
        fill(&mut graph, old + new, &ends);
        let after = places(&graph);
        prop_assert!(before.iter().all(|(key, place)| after[key] == *place));
        for (key, place) in &after {
            prop_assert!(after.iter().all(|(other, there)| other == key || there.distance(*place) > 30.0));
        }
    }
}

#[test]
fn a_haze_of_edges_is_sampled_but_for_those_of_the_selected_node() {
    const COUNT: usize = 6000;
    let mut window = window(2);
    let graph = window.state_mut();
    fill(graph, 0, &[]);
    graph.remember((0..COUNT).map(|node| (node.to_string(), Pos2::new((node % 80) as f32, (node / 80) as f32) * 60.0)));
    fill(graph, COUNT, &Vec::from_iter((1..COUNT).map(|leaf| (0, leaf))));
    let mut lines = |selected| {
        window.state_mut().select(selected);
        window.run();
        window.output().shapes.iter().filter(|drawn| matches!(drawn.shape, egui::Shape::LineSegment { .. })).count()
    };
    assert!((3900..4100).contains(&lines(None)));
    assert!(lines(Some(0)) >= COUNT - 1);
}
