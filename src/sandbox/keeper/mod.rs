//! The keeper process: it starts, watches and cleans up after each job of one runner.

mod census;
#[cfg(target_os = "linux")]
mod confine;
#[cfg(not(target_os = "linux"))]
#[path = "confine/none.rs"]
mod confine;
mod fresh;
mod line;
#[cfg(target_os = "macos")]
mod macos;
mod processes;
mod resident;
mod rest;
mod scratch;
mod spawn;
mod streams;
mod watchdog;

use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::FromRawFd;
use std::path::Path;
use std::process::ExitCode;

use super::protocol::{self, Reply, Report, Request, Setup};
use super::{Ending, Job, Outcome, Protection};
use confine::Confinement;
use line::{Line, Link};
use processes::Processes;
use resident::Resident;
use scratch::Scratch;
use spawn::Spawner;
use streams::Streams;

pub const NAME: &str = "tritree-keeper";
/// The only argument of a keeper.
pub const FLAG: &str = "--internal-keeper";

/// How a keeper in a namespace tells its parent that the checker is gone.
const ABANDONED: u8 = 3;

struct Keeper {
    spawner: Spawner,
    processes: Processes,
    scratch: Scratch,
    resident: Option<Resident>,
    streams: Option<Streams>,
    /// A warm worker's, if its jobs have a partner.
    line: Option<Line>,
}

pub fn main() -> ExitCode {
    // Away from the user's terminal, and its Ctrl-C: we have to outlive the checker to tidy up.
    let _ = rustix::process::setsid();
    // SAFETY: the runner gave us these two as pipes, and nothing else in this process uses them.
    let (requests, replies) = unsafe { (File::from_raw_fd(0), File::from_raw_fd(1)) };
    let mut link = Link { requests: BufReader::new(requests), replies };
    let Ok(setup) = protocol::receive::<Setup>(&mut link.requests, &mut Vec::new()) else {
        return ExitCode::FAILURE;
    };
    spawn::close_inherited_files();
    spawn::forget_inherited_state();
    spawn::fix_addresses();
    let status = match confine::isolate(&setup) {
        Some(status_of_inner_keeper) => status_of_inner_keeper,
        None => serve(&setup, &mut link).map_or(ABANDONED, |()| 0),
    };
    if status == ABANDONED && !processes::is_namespace_init() {
        scratch::remove(Path::new(&setup.workspace));
    }
    ExitCode::from(status)
}

/// Fails only if the checker is gone.
fn serve(setup: &Setup, link: &mut Link) -> io::Result<()> {
    let replies = &mut link.replies;
    let mut keeper = match Keeper::new(setup) {
        Ok((keeper, protection)) => {
            protocol::send(replies, &Reply::Ok(protection)).map(|()| keeper)?
        }
        Err(error) => return protocol::send(replies, &Reply::<Protection>::Err(error.to_string())),
    };
    let mut buffer = Vec::new();
    loop {
        let job = match protocol::receive(&mut link.requests, &mut buffer)? {
            Request::Run(job) => job,
            Request::Cue(_) => continue,
            Request::Quit => return Ok(()),
        };
        let outcome = keeper.run(&job, link).map_err(|error| error.to_string());
        protocol::send(&mut link.replies, &Report::Ended(outcome))?;
        // Tidying overlaps with the checker's reading of the reply.
        keeper.tidy();
    }
}

impl Keeper {
    fn new(setup: &Setup) -> io::Result<(Self, Protection)> {
        let confinement = Confinement::new(setup)?;
        let processes = Processes::new(confinement.pass)?;
        let protection = Protection { watchdog: processes.are_visible(), ..confinement.protection };
        let scratch = Scratch::new(setup, &confinement);
        // A keeper that was killed leaves its last job's files to its successor.
        scratch.clean();
        Ok((
            Self {
                spawner: Spawner::new(setup, confinement)?,
                processes,
                scratch,
                resident: None,
                streams: None,
                line: None,
            },
            protection,
        ))
    }

    fn run(&mut self, job: &Job, link: &mut Link) -> io::Result<Outcome> {
        self.scratch.prepare(job)?;
        let outcome = match &job.worker {
            Some(worker) => self.run_in_resident(worker, job, link),
            None => self.run_fresh(job, link),
        };
        let mut outcome = outcome.inspect_err(|_| self.dismiss_resident())?;
        let room = job.limits.output.saturating_sub(outcome.output.len() as u64);
        match (self.scratch.outputs(&job.outputs, room)?, outcome.ending) {
            (Some(files), _) => outcome.files = files,
            (None, Ending::Exited(_)) => outcome.ending = Ending::TooMuchOutput,
            (None, _) => {}
        }
        Ok(outcome)
    }

    fn tidy(&mut self) {
        self.reset_resident();
        self.scratch.clean();
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.processes.end_all();
        self.scratch.clean();
    }
}
