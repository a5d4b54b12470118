//! A finding's locations, with every part bounded and made visible.

use std::path::Path;

use super::visible;
use crate::result::Finding;

const WIDTH: usize = 140;

#[derive(Debug, Clone)]
pub struct Hint {
    /// As `tree.c:61`.
    pub place: String,
    pub line: usize,
    pub why: String,
    pub code: String,
    /// The line as the repair has it.
    pub repaired: Option<String>,
    /// The place of each call, and its code.
    pub calls: Vec<(String, String)>,
}

/// `folder` is put before each file's name.
pub fn hints(finding: &Finding, folder: &Path) -> Vec<Hint> {
    let code = |code: &str| visible::clipped(&code.replace('\t', " "), WIDTH);
    let place = |file: &str, line: usize| {
        format!("{}:{line}", visible::clipped(&folder.join(file).to_string_lossy(), 300))
    };
    let hints = finding.locations.iter().take(5).map(|at| {
        let repair =
            finding.repair.as_ref().filter(|it| (&it.file, it.line) == (&at.file, at.line));
        let calls = at.calls.iter().take(5).map(|call| {
            let within = call.function.as_ref().map(|name| format!(" in {}", visible::name(name)));
            (place(&call.file, call.line) + &within.unwrap_or_default(), code(&call.code))
        });
        Hint {
            place: place(&at.file, at.line),
            line: at.line,
            why: visible::prose(&at.why),
            code: code(&at.code),
            repaired: repair.map(|repair| code(&repair.after)),
            calls: calls.collect(),
        }
    });
    hints.collect()
}
