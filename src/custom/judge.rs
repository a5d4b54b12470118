//! A teacher's checker, for answers that are not unique.

use std::ffi::OsString;
use std::fs;

use anyhow::Result;

use super::definition::Protocol;
use super::tool::Tool;
use crate::assignment::{Judged, Judgement};
use crate::sandbox::Ending;
use crate::text;

const LONGEST_MESSAGE: usize = 400;

/// A checker that says neither right nor wrong is an error, and never a mark.
pub fn ask(
    checker: &Tool,
    protocol: Protocol,
    judged: &Judged,
    flags: &[String],
) -> Result<Judgement> {
    let folder = checker.workspace.folder("judge-")?;
    let [input, answer, output, feedback] =
        ["input", "answer", "output", "feedback/"].map(|name| folder.path().join(name));
    fs::write(&input, judged.input)?;
    fs::write(&answer, judged.expected)?;
    let (files, stdin) = match protocol {
        Protocol::Kattis => {
            fs::create_dir(&feedback).map(|()| ([&input, &answer, &feedback], judged.output))?
        }
        Protocol::Testlib => {
            fs::write(&output, judged.output).map(|()| ([&input, &output, &answer], &b""[..]))?
        }
    };
    let arguments = files.into_iter().map(OsString::from).chain(flags.iter().map(OsString::from));
    let outcome = checker.run(stdin, |job| job.argv.extend(arguments))?;
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    // A script's uncaught exception has the status of a wrong answer.
    let threw =
        ["Traceback (most recent", "Exception in thread"].iter().any(|sign| stderr.contains(sign));
    let is_right = match (protocol, outcome.ending) {
        (Protocol::Kattis, Ending::Exited(42)) | (Protocol::Testlib, Ending::Exited(0)) => true,
        (Protocol::Kattis, Ending::Exited(43)) => false,
        (Protocol::Testlib, Ending::Exited(1 | 2 | 4 | 7 | 8)) if !threw => false,
        _ => {
            let due = if protocol == Protocol::Kattis { "42 or 43" } else { "0, 1 or 2" };
            anyhow::bail!("{}; a checker must exit with {due}", checker.failure(&outcome));
        }
    };
    let said = |name| fs::read(feedback.join(name)).ok().map(|bytes| text::escape_invalid(&bytes));
    let message =
        if protocol == Protocol::Kattis { said("judgemessage.txt") } else { Some(stderr.into()) };
    let message = message.map(|text| String::from_iter(text.trim().chars().take(LONGEST_MESSAGE)));
    let score = said("score.txt").and_then(|text| text.trim().parse().ok());
    Ok(Judgement { is_right, message: message.filter(|text| !text.is_empty()), score })
}
