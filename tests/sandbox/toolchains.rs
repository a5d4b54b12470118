//! What has to keep working inside the sandbox.

use super::machine::{assert_passed, install, machines};
use crate::common::{have, project};

#[test]
fn threads_scratch_files_and_devices_work() {
    for machine in machines() {
        assert_passed(&machine.attempt("ordinary", "", &[]));
    }
}

#[test]
fn a_toolchain_under_the_home_folder_works_through_its_shim() {
    for machine in machines() {
        let script =
            |name: &str, body: &str| machine.scratch.script(name, &format!("#!/bin/sh\n{body}\n"));
        script("home/.pyenv/versions/3/bin/python3", "echo root");
        script("home/.pyenv/shims/python3", "exec \"$PYENV_ROOT/versions/3/bin/python3\" \"$@\"");
        script("work/run", "python3 solution.py | cat");
        let path = format!("{}:/usr/bin:/bin", machine.scratch.path("home/.pyenv/shims").display());
        let mut command = machine.command(&["work/run", "--input", "print.txt"]);
        let output = command.env("PATH", path).env_remove("PYENV_ROOT").output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn java_builds_and_stays_warm_without_namespaces() {
    for machine in machines().skip(1).filter(|_| have("javac")) {
        let source = project("tests/programs/tritree/java/Solution.java");
        install(source, &machine.scratch.path("Solution.java"));
        let report = machine.run(&["Solution.java", "--input", "print.txt"]).json();
        assert_passed(&report);
        assert_eq!(report["program"]["warm"], true);
    }
}
