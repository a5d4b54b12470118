//! The body of a finding: input, tree and side-by-side diffs.

use askama::Template;

use super::tree;
use crate::report::diff::Row;
use crate::report::finding::{Room, Shown};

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
