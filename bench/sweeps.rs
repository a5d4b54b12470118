//! Sweeps over many faulty programs, too slow for every run of the tests: `cargo test --bench sweeps`.
#![cfg(test)]

#[path = "../tests/common/mod.rs"]
mod common;

use common::findings::{c_subject, check_c, groups};
use common::{Subject, have, replace_once};

#[test]
fn each_fault_seen_in_the_field_gets_one_finding_of_its_group() {
    if !have("cc") {
        return;
    }
    let subject = c_subject();
    for (seed, fault) in subject.faults.iter().filter(|fault| fault.field).enumerate() {
        let report = check_c(
            &subject.with(&[&fault.name]),
            &["--seed", &seed.to_string(), "--time-limit", "1"],
        );
        assert_eq!(report["verdict"], "fail", "{}", fault.name);
        let [group] = groups(&report)[..] else { panic!("{}: {report:#}", fault.name) };
        assert!(fault.groups.iter().any(|due| due == group), "{}: {group}", fault.name);
    }
}

#[test]
fn a_sample_of_the_other_faults_is_caught_in_its_group() {
    if !have("cc") {
        return;
    }
    let subject = Subject::load("tritree/c-recursive/solution.c");
    let small = subject.faults.iter().filter(|fault| !fault.groups.contains(&"size".into()));
    for fault in small.step_by(13) {
        let report = check_c(&subject.with(&[&fault.name]), &["--cases", "700"]);
        let named = groups(&report);
        assert!(
            named.iter().any(|group| fault.groups.iter().any(|due| due == group)),
            "{}: {named:?}",
            fault.name
        );
    }
}

#[test]
fn a_slip_of_layout_costs_little_whatever_it_is() {
    if !have("cc") {
        return;
    }
    let right = c_subject().source;
    let between = r#"fputs(ends_level ? "\n" : " ; ", stdout);"#;
    for slip in [
        r#"fputs(ends_level ? "\n" : "<->", stdout);"#,
        r#"fputs(ends_level ? "\n" : "", stdout);"#,
        r#"fputs(ends_level ? " ; \n" : " ; ", stdout);"#,
        r#"fputs(ends_level ? "\n\n" : " ; ", stdout);"#,
        r#"fputs(ends_level ? "\r" : " ; ", stdout);"#,
        r#"fputs(ends_level ? "" : " ; ", stdout);"#,
        r#"if (ends_level) printf(" (level %d)\n", order[p]->level); else fputs(" ; ", stdout);"#,
    ] {
        let report = check_c(&replace_once(&right, between, slip), &["--cases", "400"]);
        assert_eq!(groups(&report), ["print"], "{slip}");
        assert!(report["score"].as_f64().unwrap() >= 95.0, "{slip}: {}", report["score"]);
    }
}
