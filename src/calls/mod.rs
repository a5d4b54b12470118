//! Assignments of functions and classes: their scripts, values and answers. It knows no language.

pub mod answer;
mod interface;
mod reader;
pub mod script;
#[cfg(test)]
mod tests;
mod types;
mod value;
pub mod wire;

pub use interface::{Call, Function, Interface, Openness, Parameter, Role};
pub use types::{Field, Record, Type};
pub use value::{Value, escaped};

/// What is wrong with a script or an answer.
#[derive(Debug, PartialEq)]
pub struct Mistake {
    pub line: usize,
    pub cause: String,
}

impl std::fmt::Display for Mistake {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for Mistake {}

/// The lines that hold something, each with its number.
fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
