//! TOML files, as people save them.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

use crate::text;

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let source = text::decode_leniently(bytes);
    toml::from_str(&source).map_err(|error| {
        let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        anyhow!(
            "line {}, column {column}: {}",
            before.matches('\n').count() + 1,
            text::printable(error.message())
        )
    })
}

/// The name that was most likely meant, if any is close.
pub fn closest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let rated =
        names.into_iter().map(|name| (strsim::jaro_winkler(&written, &name.to_lowercase()), name));
    let best = rated.max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(likeness, _)| *likeness > 0.75).map(|(_, name)| name)
}
