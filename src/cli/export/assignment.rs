//! `export pack` and `export kattis`: the assignment itself, for students or another judge.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::assignment::Assignment;
use crate::cli::session::{self, Session};
use crate::cli::terminal;
use crate::custom::{Custom, copies, kattis, pack};
use crate::settings::{Seed, Settings};
use crate::suite::{Origin, Suite, compact};
use crate::text::count;

/// What a student's check needs of the settings.
const PACKED_KEYS: &[&str] = &[
    "compare",
    "tolerance",
    "ignore-case",
    "ignore",
    "io",
    "time-limit",
    "memory-limit",
    "output-limit",
    "stack-limit",
    "strict-exit",
    "sanitize",
    "points",
    "weights",
    "everyday",
];

#[derive(clap::Args)]
pub struct Flags {
    /// The folder to write, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

type Write<'a> = &'a dyn Fn(&Session, &dyn Assignment, Option<&Custom>, Suite) -> Result<usize>;

fn export(flags: &Flags, write: Write) -> Result<()> {
    let session = Session::new(flags.settings.clone())?;
    let (custom, loaded) = (session.custom()?, session.load()?);
    let assignment = custom.as_ref().map_or(&*loaded.assignment, |custom| custom);
    ensure!(
        assignment.scoring().is_none(),
        "a Kattis package cannot be exported; hand out its data/sample"
    );
    let seed = session.flags.generating.seed.map_or(0, Seed::number);
    let suite = session::suite(&session.flags, assignment, seed, session.jobs())?;
    let cases = count(write(&session, assignment, custom.as_ref(), suite)?, "case");
    terminal::print_styled(&format!("Wrote {} with {cases}.\n", flags.out.display()))
}

pub fn pack(flags: Flags) -> Result<()> {
    export(&flags, &|session, assignment, custom, mut suite| {
        let mut keys: toml::Table = session.flags.to_toml()?.parse()?;
        keys.retain(|key, _| PACKED_KEYS.contains(&key));
        let everyday = session.scheme()?.everyday;
        keys.extend((everyday > 0.0).then(|| ("everyday".into(), everyday.into())));
        // Beside generated cases, a teacher's own are hidden ones.
        suite.cases.retain(|case| case.origin != Origin::Stored || session.flags.stored.is_given());
        pack::write(&flags.out, assignment, custom, &suite, keys)
    })
}

pub fn kattis(flags: Flags) -> Result<()> {
    export(&flags, &|session, assignment, custom, suite| {
        let (mut cases, generated): (Vec<_>, Vec<_>) = suite
            .cases
            .into_iter()
            .partition(|case| matches!(case.origin, Origin::Sample | Origin::Stored));
        let is_all =
            session.flags.generating.cases.is_some() && flags.settings.generating.cases.is_some();
        cases.extend(if is_all {
            generated
        } else {
            compact::select(assignment, generated, session.jobs())
        });
        let reference = copies::reference(assignment.name());
        kattis::export::write(
            &flags.out,
            assignment,
            custom,
            reference,
            &cases,
            session.comparison()?,
        )
    })
}
