//! The plain facts about a language.

use super::Sign;
use crate::edits::Idiom;

type Words = &'static [&'static str];

pub struct Profile {
    pub name: &'static str,
    /// The endings of its sources, in lower case.
    pub sources: Words,
    /// The endings of the files that sources include.
    pub headers: Words,
    /// The endings of the files that its runtime starts, and whether each needs its neighbours.
    pub programs: &'static [(&'static str, bool)],
    pub build_files: Words,
    /// Its folder in a Kattis package's `include/`.
    pub kattis: &'static str,
    /// Whether it runs from its sources.
    pub is_script: bool,
    /// Whether it becomes machine code, which tells its stack only through a probe.
    pub is_native: bool,
    /// Whether `cc` or `c++` compiles it, so that Makefiles and the sanitizers apply.
    pub uses_cc: bool,
    /// Whether a source names its other files in strings.
    pub imports_by_string: bool,
    /// Whether a source is named after the class in it, so that any other name is a course site's doing.
    pub is_filed_by_class: bool,
    /// The compilers and runtimes that a build or a wrapper script may call.
    pub tools: Words,
    /// The variables that name an installation.
    pub prefixes: Words,
    /// Version managers: the variable that names each one's folder, its default, and the parts to grant.
    pub managers: &'static [(&'static str, &'static str, Words)],
    /// Bash that adds the Debian packages that it lacks to the array `missing`. It may call `update`.
    pub debian_setup: &'static str,
    /// Regular expressions for what its tools and its runtime say.
    pub signs: &'static [(Sign, &'static str)],
    /// Added to a source, it writes `tritree: unread` at the exit if more than white space is left of the input.
    pub unread_teller: Option<&'static str>,
    /// Without one, its sources are not parsed: hints then name only the place of a crash.
    pub idiom: Option<&'static Idiom>,
    pub tracing: Tracing,
}

impl Profile {
    pub const BARE: Self = Self {
        name: "",
        sources: &[],
        headers: &[],
        programs: &[],
        build_files: &[],
        kattis: "",
        is_script: false,
        is_native: false,
        uses_cc: false,
        imports_by_string: false,
        is_filed_by_class: false,
        tools: &[],
        prefixes: &[],
        managers: &[],
        debian_setup: "",
        signs: &[],
        unread_teller: None,
        idiom: None,
        tracing: Tracing::None,
    };
}

/// How a copy of a program tells its steps, and runs under an edit.
#[derive(PartialEq)]
pub enum Tracing {
    None,
    /// A probe follows the interpreter, and an edit is just written to its file.
    Interpreted,
    /// The sources get a call at each step, and hold many edits, of which the probe switches one on.
    Rewritten(Rewriting),
}

#[derive(PartialEq)]
pub struct Rewriting {
    /// The probe's function that is called at each step.
    pub step: &'static str,
    /// The expression for the number of the edit that is on.
    pub edit: &'static str,
    /// Whether the compiler wants a truth value in each test, follows the flow of a whole function,
    /// and computes fields at run time.
    pub is_strict: bool,
    /// Whether a variable can get its first value from a block, by `__typeof__`.
    pub has_block_values: bool,
}
