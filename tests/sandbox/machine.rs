//! Runs the checker in each set-up, on a program that tries one thing.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::common::{BINARY, PLAIN, PLAIN_ASSIGNMENT, Run, Scratch, have, project};

const NOBODY: u32 = 65534;
pub const OFF: &[&str] = &["--sandbox", "off"];

static HELPERS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    for name in ["launcher", "subject"] {
        let mut cc = Command::new("cc");
        cc.arg(project(&format!("tests/sandbox/{name}.c"))).args(["-pthread", "-o"]);
        // Another test process may be running the one that is there.
        let new = folder.join(format!("{name}-{}", std::process::id()));
        assert!(cc.arg(&new).status().unwrap().success());
        fs::rename(new, folder.join(name)).unwrap();
    }
    folder
});

/// The launcher's flags for each set-up that this user can make.
static SETUPS: LazyLock<&[&str]> = LazyLock::new(|| {
    if rustix::process::geteuid().is_root() {
        return &["-", "n", "nu"];
    }
    let _ = writeln!(std::io::stderr(), "skipped: the set-ups for root, since this user is not");
    &["-", "n"]
});

pub struct Machine {
    pub scratch: Scratch,
    pub flags: String,
    pub checker: PathBuf,
}

/// As it is, without namespaces, and unprivileged without namespaces.
pub fn machines() -> impl Iterator<Item = Machine> {
    let setups = if have("cc") { *SETUPS } else { &[] };
    setups.iter().map(|flags| Machine::new(flags))
}

/// In another process: a file that any of our threads has open for writing cannot be executed.
pub fn install(from: impl AsRef<Path>, to: &Path) {
    assert!(Command::new("cp").arg(from.as_ref()).arg(to).status().unwrap().success());
}

impl Machine {
    fn new(flags: &str) -> Self {
        println!("set-up {flags}");
        let this = Self { scratch: Scratch::new(), flags: flags.into(), checker: BINARY.into() };
        fs::set_permissions(this.scratch.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        for folder in ["", "home", "tmp", "bin"] {
            fs::create_dir_all(this.scratch.path(folder)).unwrap();
            this.hand_over(&this.scratch.path(folder));
        }
        let case =
            [("print.txt", "Print()\n"), ("case/1.in", "Print()\n"), ("case/1.out", "root\n")];
        for (name, content) in case.into_iter().chain([PLAIN_ASSIGNMENT]) {
            this.scratch.write(name, content);
        }
        install(HELPERS.join("subject"), &this.scratch.path("subject"));
        this
    }

    /// To the user that the checker runs as, so that only the sandbox stands in the way.
    pub fn hand_over(&self, path: &Path) {
        if self.flags.contains('u') {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }

    pub fn file(&self, name: &str, content: &str) -> String {
        let path = self.scratch.write(name, content);
        self.hand_over(&path);
        path.display().to_string()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let at = |name| self.scratch.path(name);
        let mut command = Command::new(HELPERS.join("launcher"));
        command.arg(&self.flags).arg(&self.checker).args(arguments).current_dir(at(""));
        let path = format!("{}:{}", at("bin").display(), std::env::var("PATH").unwrap());
        command.env("HOME", at("home")).env("TMPDIR", at("tmp")).env("PATH", path);
        command.env_remove("XDG_CACHE_HOME").env("COURSE_TOKEN", "made up");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let arguments = [&["check", "--format", "json"], arguments].concat();
        self.command(&arguments).output().unwrap().into()
    }

    /// The report on the single case `Print()`.
    pub fn check(&self, arguments: &[&str]) -> Value {
        self.run(&[&[PLAIN, "--corpus=case", "--io=stdio", "--hints=none"], arguments].concat())
            .json()
    }

    pub fn attempt(&self, action: &str, argument: &str, flags: &[&str]) -> Value {
        self.check(&[&["--cmd", &format!("./subject {action} @{argument}")], flags].concat())
    }

    /// The same attempt has to get through with the sandbox off.
    #[track_caller]
    pub fn assert_denied(&self, action: &str, argument: &str) {
        assert_passed(&self.attempt(action, argument, &[]));
        let control = self.attempt(action, argument, OFF);
        assert_eq!(control["verdict"], "fail", "{action} {argument} fails with no sandbox too");
    }

    /// The subject's processes, found by this machine's own folder in their command lines.
    pub fn processes(&self) -> usize {
        let subject = self.scratch.path("").canonicalize().unwrap();
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let lines = entries.flat_map(|entry| fs::read(entry.path().join("cmdline")));
        lines.filter(|line| line.starts_with(subject.as_os_str().as_encoded_bytes())).count()
    }

    pub fn is_tidy(&self) -> bool {
        self.processes() == 0 && fs::read_dir(self.scratch.path("tmp")).unwrap().count() == 0
    }
}

#[track_caller]
pub fn assert_passed(report: &Value) {
    assert_eq!(report["verdict"], "pass", "{report:#}");
}

#[track_caller]
pub fn assert_found(report: &Value, kind: &str) {
    assert_eq!(report["findings"][0]["kind"], kind, "{report:#}");
}
