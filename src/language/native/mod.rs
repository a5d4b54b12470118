//! What the languages that become machine code share: a warm start, a probe, stacks and gdb.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use addr2line::gimli;
use anyhow::Result;
use object::{Object, ObjectSection, ObjectSegment};

use super::Frame;
use super::recipe::{Copy, Debugging, quoted};
use crate::sandbox::Worker;
use crate::submission::build::{tool, words};
use crate::submission::{Launch, Site, Warm};
use crate::text::{self, MIB, pattern};

/// Seen from the staged submission.
pub const PROBE_OBJECT: &str = "../probe.o";
pub const PROBE_HEADER: &str = "../probe.h";

pub fn warm(site: &Site) -> Option<Warm> {
    let warm = Warm { worker: Worker::Fork, arguments: Vec::new(), can_converse: true };
    (site.warm && cfg!(target_os = "linux")).then_some(warm)
}

pub fn launch(site: &Site, program: &Path) -> Launch {
    let argv = words([program.canonicalize().unwrap_or(program.into())]);
    Launch { argv, bare_names: true, warm: warm(site), ..Launch::default() }
}

pub(super) fn c_compiler() -> Result<PathBuf> {
    tool(&["cc", "gcc", "clang"], "C", "gcc or clang")
}

/// The step that makes the probe, if the copy needs one.
pub(super) fn probe_steps(copy: &Copy) -> Result<Vec<Vec<OsString>>> {
    if !copy.aim.has_probe() {
        return Ok(Vec::new());
    }
    fs::write(copy.folder.join("probe.c"), include_str!("probe.c"))?;
    fs::write(copy.folder.join("probe.h"), include_str!("probe.h"))?;
    Ok(vec![
        [words([c_compiler()?]), words(["-c", "-w", "../probe.c", "-o", PROBE_OBJECT])].concat(),
    ])
}

/// `program` is seen from the staged submission.
pub fn debugger(program: &Path, debugging: &Debugging) -> Result<Vec<OsString>> {
    let Debugging { copy, folder, submission, stdin, arguments, stop } = debugging;
    let executable = folder.join("program");
    fs::copy(copy.root.join(program), &executable)?;
    let mut call = vec!["gdb".into(), "-q".into(), "-d".into(), submission.into()];
    if let Some((file, line)) = stop.filter(|(file, _)| !file.contains(['\'', '\n'])) {
        call.extend(words(["-ex", &format!("break '{file}':{line}")]));
    }
    let run = quoted(&[&["run".into()], &arguments[..]].concat())?;
    call.extend(words(["-ex", &format!("{run} < {}", quoted(&[stdin.into()])?)]));
    call.push(executable.into());
    Ok(call)
}

/// Looks the addresses of each stack up in the program's symbols.
pub(super) fn frames(launch: &Launch, stacks: &[&str]) -> Option<Vec<Vec<Frame>>> {
    let bytes = text::read_file(launch.argv[0].as_ref(), 256 * MIB).ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    let section = |id: gimli::SectionId| {
        let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, ()>(Cow::Borrowed(data.unwrap_or_default()))
    };
    let sections = gimli::DwarfSections::load(section).ok()?;
    let dwarf =
        sections.borrow(|data| gimli::EndianSlice::new(data, gimli::NativeEndian::default()));
    let symbols = addr2line::Context::from_dwarf(dwarf).ok()?;
    // Not 0 only in a program that is linked to a fixed address.
    let base = file.segments().map(|segment| segment.address()).min().unwrap_or(0);
    let frames = |stack: &&str| {
        let mut frames = Vec::new();
        for frame in pattern!(r"(?m)^\s*#\d+ .*?\((.*)\+0x([0-9a-f]+)\)").captures_iter(stack) {
            let address =
                u64::from_str_radix(&frame[2], 16).ok().filter(|_| !frame[1].contains(".so"));
            let address =
                address.map(|address| if address < base { address + base } else { address });
            let inlined = address.and_then(|at| symbols.find_frames(at).skip_all_loads().ok());
            let Some(mut inlined) = inlined else { continue };
            while let Ok(Some(frame)) = inlined.next() {
                let place = frame.location.and_then(|at| at.file.zip(at.line));
                frames.extend(place.map(|(file, line)| (file.into(), line as usize)));
            }
        }
        frames
    };
    Some(stacks.iter().map(frames).collect())
}
