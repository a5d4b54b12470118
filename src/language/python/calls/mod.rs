//! Python's functions and classes: the file that defines them is loaded as a module.

mod read;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Python;
use super::imports::Plan;
use crate::calls::{Function, Interface, Role};
use crate::edits::syntax;
use crate::language::driver::{self, Driver};
use crate::submission::build::{Builder, Built};
use crate::submission::files::stem;
use crate::submission::sources::{SourceFile, Sources};

/// The warm worker knows it by this name.
const DRIVER: &str = "tritree-calls.py";
/// Files that define as much as each other are all tried.
const MOST_RIVALS: usize = 4;

/// The file's own names for the classes that are asked for.
pub type Classes = serde_json::Map<String, serde_json::Value>;

impl Driver for Python {
    fn read(&self, files: &[&SourceFile]) -> Vec<Function> {
        files.iter().flat_map(|file| read::functions(file)).collect()
    }

    fn stub(&self, file: &SourceFile, functions: &[Function]) -> String {
        let (mut text, mut class) = (String::from("from __future__ import annotations\n"), "");
        for function in functions.iter().filter(|it| it.file.as_ref() == Some(&file.path)) {
            let indent = if function.owner.is_empty() { "" } else { "    " };
            if std::mem::replace(&mut class, &function.owner) != function.owner && !class.is_empty()
            {
                text += &format!("\n\nclass {class}:\n");
            } else {
                text += if class.is_empty() { "\n\n" } else { "\n" };
            }
            text += match function.role {
                Role::Field => "    @property\n",
                Role::Function if !class.is_empty() => "    @staticmethod\n",
                _ => "",
            };
            text += &format!(
                "{indent}def {}:\n{indent}    raise NotImplementedError\n",
                function.signature
            );
        }
        text
    }

    /// Those of its doctests.
    fn examples(&self, file: &SourceFile) -> Vec<String> {
        let strings = file.language.inert().find_iter(&file.text).map(|found| found.as_str());
        let script = |text: &str| {
            let lines = text.lines().filter_map(|line| line.trim_start().strip_prefix(">>> "));
            String::from_iter(lines.flat_map(|line| [line, "\n"]))
        };
        strings.map(script).filter(|script| !script.is_empty()).collect()
    }

    fn is_program(&self, file: &SourceFile) -> bool {
        let Some(tree) = syntax::parse_start(&super::slips::IDIOM, &file.text) else { return true };
        let acts = |node: syntax::Node| match node.kind() {
            "expression_statement" => node.child(0).is_some_and(|it| it.kind() == "call"),
            "if_statement" => !syntax::text(node, &file.text).contains("doctest"),
            kind => ["for_statement", "while_statement", "try_statement", "with_statement"]
                .contains(&kind),
        };
        syntax::parts(tree.root_node()).into_iter().any(acts)
    }

    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        interface: &Interface,
    ) -> Result<Built> {
        let ranked = driver::by_merit(self, &sources.own(&Python), interface);
        let best = ranked.iter().take_while(|(merit, _)| *merit == ranked[0].0).take(MOST_RIVALS);
        let entries = Vec::from_iter(best.map(|(_, file)| *file));
        let classes = |file: &SourceFile| {
            let own = read::functions(file);
            let renamed = interface.classes_among(&own).into_iter();
            Some(renamed.map(|(class, it)| (class.into(), it.owner.as_str().into())).collect())
        };
        let mut built = super::build::build(builder, sources, &entries, &classes)?.into_iter();
        let first =
            built.next().unwrap_or_else(|| Err("There is no Python file.\n".to_owned().into()));
        Ok(built.flatten().fold(first, |all, more| Ok([all.unwrap_or_default(), more].concat())))
    }
}

/// Writes the driver into `folder`. `root` is the submission as seen from there.
pub fn write_driver(
    folder: &Path,
    root: &Path,
    (entry, plan): (&Path, &Plan),
    classes: &Classes,
) -> Result<PathBuf> {
    let above = plan.package.as_deref().and_then(Path::parent);
    let name = above
        .and_then(|it| entry.strip_prefix(it).ok())
        .map_or_else(|| stem(entry), crate::language::dotted);
    let folders =
        entry.parent().into_iter().chain(above).chain(plan.folders.iter().map(PathBuf::as_path));
    let place = |path: &Path| root.join(path).to_string_lossy().into_owned();
    let file = if root.is_absolute() {
        place(entry)
    } else {
        entry.file_name().unwrap_or_default().to_string_lossy().into()
    };
    // JSON of strings is Python too.
    let setup = serde_json::json!([file, name, Vec::from_iter(folders.map(place)), classes]);
    let text = include_str!("driver.py").replacen(r#"("", "", [], {})"#, &setup.to_string(), 1);
    let path = folder.join(DRIVER);
    Ok(std::fs::write(&path, text).map(|()| path)?)
}
