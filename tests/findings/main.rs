//! What `check` makes of faulty programs: findings, diagnoses and scores.

#[path = "../common/mod.rs"]
mod common;
mod corpora;
mod faults;
mod reports;
mod scores;

use common::{Scratch, Subject};
use serde_json::Value;

fn c_subject() -> Subject {
    Subject::load("tritree/c/solution.c")
}

fn check_c(source: &str, flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    scratch.write("tree.c", source);
    scratch.check(&[&["tree.c"], flags].concat())
}

fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

fn groups(report: &Value) -> Vec<&str> {
    let rules = findings(report).iter().map(|finding| finding["rule"].as_str().unwrap());
    let mut groups: Vec<_> = rules.map(|rule| rule.split('.').next().unwrap()).collect();
    groups.sort_unstable();
    groups
}
