//! Drives the binary as a user would.
#![allow(dead_code, reason = "the sweeps in bench/ use only a part")]

pub mod findings;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde::Deserialize;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tritree-check");

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Says so and returns false if the tool is missing. In CI that is a failure.
pub fn have(tool: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    if !found {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "`{tool}` is not installed");
        // Past the test harness's capture, which would hide it.
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped: `{tool}` is not installed\n").as_bytes(),
        );
    }
    found
}

/// A scratch folder, which is also the current folder of the commands run in it.
pub struct Scratch {
    folder: tempfile::TempDir,
    pub cache: tempfile::TempDir,
}

/// Without a reference or rules, a failure is told as it is, which spares a test of running programs
/// the diagnosis. The flag that names it is [`PLAIN`].
pub const PLAIN_ASSIGNMENT: (&str, &str) = ("plain/assignment.toml", "name = \"plain\"\n");
pub const PLAIN: &str = "--assignment=plain";

fn new_folder() -> tempfile::TempDir {
    tempfile::Builder::new().prefix("test-").tempdir().unwrap()
}

impl Scratch {
    /// Builds are kept by their content, so all tests share them.
    pub fn new() -> Self {
        let (scratch, shared) = (
            Self { folder: new_folder(), cache: new_folder() },
            Path::new(env!("CARGO_TARGET_TMPDIR")),
        );
        let own = scratch.cache.path().join("tritree-check");
        fs::create_dir_all(&own).and_then(|()| fs::create_dir_all(shared.join("builds"))).unwrap();
        std::os::unix::fs::symlink(shared.join("builds"), own.join("builds")).unwrap();
        scratch
    }

    pub fn with_empty_cache(self) -> Self {
        Self { cache: new_folder(), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn script(&self, name: &str, content: &str) -> PathBuf {
        let path = self.write(name, content);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(self.folder.path());
        command.env("XDG_CACHE_HOME", self.cache.path());
        // Hints take longer than the check, so a test that wants them has to say so.
        let is_check = arguments.first().is_some_and(|word| *word == "check" || word.contains('.'));
        if is_check && !arguments.iter().any(|word| word.starts_with("--hints") || *word == "--") {
            command.arg("--hints=none");
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// The JSON report of `check`.
    pub fn check(&self, arguments: &[&str]) -> Value {
        self.run(&[&["check", "--format", "json"], arguments].concat()).json()
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }
}

/// A right solution under tests/programs, such as `tritree/c/solution.c`, and its one-fault variants.
pub struct Subject {
    pub source: String,
    pub faults: Vec<Fault>,
}

#[derive(Deserialize)]
pub struct Fault {
    pub name: String,
    #[serde(default)]
    pub groups: Vec<String>,
    #[serde(default)]
    pub field: bool,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
struct Edit {
    find: String,
    replace: String,
}

impl Subject {
    pub fn load(path: &str) -> Self {
        #[derive(Deserialize, Default)]
        struct Table {
            fault: Vec<Fault>,
        }
        let path = project("tests/programs").join(path);
        let table = fs::read_to_string(path.with_file_name("faults.toml"));
        let table: Table = table.map(|text| toml::from_str(&text).unwrap()).unwrap_or_default();
        Self { source: fs::read_to_string(path).unwrap(), faults: table.fault }
    }

    pub fn with(&self, names: &[&str]) -> String {
        let fault = |name: &&str| {
            self.faults
                .iter()
                .find(|fault| fault.name == *name)
                .unwrap_or_else(|| panic!("no fault {name}"))
        };
        let edits = names.iter().flat_map(|name| &fault(name).edits);
        edits.fold(self.source.clone(), |source, edit| {
            replace_once(&source, &edit.find, &edit.replace)
        })
    }
}

#[track_caller]
pub fn replace_once(source: &str, find: &str, replace: &str) -> String {
    assert_eq!(source.matches(find).count(), 1, "{find}");
    source.replace(find, replace)
}

/// Runs a command line that is split as a shell would.
pub fn run(scratch: &Scratch, line: &str) -> Run {
    let words = shlex::split(line).unwrap();
    scratch.run(&Vec::from_iter(words.iter().map(String::as_str)))
}

#[track_caller]
pub fn succeed(scratch: &Scratch, line: &str) -> Run {
    let run = run(scratch, line);
    assert_eq!(run.status, Some(0), "{line}: {run:?}");
    run
}

#[track_caller]
pub fn assert_refused(scratch: &Scratch, line: &str, cause: &str) {
    let run = run(scratch, line);
    assert!(run.status == Some(2) && run.stderr.contains(cause), "{line}: {run:?}");
}
