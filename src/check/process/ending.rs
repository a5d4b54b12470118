//! How a run ended, and what that is called.

use std::sync::LazyLock;

use regex::Regex;

use crate::check::Checker;
use crate::check::subject::Observation;
use crate::harness::calls::UNENDED;
use crate::harness::dialogue::Hearing;
use crate::language::{self, Sign};
use crate::result::Kind;
use crate::sandbox::{Ending, Limits, MAX_PROCESSES, MAX_THREADS, Outcome};
use crate::text::{self, MIB, decimal};

const STDERR_LINES: usize = 8;

const WITH_EXCEPTION: &str = "ends with an uncaught exception";

const FLUSH: &str =
    "End each line, flush the output before reading the reply, and read no more than was sent.";

pub fn denial_hint(stderr: &str) -> Option<String> {
    let hint = "This may be an access that the sandbox denied. If the program needs that path, add `--allow-read PATH`.";
    Sign::Denied.is_in(stderr).then(|| hint.into())
}

/// Dash puts a child's signal on a line of its own, and bash after the child's number.
static SHELL_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let names = CRASHES.map(|(_, said, _)| said).join("|");
    Regex::new(&format!(r"(?m)(?:^|\d )({names})(?: \(core dumped\)|: \d+|$|  )"))
        .expect("a fixed pattern")
});

/// The signals of a crash: what a shell calls each, and what we do. The sandbox may turn an abort into SIGSYS.
const CRASHES: [(i32, &str, &str); 7] = [
    (libc::SIGSEGV, "Segmentation fault", "a segmentation fault (SIGSEGV)"),
    (libc::SIGABRT, "Aborted", "an abort (SIGABRT)"),
    (libc::SIGSYS, "Bad system call", "an abort (SIGABRT)"),
    (libc::SIGFPE, "Floating point exception", "an arithmetic error (SIGFPE)"),
    (libc::SIGBUS, "Bus error", "a bus error (SIGBUS)"),
    (libc::SIGILL, "Illegal instruction", "an illegal instruction (SIGILL)"),
    (libc::SIGTRAP, "Trace/breakpoint trap", "a trap (SIGTRAP)"),
];

/// The signal that ended a wrapper's child, by the wrapper's status or by what it let through.
fn relayed_signal(status: i32, stderr: &str) -> Option<i32> {
    let said = SHELL_REPORT.captures(stderr).map(|found| found[1].to_owned());
    // A shell adds 128 to the number, and Python negates it.
    let is_relayed = |(signal, name, _): &&(i32, &str, &str)| {
        [128 + signal, 256 - signal].contains(&status) || said.as_deref() == Some(name)
    };
    let signal = CRASHES.iter().find(is_relayed).map(|(signal, ..)| *signal);
    signal.or(Sign::Aborted.is_in(stderr).then_some(libc::SIGABRT))
}

/// What a run that ended by itself did wrong beside its output, as the end of a sentence.
/// `is_answer` says that its status is compared.
fn untidy_exit(status: i32, stderr: &str, is_answer: bool) -> Option<String> {
    // With the status 0, a trace is one that the program caught and printed, or another thread's.
    let sign = if status == 0 { Sign::ThreadDied } else { Sign::Uncaught };
    match sign.is_in(stderr) {
        true => Some(WITH_EXCEPTION.into()),
        false => (status != 0 && !is_answer).then(|| format!("ends with the exit status {status}")),
    }
}

pub fn observe(outcome: Outcome, checker: &Checker, is_wrapper: bool) -> Observation {
    // After the interactor's last word, it would only tell how the program took the end of its input.
    let is_moot =
        checker.is_dialogue() && Hearing::read(&outcome.output).is_some_and(|it| it.was_broken_off);
    let stderr = if is_moot { String::new() } else { text::escape_invalid(&outcome.stderr) };
    let mut pieces = stderr.split(UNENDED);
    let (stderr, unended) = (pieces.next().unwrap_or_default(), pieces.last().map(text::printable));
    let stderr: String =
        stderr.split_inclusive('\n').filter(|line| !Sign::Noise.is_in(line)).collect();
    let ending = match outcome.ending {
        Ending::Exited(status) if is_wrapper => {
            relayed_signal(status, &stderr).map(Ending::Signalled)
        }
        _ => None,
    };
    let ending = ending.unwrap_or(outcome.ending);
    let (limits, is_sanitized) = (checker.limits, Sign::Sanitizer.is_in(&stderr));
    let (untidy, fails_anyway) = match ending {
        Ending::Exited(status) => (
            untidy_exit(status, &stderr, checker.assignment.terms().has_status()),
            is_sanitized || status == 3 && Sign::EndedForMemory.is_in(&stderr),
        ),
        Ending::Signalled(libc::SIGABRT) if Sign::Terminated.is_in(&stderr) => {
            (Some(WITH_EXCEPTION.into()), is_sanitized)
        }
        _ => (None, true),
    };
    let is_untidy_fault =
        untidy.as_ref().is_some_and(|untidy| limits.strict_exit || untidy == WITH_EXCEPTION);
    // Whatever else a program does once it has no room, that is the cause to name.
    let ending = if outcome.filled_scratch { Ending::ScratchFull } else { ending };
    let kind = match ending {
        Ending::OutOfTime | Ending::Idle | Ending::Deadlock => Kind::Timeout,
        Ending::OutOfMemory => Kind::MemoryLimit,
        Ending::TooMuchOutput | Ending::ScratchFull => Kind::OutputLimit,
        _ if Sign::OutOfMemory.is_in(&stderr) => Kind::MemoryLimit,
        _ if fails_anyway || is_untidy_fault => Kind::Crash,
        _ => Kind::WrongOutput,
    };
    let account = match (kind, &untidy) {
        (Kind::Crash, _) if is_sanitized => "A sanitizer reports an error in the program.".into(),
        (Kind::Crash, Some(untidy)) => format!("The program {untidy}."),
        _ if ending == Ending::Idle && checker.is_dialogue() => {
            format!("{} {FLUSH}", account(kind, ending, limits))
        }
        _ => account(kind, ending, limits),
    };
    let remark = |untidy: &String| {
        let output = if untidy == WITH_EXCEPTION { "error message" } else { "output" };
        format!(
            "After the right {output}, the program {untidy} in at least one case. That is no mistake, unless --strict-exit is given."
        )
    };
    Observation {
        failure: (fails_anyway || limits.strict_exit && untidy.is_some()).then_some(kind),
        if_wrong: kind,
        account,
        remark: untidy.as_ref().map(remark),
        threw: untidy.as_deref() == Some(WITH_EXCEPTION),
        unended,
        ran_out_of_stack: Sign::UnevenOverflow.is_in(&stderr),
        site: language::ALL.iter().find_map(|it| it.crash_key(&stderr)).map(String::from),
        stderr: stderr_end(checker, &stderr),
        output: outcome.output,
        cut: outcome.cut,
        seconds: outcome.seconds,
        ..Observation::default()
    }
}

fn account(kind: Kind, ending: Ending, limits: Limits) -> String {
    match (kind, ending) {
        (Kind::WrongOutput, _) => String::new(),
        (Kind::MemoryLimit, _) => {
            format!("The program takes more than {} MiB of memory.", limits.memory / MIB as u64)
        }
        (_, Ending::Deadlock) => {
            format!("The program and the interactor wait for each other. {FLUSH}")
        }
        (_, Ending::Idle) => {
            format!(
                "The program sleeps or waits for more than {} s.",
                decimal(limits.idle_seconds())
            )
        }
        (Kind::Timeout, _) => {
            format!(
                "The program does not end within {} s of CPU time.",
                decimal(limits.cpu_seconds)
            )
        }
        (_, Ending::ScratchFull) => "The program fills its scratch folder.".into(),
        (Kind::OutputLimit, _) => {
            format!(
                "The program writes more than {} MiB.",
                decimal(limits.output as f64 / MIB as f64)
            )
        }
        (_, Ending::TooManyProcesses) => format!(
            "The program starts more than {MAX_PROCESSES} processes or {MAX_THREADS} threads."
        ),
        (_, Ending::Signalled(signal)) => {
            format!("The program is ended by {}.", signal_name(signal))
        }
        _ => String::new(),
    }
}

fn signal_name(signal: i32) -> String {
    let known = CRASHES.iter().find(|(known, ..)| *known == signal);
    known.map_or_else(|| format!("signal {signal}"), |(.., name)| (*name).into())
}

/// Some runtimes, and the sanitizers, name an error before its trace, so that line is kept however long the trace is.
fn stderr_end(checker: &Checker, stderr: &str) -> String {
    let ours = format!("{}/", checker.workspace.path().display());
    let stderr = stderr.replace(&format!("file://{ours}"), &ours);
    let mut pieces = stderr.split(&ours);
    let start = pieces.next().unwrap_or_default();
    let inner = pieces.map(|path| path.split_once('/').map_or(path, |(_, inner)| inner));
    let inner = inner.map(|path| path.strip_prefix("submission/").unwrap_or(path));
    let stderr: String = [start].into_iter().chain(inner).collect();
    let lines: Vec<&str> = stderr.lines().collect();
    let end = lines.len().saturating_sub(STDERR_LINES);
    let named =
        Sign::Headline.lines(&stderr).last().or_else(|| Sign::Sanitizer.lines(&stderr).next());
    let from = named.map_or(end, |named| named.min(end));
    lines.iter().skip(from).take(STDERR_LINES).flat_map(|line| [line, "\n"]).collect()
}
