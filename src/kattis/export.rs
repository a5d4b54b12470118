//! Writes an assignment as a legacy Kattis package.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::python_pattern;
use crate::assignment::Assignment;
use crate::compare::{Compare, Comparison};
use crate::custom::Custom;
use crate::custom::definition::Protocol;
use crate::folder::Files;
use crate::folder::fresh_folder;
use crate::folder::write_file;
use crate::language::Language;
use crate::suite::{Case, Origin};
use crate::text::hex_digest;
use sha2::{Digest, Sha256};

const OUTPUT_VALIDATOR: &str = include_str!("compare.py");
const INPUT_VALIDATOR: &str = include_str!("validate.py");

/// A tool's sources, under `folder`.
fn sources(tool: &crate::custom::tool::Tool, folder: &str) -> Result<Files> {
    let source = tool
        .source
        .as_ref()
        .with_context(|| format!("{} is a command, and a package needs its source", tool.title))?;
    let (home, files) =
        (if source.is_dir() { source } else { source.parent().unwrap_or(source) }, tool.sources());
    let folder = if files.len() == 1 { folder.into() } else { Path::new(folder).join("program") };
    let inside = |(file, bytes): (PathBuf, Vec<u8>)| {
        let outside =
            || format!("{} needs {}, which lies outside its folder", tool.title, file.display());
        Ok((file.strip_prefix(home).with_context(outside)?.to_owned(), bytes))
    };
    let mut files = files.into_iter().map(inside).collect::<Result<Files>>()?;
    if let Some(recipe) =
        tool.program()?.launches[0].recipe.as_ref().filter(|it| it.sources.len() > 1)
    {
        name_entry_point(&mut files, &recipe.sources[0], recipe.language)?;
    }
    Ok(files.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect())
}

/// Of several sources, a judge starts the one that is called `main`, or else the first by the alphabet.
fn name_entry_point(files: &mut Files, entry: &Path, language: &dyn Language) -> Result<()> {
    let is_main = |file: &Path| file.with_extension("").as_os_str().eq_ignore_ascii_case("main");
    let Some((name, text)) = language.main_for(entry).filter(|_| !is_main(entry)) else {
        return Ok(());
    };
    ensure!(
        !files.iter().any(|(file, _)| is_main(file)),
        "a judge would start the file `main` in place of {}; rename one of them",
        entry.display()
    );
    files.push((name.into(), text.into()));
    Ok(())
}

/// The keys of problem.yaml on validation, and the validator's files if the default one will not do.
fn validation(own: Option<&Custom>, comparison: &Comparison) -> Result<(String, Files)> {
    if let Some((custom, checker)) = own.and_then(|custom| Some((custom, custom.checker.as_ref()?)))
    {
        ensure!(
            custom.definition.keys.checker_protocol == Protocol::Kattis,
            "a package needs a checker of the Kattis protocol, not testlib's"
        );
        return Ok(("validation: custom\n".into(), sources(checker, "output_validators")?));
    }
    let tolerance = comparison.tolerance.map(|it| it.absolute);
    if comparison.mode == Compare::Numbers
        || !comparison.ignored().is_empty()
        || comparison.rounding
    {
        let ignored = comparison.ignored().iter().map(|it| python_pattern::translate(it));
        let settings = serde_json::json!([
            comparison.mode == Compare::Numbers,
            comparison.ignore_case,
            tolerance,
            comparison.rounding,
            ignored.collect::<Result<Vec<_>>>()?
        ]);
        let program = OUTPUT_VALIDATOR.replace(
            "\"[false, false, null, false, []]\"",
            &serde_json::to_string(&settings.to_string())?,
        );
        return Ok((
            "validation: custom\n".into(),
            vec![("output_validators/compare.py".into(), program.into())],
        ));
    }
    let mut flags = Vec::from_iter((!comparison.ignore_case).then(|| "case_sensitive".to_owned()));
    flags.extend((comparison.mode == Compare::Exact).then(|| "space_change_sensitive".into()));
    flags.extend(tolerance.map(|error| format!("float_tolerance {error:e}")));
    Ok((
        if flags.is_empty() {
            String::new()
        } else {
            format!("validator_flags: {}\n", flags.join(" "))
        },
        Vec::new(),
    ))
}

/// `reference` is a right solution's file, for an assignment that has no source of its own.
pub fn write(
    folder: &Path,
    assignment: &dyn Assignment,
    own: Option<&Custom>,
    reference: Option<&str>,
    cases: &[Case],
    comparison: &Comparison,
) -> Result<usize> {
    ensure!(
        assignment.terms().provided.is_none() && !assignment.terms().need_sources(),
        "a Kattis package has nothing for `calls`, `provided`, `forbid` or `leaks`"
    );
    ensure!(
        assignment.file_names().is_none(),
        "a package's programs use standard input and output, and this assignment names files"
    );
    let (validation, mut files) = validation(own, comparison)?;
    match (own, reference) {
        (Some(custom), _) => {
            files.extend(sources(&custom.answers()?.reference.tool, "submissions/accepted")?)
        }
        (None, source) => {
            files.extend(source.map(|it| ("submissions/accepted/reference.py".into(), it.into())))
        }
    }
    let mut digests = BTreeSet::new();
    let cases = Vec::from_iter(cases.iter().filter(|case| {
        digests.insert(hex_digest(Sha256::new_with_prefix(&case.input))[..16].to_owned())
    }));
    let has_samples = cases.iter().any(|case| case.origin == Origin::Sample);
    let first = cases
        .iter()
        .filter(|case| !case.expected.is_empty())
        .min_by_key(|case| case.input.len().abs_diff(30));
    for (number, case) in (1..).zip(&cases) {
        let is_sample = case.origin == Origin::Sample
            || !has_samples && cases.len() > 1 && first.is_some_and(|it| it.input == case.input);
        let path = Path::new(if is_sample { "data/sample" } else { "data/secret" })
            .join(format!("{number:03}"));
        files.extend([
            (path.with_extension("in"), case.input.clone()),
            (path.with_extension("ans"), case.expected.clone()),
        ]);
    }
    let known = Vec::from_iter(digests).join("\n");
    files.push((
        "input_validators/validate.py".into(),
        INPUT_VALIDATOR.replace("DIGESTS\n", &(known + "\n")).into(),
    ));
    let title = String::from_iter(
        assignment.name().chars().map(|c| if c.is_alphanumeric() { c } else { ' ' }),
    );
    files.push(("problem.yaml".into(), format!("name: \"{title}\"\n{validation}").into()));
    let statement = format!("\\problemname{{{title}}}\n\nPut the statement here.\n");
    files.push(("problem_statement/problem.en.tex".into(), statement.into()));
    fresh_folder(folder)?;
    for (name, bytes) in files {
        write_file(&folder.join(&name), &bytes)?;
        if bytes.starts_with(b"#!") && !name.starts_with("data") {
            std::fs::set_permissions(folder.join(name), Permissions::from_mode(0o755))?;
        }
    }
    Ok(cases.len())
}
