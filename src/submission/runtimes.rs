//! The JDK and the Python interpreter, and the options that they run with.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::build::{tool, words};
use super::language::shebang;
use super::site::Site;
use crate::sandbox::{Ending, Job, Limits, Policy, Purpose, Runner, Sink, toolchains};
use crate::text::{self, MIB};

/// No second compiler, few fresh pages, and the shared classes left where they were mapped.
pub const BRISK_OPTIONS: &[&str] = &[
    "-XX:TieredStopAtLevel=1",
    "-XX:MaxNewSize=4m",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:ArchiveRelocationMode=0",
];

pub fn javac() -> Result<Vec<OsString>> {
    let in_java_home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
    let javac =
        tool(&["javac"], "Java", "a JDK, such as the package default-jdk").or_else(|missing| {
            in_java_home.filter(|path| toolchains::is_executable(path)).ok_or(missing)
        })?;
    let mut call = words([javac]);
    // Inline concatenation spares each freshly loaded class a slow bootstrap.
    call.extend(words([
        "-J-XX:+IgnoreUnrecognizedVMOptions",
        "-J-XX:+UseSerialGC",
        "-J-XX:TieredStopAtLevel=1",
        "-J-XX:+UnlockDiagnosticVMOptions",
        "-J-XX:ArchiveRelocationMode=0",
        "-J-XX:-UsePerfData",
        "-J-Xmx768m",
    ]));
    call.extend(words(["-encoding", "UTF-8", "-proc:none", "-nowarn", "-XDstringConcat=inline"]));
    Ok(call)
}

/// The `java` that belongs to the compiler, since another may be too old for its classes.
pub fn java() -> Result<PathBuf> {
    let beside_javac = javac()
        .ok()
        .and_then(|call| Some(Path::new(&call[0]).canonicalize().ok()?.with_file_name("java")));
    beside_javac.filter(|path| path.exists()).map_or_else(|| tool(&["java"], "Java", "a JDK"), Ok)
}

/// The heap is the memory limit. A JVM does not start under a limit on its address space.
pub fn options(site: &Site) -> Vec<String> {
    let heap = format!("-Xmx{}m", (site.limits.memory / MIB as u64).max(8));
    let fixed = [
        "-XX:+IgnoreUnrecognizedVMOptions",
        // The JVM's own warnings would go to standard output, and spoil a right answer.
        "-Xlog:disable",
        "-XX:+ExitOnOutOfMemoryError",
        "-XX:+DisplayVMOutputToStderr",
        // Otherwise a stack overflow takes several times the stack's size in memory, and seconds.
        "-XX:StackReservedPages=0",
        "-XX:-UsePerfData",
        "-Dfile.encoding=UTF-8",
        "-Djava.io.tmpdir=.",
    ];
    fixed.map(String::from).into_iter().chain([heap, stack_option(site)]).collect()
}

pub fn jvm(site: &Site) -> Result<Vec<OsString>> {
    Ok([words([java()?]), words(options(site)), words(["-XX:+UseSerialGC"])].concat())
}

/// What a JVM needs beside its heap.
pub fn jvm_overhead(site: &Site) -> u64 {
    160 * MIB as u64 + site.limits.stack
}

fn stack_option(site: &Site) -> String {
    // The JVM's own bounds.
    format!("-Xss{}m", (site.limits.stack / MIB as u64).clamp(1, 1024))
}

/// A JVM that cannot start would look like a program that crashes.
pub fn ensure_jvm_starts(site: &Site) -> Result<()> {
    if site.found.jvm_starts.get().is_some() {
        return Ok(());
    }
    let argv = [jvm(site)?, words(["-version"])].concat();
    let policy = site.policy(|access| toolchains::allow_tool(access, argv[0].as_ref()));
    let limits = Limits { cpu_seconds: 10.0, stack: site.limits.stack, ..Limits::DEFAULT };
    let job = Job { sink: Sink::Merged, ..Job::plain(argv, b"", limits) };
    let mut runner = Runner::start(site.workspace, &policy, Purpose::Cases)?;
    let outcome = runner.run(&job)?;
    if outcome.ending != Ending::Exited(0) {
        runner.rule_out_host(&job, &outcome).context("no JVM can start")?;
    }
    ensure!(
        outcome.ending == Ending::Exited(0),
        "no JVM can start on this machine; `java -version` says:\n{}",
        text::escape_invalid(&outcome.output)
    );
    site.found.jvm_starts.get_or_init(|| ());
    Ok(())
}

/// Lets a JVM that some wrapper starts run as ours would.
pub fn prepare_for_wrappers(policy: &mut Policy, site: &Site) {
    // One processor makes the JVM pick its smallest collector, unless the command names another.
    let heap = format!("-Xmx{}", site.limits.memory / 4 * 3 / 1024 * 1024);
    let options = [options(site), vec![heap, "-XX:ActiveProcessorCount=1".into()]].concat();
    policy.environment.push(("JAVA_TOOL_OPTIONS".into(), options.join(" ").into()));
    // The launcher sizes the main thread's stack, and reads only this variable.
    policy.environment.push(("JDK_JAVA_OPTIONS".into(), stack_option(site).into()));
}

/// A version manager's shim costs more than a whole case, so we ask it once what it stands for.
pub fn python(site: &Site) -> Result<PathBuf> {
    let on_path = tool(&["python3", "python"], "Python", "Python 3")?;
    if shebang(&on_path).is_none() {
        return Ok(on_path);
    }
    let ask = || {
        let mut command = Command::new(&on_path);
        // Not in the current folder, which may be a student's and could choose the version.
        command
            .args(["-I", "-c", "import sys; print(sys.executable)"])
            .current_dir("/")
            .stdin(Stdio::null());
        let answer = command.output().ok()?.stdout;
        Some(PathBuf::from(OsStr::from_bytes(answer.trim_ascii_end())))
            .filter(|path| path.is_file())
    };
    site.found
        .python
        .get_or_init(ask)
        .clone()
        .with_context(|| format!("{} does not work", on_path.display()))
}

/// The interpreter to use in place of `program`, if that is a Python.
pub fn as_python(site: &Site, program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?.to_str()?;
    (name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python").then_some(())?;
    match shebang(program) {
        None => Some(program.to_owned()),
        Some(_) if ["python", "python3"].contains(&name) => python(site).ok(),
        Some(_) => None,
    }
}
