//! Lists the programs that a submission may hold, and builds them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::build::{Builder, Built, MissingTool};
use super::program::Launch;
use super::rank::{Rank, is_named};
use super::sources::{SourceFile, Sources, list};
use super::{attempts, own_build};
use crate::language::Language;
use crate::text::printable;

/// More entry points than this are not tried.
const MAX_ENTRIES: usize = 32;

#[derive(Default)]
pub struct Candidates {
    /// The student's own build first, then the likeliest.
    pub launches: Vec<Launch>,
    /// The log of a likelier program that does not build.
    pub failed_build: Option<String>,
    pub notes: Vec<String>,
}

pub struct Entry<'a> {
    pub file: &'a SourceFile,
    rank: Rank,
}

/// The entry points of the latest attempt, the likeliest first, and notes on those left out. If
/// there is none, any source, so that its compiler gets to say what is missing.
pub fn entries<'a>(sources: &'a Sources, main: Option<&str>) -> (Vec<Entry<'a>>, Vec<String>) {
    let all = sources.files.iter().zip(Rank::of_all(&sources.files));
    let mut entries: Vec<Entry> = all.map(|(file, rank)| Entry { file, rank }).collect();
    entries.sort_by_key(|entry| entry.rank);
    entries.retain(|Entry { file, .. }| {
        main.is_none_or(|main| is_named(main, &file.path) || file.language.declares(file, main))
    });
    entries.retain(|entry| sources.starts.is_empty() || sources.starts.contains(&entry.file.path));
    let is_library = |file: &SourceFile| sources.libraries.contains(&file.path);
    let can_start = |entry: &Entry| entry.file.has_main() && !is_library(entry.file);
    if entries.iter().any(can_start) {
        entries.retain(can_start);
    } else {
        entries.truncate(1);
    }
    let mut notes = Vec::new();
    let earlier = attempts::superseded(entries.iter().map(|entry| &*entry.file.path));
    let left_out: Vec<Entry> =
        entries.extract_if(.., |entry| earlier.contains_key(&entry.file.path)).collect();
    if let Some(first) = left_out.first() {
        let latest = printable(&earlier[&first.file.path].to_string_lossy());
        notes.push(format!(
            "Of several attempts, the latest counts: {latest}. Left out: {}.",
            names(&left_out)
        ));
    }
    if entries.len() > MAX_ENTRIES {
        let rest = entries.split_off(MAX_ENTRIES);
        notes.push(format!(
            "Only {MAX_ENTRIES} entry points were tried; --main names another. Left out: {}.",
            names(&rest)
        ));
    }
    (entries, notes)
}

fn names<'a>(entries: impl IntoIterator<Item = &'a Entry<'a>>) -> String {
    list(entries.into_iter().map(|entry| entry.file.path.to_string_lossy().into()), 4)
}

/// Builds the entry points; with `scripts_only`, just those that need no compiler.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    main: Option<&str>,
    scripts_only: bool,
) -> Result<Candidates> {
    let (mut entries, notes) = entries(sources, main);
    entries.retain(|entry| !scripts_only || entry.file.language.profile().is_script);
    let mut candidates = Candidates { notes, ..Candidates::default() };
    let own = match scripts_only {
        true => Vec::new(),
        false => own_launches(builder, sources, &entries, main)?,
    };
    let mut results = build_entries(builder, sources, &entries, main, &mut candidates.notes)?;
    let mut own_failure = None;
    for (file, built) in own {
        match built {
            Ok(launches) => candidates.launches.extend(launches),
            Err(failure) => _ = own_failure.get_or_insert((file, failure)),
        }
    }
    // What the student's own build makes is not broken, whatever ours says.
    results.retain(|(entry, built)| {
        built.is_ok()
            || !candidates.launches.iter().any(|launch| Path::new(&launch.name) == entry.file.path)
    });
    let broken: Vec<&Entry> =
        results.iter().filter(|(_, built)| built.is_err()).map(|(entry, _)| *entry).collect();
    if let Some((first, Err(failure))) = results.first() {
        candidates.failed_build = Some(failure.log.clone());
        // A test that reads no input does not make up for a program that does not build.
        let rank = first.rank;
        results.retain(|(entry, _)| !entry.rank.reads_nothing || entry.rank.aside <= rank.aside);
    }
    if let Some((file, failure)) = own_failure.filter(|_| candidates.launches.is_empty()) {
        if candidates.failed_build.is_some() {
            own_build::ensure_dispensable(sources, &file)?;
        }
        let file = printable(&file.to_string_lossy());
        match &mut candidates.failed_build {
            Some(log) if failure.was_stopped => {
                *log = format!("{}\nWithout {file}:\n{log}", failure.log)
            }
            Some(log) => *log = format!("{log}\nNor does {file} build it:\n{}", failure.log),
            None if failure.was_stopped => candidates.notes.push(format!(
                "{file} passed a limit of the build, so the sources were compiled without it."
            )),
            None => candidates.notes.push(format!(
                "{file} made no program here, so the sources were compiled without it."
            )),
        }
    }
    if !broken.is_empty() && entries.len() > 1 {
        candidates.notes.push(format!("Left out, for not building: {}.", names(broken)));
    }
    candidates.launches.extend(results.into_iter().flat_map(|(_, built)| built).flatten());
    for launch in &mut candidates.launches {
        let entry = entries.iter().find(|entry| Path::new(&launch.name) == entry.file.path);
        launch.reads_nothing = entry.is_some_and(|entry| entry.rank.reads_nothing);
    }
    candidates.launches =
        candidates.launches.into_iter().flat_map(|launch| with_data(launch, sources)).collect();
    Ok(candidates)
}

/// What the student's build files make of these entry points, or under the name that `main` gives.
fn own_launches(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[Entry],
    main: Option<&str>,
) -> Result<Vec<(PathBuf, Built)>> {
    let is_entry = |path: &Path| entries.iter().any(|entry| entry.file.path == path);
    let mut own =
        own_build::by_build_files(builder, sources, |path| entries.is_empty() || is_entry(path))?;
    for launches in own.iter_mut().flat_map(|(_, built)| built) {
        launches.retain(|launch| match (&launch.recipe, main) {
            (Some(recipe), _) if is_entry(&recipe.sources[0]) => true,
            (_, Some(main)) => is_named(main, launch.argv[0].as_ref()),
            (recipe, None) => recipe.is_none(),
        });
        launches.sort_by_key(|launch| {
            entries.iter().position(|entry| Path::new(&launch.name) == entry.file.path).unwrap_or(0)
        });
    }
    Ok(own)
}

/// In the order of `entries`, less those in a minor language whose compiler is missing.
fn build_entries<'e>(
    builder: &mut Builder,
    sources: &Sources,
    entries: &'e [Entry<'e>],
    main: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Vec<(&'e Entry<'e>, Built)>> {
    let (mut results, mut families) = (Vec::new(), Vec::<&dyn Language>::new());
    for family in entries.iter().map(|entry| entry.file.language) {
        if families.iter().any(|done| done.links_with(family)) {
            continue;
        }
        families.push(family);
        let own: Vec<&Entry> =
            entries.iter().filter(|entry| entry.file.language.links_with(family)).collect();
        let files: Vec<&SourceFile> = own.iter().map(|entry| entry.file).collect();
        match family.build(builder, sources, &files, main) {
            Err(error) if families.len() > 1 && error.is::<MissingTool>() => {
                notes.push(format!("Not tried: {}. {error}.", names(own)));
            }
            built => results.extend(own.into_iter().zip(built?)),
        }
    }
    results.sort_by_key(|(entry, _)| entry.rank);
    Ok(results)
}

/// The launch; and, if its sources name a data file, the same from the folder where that name works.
fn with_data(launch: Launch, sources: &Sources) -> Vec<Launch> {
    let folder = launch.recipe.as_ref().and_then(|recipe| {
        let used = sources.files.iter().filter(|file| recipe.sources.contains(&file.path));
        let is_named = |name: &Path| {
            let quoted = ['"', '\''].map(|quote| format!("{}{quote}", name.display()));
            used.clone().any(|file| quoted.iter().any(|name| file.text.contains(name)))
        };
        recipe.sources[0].ancestors().skip(1).find(|folder| {
            sources.others.iter().any(|data| data.strip_prefix(folder).is_ok_and(is_named))
        })
    });
    let beside = folder.map(|folder| launch.in_folder(&sources.root.join(folder)));
    [launch].into_iter().chain(beside).collect()
}
