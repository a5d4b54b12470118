//! Grading a class, and all that follows: marks, their history, gradebooks and exports.

pub mod adjustments;
pub mod dissent;
pub mod doubt;
mod edits;
pub mod gradebook;
pub mod grader;
pub mod grades;
pub mod grading;
pub mod history;
pub mod intake;
mod late;
pub mod lock;
pub mod mark;
pub mod merge;
mod names;
mod people;
pub mod publish;
pub mod register;
pub mod remembered;
pub mod returning;
pub mod sources;
pub mod store;
mod table;

/// Tells the teacher things as they happen, so that a later failure or a kill withholds nothing.
pub trait Voice {
    /// Whole lines, with students' text already made printable.
    fn say(&self, lines: &str) -> anyhow::Result<()>;

    fn warn(&self, message: &str);
}
