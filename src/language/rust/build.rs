//! Rust: rustc is called as Cargo would call it, as far as that takes no crate from a registry.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use toml::{Table, Value};

use super::Rust;
use crate::language::native;
use crate::language::recipe::{Aim, Copy, Debugging, Maker, Recipe};
use crate::submission::build::{Builder, Built, Failure, OUT, argument, tool, words};
use crate::submission::files::mark_if_runnable;
use crate::submission::sources::{SourceFile, Sources};
use crate::submission::{Launch, Site};
use crate::text::{self, MIB};

const EDITIONS: [&str; 4] = ["2021", "2024", "2018", "2015"];

#[derive(Default)]
struct Package {
    folder: PathBuf,
    manifest: Table,
}

impl Package {
    fn read(root: &Path, folder: &Path) -> Option<Self> {
        let bytes = text::read_file(&root.join(folder).join("Cargo.toml"), MIB).ok()?;
        Some(Self { folder: folder.into(), manifest: text::decode_leniently(&bytes).parse().ok()? })
    }

    fn setting(&self, table: &str, key: &str) -> Option<&str> {
        self.manifest.get(table)?.get(key)?.as_str()
    }

    fn library(&self, root: &Path) -> Option<(String, PathBuf)> {
        let name = self.setting("lib", "name").or(self.setting("package", "name"))?;
        let path = within(&self.folder.join(self.setting("lib", "path").unwrap_or("src/lib.rs")))?;
        root.join(&path).is_file().then(|| (name.replace('-', "_"), path))
    }

    /// The packages of the submission that it depends on, each with any new name that it gives them.
    fn dependencies(&self, root: &Path) -> Vec<(Option<String>, Self)> {
        let listed =
            self.manifest.get("dependencies").and_then(Value::as_table).into_iter().flatten();
        let local = |(name, value): (&String, &Value)| {
            let folder = within(&self.folder.join(value.get("path")?.as_str()?))?;
            Some((value.get("package").map(|_| name.replace('-', "_")), Self::read(root, &folder)?))
        };
        listed.filter_map(local).collect()
    }
}

/// The path without `..`, unless it leaves the submission.
fn within(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut inside, part| match part {
        Component::Normal(name) => Some(inside.join(name)),
        Component::CurDir => Some(inside),
        Component::ParentDir => inside.pop().then_some(inside),
        _ => None,
    })
}

/// A call of rustc, but for the options that depend on the aim.
#[derive(Clone)]
struct Crate {
    call: Vec<OsString>,
    edition: String,
}

impl Crate {
    fn call(&self, aim: Aim, is_program: bool) -> Vec<OsString> {
        let options: &[&str] = match matches!(aim, Aim::Check | Aim::Edit) {
            true => &["-O"],
            false => &["-g", "-Cdebug-assertions=no", "-Coverflow-checks=no"],
        };
        // A panic then reaches the probe with its stack whole.
        let probe = ["-Cpanic=abort".into(), format!("-Clink-arg={}", native::PROBE_OBJECT)];
        let probe = words(probe.iter().filter(|_| is_program && aim.has_probe()));
        [self.call.clone(), words(["--edition", &self.edition]), words(options), probe].concat()
    }
}

struct Executable {
    /// The program's own is the last.
    crates: Vec<Crate>,
    path: PathBuf,
}

impl Maker for Executable {
    fn steps(&self, copy: &Copy) -> Result<Vec<Vec<OsString>>> {
        let calls =
            (1..).zip(&self.crates).map(|(at, it)| it.call(copy.aim, at == self.crates.len()));
        Ok(native::probe_steps(copy)?.into_iter().chain(calls).collect())
    }

    fn launch(&self, site: &Site, copy: &Copy) -> Result<Launch> {
        Ok(native::launch(site, &copy.root.join(&self.path)))
    }

    fn debugger(&self, debugging: &Debugging) -> Result<Vec<OsString>> {
        native::debugger(&self.path, debugging)
    }
}

struct Compilation<'a, 'b> {
    builder: &'a mut Builder<'b>,
    root: &'a Path,
    rustc: &'a Path,
    /// Whether libraries are shared objects, not archives.
    is_dynamic: bool,
    built: Vec<Crate>,
    /// By their source; none while under way.
    libraries: HashMap<PathBuf, Option<PathBuf>>,
}

/// One result for each entry point.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[&SourceFile],
) -> Result<Vec<Built>> {
    let rustc = tool(&["rustc"], "Rust", "it with rustup")?;
    let mut results = Vec::new();
    for entry in entries {
        let mut attempt = |is_dynamic| {
            let (built, libraries) = Default::default();
            let root = &sources.root;
            Compilation { builder, root, rustc: &rustc, is_dynamic, built, libraries }
                .program(entry, sources)
        };
        let built = match attempt(false) {
            // rustc moves an archive into place from another folder, which Landlock before Linux 5.19 forbids.
            Err(error) if error.to_string().contains("cross-device link") => attempt(true),
            built => built,
        }?;
        if built.is_err() {
            builder.vouch_for_tool(&words([&rustc]), "trial.rs", "fn main() {}")?;
        }
        results.push(built);
    }
    Ok(results)
}

impl Compilation<'_, '_> {
    fn program(mut self, entry: &SourceFile, sources: &Sources) -> Result<Built> {
        let package =
            entry.path.ancestors().skip(1).find_map(|folder| Package::read(self.root, folder));
        let package = package.unwrap_or_default();
        let mut crates = package.dependencies(self.root);
        crates.extend(Package::read(self.root, &package.folder).map(|own| (None, own)));
        let program = self.builder.output("program");
        if let Err(failure) =
            self.compile(&package, &entry.path, &crates, &["--crate-name", "program"], &program)?
        {
            return Ok(Err(failure));
        }
        let executable = Executable { crates: self.built, path: program };
        let program = self.root.join(&executable.path);
        mark_if_runnable(&program)?;
        let folders: Vec<&Path> = self
            .libraries
            .keys()
            .filter_map(|path| path.parent())
            .chain([entry.folder()])
            .collect();
        let modules = sources.of(&Rust).into_iter().filter(|file| {
            !file.has_main() && folders.iter().any(|folder| file.path.starts_with(folder))
        });
        let used = [entry].into_iter().chain(modules).map(|file| file.path.clone()).collect();
        let name = entry.path.to_string_lossy().into_owned();
        Ok(Ok(vec![Launch {
            description: format!("Rust, {name}"),
            name,
            recipe: Some(Recipe::new(&Rust, self.root, used, executable)),
            ..native::launch(self.builder.site, &program)
        }]))
    }

    /// The name and the file of the package's library; none if it has none, or needs itself.
    fn library(&mut self, package: &Package) -> Result<Result<Option<(String, PathBuf)>, Failure>> {
        let Some((name, source)) = package.library(self.root) else { return Ok(Ok(None)) };
        if !self.libraries.contains_key(&source) {
            self.libraries.insert(source.clone(), None);
            let (kind, suffix) = if self.is_dynamic { ("dylib", "so") } else { ("rlib", "rlib") };
            let unique = self.builder.output(suffix).file_name().unwrap_or_default().to_owned();
            // rustc finds a library's own libraries by the start of their files' names.
            let file = Path::new(OUT).join(format!("lib{name}-{}.{suffix}", unique.display()));
            let options = ["--crate-name", &name, "--crate-type", kind];
            if let Err(failure) =
                self.compile(package, &source, &package.dependencies(self.root), &options, &file)?
            {
                return Ok(Err(failure));
            }
            self.libraries.insert(source.clone(), Some(file));
        }
        Ok(Ok(self.libraries[&source].clone().map(|file| (name, file))))
    }

    fn compile(
        &mut self,
        package: &Package,
        source: &Path,
        crates: &[(Option<String>, Package)],
        options: &[&str],
        output: &Path,
    ) -> Result<Result<(), Failure>> {
        let mut call = words(["/usr/bin/env"]);
        for key in ["name", "version"] {
            let value = package.setting("package", key).unwrap_or_default();
            call.push(format!("CARGO_PKG_{}={value}", key.to_uppercase()).into());
        }
        call.extend(words([self.rustc, &argument(source), "-o".as_ref(), output]));
        call.extend(words([&["--cap-lints=allow", "-L", OUT], options].concat()));
        if self.is_dynamic {
            call.extend(words(["-Cprefer-dynamic", "-Crpath"]));
        }
        for (alias, other) in crates {
            match self.library(other)? {
                Ok(Some((name, file))) => {
                    call.push(
                        format!("--extern={}={}", alias.as_ref().unwrap_or(&name), file.display())
                            .into(),
                    );
                }
                Ok(None) => {}
                Err(failure) => return Ok(Err(failure)),
            }
        }
        let declared = package.setting("package", "edition");
        let editions = declared.map_or(EDITIONS.to_vec(), |edition| vec![edition]);
        let ways = editions.iter().map(|&it| Crate { call: call.clone(), edition: it.into() });
        let worked =
            self.builder.first_that_works(ways, |it| Ok(it.call(Aim::Check, false)), self.root)?;
        Ok(worked.map(|own| self.built.push(own)))
    }
}
