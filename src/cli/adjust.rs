//! `adjust`: a row for `adjustments.csv`.

use std::path::PathBuf;

use anyhow::Result;

use super::report::{Results, Revealing};
use super::terminal;
use crate::class::adjustments::{self, ADJUSTMENTS_FILE, Adjustment};
use crate::class::register::{Register, Silent};

#[derive(clap::Args)]
#[command(
    after_help = "To take an adjustment back, delete its row from DIR/adjustments.csv and run `report`.

Examples:
  tritree-check adjust results ann --score 85 --comment 'Right but for a missing file.'
  tritree-check adjust results 'Bo Roe' --change -5"
)]
#[command(group = clap::ArgGroup::new("what").args(["score", "change", "comment"]).required(true).multiple(true))]
pub struct Flags {
    /// The folder that `grade` wrote
    dir: PathBuf,
    /// As in the first column of grades.csv, or a name or id
    student: String,
    /// Replace the mark, late penalty and all, by this one of 100
    #[arg(long, value_name = "N", value_parser = adjustments::score, allow_hyphen_values = true)]
    score: Option<f64>,
    /// Add this many points of 100, or take them off
    #[arg(long, value_name = "N", value_parser = adjustments::change, allow_hyphen_values = true)]
    change: Option<f64>,
    /// For the student to read
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
    #[command(flatten)]
    revealing: Revealing,
}

pub fn run(Flags { dir, student, score, change, comment, revealing }: Flags) -> Result<()> {
    let results = Results::open(&dir)?;
    // Whatever would stop the publishing must do so first, or a second try would add a second row.
    let key = Register::read(&dir, &results.store, &results.grading, &Silent)?
        .find(&student, &results.grading)?;
    results
        .grading
        .gradebook
        .iter()
        .filter(|export| export.file.exists())
        .try_for_each(|export| export.validate())?;
    adjustments::add(
        &dir,
        &key,
        &Adjustment { score, change, comment: comment.unwrap_or_default() },
    )?;
    terminal::note(&format!("Added a row for {key} to {}.", dir.join(ADJUSTMENTS_FILE).display()));
    results.publish(&revealing).map(drop)
}
