//! The model's tree. Nodes are numbered in the order in which they were made.

use super::super::syntax::Side;

pub type Id = usize;
pub const ROOT: Id = 0;

#[derive(Clone)]
pub struct Node {
    pub payload: String,
    pub children: [Option<Id>; 3],
    pub parent: Option<(Id, Side)>,
    pub depth: usize,
}

/// Deleted nodes stay in `nodes`, out of the root's reach.
#[derive(Clone)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    pub fn new() -> Self {
        let root = Node { payload: "root".into(), children: [None; 3], parent: None, depth: 0 };
        Self { nodes: vec![root] }
    }

    pub fn attach(&mut self, parent: Id, side: Side, payload: &str) {
        self.nodes[parent].children[side] = Some(self.nodes.len());
        self.nodes.push(Node {
            payload: payload.into(),
            children: [None; 3],
            parent: Some((parent, side)),
            depth: self[parent].depth + 1,
        });
    }

    pub fn children(&self, node: Id) -> impl DoubleEndedIterator<Item = Id> + use<> {
        self[node].children.into_iter().flatten()
    }

    /// `top` and all below it: level by level, each level from left to right.
    pub fn below(&self, top: Id) -> Vec<Id> {
        let mut order = Vec::with_capacity(self.nodes.len());
        order.push(top);
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            self.children(node).for_each(|child| order.push(child));
            next += 1;
        }
        order
    }

    pub fn levels(&self) -> Vec<Vec<Id>> {
        let order = self.below(ROOT);
        order.chunk_by(|&a, &b| self[a].depth == self[b].depth).map(<[Id]>::to_vec).collect()
    }

    pub fn preorder(&self) -> Vec<Id> {
        let (mut order, mut waiting) = (Vec::new(), vec![ROOT]);
        while let Some(node) = waiting.pop() {
            order.push(node);
            waiting.extend(self.children(node).rev());
        }
        order
    }

    /// The nodes with this payload, in level order.
    pub fn find(&self, payload: &str) -> Vec<Id> {
        self.below(ROOT).into_iter().filter(|&node| self[node].payload == payload).collect()
    }

    /// Of nodes in level order, those on the deepest level.
    pub fn deepest<'m>(&self, nodes: &'m [Id]) -> &'m [Id] {
        nodes.chunk_by(|&a, &b| self[a].depth == self[b].depth).next_back().unwrap_or_default()
    }

    /// The sides that lead from the root to the node.
    pub fn path(&self, node: Id) -> Vec<Side> {
        let climb = std::iter::successors(self[node].parent, |&(above, _)| self[above].parent);
        let mut sides: Vec<Side> = climb.map(|(_, side)| side).collect();
        sides.reverse();
        sides
    }
}

impl std::ops::Index<Id> for Tree {
    type Output = Node;

    fn index(&self, node: Id) -> &Node {
        &self.nodes[node]
    }
}
