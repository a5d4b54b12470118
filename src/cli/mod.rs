//! Flags in, exit status out.

mod adjust;
mod audit;
mod check;
mod checking;
mod debug;
mod explain;
mod export;
mod flags;
mod generate;
mod grade;
mod new;
mod report;
mod rules;
mod run;
mod session;
mod terminal;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand};

use crate::sandbox::keeper;
use crate::settings_file;
pub use export::is_static_x86_64;

const EXAMPLES: &str = "\
Examples:
  tritree-check ./student-binary              check an executable
  tritree-check src/                          build and check a folder of sources
  tritree-check --cmd 'node tree.js'          check any command
  tritree-check explain input.txt             see what the reference does, line by line
  tritree-check gen --out tests               write a compact test suite
  tritree-check grade class.zip --out results grade a class

Exit status: 0 passed; 1 the submission or corpus is at fault; 2 wrong usage, bad input or our own failure.";

/// Checks a student's program against a reference, and explains each mistake
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(
    override_usage = "tritree-check SUBMISSION [OPTIONS]\n       tritree-check COMMAND [OPTIONS]"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Tell on standard error how each finding and mark came about; twice for every run
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Check one program (the default)
    Check(check::Flags),
    /// Prepare a finding for gdb, jdb or pdb, and print the command
    Debug(debug::Flags),
    /// Run the reference on an input
    Run(run::Flags),
    /// Show the reference step by step, with the rules that apply
    Explain(explain::Flags),
    /// List the assignment's rules and readings
    Rules(rules::Flags),
    /// Start an assignment of your own, from your solution and a few samples
    New(new::Flags),
    /// Write a corpus of NAME.in and NAME.out files
    Gen(generate::Flags),
    /// Check a corpus's answers or your own assignment, and say what their cases would miss
    Audit(audit::Flags),
    /// Grade a folder or archive of submissions
    Grade(grade::Flags),
    /// Rebuild the class pages and gradebook from stored results
    Report(report::Flags),
    /// Change one student's mark, or add a comment
    Adjust(adjust::Flags),
    /// Write feedback for a course site, the class's sources, or an autograder
    Export(export::Flags),
    /// Print a completion script for your shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// Who is at fault when all went as it should on our side.
enum Outcome {
    Fine,
    AtFault,
}

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.len() == 2 && arguments[1] == keeper::FLAG {
        return keeper::main();
    }
    let run = || {
        let arguments = with_subcommand_first(arguments)?;
        terminal::trace(Cli::parse_from(&arguments).verbose);
        crate::custom::until_settled(|| dispatch(&arguments))
    };
    match crate::parallel::without_panic(run) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::AtFault) => ExitCode::from(1),
        Err(error) => {
            terminal::error(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch(arguments: &[OsString]) -> Result<Outcome> {
    match Cli::parse_from(arguments).command {
        Command::Check(flags) => return check::run(flags, &arguments[2..]),
        Command::Debug(flags) => return debug::run(flags),
        Command::Audit(flags) => return audit::run(flags),
        Command::Run(flags) => run::run(flags)?,
        Command::Explain(flags) => explain::run(flags)?,
        Command::Rules(flags) => rules::run(flags)?,
        Command::New(flags) => new::run(flags)?,
        Command::Gen(flags) => generate::run(flags)?,
        Command::Grade(flags) => grade::run(flags)?,
        Command::Report(flags) => report::run(flags)?,
        Command::Adjust(flags) => adjust::run(flags)?,
        Command::Export(flags) => export::run(flags)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Cli::command(),
                env!("CARGO_PKG_NAME"),
                &mut script,
            );
            terminal::print_bytes(&script)?;
        }
        Command::Man => terminal::print_bytes(&manual()?)?,
    }
    Ok(Outcome::Fine)
}

/// One page, with a section for each subcommand's options.
fn manual() -> Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    // The subcommands have no pages of their own to refer to.
    let page = String::from_utf8(page)?.replace(r"tritree\-check\-", "").replace("(1)\n", "\n");
    let mut page = page.into_bytes();
    let cli = Cli::command();
    for (name, command) in
        all_commands(&cli).filter(|(_, command)| command.get_arguments().count() > 0)
    {
        let mut options = Vec::new();
        clap_mangen::Man::new(command.clone()).render_options_section(&mut options)?;
        let options = String::from_utf8_lossy(&options).replace(".SH ", ".SS ");
        page.extend(format!(".SH \"TRITREE-CHECK {}\"\n{options}", name.to_uppercase()).bytes());
    }
    Ok(page)
}

/// Each with its whole name, such as `export feedback`.
fn all_commands(cli: &clap::Command) -> impl Iterator<Item = (String, &clap::Command)> {
    cli.get_subcommands().flat_map(|outer| {
        let inner = outer
            .get_subcommands()
            .map(move |inner| (format!("{} {}", outer.get_name(), inner.get_name()), inner));
        [(outer.get_name().to_owned(), outer)].into_iter().chain(inner)
    })
}

/// Moves the subcommands before the flags, or puts `check` there if none is named.
fn with_subcommand_first(mut arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let cli = Cli::command();
    let takes_value = |word: &str| {
        let mut flags = all_commands(&cli).flat_map(|(_, command)| command.get_arguments());
        word == "-j"
            || flags.any(|flag| {
                flag.get_action().takes_values()
                    && !flag.is_require_equals_set()
                    && flag.get_long().is_some()
                    && word.strip_prefix("--") == flag.get_long()
            })
    };
    let (mut at, mut moved, mut command) = (1, 0, &cli);
    while let Some(word) = arguments
        .get(at)
        .map(|word| word.to_string_lossy().into_owned())
        .filter(|word| word != "--" && command.has_subcommands())
    {
        if at == 1 && ["-h", "--help", "-V", "--version", "help"].contains(&word.as_str()) {
            return Ok(arguments);
        } else if word.starts_with('-') {
            at += 1 + usize::from(takes_value(&word));
        } else if let Some(inner) = command.find_subcommand(&word) {
            arguments[1 + moved..=at].rotate_right(1);
            (at, moved, command) = (at + 1, moved + 1, inner);
        } else {
            if moved == 0 {
                refuse_misspelling(&word, &cli)?;
            }
            break;
        }
    }
    if moved == 0 && arguments.len() > 1 {
        arguments.insert(1, "check".into());
    }
    Ok(arguments)
}

fn refuse_misspelling(word: &str, cli: &clap::Command) -> Result<()> {
    if word.contains(['/', '.']) || Path::new(word).exists() {
        return Ok(());
    }
    match settings_file::closest(word, cli.get_subcommands().map(clap::Command::get_name)) {
        Some(name) => {
            bail!("`{word}` is neither a command nor a file; did you mean `{name}`?")
        }
        None => bail!(
            "`{word}` is neither a command nor a file; `tritree-check --help` lists the commands"
        ),
    }
}
