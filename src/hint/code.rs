//! The sources of the program that was checked, and places in them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::edits::syntax::{self, Node, Tree};
use crate::language::recipe::Recipe;
use crate::language::{Language, Tracing};
use crate::result::{Call, Location};
use crate::text::{self, MIB};

/// A step's number has room for no more.
const MAX_FILES: usize = 256;
const MOST_CALLS: usize = 5;
const MOST_CHARACTERS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// An index into the files.
    pub file: usize,
    pub line: usize,
}

pub struct File {
    /// Relative to the submission.
    pub path: PathBuf,
    /// Where the compiler reads it, seen from the submission.
    pub compiled: PathBuf,
    pub text: String,
    pub tree: Option<Tree>,
}

pub struct Code {
    pub language: &'static dyn Language,
    pub files: Vec<File>,
}

impl Code {
    /// Without the assignment's own files, which are `provided`.
    pub fn read(recipe: &Recipe, provided: &[PathBuf]) -> Result<Self> {
        let language = recipe.language;
        let mut files = Vec::new();
        for path in recipe.own_files(provided).into_iter().take(MAX_FILES) {
            let copy = recipe.copies.iter().find(|(source, _)| *source == path);
            let compiled = copy.map_or(&path, |(_, copy)| copy).clone();
            let bytes = text::read_file(&recipe.root.join(&compiled), 32 * MIB)?;
            let text = text::decode_leniently(&bytes);
            let tree = language.profile().idiom.and_then(|idiom| syntax::parse(idiom, &text));
            files.push(File { tree, path, compiled, text });
        }
        Ok(Self { language, files })
    }

    pub fn tracing(&self) -> &'static Tracing {
        &self.language.profile().tracing
    }

    /// The file that a tool means by this path, which may be whole, or the end of one.
    pub fn file_named(&self, named: &str, root: &Path) -> Option<usize> {
        let named = Path::new(named);
        // A build from the cache names the folder that it was first made in.
        let staged = named.ancestors().filter(|it| it.file_name() == root.file_name()).last();
        let below = |root: &Path| named.strip_prefix(root).ok();
        let named =
            below(root).or(staged.filter(|it| it.is_absolute()).and_then(below)).unwrap_or(named);
        let named = named.strip_prefix(".").unwrap_or(named);
        let find =
            |is_it: &dyn Fn(&Path) -> bool| self.files.iter().position(|it| is_it(&it.compiled));
        find(&|path| path == named).or_else(|| find(&|path| path.ends_with(named)))
    }

    /// None if there is no such place: a program can write what it likes into a stack.
    pub fn line(&self, place: Place) -> Option<&str> {
        self.files.get(place.file)?.text.lines().nth(place.line.checked_sub(1)?)
    }

    pub fn text(&self, file: usize, node: Node) -> &str {
        &self.files[file].text[node.byte_range()]
    }

    pub fn nodes(&self, file: usize) -> impl Iterator<Item = Node<'_>> {
        let tree = self.files.get(file).and_then(|file| file.tree.as_ref());
        tree.into_iter().flat_map(|tree| syntax::descendants(tree.root_node()))
    }

    /// The nodes that take in this line, the outermost first.
    pub fn around(&self, place: Place) -> impl Iterator<Item = Node<'_>> {
        let tree = self.files.get(place.file).and_then(|file| file.tree.as_ref());
        let mut waiting = Vec::from_iter(tree.map(Tree::root_node));
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            let parts = syntax::parts(node).into_iter().rev();
            waiting.extend(parts.filter(|part| syntax::lines(*part).contains(&place.line)));
            Some(node)
        })
    }

    pub fn function(&self, place: Place) -> Option<Node<'_>> {
        self.around(place).filter(|node| syntax::is_function(*node)).last()
    }

    pub fn function_name(&self, place: Place) -> Option<&str> {
        let name = syntax::function_name(self.function(place)?)?;
        Some(self.text(place.file, name))
    }

    pub fn name(&self, place: Place) -> String {
        self.files[place.file].path.to_string_lossy().into()
    }

    /// `callers` run from the innermost outwards.
    pub fn location(&self, place: Place, why: String, callers: &[Place]) -> Option<Location> {
        let shown = |place| Some(self.line(place)?.trim().chars().take(MOST_CHARACTERS).collect());
        let mut calls = Vec::new();
        // What a recursion had last called does not lead to it.
        let start = callers.iter().position(|caller| *caller == place).unwrap_or(0);
        for &caller in &callers[start..] {
            let call = Call {
                code: shown(caller)?,
                file: self.name(caller),
                line: caller.line,
                function: self.function_name(caller).map(String::from),
            };
            // A recursion is shown once.
            if calls.len() < MOST_CALLS && caller != place && !calls.contains(&call) {
                calls.push(call);
            }
        }
        Some(Location { code: shown(place)?, file: self.name(place), line: place.line, why, calls })
    }
}
