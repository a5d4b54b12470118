//! `export gradescope`: an autograder zip around this very program.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;

use super::linkage::{finds_its_libraries, is_static_x86_64};
use crate::class::store::write_atomically;
use crate::cli::session::{self, Session};
use crate::cli::terminal;
use crate::sandbox::{self, toolchains};
use crate::settings::{Seed, Settings};
use crate::suite::stored;
use crate::text::{self, MIB};

/// Leaves room for a JVM's own needs, a second JVM and the checker, within Gradescope's 768 MB.
const MEMORY_MIB: f64 = 384.0;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tritree-check export gradescope --out autograder.zip --points 20"
)]
pub struct Flags {
    /// The zip to write
    #[arg(long, value_name = "ZIP")]
    out: PathBuf,
    /// A statically linked x86-64 Linux tritree-check [default: this one]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The assignment's full marks on Gradescope
    #[arg(long, value_name = "N", default_value_t = 100.0, value_parser = crate::cli::flags::points)]
    points: f64,
    /// Show students those of your own cases that could not be shrunk
    #[arg(long)]
    reveal_corpus: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(flags: Flags) -> Result<()> {
    let is_own = flags.binary.is_none();
    let path = flags.binary.map_or_else(sandbox::own_executable, Ok)?;
    let binary = text::read_file(&path, 512 * MIB)?;
    ensure!(
        is_static_x86_64(&binary) || is_own && finds_its_libraries(&binary),
        "{} is not a statically linked x86-64 Linux binary, and may not start on Gradescope; give the one from a release as --binary PATH, or build one with\n  \
         RUSTFLAGS='-C target-feature=+crt-static' cargo build --release --target x86_64-unknown-linux-gnu",
        path.canonicalize()?.display()
    );
    let mark = sandbox::keeper::NAME.as_bytes();
    if !binary.windows(mark.len()).any(|bytes| bytes == mark) {
        terminal::warn(&format!(
            "{} does not look like tritree-check; if it is not, nobody will be graded",
            path.display()
        ));
    }
    let session = Session::new(flags.settings)?;
    let (assignment, seed) = (
        session.load()?.assignment,
        session.flags.generating.seed.unwrap_or(Seed::Random).number(),
    );
    session::refuse_guess(&session.flags, &*assignment)?;
    if session.flags.late.is_some() {
        terminal::warn(
            "[late] is left out of the autograder; set a late policy in Gradescope itself",
        );
    }
    // What is wrong with the settings should show now, not in every student's results.
    session.checker(
        &*assignment,
        &session::suite(&session.flags, &*assignment, seed, session.jobs())?,
    )?;

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &Path, bytes: &[u8], runnable: bool| -> Result<()> {
        zip.start_file(
            name.to_string_lossy(),
            SimpleFileOptions::default().unix_permissions(if runnable { 0o755 } else { 0o644 }),
        )?;
        Ok(zip.write_all(bytes)?)
    };
    let options = format!(
        "--points {}{}",
        flags.points,
        if flags.reveal_corpus { " --reveal-corpus" } else { "" }
    );
    let compilers = Vec::from_iter(crate::language::ALL.iter().map(|it| it.profile().debian_setup));
    let setup =
        include_str!("../gradescope/setup.sh").replace("@LANGUAGES@", &compilers.join("\n"));
    add("setup.sh".as_ref(), setup.as_bytes(), true)?;
    add(
        "run_autograder".as_ref(),
        include_str!("../gradescope/run_autograder").replace("@OPTIONS@", &options).as_bytes(),
        true,
    )?;
    add("tritree-check".as_ref(), &binary, true)?;
    add("config.toml".as_ref(), config(&session, seed)?.as_bytes(), false)?;
    let custom = session.assignment_home();
    for (name, folder) in [
        ("corpus", session.flags.stored.corpus.as_deref()),
        ("extra", session.flags.stored.extra.as_deref()),
        ("assignment", custom.as_ref().map(|(folder, _)| &**folder)),
    ] {
        let Some(folder) = folder else { continue };
        for file in stored::list(folder)?
            .iter()
            .filter(|file| folder.join(file).canonicalize().ok() != flags.out.canonicalize().ok())
        {
            let path = folder.join(file);
            add(
                &Path::new(name).join(file),
                &text::read_file(&path, 256 * MIB)?,
                toolchains::is_executable(&path),
            )?;
        }
    }
    if let Some(input) = &session.flags.stored.input {
        add("input.txt".as_ref(), &stored::read_input(input)?, false)?;
    }
    write_atomically(&flags.out, &zip.finish()?.into_inner())
        .with_context(|| format!("cannot write {}", flags.out.display()))?;
    terminal::print_styled(&format!(
        "Wrote {} (seed {seed}). Upload it as the assignment's autograder.\n",
        flags.out.display()
    ))
}

/// The settings as a file, with paths as they are inside the zip.
fn config(session: &Session, seed: u64) -> Result<String> {
    let mut settings = Settings { format: None, late: None, ..session.flags.clone() };
    settings.generating.seed = Some(Seed::Fixed(seed));
    settings.running.memory_limit.get_or_insert(MEMORY_MIB);
    settings.running.jobs.jobs.get_or_insert(1);
    settings.each_path(&mut |name, path| match name {
        "assignment" => {
            *path = Path::new(name).join(session.assignment_home().unwrap_or_default().1)
        }
        "corpus" | "extra" => *path = name.into(),
        "input" => *path = "input.txt".into(),
        _ => {}
    });
    settings.to_toml()
}
