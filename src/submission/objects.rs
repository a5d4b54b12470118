//! What compiled C and C++ files define and need, and so which of them make up a program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::{Object as _, ObjectSymbol, SymbolKind};

use crate::text::{self, MIB};

type Names = BTreeSet<Vec<u8>>;

#[derive(Default)]
pub struct Symbols {
    strong: Names,
    weak: Names,
    /// Variables without a first value, which any number of files may declare.
    common: Names,
    needed: Names,
    /// Whether it has code that runs before `main`.
    pub initialises: bool,
}

impl Symbols {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = text::read_file(path, 512 * MIB)?;
        let file =
            object::File::parse(&*bytes).map_err(|error| anyhow::anyhow!("{error}")).with_context(
                || format!("cannot read the compiler's object file {}", path.display()),
            )?;
        let initialises = [".init_array", "__mod_init_func"]
            .iter()
            .any(|name| file.section_by_name(name).is_some());
        let mut symbols = Self { initialises, ..Self::default() };
        for symbol in file.symbols().filter(|symbol| symbol.is_global() || symbol.is_undefined()) {
            let names = match () {
                () if symbol.is_common() => &mut symbols.common,
                () if symbol.is_undefined() => &mut symbols.needed,
                () if symbol.is_weak() => &mut symbols.weak,
                () => &mut symbols.strong,
            };
            names.extend(symbol.name_bytes().ok().map(Vec::from));
        }
        Ok(symbols)
    }

    pub fn has_main(&self) -> bool {
        self.strong.contains(if cfg!(target_os = "macos") { &b"_main"[..] } else { b"main" })
    }

    fn defines(&self, name: &[u8]) -> bool {
        self.strong.contains(name) || self.weak.contains(name)
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        !self.strong.is_disjoint(&other.strong)
    }
}

/// The indices of the objects that the first one needs, itself included. Where several define a
/// name, the earliest that can be linked with those chosen so far does.
pub fn needed(objects: &[&Symbols]) -> Vec<usize> {
    let (mut chosen, mut done) = (vec![0], 0);
    while let Some(&index) = chosen.get(done) {
        for name in objects[index].needed.iter().chain(&objects[index].common) {
            let offers: [&dyn Fn(&Symbols) -> bool; 2] =
                [&|object| object.defines(name), &|object| object.common.contains(name)];
            let fits =
                |other: usize| !chosen.iter().any(|&at| objects[at].clashes_with(objects[other]));
            let provider = offers.iter().find_map(|offers| {
                let fitting =
                    (0..objects.len()).filter(|&other| offers(objects[other]) && fits(other));
                chosen.iter().copied().filter(|&at| offers(objects[at])).chain(fitting).next()
            });
            chosen.extend(provider.filter(|provider| !chosen.contains(provider)));
        }
        done += 1;
    }
    chosen
}

/// The names of the source files that an executable records; none if it was stripped.
pub fn recorded_sources(executable: &Path) -> Vec<PathBuf> {
    let bytes = text::read_file(executable, 512 * MIB).unwrap_or_default();
    let Ok(file) = object::File::parse(&*bytes) else { return Vec::new() };
    let files = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::File);
    files.filter_map(|symbol| Some(Path::new(symbol.name().ok()?).file_name()?.into())).collect()
}
