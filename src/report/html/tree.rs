//! A tree as SVG, with left children to the left and right children to the right.

use askama::Template;

use crate::report::visible::{self, columns};
use crate::result::Drawing;

const LEVEL: i32 = 58;
const NODE_HEIGHT: i32 = 26;
const GAP: i32 = 16;
/// How far an only child sits to its side.
const LEAN: i32 = 34;
const MARGIN: i32 = 4;

#[derive(Template)]
#[template(path = "tree.html")]
struct Picture {
    width: i32,
    height: i32,
    description: String,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    label: String,
    /// The centre.
    x: i32,
    y: i32,
    width: i32,
}

struct Edge {
    label: String,
    from: (i32, i32),
    to: (i32, i32),
}

pub fn svg(drawing: &Drawing) -> Option<String> {
    let drawn = &drawing.nodes;
    let is_preorder = drawn.iter().enumerate().all(|(index, node)| match node.parent {
        Some(parent) => parent < index,
        None => index == 0,
    });
    if drawn.is_empty() || drawn.len() > Drawing::MAX_NODES || !is_preorder {
        return None;
    }
    let mut nodes: Vec<Node> = (drawn.iter())
        .map(|node| visible::clipped(&node.label, 14))
        .map(|label| Node { width: columns(&label) as i32 * 8 + 22, label, x: 0, y: 0 })
        .collect();

    // From the leaves up: each node's place relative to its parent, and its subtree's reach.
    let mut reach: Vec<_> = nodes.iter().map(|node| (-node.width / 2, node.width / 2)).collect();
    for parent in (0..drawn.len()).rev() {
        let children: Vec<_> =
            (0..drawn.len()).filter(|&child| drawn[child].parent == Some(parent)).collect();
        let (Some(&first), Some(&last)) = (children.first(), children.last()) else { continue };
        let mut free = 0;
        for &child in &children {
            nodes[child].x = free - reach[child].0;
            free = nodes[child].x + reach[child].1 + GAP;
        }
        let middle = children.iter().find(|&&child| drawn[child].edge == "M");
        let anchor = match (middle, drawn[first].edge.as_str()) {
            (Some(&middle), _) => nodes[middle].x,
            (None, "L") if first == last => nodes[first].x + LEAN,
            (None, "R") if first == last => nodes[first].x - LEAN,
            _ => (nodes[first].x + nodes[last].x) / 2,
        };
        for &child in &children {
            nodes[child].x -= anchor;
        }
        reach[parent] = (reach[parent].0.min(-anchor), reach[parent].1.max(free - GAP - anchor));
    }

    (nodes[0].x, nodes[0].y) = (MARGIN - reach[0].0, MARGIN + NODE_HEIGHT / 2);
    let mut edges = Vec::new();
    let mut description = format!("A tree with the root {}", nodes[0].label);
    for (index, node) in drawn.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        nodes[index].x += nodes[parent].x;
        nodes[index].y = nodes[parent].y + LEVEL;
        let (above, below) = (&nodes[parent], &nodes[index]);
        let label = visible::clipped(&node.edge, 2);
        description += &format!("; {} is child {label} of {}", below.label, above.label);
        edges.push(Edge {
            label,
            from: (above.x, above.y + NODE_HEIGHT / 2),
            to: (below.x, below.y - NODE_HEIGHT / 2),
        });
    }
    let width = reach[0].1 - reach[0].0 + 2 * MARGIN;
    let height = nodes.iter().map(|node| node.y).max()? + NODE_HEIGHT / 2 + MARGIN;
    Some(super::to_html(&Picture { width, height, description, nodes, edges }))
}
