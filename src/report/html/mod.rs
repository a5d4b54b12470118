//! Self-contained pages: one for each student, and one for the class.

#[cfg(test)]
mod browser;
#[cfg(test)]
mod browser_test;
mod class;
#[cfg(test)]
mod class_test;
mod feedback;
mod finding;
mod handout;
mod mistakes;
mod tree;

pub use handout::{ClassPages, handout};
pub use {class::ClassPage, feedback::feedback};

use crate::result::RuleStatus;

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

#[derive(askama::Template)]
#[template(
    ext = "html",
    source = "{% for piece in pieces %}{% if loop.index % 2 == 0 %}<code>{{ piece }}</code>{% else %}{{ piece }}{% endif %}{% endfor %}"
)]
struct Sentence<'a> {
    pieces: Vec<&'a str>,
}

/// Escaped, with what stands between backquotes set as code.
fn sentence(text: impl AsRef<str>) -> String {
    let (text, is_paired) = (text.as_ref(), text.as_ref().matches('`').count().is_multiple_of(2));
    to_html(&Sentence { pieces: if is_paired { text.split('`').collect() } else { vec![text] } })
}
