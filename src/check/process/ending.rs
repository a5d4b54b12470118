//! How a run ended, and what that is called.

use crate::check::Checker;
use crate::check::result::Kind;
use crate::check::subject::Observation;
use crate::sandbox::{Ending, Limits, MAX_PROCESSES, MAX_THREADS, Outcome};
use crate::text::MIB;

const STDERR_LINES: usize = 8;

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

pub fn denial_hint(stderr: &str) -> Option<String> {
    let hint = "This may be an access that the sandbox denied. If the program needs that path, add `--allow-read PATH`.";
    DENIED.iter().any(|sign| stderr.contains(sign)).then(|| hint.into())
}

pub fn observe(outcome: Outcome, checker: &Checker) -> Observation {
    let stderr = crate::text::escape_invalid(&outcome.stderr);
    let stderr: String = stderr
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS"))
        .collect();
    let says = |signs: &[&str]| signs.iter().any(|sign| stderr.contains(sign));
    let kind = match outcome.ending {
        Ending::OutOfTime | Ending::Idle => Kind::Timeout,
        Ending::OutOfMemory => Kind::MemoryLimit,
        Ending::TooMuchOutput | Ending::ScratchFull => Kind::OutputLimit,
        _ if says(OUT_OF_MEMORY) => Kind::MemoryLimit,
        // A shell reports the signal that ended its child as 128 and its number.
        Ending::Exited(status) if !says(UNCAUGHT) && !(132..=139).contains(&status) => {
            Kind::WrongOutput
        }
        _ => Kind::Crash,
    };
    let fails_anyway = match outcome.ending {
        Ending::Exited(status) => status == 3 && stderr.contains(JVM_OUT_OF_MEMORY),
        _ => true,
    };
    Observation {
        failure: fails_anyway.then_some(kind),
        if_wrong: kind,
        account: account(kind, outcome.ending, checker.limits),
        site: crash_site(&stderr).map(String::from),
        stderr: stderr_end(checker, &stderr),
        output: outcome.output,
        cut: outcome.cut,
        seconds: outcome.seconds,
        ..Observation::default()
    }
}

fn crash_site(stderr: &str) -> Option<&str> {
    let lines = || stderr.lines().map(str::trim);
    let java = lines().find(|line| {
        line.starts_with("at ") && !line.starts_with("at java") && !line.starts_with("at jdk")
    });
    let python = lines().rfind(|line| line.starts_with("File \"") && !line.contains("/lib/python"));
    java.or(python).or_else(|| lines().find_map(|line| Some(line.split_once(" panicked at ")?.1)))
}

fn account(kind: Kind, ending: Ending, limits: Limits) -> String {
    match (kind, ending) {
        (Kind::WrongOutput, _) => String::new(),
        (Kind::MemoryLimit, _) => {
            format!("The program takes more than {} MiB of memory.", limits.memory / MIB as u64)
        }
        (_, Ending::Idle) => {
            format!("The program sleeps or waits for more than {} s.", limits.idle_seconds())
        }
        (Kind::Timeout, _) => {
            format!("The program does not end within {} s of CPU time.", limits.cpu_seconds)
        }
        (_, Ending::ScratchFull) => "The program fills its scratch folder.".into(),
        (Kind::OutputLimit, _) => {
            format!("The program writes more than {} MiB.", limits.output as f64 / MIB as f64)
        }
        (_, Ending::TooManyProcesses) => format!(
            "The program starts more than {MAX_PROCESSES} processes or {MAX_THREADS} threads."
        ),
        (_, Ending::Signalled(signal)) => {
            format!("The program is ended by {}.", signal_name(signal))
        }
        (_, Ending::Exited(status @ 132..=139)) => {
            format!("The program is ended by {}.", signal_name(status - 128))
        }
        _ => "The program ends with an uncaught exception.".into(),
    }
}

fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "a segmentation fault (SIGSEGV)".into(),
        libc::SIGABRT => "an abort (SIGABRT)".into(),
        libc::SIGFPE => "an arithmetic error (SIGFPE)".into(),
        _ => format!("signal {signal}"),
    }
}

/// Java names an exception before its trace, so that line is kept however long the trace is.
fn stderr_end(checker: &Checker, stderr: &str) -> String {
    let ours = format!("{}/", checker.workspace.path().display());
    let mut pieces = stderr.split(&ours);
    let start = pieces.next().unwrap_or_default();
    let inner = pieces.map(|path| path.split_once('/').map_or(path, |(_, inner)| inner));
    let inner = inner.map(|path| path.strip_prefix("submission/").unwrap_or(path));
    let stderr: String = [start].into_iter().chain(inner).collect();
    let lines: Vec<&str> = stderr.lines().collect();
    let end = lines.len().saturating_sub(STDERR_LINES);
    let from = lines
        .iter()
        .rposition(|line| line.starts_with("Exception in thread"))
        .map_or(end, |named| named.min(end));
    lines.iter().skip(from).take(STDERR_LINES).flat_map(|line| [line, "\n"]).collect()
}
