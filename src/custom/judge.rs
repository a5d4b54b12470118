//! A teacher's checker, for answers that are not unique.

use std::ffi::OsString;
use std::fs;

use anyhow::Result;

use super::definition::Protocol;
use super::tool::Tool;
use crate::assignment::{Judged, Judgement};
use crate::bundle::Bundle;
use crate::language::Sign;
use crate::sandbox::Ending;
use crate::text;

const LONGEST_MESSAGE: usize = 400;

/// What a checker made of an output.
enum Said {
    Right,
    Wrong,
    /// By testlib's `quitp`.
    Points(f64),
}

/// A checker that says neither right nor wrong is an error, and never a mark. `is_outspoken` lets
/// students see a message that the Kattis format keeps for judges.
pub fn ask(
    checker: &Tool,
    protocol: Protocol,
    judged: &Judged,
    flags: &[String],
    is_outspoken: bool,
) -> Result<Judgement> {
    let on_answer = Judged { output: judged.expected, ..*judged };
    let is_blank = |text: &[u8]| text.trim_ascii().is_empty();
    let (said, mut judgement) = match run(checker, protocol, judged, flags, is_outspoken) {
        // Few checkers expect to be given nothing, which is wrong wherever there is an answer.
        Err(_) if is_blank(judged.output) && !is_blank(judged.expected) => {
            return run(checker, protocol, &on_answer, flags, false).map(|_| Judgement::default());
        }
        result => result?,
    };
    judgement.is_right = match said {
        Said::Right => true,
        Said::Wrong => false,
        // Points have no scale but what the right answer gets.
        Said::Points(own) => {
            matches!(run(checker, protocol, &on_answer, flags, false)?.0, Said::Points(full) if own >= full)
        }
    };
    Ok(judgement)
}

fn run(
    checker: &Tool,
    protocol: Protocol,
    judged: &Judged,
    flags: &[String],
    is_outspoken: bool,
) -> Result<(Said, Judgement)> {
    let folder = checker.workspace.folder("judge-")?;
    let [input, answer, output, feedback] =
        ["input", "answer", "output", "feedback/"].map(|name| folder.path().join(name));
    let case = Bundle::read(judged.input);
    fs::write(&input, &case.stream)?;
    // As a stored case has them.
    case.args
        .iter()
        .try_for_each(|line| fs::write(input.with_extension("args"), format!("{line}\n")))?;
    for (name, bytes) in &case.files {
        crate::folder::write_file(&input.with_extension("files").join(name), bytes)?;
    }
    fs::write(&answer, judged.expected)?;
    let (files, stdin) = match protocol {
        Protocol::Kattis => {
            fs::create_dir(&feedback).map(|()| ([&input, &answer, &feedback], judged.output))?
        }
        Protocol::Testlib => {
            fs::write(&output, judged.output).map(|()| ([&input, &output, &answer], &b""[..]))?
        }
    };
    let further = files.into_iter().map(OsString::from).chain(flags.iter().map(OsString::from));
    let outcome = checker.run(stdin, |arguments| arguments.extend(further))?;
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    // A script's uncaught exception has the status of a wrong answer.
    let threw = Sign::Uncaught.is_in(&stderr);
    let points =
        stderr.strip_prefix("points ").and_then(|it| it.split_whitespace().next()?.parse().ok());
    let said = match (protocol, outcome.ending, points) {
        // Its status is then any number that the checker's author chose.
        (Protocol::Testlib, Ending::Exited(_), _) if stderr.starts_with("partially correct") => {
            Said::Wrong
        }
        (Protocol::Kattis, Ending::Exited(42), _) | (Protocol::Testlib, Ending::Exited(0), _) => {
            Said::Right
        }
        (Protocol::Kattis, Ending::Exited(43), _) => Said::Wrong,
        (Protocol::Testlib, Ending::Exited(7), Some(points)) => Said::Points(points),
        (Protocol::Testlib, Ending::Exited(1 | 2 | 4 | 8), _) if !threw => Said::Wrong,
        _ => {
            let due = if protocol == Protocol::Kattis { "42 or 43" } else { "0, 1 or 2" };
            anyhow::bail!("{}; a checker must exit with {due}", checker.failure(&outcome));
        }
    };
    let judgement = match protocol {
        Protocol::Kattis => from_feedback(&|name| fs::read(feedback.join(name)).ok(), is_outspoken),
        Protocol::Testlib => Judgement { message: message(&stderr), ..Judgement::default() },
    };
    Ok((said, judgement))
}

fn message(text: &str) -> Option<String> {
    Some(String::from_iter(text.trim().chars().take(LONGEST_MESSAGE)))
        .filter(|text| !text.is_empty())
}

/// What the files of a feedback folder say. A score that is no number is NaN.
pub fn from_feedback(read: &dyn Fn(&str) -> Option<Vec<u8>>, is_outspoken: bool) -> Judgement {
    let read = |name| read(name).map(|bytes| text::escape_invalid(&bytes));
    let number = |name| read(name).map(|text| text.trim().parse().unwrap_or(f64::NAN));
    let said = read("teammessage.txt").or(read("judgemessage.txt").filter(|_| is_outspoken));
    Judgement {
        is_right: false,
        message: said.as_deref().and_then(message),
        score: number("score.txt"),
        multiplier: number("score_multiplier.txt"),
    }
}
