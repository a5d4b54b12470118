//! `#include` lines as Windows and macOS accept them: with backslashes, and in any letter case.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::submission::rank::nearness;

/// Even in quotes, these are the system's and not a student's `String.h`.
const C_LIBRARY: &[&str] = &["string.h", "stdio.h", "stdlib.h", "math.h", "time.h"];

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^(\x{feff}?[ \t]*#[ \t]*include[ \t]*["<])([^">\r\n]+)"#)
        .expect("a fixed pattern")
});

/// The source at `path`, with each included name spelled as that one of `files` is. Lines keep their numbers.
pub fn respell<'a>(source: &'a [u8], path: &Path, files: &[PathBuf]) -> Cow<'a, [u8]> {
    INCLUDE.replace_all(source, |found: &Captures| {
        let name = String::from_utf8_lossy(&found[2]);
        let is_quoted = found[1].ends_with(b"\"");
        [&found[1], spelling(&name, is_quoted, path, files).as_bytes()].concat()
    })
}

fn spelling(name: &str, is_quoted: bool, includer: &Path, files: &[PathBuf]) -> String {
    let name = name.replace("\\\\", "/").replace('\\', "/");
    let mut rest = name.as_str();
    while let Some(shorter) = rest.strip_prefix("../").or(rest.strip_prefix("./")) {
        rest = shorter;
    }
    let (wanted, depth) = (rest.to_lowercase(), Path::new(rest).components().count());
    let ending = |file: &PathBuf| {
        let skipped = file.components().count().checked_sub(depth)?;
        let ending: PathBuf = file.components().skip(skipped).collect();
        let ending = ending.to_str().filter(|ending| ending.to_lowercase() == wanted)?;
        Some((nearness(includer, file), ending == rest, ending.to_owned()))
    };
    let is_system_header = |name: &str| Path::new("/usr/include").join(name).exists();
    match files.iter().filter_map(ending).max() {
        Some((_, false, _))
            if is_system_header(&name) && (!is_quoted || C_LIBRARY.contains(&&*name)) =>
        {
            name
        }
        Some((.., ending)) => format!("{}{ending}", &name[..name.len() - rest.len()]),
        // The standard headers are all in lower case.
        None if depth == 1 && !is_system_header(&name) && is_standard(&wanted) => wanted,
        None => name,
    }
}

fn is_standard(name: &str) -> bool {
    !name.contains('.') || Path::new("/usr/include").join(name).exists()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_spelled_as_their_files_are() {
        let files =
            ["src/main.c", "src/Parts/sums.h", "inc/tree.h", "old/Tree.h"].map(PathBuf::from);
        for (written, meant) in [
            (r#""parts\Sums.H""#, r#""Parts/sums.h""#),
            (r#""..\\INC\\tree.h""#, r#""../inc/tree.h""#),
            (r#""tree.h""#, r#""tree.h""#),
            (r"<sys\types.h>", "<sys/types.h>"),
            ("<Iostream>", "<iostream>"),
            (r#""Absent.h""#, r#""Absent.h""#),
        ] {
            let line = |name: &str| [b"// \xff\n#include ", name.as_bytes(), b"\r\n"].concat();
            assert_eq!(respell(&line(written), &files[0], &files), line(meant), "{written}");
        }
    }
}
