//! The sandbox, as a submission meets it, on systems that offer more and less.
#![cfg(target_os = "linux")]

mod files;
mod host;
mod layers;
mod limits;
mod machine;
mod processes;
mod toolchains;
