//! From an assignment's keys and its reference to what is asked of a submission's sources.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::definition::Definition;
use super::tool::Tool;
use crate::assignment::{Provided, Terms};
use crate::calls::{Function, Interface, Openness, Role};
use crate::folder::Files;
use crate::harness::CommandLine;
use crate::language::driver::Driver;
use crate::language::{self, is_header};
use crate::submission::files::stem;
use crate::submission::listing;
use crate::submission::sources::{self, SourceFile};
use crate::suite::stored;
use crate::text::{self, MIB, hex_digest, identifiers, pattern};

const FORBID_COST: f64 = 50.0;

/// By their names within the folder.
pub fn files_of(folder: &Path) -> Result<Files> {
    let read = |file: PathBuf| {
        Ok((file.strip_prefix(folder)?.to_owned(), text::read_file(&file, 256 * MIB)?))
    };
    listing::walk(folder, &|_| false)?.into_iter().map(read).collect()
}

/// A solution's code, and that which it is provided with.
pub struct Solution {
    pub own: Vec<SourceFile>,
    pub given: Vec<SourceFile>,
}

impl Solution {
    pub fn of(reference: &Tool, provided: Option<&Path>) -> Result<Self> {
        let source = reference.source.as_deref().unwrap_or(&reference.folder);
        let home = if source.is_dir() { source } else { source.parent().unwrap_or(source) };
        let within =
            |(file, bytes): (PathBuf, _)| Some((file.strip_prefix(home).ok()?.to_owned(), bytes));
        Self::new(reference.sources().into_iter().filter_map(within).collect(), provided)
    }

    fn new(mut own: Files, provided: Option<&Path>) -> Result<Self> {
        let given = provided.map(files_of).transpose()?.unwrap_or_default();
        own.retain(|(name, _)| !given.iter().any(|(given, _)| name.ends_with(given)));
        let names = Vec::from_iter(given.iter().map(|(name, _)| name.clone()));
        let (given, own) = sources::of_code([own, given].concat())
            .into_iter()
            .partition(|it| names.contains(&it.path));
        Ok(Self { own, given })
    }

    pub fn driver(&self) -> Result<&'static dyn Driver> {
        let able = Vec::from_iter(
            language::ALL.iter().filter(|it| it.driver().is_some()).map(|it| it.name()),
        );
        let driver = self.own.first().and_then(|file| file.language.driver());
        driver.with_context(|| {
            format!(
                "functions and classes need a reference that is a source in {}",
                able.join(", ")
            )
        })
    }

    /// The provided sources in which a program starts: those that nothing uses, and that use the solution.
    pub fn starts(&self) -> Vec<PathBuf> {
        let is_program = |file: &SourceFile| {
            !is_header(&file.path)
                && file.language.driver().map_or(file.has_main(), |it| it.is_program(file))
        };
        let names = |user: &SourceFile, used: &SourceFile| {
            user.path != used.path && identifiers(&user.code()).contains(&*stem(&used.path))
        };
        let starts = self.given.iter().filter(|file| {
            let mut kin = self.own.iter().filter(|own| own.language.links_with(file.language));
            let is_used = self
                .own
                .iter()
                .chain(&self.given)
                .any(|user| names(user, file) && !file.language.profile().uses_cc);
            is_program(file)
                && !is_used
                && (kin.clone().any(|own| names(file, own)) || !kin.any(is_program))
        });
        starts.map(|file| file.path.clone()).collect()
    }

    /// With all its functions, and no stub.
    pub fn interface(&self) -> Result<Interface> {
        let (driver, language) = (self.driver()?, self.own[0].language);
        let is_typed = !language.profile().is_script;
        let given = self.given.iter().filter(|it| is_typed && it.language.links_with(language));
        let files = Vec::from_iter(given.chain(&self.own));
        let names = files.iter().flat_map(|file| {
            Vec::from_iter(identifiers(&file.code()).into_iter().map(String::from))
        });
        let mut names = BTreeSet::from_iter(names);
        // What C++ throws is known by its standard base at best.
        names.extend(
            names
                .contains("throw")
                .then(|| "exception".into())
                .filter(|_| language.profile().is_native),
        );
        let (language, is_closed) = (language.name(), language.profile().is_native);
        Ok(Interface {
            language,
            is_typed,
            is_closed,
            functions: driver.read(&files),
            names,
            ..Interface::default()
        })
    }

    /// With the functions that these texts call; unless they are `all` that is ever called, also with
    /// the other public ones.
    pub fn interface_for(&self, texts: &str, are_all: bool) -> Result<Interface> {
        let called = pattern!(r"([\w$]+)\s*\(|\.([\w$]+)")
            .captures_iter(texts)
            .map(|it| it.extract::<1>().1[0]);
        let (called, mut interface) = (BTreeSet::from_iter(called), self.interface()?);
        let is_called = |it: &Function| {
            called.contains(&*it.name)
                || Interface::protocols_of(it).any(|name| called.contains(name))
        };
        let returned = interface
            .functions
            .iter()
            .filter(|it| is_called(it))
            .filter_map(|it| it.returns.class());
        let returned = BTreeSet::from_iter(returned.map(String::from));
        interface.functions.retain(|it| {
            is_called(it) && (it.role == Role::Function || returned.contains(&it.owner))
                || !are_all && it.openness > Openness::Unlikely && it.obstacle().is_none()
        });
        let is_passable = |name: &str| {
            interface.functions.iter().any(|it| it.name == name && it.obstacle().is_none())
        };
        let odd =
            interface.functions.iter().filter(|it| interface.is_typed && !is_passable(&it.name));
        if let Some((name, cause)) = odd.filter_map(|it| Some((&it.name, it.obstacle()?))).next() {
            bail!(
                "the reference's `{name}` {cause}; leave it out, or call it from a function that you provide"
            );
        }
        interface.functions.retain(|it| !interface.is_typed || it.obstacle().is_none());
        let stub = |file: &SourceFile| {
            Ok((file.path.clone(), self.driver()?.stub(file, &interface.functions).into_bytes()))
        };
        interface.stub = self.own.iter().map(stub).collect::<Result<_>>()?;
        interface.stub.retain(|(_, text)| {
            text.contains(&b'(') || text.contains(&b'{') || text.starts_with(b"#pragma")
        });
        Ok(interface)
    }
}

/// `folder` is the assignment's.
pub fn read(definition: &Definition, reference: Option<&Tool>, folder: &Path) -> Result<Terms> {
    let keys = &definition.keys;
    let place = |key: &str, name: &String| {
        let path = folder.join(name).canonicalize().ok().filter(|path| path.is_dir());
        path.with_context(|| {
            format!("`{key}` names {name}, which is no folder in {}", folder.display())
        })
    };
    let provided = keys.provided.as_ref().map(|name| place("provided", name)).transpose()?;
    if let Some(provided) = &provided {
        ensure!(
            !folder.starts_with(provided)
                && !reference
                    .and_then(|it| it.source.as_ref())
                    .is_some_and(|it| it.starts_with(provided)),
            "`provided` holds the assignment or its reference, and students get all of it; give it a folder of its own"
        );
    }
    let solution = || match (reference.filter(|it| it.source.is_some()), &keys.signatures) {
        (_, Some(stub)) => {
            Solution::new(files_of(&place("signatures", stub)?)?, provided.as_deref())
        }
        (Some(reference), None) => Solution::of(reference, provided.as_deref()),
        (None, None) => Solution::new(Files::new(), provided.as_deref()),
    };
    let calls = keys.calls.then(|| {
        let samples = keys.samples.iter().map(|name| folder.join(name));
        let samples = samples.flat_map(|folder| {
            stored::list(&folder).into_iter().flatten().map(move |it| folder.join(it))
        });
        let samples = samples
            .flat_map(|file| text::read_file(&file, MIB))
            .map(|bytes| text::decode_leniently(&bytes));
        let texts = Vec::from_iter(samples.chain([definition.templates.clone()])).join("\n");
        let interface = solution()?
            .interface_for(&texts, definition.description.is_some() && keys.generator.is_none())?;
        anyhow::Ok(Arc::new(Interface { keeps_arguments: keys.keep_arguments, ..interface }))
    });
    let starts = match &keys.starts {
        None if provided.is_some() && !keys.calls => solution()?.starts(),
        starts => starts.clone().unwrap_or_default(),
    };
    if let Some(lacking) =
        starts.iter().find(|it| !provided.as_ref().is_some_and(|path| path.join(it).is_file()))
    {
        bail!("`starts` names {}, which is not among the provided files", lacking.display());
    }
    let (data, outputs) = (definition.frame.files.clone(), keys.outputs.clone());
    let command = CommandLine { data, outputs, has_status: keys.exit_status };
    Ok(Terms {
        command: (command.has_parts() || !definition.frame.is_empty()).then_some(command),
        calls: calls.transpose()?,
        provided: provided.clone().map(|path| Provided::Folder { path, starts }),
        forbidden: keys.forbid.clone(),
        forbid_cost: keys.forbid_cost.unwrap_or(FORBID_COST),
        leaks: keys.leaks,
        ..Terms::default()
    })
}

/// Changes with them, and with any provided file, wherever the assignment lies.
pub fn fingerprint(terms: &Terms) -> String {
    let asked = terms.calls.as_ref().map(|it| (&it.functions, it.keeps_arguments));
    let mut hasher = Sha256::new_with_prefix(format!(
        "{:?}",
        (asked, &terms.forbidden, terms.forbid_cost, terms.leaks)
    ));
    terms.command.iter().for_each(|command| hasher.update(format!("{command:?}")));
    if let Some(Provided::Folder { path, starts }) = &terms.provided {
        for (name, bytes) in files_of(path).unwrap_or_default() {
            hasher.update(format!("{name:?} {starts:?} {}", bytes.len()));
            hasher.update(bytes);
        }
    }
    hex_digest(hasher)
}
