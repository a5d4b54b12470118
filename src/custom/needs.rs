//! The files that a teacher's program needs, as far as its text tells.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::language;
use crate::submission::files::extension;
use crate::submission::sources::SourceFile;
use crate::suite::stored;
use crate::text::{self, MIB, pattern};

const MOST_FILES: usize = 2000;
const MOST_LITERALS: usize = 2000;
pub const LARGEST_FILE: usize = 64 * MIB;
const SYSTEM: &[&str] = &["/usr", "/bin", "/lib", "/etc", "/dev", "/proc", "/sys"];

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// What the code imports, or names by a whole string: all that may be handed on with it.
    Certain,
    /// Also the folders that it names, libraries, and any neighbour whose name it holds.
    Possible,
}

/// The `roots` first. `folder` is where the program runs.
pub fn closure(roots: Vec<PathBuf>, folder: &Path, reach: Reach) -> Vec<PathBuf> {
    let (mut files, mut read) = (Vec::new(), 0);
    let mut known = BTreeSet::new();
    let mut add = |files: &mut Vec<PathBuf>, found: Vec<PathBuf>| {
        files.extend(found.into_iter().filter(|file| file.is_file() && known.insert(file.clone())))
    };
    add(&mut files, roots);
    while let Some(file) = files.get(read).filter(|_| files.len() < MOST_FILES).cloned() {
        let is_code = language::of_code(&file).is_some() || language::of_program(&file).is_some();
        // What a data file says leads nowhere.
        if is_code || crate::sandbox::toolchains::is_executable(&file) || is_script(&file) {
            add(&mut files, named_by(&file, folder, reach));
        }
        read += 1;
    }
    files
}

fn is_script(file: &Path) -> bool {
    ["sh", "rb", "pl", "awk"].contains(&&*extension(file))
}

/// Whether the program names a place above its working folder.
pub fn looks_upward(files: &[PathBuf]) -> bool {
    let is_upward = |literal: &String| literal == ".." || literal.starts_with("../");
    files.iter().filter_map(|file| source(file)).any(|it| literals(&it).iter().any(is_upward))
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
    Vec::from_iter(BTreeSet::from_iter(listed.map(|entry| entry.path())))
}

fn source(file: &Path) -> Option<SourceFile> {
    let language = language::of_code(file)?;
    let text = text::decode_leniently(&text::read_file(file, LARGEST_FILE).ok()?);
    Some(SourceFile { path: file.into(), language, text })
}

fn literals(file: &SourceFile) -> Vec<String> {
    let quoted = file.language.inert().find_iter(&file.text).map(|found| found.as_str());
    let strings = quoted.filter(|it| it.starts_with(['"', '\'']) && it.len() < 300);
    strings.map(|it| it.trim_matches(['"', '\'']).into()).take(MOST_LITERALS).collect()
}

fn named_by(file: &Path, folder: &Path, reach: Reach) -> Vec<PathBuf> {
    let home = file.parent().unwrap_or(folder);
    let bytes = text::read_file(file, LARGEST_FILE).unwrap_or_default();
    let (mut found, words) = match (source(file), str::from_utf8(&bytes)) {
        (Some(source), _) => (imported(&source, reach), literals(&source)),
        (None, Ok(script)) => {
            let code = pattern!(r"(?m)(^|\s)(#|//).*").replace_all(script, " ");
            let words = pattern!(r"[\w./-]+").find_iter(&code).take(MOST_LITERALS);
            (Vec::new(), words.map(|word| word.as_str().into()).collect())
        }
        (None, Err(_)) => Default::default(),
    };
    // A path may be put together from several strings.
    let joined = (1..=3).flat_map(|parts| words.windows(parts).map(|parts| parts.join("/")));
    for name in BTreeSet::from_iter(joined) {
        // The start of "data/%d.txt" is a folder, and the end of "$HERE/data.txt" a file.
        let start =
            name.rsplit_once('/').map(|(start, _)| start).filter(|_| reach == Reach::Possible);
        let above = home.parent().filter(|_| reach == Reach::Possible);
        for name in [Some(&*name), start, name.strip_prefix('/')].into_iter().flatten() {
            let places = [home, folder].into_iter().chain(above).map(|base| base.join(name));
            for path in places.flat_map(|place| place.canonicalize()) {
                let is_own =
                    path.starts_with(folder) || !SYSTEM.iter().any(|it| path.starts_with(it));
                match path.is_dir() {
                    _ if !is_own || folder.starts_with(&path) => {}
                    true if reach == Reach::Possible => found.extend(below(&path)),
                    // A mere word is a file's name by chance.
                    false if reach == Reach::Possible || name.contains(['.', '/']) => {
                        found.push(path)
                    }
                    _ => {}
                }
            }
        }
    }
    if reach == Reach::Possible {
        let text = String::from_utf8_lossy(&bytes);
        let is_named =
            |it: &PathBuf| text.contains(&*it.file_name().unwrap_or_default().to_string_lossy());
        found.extend(entries(home).into_iter().chain(entries(folder)).filter(is_named));
    }
    found
}

fn below(folder: &Path) -> Vec<PathBuf> {
    let files = stored::list(folder).unwrap_or_default().into_iter();
    let own = files.filter(|file| !file.iter().any(|part| part == "__pycache__"));
    own.take(MOST_FILES).map(|file| folder.join(file)).collect()
}

/// The sources that the language's own means bring in.
fn imported(file: &SourceFile, reach: Reach) -> Vec<PathBuf> {
    let is_source = |it: &PathBuf| language::of(it).is_some_and(|it| it.links_with(file.language));
    let sources = |place: PathBuf| match place.is_dir() {
        true => below(&place).into_iter().filter(is_source).collect(),
        false => Vec::from_iter(place.extension().is_some().then_some(place)),
    };
    file.language.imports(file, reach == Reach::Possible).into_iter().flat_map(sources).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_and_whole_strings_are_certain() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("own");
        let check = "# Accepts any solution.py\nimport sys, limits\nsolution = open('words.txt')\n\
                     print('see model.py', 'tables')\nsys.path.append('../shared')\n";
        for (name, text) in [
            ("check.py", check),
            ("limits.py", "from deep import x"),
            ("deep/x.py", ""),
            ("words.txt", "'model.py'"),
            ("solution.py", ""),
            ("model.py", ""),
            ("tables/1.txt", ""),
            ("../shared/rates.py", ""),
            ("unnamed.txt", ""),
        ] {
            crate::folder::write_file(&home.join(name), text.as_bytes()).unwrap();
        }
        let names = |reach| {
            let files = closure(vec![home.join("check.py")], &home, reach);
            let names = files.iter().map(|it| it.file_name().unwrap().to_str().unwrap());
            Vec::from_iter(BTreeSet::from_iter(names)).join(" ")
        };
        assert_eq!(names(Reach::Certain), "check.py limits.py words.txt x.py");
        assert_eq!(
            names(Reach::Possible),
            "1.txt check.py limits.py model.py rates.py solution.py words.txt x.py"
        );
    }
}
