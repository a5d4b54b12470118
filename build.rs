//! Builds the library that forks a loaded program, which the keeper carries within itself.

use std::env;
use std::error::Error;
use std::path::PathBuf;

const SOURCE: &str = "src/sandbox/keeper/forks.c";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let library = PathBuf::from(env::var("OUT_DIR")?).join("forks.so");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(std::fs::write(library, [])?);
    }
    let mut call = std::process::Command::new(cc::Build::new().try_get_compiler()?.path());
    // It names no C library, so it fits whichever the program has.
    call.args(["-shared", "-fPIC", "-nostdlib", "-fno-stack-protector", "-U_FORTIFY_SOURCE"]);
    call.args(["-O2", "-s", "-Wl,-z,now", SOURCE, "-o"]).arg(library);
    call.status()?.success().then_some(()).ok_or_else(|| format!("cannot build {SOURCE}").into())
}
