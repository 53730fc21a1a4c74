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
