//! Where to look: source lines, each under its `file:line`.

use std::path::Path;

use super::{BOLD, CYAN, DIM, GREEN, INDENT, PLAIN, Page, RED, paint};
use crate::report::finding::kind_phrase;
use crate::report::hint::{self, Hint};
use crate::report::visible;
use crate::result::Report;

/// To follow a report that was printed before it had hints. `folder` is the submission's.
pub fn hints(report: &Report, folder: &Path, notes: &[String]) -> String {
    let mut page = Page::default();
    for (number, finding) in (1..).zip(&report.findings).filter(|(_, it)| !it.locations.is_empty())
    {
        let name = visible::name(finding.rule.as_deref().unwrap_or(kind_phrase(finding)));
        page.line("");
        page.line(format!(
            "{} {}",
            paint(BOLD, &format!("Where to look for {number}.")),
            paint(DIM, &name)
        ));
        page.hints(&hint::hints(finding, folder));
    }
    for note in notes {
        page.line("");
        page.labelled("Note", note);
    }
    page.text
}

impl Page {
    pub(super) fn hints(&mut self, hints: &[Hint]) {
        let deeper = INDENT.repeat(2);
        for hint in hints {
            self.space();
            self.line(format!("{INDENT}{}", paint(CYAN, &hint.place)));
            let gutter = paint(DIM, &format!("{} │", hint.line));
            match &hint.repaired {
                None => self.line(format!("{deeper}{gutter} {}", hint.code)),
                Some(repaired) => {
                    self.line(format!("{INDENT} - {gutter} {}", paint(RED, &hint.code)));
                    self.line(format!("{INDENT} + {gutter} {}", paint(GREEN, repaired)));
                }
            }
            self.wrapped(&deeper, &hint.why, PLAIN);
            for (place, code) in &hint.calls {
                self.line(format!(
                    "{deeper}{} {place}: {}",
                    paint(DIM, "called from"),
                    paint(DIM, code)
                ));
            }
        }
    }
}
