//! The interpreter, and how it is made to start an entry point.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result};

use super::calls::{Classes, write_driver};
use super::imports::Plan;
use crate::language::recipe::{Copy, Debugging, Maker};
use crate::sandbox::Worker;
use crate::submission::build::{tool, words};
use crate::submission::files::shebang;
use crate::submission::{Launch, Site, Warm};

/// A version manager's shim costs more than a whole case, so we ask it once what it stands for.
pub fn python() -> Result<PathBuf> {
    static REAL: OnceLock<Option<PathBuf>> = OnceLock::new();
    let on_path = tool(&["python3", "python"], "Python", "Python 3")?;
    if shebang(&on_path).is_none() {
        return Ok(on_path);
    }
    let ask = || {
        let mut command = Command::new(&on_path);
        // Not in the current folder, which may be a student's and could choose the version.
        command.args(["-I", "-c", "import sys; print(sys.executable)"]).current_dir("/");
        let answer = command.stdin(Stdio::null()).output().ok()?.stdout;
        Some(PathBuf::from(OsStr::from_bytes(answer.trim_ascii_end()))).filter(|it| it.is_file())
    };
    REAL.get_or_init(ask).clone().with_context(|| format!("{} does not work", on_path.display()))
}

/// The interpreter to use in place of `program`, if that is a Python.
pub fn as_python(program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?.to_str()?;
    (name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python").then_some(())?;
    match shebang(program) {
        None => Some(program.to_owned()),
        Some(_) if ["python", "python3"].contains(&name) => python().ok(),
        Some(_) => None,
    }
}

pub fn launch(site: &Site, python: &Path, script: &Path) -> Launch {
    let worker = vec![python.into(), "-c".into(), include_str!("worker.py").into(), script.into()];
    Launch {
        description: format!("Python, {}", script.file_name().unwrap_or_default().display()),
        argv: words([python, script]),
        bare_names: true,
        warm: site.warm.then(|| Warm {
            worker: Worker::Interpreter(worker),
            arguments: Vec::new(),
            can_converse: true,
        }),
        ..Launch::default()
    }
}

pub struct Script {
    pub python: PathBuf,
    pub entry: PathBuf,
    pub plan: Plan,
    /// For a module whose functions are called.
    pub classes: Option<Classes>,
}

impl Script {
    /// The script that is run. A starter is written to the `folder`.
    pub fn start(&self, root: &Path, folder: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
        let script = root.join(&self.entry);
        match &self.classes {
            Some(classes) => {
                let up = PathBuf::from_iter(self.entry.iter().skip(1).map(|_| ".."));
                write_driver(
                    script.parent().unwrap_or(root),
                    &up,
                    (&self.entry, &self.plan),
                    classes,
                )
            }
            None if self.needs_starter() => self.write_starter(&folder()?, root),
            None => Ok(script),
        }
    }

    fn needs_starter(&self) -> bool {
        self.plan.package.is_some() || !self.plan.folders.is_empty() || self.plan.alias.is_some()
    }

    /// A script that sets the path up as the student's IDE or `python -m` did, and starts the program.
    fn write_starter(&self, folder: &Path, root: &Path) -> Result<PathBuf> {
        // A string in JSON is one in Python too.
        let literal = |path: &Path| serde_json::Value::from(path.to_string_lossy()).to_string();
        let (script, plan) = (root.join(&self.entry), &self.plan);
        let own_folder = script.parent().unwrap_or(root);
        let mut later: Vec<PathBuf> = plan.folders.iter().map(|folder| root.join(folder)).collect();
        if let Some(alias) = &plan.alias {
            std::os::unix::fs::symlink(root, folder.join("out").join(alias))?;
            later.push(folder.join("out"));
        }
        let top = plan.package.as_ref().map(|package| root.join(package));
        let (first, start) = match top.as_deref().and_then(Path::parent) {
            Some(above) => {
                let module = literal(crate::language::dotted(script.strip_prefix(above)?).as_ref());
                later.push(own_folder.into());
                (above, format!("run_module({module}, run_name='__main__', alter_sys=True)"))
            }
            None => (own_folder, format!("run_path({}, run_name='__main__')", literal(&script))),
        };
        let later = Vec::from_iter(later.iter().map(|folder| literal(folder))).join(", ");
        let (starter, path) =
            (folder.join("start.py"), format!("sys.path[0] = {}", literal(first)));
        let text = format!("import runpy, sys\n{path}\nsys.path += [{later}]\nrunpy.{start}\n");
        Ok(fs::write(&starter, text).map(|()| starter)?)
    }
}

impl Maker for Script {
    fn launch(&self, site: &Site, copy: &Copy) -> Result<Launch> {
        let mut script = self.start(copy.root, || Ok(copy.folder.into()))?;
        if copy.aim.has_probe() {
            let files = copy.files.iter().map(|file| copy.root.join(file));
            let mut names = Vec::new();
            for path in [script.clone()].into_iter().chain(files) {
                names.push(path.strip_prefix(copy.folder)?.to_string_lossy().into_owned());
            }
            fs::write(copy.folder.join("files"), names.join("\0"))?;
            script.set_file_name("tritree-probe.py");
            fs::write(&script, include_str!("probe.py"))?;
        }
        Ok(launch(site, &self.python, &script))
    }

    fn launch_in_place(&self, site: &Site, home: &Path) -> Option<Launch> {
        (!self.needs_starter() && self.classes.is_none())
            .then(|| launch(site, &self.python, &home.join(&self.entry)))
    }

    /// pdb cannot give a program a file as its standard input, so a starter does.
    fn debugger(&self, debugging: &Debugging) -> Result<Vec<OsString>> {
        let Debugging { folder, submission, stdin, arguments, stop, .. } = debugging;
        let starter = folder.join("start_pdb.py");
        fs::write(&starter, include_str!("start_pdb.py"))?;
        let stop = stop.map(|(file, line)| format!("{}:{line}", submission.join(file).display()));
        let home = std::path::absolute(submission.join("."))?;
        let driver = self
            .classes
            .as_ref()
            .map(|it| write_driver(folder, &home, (&self.entry, &self.plan), it));
        let (stop, script) =
            (stop.unwrap_or_default(), driver.unwrap_or(Ok(submission.join(&self.entry)))?);
        let call = words([Path::new("python3"), &starter, stdin, stop.as_ref(), &script]);
        Ok([call, arguments.clone()].concat())
    }
}
