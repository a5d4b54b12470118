//! Writes an assignment as a Kattis package: a legacy one, which every judge reads, unless its cases have
//! arguments or files. Those need the format 2025-09.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::python_pattern;
use crate::assignment::Assignment;
use crate::bundle::Bundle;
use crate::compare::{Compare, Comparison};
use crate::custom::Custom;
use crate::custom::definition::Protocol;
use crate::custom::tool::Tool;
use crate::folder::Files;
use crate::folder::fresh_folder;
use crate::folder::write_file;
use crate::language::Language;
use crate::suite::{Case, Origin};
use crate::text::hex_digest;
use sha2::{Digest, Sha256};

const OUTPUT_VALIDATOR: &str = include_str!("compare.py");
const CURRENT_VALIDATOR: &str = "output_validator";
const INPUT_VALIDATOR: &str = include_str!("validate.py");

/// A tool's sources, under `folder`.
fn sources(tool: &Tool, folder: &str) -> Result<Files> {
    let source = tool
        .source
        .as_ref()
        .with_context(|| format!("{} is a command, and a package needs its source", tool.title))?;
    let (home, files) =
        (if source.is_dir() { source } else { source.parent().unwrap_or(source) }, tool.sources());
    let is_own_folder = folder == CURRENT_VALIDATOR;
    let folder = if files.len() == 1 || is_own_folder {
        folder.into()
    } else {
        Path::new(folder).join("program")
    };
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

/// The default validator's flags, or the files of one that is needed in its place, under `folder`.
fn validation(
    own: Option<&Custom>,
    comparison: &Comparison,
    folder: &str,
) -> Result<(Vec<String>, Files)> {
    if let Some((custom, checker)) = own.and_then(|custom| Some((custom, custom.judging_tool()?))) {
        ensure!(
            custom.definition.keys.checker_protocol == Protocol::Kattis,
            "a package needs a checker of the Kattis protocol, not testlib's"
        );
        return Ok((Vec::new(), sources(checker, folder)?));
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
        return Ok((Vec::new(), vec![(Path::new(folder).join("compare.py"), program.into())]));
    }
    let mut flags = Vec::from_iter((!comparison.ignore_case).then(|| "case_sensitive".to_owned()));
    flags.extend((comparison.mode == Compare::Exact).then(|| "space_change_sensitive".into()));
    flags.extend(
        tolerance.into_iter().flat_map(|error| ["float_tolerance".into(), format!("{error:e}")]),
    );
    Ok((flags, Vec::new()))
}

/// A case's files, under this name without an ending.
fn case_files(path: &Path, case: &Case, is_interactive: bool) -> Result<Files> {
    let input = Bundle::read(&case.input);
    let answer = if is_interactive {
        input.for_judge.clone().unwrap_or_default().stream
    } else {
        case.expected.clone()
    };
    let mut files = vec![
        (path.with_extension("in"), input.stream.clone()),
        (path.with_extension("ans"), answer),
    ];
    if let Some(args) = input.arguments().filter(|it| !it.is_empty()) {
        files.push((
            path.with_extension("yaml"),
            format!("args: {}\n", serde_json::to_string(&args)?).into(),
        ));
    }
    files.extend(
        input
            .files
            .into_iter()
            .map(|(name, bytes)| (path.with_extension("files").join(name), bytes)),
    );
    if is_interactive && path.starts_with("data/sample") {
        // Its secret must not be what is shown, or what is downloaded.
        let said = |sign: &[u8]| {
            let lines = case.expected.split_inclusive(|&byte| byte == b'\n');
            Vec::from_iter(lines.filter_map(|line| line.strip_prefix(sign))).concat()
        };
        let lines = case
            .expected
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|it| b"<>".contains(&it[0]));
        let shown = [
            ("interaction", Vec::from_iter(lines).concat()),
            ("in.download", said(b"<")),
            ("ans.download", said(b">")),
        ];
        files.extend(shown.map(|(ending, text)| (path.with_extension(ending), text)));
    }
    Ok(files)
}

/// problem.yaml, the statement, and the groups' settings.
fn settings(
    assignment: &dyn Assignment,
    is_current: bool,
    is_custom: bool,
    flags: &[String],
) -> Result<Files> {
    let title = String::from_iter(
        assignment.name().chars().map(|c| if c.is_alphanumeric() { c } else { ' ' }),
    );
    let (mut problem, mut files) = (format!("name: \"{title}\"\n"), Files::new());
    if is_current {
        let id = hex_digest(
            Sha256::new_with_prefix(assignment.name()).chain_update(assignment.fingerprint()),
        );
        let id = format!(
            "{}-{}-4{}-8{}-{}",
            &id[..8],
            &id[8..12],
            &id[12..15],
            &id[15..18],
            &id[18..30]
        );
        problem = format!("problem_format_version: 2025-09\n{problem}uuid: {id}\n");
        problem.extend(assignment.interactor().map(|_| "type: interactive\n"));
        let keys = format!("output_validator_args: {}\n", serde_json::to_string(flags)?);
        let groups = ["sample", "secret"].into_iter().filter(|_| !flags.is_empty());
        files
            .extend(groups.map(|group| {
                (format!("data/{group}/test_group.yaml").into(), keys.clone().into())
            }));
    } else {
        let kind = if assignment.interactor().is_some() { " interactive" } else { "" };
        problem.extend(is_custom.then(|| format!("validation: custom{kind}\n")));
        problem
            .extend((!flags.is_empty()).then(|| format!("validator_flags: {}\n", flags.join(" "))));
    }
    let statement = format!("\\problemname{{{title}}}\n\nPut the statement here.\n");
    let folder = Path::new(if is_current { "statement" } else { "problem_statement" });
    files.extend([
        ("problem.yaml".into(), problem.into()),
        (folder.join("problem.en.tex"), statement.into()),
    ]);
    Ok(files)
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
    ensure!(
        !assignment.terms().has_answer_parts(),
        "a Kattis package has nothing for `outputs` or `exit-status`: it judges standard output, and calls any status but 0 a crash"
    );
    let is_interactive = assignment.interactor().is_some();
    let needs_more = |it: Bundle| it.args.is_some() || !it.files.is_empty();
    let is_current = cases.iter().any(|case| Bundle::parse(&case.input).is_some_and(needs_more));
    let (flags, mut files) = validation(
        own,
        comparison,
        if is_current { CURRENT_VALIDATOR } else { "output_validators" },
    )?;
    files.extend(settings(assignment, is_current, !files.is_empty(), &flags)?);
    match (own, reference) {
        (Some(custom), _) => {
            files.extend(sources(&custom.answers()?.reference.tool, "submissions/accepted")?)
        }
        (None, source) => {
            files.extend(source.map(|it| ("submissions/accepted/reference.py".into(), it.into())))
        }
    }
    let mut inputs = BTreeSet::new();
    let cases = Vec::from_iter(cases.iter().filter(|case| inputs.insert(&case.input)));
    let digest = |case: &&Case| {
        hex_digest(Sha256::new_with_prefix(Bundle::read(&case.input).stream))[..16].to_owned()
    };
    let digests = BTreeSet::from_iter(cases.iter().map(digest));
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
        files.extend(case_files(&path, case, is_interactive)?);
    }
    let known = Vec::from_iter(digests).join("\n");
    files.push((
        "input_validators/validate.py".into(),
        INPUT_VALIDATOR.replace("DIGESTS\n", &(known + "\n")).into(),
    ));
    fresh_folder(folder)?;
    for (name, bytes) in files {
        write_file(&folder.join(&name), &bytes)?;
        if bytes.starts_with(b"#!") && !name.starts_with("data") {
            std::fs::set_permissions(folder.join(name), Permissions::from_mode(0o755))?;
        }
    }
    Ok(cases.len())
}
