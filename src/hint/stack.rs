//! From a stack as a runtime prints it to the program's own lines, the innermost first.

use std::borrow::Cow;
use std::path::Path;

use addr2line::gimli;
use object::{Object, ObjectSection, ObjectSegment};

use super::code::{Code, Place};
use crate::submission::Launch;
use crate::submission::sources::{Language, pattern};
use crate::text::{self, MIB};

/// `root` is the copy of the submission that `launch` was built from.
pub fn read(code: &Code, root: &Path, launch: &Launch, stacks: &[String]) -> Vec<Vec<Place>> {
    let place = |file: &str, line: usize| {
        let place = Place { file: code.file_named(file, root)?, line };
        code.line(place).map(|_| place)
    };
    let java = |stack: &String| {
        let frames = pattern!(r"(?m)^\s+at ((?:[^\s(/.]+\.)*)[^\s(/.]+\.[^\s(/.]+\((.+):(\d+)\)$");
        let own = frames.captures_iter(stack).filter_map(|frame| {
            place(&(frame[1].replace('.', "/") + &frame[2]), frame[3].parse().ok()?)
        });
        own.collect()
    };
    let python = |stack: &String| {
        let frames = pattern!(r#"File "([^"]+)", line (\d+)|\[Previous line repeated"#);
        let (mut own, mut last) = (Vec::new(), None);
        for frame in frames.captures_iter(stack) {
            if let Some(file) = frame.get(1) {
                last = frame[2].parse().ok().and_then(|line| place(file.as_str(), line));
            }
            own.extend(last);
        }
        own.reverse();
        own
    };
    match code.language {
        Language::Java => stacks.iter().map(java).collect(),
        Language::Python => stacks.iter().map(python).collect(),
        _ => native(launch.argv[0].as_ref(), stacks, &place).unwrap_or_default(),
    }
}

fn native(
    program: &Path,
    stacks: &[String],
    place: &dyn Fn(&str, usize) -> Option<Place>,
) -> Option<Vec<Vec<Place>>> {
    let bytes = text::read_file(program, 256 * MIB).ok()?;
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
    let places = |stack: &String| {
        let mut places = Vec::new();
        for frame in pattern!(r"(?m)^\s*#\d+ .*?\((.*)\+0x([0-9a-f]+)\)").captures_iter(stack) {
            let address =
                u64::from_str_radix(&frame[2], 16).ok().filter(|_| !frame[1].contains(".so"));
            let address =
                address.map(|address| if address < base { address + base } else { address });
            let inlined = address.and_then(|at| symbols.find_frames(at).skip_all_loads().ok());
            let Some(mut inlined) = inlined else { continue };
            while let Ok(Some(frame)) = inlined.next() {
                places.extend(frame.location.and_then(|at| place(at.file?, at.line? as usize)));
            }
        }
        places
    };
    Some(stacks.iter().map(places).collect())
}

/// The call that fills most of the stack, if it is there several times.
pub fn recursion(stack: &[Place]) -> Option<Place> {
    let count = |place: &&Place| stack.iter().filter(|other| other == place).count();
    stack.iter().take(64).rev().max_by_key(count).filter(|place| count(place) >= 3).copied()
}
