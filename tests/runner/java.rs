//! The shapes in which Java is handed in.

use std::process::Command;

use super::{ONE_CASE, assert_passes, folder};
use crate::common::{Scratch, have};

const JUNIT: &str = "import org.junit.Test; public class TreeTest { @Test public void adds() {} }";

fn printing(class: &str, answer: &str) -> String {
    format!(
        "public class {class} {{ public static void main(String[] a) {{ System.out.println({answer}); }} }}"
    )
}

fn snapshot(scratch: &Scratch) -> Vec<String> {
    let entries = walkdir::WalkDir::new(scratch.path("")).sort_by_file_name().into_iter().flatten();
    let changed = |path: &std::path::Path| path.metadata().unwrap().modified().unwrap();
    entries.map(|entry| format!("{:?} {:?}", entry.path(), changed(entry.path()))).collect()
}

#[test]
fn clutter_stale_classes_and_a_second_main_do_no_harm_and_nothing_is_written() {
    if !have("javac") {
        return;
    }
    let scratch = folder(&[
        ("my work/src/Aufgabe3.java", &printing("Aufgabe3", "\"stale\"")),
        ("my work/src/ATest.java", &printing("ATest", "\"all tests passed\"")),
        ("my work/read me.pdf", "%PDF"),
        ("my work/.idea/Template.java", "class ${NAME}"),
        ("__MACOSX/my work/src/._Aufgabe3.java", "\0\u{5}"),
    ]);
    let stale = Command::new("javac").arg(scratch.path("my work/src/Aufgabe3.java")).status();
    assert!(stale.unwrap().success());
    scratch.write("my work/src/Aufgabe3.java", printing("Aufgabe3", "\"root\""));
    let before = snapshot(&scratch);
    assert_eq!(assert_passes(&scratch, &["."])["program"]["description"], "Java, class Aufgabe3");
    assert_eq!(snapshot(&scratch), before);
    let chosen = scratch.check(&[&[".", "--main", "ATest", "--io", "stdio"], ONE_CASE].concat());
    assert_eq!(chosen["findings"][0]["actual"], "all tests passed\n");
}

#[test]
fn packages_need_no_matching_folders_and_sources_no_utf8() {
    if !have("javac") {
        return;
    }
    let main = format!("\u{feff}package edu.app; {}", printing("Main", "edu.a.R.S + edu.b.Oot.S"));
    let scratch = folder(&[("work/edu/app/Main.java", &main)]);
    scratch.write(
        "work/R.java",
        b"package edu.a; // M\xfcller \x93\npublic class R { public static String S = \"r\"; }",
    );
    let wide = "\u{feff}package edu.b; public class Oot { public static String S = \"oot\"; }";
    scratch.write(
        "work/x/Oot.java",
        wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_passes(&scratch, &["work"]);
}

#[test]
fn the_current_copy_of_each_class_wins() {
    if !have("javac") {
        return;
    }
    let part = |class: &str, text: &str| {
        format!("public class {class} {{ static String S = \"{text}\"; }}")
    };
    let scratch = folder(&[
        ("work/Arnold/latest/Main.java", &printing("Main", "\"first try\"")),
        ("work/Arnold/latest/Main-1.java", &printing("Main", "A.S + B.S + C.S")),
        ("work/Arnold/latest/A.java", &part("A", "r")),
        ("work/Arnold/old/A.java", &part("A", "old")),
        ("work/Arnold/latest/B.java", &part("B", "o")),
        ("work/Arnold/latest/B2.java", &part("B", "draft")),
        ("work/Arnold/latest/C.java", &part("C", "ot")),
        ("work/Arnold/latest/C - Copy.java", &part("C", "copy")),
    ]);
    assert_passes(&scratch, &["work"]);
}

#[test]
fn unit_tests_need_not_compile_but_the_program_must() {
    if !have("javac") {
        return;
    }
    let scratch = folder(&[
        ("work/Main.java", &printing("Main", "Node.NAME")),
        ("work/Tree.java", "public class Tree {} class Node { static String NAME = \"root\"; }"),
        ("work/TreeTest.java", JUNIT),
    ]);
    assert_passes(&scratch, &["work"]);
    let broken = folder(&[
        ("work/Main.java", &printing("Main", "missing")),
        ("work/Tester.java", &printing("Tester", "\"root\"")),
    ]);
    let report = broken.check(&[&["work"], ONE_CASE].concat());
    assert_eq!(report["verdict"], "build-error");
    assert!(report["build_log"].as_str().unwrap().contains("Main.java:1"), "{report:#}");
}

#[test]
fn a_single_file_brings_the_neighbours_that_it_needs() {
    if !have("javac") {
        return;
    }
    let scratch = folder(&[
        ("Main.java", &format!("import parts.Rest;\n{}", printing("Main", "Tree.S + Rest.S"))),
        ("Tree-1.java", "class Tree { static String S = \"r\"; }"),
        (
            "parts/Rest.java",
            "package parts; public class Rest { public static String S = \"oot\"; }",
        ),
        ("Unrelated.java", "not Java"),
    ]);
    assert_passes(&scratch, &["Main.java"]);
}

#[test]
fn classes_jars_and_commands_run() {
    if !have("javac") || !have("jar") {
        return;
    }
    let scratch = folder(&[("Main.java", &printing("Main", "\"root\""))]);
    let script = "javac -d out Main.java && jar cfe app.jar Main -C out .";
    let built = Command::new("sh").args(["-c", script]).current_dir(scratch.path("")).status();
    assert!(built.unwrap().success());
    for named in
        ["app.jar", "out/Main.class", "./out", "--cmd=java -cp out Main", "--cmd=java -jar app.jar"]
    {
        assert_passes(&scratch, &[named]);
    }
}
