//! The finding for sources that use what the assignment forbids.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use crate::assignment::Terms;
use crate::language::recipe::Recipe;
use crate::result::{Finding, Flaw, Kind, Location};
use crate::submission::{forbidden, sources};
use crate::text::{self, MIB};

const MOST_LOCATIONS: usize = 5;

pub fn find(recipe: &Recipe, provided: &[PathBuf], terms: &Terms) -> Result<Option<Finding>> {
    let words = &terms.forbidden;
    let own = recipe.own_files(provided).into_iter().filter(|_| !words.is_empty());
    let files =
        own.map(|path| Ok((path.clone(), text::read_file(&recipe.root.join(path), 32 * MIB)?)));
    let (mut locations, mut used) = (Vec::new(), BTreeSet::new());
    for file in sources::of_code(files.collect::<Result<_>>()?) {
        let idle =
            terms.calls.as_ref().map(|_| forbidden::lines_of_main(&file)).unwrap_or_default();
        for (line, word) in
            forbidden::uses(&file, words).into_iter().filter(|it| !idle.contains(&it.0))
        {
            used.insert(format!("`{word}`"));
            locations.extend((locations.len() < MOST_LOCATIONS).then(|| {
                Location {
                    file: file.path.to_string_lossy().into(),
                    line,
                    why: format!("This line uses `{word}`."),
                    code: file
                        .text
                        .lines()
                        .nth(line - 1)
                        .unwrap_or_default()
                        .trim()
                        .chars()
                        .take(200)
                        .collect(),
                    calls: Vec::new(),
                }
            }));
        }
    }
    let message = format!(
        "The program uses {}, which this assignment does not allow.",
        Vec::from_iter(used).join(", ")
    );
    let finding = Finding {
        kind: Kind::Forbidden,
        flaw: Some(Flaw::Forbidden),
        message,
        locations,
        ..Finding::default()
    };
    Ok(Some(finding).filter(|it| !it.locations.is_empty()))
}
