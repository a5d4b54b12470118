//! The case may have arguments and files beside its input, and the answer files and a status beside
//! its output. Either is then a [`Bundle`].

use std::ffi::OsString;

use super::{Harness, Invocation, Locate, Stdio};
use crate::bundle::Bundle;
use crate::sandbox::{Ending, Outcome};

/// What an assignment says of a program's command line and its files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CommandLine {
    /// The names of the data files that it describes, in their order.
    pub data: Vec<String>,
    pub outputs: Vec<String>,
    pub has_status: bool,
}

impl CommandLine {
    /// Whether an answer is more than an output.
    pub fn has_parts(&self) -> bool {
        self.has_status || !self.outputs.is_empty()
    }
}

pub struct Command {
    pub stdio: Stdio,
    pub line: CommandLine,
}

impl Harness for Command {
    fn invoke<'c>(&self, case: &'c [u8], words: &[OsString], locate: Locate) -> Invocation<'c> {
        let plain = Invocation {
            outputs: self.line.outputs.clone(),
            ..self.stdio.invoke(case, words, locate)
        };
        let Some(case) = Bundle::parse(case) else { return plain };
        let arguments = case.args.as_ref().and(case.arguments());
        Invocation {
            arguments: arguments.map(|words| words.into_iter().map(OsString::from).collect()),
            data: case.files,
            input: case.stream.into(),
            ..plain
        }
    }

    fn answer(&self, _case: &[u8], outcome: &mut Outcome) {
        if self.line.has_parts() {
            let status =
                if let Ending::Exited(status) = outcome.ending { Some(status) } else { None };
            let (files, stream) =
                (std::mem::take(&mut outcome.files), std::mem::take(&mut outcome.output));
            let status = status.filter(|_| self.line.has_status);
            outcome.output = Bundle { status, files, stream, ..Bundle::default() }.write();
        }
    }
}
