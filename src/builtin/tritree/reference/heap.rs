//! Pairing heaps in one arena. Two heaps merge in constant time, which Exchange relies on.

use super::shape::{Id, NONE};

#[derive(Clone, Copy)]
struct Links {
    child: Id,
    sibling: Id,
}

/// Items are numbered as they are added. A heap is named by its top item, or `NONE`.
#[derive(Default)]
pub struct Heaps(Vec<Links>);

impl Heaps {
    pub fn add_item(&mut self) {
        self.0.push(Links { child: NONE, sibling: NONE });
    }

    pub fn merge(&mut self, one: Id, other: Id, wins: impl Fn(Id, Id) -> bool) -> Id {
        if one == NONE || other == NONE {
            return one.min(other);
        }
        let (top, below) = if wins(one, other) { (one, other) } else { (other, one) };
        self.0[below as usize].sibling = self.0[top as usize].child;
        self.0[top as usize].child = below;
        top
    }

    /// The heap without its top.
    pub fn pop(&mut self, top: Id, wins: impl Fn(Id, Id) -> bool + Copy) -> Id {
        let (mut next, mut pairs) = (self.0[top as usize].child, NONE);
        while next != NONE {
            let second = self.0[next as usize].sibling;
            let after = if second == NONE { NONE } else { self.0[second as usize].sibling };
            let pair = self.merge(next, second, wins);
            self.0[pair as usize].sibling = pairs;
            (next, pairs) = (after, pair);
        }
        let mut merged = NONE;
        while pairs != NONE {
            let after = self.0[pairs as usize].sibling;
            merged = self.merge(merged, pairs, wins);
            pairs = after;
        }
        merged
    }
}
