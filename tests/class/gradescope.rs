//! The exported autograder, run in a copy of Gradescope's layout.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;

use super::{WRONG_SEPARATOR, assert_refused, compile, solution, succeed};
use crate::common::{BINARY, Scratch, have, project};

const SEED: &str = "8765432101234";

/// Exports around a static stand-in that starts the binary under test, and unpacks that.
fn installed(scratch: Scratch, flags: &str) -> Scratch {
    let source = format!(
        "#include <unistd.h>\nint main(int n, char **words) {{ return execv({BINARY:?}, words); }}"
    );
    compile(&scratch, "static", &source, &["-static"]);
    succeed(
        &scratch,
        &format!("export gradescope --out a.zip --binary static --seed {SEED} {flags}"),
    );
    let mut zip = zip::ZipArchive::new(File::open(scratch.path("a.zip")).unwrap()).unwrap();
    zip.extract(scratch.path("autograder/source")).unwrap();
    let script = scratch.path("autograder/source/run_autograder");
    fs::copy(script, scratch.path("autograder/run_autograder")).unwrap();
    fs::create_dir(scratch.path("autograder/submission")).unwrap();
    scratch
}

#[track_caller]
fn results(scratch: &Scratch) -> Value {
    let mut command = Command::new("bash");
    command.arg("./run_autograder").current_dir(scratch.path("autograder"));
    let ended = command.output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
    let results = scratch.read("autograder/results/results.json");
    assert!(!results.contains(SEED), "{results}");
    serde_json::from_str(&results).unwrap()
}

#[test]
fn there_are_valid_results_whatever_happens() {
    if !have("cc") {
        return;
    }
    let scratch = installed(Scratch::new(), "--cases 30 --points 20");
    let empty = results(&scratch);
    assert!(empty["score"] == 0.0 && empty["extra_data"]["verdict"] == "no-submission", "{empty}");
    scratch.write("autograder/submission/tree.c", solution(&[WRONG_SEPARATOR]));
    let failed = results(&scratch);
    assert!((16.0..20.0).contains(&failed["score"].as_f64().unwrap()), "{failed}");
    assert_eq!(failed["tests"][1]["name"], "print.separator");
    scratch.write("autograder/submission/tree.c", solution(&[]));
    assert_eq!(results(&scratch)["score"], 20.0);
    for broken in ["\x7fELF", "#!/bin/sh\necho '{\"score\": 2'; kill -9 $$\n"] {
        scratch.write("autograder/source/tritree-check", broken);
        let ungraded = results(&scratch);
        assert!(ungraded["score"] == 0 && ungraded["output"].to_string().contains("NOT GRADED"));
    }
}

#[test]
fn a_teachers_assignment_and_corpus_travel_in_the_zip() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(project("examples/sum"), scratch.path("sum")).unwrap();
    scratch.write("tests/a.in", "2\n3 4\n");
    scratch.write("tests/b.in", "2\n3 -4\n");
    let scratch = installed(scratch, "--assignment sum/sum.toml --corpus tests");
    scratch.script("autograder/submission/sum.sh", &scratch.read("sum/faulty.sh"));
    fs::remove_file(scratch.path("sum")).unwrap();
    fs::remove_dir_all(scratch.path("tests")).unwrap();
    assert_eq!(results(&scratch)["score"], 50.0);
}

#[test]
fn setup_installs_only_the_missing_compilers() {
    if !have("cc") {
        return;
    }
    let scratch = installed(Scratch::new(), "--cases 30");
    scratch.script("mock/apt-get", "#!/bin/sh\necho \"$@\"\n");
    scratch.script("mock/python3", "#!/bin/sh\n");
    scratch.script("mock/apt-cache", "#!/bin/sh\necho openjdk-21-jdk-headless - a JDK\n");
    for tool in ["sed", "cut", "sort", "tail"] {
        scratch.script(
            &format!("mock/{tool}"),
            &format!("#!/bin/sh\nPATH=/usr/bin:/bin exec {tool} \"$@\"\n"),
        );
    }
    let mut setup = Command::new("/bin/bash");
    setup.arg(scratch.path("autograder/source/setup.sh")).env("PATH", scratch.path("mock"));
    let ended = crate::common::Run::from(setup.output().unwrap());
    assert!(ended.status == Some(0) && ended.stdout.starts_with("update\ninstall -y"), "{ended:?}");
    assert!(ended.stdout.contains("openjdk-21-jdk-headless") && !ended.stdout.contains("python3"));
}

#[test]
fn a_dynamic_build_packs_itself_only_if_the_containers_glibc_is_new_enough() {
    if !have("objdump") {
        return;
    }
    let headers = Command::new("objdump").args(["-p", BINARY]).output().unwrap().stdout;
    let headers = String::from_utf8_lossy(&headers);
    let minors = headers
        .split("GLIBC_2.")
        .skip(1)
        .map(|rest| rest.split(['.', '\n']).next().unwrap().parse().unwrap());
    let is_too_new = minors.max().is_some_and(|minor: u32| minor > 35);
    let exported = super::run(&Scratch::new(), "export gradescope --out a.zip --cases 5");
    assert_eq!(exported.status, Some(if is_too_new { 2 } else { 0 }), "{exported:?}");
}

#[test]
fn a_binary_that_needs_a_loader_is_refused() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    compile(&scratch, "dynamic", "int main(void) { return 0; }", &[]);
    assert_refused(&scratch, "export gradescope --out a.zip --binary dynamic", "statically linked");
    assert!(!scratch.path("a.zip").exists());
}
