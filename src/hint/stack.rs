//! From a stack as a runtime prints it to the program's own lines, the innermost first.

use std::path::Path;

use super::code::{Code, Place};
use crate::submission::Launch;

/// `root` is the copy of the submission that `launch` was built from.
pub fn read(
    code: &Code,
    root: &Path,
    launch: &Launch,
    stacks: &[impl AsRef<str>],
) -> Vec<Vec<Place>> {
    let place = |(file, line): (String, usize)| {
        let place = Place { file: code.file_named(&file, root)?, line };
        code.line(place).map(|_| place)
    };
    let stacks = code.language.frames(launch, &Vec::from_iter(stacks.iter().map(AsRef::as_ref)));
    stacks.into_iter().map(|frames| frames.into_iter().filter_map(place).collect()).collect()
}

/// The call that fills most of the stack, if it is there several times.
pub fn recursion(stack: &[Place]) -> Option<Place> {
    let count = |place: &&Place| stack.iter().filter(|other| other == place).count();
    stack.iter().take(64).rev().max_by_key(count).filter(|place| count(place) >= 3).copied()
}
