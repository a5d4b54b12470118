//! How to start a Java class, a Python script, or any file that is ready to run.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::build::{MissingTool, words};
use super::language::{extension, shebang};
use super::program::Launch;
use super::site::Site;
use super::{class_file, runtimes, warm};
use crate::sandbox::toolchains;
use crate::text::{self, MIB};

pub fn joined(class_path: &[PathBuf]) -> OsString {
    words(class_path).join(OsStr::new(":"))
}

fn in_jvm(site: &Site, description: String, arguments: Vec<OsString>) -> Result<Launch> {
    runtimes::ensure_jvm_starts(site)?;
    Ok(Launch {
        description,
        argv: [runtimes::jvm(site)?, arguments].concat(),
        bare_names: true,
        overhead: runtimes::jvm_overhead(site),
        ..Launch::default()
    })
}

/// None for a name that the launcher would take for an option.
pub fn java_class(site: &Site, class_path: &[PathBuf], class: &str) -> Result<Option<Launch>> {
    if class.starts_with(['-', '@']) {
        return Ok(None);
    }
    let arguments = vec!["-cp".into(), joined(class_path), class.into()];
    Ok(Some(Launch {
        brisk_options: runtimes::BRISK_OPTIONS,
        warm: warm::java(site, &joined(class_path), class),
        ..in_jvm(site, format!("Java, class {class}"), arguments)?
    }))
}

pub fn python_script(site: &Site, python: &Path, script: &Path) -> Launch {
    Launch {
        description: format!("Python, {}", script.file_name().unwrap_or_default().display()),
        argv: words([python, script]),
        bare_names: true,
        warm: warm::python(site, python, script),
        ..Launch::default()
    }
}

/// None for a class without a `main`.
pub fn of_file(site: &Site, path: &Path) -> Result<Option<Launch>> {
    let name = path.file_name().unwrap_or_default().display();
    let plain = |description, argv| Launch { description, argv, ..Launch::default() };
    if extension(path) == "class" {
        let class = class_file::main_class(&text::read_file(path, 64 * MIB)?);
        let root = class.as_ref().and_then(|class| path.ancestors().nth(class.split('.').count()));
        let Some((class, root)) = class.as_ref().zip(root) else { return Ok(None) };
        return java_class(site, &[root.into()], class);
    }
    if extension(path) == "jar" {
        return in_jvm(site, format!("Java, {name}"), vec!["-jar".into(), path.into()]).map(Some);
    }
    let Some(line) = shebang(path) else {
        let launch = plain(format!("the executable {name}"), words([path]));
        return Ok(Some(Launch { warm: warm::native(site), ..launch }));
    };
    let Some(program) = toolchains::which(&line[0]) else {
        let asked = text::printable(&line[0]);
        bail!(MissingTool(format!("{name} asks for `{asked}`, which is not installed")));
    };
    let launch = match runtimes::as_python(site, &program).filter(|_| line.len() == 1) {
        Some(python) => python_script(site, &python, path),
        None => plain(
            format!("the script {name}"),
            [words([program]), words(&line[1..]), words([path])].concat(),
        ),
    };
    Ok(Some(Launch { bare_names: false, is_wrapper: true, ..launch }))
}

/// For a program that names its neighbours as if it ran beside them.
pub fn in_folder(launch: &Launch, folder: &Path) -> Launch {
    Launch { folder: Some(folder.into()), warm: None, bare_names: false, ..launch.clone() }
}
