//! `run`: the reference on one input.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use super::session::Session;
use super::terminal;
use crate::assignment::Assignment;
use crate::bundle::Bundle;
use crate::settings::Topic;
use crate::suite::stored;
use crate::text::{self, MAX_INPUT};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tritree-check run input.txt output.txt\n  echo '1 2 3 # # #' | tritree-check run --assignment nary"
)]
pub struct Flags {
    /// [default: standard input]
    input: Option<PathBuf>,
    /// [default: standard output]
    output: Option<PathBuf>,
    #[command(flatten)]
    topic: Topic,
}

/// A path, unless it is `-`.
pub fn file(path: &Option<PathBuf>) -> Option<&Path> {
    path.as_deref().filter(|path| *path != Path::new("-"))
}

/// The input as programs get it, and what to call it.
pub fn read(path: Option<&Path>, assignment: &dyn Assignment) -> Result<(Vec<u8>, String)> {
    if let Some(path) = path {
        return Ok((stored::read_alone(path, assignment)?, path.display().to_string()));
    }
    // A command starts anew if the reference takes an answer back, and a stream cannot be read twice.
    static READ: OnceLock<Vec<u8>> = OnceLock::new();
    let read = || {
        let bytes = text::read_limited(std::io::stdin().lock(), MAX_INPUT)?;
        anyhow::Ok(text::unix_line_ends(&text::decode(&bytes)?).into_owned())
    };
    let input = READ.get().cloned().map_or_else(read, Ok).context("cannot read standard input")?;
    Ok((stored::as_fed(READ.get_or_init(|| input).clone(), assignment), "standard input".into()))
}

pub fn run(flags: Flags) -> Result<()> {
    let session = Session::new(flags.topic)?;
    let assignment = session.load()?.assignment;
    let (from, to) = (file(&flags.input), file(&flags.output));
    let identity = |path: &Path| {
        path.metadata().ok().filter(|found| found.is_file()).map(|found| (found.dev(), found.ino()))
    };
    if let Some(to) = to {
        let source = identity(from.unwrap_or(Path::new("/dev/stdin")));
        ensure!(
            source.is_none() || source != identity(to),
            "{} is the input too, and would be destroyed; name another output file",
            to.display()
        );
    }
    let (input, name) = read(from, &*assignment)?;
    let mut answer = assignment.solve(&input).context(name.clone())?;
    if let Some(Bundle { status, files, stream, .. }) = Bundle::parse(&answer.output) {
        let written = files.iter().map(|(name, bytes)| {
            format!("writes {} to `{name}`", text::count(bytes.len(), "byte"))
        });
        let deeds = Vec::from_iter(written.chain(status.map(|it| format!("exits with {it}"))));
        answer.remark = (!deeds.is_empty())
            .then(|| text::printable(&format!("the reference {}", deeds.join(", "))));
        answer.output = stream;
    }
    match to {
        Some(path) => match std::fs::write(path, &answer.output) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => {}
            written => written.with_context(|| format!("cannot write {}", path.display()))?,
        },
        None => terminal::print_bytes(&answer.output)?,
    }
    answer.remark.inspect(|remark| terminal::note(&format!("{name}: {remark}")));
    Ok(())
}
