//! The sandbox, as a submission meets it, on systems that offer more and less.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
mod files;
mod host;
mod layers;
mod limits;
mod machine;
mod processes;
mod toolchains;
