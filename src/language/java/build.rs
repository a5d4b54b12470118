//! Java: sources are filed under their own package and class, whatever they were called.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::classes::Classes;
use super::outline::Outline;
use super::{Java, calls, class_file, jvm};
use crate::calls::Interface;
use crate::language::driver::{self, Driver};
use crate::language::recipe::{Aim, Recipe};
use crate::submission::build::{Builder, Built, Failure};
use crate::submission::files::{extension, stem};
use crate::submission::parts::{MAX_RIVALS, Parts, program_name};
use crate::submission::rank::nearness;
use crate::submission::sources::{SourceFile, Sources};
use crate::submission::{Launch, listing};
use crate::text::{self, MIB};

/// Files that were compiled together.
struct Compilation {
    files: Vec<usize>,
    classes: Classes,
    /// The classes that have a `main`.
    mains: Vec<String>,
    copies: Vec<(PathBuf, PathBuf)>,
}

struct Project<'a, 'b> {
    builder: &'a mut Builder<'b>,
    sources: &'a Sources,
    outlines: Vec<Outline<'a>>,
    parts: Parts,
    jars: Vec<PathBuf>,
    done: Vec<Compilation>,
    failed: Vec<(Vec<usize>, Failure)>,
}

/// Whether `--main` names this class.
fn is_class(main: &str, class: &str) -> bool {
    let main = main.trim_end_matches(".class");
    class == main || class.ends_with(&format!(".{main}"))
}

/// Whether `--main` names a class of this file, or one nested in it.
pub fn declares(file: &SourceFile, main: &str) -> bool {
    let outer = main.split('$').next().unwrap_or(main);
    Outline::new(file).full_names().any(|class| is_class(outer, &class))
}

/// One result for each entry point. Where a file has several classes with a `main`, `main` may name one.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[&SourceFile],
    main: Option<&str>,
) -> Result<Vec<Built>> {
    with_project(builder, sources, |project| {
        entries.iter().map(|entry| project.program(entry, main)).collect()
    })
}

/// The classes that are asked for, with our driver as the entry point.
pub fn for_calls(builder: &mut Builder, sources: &Sources, interface: &Interface) -> Result<Built> {
    let ranked = driver::by_merit(&Java, &sources.of(&Java), interface);
    let ranked = Vec::from_iter(ranked.into_iter().map(|(_, file)| file));
    let own = Java.read(&ranked);
    let classes = interface.classes_among(&own);
    let names = Vec::from_iter(
        classes
            .iter()
            .flat_map(|(asked, it)| [format!("={asked}").into(), it.spelling.as_str().into()]),
    );
    let homes = classes
        .iter()
        .filter_map(|(_, it)| it.file.as_ref())
        .chain(ranked.first().map(|it| &it.path));
    with_project(builder, sources, |project| {
        let homes =
            homes.filter_map(|home| project.outlines.iter().position(|it| it.file.path == *home));
        let mut files = Vec::new();
        for file in homes.flat_map(|home| project.needed(home, None).0) {
            files.extend((!files.contains(&file)).then_some(file));
        }
        let compilation = match project.compile(files.clone())? {
            Ok(index) => &project.done[index],
            Err(failure) => return project.vouched(Err(failure)),
        };
        let (site, root, entry) =
            (project.builder.site, &sources.root, &project.outlines[files[0]]);
        let (resources, main, driver) =
            (project.resource_folders(entry), calls::MAIN.into(), Some(jvm::driver_classes(site)?));
        let maker = Classes {
            resources,
            main,
            calls: Some(names.clone()),
            driver,
            ..compilation.classes.clone()
        };
        let launch = jvm::launch_calls(site, &maker.places(root), &names)?;
        let used = files.iter().map(|&it| project.outlines[it].file.path.clone()).collect();
        let recipe = Some(Recipe {
            copies: compilation.copies.clone(),
            ..Recipe::new(&Java, root, used, maker)
        });
        let name = program_name(entry.file, None);
        Ok(Ok(vec![Launch { description: format!("Java, {name}"), name, recipe, ..launch }]))
    })
}

fn with_project<T>(
    builder: &mut Builder,
    sources: &Sources,
    work: impl FnOnce(&mut Project) -> Result<T>,
) -> Result<T> {
    let site = builder.site;
    jvm::javac()?;
    let mut files = sources.of(&Java);
    files.retain(|file| stem(&file.path) != "module-info");
    let parts = Parts::new(files.iter().map(|file| &*file.path));
    let outlines: Vec<Outline> = files.into_iter().map(Outline::new).collect();
    let classes: Vec<String> = outlines.iter().flat_map(Outline::full_names).collect();
    let jars = library_jars(sources, &classes);
    std::thread::scope(|scope| {
        scope.spawn(|| (jvm::ensure_starts(site), jvm::worker_classes(site)));
        let (done, failed) = Default::default();
        let mut project = Project { builder, sources, outlines, parts, jars, done, failed };
        // One call serves every entry point, unless a file is broken or a class is there twice.
        if HashSet::<&String>::from_iter(&classes).len() == classes.len() {
            _ = project.compile((0..project.outlines.len()).collect())?;
        }
        work(&mut project)
    })
}

/// A jar that holds one of the submission's own classes is an earlier build of it.
fn library_jars(sources: &Sources, classes: &[String]) -> Vec<PathBuf> {
    let is_library = |jar: &&PathBuf| {
        let archive = File::open(sources.root.join(jar))
            .ok()
            .and_then(|file| zip::ZipArchive::new(file).ok());
        archive.is_some_and(|archive| {
            classes.iter().all(|class| {
                archive.index_for_name(&(class.replace('.', "/") + ".class")).is_none()
            })
        })
    };
    sources
        .others
        .iter()
        .filter(|file| extension(file) == "jar")
        .filter(is_library)
        .cloned()
        .collect()
}

impl Project<'_, '_> {
    fn program(&mut self, entry: &SourceFile, main: Option<&str>) -> Result<Built> {
        let no_main =
            || Err("No class has a `public static void main(String[] args)`.".to_owned().into());
        let Some(index) = self.outlines.iter().position(|outline| outline.file.path == entry.path)
        else {
            return Ok(no_main());
        };
        let (files, rivals) = self.needed(index, None);
        let mut built = self.launches(files, None, main)?;
        for rival in rivals.into_iter().take(MAX_RIVALS) {
            if let Ok(more) = self.launches(self.needed(index, Some(rival)).0, Some(rival), main)? {
                built = Ok([built.unwrap_or_default(), more].concat());
            }
        }
        self.vouched(if built.as_ref().is_ok_and(Vec::is_empty) { no_main() } else { built })
    }

    fn vouched(&mut self, built: Built) -> Result<Built> {
        if built.is_err() {
            self.builder.vouch_for_tool(&jvm::javac()?, "Trial.java", "class Trial {}")?;
        }
        Ok(built)
    }

    /// The files that an entry point needs, itself first; and those that could replace one of them.
    fn needed(&self, entry: usize, preferred: Option<usize>) -> (Vec<usize>, Vec<usize>) {
        let outlines = &self.outlines;
        let fit =
            |index: usize| self.parts.fit(&outlines[entry].file.path, &outlines[index].file.path);
        let mut order: Vec<usize> = (0..outlines.len()).collect();
        order.sort_by_cached_key(|&index| {
            let Outline { file, classes, .. } = &outlines[index];
            let is_misnamed = stem(&file.path) != classes[0];
            (
                Some(index) != preferred,
                fit(index),
                is_misnamed,
                file.has_main(),
                file.path.components().count(),
            )
        });
        let (mut chosen, mut rivals, mut read) = (vec![entry], Vec::new(), 0);
        while let Some(&user) = chosen.get(read) {
            for &other in &order {
                for class in outlines[user].uses(&outlines[other]) {
                    match chosen
                        .iter()
                        .find(|&&index| outlines[index].full_names().any(|name| name == class))
                    {
                        None => chosen.push(other),
                        Some(&holder) if holder != entry && fit(holder) == fit(other) => {
                            rivals.push(other)
                        }
                        Some(_) => {}
                    }
                }
            }
            read += 1;
        }
        order.retain(|index| rivals.contains(index) && !chosen.contains(index));
        (chosen, order)
    }

    fn launches(
        &mut self,
        files: Vec<usize>,
        rival: Option<usize>,
        main: Option<&str>,
    ) -> Result<Built> {
        let compilation = match self.compile(files.clone())? {
            Ok(index) => &self.done[index],
            Err(failure) => return Ok(Err(failure)),
        };
        let entry = &self.outlines[files[0]];
        let is_own = |class: &&String| {
            entry.full_names().any(|own| **class == own || class.starts_with(&(own + "$")))
        };
        let mut classes: Vec<&String> = compilation.mains.iter().filter(is_own).collect();
        classes.sort_by_key(|class| **class != entry.full_name(&entry.classes[0]));
        if let Some(main) = main.filter(|main| classes.iter().any(|class| is_class(main, class))) {
            classes.retain(|class| is_class(main, class));
        }
        let sources = Vec::from_iter(files.iter().map(|&it| self.outlines[it].file.path.clone()));
        let (root, resources) = (&self.sources.root, self.resource_folders(entry));
        let name = program_name(entry.file, rival.map(|rival| self.outlines[rival].file));
        let mut found = Vec::new();
        for class in &classes {
            let name =
                if classes.len() > 1 { format!("{name}, class {class}") } else { name.clone() };
            let (resources, main) = (resources.clone(), class.to_string());
            let maker = Classes { resources, main, ..compilation.classes.clone() };
            let launch = jvm::launch_class(self.builder.site, &maker.places(root), class)?;
            let copies = compilation.copies.clone();
            let recipe =
                Some(Recipe { copies, ..Recipe::new(&Java, root, sources.clone(), maker) });
            found.extend(launch.map(|launch| Launch { name, recipe, ..launch }));
        }
        Ok(Ok(found))
    }

    /// Where an IDE or a build tool would look for what `getResource` asks for.
    fn resource_folders(&self, entry: &Outline) -> Vec<PathBuf> {
        let is_resources =
            |folder: &&Path| ["resources", "res"].iter().any(|name| folder.ends_with(name));
        let data = self
            .sources
            .others
            .iter()
            .filter(|file| !["jar", "class"].contains(&&*extension(file)));
        let mut named: Vec<&Path> =
            data.clone().flat_map(|file| file.ancestors().skip(1)).filter(is_resources).collect();
        named
            .sort_by_key(|folder| (std::cmp::Reverse(nearness(&entry.file.path, folder)), *folder));
        named.dedup();
        let above = entry
            .file
            .folder()
            .ancestors()
            .filter(|folder| data.clone().any(|file| file.starts_with(folder)));
        let folders = named.into_iter().take(4).chain(above).map(PathBuf::from);
        folders.filter(|folder| !folder.to_string_lossy().contains(':')).collect()
    }

    /// The index of a compilation that holds all these files.
    fn compile(&mut self, mut files: Vec<usize>) -> Result<Result<usize, Failure>> {
        files.sort_unstable();
        if let Some(known) =
            self.done.iter().position(|done| files.iter().all(|file| done.files.contains(file)))
        {
            return Ok(Ok(known));
        }
        if let Some((_, failure)) = self.failed.iter().find(|(tried, _)| *tried == files) {
            return Ok(Err(failure.clone()));
        }
        let root = &self.sources.root;
        let (tree, classes) = (self.builder.output("java"), self.builder.output("classes"));
        let mut copies = Vec::new();
        for outline in files.iter().map(|&index| &self.outlines[index]) {
            let copy = tree.join(outline.place());
            fs::create_dir_all(root.join(&copy).parent().unwrap_or(root))?;
            fs::write(root.join(&copy), &outline.file.text)?;
            copies.push((outline.file.path.clone(), copy));
        }
        // Java 8 does not make the folder for the classes itself.
        fs::create_dir(root.join(&classes))?;
        fs::set_permissions(
            root.join(&classes),
            std::os::unix::fs::PermissionsExt::from_mode(0o777),
        )?;
        let jars = self.jars.iter().map(|jar| Path::new(".").join(jar));
        let class_path = [classes].into_iter().chain(jars).collect();
        let sources = copies.iter().map(|(_, copy)| copy.clone()).collect();
        let mut classes = Classes { tree, sources, class_path, ..Classes::default() };
        let mut outcome = self.builder.compile(&classes.call(Aim::Check)?, root)?;
        // Later releases reserve `_`, `var`, `record` and `yield`.
        if outcome.as_ref().is_err_and(|failure| {
            ["as of release", "restricted", "underscore", "yield"]
                .iter()
                .any(|sign| failure.log.contains(sign))
        }) {
            classes.is_of_release_8 = true;
            outcome = self.builder.compile(&classes.call(Aim::Check)?, root)?.or(outcome);
        }
        if let Err(mut failure) = outcome {
            for (source, copy) in &copies {
                failure.log =
                    failure.log.replace(&*copy.to_string_lossy(), &source.to_string_lossy());
            }
            self.failed.push((files, failure.clone()));
            return Ok(Err(failure));
        }
        let mut mains = Vec::new();
        for path in listing::walk(&root.join(&classes.class_path[0]).canonicalize()?, &|_| false)? {
            mains.extend(class_file::main_class(&text::read_file(&path, 64 * MIB)?));
        }
        self.done.push(Compilation { files, classes, mains, copies });
        Ok(Ok(self.done.len() - 1))
    }
}
