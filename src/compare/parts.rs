//! Answers of several parts: the output, files, and the status.

use std::collections::BTreeSet;

use super::{Compare, Comparison};
use crate::bundle::{Bundle, is_text};

pub type TextsAgree<'a> = &'a dyn Fn(&[u8], &[u8]) -> bool;

pub enum Difference<'b> {
    Output,
    /// With what it must hold and what it holds, if it must be there and if it is.
    File(&'b str, Option<&'b [u8]>, Option<&'b [u8]>),
    Status,
}

impl Comparison {
    pub fn differences<'b>(&self, due: &'b Bundle, done: &'b Bundle) -> Vec<Difference<'b>> {
        self.differences_by(due, done, &|a, b| self.texts_agree(a, b))
    }

    fn differences_by<'b>(
        &self,
        due: &'b Bundle,
        done: &'b Bundle,
        agree: TextsAgree,
    ) -> Vec<Difference<'b>> {
        // As with an output, a program may end the last line that the reference leaves open.
        let files_agree = |due: &[u8], done: &[u8]| {
            let is_open =
                self.mode != Compare::Exact && due.last().is_some_and(|&last| last != b'\n');
            due == done
                || is_text(due)
                    && (agree(due, done) || is_open && agree(&[due, b"\n"].concat(), done))
        };
        let names = BTreeSet::from_iter(due.files.iter().chain(&done.files).map(|file| &*file.0));
        let files = names.into_iter().map(|name| (name, due.file(name), done.file(name)));
        let files =
            files.filter(|(_, due, done)| !due.zip(*done).is_some_and(|(a, b)| files_agree(a, b)));
        let output = (!agree(&due.stream, &done.stream)).then_some(Difference::Output);
        let status = (due.status != done.status).then_some(Difference::Status);
        output
            .into_iter()
            .chain(files.map(|(name, due, done)| Difference::File(name, due, done)))
            .chain(status)
            .collect()
    }

    /// Part by part, if there are parts.
    pub(super) fn agree_by(&self, expected: &[u8], actual: &[u8], agree: TextsAgree) -> bool {
        match Bundle::parse(expected) {
            Some(due) => {
                expected == actual
                    || self.differences_by(&due, &Bundle::read(actual), agree).is_empty()
            }
            None => agree(expected, actual),
        }
    }

    /// The first two texts that differ, in answers that may have parts.
    pub(super) fn first_texts(&self, expected: &[u8], actual: &[u8]) -> Option<[Vec<u8>; 2]> {
        let (due, done) = (Bundle::parse(expected)?, Bundle::read(actual));
        Some(match self.differences(&due, &done).first() {
            Some(Difference::File(_, Some(due), Some(done))) => [due.to_vec(), done.to_vec()],
            _ => [due.stream.clone(), done.stream.clone()],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(status: i32, files: &[(&str, &[u8])]) -> Vec<u8> {
        let files = files.iter().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect();
        Bundle { status: Some(status), files, ..Bundle::of_stream(b"done\n") }.write()
    }

    #[test]
    fn text_is_compared_as_output_and_all_else_exactly() {
        let due = answer(0, &[("a.txt", b"x\ny"), ("b.bin", b"\0\n")]);
        for (done, is_right) in [
            (answer(0, &[("a.txt", b"x\r\ny\r\n"), ("b.bin", b"\0\n")]), true),
            (answer(1, &[("a.txt", b"x\ny"), ("b.bin", b"\0\n")]), false),
            (answer(0, &[("a.txt", b"x\ny"), ("b.bin", b"\0\r\n")]), false),
            (answer(0, &[("a.txt", b"x\ny"), ("b.bin", b"\0")]), false),
            (answer(0, &[("a.txt", b"x\ny")]), false),
            (answer(0, &[("a.txt", b"x\ny"), ("b.bin", b"\0\n"), ("c.txt", b"")]), false),
        ] {
            assert_eq!(Comparison::new(Compare::Lines, 1).equal(&due, &done), is_right);
        }
    }
}
