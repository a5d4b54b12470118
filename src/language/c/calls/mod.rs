//! C's and C++'s functions and classes. A little code is made for each, and compiled once with the
//! file that defines it.

mod build;
mod code;
mod read;
mod stub;
mod types;

use anyhow::Result;

use super::Dialect;
use crate::calls::{Function, Interface, Role, Type};
use crate::language::driver::Driver;
use crate::submission::build::{Builder, Built};
use crate::submission::sources::{SourceFile, Sources};
use crate::text::pattern;

/// The types of C++'s library that can be passed, with their headers.
#[rustfmt::skip]
const LIBRARY: &[(&str, &str)] = &[
    ("string", "string"), ("string_view", "string_view"), ("vector", "vector"), ("list", "list"), ("deque", "deque"),
    ("set", "set"), ("unordered_set", "unordered_set"), ("map", "map"), ("unordered_map", "unordered_map"),
    ("pair", "utility"), ("tuple", "tuple"), ("optional", "optional"),
];

fn is_count(name: &str) -> bool {
    pattern!(r"(?i)^n$|count|size|len|^num").is_match(name)
}

/// The parameter through which the function tells how many items it returns.
fn count_place(function: &Function) -> Option<usize> {
    function.parameters.iter().rposition(|it| {
        it.is_changeable
            && is_count(&it.name)
            && matches!(&it.kind, Type::Pointer(item) if matches!(**item, Type::Int { .. }))
    })
}

impl Driver for Dialect {
    /// A struct that functions work on gets its fields, and a constructor that only zeroes it.
    fn read(&self, files: &[&SourceFile]) -> Vec<Function> {
        let mut functions = read::functions(files);
        let changed =
            functions.iter().flat_map(|it| it.parameters.first()).filter(|it| it.is_changeable);
        let mut made = Vec::<Function>::new();
        for parameter in changed {
            let Type::Pointer(target) = &parameter.kind else { continue };
            let Type::Record(record) = &**target else { continue };
            let name = parameter.spelling.trim_start_matches("struct ").trim_end_matches('*');
            if made.iter().any(|it| it.owner == record.name) {
                continue;
            }
            let spelling = parameter.spelling.trim_end_matches('*').to_owned();
            let member = |role, name, returns| Function {
                returns,
                spelling: spelling.clone(),
                signature: String::new(),
                openness: crate::calls::Openness::Unlikely,
                ..Function::new(role, &record.name, name)
            };
            made.push(member(Role::Constructor, name, (**target).clone()));
            let plain = record.fields.iter().filter(|field| field.count.is_none());
            made.extend(plain.map(|field| member(Role::Field, &field.name, field.kind.clone())));
        }
        functions.extend(made);
        functions
    }

    fn stub(&self, file: &SourceFile, functions: &[Function]) -> String {
        stub::of(file, functions)
    }

    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        interface: &Interface,
    ) -> Result<Built> {
        build::build(builder, sources, interface)
    }
}
