//! Standard output, standard error, the progress bar and Ctrl-C.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::class::Voice;
use crate::sandbox::Workspace;
use crate::text;

pub const BOLD: Style = Style::new().bold();
const INTERRUPTED: i32 = 130;

/// Ctrl-C takes this for good, so that no verdict is given on runs that it has disturbed.
static VERDICTS: Mutex<()> = Mutex::new(());

pub fn unless_interrupted() -> MutexGuard<'static, ()> {
    VERDICTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The keepers end their programs as soon as this process is gone.
pub fn workspace() -> Result<Workspace> {
    static MADE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
    let workspace = Workspace::new()?;
    if made().is_empty() {
        ctrlc::set_handler(move || {
            let _no_more_verdicts = unless_interrupted();
            made().iter().for_each(|path| _ = std::fs::remove_dir_all(path));
            std::process::exit(INTERRUPTED);
        })?;
    }
    made().push(workspace.path().into());
    Ok(workspace)
}

/// A reader that has had enough, such as `head`, is no error.
fn write_all(mut to: impl Write, bytes: &[u8]) -> Result<()> {
    let _verdict = unless_interrupted();
    match to.write_all(bytes).and_then(|()| to.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    write_all(io::stdout().lock(), bytes)
}

/// Colours are dropped for a pipe and under NO_COLOR.
pub fn print_styled(text: &str) -> Result<()> {
    write_all(anstream::stdout().lock(), text.as_bytes())
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_bytes((serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

/// Messages may quote students' file names, so each line is disarmed.
fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    let lines: Vec<String> = message.lines().map(text::printable).collect();
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{}", lines.join("\n"));
}

pub fn note(message: &str) {
    tell("", AnsiColor::White, message);
}

/// No, unless somebody sits at a terminal and says yes.
pub fn ask(question: &str) -> Result<bool> {
    use std::io::IsTerminal;
    let mut answer = String::new();
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        anstream::eprint!("{BOLD}{question} [y/N]{BOLD:#} ");
        std::io::stdin().read_line(&mut answer)?;
    }
    Ok(["y", "yes"].contains(&&*answer.trim().to_lowercase()))
}

pub fn warn(message: &str) {
    tell("warning: ", AnsiColor::Yellow, message);
}

pub fn error(error: &anyhow::Error) {
    let _verdict = unless_interrupted();
    tell("error: ", AnsiColor::Red, &format!("{error:#}"));
}

/// Events that quote a program's text must format it with `?`, which disarms it.
pub fn trace(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => tracing::Level::DEBUG,
        _ => tracing::Level::TRACE,
    };
    let events = tracing_subscriber::fmt().without_time().with_target(false).with_level(false);
    events.with_max_level(level).with_writer(io::stderr).init();
}

/// Drawn only on a terminal.
pub fn progress(total: usize, unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "{{prefix}}{{spinner}} {{bar:30}} {{pos}}/{{len}} {unit}  {{wide_msg}}"
    ));
    let bar = ProgressBar::new(total as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(std::time::Duration::from_millis(120));
    }
    bar.with_finish(ProgressFinish::AndClear)
}

/// The text goes when the bar does.
pub fn show_above(bar: &ProgressBar, text: &str) {
    let is_plain = anstream::AutoStream::choice(&io::stderr()) == anstream::ColorChoice::Never;
    bar.set_prefix(if is_plain {
        anstream::adapter::strip_str(text).to_string()
    } else {
        text.into()
    });
    bar.force_draw();
}

pub struct Terminal;

impl Voice for Terminal {
    fn say(&self, lines: &str) -> Result<()> {
        print_styled(lines)
    }

    fn warn(&self, message: &str) {
        warn(message);
    }
}
