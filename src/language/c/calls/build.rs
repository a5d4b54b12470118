//! Links the driver with the student's files. A function that cannot be called is left out, so
//! that the others are still graded.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::super::build::{Object, Project, standards as all_standards};
use super::super::commands::Unit;
use super::super::{C, Cpp, Dialect};
use super::code::{self, Code};
use crate::calls::{Function, Interface, Role, Value};
use crate::language::driver::{self, Driver};
use crate::language::is_header;
use crate::submission::build::{Builder, Built, Failure};
use crate::submission::objects;
use crate::submission::sources::{SourceFile, Sources};
use crate::text::{identifiers, pattern, printable};

/// Each build that fails shows at least one function that cannot be called.
const MOST_BUILDS: usize = 6;

struct Plan<'a> {
    interface: &'a Interface,
    /// What the submission defines.
    own: Vec<Function>,
    /// The files that the calls' code is compiled with, each with the numbers of its functions.
    homes: Vec<(&'a SourceFile, Vec<usize>)>,
    /// All that its code names.
    names: BTreeSet<String>,
    /// Why a function cannot be called, by its number.
    excuses: BTreeMap<usize, String>,
}

pub fn build(builder: &mut Builder, sources: &Sources, interface: &Interface) -> Result<Built> {
    let files = sources.with_headers(&C)?;
    let mut plan = Plan::new(&Vec::from_iter(&files), interface);
    let mut project = Project::new(builder, sources)?;
    project.renames_main = true;
    let (mut others, mut standards) = (None, HashMap::new());
    for turn in 1.. {
        let failure =
            match plan.link(&mut project, others.as_deref().unwrap_or_default(), &standards)? {
                Err(failure) if turn < MOST_BUILDS && !failure.was_stopped => failure,
                built => return Ok(built),
            };
        // The student's own errors are told as they are.
        if standards.is_empty() {
            for (home, _) in &plan.homes {
                match project.compile(home, plan.dialect(home) == Cpp)? {
                    Ok(object) => standards.insert(&*home.path, object.unit.standard),
                    Err(own) => return project.vouched(home, own).map(Err),
                };
            }
            if standards.values().any(|it| [C, Cpp].iter().all(|own| all_standards(*own)[0] != *it))
            {
                continue;
            }
        }
        if failure.log.contains("undefined") && others.is_none() {
            others = Some(plan.others(&mut project, &files)?);
        } else if !plan.excuse(&failure.log) {
            let own = failure.log.lines().filter(|line| !line.contains("tritree"));
            return Ok(Err(String::from_iter(own.flat_map(|line| [line, "\n"])).into()));
        }
    }
    unreachable!("the last turn returns")
}

impl<'a> Plan<'a> {
    fn new(files: &[&'a SourceFile], interface: &'a Interface) -> Self {
        let mut ranked = driver::by_merit(&C, files, interface);
        ranked.sort_by_key(|(merit, file)| (*merit == 0, is_header(&file.path)));
        let code = String::from_iter(files.iter().map(|file| file.code()));
        let names = identifiers(&code).into_iter().map(String::from).collect();
        let mut plan = Self {
            interface,
            names,
            own: C.read(files),
            homes: Vec::new(),
            excuses: BTreeMap::new(),
        };
        let mut left = Vec::from_iter(0..interface.functions.len());
        for (_, file) in ranked {
            let defined = C.read(&[file]);
            let is_here = |at: &mut usize| {
                defined
                    .iter()
                    .any(|it| it.file.is_some() && it.name == interface.functions[*at].name)
            };
            let is_free = plan.homes.is_empty() || !is_header(&file.path);
            let here = Vec::from_iter(left.extract_if(.., |at| is_free && is_here(at)));
            plan.homes.extend(
                (!here.is_empty() || plan.homes.is_empty()).then(|| (includer(file, files), here)),
            );
        }
        for at in left {
            let Function { name, role, .. } = &interface.functions[at];
            match (plan.names.contains(name) || *role == Role::Constructor, plan.homes.first_mut())
            {
                (true, Some((_, numbers))) => numbers.push(at),
                _ => _ = plan.excuses.insert(at, plan.reason(at)),
            }
        }
        plan
    }

    fn dialect(&self, home: &SourceFile) -> Dialect {
        if self.interface.language == "C++" { Cpp } else { Dialect::of(home) }
    }

    fn reason(&self, at: usize) -> String {
        let wanted = &self.interface.functions[at];
        let defined = || self.own.iter().filter(|it| it.file.is_some() && !it.signature.is_empty());
        match defined().find(|it| it.name == wanted.name) {
            Some(own) if wanted.spelling.contains('<') && !own.spelling.contains('<') => {
                wanted.misfit(&format!("`{}` must be a template", wanted.owner))
            }
            Some(own) if own.signature != wanted.signature => {
                wanted.misfit(&format!("it has `{}`", printable(&own.signature)))
            }
            Some(_) => wanted.misfit(
                "it is not public, or its types are not declared as the assignment has them",
            ),
            None => self.interface.lack(wanted.role, &wanted.name, defined().map(|it| &*it.name)),
        }
    }

    /// Returns whether the log shows any further function that cannot be called.
    fn excuse(&mut self, log: &str) -> bool {
        let refused =
            pattern!(r"tritree-call-(\d+):\d+:\d+: +(?:error|required from)").captures_iter(log);
        let mut numbers =
            Vec::from_iter(refused.filter_map(|found| found[1].parse::<usize>().ok()));
        for missing in pattern!(r"undefined (?:reference to .|symbol: )(?:[\w<>, ]+::)*(\w+)")
            .captures_iter(log)
        {
            let all = self.interface.functions.iter().enumerate();
            numbers.extend(all.filter(|(_, it)| it.name == missing[1]).map(|(at, _)| at));
        }
        let before = self.excuses.len();
        for at in numbers.into_iter().filter(|&at| at < self.interface.functions.len()) {
            self.excuses.insert(at, self.reason(at));
        }
        self.excuses.len() > before
    }

    /// The other sources that compile, the nearest first.
    fn others(
        &self,
        project: &mut Project<'a, '_>,
        files: &'a [SourceFile],
    ) -> Result<Vec<Rc<Object<'a>>>> {
        let home = self.homes[0].0;
        let mut files = Vec::from_iter(files.iter().filter(|it| {
            !is_header(&it.path) && self.homes.iter().all(|home| home.0.path != it.path)
        }));
        files.sort_by_key(|file| project.parts.fit(&home.path, &file.path));
        let compiled = files
            .into_iter()
            .map(|file| project.compile(file, self.dialect(home) == Cpp && Dialect::of(home) == C));
        Ok(compiled.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn link(
        &self,
        project: &mut Project<'a, '_>,
        others: &[Rc<Object<'a>>],
        standards: &HashMap<&Path, &'static str>,
    ) -> Result<Built> {
        let (functions, mut objects) = (&self.interface.functions, Vec::new());
        let own = self.interface.classes_among(&self.own);
        let spelled = functions
            .iter()
            .map(|it| (&*it.owner, it))
            .chain(own.into_iter().filter(|it| it.0 != it.1.owner));
        let classes = spelled.map(|(class, it)| (class.to_owned(), it.spelling.clone())).collect();
        for (home, numbers) in &self.homes {
            let is_cpp = self.dialect(home) == Cpp;
            let code = Code {
                is_cpp,
                classes: &classes,
                names: &self.names,
                has_streams: is_cpp && home.text.contains("sync_with_stdio"),
            };
            let calls = numbers
                .iter()
                .filter(|at| !self.excuses.contains_key(at))
                .map(|&at| code.call(at, &functions[at]));
            let text = code.opening(&Vec::from_iter(functions)) + &String::from_iter(calls);
            let unit = Unit {
                after: Some(home.path.clone()),
                ..generated(project, home, self.dialect(home), &text)?
            };
            let standard = standards.get(&*home.path).unwrap_or(&all_standards(unit.dialect)[0]);
            match project.compile_unit(home, unit, &[standard])? {
                Ok(object) => objects.push(object),
                Err(failure) => return Ok(Err(failure)),
            }
        }
        let Some(&(home, _)) = self.homes.first() else {
            return Ok(Err(Failure::from(String::new())));
        };
        let unit = Unit {
            renames_main: None,
            include_folders: Vec::new(),
            ..generated(project, home, C, &self.runtime())?
        };
        match project.compile_unit(home, unit, &all_standards(C)[..1])? {
            Ok(runtime) => objects.insert(0, runtime),
            Err(failure) => {
                return project
                    .vouched(home, failure)
                    .and_then(|it| anyhow::bail!("the driver does not build:\n{}", it.log));
            }
        }
        objects.extend_from_slice(others);
        let needed = objects::needed(&Vec::from_iter(objects.iter().map(|it| &it.symbols)));
        let needed = Vec::from_iter(needed.into_iter().map(|at| objects[at].clone()));
        Ok(project.link(&needed, None)?.map(|launch| vec![launch]))
    }

    fn runtime(&self) -> String {
        let (declarations, entries): (String, String) = (0..self.interface.functions.len())
            .map(|at| match self.excuses.get(&at) {
                Some(excuse) => (
                    String::new(),
                    format!("{{0, \"x {}\"}},\n", code::words(&Value::text(excuse))),
                ),
                None => (
                    format!("void tritree_call_{at}(void);\n"),
                    format!("{{tritree_call_{at}, \"v\"}},\n"),
                ),
            })
            .unzip();
        let (header, runtime) = (include_str!("runtime.h"), include_str!("runtime.c"));
        format!(
            "{header}{runtime}{declarations}const struct tritree_entry tritree_entries[] = {{\n{entries}}};\n"
        )
    }
}

fn generated<'a>(
    project: &mut Project<'a, '_>,
    home: &'a SourceFile,
    dialect: Dialect,
    text: &str,
) -> Result<Unit> {
    let source: PathBuf = project.builder.output("tritree-calls.c");
    std::fs::write(project.sources.root.join(&source), text)?;
    Ok(Unit { source, ..project.unit(home, dialect) })
}

/// The header that includes this source, as a template's does; or else the file itself.
fn includer<'a>(file: &'a SourceFile, files: &[&'a SourceFile]) -> &'a SourceFile {
    let name = format!("{}\"", file.path.file_name().unwrap_or_default().display());
    let is_included =
        !is_header(&file.path) || file.path.extension().is_some_and(|it| it != "h" && it != "hpp");
    let includes = |other: &&&SourceFile| {
        is_included
            && is_header(&other.path)
            && other.text.lines().any(|it| it.starts_with("#include") && it.contains(&name))
    };
    files.iter().find(includes).unwrap_or(&file)
}
