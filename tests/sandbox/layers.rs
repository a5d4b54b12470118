//! A missing layer is said once, and recorded.

use super::machine::{OFF, assert_passed, machines};

#[test]
fn the_report_records_the_layers() {
    for machine in machines() {
        let sandbox = &machine.attempt("nothing", "", &[])["sandbox"];
        let has = |layer: &str| sandbox["enforced"].to_string().contains(layer);
        assert!(["landlock", "seccomp", "rlimits", "watchdog"].into_iter().all(has), "{sandbox}");
        assert!(!(machine.flags.contains('n') && has("namespaces")), "{sandbox}");
        assert_eq!(sandbox["unprotected"].to_string(), "[]");
        let off = machine.attempt("nothing", "", OFF);
        assert_eq!(off["sandbox"]["enforced"].to_string(), r#"["rlimits","watchdog"]"#);
    }
}

#[test]
fn without_landlock_there_is_one_warning_and_the_other_layers_hold() {
    for mut machine in machines() {
        machine.flags.push('l');
        let run =
            machine.run(&["--cmd", "./subject ordinary @", "--input", "print.txt", "-j", "4"]);
        let report = run.json();
        assert_passed(&report);
        assert_eq!(run.stderr.matches("warning").count(), 1, "{run:?}");
        assert!(run.stderr.contains("files"), "{run:?}");
        assert_eq!(report["sandbox"]["unprotected"][0], "files");
        assert!(!report["sandbox"]["enforced"].to_string().contains("landlock"));
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        machine.assert_denied("tcp", &listener.local_addr().unwrap().port().to_string());
        assert_passed(&machine.attempt("orphan", "", &[]));
        assert!(machine.is_tidy());
    }
}
