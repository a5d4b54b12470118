//! Right solutions, and projects of several files.

use super::{ONE_CASE, assert_passed, assert_passes, folder};
use crate::common::{Scratch, have, project};

#[test]
fn right_solutions_pass_in_all_five_languages() {
    let tools =
        [("c", "cc"), ("cpp", "c++"), ("java", "javac"), ("python", "python3"), ("rust", "rustc")];
    for (language, _) in tools.into_iter().filter(|(_, tool)| have(tool)) {
        let path = project("tests/programs/tritree").join(language);
        let report = Scratch::new().check(&[path.to_str().unwrap(), "--cases", "30"]);
        assert_passed(&report);
        assert_eq!(report["program"]["io_source"], "detected");
        assert_eq!(
            report["program"]["warm"],
            cfg!(target_os = "linux") || ["java", "python"].contains(&language)
        );
    }
}

#[test]
fn c_with_a_folder_of_headers_a_global_in_one_and_a_test_program() {
    if !have("cc") {
        return;
    }
    let scratch = folder(&[
        ("work/headers/tree.h", "#include <stdio.h>\nint count;\nvoid show(void);"),
        ("work/src/main.c", "#include \"tree.h\"\nint main(void) { show(); }"),
        ("work/src/the tree.c", "#include <tree.h>\nvoid show(void) { puts(\"root\"); }"),
        ("work/tests/test.c", "#include <check-framework.h>\nint main(void) {}"),
    ]);
    assert_passes(&scratch, &["work"]);
}

#[test]
fn cpp_that_includes_one_source_and_links_another() {
    if !have("c++") {
        return;
    }
    let scratch = folder(&[
        (
            "work/main.cpp",
            "#include \"name.cpp\"\n#include \"show.hpp\"\nint main() { show(name()); }",
        ),
        ("work/name.cpp", "const char* name() { return \"root\"; }"),
        ("work/show.hpp", "void show(const char*);"),
        ("work/show.cpp", "#include <cstdio>\nvoid show(const char* text) { std::puts(text); }"),
    ]);
    assert_passes(&scratch, &["work"]);
    assert_passes(&scratch, &["work/main.cpp"]);
}

#[test]
fn python_with_a_package_a_helper_and_a_broken_leftover() {
    if !have("python3") {
        return;
    }
    let scratch = folder(&[
        ("work/solve.py", "from tree.names import ROOT\nimport output\noutput.show(ROOT)"),
        ("work/tree/names.py", "ROOT = 'root'"),
        ("work/old.py", "print 'root'"),
    ]);
    scratch.write("work/output.py", b"# coding: cp1252\n# M\xfcller\nshow = print");
    assert_passes(&scratch, &["work"]);
    assert_passes(&scratch, &["work/solve.py"]);
    assert_eq!(scratch.check(&[&["work/old.py"], ONE_CASE].concat())["verdict"], "build-error");
    assert!(!scratch.path("work/__pycache__").exists());
}

#[test]
fn a_cargo_project_with_a_library_and_a_module() {
    if !have("rustc") {
        return;
    }
    let scratch = folder(&[
        ("work/Cargo.toml", "[package]\nname = \"my-tree\"\nedition = \"2021\""),
        ("work/src/main.rs", "fn main() { println!(\"{}\", my_tree::names::ROOT); }"),
        ("work/src/lib.rs", "pub mod names;"),
        ("work/src/names.rs", "pub const ROOT: &str = \"root\";"),
    ]);
    assert_passes(&scratch, &["work"]);
    assert!(!scratch.path("work/target").exists());
}

#[test]
fn a_folder_without_a_program_gets_no_mark() {
    let report = folder(&[("work/essay.pdf", "%PDF")]).check(&[&["work"], ONE_CASE].concat());
    assert_eq!(report["verdict"], "no-submission");
    assert!(report["score"].is_null());
    let report = folder(&[("work/tree.h", "int size;")]).check(&[&["work"], ONE_CASE].concat());
    assert!(report["message"].to_string().contains("only tree.h"), "{report:#}");
}
