//! Structured inputs. They draw on small pools, so that ties and repeats are common.

mod nary;
mod plates;
mod tritree;

use arbitrary::Arbitrary;

pub use {nary::Tree, plates::Scenarios, tritree::Script};

pub trait Input: for<'a> Arbitrary<'a> {
    const ASSIGNMENT: &'static str;

    /// Normalised, and free of errors of syntax unless the statement gives them an output.
    fn text(&self) -> String;
}

fn pick<T: Copy>(pool: &[T], choice: u8) -> T {
    pool[usize::from(choice) % pool.len()]
}
