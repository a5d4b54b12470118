//! C and C++: each file is compiled by itself, and an entry point is linked with just what it needs.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::commands::{Executable, Unit, compiler};
use super::{C, Cpp, Dialect};
use crate::language::native;
use crate::language::recipe::{Aim, Recipe};
use crate::submission::build::{Builder, Built, Failure, OUT, words};
use crate::submission::files::{mark_if_runnable, stem};
use crate::submission::objects::{self, Symbols};
use crate::submission::parts::{Fit, MAX_RIVALS, Parts, program_name};
use crate::submission::rank::spaced;
use crate::submission::sources::{SourceFile, Sources};
use crate::submission::{Launch, flavour};
use crate::text::pattern;

/// What students' compilers take for granted, the likeliest first. Strict C lets a program define
/// its own `getline` or `index`.
const C_STANDARDS: &[&str] = &["-std=gnu17", "-std=gnu2x", "-std=c11", "-std=gnu89"];
const CPP_STANDARDS: &[&str] =
    &["-std=gnu++17", "-std=gnu++14 -fpermissive", "-std=gnu++2b", "-std=gnu++98 -fpermissive"];
/// The last in which the library declares `gets`. Undeclared, its result would be cut to an `int`.
const WITH_GETS: [&str; 2] = ["-std=gnu99", "-std=gnu++11"];

pub struct Object<'a> {
    source: &'a SourceFile,
    pub unit: Unit,
    pub symbols: Symbols,
}

type Compiled<'a> = Result<Rc<Object<'a>>, Failure>;

pub struct Project<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub sources: &'a Sources,
    pub parts: Parts,
    /// Whether the program starts in a file that is not the student's, whose own `main` is then a mere function.
    pub renames_main: bool,
    /// Of the flavour.
    options: Vec<OsString>,
    compiled: HashMap<(&'a Path, Dialect), Compiled<'a>>,
}

/// One result for each entry point.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[&SourceFile],
) -> Result<Vec<Built>> {
    let mut project = Project::new(builder, sources)?;
    project.renames_main = !sources.starts.is_empty();
    entries.iter().map(|entry| project.program(entry)).collect()
}

impl<'a, 'b> Project<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>, sources: &'a Sources) -> Result<Self> {
        builder.has_built_c = true;
        let code = sources.of(&C).into_iter().map(|file| &*file.path);
        let parts = Parts::new(code.chain(sources.headers.iter().map(PathBuf::as_path)));
        let options = flavour::completed(builder, &sources.root.join(OUT), Path::new(OUT))?;
        Ok(Self { builder, sources, parts, renames_main: false, options, compiled: HashMap::new() })
    }

    fn program(&mut self, entry: &'a SourceFile) -> Result<Built> {
        let failure = match self.program_as(entry, false)? {
            Ok(launches) => return Ok(Ok(launches)),
            Err(failure) => failure,
        };
        // `g++ *.c *.cpp` takes them all for C++.
        let has_c = self.sources.files.iter().any(|file| Dialect::of(file) == C);
        if has_c
            && !failure.was_stopped
            && compiler(Cpp).is_ok()
            && let Ok(launches) = self.program_as(entry, true)?
        {
            return Ok(Ok(launches));
        }
        self.vouched(entry, failure).map(Err)
    }

    /// The failure, once the compiler has shown that it works.
    pub fn vouched(&mut self, entry: &SourceFile, failure: Failure) -> Result<Failure> {
        let trial = if Dialect::of(entry) == C { "trial.c" } else { "trial.cpp" };
        let call = [words([compiler(Dialect::of(entry))?]), words(self.builder.options)].concat();
        self.builder.vouch_for_tool(
            &call,
            trial,
            "#include <stdio.h>\nint main(void) { return 0; }",
        )?;
        Ok(failure)
    }

    fn program_as(&mut self, entry: &'a SourceFile, all_cpp: bool) -> Result<Built> {
        let main = match self.compile(entry, all_cpp)? {
            Ok(main) => main,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut files = self.sources.of(&C);
        // A `main` under `#if` may be a part's own little test.
        files.retain(|file| {
            file.path != entry.path
                && (self.renames_main || !file.has_main() || file.text.contains("#if"))
        });
        let mut files: Vec<(Fit, &SourceFile)> =
            files.into_iter().map(|file| (self.parts.fit(&entry.path, &file.path), file)).collect();
        files.sort_by_key(|(fit, file)| (*fit, file.path.components().count()));
        let current: Vec<_> = files.iter().copied().filter(|(fit, _)| fit.is_current()).collect();
        // Tests and old copies are not even compiled unless something is missing without them.
        match self.link_from(&main, &current, all_cpp)? {
            Err(failure) if current.len() < files.len() && !failure.was_stopped => {
                Ok(self.link_from(&main, &files, all_cpp)?.or(Err(failure)))
            }
            built => Ok(built),
        }
    }

    fn link_from(
        &mut self,
        main: &Rc<Object<'a>>,
        files: &[(Fit, &'a SourceFile)],
        all_cpp: bool,
    ) -> Result<Built> {
        let (mut offered, mut broken) = (Vec::new(), Vec::<(Fit, &SourceFile, Failure)>::new());
        for &(fit, file) in files {
            // An old copy does not make up for a part that does not compile.
            if broken.iter().any(|(better, other, _)| *better < fit && is_namesake(other, file)) {
                continue;
            }
            match self.compile(file, all_cpp)? {
                Ok(object) if object.symbols.has_main() => {}
                Ok(object) => offered.push((fit, object)),
                Err(failure) => broken.push((fit, file, failure)),
            }
        }
        let select = |first: Option<&Rc<Object<'a>>>| {
            let all: Vec<_> = [main]
                .into_iter()
                .chain(first)
                .chain(offered.iter().map(|(_, part)| part))
                .collect();
            let symbols: Vec<_> = all.iter().map(|object| &object.symbols).collect();
            objects::needed(&symbols)
                .into_iter()
                .map(|index| all[index].clone())
                .collect::<Vec<_>>()
        };
        let holds = |objects: &[Rc<Object>], part: &Object| {
            objects.iter().any(|one| one.unit.object == part.unit.object)
        };
        let chosen = select(None);
        let mut launches = match self.link(&chosen, None)? {
            Ok(launch) => vec![launch],
            Err(failure) => {
                let failures =
                    broken.into_iter().map(|(.., failure)| failure).take(3).chain([failure]);
                let (logs, stops): (String, Vec<bool>) =
                    failures.map(|one| (one.log, one.was_stopped)).unzip();
                return Ok(Err(Failure { log: logs, was_stopped: stops.contains(&true) }));
            }
        };
        let (used, unused): (Vec<_>, Vec<_>) =
            offered.iter().partition(|(_, part)| holds(&chosen, part));
        // Nothing calls a part that registers itself before `main`.
        let mut fuller = chosen.clone();
        for (fit, part) in &unused {
            let clashes = fuller.iter().any(|other| other.symbols.clashes_with(&part.symbols));
            if fit.is_current() && part.symbols.initialises && !clashes {
                fuller.push(part.clone());
            }
        }
        if fuller.len() > chosen.len() {
            launches.extend(self.link(&fuller, None)?);
        }
        let rivals = unused.iter().filter(|(fit, part)| {
            used.iter()
                .any(|(same, other)| same == fit && other.symbols.clashes_with(&part.symbols))
        });
        for (_, rival) in rivals.take(MAX_RIVALS) {
            let objects = select(Some(rival));
            if holds(&objects, rival) {
                launches.extend(self.link(&objects, Some(rival.source))?);
            }
        }
        Ok(Ok(launches))
    }

    /// As yet without a standard.
    pub fn unit(&mut self, source: &SourceFile, dialect: Dialect) -> Unit {
        let object = self.builder.output("part.o");
        let is_renamed = self.renames_main && !self.sources.starts.contains(&source.path);
        Unit {
            source: source.path.clone(),
            renames_main: is_renamed
                .then(|| format!("tritree_main_{}", stem(&object).replace('-', "_"))),
            object,
            dialect,
            standard: "",
            flavour: self.options.clone(),
            include_folders: self.include_folders(source),
            after: None,
        }
    }

    pub fn compile(&mut self, source: &'a SourceFile, all_cpp: bool) -> Result<Compiled<'a>> {
        let dialect = if all_cpp { Cpp } else { Dialect::of(source) };
        let key = (&*source.path, dialect);
        if let Some(known) = self.compiled.get(&key) {
            return Ok(known.clone());
        }
        let calls_gets = pattern!(r"\bgets\s*\(").is_match(&source.code());
        let older = calls_gets.then_some(WITH_GETS[usize::from(dialect == Cpp)]);
        let (unit, all) =
            (self.unit(source, dialect), [older.as_slice(), standards(dialect)].concat());
        let compiled = self.compile_unit(source, unit, &all)?;
        Ok(self.compiled.entry(key).or_insert(compiled).clone())
    }

    /// By the first of the standards that works.
    pub fn compile_unit(
        &mut self,
        source: &'a SourceFile,
        unit: Unit,
        standards: &[&'static str],
    ) -> Result<Compiled<'a>> {
        let (units, root) = (
            standards.iter().map(|standard| Unit { standard, ..unit.clone() }),
            &self.sources.root,
        );
        Ok(match self.builder.first_that_works(units, |it| it.call(Aim::Check), root)? {
            Ok(unit) => {
                let symbols = Symbols::read(&root.join(&unit.object))?;
                Ok(Rc::new(Object { source, unit, symbols }))
            }
            Err(failure) => Err(failure),
        })
    }

    /// A header may be named from any folder above it, as by `-I include` and `"tree/node.h"`.
    /// Those of the source's own attempt come first.
    fn include_folders(&self, source: &SourceFile) -> Vec<PathBuf> {
        let code = self.sources.of(&C).into_iter().map(|file| &file.path);
        let mut files: Vec<&PathBuf> = self.sources.headers.iter().chain(code).collect();
        files.sort_by_cached_key(|file| {
            (self.parts.fit(&source.path, file), file.components().count())
        });
        let mut seen = std::collections::HashSet::new();
        let folders = files.into_iter().flat_map(|file| file.ancestors().skip(1));
        folders
            .filter(|folder| seen.insert(*folder))
            .map(|folder| Path::new(".").join(folder))
            .collect()
    }

    pub fn link(
        &mut self,
        objects: &[Rc<Object>],
        rival: Option<&SourceFile>,
    ) -> Result<Result<Launch, Failure>> {
        let (root, units) =
            (&self.sources.root, objects.iter().map(|it| it.unit.clone()).collect());
        let executable = Executable {
            units,
            flavour: self.builder.options,
            path: self.builder.output("program"),
        };
        if let Err(mut failure) = self.builder.compile(&executable.link(Aim::Check)?, root)? {
            for object in objects {
                let [made, from] =
                    [&object.unit.object, &object.source.path].map(|path| path.to_string_lossy());
                failure.log = failure.log.replace(&*made, &from);
            }
            return Ok(Err(failure));
        }
        let (program, language) = (root.join(&executable.path), executable.dialect().language());
        mark_if_runnable(&program)?;
        let sources = objects.iter().map(|object| object.source.path.clone()).collect();
        let name = program_name(objects[0].source, rival);
        Ok(Ok(Launch {
            description: format!("{}, {name}", language.name()),
            name,
            recipe: Some(Recipe::new(language, root, sources, executable)),
            ..native::launch(self.builder.site, &program)
        }))
    }
}

pub fn standards(dialect: Dialect) -> &'static [&'static str] {
    if dialect == C { C_STANDARDS } else { CPP_STANDARDS }
}

/// As `tree.c` is of `tree_old.c` and `old/Tree2.c`.
fn is_namesake(one: &SourceFile, other: &SourceFile) -> bool {
    let [one, other] = [one, other].map(|file| spaced(&stem(&file.path)));
    let first = one.split(|c: char| !c.is_alphabetic()).next();
    other.split(|c: char| !c.is_alphabetic()).any(|word| Some(word) == first)
}
