//! Holds the layering of docs/architecture.md: a module imports only from those before it.

use std::path::Path;

/// The modules of one entry may import each other.
const LAYERS: &[&str] = &[
    "bundle",
    "text",
    "dates",
    "parallel",
    "settings_file",
    "cache",
    "sandbox",
    "folder",
    "calls",
    "harness",
    "edits",
    "compare",
    "assignment",
    "description",
    "builtin",
    "suite",
    "mark",
    "result",
    "submission language",
    "custom",
    "audit",
    "pack",
    "kattis",
    "start",
    "check",
    "hint",
    "settings",
    "class",
    "report",
    "cli",
    "fuzzing",
];

#[test]
fn no_import_runs_against_the_arrows() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let imports = regex::Regex::new(r"\bcrate::(?:\{([^;]*)\}|(\w+))").unwrap();
    let place =
        |module: &str| LAYERS.iter().position(|layer| layer.split(' ').any(|own| own == module));
    let mut seen = 0;
    for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let file = entry.path().strip_prefix(&source).unwrap();
        let Some(top) =
            file.iter().next().filter(|_| file.extension().is_some_and(|it| it == "rs"))
        else {
            continue;
        };
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own =
            place(module).unwrap_or_else(|| panic!("`{module}` has no place among the layers"));
        for found in imports.captures_iter(&std::fs::read_to_string(entry.path()).unwrap()) {
            for name in found.get(1).or(found.get(2)).unwrap().as_str().split(',') {
                let name = name.trim().split("::").next().unwrap();
                assert!(
                    place(name).is_none_or(|other| other <= own),
                    "{} imports `{name}`",
                    file.display()
                );
                seen += 1;
            }
        }
    }
    assert!(seen > 100, "the pattern no longer finds the imports");
}
