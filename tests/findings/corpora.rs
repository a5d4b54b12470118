use std::collections::BTreeMap;
use std::path::Path;

use crate::common::{Scratch, project};

/// Each file's bytes. The manifest is left out, as it names the version.
fn cases(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| !path.ends_with("manifest.json"));
    files
        .map(|path| {
            (path.file_name().unwrap().to_string_lossy().into(), std::fs::read(&path).unwrap())
        })
        .collect()
}

#[test]
fn the_committed_corpora_are_current_and_catch_every_catalogued_mistake() {
    let scratch = Scratch::new();
    for assignment in ["tritree", "plates", "nary"] {
        let committed = project("corpus").join(assignment);
        assert_eq!(
            scratch.run(&["gen", "--assignment", assignment, "--out", assignment]).status,
            Some(0)
        );
        let fresh = cases(&scratch.path(assignment));
        assert!(fresh.len() <= 2 * 133);
        assert!(
            fresh == cases(&committed),
            "run `tritree-check gen --assignment {assignment} --out corpus/{assignment}`"
        );
        let audit = scratch.run(&[
            "audit",
            committed.to_str().unwrap(),
            "--assignment",
            assignment,
            "--format",
            "json",
        ]);
        assert_eq!(audit.status, Some(0), "{}", audit.stdout);
        assert_eq!(audit.json()["unexercised_rules"], serde_json::json!([]));
    }
}
