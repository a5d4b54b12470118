//! What a Python program imports, and the folders that it needs on its path for that.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::edits::syntax::{self, Node};
use crate::submission::parts::Parts;
use crate::submission::sources::SourceFile;

pub struct Import {
    /// How many dots it starts with.
    level: usize,
    /// The dotted name as a path; in `from a import b`, that is `a/b`, where `b` may be no module.
    pub module: PathBuf,
    /// Not inside a function, an `if` or a `try`.
    is_certain: bool,
}

pub fn imports(file: &SourceFile) -> Vec<Import> {
    let Some(tree) = syntax::parse_start(&super::slips::IDIOM, &file.text) else {
        return Vec::new();
    };
    let (top, mut found) = (tree.root_node(), Vec::new());
    let certain = HashSet::<usize>::from_iter(syntax::parts(top).iter().map(|node| node.id()));
    let is_import =
        |node: &Node| matches!(node.kind(), "import_statement" | "import_from_statement");
    for statement in syntax::descendants(top).filter(is_import) {
        let from = syntax::field(statement, "module_name", &file.text);
        let mut cursor = statement.walk();
        let names = statement.children_by_field_name("name", &mut cursor);
        let names =
            names.map(|it| syntax::text(it.child_by_field_name("name").unwrap_or(it), &file.text));
        let names = Some(Vec::from_iter(names)).filter(|it| !it.is_empty()).unwrap_or(vec!["*"]);
        found.extend(names.into_iter().map(|name| Import {
            level: from.len() - from.trim_start_matches('.').len(),
            module: from.split('.').chain(name.split('.')).filter(|it| !it.is_empty()).collect(),
            is_certain: certain.contains(&statement.id()),
        }));
    }
    found
}

/// How an entry point has to be started.
#[derive(Default)]
pub struct Plan {
    /// The files that it may import, itself first.
    pub files: Vec<usize>,
    /// Those without which it cannot start.
    pub essential: Vec<usize>,
    /// The folder of its top package, if it has to run as a module of that, as by `python -m`.
    pub package: Option<PathBuf>,
    /// Folders to search after all others, such as `src` or a sibling.
    pub folders: Vec<PathBuf>,
    /// A name under which it imports the submission's own folder.
    pub alias: Option<PathBuf>,
}

pub struct Modules<'a> {
    files: &'a [&'a SourceFile],
    /// By the path without `.py` or `/__init__.py`.
    by_path: HashMap<PathBuf, usize>,
    parts: Parts,
}

impl<'a> Modules<'a> {
    pub fn new(files: &'a [&'a SourceFile]) -> Self {
        let module = |file: &SourceFile| match file.path.ends_with("__init__.py") {
            true => file.folder().to_owned(),
            false => file.path.with_extension(""),
        };
        let by_path = files.iter().enumerate().map(|(index, file)| (module(file), index)).collect();
        Self { files, by_path, parts: Parts::new(files.iter().map(|file| &*file.path)) }
    }

    /// The files that importing `module` from `folder` runs.
    fn loaded(&self, folder: &Path, module: &Path) -> Vec<usize> {
        let steps = module.ancestors().filter(|step| !step.as_os_str().is_empty());
        steps.filter_map(|step| self.by_path.get(&folder.join(step)).copied()).collect()
    }

    /// The folder nearest to the entry point from which `module` can be imported.
    fn folder_with(&self, module: &Path, entry: &Path) -> Option<PathBuf> {
        let folders = self.files.iter().flat_map(|file| file.folder().ancestors());
        let holders = folders.filter(|folder| !self.loaded(folder, module).is_empty());
        let rank = |folder: &&'a Path| {
            (self.parts.fit(entry, &folder.join(module.iter().next().unwrap_or_default())), *folder)
        };
        holders.min_by_key(rank).map(Into::into)
    }

    pub fn plan(&self, entry: usize) -> Plan {
        let main = self.files[entry];
        let mut plan = Plan {
            files: vec![entry],
            essential: vec![entry],
            package: self.package(main),
            ..Plan::default()
        };
        let mut read = 0;
        while let Some(&index) = plan.files.get(read) {
            for import in imports(self.files[index]) {
                let loaded = match import.level {
                    0 => self.resolve(&import.module, main, &mut plan),
                    level => {
                        let folder = self.files[index].folder().ancestors().nth(level - 1);
                        folder.map_or(Vec::new(), |folder| self.loaded(folder, &import.module))
                    }
                };
                for file in loaded {
                    if import.is_certain && plan.essential.contains(&index) {
                        plan.essential.push(file);
                    }
                    if !plan.files.contains(&file) {
                        plan.files.push(file);
                    }
                }
            }
            read += 1;
        }
        plan
    }

    fn resolve(&self, module: &Path, main: &SourceFile, plan: &mut Plan) -> Vec<usize> {
        let first = plan.package.as_deref().and_then(Path::parent).unwrap_or(main.folder());
        let known = [first].into_iter().chain(plan.folders.iter().map(PathBuf::as_path));
        if let Some(loaded) =
            known.map(|folder| self.loaded(folder, module)).find(|loaded| !loaded.is_empty())
        {
            return loaded;
        }
        // What is found further off may as well be a namesake of a standard module, which comes first.
        if let Some(folder) = self.folder_with(module, &main.path) {
            plan.files.extend(
                self.loaded(&folder, module)
                    .into_iter()
                    .filter(|file| !plan.files.contains(file))
                    .collect::<Vec<_>>(),
            );
            plan.folders.push(folder);
            return Vec::new();
        }
        let mut names = module.iter();
        let (top, rest) = (names.next(), names.as_path());
        let loaded = self.loaded(Path::new(""), rest);
        if !loaded.is_empty() && plan.alias.is_none() {
            plan.alias = top.map(Into::into);
        }
        loaded
    }

    fn package(&self, main: &SourceFile) -> Option<PathBuf> {
        let imports = imports(main);
        let level = imports.iter().map(|import| import.level).max().unwrap_or(0);
        let is_package = |folder: &Path| {
            self.by_path.get(folder).is_some_and(|&index| self.files[index].folder() == folder)
        };
        let above = main.folder().ancestors().enumerate();
        let (_, top) =
            above.take_while(|&(height, folder)| height < level || is_package(folder)).last()?;
        // As a script, `adder/adder.py` would hide its own package.
        let hides_package = top.file_name().is_some_and(|name| {
            self.by_path.contains_key(&main.folder().join(name))
                && imports.iter().any(|import| import.module.starts_with(name))
        });
        (level > 0 || hides_package).then(|| top.into())
    }
}
