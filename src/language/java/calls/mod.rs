//! Java's methods and classes, which one driver calls by reflection.

mod read;

use anyhow::Result;

use super::Java;
use crate::calls::{Function, Interface};
use crate::language::driver::Driver;
use crate::submission::build::{Builder, Built};
use crate::submission::sources::{SourceFile, Sources};

pub const MAIN: &str = "tritree.Calls";
pub const SOURCES: [(&str, &str); 4] = [
    ("Calls.java", include_str!("Calls.java")),
    ("Literal.java", include_str!("Literal.java")),
    ("Conversion.java", include_str!("Conversion.java")),
    ("Written.java", include_str!("Written.java")),
];

impl Driver for Java {
    fn read(&self, files: &[&SourceFile]) -> Vec<Function> {
        read::functions(files)
    }

    fn stub(&self, file: &SourceFile, functions: &[Function]) -> String {
        read::stub(file, functions)
    }

    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        interface: &Interface,
    ) -> Result<Built> {
        super::build::for_calls(builder, sources, interface)
    }
}
