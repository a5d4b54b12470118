//! Finds a submission's files and copies them to the build folder. The original is only read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::{IsSecret, is_named};
use crate::sandbox::Access;
use crate::text::{self, MIB};

const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES: u64 = 256 * MIB as u64;
const MAX_SOURCE_BYTES: u64 = 16 * MIB as u64;
const HEADERS: &[&str] = &["h", "hpp", "hh", "hxx", "tpp", "ipp", "inl", "inc", "def"];
const GENERATED_FOLDERS: &[&str] =
    &["__MACOSX", "__pycache__", "node_modules", "CMakeFiles", "site-packages", "venv"];

/// In the order in which they are taken for the solution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Java,
    Cpp,
    C,
    Rust,
    Python,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "java" => Self::Java,
            "c" => Self::C,
            "cpp" | "cc" | "cxx" | "c++" => Self::Cpp,
            "rs" => Self::Rust,
            "py" => Self::Python,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        ["Java", "C++", "C", "Rust", "Python"][self as usize]
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub struct SourceFile {
    /// Relative to the root.
    pub path: PathBuf,
    pub language: Language,
    pub text: String,
}

impl SourceFile {
    /// The text without comments and string literals, for languages of the C family.
    pub fn code(&self) -> String {
        replace(
            r#"(?s)/\*.*?\*/|//[^\n]*|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#,
            &self.text,
            " ",
        )
    }

    pub fn has_main(&self) -> bool {
        self.language == Language::Python
            || Regex::new(r"\bmain\s*\(").is_ok_and(|main| main.is_match(&self.code()))
    }

    pub fn mentions(&self, other: &Path) -> bool {
        mentions(&self.text, other)
    }
}

fn replace(pattern: &str, text: &str, with: &str) -> String {
    Regex::new(pattern).map_or(text.into(), |regex| regex.replace_all(text, with).into())
}

/// The first group of the first match.
pub fn capture(pattern: &str, text: &str) -> Option<String> {
    Some(Regex::new(pattern).ok()?.captures(text)?.get(1)?.as_str().to_owned())
}

pub fn mentions(text: &str, file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == stem)
}

pub struct Sources {
    /// Where the copies are.
    pub root: PathBuf,
    pub files: Vec<SourceFile>,
    /// Relative to the root.
    pub headers: Vec<PathBuf>,
    pub jars: Vec<PathBuf>,
    /// The file that the user named, if it was no folder.
    pub named: Option<String>,
    others: Vec<String>,
}

impl Sources {
    /// The inner error is a submission past a limit. Only a custom build gets the files that are no sources.
    pub fn stage(
        path: &Path,
        build_folder: &Path,
        everything: bool,
        is_secret: IsSecret,
    ) -> Result<Result<Self, String>> {
        let path = path.canonicalize()?;
        let base = if path.is_dir() {
            &*path
        } else {
            path.parent().context("the submission has no folder")?
        };
        let mut found = if path.is_dir() {
            walk(base, is_secret)?
        } else {
            with_mentioned_neighbours(&path, is_secret)
        };
        if found.len() > MAX_ENTRIES {
            return Ok(Err(format!(
                "the folder has more than {MAX_ENTRIES} files; name the one that holds the sources"
            )));
        }
        // A copy of the checker would be within the submission's reach.
        found.retain(|file| !Access::is_checker(file) && !file.ends_with(env!("CARGO_PKG_NAME")));
        let everything = everything || found.iter().all(|file| Language::of(file).is_none());
        let root = build_folder.join("submission");
        let named =
            path.is_file().then(|| path.file_name().unwrap_or_default().to_string_lossy().into());
        let mut sources = Self {
            root,
            files: Vec::new(),
            headers: Vec::new(),
            jars: Vec::new(),
            named,
            others: Vec::new(),
        };
        fs::create_dir(&sources.root)?;
        let mut bytes = 0;
        for file in &found {
            let relative = file.strip_prefix(base)?;
            let is_text = Language::of(file).is_some() || is_header(file);
            if !is_text {
                sources.others.push(relative.to_string_lossy().into());
            }
            if is_text || everything || extension(file) == "jar" || file.ends_with("Cargo.toml") {
                let length = file.metadata()?.len();
                bytes += length;
                if bytes > MAX_BYTES || is_text && length > MAX_SOURCE_BYTES {
                    return Ok(Err(format!(
                        "{} is past the limit of 16 MiB for a source, or 256 MiB in all",
                        relative.display()
                    )));
                }
                sources
                    .copy(file, relative, is_text)
                    .with_context(|| format!("cannot copy {}", file.display()))?;
            }
        }
        Ok(Ok(sources))
    }

    fn copy(&mut self, file: &Path, relative: &Path, is_text: bool) -> Result<()> {
        let target = self.root.join(relative);
        fs::create_dir_all(target.parent().unwrap_or(&self.root))?;
        let bytes = fs::read(file)?;
        if is_text {
            let text = text::decode_leniently(&bytes);
            // A declared encoding would no longer be the file's.
            let declared = r"\A((?:#[^\n]*\n)?[ \t]*#[^\n]*coding[:=][ \t]*)[-\w.]+";
            let text =
                if extension(file) == "py" { replace(declared, &text, "${1}utf-8") } else { text };
            fs::write(&target, &text)?;
            self.headers.extend(is_header(file).then(|| relative.into()));
            self.files.extend(Language::of(file).map(|language| SourceFile {
                path: relative.into(),
                language,
                text,
            }));
        } else {
            fs::write(&target, &bytes)?;
            self.jars.extend((extension(file) == "jar").then(|| target.clone()));
        }
        super::prebuilt::mark_if_runnable(&target)
    }

    pub fn of(&self, language: Language) -> Vec<&SourceFile> {
        self.files.iter().filter(|file| file.language == language).collect()
    }

    /// Those with an entry point, the one with the most code first. If none has one, the first
    /// there is, so that its compiler gets to say what is missing.
    pub fn languages(&self, main: Option<&str>) -> Vec<Language> {
        let all = [Language::Java, Language::Cpp, Language::C, Language::Rust, Language::Python];
        let named = self.files.iter().find(|file| main.is_some() && is_named(main, &file.path));
        let mut languages: Vec<_> = all
            .into_iter()
            .filter(|&one| self.of(one).iter().any(|file| file.has_main()))
            .collect();
        let bytes = |language| self.of(language).iter().map(|file| file.text.len()).sum::<usize>();
        languages.sort_by_key(|&language| {
            (language == Language::Python, std::cmp::Reverse(bytes(language)))
        });
        match named.or(self.files.first().filter(|_| languages.is_empty())) {
            Some(file) => vec![file.language],
            None => languages,
        }
    }

    pub fn why_nothing(&self) -> String {
        let mut names: Vec<_> =
            self.others.iter().take(5).map(|name| text::printable(name)).collect();
        names.extend((self.others.len() > 5).then(|| "and more".into()));
        let holds =
            if names.is_empty() { "no files".into() } else { format!("only {}", names.join(", ")) };
        format!(
            "there is no program in Java, C, C++, Python or Rust, and no executable: found {holds}"
        )
    }
}

fn is_header(path: &Path) -> bool {
    HEADERS.contains(&extension(path).as_str())
}

/// Regular files, and links to files within the folder.
pub fn walk(base: &Path, is_secret: IsSecret) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) =
        (Vec::new(), walkdir::WalkDir::new(base).sort_by_file_name().into_iter());
    while let Some(entry) = folders.next().filter(|_| files.len() <= MAX_ENTRIES) {
        let entry = entry.with_context(|| format!("cannot read all of {}", base.display()))?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        let hidden = entry.depth() > 0 && name.starts_with('.');
        if entry.file_type().is_dir() {
            let generated =
                GENERATED_FOLDERS.contains(&&*name) || path.join("CACHEDIR.TAG").exists();
            if hidden || entry.depth() > 0 && (generated || is_secret(path)) {
                folders.skip_current_dir();
            }
        } else if !hidden
            && path
                .canonicalize()
                .is_ok_and(|real| real.starts_with(base) && real.is_file() && !is_secret(&real))
        {
            files.push(path.to_owned());
        }
    }
    Ok(files)
}

/// The file, and the sources beside it that it needs, as far as their names tell.
fn with_mentioned_neighbours(file: &Path, is_secret: IsSecret) -> Vec<PathBuf> {
    let base = file.parent().unwrap_or(file);
    let is_kin = |other: &PathBuf| Language::of(other) == Language::of(file) || is_header(other);
    let is_within = |other: &PathBuf| {
        other.canonicalize().is_ok_and(|real| real.starts_with(base) && !is_secret(&real))
    };
    let listed = fs::read_dir(base).into_iter().flatten().flatten().map(|entry| entry.path());
    let (mut folders, mut neighbours): (Vec<PathBuf>, Vec<PathBuf>) =
        listed.filter(|other| other != file && is_within(other)).partition(|other| other.is_dir());
    neighbours.retain(|other| other.is_file() && is_kin(other));
    neighbours.sort();
    folders.sort();
    let (mut files, mut read) = (vec![file.to_owned()], 0);
    while let Some(next) = files.get(read).filter(|_| files.len() <= MAX_ENTRIES) {
        let text = text::decode_leniently(
            &text::read_file(next, MAX_SOURCE_BYTES as usize).unwrap_or_default(),
        );
        let is_java = Language::of(file) == Some(Language::Java);
        files.extend(neighbours.extract_if(.., |other| {
            // Java finds a class whatever its file is called, so `Tree-1.java` serves as `Tree`.
            let stem = other.file_stem().unwrap_or_default().to_string_lossy();
            let class =
                stem.split(['-', ' ', '(']).next().filter(|name| is_java && !name.is_empty());
            mentions(&text, class.map_or(other, Path::new))
        }));
        let imported = imported_names(&text);
        let is_imported = |folder: &mut PathBuf| imported.iter().any(|name| folder.ends_with(name));
        for folder in folders.extract_if(.., is_imported) {
            files.extend(walk(&folder, is_secret).unwrap_or_default().into_iter().filter(is_kin));
        }
        read += 1;
    }
    files
}

/// The first part of each imported name, which may be a folder.
fn imported_names(text: &str) -> Vec<String> {
    let import =
        r#"(?m)^\s*(?:import\s+(?:static\s+)?|from\s+|(?:pub\s+)?mod\s+|#\s*include\s*")(\w+)"#;
    Regex::new(import).map_or(Vec::new(), |import| {
        import.captures_iter(text).map(|found| found[1].to_owned()).collect()
    })
}
