//! The JDK, and how a JVM is started: plain, tuned for a short run, or as a warm worker.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::calls;
use super::compiler::Compiler;
use crate::sandbox::{
    Ending, Job, Limits, Outcome, Policy, Purpose, Runner, STDERR_PART, Sink, Worker, toolchains,
};
use crate::submission::build::{Builder, tool, words};
use crate::submission::command::{Adopted, Command};
use crate::submission::files::extension;
use crate::submission::{Launch, Site, Warm, listing};
use crate::text::{self, MIB};

/// No second compiler, few fresh pages, and the shared classes left where they were mapped.
const SHORT_RUN: &[&str] = &[
    "-XX:TieredStopAtLevel=1",
    "-XX:MaxNewSize=4m",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:ArchiveRelocationMode=0",
];

const START_FAILS: &[&str] = &[
    "during initialization of VM",
    "Could not create the Java Virtual Machine",
    "insufficient memory for the Java",
];
const WORKER: [(&str, &str); 5] = [
    ("Worker.java", include_str!("Worker.java")),
    ("Loader.java", include_str!("Loader.java")),
    ("ClassFile.java", include_str!("ClassFile.java")),
    ("Runtime.java", include_str!("Runtime.java")),
    ("Compiler.java", include_str!("Compiler.java")),
];

/// What the submissions of one run share.
#[derive(Default)]
pub struct Found {
    worker: OnceLock<Option<TempDir>>,
    /// Those that no build is using.
    pub compilers: Mutex<Vec<Compiler>>,
    has_started: OnceLock<()>,
}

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
fn java() -> Result<PathBuf> {
    let beside_javac = javac()
        .ok()
        .and_then(|call| Some(Path::new(&call[0]).canonicalize().ok()?.with_file_name("java")));
    beside_javac.filter(|path| path.exists()).map_or_else(|| tool(&["java"], "Java", "a JDK"), Ok)
}

/// The heap is the memory limit. A JVM does not start under a limit on its address space.
fn options(site: &Site) -> Vec<String> {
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

fn jvm(site: &Site) -> Result<Vec<OsString>> {
    Ok([words([java()?]), words(options(site)), words(["-XX:+UseSerialGC"])].concat())
}

fn stack_option(site: &Site) -> String {
    // The JVM's own bounds.
    format!("-Xss{}m", (site.limits.stack / MIB as u64).clamp(1, 1024))
}

/// A JVM that cannot start would look like a program that crashes.
pub fn ensure_starts(site: &Site) -> Result<()> {
    let found = site.found.get::<Found>();
    if found.has_started.get().is_some() {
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
    found.has_started.get_or_init(|| ());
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

/// A program can print what a JVM would, so we see for ourselves.
pub fn doubts_start(outcome: &Outcome, runner: &mut Runner, job: &Job) -> Result<bool> {
    let Some(Ok(java)) = has_failed(outcome).then(java) else { return Ok(false) };
    let options = job.argv.iter().filter(|word| word.as_encoded_bytes().starts_with(b"-X"));
    let argv = [words([java]), words(options), words(["-version"])].concat();
    let trial = runner.run(&Job::plain(argv, b"", Limits { cpu_seconds: 10.0, ..job.limits }))?;
    if has_failed(&trial) {
        runner.rule_out_host(job, &trial)?;
        let said = text::escape_invalid(&[trial.output, trial.stderr].concat());
        bail!("no JVM can start on this machine; `java -version` says:\n{said}");
    }
    Ok(true)
}

fn has_failed(outcome: &Outcome) -> bool {
    let says = |stream: &[u8]| {
        let start = String::from_utf8_lossy(&stream[..stream.len().min(STDERR_PART)]);
        START_FAILS.iter().any(|sign| start.contains(sign))
    };
    says(&outcome.stderr) || outcome.ending != Ending::Exited(0) && says(&outcome.output)
}

pub fn joined(class_path: &[PathBuf]) -> OsString {
    words(class_path).join(OsStr::new(":"))
}

fn launch(site: &Site, description: String, arguments: &[OsString]) -> Result<Launch> {
    ensure_starts(site)?;
    Ok(Launch {
        description,
        argv: [&jvm(site)?, arguments].concat(),
        bare_names: true,
        overhead: 160 * MIB as u64 + site.limits.stack,
        ..Launch::default()
    })
}

pub fn launch_jar(site: &Site, jar: &Path) -> Result<Launch> {
    let name = jar.file_name().unwrap_or_default().display();
    launch(site, format!("Java, {name}"), &["-jar".into(), jar.into()])
}

/// None for a name that the launcher would take for an option.
pub fn launch_class(site: &Site, class_path: &[PathBuf], class: &str) -> Result<Option<Launch>> {
    if class.starts_with(['-', '@']) {
        return Ok(None);
    }
    let arguments = vec!["-cp".into(), joined(class_path), class.into()];
    let plain = launch(site, format!("Java, class {class}"), &arguments)?;
    let for_short_run = Some([jvm(site)?, words(SHORT_RUN), arguments].concat());
    Ok(Some(Launch { for_short_run, warm: warm(site, &joined(class_path), class), ..plain }))
}

/// The driver of calls, on these classes.
pub fn launch_calls(site: &Site, class_path: &[PathBuf], names: &[OsString]) -> Result<Launch> {
    let all = [&[driver_classes(site)?], class_path].concat();
    let launch = launch_class(site, &all, calls::MAIN)?.context("no class to start")?;
    // The worker has the driver already, and so keeps it compiled from one case to the next.
    let warm = warm(site, &joined(class_path), calls::MAIN)
        .map(|it| Warm { arguments: names.into(), ..it });
    let [argv, short] =
        [launch.argv, launch.for_short_run.unwrap_or_default()].map(|it| [&it, names].concat());
    Ok(Launch { argv, for_short_run: Some(short), warm, ..launch })
}

pub fn driver_classes(site: &Site) -> Result<PathBuf> {
    worker_classes(site).context("the driver of calls does not compile; it needs Java 11 or later")
}

/// The folder with our own classes. Without one, fresh JVMs do all the work.
pub fn worker_classes(site: &Site) -> Option<PathBuf> {
    let has_calls = site.terms.calls.is_some();
    let compile = || -> Result<Option<TempDir>> {
        let folder = site.workspace.folder("worker-")?;
        let mut call = [javac()?, words(["-d", "."])].concat();
        for (name, source) in
            WORKER.into_iter().chain(calls::SOURCES.into_iter().filter(|_| has_calls))
        {
            std::fs::write(folder.path().join(name), source)?;
            call.push(name.into());
        }
        let mut builder = Builder::new(site);
        builder.may_be_warm = false;
        let built = builder.compile(&call, folder.path())?;
        Ok(built.is_ok().then_some(folder).inspect(|folder| site.found.share(folder.path())))
    };
    let found = (site.warm || has_calls).then(|| site.found.get::<Found>())?;
    Some(found.worker.get_or_init(|| compile().ok().flatten()).as_ref()?.path().into())
}

pub fn warm(site: &Site, class_path: &OsStr, main_class: &str) -> Option<Warm> {
    // The fresh runs verify the classes.
    let own = words([
        "-XX:-BytecodeVerificationRemote",
        "-XX:MaxNewSize=16m",
        "-XX:MaxJavaStackTraceDepth=16",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-cp",
    ]);
    let classes = site.warm.then(|| worker_classes(site))??;
    let start =
        words([classes.as_os_str(), "tritree.Worker".as_ref(), class_path, main_class.as_ref()]);
    let argv = [jvm(site).ok()?, words(SHORT_RUN), own, start].concat();
    Some(Warm { worker: Worker::Interpreter(argv), arguments: Vec::new(), can_converse: true })
}

pub fn adopt(site: &Site, command: &Command) -> Result<Adopted> {
    let Command { program, arguments, folder } = *command;
    let mut adopted =
        Adopted { start: words([program]), overhead: site.limits.stack, ..Adopted::default() };
    let flags = ["-cp", "-classpath", "--class-path", "-jar"];
    if !arguments.iter().any(|word| flags.contains(&&**word)) {
        adopted.start.extend(["-cp".into(), folder.into()]);
        adopted.files = listing::walk(folder, site.is_secret).unwrap_or_default();
        adopted.files.retain(|file| extension(file) == "class");
    }
    if java().is_ok_and(|ours| ours.canonicalize().ok() == program.canonicalize().ok()) {
        ensure_starts(site)?;
        if let [_, flag, classes, class, rest @ ..] =
            &[&adopted.start[..], &words(arguments)].concat()[..]
            && flag == "-cp"
            && Path::new(classes).is_dir()
            && let Some(class) = class.to_str().filter(|class| !class.starts_with('-'))
        {
            adopted.warm =
                warm(site, classes, class).map(|it| Warm { arguments: rest.into(), ..it });
        }
    }
    Ok(adopted)
}
