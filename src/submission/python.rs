//! Python: the real interpreter behind any shim, and the files that could be the program.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::build::{Builder, Built, argument, tool, words};
use super::sources::{SourceFile, Sources};
use super::{Launch, MAX_LAUNCHES, Site, is_named, prebuilt, unlikeliness, warm};

/// A version manager's shim costs more than a whole case, so we ask it once what it stands for.
pub fn interpreter(site: &Site) -> Result<PathBuf> {
    let on_path = tool(&["python3", "python"], "Python", "Python 3")?;
    if prebuilt::interpreter(&on_path).is_none() {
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

pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    files: &[&SourceFile],
    main: Option<&str>,
) -> Result<Built> {
    let python = interpreter(builder.site)?;
    let is_imported = |file: &SourceFile| {
        let imports = |other: &&SourceFile| {
            let mut lines = other.text.lines().filter(|line| line.contains("import "));
            other.path != file.path && lines.any(|line| super::sources::mentions(line, &file.path))
        };
        files.iter().any(imports)
    };
    let mut entries: Vec<&SourceFile> =
        files.iter().copied().filter(|file| is_named(main, &file.path)).collect();
    entries.retain(|file| !file.path.ends_with("__init__.py") || files.len() == 1);
    entries.sort_by_cached_key(|file| {
        let rank = unlikeliness(&file.path.to_string_lossy());
        (rank / 2, !file.text.contains("__main__") && is_imported(file), rank)
    });
    entries.truncate(MAX_LAUNCHES);
    let compile = words([
        python.as_os_str(),
        "-I".as_ref(),
        "-m".as_ref(),
        "compileall".as_ref(),
        "-q".as_ref(),
    ]);
    // Compiled modules also spare every case the parsing.
    let all = [compile.clone(), words(files.iter().map(|file| argument(&file.path)))].concat();
    if let Err(log) = builder.run(all, &sources.root)? {
        let is_broken = |file: &SourceFile| log.contains(&format!("{}'...", file.path.display()));
        if entries.first().is_some_and(|entry| is_broken(entry))
            || files.iter().any(|file| is_broken(file) && is_imported(file))
        {
            builder.vouch_for_tool(compile, "trial.py", "pass")?;
            return Ok(Err(log));
        }
    }
    let launches =
        entries.iter().map(|file| launch(builder.site, &python, &sources.root.join(&file.path)));
    Ok(Ok(launches.collect()))
}

pub fn launch(site: &Site, python: &Path, script: &Path) -> Launch {
    Launch {
        description: format!("Python, {}", script.file_name().unwrap_or_default().display()),
        argv: words([python, script]),
        bare_names: true,
        warm: warm::python(site, python, script),
        ..Launch::default()
    }
}

/// The interpreter to use in place of `program`, if that is a Python.
pub fn resolve(site: &Site, program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?.to_str()?;
    (name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python").then_some(())?;
    match prebuilt::interpreter(program) {
        None => Some(program.to_owned()),
        Some(_) if ["python", "python3"].contains(&name) => interpreter(site).ok(),
        Some(_) => None,
    }
}
