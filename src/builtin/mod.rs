//! The built-in assignments.

#[cfg(test)]
mod conformance;

use anyhow::{Result, bail};

use crate::assignment::Assignment;

/// Makes an assignment from the user's `NAME=VALUE` choices of readings.
type Constructor = fn(&[String]) -> Result<Box<dyn Assignment>>;

/// Declares each folder's module and lists its `new`. rustfmt does not follow macros, so `.ci/run`
/// names these folders to it.
macro_rules! registry {
    ($($name:ident,)*) => {
        $(pub mod $name;)*
        const REGISTRY: &[(&str, Constructor)] = &[$((stringify!($name), $name::new),)*];
    };
}

registry! {
    tritree,
    plates,
    nary,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    REGISTRY.iter().map(|(name, _)| *name)
}

pub fn named(name: &str, readings: &[String]) -> Result<Box<dyn Assignment>> {
    match REGISTRY.iter().find(|(known, _)| *known == name) {
        Some((_, constructor)) => constructor(readings),
        None => bail!(
            "there is no assignment `{name}`; choose {}, or your own folder or FILE.toml",
            names().collect::<Vec<_>>().join(", ")
        ),
    }
}
