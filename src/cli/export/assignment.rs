//! `export pack` and `export kattis`: the assignment itself, for students or another judge.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::assignment::{Assignment, Given, Judged};
use crate::bundle;
use crate::cli::session::{self, Session};
use crate::cli::terminal;
use crate::custom::Custom;
use crate::kattis;
use crate::pack::Pack;
use crate::settings::{Seed, Settings};
use crate::start::copies;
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
    "rounding",
    "build",
    "main",
    "allow-read",
];

#[derive(clap::Args)]
pub struct Flags {
    /// The folder to write, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Args)]
pub struct PackFlags {
    /// Hand out the cases of --corpus or --input, with their answers, in place of generated ones
    #[arg(long)]
    reveal_corpus: bool,
    #[command(flatten)]
    common: Flags,
}

type Write<'a> = &'a dyn Fn(&Session, &dyn Assignment, Option<&Custom>, Suite) -> Result<usize>;

/// Without `takes_stored`, the teacher's own cases have no part in it.
fn export(flags: &Flags, takes_stored: bool, write: Write) -> Result<()> {
    let session = Session::new(flags.settings.clone())?;
    let custom = session.custom()?;
    let loaded = custom.is_none().then(|| session.load()).transpose()?;
    let assignment: &dyn Assignment = match (&custom, &loaded) {
        (Some(custom), _) => custom,
        (_, loaded) => &*loaded.as_ref().context("the assignment is not loaded")?.assignment,
    };
    session::refuse_guess(&session.flags, assignment)?;
    ensure!(
        assignment.scoring().is_none(),
        "a Kattis package cannot be exported; hand out its data/sample"
    );
    let seed = session.flags.generating.seed.map_or(0, Seed::number);
    let mut settings = session.flags.clone();
    if !takes_stored {
        if settings.stored.is_given() {
            terminal::note("The stored cases stay hidden; --reveal-corpus hands them out.");
            settings.generating.cases =
                custom.as_ref().is_some_and(|it| !it.can_generate()).then_some(0);
        }
        settings.stored = Default::default();
    }
    let suite = session::suite(&settings, assignment, seed, session.jobs())?;
    suite.warnings.iter().for_each(|warning| terminal::warn(warning));
    let cases = count(write(&session, assignment, custom.as_ref(), suite)?, "case");
    terminal::print_styled(&format!("Wrote {} with {cases}.\n", flags.out.display()))
}

pub fn pack(PackFlags { reveal_corpus, common }: PackFlags) -> Result<()> {
    export(&common, reveal_corpus, &|session, assignment, custom, mut suite| {
        let mut keys: toml::Table = session.flags.to_toml()?.parse()?;
        keys.retain(|key, _| PACKED_KEYS.contains(&key));
        if keys.contains_key("allow-read") {
            terminal::warn(
                "the pack names the paths of `allow-read`, which students need at the same places",
            );
        }
        // Beside generated cases, a teacher's own are hidden ones.
        suite.cases.retain(|case| case.origin != Origin::Stored || session.flags.stored.is_given());
        let hidden = Vec::from_iter(session.own_files().flat_map(Path::canonicalize));
        let pack = Pack::new((assignment, custom), &suite, session.scheme()?, keys, &hidden)?;
        let draft = session.workspace()?.folder("draft-")?;
        pack.write(draft.path())?;
        try_out(draft.path()).context("the pack would not work, and was not written")?;
        pack.write(&common.out).map(|()| pack.cases)
    })
}

/// Loads a pack as a student would, and has it judge the reference's answers.
fn try_out(folder: &Path) -> Result<()> {
    let mut settings = Settings::default();
    settings.topic.assignment = Some(folder.to_string_lossy().into());
    let session = Session::new(settings)?;
    let (assignment, comparison) = (session.load()?.assignment, session.comparison()?);
    let judge = |Given { name, input, expected, .. }: &Given| {
        let judgement =
            assignment.accepts(&Judged { name, input, expected, output: expected }, comparison)?;
        ensure!(
            judgement.is_right,
            "it rejects the reference's own answer to {}",
            crate::text::quote(input)
        );
        Ok(())
    };
    crate::parallel::map(assignment.given_cases(), session.jobs(), judge).into_iter().collect()
}

pub fn kattis(flags: Flags) -> Result<()> {
    let name = flags.out.file_name().unwrap_or_default().to_string_lossy();
    if !name.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit()) {
        terminal::warn(
            "a judge takes a package's name from its folder, and allows only lower-case letters and digits; rename it",
        );
    }
    export(&flags, true, &|session, assignment, custom, suite| {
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
        // A judge would call the reference's refusal of its arguments a crash.
        let answers = custom.and_then(|it| it.answers.as_ref());
        cases.retain(|case| {
            !bundle::is_bundle(&case.input)
                || !answers
                    .is_some_and(|it| it.reply(&case.input).is_ok_and(|it| it.has_complained))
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
