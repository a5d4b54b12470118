//! Code that builds on the student's machine, though not as it stands on ours.

use super::{assert_passes, c_printing, folder};
use crate::common::have;

#[test]
fn older_standards_build() {
    if !have("cc") || !have("c++") {
        return;
    }
    let own_getline = format!(
        "#include <stdio.h>\nint getline(char *to) {{ return 0; }}\n{}",
        c_printing("\"root\"")
    );
    let old_cpp = "#include <cstdio>\n#include <cstddef>\nusing namespace std;\ntypedef char byte;\n\
        byte last() throw(int) { return 't'; }\nint main() { register byte end = last(); printf(\"roo%c\", end); }";
    for (name, source) in [("work/main.c", &*own_getline), ("work/main.cpp", old_cpp)] {
        assert_passes(&folder(&[(name, source)]), &["work"]);
    }
}

#[test]
fn c_and_cpp_mix_with_and_without_extern_c() {
    if !have("cc") || !have("c++") {
        return;
    }
    for linkage in ["extern \"C\"", ""] {
        let main = format!("{linkage} const char *name();\n{}", c_printing("\"%s\", name()"));
        let part = "const char *name(void) { return \"root\"; }";
        assert_passes(&folder(&[("work/main.cpp", &main), ("work/lib/name.c", part)]), &["work"]);
    }
}

#[test]
fn includes_are_found_as_windows_finds_them_and_strings_keep_their_bytes() {
    if !have("cc") {
        return;
    }
    let main = format!(
        "#include \"Parts\\NAME.h\"\n{}",
        c_printing("sizeof MARK == 2 ? \"root\" : \"recoded\"")
    );
    let scratch = folder(&[("work/main.c", &main)]);
    scratch.write("work/parts/name.h", b"#define MARK \"\xe9\"");
    assert_passes(&scratch, &["work"]);
    assert_passes(&scratch, &["work/main.c"]);
}

#[test]
fn python_runs_as_its_author_ran_it() {
    if !have("python3") {
        return;
    }
    let name = "NAME = 'root'";
    for files in [
        &[
            ("work/tree/__main__.py", "from .names import NAME\nprint(NAME)"),
            ("work/tree/names.py", name),
        ][..],
        &[
            ("work/src/tree/cli.py", "from tree.names import NAME\nprint(NAME)"),
            ("work/src/tree/names.py", name),
        ],
        &[("work/app/run.py", "import names\nprint(names.NAME)"), ("work/lib/names.py", name)],
        &[("work/cli.py", "from work.names import NAME\nprint(NAME)"), ("work/names.py", name)],
        &[
            ("work/tree/tree.py", "from tree import names\nprint(names.NAME)"),
            ("work/tree/names.py", name),
            ("work/tree/__init__.py", ""),
        ],
        &[("work/run.py", "print(open('data/name.txt').read())"), ("work/data/name.txt", "root")],
        &[(&*format!("work/{}.py", "n".repeat(250)), "print('root')")],
    ] {
        assert_passes(&folder(files), &["work"]);
    }
    let scratch = folder(&[]);
    scratch.write("work/run.py", b"# coding: cp1251\n\xf7 = 'root'\nprint(\xf7)");
    assert_passes(&scratch, &["work"]);
}

#[test]
fn java_finds_its_resources_and_its_declared_encoding_in_a_warm_worker() {
    if !have("javac") {
        return;
    }
    let scratch = folder(&[
        ("work/src/main/resources/name.txt", "root"),
        (
            "work/pom.xml",
            "<project.build.sourceEncoding>windows-1251</project.build.sourceEncoding>",
        ),
        (
            "work/draft/Main.java",
            "public class Main { public static void main(String[] a) { draft } }",
        ),
    ]);
    scratch.write(
        "work/src/main/java/Main.java",
        b"public class Main { public static void main(String[] \xf7) throws Exception { int _ = 0;\n\
          System.out.println(new String(Main.class.getResourceAsStream(\"name.txt\").readAllBytes())); } }",
    );
    let report = scratch.check(&["work", "--input", "print.txt"]);
    super::assert_passed(&report);
    assert_eq!(report["program"]["warm"], true);
}

#[test]
fn cargo_libraries_go_by_their_own_names() {
    if !have("rustc") {
        return;
    }
    let manifest = "[package]\nname = 'homework'\nedition = '2021'\n[lib]\nname = 'tree'\npath = 'tree.rs'\n\
        [dependencies]\nnames = { path = '../names' }";
    let scratch = folder(&[
        ("work/app/Cargo.toml", manifest),
        ("work/app/src/main.rs", "fn main() { println!(\"{}\", tree::name()); }"),
        ("work/app/tree.rs", "pub fn name() -> &'static str { names::ROOT }"),
        ("work/names/Cargo.toml", "[package]\nname = 'names'"),
        ("work/names/src/lib.rs", "pub const ROOT: &str = \"root\";"),
    ]);
    assert_passes(&scratch, &["work"]);
}
