//! What tools and runtimes say of how a run went. A wrapper or an executable may be in any
//! language, so the signs of all are looked for.

use std::sync::OnceLock;

use regex::{Match, Regex};

/// Of the system, the sanitizers, and runtimes that only a command can start.
const OF_OTHERS: &[(Sign, &str)] = &[
    (Sign::Uncaught, "Unhandled exception"),
    (Sign::Denied, "Permission denied|Operation not permitted|Read-only file system"),
    (Sign::Denied, "cannot open shared object|EACCES"),
    (Sign::Sanitizer, r"^==\d+==(ERROR: |ABORTING)|^(SUMMARY|WARNING): \w+Sanitizer"),
    (Sign::Sanitizer, r"^\S[^\n]*:\d+:\d+: runtime error: "),
    (Sign::SanitizerStopped, "LeakSanitizer has encountered a fatal error|FATAL: ThreadSanitizer"),
    (Sign::SanitizerStopped, "Shadow memory range interleaves|ReserveShadowMemoryRange failed"),
    (Sign::BuildStopped, "No space left on device|Disk quota exceeded|Input/output error"),
    (Sign::BuildStopped, "Too many open files|Invalid cross-device link|Cannot allocate memory"),
    (Sign::BuildStopped, "virtual memory exhausted|Resource temporarily unavailable"),
    (Sign::BuildStopped, "(?:Killed|Terminated) signal terminated|terminated with signal 9"),
    (Sign::BuildStopped, "signal: 9|] Killed|command: Killed"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// An exception that was not caught, unless the status is 0.
    Uncaught,
    /// One that was not caught, whatever the status.
    ThreadDied,
    /// One that was not caught, for which the runtime aborts.
    Terminated,
    /// Any abort, where a wrapper hides the signal.
    Aborted,
    /// The start of the line that names an error before its stack.
    Headline,
    /// The start of a line of a sanitizer's report.
    Sanitizer,
    /// A sanitizer cannot work here.
    SanitizerStopped,
    /// The first group is the message of a panic.
    Panic,
    OutOfMemory,
    /// The runtime has ended the program for that, with the status 3.
    EndedForMemory,
    /// In an exception's name.
    StackOverflow,
    /// A stack overflow at a depth that depends on how warm the runtime is.
    UnevenOverflow,
    /// The sandbox may have denied an access.
    Denied,
    /// In a line that tells the student nothing, such as one about our options.
    Noise,
    /// The machine, and not the source, has stopped a compiler.
    BuildStopped,
    /// The program was built for a later runtime than is installed.
    TooNew,
}

impl Sign {
    /// None if no language has this sign.
    pub fn pattern(self) -> Option<&'static Regex> {
        const COUNT: usize = Sign::TooNew as usize + 1;
        static COMPILED: [OnceLock<Option<Regex>>; COUNT] = [const { OnceLock::new() }; COUNT];
        let compile = || {
            let all = super::ALL.iter().flat_map(|language| language.profile().signs);
            let all = all.chain(OF_OTHERS);
            let own = Vec::from_iter(all.filter(|(sign, _)| *sign == self).map(|(_, text)| *text));
            let joined = (!own.is_empty()).then(|| format!("(?m){}", own.join("|")))?;
            Some(Regex::new(&joined).expect("fixed patterns"))
        };
        COMPILED[self as usize].get_or_init(compile).as_ref()
    }

    pub fn matches(self, text: &str) -> impl Iterator<Item = Match<'_>> {
        // Most runs say nothing, and need no pattern to be compiled.
        let pattern = (!text.is_empty()).then(|| self.pattern()).flatten();
        pattern.into_iter().flat_map(move |pattern| pattern.find_iter(text))
    }

    /// The lines that start with it, counted from 0.
    pub fn lines(self, text: &str) -> impl Iterator<Item = usize> {
        self.matches(text).map(|found| text[..found.start()].lines().count())
    }

    pub fn is_in(self, text: &str) -> bool {
        self.matches(text).next().is_some()
    }
}
