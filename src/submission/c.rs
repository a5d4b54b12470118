//! C and C++: each file is compiled by itself, and an entry point is linked with just what it needs.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::build::{Builder, Built, Failure, OUT, argument, tool, words};
use super::language::{Language, mark_if_runnable, stem};
use super::objects::{self, Symbols};
use super::parts::{Fit, MAX_RIVALS, Parts, program_name};
use super::program::{Launch, Recipe};
use super::sources::{SourceFile, Sources, pattern};
use super::standing::spaced;
use super::{flavour, warm};

/// What students' compilers take for granted, the likeliest first. Strict C lets a program define
/// its own `getline` or `index`.
const C_DIALECTS: &[&str] = &["-std=gnu17", "-std=gnu2x", "-std=c11", "-std=gnu89"];
const CPP_DIALECTS: &[&str] =
    &["-std=gnu++17", "-std=gnu++14 -fpermissive", "-std=gnu++2b", "-std=gnu++98 -fpermissive"];
/// The last in which the library declares `gets`. Undeclared, its result would be cut to an `int`.
const WITH_GETS: [&str; 2] = ["-std=gnu99", "-std=gnu++11"];
/// Older compilers only warn of these.
const C_LENIENCE: &[&str] = &[
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    // A compiler that does not know these would refuse them after `error=`.
    "-Wno-return-mismatch",
    "-Wno-declaration-missing-parameter-type",
];

struct Object<'a> {
    source: &'a SourceFile,
    language: Language,
    path: PathBuf,
    step: Vec<OsString>,
    symbols: Symbols,
}

type Compiled<'a> = Result<Rc<Object<'a>>, Failure>;

struct Project<'a, 'b> {
    builder: &'a mut Builder<'b>,
    sources: &'a Sources,
    parts: Parts,
    /// Of the flavour.
    options: Vec<OsString>,
    /// By the file, and by whether it was taken for C++.
    compiled: HashMap<(&'a Path, bool), Compiled<'a>>,
}

fn compiler(language: Language) -> Result<PathBuf> {
    match language {
        Language::C => tool(&["cc", "gcc", "clang"], "C", "gcc or clang"),
        _ => tool(&["c++", "g++", "clang++"], "C++", "g++ or clang"),
    }
}

/// One result for each entry point.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[&SourceFile],
) -> Result<Vec<Built>> {
    builder.has_built_c = true;
    let code = sources.of(Language::C).into_iter().map(|file| &*file.path);
    let parts = Parts::new(code.chain(sources.headers.iter().map(PathBuf::as_path)));
    let options = flavour::completed(builder.options, &sources.root.join(OUT), Path::new(OUT))?;
    let mut project = Project { builder, sources, parts, options, compiled: HashMap::new() };
    entries.iter().map(|entry| project.program(entry)).collect()
}

impl<'a> Project<'a, '_> {
    fn program(&mut self, entry: &'a SourceFile) -> Result<Built> {
        let failure = match self.program_as(entry, false)? {
            Ok(launches) => return Ok(Ok(launches)),
            Err(failure) => failure,
        };
        // `g++ *.c *.cpp` takes them all for C++.
        let has_c = self.sources.files.iter().any(|file| file.language == Language::C);
        if has_c
            && !failure.was_stopped
            && compiler(Language::Cpp).is_ok()
            && let Ok(launches) = self.program_as(entry, true)?
        {
            return Ok(Ok(launches));
        }
        let trial = if entry.language == Language::C { "trial.c" } else { "trial.cpp" };
        let call = [words([compiler(entry.language)?]), words(self.builder.options)].concat();
        self.builder.vouch_for_tool(
            &call,
            trial,
            "#include <stdio.h>\nint main(void) { return 0; }",
        )?;
        Ok(Err(failure))
    }

    fn program_as(&mut self, entry: &'a SourceFile, all_cpp: bool) -> Result<Built> {
        let main = match self.compile(entry, all_cpp)? {
            Ok(main) => main,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut files = self.sources.of(Language::C);
        // A `main` under `#if` may be a part's own little test.
        files.retain(|file| {
            file.path != entry.path && (!file.has_main() || file.text.contains("#if"))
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
        let holds =
            |objects: &[Rc<Object>], part: &Object| objects.iter().any(|one| one.path == part.path);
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

    fn compile(&mut self, source: &'a SourceFile, all_cpp: bool) -> Result<Compiled<'a>> {
        let language = if all_cpp { Language::Cpp } else { source.language };
        let key = (&*source.path, language == Language::Cpp);
        if let Some(known) = self.compiled.get(&key) {
            return Ok(known.clone());
        }
        let path = self.builder.output("part.o");
        let (dialects, name, lenience) = match language {
            Language::C => (C_DIALECTS, "c", C_LENIENCE),
            _ => (CPP_DIALECTS, "c++", &[][..]),
        };
        // Older compilers let a header define a global variable, as `-fcommon` does.
        let options = ["-c", "-O2", "-w", "-pthread", "-fcommon", "-x", name];
        let mut call = [words([compiler(language)?]), words(options), words(lenience)].concat();
        call.extend(self.options.iter().cloned());
        let folders = self.include_folders(source);
        for option in ["-iquote", "-idirafter"] {
            call.extend(folders.iter().flat_map(|folder| [option.into(), folder.into()]));
        }
        call.extend(words([&argument(&source.path), Path::new("-o"), &path]));
        let calls_gets = pattern!(r"\bgets\s*\(").is_match(&source.code());
        let older = calls_gets.then_some(&WITH_GETS[usize::from(language == Language::Cpp)]);
        let ways = older
            .into_iter()
            .chain(dialects)
            .map(|dialect| [call.clone(), words(dialect.split(' '))].concat());
        let compiled = match self.builder.first_that_works(ways, &self.sources.root)? {
            Ok(step) => {
                let symbols = Symbols::read(&self.sources.root.join(&path))?;
                Ok(Rc::new(Object { source, language, path, step, symbols }))
            }
            Err(failure) => Err(failure),
        };
        Ok(self.compiled.entry(key).or_insert(compiled).clone())
    }

    /// A header may be named from any folder above it, as by `-I include` and `"tree/node.h"`.
    /// Those of the source's own attempt come first.
    fn include_folders(&self, source: &SourceFile) -> Vec<PathBuf> {
        let code = self.sources.of(Language::C).into_iter().map(|file| &file.path);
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

    fn link(
        &mut self,
        objects: &[Rc<Object>],
        rival: Option<&SourceFile>,
    ) -> Result<Result<Launch, Failure>> {
        let any_cpp = objects.iter().any(|object| object.language == Language::Cpp);
        let language = if any_cpp { Language::Cpp } else { Language::C };
        let (program, root) = (self.builder.output("program"), &self.sources.root);
        let mut call = words([&compiler(language)?, Path::new("-o"), &program]);
        call.extend(words(objects.iter().map(|object| &object.path)));
        call.extend(words(["-pthread", "-lm"]));
        call.extend(words(self.builder.options));
        if let Err(mut failure) = self.builder.compile(&call, root)? {
            for object in objects {
                let [made, from] =
                    [&object.path, &object.source.path].map(|path| path.to_string_lossy());
                failure.log = failure.log.replace(&*made, &from);
            }
            return Ok(Err(failure));
        }
        let program = root.join(program).canonicalize()?;
        mark_if_runnable(&program)?;
        let entry = objects[0].source;
        let sources = objects.iter().map(|object| object.source.path.clone()).collect();
        let steps = objects.iter().map(|object| object.step.clone()).chain([call]).collect();
        let name = program_name(entry, rival);
        Ok(Ok(Launch {
            description: format!("{}, {name}", language.name()),
            name,
            argv: vec![program.into()],
            bare_names: true,
            warm: warm::native(self.builder.site),
            recipe: Some(Recipe { steps, ..Recipe::new(language, root, sources) }),
            ..Launch::default()
        }))
    }
}

/// As `tree.c` is of `tree_old.c` and `old/Tree2.c`.
fn is_namesake(one: &SourceFile, other: &SourceFile) -> bool {
    let [one, other] = [one, other].map(|file| spaced(&stem(&file.path)));
    let first = one.split(|c: char| !c.is_alphabetic()).next();
    other.split(|c: char| !c.is_alphabetic()).any(|word| Some(word) == first)
}
