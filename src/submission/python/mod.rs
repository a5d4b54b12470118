//! Python: any file may be the program, as a script or as a module of its package.

mod imports;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::build::{Builder, Built, Failure, argument, words};
use super::language::Language;
use super::program::{Launch, Recipe};
use super::sources::{SourceFile, Sources};
use super::{launches, runtimes};
use imports::{Modules, Plan};

/// One result for each entry point.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[&SourceFile],
) -> Result<Vec<Built>> {
    let (python, root) = (runtimes::python(builder.site)?, &sources.root);
    let files = sources.of(Language::Python);
    let modules = Modules::new(&files);
    let index_of = |entry: &&SourceFile| files.iter().position(|file| file.path == entry.path);
    let plans: Vec<Plan> =
        entries.iter().filter_map(index_of).map(|entry| modules.plan(entry)).collect();
    let mut used: Vec<usize> = plans.iter().flat_map(|plan| plan.files.clone()).collect();
    used.sort_unstable();
    used.dedup();
    let mut call = words([
        python.as_os_str(),
        "-I".as_ref(),
        "-c".as_ref(),
        include_str!("check.py").as_ref(),
    ]);
    call.extend(words(used.iter().map(|&index| argument(&files[index].path))));
    let log = match builder.compile(&call, root)? {
        Ok(()) => String::new(),
        Err(failure) if failure.log.starts_with("broken ") => failure.log,
        Err(failure) if failure.was_stopped => return Ok(vec![Err(failure); entries.len()]),
        Err(Failure { log, .. }) => bail!(
            "{} does not work here; if the sandbox hides part of it, add --allow-read PATH\n{log}",
            python.display()
        ),
    };
    let broken: Vec<&str> = log.lines().next().unwrap_or("").split(' ').collect();
    let error_in = |file: &usize| {
        let number = used.binary_search(file).ok()?.to_string();
        broken.contains(&&*number).then(|| {
            let said =
                log.split('\0').skip(1).find_map(|part| part.strip_prefix(&format!("{number} ")));
            said.map_or_else(
                || format!("{} does not parse.\n", files[*file].path.display()),
                String::from,
            )
        })
    };
    let mut results = Vec::new();
    for plan in &plans {
        if let Some(log) = plan.essential.iter().find_map(error_in) {
            results.push(Err(log.into()));
            continue;
        }
        let entry = &files[plan.files[0]].path;
        let is_plain = plan.package.is_none() && plan.folders.is_empty() && plan.alias.is_none();
        let script = if is_plain {
            root.join(entry)
        } else {
            write_starter(&builder.new_folder()?, root, entry, plan)?
        };
        let used = plan.files.iter().map(|&index| files[index].path.clone()).collect();
        results.push(Ok(vec![Launch {
            description: format!("Python, {}", entry.file_name().unwrap_or_default().display()),
            name: entry.to_string_lossy().into(),
            recipe: Some(Recipe::new(Language::Python, root, used)),
            ..launches::python_script(builder.site, &python, &script)
        }]));
    }
    Ok(results)
}

/// A script that sets the path up as the student's IDE or `python -m` did, and starts the program.
fn write_starter(folder: &Path, root: &Path, entry: &Path, plan: &Plan) -> Result<PathBuf> {
    // A string in JSON is one in Python too.
    let literal = |path: &Path| serde_json::Value::from(path.to_string_lossy()).to_string();
    let script = root.join(entry);
    let own_folder = script.parent().unwrap_or(root);
    let mut later: Vec<PathBuf> = plan.folders.iter().map(|folder| root.join(folder)).collect();
    if let Some(alias) = &plan.alias {
        std::os::unix::fs::symlink(root, folder.join("out").join(alias))?;
        later.push(folder.join("out"));
    }
    let top = plan.package.as_ref().map(|package| root.join(package));
    let (first, start) = match top.as_deref().and_then(Path::parent) {
        Some(above) => {
            let module =
                script.strip_prefix(above)?.with_extension("").to_string_lossy().replace('/', ".");
            later.push(own_folder.into());
            (
                above,
                format!(
                    "run_module({}, run_name='__main__', alter_sys=True)",
                    literal(module.as_ref())
                ),
            )
        }
        None => (own_folder, format!("run_path({}, run_name='__main__')", literal(&script))),
    };
    let later: Vec<String> = later.iter().map(|folder| literal(folder)).collect();
    let starter = folder.join("start.py");
    let (first, later) = (literal(first), later.join(", "));
    fs::write(
        &starter,
        format!("import runpy, sys\nsys.path[0] = {first}\nsys.path += [{later}]\nrunpy.{start}\n"),
    )?;
    Ok(starter)
}
