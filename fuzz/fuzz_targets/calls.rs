#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| tritree_check::fuzzing::calls(data));
