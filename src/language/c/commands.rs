//! The calls of the compiler and the linker.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{C, Cpp, Dialect};
use crate::language::native;
use crate::language::recipe::{Aim, Copy, Debugging, Maker};
use crate::submission::build::{argument, tool, words};
use crate::submission::flavour::{GUARD_GLOBALS, Options, SANITIZERS};
use crate::submission::{Launch, Site};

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

/// Seen from the staged submission.
const LEAK_HEADER: &str = "../leaks.h";

pub fn compiler(dialect: Dialect) -> Result<PathBuf> {
    match dialect {
        C => native::c_compiler(),
        Cpp => tool(&["c++", "g++", "clang++"], "C++", "g++ or clang"),
    }
}

/// They come after the flavour's, and so win.
fn options(aim: Aim) -> Options {
    match aim {
        Aim::Check => &["-w"],
        Aim::Edit => &["-Wformat"],
        Aim::Debug | Aim::Trace => &["-w", "-g", "-O0"],
        Aim::Sanitize => &[GUARD_GLOBALS, "-g", "-O0", "-Wall", "-Wextra", SANITIZERS],
        Aim::Leaks => &["-w", "-g", "-O0", SANITIZERS, "-include", LEAK_HEADER],
        Aim::SanitizeWithCommons => &["-g", "-O0", "-Wall", "-Wextra", SANITIZERS],
        Aim::Switch => &["-w", "-O0"],
        Aim::Sample => &["-w", "-g"],
    }
}

/// One source and its object file.
#[derive(Clone)]
pub struct Unit {
    pub source: PathBuf,
    pub object: PathBuf,
    pub dialect: Dialect,
    pub standard: &'static str,
    pub flavour: Vec<OsString>,
    pub include_folders: Vec<PathBuf>,
    /// For our own code: the student's file that is compiled before it, as one with it.
    pub after: Option<PathBuf>,
    /// The name that its `main` gets, where the program starts elsewhere.
    pub renames_main: Option<String>,
}

impl Unit {
    pub fn call(&self, aim: Aim) -> Result<Vec<OsString>> {
        let (name, lenience) = if self.dialect == C { ("c", C_LENIENCE) } else { ("c++", &[][..]) };
        let mut call = words([compiler(self.dialect)?]);
        // Older compilers let a header define a global variable, as `-fcommon` does.
        call.extend(words([&["-c", "-O2", "-pthread", "-fcommon", "-x", name], lenience].concat()));
        // A wrong signature is but a warning to C, which our own code has to hear of.
        let is_strict = self.after.is_some() && aim == Aim::Check;
        call.extend(
            [self.flavour.clone(), words(if is_strict { &[] } else { options(aim) })].concat(),
        );
        call.extend(self.renames_main.iter().map(|name| format!("-Dmain={name}").into()));
        if aim.has_probe() {
            call.extend(words(["-include", native::PROBE_HEADER]));
        }
        call.extend(
            self.after
                .iter()
                .flat_map(|file| ["-include".into(), Path::new(".").join(file).into()]),
        );
        for option in ["-iquote", "-idirafter"] {
            call.extend(self.include_folders.iter().flat_map(|it| [option.into(), it.into()]));
        }
        call.extend(words([&argument(&self.source), Path::new("-o"), &self.object]));
        call.extend(words(self.standard.split(' ')));
        Ok(call)
    }
}

pub struct Executable {
    pub units: Vec<Unit>,
    pub flavour: Options,
    pub path: PathBuf,
}

impl Executable {
    pub fn dialect(&self) -> Dialect {
        if self.units.iter().any(|unit| unit.dialect == Cpp) { Cpp } else { C }
    }

    pub fn link(&self, aim: Aim) -> Result<Vec<OsString>> {
        let mut call = words([&compiler(self.dialect())?, Path::new("-o"), &self.path]);
        call.extend(words(self.units.iter().map(|unit| &unit.object)));
        call.extend(aim.has_probe().then(|| native::PROBE_OBJECT.into()));
        call.extend(words([&["-pthread", "-lm"], self.flavour].concat()));
        call.extend(aim.sanitizes().then(|| SANITIZERS.into()));
        Ok(call)
    }
}

impl Maker for Executable {
    fn steps(&self, copy: &Copy) -> Result<Vec<Vec<OsString>>> {
        if copy.aim == Aim::Leaks {
            std::fs::write(copy.root.join(LEAK_HEADER), super::LEAK_TELLER)?;
        }
        let calls = self.units.iter().map(|unit| unit.call(copy.aim)).chain([self.link(copy.aim)]);
        native::probe_steps(copy)?.into_iter().map(Ok).chain(calls).collect()
    }

    fn launch(&self, site: &Site, copy: &Copy) -> Result<Launch> {
        Ok(native::launch(site, &copy.root.join(&self.path)))
    }

    fn debugger(&self, debugging: &Debugging) -> Result<Vec<OsString>> {
        native::debugger(&self.path, debugging)
    }
}
