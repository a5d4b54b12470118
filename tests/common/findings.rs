//! Checks of the C solution of tritree with faults edited in.

use serde_json::Value;

use super::{Scratch, Subject};

pub fn c_subject() -> Subject {
    Subject::load("tritree/c/solution.c")
}

pub fn check_c(source: &str, flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    scratch.write("tree.c", source);
    scratch.check(&[&["tree.c"], flags].concat())
}

pub fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

pub fn groups(report: &Value) -> Vec<&str> {
    let rules = findings(report).iter().map(|finding| finding["rule"].as_str().unwrap());
    let mut groups: Vec<_> = rules.map(|rule| rule.split('.').next().unwrap()).collect();
    groups.sort_unstable();
    groups
}
