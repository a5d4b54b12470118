//! Where nodes stand, and which of two stands further left.

use super::super::syntax::Side;

pub type Id = u32;
pub const NONE: Id = Id::MAX;

struct Place {
    parent: Id,
    /// An ancestor at a skew-binary distance, so that climbing takes logarithmic time.
    jump: Id,
    depth: u32,
    side: u8,
}

/// Deleted nodes keep their place, so the order of two nodes never changes.
pub struct Shape(Vec<Place>);

impl Shape {
    pub fn new() -> Self {
        Self(vec![Place { parent: 0, jump: 0, depth: 0, side: 0 }])
    }

    fn at(&self, node: Id) -> &Place {
        &self.0[node as usize]
    }

    pub fn push(&mut self, parent: Id, side: Side) -> Id {
        let above = self.at(parent);
        let once = self.at(above.jump);
        let doubles = above.depth - once.depth == once.depth - self.at(once.jump).depth;
        let jump = if doubles { once.jump } else { parent };
        self.0.push(Place { parent, jump, depth: above.depth + 1, side: side as u8 });
        self.0.len() as Id - 1
    }

    /// Whether `one` is deeper than `other`, or as deep and further to the right (or left).
    pub fn wins(&self, mut one: Id, mut other: Id, to_the_right: bool) -> bool {
        if self.at(one).depth != self.at(other).depth {
            return self.at(one).depth > self.at(other).depth;
        }
        while self.at(one).parent != self.at(other).parent {
            let (a, b) = (self.at(one), self.at(other));
            (one, other) = if a.jump == b.jump { (a.parent, b.parent) } else { (a.jump, b.jump) };
        }
        // A deleted node and its successor share a place; their ids keep the order total.
        ((self.at(one).side, one) > (self.at(other).side, other)) == to_the_right
    }
}
