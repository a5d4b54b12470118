//! The tests that drive the binary. They are one crate, so that it is linked once and no core idles between them.

mod class;
mod cli;
mod common;
mod findings;
mod fuzz_seeds;
mod hints;
mod layers;
mod runner;
mod sandbox;
