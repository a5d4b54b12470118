//! Checks students' programs against reference interpreters and explains each mistake.
#![deny(unsafe_code)]

mod assignment;
mod check;
mod class;
mod report;
mod text;
