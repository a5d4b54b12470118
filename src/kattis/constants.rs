//! `{{name}}` in a package's programs and settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::{Captures, Regex};
use yaml_rust2::Yaml;

use super::scalar;
use crate::folder::write_files;
use crate::sandbox::Workspace;

#[derive(Default)]
pub struct Constants(HashMap<String, String>);

impl Constants {
    pub fn of(problem: &Yaml) -> Self {
        let mut values = HashMap::new();
        for (name, value) in problem["constants"].as_hash().into_iter().flatten() {
            let Some(name) = scalar(name) else { continue };
            let variants = value.as_hash().into_iter().flatten();
            values.extend(variants.filter_map(|(variant, it)| {
                Some((format!("{name}.{}", scalar(variant)?), scalar(it)?))
            }));
            let own = scalar(value).or(scalar(&value["value"]));
            values.extend(own.iter().flat_map(|it| {
                [name.clone(), format!("{name}.value")].map(|name| (name, it.clone()))
            }));
        }
        Self(values)
    }

    /// One that is not defined stays.
    pub fn fill(&self, text: &[u8]) -> Vec<u8> {
        static USE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)\{\{([\w.]+)\}\}").expect("a fixed pattern"));
        let value = |found: &Captures| {
            self.0
                .get(&*String::from_utf8_lossy(&found[1]))
                .map_or(&found[0], |it| it.as_bytes())
                .to_vec()
        };
        USE.replace_all(text, value).into()
    }

    /// The folder, or a copy of it with the constants filled in.
    pub fn filled(&self, folder: PathBuf, workspace: &Workspace) -> Result<PathBuf> {
        if self.0.is_empty() || !folder.is_dir() {
            return Ok(folder);
        }
        let read = |name: PathBuf| {
            Ok((
                name.clone(),
                self.fill(&crate::text::read_file(&folder.join(name), crate::text::MAX_INPUT)?),
            ))
        };
        let files =
            crate::suite::stored::list(&folder)?.into_iter().map(read).collect::<Result<_>>()?;
        let copy = workspace
            .folder("filled-")?
            .keep()
            .join(folder.file_name().map_or(Path::new("copy"), Path::new));
        write_files(&copy, &files, &folder).map(|()| copy)
    }
}
