//! What a Java file declares and mentions, whatever it is called and wherever it lies.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::submission::files::stem;
use crate::submission::sources::SourceFile;
use crate::text::{identifiers, pattern};

pub struct Outline<'a> {
    pub file: &'a SourceFile,
    pub package: String,
    /// The top-level classes; first the one that the file has to be named after.
    pub classes: Vec<String>,
    names: HashSet<String>,
}

/// The code outside all braces.
pub fn top_level(code: &str) -> String {
    let mut depth = 0;
    let outside = |c: char| {
        depth += i64::from(c == '{') - i64::from(c == '}');
        (depth <= 0).then_some(if c == '}' { ' ' } else { c })
    };
    code.chars().filter_map(outside).collect()
}

impl<'a> Outline<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        let code = file.code();
        let outline = top_level(&code);
        let package = pattern!(r"\bpackage\s+([\w.\s]+);").captures(&outline);
        let package = package.map_or(String::new(), |found| found[1].split_whitespace().collect());
        let stem = stem(&file.path);
        let own_name =
            stem.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).next().unwrap_or("");
        let declaration =
            pattern!(r"\b(public\s+(?:[@\w-]+\s+)*?@?)?(?:class|interface|enum|record)\s+([\w$]+)");
        let mut declared: Vec<_> = declaration.captures_iter(&outline).collect();
        declared.sort_by_key(|found| (found.get(1).is_none(), &found[2] != own_name));
        let mut classes: Vec<String> = declared.iter().map(|found| found[2].to_owned()).collect();
        // From Java 25, a file with methods outside any class is a class itself, named after the file.
        if classes.is_empty() || pattern!(r"\bvoid\s+main\s*\(").is_match(&outline) {
            let is_name = own_name.starts_with(|c: char| !c.is_numeric());
            classes = vec![if is_name { own_name.into() } else { format!("_{own_name}") }];
        }
        let names = identifiers(&code).into_iter().map(String::from).collect();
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
