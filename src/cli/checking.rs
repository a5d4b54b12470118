//! What `check` and `debug` share: one submission, built, with a suite to check it on.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::session::{self, Session};
use super::terminal;
use crate::check::{Checked, Checker, Progress};
use crate::report;
use crate::result::{ProgramInfo, Report};
use crate::submission::{self, Prepared, Request, Site};

pub struct Checking<'a> {
    pub checker: Checker<'a>,
    request: &'a Request,
    pub site: &'a Site<'a>,
}

/// `hidden` are further paths that the program may not read.
pub fn with_checking<T>(
    session: &Session,
    (path, command): (Option<&Path>, Option<&str>),
    seed: u64,
    hidden: &[&Path],
    work: impl FnOnce(&Checking, Prepared) -> Result<T>,
) -> Result<T> {
    let (settings, jobs) = (&session.flags, session.jobs());
    let source = path.map(|path| session.source_of(path));
    let request = Request {
        command: command.map(String::from),
        ..settings.running.request(source.as_deref())
    };
    let loaded = session.load()?;
    let assignment = &*loaded.assignment;
    let secrets = session.secrets(&loaded, hidden, path);
    let is_secret = |path: &Path| session::is_secret(&secrets, path);
    let site = session.site(&secrets, &is_secret)?;

    let bar = terminal::progress(0, "cases").with_message("building");
    let (prepared, suite) = std::thread::scope(|scope| {
        let suite = scope.spawn(|| session::suite(settings, assignment, seed, jobs));
        (submission::prepare(&request, &site), suite.join())
    });
    let (prepared, suite) = (prepared?, suite.map_err(|_| anyhow!("the generator failed"))??);
    drop(bar);
    suite.warnings.iter().for_each(|warning| terminal::warn(warning));
    let checker = session.checker(assignment, &suite)?;
    work(&Checking { checker, request: &request, site: &site }, prepared)
}

impl Checking<'_> {
    pub fn build(&self) -> Result<Prepared> {
        submission::prepare(self.request, self.site)
    }

    pub fn check(&self, prepared: &Prepared) -> Result<(Report, Option<Checked>)> {
        let bar = terminal::progress(self.checker.suite.cases.len(), "cases");
        let show = |finding| {
            let program = ProgramInfo {
                compare: self.checker.comparison.mode.name().into(),
                ..ProgramInfo::default()
            };
            let early =
                Report { findings: vec![finding], program: Some(program), ..Report::default() };
            terminal::show_above(&bar, &report::text::preview(&early));
        };
        let observer = |progress| match progress {
            Progress::Cases(done) => bar.set_position(bar.position().max(done as u64)),
            Progress::Shrinking => bar.set_message("shrinking what failed"),
        };
        self.checker.check(
            prepared,
            (self.request, self.site),
            &observer,
            (!bar.is_hidden()).then_some(&show),
        )
    }

    /// The folder that a report's file names count from.
    pub fn folder(&self) -> &Path {
        match self.request.path.as_deref() {
            Some(path) if path.is_dir() => path,
            path => path.and_then(Path::parent).unwrap_or(Path::new("")),
        }
    }
}
