//! The format's default output validator.

use anyhow::{Context, Result, bail};

use crate::compare::Tolerance;

#[derive(Debug, Default)]
pub struct Flags {
    is_case_sensitive: bool,
    is_space_sensitive: bool,
    tolerance: Option<Tolerance>,
}

fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0b
}

impl Flags {
    pub fn parse(words: &[String]) -> Result<Self> {
        let (mut flags, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let mut error = || {
                words
                    .next()
                    .and_then(|it| it.parse().ok())
                    .with_context(|| format!("`{word}` needs a number"))
            };
            match word.as_str() {
                "case_sensitive" => flags.is_case_sensitive = true,
                "space_change_sensitive" => flags.is_space_sensitive = true,
                "float_tolerance" => flags.tolerance = Some(Tolerance::either(error()?)),
                "float_absolute_tolerance" => {
                    flags.tolerance.get_or_insert_default().absolute = error()?
                }
                "float_relative_tolerance" => {
                    flags.tolerance.get_or_insert_default().relative = error()?
                }
                _ => bail!("the default output validator has no flag `{word}`"),
            }
        }
        Ok(flags)
    }

    pub fn accepts(&self, answer: &[u8], output: &[u8]) -> bool {
        let pieces = |text| {
            let runs = <[u8]>::chunk_by(text, |a, b| is_space(a) == is_space(b));
            Vec::from_iter(runs.filter(|run| self.is_space_sensitive || !is_space(&run[0])))
        };
        let same = |(right, given): (&&[u8], &&[u8])| {
            let numbers = str::from_utf8(right).ok().zip(str::from_utf8(given).ok());
            right == given
                || !self.is_case_sensitive && right.eq_ignore_ascii_case(given)
                || self
                    .tolerance
                    .zip(numbers)
                    .is_some_and(|(within, (right, given))| within.accepts(right, given))
        };
        let (right, given) = (pieces(answer), pieces(output));
        right.len() == given.len() && right.iter().zip(&given).all(same)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_flag_changes_what_it_says() {
        for (flags, answer, output, is_right) in [
            ("", "Yes 1\n", " yES\n\x0b1", true),
            ("", "1.0", "1", false),
            ("", "1", "1 1", false),
            ("case_sensitive", "Yes", "yes", false),
            ("space_change_sensitive", "a b\n", "a  b\n", false),
            ("float_absolute_tolerance 0.1", "1000", "1000.2", false),
            ("float_relative_tolerance 0.1", "1000", "1.05e3", true),
            ("float_tolerance 1e-6", "x1.0", "x1.0000001", false),
        ] {
            let flags =
                Flags::parse(&Vec::from_iter(flags.split_whitespace().map(String::from))).unwrap();
            assert_eq!(flags.accepts(answer.as_bytes(), output.as_bytes()), is_right, "{output}");
        }
    }
}
