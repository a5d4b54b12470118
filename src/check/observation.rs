//! What one run of the program showed.

use super::result::Kind;
use crate::sandbox::{Ending, Outcome};

/// How runtimes announce an uncaught exception.
const UNCAUGHT: &[&str] = &[
    "Exception in thread",
    "Traceback (most recent call last)",
    " panicked at ",
    "Unhandled exception",
];
const JVM_OUT_OF_MEMORY: &str = "Terminating due to java.lang.OutOfMemoryError";
const OUT_OF_MEMORY: &[&str] =
    &["java.lang.OutOfMemoryError", "\nMemoryError", "std::bad_alloc", "memory allocation of"];
#[rustfmt::skip]
const DENIED: &[&str] = &[
    "Permission denied", "Operation not permitted", "AccessDenied", "Read-only file system", "ModuleNotFoundError",
    "ClassNotFoundException", "cannot open shared object", "EACCES",
];

#[derive(Debug, Clone)]
pub struct Observation {
    /// None if the case passed.
    pub failure: Option<Kind>,
    pub ending: Ending,
    pub output: Vec<u8>,
    pub cut: bool,
    pub stderr: String,
    pub seconds: f64,
    /// Whether it ran in a warm worker, and whether under the short time limit.
    pub warm: bool,
    pub hurried: bool,
}

/// A failure that takes long to show, so that we must not see too many of them.
pub fn is_costly(kind: Kind) -> bool {
    matches!(kind, Kind::Timeout | Kind::MemoryLimit | Kind::OutputLimit)
}

pub fn denial_hint(stderr: &str) -> Option<String> {
    let hint = "This may be an access that the sandbox denied. If the program needs that path, add `--allow-read PATH`.";
    DENIED.iter().any(|sign| stderr.contains(sign)).then(|| hint.into())
}

impl Observation {
    pub fn new(outcome: Outcome, right_output: bool, warm: bool, hurried: bool) -> Self {
        let stderr = crate::text::escape_invalid(&outcome.stderr);
        let stderr: String = stderr
            .split_inclusive('\n')
            .filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS"))
            .collect();
        let says = |signs: &[&str]| signs.iter().any(|sign| stderr.contains(sign));
        let failure = match outcome.ending {
            Ending::OutOfTime | Ending::Idle => Some(Kind::Timeout),
            Ending::OutOfMemory => Some(Kind::MemoryLimit),
            Ending::TooMuchOutput | Ending::ScratchFull => Some(Kind::OutputLimit),
            Ending::Exited(3) if stderr.contains(JVM_OUT_OF_MEMORY) => Some(Kind::MemoryLimit),
            Ending::Exited(_) if right_output && !outcome.cut => None,
            _ if says(OUT_OF_MEMORY) => Some(Kind::MemoryLimit),
            // A shell reports the signal that ended its child as 128 and its number.
            Ending::Exited(status) if !says(UNCAUGHT) && !(132..=139).contains(&status) => {
                Some(Kind::WrongOutput)
            }
            _ => Some(Kind::Crash),
        };
        let Outcome { ending, output, cut, seconds, .. } = outcome;
        Self { failure, ending, output, cut, stderr, seconds, warm, hurried }
    }

    pub fn is_costly(&self) -> bool {
        self.failure.is_some_and(is_costly)
    }

    /// Whether the output is whole, and the run ended in the ordinary way.
    pub fn is_orderly(&self) -> bool {
        matches!(self.failure, None | Some(Kind::WrongOutput)) && !self.cut
    }

    /// Which limit stops a runaway program first, and how far it got, is a matter of chance.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let shared = self.output.len().min(other.output.len());
        match self.failure {
            _ if self.is_costly() => other.is_costly(),
            _ if self.failure != other.failure => false,
            Some(Kind::WrongOutput) if self.cut || other.cut => {
                self.output[..shared] == other.output[..shared]
            }
            Some(Kind::WrongOutput) => self.output == other.output,
            _ => true,
        }
    }

    /// The line of the program's own code at which it crashed, where the runtime tells.
    pub fn crash_site(&self) -> Option<&str> {
        let lines = || self.stderr.lines().map(str::trim);
        let java = lines().find(|line| {
            line.starts_with("at ") && !line.starts_with("at java") && !line.starts_with("at jdk")
        });
        let python =
            lines().rfind(|line| line.starts_with("File \"") && !line.contains("/lib/python"));
        java.or(python)
            .or_else(|| lines().find_map(|line| Some(line.split_once(" panicked at ")?.1)))
    }
}
