//! An assignment's public cases.

use anyhow::{Context, Result};

use super::Custom;
use crate::assignment::Given;
use crate::suite::stored::{Corpus, RULES_ENDING};
use crate::text::{self, MIB};

impl Custom<'_> {
    /// Fails if a sample does not fit the description, or its answer is not the reference's.
    pub fn with_samples(mut self) -> Result<Self> {
        let Some(folder) =
            self.definition.keys.samples.as_ref().map(|name| self.file.with_file_name(name))
        else {
            return Ok(self);
        };
        let suite =
            Corpus::read(&folder, &self, &self.comparison, self.jobs).and_then(Corpus::into_suite);
        for case in
            suite.with_context(|| format!("in the samples of {}", self.file.display()))?.cases
        {
            let recorded = folder.join(&case.name).with_extension(RULES_ENDING);
            if recorded.exists() {
                let lines = text::decode_leniently(&text::read_file(&recorded, MIB)?);
                self.recorded.insert(case.input.clone(), lines.lines().map(String::from).collect());
            }
            self.samples.push(Given {
                name: case.name,
                input: case.input,
                expected: case.expected,
                is_public: true,
            });
        }
        Ok(self)
    }
}
