//! A teacher's interactor, which is called as Kattis calls one.

use std::ffi::OsString;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};

use super::judge;
use super::tool::Tool;
use crate::assignment::{Judged, Judgement};
use crate::bundle::Bundle;
use crate::harness::dialogue::{Hearing, RIGHT, Transcript, WRONG};
use crate::harness::{Harness, Interactor, Invocation, Locate};
use crate::sandbox::{self, Conversation, Ending, Job, Outcome, Runner, Side, Sink};
use crate::submission::{Order, Running, Start};
use crate::text;

/// Its files lie in a folder of their own, beside links to its neighbours.
const INPUT: &str = "tritree-case/input";
const ANSWER: &str = "tritree-case/answer";
const FEEDBACK: &str = "tritree-case/feedback/";

pub struct Host<'a> {
    pub tool: Tool<'a>,
    jobs: usize,
    running: OnceLock<Running<'a>>,
}

struct Arguments;

impl Harness for Arguments {
    fn invoke<'c>(&self, case: &'c [u8], words: &[OsString], locate: Locate) -> Invocation<'c> {
        let case = Bundle::read(case);
        let own = case.for_judge.unwrap_or_default();
        let flags = own.arguments().into_iter().flatten().map(OsString::from);
        Invocation {
            answer: Sink::Partner(Side::Interactor),
            arguments: Some(
                [INPUT, ANSWER, FEEDBACK].into_iter().map(locate).chain(flags).collect(),
            ),
            data: vec![
                (INPUT.into(), case.stream),
                (ANSWER.into(), own.stream),
                (format!("{FEEDBACK}.made"), Vec::new()),
            ],
            outputs: vec![format!("{FEEDBACK}*.txt")],
            ..Invocation::plain(words.into(), Vec::new().into())
        }
    }
}

impl<'a> Host<'a> {
    pub fn new(tool: Tool<'a>, jobs: usize) -> Self {
        Self { tool, jobs, running: OnceLock::new() }
    }

    fn talk(
        &self,
        case: &[u8],
        start: Start,
        runner: &mut Runner,
        job: &Job,
    ) -> Result<Conversation<Transcript>> {
        let running = match self.running.get() {
            Some(running) => running,
            None => {
                let mut running = self.tool.running(self.jobs, true)?;
                running.choose(0, Arc::new(Arguments));
                self.running.get_or_init(|| running)
            }
        };
        let (order, mut last) =
            (Order { input: case, keep: 0, start, seconds: Some(self.tool.cpu_seconds) }, None);
        running.run_by(
            &running.for_dialogue(&order),
            &self.tool.arguments(),
            &mut |own, own_job| {
                let talk = sandbox::converse((&mut *runner, job), (own, own_job), RIGHT)?;
                Ok(last.insert(talk).interactor.clone())
            },
        )?;
        last.context("the interactor was not run")
    }

    /// An interactor that fails is an error, and never a mark.
    pub fn judge(&self, judged: &Judged, is_outspoken: bool) -> Result<Judgement> {
        let Some(hearing) = Hearing::read(judged.output) else {
            return Ok(Judgement {
                is_right: judged.output == judged.expected,
                ..Judgement::default()
            });
        };
        if let Some(failure) = hearing.failure {
            bail!(failure);
        }
        let read = |name: &str| {
            hearing
                .feedback
                .iter()
                .find(|it| it.0.strip_prefix(FEEDBACK) == Some(name))
                .map(|it| it.1.clone())
        };
        Ok(Judgement {
            is_right: hearing.is_right == Some(true),
            ..judge::from_feedback(&read, is_outspoken)
        })
    }
}

/// Whether it gave no verdict, though nothing kept it from that.
fn has_failed(talk: &Conversation<Transcript>) -> bool {
    let was_stopped = talk.first == Side::Program
        && !matches!(talk.program.ending, Ending::Exited(_) | Ending::Signalled(_));
    !was_stopped && !matches!(talk.interactor.ending, Ending::Exited(RIGHT | WRONG))
}

impl Interactor for Host<'_> {
    fn converse(&self, case: &[u8], runner: &mut Runner, job: &Job) -> Result<Outcome> {
        let start = if job.worker.is_some() { Start::Warm } else { Start::Plain };
        let mut talk = self.talk(case, start, runner, job)?;
        if has_failed(&talk)
            && start == Start::Warm
            && matches!(talk.interactor.ending, Ending::Exited(_) | Ending::Signalled(_))
        {
            talk = self.talk(case, Start::Plain, runner, job)?;
        }
        // A warm interactor's output stays open when it closes it, and the program may be waiting for that.
        if start == Start::Warm && talk.program.ending == Ending::Deadlock {
            talk.program.ending = Ending::Undecided;
        }
        let transcript = talk.said.text();
        let failure = has_failed(&talk).then(|| {
            let last = text::lines(&transcript).filter_map(|line| line.strip_prefix(b">")).last();
            let last = last.map_or("nothing".into(), text::quote);
            format!("{}, after the program wrote {last}; an interactor must exit with {RIGHT} or {WRONG}, whatever it reads", self.tool.failure(&talk.interactor))
        });
        let Conversation { said, mut program, interactor, first } = talk;
        let is_right = [WRONG, RIGHT]
            .iter()
            .position(|&it| interactor.ending == Ending::Exited(it))
            .map(|it| it == 1);
        let was_broken_off = first == Side::Interactor && is_right != Some(true);
        if (was_broken_off || failure.is_some())
            && !matches!(program.ending, Ending::NotStarted(_) | Ending::Undecided)
        {
            program.ending = Ending::Exited(0);
        }
        let hearing = Hearing {
            is_right,
            failure,
            was_broken_off,
            feedback: interactor.files,
            transcript,
            told: said.told,
        };
        Ok(Outcome { output: hearing.write(), ..program })
    }
}
