//! The steps of `explain`, with their trees.

use super::super::visible::{self, Line, columns};
use super::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, WIDTH, paint, spans};
use crate::assignment::model::{Drawing, Step};

/// A tree with a line per node.
fn drawing(drawing: &Drawing) -> String {
    let nodes = &drawing.nodes;
    let mut page = Page::default();
    let mut stems: Vec<String> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let label = Line::plain(0, node.label.as_bytes(), 40).text();
        let Some(stem) = node.parent.and_then(|parent| stems.get(parent)) else {
            page.line(label);
            stems.push(String::new());
            continue;
        };
        let is_last = nodes[index + 1..].iter().all(|later| later.parent != node.parent);
        let (branch, below) = if is_last { ("└─", "  ") } else { ("├─", "│ ") };
        let edge = visible::name(&node.edge);
        page.line(format!(
            "{}{} {label}",
            paint(DIM, &format!("{stem}{branch}")),
            paint(CYAN, &edge)
        ));
        stems.push(format!("{stem}{below}{}", " ".repeat(columns(&edge) + 1)));
    }
    page.text
}

/// The steps of `explain`.
pub fn steps(steps: &[Step]) -> String {
    let digits = steps.iter().map(|step| step.line.to_string().len()).max().unwrap_or(1);
    let indent = " ".repeat(digits + 2);
    let width = WIDTH.saturating_sub(indent.len() + 8);
    let mut page = Page::default();
    for step in steps {
        page.space();
        let source = Line::plain(step.line, step.source.as_bytes(), width);
        let number = paint(DIM, &format!("{:>digits$}", step.line));
        page.line(format!("{number}  {}", spans(&source, BOLD)));
        for remark in &step.remarks {
            page.wrapped(&indent, &visible::prose(remark), PLAIN);
        }
        let label = |name: &str| format!("{indent}{}", paint(DIM, &format!("{name:8}")));
        if !step.rules.is_empty() {
            page.hanging(&label("rules"), indent.len() + 8, &step.rules.join(", "), CYAN);
        }
        if !step.output.is_empty() {
            for (index, line) in visible::listing(&step.output, 40, width).iter().enumerate() {
                page.line(label(if index == 0 { "output" } else { "" }) + &spans(line, GREEN));
            }
        }
        for (index, line) in
            step.drawing.as_ref().map(drawing).unwrap_or_default().lines().enumerate()
        {
            page.line(label(if index == 0 { "tree" } else { "" }) + line);
        }
    }
    page.text
}
