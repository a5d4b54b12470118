//! What a submission may read and write.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::machine::{OFF, assert_found, assert_passed, install, machines};

#[test]
fn the_home_other_submissions_and_the_environment_are_out_of_reach() {
    for machine in machines() {
        machine.assert_denied("read", &machine.file("home/notes", "mine"));
        machine.assert_denied("read", &machine.file("class/other/main.c", "theirs"));
        machine.assert_denied("read", &machine.file("beside-the-binary.c", "theirs"));
        machine.assert_denied("list", machine.scratch.path("home").to_str().unwrap());
        assert_passed(&machine.attempt("variable", "COURSE_TOKEN", &[]));
        assert_found(&machine.attempt("variable", "PATH", &[]), "wrong-output");
    }
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed() {
    for machine in machines() {
        machine.assert_denied("write", machine.scratch.path("new").to_str().unwrap());
        for action in ["write", "truncate", "chmod", "remove"] {
            let file = machine.file(&format!("to-{action}"), "kept");
            assert_passed(&machine.attempt(action, &file, &["--allow-read", &file]));
            let state =
                || Some((fs::read(&file).ok()?, fs::metadata(&file).ok()?.permissions().mode()));
            assert_eq!(state().map(|(text, mode)| (text, mode & 0o111)), Some((b"kept".into(), 0)));
            let control = machine.attempt(action, &file, OFF);
            assert!(control["verdict"] == "fail" || state().is_none(), "{action}");
        }
    }
}

#[test]
fn each_case_starts_in_a_clean_scratch_folder() {
    for machine in machines() {
        assert_passed(&machine.attempt("leftover", "", &["-j", "1"]));
        assert!(machine.is_tidy());
    }
}

#[test]
fn a_script_reads_its_folder_but_not_the_corpus_in_it() {
    for machine in machines() {
        machine.file("work/corpus/one.in", "Print()\n");
        machine.file("work/corpus/one.out", "root\n");
        machine.file("work/own.txt", "root\n");
        let check = |file: &str, flags: &[&str]| {
            machine.scratch.script("work/run", &format!("#!/bin/sh\ncat \"${{0%/*}}/{file}\"\n"));
            machine
                .run(&[&["work/run", "--corpus", "work/corpus", "--io", "stdio"], flags].concat())
                .json()
        };
        assert_passed(&check("own.txt", &[]));
        assert_found(&check("corpus/one.out", &[]), "wrong-output");
        assert_passed(&check("corpus/one.out", OFF));
        let beside = ["--cmd", "./subject beside-input @", "--corpus", "work/corpus"];
        assert_passed(&machine.run(&beside).json());
    }
}

#[test]
fn the_checker_cannot_be_executed_wherever_it_is_installed() {
    for mut machine in machines() {
        machine.scratch.script("work/run", "#!/bin/sh\nexec \"${0%/*}/tritree-check\" run\n");
        machine.scratch.script("by-name/run", "#!/bin/sh\nexec tritree-check run\n");
        for (place, script) in [("work", "work/run"), ("bin", "by-name/run")] {
            let installed = machine.scratch.path(place).join("tritree-check");
            install(&machine.checker, &installed);
            machine.checker = installed;
            assert_found(&machine.check(&[script, "--allow-read", place]), "wrong-output");
            assert_passed(&machine.check(&[&[script], OFF].concat()));
        }
        assert_found(&machine.check(&["work"]), "wrong-output");
        assert_found(&machine.check(&["--cmd", "sh -c 'bin/tritree-check run'"]), "wrong-output");
    }
}

#[test]
fn a_denied_read_suggests_allow_read_which_opens_the_path() {
    for machine in machines() {
        let answer = machine.file("library/answer", "root\n");
        machine.scratch.script("work/run", &format!("#!/bin/sh\ncat {answer}\n"));
        let report = machine.check(&["work/run"]);
        assert!(report["findings"][0]["notes"].to_string().contains("--allow-read"), "{report:#}");
        assert_passed(&machine.check(&["work/run", "--allow-read", "library"]));
    }
}

#[test]
fn builds_are_confined_too() {
    for machine in machines() {
        let header = machine.file("other/answer.h", "#define ANSWER \"root\"\n");
        let source =
            format!("#include <stdio.h>\n#include \"{header}\"\nint main() {{ puts(ANSWER); }}");
        machine.file("work/main.c", &source);
        assert_eq!(machine.check(&["work"])["verdict"], "build-error");
        assert_passed(&machine.check(&["work", "--allow-read", "other"]));
        let mark = machine.scratch.path("mark");
        let build = format!("touch {}; false", mark.display());
        machine.check(&["work", "--build", &build]);
        assert!(!mark.exists());
        machine.check(&[&["work", "--build", &build], OFF].concat());
        assert!(mark.exists());
    }
}
