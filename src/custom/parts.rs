//! Which bundles are cases.

use anyhow::{Context, Result, ensure};

use crate::bundle::Bundle;
use crate::description::Frame;
use crate::suite::parts::as_typed;

/// One of our making has the described parts, can be given to a program, and comes back whole from a corpus.
pub fn validate(input: &[u8], frame: Option<&Frame>) -> Result<()> {
    let case = Bundle::parse(input).context("this is no case of arguments and files")?;
    let has_parts = |frame: &Frame| {
        frame.has_args == case.args.is_some()
            && frame.files.iter().eq(case.files.iter().map(|it| &it.0))
    };
    ensure!(frame.is_none_or(has_parts), "this has other parts than the assignment describes");
    ensure!(case.arguments().is_some(), "a quote in the arguments is not closed");
    let line = case.args.iter().map(|it| it.as_bytes());
    ensure!(!line.clone().any(|it| it.contains(&b'\n')), "the arguments take more than one line");
    let mut texts = case.files.iter().map(|it| &it.1).chain([&case.stream]);
    ensure!(texts.all(|it| *as_typed(it) == **it), "a text has CRLF or a byte-order mark");
    Ok(())
}
