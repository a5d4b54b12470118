//! `export`: what goes to a course site or another tool.

mod assignment;
mod autograder;
mod feedback;
mod linkage;
mod sources;

use anyhow::Result;

pub use linkage::is_static_x86_64;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tritree-check export feedback results --out feedback.zip
  tritree-check export sources results --out sources
  tritree-check export gradescope --out autograder.zip --points 20
  tritree-check export pack --assignment largest --out for-students")]
pub struct Flags {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// Zip each student's feedback, as the course site takes it back
    Feedback(feedback::Flags),
    /// Write each student's sources to a folder, for JPlag or Dolos
    Sources(sources::Flags),
    /// Zip the checker as a Gradescope autograder
    Gradescope(Box<autograder::Flags>),
    /// Write an assignment folder for students: small cases, answers and rules, and no reference
    Pack(Box<assignment::PackFlags>),
    /// Write the assignment as a legacy Kattis package
    Kattis(Box<assignment::Flags>),
}

pub fn run(flags: Flags) -> Result<()> {
    match flags.target {
        Target::Feedback(flags) => feedback::run(flags),
        Target::Sources(flags) => sources::run(flags),
        Target::Gradescope(flags) => autograder::run(*flags),
        Target::Pack(flags) => assignment::pack(*flags),
        Target::Kattis(flags) => assignment::kattis(*flags),
    }
}
