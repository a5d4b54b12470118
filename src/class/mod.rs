//! Grading a class: intake, the results folder and gradebooks.

pub mod gradebook;
pub mod grades;
pub mod grading;
pub mod intake;
mod names;
pub mod store;
