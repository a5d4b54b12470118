//! `--cmd`: any command, with the paths that it names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::build::words;
use super::files::is_compiled;
use super::prebuilt;
use super::program::{Launch, Program, Warm};
use super::site::Site;
use crate::language::{self, installed, native};
use crate::sandbox::toolchains;
use crate::text::pattern;

#[derive(Clone, Copy)]
pub struct Command<'a> {
    pub program: &'a Path,
    /// With their relative paths made absolute.
    pub arguments: &'a [String],
    pub folder: &'a Path,
}

/// How a command is run.
#[derive(Default)]
pub struct Adopted {
    /// What goes before the command's own arguments.
    pub start: Vec<OsString>,
    pub is_wrapper: bool,
    pub overhead: u64,
    pub warm: Option<Warm>,
    /// Those that it reads without naming them.
    pub files: Vec<PathBuf>,
}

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

    let mut named = Vec::new();
    let arguments: Vec<String> =
        given[1..].iter().map(|word| anchored(word, folder, &mut named)).collect();
    let is_installed = !name.contains('/') || installed::is_tool(&program);
    let own = Command { program: &program, arguments: &arguments, folder };
    let adopted = language::ALL.iter().find_map(|it| it.adopt(site, &own).transpose());
    let Adopted { start, is_wrapper, overhead, warm, files } =
        adopted.transpose()?.unwrap_or_else(|| {
            // Whatever is installed, from `sh` to `timeout`, may start the real program.
            let is_wrapper = is_installed || !is_compiled(&program);
            let warm = native::warm(site).filter(|_| !is_wrapper);
            Adopted { start: words([&program]), is_wrapper, warm, ..Adopted::default() }
        });
    named.extend([start[0].clone().into()].into_iter().chain(files));
    let argv = |arguments: &[String]| [start.clone(), words(arguments)].concat();
    let description = format!("the command `{command}`");
    let plain = Launch { description, is_wrapper, overhead, ..Launch::default() };
    let anywhere = Launch { argv: argv(&arguments), warm, ..plain.clone() };
    // For paths that we cannot see, such as those inside a wrapper.
    let in_place = Launch { argv: argv(&given[1..]), folder: Some(folder.into()), ..plain };

    let mut policy = site.policy(|access| {
        for path in &named {
            match path.canonicalize() {
                Ok(real) if real.is_dir() => prebuilt::allow_folder(access, &real, site),
                _ => access.allow(path),
            }
        }
        if is_installed {
            toolchains::allow_tool(access, start[0].as_ref());
        }
    });
    site.prepare_for_wrappers(&mut policy);
    Ok(Program::new(vec![anywhere, in_place], policy))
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
