//! A warm worker's standard streams: three files without names, emptied for each job.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileExt;

use rustix::fs::OFlags;

use super::confine::Pass;
use super::fresh::Capture;
use super::scratch::Scratch;

pub struct Streams {
    input: File,
    output: File,
    errors: File,
}

fn part(file: &File, from: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    // A program that is still unwinding may have cut the file short.
    let read = if length > 0 { file.read_at(&mut bytes, from)? } else { 0 };
    bytes.truncate(read);
    Ok(bytes)
}

impl Streams {
    pub fn new(pass: Pass, scratch: &Scratch) -> io::Result<Self> {
        let file = || match pass.changeable_file_in_memory() {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => scratch.nameless_file(b""),
            file => file,
        };
        Ok(Self { input: file()?, output: file()?, errors: file()? })
    }

    pub fn files(&self) -> [BorrowedFd<'_>; 3] {
        [self.input.as_fd(), self.output.as_fd(), self.errors.as_fd()]
    }

    /// The position and the flags are shared with the program, which may have changed them.
    pub fn reset(&self, input: &[u8]) -> io::Result<()> {
        for (mut file, content) in [(&self.input, input), (&self.output, b""), (&self.errors, b"")]
        {
            rustix::fs::fcntl_setfl(file, OFlags::empty())?;
            file.write_all_at(content, 0)?;
            file.set_len(content.len() as u64)?;
            file.rewind()?;
        }
        Ok(())
    }

    pub fn output_length(&self) -> u64 {
        self.output.metadata().map_or(0, |found| found.len())
    }

    /// The start of the output, and its whole length.
    pub fn output(&self, keep: usize) -> io::Result<(Vec<u8>, u64)> {
        let length = self.output_length();
        Ok((part(&self.output, 0, length.min(keep as u64))?, length))
    }

    /// This much of each end of standard error, and its whole length.
    pub fn errors(&self, keep: usize) -> io::Result<(Vec<u8>, u64)> {
        let (length, mut both) = (self.errors.metadata()?.len(), Capture::new(keep, keep));
        let head = length.min(keep as u64);
        // One byte too many tells the capture of the gap.
        let tail = (length - head).min(keep as u64 + 1);
        both.push(&part(&self.errors, 0, head)?);
        both.push(&part(&self.errors, length - tail, tail)?);
        Ok((both.joined(), length))
    }
}
