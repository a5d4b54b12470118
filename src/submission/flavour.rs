//! The builds of one C or C++ program: as its author would, and those that expose or tame its
//! misuse of memory.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::build::{Builder, words};
use super::files::is_compiled;
use super::program::{Launch, Program};
use crate::language::c::LEAK_TELLER;
use crate::sandbox::toolchains;
use crate::text::{self, MIB};

pub const SANITIZERS: &str = "-fsanitize=address,undefined";
/// Signed overflow and the like are often harmless, so only `--sanitize` minds them.
const OF_MEMORY: &str = "-fsanitize=address,bounds";
const PATTERN: &str = "-ftrivial-auto-var-init=pattern";
/// A global that several files may declare gets no guard around it.
pub const GUARD_GLOBALS: &str = "-fno-common";
const COMPILERS: &[&str] = &["cc", "gcc", "clang", "c++", "g++", "clang++"];
/// Fresh memory is filled with a pattern, so that reading it shows. Our forking library loads first.
const ASAN_OPTIONS: &str = "abort_on_error=1:detect_leaks=0:print_legend=0:detect_odr_violation=0:\
                            max_malloc_fill_size=1048576:verify_asan_link_order=0";
/// A sanitizer's report ends the run. The leak check needs tracing, which the sandbox refuses.
pub const VARIABLES: &[(&str, &str)] = &[
    ("ASAN_OPTIONS", ASAN_OPTIONS),
    ("LSAN_OPTIONS", "detect_leaks=0"),
    ("UBSAN_OPTIONS", "halt_on_error=1:abort_on_error=1"),
    ("TSAN_OPTIONS", "halt_on_error=1:abort_on_error=1"),
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Flavour {
    #[default]
    Plain,
    /// Every local variable starts at zero.
    Zeroed,
    /// Every local variable starts with a pattern that has no zero in it.
    Patterned,
    /// Memory that was never set holds a pattern, and a stray access ends the run.
    Hostile,
    /// As hostile, and any other undefined behaviour ends the run too.
    Sanitized,
}

pub type Options = &'static [&'static str];

impl Flavour {
    /// The compiler's options, the best first. Older compilers and older programs need the later ones.
    pub(super) fn options(self) -> &'static [Options] {
        // An optimiser may take a faulty access out.
        match self {
            Self::Plain => &[&[]],
            Self::Zeroed => &[&["-ftrivial-auto-var-init=zero"]],
            Self::Patterned => &[&[PATTERN]],
            Self::Hostile => &[
                &[OF_MEMORY, "-O1", PATTERN, GUARD_GLOBALS],
                &[OF_MEMORY, "-O1", PATTERN],
                &[OF_MEMORY, "-O1", GUARD_GLOBALS],
                &[OF_MEMORY, "-O1"],
                &[PATTERN],
            ],
            Self::Sanitized => &[
                &[SANITIZERS, "-O0", "-g", PATTERN, GUARD_GLOBALS],
                &[SANITIZERS, "-O0", "-g", PATTERN],
                &[SANITIZERS, "-O0", "-g", GUARD_GLOBALS],
                &[SANITIZERS, "-O0", "-g"],
            ],
        }
    }

    /// Sets up a program that was built with these options. Returns false if its own build dropped them.
    pub(super) fn fit(self, program: &mut Program, options: Options, memory: u64) -> bool {
        if !sanitize(options) {
            return true;
        }
        let is_c = |launch: &&mut Launch| {
            launch.recipe.as_ref().is_none_or(|it| it.language.profile().uses_cc)
        };
        for launch in program.launches.iter_mut().filter(is_c) {
            let file = Path::new(&launch.argv[0]);
            if !launch.is_wrapper && is_compiled(file) && !has_sanitizer(file) {
                return false;
            }
            // The sanitizers keep freed memory back, and a shadow of all.
            launch.overhead += memory;
            launch.is_sanitized = true;
        }
        if self == Self::Hostile {
            silence_lines(program);
        }
        true
    }
}

fn sanitize(options: Options) -> bool {
    options.iter().any(|option| option.starts_with("-fsanitize"))
}

/// With a header, written into the folder and named as `shown`, that builds the sanitizer's settings into
/// the program. Without namespaces there is no `/proc`, from which it would read the environment.
pub fn completed(builder: &Builder, folder: &Path, shown: &Path) -> Result<Vec<OsString>> {
    const NAME: &str = "sanitizer.h";
    let mut all = words(builder.options);
    if sanitize(builder.options) {
        let header = format!(
            "#ifndef __ASSEMBLER__\n#ifdef __cplusplus\nextern \"C\"\n#endif\n__attribute__((weak, no_sanitize_address)) \
             const char *__asan_default_options(void) {{ return \"{ASAN_OPTIONS}\"; }}\n#endif\n"
        );
        std::fs::write(
            folder.join(NAME),
            header + if builder.tracks_leaks { LEAK_TELLER } else { "" },
        )?;
        all.extend(["-include".into(), shown.join(NAME).into()]);
    }
    Ok(all)
}

/// A sanitizer takes a hundred times as long to name a report's lines as to run a small case.
pub fn silence_lines(program: &mut Program) {
    for (_, value) in
        program.policy.environment.iter_mut().filter(|(name, _)| name == "ASAN_OPTIONS")
    {
        value.push(":symbolize=0:allocator_may_return_null=1");
    }
}

pub(super) fn has_sanitizer(executable: &Path) -> bool {
    let bytes = text::read_file(executable, 512 * MIB).unwrap_or_default();
    bytes.windows(8).any(|bytes| bytes == b"san_init")
}

/// Fills a folder with stand-ins for the compilers that add the options, for a build that is not ours.
pub(super) fn write_stand_ins(folder: &Path, builder: &Builder) -> Result<()> {
    let options = completed(builder, folder, folder)?;
    let options = shlex::try_join(options.iter().filter_map(|option| option.to_str()))?;
    let entries = toolchains::search_path().into_iter().flat_map(std::fs::read_dir).flatten();
    let is_compiler = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        COMPILERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-'))
    };
    for compiler in entries.flatten().map(|entry| entry.path()).filter(is_compiler) {
        let stand_in = folder.join(compiler.file_name().unwrap_or_default());
        if !stand_in.exists() && toolchains::is_executable(&compiler) {
            let compiler = shlex::try_quote(&compiler.to_string_lossy())?.into_owned();
            let script = format!("#!/bin/sh\nexec {compiler} \"$@\" {options}\n");
            std::fs::write(&stand_in, script)?;
            std::fs::set_permissions(&stand_in, PermissionsExt::from_mode(0o755))?;
        }
    }
    Ok(())
}
