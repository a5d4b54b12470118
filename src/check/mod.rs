//! From a program and a suite to a report.

pub mod result;
