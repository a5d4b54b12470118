//! What a Java file declares and mentions, whatever it is called and wherever it lies.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::edits::syntax::{self, Node};
use crate::submission::files::stem;
use crate::submission::sources::SourceFile;
use crate::text::identifiers;

pub struct Outline<'a> {
    pub file: &'a SourceFile,
    pub package: String,
    /// The top-level classes; first the one that the file has to be named after.
    pub classes: Vec<String>,
    names: HashSet<String>,
}

/// Whether a declaration has this modifier.
pub fn is(declaration: Node, modifier: &str) -> bool {
    let modifiers = declaration.child(0).filter(|first| first.kind() == "modifiers");
    modifiers.is_some_and(|all| all.children(&mut all.walk()).any(|it| it.kind() == modifier))
}

impl<'a> Outline<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        let (tree, text) = (syntax::parse_start(&super::slips::IDIOM, &file.text), &*file.text);
        let top = tree.as_ref().map(|tree| syntax::parts(tree.root_node())).unwrap_or_default();
        let package = top.iter().find(|node| node.kind() == "package_declaration");
        let package = package.and_then(|node| syntax::parts(*node).pop());
        let package = package.map_or("", |it| syntax::text(it, text)).split_whitespace().collect();
        let stem = stem(&file.path);
        let own_name =
            stem.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).next().unwrap_or("");
        let name = |node: &Node| syntax::field(*node, "name", text);
        let (methods, mut declared): (Vec<Node>, Vec<Node>) = top
            .iter()
            .filter(|node| !name(node).is_empty() && node.child_by_field_name("body").is_some())
            .partition(|node| syntax::is_function(**node));
        declared.sort_by_key(|node| (!is(*node, "public"), name(node) != own_name));
        let mut classes = Vec::from_iter(declared.iter().map(|node| name(node).to_owned()));
        // From Java 25, a file with methods outside any class is a class itself, named after the file.
        if classes.is_empty() || methods.iter().any(|method| name(method) == "main") {
            let is_name = own_name.starts_with(|c: char| !c.is_numeric());
            classes = vec![if is_name { own_name.into() } else { format!("_{own_name}") }];
        }
        let names = identifiers(&file.code()).into_iter().map(String::from).collect();
        Self { file, package, classes, names }
    }

    /// Where javac expects the file.
    pub fn place(&self) -> PathBuf {
        let folder: PathBuf =
            self.package.split('.').filter(|part| part.len() < 200).take(30).collect();
        let class = Some(&*self.classes[0]).filter(|class| class.len() <= 250);
        folder.join(format!("{}.java", class.unwrap_or("TooLong")))
    }

    pub fn full_name(&self, class: &str) -> String {
        if self.package.is_empty() { class.into() } else { format!("{}.{class}", self.package) }
    }

    pub fn full_names(&self) -> impl Iterator<Item = String> {
        self.classes.iter().map(|class| self.full_name(class))
    }

    /// The full names of those of the other file's classes that this one may use.
    pub fn uses(&self, other: &Self) -> Vec<String> {
        let is_in_sight = self.package == other.package
            || other.package.split('.').all(|part| self.names.contains(part));
        let used = other.classes.iter().filter(|class| is_in_sight && self.names.contains(*class));
        used.map(|class| other.full_name(class)).collect()
    }
}
