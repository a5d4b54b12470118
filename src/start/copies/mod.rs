//! Editable copies of the built-in assignments: a short reference in Python, and a description.

use std::path::Path;

use anyhow::{Context, Result};

use crate::builtin;
use crate::custom::definition::FILE;
use crate::folder::{fresh_folder, write_file};
use crate::pack::{default_points, rubric_tables};

const COPIES: &[(&str, &str, &str)] = &[
    ("tritree", include_str!("tritree.py"), include_str!("tritree.toml")),
    ("plates", include_str!("plates.py"), include_str!("plates.toml")),
    ("nary", include_str!("nary.py"), include_str!("nary.toml")),
];

/// The source of a built-in assignment's reference in Python.
pub fn reference(name: &str) -> Option<&'static str> {
    COPIES.iter().find(|copy| copy.0 == name).map(|copy| copy.1)
}

pub fn write(folder: &Path, name: &str) -> Result<()> {
    let (_, reference, description) =
        COPIES.iter().find(|copy| copy.0 == name).with_context(|| {
            format!(
                "there is no assignment `{name}` to copy; choose {}",
                Vec::from_iter(builtin::names()).join(", ")
            )
        })?;
    let original = builtin::named(name, &[])?;
    let (rules, points) = (rubric_tables(original.rubric()), default_points(original.rubric()));
    fresh_folder(folder)?;
    write_file(&folder.join("reference.py"), reference.as_bytes())?;
    write_file(&folder.join(FILE), format!("{description}{rules}\n[points]\n{points}").as_bytes())
}
