//! Trees of any shape, with too few or too many markers now and then.

use arbitrary::{Arbitrary, Result, Unstructured};

use super::{Input, pick};
use crate::builtin::nary::syntax;

const MOST_NODES: usize = 60;
const COMMON: &[&str] = &["1", "2", "3", "0", "-1", "10", "12", "255", "2147483647", "-2147483648"];
const WIDE: &[&str] = &["+5", "007", "-0", "-012", "+0", "2147483648", "-99999999999999999999"];

#[derive(Debug)]
pub struct Tree(syntax::Tree);

impl<'a> Arbitrary<'a> for Tree {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let marker_change = *source.choose(&[0, 0, 0, 0, -1, -1, -2, -60, 1])?;
        let (mut values, mut parents) = (Vec::new(), Vec::new());
        while !source.is_empty() && values.len() < MOST_NODES {
            let [value, parent]: [u8; 2] = source.arbitrary()?;
            parents.push(usize::from(parent) % values.len().max(1));
            values.push(pick(if value < 248 { COMMON } else { WIDE }, value).to_owned());
        }
        let mut tree = syntax::Tree::from_parents(&values, &parents);
        // Only markers after the last value can be left out without changing the tree.
        let needed = tree.parents().pop().unwrap_or(0);
        tree.markers = tree.markers.saturating_add_signed(marker_change).max(needed);
        Ok(Self(tree))
    }
}

impl Input for Tree {
    const ASSIGNMENT: &'static str = "nary";

    fn text(&self) -> String {
        syntax::print(&self.0)
    }
}
