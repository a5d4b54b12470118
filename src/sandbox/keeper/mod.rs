//! The keeper process: it starts, watches and cleans up after each job of one runner.

mod census;
#[cfg(target_os = "linux")]
mod confine;
#[cfg(not(target_os = "linux"))]
#[path = "confine/none.rs"]
mod confine;
mod fresh;
#[cfg(target_os = "macos")]
mod macos;
mod processes;
mod resident;
mod scratch;
mod spawn;
mod streams;
mod watchdog;

use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::FromRawFd;
use std::path::Path;
use std::process::ExitCode;

use super::protocol::{self, Reply, Setup};
use super::{Job, Outcome, Protection};
use confine::Confinement;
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
}

pub fn main() -> ExitCode {
    // Away from the user's terminal, and its Ctrl-C: we have to outlive the checker to tidy up.
    let _ = rustix::process::setsid();
    // SAFETY: the runner gave us these two as pipes, and nothing else in this process uses them.
    let (requests, mut replies) = unsafe { (File::from_raw_fd(0), File::from_raw_fd(1)) };
    let mut requests = BufReader::new(requests);
    let Ok(setup) = protocol::receive::<Setup>(&mut requests, &mut Vec::new()) else {
        return ExitCode::FAILURE;
    };
    spawn::close_inherited_files();
    spawn::forget_inherited_state();
    spawn::fix_addresses();
    let status = match confine::isolate(&setup) {
        Some(status_of_inner_keeper) => status_of_inner_keeper,
        None => serve(&setup, &mut requests, &mut replies).map_or(ABANDONED, |()| 0),
    };
    if status == ABANDONED && !processes::is_namespace_init() {
        scratch::remove(Path::new(&setup.workspace));
    }
    ExitCode::from(status)
}

/// Fails only if the checker is gone.
fn serve(setup: &Setup, requests: &mut BufReader<File>, replies: &mut File) -> io::Result<()> {
    let mut keeper = match Keeper::new(setup) {
        Ok((keeper, protection)) => {
            protocol::send(replies, &Reply::Ok(protection)).map(|()| keeper)?
        }
        Err(error) => return protocol::send(replies, &Reply::<Protection>::Err(error.to_string())),
    };
    let mut buffer = Vec::new();
    while let Some(job) = protocol::receive::<Option<Job>>(requests, &mut buffer)? {
        let outcome = keeper.run(&job);
        protocol::send(replies, &outcome.map_err(|error| error.to_string()))?;
        // Tidying overlaps with the checker's reading of the reply.
        keeper.tidy();
    }
    Ok(())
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
            },
            protection,
        ))
    }

    fn run(&mut self, job: &Job) -> io::Result<Outcome> {
        self.scratch.prepare(job)?;
        let outcome = match &job.worker {
            Some(worker) => self.run_in_resident(worker, job),
            None => self.run_fresh(job),
        };
        if outcome.is_err() {
            self.dismiss_resident();
        }
        outcome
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
