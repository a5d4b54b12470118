//! A check's result in each output format. Nothing here runs a program or writes a file.

pub mod diff;
mod finding;
mod gradescope;
mod hint;
pub mod html;
mod json;
mod junit;
mod outcome;
mod parts;
pub mod points;
#[cfg(test)]
mod samples;
mod summary;
#[cfg(test)]
mod tests;
pub mod text;
mod visible;

use serde::{Deserialize, Serialize};

use crate::result::Report;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// The whole report, for scripts
    Json,
    /// JUnit XML, with a test per rule
    Junit,
    /// Gradescope's results.json
    Gradescope,
}

/// `points` is what a score of 100 is worth on Gradescope. JUnit and Gradescope, which students
/// read on a server, withhold `--corpus` cases.
pub fn render(report: &Report, format: Format, points: f64) -> String {
    render_with(report, format, points, false)
}

/// As [`render`], with the choice to show `--corpus` cases in every format.
pub fn render_with(report: &Report, format: Format, points: f64, reveal_corpus: bool) -> String {
    match format {
        Format::Text => text::render(report),
        Format::Json => json::render(report),
        Format::Junit => junit::render(report, reveal_corpus),
        Format::Gradescope => gradescope::render(report, points, reveal_corpus),
    }
}
