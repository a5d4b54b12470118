//! What a graded class is shown: each student's feedback with the final mark, and the overview.

use super::{ClassPage, feedback};
use crate::class::grading::Grading;
use crate::class::history::Change;
use crate::class::mark::Mark;
use crate::class::publish::Pages;
use crate::class::returning::Form;
use crate::result::Report;

pub struct ClassPages {
    overview: ClassPage,
    reveal_corpus: bool,
}

impl ClassPages {
    pub fn new(reveal_corpus: bool) -> Self {
        Self { overview: ClassPage::new(), reveal_corpus }
    }
}

impl Pages for ClassPages {
    fn feedback(&mut self, report: &Report, mark: &Mark) -> String {
        self.overview.add_marked(report, mark);
        handout(report, mark, Form::Page, self.reveal_corpus)
    }

    fn overview(&mut self, grading: &Grading, revisions: &[Change]) -> String {
        self.overview.doubt.clone_from(&grading.doubt);
        grading.ignored.iter().for_each(|(name, reason)| self.overview.ignored(name, reason));
        self.overview.revised(revisions);
        self.overview.render()
    }
}

pub fn handout(report: &Report, mark: &Mark, form: Form, reveal_corpus: bool) -> String {
    match form {
        Form::Page => feedback::page(report, mark, reveal_corpus),
        Form::PlainText => feedback::plain_text(report, mark, reveal_corpus),
    }
}
