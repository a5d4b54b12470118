//! Whether an executable would start in Gradescope's container, which is Ubuntu 22.04 on x86-64.

use object::LittleEndian;
use object::elf::{EM_X86_64, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader};

const LOADER: &[u8] = b"/lib64/ld-linux-x86-64.so.2";
const LIBRARIES: [&[u8]; 7] = [
    b"ld-linux-x86-64.so.2",
    b"libc.so.6",
    b"libdl.so.2",
    b"libgcc_s.so.1",
    b"libm.so.6",
    b"libpthread.so.0",
    b"librt.so.1",
];
/// Of glibc 2.
const NEWEST_MINOR_VERSION: u32 = 35;

fn header(file: &[u8]) -> Option<&FileHeader64<LittleEndian>> {
    let header = FileHeader64::<LittleEndian>::parse(file).ok()?;
    (header.e_machine(header.endian().ok()?) == EM_X86_64).then_some(header)
}

/// None for anything but a program for x86-64; then the dynamic loader that it asks for, if any.
fn loader(file: &[u8]) -> Option<Option<&[u8]>> {
    let segments = header(file)?.program_headers(LittleEndian, file).ok()?;
    let loaders: Result<Vec<_>, _> =
        segments.iter().map(|segment| segment.interpreter(LittleEndian, file)).collect();
    loaders
        .ok()
        .filter(|_| !segments.is_empty())
        .map(|loaders| loaders.into_iter().flatten().next())
}

pub fn is_static_x86_64(file: &[u8]) -> bool {
    loader(file) == Some(None)
}

/// Whether a dynamic build of this crate asks only for libraries and versions that the container has.
pub fn finds_its_libraries(file: &[u8]) -> bool {
    let all_found = || {
        let sections = header(file)?.sections(LittleEndian, file).ok()?;
        let (mut needs, names) = sections.gnu_verneed(LittleEndian, file).ok()??;
        let names = sections.strings(LittleEndian, file, names).ok()?;
        while let Some((library, mut versions)) = needs.next().ok()? {
            LIBRARIES.contains(&library.file(LittleEndian, names).ok()?).then_some(())?;
            while let Some(version) = versions.next().ok()? {
                is_old_enough(str::from_utf8(version.name(LittleEndian, names).ok()?).ok()?)
                    .then_some(())?;
            }
        }
        Some(())
    };
    loader(file) == Some(Some(LOADER)) && all_found().is_some()
}

fn is_old_enough(version: &str) -> bool {
    let minor =
        version.strip_prefix("GLIBC_2.").and_then(|rest| rest.split('.').next()?.parse().ok());
    version.starts_with("GCC_") || minor.is_some_and(|minor: u32| minor <= NEWEST_MINOR_VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_containers_glibc_has_is_old_enough() {
        let versions =
            ["GLIBC_2.2.5", "GLIBC_2.35", "GCC_4.2.0", "GLIBC_2.39", "GLIBC_ABI_DT_RELR"];
        assert_eq!(versions.map(is_old_enough), [true, true, true, false, false]);
    }
}
