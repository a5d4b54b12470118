//! The body of a finding: input, tree and side-by-side diffs.

use askama::Template;

use super::tree;
use crate::report::diff::Row;
use crate::report::finding::{Evidence, Room, Shown};

pub const ROOM: Room = Room { input_rows: 24, diff_rows: 20, stderr_rows: 12, width: 120 };

#[derive(Template)]
#[template(path = "finding.html")]
struct Body<'a> {
    finding: &'a Shown,
    tree: Option<String>,
}

pub fn body(finding: &Shown) -> String {
    let drawing = finding.evidence.as_ref().and_then(|evidence| evidence.drawing.as_ref());
    super::to_html(&Body { finding, tree: drawing.and_then(tree::svg) })
}

fn input_title(evidence: &Evidence) -> String {
    let (first, rest) = evidence.input_title.split_at(1);
    let case = evidence.corpus_case.as_ref().map(|name| format!(": corpus case {name}"));
    format!("{}{rest}{}", first.to_uppercase(), case.unwrap_or_default())
}
