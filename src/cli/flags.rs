//! Flags that several subcommands share.

/// For subcommands that have no JUnit or Gradescope form.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Plain {
    #[default]
    Text,
    Json,
}

pub fn points(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|points| (0.01..=1e6).contains(points))
        .ok_or("points are a number from 0.01 to 1,000,000")
}
