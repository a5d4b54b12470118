//! The command line, for one program at a time.

#[path = "../common/mod.rs"]
mod common;

mod check;
mod config;
mod corpora;
mod custom;
mod described;
mod dispatch;
mod kattis;
mod reference;

use common::{Scratch, Subject, assert_refused, run, succeed};

const RIGHTMOST: &str = "add-m-picks-leftmost";

/// A scratch folder with `tree.c`, which has these faults.
fn with_program(faults: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tree.c", Subject::load("tritree/c/solution.c").with(faults));
    scratch
}

/// As Notepad, an editor without a last newline, and PowerShell save the text.
fn ways_of_saving(text: &str) -> [Vec<u8>; 4] {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [windows.into(), marked.into(), text.trim_end().into(), utf16]
}
