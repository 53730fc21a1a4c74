//! Places nodes in columns from left to right, each near those that lead to it.

use plenum_protocol::workflow::{Position, Workflow};

use crate::shape::Shape;

/// From one column and row to the next. It leaves room for a caption between the designer's cards.
pub const PITCH: Position = Position { x: 204.0, y: 144.0 };

/// A position for each node, in the file's order. `pitch` is the distance between columns and between rows.
pub fn lay_out(workflow: &Workflow, pitch: Position) -> Vec<Position> {
    let shape = Shape::of(workflow);
    let (mut column_of, mut columns) = (vec![0; workflow.nodes.len()], Vec::<Vec<usize>>::new());
    for &node in &shape.order {
        column_of[node] = shape.ins[node].iter().map(|link| column_of[link.from] + 1).max().unwrap_or(0);
        columns.resize(columns.len().max(column_of[node] + 1), Vec::new());
        columns[column_of[node]].push(node);
    }
    let mut rows = vec![0.0f32; workflow.nodes.len()];
    for column in &columns {
        let wish = |&node: &usize| {
            let sources = &shape.ins[node];
            let row = sources.iter().map(|link| rows[link.from]).sum::<f32>() / sources.len().max(1) as f32;
            (row, (!shape.is_reachable[node], sources.first().map(|link| link.port as u8), node))
        };
        let mut wishes: Vec<_> = column.iter().map(wish).collect();
        wishes.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        // Nodes are pushed apart downwards, and then the column moves back up by the mean push.
        let (mut free, mut pushed) = (f32::MIN, 0.0);
        for &(wished, (.., node)) in &wishes {
            rows[node] = wished.max(free);
            (free, pushed) = (rows[node] + 1.0, pushed + rows[node] - wished);
        }
        column.iter().for_each(|&node| rows[node] -= pushed / column.len() as f32);
    }
    let top = rows.iter().copied().fold(0.0, f32::min);
    let position =
        |(column, row): (usize, f32)| Position { x: column as f32 * pitch.x, y: ((row - top) * pitch.y).round() };
    column_of.into_iter().zip(rows).map(position).collect()
}

/// Gives a position to each node without one, below those that have one.
pub fn place_missing(workflow: &mut Workflow) {
    let below =
        workflow.nodes.iter().filter_map(|node| Some(node.position?.y + PITCH.y)).reduce(f32::max).unwrap_or(0.0);
    let positions = lay_out(workflow, PITCH);
    for (node, position) in workflow.nodes.iter_mut().zip(positions) {
        node.position.get_or_insert(Position { y: position.y + below, ..position });
    }
}
