//! Self-contained pages: one for each student, and one for the class.

#[cfg(test)]
mod browser_test;
mod class;
mod feedback;
mod finding;
mod tree;

pub use {class::ClassPage, feedback::feedback};

use crate::check::result::RuleStatus;

/// Serves as a CSS class and as a word for screen readers.
fn status_word(status: RuleStatus) -> &'static str {
    match status {
        RuleStatus::Passed => "holds",
        RuleStatus::Failed => "fails",
        RuleStatus::Untested => "untested",
    }
}

fn to_html(template: &impl askama::Template) -> String {
    template.render().expect("templates only format strings and numbers")
}
