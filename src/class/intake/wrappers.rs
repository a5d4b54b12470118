//! Telling a folder around the whole class from the folder of its only student.

use std::path::Path;

use anyhow::Result;

use super::download::{Content, Download, Node};
use super::limits::{MAX_NESTING, Refusal};
use super::{Source, file_names, roster, sites};
use crate::class::names::{listed, words};
use crate::text;
use crate::text::pattern;

const MAX_WRAPPERS: usize = 8;
/// Names that only the top of one program has.
const PROJECT_ROOTS: &str = "src main __main__ __init__ makefile cmakelists cargo pom gradlew";
/// Names that parts of a program have, and students do not.
const PROJECT_PARTS: &str = "app bin build classes code com data dist doc docs edu examples gradle \
    include input inputs java lib libs meta-inf model models nbproject org out output outputs \
    report res resources samples solution source sources target test testcases tests util utils venv";

/// The level of the download at which the students are.
pub fn unwrap_class(
    mut level: Vec<Node>,
    path: &Path,
    download: &mut Download,
) -> Result<Vec<Node>> {
    let own_name = path.file_name().unwrap_or_default().to_string_lossy();
    let own_stem = file_names::split(&own_name).0;
    // Remarks on the levels looked into count only once the class is found below them.
    let mut trial = download.trial();
    let mut current = roster::without_strays(level.clone(), &mut trial);
    let mut trail = Vec::new();
    let mut archives = 0;
    let mut all_named = true;
    let mut doubt = None;
    while let Some(wrapper) = only_container(&current) {
        let named = is_class_name(wrapper.stem()) || wrapper.stem() == own_stem;
        archives += usize::from(wrapper.is_archive());
        if archives > MAX_NESTING || trail.len() == MAX_WRAPPERS {
            break;
        }
        let inside = match trial.enter(wrapper) {
            Err(error) if error.is::<Refusal>() => break,
            inside => inside?,
        };
        // Documents beside it may be students' too, unless it plainly holds the class.
        if current.len() > 1 && !named && !by_site(&inside) {
            break;
        }
        for other in current.iter().filter(|node| node.name != wrapper.name) {
            trial.ignore(&other.name, "it lies beside the folder that holds the class");
        }
        trail.push(text::printable(&wrapper.name));
        all_named &= named;
        let mut strays = trial.trial();
        current = roster::without_strays(inside.clone(), &mut strays);
        let shown = trail.join("/");
        if by_site(&current) || holds_students(&current, all_named) {
            download.ignored.append(&mut trial.ignored);
            download.warnings.append(&mut trial.warnings);
            doubt = (!all_named && !by_site(&current))
                .then(|| format!("`{shown}` was taken to hold the class, not one program."));
            level = inside;
        } else if current.len() > 1 {
            doubt = Some(format!(
                "`{shown}` was taken as one student's work; if it holds the class, grade it directly."
            ));
        }
        trial.ignored.append(&mut strays.ignored);
    }
    download.warnings.extend(doubt);
    Ok(level)
}

fn by_site(level: &[Node]) -> bool {
    sites::recognise(level) != Source::Plain
}

/// The one folder or archive of a level that otherwise holds only documents.
fn only_container(level: &[Node]) -> Option<&Node> {
    let mut others =
        level.iter().filter(|node| node.is_folder() || !file_names::is_document(&node.name));
    let only = others.next().filter(|node| node.is_folder() || node.is_archive())?;
    (others.next().is_none() && !by_site(level)).then_some(only)
}

fn is_class_name(name: &str) -> bool {
    let known = pattern!(
        r"^(submissions?|class|students|assignments?|homework|hw|lab|course|section|downloads?|export|handins?|uploads|abgaben|entregas|rendus)\d*$"
    );
    let words = words(name);
    let is_plural = |word: &String| listed("submissions students handins abgaben entregas", word);
    // `alice_hw1` is a student's, so any other word must be a number.
    words.iter().any(is_plural)
        || words.first().is_some_and(|first| known.is_match(first))
            && words
                .iter()
                .all(|word| known.is_match(word) || word.len() < 3 && word.parse::<u8>().is_ok())
}

/// Whether a level looks like students' work side by side. `named`: its folder is named as a class.
fn holds_students(level: &[Node], named: bool) -> bool {
    let roots = level.iter().filter(|node| listed(PROJECT_ROOTS, node.stem())).count();
    let is_personal =
        |node: &&Node| !listed(PROJECT_ROOTS, node.stem()) && !listed(PROJECT_PARTS, node.stem());
    let (containers, files): (Vec<_>, Vec<_>) =
        level.iter().filter(is_personal).partition(|node| node.is_folder() || node.is_archive());
    let sources: Vec<_> = files.into_iter().filter(|n| file_names::is_source(&n.name)).collect();
    let candidates = containers.len() + sources.len();
    if roots > 0 {
        // A teacher may keep a Makefile or a `src` beside the students.
        return containers.len() >= if named { 2 } else { 8 };
    }
    if containers.is_empty() {
        return candidates >= if named { 1 } else { 2 } && !use_each_other(&sources, level);
    }
    let programs =
        sources.len() + containers.iter().filter(|node| holds_code(node, MAX_WRAPPERS)).count();
    // One program has few folders without code; a class has few students who handed in none.
    let several = programs >= 2 || containers.len() >= 4;
    named || several && !use_each_other(&sources, level) && !are_packages(&containers)
}

fn holds_code(node: &Node, depth: usize) -> bool {
    match &node.content {
        Content::File { runnable, .. } => {
            *runnable && node.stem() == node.name
                || node.is_archive()
                || file_names::is_source(&node.name)
        }
        _ => {
            depth > 0
                && node
                    .children()
                    .unwrap_or_default()
                    .iter()
                    .any(|child| holds_code(child, depth - 1))
        }
    }
}

/// Whether one source names something beside it, as the files of one program do.
fn use_each_other(sources: &[&Node], level: &[Node]) -> bool {
    sources.iter().any(|source| {
        let Ok(code) = source.text(text::MIB) else { return false };
        let neighbours = level.iter().filter(|node| node.stem() != source.stem());
        let mut neighbours =
            neighbours.filter(|n| n.is_folder() || !file_names::is_document(&n.name));
        neighbours.any(|other| {
            let name = regex::escape(other.stem());
            let usage = format!(
                r#"(import|from|mod|new|extends|include)\s+["<]?{name}\b|\b{name}(\.\w+\(|::)"#
            );
            code.contains(other.stem())
                && regex::Regex::new(&usage).is_ok_and(|usage| usage.is_match(&code))
        })
    })
}

/// Whether every folder is a Java or Python package of its own name.
fn are_packages(folders: &[&Node]) -> bool {
    folders.iter().all(|folder| {
        let declaration = format!("package {};", folder.name);
        folder.children().unwrap_or_default().iter().any(|file| {
            file.name == "__init__.py"
                || file.name.ends_with(".java")
                    && file.text(4096).is_ok_and(|code| code.contains(&declaration))
        })
    })
}
