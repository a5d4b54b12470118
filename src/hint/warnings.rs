//! What a C or C++ compiler has to say of a line.

use std::path::Path;

use super::code::{Code, Place};
use crate::text::pattern;

/// Warnings that mostly mean a fault, where the others are about style.
#[rustfmt::skip]
const GRAVE: &[&str] = &[
    "uninitialized", "format", "empty-body", "return-type", "unused-value", "sequence-point", "return-local-addr",
    "return-stack-address", "int-conversion", "pointer-compare", "address", "sizeof-", "bool-compare",
    "tautological", "multichar", "overflow", "misleading-indentation",
];

pub struct Warning {
    pub place: Place,
    pub text: String,
    pub is_grave: bool,
    /// A missing `return` is about all the lines of its function.
    pub is_of_function: bool,
}

pub fn read(code: &Code, root: &Path, log: &str) -> Vec<Warning> {
    let warnings =
        pattern!(r"(?m)^(.+?):(\d+):\d+: warning: (.+?)(?: \[-W(.+)\])?$").captures_iter(log);
    let warnings = warnings.filter_map(|found| {
        let place = Place { file: code.file_named(&found[1], root)?, line: found[2].parse().ok()? };
        let (text, name) = (&found[3], found.get(4).map_or("", |name| name.as_str()));
        let is_slip =
            name == "parentheses" && (text.contains("assignment") || text.contains("mathematical"));
        let is_idle =
            name.starts_with("unused") && name != "unused-value" || name == "sign-compare";
        (!is_idle).then(|| Warning {
            place,
            text: text.replace(['‘', '’'], "`").chars().take(200).collect(),
            is_grave: is_slip || GRAVE.iter().any(|grave| name.contains(grave)),
            is_of_function: name == "return-type",
        })
    });
    warnings.take(500).collect()
}

impl Warning {
    pub fn touches(&self, code: &Code, place: Place) -> bool {
        self.place == place
            || self.is_of_function
                && self.place.file == place.file
                && code.function(self.place).is_some_and(|own| code.function(place) == Some(own))
    }
}
