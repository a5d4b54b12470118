//! Where to look: source lines, each under its `file:line`.

use super::{CYAN, DIM, GREEN, INDENT, PLAIN, Page, RED, paint};
use crate::report::hint::Hint;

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
