//! The further files of a stored case. Its input may have `NAME.args` and `NAME.files/`, its answer
//! `NAME.status` and `NAME.outputs/`, and a dialogue `NAME.interaction`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Case;
use super::stored::read_input;
use crate::bundle::{self, Bundle, NamedFiles};
use crate::folder::Files;
use crate::harness::CommandLine;
use crate::sandbox::{self, MAX_OUTPUT_FILES};
use crate::text::{self, MAX_INPUT, MIB, printable};

pub const ARGS: &str = "args";
pub const FILES: &str = "files";
pub const STATUS: &str = "status";
pub const OUTPUTS: &str = "outputs";
pub const INTERACTION: &str = "interaction";

/// What a corpus's cases have beside their inputs and outputs.
#[derive(Default, Clone, Copy)]
pub struct Parts {
    has_args: bool,
    has_files: bool,
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The file or folder with the input's name and this ending.
pub fn beside(input: &Path, ending: &str) -> Option<PathBuf> {
    let capitalised = ending[..1].to_uppercase() + &ending[1..];
    [ending.into(), ending.to_uppercase(), capitalised]
        .map(|it| input.with_extension(it))
        .into_iter()
        .find(|it| it.exists())
}

impl Parts {
    /// Takes them out of a corpus's files. A case that has no input among the rest gets the name of one.
    pub fn take(files: &mut Vec<PathBuf>) -> Self {
        let owner = |file: &Path| {
            let folders =
                file.ancestors().skip(1).filter(|it| [FILES, OUTPUTS].contains(&&*ending(it)));
            let is_part = [ARGS, STATUS, INTERACTION].contains(&&*ending(file));
            folders.last().or(is_part.then_some(file)).map(Path::to_owned)
        };
        let owners = Vec::from_iter(files.iter().filter_map(|file| owner(file)));
        files.retain(|file| owner(file).is_none());
        let inputs = super::pairing::pair(files).cases;
        let mut named =
            HashSet::<PathBuf>::from_iter(inputs.into_iter().map(|it| it.0.with_extension("")));
        let of_inputs = owners.iter().filter(|it| [ARGS, FILES].contains(&&*ending(it)));
        files.extend(
            of_inputs
                .filter(|it| named.insert(it.with_extension("")))
                .map(|it| it.with_extension("in")),
        );
        files.sort();
        let has = |kind| owners.iter().any(|it| ending(it) == kind);
        Self { has_args: has(ARGS), has_files: has(FILES) }
    }

    /// For a case by itself, which any of its files may name. Also returns its input's name.
    pub fn of(file: &Path) -> (Self, PathBuf) {
        let is_part = [ARGS, FILES].contains(&&*ending(file)) && file.exists();
        let input = if is_part { file.with_extension("in") } else { file.into() };
        let [has_args, has_files] = [ARGS, FILES].map(|it| beside(&input, it).is_some());
        (Self { has_args, has_files }, input)
    }

    /// The whole input. Its files stand in the order of `described`, and then by name.
    pub fn read_input(self, file: &Path, described: &[String]) -> Result<Vec<u8>> {
        if !self.has_args && !self.has_files {
            return read_input(file);
        }
        let stream = match file.exists() {
            true => as_typed(&text::read_file(file, MAX_INPUT)?).into(),
            false => Vec::new(),
        };
        let args = beside(file, ARGS).map(|it| read_args(&it)).transpose()?;
        let mut files = typed(beside(file, FILES))?.unwrap_or_default();
        files.sort_by_key(|file| {
            described.iter().position(|it| *it == file.0).unwrap_or(usize::MAX)
        });
        let args = args.or(self.has_args.then(String::new));
        Ok(Bundle { args, files, stream, ..Bundle::default() }.write())
    }
}

fn read_line(file: &Path) -> Result<String> {
    let text = text::decode_leniently(&text::read_file(file, MIB / 16)?);
    let lines =
        Vec::from_iter(text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()));
    ensure!(lines.len() <= 1, "{} has {} lines; write it as one", file.display(), lines.len());
    Ok(lines.concat())
}

fn read_args(file: &Path) -> Result<String> {
    let line = read_line(file)?;
    ensure!(
        bundle::split(&line).is_some(),
        "{}: a quote is not closed, or the line ends with a backslash",
        file.display()
    );
    Ok(line)
}

/// A text without what its editor has added. Any other file stays as it is.
pub fn as_typed(bytes: &[u8]) -> Cow<'_, [u8]> {
    let is_wide = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    match text::decode(bytes) {
        // Any few bytes can pass for UTF-16, but hardly with a line end.
        Ok(text) if bundle::is_text(&text) && (!is_wide || text.contains(&b'\n')) => {
            Cow::Owned(text::unix_line_ends(&text).into())
        }
        _ => bytes.into(),
    }
}

/// All its files as they are, by name.
pub fn read_folder(folder: &Path) -> Result<NamedFiles> {
    ensure!(folder.is_dir(), "{} must be a folder of files", folder.display());
    let (mut files, mut bytes) = (NamedFiles::new(), 0);
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.with_context(|| format!("cannot read all of {}", folder.display()))?;
        let own = entry.file_name().to_string_lossy();
        if !entry.file_type().is_file()
            || [".DS_Store", ".gitkeep", "Thumbs.db"].contains(&&*own)
            || own.starts_with("._")
        {
            continue;
        }
        let name =
            entry.path().strip_prefix(folder)?.to_str().filter(|it| bundle::is_inner_name(it));
        let name = name.with_context(|| {
            format!(
                "{} has a file with the odd name `{}`; rename it",
                folder.display(),
                printable(&own)
            )
        })?;
        let content = text::read_file(entry.path(), MAX_INPUT)?;
        bytes += content.len();
        ensure!(
            bytes <= MAX_INPUT && files.len() < MAX_OUTPUT_FILES,
            "{} holds more than {MAX_OUTPUT_FILES} files or {} MiB",
            folder.display(),
            MAX_INPUT / MIB
        );
        files.push((name.into(), content));
    }
    files.sort();
    Ok(files)
}

fn typed(folder: Option<PathBuf>) -> Result<Option<NamedFiles>> {
    let files = folder.map(|it| read_folder(&it)).transpose()?;
    Ok(files
        .map(|all| all.into_iter().map(|(name, bytes)| (name, as_typed(&bytes).into())).collect()))
}

/// The stored answer of the case with this input; none if nothing of one is stored. What is not
/// stored is as in `known`.
pub fn read_answer(
    (file, input): (&Path, &[u8]),
    output: Option<Vec<u8>>,
    line: &CommandLine,
    known: Bundle,
) -> Result<Option<Vec<u8>>> {
    let status = beside(file, STATUS).map(|file| {
        let line = read_line(&file)?;
        line.parse::<u8>().ok().with_context(|| {
            format!(
                "{} has `{}`, which is no exit status from 0 to 255",
                file.display(),
                printable(&line)
            )
        })
    });
    let (status, folder) = (status.transpose()?, beside(file, OUTPUTS));
    let mut files = folder.as_deref().map(read_folder).transpose()?;
    ensure!(
        line.has_status || status.is_none_or(|it| it == 0),
        "{} would not be looked at; add `exit-status = true` to the assignment",
        file.with_extension(STATUS).display()
    );
    for (name, bytes) in files.iter_mut().flatten() {
        ensure!(
            sandbox::is_output(&line.outputs, name),
            "{} would not be looked at, as the output files are {:?}; rename it, or add it to the assignment's `outputs`",
            file.with_extension(OUTPUTS).join(&name).display(),
            line.outputs
        );
        // Its line ends stay, as an output's do.
        let typed = as_typed(bytes);
        if text::unix_line_ends(bytes) != typed && *typed != **bytes {
            *bytes = typed.into();
        }
    }
    if !line.has_parts() || output.is_none() && status.is_none() && files.is_none() {
        return Ok(output);
    }
    let mut files = files.unwrap_or(known.files);
    // A data file that is not among them stays as it is.
    for data in
        Bundle::read(input).files.into_iter().filter(|it| sandbox::is_output(&line.outputs, &it.0))
    {
        files.extend(files.iter().all(|it| it.0 != data.0).then_some(data));
    }
    files.sort();
    let status = line.has_status.then(|| status.map_or(known.status.unwrap_or(0), i32::from));
    Ok(Some(
        Bundle { status, files, stream: output.unwrap_or(known.stream), ..Bundle::default() }
            .write(),
    ))
}

/// The files that store a case under this name.
pub fn files_of(name: &str, case: &Case, is_dialogue: bool) -> Files {
    let (input, answer) = (Bundle::read(&case.input), Bundle::read(&case.expected));
    let named = |ending: &str| PathBuf::from(format!("{name}.{ending}"));
    let line = |text: String| format!("{text}\n").into_bytes();
    let args = input.args.map(|words| (named(ARGS), line(words)));
    let mut files = vec![
        (named("in"), input.stream),
        (named(if is_dialogue { INTERACTION } else { "out" }), answer.stream),
    ];
    files.extend(args);
    files.extend(answer.status.map(|status| (named(STATUS), line(status.to_string()))));
    files.extend(input.for_judge.filter(|_| is_dialogue).map(|own| (named("ans"), own.stream)));
    for (ending, inner) in [(FILES, input.files), (OUTPUTS, answer.files)] {
        files.extend(inner.into_iter().map(|(name, bytes)| (named(ending).join(name), bytes)));
    }
    files
}
