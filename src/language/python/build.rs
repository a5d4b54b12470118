//! Python: any file may be the program, as a script or as a module of its package.

use anyhow::{Result, bail};

use super::Python;
use super::calls::Classes;
use super::imports::{Modules, Plan};
use super::script::{self, Script};
use crate::language::recipe::Recipe;
use crate::submission::Launch;
use crate::submission::build::{Builder, Built, Failure, argument, words};
use crate::submission::sources::{SourceFile, Sources};

/// One result for each entry point. One that has `classes` is loaded as a module, for its functions.
pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    entries: &[&SourceFile],
    classes: &dyn Fn(&SourceFile) -> Option<Classes>,
) -> Result<Vec<Built>> {
    let (python, root) = (script::python()?, &sources.root);
    let files = sources.of(&Python);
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
    for plan in plans {
        if let Some(log) = plan.essential.iter().find_map(error_in) {
            results.push(Err(log.into()));
            continue;
        }
        let entry = &files[plan.files[0]].path;
        let used = plan.files.iter().map(|&index| files[index].path.clone()).collect();
        let classes = classes(files[plan.files[0]]);
        let maker = Script { python: python.clone(), entry: entry.clone(), plan, classes };
        let start = maker.start(root, || builder.new_folder())?;
        results.push(Ok(vec![Launch {
            description: format!("Python, {}", entry.file_name().unwrap_or_default().display()),
            name: entry.to_string_lossy().into(),
            recipe: Some(Recipe::new(&Python, root, used, maker)),
            ..script::launch(builder.site, &python, &start)
        }]));
    }
    Ok(results)
}
