//! `--cmd`: any command, with the paths that it names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::build::words;
use super::language::{extension, is_compiled};
use super::program::{Launch, Program};
use super::site::Site;
use super::sources::pattern;
use super::{listing, prebuilt, runtimes, warm};
use crate::sandbox::toolchains;

/// The first word that a shell would take for an operator: one outside all quotes, and not escaped.
fn operator(command: &str) -> Option<&str> {
    let word = pattern!(r#"(?s)(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s\\'"])+"#);
    let mut words = word.find_iter(command).map(|found| found.as_str());
    words.find(|word| ["<", ">", ">>", "2>", "2>&1", "|", "||", "&&", ";"].contains(word))
}

pub fn prepare(command: &str, folder: &Path, site: &Site) -> Result<Program> {
    let given =
        shlex::split(command).with_context(|| format!("--cmd has an unclosed quote: {command}"))?;
    let name = given.first().context("--cmd is empty")?;
    if let Some(operator) = operator(command) {
        bail!(
            "--cmd is not run by a shell, so `{operator}` would be an argument; write --cmd \"sh -c '...'\""
        );
    }
    let program = match name.contains('/') {
        true => folder.join(name),
        false => toolchains::which(name).with_context(|| {
            format!("there is no `{name}` on the PATH; for a file here, write ./{name}")
        })?,
    };
    ensure!(program.exists(), "--cmd names {name}, which does not exist in {}", folder.display());
    ensure!(toolchains::is_executable(&program), "{name} lacks its run bit; run `chmod +x {name}`");
    prebuilt::refuse_checker(&program, site)?;
    let python = runtimes::as_python(site, &program);
    let program = python.clone().unwrap_or(program);

    let mut named = vec![program.clone()];
    let arguments: Vec<String> =
        given[1..].iter().map(|word| anchored(word, folder, &mut named)).collect();
    let is_java = program.ends_with("java");
    let implicit_class_path = is_java
        && !given
            .iter()
            .any(|word| ["-cp", "-classpath", "--class-path", "-jar"].contains(&word.as_str()));
    let class_path =
        if implicit_class_path { vec!["-cp".into(), folder.into()] } else { Vec::new() };
    let argv =
        |arguments: &[String]| [words([&program]), class_path.clone(), words(arguments)].concat();
    let description = format!("the command `{command}`");
    // Whatever is installed, from `sh` to `timeout`, may start the real program.
    let is_wrapper = !is_java
        && (!name.contains('/') || toolchains::is_tool(&program) || !is_compiled(&program));
    if is_java && is_our_java(&program) {
        runtimes::ensure_jvm_starts(site)?;
    }
    let overhead = if is_java { site.limits.stack } else { 0 };
    let mut anywhere =
        Launch { description, argv: argv(&arguments), is_wrapper, overhead, ..Launch::default() };
    // For paths that we cannot see, such as those inside a wrapper.
    let in_place =
        Launch { argv: argv(&given[1..]), folder: Some(folder.into()), ..anywhere.clone() };
    anywhere.warm = match (&anywhere.argv[1..], &python) {
        ([script, ..], Some(python)) if Path::new(script).is_file() => {
            warm::python(site, python, script.as_ref())
        }
        ([flag, classes, class, ..], None)
            if is_java && flag == "-cp" && Path::new(classes).is_dir() && is_our_java(&program) =>
        {
            class
                .to_str()
                .filter(|class| !class.starts_with('-'))
                .and_then(|class| warm::java(site, classes, class))
        }
        _ => None,
    };
    let skipped = if is_java { 4 } else { 2 };
    anywhere.warm.iter_mut().for_each(|warm| warm.arguments = anywhere.argv[skipped..].to_vec());
    if !is_java && !is_wrapper {
        anywhere.warm = warm::native(site);
    }

    let mut policy = site.policy(|access| {
        for path in &named {
            match path.canonicalize() {
                Ok(real) if real.is_dir() => prebuilt::allow_folder(access, &real, site),
                _ => access.allow(path),
            }
        }
        if !name.contains('/') || toolchains::is_tool(&program) {
            toolchains::allow_tool(access, &program);
        }
        if implicit_class_path {
            let files = listing::walk(folder, site.is_secret).unwrap_or_default();
            files
                .iter()
                .filter(|file| extension(file) == "class")
                .for_each(|class| access.allow(class));
        }
    });
    runtimes::prepare_for_wrappers(&mut policy, site);
    Ok(Program::new(vec![anywhere, in_place], policy))
}

fn is_our_java(program: &Path) -> bool {
    runtimes::java().is_ok_and(|ours| ours.canonicalize().ok() == program.canonicalize().ok())
}

/// The word with its relative paths made absolute. All paths in it, also those in a nested
/// command line, go into `named`.
fn anchored(word: &str, folder: &Path, named: &mut Vec<PathBuf>) -> String {
    let existing = |text: &str| {
        let path = folder.join(text.strip_suffix("/*").unwrap_or(text));
        (!text.is_empty() && path.parent().is_some() && path.exists()).then_some(path)
    };
    if existing(word).is_none() && word.contains(char::is_whitespace) {
        for inner in
            shlex::split(word).unwrap_or_default().iter().filter(|inner| inner.len() < word.len())
        {
            anchored(inner.trim_matches([';', '<', '>']), folder, named);
        }
        return word.into();
    }
    let separators: &[char] = if existing(word).is_some() { &[] } else { &[':', '='] };
    let anchor = |part: &str| {
        let text = part.trim_end_matches(separators);
        existing(text).map_or(OsString::from(part), |path| {
            named.push(path);
            folder.join(part).into()
        })
    };
    word.split_inclusive(separators)
        .map(anchor)
        .map(|part| part.to_string_lossy().into_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::operator;

    #[test]
    fn only_an_operator_outside_quotes_is_one() {
        for command in ["awk -F ';' -f a", r#"tr "|" \;"#, "sh -c 'a | b ; c'", r#"a "b \" > c""#] {
            assert_eq!(operator(command), None, "{command}");
        }
        assert_eq!(operator("a 'b' ; c"), Some(";"));
        assert_eq!(operator("a < {input}"), Some("<"));
    }
}
