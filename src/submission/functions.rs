//! A submission of functions or classes, which a language's driver makes a program of.

use anyhow::Result;

use super::build::Builder;
use super::candidates::Candidates;
use super::sources::Sources;
use super::stage;
use crate::calls::Interface;
use crate::language::{self, Language, is_header};

/// The error says why there is nothing to call.
pub fn build(
    builder: &mut Builder,
    sources: &mut Sources,
    interface: &Interface,
) -> Result<Result<Candidates, String>> {
    let own = Vec::from_iter(sources.files.iter().map(|it| &it.path).chain(&sources.headers));
    let own = own
        .into_iter()
        .filter(|file| !sources.provided.contains(file))
        .filter_map(|file| language::of_code(file));
    let asked = language::ALL.iter().find(|it| it.name() == interface.language);
    let is_asked = |own: &&dyn Language| asked.is_some_and(|it| it.links_with(*own));
    // Code for each call needs the types in the language's own words.
    let usable =
        own.filter(|it| is_asked(it) || !it.profile().is_native).filter(|it| it.driver().is_some());
    let Some(driver) = usable.min_by_key(|it| !is_asked(it)).and_then(|it| it.driver()) else {
        return Ok(Err(format!(
            "the assignment asks for functions or classes in {}, and there is no such source",
            interface.language
        )));
    };
    lend_headers(sources, interface)?;
    Ok(Ok(match driver.build(builder, sources, interface)? {
        Ok(launches) => Candidates { launches, ..Candidates::default() },
        Err(failure) => Candidates { failed_build: Some(failure.log), ..Candidates::default() },
    }))
}

/// Students need not hand in a header that they were given with the stub.
fn lend_headers(sources: &mut Sources, interface: &Interface) -> Result<()> {
    for (path, text) in interface.stub.iter().filter(|(path, _)| is_header(path)) {
        let name = path.file_name().unwrap_or_default();
        let is_lacking = !sources.headers.iter().any(|own| own.file_name() == Some(name));
        if is_lacking
            && sources.files.iter().any(|file| file.text.contains(&*name.to_string_lossy()))
        {
            stage::write(&sources.root.join(name), text)?;
            sources.headers.push(name.into());
            sources.provided.push(name.into());
        }
    }
    Ok(())
}
